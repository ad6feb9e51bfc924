// Reads all of a field's text, and selects some words of it.

import { is, withNodes } from "../../../../snapshot/src/js/dom.js";
import { elementOf } from "../../../../snapshot/src/js/relations.js";
import { queryAll } from "../../../../snapshot/src/js/selectors.js";
import { isCodeEditor, kindOfField } from "./editor.js";
import { fieldOf, heldValue, hostOf, isSecret, takeFocus } from "./fields.js";
import { refuseReadOnly, refuseText } from "./fill.js";

const EMBEDDED = "img, svg, video, audio, iframe, input, canvas, hr";

/**
 * The field that a node stands for, or the one editor in it or around it.
 * @param {Node} node
 */
export function findText(node) {
  const own = fieldOf(node);
  const candidates = "textarea, [contenteditable], [role=textbox]";
  const isAField = !refuseText(own);
  const inside = isAField ? [] : (queryAll(own, candidates, "known") ?? []).filter(isCodeEditor);
  // A sheet has a hidden field for its cells.
  const isAList =
    is(own, "table, [role=grid], [role=treegrid]") || own.querySelector("td, [role=gridcell]");
  const host = hostOf(own);
  const field = isCodeEditor(host)
    ? host
    : inside.length === 1 && !isAList
      ? (inside[0] ?? own)
      : own;
  return withNodes({ kind: kindOfField(field), secret: isSecret(field) }, [field]);
}

/**
 * Gives the field the focus, if it can be written to.
 * @param {Node} node
 * @param {boolean} writes
 */
export function prepareEdit(node, writes) {
  const field = elementOf(node);
  const refusal = writes ? (refuseReadOnly(field) ?? refuseText(field)) : undefined;
  if (refusal) return refusal;
  return takeFocus(field) || !writes ? null : { refusal: "does not take the focus" };
}

/** @param {Element} element */
function textsOf(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode())
    if (walker.currentNode.parentElement?.checkVisibility())
      texts.push(/** @type {Text} */ (walker.currentNode));
  return texts;
}

/**
 * The text in which `selectRange` counts.
 * @param {Node} node
 */
export function editedText(node) {
  const field = elementOf(node);
  const text = is(field, "input, textarea")
    ? heldValue(field)
    : textsOf(field)
        .map(({ data }) => data)
        .join("");
  return text.toWellFormed();
}

/**
 * Returns false for a field that has no selection but the whole, which it then selects.
 * @param {Node} node
 * @param {number} start
 * @param {number} end
 */
export function selectRange(node, start, end) {
  const field = elementOf(node);
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    if (field.selectionStart === null) field.select();
    else field.setSelectionRange(start, end);
    return field.selectionStart !== null;
  }
  const range = new Range();
  let passed = 0;
  for (const text of textsOf(field)) {
    // Each end lies in the text of the words, so that what is typed takes their format.
    if (start >= passed && start < passed + text.length) range.setStart(text, start - passed);
    if (end > passed && end <= passed + text.length) {
      if (start === end) range.setStart(text, end - passed);
      range.setEnd(text, end - passed);
      break;
    }
    passed += text.length;
  }
  range.startContainer.parentElement?.scrollIntoView({ block: "nearest", behavior: "instant" });
  const { startContainer, startOffset, endContainer, endOffset } = range;
  getSelection()?.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
  return true;
}

/**
 * What is wrong with a selection in a rich text, which should be just these words.
 * @param {Node} node
 * @param {string} words
 * @param {boolean} deletes
 */
export function faultOfSelection(node, words, deletes) {
  const selection = getSelection();
  if (is(elementOf(node), "input, textarea") || !selection?.rangeCount || !words) return null;
  const plain = (/** @type {string} */ text) => text.trim().replace(/\s+/g, " ").toLowerCase();
  if (!String(selection)) return "does not let those words be selected";
  if (plain(String(selection)) !== plain(words)) return "does not hold those words in one run";
  const inside = selection.getRangeAt(0).cloneContents();
  const bare = (/** @type {string} */ text) => text.replace(/\s/g, "").length;
  const hasMore = inside.querySelector(EMBEDDED) || bare(inside.textContent) > bare(words);
  return deletes && hasMore
    ? "has a picture or hidden text among those words; replace each side"
    : null;
}

/** @param {Node} node */
export function isTextArea(node) {
  return node instanceof HTMLTextAreaElement;
}
