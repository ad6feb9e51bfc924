// Reads a slider, native or ARIA, while keys move it.

import { attribute } from "../../../snapshot/src/js/dom.js";
import { fieldOf, hasFocus, heldValue } from "./fields.js";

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
