// Works a drop-down that a page has built itself: finds its list, and reads what it shows.

import {
  attribute,
  drawnLineage,
  is,
  styleOf,
  visibleText,
  withNodes,
} from "../../../../snapshot/src/js/dom.js";
import { queryAll } from "../../../../snapshot/src/js/selectors.js";
import { fieldOf, hasFocus, heldValue } from "./fields.js";
import { hasRoom, isChosen, labelOfOption, matching, optionsIn } from "./options.js";
import { controlOf, holds, rootOf } from "../../../../snapshot/src/js/relations.js";
import { gapBetween, widgetBoxes } from "../../../../snapshot/src/js/widget.js";

const DROP_DOWN =
  "[role=combobox], [role=listbox], [aria-haspopup=listbox], [aria-haspopup=menu], [aria-haspopup=true]";
const POPUP = "[role=listbox], [role=menu], [role=tree]";
const TAKES_SEVERAL = "[aria-multiselectable=true]";
const OPENS_MORE = "[aria-haspopup]:not([aria-haspopup=false])";
/** How far from its drop-down a list may be drawn. */
const MAX_GAP_PX = 40;
const MAX_SHOWN_LENGTH = 3000;
const MAX_OFFERED = 30;
const MAX_SCROLL_MS = 700;

/**
 * The drop-down that is being worked.
 * @typedef {object} Session
 * @property {Element} control
 * @property {Element[]} strangers the lists that were showing before it was opened
 * @property {string} shownBefore
 * @property {boolean} hasOthers whether a list that takes several has shown other chosen options
 * @property {boolean} isFiltered
 * @property {Set<string>} removed the labels that were clicked to take them out
 * @property {number} scrolledTo how far the search of its list has come
 * @property {{option: Element, label: string, wasChosen: boolean}[]} found
 */

/** @type {WeakMap<Node, Session>} */
const sessions = new WeakMap();

function visiblePopups() {
  return (queryAll(document, POPUP, "known") ?? []).filter(hasRoom);
}

/** @param {Element} control */
function isExpanded(control) {
  const saysIt = (/** @type {Element} */ part) =>
    is(part, DROP_DOWN) && is(part, "[aria-expanded]");
  const owner = drawnLineage(control).slice(0, 3).find(saysIt);
  return owner ? attribute(owner, "aria-expanded") === "true" : undefined;
}

/** @param {Element} control */
function isMenuButton(control) {
  return (
    is(control, "[aria-haspopup=menu], [aria-haspopup=true]") && !is(control, "[role=combobox]")
  );
}

/**
 * For a drop-down that was open already, the lists that cannot be told to be its own.
 * @param {Element} control
 */
function listsOfOthers(control) {
  const own = widgetBoxes(control).at(-1) ?? control;
  const mayBeOwn = (/** @type {Element} */ list) =>
    gapBetween(own, list) <= MAX_GAP_PX && is(list, "[role=menu]") === isMenuButton(control);
  const all = visiblePopups();
  const near = all.filter(mayBeOwn);
  return all.filter((list) => near.length > 1 || list !== near[0]);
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
    .map((list) => drawnLineage(list).slice(0, 3).find(hasRoom))
    .find((list) => list && !holds(list, control));
  return drawn ?? visiblePopups().findLast((list) => !strangers.includes(list));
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
  const faces = isInput ? drawnLineage(field).slice(1, 6) : [control];
  const isSmall = (/** @type {Element} */ face) =>
    face === control ||
    widgetBoxes(field).includes(face) ||
    !face.querySelector("label, input ~ input, button");
  const texts = faces
    .filter(isSmall)
    .map((face) => visibleText(face, MAX_SHOWN_LENGTH, withoutList));
  return (isInput && heldValue(field)) || texts.find(Boolean) || "";
}

/** @param {string} text */
function spaced(text) {
  return ` ${
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join(" ") ?? text
  } `;
}

/**
 * What a drop-down showed before, if that was not asked for and is still there beside what was.
 * @param {Session} session
 */
function keptBy({ control, found, shownBefore }) {
  const asked = spaced(found.map(({ label }) => label).join(" "));
  const before = spaced(shownBefore).trim().split(" ");
  const shown = spaced(shownBy(control));
  const isKept =
    /[\p{L}\p{N}]/u.test(shownBefore) &&
    before.every((word) => shown.includes(` ${word} `)) &&
    before.some((word) => word.length > 1 && !asked.includes(` ${word} `)) &&
    found.every(({ label }) => shown.includes(spaced(label)));
  return isKept && !isMenuButton(control) ? shownBefore : null;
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
  const strangers = isExpanded(control) ? listsOfOthers(control) : visiblePopups();
  sessions.set(control, {
    control,
    strangers,
    shownBefore: shownBy(control),
    hasOthers: false,
    isFiltered: false,
    removed: new Set(),
    scrolledTo: 0,
    found: [],
  });
  return withNodes(null, [control]);
}

/** @param {Node} node */
function sessionOf(node) {
  return /** @type {Session} */ (sessions.get(node));
}

/**
 * The options that were clicked, and that the last one has taken back.
 * @param {Node} node
 */
export function findLostOptions(node) {
  const options = sessionOf(node).found.map(({ option }) => option);
  const last = options.at(-1);
  const tells = last && isChosen(last) && last.closest(TAKES_SEVERAL) && hasRoom(last);
  const lost = options.filter((option) => option.isConnected && !isChosen(option));
  return withNodes(null, tells ? lost : []);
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
  const mayHoldOthers = session.hasOthers || keptBy(session) !== null;
  return { isOpen, staysOpen: isList || isExpanded(control) === undefined, mayHoldOthers };
}

/**
 * Selects the text of the field that filters the options, and returns it. Null if there is none.
 * @param {Node} node
 */
export function selectFilter(node) {
  const session = sessionOf(node);
  const filter = /** @type {HTMLInputElement | undefined} */ (filterOf(session));
  session.isFiltered ||= !!filter;
  filter?.select();
  return filter?.value ?? null;
}

/**
 * Whether an option that is marked as chosen is so. In some lists `aria-selected` is only the highlight,
 * and in others a click on the chosen option takes it out.
 * @param {Session} session
 * @param {Element} option
 * @param {Element[]} options
 */
function isValue({ control, shownBefore }, option, options) {
  const isTyped = is(fieldOf(control), "input:read-write") && heldValue(control) !== "";
  const label = spaced(labelOfOption(option));
  // "York" is not what "New York" shows.
  const longer = options
    .map((it) => spaced(labelOfOption(it)))
    .filter((it) => it !== label && it.includes(label));
  const isShown =
    !isTyped &&
    longer.reduce((rest, it) => rest.replace(it, " "), spaced(shownBefore)).includes(label);
  const namesNone = /^(\P{L}*|.*\d.*)$/u.test(shownBefore) || isTyped;
  return isShown || is(option, "[aria-checked]") || (namesNone && !!option.closest(TAKES_SEVERAL));
}

/**
 * The options that match, with what there is to choose from.
 * @param {Node} node
 * @param {string} wanted
 */
export function findOption(node, wanted) {
  const session = sessionOf(node);
  const popup = popupOf(session);
  const options = optionsIn(popup);
  const found = matching(options, wanted);
  const [option] = found;
  const offered = options.slice(0, MAX_OFFERED).map(labelOfOption);
  if (!option) return withNodes({ offered, isDone: false }, []);
  const wasChosen = isChosen(option);
  session.found.push({ option, label: labelOfOption(option), wasChosen });
  const isOther = (/** @type {Element} */ one) =>
    isChosen(one) && !session.found.some(({ label }) => label === labelOfOption(one));
  session.hasOthers = option.closest(TAKES_SEVERAL) !== null && options.some(isOther);
  return withNodes({ offered, isDone: wasChosen && isValue(session, option, options) }, found);
}

/**
 * Goes on through a list that draws only the options in sight.
 * @param {Node} node
 * @param {string} wanted
 */
export async function scrollToOption(node, wanted) {
  const session = sessionOf(node);
  const [first] = optionsIn(popupOf(session));
  const overflows = (/** @type {Element} */ box) =>
    box.scrollHeight > box.clientHeight + 1 && /auto|scroll|hidden/.test(styleOf(box).overflowY);
  const scroller = drawnLineage(first ?? null)
    .slice(1, 7)
    .find(overflows);
  if (!scroller || (holds(scroller, session.control) && scroller !== session.control)) return;
  const deadline = performance.now() + MAX_SCROLL_MS;
  if (session.scrolledTo >= scroller.scrollHeight) session.scrolledTo = 0;
  while (session.scrolledTo < scroller.scrollHeight && performance.now() < deadline) {
    scroller.scrollTo({ top: session.scrolledTo, behavior: "instant" });
    session.scrolledTo += Math.max(scroller.clientHeight, 1);
    for (let frames = 0; frames < 2; frames++) await new Promise(requestAnimationFrame);
    if (matching(optionsIn(popupOf(session)), wanted).length) {
      session.scrolledTo = 0;
      return;
    }
  }
}

/**
 * In a list that takes several, the first option that is chosen though it was not asked for, or
 * that our click has taken out. The items of a menu or tree are not one value, and are left alone.
 * @param {Node} node
 */
export function findWrongOption(node) {
  const session = sessionOf(node);
  const options = optionsIn(popupOf(session)).filter(
    (option) => !is(option, "[role^=menuitem], [role=treeitem]"),
  );
  const askedAs = (/** @type {Element} */ option) =>
    session.found.find(({ label }) => label === labelOfOption(option));
  const undone = options.find((option) => askedAs(option)?.wasChosen && !isChosen(option));
  const asked = undone && askedAs(undone);
  if (undone && asked) {
    asked.wasChosen = false;
    return withNodes(null, [undone]);
  }
  const chosen = options.filter(isChosen);
  const unwanted = chosen.some(askedAs) ? chosen.filter((option) => !askedAs(option)) : [];
  const wrong = unwanted.find((option) => !session.removed.has(labelOfOption(option)));
  if (!wrong) return withNodes(null, []);
  session.removed.add(labelOfOption(wrong));
  return withNodes(labelOfOption(wrong), [wrong]);
}

/**
 * Whether an option is chosen, or null unless a click on it would show as the other state.
 * @param {Node} node
 */
export function toggleState(node) {
  const option = /** @type {Element} */ (node);
  const tells = is(option, `[aria-checked], ${TAKES_SEVERAL} [aria-selected]`) && hasRoom(option);
  return tells ? isChosen(option) : null;
}

/**
 * A field may show its list only as it gets the focus.
 * @param {Node} node
 */
export function leaveDropDown(node) {
  const field = fieldOf(sessionOf(node).control);
  if (field instanceof HTMLInputElement && hasFocus(field) && !field.value) field.blur();
}

/**
 * Null if the page has removed the drop-down.
 * @param {Node} node
 */
export function readDropDown(node) {
  const { control, found, shownBefore, isFiltered } = sessionOf(node);
  if (!control.isConnected) return null;
  const shown = shownBy(control);
  if (found.some(({ option }) => is(option, OPENS_MORE)))
    return { shown, isShown: false, isTaken: false };
  const hasChanged = shown !== shownBefore;
  const isShown = found.every(({ option, label, wasChosen }) => {
    // A menu's command leaves nothing to show.
    if (isMenuButton(control) && is(option, "[role^=menuitem]"))
      return !option.isConnected || !is(option, "[aria-checked=false]");
    if (!shown && !wasChosen) return isChosen(option);
    const isAll = spaced(shown) === spaced(label);
    return (
      isAll ||
      (spaced(shown).includes(spaced(label)) && (hasChanged || wasChosen || found.length > 1))
    );
  });
  const named = found.filter(({ label }) => spaced(shown).includes(spaced(label)));
  // It may show a code or a count, also for the choices that have no room.
  const lacksSome = named.length > 0 && named.length < found.length && !/\d/.test(shown);
  return {
    shown,
    isShown,
    isTaken: isShown || (hasChanged && !lacksSome && !is(control, "[role=listbox]")),
    kept: keptBy(sessionOf(node)),
    mayKeep: isFiltered && shownBefore !== "" && heldValue(control) === "",
  };
}
