// Reads what changes with no mutation and no style. `dom/state.rs` describes the fields.

import { attribute, findFocused, is, isField } from "./dom.js";
import { dialogs, keyOf } from "./rows.js";

const MAX_LINKED_TEXT = 1000;
const MAX_FRAME_TEXT = 100_000;
/** Each attribute that relates two elements, with the property that reflects it. */
export const RELATIONS = new Map(
  Object.entries({
    "aria-labelledby": "ariaLabelledByElements",
    "aria-labeledby": "ariaLabelledByElements",
    "aria-describedby": "ariaDescribedByElements",
    "aria-errormessage": "ariaErrorMessageElements",
    "aria-activedescendant": "ariaActiveDescendantElement",
    "aria-controls": "ariaControlsElements",
    "aria-owns": "ariaOwnsElements",
    popovertarget: "popoverTargetElement",
    commandfor: "commandForElement",
    interestfor: "interestForElement",
  }),
);

/** The fields that have hidden their text, each with what it was called. @type {WeakMap<Element, string>} */
const onceHidden = new WeakMap();
/** What those were called, for a page that puts another element in their place. @type {Set<string>} */
const hiddenNames = new Set();
const MAX_HIDDEN_NAMES = 100;

/** @param {HTMLInputElement} field */
function hidesText(field) {
  const { type, value } = field;
  const isText = field.tagName === "TEXTAREA" || /^(text|search|tel|number|email|url)$/.test(type);
  const style = /** @type {any} */ (isText && value ? getComputedStyle(field) : undefined);
  const hides = type === "password" || /^[dcs]/.test(style?.webkitTextSecurity ?? "");
  if (hides) onceHidden.set(field, `${field.name} ${field.id}`);
  if (hides && (field.name || field.id) && hiddenNames.size < MAX_HIDDEN_NAMES)
    hiddenNames.add(`${field.name} ${field.id}`);
  return hides;
}

/**
 * Whether a field is for a password, even while a "Show" button has it spelt out.
 * @param {HTMLInputElement} field
 */
export function isForPassword(field, hides = hidesText(field)) {
  if (hides) return true;
  if (field.type !== "text") return false;
  const called = `${field.name} ${field.id}`;
  // Ordinary fields say `new-password` to turn autofill off.
  const isNamedSo =
    /(passw(or)?d|passphrase|passcode|pwd|(^| )pass)\]?( |$)/i.test(called) ||
    hiddenNames.has(called);
  return isNamedSo || field.autocomplete === "current-password" || onceHidden.get(field) === called;
}

/** @param {HTMLInputElement} field */
function readField(field) {
  const { type, validity } = field;
  const isSecret = hidesText(field);
  const isRejected = validity.customError || is(field, ":user-invalid");
  // Chrome's words would give a password's length away.
  const tellsLength = isSecret && (validity.tooShort || validity.tooLong);
  const chosen = field instanceof HTMLSelectElement ? [...field.selectedOptions] : undefined;
  const files = field.files && Array.from(field.files, (file) => file.name);
  return {
    type,
    value: isSecret ? field.value && "•" : chosen ? chosen[0]?.label : field.value,
    password: field.value && isForPassword(field, isSecret) ? field.value : undefined,
    checked: field.checked || undefined,
    mixed: field.indeterminate || undefined,
    disabled: is(field, ":disabled") || undefined,
    invalid: (!validity.valid && field.willValidate) || undefined,
    rejection: isRejected ? (tellsLength ? "" : field.validationMessage) : undefined,
    chosen: chosen?.map(keyOf),
    other: `${is(field, ":is(:open)")} ${files ?? ""}`,
  };
}

/**
 * @param {Element} element
 * @param {string} name
 * @returns {Element[]}
 */
function relatedBy(element, name) {
  const reflected = /** @type {any} */ (element)[RELATIONS.get(name) ?? ""];
  if (reflected !== undefined) return reflected ? [reflected].flat() : [];
  const root = /** @type {Document} */ (element.getRootNode());
  const ids = attribute(element, name)?.replace("#", "").split(/\s+/) ?? [];
  return ids.flatMap((id) => root.getElementById(id) ?? []);
}

/** @param {Element} frame what it shows may be the record that a button beside it acts on */
function shownBy(frame) {
  if (!(frame instanceof HTMLIFrameElement)) return "";
  const inner = frame.contentDocument;
  const heading = inner?.body?.isContentEditable ? null : inner?.querySelector("h1, h2, h3");
  const loadedAt = inner?.defaultView?.performance.timeOrigin;
  return `${frame.src} ${loadedAt} ${heading?.textContent} ${frame.srcdoc}`.slice(
    0,
    MAX_FRAME_TEXT,
  );
}

/**
 * @param {Element} element
 * @param {string[]} relations the names of its attributes that point to other elements
 */
export function readState(element, relations) {
  let isOpaque = false;
  // What is not drawn has no row, and so comes as its text.
  const linkTo = (/** @type {string} */ name, /** @type {Element} */ other) => {
    const key = keyOf(other);
    if (key && (other.checkVisibility() || is(other, "option, slot"))) return key;
    if (!/label|descri|href/.test(name)) return "";
    const hides = (/** @type {Element} */ part) =>
      isField(part) || part.localName.includes("-") || is(part, "[alt], [aria-label], [title]");
    isOpaque ||= hides(other) || [...other.querySelectorAll("*")].some(hides);
    return other.textContent.slice(0, MAX_LINKED_TEXT);
  };
  const links = relations.flatMap((name) =>
    relatedBy(element, name).map((other) => [name, linkTo(name, other)]),
  );
  const control = /** @type {HTMLInputElement | null} */ (
    element instanceof HTMLLabelElement ? element.control : null
  );
  const field = isField(element) ? /** @type {HTMLInputElement} */ (element) : undefined;
  return {
    field: field && readField(field),
    control: control
      ? { key: keyOf(control), field: isField(control) ? readField(control) : undefined }
      : undefined,
    links: links.length ? links : undefined,
    isOpaque: isOpaque || undefined,
    isCustom: (element.localName.includes("-") && is(element, ":defined")) || undefined,
    isModal: (element instanceof HTMLDialogElement && is(element, ":modal")) || undefined,
    isOpenPopover: is(element, ":popover-open") || undefined,
    other: element instanceof SVGAElement ? element.href.baseVal : shownBy(element),
  };
}

export function readDocument() {
  const focus = findFocused();
  const { documentElement, body, designMode, fullscreenElement } = document;
  // Every relative link's address follows the base.
  const base = document.baseURI.split("#")[0];
  for (const dialog of document.querySelectorAll("dialog:modal")) dialogs.add(dialog);
  for (const dialog of dialogs) if (!is(dialog, ":modal")) dialogs.delete(dialog);
  // On macOS, Chrome leaves out what is behind the first of these too.
  const modals = [focus && Element.prototype.closest.call(focus, "[aria-modal=true]"), ...dialogs];
  const keys = [body, fullscreenElement, ...modals].map((element) => keyOf(element ?? null));
  return {
    root: keyOf(documentElement),
    focus: keyOf(focus),
    isPdf: document.contentType === "application/pdf",
    caption: `${document.hasFocus()} ${location.href} ${document.title}`,
    premises: `${keys} ${designMode} ${base}`,
  };
}
