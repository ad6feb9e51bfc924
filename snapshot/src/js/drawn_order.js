// A virtual list reuses its rows and moves them, so their order in the DOM means nothing.

import { isRendered, styleOf } from "./dom.js";

/** Rounding, or a shared border, lets neighbours overlap by this many pixels. */
const SLACK = 2;

/** @param {Element} element */
function isPlacedFreely(element) {
  return styleOf(element).position === "absolute";
}

/**
 * The rows of one column, or the cells of one row, as they are drawn. It is null for children that
 * are neither, or are in order already.
 * @param {Element[]} children
 */
function inDrawnOrder(children) {
  const boxes = children
    .filter((element) => isPlacedFreely(element) && isRendered(element))
    .map((element) => ({ element, box: element.getBoundingClientRect() }))
    .filter(({ box }) => box.height > 0 && box.width > 0);
  const first = boxes[0];
  if (!first || !boxes.every(({ element }) => element.localName === first.element.localName))
    return null;
  const share = (/** @type {"left" | "top"} */ side) =>
    boxes.every(({ box }) => Math.abs(box[side] - first.box[side]) <= SLACK);
  const side = share("left") ? "top" : share("top") ? "left" : null;
  if (!side) return null;
  const direction = side === "left" && styleOf(first.element).direction === "rtl" ? -1 : 1;
  // Layers that lie on each other stay as they are.
  const distance = (/** @type {number} */ pixels) => (Math.abs(pixels) > SLACK ? pixels : 0);
  const sorted = boxes.toSorted((a, b) => distance(a.box[side] - b.box[side]) * direction);
  const isOtherwise = sorted.some((one, index) => one !== boxes[index]);
  return isOtherwise ? sorted.map(({ element }) => element) : null;
}

/**
 * Puts such rows in order, among whatever else stands between them. It is null if nothing moves.
 * @template T
 * @param {T[]} children
 * @param {(child: T) => Element | null} elementOf
 */
export function sortRows(children, elementOf) {
  if (children.length < 2) return null;
  const elements = children.map(elementOf).filter((element) => element !== null);
  const middle = elements.length > 1 ? elements[elements.length >> 1] : undefined;
  const rows = middle && isPlacedFreely(middle) ? inDrawnOrder(elements) : null;
  if (!rows) return null;
  const byElement = new Map(children.map((child) => [elementOf(child), child]));
  /** @type {Set<Element | null>} */
  const moved = new Set(rows);
  let next = 0;
  return children.map((child) =>
    moved.has(elementOf(child)) ? (byElement.get(rows[next++] ?? null) ?? child) : child,
  );
}
