// Holds what Rust has found out and an action must know in the page, at the moment of its input.

import { drawnLineage, isField, isRendered, visibleText } from "./dom.js";
import { flushRecords, keyOf, rowOf } from "./rows.js";

/** @import { Row } from "./rows.js" */

const MAX_ROW_TEXT = 5000;

/** @type {Set<number>} */
let listening = new Set();
/** For each row around a control, whether it is still the same record. @type {WeakMap<Node, (() => boolean)[]>} */
const rowChecks = new WeakMap();
/** The collector had forgotten the control that was last to be bound. */
let isLost = false;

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
 * @param {Row} row
 * @returns {boolean} whether anything in it has changed since the last walk
 */
function isTouched(row) {
  return row.tag !== null && (row.touched !== null || (row.children ?? []).some(isTouched));
}

/**
 * This runs a moment after the walk that Rust judged by, so a row may have been reused already.
 * @param {number} key
 * @param {[number, string][]} rows each with the words that it is known by
 */
export function bindToRows(key, rows) {
  flushRecords();
  const control = rowOf(key)?.node;
  isLost = !control && rows.length > 0;
  if (!control) return;
  const checks = rows.map(([rowKey, mark]) => {
    const row = rowOf(rowKey);
    if (!row?.tag) return () => false;
    if (shows(row.node, mark, control)) return () => shows(row.node, mark, control);
    // A mark may be part of a word, or not be drawn.
    const text = isTouched(row) ? null : row.node.textContent;
    return () => row.node.textContent === text;
  });
  rowChecks.set(control, checks);
}

/**
 * Whether a row around a control may have lost its mark since the control's ref was checked.
 * @param {Node} control
 */
export function isRowReused(control) {
  const isReused = isLost || rowChecks.get(control)?.some((holds) => !holds()) === true;
  if (isReused) rowChecks.delete(control);
  isLost = false;
  return isReused;
}
