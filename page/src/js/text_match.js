// Matches text for locators and options, by the rules of the `TextMatcher` in Rust.

import { collapseSpace } from "../../../snapshot/src/js/dom.js";

/**
 * @param {string} wanted
 * @param {"exact" | "whole" | "part"} how all but the first take any letter case
 * @returns {(text: string | null) => boolean}
 */
export function textMatcher(wanted, how) {
  const fold = (/** @type {string | null} */ text) =>
    how === "exact" ? collapseSpace(text) : collapseSpace(text).toLowerCase();
  const folded = fold(wanted);
  return (text) => (how === "part" ? fold(text).includes(folded) : fold(text) === folded);
}
