// Reads the computed styles that a snapshot depends on. `dom/style.rs` parses the result.

/** @import { ElementRow } from "./rows.js" */

const OF_GENERATED_CONTENT =
  "display visibility content-visibility float position text-transform white-space-collapse quotes".split(
    " ",
  );

const CLIPS_ALL = /^(inset\((50%\)|.*100%)|circle\(0(px|%))/;
/** What is put off the page and is lower than this, as a skip link, is for keyboards and screen readers. */
const MIN_PANEL_PX = 100;

/** Once any content shows a counter, every element's counter properties matter. */
let hasCounters = false;

export function areCountersShown() {
  return hasCounters;
}

/** @param {CSSStyleDeclaration} style */
function countersOf({ counterReset, counterSet, counterIncrement }) {
  return (counterReset + counterSet + counterIncrement).replace("nonenonenone", "");
}

/**
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedContent(element, pseudo, none = "none") {
  const style = getComputedStyle(element, pseudo);
  const content = style.content;
  if (content === none) return "";
  hasCounters ||= /counters?\(/.test(content);
  const values = OF_GENERATED_CONTENT.map((name) => style.getPropertyValue(name));
  return `${values.join(" ")} ${countersOf(style)}\t${content}`;
}

/**
 * A line each for `::before`, `::after`, scroll buttons and markers, and `::first-letter`. It is empty where there
 * are none.
 * @param {ElementRow} row
 * @param {string} display
 */
export function readGenerated({ node, isSvg, clips }, display) {
  if (isSvg) return "";
  const before = generatedContent(node, "::before");
  const after = generatedContent(node, "::after");
  let parts = "";
  if (clips) {
    const buttons = getComputedStyle(node, "::scroll-button(*)").content;
    const markers = getComputedStyle(node).getPropertyValue("scroll-marker-group");
    if (/["(]/.test(buttons) || /before|after/.test(markers)) parts = buttons + markers;
  }
  const first = display === "inline" ? null : getComputedStyle(node, "::first-letter");
  // This is in pixels only for a pseudo-element that exists.
  const letter = first && first.perspectiveOrigin.endsWith("px") ? first.textTransform : "";
  return before || after || parts || letter ? `\n${before}\n${after}\n${parts}\n${letter}` : "";
}

/**
 * What only a later read needs, to tell whether Chrome's tree has changed.
 * @param {ElementRow} row
 * @param {any} style
 * @param {string} display
 */
function readCompared(row, style, display) {
  const { node, tag } = row;
  let rest = style.interactivity;
  if (row.hasText) rest += style.textTransform + style.webkitTextSecurity;
  // No observer hears of a class that is set this way.
  if (tag === "svg" || tag === "use") rest += /** @type {any} */ (node).className.baseVal;
  if (row.isSvg) return rest;
  rest += style.content;
  if (display === "inline") return rest;
  const flow = style.readingFlow ?? "normal";
  row.hasFlow = flow !== "normal";
  if (row.hasFlow || row.parent?.hasFlow) rest += flow + style.readingOrder;
  if (tag === "details") rest += generatedContent(node, "::details-content", "");
  if (!display.endsWith("list-item")) return rest;
  const marker = (row.marker ??= getComputedStyle(node, "::marker"));
  if (marker.content !== "normal") rest += generatedContent(node, "::marker");
  return `${rest}::list ${style.listStyleType} ${style.listStyleImage}${style.direction}${marker.textTransform}`;
}

/**
 * A letter for each thing that changes what its text means, or may put that out of sight.
 * @param {ElementRow} row
 * @param {CSSStyleDeclaration} style
 * @param {string} position
 * @param {boolean} isEditable
 */
function readLook({ node, parent, clips, children, hasText }, style, position, isEditable) {
  if (!children?.length) return "";
  let sight = style.opacity === "0" ? "f" : position === "fixed" ? "m" : "";
  if (!sight && clips && node.clientWidth * node.clientHeight === 0) sight = "c";
  const transform = !sight && position ? style.transform : "";
  if (transform.startsWith("matrix(0, 0, 0,")) sight = "f";
  else if (transform && CLIPS_ALL.test(style.clipPath)) sight = "c";
  else if (transform && (parent?.clips || position === "absolute")) {
    const holder = /** @type {Element} */ (parent?.node);
    const overflows = parent?.clips && holder.scrollWidth > holder.clientWidth + 1;
    const isParked = position === "absolute" && (style.top[0] === "-" || style.left[0] === "-");
    if (overflows || transform !== "none" || style.translate !== "none") sight = "m";
    else if (isParked && node.clientHeight >= MIN_PANEL_PX) sight = "m";
  }
  // It may be on its way in.
  if (sight && node.getAnimations().some((one) => one.playState === "running")) sight = "";
  const lines = style.textDecorationLine;
  let look = lines.includes("line-through") ? `${sight}s` : sight;
  // In a code editor, such styles only colour the syntax.
  if (!isEditable || /mono/i.test(style.fontFamily)) return look;
  if (lines.includes("underline")) look += "u";
  if (hasText && +style.fontWeight > 500) look += "b";
  return hasText && style.fontStyle !== "normal" ? `${look}i` : look;
}

/**
 * One line each for `display`, `visibility`, `cursor` with the look, the box, `white-space-collapse` and
 * `-webkit-user-modify`, one for all that is only compared, and one for the counters.
 * @param {ElementRow} row
 * @param {string} display
 * @param {boolean} isLive
 */
export function readStyle(row, display, isLive) {
  /** @type {any} */
  const style = row.declaration;
  let box = "";
  const position = display === "inline" ? "" : style.position;
  if (display !== "inline") {
    const down = style.overflowY;
    row.clips = down !== "visible";
    const skips = style.contentVisibility;
    row.isLazy = skips === "auto";
    box = `${position} ${style.cssFloat} ${row.clips ? style.overflowX : down} ${down} ${skips}`;
  } else {
    row.clips = row.isLazy = false;
  }
  const space = row.hasText ? style.whiteSpaceCollapse : "";
  const modify = row.isSvg ? "" : style.webkitUserModify;
  const rest = isLive ? readCompared(row, style, display) : "";
  const counts = isLive && (hasCounters || row.tag === "li" || row.tag === "ol");
  const look = readLook(row, style, position, modify.startsWith("read-write"));
  return `${display}\n${style.visibility}\n${style.cursor}\t${look}\n${box}\n${space}\n${modify}\n${rest}\n${counts ? countersOf(style) : ""}`;
}
