// Works out which watched properties the page's style sheets could set on an element.
//
// Nothing tells of a changed style, and to read every property of every element costs a fifth of a
// full read. So only the last compound of each selector is looked at: whatever else a rule asks for,
// it cannot apply to an element that lacks that class, id, attribute or tag.

import { attribute } from "./dom.js";

/** @import { Entry } from "./scan_cache.js" */

/**
 * What a snapshot depends on, each with the shorthands and kin that also set it. The place in this
 * list is its bit in a mask.
 */
export const ASPECTS = [
  "display",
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
const NAME = String.raw`(?:[\w-]|[^\0-\x7f]|\\[\da-f]{1,6} ?|\\.)+`;
const TOKEN = new RegExp(
  String.raw`"(?:[^"\\]|\\.)*"|\[${NAME}(?=[\]=~^$*]|\|=)|(?:[.#]|::?)?${NAME}|.`,
  "gs",
);

/** @type {Map<string, number>} */
const BITS = new Map(ASPECTS.flatMap((names, at) => names.map((name) => [name, 1 << at])));
const ALL_PROPERTIES = bitsOf("::before") - 1;
BITS.set("all", ALL_PROPERTIES);

/** Masks only grow, so that an element is also read after a rule has left it. */
const masksByKey = /** @type {Map<string, number>} */ (new Map());
const masksBySelector = /** @type {Map<string, number>} */ (new Map());
const masksByClassList = /** @type {Map<string, number>} */ (new Map());
/** Counts the changes to those. */
let version = 0;
let rulesLeft = 0;

/** @param {string[]} names */
export function bitsOf(...names) {
  return names.reduce((mask, name) => mask | (BITS.get(name) ?? 0), 0);
}

/**
 * @param {string} key
 * @param {number} mask
 */
function addKey(key, mask) {
  const known = masksByKey.get(key) ?? 0;
  if ((known | mask) === known) return;
  masksByKey.set(key, known | mask);
  masksByClassList.clear();
  version++;
}

/**
 * How few elements a token is likely to match, or 0 if it is no key.
 * @param {string} token
 */
function rankOf(token) {
  if (token.length > 1 && /^[.#]/.test(token)) return 3;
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
  let key = ANY;
  let pseudo = "";
  let depth = 0;
  for (const token of [...(selectors.toLowerCase().match(TOKEN) ?? []), ","]) {
    if (depth === 0 && token === ",") addKey(key, pseudo ? maskOfPseudo(pseudo, mask) : mask);
    if (depth === 0 && /^([ ,>+~|]|::part|::slotted)$/.test(token)) {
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
  if (!areRead) addKey(ANY, ALL_ASPECTS);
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

/** @param {string} list */
function maskOfClasses(list) {
  let mask = masksByClassList.get(list);
  if (mask === undefined) {
    mask = 0;
    for (const name of list.split(/[ \t\n\r\f]+/))
      mask |= masksByKey.get(`.${CSS.escape(name).toLowerCase()}`) ?? 0;
    masksByClassList.set(list, mask);
  }
  return mask;
}

/**
 * The aspects that a rule or its own `style` may set on an element, or ever might have.
 * @param {Entry} entry
 */
export function maskOf(entry) {
  // No observer hears of a class that is set through `className.baseVal`.
  if (entry.isSvg) entry.mask |= maskOfClasses(attribute(entry.element, "class") ?? "");
  if (entry.maskVersion === version) return entry.mask;
  const { element, tag } = entry;
  let mask = (masksByKey.get(ANY) ?? 0) | (masksByKey.get(tag.toLowerCase()) ?? 0);
  for (const name of mask === ALL_ASPECTS ? [] : entry.attributes) {
    mask |= masksByKey.get(`[${name.toLowerCase()}`) ?? 0;
    if (name === "class") mask |= maskOfClasses(attribute(element, name) ?? "");
    if (name === "id")
      mask |= masksByKey.get(`#${CSS.escape(attribute(element, name) ?? "").toLowerCase()}`) ?? 0;
    if (name === "style") mask |= maskOfStyleAttribute(attribute(element, name) ?? "");
  }
  entry.maskVersion = version;
  return (entry.mask |= mask);
}

/** @param {string} text */
function maskOfStyleAttribute(text) {
  return text.includes("\\") ? ALL_PROPERTIES : bitsOf(...text.toLowerCase().split(/[^a-z-]+/));
}

export function forgetStyleSheets() {
  masksByKey.clear();
  masksBySelector.clear();
  masksByClassList.clear();
  version++;
}
