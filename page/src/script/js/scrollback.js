// Turns the wheel on a widget that scrolls by itself, such as a terminal, and reads the lines that it draws.

import { is } from "../../../../snapshot/src/js/dom.js";
import { elementOf } from "../../../../snapshot/src/js/relations.js";
import { widgetBoxes } from "../../../../snapshot/src/js/widget.js";
import { isCodeEditor } from "./editor.js";
import { fieldOf } from "./fields.js";

/** @param {Node} node */
function widgetOf(node) {
  return widgetBoxes(fieldOf(node)).at(-1) ?? elementOf(node);
}

/** @param {Element} box */
function isOfLines(box) {
  return [...box.children].every(
    (row) => row.localName === "div" && !row.querySelector("style, div"),
  );
}

/**
 * The rows of the box that has most of them, or else the lines of the text.
 * @param {Node} node
 */
export function drawnLines(node) {
  const widget = widgetOf(node);
  const boxes = [widget, ...widget.querySelectorAll("div")].filter(
    (box) => box.firstElementChild?.localName === "div" && box.checkVisibility() && isOfLines(box),
  );
  const [rows] = boxes.sort((a, b) => b.childElementCount - a.childElementCount);
  const lines =
    rows && rows.childElementCount > 2
      ? Array.from(rows.children, (row) => row.textContent)
      : /** @type {HTMLElement} */ (widget).innerText.split("\n");
  return lines.map((line) => line.replaceAll("\xa0", " ").trimEnd().toWellFormed());
}

/**
 * Says whether the widget took it.
 * @param {Node} node
 * @param {number} left
 * @param {number} top
 */
export function turnWheel(node, left, top) {
  const widget = widgetOf(node);
  const { x, y, width, height } = widget.getBoundingClientRect();
  const [clientX, clientY] = [x + width / 2, y + height / 2];
  const under = document.elementFromPoint(clientX, clientY);
  const init = {
    deltaX: left,
    deltaY: top,
    clientX,
    clientY,
    bubbles: true,
    cancelable: true,
    composed: true,
  };
  const event = new WheelEvent("wheel", { ...init, ...{ wheelDeltaX: -left, wheelDeltaY: -top } });
  return !(under && widget.contains(under) ? under : widget).dispatchEvent(event);
}

/**
 * The same, only for a field that lies hidden in such a widget.
 * @param {Node} node
 * @param {number} left
 * @param {number} top
 */
export function turnOwnWheel(node, left, top) {
  const field = fieldOf(node);
  return isCodeEditor(field) && !is(field, "[contenteditable]") && turnWheel(node, left, top);
}
