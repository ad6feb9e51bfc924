// Watches a document for changes between two reads. Styles are left to the scan.

import {
  countDirty,
  forgetDirty,
  note,
  noteBetween,
  noteElement,
  noteSiblingsOf,
  takeDirty,
} from "./dirty_nodes.js";
import { countElements, drawnParent, is, nextSibling, previousSibling, shadowOf } from "./dom.js";
import { forgetScrolls, forgetState, isScanOutdated, onFocus, pollState } from "./hidden_state.js";
import { drawnLongTexts, noteLongTexts, searchForLongTexts } from "./long_text.js";
import { forgetEntries, outdateEntries } from "./scan_cache.js";
import { forgetStyleSheets } from "./style_rules.js";

/** Attributes that act only through styles. */
const STYLING_ATTRIBUTE = /^(class|style|data-.*)$/;
/** Attributes that are known to affect nothing but their element and its ancestors. */
const LOCAL_ATTRIBUTE = /^(placeholder|aria-(checked|current|sort|value.*))$/;
const MAX_RECORDS = 5000;
/** Past this share of the document, new content is read sooner with all the rest. */
const MAX_ADDED_SHARE = 0.2;
const MIN_ADDED_ALLOWED = 100;
const OBSERVED = { subtree: true, childList: true, characterData: true, attributes: true };

/** @type {MutationRecord[]} */
let records = [];
let isWatching = false;
/** @type {Set<Document | ShadowRoot>} */
const roots = new Set([document]);
/** Since the changes were last taken: whether there were any, or too many to list. */
let isTouched = false;
let isSweeping = false;
let addedElements = 0;
let addedNodes = 0;
let isScanDue = false;
let haveElementsMoved = false;
/** Long texts are looked for once, after which mutations tell of them. */
let isSearchDue = false;

const observer = new MutationObserver(takeIn);

/** @param {MutationRecord[]} batch */
function takeIn(batch) {
  // Nobody may be reading any more, so the page must not pay for ever.
  if (records.length + batch.length > MAX_RECORDS) return stopWatching();
  records.push(...batch);
}

/** Brings the scan's entries up to date, or forgets them where nothing has been watching. */
export function refreshEntries() {
  takeIn(observer.takeRecords());
  if (!isWatching) forgetEntries();
  if (!records.length) return;
  const batch = records;
  records = [];
  outdateEntries(batch);
  noteLongTexts(batch);
  const removed = new Set(batch.flatMap((record) => [...record.removedNodes]));
  for (const record of batch) {
    isSweeping ||= countDirty() > MAX_RECORDS;
    if (isSweeping) haveElementsMoved = true;
    else if (record.target.isConnected) noteRecord(record, removed);
  }
  isTouched = true;
  isScanDue = true;
}

/**
 * @param {MutationRecord} record
 * @param {Set<Node>} removed by any record of its batch
 */
function noteRecord(record, removed) {
  const { type, target, attributeName } = record;
  if (type === "characterData") {
    const parent = drawnParent(target);
    if (parent) noteBetween(parent, previousSibling(target), nextSibling(target));
  } else if (type === "attributes") {
    const element = /** @type {Element} */ (target);
    // The dialog that was opened last is the one that counts.
    haveElementsMoved ||= attributeName === "popover";
    isSweeping ||= attributeName === "open" && is(element, ":modal");
    if (LOCAL_ATTRIBUTE.test(attributeName ?? "")) note(element, "node");
    else if (!STYLING_ATTRIBUTE.test(attributeName ?? "")) noteElement(element);
  } else {
    noteBetween(target, record.previousSibling, record.nextSibling);
    for (const node of [...record.addedNodes, ...record.removedNodes]) {
      if (!(node instanceof Element)) continue;
      haveElementsMoved = true;
      noteSiblingsOf(node, target, false);
    }
    for (const node of record.addedNodes) {
      if (!removed.has(node)) addedNodes += countNodes(node);
      if (!(node instanceof Element) || !node.isConnected) continue;
      if (node.checkVisibility()) addedElements += 1 + node.getElementsByTagName("*").length;
      // It may be back where it was, and while it was away nothing was watching it.
      note(node, removed.has(node) ? "subtree" : "node");
    }
  }
}

/**
 * It gives up on a large part, which errs on the safe side.
 * @param {Node} top
 */
function countNodes(top) {
  const walker = document.createTreeWalker(top);
  let count = 1;
  while (count < MIN_ADDED_ALLOWED && walker.nextNode()) count++;
  return count;
}

function hasLongText() {
  refreshEntries();
  if (!isWatching || isSearchDue) searchForLongTexts([...roots]);
  isSearchDue = false;
  return drawnLongTexts().length > 0;
}

export function measureSize() {
  return { elements: countElements(), mayHaveLongText: hasLongText() };
}

/** The document and its known shadow roots, or null if they are not being watched. */
export function watchedRoots() {
  for (const root of roots) if (!root.isConnected) roots.delete(root);
  return isWatching ? [...roots] : null;
}

/** @param {Document | ShadowRoot} root */
function observe(root) {
  observer.observe(root, OBSERVED);
  root.addEventListener("focusin", onFocus, true);
}

/**
 * Returns whether the root is new.
 * @param {ShadowRoot} root
 */
export function addRoot(root) {
  if (roots.has(root)) return false;
  roots.add(root);
  if (!isWatching) return true;
  observe(root);
  // It may have changed unseen.
  noteElement(root.host);
  haveElementsMoved = true;
  return true;
}

/** @param {ShadowRoot} root */
export function isKnownRoot(root) {
  return roots.has(root);
}

function findRoots() {
  // A set's iterator also visits what is added on the way.
  for (const root of roots) {
    const elements = root.querySelectorAll("*");
    for (let at = 0, element; (element = elements[at]); at++) {
      const inner = shadowOf(element);
      if (inner) roots.add(inner);
    }
  }
}

/** Has Chrome work out styles and layout now, so that its counts of them are current. */
function flushLayout() {
  document.documentElement?.getBoundingClientRect();
}

/** Forgets the changes so far. Rust reads the whole tree after this. */
export function restartWatching() {
  refreshEntries();
  if (!isWatching) {
    isWatching = true;
    findRoots();
    roots.forEach(observe);
    isSearchDue = true;
    haveElementsMoved = true;
  }
  flushLayout();
  collect();
  forgetDirty();
  isTouched = false;
  isSweeping = false;
  addedElements = 0;
  addedNodes = 0;
}

export function stopWatching() {
  observer.disconnect();
  for (const root of roots) root.removeEventListener("focusin", onFocus, true);
  isWatching = false;
  records = [];
  forgetEntries();
  forgetStyleSheets();
  forgetState();
  forgetDirty();
}

function collect() {
  refreshEntries();
  if (!isWatching) return;
  // `document.open()` takes every listener off.
  if (haveElementsMoved) document.addEventListener("focusin", onFocus, true);
  const reach = pollState(haveElementsMoved ? watchedRoots() : null);
  haveElementsMoved = false;
  isSweeping ||= reach === "everything";
  isTouched ||= reach !== "nothing";
  isScanDue ||= reach !== "nothing";
}

/** Takes in all that has happened before a scan of the whole document. */
export function beginScan() {
  collect();
  forgetScrolls();
  if (isWatching) hasLongText();
  isScanDue = false;
}

/** Whether anything has happened that the latest scan or `takeChanges` did not cover. */
export function measureActivity() {
  flushLayout();
  collect();
  const allowed = () => Math.max(countElements() * MAX_ADDED_SHARE, MIN_ADDED_ALLOWED);
  if (!isWatching || isSweeping || (addedElements && addedElements > allowed())) return "sweeping";
  if (hasLongText()) return "sweeping";
  return isTouched || isScanDue || countDirty() > 0 || isScanOutdated() ? "stirred" : "quiet";
}

/** What must be fetched again, as far as the latest scan knew. */
export function takeChanges() {
  isSweeping ||= !isWatching || countDirty() > MAX_RECORDS;
  const changes = takeDirty({ isSweeping, addedNodes });
  isTouched = false;
  addedElements = 0;
  addedNodes = 0;
  return changes;
}
