// Decides which `aria-hidden` regions a person sees and needs, and lists what is drawn in them.

import {
  ARIA_HIDDEN,
  CONTROLS,
  attribute,
  drawnChildren,
  drawnLineage,
  hasWords,
  is,
  isInline,
  isRendered,
  isVisible,
  overlap,
  shadowOf,
  styleOf,
  visibleText,
} from "./dom.js";
import { watchScroll } from "./hidden_state.js";
import { standInForElement, standInForText } from "./stand_ins.js";

/** @import { StandIn } from "./stand_ins.js" */

const MAX_STAND_INS = 50_000;
/** How far up, and through how much text, a twin is looked for. */
const TWIN_LEVELS = 4;
const MAX_TWIN_LENGTH = 5000;
/** In an element with more text than this, only the nearest neighbours can hold a twin. */
const MAX_SEARCHED_WHOLE = 600;
const NEIGHBOURS = 2;
const ICON_FONT = /icon|symbol|awesome|glyph/i;
const FIELDS_AND_FRAMES = "input, select, textarea, iframe";
const EVERYWHERE = new DOMRect(-1e9, -1e9, 2e9, 2e9);
/** Each live range slows the page's mutations until it is collected, so there is only one. */
const range = new Range();

/**
 * What the contents of an element can be seen through, given what it can itself.
 * @param {Element} element
 * @param {DOMRect} outer
 */
function clipsOf(element, outer) {
  const style = styleOf(element);
  const { position, opacity, overflow } = style;
  const own = position === "fixed" ? new DOMRect(0, 0, innerWidth, innerHeight) : outer;
  const isCutAway =
    position !== "static" && /^rect\([01]px, [01]px, [01]px, [01]px/.test(style.clip);
  if (opacity === "0" || isCutAway) return null;
  if (overflow === "visible" || isInline(element) || is(element, "html, body"))
    return { own, inner: own };
  const inner = overlap(element.getBoundingClientRect(), own);
  if (!inner || inner.width <= 1 || inner.height <= 1) return null;
  if (/auto|scroll/.test(overflow)) return { own, inner: EVERYWHERE };
  watchScroll(element);
  return { own, inner };
}

/** @param {Element} element */
function clipAround(element) {
  let clip = new DOMRect(-scrollX, -scrollY, 1e9, 1e9);
  if (styleOf(document.documentElement).direction === "rtl") clip = EVERYWHERE;
  for (const ancestor of drawnLineage(element).slice(1).reverse()) {
    if (styleOf(ancestor).opacity === "0") return null;
    // What is fixed further in gets out of an empty clip.
    clip = clipsOf(ancestor, clip)?.inner ?? new DOMRect();
  }
  return clip;
}

/** @param {Node} node */
function boxOf(node) {
  if (node instanceof Element) return node.getBoundingClientRect();
  range.selectNode(node);
  return range.getBoundingClientRect();
}

/**
 * @param {Element | Text} node
 * @param {DOMRect} clip
 */
function isInSight(node, clip) {
  const seen = overlap(boxOf(node), clip);
  return seen !== null && seen.width > 1 && seen.height > 1;
}

/** @param {Element} element */
function drawsWords(element) {
  const { visibility, fontFamily } = styleOf(element);
  return visibility === "visible" && !ICON_FONT.test(fontFamily.split(",")[0] ?? "");
}

/**
 * Lists what is drawn in a region, parents first, but for regions inside it.
 * @param {Element} region
 * @param {DOMRect} outerClip
 */
function listDrawn(region, outerClip) {
  /** @type {StandIn[]} */
  const list = [];
  /** @type {{node: Node, parent: number, clip: DOMRect, holder: Element}[]} */
  const stack = [{ node: region, parent: 0, clip: outerClip, holder: region }];
  for (let next; list.length < MAX_STAND_INS && (next = stack.pop());) {
    const { node, parent, clip, holder } = next;
    if (node instanceof Text) {
      const standIn = standInForText(node, holder, parent);
      const isSeen =
        standIn && drawsWords(holder) && (!/\S/.test(node.data) || isInSight(node, clip));
      if (isSeen) list.push(standIn);
    }
    if (!(node instanceof Element) || !isRendered(node)) continue;
    const isApart = node !== region && is(node, ARIA_HIDDEN);
    const clips = isApart || is(node, "[inert]") ? null : clipsOf(node, clip);
    if (!clips) continue;
    const index = list.length;
    const standIn = standInForElement(node, parent);
    const isSeen =
      standIn.role === "generic" ||
      standIn.role === "LineBreak" ||
      (isVisible(node) && isInSight(node, clips.own));
    list.push(isSeen ? standIn : { node, parent, role: "generic" });
    if (node instanceof HTMLSelectElement && isSeen) {
      for (const option of node.options) list.push(standInForElement(option, index));
    }
    if (is(node, FIELDS_AND_FRAMES)) continue;
    for (const child of drawnChildren(node).reverse())
      stack.push({ node: child, parent: index, clip: clips.inner, holder: node });
  }
  return list;
}

/** @param {string} text */
function wordsOf(text) {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/**
 * Whether some words in a row spell `letters`.
 * @param {string[]} words
 * @param {string} letters
 */
function spell(words, letters) {
  return words.some((_, start) => {
    let length = 0;
    for (let at = start; at < words.length && length < letters.length; at++) {
      const word = words[at] ?? "";
      if (!letters.startsWith(word, length)) return false;
      length += word.length;
    }
    return length === letters.length;
  });
}

/**
 * What Chrome's tree shows for an element, where that is not its contents.
 * @param {Element} element
 */
function exposedText(element) {
  if (is(element, ARIA_HIDDEN)) return "";
  if (!is(element, "input, select, textarea, img, svg")) return undefined;
  const field = /** @type {HTMLInputElement} */ (element);
  const names = ["aria-label", "alt", "placeholder"].map((name) => attribute(element, name));
  return ` ${names.join(" ")} ${(field.type !== "password" && field.value) || ""} `;
}

/**
 * What Chrome's tree shows in `parent` around `child`.
 * @param {Element} parent
 * @param {Element} child
 * @param {string[]} twin its words
 */
function exposedAround(parent, child, twin) {
  const limit = Math.min(twin.join("").length * 2 + MAX_SEARCHED_WHOLE / 2, MAX_TWIN_LENGTH);
  const parts = drawnChildren(parent).filter(
    (part) => part instanceof Element || (part instanceof Text && /\S/.test(part.data)),
  );
  const at = parts.indexOf(child);
  const start = new RegExp(twin[0] ?? "", "i");
  const textOf = (/** @type {Node} */ part) => {
    const content = part.textContent ?? "";
    // Reading what is drawn costs far more than this.
    if (content.length > limit && !start.test(content)) return "";
    if (!(part instanceof Element)) return content.slice(0, limit);
    return exposedText(part) ?? visibleText(part, limit, exposedText);
  };
  return parts
    .slice(Math.max(at - NEIGHBOURS, 0), at + NEIGHBOURS + 1)
    .map(textOf)
    .join(" ");
}

/**
 * Whether the tree says the same nearby, as it does for a price that is also spelt out.
 * @param {Element} region
 * @param {string[]} own its words
 */
function isTwin(region, own) {
  const letters = own.join("");
  // A formula is drawn as HTML, beside its MathML.
  if (is(region.previousElementSibling, "math, :has(> math)")) return true;
  const lineage = drawnLineage(region);
  for (const [level, ancestor] of lineage.slice(1, 1 + TWIN_LEVELS).entries()) {
    const label = attribute(ancestor, "aria-label") ?? attribute(ancestor, "aria-valuetext") ?? "";
    if (wordsOf(label).join("").includes(letters)) return true;
    if (ancestor.textContent.length > MAX_SEARCHED_WHOLE + letters.length)
      return spell(wordsOf(exposedAround(ancestor, lineage[level] ?? region, own)), letters);
    const words = wordsOf(visibleText(ancestor, MAX_TWIN_LENGTH, exposedText));
    if (words.join("").length >= letters.length) return spell(words, letters);
  }
  return false;
}

/**
 * @param {number} x
 * @param {number} y
 */
function lineageAt(x, y) {
  let top = document.elementFromPoint(x, y);
  for (let inner; top && (inner = shadowOf(top)?.elementFromPoint(x, y)) && inner !== top;)
    top = inner;
  return drawnLineage(top);
}

/** What keeps the rest of the page out of use: a modal dialog, or a box over the whole viewport. */
function findBarriers() {
  const isOpen = (/** @type {Element} */ dialog) =>
    isVisible(dialog) && !dialog.closest(ARIA_HIDDEN) && isSeenAtAll(dialog);
  const modal = [...document.querySelectorAll("[aria-modal=true], :modal")].findLast(isOpen);
  const fillsViewport = (/** @type {Element} */ element) => {
    const { width, height } = element.getBoundingClientRect();
    const isWhole = width >= innerWidth * 0.9 && height >= innerHeight * 0.9;
    return isWhole && styleOf(element).position === "fixed";
  };
  const cover = lineageAt(1, innerHeight / 2).findLast(fillsViewport);
  return [modal, cover].filter((barrier) => barrier !== undefined);
}

/** @param {Element} element */
function isSeenAtAll(element) {
  const around = clipAround(element);
  const clips = around && clipsOf(element, around);
  return clips !== null && isInSight(element, clips.own);
}

/**
 * @param {Element} region
 * @param {Element[]} barriers
 * @param {Node} sample something that is drawn in it
 */
function isBehindModal(region, barriers, sample) {
  const isSwitchedOff = (/** @type {Element | null} */ element) =>
    element !== null && styleOf(element).pointerEvents === "none";
  if (isSwitchedOff(document.body) && isSwitchedOff(region)) return true;
  const lineage = drawnLineage(region);
  const isApart = (/** @type {Element} */ barrier) =>
    !lineage.includes(barrier) && !drawnLineage(barrier).includes(region);
  if (!barriers.some(isApart)) return false;
  // A banner may float over the barrier in its turn.
  if (!drawnLineage(sample).some((element) => styleOf(element).position === "fixed")) return true;
  const { x, y, width, height } = boxOf(sample);
  return !lineageAt(x + width / 2, y + height / 2).includes(region);
}

/** Reads regions as the page is now. It remembers what they share, so it must not be kept. */
export function createRegionReader() {
  /** @type {Element[] | undefined} */
  let barriers;

  /**
   * What to show of a region, or null if it is unseen, behind a modal, an icon or a twin.
   * @param {Element} region
   */
  return (region) => {
    const mayHoldMore = `${CONTROLS}, iframe, slot`;
    const maySpeak =
      hasWords(region.textContent) ||
      is(region, mayHoldMore) ||
      region.querySelector(mayHoldMore) ||
      [region, ...region.querySelectorAll("*")].some(shadowOf);
    const clip = maySpeak ? clipAround(region) : null;
    const list = clip ? listDrawn(region, clip) : [];
    const texts = list.filter(({ role, name }) => role === "StaticText" && hasWords(name ?? ""));
    const field = list.find(
      ({ node, role }) =>
        role !== "generic" && node instanceof Element && is(node, FIELDS_AND_FRAMES),
    );
    const sample = texts[0] ?? field;
    if (!sample) return null;
    const words = wordsOf(texts.map(({ name }) => name).join(" "));
    if (!field && isTwin(region, words)) return null;
    return isBehindModal(region, (barriers ??= findBarriers()), sample.node) ? null : list;
  };
}
