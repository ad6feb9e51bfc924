// Notices when a list reuses a row's elements for another item, as virtual and re-sorted lists do.
//
// A row is known by its key: the first of its words that no other row has. When several rows lose
// their keys at once, or one does while it moves, they stand for something else. One that changes
// alone and in place has been edited.

import { attribute, drawnChildren, drawnLineage, is, localName } from "./dom.js";

/** @import { Entry } from "./scan_cache.js" */

/**
 * A row as it was last seen.
 * @typedef {object} Row
 * @property {string | null} content its `textContent`, if that tells of every change
 * @property {string[]} texts
 * @property {string} id
 * @property {string} place
 */

/** @typedef {{tags: Set<string>, rows: Map<Element, Row>}} List */

const MAX_TEXTS = 12;
const MAX_TEXT_LENGTH = 200;
const MAX_NODES = 200;
/** How far above a control its row may be, and how many controls that may hold. */
const MAX_ROW_DEPTH = 10;
/** Documents are full of links, and have no deep rows. */
const MAX_LINK_ROW_DEPTH = 4;
const MAX_ROW_CONTROLS = 40;
const MAX_ROW_ELEMENTS = 500;
const NEVER_A_ROW = /^(td|th|cell|gridcell|columnheader|body|main|form|ul|ol|dl|dd|tbody)$/;
const PROSE = /^(p|dt|dd|pre|h[1-6])$/;
const ID_ATTRIBUTES = ["id", "data-id", "data-key", "data-row-key", "row-id"];
/** Amounts and times, which tick. */
const MEASURE =
  /\p{Sc}\s?\d[\d.,]*|\d+([.,:]\d+)*\s?(%|(ms|s|secs?|seconds?|m|mins?|minutes?|h|hours?|[kmg]i?b)\b)|\d+([.,:]\d+)+/giu;

/** @type {WeakMap<Element, List>} */
const lists = new WeakMap();
/** How often each row has been reused. @type {WeakMap<Element, number>} */
const reuses = new WeakMap();
let hasSeenReuse = false;
/** The controls that a scan has bound to their rows. @type {WeakSet<Node>} */
const bound = new WeakSet();
/** The count that a node had when its ref was last checked. @type {WeakMap<Node, number>} */
const checkedCounts = new WeakMap();

/**
 * @param {Element} row
 * @param {number} index
 * @param {Row | undefined} known
 * @returns {Row}
 */
function readRow(row, index, known) {
  const id = ID_ATTRIBUTES.map((name) => attribute(row, name)).join();
  const place = `${index} ${attribute(row, "style")?.match(/(top|left|transform):[^;]*/g)}`;
  /** @type {string | null} */
  let content = row.textContent;
  if (known?.content === content) return { content, texts: known.texts, id, place };
  const texts = [];
  /** @type {(Node | string)[]} */
  const stack = [row];
  for (let node, seen = 0; texts.length < MAX_TEXTS && seen++ < MAX_NODES && stack.length;) {
    node = stack.pop();
    if (typeof node === "string" && /\S/.test(node)) texts.push(node.slice(0, MAX_TEXT_LENGTH));
    if (!(node instanceof Element) || is(node, "[hidden], style, script, select")) continue;
    const isField = node instanceof HTMLInputElement && /^(text|email|url|tel)$/.test(node.type);
    if (isField || node.shadowRoot) content = null;
    if (isField) stack.push(/** @type {HTMLInputElement} */ (node).value);
    stack.push(...partsOf(node).slice(0, MAX_NODES).reverse());
  }
  return { content, texts, id, place };
}

/**
 * The children, with texts that touch joined.
 * @param {Element} element
 */
function partsOf(element) {
  /** @type {(Node | string)[]} */
  const parts = [];
  for (const child of drawnChildren(element)) {
    if (child instanceof Element) parts.push(child);
    if (!(child instanceof Text)) continue;
    const before = typeof parts.at(-1) === "string" ? parts.pop() : "";
    parts.push(before + child.data);
  }
  return parts;
}

/**
 * What a row might be known by, the most lasting first.
 * @param {Row} row
 */
function marksOf({ texts }) {
  const names = [];
  const phrases = [];
  const numbers = [];
  const measures = [];
  for (const text of texts) {
    measures.push(...(text.match(MEASURE) ?? []));
    const words = text.replace(MEASURE, " ").match(/[\p{L}\p{N}]+/gu) ?? [];
    for (const [at, word] of words.entries()) {
      if (/\p{L}/u.test(word)) names.push(word);
      else if (at > 0) names.push(`${words[at - 1]} ${word}`);
      else numbers.push(word);
    }
    if (words.length > 1) phrases.push(words.join(" "));
  }
  return new Set([...names, ...phrases, ...numbers, ...measures, texts.join(" ")]);
}

/**
 * @param {[Element, Row][]} rows
 * @returns {Map<Element, string | undefined>}
 */
function keysOf(rows) {
  const marked = rows.map(([element, row]) => ({ element, marks: [...marksOf(row)] }));
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const mark of marked.flatMap(({ marks }) => marks))
    counts.set(mark, (counts.get(mark) ?? 0) + 1);
  const isOwn = (/** @type {string} */ mark) => counts.get(mark) === 1;
  return new Map(marked.map(({ element, marks }) => [element, marks.find(isOwn)]));
}

/**
 * Whether two siblings are made alike, as rows are and a header and a body are not.
 * @param {Element} one
 * @param {Element} other
 */
function areAlike(one, other) {
  if (localName(one) !== localName(other)) return false;
  if (is(one, "li, tr")) return true;
  const [classes, otherClasses] = [[...one.classList], [...other.classList]];
  if (classes.length || otherClasses.length)
    return classes.some((name) => otherClasses.includes(name));
  const shapeOf = (/** @type {Element} */ row) =>
    `${attribute(row, "role")} ${row.firstElementChild?.localName}`;
  return shapeOf(one) === shapeOf(other);
}

/**
 * @param {[Element, Row][]} before rows that are alike
 * @param {Map<Element, Row>} now
 */
function findReused(before, now) {
  const keys = keysOf(before);
  const changed = before.flatMap(([element, then]) => {
    const row = now.get(element);
    if (!row || row.texts.join() === then.texts.join()) return [];
    const key = keys.get(element);
    const marks = marksOf(row);
    return [{ element, then, row, key, marks, hasLostKey: key !== undefined && !marks.has(key) }];
  });
  const lostKeys = new Set(changed.filter((one) => one.hasLostKey).map((one) => one.key));
  const hasShrunk = before.some(([element]) => !now.has(element));
  const isReused = (/** @type {(typeof changed)[number]} */ one) =>
    one.row.id !== one.then.id ||
    lostKeys.size > 1 ||
    (one.hasLostKey && (hasShrunk || one.row.place !== one.then.place)) ||
    [...one.marks].some((mark) => lostKeys.has(mark));
  return changed.filter(isReused).map(({ element }) => element);
}

/**
 * A list's only row has no others to be told from. It is another when none of its name is left.
 * @param {[Element, Row][]} before
 * @param {Map<Element, Row>} now
 */
function findReplaced(before, now) {
  const wordsOf = (/** @type {string} */ text) =>
    text.replace(MEASURE, " ").match(/\p{L}+/gu) ?? [];
  const isReplaced = (/** @type {[Element, Row]} */ [element, then]) => {
    const name = wordsOf(then.texts[0] ?? "");
    /** @type {string[]} */
    const words = wordsOf(now.get(element)?.texts.join(" ") ?? "");
    return is(element, "li, tr") && name.length > 0 && !name.some((word) => words.includes(word));
  };
  return before.filter(isReplaced).map(([element]) => element);
}

/**
 * Compares a list with how it was last seen, and counts the rows that have been reused.
 * @param {Element} element
 * @param {List} list
 */
function review(element, list) {
  const before = list.rows;
  /** @type {Map<Element, Row>} */
  const now = new Map();
  /** @type {Element[]} */
  let changed = [];
  for (const child of drawnChildren(element)) {
    if (!(child instanceof Element) || !list.tags.has(localName(child))) continue;
    const known = before.get(child);
    const isPartOfPage = !known && child.getElementsByTagName("*").item(MAX_ROW_ELEMENTS);
    if (isPartOfPage) continue;
    const row = readRow(child, now.size, known);
    now.set(child, row);
    if (known && known.texts !== row.texts && known.texts.join() !== row.texts.join())
      changed.push(child);
  }
  list.rows = now;
  for (let sample; (sample = changed[0]);) {
    const model = sample;
    const alike = [...before].filter(([row]) => row === model || areAlike(row, model));
    for (const row of alike.length > 1 ? findReused(alike, now) : findReplaced(alike, now)) {
      reuses.set(row, (reuses.get(row) ?? 0) + 1);
      hasSeenReuse = true;
    }
    changed = changed.filter((row) => row !== model && !areAlike(row, model));
  }
}

/**
 * Leaves out the links that their text tells apart, those in prose, and those to a place on the page.
 * @param {Entry[]} controls
 */
function withoutDistinctLinks(controls) {
  const candidates = controls.filter(
    ({ tag, block }) => tag !== "a" || !PROSE.test(block?.tag ?? ""),
  );
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const entry of candidates) {
    if (entry.tag !== "a") continue;
    entry.text ??= entry.element.textContent.slice(0, MAX_TEXT_LENGTH);
    counts.set(entry.text, (counts.get(entry.text) ?? 0) + 1);
  }
  const isAnchor = (/** @type {Element} */ link) => /^#[^/!]+$/.test(attribute(link, "href") ?? "");
  return candidates.filter(
    ({ text, element }) => text === null || (counts.get(text) !== 1 && !isAnchor(element)),
  );
}

/**
 * Finds the lists around these controls, and reviews them.
 * @param {Entry[]} controls
 */
function reviewListsAround(controls) {
  /** What each element holds: the text of each link, and null for any other control. @type {Map<Entry, (string | null)[]>} */
  const holders = new Map();
  for (const control of controls) {
    const top = control.depth - (control.tag === "a" ? MAX_LINK_ROW_DEPTH : MAX_ROW_DEPTH);
    for (let up = control.parent; up && up.depth >= top; up = up.parent) {
      const held = holders.get(up);
      if (held) held.push(control.text);
      else holders.set(up, [control.text]);
    }
  }
  /** For each parent, the kinds of control that its children hold, by their tags. @type {Map<Element, Set<string>>} */
  const parents = new Map();
  for (const [{ parent, tag, role, flows }, held] of holders) {
    if (!parent || flows || held.length > MAX_ROW_CONTROLS || NEVER_A_ROW.test(role || tag))
      continue;
    const { element } = parent;
    const seen = parents.get(element) ?? new Set();
    const kinds = held.map((text) => `${tag} ${text}`);
    const isOnlyRow =
      /^(li|tr)$/.test(tag) && held.includes(null) && element.childElementCount === 1;
    if (isOnlyRow || kinds.some((kind) => seen.has(kind))) {
      const list = lists.get(element) ?? { tags: new Set(), rows: new Map() };
      lists.set(element, list);
      list.tags.add(tag);
    }
    for (const kind of kinds) seen.add(kind);
    parents.set(element, seen);
  }
  for (const element of parents.keys()) {
    const list = lists.get(element);
    if (list) review(element, list);
  }
}

/** @param {Element[]} lineage */
function countAlong(lineage) {
  return lineage.reduce((sum, element) => sum + (reuses.get(element) ?? 0), 0);
}

/**
 * The controls whose rows have been reused, each with how often.
 * @param {Entry[]} controls
 */
export function findReusedControls(controls) {
  const twins = withoutDistinctLinks(controls);
  reviewListsAround(twins);
  for (const { element } of twins) bound.add(element);
  const reusable = hasSeenReuse ? controls.filter(({ element }) => bound.has(element)) : [];
  const counted = reusable.map((control) => {
    const lineage = [];
    for (let up = control.parent; up; up = up.parent) lineage.push(up.element);
    return { element: control.element, count: countAlong(lineage) };
  });
  return counted.filter(({ count }) => count > 0);
}

/** @param {Node} node */
function countReuses(node) {
  const lineage = drawnLineage(node).filter((element) => element !== node);
  for (const element of lineage) {
    const list = lists.get(element);
    if (list) review(element, list);
  }
  return countAlong(lineage);
}

/**
 * How often the rows around a node have been reused by now, or null if it is bound to none.
 * @param {Node} node
 */
export function checkRow(node) {
  if (!bound.has(node)) return null;
  const count = countReuses(node);
  checkedCounts.set(node, count);
  return count;
}

/**
 * Whether its row has been reused since `checkRow`, or since this was last asked.
 * @param {Node} node
 */
export function isRowReused(node) {
  const then = checkedCounts.get(node);
  return checkRow(node) !== then && then !== undefined;
}
