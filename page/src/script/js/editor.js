// Code editors, which keep their text to themselves. They take a paste as it is, where they would
// indent typed text and close its brackets. The user's clipboard is never touched.

import { styleOf, visibleText, withNodes } from "../../../../snapshot/src/js/dom.js";
import { fieldOf, heldValue } from "./fields.js";
import {
  TRANSPARENT,
  editContextOf,
  onlyCatchesKeys,
  widgetBoxes,
} from "../../../../snapshot/src/js/widget.js";

const MAX_CATCHER_PX = 40;
const MAX_DRAWN_CHARS = 100_000;

/** @param {Element} field */
export function isCodeEditor(field) {
  const isCatcher = field instanceof HTMLTextAreaElement && onlyCatchesKeys(field);
  // One that edits in place draws only the lines in sight, and is no place for prose.
  const editsCode =
    field instanceof HTMLElement &&
    field.isContentEditable &&
    field.matches("[role=textbox][spellcheck=false][translate=no]");
  return isCatcher || editsCode || editContextOf(field) !== null;
}

/**
 * `action/editor.rs` describes the kinds.
 * @param {Element} field
 */
export function kindOfField(field) {
  if (!isCodeEditor(field)) {
    if (field instanceof HTMLInputElement) return "line";
    if (field instanceof HTMLTextAreaElement) return "area";
    return field instanceof HTMLElement && field.isContentEditable ? "rich" : "keys";
  }
  const { width, height } = field.getBoundingClientRect();
  // One with clear letters may lie over a coloured copy of its text, and holds all of that.
  const isSmall =
    height < MAX_CATCHER_PX && (width < MAX_CATCHER_PX || styleOf(field).color !== TRANSPARENT);
  const saysSo = field.ariaMultiLine === "true" || editContextOf(field) !== null;
  return field instanceof HTMLTextAreaElement && isSmall && !saysSo ? "catcher" : "editor";
}

/** @param {Node} node */
export function findField(node) {
  return withNodes(null, [fieldOf(node)]);
}

/**
 * Returns what the editor left on the clipboard, or null if it did not take the event.
 * @param {Node} node
 * @param {"paste" | "copy"} type
 * @param {string} text
 */
function offerClipboard(node, type, text) {
  const clipboardData = new DataTransfer();
  if (text) clipboardData.setData("text/plain", text);
  const init = { clipboardData, bubbles: true, cancelable: true, composed: true };
  const isTaken = !fieldOf(node).dispatchEvent(new ClipboardEvent(type, init));
  return isTaken ? clipboardData.getData("text/plain") : null;
}

/**
 * @param {Node} node
 * @param {string} text
 */
export function pasteText(node, text) {
  return offerClipboard(node, "paste", text) !== null;
}

/** @param {Node} node */
export function copySelection(node) {
  return offerClipboard(node, "copy", "");
}

/**
 * For an editor that leaves Control+A to the browser, which selects nothing in an `EditContext`.
 * @param {Node} node
 */
export function selectEditContext(node) {
  const context = editContextOf(fieldOf(node));
  if (context && context.selectionStart === context.selectionEnd)
    context.updateSelection(0, context.text.length);
}

/**
 * What a field holds, and for an editor what it draws too.
 * @param {Node} node
 */
export function shownText(node) {
  const field = fieldOf(node);
  const [widget] = isCodeEditor(field) ? widgetBoxes(field) : [];
  return heldValue(field) + (widget ? `\n${visibleText(widget, MAX_DRAWN_CHARS)}` : "");
}
