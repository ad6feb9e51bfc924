// Finds a word for an icon that has no name.

import { attribute, styleOf } from "./dom.js";

/** Classes that say how a thing looks, or who made it, and not what it is. */
const NOISE_CLASS = new RegExp(
  "^(fa[srlbd]?|fa-(solid|regular|light|brands|fw|lg|sm|xs|\\dx)|icons?|btn|button|svg|img|glyphicon|bi|mdi" +
    "|(material|css|sc|jsx|jss|svelte|emotion|ng|makeStyles)-.*" +
    "|-?([whzmp]|[mp][xytblrse]|size|min|max|gap|top|left|right|bottom|inset|text|bg|border|rounded|shadow|font" +
    "|flex|grid|items|justify|self|shrink|grow|cursor|opacity|overflow|transition|duration|fill|stroke|ring|outline|d)(-.*)?" +
    "|inline(-.*)?|block|absolute|relative|fixed|group|.*[:[].*)$",
);
const ICON_CLASS = /^(fa|bi|mdi|icon|glyphicon|lucide|codicon|anticon)-|-icon$/;
/** Frameworks count their ids up, so a word before a number is no name that anybody chose. */
const GENERATED_ID =
  /:|«|^_r_|^(ember|ext|gwt|mui|radix|headlessui|react|rc|mat|cdk|yui|uid|id)[-_\d]/i;

/**
 * Whether a run of letters and digits could have been written by a person, and not by a hash.
 * @param {string} part
 */
function isWord(part) {
  if (/^([a-z][a-zA-Z\d]?|\d{1,4}|[A-Z]{1,5})$/.test(part)) return true;
  if (!/^[A-Za-z][a-z]+([A-Z][a-z]+)*\d{0,2}$/.test(part)) return false;
  const pieces = part.replace(/\d+$/, "").split(/(?=[A-Z])/);
  const isSayable = (/** @type {string} */ piece) =>
    piece.length < 4 ||
    (/[aeiouy]/i.test(piece) && !/[^aeiouy]{5}|q[^u]|j[^aeiouys]./i.test(piece));
  const short = pieces.filter((piece) => piece.length < 3 || !/[aeiouy]/i.test(piece)).length;
  return pieces.every(isSayable) && (pieces.length === 1 || short * 2 < pieces.length);
}

/**
 * The words of a class, id or file name, without what a bundler added.
 * @param {string | null | undefined} name
 */
function withoutHashes(name) {
  // CSS modules end a name with two underscores and five characters.
  const parts = (name ?? "")
    .replace(/__(?=[\w-]*[A-Z\d])[\w-]{5}$|[-_]?[\da-f]{8}-[\da-f-]{27}/, "")
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
  const words = parts.filter((part) => isWord(part) || /[^\x20-\x7e]/.test(part));
  const saysSomething = words.length === parts.length || words.some((word) => /\D{3}/.test(word));
  return saysSomething && /\D/.test(words.join("")) ? words.join("-") : "";
}

/** @param {string | null | undefined} url */
function fileName(url) {
  return url?.includes("data:")
    ? undefined
    : url?.match(/([^/#"]+?)(\.\w+)?(\?[^"]*)?("\))?$/)?.[1];
}

/** @param {Element} element */
function cluesOf(element) {
  const { backgroundImage, content } = styleOf(element);
  const id = attribute(element, "id") ?? "";
  const classes = (attribute(element, "class") ?? "")
    .split(/\s+/)
    .filter((name) => !NOISE_CLASS.test(name))
    .map(withoutHashes)
    .filter(Boolean);
  const [first = "", second = ""] = classes;
  // A modifier repeats the class that it modifies.
  const firstTwo = second.startsWith(first) ? second || first : `${first} ${second}`;
  const names = [
    attribute(element, "data-icon"),
    attribute(element, "part")
      ?.split(" ")
      .find((part) => !/^(base|content|root)$/.test(part)),
    GENERATED_ID.test(id) ? "" : id,
    classes.find((name) => ICON_CLASS.test(name)) ?? firstTwo,
    attribute(element, "data-testid"),
    fileName(attribute(element, "src") ?? element.querySelector("use")?.getAttribute("href")),
    fileName([backgroundImage, content].find((value) => value.startsWith("url("))),
  ];
  return names.map(withoutHashes);
}

/** @param {Element} element */
function firstClueOf(element) {
  const saysSomething = (/** @type {string | null} */ clue) => clue?.trim();
  const given = [attribute(element, "title"), attribute(element, "aria-label")];
  return given.find(saysSomething) ?? cluesOf(element).find(saysSomething);
}

/** @param {Element} element */
export function hintOf(element) {
  const own = firstClueOf(element);
  const icon = own ? null : element.querySelector("img, use, svg, [class]");
  return own ?? (icon ? firstClueOf(icon) : undefined);
}
