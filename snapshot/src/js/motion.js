// Where a node is drawn, and whether it is moving.

import { drawnLineage } from "./dom.js";
import { elementOf, rootOf } from "./relations.js";
import { boxesOfArea } from "./shapes.js";

const MOVES =
  /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|offset[A-Z]|(max|min)?([wW]idth|[hH]eight))/;
/** An animation with less than this left is waited out, since a busy machine may draw no frame to compare. */
const WORTH_WAITING_MS = 4000;

/** @type {WeakMap<Node, string>} */
const lastPlaces = new WeakMap();
/** @type {((value: unknown) => void) | undefined} */
let endWait;
let awaitedFrames = 0;

/**
 * @param {Node} node
 * @returns {DOMRect[]}
 */
export function boxesOf(node) {
  if (node instanceof HTMLAreaElement) return boxesOfArea(node);
  const range = new Range();
  const isDrawn = (/** @type {DOMRect} */ box) => box.width > 0 && box.height > 0;
  // The box of a flat SVG line leaves its stroke out.
  const withStroke = (/** @type {DOMRect} */ box) =>
    node instanceof SVGElement && box.width + box.height > 0 && Math.min(box.width, box.height) < 2
      ? new DOMRect(box.x - 1, box.y - 1, box.width + 2, box.height + 2)
      : box;
  const rects = node instanceof Element ? [...node.getClientRects()] : [];
  const own = rects.map(withStroke).filter(isDrawn);
  range.selectNodeContents(node);
  const boxes = own.length ? own : [...range.getClientRects()].filter(isDrawn);
  return boxes.length && getComputedStyle(elementOf(node)).visibility === "visible" ? boxes : [];
}

/** @param {Node} node */
export function placeOf(node) {
  const [box] = boxesOf(node);
  return box ? `${(box.left + box.right).toFixed(1)} ${(box.top + box.bottom).toFixed(1)}` : "";
}

/**
 * Notes where a node is, and waits for the page to be drawn once more.
 * @param {Node} node
 */
export async function awaitFrame(node) {
  lastPlaces.set(node, placeOf(node));
  awaitedFrames++;
  await new Promise((resolve) => requestAnimationFrame((endWait = resolve)));
}

/** How many frames we have asked for in that way. */
export function countAwaitedFrames() {
  return awaitedFrames;
}

/** Ends that wait. A frame that is off screen is not drawn, so its next picture may never come. */
export function skipFrame() {
  endWait?.(undefined);
}

/**
 * Whether an animation that will end is carrying the element, though too slowly to see in one frame.
 * @param {Element} element
 */
export function isCarried(element) {
  const chain = drawnLineage(element);
  return [...new Set([document, rootOf(element)])]
    .flatMap((root) => root.getAnimations())
    .some((animation) => {
      const effect = animation.effect;
      if (animation.playState !== "running" || animation.timeline !== document.timeline)
        return false;
      if (
        !(effect instanceof KeyframeEffect) ||
        effect.pseudoElement ||
        !effect.target ||
        !chain.includes(effect.target)
      )
        return false;
      const end = Number(effect.getComputedTiming().endTime);
      const now = Number(animation.currentTime);
      const moves = effect
        .getKeyframes()
        .some((frame) => Object.keys(frame).some((name) => MOVES.test(name)));
      return moves && Number.isFinite(end) && (now < 100 || end - now < WORTH_WAITING_MS);
    });
}

/**
 * Whether it is visible and takes up room, which is what an action needs.
 * @param {Node} node
 */
export function hasBox(node) {
  return boxesOf(node).length > 0;
}

/**
 * Whether it is opaque and on top at its centre, so that no snapshot need be asked.
 * @param {Node} node
 */
export function isPlainlySeen(node) {
  const element = elementOf(node);
  const { x, y, width, height } = element.getBoundingClientRect();
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const top = root.elementFromPoint(x + width / 2, y + height / 2);
  return element.contains(top) && element.checkVisibility({ opacityProperty: true });
}

/**
 * Whether it has moved since `awaitFrame`, or is about to.
 * @param {Node} node
 */
export function isMoving(node) {
  return lastPlaces.get(node) !== placeOf(node) || isCarried(elementOf(node));
}

/** Whether the pointer moves in this document within a tenth of a second. */
export async function awaitPointer() {
  const signal = AbortSignal.timeout(100);
  return new Promise((resolve) => {
    addEventListener("pointermove", () => resolve(true), { capture: true, signal });
    signal.addEventListener("abort", () => resolve(false));
  });
}
