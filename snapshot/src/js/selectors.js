// The CSS selector engine, for views and for locators.

import { shadowOf, withNodes } from "./dom.js";

/**
 * The matches below `scope` and in the shadow roots there, or null if the selector is not valid.
 * @param {Document | Element} scope
 * @param {string} selector
 * @param {"open" | "known"} reach which shadow roots to enter
 * @returns {Element[] | null}
 */
export function queryAll(scope, selector, reach) {
  /** @type {ParentNode[]} */
  const roots = [scope];
  const enter = (/** @type {Element} */ element) => {
    const root = reach === "open" ? element.shadowRoot : shadowOf(element);
    if (root) roots.push(root);
  };
  if (scope instanceof Element) enter(scope);
  for (const root of roots) root.querySelectorAll("*").forEach(enter);
  try {
    return roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  } catch {
    return null;
  }
}

/** @param {string} selector */
export function selectFirst(selector) {
  const found = queryAll(document, selector, "known");
  return withNodes(found?.length ?? null, found?.slice(0, 1) ?? []);
}
