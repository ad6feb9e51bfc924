// Holds what Rust has found out and an action must know in the page, at the moment of its input.

import { drawnLineage, isField, isRendered, visibleText } from "./dom.js";
import { keyOf, rowOf } from "./rows.js";

const MAX_ROW_TEXT = 5000;

/** @type {Set<number>} */
let listening = new Set();
/** The rows around a control, each with the words that it is known by. @type {WeakMap<Node, [Element, string][]>} */
const rowsAround = new WeakMap();

/**
 * Null for a node that is no longer in the document.
 * @param {Node} node
 */
export function isDrawn(node) {
  const [element] = drawnLineage(node);
  if (!node.isConnected || node.ownerDocument !== document) return null;
  return element !== undefined && isRendered(element);
}

/** @param {number[]} keys */
export function setListening(keys) {
  listening = new Set(keys);
}

/** @param {Element} element */
export function hearsClicks(element) {
  return listening.has(keyOf(element));
}

/**
 * @param {Element} row
 * @param {string} mark
 * @param {Node} control whose own value does not count, because the action may be changing it
 */
function shows(row, mark, control) {
  const valueOf = (/** @type {Element} */ part) => {
    const value = isField(part) ? /** @type {HTMLInputElement} */ (part).value : "";
    return part === control ? "" : value ? ` ${value} ` : undefined;
  };
  const wordsOf = (/** @type {string} */ text) => ` ${text.match(/[\p{L}\p{N}]+/gu)?.join(" ")} `;
  return wordsOf(visibleText(row, MAX_ROW_TEXT, valueOf)).includes(wordsOf(mark));
}

/**
 * @param {number} key
 * @param {[number, string][]} rows
 */
export function bindToRows(key, rows) {
  const control = rowOf(key)?.node;
  if (!control) return;
  /** @type {[Element, string][]} */
  const bound = [];
  for (const [rowKey, mark] of rows) {
    const row = rowOf(rowKey)?.node;
    if (row instanceof Element && shows(row, mark, control)) bound.push([row, mark]);
  }
  rowsAround.set(control, bound);
}

/**
 * Whether a row around a control has lost its mark since the control's ref was checked.
 * @param {Node} control
 */
export function isRowReused(control) {
  const isReused = rowsAround.get(control)?.some(([row, mark]) => !shows(row, mark, control));
  if (isReused) rowsAround.delete(control);
  return isReused === true;
}
