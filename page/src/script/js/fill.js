// Checks that a field can take a value, and says by what means.

import { drawnLineage, is, isInline, styleOf } from "../../../../snapshot/src/js/dom.js";
import { isCodeEditor, kindOfField, shownText } from "./editor.js";
import { fieldOf, hasFocus, hostOf, isSecret, takeFocus } from "./fields.js";
import { planChange } from "./nudge.js";
import { describe } from "../../../../snapshot/src/js/relations.js";
import { refuseSliderValue } from "./slider.js";
import { editContextOf } from "../../../../snapshot/src/js/widget.js";

/** @import { Refusal } from "./fields.js" */

/**
 * `action/fill.rs` describes the means.
 * @typedef {object} Plan
 * @property {"insert" | "lines" | "type" | "editor" | "pick" | "slide" | "calendar" | "cell"} means
 * @property {string} value
 * @property {boolean} secret
 * @property {string[]} keys
 * @property {string} kind
 * @property {boolean} [isJudgedLate]
 */

const READ_ONLY = 'input[readonly], textarea[readonly], [aria-readonly="true"]';
const CELL = "[role=gridcell], :is([role=grid], [role=treegrid]) td";
/** A plain table's cell that takes the focus, has coordinates or says that it is editable. */
const SHEET_MARKS = /\btabindex\b|\bdata-x\b|editable/;
const ISO_DATE = /^(?<yyyy>\d{4})-(?<mm>\d\d)-(?<dd>\d\d)$/;
/** Each takes two round trips. */
const MAX_LINE_BREAKS = 1000;
const MAX_BOX_LEVELS = 4;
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
 * Some fields are read-only until they have the focus, so that browsers do not fill them.
 * @param {Element} field
 * @returns {Refusal | undefined}
 */
export function refuseReadOnly(field) {
  if (is(field, READ_ONLY)) takeFocus(field);
  if (!is(field, READ_ONLY)) return undefined;
  if (is(field, "[role=combobox]")) return { refusal: "is read-only; select an option instead" };
  return { refusal: "is read-only", mayChange: true };
}

/**
 * @param {Element} field
 * @returns {Refusal | undefined}
 */
export function refuseText(field) {
  if (field instanceof HTMLSelectElement)
    return { refusal: "is a drop-down; select an option instead" };
  const isInput =
    field instanceof HTMLInputElement &&
    (TYPED_INPUTS.has(field.type) || PICKED_INPUTS.has(field.type));
  const editable =
    isInput ||
    field instanceof HTMLTextAreaElement ||
    editContextOf(field) !== null ||
    (field instanceof HTMLElement && field.isContentEditable);
  if (editable) return undefined;
  if (is(field, "td"))
    return { refusal: "takes no text; a click or a double click may open a field on it" };
  return { refusal: "takes no text; it is", detail: describe(field) };
}

/**
 * The ref of a run of text stands for less than the element that it is in.
 * @param {Node} node
 * @returns {Refusal | undefined}
 */
function refusePart(node) {
  if (!(node instanceof Text)) return undefined;
  const block = drawnLineage(node).find((part) => !isInline(part));
  if (block?.textContent.trim() === node.data.trim() && !block.querySelector("img"))
    return undefined;
  return { refusal: "is only a part of its paragraph; say which words to replace" };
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
 * The field and the like boxes after it, over which a page may spread a code.
 * @param {Element} field
 */
export function boxesFrom(field) {
  if (!(field instanceof HTMLInputElement)) return [];
  const boxesIn = (/** @type {Element} */ group) =>
    [...group.querySelectorAll("input")].filter((box) => box.type === field.type);
  const groups = drawnLineage(field)
    .slice(1, 1 + MAX_BOX_LEVELS)
    .map(boxesIn);
  const boxes = groups.findLast((group) => group.includes(field)) ?? [field];
  return boxes.slice(boxes.indexOf(field));
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {string} value
 */
function fitsBoxes(field, value) {
  const boxes = boxesFrom(field);
  const end = boxes.findIndex((box) => box.maxLength < 0 || box.maxLength > field.maxLength + 1);
  const room = boxes.slice(0, end < 0 ? undefined : end).map((box) => box.maxLength);
  return field.maxLength <= 4 && room.length > 2 && room.reduce((a, b) => a + b) >= value.length;
}

/**
 * @param {HTMLInputElement} field
 * @param {string} value
 */
function planPick(field, value) {
  const before = field.value;
  const change = {
    field,
    apply: () => (field.value = value),
    undo: () => (field.value = before),
    read: () => field.value,
  };
  if (field.type !== "range") {
    const hasSteps = value !== "" && field.type !== "color";
    return planChange({ ...change, keys: hasSteps ? ["ArrowUp", "ArrowDown"] : [] });
  }
  const min = Number(field.min || 0);
  // An arrow moves a slider without steps by a hundredth.
  const step =
    field.step === "any" ? (Number(field.max || 100) - min) / 100 : Number(field.step) || 1;
  const isFromBelow = Number(value) - step >= min;
  return planChange({
    ...change,
    keys: [isFromBelow ? "ArrowUp" : "ArrowDown"],
    stepAside: () => (field.valueAsNumber += isFromBelow ? -step : step),
    showsKey: true,
  });
}

/**
 * Writes a date as a placeholder such as `mm/dd/yyyy` asks.
 * @param {HTMLInputElement} field
 * @param {string} value
 */
function inFormOf({ placeholder }, value) {
  const parts = ISO_DATE.exec(value.trim())?.groups;
  const form = placeholder.trim().toLowerCase();
  if (!parts || !/^(?=.*yyyy)(?=.*mm)(?=.*dd)[ymd./-]{10}$/.test(form)) return value;
  return form.replace(/yyyy|mm|dd/g, (name) => parts[name] ?? name);
}

/**
 * Chrome would put each line in a block, which an editor of one paragraph strips when it saves.
 * @param {Element} field
 * @param {string} value
 */
function takesLineBreaks(field, value) {
  const count = value.split("\n").length;
  return (
    count > 1 &&
    count <= MAX_LINE_BREAKS &&
    field === hostOf(field) &&
    [...field.children].every(isInline)
  );
}

export function breakLine() {
  document.execCommand("insertLineBreak");
}

/** @param {Element} field whether a double click may open a field on it */
function isInSheet(field) {
  const cell = field.closest("td");
  const names = cell ? [...cell.getAttributeNames(), cell.className].join(" ") : "";
  const isMarked = cell && (SHEET_MARKS.test(names) || styleOf(cell).cursor === "cell");
  return isMarked || field.closest(CELL) !== null;
}

/**
 * @param {Element} field
 * @param {string} value
 * @returns {Refusal | Pick<Plan, "means" | "value">}
 */
function chooseMeans(field, value) {
  if (is(field, "[role=slider]:not(input)"))
    return refuseSliderValue(field, value) ?? { means: "slide", value: String(Number(value)) };
  const refusal = refuseText(field);
  if (refusal) return refusal;
  if (isCodeEditor(field)) return { means: "editor", value };
  // A part of a date or time makes its value from the keys, whatever text is put in it.
  if (is(field, "[role=spinbutton]:not(input)") && value) return { means: "type", value };
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement))
    return { means: takesLineBreaks(field, value) ? "lines" : "insert", value };
  if (
    field instanceof HTMLInputElement &&
    (PICKED_INPUTS.has(field.type) || field.type === "number")
  ) {
    const result = fit(field, value.trim());
    if ("refusal" in result) return result;
    const means = field.type === "number" ? "insert" : field.type === "range" ? "slide" : "pick";
    return { means, value: result.fitted };
  }
  if (field instanceof HTMLInputElement) value = inFormOf(field, value.replace(/\n+$/, ""));
  if (field instanceof HTMLInputElement && value.includes("\n"))
    return { refusal: "holds one line, and the text has several" };
  if (field.maxLength < 0 || value.length <= field.maxLength) return { means: "insert", value };
  if (fitsBoxes(field, value)) return { means: "type", value };
  return { refusal: `holds at most ${field.maxLength} characters` };
}

/**
 * Makes a field ready for `value` to replace its contents.
 * @param {Node} node
 * @param {string} value
 * @returns {Refusal | Plan}
 */
export function prepareFill(node, value) {
  const field = fieldOf(node);
  const other = { value, secret: false, keys: [], kind: kindOfField(field) };
  if (
    isInSheet(field) &&
    !field.querySelector("input, textarea, select") &&
    refuseText(field) &&
    !is(field, "input, select, button, a, [role=slider]")
  )
    return { ...other, means: "cell" };
  if (refuseReadOnly(field) && is(field, "input") && ISO_DATE.test(value.trim()))
    return new Date(value.trim()).toJSON()?.startsWith(value.trim())
      ? { ...other, means: "calendar" }
      : { refusal: "cannot hold that value; there is no such day" };
  const chosen =
    refuseReadOnly(field) ?? refusePart(node) ?? chooseMeans(field, value.replace(/\r\n?/g, "\n"));
  if ("refusal" in chosen) return chosen;
  if (!takeFocus(field)) return { refusal: "does not take the focus" };
  const isPicked = field instanceof HTMLInputElement && PICKED_INPUTS.has(field.type);
  const keys = isPicked ? planPick(field, chosen.value) : [];
  if (["insert", "lines", "type"].includes(chosen.means)) {
    if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
    else getSelection()?.selectAllChildren(field);
  }
  const isJudgedLate = is(field, "input[aria-haspopup=dialog]") && ISO_DATE.test(chosen.value);
  return { ...other, ...chosen, secret: isSecret(field), keys, isJudgedLate };
}

/**
 * Chrome leaves the caret short of the end when several lines replace a selection in rich text.
 * @param {Node} node
 */
export function moveCaretToEnd(node) {
  const field = fieldOf(node);
  if (is(field, "input, textarea") || !hasFocus(field)) return;
  let last = field;
  while (last.lastChild instanceof Element && last.lastChild.hasChildNodes()) last = last.lastChild;
  getSelection()?.collapse(last, last.childNodes.length);
}

/**
 * @param {Node} node
 * @param {string} text
 * @param {boolean} needsText whether it must be a field, where a canvas or a game takes keys too
 * @returns {Refusal | {secret: boolean, kind: string, shown: string}}
 */
export function prepareTyping(node, text, needsText) {
  const field = fieldOf(node);
  const wasFocused = hasFocus(field);
  const refusal = refuseReadOnly(field) ?? refuseText(field);
  if (refusal && (needsText || is(field, "input, textarea, [aria-readonly]"))) return refusal;
  // Chrome drops the keys that spell no number, and so makes 15 of 1,5.
  if (is(field, "input[type=number]") && /[^\d.eE+\-\s]/.test(text))
    return { refusal: "takes a number, with a point before its decimals" };
  if (!wasFocused && !takeFocus(field)) return { refusal: "does not take the focus" };
  const isEditor = isCodeEditor(field);
  // An editor keeps its own caret.
  if (!wasFocused && !refusal && !isEditor)
    getSelection()?.modify("move", "forward", "documentboundary");
  return {
    secret: isSecret(field),
    kind: kindOfField(field),
    shown: needsText ? shownText(field) : "",
  };
}
