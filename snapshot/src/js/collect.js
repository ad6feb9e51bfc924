// Walks what is drawn, and sends the rows that differ from the last time. It decides nothing.

import {
  CONTROLS,
  attribute,
  attributeNames,
  countElements,
  drawnChildren,
  shadowOf,
  styleOf,
} from "./dom.js";
import { conceal, reveal, setLazyElements } from "./lazy_content.js";
import { answer, forgetScrolls, hasScrolled } from "./measure.js";
import {
  clearRecords,
  flushRecords,
  forgetRows,
  keyOf,
  polled,
  restyled,
  rowFor,
  rowOf,
  startWatching,
  stop,
  watch,
} from "./rows.js";
import { RELATIONS, readDocument, readState } from "./state.js";
import { areCountersShown, readStyle } from "./styles.js";

/** @import { Row } from "./rows.js" */

/**
 * `capture/dom_copy.rs` describes the fields.
 * @typedef {object} Request
 * @property {number} serial
 * @property {string} stamp
 * @property {"document" | "region" | "known"} scope
 * @property {boolean} isLive
 * @property {boolean} mustWalk
 * @property {boolean} reveals
 * @property {number} maxElements
 * @property {[number, string][]} questions
 */

const SENT_ATTRIBUTE =
  /^(aria-.*|id|class|role|title|alt|label|href|style|part|tabindex|draggable|contenteditable|inert|hidden|placeholder|readonly|required|disabled|multiple|size|open|min|max|usemap|row-id|data-(icon|testid|type|id|key|row-key))$/;
const MAX_ATTRIBUTE = 1000;
const MAX_HIDDEN_TEXT = 1000;
/** `dom/row.rs` has the same number, and tells by the one character more that a text was cut. */
const MAX_TEXT = 10_000_001;
const HAS_STATE = /^(input|select|textarea|label|dialog)$|-/;
const HAS_NO_TEXT = /^(head|script|style|noscript|template)$/;
/** Chrome's tree has what is in these, though it is not drawn. */
const HOLDS_UNDRAWN = /^(select|canvas)$/;
const ANIMATES_CONTENT = /^(display|visibility|content|textTransform|interactivity|--.*)$/;

let serial = 0;
let lastDocument = "";
/** @type {Set<Node> | null} */
let region = null;
/** @type {Row[]} */
let animated = [];
/** The nodes that wait for Rust to learn their backend ids. @type {[Node, string][]} */
let tagged = [];

function ignore() {}

/** @param {Set<Node>} nodes the part of the document that the next `collect` may keep to */
export function setRegion(nodes) {
  region = nodes;
}

/** @param {Row} row */
function listChildren(row) {
  const root = shadowOf(/** @type {Element} */ (row.node));
  // No mutation tells of a new shadow root, or of what a slot is given.
  if (row.isListed && !root && row.tag !== "slot") return false;
  if (root && root !== row.root) watch((row.root = root));
  const before = row.children;
  const now = row.tag === "textarea" ? [] : drawnChildren(row.node).map((one) => rowFor(one, row));
  row.children = now;
  row.isListed = true;
  row.hasText = !now.length || now.some((child) => !child.tag);
  if (before.length === now.length && before.every((child, at) => child === now[at])) return false;
  const kept = before.length ? new Set(now) : null;
  forgetRows(before.filter((child) => !kept?.has(child)));
  return true;
}

/** @param {Row} row */
function isInUndrawnHolder({ parent }) {
  return parent !== null && (HOLDS_UNDRAWN.test(parent.tag) || /^.*\n\n/.test(parent.style));
}

/**
 * Returns whether the row differs.
 * @param {Row} row
 */
function readElement(row) {
  const element = /** @type {Element} */ (row.node);
  const declaration = (row.declaration ??= styleOf(element));
  const display = declaration.display;
  const isShown = display !== "none" && row.tag !== "defs" && row.tag !== "symbol";
  let style = display || "none";
  let differs = false;
  if (isShown && (element.checkVisibility() || display === "contents")) {
    differs = listChildren(row);
    style = readStyle(row, display);
  } else if (isShown && isInUndrawnHolder(row)) {
    differs = listChildren(row);
    style = `${display}\n\n\n\n\n\n${readStyle(row, display).replaceAll("\n", " ")}`;
  } else if (row.isListed || row.children.length) {
    forgetRows(row.children);
    row.children = [];
    row.isListed = false;
  }
  differs ||= style !== row.style;
  row.style = style;
  return differs;
}

/**
 * @param {Set<Row>} changed
 * @param {Request["scope"]} scope
 */
function walk(changed, scope) {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  const lazy = [];
  const stack = document.documentElement ? [rowFor(document.documentElement, null)] : [];
  // `document.open()` takes every listener off.
  watch(document);
  for (let row; (row = stack.pop());) {
    if (row.isNew || row.touched) changed.add(row);
    if (!row.tag) continue;
    if (!row.style && scope !== "document") {
      const isWanted = scope === "region" ? region?.has(row.node) : row.isNew;
      if (!isWanted && !isInUndrawnHolder(row)) continue;
    }
    if (readElement(row)) changed.add(row);
    if (row.root) roots.push(row.root);
    if (row.style.includes(" lazy\n")) lazy.push(/** @type {Element} */ (row.node));
    for (let at = row.children.length; at--;) stack.push(/** @type {Row} */ (row.children[at]));
  }
  setLazyElements(lazy);
  animated = roots.flatMap((root) => root.getAnimations()).flatMap(targetOf);
  return lazy.length > 0;
}

/**
 * The row whose contents a running animation may change.
 * @param {Animation} animation
 */
function targetOf({ effect, playState }) {
  if (playState !== "running" || !(effect instanceof KeyframeEffect)) return [];
  const names = effect.getKeyframes().flatMap(Object.keys);
  const row = rowOf(keyOf(effect.target));
  return row && names.some((name) => ANIMATES_CONTENT.test(name)) ? [row] : [];
}

/** @param {Row} row */
function readAttributes(row) {
  const element = /** @type {Element} */ (row.node);
  const pairs = [];
  let hasState = HAS_STATE.test(row.tag) || (row.isSvg && row.tag === "a");
  row.relations = [];
  for (const name of attributeNames(element)) {
    if (SENT_ATTRIBUTE.test(name)) pairs.push(name, attribute(element, name) ?? "");
    else if (name.startsWith("data-")) pairs.push(name, "");
    if (RELATIONS.has(name) || (row.tag === "use" && name.endsWith("href")))
      row.relations.push(name);
    hasState ||= name === "popover";
  }
  if (row.isListed && (hasState || row.relations.length)) polled.add(row);
  else if (polled.delete(row)) row.state = "";
  return pairs;
}

/** @param {Set<Row>} changed */
function poll(changed) {
  for (const row of polled) {
    const state = JSON.stringify(readState(/** @type {Element} */ (row.node), row.relations));
    if (state !== row.state) changed.add(row);
    row.state = state;
  }
}

/** @param {Element} element what is in one that is not drawn */
function summarize(element) {
  if (HAS_NO_TEXT.test(element.localName)) return { text: "", elements: 0 };
  return {
    text: element.textContent.slice(0, MAX_HIDDEN_TEXT),
    elements: element.childElementCount && element.querySelectorAll("*").length,
    holdsControls: element.querySelector(`${CONTROLS}, [role]`) !== null,
  };
}

/**
 * `dom/decode.rs` reads the result. Each string is sent once, and stands elsewhere as its index.
 * @param {Set<Row>} changed
 * @param {string} stamp
 * @param {boolean} isFirst
 */
function encode(changed, stamp, isFirst) {
  /** @type {Map<string, number>} */
  const strings = new Map();
  const index = (/** @type {string} */ text) => {
    let at = strings.get(text);
    if (at === undefined) strings.set(text, (at = strings.size));
    return at;
  };
  const indexCut = (/** @type {string} */ text) => index(text.slice(0, MAX_ATTRIBUTE));
  /** @type {Map<Row, number[]>} */
  const attributes = new Map();
  for (const row of changed) if (row.style) attributes.set(row, readAttributes(row).map(indexCut));
  poll(changed);
  const texts = [];
  const elements = [];
  for (const row of changed) {
    const { key, node, tag, style, touched } = row;
    let needsId = row.isNew;
    if (tag) {
      const more = [];
      if (style && !row.isListed)
        more.push(`"hidden":${JSON.stringify(summarize(/** @type {Element} */ (node)))}`);
      if (row.state) more.push(`"state":${row.state}`);
      if (touched) more.push(`"touched":${JSON.stringify([...touched])}`);
      if (row.isSvg) more.push('"isSvg":true');
      const pairs = attributes.get(row) ?? (style ? readAttributes(row).map(indexCut) : []);
      const children = row.children.map((child) => child.key);
      elements.push(`[${key},${index(tag)},${index(style)},[${pairs}],[${children}],{${more}}]`);
    } else {
      const text = node instanceof Text ? node.data.slice(0, MAX_TEXT) : "";
      texts.push(key, index(text));
      // Half of a document's nodes are white space.
      needsId = isFirst ? /[^ \t\n\r\f]/.test(text) : text !== "";
    }
    // The debugger lists listeners with their nodes' ids, in a tenth of the time of any other way.
    if (needsId) {
      const type = stamp + key;
      EventTarget.prototype.addEventListener.call(node, type, ignore);
      tagged.push([node, type]);
    }
    row.isNew = false;
    row.touched = null;
  }
  return `"strings":${JSON.stringify([...strings.keys()])},"texts":[${texts}],"elements":[${elements}]`;
}

/** Ends what `collect` began, once the listeners have been listed. */
export function untag() {
  for (const [node, type] of tagged)
    EventTarget.prototype.removeEventListener.call(node, type, ignore);
  tagged = [];
}

/** @param {Request} request */
export function collect(request) {
  const { isWatched, isTouched } = flushRecords();
  const isFirst = !isWatched || request.serial !== serial;
  const count = countElements();
  const isTooLarge = count > request.maxElements;
  let { scope } = request;
  if (scope === "document" && isTooLarge) return `{"result":{"tooMany":${count}}}`;
  if (scope === "known" && isFirst && isTooLarge) scope = "region";
  conceal();
  serial = request.serial + 1;
  if (isFirst) stop();
  if (isFirst && request.isLive) startWatching();
  // This has Chrome work out styles and layout now, so that its counts of them are current.
  document.documentElement?.getBoundingClientRect();

  /** @type {Set<Row>} */
  const changed = new Set();
  let walks = isFirst || isTouched || request.mustWalk || hasScrolled();
  if (!walks) poll(changed);
  walks ||= changed.size > 0 || JSON.stringify(readDocument()) !== lastDocument;
  let rest = "";
  let isLazy = false;
  if (walks) {
    const hadCounters = areCountersShown();
    isLazy = walk(changed, scope);
    if (areCountersShown() !== hadCounters) walk(changed, scope);
    clearRecords();
    const rows = encode(changed, request.stamp, isFirst);
    lastDocument = JSON.stringify(readDocument());
    rest = `,"rows":{${rows},"document":${lastDocument},"isFirst":${isFirst}}`;
  }
  // This sends Rust Chrome's counts, as of now. `Performance.getMetrics` would answer out of turn.
  if (request.isLive) console.timeStamp(request.stamp);
  if (isLazy && request.reveals) reveal();
  if (walks) forgetScrolls();
  if (walks) rest += `,"answers":${JSON.stringify(answer(request.questions))}`;
  region = null;
  return `{"result":{"isLazy":${isLazy}${rest}}}`;
}

/** The rows whose styles may have been otherwise, for a moment, since `collect` read them. */
export function listUnsteady() {
  flushRecords();
  return [...restyled, ...animated].map((row) => row.key);
}

/** The nodes that this script can reach, in frames too. The debugger counts those it cannot as well. */
export function countNodes() {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  const path = new XPathEvaluator().createExpression("count(descendant-or-self::node())");
  let count = 0;
  for (const root of roots) {
    const tops = root.nodeType === Node.DOCUMENT_NODE ? root.children : root.childNodes;
    for (const top of tops) count += path.evaluate(top, XPathResult.NUMBER_TYPE).numberValue;
    const elements = root.querySelectorAll("*");
    for (let at = 0, element; (element = elements[at]); at++) {
      const inner = shadowOf(element);
      if (inner) roots.push(inner);
    }
    for (const owner of root.querySelectorAll("iframe, frame, object")) {
      const inner = /** @type {HTMLIFrameElement} */ (owner).contentDocument;
      if (inner) roots.push(inner);
    }
  }
  return count;
}
