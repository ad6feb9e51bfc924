// Finds a word for an icon that has no name.

import { attribute, styleOf } from "./dom.js";

const ICON_NOISE =
  /^(fa[srlbd]?|fa-(solid|regular|fw|lg)|icons?|btn|button|svg|img|glyphicon|material-\S+|(css|sc|jsx)-\S+)$/i;

/** @param {Element} element */
export function hintOf(element) {
  const icon = element.querySelector("img, use, svg, [class]");
  const fileName = (/** @type {string | null | undefined} */ url) =>
    url?.includes("data:") ? undefined : url?.match(/([^/#"]+?)(\.\w+)?(\?[^"]*)?("\))?$/)?.[1];
  const clues = [element, icon].flatMap((part) => {
    if (!part) return [];
    const { backgroundImage, content } = styleOf(part);
    const classes = (attribute(part, "class") ?? "")
      .split(/\s+/)
      .filter((name) => !ICON_NOISE.test(name));
    return [
      attribute(part, "title") ?? attribute(part, "aria-label"),
      attribute(part, "id"),
      classes.filter((name) => /^(fa|bi|mdi|icon|glyphicon)-|-icon$/.test(name))[0] ??
        classes.slice(0, 2).join(" "),
      fileName(attribute(part, "src") ?? part.querySelector("use")?.getAttribute("href")),
      fileName([backgroundImage, content].find((value) => value.startsWith("url("))),
    ];
  });
  return clues.find((clue) => clue?.trim()) ?? undefined;
}
