// Finds elements for a locator, through open shadow roots.

import {
  attribute,
  is,
  localName,
  parentNode,
  previousSibling,
  withNodes,
} from "../../../../snapshot/src/js/dom.js";
import { queryAll, showsText } from "../../../../snapshot/src/js/selectors.js";
import { textMatcher } from "../../../../snapshot/src/js/text_match.js";
import { hasBox } from "../../../../snapshot/src/js/motion.js";
import { elementOf, labelsOf } from "../../../../snapshot/src/js/relations.js";

/** @import { Matching } from "../../../../snapshot/src/js/text_match.js" */

/** @typedef {"text" | "label" | "placeholder" | "alt" | "title" | "id" | "testId"} Wording */

/**
 * @param {Wording} by
 * @param {string} testIdAttribute
 * @returns {{candidates: string, textsOf: (element: Element) => (string | null)[]}}
 */
function sourceOf(by, testIdAttribute) {
  if (by === "label") {
    const candidates = "input, textarea, select, [aria-label], [aria-labelledby]";
    return { candidates, textsOf: labelsOf };
  }
  if (by === "text") {
    const isButton = (/** @type {Element} */ one) => is(one, "[type=submit], [type=button]");
    const textOf = (/** @type {Element} */ one) =>
      one instanceof HTMLInputElement && isButton(one) ? one.value : one.textContent;
    return { candidates: "body *", textsOf: (element) => [textOf(element)] };
  }
  const name = by === "testId" ? testIdAttribute : by;
  return { candidates: `[${CSS.escape(name)}]`, textsOf: (element) => [attribute(element, name)] };
}

/**
 * @param {Document | Element} scope
 * @param {Wording} by
 * @param {(text: string | null) => boolean} matches
 * @param {string} testIdAttribute
 */
function byWording(scope, by, matches, testIdAttribute) {
  const { candidates, textsOf } = sourceOf(by, testIdAttribute);
  const found = (queryAll(scope, candidates, "open") ?? []).filter((element) =>
    textsOf(element).some(matches),
  );
  if (by !== "text") return found;
  // The innermost element with the text is the one meant, and only if a reader can see it.
  const isRead = (/** @type {Element} */ element) =>
    !(element instanceof HTMLElement) ||
    is(element, "input") ||
    !element.children.length ||
    matches(element.innerText);
  const seen = found.filter((element) => hasBox(element) && isRead(element));
  return seen.filter((element, index) => !element.contains(seen[index + 1] ?? null));
}

/**
 * @param {Document | Element} scope
 * @param {string} path
 */
function byXPath(scope, path) {
  // After another step, a path from the root means one from that step's element.
  const relative = scope instanceof Element ? path.replace(/^(\(*)\//, "$1./") : path;
  const order = XPathResult.ORDERED_NODE_SNAPSHOT_TYPE;
  const found = new XPathEvaluator().evaluate(relative, scope, null, order);
  const nodes = Array.from({ length: found.snapshotLength }, (_, at) => found.snapshotItem(at));
  const ownerOf = (/** @type {Node | null} */ node) =>
    node instanceof Attr ? node.ownerElement : node && elementOf(node);
  return [...new Set(nodes.flatMap((node) => ownerOf(node) ?? []))];
}

/**
 * The matches, with whether what was asked is valid.
 * @param {Node} node the scope
 * @param {"css" | "xpath" | "hasText" | "visible" | Wording} by
 * @param {string} wanted
 * @param {Matching} matching
 * @param {string} testIdAttribute
 */
export function locate(node, by, wanted, matching, testIdAttribute) {
  const scope = node instanceof Document ? node : elementOf(node);
  try {
    if (by === "xpath") return withNodes(true, byXPath(scope, wanted));
    if (by === "css") {
      const found = queryAll(scope, wanted, "open");
      return withNodes(found !== null, found ?? []);
    }
    if (by === "visible")
      return withNodes(/^(true|false)$/.test(wanted), `${hasBox(node)}` === wanted ? [node] : []);
    const isKey = (by === "id" || by === "testId") && matching === "part";
    const matches = textMatcher(wanted, isKey ? "exact" : matching);
    if (by !== "hasText") return withNodes(true, byWording(scope, by, matches, testIdAttribute));
    return withNodes(true, showsText(elementOf(node), matches) ? [elementOf(node)] : []);
  } catch (error) {
    if (error instanceof RangeError) throw error;
    return withNodes(false, []);
  }
}

/**
 * How many there are in the document. To hand nodes over takes far longer than to find them.
 * @param {"css" | "xpath" | Wording} by
 * @param {string} wanted
 * @param {Matching} matching
 * @param {string} testIdAttribute
 */
export function countMatches(by, wanted, matching, testIdAttribute) {
  return locate(document, by, wanted, matching, testIdAttribute).length - 1;
}

/**
 * A selector from the nearest id, test id or root, by position.
 * @param {Node} node
 * @param {string} testIdAttribute
 */
export function cssPath(node, testIdAttribute) {
  const steps = [];
  for (let /** @type {Node | null} */ part = elementOf(node); part instanceof Element;) {
    const [id, testId] = [attribute(part, "id"), attribute(part, testIdAttribute)];
    const byTestId = testId && `[${CSS.escape(testIdAttribute)}="${CSS.escape(testId)}"]`;
    const anchor = byTestId || (id && `#${CSS.escape(id)}`);
    if (anchor) return [anchor, ...steps].join(" > ");
    let index = 1;
    for (let /** @type {Node | null} */ other = part; (other = previousSibling(other));)
      if (other instanceof Element) index++;
    steps.unshift(`${localName(part)}:nth-child(${index})`);
    part = parentNode(part);
  }
  return steps.join(" > ");
}
