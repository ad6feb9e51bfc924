// The CSS selector engine, for views and for locators. Its combinators cross shadow roots.

import {
  drawnLineage,
  is,
  isVisible,
  parentOrHost,
  shadowOf,
  visibleText,
  withNodes,
} from "./dom.js";
import { ADDED_PSEUDO, parseSelector, unquote } from "./selector_syntax.js";
import { textMatcher } from "./text_match.js";

/** @import { Compound } from "./selector_syntax.js" */

/** @typedef {"open" | "known"} Reach which shadow roots to enter */
/** @typedef {(element: Element, scope: Node) => boolean} Test */

const MAX_TEXT_LENGTH = 100_000;
const MAX_QUERY_MS = 3000;

/** The shadow hosts of the present query, and all around them. @type {WeakSet<Node>} */
let aroundRoots = new WeakSet();

/**
 * The elements below `scope`, with those of a shadow root after its host.
 * @param {Document | Element | ShadowRoot} scope
 * @param {Reach} reach
 * @returns {Element[]}
 */
function descendantsOf(scope, reach) {
  const inside = (/** @type {Element} */ host) => {
    const root = reach === "open" ? host.shadowRoot : shadowOf(host);
    return root ? descendantsOf(root, reach) : [];
  };
  const all = scope instanceof Element ? inside(scope) : [];
  for (const element of scope.querySelectorAll("*")) {
    all.push(element);
    for (const inner of inside(element)) all.push(inner);
  }
  return all;
}

/** @param {Document | Element} scope */
function holdsHost(scope) {
  const all = scope.querySelectorAll("*");
  // Indexing is faster than an iterator.
  for (let at = 0, element; (element = all[at]); at++) if (shadowOf(element)) return true;
  return scope instanceof Element && !!shadowOf(scope);
}

/**
 * Whether the text that is drawn in an element matches.
 * @param {Element} element
 * @param {(text: string) => boolean} matches
 */
export function showsText(element, matches) {
  const isButton = is(element, "input[type=submit], input[type=button]");
  const value = isButton ? /** @type {HTMLInputElement} */ (element).value : null;
  return matches(value ?? visibleText(element, MAX_TEXT_LENGTH));
}

/**
 * @param {Compound["pseudos"][number]} pseudo
 * @param {Reach} reach
 * @returns {Test}
 */
function compilePseudo({ name, argument }, reach) {
  if (name === "scope") return (element, scope) => element === scope || is(element, ":root");
  if (name === "visible")
    return (element) => isVisible(element) && element.getBoundingClientRect().height > 0;
  if (name === "has") {
    const test = compile(argument, reach, true);
    const isPlain = !ADDED_PSEUDO.test(argument);
    const steps = argument.includes("~") ? Infinity : argument.split("+").length - 1;
    return (element) => {
      if (isPlain && is(element, `:has(${argument})`)) return true;
      const places = [element];
      for (let next; places.length <= steps && (next = places.at(-1)?.nextElementSibling);)
        places.push(next);
      const holdsMatch = (/** @type {Element} */ place) =>
        (place !== element && test(place, element)) ||
        descendantsOf(place, reach).some((other) => test(other, element));
      // What the browser has not found can only be across a shadow root.
      return places.filter((place) => !isPlain || aroundRoots.has(place)).some(holdsMatch);
    };
  }
  if (name === "is" || name === "not") {
    const test = compile(argument, reach, false);
    return (element, scope) => test(element, scope) === (name === "is");
  }
  const matches = textMatcher(unquote(argument), name === "text-is" ? "exact" : "part");
  const has = (/** @type {Element} */ element) => showsText(element, matches);
  if (name === "has-text") return has;
  return (element) => has(element) && ![...element.children].some(has);
}

/**
 * @param {string} selector
 * @param {Reach} reach
 * @param {boolean} isRelative whether all of it must lie in the scope, as inside `:has()`
 * @returns {Test}
 */
function compile(selector, reach, isRelative) {
  const chains = parseSelector(selector).map((chain) =>
    chain.map(({ combinator, css, pseudos }) => {
      // This throws for what is not valid, though no element may ever get that far.
      is(document.documentElement, css || "*");
      return { combinator, css, tests: pseudos.map((pseudo) => compilePseudo(pseudo, reach)) };
    }),
  );
  /** @type {(chain: (typeof chains)[number], at: number, node: Node, scope: Node) => boolean} */
  const matchesUpTo = (chain, at, node, scope) => {
    const step = chain[at];
    if (!step) return node === scope;
    if (!(node instanceof Element) || (step.css && !is(node, step.css))) return false;
    if (!step.tests.every((test) => test(node, scope))) return false;
    if (at === 0 && step.combinator === " " && !isRelative) return true;
    const goesUp = step.combinator === " " || step.combinator === ">";
    const goesOn = step.combinator === " " || step.combinator === "~";
    for (let /** @type {Node | null} */ other = node; other instanceof Element;) {
      other = goesUp ? parentOrHost(other) : other.previousElementSibling;
      if (other && matchesUpTo(chain, at - 1, other, scope)) return true;
      if (!goesOn) break;
    }
    return false;
  };
  return (element, scope) =>
    chains.some((chain) => matchesUpTo(chain, chain.length - 1, element, scope));
}

/**
 * The matches below `scope` and in the shadow roots there, or null if the selector is not valid.
 * @param {Document | Element} scope
 * @param {string} selector
 * @param {Reach} reach
 * @returns {Element[] | null}
 */
export function queryAll(scope, selector, reach) {
  const isPlain = !ADDED_PSEUDO.test(selector) && !/^\s*>/.test(selector);
  const isInDocument = (/** @type {Node} */ node) => node.getRootNode() === document;
  try {
    if (isPlain && isInDocument(scope) && !holdsHost(scope))
      return [...scope.querySelectorAll(selector)];
    const all = descendantsOf(scope, reach);
    const hosts = all.filter((element) => shadowOf(element));
    aroundRoots = new WeakSet(hosts.flatMap(drawnLineage));
    const test = compile(selector, reach, false);
    const looksDown = selector.includes(":has(");
    const native = isPlain && !looksDown ? new Set(scope.querySelectorAll(selector)) : null;
    const deadline = performance.now() + MAX_QUERY_MS;
    return all.filter((element) => {
      if (native && isInDocument(element)) return native.has(element);
      if (performance.now() > deadline) throw new RangeError("the selector takes too long");
      // Only the browser knows `:host`.
      return test(element, scope) || (selector.includes(":host") && is(element, selector));
    });
  } catch (error) {
    if (error instanceof RangeError) throw error;
    return null;
  }
}

/** @param {string} selector */
export function selectFirst(selector) {
  const found = queryAll(document, selector, "known");
  return withNodes(found?.length ?? null, found?.slice(0, 1) ?? []);
}
