// Finds what can be acted on though its role does not say so.

import { watchDisplay } from "./change_log.js";
import {
  INLINE_TAGS,
  attribute,
  collapseSpace,
  drawnChildren,
  drawnParent,
  firstChild,
  is,
  isRendered,
  localName,
  styleOf,
} from "./dom.js";
import { hintOf } from "./hints.js";
import { isLazy } from "./lazy_content.js";
import { CLICK_LISTENER, DROP_LISTENER, currentListeners } from "./listeners.js";
import { childEntries, entryOf } from "./scan_cache.js";

/** @import { Entry } from "./scan_cache.js" */

/**
 * @typedef {object} DomFacts
 * @property {boolean} [clickable]
 * @property {boolean} [draggable]
 * @property {boolean} [droppable]
 * @property {boolean} [scrollable]
 * @property {boolean} [canvas]
 * @property {boolean} [editable]
 * @property {boolean} [inline]
 * @property {{type: string, checked: boolean, mixed: boolean, disabled: boolean}} [control]
 * @property {string} [label]
 * @property {string} [hint]
 */

const CONTROLS = "a[href], button, input, select, textarea";
const ITEM_TAGS = new Set(["li", "tr", "td", "dd"]);
/** With more elements than this inside, a listener is taken to serve its descendants. */
const MAX_CLICKABLE_SIZE = 150;
const FEW_CHILDREN = 3;
const MAX_LABEL_LENGTH = 200;
const IN_POINTER = 1;
const IN_CONTROL = 2;
const OUT_OF_REACH = 4;

/** @param {Element} element */
function labelOf(element) {
  const text = collapseSpace(element.textContent);
  return text.length > MAX_LABEL_LENGTH ? "" : text;
}

/**
 * What Rust checks a ref against.
 * @param {Node} node
 */
export function inspect(node) {
  const connected = node.isConnected && node.ownerDocument === document;
  return { connected, label: node instanceof Element ? labelOf(node) : "" };
}

/**
 * The like children of an element whose one listener or cursor serves them all.
 * @param {Element} container
 * @param {boolean} looksClickable
 */
function itemsOf(container, looksClickable) {
  const items = [];
  const queue = ITEM_TAGS.has(container.localName) || is(container, "a, [role]") ? [] : [container];
  for (const parent of queue) {
    const children = drawnChildren(parent).filter((child) => child instanceof Element);
    const first = children[0];
    if (!first) continue;
    const className = (/** @type {Element} */ child) =>
      attribute(child, "class")?.split(" ")[0] ?? "";
    const carriesData = (/** @type {Element} */ child) =>
      child.getAttributeNames().some((name) => /^data-(?!v-)/.test(name));
    const alike =
      children.length > 1 && children.every((child) => child.localName === first.localName);
    const sameClass = alike && children.every((child) => className(child) === className(first));
    const isList =
      alike &&
      (ITEM_TAGS.has(first.localName) ||
        children.every(carriesData) ||
        (sameClass && (!looksClickable || (children.length > 2 && className(first) !== ""))));
    if (isList && first.localName !== "tr") {
      items.push(
        ...children.filter((child) => !is(child, CONTROLS) && !child.querySelector(CONTROLS)),
      );
    } else if (isList && looksClickable) {
      items.push(...children);
    } else if (children.length === 1 || /^t(able|head|body)$/.test(parent.localName)) {
      queue.push(...children);
    }
  }
  return items;
}

/**
 * @param {Element} element
 * @returns {DomFacts["control"]}
 */
function hiddenControlOf(element) {
  const control = element instanceof HTMLLabelElement ? element.control : null;
  if (!(control instanceof HTMLInputElement) || !/^(checkbox|radio|file)$/.test(control.type))
    return undefined;
  if (control.checkVisibility({ visibilityProperty: true }) && control.ariaHidden !== "true")
    return undefined;
  const { type, checked, indeterminate } = control;
  return {
    type,
    checked,
    mixed: indeterminate && type === "checkbox",
    disabled: is(control, ":disabled"),
  };
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function scrolls(element, style) {
  const overflowY = style.overflowY;
  if (overflowY === "visible" || element === document.scrollingElement) return false;
  return (
    (/auto|scroll/.test(overflowY) && element.scrollHeight > element.clientHeight + 1) ||
    (/auto|scroll/.test(style.overflowX) && element.scrollWidth > element.clientWidth + 1)
  );
}

/**
 * Walks what is drawn, and returns the facts in document order.
 * @param {Set<Node> | null} only
 */
export function findFacts(only) {
  /** @type {Map<Element, DomFacts>} */
  const found = new Map();
  /** @type {Set<Element>} */
  const items = new Set();
  /** @type {ShadowRoot[]} */
  const roots = [];
  /** @type {Element | null} */
  let modal = null;
  const stack = document.documentElement ? [entryOf(document.documentElement, null)] : [];
  const contexts = [0];
  let count = 0;
  /** @type {Element[]} */
  const lazyElements = [];
  const listeners = currentListeners();

  for (let entry; (entry = stack.pop()); count++) {
    let context = contexts.pop() ?? 0;
    const { element, tag, flows, special, isControl } = entry;
    if (only && !only.has(element)) continue;
    if (!flows) watchDisplay(element, (entry.style ??= styleOf(element)).display);
    // Walking on into a small part that has been hidden costs less than asking each time.
    const mayBeHidden =
      !flows && (!entry.rendered || !entry.children || entry.children.length > FEW_CHILDREN);
    if (mayBeHidden && !(entry.rendered = isRendered(element))) continue;
    const style =
      flows && (isControl || context & IN_CONTROL) ? null : (entry.style ??= styleOf(element));
    if (!flows && isLazy(element, style)) lazyElements.push(element);
    if (tag === "dialog" && is(element, ":modal")) modal = element;
    if (entry.inert) context |= OUT_OF_REACH;

    const pointer =
      !isControl && !(context & IN_CONTROL) && tag !== "html" && style?.cursor === "pointer";
    if (!(context & OUT_OF_REACH) && tag !== "html") {
      const listens = (listeners.size && listeners.get(element)) || 0;
      const looksClickable =
        pointer &&
        (!(context & IN_POINTER) || /cursor:\s*pointer/.test(attribute(element, "style") ?? ""));
      const scrollable = !flows && !isControl && !!style && scrolls(element, style);
      const stands =
        looksClickable ||
        scrollable ||
        tag === "label" ||
        tag === "canvas" ||
        (items.size && items.has(element));
      if (listens || (isControl ? !entry.speaks : special || stands)) {
        const facts = isControl
          ? examineControl(entry, listens)
          : examine(element, { listens, looksClickable, scrollable }, items);
        if (facts) found.set(element, facts);
      }
    }

    if (isControl || (tag === "label" && element instanceof HTMLLabelElement && element.control))
      context |= IN_CONTROL;
    context = pointer ? context | IN_POINTER : context & ~IN_POINTER;
    // An icon is often hidden from screen readers; a whole hidden region is out of use.
    if (entry.ariaHidden) context |= OUT_OF_REACH;
    for (const child of tag === "select" ? [] : childEntries(entry))
      contexts[stack.push(child) - 1] = context;
    if (entry.root) roots.push(entry.root);
  }

  for (const element of modal ? found.keys() : []) {
    /** @type {Node | null} */
    let ancestor = element;
    while (ancestor && ancestor !== modal) ancestor = drawnParent(ancestor);
    if (!ancestor) found.delete(element);
  }
  return { found, roots, count, lazyElements };
}

/**
 * @param {Element} element
 * @param {number} listens
 */
function dragFacts(element, listens) {
  const droppable = (listens & DROP_LISTENER) > 0 && element !== document.body;
  return {
    draggable: attribute(element, "draggable") === "true" || undefined,
    droppable: droppable || undefined,
  };
}

/**
 * @param {Entry} entry
 * @param {number} listens
 * @returns {DomFacts | undefined}
 */
function examineControl(entry, listens) {
  const { element, tag } = entry;
  const { draggable, droppable } = dragFacts(element, listens);
  const speaks =
    tag === "input" ||
    tag === "select" ||
    tag === "textarea" ||
    /\S/.test(element.textContent ?? "");
  const format =
    element instanceof HTMLInputElement
      ? element.type.match(/^(date|time|datetime-local|month|week|color|password)$/)?.[0]
      : undefined;
  entry.speaks = speaks && !draggable && !format;
  const hint = speaks ? format : hintOf(element);
  return hint || draggable || droppable ? { hint, draggable, droppable } : undefined;
}

/**
 * @param {Element} element
 * @param {{listens: number, looksClickable: boolean, scrollable: boolean}} signs
 * @param {Set<Element>} items
 * @returns {DomFacts | undefined}
 */
function examine(element, { listens, looksClickable, scrollable }, items) {
  const tag = localName(element);
  const { draggable, droppable } = dragFacts(element, listens);
  const control = hiddenControlOf(element);
  const labelsControl = element instanceof HTMLLabelElement && element.control;
  const reacts = (looksClickable || listens & CLICK_LISTENER) && !labelsControl && tag !== "body";
  if (reacts) for (const item of itemsOf(element, looksClickable)) items.add(item);
  const isSmall = () => element.getElementsByTagName("*").length <= MAX_CLICKABLE_SIZE;
  const focusable = parseInt(attribute(element, "tabindex") ?? "") >= 0 && !scrollable;
  const clickable = ((reacts || focusable || items.has(element)) && isSmall()) || undefined;
  const canvas = tag === "canvas" || undefined;
  const editable =
    (element instanceof HTMLElement &&
      element.isContentEditable &&
      !element.parentElement?.isContentEditable) ||
    undefined;
  if (!(clickable || draggable || droppable || scrollable || canvas || editable || control)) {
    const flows =
      INLINE_TAGS.has(tag) && firstChild(element) && styleOf(element).display === "inline";
    return flows ? { inline: true } : undefined;
  }

  const { width, height } = element.getBoundingClientRect();
  const occupies = (width > 0 && height > 0) || labelOf(element) !== "";
  const shown =
    element.checkVisibility({ visibilityProperty: true }) ||
    styleOf(element).display === "contents";
  if (!occupies || !shown) return undefined;
  const label = (clickable || draggable || control) && !editable ? labelOf(element) : undefined;
  const hint = /[\p{L}\p{N}]/u.test(element.textContent ?? "") ? undefined : hintOf(element);
  return { clickable, draggable, droppable, scrollable, canvas, editable, control, label, hint };
}
