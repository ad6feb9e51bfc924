// Scrolls by a distance, or to an element.

import { drawnLineage, is, overlap, styleOf, withNodes } from "../../../../snapshot/src/js/dom.js";
import { queryAll } from "../../../../snapshot/src/js/selectors.js";
import { boxedElementOf, hitAt, viewAround } from "../../../../snapshot/src/js/hit_test.js";
import { boxesOf } from "../../../../snapshot/src/js/motion.js";
import { describe, elementOf, holds } from "../../../../snapshot/src/js/relations.js";
import { areaOfBox } from "../../../../snapshot/src/js/widget.js";

const GRID = "[role=grid], [role=treegrid], [role=table], table";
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
 * What scrolls an element's contents: itself, the largest box that fills most of it, or one around it.
 * @param {Node} node
 * @param {number} left
 * @param {number} top
 */
function scrollerOf(node, left, top) {
  const element = elementOf(node);
  const page = document.scrollingElement ?? document.documentElement;
  const scrolls = (/** @type {Element} */ part) => overflowOf(part, left, top) > 0;
  const isPage = is(element, "html, body");
  const inside =
    isPage || scrolls(element) ? [] : (queryAll(element, "*", "known") ?? []).filter(scrolls);
  const large = inside.filter(
    (part) =>
      part.clientHeight * 3 > element.clientHeight && part.clientWidth * 2 > element.clientWidth,
  );
  const [largest] = large.sort((a, b) => areaOfBox(b) - areaOfBox(a));
  return largest ?? [...drawnLineage(element), page].find(scrolls);
}

/**
 * Says whether anything moved.
 * @param {Node} node
 * @param {number} left
 * @param {number} top
 */
export function scrollNearest(node, left, top) {
  const box = scrollerOf(node, left, top);
  const before = [box?.scrollLeft, box?.scrollTop].join();
  box?.scrollBy({ left, top, behavior: "instant" });
  return before !== [box?.scrollLeft, box?.scrollTop].join();
}

/**
 * What scrolls a list, and what holds its rows with their headings.
 * @param {Node} node
 */
export function findList(node) {
  const element = elementOf(node);
  const grid = element.closest(GRID);
  const own = scrollerOf(element, 0, 1);
  const scroller = own ?? element;
  const holder =
    grid ??
    (own && holds(own, element) && is(element, "li, [role=listitem], [role=option]")
      ? own
      : element);
  const columns = Number(grid?.ariaColCount ?? holder.querySelector(GRID)?.ariaColCount) || 0;
  return withNodes(columns, scroller === holder ? [scroller] : [scroller, holder]);
}

/**
 * `action/rows.rs` describes the result.
 * @param {Node} node
 * @param {number | null} top
 */
export function scrollListTo(node, top) {
  const box = elementOf(node);
  if (top !== null) box.scrollTo({ top, behavior: "instant" });
  const { scrollTop, clientHeight, scrollHeight } = box;
  const isPage = box === document.scrollingElement;
  return {
    top: scrollTop,
    height: clientHeight,
    isAtEnd: scrollTop + clientHeight >= scrollHeight - 2,
    isPage,
  };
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

/** @param {Node} node */
export function isAttached(node) {
  return node.isConnected;
}
