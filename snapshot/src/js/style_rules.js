// Works out which watched properties the page's style sheets could set on an element.
//
// Nothing tells of a changed style, and to read every property of every element costs a fifth of a
// full read. So each selector is reduced to a key: a class, id, attribute or tag of its last compound.
// Whatever else a rule asks for, it cannot apply to an element that lacks the key. A key that many
// elements have counts only below the key of an ancestor.

import { attribute } from "./dom.js";
import { selectorTokens } from "./selector_syntax.js";

/** @import { Entry } from "./scan_cache.js" */

/**
 * What a snapshot depends on, each with the shorthands and kin that also set it. The place in this
 * list is its bit in a mask.
 */
export const ASPECTS = [
  "display writing-mode appearance",
  "cursor",
  "overflow-y overflow overflow-x overflow-block overflow-inline",
  "content-visibility",
  "position",
  "float",
  "content",
  "reading-flow",
  "reading-order",
  "list-style-type list-style list-style-image",
  "counter-reset",
  "counter-set",
  "counter-increment",
  "visibility",
  "text-transform",
  "white-space-collapse white-space",
  "interactivity",
  "-webkit-text-security",
  "-webkit-user-modify",
  "quotes",
  "direction",
  "::before",
  "::after",
  "::marker",
  "::first-letter",
  "::first-line",
  "::details-content",
].map((names) => names.split(" "));
export const ALL_ASPECTS = 2 ** ASPECTS.length - 1;

/** A rule costs about a third of what reading all of an element does. */
const RULES_PER_ELEMENT = 3;
const MIN_RULES = 300;
const ANY = "*";
const RARE = 3;
const MAX_CLASS_LISTS = 20_000;

/** @type {Map<string, number>} */
const BITS = new Map(ASPECTS.flatMap((names, at) => names.map((name) => [name, 1 << at])));
const ALL_PROPERTIES = bitsOf("::before") - 1;
BITS.set("all", ALL_PROPERTIES);

/**
 * Masks by key. They only grow, so that an element is also read after a rule has left it.
 * @typedef {Map<string, number>} Table
 */

const masksByKey = /** @type {Table} */ (new Map());
const EVERYWHERE = [masksByKey];
const tablesByAncestor = /** @type {Map<string, Table>} */ (new Map());
const masksBySelector = /** @type {Map<string, number>} */ (new Map());
const keysByClassList = /** @type {Map<string, string[]>} */ (new Map());
/** Counts the changes to the tables. */
let version = 0;
let rulesLeft = 0;

/** @param {string[]} names */
export function bitsOf(...names) {
  return names.reduce((mask, name) => mask | (BITS.get(name) ?? 0), 0);
}

/**
 * @param {string} ancestor
 * @param {string} key
 * @param {number} mask
 */
function addKey(ancestor, key, mask) {
  const isEverywhere = ancestor === ANY || rankOf(key) === RARE;
  const table = isEverywhere ? masksByKey : (tablesByAncestor.get(ancestor) ?? new Map());
  const known = table.get(key) ?? 0;
  if ((known | mask) === known) return;
  table.set(key, known | mask);
  if (!isEverywhere) tablesByAncestor.set(ancestor, table);
  version++;
}

/**
 * How few elements a token is likely to match, or 0 if it is no key.
 * @param {string} token
 */
function rankOf(token) {
  if (token.length > 1 && /^[.#]/.test(token)) return RARE;
  if (token.length > 1 && token.startsWith("[")) return 2;
  return /^[a-z]/.test(token) ? 1 : 0;
}

/**
 * @param {string} selectors
 * @param {number} mask what their rule declares
 */
function addSelectors(selectors, mask) {
  const known = masksBySelector.get(selectors) ?? 0;
  if ((known | mask) === known) return;
  masksBySelector.set(selectors, known | mask);
  let ancestor = ANY;
  let key = ANY;
  let pseudo = "";
  let depth = 0;
  for (const token of [...selectorTokens(selectors.toLowerCase()), ","]) {
    if (depth === 0 && /^( [>+~] |[ ,|]|::part|::slotted)$/.test(token)) {
      if (token === ",") addKey(ancestor, key, pseudo ? maskOfPseudo(pseudo, mask) : mask);
      if (token === "," || token === "::slotted") ancestor = ANY;
      if (/^ (> )?$/.test(token) && rankOf(key) >= rankOf(ancestor)) ancestor = key;
      key = ANY;
      pseudo = "";
    } else if (depth === 0 && token.startsWith("::")) {
      pseudo = token;
    } else if (depth === 0 && rankOf(token) > rankOf(key)) {
      key = token;
    }
    if (/^[([]/.test(token)) depth++;
    if (/^[)\]]/.test(token)) depth--;
  }
}

/**
 * @param {string} pseudo
 * @param {number} mask
 */
function maskOfPseudo(pseudo, mask) {
  // Without content there is no such box. With it, all of its properties are read.
  const isAbsent = /^::(before|after)$/.test(pseudo) && !(mask & bitsOf("content"));
  return isAbsent ? 0 : bitsOf(pseudo);
}

/** @param {CSSStyleDeclaration} style */
function maskOfDeclarations(style) {
  let mask = 0;
  for (let at = style.length - 1; at >= 0; at--) mask |= BITS.get(style.item(at)) ?? 0;
  return mask;
}

/**
 * Returns whether all of the rules could be read, in less time than that saves.
 * @param {CSSRuleList} rules
 * @param {CSSStyleRule | null} outer the rule that they are nested in
 * @returns {boolean}
 */
function readRules(rules, outer) {
  rulesLeft -= rules.length;
  for (let at = 0, rule; rulesLeft >= 0 && (rule = rules.item(at)); at++) {
    const owner = rule instanceof CSSStyleRule ? rule : outer;
    if (rule instanceof CSSImportRule && rule.styleSheet && !readSheet(rule.styleSheet))
      return false;
    if (rule instanceof CSSKeyframesRule) continue;
    const { style, cssRules } = /** @type {Partial<CSSStyleRule>} */ (rule);
    const mask = style ? maskOfDeclarations(style) : 0;
    if (mask) addSelectors(owner?.selectorText ?? ANY, mask);
    // Inside `@scope`, bare declarations belong to its root and not to the rule around it.
    if (cssRules?.length && !readRules(cssRules, "start" in rule ? null : owner)) return false;
  }
  return rulesLeft >= 0;
}

/** @param {CSSStyleSheet} sheet */
function readSheet(sheet) {
  try {
    return readRules(sheet.cssRules, null);
  } catch {
    // It is from another origin.
    return false;
  }
}

/**
 * Takes in the sheets as they are now. Returns whether they narrow down what must be read.
 * @param {(Document | ShadowRoot)[]} roots
 * @param {number} elements
 */
export function readStyleSheets(roots, elements) {
  if (masksByKey.get(ANY) === ALL_ASPECTS) return false;
  rulesLeft = MIN_RULES + elements * RULES_PER_ELEMENT;
  const sheets = roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]);
  const areRead = [...new Set(sheets)].every(readSheet);
  if (!areRead) addKey(ANY, ANY, ALL_ASPECTS);
  return areRead;
}

/**
 * What each running animation sets.
 * @param {(Document | ShadowRoot)[]} roots
 */
export function findAnimated(roots) {
  /** @type {Map<Element, number>} */
  const animated = new Map();
  for (const { effect } of roots.flatMap((root) => root.getAnimations())) {
    if (!(effect instanceof KeyframeEffect) || !effect.target) continue;
    const names = effect.getKeyframes().flatMap(Object.keys);
    const dashed = names.map((name) => name.replace(/^css|[A-Z]/g, "-$&").toLowerCase());
    const mask = bitsOf(...dashed.map((name) => name.replace("-css-", "")));
    const own = mask && effect.pseudoElement ? bitsOf(effect.pseudoElement) : mask;
    if (own) animated.set(effect.target, own | (animated.get(effect.target) ?? 0));
  }
  return animated;
}

/** @param {Element} element */
function classKeysOf(element) {
  const list = attribute(element, "class") ?? "";
  let keys = keysByClassList.get(list);
  if (!keys) {
    if (keysByClassList.size > MAX_CLASS_LISTS) keysByClassList.clear();
    keys = list.split(/[ \t\n\r\f]+/).map((name) => keyOf(".", name));
    keysByClassList.set(list, keys);
  }
  return keys;
}

/**
 * @param {string} sign
 * @param {string} name
 */
function keyOf(sign, name) {
  return sign + (/^[a-z][\w-]*$/i.test(name) ? name : CSS.escape(name)).toLowerCase();
}

/**
 * @param {Entry} entry
 * @param {Table[]} tables those of its ancestors
 * @param {string} key
 */
function applyKey(entry, tables, key) {
  for (const table of tables) entry.mask |= table.get(key) ?? 0;
  const below = tablesByAncestor.get(key);
  if (below && !entry.innerTables.includes(below))
    entry.innerTables = [...entry.innerTables, below];
}

/**
 * The aspects that a rule or its own `style` may set on an element, or ever might have. Its parent
 * must have been asked first.
 * @param {Entry} entry
 */
export function maskOf(entry) {
  const { element, tag } = entry;
  const tables = entry.parent?.innerTables ?? EVERYWHERE;
  // No observer hears of a class that is set through `className.baseVal`.
  if (entry.isSvg) for (const key of classKeysOf(element)) applyKey(entry, EVERYWHERE, key);
  if (entry.maskVersion === version && entry.outerTables === tables) return entry.mask;
  entry.maskVersion = version;
  entry.outerTables = tables;
  entry.innerTables = tables;
  applyKey(entry, tables, ANY);
  if (masksByKey.get(ANY) === ALL_ASPECTS) return entry.mask;
  applyKey(entry, tables, entry.isSvg ? tag.toLowerCase() : tag);
  for (const name of entry.attributes) {
    applyKey(entry, tables, `[${entry.isSvg ? name.toLowerCase() : name}`);
    if (name === "class") for (const key of classKeysOf(element)) applyKey(entry, EVERYWHERE, key);
    if (name === "id") applyKey(entry, EVERYWHERE, keyOf("#", attribute(element, name) ?? ""));
    if (name === "style") entry.mask |= maskOfStyleAttribute(attribute(element, name) ?? "");
  }
  return entry.mask;
}

/** @param {string} text */
function maskOfStyleAttribute(text) {
  return text.includes("\\") ? ALL_PROPERTIES : bitsOf(...text.toLowerCase().split(/[^a-z-]+/));
}

export function forgetStyleSheets() {
  masksByKey.clear();
  masksBySelector.clear();
  tablesByAncestor.clear();
  keysByClassList.clear();
  version++;
}
