// Reports the changes that Chrome's accessibility events leave out.

import {
  attribute,
  countElements,
  drawnParent,
  is,
  isInline,
  shadowOf,
  styleOf,
  withNodes,
} from "./dom.js";
import { drawnLongTexts, noteLongTexts, searchForLongTexts } from "./long_text.js";
import { forgetEntries, outdateEntries } from "./scan_cache.js";

/** Attributes that affect no descendant in a way that Chrome fails to announce. */
const LOCAL_ATTRIBUTE =
  /^(class|style|data-.*|href|title|alt|src|id|value|placeholder|tabindex|aria-(label|checked|current|value.*))$/;
const STYLING_ATTRIBUTE = /^(class|style|data-.*)$/;
const STATEFUL =
  "input, select, textarea, label, dialog, [popover], [aria-labelledby], [aria-describedby]";
const SMALL_SUBTREE = 40;
const MAX_RECORDS = 5000;

/** @type {MutationRecord[]} */
let records = [];
let recordsApplied = 0;
let watching = false;
/** @type {WeakSet<Node>} */
let watchedRoots = new WeakSet();
/** @type {(Document | ShadowRoot)[]} */
let currentRoots = [document];
/** Hosts whose shadow roots were found late, and may have changed unseen. @type {Element[]} */
let lateHosts = [];
/** What is true of an element though no attribute says so. @type {Map<Element, string>} */
let states = new Map();
/** Whom each label names. @type {Map<Element, Element | null>} */
let labelled = new Map();
/** @type {Element | null} */
let focused = null;
let baseUrl = "";
/** Elements whose `display` has changed. @type {Map<Element, "toggled" | "rebuilt">} */
const redisplayed = new Map();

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
  if (!watching) forgetEntries();
  const batch = records.slice(recordsApplied);
  outdateEntries(batch);
  noteLongTexts(batch);
  recordsApplied = records.length;
}

export function hasLongText() {
  refreshEntries();
  if (!watching) searchForLongTexts(currentRoots);
  return drawnLongTexts().length > 0;
}

export function measureSize() {
  return { elements: countElements(), mayHaveLongText: hasLongText() };
}

export function stopWatching() {
  observer.disconnect();
  watching = false;
  watchedRoots = new WeakSet();
  records = [];
  recordsApplied = 0;
  forgetEntries();
  lateHosts = [];
  redisplayed.clear();
}

/** @param {ShadowRoot[]} shadowRoots */
export function watchRoots(shadowRoots) {
  currentRoots = [document, ...shadowRoots];
  for (const root of watching ? currentRoots : []) {
    if (watchedRoots.has(root)) continue;
    watchedRoots.add(root);
    observer.observe(root, {
      subtree: true,
      childList: true,
      characterData: true,
      attributes: true,
    });
    if (root instanceof ShadowRoot) lateHosts.push(root.host);
  }
}

/** @param {ShadowRoot} root */
export function isKnownRoot(root) {
  return currentRoots.includes(root);
}

/** @param {Element} label */
function readingOf(label) {
  const parts = [label, ...label.querySelectorAll("*")].slice(0, SMALL_SUBTREE);
  const generated = parts.map(
    (part) =>
      styleOf(part).visibility +
      getComputedStyle(part, "::before").content +
      getComputedStyle(part, "::after").content,
  );
  return `${label.checkVisibility({ visibilityProperty: true })} ${generated} ${label instanceof HTMLElement ? label.innerText : label.textContent}`;
}

/** @param {Element} element */
function stateOf(element) {
  const names = is(element, "[aria-labelledby], [aria-describedby]")
    ? [element.ariaLabelledByElements, element.ariaDescribedByElements].map((all) =>
        all?.map(readingOf),
      )
    : "";
  if (element instanceof HTMLLabelElement) return `${names} ${readingOf(element)}`;
  if (!is(element, "input, select, textarea"))
    return `${names} ${is(element, ":popover-open")} ${is(element, ":modal")}`;
  const field = /** @type {HTMLInputElement} */ (element);
  const chosen =
    element instanceof HTMLSelectElement
      ? Array.from(element.selectedOptions, (option) => option.index)
      : "";
  const validity = `${field.validity.valid} ${field.validity.customError} ${field.validationMessage} ${is(field, ":user-invalid")}`;
  const value = field.type === "password" ? field.value.length : field.value;
  return `${names} ${field.checked} ${field.indeterminate} ${validity} ${chosen} ${value}`;
}

/**
 * Reads the states of these elements, and returns those that differ from the last reading.
 * @param {Element[]} elements
 */
function takeStates(elements) {
  const earlier = states;
  const named = labelled;
  states = new Map(elements.map((element) => [element, stateOf(element)]));
  labelled = new Map(
    elements.flatMap((element) =>
      element instanceof HTMLLabelElement ? [[element, element.control]] : [],
    ),
  );
  const changed = elements.filter((element) => states.get(element) !== earlier.get(element));
  const relabelled = [...new Set([...named.keys(), ...labelled.keys()])].filter(
    (label) => named.get(label) !== labelled.get(label),
  );
  return [
    ...changed,
    ...relabelled.flatMap((label) => [named.get(label) ?? null, labelled.get(label) ?? null]),
  ];
}

/** @param {string} selector */
function queryRoots(selector) {
  return currentRoots.flatMap((root) => [...root.querySelectorAll(selector)]);
}

export function findFocused() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement);) element = inner;
  return element;
}

/** @type {WeakMap<Node, string>} */
const displays = new WeakMap();

/**
 * Chrome rebuilds what is inside a box of another kind, and does not say what that changed.
 * @param {Node} node
 */
function changesDisplay(node) {
  if (!(node instanceof Element)) return false;
  const before = displays.get(node);
  const now = styleOf(node).display;
  displays.set(node, now);
  return before ? before !== now : node.getElementsByTagName("*").length <= SMALL_SUBTREE;
}

/**
 * Called by the scan, which alone finds what a style rule or an ancestor's class has done.
 * @param {Element} element
 * @param {string} now
 */
export function watchDisplay(element, now) {
  const before = displays.get(element);
  if (before === now) return;
  displays.set(element, now);
  if (watching && before)
    redisplayed.set(element, before === "none" || now === "none" ? "toggled" : "rebuilt");
}

/** Starts afresh. Rust reads the whole tree after this. */
export function restartWatching() {
  stopWatching();
  watching = true;
  watchRoots(currentRoots.filter((root) => root instanceof ShadowRoot));
  lateHosts = [];
  searchForLongTexts(currentRoots);
  takeStates(queryRoots(STATEFUL));
  focused = findFocused();
  baseUrl = document.baseURI.split("#")[0] ?? "";
}

/** What changed since the last call: nothing, some nodes, or too much to list. */
export function takeChanges() {
  refreshEntries();
  // Every relative link's address follows the base.
  if (!watching || baseUrl !== document.baseURI.split("#")[0] || drawnLongTexts().length)
    return withNodes({ everything: true }, []);
  const batch = records.splice(0);
  recordsApplied = 0;
  /** @type {Map<Node, "ancestor" | "node" | "subtree">} */
  const changed = new Map();
  const note = (
    /** @type {Node | null} */ node,
    /** @type {"ancestor" | "node" | "subtree"} */ extent,
  ) => {
    if (!node?.isConnected || node instanceof ShadowRoot) return;
    if (changed.get(node) !== "subtree" && (extent !== "ancestor" || !changed.has(node)))
      changed.set(node, extent);
    for (
      let parent = drawnParent(node);
      parent && !changed.has(parent);
      parent = drawnParent(parent)
    ) {
      changed.set(parent, "ancestor");
    }
  };
  const noteBlockAround = (/** @type {Node | null} */ node) => {
    const isAbsent = (/** @type {Node} */ part) => !(part instanceof Element) || isInline(part);
    while (node && isAbsent(node)) node = drawnParent(node);
    note(node, "subtree");
  };

  let added = 0;
  /** An attribute can bring an element into the tree. @type {Set<Node>} */
  const mayAppear = new Set();
  const removed = new Set(batch.flatMap((record) => [...record.removedNodes]));
  for (const { type, target, attributeName, addedNodes } of batch) {
    const inherited =
      type === "attributes" &&
      (!LOCAL_ATTRIBUTE.test(attributeName ?? "") || changesDisplay(target));
    note(
      target instanceof ShadowRoot ? target.host : target,
      inherited ? "subtree" : type === "childList" ? "ancestor" : "node",
    );
    if (type === "attributes" && !STYLING_ATTRIBUTE.test(attributeName ?? ""))
      mayAppear.add(target);
    for (const node of addedNodes) {
      if (!node.isConnected) continue;
      if (node instanceof Element && node.checkVisibility())
        added += 1 + node.getElementsByTagName("*").length;
      // While it was out of the document, nothing was watching it.
      if (removed.has(node)) noteBlockAround(node);
    }
  }
  lateHosts.splice(0).forEach(noteBlockAround);

  const stateful = batch.length || changed.size ? queryRoots(STATEFUL) : [...states.keys()];
  for (const element of takeStates(stateful)) note(element, "subtree");

  const nowFocused = findFocused();
  for (const element of nowFocused === focused ? [] : [focused, nowFocused]) {
    note(element, "node");
    // Chrome stops heeding `aria-hidden` around the focus, and announces only the way to it.
    for (let /** @type {Node | null} */ up = element; up; up = drawnParent(up)) {
      if (up instanceof Element && attribute(up, "aria-hidden") !== null)
        noteBlockAround(drawnParent(up));
    }
  }
  focused = nowFocused;

  const onlyFromScan = !changed.size;
  for (const [element, how] of redisplayed) {
    if (how === "rebuilt") noteBlockAround(element);
    note(element, "node");
    mayAppear.add(element);
  }
  redisplayed.clear();
  if (!changed.size) return withNodes({}, []);

  for (const node of [...changed.keys()]) {
    if (node instanceof HTMLLabelElement) note(node.control, "node");
    if (node instanceof HTMLSelectElement) note(node, "subtree");
  }
  for (const element of queryRoots("[aria-labelledby]")) {
    if (element.ariaLabelledByElements?.some((label) => changed.has(label))) note(element, "node");
  }
  if (changed.size > MAX_RECORDS) return withNodes({ everything: true }, []);
  const places = new Map(
    Array.from(changed.keys(), (node, index) => [/** @type {Node | null} */ (node), index]),
  );
  const notes = Array.from(changed, ([node, extent]) => ({
    extent,
    mayAppear: mayAppear.has(node),
    parent: places.get(drawnParent(node)),
  }));
  return withNodes({ added, notes, onlyFromScan }, changed.keys());
}
