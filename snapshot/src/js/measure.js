// Answers questions of geometry about a few rows. `dom/geometry.rs` asks them.

import { drawnChildren, is, shadowOf } from "./dom.js";
import { keyOf, rowOf } from "./rows.js";

/** A box with more parts than this to measure draws them all. */
const MAX_MEASURED = 600;
const FILLED = "img, svg, canvas, video, iframe, embed, object, textarea";
/** Each live range slows the page's mutations until it is collected, so there is only one. */
const range = new Range();
/** The clipping boxes that were asked about, which scroll with no other sign. @type {Map<Element, string>} */
const scrolled = new Map();

/** @param {Node} node */
function boxed(node) {
  if (node instanceof Element) return node;
  range.selectNode(node);
  return range;
}

/** @param {DOMRect | undefined} box */
function numbersOf(box) {
  return box ? [box.x, box.y, box.width, box.height].map((px) => Math.round(px * 10) / 10) : [];
}

/**
 * @param {number} x
 * @param {number} y
 */
function topAt(x, y) {
  let top = document.elementFromPoint(x, y);
  for (let inner; top && (inner = shadowOf(top)?.elementFromPoint(x, y)) && inner !== top;)
    top = inner;
  return [keyOf(top)];
}

/**
 * @param {Element} element
 * @param {string} pseudo
 */
function contentOf(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (content === "none" || style.display === "none" || style.visibility !== "visible") return "";
  return style.display === "inline" ? content : `" " ${content} " "`;
}

/** @param {Element} box */
function scrollOf(box) {
  return `${box.scrollLeft} ${box.scrollTop}`;
}

/** @param {Element} scroller */
function tallestBlank(scroller) {
  const { clientHeight, scrollHeight, scrollTop } = scroller;
  const start = scroller.getBoundingClientRect().top - scrollTop;
  const filled = [{ top: start + scrollHeight, bottom: 0 }];
  const stack = drawnChildren(scroller);
  for (let node, visits = 0; (node = stack.pop());) {
    if (++visits + stack.length > MAX_MEASURED) return 0;
    if (!(node instanceof Element) && !(node instanceof Text && node.data.trim())) continue;
    const box = boxed(node).getBoundingClientRect();
    const inside = node instanceof Element && !is(node, FILLED) ? drawnChildren(node) : null;
    // A holder of rows that are placed one by one may have no height of its own.
    if (inside && (box.height > clientHeight || !box.height)) stack.push(...inside);
    else if (box.height) filled.push(box);
  }
  if (filled.length <= 2) return 0;
  let reached = start;
  let tallest = 0;
  for (const { top, bottom } of filled.sort((a, b) => a.top - b.top)) {
    tallest = Math.max(tallest, top - reached);
    reached = Math.max(reached, bottom);
  }
  return Math.round(tallest);
}

/** @type {Record<string, (node: any, style: CSSStyleDeclaration) => (number | string)[]>} */
const ANSWERS = {
  box: (node) => numbersOf(boxed(node).getBoundingClientRect()),
  clip(node) {
    scrolled.set(node, scrollOf(node));
    return numbersOf(node.getBoundingClientRect());
  },
  ends(node) {
    const lines = boxed(node).getClientRects();
    return [...numbersOf(lines[0]), ...numbersOf(lines[lines.length - 1])];
  },
  overflow: (node) => [node.scrollWidth - node.clientWidth, node.scrollHeight - node.clientHeight],
  blank: (node) => [tallestBlank(node), node.clientHeight],
  look: (_, style) => [+style.opacity, +/^rect\(([01]px,? ?){4}\)/.test(style.clip)],
  font: (_, style) => [style.fontFamily.split(",", 1).join(), style.textTransform],
  pointer: (_, style) => [style.pointerEvents],
  direction: (_, style) => [style.direction],
  address: (node) => [typeof node.href === "string" ? node.href : ""],
  generated: (node) => [contentOf(node, "::before"), contentOf(node, "::after")],
  pictures(node, style) {
    const source = node.getAttribute("src") ?? node.querySelector("use")?.getAttribute("href");
    const shape = node.localName === "svg" ? node.innerHTML : "";
    return [source ?? "", style.backgroundImage, style.content, shape].map((url) =>
      url.slice(0, 2000),
    );
  },
  top(node) {
    const { x, y, width, height } = boxed(node).getBoundingClientRect();
    return topAt(x + width / 2, y + height / 2);
  },
  cover: () => topAt(1, innerHeight / 2),
  viewport: () => [scrollX, scrollY, innerWidth, innerHeight, keyOf(document.scrollingElement)],
};

/** @param {[number, string][]} questions */
function answer(questions) {
  return questions.map(([key, aspect]) => {
    const row = rowOf(key);
    const style = /** @type {CSSStyleDeclaration} */ (row?.tag && row.declaration);
    return (row?.node.isConnected && ANSWERS[aspect]?.(row.node, style)) || [];
  });
}

/** @param {string} questions as JSON, which arrives sooner than a list does */
export function answerAll(questions) {
  return JSON.stringify({ result: answer(JSON.parse(questions)) });
}

/** @param {string} questions */
export function answerAgain(questions) {
  scrolled.clear();
  return answer(JSON.parse(questions));
}

export function hasScrolled() {
  return [...scrolled].some(([box, then]) => scrollOf(box) !== then);
}
