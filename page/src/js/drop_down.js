// Finds the options of a drop-down that a page has built itself.

import {
  attribute,
  collapseSpace,
  drawnChildren,
  is,
  styleOf,
  visibleText,
  withNodes,
} from "../../../snapshot/src/js/dom.js";
import { queryAll } from "../../../snapshot/src/js/selectors.js";
import { textMatcher } from "../../../snapshot/src/js/text_match.js";
import { fieldOf, hasFocus, heldValue } from "./fields.js";
import { controlOf, holds, lineage, rootOf } from "./relations.js";
import { widgetBoxes } from "./widget.js";

const DROP_DOWN =
  "[role=combobox], [role=listbox], [aria-haspopup=listbox], [aria-haspopup=menu], [aria-haspopup=true]";
const POPUP = "[role=listbox], [role=menu], [role=tree]";
const OPTION = "[role=option], [role^=menuitem], [role=treeitem]";
const CHOSEN = "[aria-selected=true], [aria-checked=true], [class*=option-selected]";
const OPENS_MORE = "[aria-haspopup]:not([aria-haspopup=false])";
const MAX_LABEL_LENGTH = 300;
const MAX_OFFERED = 30;
const MAX_SCROLL_MS = 2000;

/**
 * The drop-down that is being worked.
 * @typedef {object} Session
 * @property {Element} control
 * @property {Element[]} strangers the lists that were showing before it was opened
 * @property {string} shownBefore
 * @property {{option: Element, label: string}[]} found
 */

/** @type {WeakMap<Node, Session>} */
const sessions = new WeakMap();

/** @param {Element} element */
function hasRoom(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && element.checkVisibility({ visibilityProperty: true });
}

function visiblePopups() {
  return (queryAll(document, POPUP, "known") ?? []).filter(hasRoom);
}

/** @param {Element} control */
function isExpanded(control) {
  const owner = lineage(control)
    .slice(0, 3)
    .find((part) => is(part, "[aria-expanded]"));
  return owner ? attribute(owner, "aria-expanded") === "true" : undefined;
}

/** @param {Session} session */
function popupOf({ control, strangers }) {
  if (is(control, "[role=listbox]")) return control;
  if (isExpanded(control) === false) return undefined;
  const owners = [control, fieldOf(control), control.parentElement ?? control];
  const ids = owners.flatMap((owner) =>
    `${attribute(owner, "aria-controls")} ${attribute(owner, "aria-owns")}`.split(/\s+/),
  );
  const named = ids.map((id) => rootOf(control).getElementById(id));
  // A list may be there only for screen readers, beside the one that is drawn.
  const drawn = [...(control.ariaControlsElements ?? []), ...named]
    .filter((list) => list?.checkVisibility())
    .map((list) => lineage(list).slice(0, 3).find(hasRoom))
    .find((list) => list && !holds(list, control));
  return drawn ?? visiblePopups().findLast((list) => !strangers.includes(list));
}

/** @param {Element} element */
function labelOfOption(element) {
  return visibleText(element, MAX_LABEL_LENGTH) || collapseSpace(attribute(element, "aria-label"));
}

/**
 * @param {Element} element
 * @returns {Element[]}
 */
function drawnInside(element) {
  const children = drawnChildren(element).filter((child) => child instanceof Element);
  return children.flatMap((child) => [child, ...drawnInside(child)]);
}

/**
 * A popup's options. Where none has the role, each element with a text of its own is one.
 * @param {Element | undefined} popup
 */
function optionsIn(popup) {
  const drawn = popup ? drawnInside(popup).filter(hasRoom) : [];
  const options = drawn.filter((element) => is(element, OPTION));
  if (options.length) return options;
  const isText = (/** @type {Node} */ child) => child instanceof Text && /\S/.test(child.data);
  const speaking = drawn.filter((element) => drawnChildren(element).some(isText));
  const blockOf = (/** @type {Element} */ element) =>
    lineage(element).find((part) => styleOf(part).display !== "inline") ?? element;
  return [...new Set(speaking.map(blockOf))];
}

/**
 * @param {Element[]} options
 * @param {string} wanted a label or a value
 */
function matching(options, wanted) {
  const isExact = textMatcher(wanted, "exact");
  const isWhole = textMatcher(wanted, "whole");
  /** @type {((option: Element) => boolean)[]} */
  const tests = [
    (option) => isExact(labelOfOption(option)),
    (option) => [attribute(option, "value"), attribute(option, "data-value")].includes(wanted),
    (option) => isWhole(labelOfOption(option)) || isWhole(attribute(option, "aria-label")),
    // Its title, where a description or a flag stands beside that.
    (option) =>
      drawnInside(option).some(
        (part) => !is(part, "b, mark, strong, em") && isWhole(labelOfOption(part)),
      ),
  ];
  for (const test of tests) {
    const found = options.filter(test);
    if (found.length) return found;
  }
  return [];
}

/** @param {Element} option */
function isChosen(option) {
  return is(option, CHOSEN) || (!is(option, OPTION) && is(option.parentElement, CHOSEN));
}

/**
 * What a drop-down shows as its value.
 * @param {Element} control
 */
function shownBy(control) {
  if (is(control, "[role=listbox]"))
    return optionsIn(control).filter(isChosen).map(labelOfOption).join(", ");
  const field = fieldOf(control);
  const isInput = field instanceof HTMLInputElement;
  const withoutList = (/** @type {Element} */ part) =>
    is(part, `${POPUP}, label`) ? "" : undefined;
  const faces = isInput ? lineage(field).slice(1, 6) : [control];
  const isSmall = (/** @type {Element} */ face) =>
    face === control ||
    widgetBoxes(field).includes(face) ||
    !face.querySelector("label, input ~ input, button");
  const texts = faces
    .filter(isSmall)
    .map((face) => visibleText(face, MAX_LABEL_LENGTH * 10, withoutList));
  return (isInput && heldValue(field)) || texts.find(Boolean) || "";
}

/**
 * Begins to work the drop-down that a node stands for. Its node is what opens it.
 * @param {Node} node
 */
export function beginDropDown(node) {
  const own = controlOf(node);
  const inside = queryAll(own, DROP_DOWN, "known")?.filter((one) => !is(one, "[role=listbox]"));
  const control = own.closest(DROP_DOWN) ?? (inside?.length === 1 ? inside[0] : undefined);
  if (!control) return withNodes(null, []);
  const strangers = isExpanded(control) ? [] : visiblePopups();
  sessions.set(control, { control, strangers, shownBefore: shownBy(control), found: [] });
  return withNodes(null, [control]);
}

/** @param {Node} node */
function sessionOf(node) {
  return /** @type {Session} */ (sessions.get(node));
}

/**
 * The field that filters the options, if it has the focus.
 * @param {Session} session
 */
function filterOf(session) {
  const popup = popupOf(session);
  const beside = popup?.parentElement?.parentElement?.querySelectorAll("input") ?? [];
  const fields = [fieldOf(session.control), ...beside];
  return fields.find(
    (field) => is(field, "input:read-write, textarea:read-write") && hasFocus(field),
  );
}

/** @param {Node} node */
export function dropDownState(node) {
  const session = sessionOf(node);
  const { control } = session;
  const isList = is(control, "[role=listbox]");
  const isOpen = isList || (isExpanded(control) ?? popupOf(session) !== undefined);
  return { isOpen, staysOpen: isList || isExpanded(control) === undefined };
}

/**
 * Selects the text of the field that filters the options, and returns it. Null if there is none.
 * @param {Node} node
 */
export function selectFilter(node) {
  const filter = /** @type {HTMLInputElement | undefined} */ (filterOf(sessionOf(node)));
  filter?.select();
  return filter?.value ?? null;
}

/**
 * The options that match, with what there is to choose from.
 * @param {Node} node
 * @param {string} wanted
 */
export function findOption(node, wanted) {
  const session = sessionOf(node);
  const options = optionsIn(popupOf(session));
  const found = matching(options, wanted);
  const label = found[0] ? labelOfOption(found[0]) : "";
  if (found[0]) session.found.push({ option: found[0], label });
  const isDone = found.some(isChosen) && session.shownBefore.includes(label);
  return withNodes({ offered: options.slice(0, MAX_OFFERED).map(labelOfOption), isDone }, found);
}

/**
 * Goes through a list that draws only the options in sight.
 * @param {Node} node
 * @param {string} wanted
 */
export async function scrollToOption(node, wanted) {
  const session = sessionOf(node);
  const [first] = optionsIn(popupOf(session));
  const overflows = (/** @type {Element} */ box) =>
    box.scrollHeight > box.clientHeight + 1 && /auto|scroll|hidden/.test(styleOf(box).overflowY);
  const scroller = lineage(first ?? null)
    .slice(1, 7)
    .find(overflows);
  if (!scroller || (holds(scroller, session.control) && scroller !== session.control)) return;
  const deadline = performance.now() + MAX_SCROLL_MS;
  for (let top = 0; top < scroller.scrollHeight && performance.now() < deadline;) {
    scroller.scrollTo({ top, behavior: "instant" });
    top += Math.max(scroller.clientHeight, 1);
    for (let frames = 0; frames < 2; frames++) await new Promise(requestAnimationFrame);
    if (matching(optionsIn(popupOf(session)), wanted).length) return;
  }
}

/**
 * In a list that takes several, the first option that is chosen though it was not asked for.
 * @param {Node} node
 */
export function findUnwantedOption(node) {
  const session = sessionOf(node);
  const chosen = optionsIn(popupOf(session)).filter(isChosen);
  const isWanted = (/** @type {Element} */ option) =>
    session.found.some(({ label }) => label === labelOfOption(option));
  const unwanted = chosen.some(isWanted) ? chosen.filter((option) => !isWanted(option)) : [];
  return withNodes(null, unwanted.slice(0, 1));
}

/**
 * Null if the page has removed the drop-down.
 * @param {Node} node
 */
export function readDropDown(node) {
  const { control, found, shownBefore } = sessionOf(node);
  if (!control.isConnected) return null;
  const shown = shownBy(control);
  if (found.some(({ option }) => is(option, OPENS_MORE)))
    return { shown, isShown: false, isTaken: false };
  // A menu's command leaves nothing to show.
  const isShown = found.every(
    ({ option, label }) => is(option, "[role=menuitem]") || textMatcher(label, "part")(shown),
  );
  // It may show a code or a count.
  const isMarked = found.every(({ option }) => option.isConnected && isChosen(option));
  return { shown, isShown, isTaken: isShown || isMarked || shown !== shownBefore };
}
