// Finds elements for a locator, through open shadow roots.

import { attribute, is, withNodes } from "../../../snapshot/src/js/dom.js";
import { queryAll } from "../../../snapshot/src/js/selectors.js";
import { isVisible } from "./motion.js";
import { elementOf, labelsOf } from "./relations.js";
import { textMatcher } from "./text_match.js";

/** @typedef {"text" | "label" | "placeholder"} Wording */

/** @type {Record<Wording, string>} */
const CANDIDATES = {
  text: "body *, :host *",
  label: "input, textarea, select, [aria-label], [aria-labelledby]",
  placeholder: "[placeholder]",
};

/** @type {Record<Wording, (element: Element) => (string | null)[]>} */
const TEXTS_OF = {
  text: (element) => [
    is(element, "input[type=submit], input[type=button]")
      ? attribute(element, "value")
      : element.textContent,
  ],
  label: labelsOf,
  placeholder: (element) => [attribute(element, "placeholder")],
};

/**
 * @param {Document | Element} scope
 * @param {Wording} by
 * @param {(text: string | null) => boolean} matches
 */
function byWording(scope, by, matches) {
  const found = (queryAll(scope, CANDIDATES[by], "open") ?? []).filter((element) =>
    TEXTS_OF[by](element).some(matches),
  );
  if (by !== "text") return found;
  // The innermost element with the text is the one meant, and only if a reader can see it.
  const isRead = (/** @type {Element} */ element) =>
    !(element instanceof HTMLElement) ||
    is(element, "input") ||
    !element.children.length ||
    matches(element.innerText);
  const seen = found.filter((element) => isVisible(element) && isRead(element));
  return seen.filter((element, index) => !element.contains(seen[index + 1] ?? null));
}

/**
 * The matches, with whether the selector was valid.
 * @param {Node} node the scope
 * @param {"css" | "testId" | Wording} by
 * @param {string} wanted
 * @param {boolean} exact
 */
export function locate(node, by, wanted, exact) {
  const scope = node instanceof Document ? node : elementOf(node);
  if (by === "css" || by === "testId") {
    const found = queryAll(
      scope,
      by === "css" ? wanted : `[data-testid="${CSS.escape(wanted)}"]`,
      "open",
    );
    return withNodes(found !== null, found ?? []);
  }
  return withNodes(true, byWording(scope, by, textMatcher(wanted, exact ? "exact" : "part")));
}
