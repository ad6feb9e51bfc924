// What the collector remembers of each node, and the observer that says what to read again.

import { forgetShownAlerts, noteAlerts } from "./alerts.js";
import { drawnChildren, findFocused, localName, parentOrHost, shadowOf } from "./dom.js";

/**
 * A text or a comment. When that changes, it gets a new row.
 * @typedef {object} TextRow
 * @property {number} key
 * @property {Node} node
 * @property {null} tag
 */

/**
 * @typedef {object} ElementRow
 * @property {number} key
 * @property {Element} node
 * @property {string} tag
 * @property {ElementRow | null} parent
 * @property {boolean} isSvg
 * @property {boolean} isNew
 * @property {Row[] | null} children null while it is not walked into
 * @property {boolean} isListed whether `children` is current
 * @property {boolean} hasText
 * @property {ShadowRoot | undefined} root
 * @property {Set<string> | null} touched its attributes that were set since it was last sent
 * @property {CSSStyleDeclaration | null} declaration these are live, and dearer to make than to read
 * @property {CSSStyleDeclaration | null} marker
 * @property {string} style empty until it has been read
 * @property {string} generated
 * @property {boolean} isDrawn
 * @property {boolean} clips
 * @property {boolean} isLazy
 * @property {boolean} hasFlow
 * @property {number} rewrites how often the page has changed its contents by itself since the last walk
 * @property {boolean} isRestless
 * @property {string} state
 * @property {string[] | null} relations
 */

/** @typedef {ElementRow | TextRow} Row */

/** A reader that has gone without a word costs the page no more than this. */
const MAX_RECORDS = 5000;
const MAX_WATCHERS = 4;
/** With this many rewrites between two reads, a text is a ticker. */
const RESTLESS_REWRITES = 3;
const OBSERVED = { subtree: true, childList: true, characterData: true, attributes: true };

/** @type {Map<Node, ElementRow>} */
const byNode = new Map();
/** @type {Map<number, Row>} */
const byKey = new Map();
/** The rows that have a state to poll. @type {Set<ElementRow>} */
export const polled = new Set();
/** The rows whose attributes have been set since the last walk. @type {Set<ElementRow>} */
export const restyled = new Set();
/** The dialogs that may be modal. One blocks the page even while it is hidden. @type {Set<Element>} */
export const dialogs = new Set();
/** The texts that have been set or moved since then. @type {Set<Node>} */
const rewritten = new Set();
const world = /** @type {Record<symbol, Set<() => void>>} */ (/** @type {unknown} */ (globalThis));
/** What stops each watcher of this frame. */
const watchers = (world[Symbol.for("watchers")] ??= new Set());
let watchedRoots = new WeakSet();
/** @type {ElementRow | null} */
let rootRow = null;
let lastKey = 0;
let records = 0;
/** How many texts have been put in, or NaN once an element has. */
let addedTexts = 0;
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
 * @param {Element} node
 * @param {ElementRow | null} parent
 */
function rowFor(node, parent) {
  const known = byNode.get(node);
  if (known?.parent === parent) return known;
  /** @type {ElementRow} */
  const row = {
    key: ++lastKey,
    node,
    tag: localName(node),
    parent,
    isSvg: node instanceof SVGElement,
    isNew: true,
    children: null,
    isListed: false,
    hasText: false,
    root: undefined,
    touched: null,
    declaration: null,
    marker: null,
    style: "",
    generated: "",
    isDrawn: false,
    clips: false,
    isLazy: false,
    hasFlow: false,
    rewrites: 0,
    isRestless: false,
    state: "",
    relations: null,
  };
  byNode.set(node, row);
  byKey.set(row.key, row);
  return row;
}

/** The row of the document's element, if it has one. */
export function listRoot() {
  const before = rootRow;
  rootRow = document.documentElement && rowFor(document.documentElement, null);
  if (before && before !== rootRow) forgetRows([before]);
  return rootRow ? [rootRow] : [];
}

/**
 * Returns whether the children differ from before.
 * @param {ElementRow} row
 * @param {TextRow[]} newTexts to which this adds
 */
export function listChildren(row, newTexts) {
  const root = shadowOf(row.node);
  // No mutation tells of a new shadow root, or of what a slot is given.
  if (row.isListed && !root && row.tag !== "slot") return false;
  if (root && root !== row.root) watch((row.root = root));
  const before = row.children;
  const known = before && new Map(before.map((child) => [child.node, child]));
  const nodes = row.tag === "textarea" ? [] : drawnChildren(row.node);
  /** @type {Row[]} */
  const now = [];
  row.hasText = !nodes.length;
  for (let at = 0, node; (node = nodes[at]); at++) {
    let child = node instanceof Element ? rowFor(node, row) : known?.get(node);
    if (!child || (!child.tag && rewritten.has(node))) {
      newTexts.push((child = { key: ++lastKey, node, tag: null }));
      byKey.set(lastKey, child);
    }
    if (known?.get(node) === child) known.delete(node);
    row.hasText ||= !child.tag;
    now.push(child);
  }
  row.children = now;
  row.isListed = true;
  if (known) forgetRows([...known.values()]);
  return before?.length !== now.length || before.some((child, at) => child !== now[at]);
}

/** @param {Row[]} rows with all below them */
export function forgetRows(rows) {
  for (let row; (row = rows.pop());) {
    byKey.delete(row.key);
    if (row.tag === null) continue;
    if (byNode.get(row.node) === row) byNode.delete(row.node);
    polled.delete(row);
    for (const child of row.children ?? []) rows.push(child);
  }
}

/**
 * @param {ElementRow} row
 * @param {string} name
 */
function touch(row, name) {
  (row.touched ??= new Set()).add(name);
}

/** @param {MutationRecord[]} batch */
function takeIn(batch) {
  records += batch.length;
  if (records > MAX_RECORDS) return stop();
  if (batch.length) noteAlerts(batch);
  // What follows input is its result, however often that changes.
  const counted = navigator.userActivation.isActive ? null : new Set();
  for (const { type, target, attributeName, addedNodes } of batch) {
    /** @type {Node | null} */
    let holder = target;
    while (holder && !byNode.has(holder)) holder = parentOrHost(holder);
    const row = holder && byNode.get(holder);
    if (row) touch(row, (holder === target && attributeName) || "");
    if (row && attributeName) restyled.add(row);
    if (row && !attributeName) row.isListed = false;
    if (row && !attributeName && counted && !counted.has(row) && counted.add(row))
      row.isRestless ||= ++row.rewrites >= RESTLESS_REWRITES && !row.node.childElementCount;
    if (target instanceof HTMLDialogElement) dialogs.add(target);
    if (type === "characterData") rewritten.add(target);
    // It may be back where it was, and while it was away nothing was watching it.
    for (const node of addedNodes) {
      const parent = byNode.get(node)?.parent;
      if (parent) parent.isListed = false;
      byNode.delete(node);
      rewritten.add(node);
      addedTexts += node instanceof Element ? NaN : 1;
    }
  }
}

function noteFocus() {
  const row = byNode.get(findFocused() ?? document);
  if (row) touch(row, ":focus");
  records++;
}

/** @param {Document | ShadowRoot} root */
export function watch(root) {
  if (!watching || (root !== document && watchedRoots.has(root))) return;
  watchedRoots.add(root);
  observer.observe(root, OBSERVED);
  root.addEventListener("focusin", noteFocus, { capture: true, signal: watching.signal });
}

/** @param {Element} hidden whose shadow roots may yet give a name, or open a modal dialog */
export function watchRootsIn(hidden) {
  const stack = [hidden];
  for (let top; (top = stack.pop());) {
    for (const element of [top, ...Element.prototype.querySelectorAll.call(top, "*")]) {
      const root = shadowOf(element);
      if (root) watch(root);
      for (const child of root?.children ?? []) stack.push(child);
    }
  }
}

export function startWatching() {
  watching = new AbortController();
  // A reader that was killed could not stop its own.
  const [oldest] = watchers.add(stop);
  if (watchers.size > MAX_WATCHERS) oldest?.();
}

/** What has happened since `clearRecords`. Unless the page is watched, that is not known. */
export function flushRecords() {
  takeIn(observer.takeRecords());
  return { isWatched: watching !== null, isTouched: records > 0, addedTexts };
}

export function clearRecords() {
  records = addedTexts = 0;
  restyled.clear();
  rewritten.clear();
}

/** Leaves nothing in the page. */
export function stop() {
  watchers.delete(stop);
  observer.disconnect();
  watching?.abort();
  watching = rootRow = null;
  watchedRoots = new WeakSet();
  byNode.clear();
  byKey.clear();
  polled.clear();
  dialogs.clear();
  forgetShownAlerts();
  clearRecords();
}
