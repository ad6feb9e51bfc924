// Remembers the computed styles that a snapshot depends on, and notices when they change.

import { noteElement } from "./dirty_nodes.js";
import { countElements, styleOf } from "./dom.js";
import { isRevealed } from "./lazy_content.js";
import {
  ALL_ASPECTS,
  ASPECTS,
  bitsOf,
  findAnimated,
  maskOf,
  readStyleSheets,
} from "./style_rules.js";

/** @import { Entry } from "./scan_cache.js" */

const NAMES = ASPECTS.map(([name = ""]) => name);
export const DISPLAY = NAMES.indexOf("display");
export const CURSOR = NAMES.indexOf("cursor");
export const OVERFLOW = NAMES.indexOf("overflow-y");
export const CONTENT_VISIBILITY = NAMES.indexOf("content-visibility");
export const POSITION = NAMES.indexOf("position");
const BEFORE = NAMES.indexOf("::before");
const AFTER = NAMES.indexOf("::after");

/** Chrome's tree does not depend on these. The scan's facts do. */
const ONLY_FOR_FACTS = bitsOf("cursor", "overflow-y");
/** These do nothing to an inline box, or else would have made it another kind. */
const ONLY_FOR_BOXES = bitsOf(
  ..."overflow-y content-visibility position float reading-flow reading-order".split(" "),
  ..."::first-letter ::first-line".split(" "),
);
/** These make a block of an inline box. */
const BLOCKIFYING = bitsOf("position", "float");
const ONLY_FOR_LISTS = bitsOf(
  ..."list-style-type counter-reset counter-set counter-increment ::marker".split(" "),
);
const ONLY_FOR_DETAILS = bitsOf("::details-content");
const OF_A_PSEUDO_ELEMENT =
  "display visibility content-visibility float position text-transform white-space-collapse quotes";
const COUNTS = /counters?\(|-quote/;
const SLICE_MS = 6;

/** @type {"off" | "deferred" | "on"} */
let mode = "off";
/** @type {Map<Element, number>} */
let animated = new Map();
/** Those whose first reading has been put off. @type {Entry[]} */
let deferred = [];

/**
 * Prepares for a scan. Returns whether it will take or compare every element's styles.
 * @param {(Document | ShadowRoot)[] | null} roots null where nothing is watched
 * @param {boolean} mayDefer whether to put that off if it is slow
 */
export function beginRestyle(roots, mayDefer) {
  const isQuick = roots !== null && readStyleSheets(roots, countElements());
  mode = !roots ? "off" : isQuick || !mayDefer ? "on" : "deferred";
  animated = roots ? findAnimated(roots) : new Map();
  deferred = [];
  return mode === "on";
}

/**
 * A shadow root that the scan has come upon brings sheets of its own.
 * @param {ShadowRoot} root
 */
export function addRootStyles(root) {
  if (mode === "off") return;
  readStyleSheets([root], countElements());
  for (const [element, mask] of findAnimated([root])) animated.set(element, mask);
}

/**
 * @param {Entry} entry
 * @param {number} aspect
 */
function readPseudoElement(entry, aspect) {
  const style = ((entry.pseudoStyles ??= [])[aspect - BEFORE] ??= getComputedStyle(
    entry.element,
    NAMES[aspect],
  ));
  const content = style.content;
  if (aspect <= AFTER && content === "none") return "";
  entry.counts ||= COUNTS.test(content);
  const names = aspect <= AFTER || entry.tag === "details" ? OF_A_PSEUDO_ELEMENT : "text-transform";
  return content + names.split(" ").map((name) => style.getPropertyValue(name));
}

/**
 * @param {Entry} entry
 * @param {number} aspect
 */
function read(entry, aspect) {
  if (aspect >= BEFORE) return readPseudoElement(entry, aspect);
  const style = (entry.style ??= styleOf(entry.element));
  if (aspect === DISPLAY) return style.display;
  if (aspect === CONTENT_VISIBILITY && isRevealed(entry.element)) return "auto";
  return style.getPropertyValue(NAMES[aspect] ?? "");
}

/**
 * An aspect of an element's style as it is now, for one that this scan has restyled.
 * @param {Entry} entry
 * @param {number} aspect
 */
export function styleValue(entry, aspect) {
  entry.known |= 1 << aspect;
  return (entry.values[aspect] ??= read(entry, aspect));
}

/**
 * Whether a page's own styles may set an aspect on an element.
 * @param {Entry} entry
 * @param {number} aspect
 */
export function maySet(entry, aspect) {
  return mode !== "on" || (maskOf(entry) & (1 << aspect)) !== 0;
}

/**
 * Leaves out of a mask what makes no difference to such a box.
 * @param {Entry} entry
 * @param {number} mask
 */
function narrow({ tag, values }, mask) {
  const display = values[DISPLAY];
  if (display === "none") return 0;
  if (display === "inline" && tag !== "svg") mask &= ~ONLY_FOR_BOXES;
  if (tag !== "ol" && !display?.endsWith("list-item")) mask &= ~ONLY_FOR_LISTS;
  return tag === "details" ? mask : mask & ~ONLY_FOR_DETAILS;
}

/**
 * Reads these aspects again, and returns those that differ or were not known.
 * @param {Entry} entry
 * @param {number} mask
 */
function reread(entry, mask) {
  let changed = 0;
  for (let left = mask; left; left &= left - 1) {
    const aspect = 31 - Math.clz32(left & -left);
    const value = read(entry, aspect);
    // Where no rule gave an element generated content, it had none.
    const before = entry.values[aspect] ?? (aspect >= BEFORE ? "" : undefined);
    if (value !== before) changed |= 1 << aspect;
    entry.values[aspect] = value;
  }
  entry.known |= mask;
  return changed;
}

/**
 * Brings an element's styles up to date, after its parent's, and notes what Chrome must be asked.
 * @param {Entry} entry
 */
export function restyle(entry) {
  const isNew = entry.known === 0;
  const isInherited = entry.parent !== null && entry.parent.passesChange;
  const isOutdated = entry.isOutdated || isInherited;
  entry.isOutdated = false;
  entry.passesChange = isInherited || entry.isRedefined;
  entry.isRedefined = false;
  if (isOutdated) entry.rendered = false;
  if (mode === "deferred") deferred.push(entry);
  if (mode !== "on") return void reread(entry, 1 << DISPLAY);

  if (animated.size) entry.mask |= animated.get(entry.element) ?? 0;
  let mask = maskOf(entry) | (isOutdated ? entry.known : 0);
  // Chrome's own sheet hides boxes by their state, and an extension's by rules that we cannot read.
  if (isNew || !entry.flows || mask & BLOCKIFYING) mask |= 1 << DISPLAY;
  if (!mask) return;
  const wasListItem = entry.values[DISPLAY] === "list-item";
  let changed = reread(entry, mask & (1 << DISPLAY));
  const rest = narrow(entry, (changed ? mask | entry.known : mask) & ~(1 << DISPLAY));
  changed |= reread(entry, rest);
  if (isNew || !changed) return;
  entry.passesChange = true;
  entry.rendered = false;
  if (changed & ~ONLY_FOR_FACTS) noteElement(entry.element, wasListItem);
}

/** Takes some of the styles that the latest scan put off. Returns whether that was the last. */
export function readDeferredStyles() {
  const end = performance.now() + SLICE_MS;
  for (let entry; performance.now() < end && (entry = deferred.pop());)
    reread(entry, narrow(entry, ALL_ASPECTS));
  return deferred.length === 0;
}
