// Matches text for selectors, locators and options, by the rules of `TextMatcher`. A test
// holds the two to the same answers.

import { collapseSpace } from "./dom.js";

/** @typedef {"exact" | "whole" | "part" | "regex"} Matching */

/**
 * `whole` and `part` take any letter case. A regular expression is written `/source/flags`, and
 * one that is not valid throws.
 * @param {string} wanted
 * @param {Matching} how
 * @returns {(text: string | null) => boolean}
 */
export function textMatcher(wanted, how) {
  if (how === "regex") {
    const end = wanted.lastIndexOf("/");
    const pattern = new RegExp(wanted.slice(1, end), wanted.slice(end + 1).replace(/[gy]/g, ""));
    return (text) => text !== null && pattern.test(collapseSpace(text));
  }
  const fold = (/** @type {string | null} */ text) =>
    how === "exact" ? collapseSpace(text) : collapseSpace(text).toLowerCase();
  const folded = fold(wanted);
  return (text) => (how === "part" ? fold(text).includes(folded) : fold(text) === folded);
}
