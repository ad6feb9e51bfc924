// Reads the states that Chrome's tree leaves out or gets wrong.

import { attribute, is, isField, visibleText } from "./dom.js";

/**
 * @typedef {object} States
 * @property {boolean} [readonly]
 * @property {boolean} [required]
 * @property {boolean} [invalid]
 * @property {boolean} [activeDescendant]
 * @property {string} [current]
 * @property {string} [sort]
 * @property {string} [popup]
 * @property {string} [placeholder]
 * @property {string} [error]
 * @property {string} [value] in place of Chrome's
 * @property {string} [valueText]
 * @property {number} [rowCount]
 * @property {number} [rowIndex]
 * @property {Element[]} [disabledOptions] for a `<select>`
 */

const GRIDS = "[aria-rowcount]";
const ARIA_STATES =
  "current sort haspopup valuetext readonly required placeholder invalid rowcount rowindex labelledby";
export const STATE_ATTRIBUTES = new Set(ARIA_STATES.split(" ").map((name) => `aria-${name}`));
const NEVER_READONLY = /^(checkbox|radio|range|color|file|button|submit|reset|image)$/;
const MAX_ERROR_LENGTH = 500;

/**
 * @param {Element} element
 * @param {string} name
 */
function token(element, name) {
  const value = attribute(element, name)?.trim().toLowerCase();
  return value && value !== "false" && value !== "undefined" ? value : undefined;
}

/**
 * @param {Element} element
 * @param {string} name
 */
function integer(element, name) {
  const value = parseInt(attribute(element, name) ?? "");
  return value > 0 && value < 2 ** 31 ? value : undefined;
}

/** @param {Element} element */
function looksLikeAnError(element) {
  const naming = `${attribute(element, "id")} ${attribute(element, "class")}`;
  return is(element, "[role=alert], [aria-live]") || /error|invalid|danger/i.test(naming);
}

/**
 * What the page says is wrong with a field, or else what Chrome would say in its bubble.
 * @param {Element} element
 */
function errorOf(element) {
  const field = /** @type {HTMLInputElement} */ (element);
  const isRejected =
    is(element, ":user-invalid") || (isField(element) && field.validity.customError);
  if (!isRejected && !token(element, "aria-invalid")) return undefined;
  const messages = element.ariaErrorMessageElements?.length
    ? element.ariaErrorMessageElements
    : (element.ariaDescribedByElements ?? []).filter(looksLikeAnError);
  const shown = messages.map((message) => visibleText(message, MAX_ERROR_LENGTH)).join(" ");
  // Chrome's words would give a password's length away.
  const tellsLength =
    isRejected && field.type === "password" && (field.validity.tooShort || field.validity.tooLong);
  return shown.trim() || (isRejected && !tellsLength ? field.validationMessage : "");
}

/**
 * Chrome says 0 for a spin button that has no value.
 * @param {Element} element
 */
function spinValue(element) {
  if (element instanceof HTMLInputElement)
    return element.type === "password" ? undefined : element.value;
  return attribute(element, "aria-valuenow")?.trim() ? undefined : "";
}

/**
 * Whether a grid draws only some of its rows.
 * @param {Element} grid
 */
function isPartlyDrawn(grid) {
  const rows = grid.querySelectorAll("[aria-rowindex]");
  const drawn = new Set(Array.from(rows, (row) => attribute(row, "aria-rowindex")));
  return drawn.size < (integer(grid, "aria-rowcount") ?? Infinity);
}

/**
 * @param {Element} row
 * @param {Map<Element, boolean>} partlyDrawn
 */
function rowIndexOf(row, partlyDrawn) {
  const grid = is(row, "tr, [role=row]") ? row.closest(GRIDS) : null;
  if (grid && !partlyDrawn.has(grid)) partlyDrawn.set(grid, isPartlyDrawn(grid));
  return grid && partlyDrawn.get(grid) ? integer(row, "aria-rowindex") : undefined;
}

/** @param {HTMLSelectElement} select */
function disabledOptionsOf(select) {
  const all = "option[disabled], option[aria-disabled=true], optgroup[disabled] option";
  return [...select.querySelectorAll(all)];
}

/**
 * @param {Element} element
 * @param {Map<Element, boolean>} partlyDrawn what this scan knows of each grid
 * @returns {States | undefined}
 */
export function statesOf(element, partlyDrawn) {
  const takesText =
    element instanceof HTMLTextAreaElement ||
    (element instanceof HTMLInputElement && !NEVER_READONLY.test(element.type));
  const isSet = (/** @type {string} */ name, /** @type {boolean} */ isNative) =>
    (isNative && attribute(element, name) !== null) ||
    token(element, `aria-${name}`) === "true" ||
    undefined;
  const placeholder = takesText ? attribute(element, "placeholder") : null;
  const error = errorOf(element);
  const states = {
    readonly: isSet("readonly", takesText),
    required: isSet("required", isField(element)),
    invalid: error !== undefined || undefined,
    error: error || undefined,
    current: token(element, "aria-current"),
    sort: token(element, "aria-sort"),
    popup: token(element, "aria-haspopup"),
    placeholder: placeholder || attribute(element, "aria-placeholder") || undefined,
    value: token(element, "role") === "spinbutton" ? spinValue(element) : undefined,
    valueText:
      (!is(element, "[type=password]") && attribute(element, "aria-valuetext")) || undefined,
    rowCount: integer(element, "aria-rowcount"),
    rowIndex: rowIndexOf(element, partlyDrawn),
    disabledOptions: element instanceof HTMLSelectElement ? disabledOptionsOf(element) : undefined,
  };
  return Object.values(states).some((state) => state !== undefined) ? states : undefined;
}
