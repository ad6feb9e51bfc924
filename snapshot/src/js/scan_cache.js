// What the scan remembers of each element, so that a repeat reads little but styles.

import {
  ARIA_HIDDEN,
  INLINE_TAGS,
  attribute,
  drawnChildren,
  drawnParent,
  is,
  localName,
  rememberClosedRoot,
  shadowOf,
} from "./dom.js";
import { HAS_STATES } from "./states.js";

/**
 * @typedef {object} Entry
 * @property {Element} element
 * @property {Entry | null} parent
 * @property {number} depth
 * @property {(Entry | Leaf)[] | null} children last first, or null when they must be listed again
 * @property {string} tag
 * @property {string} role its `role` attribute
 * @property {boolean} flows whether its tag is an inline one
 * @property {boolean} special whether its attributes alone may give it facts to report
 * @property {boolean} hasStates whether it may have a state that Chrome does not report
 * @property {boolean} isControl
 * @property {boolean} inert
 * @property {boolean} ariaHidden
 * @property {boolean} rendered whether it was when last asked
 * @property {boolean} speaks whether it is a control that is known to have text
 * @property {string | null} text a link's, once it has been read
 * @property {ShadowRoot | undefined} root
 * @property {CSSStyleDeclaration | undefined} style
 * @property {number} context what its latest scan found around it, for its children
 * @property {Entry | null} block the nearest box that breaks lines, which may be its own
 * @property {Entry | null} box the nearest box of any kind but inline
 */

/**
 * A text or a comment.
 * @typedef {object} Leaf
 * @property {null} element
 * @property {Node} node
 * @property {Entry} parent
 * @property {Edge} head
 * @property {Edge} tail
 * @property {boolean} isBlank whether it has nothing but white space that collapses
 */

/** @typedef {"none" | "space" | "word" | "sign"} Edge the kind of a text's first or last character */

const CONTROL_TAGS = new Set(["button", "input", "select", "summary", "textarea"]);
const CONTROL_ROLE = /^(button|link|checkbox|radio|switch|tab|option|menuitem\w*)$/;
const MAY_HOST_A_SHADOW =
  /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
const SPECIAL =
  "[role], [inert], [aria-hidden], [tabindex], [draggable], [contenteditable], [id], [title], a[href]";
const SPECIAL_OR_STATES = `${SPECIAL}, ${HAS_STATES}`;

/** @type {WeakMap<Node, Entry>} */
let entries = new WeakMap();

/** @param {Entry} entry */
function readAttributes(entry) {
  const { element, tag } = entry;
  const special = is(element, SPECIAL_OR_STATES);
  entry.role = (special && attribute(element, "role")?.trim().toLowerCase().split(" ")[0]) || "";
  entry.hasStates = special && is(element, HAS_STATES);
  entry.special =
    special && (entry.flows || is(element, "[tabindex], [draggable], [contenteditable]"));
  const isLink = special && tag === "a" && attribute(element, "href") !== null;
  entry.isControl = isLink || CONTROL_TAGS.has(tag) || (special && CONTROL_ROLE.test(entry.role));
  entry.inert = special && attribute(element, "inert") !== null;
  entry.ariaHidden = special && is(element, ARIA_HIDDEN);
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
    depth: parent ? parent.depth + 1 : 0,
    tag,
    role: "",
    children: null,
    flows: INLINE_TAGS.has(tag),
    root: shadowOf(element),
    style: undefined,
    special: false,
    hasStates: false,
    isControl: false,
    inert: false,
    ariaHidden: false,
    rendered: false,
    speaks: false,
    text: null,
    context: 0,
    block: null,
    box: null,
  };
  readAttributes(entry);
  entries.set(element, entry);
  return entry;
}

/**
 * @param {string} character
 * @returns {Edge}
 */
function edgeOf(character) {
  if (!character) return "none";
  if (character <= " ") return "space";
  return /[\p{L}\p{N}]/u.test(character) ? "word" : "sign";
}

/**
 * @param {Node} node
 * @param {Entry} parent
 * @returns {Leaf}
 */
function leafOf(node, parent) {
  const text = node instanceof Text ? node.data : "";
  const head = edgeOf(text.charAt(0));
  const tail = edgeOf(text.charAt(text.length - 1));
  const isBlank = head === "none" || (head === "space" && !/[^ \t\n\r\f]/.test(text));
  return { element: null, node, parent, head, tail, isBlank };
}

/** @param {Entry} entry */
export function childEntries(entry) {
  const { element, tag } = entry;
  // No mutation tells of a new shadow root, or of what a slot is given.
  if (tag.includes("-")) entry.root = shadowOf(element);
  if (!entry.children || entry.root || tag === "slot") {
    entry.children = drawnChildren(element)
      .reverse()
      .map((child) => (child instanceof Element ? entryOf(child, entry) : leafOf(child, entry)));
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
    const holder = entry ?? entries.get(drawnParent(target) ?? target) ?? null;
    if (holder && type === "characterData") holder.children = null;
    for (let up = holder; up; up = up.parent) {
      up.speaks = false;
      up.text = null;
    }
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
