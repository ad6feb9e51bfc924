// Shows `content-visibility: auto` content, which Chrome skips while it is off screen.

import { styleOf } from "./dom.js";

/** Revealed content hides again by itself, should we never come back. */
const REVEAL_MS = 120_000;

/** @type {Element[]} */
let lazyElements = [];
/** Those that are shown for the moment, and what shows them. @type {Map<Element, Animation>} */
const reveals = new Map();

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration | null} style
 */
export function isLazy(element, style) {
  return style?.contentVisibility === "auto" || isRevealed(element);
}

/** @param {Element} element */
export function isRevealed(element) {
  return reveals.size > 0 && reveals.has(element);
}

/** @param {Element[]} elements */
export function setLazyElements(elements) {
  lazyElements = elements;
}

/** @param {Element} element */
function isSkipped(element) {
  if (reveals.has(element) || styleOf(element).contentVisibility !== "auto") return false;
  const box = element.getBoundingClientRect();
  const onScreen =
    box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;
  const inside = [...element.children].find((child) => child.checkVisibility());
  return !onScreen || inside?.checkVisibility({ contentVisibilityAuto: true }) === false;
}

/** Whether Chrome's tree lacks some content, as it does for what came after the last `reveal`. */
export function isAnySkipped() {
  return lazyElements.some(isSkipped);
}

/** Has Chrome lay out skipped content, within the box that it has now so that nothing moves. */
export function reveal() {
  // All are measured before any is changed, or each would cost a layout.
  const sizes = lazyElements.filter(isSkipped).map((element) => {
    const isNested = !element.checkVisibility({ contentVisibilityAuto: true });
    const { width, height } = isNested ? { width: "auto", height: "auto" } : styleOf(element);
    return { element, width, height };
  });
  for (const { element, width, height } of sizes) {
    const frame = {
      contentVisibility: "visible",
      width,
      height,
      overflow: "hidden",
      clipPath: "inset(0)",
      flexShrink: 0,
    };
    reveals.set(element, element.animate([frame, frame], REVEAL_MS));
  }
}

export function conceal() {
  for (const animation of reveals.values()) animation.cancel();
  reveals.clear();
}
