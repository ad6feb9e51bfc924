// Watches our input arrive, and stops it if the page has put something else in its way.

/** @typedef {"hit" | "missed" | "interrupted" | "slipped" | "unseen"} Verdict */

const POINTER_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
const STOPS = ["missed", "interrupted"];
/** Should we never come back, the user's own input must get through again. */
const GUARD_MS = 3000;

/** @type {{verdict: Promise<Verdict>, end: () => void} | undefined} */
let guard;

/**
 * @param {string[]} types
 * @param {(event: Event) => Verdict | undefined} judge
 */
function guardEvents(types, judge) {
  guard?.end();
  const [stop, expiry] = [new AbortController(), performance.now() + GUARD_MS];
  /** @type {Verdict | undefined} */
  let found;
  /** @type {(verdict: Verdict) => void} */
  let report = () => {};
  const verdict = new Promise((resolve) => (report = resolve));
  const end = () => (stop.abort(), report("unseen"));
  const listener = (/** @type {Event} */ event) => {
    if (!event.isTrusted) return;
    if (event.timeStamp > expiry) return end();
    found = found && STOPS.includes(found) ? found : (judge(event) ?? found);
    if (found) report(found);
    if (!found || !STOPS.includes(found)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of types) addEventListener(type, listener, { capture: true, signal: stop.signal });
  guard = { verdict, end };
}

/** @param {Element} element */
function wordingOf(element) {
  return `${attribute(element, "aria-label")} ${element.textContent}`;
}

/**
 * @param {Node} node
 * @param {number} releases how many complete the input, or 0 for a press alone
 */
function guardPointer(node, releases) {
  const target = elementOf(node);
  const wording = wordingOf(target);
  let [hovered, place, presses, landed] = [is(target, ":hover"), "", 0, false];
  guardEvents(["pointerover", ...POINTER_EVENTS], (event) => {
    if (!(event instanceof MouseEvent)) return undefined;
    const lands = () => reaches(target, hitAt(target, event.clientX, event.clientY));
    if (event.type === "pointerover" && !presses) {
      // A label may change because the pointer came, but not before it did.
      if (!hovered && wording !== wordingOf(target)) return "missed";
      hovered = false;
    } else if (event.type === "pointerdown") {
      // The event's own target counts too: Chrome chose it before any hover style took effect.
      const isSentThere = event.target instanceof Element && (reaches(target, event.target) || (rootOf(target) !== document && holds(event.target, target)) || event.target.shadowRoot !== null);
      landed = isSentThere && lands();
      if (presses++) return landed ? undefined : "interrupted";
      if (!landed || isDisabled(target) || (hovered && wording !== wordingOf(target))) return "missed";
      place = placeOf(target);
      return releases ? undefined : "hit";
    } else if (event.type === "pointerup" && landed) {
      // A menu that opens on the press covers its button, which is no miss. A button that has moved is.
      if (!lands() && placeOf(target) && placeOf(target) !== place) return "slipped";
      return presses < releases ? undefined : "hit";
    }
    return undefined;
  });
}

/** @param {Node} node */
function guardKeys(node) {
  const field = fieldOf(node);
  guardEvents(["keydown", "beforeinput"], () => (hasFocus(field) ? "hit" : "missed"));
}

/** Reports whether the pointer comes to this document. */
function guardArrival() {
  guardEvents(["pointermove"], () => "hit");
}

/** Reports whether a native drag begins. */
function guardDragStart() {
  guard?.end();
  /** @type {Event | undefined} */
  let start;
  const stop = new AbortController();
  addEventListener("dragstart", (event) => (start = event), { capture: true, once: true, signal: stop.signal });
  /** @type {() => void} */
  let end = () => {};
  /** @type {Promise<Verdict>} */
  const verdict = new Promise((resolve) => (end = () => (stop.abort(), resolve(start && !start.defaultPrevented ? "hit" : "unseen"))));
  guard = { verdict, end };
}

/** @param {Node} node */
function guardDrop(node) {
  const target = elementOf(node);
  guardEvents(["drop"], (event) => (event instanceof MouseEvent && reaches(target, hitAt(target, event.clientX, event.clientY)) ? "hit" : "missed"));
}
