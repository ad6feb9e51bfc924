// Finds a day in the calendar that a field has opened, by what its days say of themselves.

import { attribute, drawnLineage, is, withNodes } from "../../../../snapshot/src/js/dom.js";
import { hasBox } from "../../../../snapshot/src/js/motion.js";
import { elementOf, isDisabled } from "../../../../snapshot/src/js/relations.js";
import { queryAll } from "../../../../snapshot/src/js/selectors.js";
import { gapBetween } from "../../../../snapshot/src/js/widget.js";

const SAYS_ITS_DATE = ["data-date", "data-day", "data-timestamp", "title", "aria-label"];
const MIN_DAYS = 28;
/** How far from its field a day may be drawn. */
const MAX_GAP_PX = 500;

/**
 * As 2031-03-09.
 * @param {Element} day
 */
function dateOf(day) {
  for (const name of SAYS_ITS_DATE) {
    const said = attribute(day, name) ?? "";
    const [plain] = said.match(/^\d{4}-\d\d-\d\d/) ?? [];
    if (plain) return plain;
    // Only a month's name makes the order of the parts sure.
    const [words] =
      said
        .replace(/(\d)(st|nd|rd|th)/, "$1")
        .match(/([a-z]{3,} \d\d?,?|\d\d? [a-z]{3,},?) \d{4}/i) ?? [];
    const date = new Date(/^\d{11,}$/.test(said) ? Number(said) : (words ?? NaN));
    if (date.getDate() === Number(day.textContent)) return date.toLocaleDateString("sv");
  }
  return "";
}

/**
 * The day, or else the control that turns the month towards it. `action/calendar.rs` describes the value.
 * @param {Node} node
 * @param {string} wanted
 */
export function findDay(node, wanted) {
  const field = elementOf(node);
  const isNear = (/** @type {Element} */ day) =>
    /^\s*\d\d?\s*$/.test(day.textContent) && hasBox(day) && gapBetween(field, day) < MAX_GAP_PX;
  const labelled = queryAll(document, SAYS_ITS_DATE.map((name) => `[${name}]`).join(), "known");
  const days = (labelled ?? []).filter((day) => isNear(day) && dateOf(day));
  const [first, last] = [days[0], days.at(-1)];
  if (!first || !last || days.length < MIN_DAYS) return withNodes(null, []);
  const shown = dateOf(first);
  const day = days.find((one) => dateOf(one) === wanted);
  if (day) {
    const isOff = isDisabled(day) || is(day, "[class*=disabled]");
    return withNodes({ shown, isDay: true }, isOff ? [] : [day]);
  }
  const way = wanted < shown ? /prev/i : /next/i;
  const turns = (/** @type {Element} */ part) => {
    const words = ["class", "title", "aria-label"].map((name) => attribute(part, name)).join(" ");
    return (
      way.test(words) && !/year|super|decade/i.test(words) && !days.includes(part) && hasBox(part)
    );
  };
  const around = drawnLineage(first).filter(
    (part) => part.contains(last) && !part.contains(field) && !is(part, "body"),
  );
  const turners = around.flatMap((part) => [...part.querySelectorAll("*")].filter(turns));
  // A wrapper may be named as its button is, and be far wider.
  const turner = turners.find((one) => !turners.some((it) => it !== one && one.contains(it)));
  return withNodes({ shown, isDay: false }, turner ? [turner] : []);
}
