// Chooses options of a `<select>`.

import { collapseSpace, is, styleOf } from "../../../../snapshot/src/js/dom.js";
import { textMatcher } from "../../../../snapshot/src/js/text_match.js";
import { fieldOf, takeFocus } from "./fields.js";
import { planChange } from "./nudge.js";
import { elementOf } from "../../../../snapshot/src/js/relations.js";

/** @import { Refusal } from "./fields.js" */

/**
 * @param {Node} node
 * @param {string[]} wanted labels or values
 * @returns {Refusal | {value: string, keys: string[]} | null} null for any other element
 */
export function prepareSelect(node, wanted) {
  const select = elementOf(node).closest("select") ?? fieldOf(node);
  if (!(select instanceof HTMLSelectElement)) return null;
  if (wanted.length !== 1 && !select.multiple) return { refusal: "takes exactly one option" };
  const options = [...select.options];
  /** @type {HTMLOptionElement[]} */
  const chosen = [];
  for (const name of wanted) {
    /** @type {((option: HTMLOptionElement) => boolean)[]} */
    const tests = [
      (option) => textMatcher(name, "exact")(option.label),
      (option) => option.value === name,
      (option) => textMatcher(name, "whole")(option.label),
      (option) => textMatcher(name, "whole")(option.ariaLabel),
    ];
    const [option, ...twins] =
      tests.map((test) => options.filter(test)).find((found) => found.length) ?? [];
    const labels = options.slice(0, 30).map((other) => collapseSpace(other.label));
    if (!option)
      return {
        refusal: "has no such option; it offers",
        detail: labels.join(" | "),
        mayChange: true,
      };
    const rivals = twins.filter((twin) => twin.value !== option.value);
    if (rivals.length)
      return {
        refusal: "has several options with that label; give a value:",
        detail: [option, ...rivals].map((twin) => twin.value).join(" | "),
      };
    if (is(option, ":disabled"))
      return {
        refusal: "has that option disabled:",
        detail: collapseSpace(option.label),
        mayChange: true,
      };
    chosen.push(option);
  }
  takeFocus(select);
  const labels = options.filter((option) => chosen.includes(option)).map(({ label }) => label);
  return { value: labels.map(collapseSpace).join(", "), keys: planChoice(select, chosen) };
}

/**
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement[]} chosen
 */
function planChoice(select, chosen) {
  const options = [...select.options];
  const before = [...select.selectedOptions];
  const choose = (/** @type {HTMLOptionElement[]} */ some) => {
    for (const option of options)
      if (select.multiple || some.includes(option)) option.selected = some.includes(option);
  };
  const index = chosen[0]?.index ?? 0;
  const isOpen = (/** @type {HTMLOptionElement} */ option) =>
    !is(option, ":disabled") && styleOf(option).display !== "none";
  const above = options.slice(0, index).findLast(isOpen);
  const neighbour = select.multiple ? undefined : (above ?? options.slice(index + 1).find(isOpen));
  return planChange({
    field: select,
    apply: () => choose(chosen),
    undo: () => choose(before),
    read: () => String(select.selectedIndex),
    keys: neighbour ? [above ? "ArrowDown" : "ArrowUp"] : [],
    stepAside: () => choose(neighbour ? [neighbour] : []),
  });
}
