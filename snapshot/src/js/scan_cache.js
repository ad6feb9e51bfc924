// What the scan remembers of each element, so that a repeat reads little but styles.

import { noteElement } from "./dirty_nodes.js";
import {
  ARIA_HIDDEN,
  INLINE_TAGS,
  attribute,
  attributeNames,
  drawnChildren,
  drawnParent,
  is,
  lastChild,
  localName,
  previousSibling,
  rememberClosedRoot,
  shadowOf,
} from "./dom.js";
import { STATE_ATTRIBUTES } from "./states.js";
import { volatilityOf } from "./volatile.js";

/** @import { Table } from "./style_rules.js" */

/**
 * @typedef {object} Entry
 * @property {Element} element
 * @property {Entry | null} parent
 * @property {number} depth
 * @property {(Entry | Leaf)[] | null} children last first, or null when they must be listed again
 * @property {string} tag
 * @property {string[]} attributes their names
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
 * @property {boolean} isSvg
 * @property {boolean} mayHost whether a shadow root can be attached to it
 * @property {import("./volatile.js").Volatility | null} volatility
 * @property {CSSStyleDeclaration | undefined} style
 * @property {CSSStyleDeclaration[] | null} pseudoStyles
 * @property {(string | undefined)[]} values of its style, by the aspects of `style_rules.js`
 * @property {number} known the mask of those
 * @property {number} mask the aspects that the page may set
 * @property {number} maskVersion of the rules that the mask was worked out from
 * @property {Table[]} outerTables the rules that were looked through for the mask
 * @property {Table[]} innerTables those for its children
 * @property {boolean} counts whether its generated content depends on what comes before it
 * @property {boolean} wasListed whether its children ever have been
 * @property {boolean} isOutdated whether an attribute has changed since it was last styled
 * @property {boolean} isRedefined whether that may have restyled its descendants with no rule's help
 * @property {boolean} passesChange whether its children may have inherited a change in this scan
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
const HOST_TAGS = new Set(
  "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span".split(
    " ",
  ),
);
const GIVES_ABILITY = new Set(["tabindex", "draggable", "contenteditable"]);
/** Chrome gives an inline element with one of these a node of its own. */
const GIVES_NODE = new Set(["role", "inert", "aria-hidden", "id", "title"]);
const FIELD_TAGS = new Set(["input", "select", "textarea"]);

/** @type {never[]} */
const NONE = [];

/** @type {WeakMap<Node, Entry>} */
let entries = new WeakMap();

/** @param {string} tag */
function mayHostShadow(tag) {
  return HOST_TAGS.has(tag) || tag.includes("-");
}

/** @param {Entry} entry */
function readAttributes(entry) {
  const { element, tag } = entry;
  // One call for the names costs far less than a selector for each question.
  const names = attributeNames(element);
  entry.attributes = names;
  entry.volatility = volatilityOf(tag, names);
  entry.maskVersion = -1;
  const role = names.includes("role") ? attribute(element, "role") : null;
  entry.role = role?.trim().toLowerCase().split(" ")[0] ?? "";
  entry.hasStates = FIELD_TAGS.has(tag) || entry.role === "spinbutton";
  entry.special = false;
  entry.isControl = CONTROL_TAGS.has(tag) || (role !== null && CONTROL_ROLE.test(entry.role));
  entry.inert = false;
  entry.ariaHidden = false;
  for (const name of names) {
    if (name === "class") continue;
    if (name === "href" && tag === "a") entry.isControl = true;
    if (name === "inert") entry.inert = true;
    if (name === "aria-hidden") entry.ariaHidden = is(element, ARIA_HIDDEN);
    const isState = STATE_ATTRIBUTES.has(name);
    entry.hasStates ||= isState;
    entry.special ||= GIVES_ABILITY.has(name) || (entry.flows && (isState || GIVES_NODE.has(name)));
  }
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
    attributes: NONE,
    role: "",
    children: null,
    flows: INLINE_TAGS.has(tag),
    root: shadowOf(element),
    isSvg: element instanceof SVGElement,
    mayHost: mayHostShadow(tag),
    volatility: null,
    style: undefined,
    pseudoStyles: null,
    values: [],
    known: 0,
    mask: 0,
    maskVersion: -1,
    outerTables: NONE,
    innerTables: NONE,
    counts: false,
    wasListed: false,
    isOutdated: false,
    isRedefined: false,
    passesChange: false,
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
 * @param {string} text
 * @param {number} at
 * @returns {Edge}
 */
function edgeOf(text, at) {
  if (!text) return "none";
  const code = text.charCodeAt(at);
  if (code <= 32) return "space";
  if (code > 127) return /[\p{L}\p{N}]/u.test(text.charAt(at)) ? "word" : "sign";
  const isWord = (code >= 48 && code <= 57) || ((code | 32) >= 97 && (code | 32) <= 122);
  return isWord ? "word" : "sign";
}

/**
 * @param {Node} node
 * @param {Entry} parent
 * @returns {Leaf}
 */
function leafOf(node, parent) {
  const text = node instanceof Text ? node.data : "";
  const head = edgeOf(text, 0);
  const tail = edgeOf(text, text.length - 1);
  const isBlank =
    head === "none" || (head === "space" && tail === "space" && !/[^ \t\n\r\f]/.test(text));
  return { element: null, node, parent, head, tail, isBlank };
}

/** @param {Entry | Leaf} child */
function nodeOf(child) {
  return child.element ?? child.node;
}

/** @param {Entry} entry */
export function childEntries(entry) {
  const { element, tag } = entry;
  // No mutation tells of a new shadow root, or of what a slot is given.
  if (entry.mayHost) entry.root ??= element.shadowRoot ?? undefined;
  const entryFor = (/** @type {Node} */ child) =>
    child instanceof Element ? entryOf(child, entry) : leafOf(child, entry);
  if (entry.root || tag === "slot") {
    const before = entry.children?.map(nodeOf);
    const now = drawnChildren(element).reverse();
    const isSame = before?.length === now.length && before.every((node, at) => node === now[at]);
    if (tag === "slot" && !isSame && entry.wasListed) noteElement(element);
    if (!isSame) entry.children = null;
    entry.children ??= now.map(entryFor);
    entry.wasListed = true;
  } else if (!entry.children) {
    entry.children = [];
    for (let child = lastChild(element); child; child = previousSibling(child))
      entry.children.push(entryFor(child));
  }
  return entry.children;
}

export function forgetEntries() {
  entries = new WeakMap();
}

/**
 * Does some work as if nothing were remembered, and leaves what is as it was.
 * @template T
 * @param {() => T} work
 */
export function withFreshEntries(work) {
  const kept = entries;
  forgetEntries();
  try {
    return work();
  } finally {
    entries = kept;
  }
}

/** @param {Node} node */
function forgetEntry(node) {
  // A slot would otherwise keep it, if it is put back where it was.
  const parent = entries.get(node)?.parent;
  if (parent) parent.children = null;
  entries.delete(node);
}

/**
 * @param {Node} element
 * @param {boolean} isRedefined whether more than its own style may have changed
 */
export function outdateElement(element, isRedefined) {
  const entry = entries.get(element);
  if (!entry) return;
  readAttributes(entry);
  entry.isOutdated = true;
  entry.isRedefined ||= isRedefined;
}

/** @param {MutationRecord[]} batch */
export function outdateEntries(batch) {
  for (const { type, target, attributeName, addedNodes } of batch) {
    const entry = entries.get(target instanceof ShadowRoot ? target.host : target);
    if (type === "attributes")
      outdateElement(target, attributeName !== "class" && attributeName !== "style");
    if (entry && type === "childList") entry.children = null;
    for (const node of addedNodes) forgetEntry(node);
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
    if (!mayHostShadow(root.host.localName)) continue;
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
