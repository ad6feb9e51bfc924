// A sheet's cell, which shows a text and opens a field.

import { findFocused, is, visibleText, withNodes } from "../../../../snapshot/src/js/dom.js";
import { elementOf } from "../../../../snapshot/src/js/relations.js";
import { gapBetween } from "../../../../snapshot/src/js/widget.js";
import { GUARD_MS } from "./guard.js";

const MAX_CELL_CHARS = 2000;

/**
 * The field that has the focus, if it lies on the cell.
 * @param {Node} node
 */
export function fieldOnCell(node) {
  const field = findFocused();
  const isOpen =
    field && is(field, ":read-write") && field.checkVisibility({ opacityProperty: true });
  return withNodes(null, isOpen && gapBetween(field, elementOf(node)) < 0 ? [field] : []);
}

let hasRefused = false;

/** @param {Event} event */
function refuse(event) {
  hasRefused = /^insert(LineBreak|Paragraph)$/.test(/** @type {InputEvent} */ (event).inputType);
  if (hasRefused) event.preventDefault();
}

/** @param {Node} node a field to which Enter must add nothing */
export function refuseLineBreak(node) {
  hasRefused = false;
  node.addEventListener("beforeinput", refuse, { signal: AbortSignal.timeout(GUARD_MS) });
}

/** @param {Node} node */
export function hasRefusedLineBreak(node) {
  node.removeEventListener("beforeinput", refuse);
  return hasRefused && findFocused() === node;
}

/**
 * Null for a cell that has gone, or whose field is still open.
 * @param {Node} node
 */
export function readCell(node) {
  if (!node.isConnected || fieldOnCell(node).length > 1) return null;
  return visibleText(elementOf(node), MAX_CELL_CHARS);
}
