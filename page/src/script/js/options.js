// Reads the options of a list that a page has built itself.

import {
  attribute,
  collapseSpace,
  drawnChildren,
  drawnLineage,
  is,
  isVisible,
  styleOf,
  visibleText,
} from "../../../../snapshot/src/js/dom.js";
import { textMatcher } from "../../../../snapshot/src/js/text_match.js";

const OPTION = "[role=option], [role^=menuitem], [role=treeitem]";
const CHOSEN = "[aria-selected=true], [aria-checked=true], [class*=option-selected]";
/** A list may put one beside each option that is chosen. */
const TICK = /^[✓✔]\s*(?=\S)|(?<=\S)\s*[✓✔]$/;
const MAX_LABEL_LENGTH = 300;

/**
 * @param {Element} element
 * @returns {boolean}
 */
export function hasRoom(element) {
  const { width, height } = element.getBoundingClientRect();
  if (width > 1 && height > 1) return isVisible(element);
  // One with no box of its own may hold a list that floats.
  const { display, overflow } = styleOf(element);
  const letsOut = display !== "none" && overflow === "visible";
  return letsOut && drawnChildren(element).some((it) => it instanceof Element && hasRoom(it));
}

/** @param {Element} element */
export function labelOfOption(element) {
  const shown = visibleText(element, MAX_LABEL_LENGTH).replace(TICK, "");
  return shown || collapseSpace(attribute(element, "aria-label"));
}

/**
 * @param {Element} element
 * @returns {Element[]}
 */
function drawnInside(element) {
  const children = drawnChildren(element).filter((child) => child instanceof Element);
  return children.flatMap((child) => [child, ...drawnInside(child)]);
}

/**
 * A popup's options. Where none has the role, each element with a text of its own is one.
 * @param {Element | undefined} popup
 */
export function optionsIn(popup) {
  const drawn = popup ? drawnInside(popup).filter(hasRoom) : [];
  const options = drawn.filter((element) => is(element, OPTION));
  if (options.length) return options;
  const isText = (/** @type {Node} */ child) => child instanceof Text && /\S/.test(child.data);
  const speaking = drawn.filter((element) => drawnChildren(element).some(isText));
  const blockOf = (/** @type {Element} */ element) =>
    drawnLineage(element).find((part) => styleOf(part).display !== "inline") ?? element;
  return [...new Set(speaking.map(blockOf))];
}

/**
 * @param {Element[]} options
 * @param {string} wanted a label or a value
 */
export function matching(options, wanted) {
  const isExact = textMatcher(wanted, "exact");
  const isWhole = textMatcher(wanted, "whole");
  /** @type {((option: Element) => boolean)[]} */
  const tests = [
    (option) => isExact(labelOfOption(option)),
    (option) => [attribute(option, "value"), attribute(option, "data-value")].includes(wanted),
    (option) => isWhole(labelOfOption(option)) || isWhole(attribute(option, "aria-label")),
    // Its title, where a description or a flag stands beside that.
    (option) =>
      drawnInside(option).some(
        (part) => !is(part, "b, mark, strong, em") && isWhole(labelOfOption(part)),
      ),
  ];
  for (const test of tests) {
    const found = options.filter(test);
    if (found.length) return found;
  }
  return [];
}

/** @param {Element} option */
export function isChosen(option) {
  return is(option, CHOSEN) || (!is(option, OPTION) && is(option.parentElement, CHOSEN));
}
