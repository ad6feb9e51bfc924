// What the scan remembers of each element, so that a repeat reads little but styles.

import {
  INLINE_TAGS,
  attribute,
  drawnChildren,
  drawnParent,
  is,
  lastElement,
  localName,
  previousElement,
  rememberClosedRoot,
  shadowOf,
} from "./dom.js";

/**
 * @typedef {object} Entry
 * @property {Element} element
 * @property {Entry | null} parent
 * @property {Entry[] | null} children last first, or null when they must be listed again
 * @property {string} tag
 * @property {boolean} flows whether its tag is an inline one
 * @property {boolean} special whether its attributes alone may give it facts to report
 * @property {boolean} isControl
 * @property {boolean} inert
 * @property {boolean} ariaHidden
 * @property {boolean} rendered whether it was when last asked
 * @property {boolean} speaks whether it is a control that is known to have text
 * @property {ShadowRoot | undefined} root
 * @property {CSSStyleDeclaration | undefined} style
 */

const CONTROL_TAGS = new Set(["button", "input", "select", "summary", "textarea"]);
const CONTROL_ROLE = /^(button|link|checkbox|radio|switch|tab|option|menuitem\w*)$/;
const MAY_HOST_A_SHADOW =
  /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
const SPECIAL =
  "[role], [inert], [aria-hidden], [tabindex], [draggable], [contenteditable], [id], [title], a[href]";

/** @type {WeakMap<Node, Entry>} */
let entries = new WeakMap();

/** @param {Entry} entry */
function readAttributes(entry) {
  const { element, tag } = entry;
  const special = is(element, SPECIAL);
  entry.special =
    special && (entry.flows || is(element, "[tabindex], [draggable], [contenteditable]"));
  const isLink = special && tag === "a" && attribute(element, "href") !== null;
  entry.isControl =
    isLink ||
    CONTROL_TAGS.has(tag) ||
    (special && CONTROL_ROLE.test(attribute(element, "role") ?? ""));
  entry.inert = special && attribute(element, "inert") !== null;
  entry.ariaHidden = special && attribute(element, "aria-hidden") === "true";
  entry.rendered = false;
}

/**
 * @param {Element} element
 * @param {Entry | null} parent
 */
export function entryOf(element, parent) {
  const known = entries.get(element);
  if (known?.parent === parent) return known;
  const tag = localName(element);
  /** @type {Entry} */
  const entry = {
    element,
    parent,
    tag,
    children: null,
    flows: INLINE_TAGS.has(tag),
    root: shadowOf(element),
    style: undefined,
    special: false,
    isControl: false,
    inert: false,
    ariaHidden: false,
    rendered: false,
    speaks: false,
  };
  readAttributes(entry);
  entries.set(element, entry);
  return entry;
}

/** @param {Entry} entry */
export function childEntries(entry) {
  const { element, tag } = entry;
  // No mutation tells of a new shadow root, or of what a slot is given.
  if (tag.includes("-")) entry.root = shadowOf(element);
  if (entry.root || tag === "slot") {
    return drawnChildren(element)
      .reverse()
      .flatMap((child) => (child instanceof Element ? [entryOf(child, entry)] : []));
  }
  if (!entry.children) {
    entry.children = [];
    for (let child = lastElement(element); child; child = previousElement(child))
      entry.children.push(entryOf(child, entry));
  }
  return entry.children;
}

export function forgetEntries() {
  entries = new WeakMap();
}

/** @param {MutationRecord[]} batch */
export function outdateEntries(batch) {
  for (const { type, target, addedNodes } of batch) {
    const entry = entries.get(target);
    if (entry && type === "attributes") readAttributes(entry);
    if (entry && type === "childList") entry.children = null;
    for (const node of addedNodes) entries.delete(node);
    for (let up = entry ?? entries.get(drawnParent(target) ?? target) ?? null; up; up = up.parent)
      up.speaks = false;
  }
}

/**
 * Notes the shadow roots around a node that came from outside, and says whether any is new.
 * @param {Node} node
 * @param {(root: ShadowRoot) => boolean} isKnown
 */
export function learnRoots(node, isKnown) {
  let learnt = false;
  for (let root = node.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
    // Reading `mode` would crash the tab if the root is one of Chrome's own, as in an <input>.
    if (!MAY_HOST_A_SHADOW.test(root.host.localName)) continue;
    if (!root.host.shadowRoot) rememberClosedRoot(root);
    learnt ||= !isKnown(root);
    const host = entries.get(root.host);
    if (host) host.root = root;
  }
  for (let /** @type {Node | null} */ up = node; up; up = drawnParent(up)) {
    const entry = entries.get(up);
    if (entry && entry.root !== shadowOf(entry.element)) {
      entry.root = shadowOf(entry.element);
      learnt = true;
    }
  }
  return learnt;
}
