// Counts the nodes that this script can reach. `browser/closed_roots.rs` says why.

import { shadowOf } from "./dom.js";
import { watch } from "./rows.js";

/** A frame's element that is touched from here stays a stranger to `instanceof`, should it be moved here. */
const HOLDERS_IN_FRAMES = "descendant-or-self::*[self::iframe or contains(local-name(), '-')]";

/** @param {Node} top */
function holdersInFrame(top) {
  const found = new XPathEvaluator().evaluate(
    HOLDERS_IN_FRAMES,
    top,
    null,
    XPathResult.ORDERED_NODE_SNAPSHOT_TYPE,
  );
  return Array.from(
    { length: found.snapshotLength },
    (_, at) => /** @type {Element} */ (found.snapshotItem(at)),
  );
}

export function countNodes() {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  const path = new XPathEvaluator().createExpression("count(descendant-or-self::node())");
  let count = 0;
  for (const root of roots) {
    const tops = [...(root.nodeType === Node.DOCUMENT_NODE ? root.children : root.childNodes)];
    for (const top of tops) count += path.evaluate(top, XPathResult.NUMBER_TYPE).numberValue;
    const isOwn = root === document || root.ownerDocument === document;
    // The walk does not come to a root that is not drawn, which may yet give a name.
    if (isOwn && root !== document) watch(root);
    const holders = isOwn ? root.querySelectorAll("*") : tops.flatMap(holdersInFrame);
    for (let at = 0, holder; (holder = holders[at]); at++) {
      const isFrame = holder.localName === "iframe" || holder.localName === "frame";
      const inner = isFrame
        ? /** @type {HTMLIFrameElement} */ (holder).contentDocument
        : shadowOf(holder);
      if (inner) roots.push(inner);
    }
  }
  return count;
}
