// Finds what can be acted on though its role does not say so.

import {
  CONTROLS,
  INLINE_TAGS,
  attribute,
  drawnChildren,
  firstChild,
  hasWords,
  is,
  isVisible,
  styleOf,
  visibleText,
} from "./dom.js";
import { hintOf } from "./hints.js";
import { labelOf } from "./identity.js";
import { CLICK_LISTENER, DROP_LISTENER } from "./listeners.js";

/** @import { DomFacts } from "./dom_facts.js" */
/** @import { Entry } from "./scan_cache.js" */

/**
 * What the scan noticed of an element on its way.
 * @typedef {object} Signs
 * @property {number} listens
 * @property {boolean} looksClickable
 * @property {boolean} looksDraggable
 * @property {boolean} scrollable
 * @property {boolean} isEntry whether it is an entry of a menu, or an icon that acts on an entry
 */

const ITEM_TAGS = new Set(["li", "tr", "td", "dd"]);
/** With more elements than this inside, a listener is taken to serve its descendants. */
const MAX_CLICKABLE_SIZE = 150;
const MAX_ICON_PIXELS = 48;
const MIN_PICTURE_SIDE = 24;
const MIN_PICTURE_AREA = 60 * 60;
const ARIA_CONTROLS = "[role=button], [role^=menuitem], [role=option], [role=tab], [role=treeitem]";
const CLOSES = /close|remove|delete|dismiss/i;
const EXPANDS = /expand|collaps|toggle|switcher|twist|chevron|caret|arrow|disclosure/i;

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

/** @param {Element} element */
export function scrolls(element) {
  const style = styleOf(element);
  const overflowY = style.overflowY;
  if (element === document.scrollingElement) return false;
  return (
    (/auto|scroll/.test(overflowY) && element.scrollHeight > element.clientHeight + 1) ||
    (/auto|scroll/.test(style.overflowX) && element.scrollWidth > element.clientWidth + 1)
  );
}

/** @param {Element} element */
function showsWords(element) {
  return hasWords(visibleText(element, 100));
}

/** @param {Element} element */
function isSeparator(element) {
  const naming = `${attribute(element, "class")} ${attribute(element, "data-type")}`;
  if (is(element, "[role=separator][tabindex='0'], [role=separator][aria-valuenow]")) return false;
  return (
    is(element, "hr, [role=separator], :has(> hr:only-child)") ||
    (/separator|divider/i.test(naming) && !hasWords(element.textContent))
  );
}

/**
 * Whether a child of a menu is one of its entries, though it lacks their role.
 * @param {Entry} entry
 */
export function isMenuEntry({ element, parent, role }) {
  if (role || !parent || !/^(menu|menubar|tablist|listbox)$/.test(parent.role)) return false;
  if (element.querySelector(`${CONTROLS}, [role]`) || !hasWords(element.textContent)) return false;
  const className = (/** @type {Element} */ one) => attribute(one, "class")?.split(" ")[0];
  const isAlike = (/** @type {Element} */ other) =>
    is(other, "[role^=menuitem], [role=tab], [role=option]") &&
    className(other) !== undefined &&
    className(other) === className(element);
  return is(element, "[aria-haspopup]") || [...parent.element.children].some(isAlike);
}

/**
 * Whether an element is the icon that closes a tab, or opens a branch of a tree.
 * @param {Entry} entry
 * @param {number} listens
 */
export function isEntryIcon({ element, parent }, listens) {
  let owner = parent;
  while (owner && owner.role !== "tab" && owner.role !== "treeitem") owner = owner.parent;
  if (!owner || showsWords(element) || element.querySelector(CONTROLS)) return false;
  const naming = ["class", "part", "title", "aria-label", "data-icon"]
    .map((name) => attribute(element, name))
    .join(" ");
  const isBranch = owner.role === "treeitem" && is(owner.element, "[aria-expanded]");
  if (!(listens & CLICK_LISTENER || CLOSES.test(naming) || (isBranch && EXPANDS.test(naming))))
    return false;
  const { width, height } = element.getBoundingClientRect();
  return Math.max(width, height) <= MAX_ICON_PIXELS && showsWords(owner.element);
}

/**
 * Whether an element is a sizeable picture that nothing describes. An empty `alt` says that it is
 * only decoration.
 * @param {Element} element
 */
export function isUnnamedPicture(element) {
  if (is(element, "[alt], [aria-label], [aria-labelledby], [role=presentation], [role=none]"))
    return false;
  const { width, height } = element.getBoundingClientRect();
  const isSizeable =
    Math.min(width, height) >= MIN_PICTURE_SIDE && width * height >= MIN_PICTURE_AREA;
  return isSizeable && !hasWords(element.textContent) && isVisible(element);
}

/**
 * Whether an element only listens on behalf of the controls in it. One of several alike may be a
 * row that is reused, and so must be known by its text.
 * @param {Element} element
 */
function onlyHoldsControls(element) {
  const isAlike = (/** @type {Element | null} */ other) =>
    other?.localName === element.localName &&
    attribute(other, "class")?.split(" ")[0] === attribute(element, "class")?.split(" ")[0];
  const isRow =
    ITEM_TAGS.has(element.localName) ||
    isAlike(element.previousElementSibling) ||
    isAlike(element.nextElementSibling);
  return !isRow && element.querySelector(`${CONTROLS}, ${ARIA_CONTROLS}`) !== null;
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
export function examineControl(entry, listens) {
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
 * @param {Entry} entry
 * @param {Signs} signs
 * @param {Set<Element>} items those that an ancestor listens for, to which this adds
 * @returns {DomFacts | undefined}
 */
export function examine({ element, tag }, signs, items) {
  const { listens, looksClickable, scrollable, isEntry } = signs;
  const { draggable = signs.looksDraggable || undefined, droppable } = dragFacts(element, listens);
  const control = hiddenControlOf(element);
  const labelsControl = element instanceof HTMLLabelElement && element.control;
  const reacts = (looksClickable || listens & CLICK_LISTENER) && !labelsControl && tag !== "body";
  const ownItems = reacts ? itemsOf(element, looksClickable) : [];
  for (const item of ownItems) items.add(item);
  const isSmall = () => element.getElementsByTagName("*").length <= MAX_CLICKABLE_SIZE;
  const focusable = parseInt(attribute(element, "tabindex") ?? "") >= 0 && !scrollable;
  const isItem = isEntry || items.has(element);
  const clickable =
    ((reacts || focusable || isItem) && isSmall() && !isSeparator(element)) || undefined;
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
  const isWordless = !showsWords(element);
  // The box of a flat SVG line leaves its stroke out.
  const hasArea = element instanceof SVGElement ? width + height > 0 : width * height > 0;
  const occupies = hasArea || /\S/.test(element.textContent);
  if (!occupies || !isVisible(element)) return undefined;
  const isContainer =
    !(looksClickable || isItem || draggable || control) &&
    (ownItems.length > 0 || onlyHoldsControls(element));
  const isKnownByText = (clickable || draggable || control) && !editable && !isContainer;
  const label = isKnownByText ? labelOf(element) : undefined;
  const hint = isWordless ? hintOf(element) : undefined;
  return { clickable, draggable, droppable, scrollable, canvas, editable, control, label, hint };
}
