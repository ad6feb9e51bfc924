// Holds the elements that listen for events. Only the debugger sees those, so Rust sends them.

import { isKnownRoot } from "./change_log.js";
import { learnRoots } from "./scan_cache.js";

export const CLICK_LISTENER = 1;
export const DROP_LISTENER = 2;

/** @type {Map<number, Element>} */
let byBackendId = new Map();
/** @type {Map<Element, number>} */
let listeners = new Map();

/** What each listening element hears. */
export function currentListeners() {
  return listeners;
}

/**
 * Takes nodes that only the debugger can find, and says whether they led to a new shadow root.
 * @param {[number, number][]} kinds the backend id of every listening element, and what it hears
 * @param {number[]} ids those of `nodes`
 * @param {Node[]} nodes
 */
export function receiveNodes(kinds, ids, ...nodes) {
  const known = byBackendId;
  let learnt = false;
  nodes.forEach((node, index) => {
    // One from another frame is kept too, because it may be moved here.
    if (node.ownerDocument === document) learnt = learnRoots(node, isKnownRoot) || learnt;
    if (node instanceof Element) known.set(ids[index] ?? 0, node);
  });
  byBackendId = new Map();
  listeners = new Map();
  for (const [id, kind] of kinds) {
    const element = known.get(id);
    if (!element) continue;
    byBackendId.set(id, element);
    listeners.set(element, kind);
  }
  return learnt;
}
