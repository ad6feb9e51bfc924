// Finds the texts that are too long to ask Chrome about. `capture/long_text.rs` says why.

import { drawnLineage, drawnParent, isRendered, withNodes } from "./dom.js";
import { standInForText } from "./stand_ins.js";

/** About a thousand lines. `browser/size.rs` has the same number. */
const LONG = 50_000;

/** The long texts and the text areas that are known, drawn or not. @type {Set<Node>} */
let candidates = new Set();

/** @param {Node} node */
function lengthOf(node) {
  if (node instanceof HTMLTextAreaElement) return node.textLength;
  return node instanceof Text ? node.length : 0;
}

/** @param {Node} top */
function searchIn(top) {
  if (top instanceof Text || top instanceof HTMLTextAreaElement) {
    if (!(top instanceof Text) || top.length > LONG) candidates.add(top);
    return;
  }
  if (!(top instanceof Element || top instanceof ShadowRoot)) return;
  for (const area of top.querySelectorAll("textarea")) candidates.add(area);
  if (top instanceof ShadowRoot) {
    for (const child of top.childNodes) searchIn(child);
  } else if (top.textContent.length > LONG) {
    const path = `descendant::text()[string-length() > ${LONG}]`;
    const found = new XPathEvaluator().evaluate(
      path,
      top,
      null,
      XPathResult.ORDERED_NODE_SNAPSHOT_TYPE,
    );
    for (let at = 0; at < found.snapshotLength; at++)
      searchIn(/** @type {Node} */ (found.snapshotItem(at)));
  }
}

/** @param {(Document | ShadowRoot)[]} roots */
export function searchForLongTexts(roots) {
  candidates = new Set();
  for (const root of roots) searchIn(root instanceof Document ? root.documentElement : root);
}

/** @param {MutationRecord[]} batch */
export function noteLongTexts(batch) {
  for (const { type, target, addedNodes } of batch) {
    if (type === "characterData") searchIn(target);
    for (const node of addedNodes) searchIn(node);
  }
}

export function drawnLongTexts() {
  for (const node of candidates) if (!node.isConnected) candidates.delete(node);
  return [...candidates].filter((node) => {
    const element = lengthOf(node) > LONG ? drawnLineage(node)[0] : undefined;
    const isDefaultValue = node instanceof Text && element instanceof HTMLTextAreaElement;
    return element !== undefined && isRendered(element) && !isDefaultValue;
  });
}

/**
 * The long texts, each null for a text area. Their nodes come first, and then their ancestors.
 * @param {number} limit how much of each to send
 */
export function readLongTexts(limit) {
  const nodes = drawnLongTexts();
  const texts = nodes.map((node) => {
    const holder = drawnParent(node);
    if (!(node instanceof Text && holder instanceof Element)) return null;
    const text = standInForText(node, holder, 0)?.name ?? "";
    return { text: text.slice(0, limit), isCut: text.length > limit };
  });
  return withNodes(texts, [
    ...nodes,
    ...new Set(nodes.flatMap((node) => drawnLineage(drawnParent(node)))),
  ]);
}
