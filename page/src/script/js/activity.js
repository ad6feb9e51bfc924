// Tells whether an action left work behind in the page, without patching anything in it.

import { findFocused, is, visibleText } from "../../../../snapshot/src/js/dom.js";
import { isSecret } from "./fields.js";
import { countAwaitedFrames, hasBox } from "../../../../snapshot/src/js/motion.js";

const DOWNLOAD_WATCH_MS = 10_000;
const PAINT_HOLDING_MS = 700;
const MUTATION_WATCH_MS = 1000;
const MAX_WAITING_TEXT = 40;

let lastTimer = 0;
let lastFrame = 0;
let watchEnd = 0;
let mutated = false;
let rewritten = false;
let fired = false;
/** The latest click on a link with `download`, of which the protocol tells only later. @type {Event | null} */
let download = null;
const mutations = new MutationObserver((records) => {
  mutated = true;
  rewritten ||= records.some(({ type }) => type !== "attributes");
  // A scheduler hands a timer's work on in a message.
  fired ||= !window.event || window.event.type === "message";
  if ((rewritten && fired) || performance.now() > watchEnd) mutations.disconnect();
});

/** All worlds draw ids from the same counters, so a gap shows that the page asked for one. */
function sample() {
  const timer = setTimeout(() => {});
  const request = requestAnimationFrame(() => {});
  clearTimeout(timer);
  cancelAnimationFrame(request);
  const frame = request - countAwaitedFrames();
  const activity = {
    timers: Math.max(timer - lastTimer - 1, 0),
    frames: frame > lastFrame + 1,
    mutated,
    rewritten,
    fired,
    download: download?.defaultPrevented === false,
  };
  lastTimer = timer;
  lastFrame = frame;
  mutated = rewritten = fired = false;
  download = null;
  return activity;
}

/** @param {Event} event */
function noteDownload(event) {
  if ("downloadRequest" in event && event.downloadRequest !== null) download = event;
}

/** Those that a snapshot has not seen yet. Autofill gives a page its password at the first click. */
function heldPasswords() {
  const fields = [...document.querySelectorAll("input[type=password]"), findFocused()];
  const secret = /** @type {HTMLInputElement[]} */ (fields.filter((it) => it && isSecret(it)));
  return secret.map((field) => field.value).filter(Boolean);
}

/** Null where the focus is in a frame. */
export function isFocusSecret() {
  const focus = findFocused();
  return focus && is(focus, "iframe, frame, object, embed") ? null : !!focus && isSecret(focus);
}

/** A browser with a window drops input while it holds the last page's picture, for up to half a second. */
async function firstPaint() {
  if (navigator.userAgent.includes("Headless")) return;
  const { performance } = /** @type {Window} */ (frameElement ? parent : window);
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  const end = (arrival?.domInteractive ?? 0) + PAINT_HOLDING_MS;
  while (
    performance.now() < end &&
    !document.hidden &&
    !performance.getEntriesByType("paint").length
  )
    await new Promise((resolve) => setTimeout(resolve, 10));
}

export async function resetActivity() {
  await firstPaint();
  const { navigation } = /** @type {{navigation?: EventTarget}} */ (globalThis);
  const signal = AbortSignal.timeout(DOWNLOAD_WATCH_MS);
  navigation?.addEventListener("navigate", (event) => noteDownload(event), { signal });
  mutations.disconnect();
  sample();
  return heldPasswords();
}

/** Lets the tasks run that are already queued. Timers would not do: a hidden tab delays them. */
export async function takeActivity() {
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
  port1.close();
  watchEnd = performance.now() + MUTATION_WATCH_MS;
  mutations.observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
  });
  return { ...sample(), passwords: heldPasswords() };
}

/** Whether the page is an app's empty shell, whose scripts have drawn nothing yet. */
function isEmptyShell() {
  if (!document.body || !document.querySelector("script[src]")) return false;
  const shows = (/** @type {string} */ selector) =>
    [...document.querySelectorAll(selector)].some(hasBox);
  const text = visibleText(document.body, MAX_WAITING_TEXT + 1);
  // In any language, "Loading…" is short and trails off.
  const asksToWait = text.length <= MAX_WAITING_TEXT && /(…|\.\.\.)$/.test(text);
  return (
    (asksToWait || (!text && !shows("canvas, img, video"))) &&
    !shows("a[href], button, input, iframe")
  );
}

export function documentInfo() {
  return { url: location.href, title: document.title, readyState: document.readyState };
}

export function arrivedDocument() {
  return isEmptyShell() ? null : documentInfo();
}
