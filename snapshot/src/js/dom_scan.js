// Scans the document, and sends Rust only what it does not have yet.

import { refreshEntries, watchRoots } from "./change_log.js";
import { withNodes } from "./dom.js";
import { findFacts } from "./dom_facts.js";
import { setLazyElements } from "./lazy_content.js";
import { takeLastRegion } from "./region.js";
import { surroundingsOf } from "./surroundings.js";

/** The nodes that Rust already has backend ids for. @type {Map<Node, number>} */
let keys = new Map();
let lastKey = 0;
let lastJson = "";

/**
 * @param {boolean} afresh
 * @param {boolean} inRegion
 */
export function scan(afresh, inRegion) {
  if (afresh) {
    keys = new Map();
    lastJson = "";
  }
  refreshEntries();
  const region = takeLastRegion();
  const { found, roots, count, lazyElements } = findFacts(inRegion ? region : null);
  setLazyElements(lazyElements);
  if (!inRegion) watchRoots(roots);
  /** @type {Map<Node, number>} */
  const used = new Map();
  const keyOf = (/** @type {Node} */ node) => {
    const key = used.get(node) ?? keys.get(node) ?? ++lastKey;
    used.set(node, key);
    return key;
  };
  const listed = Array.from(found, ([element, facts]) => {
    const decorates = facts.inline || !("scrollable" in facts);
    return { node: keyOf(element), ...facts, ...(decorates ? {} : surroundingsOf(element, keyOf)) };
  });
  const json = JSON.stringify(listed);
  const unseen = [...used].filter(([node]) => !keys.has(node));
  const closed = roots.filter((root) => !root.host.shadowRoot).length;
  const newKeys = unseen.map(([, key]) => key);
  const summary = { count, closed, lazy: lazyElements.length > 0, newKeys };
  const result = json === lastJson ? summary : { ...summary, facts: listed };
  keys = used;
  lastJson = json;
  return withNodes(
    result,
    unseen.map(([node]) => node),
  );
}
