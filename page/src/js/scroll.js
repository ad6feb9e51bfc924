// Scrolls by a distance.

import { elementOf, lineage } from "./relations.js";

/**
 * Scrolls the nearest box that can move that way, and says whether there is one.
 * @param {Node} node
 * @param {number} left
 * @param {number} top
 */
export function scrollNearest(node, left, top) {
  const boxes = lineage(elementOf(node)).filter((part) =>
    /auto|scroll/.test(getComputedStyle(part).overflow),
  );
  const box = [...boxes, document.scrollingElement].find(
    (part) =>
      part &&
      ((top && part.scrollHeight > part.clientHeight) ||
        (left && part.scrollWidth > part.clientWidth)),
  );
  const before = [box?.scrollLeft, box?.scrollTop].join();
  box?.scrollBy({ left, top, behavior: "instant" });
  return before !== [box?.scrollLeft, box?.scrollTop].join();
}
