// Fields that a page draws itself. The field only catches the keys, and a person sees and presses
// the widget around it: an editor's lines, or a drop-down's value.

import { drawnLineage, hasWords, is, isVisible, styleOf } from "./dom.js";
import { OPERABLE, holds } from "./relations.js";

const FIELDS = [
  "input:not([type=checkbox], [type=radio], [type=file], [type=submit], [type=button])",
  "textarea, select, [role=combobox], [role=textbox]",
].join();
const TOGGLE = "input:is([type=checkbox], [type=radio])";
const MAX_TOGGLE_AREA = 80 * 50;
const TINY_PX = 4;
const MIN_WIDGET_PX = 10;
/** How far from its widget a field may be parked. */
const MAX_DISTANCE_PX = 150;
const MAX_LEVELS = 4;
/** How much more room than its field a widget may take. */
const MAX_GROWTH = 3;
const ICON = "svg, img, [role=img], [class*=remove], [class*=clear], [class*=close]";
export const TRANSPARENT = "rgba(0, 0, 0, 0)";

/** @param {Element} element */
function shortSideOf(element) {
  const { width, height } = element.getBoundingClientRect();
  return Math.min(width, height);
}

/**
 * @param {Element} one
 * @param {Element} other
 */
export function gapBetween(one, other) {
  const a = one.getBoundingClientRect();
  const b = other.getBoundingClientRect();
  return Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom);
}

/** @param {Element} element */
export function areaOfBox(element) {
  const { width, height } = element.getBoundingClientRect();
  return width * height;
}

/**
 * @param {Element} field
 * @returns {{text: string, selectionStart: number, selectionEnd: number, updateSelection(start: number, end: number): void} | null}
 */
export function editContextOf(field) {
  return /** @type {any} */ (field).editContext ?? null;
}

/**
 * Whether a field is kept out of sight.
 * @param {Element} field
 */
export function onlyCatchesKeys(field) {
  const { opacity, color, zIndex } = styleOf(field);
  const parent = field.parentElement;
  if (parent && styleOf(parent).opacity === "0") return true;
  const isClipped =
    parent !== null && styleOf(parent).overflow === "hidden" && shortSideOf(parent) <= TINY_PX;
  const isUnseen = opacity === "0" || color === TRANSPARENT || Number(zIndex) < 0;
  return isUnseen || isClipped || shortSideOf(field) <= TINY_PX;
}

/**
 * The small box that is drawn for a checkbox without a size, where that is no label.
 * @param {Element} toggle
 */
function drawnToggleOf(toggle) {
  const box = toggle.parentElement;
  if (!box || shortSideOf(toggle) > TINY_PX || toggle.closest("label")) return [];
  const isSmall = shortSideOf(box) >= MIN_WIDGET_PX && areaOfBox(box) <= MAX_TOGGLE_AREA;
  const isDrawn = isSmall && !box.querySelector("label");
  return isDrawn && [box, ...box.children].some((part) => styleOf(part).cursor === "pointer")
    ? [box]
    : [];
}

/**
 * The boxes that make up a field's widget, innermost first.
 * @param {Element} field
 */
export function widgetBoxes(field) {
  if (is(field, TOGGLE)) return drawnToggleOf(field);
  if (!(is(field, FIELDS) || editContextOf(field))) return [];
  if (!isVisible(field)) return [];
  const ancestors = drawnLineage(field).slice(1, 1 + MAX_LEVELS * 2);
  const end = ancestors.findIndex((part) => is(part, "form, body, dialog, [role=dialog]"));
  const around = ancestors
    .slice(0, end < 0 ? undefined : end)
    .filter((part) => shortSideOf(part) >= MIN_WIDGET_PX);
  const base = onlyCatchesKeys(field) ? around[0] : field;
  if (!base) return [];
  // A drop-down's input may be as narrow as its caret, or parked far away until it is opened.
  const isDropDown = is(field, "[role=combobox]");
  if (!isDropDown && gapBetween(field, base) > MAX_DISTANCE_PX) return [];
  const sizeOf = isDropDown
    ? (/** @type {Element} */ part) => part.getBoundingClientRect().height
    : areaOfBox;
  return around.slice(0, MAX_LEVELS).filter((part) => sizeOf(part) <= sizeOf(base) * MAX_GROWTH);
}

/**
 * Whether `hit` is a part of the field's widget, which hands a press on to the field.
 * @param {Element} field
 * @param {Element} hit
 */
export function isPartOfWidget(field, hit) {
  const widget = widgetBoxes(field).at(-1);
  if (!widget || !holds(widget, hit)) return false;
  const parts = drawnLineage(hit).filter((part) => !holds(part, field));
  const standsAlone = (/** @type {Element} */ part) =>
    is(part, `${OPERABLE}, ${ICON}, [aria-busy=true]`) || styleOf(part).position === "fixed";
  if (parts.some(standsAlone)) return false;
  if (onlyCatchesKeys(field) || is(field, "[role=combobox]")) return true;
  // Over a plain field that is a false placeholder. Anything else is there to block it.
  return (
    hasWords(parts.at(-1)?.textContent ?? "") &&
    parts.every((part) => styleOf(part).backgroundColor === TRANSPARENT)
  );
}
