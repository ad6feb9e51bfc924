// Scrolls by a distance, or to an element.

import { drawnLineage, is, overlap, styleOf, withNodes } from "../../../../snapshot/src/js/dom.js";
import { queryAll } from "../../../../snapshot/src/js/selectors.js";
import { boxedElementOf, hitAt, viewAround } from "../../../../snapshot/src/js/hit_test.js";
import { boxesOf } from "../../../../snapshot/src/js/motion.js";
import { describe, elementOf, holds } from "../../../../snapshot/src/js/relations.js";

/** A page that is longer than the viewport by less than this share only has a loose margin. */
const MIN_PAGE_OVERFLOW = 0.1;
/** A box or frame that fills less of the viewport is no main one, unless nothing else scrolls. */
const MIN_MAIN_SHARE = 0.25;

/**
 * How much lies out of sight in a box, along the axes that are not 0.
 * @param {Element} box
 * @param {number} left
 * @param {number} top
 */
function overflowOf(box, left, top) {
  const { overflowX, overflowY } = styleOf(box);
  const isPage = box === document.scrollingElement;
  const scrolls = (/** @type {string} */ overflow) => isPage || /auto|scroll/.test(overflow);
  return Math.max(
    top && scrolls(overflowY) ? box.scrollHeight - box.clientHeight : 0,
    left && scrolls(overflowX) ? box.scrollWidth - box.clientWidth : 0,
  );
}

/**
 * The box or frame that fills most of the viewport, with its share of that.
 * @param {number} left
 * @param {number} top
 */
function largestScroller(left, top) {
  const viewport = new DOMRect(0, 0, innerWidth, innerHeight);
  // The body's overflow is the viewport's, unless the root has its own.
  const page = styleOf(document.documentElement).overflow === "visible" ? "html, body" : "html";
  let largest;
  for (const box of queryAll(document, "*", "known") ?? []) {
    if (!is(box, "iframe, frame") && (overflowOf(box, left, top) <= 1 || is(box, page))) continue;
    const seen = overlap(box.getBoundingClientRect(), viewport);
    if (!seen || !holds(box, hitAt(box, seen.x + seen.width / 2, seen.y + seen.height / 2)))
      continue;
    const share = (seen.width * seen.height) / (innerWidth * innerHeight);
    const isMain = share >= MIN_MAIN_SHARE || !is(box, "iframe, frame, textarea, select");
    if (isMain && share >= (largest?.share ?? 0)) largest = { box, share };
  }
  return largest;
}

/**
 * What the wheel would move for a reader of this document, if that is not the document itself.
 * @param {Node} _node
 * @param {number} left
 * @param {number} top
 */
export function mainScroller(_node, left, top) {
  const page = document.scrollingElement ?? document.documentElement;
  const overflow = overflowOf(page, left, top);
  const isLocked = [document.documentElement, document.body].some(
    (part) => part && /hidden|clip/.test(top ? styleOf(part).overflowY : styleOf(part).overflowX),
  );
  const isLong = overflow > (top ? innerHeight : innerWidth) * MIN_PAGE_OVERFLOW;
  const hasModal = document.querySelector(":modal") !== null;
  const largest = isLong && !isLocked && !hasModal ? undefined : largestScroller(left, top);
  const isMain =
    largest && (largest.share >= MIN_MAIN_SHARE || overflow <= 0 || isLocked || hasModal);
  return withNodes(null, isMain ? [largest.box] : []);
}

/** The large box that hides most of what a picture of the whole page should show. */
export function hiddenByScroller() {
  const largest = largestScroller(0, 1);
  const pixels = largest && largest.share >= MIN_MAIN_SHARE / 2 ? overflowOf(largest.box, 0, 1) : 0;
  return largest && pixels > 1 ? [describe(largest.box), pixels] : null;
}

/**
 * Scrolls the nearest box that can move that way, and says whether there is one.
 * @param {Node} node
 * @param {number} left
 * @param {number} top
 */
export function scrollNearest(node, left, top) {
  const page = document.scrollingElement ?? document.documentElement;
  const box = [...drawnLineage(elementOf(node)), page].find(
    (part) => overflowOf(part, left, top) > 0,
  );
  const before = [box?.scrollLeft, box?.scrollTop].join();
  box?.scrollBy({ left, top, behavior: "instant" });
  return before !== [box?.scrollLeft, box?.scrollTop].join();
}

/**
 * Brings all of an element into view, or the start of one that is too tall for that.
 * @param {Node} node
 */
export function showWhole(node) {
  const element = boxedElementOf(node);
  const [box] = boxesOf(node);
  if (!element || !box) return;
  const view = viewAround(element);
  const isCut = box.top < view.top - 1 || box.bottom > view.bottom + 1;
  const block = box.height > view.height ? "start" : isCut ? "center" : "nearest";
  element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
}
