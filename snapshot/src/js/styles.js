// Reads the computed styles that a snapshot depends on. `dom/style.rs` parses the result.

/** @import { Row } from "./rows.js" */

const OF_GENERATED_CONTENT =
  "display visibility content-visibility float position text-transform white-space-collapse quotes counter-reset counter-set counter-increment".split(
    " ",
  );
const HAS_NO_FIRST_LINE = /flex|grid|table(?!-c)/;

/** Once any content shows a counter, every element's counter properties matter. */
let hasCounters = false;

export function areCountersShown() {
  return hasCounters;
}

/**
 * The declaration is live, and making a new one costs more than reading it.
 * @param {Row} row
 * @param {string} name
 */
function pseudoStyle(row, name) {
  return (row.pseudoStyles[name] ??= getComputedStyle(/** @type {Element} */ (row.node), name));
}

/** @param {CSSStyleDeclaration} style */
function generatedContent(style, none = "none") {
  const content = style.content;
  if (content === none) return "";
  hasCounters ||= /counters?\(/.test(content);
  return content + OF_GENERATED_CONTENT.map((name) => style.getPropertyValue(name));
}

/**
 * @param {Row} row
 * @param {any} style
 * @param {string} display
 */
function restOfBox(row, style, display) {
  let rest = style.readingFlow === "normal" ? "" : `${style.readingFlow} flow`;
  if (row.parent?.style.includes(" flow")) rest += style.readingOrder;
  if (!HAS_NO_FIRST_LINE.test(display)) {
    rest += pseudoStyle(row, "::first-letter").textTransform;
    rest += pseudoStyle(row, "::first-line").textTransform;
  }
  if (display.endsWith("list-item")) {
    rest +=
      `::list ${style.listStyleType} ` +
      style.listStyleImage +
      style.direction +
      style.textTransform;
    const marker = pseudoStyle(row, "::marker");
    rest += generatedContent(marker, "normal") + marker.textTransform;
  }
  if (row.tag === "details") rest += generatedContent(pseudoStyle(row, "::details-content"), "");
  return rest;
}

/**
 * One line each for `display`, `visibility`, `cursor`, the box, `white-space-collapse` and
 * `-webkit-user-modify`, and a last one for all that is only compared.
 * @param {Row} row
 * @param {string} display
 */
export function readStyle(row, display) {
  /** @type {any} */
  const style = row.declaration;
  let box = "";
  let space = "";
  let rest = style.interactivity ?? "";
  if (row.hasText) {
    space = style.whiteSpaceCollapse;
    rest += style.textTransform + style.webkitTextSecurity;
  }
  if (display !== "inline") {
    const y = style.overflowY;
    const x = y === "visible" ? y : style.overflowX;
    const skips = style.contentVisibility;
    box = `${style.position} ${style.cssFloat} ${x} ${y} ${skips === "auto" ? "lazy" : skips}`;
    if (!row.isSvg) rest += restOfBox(row, style, display);
    if (y !== "visible") {
      const buttons = pseudoStyle(row, "::scroll-button(*)").content;
      const parts = `${buttons} ${style.scrollMarkerGroup}`;
      if (/"|\(|before|after/.test(parts)) rest += `::scroll ${parts}`;
    }
  }
  let modify = "";
  if (!row.isSvg) {
    modify = style.webkitUserModify;
    rest += `${style.content}<${generatedContent(pseudoStyle(row, "::before"))}`;
    rest += `>${generatedContent(pseudoStyle(row, "::after"))}`;
  } else if (row.tag === "svg" || row.tag === "use") {
    // No observer hears of a class that is set this way.
    rest += /** @type {SVGElement} */ (row.node).className.baseVal;
  }
  if (hasCounters || row.tag === "ol" || row.tag === "li")
    rest += style.counterReset + style.counterSet + style.counterIncrement;
  return `${display}\n${style.visibility}\n${style.cursor}\n${box}\n${space}\n${modify}\n${rest}`;
}
