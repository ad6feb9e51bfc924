// What the collector remembers of each node, and the observer that says what to read again.

import { findFocused, localName, parentOrHost } from "./dom.js";

/**
 * @typedef {object} Row
 * @property {number} key
 * @property {Node} node
 * @property {Row | null} parent
 * @property {string} tag empty for a text or a comment
 * @property {boolean} isSvg
 * @property {Row[]} children
 * @property {boolean} hasText
 * @property {boolean} isListed whether `children` is current
 * @property {ShadowRoot | undefined} root
 * @property {CSSStyleDeclaration | undefined} declaration
 * @property {Record<string, CSSStyleDeclaration>} pseudoStyles
 * @property {string} style empty until it has been read
 * @property {string} state
 * @property {string[]} relations
 * @property {Set<string> | null} touched its attributes that were set since it was last sent
 * @property {boolean} isNew
 */

/** A reader that has gone without a word costs the page no more than this. */
const MAX_RECORDS = 5000;
const OBSERVED = { subtree: true, childList: true, characterData: true, attributes: true };

/** @type {Map<Node, Row>} */
const byNode = new Map();
/** @type {Map<number, Row>} */
const byKey = new Map();
/** The rows that have a state to poll. @type {Set<Row>} */
export const polled = new Set();
/** The rows whose attributes have been set since the last walk. @type {Set<Row>} */
export const restyled = new Set();
let lastKey = 0;
let records = 0;
/** Set while the document is watched. @type {AbortController | null} */
let watching = null;
const observer = new MutationObserver(takeIn);

/** @param {Node | null} node */
export function keyOf(node) {
  return (node && byNode.get(node)?.key) ?? 0;
}

/** @param {number} key */
export function rowOf(key) {
  return byKey.get(key);
}

/**
 * @param {Node} node
 * @param {Row | null} parent
 */
export function rowFor(node, parent) {
  const known = byNode.get(node);
  if (known?.parent === parent) return known;
  /** @type {Row} */
  const row = {
    key: ++lastKey,
    node,
    parent,
    tag: node instanceof Element ? localName(node) : "",
    isSvg: node instanceof SVGElement,
    children: [],
    hasText: false,
    isListed: false,
    root: undefined,
    declaration: undefined,
    pseudoStyles: {},
    style: "",
    state: "",
    relations: [],
    touched: null,
    isNew: true,
  };
  byNode.set(node, row);
  byKey.set(row.key, row);
  return row;
}

/** @param {Row[]} rows with all below them */
export function forgetRows(rows) {
  for (let row; (row = rows.pop());) {
    if (byNode.get(row.node) === row) byNode.delete(row.node);
    byKey.delete(row.key);
    polled.delete(row);
    for (const child of row.children) rows.push(child);
  }
}

/**
 * @param {Row} row
 * @param {string} name
 */
function touch(row, name) {
  (row.touched ??= new Set()).add(name);
}

/** @param {MutationRecord[]} batch */
function takeIn(batch) {
  records += batch.length;
  if (records > MAX_RECORDS) return stop();
  for (const { type, target, attributeName, addedNodes } of batch) {
    const row = byNode.get(target instanceof ShadowRoot ? target.host : target);
    if (row) touch(row, attributeName ?? "");
    if (row && attributeName) restyled.add(row);
    if (row && type === "childList") row.isListed = false;
    for (let up = row ? null : parentOrHost(target); up; up = parentOrHost(up)) {
      const holder = byNode.get(up);
      if (holder) touch(holder, "");
      if (holder) break;
    }
    // It may be back where it was, and while it was away nothing was watching it.
    for (const node of addedNodes) {
      const parent = byNode.get(node)?.parent;
      if (parent) parent.isListed = false;
      byNode.delete(node);
    }
  }
}

function noteFocus() {
  const row = byKey.get(keyOf(findFocused()));
  if (row) touch(row, ":focus");
  records++;
}

/** @param {Document | ShadowRoot} root */
export function watch(root) {
  if (!watching) return;
  observer.observe(root, OBSERVED);
  root.addEventListener("focusin", noteFocus, { capture: true, signal: watching.signal });
}

export function startWatching() {
  watching = new AbortController();
}

/** Whether the rows can be brought up to date, and whether anything has touched them. */
export function flushRecords() {
  takeIn(observer.takeRecords());
  return { isWatched: watching !== null, isTouched: records > 0 };
}

export function clearRecords() {
  records = 0;
  restyled.clear();
}

/** Leaves nothing in the page. */
export function stop() {
  observer.disconnect();
  watching?.abort();
  watching = null;
  byNode.clear();
  byKey.clear();
  polled.clear();
  clearRecords();
}
