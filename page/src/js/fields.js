// Checks, sets and reads form fields.

import { attribute, collapseSpace, is, withNodes } from "../../../snapshot/src/js/dom.js";
import { controlOf, describe, elementOf, holds, isDisabled, lineage, rootOf } from "./relations.js";
import { textMatcher } from "./text_match.js";

/** @typedef {{refusal: string, detail?: string}} Refusal */

const TYPED_INPUTS = new Set(["text", "search", "url", "tel", "email", "password", "number"]);
/** Inputs that take no typed text, with an example of what they do take. */
const PICKED_INPUTS = new Map([
  ["date", "2031-03-09"],
  ["time", "14:30"],
  ["datetime-local", "2031-03-09T14:30"],
  ["month", "2031-03"],
  ["week", "2031-W10"],
  ["color", "#336699"],
  ["range", "a number"],
]);

/**
 * The field that a node stands for: itself, its label's, or the only one inside it.
 * @param {Node} node
 * @returns {Element}
 */
export function fieldOf(node) {
  const control = controlOf(node);
  if (
    is(control, "input, textarea, select") ||
    (control instanceof HTMLElement && control.isContentEditable)
  )
    return control;
  const isWidget =
    is(control, "[role=combobox], [role=searchbox], [role=textbox], [role=spinbutton]") ||
    control.shadowRoot;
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

/** @param {Element} field */
function takeFocus(field) {
  const isHost = (/** @type {Element} */ part) => !(part.parentElement?.isContentEditable ?? false);
  const host =
    field instanceof HTMLElement && field.isContentEditable ? lineage(field).find(isHost) : field;
  if (host instanceof HTMLElement || host instanceof SVGElement)
    host.focus({ preventScroll: true });
  return hasFocus(field);
}

/** @param {Node} node */
export function focusField(node) {
  return takeFocus(fieldOf(node));
}

/** @param {Element} field */
function announce(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * @param {Element} field
 * @returns {Refusal | undefined}
 */
function refuseEditing(field) {
  if (is(field, 'input[readonly], textarea[readonly], [aria-readonly="true"]'))
    return { refusal: "is read-only" };
  if (field instanceof HTMLSelectElement)
    return { refusal: "is a drop-down; select an option instead" };
  const isInput =
    field instanceof HTMLInputElement &&
    (TYPED_INPUTS.has(field.type) || PICKED_INPUTS.has(field.type));
  const editable =
    isInput ||
    field instanceof HTMLTextAreaElement ||
    (field instanceof HTMLElement && field.isContentEditable);
  return editable ? undefined : { refusal: "takes no text; it is", detail: describe(field) };
}

/**
 * Tries the value on a detached twin, so that the page sees nothing of a value that does not fit.
 * @param {HTMLInputElement} field
 * @param {string} value
 * @returns {Refusal | {fitted: string}}
 */
function fit(field, value) {
  const twin = document.createElement("input");
  for (const name of ["type", "min", "max", "step"])
    twin.setAttribute(name, field.getAttribute(name) ?? "");
  twin.value = value;
  const isNumeric = field.type === "range" || field.type === "number";
  const kept =
    field.type === "range"
      ? Number(twin.value) === Number(value)
      : field.type === "color"
        ? twin.value === value.toLowerCase()
        : twin.value !== "";
  const { rangeUnderflow, rangeOverflow } = twin.validity;
  if (
    !(value === ""
      ? field.type !== "range" && field.type !== "color"
      : kept && !rangeUnderflow && !rangeOverflow)
  ) {
    const limits = ["min", "max", "step"].flatMap((name) =>
      field.getAttribute(name) ? [`${name} ${field.getAttribute(name)}`] : [],
    );
    const form = isNumeric ? "a number" : `a value like ${PICKED_INPUTS.get(field.type)}`;
    return { refusal: `cannot hold that value; it takes ${form}`, detail: limits.join(", ") };
  }
  return { fitted: twin.value };
}

/**
 * Makes a field ready for `value` to be typed over its contents, or sets one that takes no typing.
 * @param {Node} node
 * @param {string} value
 * @returns {Refusal | {typed: boolean, value: string, secret: boolean}}
 */
export function prepareFill(node, value) {
  const field = fieldOf(node);
  const refusal = refuseEditing(field);
  if (refusal) return refusal;
  const isInput = field instanceof HTMLInputElement;
  const picked = isInput && PICKED_INPUTS.has(field.type);
  value = value.replace(/\r\n?/g, "\n");
  if (isInput && (picked || field.type === "number")) {
    const result = fit(field, value.trim());
    if ("refusal" in result) return result;
    value = result.fitted;
  } else if (isInput || field instanceof HTMLTextAreaElement) {
    if (isInput) value = value.replace(/\n+$/, "");
    if (isInput && value.includes("\n"))
      return { refusal: "holds one line, and the text has several" };
    if (field.maxLength >= 0 && value.length > field.maxLength)
      return { refusal: `holds at most ${field.maxLength} characters` };
  }
  if (!takeFocus(field)) return { refusal: "does not take the focus" };
  if (isInput && picked) {
    field.value = value;
    announce(field);
  } else if (isInput || field instanceof HTMLTextAreaElement) {
    field.select();
  } else {
    getSelection()?.selectAllChildren(field);
  }
  return { typed: !picked, value, secret: isInput && field.type === "password" };
}

/**
 * @param {Node} node
 * @returns {Refusal | {secret: boolean}}
 */
export function prepareTyping(node) {
  const field = fieldOf(node);
  const refusal = refuseEditing(field);
  // A canvas or a game takes keys too, so only what is a field must be an editable one.
  if (refusal && is(field, "input, textarea, [aria-readonly]")) return refusal;
  const wasFocused = hasFocus(field);
  if (!takeFocus(field)) return { refusal: "does not take the focus" };
  if (!wasFocused && !refusal) getSelection()?.modify("move", "forward", "documentboundary");
  return { secret: field instanceof HTMLInputElement && field.type === "password" };
}

/** @param {Node} node */
export function heldValue(node) {
  const field = fieldOf(node);
  if (field instanceof HTMLSelectElement)
    return Array.from(field.selectedOptions, (option) => collapseSpace(option.label)).join(", ");
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return field.value;
  return field instanceof HTMLElement ? field.innerText : "";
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
  const state = attribute(control, "aria-checked") ?? attribute(control, "aria-pressed");
  const role = attribute(control, "role") ?? "";
  if (state === null && !/checkbox|radio|switch/.test(role))
    return { refusal: "is not a checkbox, radio button or switch" };
  return { checked: state === "mixed" ? null : state === "true", isRadio: role.endsWith("radio") };
}

/**
 * @param {Node} node
 * @param {string[]} wanted labels or values
 * @returns {Refusal & {mayChange?: boolean} | {value: string}}
 */
export function selectOptions(node, wanted) {
  const select = elementOf(node).closest("select") ?? fieldOf(node);
  if (!(select instanceof HTMLSelectElement))
    return { refusal: "is not a native drop-down; click it, and then click the option" };
  if (wanted.length !== 1 && !select.multiple) return { refusal: "takes exactly one option" };
  const options = [...select.options];
  /** @type {HTMLOptionElement[]} */
  const chosen = [];
  for (const name of wanted) {
    /** @type {((option: HTMLOptionElement) => boolean)[]} */
    const tests = [
      (option) => textMatcher(name, "exact")(option.label),
      (option) => option.value === name,
      (option) => textMatcher(name, "whole")(option.label),
    ];
    const [option, ...twins] =
      tests.map((test) => options.filter(test)).find((found) => found.length) ?? [];
    const labels = options.slice(0, 30).map((other) => collapseSpace(other.label));
    if (!option)
      return {
        refusal: "has no such option; it offers",
        detail: labels.join(" | "),
        mayChange: true,
      };
    const rivals = twins.filter((twin) => twin.value !== option.value);
    if (rivals.length)
      return {
        refusal: "has several options with that label; give a value:",
        detail: [option, ...rivals].map((twin) => twin.value).join(" | "),
      };
    if (is(option, ":disabled"))
      return {
        refusal: "has that option disabled:",
        detail: collapseSpace(option.label),
        mayChange: true,
      };
    chosen.push(option);
  }
  takeFocus(select);
  for (const option of options)
    if (select.multiple || chosen.includes(option)) option.selected = chosen.includes(option);
  const value = heldValue(select);
  announce(select);
  return { value };
}

/** @param {Node} node */
export function fileInputOf(node) {
  const control = controlOf(node);
  const isFileInput = control instanceof HTMLInputElement && control.type === "file";
  const facts = { disabled: isDisabled(control), multiple: is(control, "[multiple]") };
  return withNodes(facts, isFileInput ? [control] : []);
}
