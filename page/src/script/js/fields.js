// Finds, focuses and reads form fields.

import {
  attribute,
  collapseSpace,
  drawnLineage,
  findFocused,
  is,
  withNodes,
} from "../../../../snapshot/src/js/dom.js";
import { isForPassword } from "../../../../snapshot/src/js/state.js";
import { controlOf, holds, isDisabled, rootOf } from "../../../../snapshot/src/js/relations.js";
import { editContextOf } from "../../../../snapshot/src/js/widget.js";

/** @typedef {{refusal: string, detail?: string, mayChange?: boolean}} Refusal */

/**
 * The field that a node stands for: itself, its label's, or the only one inside it.
 * @param {Node} node
 * @returns {Element}
 */
export function fieldOf(node) {
  const control = controlOf(node);
  if (
    is(control, "input, textarea, select") ||
    editContextOf(control) ||
    (control instanceof HTMLElement && control.isContentEditable)
  )
    return control;
  const isWidget =
    is(
      control,
      "[role=combobox], [role=searchbox], [role=textbox], [role=spinbutton], [role=slider]",
    ) || control.shadowRoot;
  const inside = isWidget
    ? (control.shadowRoot ?? control).querySelectorAll("input:not([type=hidden]), textarea, select")
    : [];
  return inside.length === 1 && inside[0] ? inside[0] : control;
}

/** @param {Element} field */
export function hasFocus(field) {
  const active = rootOf(field).activeElement;
  const editsIt =
    active instanceof HTMLElement && active.isContentEditable && active.contains(field);
  return editsIt || (active !== null && holds(field, active));
}

/**
 * The editor that an element is a part of, or else the element.
 * @param {Element} field
 */
export function hostOf(field) {
  const isHost = (/** @type {Element} */ part) => !(part.parentElement?.isContentEditable ?? false);
  const isEditable = field instanceof HTMLElement && field.isContentEditable;
  return (isEditable && drawnLineage(field).find(isHost)) || field;
}

/** @param {Element} field */
export function takeFocus(field) {
  const host = hostOf(field);
  if (host instanceof HTMLElement || host instanceof SVGElement)
    host.focus({ preventScroll: true });
  return hasFocus(field);
}

/** @param {Node} node */
export function focusField(node) {
  return takeFocus(fieldOf(node));
}

/** What has the focus in this document, if anything does. */
export function focusedElement() {
  const active = findFocused();
  const isNothing = is(active, "html, body") && !is(active, ":read-write");
  return withNodes(null, active && !isNothing ? [active] : []);
}

/** @param {Node} node */
export function heldValue(node) {
  const field = fieldOf(node);
  if (field instanceof HTMLSelectElement)
    return Array.from(field.selectedOptions, (option) => collapseSpace(option.label)).join(", ");
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return field.value;
  if (is(field, "[role=slider]")) return attribute(field, "aria-valuenow") ?? "";
  return editContextOf(field)?.text ?? (field instanceof HTMLElement ? field.innerText : "");
}

/**
 * @param {Node} node
 * @returns {Refusal | {checked: boolean | null, isRadio: boolean}} null stands for mixed
 */
export function checkedState(node) {
  const control = controlOf(node);
  if (control instanceof HTMLInputElement && /^(checkbox|radio)$/.test(control.type)) {
    return {
      checked: control.indeterminate ? null : control.checked,
      isRadio: control.type === "radio",
    };
  }
  const role = attribute(control, "role") ?? "";
  const selected = /^(option|treeitem)$/.test(role) ? attribute(control, "aria-selected") : null;
  const state =
    attribute(control, "aria-checked") ?? attribute(control, "aria-pressed") ?? selected;
  if (state === null && !/checkbox|radio|switch|^option/.test(role))
    return { refusal: "is not a checkbox, radio button or switch" };
  return { checked: state === "mixed" ? null : state === "true", isRadio: role.endsWith("radio") };
}

/** @param {Node} node */
export function fileInputOf(node) {
  const control = controlOf(node);
  const isFileInput = control instanceof HTMLInputElement && control.type === "file";
  const facts = { disabled: isDisabled(control) };
  return withNodes(facts, isFileInput ? [control] : []);
}

/**
 * Whether what is typed into it is a password.
 * @param {Element} element
 */
export function isSecret(element) {
  if (!is(element, "input, textarea")) return false;
  const field = /** @type {HTMLInputElement} */ (element);
  const labels = [field.labels?.[0]?.textContent, field.ariaLabel, field.placeholder];
  const isLabelledSo = labels.some((label) =>
    /^\W*(\w+ )?pass(word|phrase|code)\W*$/i.test(label ?? ""),
  );
  // Unlike a snapshot, this may have to judge an empty field.
  const style = /** @type {any} */ (getComputedStyle(field));
  return isForPassword(field) || isLabelledSo || style.webkitTextSecurity !== "none";
}
