// Keeps the texts of alerts that have come and gone, which no read would find.

import { is, visibleText } from "./dom.js";

const URGENT = "[role=alert], [aria-live=assertive]";
const LIVE = `${URGENT}, [role=status], [aria-live=polite]:not([role=log])`;
const MAX_SHOWN = 20;
const MAX_PASSED = 5;
const MAX_ALERT_TEXT = 300;
/** A polite message that is gone sooner was not meant to be read. */
const MIN_POLITE_MS = 500;

/** @type {Map<Element, { text: string, since: number }>} */
const shown = new Map();
/** @type {string[]} */
const passed = [];

/** @param {MutationRecord[]} batch */
export function noteAlerts(batch) {
  const { closest, querySelectorAll } = Element.prototype;
  const regions = new Set([...shown.keys()].filter((region) => !region.isConnected));
  for (const { target, addedNodes } of batch) {
    const element = target instanceof Element ? target : target.parentElement;
    const region = element && closest.call(element, LIVE);
    if (region) regions.add(region);
    for (const added of region ? [] : addedNodes) {
      if (!(added instanceof Element)) continue;
      if (is(added, LIVE)) regions.add(added);
      else for (const inner of querySelectorAll.call(added, LIVE)) regions.add(inner);
    }
  }
  review([...regions].slice(0, MAX_SHOWN));
}

/** @param {Element[]} regions */
function review(regions) {
  for (const region of regions) {
    const text = region.isConnected ? visibleText(region, MAX_ALERT_TEXT) : "";
    const last = shown.get(region);
    if (last?.text === text) continue;
    const now = performance.now();
    if (last && !text.includes(last.text)) {
      const wasRead = !text && now - last.since >= MIN_POLITE_MS && !/(…|\.\.\.)$/.test(last.text);
      if ((wasRead || is(region, URGENT)) && passed.push(last.text) > MAX_PASSED) passed.shift();
    }
    shown.delete(region);
    // A text that fills the limit is a part of the page, and no message.
    if (text && text.length < MAX_ALERT_TEXT && shown.size < MAX_SHOWN)
      shown.set(region, { text, since: now });
  }
}

/** @param {boolean} isRedrawn whether something around an alert may have hidden it */
export function takePassedAlerts(isRedrawn) {
  if (isRedrawn) review([...shown.keys()]);
  return passed.splice(0);
}

export function forgetShownAlerts() {
  shown.clear();
}
