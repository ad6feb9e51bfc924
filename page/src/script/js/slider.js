// Reads a slider, native or ARIA, and keeps it where keys have put it.

import { attribute } from "../../../../snapshot/src/js/dom.js";
import { fieldOf, hasFocus, heldValue } from "./fields.js";
import { GUARD_MS } from "./guard.js";

/** @import { Refusal } from "./fields.js" */

/**
 * @param {Element} slider
 * @returns {[number, number]}
 */
function endsOf(slider) {
  const prefix = slider instanceof HTMLInputElement ? "" : "aria-value";
  const end = (/** @type {string} */ name, /** @type {number} */ unsaid) =>
    Number(attribute(slider, prefix + name) || unsaid);
  return [end("min", 0), end("max", 100)];
}

/**
 * @param {Element} slider one that is no `<input>`
 * @param {string} value
 * @returns {Refusal | undefined}
 */
export function refuseSliderValue(slider, value) {
  const [min, max] = endsOf(slider);
  if (value.trim() !== "" && Number(value) >= min && Number(value) <= max) return undefined;
  return { refusal: "cannot hold that value; it takes a number", detail: `min ${min}, max ${max}` };
}

/** @param {Node} node */
export function readSlider(node) {
  const slider = fieldOf(node);
  const [min, max] = endsOf(slider);
  return { now: Number(heldValue(slider)) || 0, min, max, hasFocus: hasFocus(slider) };
}

/**
 * Keeps the next press from moving a native slider, whose thumb may not be where it was thought.
 * @param {Node} node
 */
export function holdStill(node) {
  const slider = fieldOf(node);
  const options = { once: true, signal: AbortSignal.timeout(GUARD_MS) };
  if (slider instanceof HTMLInputElement)
    slider.addEventListener("mousedown", (event) => event.preventDefault(), options);
}
