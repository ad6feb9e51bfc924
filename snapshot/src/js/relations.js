// Relations between nodes as the page is drawn.

import { attribute, collapseSpace, drawnLineage, is, parentOrHost } from "./dom.js";

/** What does something of its own when it is pressed. */
export const OPERABLE = [
  "a[href], button, input, select, textarea, summary, label, iframe, [onclick]",
  "[role=button], [role=link], [role=checkbox], [role=radio], [role=switch]",
  "[role=tab], [role=option], [role^=menuitem]",
].join();

/**
 * A ref may name a run of text, and a scope may be a document.
 * @param {Node} node
 * @returns {Element}
 */
export function elementOf(node) {
  const holder = node instanceof Element ? node : parentOrHost(node);
  return holder instanceof Element ? holder : document.documentElement;
}

/**
 * @param {Element} outer
 * @param {Element | null} inner
 */
export function holds(outer, inner) {
  const chain = drawnLineage(inner);
  // A closed root hides where its slots' contents go, except from the inside.
  const slotted = () =>
    [...outer.querySelectorAll("slot")].flatMap((slot) => slot.assignedElements({ flatten: true }));
  return chain.includes(outer) || slotted().some((element) => chain.includes(element));
}

/** @param {Node} node */
export function rootOf(node) {
  const root = node.getRootNode();
  return root instanceof ShadowRoot ? root : document;
}

/**
 * The control that a label stands for, or else the element itself.
 * @param {Node} node
 */
export function controlOf(node) {
  const element = elementOf(node);
  return is(element, "input, select, textarea, button, a[href]")
    ? element
    : (element.closest("label")?.control ?? element);
}

/** @param {Element} element */
export function isDisabled(element) {
  const control = controlOf(element);
  const disables = (/** @type {Element} */ part) =>
    is(
      part,
      'button:disabled, input:disabled, select:disabled, textarea:disabled, option:disabled, [aria-disabled="true"]',
    );
  return drawnLineage(control).some(disables);
}

/**
 * Enough to recognise an element by, in an error.
 * @param {Node} node
 */
export function describe(node) {
  const element = elementOf(node);
  const attributes = ["id", "role", "aria-label", "class"].flatMap((name) => {
    const value = collapseSpace(attribute(element, name)).slice(0, 40);
    return value ? [` ${name}='${value}'`] : [];
  });
  const text =
    element instanceof HTMLElement && element !== document.documentElement
      ? collapseSpace(element.innerText)
      : "";
  return `<${element.localName}${attributes.slice(0, 3).join("")}> ${text.slice(0, 80)}`
    .trim()
    .toWellFormed();
}

/** @param {Element} element */
export function labelsOf(element) {
  const labels =
    "labels" in element && element.labels instanceof NodeList ? [...element.labels] : [];
  const ownText = (/** @type {Node} */ label) =>
    Array.from(label.childNodes, (child) =>
      child.contains(element) ? "" : child.textContent,
    ).join("");
  return [
    attribute(element, "aria-label"),
    ...[...labels, ...(element.ariaLabelledByElements ?? [])].map(ownText),
  ];
}
