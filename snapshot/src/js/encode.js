// Writes rows for `dom/decode.rs`, and has Rust learn their backend ids.

import { CONTROLS, attribute, attributeNames, withNodes } from "./dom.js";
import { polled, watchRootsIn } from "./rows.js";
import { RELATIONS, readState } from "./state.js";

/** @import { ElementRow, Row, TextRow } from "./rows.js" */

const SENT_ATTRIBUTES = new Set(
  `id class role title alt label href style part tabindex draggable contenteditable inert hidden
  placeholder readonly required disabled multiple size open min max usemap rowspan colspan scope list row-id
  data-icon data-testid data-type data-id data-key data-row-key`.split(/\s+/),
);
const MAX_ATTRIBUTE = 1000;
/** The end of its address is enough to tell a picture from another. */
const MAX_SOURCE = 60;
const MAX_HIDDEN_TEXT = 1000;
/** `facts/stand_ins.rs` tells by the last character that a text was cut. */
const MAX_TEXT = 10_000_001;
const HAS_STATE = new Set(["input", "select", "textarea", "label", "dialog", "iframe"]);
const HAS_NO_TEXT = new Set(["head", "script", "style", "noscript", "template"]);
/** To serialise more nodes than this takes longer than to list any page's listeners. */
const MAX_SERIALISED = 400;

/** The rows of the latest reply that Rust has no backend id for. @type {Row[]} */
let unknown = [];

function ignore() {}

/** @param {ElementRow} row */
function readAttributes(row) {
  const { node, tag } = row;
  const pairs = [];
  const names = attributeNames(node);
  let hasState = HAS_STATE.has(tag) || tag.includes("-") || (row.isSvg && tag === "a");
  row.relations = null;
  for (let at = 0, name; (name = names[at]); at++) {
    if (SENT_ATTRIBUTES.has(name) || name.startsWith("aria-"))
      pairs.push(name, attribute(node, name)?.slice(0, MAX_ATTRIBUTE) ?? "");
    else if (name.startsWith("data-")) pairs.push(name, "");
    if (RELATIONS.has(name) || (tag === "use" && name.endsWith("href")))
      (row.relations ??= []).push(name);
    hasState ||= name === "popover";
  }
  if (row.isRestless) pairs.push(":restless", "");
  if (tag === "progress" || tag === "meter") pairs.push("value", attribute(node, "value") ?? "");
  if (tag === "img") pairs.push("src", attribute(node, "src")?.slice(-MAX_SOURCE) ?? "");
  if (row.children && (hasState || row.relations)) polled.add(row);
  else if (polled.delete(row)) row.state = "";
  return pairs;
}

/** @param {ElementRow} row */
export function stateOf(row) {
  return JSON.stringify(readState(row.node, row.relations ?? []));
}

/** @param {ElementRow} row returns whether its state differs */
export function poll(row) {
  const before = row.state;
  row.state = stateOf(row);
  return row.state !== before;
}

/** @param {ElementRow} row what is in one that is not drawn */
function summarize({ node, tag }) {
  if (HAS_NO_TEXT.has(tag)) return undefined;
  // `census.js` does this for the top document.
  if (window !== window.top) watchRootsIn(node);
  return {
    text: node.textContent.slice(0, MAX_HIDDEN_TEXT),
    elements: node.childElementCount && node.querySelectorAll("*").length,
    holdsControls: node.querySelector(`${CONTROLS}, [role]`) !== null,
  };
}

/**
 * Each string is sent once, and stands elsewhere as its index.
 * @param {ElementRow[]} changed
 * @param {TextRow[]} newTexts
 * @param {boolean} isFirst
 */
export function encode(changed, newTexts, isFirst) {
  /** @type {Map<string, number>} */
  const strings = new Map();
  const index = (/** @type {string} */ text) => {
    let at = strings.get(text);
    if (at === undefined) strings.set(text, (at = strings.size));
    return at;
  };
  const texts = [];
  for (let at = 0, row; (row = newTexts[at]); at++) {
    const text = row.node instanceof Text ? row.node.data.slice(0, MAX_TEXT) : "";
    texts.push(row.key, index(text));
    // Half of a document's nodes are white space, whose ids only save a later read a round trip.
    if (isFirst ? /[^ \t\n\r\f]/.test(text) : text) unknown.push(row);
  }
  const elements = changed.map((row) => {
    const attributes = row.style ? readAttributes(row).map(index) : [];
    if (polled.has(row)) poll(row);
    const hidden = row.style && !row.children ? summarize(row) : undefined;
    const { state, touched, isSvg } = row;
    const isPlain = !hidden && !state && !touched && !isSvg;
    const rare = isPlain
      ? null
      : {
          hidden,
          state: (state && JSON.parse(state)) || undefined,
          touched: touched ? [...touched] : undefined,
          isSvg,
        };
    if (row.isNew) unknown.push(row);
    row.isNew = false;
    row.touched = null;
    row.rewrites = 0;
    const children = row.children?.map((child) => child.key) ?? [];
    return [row.key, index(row.tag), index(row.style + row.generated), attributes, children, rare];
  });
  return { strings: [...strings.keys()], texts, elements };
}

/**
 * The debugger lists listeners with their nodes' ids, in a tenth of the time of any other way. So
 * each new node gets one that no event will ever reach, until `untag`.
 * @param {string} stamp
 */
export function tag(stamp) {
  const { addEventListener } = EventTarget.prototype;
  for (let at = 0, row; (row = unknown[at]); at++)
    addEventListener.call(row.node, stamp + row.key, ignore);
}

/** @param {string} stamp */
export function untag(stamp) {
  const { removeEventListener } = EventTarget.prototype;
  for (let at = 0, row; (row = unknown[at]); at++)
    removeEventListener.call(row.node, stamp + row.key, ignore);
  unknown = [];
}

export function forgetUnknown() {
  unknown = [];
}

/** The other way to their ids, for where the page has many listeners. Null if there are too many. */
export function listUnknown() {
  if (unknown.length > MAX_SERIALISED) return withNodes(null, []);
  return withNodes(
    unknown.map((row) => row.key),
    unknown.map((row) => row.node),
  );
}
