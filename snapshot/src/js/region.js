// Measures which nodes a view shows, so that only those need be fetched.

import { setRegion } from "./collect.js";
import {
  INLINE_TAGS,
  countElements,
  drawnChildren,
  drawnParent,
  is,
  isInline,
  isRendered,
  lastElement,
  localName,
  overlap,
  styleOf,
  withNodes,
} from "./dom.js";

/**
 * @typedef {object} Lens
 * @property {[number, number, number, number] | null} clip what is on screen: left, top, right, bottom
 * @property {[number, number, number]} origin where this document starts on screen, and its scale
 * @property {boolean} boxes
 * @property {number | null} chars how much text is enough
 */

/**
 * @typedef {object} Visit
 * @property {Node} node
 * @property {Visit | null} parent
 * @property {DOMRect | null} clip
 * @property {boolean} shown
 * @property {boolean} [isUnordered] whether a budget must take all of its children or none
 * @property {boolean} cut whether something inside it is not shown
 */

/**
 * Whether the page places these itself, as a virtual list does its rows, in any order.
 * @param {Node[]} children
 */
function arePlacedFreely(children) {
  const elements = children.filter((child) => child instanceof Element);
  const middle = elements.length > 1 ? elements[elements.length >> 1] : undefined;
  return middle !== undefined && styleOf(middle).position === "absolute";
}

/**
 * @param {Node} root
 * @param {Lens} lens
 */
function visitShown(root, { clip, origin: [x, y, scale], chars }) {
  const own = new DOMRect(0, 0, innerWidth, innerHeight);
  const outer =
    clip &&
    new DOMRect(
      (clip[0] - x) / scale,
      (clip[1] - y) / scale,
      (clip[2] - clip[0]) / scale,
      (clip[3] - clip[1]) / scale,
    );
  const screen = outer && (overlap(outer, own) ?? new DOMRect());
  const range = new Range();
  /** @type {Visit[]} */
  const visits = [];
  /** @type {Visit[]} */
  const stack = [{ node: root, parent: null, clip: screen, shown: false, cut: false }];
  let read = 0;
  let unread = 0;
  let elements = 0;

  for (let visit; (visit = stack.pop());) {
    const { node, parent } = visit;
    const element = node instanceof Element ? node : null;
    const flows = !element || INLINE_TAGS.has(element.localName);
    if (element && !flows && !isRendered(element)) continue;
    if (element) elements++;
    let inSight = true;
    let takesRoom = true;
    let innerClip = visit.clip;
    if (screen && node !== document) {
      if (!element) range.selectNode(node);
      const box = (element ?? range).getBoundingClientRect();
      takesRoom = box.width > 0 && box.height > 0;
      inSight = overlap(box, screen) !== null;
      if (
        element &&
        inSight &&
        innerClip !== screen &&
        /fixed|absolute/.test(styleOf(element).position)
      )
        innerClip = screen;
      inSight &&= overlap(box, innerClip ?? screen) !== null;
      const clips =
        element &&
        inSight &&
        !flows &&
        !is(element, "html, body") &&
        styleOf(element).overflowY !== "visible";
      if (clips) innerClip = overlap(box, innerClip ?? screen);
    }
    if (inSight && chars !== null) {
      inSight = read < chars || parent?.isUnordered === true;
      const length = node instanceof Text ? node.data.replace(/\s+/g, " ").trim().length : 0;
      if (inSight) read += length;
      else unread += length;
    }
    visit.shown = inSight;
    visits.push(visit);
    if (!inSight && takesRoom) for (let up = parent; up && !up.cut; up = up.parent) up.cut = true;
    if (inSight) for (let up = parent; up && !up.shown; up = up.parent) up.shown = true;
    if (element?.localName === "select") continue;
    // An element that is off screen may still hold a fixed one, but its own text is off screen too.
    const needsText = inSight || !takesRoom || !screen;
    const children = drawnChildren(node);
    visit.isUnordered =
      inSight && chars !== null && (parent?.isUnordered || (!flows && arePlacedFreely(children)));
    for (const child of children.reverse()) {
      if (
        child instanceof Element &&
        !needsText &&
        INLINE_TAGS.has(localName(child)) &&
        !lastElement(child) &&
        styleOf(child).position === "static"
      ) {
        visit.cut = true;
      } else if (child instanceof Element || (child instanceof Text && needsText)) {
        stack.push({ node: child, parent: visit, clip: innerClip, shown: false, cut: false });
      } else if (child instanceof Text) {
        visit.cut = true;
      }
    }
  }
  return { shown: visits.filter((visit) => visit.shown), unread, elements };
}

/** @param {Lens} lens */
export function measureDocument(lens) {
  return measure(document, lens);
}

/**
 * @param {Node} node the root of the view
 * @param {Lens} lens
 */
export function measure(node, lens) {
  const { shown, unread } = visitShown(node, lens);
  const [x, y, scale] = lens.origin;
  const isBlock = (/** @type {Node} */ node) =>
    node instanceof Element && !INLINE_TAGS.has(node.localName) && !isInline(node);
  const total = countElements();
  const size = shown.filter(({ node }) => node instanceof Element).length;
  const isLarge = size > total / 4;
  /** @type {Map<Node, object>} */
  const placed = new Map();
  for (let up = drawnParent(node); up; up = drawnParent(up)) placed.set(up, { extent: "outside" });
  for (const { node, parent, cut } of shown) {
    const element = node instanceof Element ? node : null;
    const isFrame = is(element, "iframe, frame, object, embed");
    const followsParent = parent && !parent.cut && isBlock(parent.node);
    if (followsParent && !isFrame && (!element || (isLarge && !lens.boxes))) continue;
    const box = element && (lens.boxes || isFrame) ? element.getBoundingClientRect() : null;
    const rect =
      box && lens.boxes
        ? [x + box.x * scale, y + box.y * scale, box.width * scale, box.height * scale].map(
            Math.round,
          )
        : null;
    const origin =
      box && isFrame && element instanceof HTMLElement
        ? contentOrigin(element, box, lens.origin)
        : null;
    placed.set(node, { extent: cut ? "part" : "whole", rect, origin });
  }
  setRegion(new Set([...placed.keys(), ...shown.map(({ node }) => node)]));
  if (!placed.has(document)) placed.set(document, { extent: "part" });
  const page = document.scrollingElement ?? document.documentElement;
  const [above, below] = [scrollY, (page?.scrollHeight ?? 0) - scrollY - innerHeight].map((px) =>
    Math.max(0, Math.round(px)),
  );
  const screen = [innerWidth, innerHeight];
  return withNodes(
    { placed: [...placed.values()], isLarge, total, unread, above, below, screen },
    placed.keys(),
  );
}

/**
 * @param {HTMLElement} frame
 * @param {DOMRect} box
 * @param {Lens["origin"]} origin
 */
function contentOrigin(frame, box, [x, y, scale]) {
  const zoom = box.width / frame.offsetWidth || 1;
  const { paddingLeft, paddingTop } = styleOf(frame);
  const left = box.x + (frame.clientLeft + parseFloat(paddingLeft)) * zoom;
  const top = box.y + (frame.clientTop + parseFloat(paddingTop)) * zoom;
  return [x + left * scale, y + top * scale, scale * zoom];
}
