// Gives a drop-down, date or slider its value through trusted events, though no key can spell it.
//
// As an arrow key comes, the field is set in silence to the value beside the wanted one. Chrome steps
// from there, and the page hears of that. A date's neighbour depends on the part that has the caret,
// so a first key, hidden from the page, steps away from the wanted value and a second steps back.

import { styleOf } from "../../../../snapshot/src/js/dom.js";
import { hasFocus } from "./fields.js";
import { GUARD_MS } from "./guard.js";
import { rootOf } from "../../../../snapshot/src/js/relations.js";

/**
 * @typedef {object} Change
 * @property {Element} field
 * @property {() => void} apply
 * @property {() => void} undo
 * @property {() => string} read
 * @property {string[]} keys none where no arrow key changes the field
 * @property {() => void} [stepAside] from the wanted value to where the keys begin
 * @property {boolean} [showsKey] whether the page sees the last key
 */

/** @type {{change: Change, end: () => boolean} | undefined} */
let pending;

/**
 * Plans a change, and returns the keys to press for it.
 * @param {Change} change
 */
export function planChange(change) {
  pending?.end();
  const { field, keys } = change;
  // There the arrows open the list.
  const opens =
    field instanceof HTMLSelectElement &&
    (navigator.platform.startsWith("Mac") || styleOf(field).appearance === "base-select");
  const takesKeys = keys.length > 0 && !opens && hasFocus(field);
  pending = { change, end: takesKeys ? listen(change) : () => false };
  return takesKeys ? keys : [];
}

/**
 * Returns a function that stops listening, and says whether the page got the value.
 * @param {Change} change
 */
function listen({ field, apply, undo, read, keys, stepAside, showsKey }) {
  const listening = new AbortController();
  let presses = 0;
  let wanted = "";
  /** What the field holds behind the page's back. @type {string | null} */
  let unheard = null;
  let isDelivered = false;
  const end = () => {
    if (!listening.signal.aborted && unheard === read()) undo();
    listening.abort();
    return isDelivered;
  };
  const take = (/** @type {Event} */ event) => {
    if (!event.isTrusted) return;
    if (event.type === "keydown" && !hasFocus(field)) event.preventDefault();
    else if (event.type === "keydown" && ++presses === 1) {
      apply();
      wanted = read();
      stepAside?.();
      unheard = read();
    } else if (event.type === "input" && presses === keys.length && read() === wanted) {
      isDelivered = true;
      return listening.abort();
    } else if (event.type === "input") unheard = read();
    const isShown =
      showsKey && presses === keys.length && event.type.startsWith("key") && hasFocus(field);
    if (!isShown) event.stopImmediatePropagation();
  };
  const options = { capture: true, signal: listening.signal };
  for (const type of ["keydown", "keyup", "input", "change"]) addEventListener(type, take, options);
  // `change` does not leave a shadow root.
  if (rootOf(field) !== document) rootOf(field).addEventListener("change", take, options);
  AbortSignal.timeout(GUARD_MS).addEventListener("abort", end);
  return end;
}

/**
 * Says whether the keys gave the page its value.
 * @param {Node} _node
 * @param {boolean} orByScript whether to set the value by script if they did not
 */
export function finishChange(_node, orByScript) {
  const planned = pending;
  pending = undefined;
  const isDelivered = planned?.end() ?? false;
  if (!planned || isDelivered || !orByScript) return isDelivered;
  const { field, apply } = planned.change;
  apply();
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
  return false;
}
