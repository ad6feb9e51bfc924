// Watches our input arrive, and stops it if the page has put something else in its way.

import { attribute, findFocused, is } from "../../../../snapshot/src/js/dom.js";
import { isRowReused } from "../../../../snapshot/src/js/bindings.js";
import { fieldOf, hasFocus, takeFocus } from "./fields.js";
import { hitAt, reaches } from "../../../../snapshot/src/js/hit_test.js";
import { boxesOf, placeOf } from "../../../../snapshot/src/js/motion.js";
import { elementOf, holds, isDisabled, rootOf } from "../../../../snapshot/src/js/relations.js";
import { areaOfBox } from "../../../../snapshot/src/js/widget.js";

/** @typedef {"hit" | "missed" | "interrupted" | "unfolded" | "slipped" | "unseen"} Verdict */

const POINTER_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];
/** Should we never come back, the user's own input must get through again. */
export const GUARD_MS = 3000;
/** A box that grows this much under the pointer has opened. */
const UNFOLDING_GROWTH = 2;
const OPENER = "[aria-haspopup]:not([aria-haspopup=false]), [aria-expanded=false]";

/** Listens for one input. It ends when that has arrived, and stops all of one that goes astray. */
class Guard {
  #listening = new AbortController();
  #expiry = performance.now() + GUARD_MS;
  #isStopping = false;
  #hasLanded = false;
  /** @type {() => Verdict} */
  #verdictAtEnd;
  /** @type {PromiseWithResolvers<boolean>} */
  landed = Promise.withResolvers();
  /** @type {PromiseWithResolvers<Verdict>} */
  verdict = Promise.withResolvers();

  /**
   * @param {string[]} types
   * @param {(event: Event) => Verdict | undefined} judge
   * @param {() => Verdict} verdictAtEnd for when `judge` has given none
   */
  constructor(types, judge, verdictAtEnd) {
    this.#verdictAtEnd = verdictAtEnd;
    const options = { capture: true, signal: this.#listening.signal };
    for (const type of types) addEventListener(type, (event) => this.#take(event, judge), options);
    // The page may come back from the back/forward cache, where nobody could take the guard off.
    addEventListener("pagehide", () => this.#finish(this.#hasLanded ? "hit" : "unseen"), options);
  }

  /** Notes that a press has reached its element, whatever becomes of the release. */
  land() {
    this.#hasLanded = true;
    this.landed.resolve(true);
  }

  end() {
    this.#finish(this.#verdictAtEnd());
  }

  /** @param {Verdict} verdict */
  #finish(verdict) {
    this.#listening.abort();
    this.landed.resolve(verdict === "hit");
    this.verdict.resolve(verdict);
  }

  /**
   * @param {Event} event
   * @param {(event: Event) => Verdict | undefined} judge
   */
  #take(event, judge) {
    if (!event.isTrusted) return;
    if (event.timeStamp > this.#expiry) return this.end();
    const verdict = this.#isStopping ? undefined : judge(event);
    if (verdict === "missed" || verdict === "interrupted" || verdict === "unfolded") {
      this.#isStopping = true;
      this.verdict.resolve(verdict);
    } else if (verdict) {
      this.#finish(verdict);
    }
    if (!this.#isStopping) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/** @type {Guard | undefined} */
let guard;

/**
 * @param {string[]} types
 * @param {(event: Event) => Verdict | undefined} judge
 * @param {() => Verdict} verdictAtEnd
 */
function guardEvents(types, judge, verdictAtEnd = () => "unseen") {
  guard?.end();
  guard = new Guard(types, judge, verdictAtEnd);
}

export async function guardLanded() {
  return (await guard?.landed.promise) ?? false;
}

export async function guardVerdict() {
  return (await guard?.verdict.promise) ?? "unseen";
}

export function endGuard() {
  guard?.end();
}

/**
 * @param {DOMRect} box
 * @param {number} x
 * @param {number} y
 */
function holdsPoint(box, x, y) {
  return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

/** @param {Element} element */
function wordingOf(element) {
  return `${attribute(element, "aria-label")} ${element.textContent}`;
}

/**
 * @param {Node} node
 * @param {number} releases how many complete the input, or 0 for a press alone
 */
export function guardPointer(node, releases) {
  const target = elementOf(node);
  const wording = wordingOf(target);
  let hovered = is(target, ":hover");
  const wasHovered = hovered;
  const holder = target.parentElement ?? target;
  const foldedArea = areaOfBox(holder);
  const opensSomething = [target, holder].some((one) => is(one, OPENER));
  const hasUnfolded = (/** @type {EventTarget | null} */ hit) =>
    !wasHovered &&
    target.isConnected &&
    !placeOf(target) &&
    hit instanceof Element &&
    holds(holder, hit) &&
    (opensSomething || areaOfBox(holder) >= foldedArea * UNFOLDING_GROWTH);
  const expansion = () => target.closest("[aria-expanded]")?.ariaExpanded;
  const wasExpanded = expansion();
  let place = "";
  let presses = 0;
  let landed = false;
  /** @type {Event | undefined} */
  let press;
  guardEvents(["pointerover", ...POINTER_EVENTS], (event) => {
    if (!(event instanceof MouseEvent)) return undefined;
    const lands = () => reaches(target, hitAt(target, event.clientX, event.clientY));
    if (event.type === "pointerover" && !presses) {
      // A label may change because the pointer came, but not before it did.
      if (!hovered && wording !== wordingOf(target)) return "missed";
      hovered = false;
    } else if (event.type === "pointerdown") {
      // The event's own target counts too: Chrome chose it before any hover style took effect.
      const isSentThere =
        event.target instanceof Element &&
        (reaches(target, event.target) ||
          (rootOf(target) !== document && holds(event.target, target)) ||
          event.target.shadowRoot !== null);
      landed = isSentThere && lands();
      if (presses++) return landed ? undefined : "interrupted";
      if (!landed && hasUnfolded(event.target)) return "unfolded";
      const isAnother = isRowReused(node) || (hovered && wording !== wordingOf(target));
      if (!landed || isDisabled(target) || isAnother) return "missed";
      place = placeOf(target);
      press = event;
      guard?.land();
      return releases ? undefined : "hit";
    } else if (event.type === "pointerup" && landed) {
      // A menu that opens on the press covers or shifts its button, which is no miss.
      const boxes = boxesOf(target);
      const isUnder = boxes.some((box) => holdsPoint(box, event.clientX, event.clientY));
      const hasMoved = boxes.length > 0 && placeOf(target) !== place;
      const tookThePress = press?.defaultPrevented || expansion() !== wasExpanded;
      if (hasMoved && !isUnder && !lands() && !tookThePress) return "slipped";
      return presses < releases ? undefined : "hit";
    }
    return undefined;
  });
}

/** @param {Node} node */
export function guardKeys(node) {
  const field = fieldOf(node);
  guardEvents(["keydown", "beforeinput"], () =>
    hasFocus(field) && !isRowReused(node) ? "hit" : "missed",
  );
}

/** Reports whether a key comes to this document. The browser's own pickers and viewers keep theirs. */
export function guardAnyKey() {
  const keepsKeys = is(findFocused(), ":is(select, input):is(:open), embed, object, iframe");
  guardEvents(
    ["keydown", "keyup"],
    () => "hit",
    () => (keepsKeys ? "hit" : "unseen"),
  );
}

/**
 * Whether it is a control that is put out of sight, for keyboards and screen readers.
 * @param {Node} node
 */
export function isPutOutOfSight(node) {
  const control = elementOf(node);
  const isShrunk = is(control, "input") && control.checkVisibility({ visibilityProperty: true });
  const [box = isShrunk ? control.getBoundingClientRect() : undefined] = boxesOf(control);
  if (!box || !(control instanceof HTMLElement) || is(control, "[type=file]")) return false;
  const isBeyond = box.right + scrollX <= 0 || box.bottom + scrollY <= 0;
  const isPutAway = isBeyond && getComputedStyle(control).position === "absolute";
  const isTiny = Math.max(box.width, box.height) <= 2;
  return (isPutAway || isTiny) && control.tabIndex >= 0 && !isDisabled(control);
}

/**
 * Activates it as a screen reader does.
 * @param {Node} node
 */
export function pressUnseen(node) {
  const control = /** @type {HTMLElement} */ (elementOf(node));
  if (isRowReused(node) || !takeFocus(control)) return false;
  control.click();
  return true;
}

/** Reports whether the pointer comes to this document. */
export function guardArrival() {
  guardEvents(["pointermove"], () => "hit");
}

/** Reports whether a native drag begins. */
export function guardDragStart() {
  /** @type {Event | undefined} */
  let start;
  // Only at the end is it known whether a listener of the page has prevented it.
  guardEvents(
    ["dragstart"],
    (event) => void (start ??= event),
    () => (start && !start.defaultPrevented ? "hit" : "unseen"),
  );
}

/** @param {Node} node */
export function guardDrop(node) {
  const target = elementOf(node);
  guardEvents(["drop"], (event) =>
    event instanceof MouseEvent && reaches(target, hitAt(target, event.clientX, event.clientY))
      ? "hit"
      : "missed",
  );
}
