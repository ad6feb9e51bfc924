// Scans the document, and sends Rust only what it does not have yet.

import { refreshEntries, watchRoots } from "./change_log.js";
import { withNodes } from "./dom.js";
import { findFacts } from "./dom_facts.js";
import { isAnySkipped, setLazyElements } from "./lazy_content.js";
import { takeLastRegion } from "./region.js";
import { surroundingsOf } from "./surroundings.js";

/** The nodes that Rust already has backend ids for. @type {Map<Node, number>} */
let keys = new Map();
let lastKey = 0;
let lastJson = "";

/**
 * Whether an element must be shown though Chrome's tree may lack it.
 * @param {import("./dom_facts.js").DomFacts} facts
 */
function needsPlace(facts) {
  const { scrollable, picture, standIns, states } = facts;
  return (
    scrollable !== undefined || picture || standIns || states?.current || states?.activeDescendant
  );
}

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
  const { found, roots, lazyElements } = findFacts(inRegion ? region : null);
  setLazyElements(lazyElements);
  if (!inRegion) watchRoots(roots);
  /** @type {Map<Node, number>} */
  const used = new Map();
  const keyOf = (/** @type {Node} */ node) => {
    const key = used.get(node) ?? keys.get(node) ?? ++lastKey;
    used.set(node, key);
    return key;
  };
  const listed = Array.from(found, ([node, facts]) => ({
    ...facts,
    ...(node instanceof Element && needsPlace(facts) ? surroundingsOf(node, keyOf) : {}),
    node: keyOf(node),
    states: facts.states && {
      ...facts.states,
      disabledOptions: facts.states.disabledOptions?.map(keyOf),
    },
    rows: facts.rows?.map(keyOf),
    standIns: facts.standIns?.map((standIn) => ({ ...standIn, node: keyOf(standIn.node) })),
  }));
  const json = JSON.stringify(listed);
  const unseen = [...used].filter(([node]) => !keys.has(node));
  const closed = roots.filter((root) => !root.host.shadowRoot).length;
  const newKeys = unseen.map(([, key]) => key);
  const lazy = lazyElements.length > 0;
  const isPdf = document.contentType === "application/pdf";
  const summary = { closed, lazy, skipped: isAnySkipped(), isPdf, newKeys };
  const result = json === lastJson ? summary : { ...summary, facts: listed };
  keys = used;
  lastJson = json;
  return withNodes(
    result,
    unseen.map(([node]) => node),
  );
}
