// Says where an element stands, for those that Chrome's tree may lack.

import {
  ARIA_HIDDEN,
  INLINE_TAGS,
  drawnChildren,
  drawnParent,
  firstChild,
  is,
  isInline,
  lastChild,
  previousSibling,
} from "./dom.js";

const MAX_INNER_NODES = 64;
const MAX_NODES_BEFORE = 8;
const MAX_LEVELS = 32;

/**
 * The neighbours by which Rust places an element that Chrome's tree may lack.
 * @param {Element} element
 * @param {(node: Node) => number} keyOf
 */
export function surroundingsOf(element, keyOf) {
  const isSureToBeThere =
    element instanceof HTMLElement &&
    !isInline(element) &&
    !is(element, "canvas, img, [role], [aria-hidden], [role] > li, [role] :is(tr, td)") &&
    firstChild(element);
  if (isSureToBeThere) return {};
  const isContent = (/** @type {Node} */ node) => node instanceof Element || node instanceof Text;

  const inner = [];
  for (
    const stack = drawnChildren(element).reverse();
    stack.length && inner.length < MAX_INNER_NODES;
  ) {
    const node = /** @type {Node} */ (stack.pop());
    if (isContent(node)) inner.push(keyOf(node));
    stack.push(...drawnChildren(node).slice(0, MAX_INNER_NODES).reverse());
  }

  const before = [];
  for (
    let /** @type {Node | null} */ node = element, levels = 0;
    node && levels < MAX_LEVELS;
    levels++
  ) {
    for (
      let sibling = previousSibling(node);
      sibling && before.length < MAX_NODES_BEFORE;
      sibling = previousSibling(sibling)
    ) {
      for (let /** @type {Node | null} */ last = sibling; last; last = lastChild(last)) {
        if (isContent(last)) before.push([keyOf(last), false]);
        if (last instanceof Element && !INLINE_TAGS.has(last.localName)) break;
      }
    }
    node = drawnParent(node);
    if (!(node instanceof Element)) break;
    before.push([keyOf(node), true]);
    const mayBeAbsent = is(
      node,
      `[role=presentation], [role=none], ${ARIA_HIDDEN}, ${ARIA_HIDDEN} *`,
    );
    if (!isInline(node) && !mayBeAbsent) break;
  }
  return { inner, before };
}
