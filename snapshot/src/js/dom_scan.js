// Scans the document, and sends Rust only what it does not have yet.

import { beginScan, restartWatching, watchedRoots } from "./change_log.js";
import { countClosedRoots, withNodes } from "./dom.js";
import { findFacts } from "./dom_facts.js";
import { isAnySkipped, setLazyElements } from "./lazy_content.js";
import { takeLastRegion } from "./region.js";
import { beginRestyle } from "./style_watch.js";
import { surroundingsOf } from "./surroundings.js";
import { listVolatile } from "./volatile.js";
import { withFreshEntries } from "./scan_cache.js";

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

/** Takes every element's styles, and only then begins to watch for changes. */
export function takeBaseline() {
  restartWatching();
  beginRestyle(watchedRoots(), false);
  setLazyElements(findFacts(null).lazyElements);
  restartWatching();
}

/**
 * @param {boolean} afresh
 * @param {"document" | "first" | "audit" | "region"} coverage
 */
export function scan(afresh, coverage) {
  if (afresh) {
    keys = new Map();
    lastJson = "";
  }
  const region = takeLastRegion();
  const isApart = coverage === "audit" || coverage === "region";
  if (!isApart) beginScan();
  const hasBaseline = beginRestyle(isApart ? null : watchedRoots(), coverage === "first");
  const walk = () => findFacts(coverage === "region" ? region : null);
  const { found, volatile, lazyElements } = isApart ? withFreshEntries(walk) : walk();
  setLazyElements(lazyElements);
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
  const scrollers = [...found].filter(([, facts]) => facts.scrollable).map(([node]) => node);
  const kinds = Object.entries(watchedRoots() ? listVolatile(volatile, scrollers) : {});
  const lists = Object.fromEntries(kinds.map(([kind, nodes]) => [kind, Array.from(nodes, keyOf)]));
  const json = JSON.stringify([listed, lists]);
  const unseen = [...used].filter(([node]) => !keys.has(node));
  const summary = {
    closed: countClosedRoots(),
    lazy: lazyElements.length > 0,
    skipped: isAnySkipped(),
    isPdf: document.contentType === "application/pdf",
    hasBaseline,
    newKeys: unseen.map(([, key]) => key),
  };
  const result = json === lastJson ? summary : { ...summary, found: [listed, lists] };
  keys = used;
  lastJson = json;
  return withNodes(
    result,
    unseen.map(([node]) => node),
  );
}
