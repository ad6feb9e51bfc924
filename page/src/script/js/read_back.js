// Reads a field after its input. If the page has drawn it anew, its successor is read in its place.
// That one is only ever read: no input goes to it.

import {
  attribute,
  collapseSpace,
  drawnLineage,
  findFocused,
  is,
  localName,
} from "../../../../snapshot/src/js/dom.js";
import { queryAll } from "../../../../snapshot/src/js/selectors.js";
import { shownText } from "./editor.js";
import { checkedState, fieldOf, hasFocus, heldValue } from "./fields.js";
import { boxesFrom } from "./fill.js";
import { floatingBeside, hasOpened } from "./floating.js";
import { GUARD_MS } from "./guard.js";
import { elementOf, labelsOf, rootOf } from "../../../../snapshot/src/js/relations.js";

const FIELDS =
  "input, select, textarea, [contenteditable], [aria-checked], [aria-pressed], [aria-selected], [role=slider]";
const POPUP = "[role=listbox], [role=menu], [role=tree], [role=grid], [role=dialog]";
const SUGGESTS =
  "input:is([role=combobox], [aria-autocomplete=list], [aria-autocomplete=both]):not([aria-haspopup=dialog], [aria-haspopup=grid])";
/** To choose a suggestion there would start the search. */
const SEARCHES = ":is(search, [role=search]) *, [name=q], [enterkeyhint=search]";
const MAX_CAPTION_CHARS = 300;
const MAX_BOXES = 32;

/**
 * @typedef {object} Memory
 * @property {Element} field
 * @property {Element[]} ancestors
 * @property {Element[]} kin the fields of its kind that were there, itself among them
 * @property {string} caption
 * @property {string} value
 * @property {string} switches
 * @property {Element[]} floating
 * @property {string} [entered] its value when it lost the focus
 */

/** @type {WeakMap<Node, Memory>} */
const memories = new WeakMap();

/** @param {Element} field */
function kindOf(field) {
  return `${localName(field)} ${attribute(field, "type")} ${attribute(field, "role")}`;
}

/**
 * Its id, or else what a form sends it as.
 * @param {Element} field
 */
function keyOf(field) {
  const name = attribute(field, "name");
  const value = is(field, "[type=checkbox], [type=radio]") ? attribute(field, "value") : "";
  return attribute(field, "id") || (name && `${name}=${value}`);
}

/**
 * What a reader knows it by: its label, or else the text of its row.
 * @param {Element} field
 */
function captionOf(field) {
  const label = [...labelsOf(field), attribute(field, "placeholder")]
    .map(collapseSpace)
    .find(Boolean);
  const around = is(field, "select, textarea, [contenteditable]")
    ? drawnLineage(field).slice(1)
    : drawnLineage(field);
  const row = label ? undefined : around.find((part) => /\S/.test(part.textContent ?? ""));
  return label ?? collapseSpace(row?.textContent?.slice(0, MAX_CAPTION_CHARS) ?? "");
}

/**
 * The states that a click flips, and how many lists are open.
 * @param {Element} field
 */
function switchesOf(field) {
  const lists = is(field, "[role=combobox]") ? queryAll(document, POPUP, "known") : [];
  const open = lists?.filter((list) => list.checkVisibility()).length;
  return `${attribute(field, "aria-expanded")} ${is(field, ":checked")} ${open}`;
}

/** @param {Node} node */
export function rememberField(node) {
  const field = elementOf(node).closest("select") ?? fieldOf(node);
  const kin = [...rootOf(field).querySelectorAll(FIELDS)].filter(
    (other) => kindOf(other) === kindOf(field),
  );
  memories.set(node, {
    field,
    ancestors: drawnLineage(field),
    kin,
    caption: captionOf(field),
    value: heldValue(field),
    switches: switchesOf(field),
    floating: floatingBeside(field),
  });
}

/** @param {Node} node one that was remembered */
export function prepareLeaving(node) {
  const memory = memories.get(node);
  if (!memory || !hasFocus(memory.field)) return false;
  memory.entered = heldValue(memory.field);
  return memory.entered !== "" && is(memory.field, SUGGESTS) && !is(memory.field, SEARCHES);
}

/** @param {Node} node one that was remembered */
export function prepareTab(node) {
  const field = memories.get(node)?.field ?? null;
  if (!field || !is(field, "input:read-write") || !hasFocus(field)) return false;
  // It might take the suggestion that is highlighted.
  if (attribute(field, "aria-activedescendant")) return false;
  // The next field would take the focus, and perhaps open something.
  addEventListener("keydown", keepFocus, { signal: AbortSignal.timeout(GUARD_MS) });
  return true;
}

/** @param {KeyboardEvent} event */
function keepFocus(event) {
  if (event.key === "Tab") event.preventDefault();
}

/** @param {Node} node one that was remembered */
export function leaveField(node) {
  removeEventListener("keydown", keepFocus);
  const memory = memories.get(node);
  const focus = findFocused();
  if (memory && hasFocus(memory.field) && focus instanceof HTMLElement) focus.blur();
}

/** @param {Memory} memory */
function successorOf({ field, ancestors, kin, caption }) {
  const scope = ancestors.find((part) => part.isConnected) ?? document;
  const known = new Set(kin);
  const fresh = (queryAll(scope, FIELDS, "known") ?? []).filter(
    (other) => !known.has(other) && kindOf(other) === kindOf(field),
  );
  const byCaption = fresh.filter((other) => caption && captionOf(other) === caption);
  if (byCaption.length === 1) return byCaption[0];
  // Where rows have come or gone, an id that counts them may have passed to another.
  const removed = kin.filter((other) => !other.isConnected);
  const byKey = fresh.filter((other) => keyOf(field) && keyOf(other) === keyOf(field));
  return fresh.length === removed.length && byKey.length === 1 ? byKey[0] : undefined;
}

/**
 * A field's value without the selected text at its end, which the page has offered.
 * @param {Element} field
 */
function withoutCompletion(field) {
  if (!(field instanceof HTMLInputElement) || field.selectionEnd !== field.value.length)
    return null;
  return field.selectionStart ? field.value.slice(0, field.selectionStart) : null;
}

/**
 * `action/verify.rs` describes the result, which is null if the field is gone.
 * @param {Node} node one that was remembered
 */
export async function readField(node) {
  const memory = memories.get(node);
  const field = !memory || memory.field.isConnected ? memory?.field : successorOf(memory);
  if (!field) return null;
  const awaitsChoice =
    memory?.entered !== undefined &&
    (is(field, "[aria-expanded=true]") || (await hasOpened(field, memory.floating)));
  const toggle = checkedState(field === memory?.field && node.isConnected ? node : field);
  return {
    value: heldValue(field),
    before: memory?.value ?? "",
    entered: memory?.entered,
    shown: shownText(field),
    typed: withoutCompletion(field),
    boxes: boxesFrom(field)
      .slice(0, MAX_BOXES)
      .map((box) => box.value),
    checked: "checked" in toggle ? toggle.checked : null,
    awaitsChoice,
    hasResponded: hasFocus(field) || switchesOf(field) !== memory?.switches,
  };
}
