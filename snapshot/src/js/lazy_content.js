// Shows `content-visibility: auto` content, which Chrome skips while it is off screen.

import { styleOf } from "./dom.js";

/** Revealed content hides again by itself, should we never come back. */
const REVEAL_MS = 120_000;
const MAX_LEVELS = 3;
const REVEALED = {
  contentVisibility: "visible",
  overflow: "hidden",
  clipPath: "inset(0)",
  flexShrink: 0,
};

/** @type {Element[]} */
let lazyElements = [];
/** Those that are shown for the moment, and what shows them. @type {Map<Element, Animation>} */
const reveals = new Map();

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

/** Has Chrome lay out skipped content, within the box that it has now so that nothing moves. */
export function reveal() {
  // What is revealed may hold more that is skipped.
  for (
    let level = 0, skipped;
    level < MAX_LEVELS && (skipped = lazyElements.filter(isSkipped))[0];
    level++
  ) {
    // All are measured before any is changed, or each would cost a layout.
    const sizes = skipped.map((element) => {
      const isNested = !element.checkVisibility({ contentVisibilityAuto: true });
      const { width, height } = isNested ? { width: "auto", height: "auto" } : styleOf(element);
      return { element, width, height };
    });
    for (const { element, width, height } of sizes) {
      const frame = { ...REVEALED, width, height };
      reveals.set(element, element.animate([frame, frame], REVEAL_MS));
    }
  }
}

export function conceal() {
  for (const animation of reveals.values()) animation.cancel();
  reveals.clear();
}
