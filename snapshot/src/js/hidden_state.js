// Polls what can change with no mutation and no style: form state, the focus, and the document's own.

import { note, noteElement } from "./dirty_nodes.js";
import { ARIA_HIDDEN, drawnLineage, drawnParent, findFocused, is, isField } from "./dom.js";
import { outdateElement } from "./scan_cache.js";
import { isAnyUpgraded } from "./volatile.js";

const STATEFUL = "input, select, textarea, dialog, [popover], svg a";

/** @type {Map<Element, string>} */
let states = new Map();
/** @type {Element | null} */
let focused = null;
/** Where the focus has been since the last poll. @type {Set<Element>} */
const visited = new Set();
/** What the whole tree depends on. @type {unknown[]} */
let premises = [];
let caption = "";
/** The boxes that clip what the latest scan judged to be in sight. @type {Map<Element, string>} */
const scrolled = new Map();

/** @param {Element} box */
function scrollOf(box) {
  return `${box.scrollLeft} ${box.scrollTop}`;
}

/** @param {Element} box */
export function watchScroll(box) {
  if (!scrolled.has(box)) scrolled.set(box, scrollOf(box));
}

export function forgetScrolls() {
  scrolled.clear();
}

/** Whether the latest scan is out of date in a way that moves no style. */
export function isScanOutdated() {
  return isAnyUpgraded() || [...scrolled].some(([box, then]) => scrollOf(box) !== then);
}

/** @param {Element} element */
function stateOf(element) {
  // Chrome writes this back to the attribute only when that is read, and tells no observer.
  if (element instanceof SVGAElement) return element.href.baseVal;
  if (!isField(element)) return `${is(element, ":popover-open")}`;
  const field = /** @type {HTMLInputElement} */ (element);
  const chosen = element instanceof HTMLSelectElement ? element.selectedOptions : [];
  return JSON.stringify([
    field.type === "password" ? field.value.length : field.value,
    field.checked,
    field.indeterminate,
    field.validationMessage,
    field.validity.valid,
    field.validity.customError,
    is(field, ":user-invalid"),
    is(field, ":is(:open)"),
    Array.from(chosen, (option) => option.index),
    Array.from(field.files ?? [], (file) => file.name),
  ]);
}

/** @param {Element | null} focus */
function readPremises(focus) {
  const modals = [...states.keys()].filter((element) => is(element, "dialog:modal"));
  // On macOS, Chrome leaves out what is behind this too.
  const ariaModal = drawnLineage(focus).find((element) => is(element, "[aria-modal=true]"));
  // Every relative link's address follows the base.
  const base = document.baseURI.split("#")[0];
  const { documentElement, body, designMode, fullscreenElement } = document;
  return [documentElement, body, designMode, fullscreenElement, base, ariaModal, ...modals];
}

/** @param {Element} element */
function noteFocus(element) {
  note(element, "node");
  // Chrome stops heeding `aria-hidden` for good once the focus has been inside.
  for (const region of drawnLineage(element).filter((one) => is(one, ARIA_HIDDEN))) {
    noteElement(region);
    note(drawnParent(region), "subtree");
  }
}

export function onFocus() {
  const element = findFocused();
  if (element && drawnLineage(element).some((one) => is(one, ARIA_HIDDEN))) visited.add(element);
}

/**
 * Notes the elements whose state has changed since the last poll, and says how far that reaches.
 * @param {(Document | ShadowRoot)[] | null} roots given if elements may have come or gone
 * @returns {"nothing" | "something" | "everything"}
 */
export function pollState(roots) {
  const earlier = { states, focused, premises, caption };
  const elements = roots?.flatMap((root) => [...root.querySelectorAll(STATEFUL)]) ?? states.keys();
  states = new Map(Array.from(elements, (element) => [element, stateOf(element)]));
  focused = findFocused();
  premises = readPremises(focused);
  caption = `${document.hasFocus()} ${location.href} ${document.title}`;

  const changed = [...states].filter(
    ([element, state]) => earlier.states.has(element) && earlier.states.get(element) !== state,
  );
  for (const [element] of changed) {
    outdateElement(element, true);
    if (isField(element)) note(element, "subtree");
    else noteElement(element);
  }
  for (const element of focused === earlier.focused ? [] : [focused, earlier.focused])
    if (element) visited.add(element);
  visited.forEach(noteFocus);
  if (caption !== earlier.caption) note(document.documentElement, "node");
  const hasChanged = changed.length > 0 || visited.size > 0 || caption !== earlier.caption;
  visited.clear();
  const holds =
    premises.length === earlier.premises.length &&
    premises.every((premise, at) => premise === earlier.premises[at]);
  return !holds ? "everything" : hasChanged ? "something" : "nothing";
}

export function forgetState() {
  states = new Map();
  focused = null;
  premises = [];
  visited.clear();
  scrolled.clear();
}
