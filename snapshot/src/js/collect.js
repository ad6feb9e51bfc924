// Walks what is drawn, and sends the rows that differ from the last time. It decides nothing.

import { takePassedAlerts } from "./alerts.js";
import { countElements, isField } from "./dom.js";
import { encode, forgetUnknown, poll, stateOf, tag } from "./encode.js";
import { conceal, reveal, setLazyElements } from "./lazy_content.js";
import { answerAgain, hasScrolled } from "./measure.js";
import {
  clearRecords,
  flushRecords,
  forgetRows,
  keyOf,
  listChildren,
  listRoot,
  polled,
  restyled,
  rowOf,
  startWatching,
  stop,
  watch,
} from "./rows.js";
import { readDocument } from "./state.js";
import { areCountersShown, readGenerated, readStyle } from "./styles.js";

/** @import { ElementRow, TextRow } from "./rows.js" */

/**
 * `capture/dom_copy.rs` describes the fields.
 * @typedef {object} Request
 * @property {number} serial
 * @property {string} stamp
 * @property {"document" | "region" | "known"} scope
 * @property {"ifTouched" | "light" | "thorough"} walk
 * @property {boolean} isLive
 * @property {boolean} reveals
 * @property {boolean} tags
 * @property {number} maxElements
 * @property {string} questions
 */

const ANIMATES_CONTENT = /^(display|visibility|content|textTransform|interactivity|--.*)$/;
const SVG_HOLDERS = new Set(["a", "g", "svg", "switch", "text", "tspan"]);

let serial = 0;
let lastDocument = "";
/** How many walks there have been. The first leaves generated content, which is dear, to the second. */
let walkCount = 0;
/** A pseudo-element that has gone may hide a new one in Chrome's count of nodes. */
let hasLostGenerated = false;
/** @type {Set<Node> | null} */
let region = null;
/** The keys of the elements whose contents a running animation may change. @type {number[]} */
let animated = [];

/** @param {Set<Node>} nodes the part of the document that the next `collect` may keep to */
export function setRegion(nodes) {
  region = nodes;
}

/**
 * Chrome's tree has what is in a drop-down or a canvas, and what is misplaced in SVG, though it is not drawn.
 * @param {ElementRow} row
 */
function isInUndrawnHolder({ parent, isSvg, tag }) {
  if (!parent) return false;
  if (!parent.isDrawn || parent.tag === "select" || parent.tag === "canvas") return true;
  return parent.isSvg && parent.tag !== "foreignObject" && (!isSvg || SVG_HOLDERS.has(tag));
}

/**
 * Returns whether the row differs.
 * @param {ElementRow} row
 * @param {Request} request
 * @param {TextRow[]} newTexts
 * @param {boolean} isInSteadyParent
 */
function readElement(row, { isLive, walk }, newTexts, isInSteadyParent) {
  const { node, tag } = row;
  const display = (row.declaration ??= getComputedStyle(node)).display;
  const isShown = display !== "none" && tag !== "defs" && tag !== "symbol";
  const staysDrawn = isInSteadyParent && row.isDrawn && !row.touched && display !== "";
  const isWrapper = display === "contents" && !isInUndrawnHolder(row);
  row.isDrawn = isShown && (staysDrawn || node.checkVisibility() || isWrapper);
  let style = display || "none";
  let generated = "";
  let differs = false;
  if (row.isDrawn || (isShown && isInUndrawnHolder(row))) {
    differs = listChildren(row, newTexts);
    style = readStyle(row, display, isLive);
    if (!row.isDrawn) style = `${display}\n\n\n\n\n\n${style.replaceAll("\n", " ")}\n`;
    // A new pseudo-element is a new node, which Rust sees in Chrome's count.
    const mayHaveAny = walk === "thorough" || row.generated || row.touched || style !== row.style;
    if (walkCount > 1 && mayHaveAny) generated = readGenerated(row, display);
  } else if (row.children) {
    forgetRows(row.children);
    row.children = null;
    row.isListed = false;
  }
  differs ||= style !== row.style || generated !== row.generated;
  hasLostGenerated ||= row.generated !== "" && generated === "";
  row.style = style;
  row.generated = generated;
  return differs;
}

/**
 * @param {Request} request
 * @param {Set<ElementRow>} changed
 * @param {TextRow[]} newTexts
 */
function walkRows(request, changed, newTexts) {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  const lazy = [];
  const stack = listRoot();
  for (let row; (row = stack.pop());) {
    if (row.isNew || row.touched) changed.add(row);
    if (!row.style && request.scope !== "document") {
      const isWanted = request.scope === "region" ? region?.has(row.node) : row.isNew;
      if (!isWanted && !isInUndrawnHolder(row)) continue;
    }
    // An element with no box counts as drawn whatever is around it.
    const isInSteadyParent =
      row.parent !== null && !changed.has(row.parent) && !row.parent.style.startsWith("contents");
    if (readElement(row, request, newTexts, isInSteadyParent)) changed.add(row);
    if (!row.children) continue;
    if (row.root) roots.push(row.root);
    if (row.isLazy) lazy.push(row.node);
    for (let at = row.children.length, child; (child = row.children[--at]);)
      if (child.tag !== null) stack.push(child);
  }
  setLazyElements(lazy);
  animated = roots.flatMap((root) => root.getAnimations()).flatMap(targetOf);
  return lazy.length > 0;
}

/** @param {Animation} animation */
function targetOf({ effect, playState }) {
  if (playState !== "running" || !(effect instanceof KeyframeEffect)) return [];
  const names = effect.getKeyframes().flatMap(Object.keys);
  return names.some((name) => ANIMATES_CONTENT.test(name)) ? [keyOf(effect.target)] : [];
}

/** @param {Request} request */
export function collect(request) {
  const { isWatched, isTouched, addedTexts } = flushRecords();
  const isFirst = !isWatched || request.serial !== serial;
  const count = countElements();
  const isTooLarge = count > request.maxElements;
  if (request.scope === "document" && isTooLarge) return `{"result":{"tooMany":${count}}}`;
  if (request.scope === "known" && isFirst && isTooLarge) request.scope = "region";
  if (isFirst) walkCount = 0;
  if (isFirst || Number.isNaN(addedTexts)) request.walk = "thorough";
  serial = request.serial + 1;
  if (isFirst) stop();
  if (isFirst && request.isLive) startWatching();
  // `document.open()` takes every listener off.
  if (isFirst || !keyOf(document.documentElement)) watch(document);
  conceal();
  forgetUnknown();
  // This has Chrome work out styles and layout now, so that its counts of them are current.
  document.documentElement?.getBoundingClientRect();

  /** @type {Set<ElementRow>} */
  const changed = new Set();
  for (const row of polled) if (row.node.isConnected && poll(row)) changed.add(row);
  // What is typed makes nodes too.
  if (changed.size) request.walk = "thorough";
  const walks =
    isTouched ||
    request.walk !== "ifTouched" ||
    hasScrolled() ||
    JSON.stringify(readDocument()) !== lastDocument;
  let rows;
  let isLazy = false;
  if (walks) {
    if (++walkCount === 2) request.walk = "thorough";
    const hadCounters = areCountersShown();
    /** @type {TextRow[]} */
    const newTexts = [];
    hasLostGenerated = false;
    isLazy = walkRows(request, changed, newTexts);
    clearRecords();
    const wasTooLight = hasLostGenerated && request.walk !== "thorough";
    if (wasTooLight) request.walk = "thorough";
    if (wasTooLight || areCountersShown() !== hadCounters) walkRows(request, changed, newTexts);
    // What a relation points to may have a new key.
    for (const row of polled)
      if ((row.relations || row.tag === "label" || row.tag === "select") && poll(row))
        changed.add(row);
    for (const row of changed) if (rowOf(row.key) !== row) changed.delete(row);
    const state = readDocument();
    lastDocument = JSON.stringify(state);
    rows = { ...encode([...changed], newTexts, isFirst), document: state, walkCount };
    if (request.tags) tag(request.stamp);
  }
  // This sends Rust Chrome's counts, as of now. `Performance.getMetrics` would answer out of turn.
  if (request.isLive) console.timeStamp(request.stamp);
  if (isLazy && request.reveals) reveal();
  const answers = walks ? answerAgain(request.questions) : [];
  region = null;
  const isThorough = request.walk === "thorough";
  const passedAlerts = takePassedAlerts(walks);
  return JSON.stringify({
    result: { rows, answers, isLazy, isThorough, addedTexts, passedAlerts },
  });
}

/** The rows whose styles or values may have been otherwise, for a moment, since `collect` read them. */
export function listUnsteady() {
  flushRecords();
  const fields = [...polled].filter((row) => isField(row.node) && stateOf(row) !== row.state);
  return [...[...restyled, ...fields].map((row) => row.key), ...animated];
}
