// Walks what is drawn, and gathers what Chrome's tree does not tell of it.

import {
  examine,
  examineControl,
  isEntryIcon,
  isMenuEntry,
  isUnnamedPicture,
  scrolls,
} from "./abilities.js";
import { createRegionReader } from "./aria_hidden.js";
import { addRoot } from "./change_log.js";
import {
  ARIA_HIDDEN,
  attribute,
  drawnLineage,
  findFocused,
  is,
  isField,
  isRendered,
  visibleText,
} from "./dom.js";
import { sortRows } from "./drawn_order.js";
import { hintOf } from "./hints.js";
import { currentListeners } from "./listeners.js";
import { findReusedControls } from "./row_reuse.js";
import { childEntries, entryOf } from "./scan_cache.js";
import { createSeamFinder } from "./seams.js";
import { statesOf } from "./states.js";
import {
  CONTENT_VISIBILITY,
  CURSOR,
  DISPLAY,
  OVERFLOW,
  POSITION,
  addRootStyles,
  maySet,
  restyle,
  styleValue,
} from "./style_watch.js";

/** @import { Entry, Leaf } from "./scan_cache.js" */

/**
 * `tree/dom_facts.rs` describes the fields.
 * @typedef {object} DomFacts
 * @property {boolean} [clickable]
 * @property {boolean} [draggable]
 * @property {boolean} [droppable]
 * @property {boolean} [scrollable]
 * @property {boolean} [canvas]
 * @property {boolean} [picture]
 * @property {boolean} [editable]
 * @property {boolean} [inline]
 * @property {boolean} [codeBlock]
 * @property {{type: string, checked: boolean, mixed: boolean, disabled: boolean}} [control]
 * @property {{shown: string, digest: number}} [label]
 * @property {string} [hint]
 * @property {string} [spacedName]
 * @property {import("./seams.js").Seam} [seam]
 * @property {import("./states.js").States} [states]
 * @property {import("./stand_ins.js").StandIn[]} [standIns]
 * @property {Node[]} [rows]
 * @property {number} [rowReuses]
 */

/** @typedef {ReturnType<typeof createWalk>} Walk */

const MAX_NAME_LENGTH = 1000;
const GRAB_CURSOR = /^(grab|grabbing|move|all-scroll)$/;

// What lies around an element.
const IN_POINTER = 1;
const IN_GRAB = 2;
const IN_CONTROL = 4;
/** A tab or tree item, whose icons may do something else than it does. */
const IN_ENTRY = 8;
const IN_PRE = 16;
/** An `aria-hidden` region that is shown, for which Chrome has no nodes. */
const STANDS_IN = 32;
/** One that is not shown. */
const LEFT_OUT = 64;
const INERT = 128;
const OUT_OF_REACH = LEFT_OUT | INERT;

function createWalk() {
  return {
    /** @type {Map<Node, DomFacts>} */
    found: new Map(),
    /** @type {Set<Element>} */
    items: new Set(),
    /** @type {Map<Element, boolean>} */
    partlyDrawnGrids: new Map(),
    /** The elements that have a seam inside. @type {Set<Element>} */
    withSeams: new Set(),
    /** Those that another element may name. @type {Element[]} */
    labelled: [],
    /** All that can be acted on. @type {Entry[]} */
    controls: [],
    /** @type {Element[]} */
    lazyElements: [],
    /** Those for which Chrome's node may change though they have not. @type {Entry[]} */
    volatile: [],
    modal: /** @type {Element | null} */ (null),
    listeners: currentListeners(),
    seams: createSeamFinder(),
    readRegion: createRegionReader(),
  };
}

/**
 * @param {Walk} walk
 * @param {Node} node
 * @param {DomFacts | undefined} facts
 */
function add({ found }, node, facts) {
  if (facts) found.set(node, { ...found.get(node), ...facts });
}

/**
 * Returns the facts in document order.
 * @param {Set<Node> | null} only
 */
export function findFacts(only) {
  const walk = createWalk();
  /** @type {(Entry | Leaf)[]} */
  const stack = document.documentElement ? [entryOf(document.documentElement, null)] : [];
  for (let entry; (entry = stack.pop());) {
    if (entry.element === null) {
      visitLeaf(walk, entry);
      continue;
    }
    if (only && !only.has(entry.element)) continue;
    if (!enter(walk, entry)) continue;
    const children = childrenAsDrawn(walk, entry);
    if (entry.root && addRoot(entry.root)) addRootStyles(entry.root);
    if (entry.tag === "select") restyleOptions(entry);
    else if (entry.tag !== "textarea") for (const child of children) stack.push(child);
  }
  addSpacedNames(walk);
  addActiveDescendant(walk);
  for (const { element, count } of findReusedControls(walk.controls))
    add(walk, element, { rowReuses: count });
  const { found, volatile, lazyElements, modal } = walk;
  for (const node of modal ? found.keys() : []) {
    if (modal && !drawnLineage(node).includes(modal)) found.delete(node);
  }
  return { found, volatile, lazyElements };
}

/**
 * A drop-down's options are not drawn, but a style can still take one out of Chrome's tree.
 * @param {Entry} select
 */
function restyleOptions(select) {
  const queue = [select];
  for (const parent of queue) {
    for (const child of childEntries(parent)) {
      if (child.element === null) continue;
      restyle(child);
      queue.push(child);
    }
  }
}

/**
 * @param {Walk} walk
 * @param {Leaf} leaf
 */
function visitLeaf(walk, leaf) {
  const { context } = leaf.parent;
  if (context & OUT_OF_REACH) return;
  const seam = walk.seams.passLeaf(leaf, (context & IN_PRE) > 0, !(context & STANDS_IN));
  if (!seam) return;
  add(walk, leaf.node, { seam });
  /** @type {Entry | null} */
  let holder = leaf.parent;
  for (; holder && !walk.withSeams.has(holder.element); holder = holder.parent)
    walk.withSeams.add(holder.element);
}

/**
 * Examines an element, and says whether its children are drawn.
 * @param {Walk} walk
 * @param {Entry} entry
 */
function enter(walk, entry) {
  const { element, tag, flows, parent } = entry;
  restyle(entry);
  const display = styleValue(entry, DISPLAY);
  if (entry.volatility || entry.counts || tag === "canvas") walk.volatile.push(entry);
  if (display === "none" || (!flows && !(entry.rendered ||= isRendered(element)))) {
    walk.seams.passUnread(false);
    return false;
  }
  const isInline = display === "inline" || display === "contents";
  const isBlock = !isInline && !/^(inline|ruby|math$|-webkit-inline)/.test(display);
  entry.box = isInline ? (parent?.box ?? null) : entry;
  entry.block = isBlock ? entry : (parent?.block ?? null);
  walk.seams.passElement(entry);
  if (!flows && styleValue(entry, CONTENT_VISIBILITY) === "auto") walk.lazyElements.push(element);
  if (tag === "dialog" && is(element, ":modal")) walk.modal = element;

  let context = parent?.context ?? 0;
  const wasInReach = !(context & OUT_OF_REACH);
  if (entry.inert) context |= INERT;
  // The element itself is examined all the same, because an icon is often hidden like this.
  const isExamined = !(context & OUT_OF_REACH) && tag !== "html";
  if (entry.ariaHidden && !(context & INERT)) {
    const standIns = walk.readRegion(element) ?? undefined;
    add(walk, element, standIns && { standIns });
    context = standIns ? (context | STANDS_IN) & ~LEFT_OUT : context | LEFT_OUT;
  }
  if (wasInReach && context & OUT_OF_REACH) walk.seams.passUnread(true);
  if (isExamined) context = addFacts(walk, entry, context);
  entry.context = context;
  return true;
}

/**
 * Returns the context for the element's children.
 * @param {Walk} walk
 * @param {Entry} entry
 * @param {number} context
 */
function addFacts(walk, entry, context) {
  const { element, tag, flows, role, isControl } = entry;
  const { items, listeners } = walk;
  const listens = (listeners.size && listeners.get(element)) || 0;
  const cursor = isControl || context & IN_CONTROL ? "" : styleValue(entry, CURSOR);
  const isPointer = cursor === "pointer";
  const isGrab = cursor !== "auto" && GRAB_CURSOR.test(cursor);
  const isIcon = !isControl && (context & IN_ENTRY) > 0 && isEntryIcon(entry, listens);

  if (isControl) {
    walk.controls.push(entry);
    if (listens || !entry.speaks) add(walk, element, examineControl(entry, listens));
  } else {
    const looksClickable =
      isPointer &&
      (!(context & IN_POINTER) || /cursor:\s*pointer/.test(attribute(element, "style") ?? ""));
    const looksDraggable = isGrab && !(context & IN_GRAB) && tag !== "body";
    const scrollable = !flows && styleValue(entry, OVERFLOW) !== "visible" && scrolls(element);
    const isEntry = isIcon || isMenuEntry(entry);
    const isNotable = looksClickable || looksDraggable || scrollable || isEntry || entry.special;
    if (
      listens ||
      isNotable ||
      tag === "label" ||
      tag === "canvas" ||
      (items.size && items.has(element))
    ) {
      const signs = { listens, looksClickable, looksDraggable, scrollable, isEntry };
      const facts = examine(entry, signs, items);
      add(walk, element, facts);
      if (facts?.clickable || facts?.draggable || facts?.control || facts?.editable)
        walk.controls.push(entry);
    }
  }
  if (entry.hasStates) {
    const states = statesOf(element, walk.partlyDrawnGrids);
    add(walk, element, states && { states });
    walk.labelled.push(element);
  }
  const mayBePicture = (tag === "img" || tag === "svg" || role === "img") && !entry.ariaHidden;
  if (mayBePicture && !(context & IN_CONTROL) && isUnnamedPicture(element))
    add(walk, element, { picture: true, hint: hintOf(element) });
  if (tag === "pre") add(walk, element, { codeBlock: true });

  const isLabel = tag === "label" && element instanceof HTMLLabelElement && element.control;
  let inner = context & ~(IN_POINTER | IN_GRAB);
  if (isControl || isLabel || isIcon) inner = (inner | IN_CONTROL) & ~IN_ENTRY;
  if (role === "tab" || role === "treeitem") inner |= IN_ENTRY;
  if (isPointer) inner |= IN_POINTER;
  if (isGrab) inner |= IN_GRAB;
  if (tag === "pre") inner |= IN_PRE;
  return inner;
}

/**
 * The children, last first.
 * @param {Walk} walk
 * @param {Entry} entry
 */
function childrenAsDrawn(walk, entry) {
  const children = childEntries(entry);
  if (entry.flows || children.length < 2 || entry.context & OUT_OF_REACH) return children;
  if (!children.some((child) => child.element && maySet(child, POSITION))) return children;
  const sorted = sortRows(children.toReversed(), (child) => child.element);
  if (!sorted) return children;
  add(walk, entry.element, { rows: sorted.flatMap((child) => child.element ?? []) });
  return sorted.reverse();
}

/**
 * Chrome leaves the same spaces out of a name that it takes from a label.
 * @param {Walk} walk
 */
function addSpacedNames(walk) {
  const unread = (/** @type {Element} */ element) => (is(element, ARIA_HIDDEN) ? "" : undefined);
  const isApart = (/** @type {Text} */ text) => (walk.found.get(text)?.seam ?? "none") !== "none";
  for (const element of walk.withSeams.size ? walk.labelled : []) {
    const field = /** @type {HTMLInputElement} */ (element);
    const labels = element.ariaLabelledByElements?.length
      ? element.ariaLabelledByElements
      : [...((isField(element) && field.labels) || [])];
    if (!labels.some((label) => walk.withSeams.has(label))) continue;
    const texts = labels.map((label) => visibleText(label, MAX_NAME_LENGTH, unread, isApart));
    add(walk, element, { spacedName: texts.join(" ") });
  }
}

/** @param {Walk} walk */
function addActiveDescendant(walk) {
  const active = findFocused()?.ariaActiveDescendantElement;
  if (!active || !isRendered(active)) return;
  add(walk, active, { states: { ...walk.found.get(active)?.states, activeDescendant: true } });
}
