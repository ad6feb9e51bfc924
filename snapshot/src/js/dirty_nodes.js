// Turns a change in the DOM into the nodes that Chrome must be asked about again. Rust adds their
// ancestors, and follows whatever turns out to differ.

import {
  drawnParent,
  is,
  isInline,
  isRendered,
  nextSibling,
  previousSibling,
  styleOf,
  withNodes,
} from "./dom.js";

/** How much is fetched for a node. Each includes those before it. */
const EXTENTS = /** @type {const} */ (["ancestor", "node", "children", "subtree"]);
/** @typedef {(typeof EXTENTS)[number]} Extent */

/** Chrome's tree for these does not follow their DOM, so any change inside touches all of it. */
const OPAQUE = "select, textarea, svg, math, canvas, object, ruby, video, audio";
/** What is inside these depends on which of their children comes first. */
const ORDERED = "fieldset, details, figure";
const BULLET = /^(disc|circle|square|none|disclosure-.*)$/;
const MAX_NEIGHBOURS = 64;

/** @type {Map<Element, Extent>} */
let dirty = new Map();
let isReshaped = false;

export function countDirty() {
  return dirty.size;
}

/**
 * @param {Node | null} node
 * @param {Extent} extent
 */
export function note(node, extent) {
  const element = node instanceof ShadowRoot ? node.host : node;
  if (!(element instanceof Element)) return;
  const known = dirty.get(element);
  if (!known || EXTENTS.indexOf(known) < EXTENTS.indexOf(extent)) dirty.set(element, extent);
}

/**
 * Notes the text next to a place, because whether its white space counts depends on its neighbours.
 * @param {Node} parent
 * @param {Node | null} node the first sibling on that side
 * @param {(node: Node) => Node | null} step
 */
function noteNeighbour(parent, node, step) {
  for (let seen = 0; seen < MAX_NEIGHBOURS; seen++) {
    if (node instanceof Text && /\S/.test(node.data)) return;
    if (node instanceof Element && isRendered(node)) {
      const { float, position } = styleOf(node);
      const flows = isInline(node);
      if (flows) note(node, "subtree");
      const isOutOfFlow = float !== "none" || position === "absolute" || position === "fixed";
      if (flows ? /\S/.test(node.textContent) : !isOutOfFlow) return;
    }
    if (node) {
      node = step(node);
      continue;
    }
    const inline = parent instanceof ShadowRoot ? parent.host : parent;
    if (!(inline instanceof Element) || !isInline(inline)) return;
    node = step(inline);
    parent = drawnParent(inline) ?? document;
    note(parent, parent instanceof HTMLSlotElement ? "subtree" : "children");
  }
  note(parent, "subtree");
}

/**
 * Notes a change between two siblings.
 * @param {Node} parent
 * @param {Node | null} before
 * @param {Node | null} after
 */
export function noteBetween(parent, before, after) {
  if (!parent.isConnected) return;
  // Slots can put any of a host's children side by side.
  if (parent instanceof HTMLSlotElement) note(parent, "subtree");
  note(parent, "children");
  noteNeighbour(parent, before, previousSibling);
  noteNeighbour(parent, after, nextSibling);
}

/**
 * Notes that an element has come to a parent, left it, or become something else in it.
 * @param {Element} element
 * @param {Node | null} parent
 * @param {boolean} wasListItem
 */
export function noteSiblingsOf(element, parent, wasListItem) {
  isReshaped = true;
  if (!(parent instanceof Element)) return;
  if (is(parent, ORDERED) && is(element, "legend, summary, figcaption")) note(parent, "subtree");
  const holdsItems = !is(element, "ol, ul, menu") && is(element, "li, :has(li)");
  if (!wasListItem && !holdsItems && styleOf(element).display !== "list-item") return;
  const list = Element.prototype.closest.call(parent, "ol, ul, menu") ?? parent;
  const isNumbered = (/** @type {Element} */ one) => !BULLET.test(styleOf(one).listStyleType);
  if ([list, ...list.children].some(isNumbered)) note(list, "subtree");
}

/**
 * Notes that anything about an element may have changed, even whether it is there.
 * @param {Element} element
 * @param {boolean} [wasListItem]
 */
export function noteElement(element, wasListItem = false) {
  const parent = drawnParent(element);
  note(element, "subtree");
  noteSiblingsOf(element, parent, wasListItem);
  if (parent) noteBetween(parent, previousSibling(element), nextSibling(element));
}

export function forgetDirty() {
  dirty = new Map();
  isReshaped = false;
}

/**
 * Lists the dirty elements with their ancestors, and forgets them.
 * @param {object} more for Rust
 */
export function takeDirty(more) {
  for (const element of dirty.keys()) if (!element.isConnected) dirty.delete(element);
  // A map's iterator also visits what is added on the way.
  for (const [element, extent] of dirty) {
    if (is(element, OPAQUE)) note(element, "subtree");
    if (is(element, "symbol, defs") && extent === "ancestor") noteUses();
    note(drawnParent(element), "ancestor");
  }
  const elements = [...dirty.keys()];
  const places = new Map(elements.map((element, at) => [/** @type {Node | null} */ (element), at]));
  const notes = Array.from(dirty, ([element, extent]) => ({
    extent: extent === "ancestor" ? null : extent,
    isDrawn: extent === "subtree" && isRendered(element),
    parent: places.get(drawnParent(element)),
  }));
  const result = withNodes({ ...more, notes, isReshaped }, elements);
  forgetDirty();
  return result;
}

/** A `<use>` shows a copy of what it points to. */
function noteUses() {
  for (const use of document.getElementsByTagName("use")) note(use, "node");
}
