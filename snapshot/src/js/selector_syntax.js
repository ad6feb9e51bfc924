// Splits a CSS selector at its combinators, and at the pseudo-classes that the browser lacks.

/**
 * @typedef {object} Compound
 * @property {string} combinator how it relates to the one before it, or to the scope
 * @property {string} css what the browser can match of it
 * @property {{name: string, argument: string}[]} pseudos the rest
 */

/** Playwright's additions to CSS. */
export const ADDED_PSEUDO = /:(has-text|text-is|text|visible)(?![\w-])/;
const OWN_PSEUDO = /^:(has-text|text-is|text|visible|has|not|is|scope)(?![\w-])/;
const NAME = String.raw`(?:[\w-]|[^\0-\x7f]|\\[\da-f]{1,6} ?|\\.)+`;
const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const TOKEN = new RegExp(
  String.raw`${STRING}|\[${NAME}(?=[\]=~^$*]|\|=)|(?:[.#]|::?)?${NAME}| [>+~] |.`,
  "gis",
);

/**
 * Strings, names with their sign (`.a`, `::b`, `[c`), spaced combinators, and single characters.
 * @param {string} selector
 * @returns {string[]}
 */
function selectorTokens(selector) {
  return selector.match(TOKEN) ?? [];
}

/**
 * The tokens, with all that stands in brackets joined to the token before it.
 * @param {string} selector
 */
function topLevelTokens(selector) {
  /** @type {string[]} */
  const tokens = [];
  let depth = 0;
  for (const token of selectorTokens(selector.trim())) {
    const joins = depth > 0 || token === "(";
    tokens.push(joins ? (tokens.pop() ?? "") + token : token);
    if (/^[([]/.test(token)) depth++;
    if (token === ")" || token === "]") depth--;
  }
  if (depth !== 0 || !tokens.length) throw new SyntaxError("not a selector");
  return tokens;
}

/**
 * Each alternative of a selector list. It throws if the selector is not valid.
 * @param {string} selector
 * @returns {Compound[][]}
 */
export function parseSelector(selector) {
  /** @type {Compound[]} */
  let chain = [];
  const alternatives = [chain];
  /** The combinator before the next token, or null inside a compound. @type {string | null} */
  let pending = " ";
  for (const token of topLevelTokens(selector)) {
    if (token === ",") {
      alternatives.push((chain = []));
      pending = " ";
    } else if (/^(\s| ?[>+~] ?)$/.test(token)) {
      if (token.trim() && pending?.trim()) throw new SyntaxError("two combinators");
      pending = token.trim() || (pending ?? " ");
    } else {
      if (pending) chain.push({ combinator: pending, css: "", pseudos: [] });
      pending = null;
      const compound = /** @type {Compound} */ (chain.at(-1));
      const name = OWN_PSEUDO.exec(token)?.[1];
      if (name) compound.pseudos.push({ name, argument: token.slice(name.length + 2, -1) });
      else compound.css += token;
    }
  }
  if (pending || alternatives.some((one) => !one.length)) throw new SyntaxError("it ends early");
  return alternatives;
}

/** @param {string} argument */
export function unquote(argument) {
  const quoted = /^\s*(["'])(.*)\1\s*$/s.exec(argument);
  return quoted?.[2]?.replace(/\\(.)/g, "$1") ?? argument;
}
