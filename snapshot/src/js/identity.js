// What a ref is checked against, beyond the role and name that Chrome gives.

import { createRegionReader } from "./aria_hidden.js";
import { ARIA_HIDDEN, collapseSpace, drawnLineage, is, isRendered, visibleText } from "./dom.js";
import { checkRow } from "./row_reuse.js";

const MAX_LABEL_LENGTH = 200;

/**
 * An element's text, for one that has no name. Text that is too long to be a label is empty.
 * @param {Element} element
 */
export function labelOf(element) {
  const shown = visibleText(element, MAX_LABEL_LENGTH * 2);
  const whole = collapseSpace(element.textContent.slice(0, MAX_LABEL_LENGTH * 20));
  return { shown: shown.length > MAX_LABEL_LENGTH ? "" : shown, digest: digestOf(whole) };
}

/**
 * Tells texts apart without showing them, because they may be hidden.
 * @param {string} text
 */
function digestOf(text) {
  let digest = 0;
  for (let at = 0; at < text.length; at++)
    digest = (Math.imul(digest, 31) + text.charCodeAt(at)) | 0;
  return digest;
}

/** @param {Node} node */
export function inspect(node) {
  const connected = node.isConnected && node.ownerDocument === document;
  const lineage = drawnLineage(node);
  const isDrawn = lineage[0] !== undefined && isRendered(lineage[0]);
  const region = lineage.find((element) => is(element, ARIA_HIDDEN));
  const standIn = region && createRegionReader()(region)?.find((one) => one.node === node);
  return {
    connected,
    isDrawn,
    rowReuses: checkRow(node),
    label: node instanceof Element && isDrawn ? labelOf(node) : null,
    standIn: standIn && { role: standIn.role, name: standIn.name ?? "" },
  };
}
