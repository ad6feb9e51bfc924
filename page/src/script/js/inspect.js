// Reads an element or a document as it is.

import { attribute, drawnLineage, localName, withNodes } from "../../../../snapshot/src/js/dom.js";
import { elementOf, isDisabled } from "../../../../snapshot/src/js/relations.js";

/** @param {Node} node */
export function tagName(node) {
  return localName(elementOf(node));
}

/**
 * @param {Node} node
 * @param {string} name
 */
export function attributeOf(node, name) {
  return attribute(elementOf(node), name);
}

/** @param {Node} node */
export function innerText(node) {
  return (node instanceof HTMLElement ? node.innerText : node.textContent) ?? "";
}

/** @param {Node} node */
export function innerHtml(node) {
  return elementOf(node).innerHTML;
}

/** @param {Node} node */
export function outerHtml(node) {
  return elementOf(node).outerHTML;
}

/** @param {Node} node */
export function isEnabled(node) {
  return !isDisabled(elementOf(node));
}

/**
 * The node's element, and every one around it.
 * @param {Node} node
 */
export function ancestry(node) {
  return withNodes(null, drawnLineage(elementOf(node)));
}

export function documentHtml() {
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  return doctype + (document.documentElement?.outerHTML ?? "");
}

/** @param {Node} node */
export function isShape(node) {
  return node instanceof SVGElement;
}
