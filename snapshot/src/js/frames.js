// Carries points out of a frame.

import { drawnLineage } from "./dom.js";
import { hitAt, obstacle } from "./hit_test.js";
import { isCarried } from "./motion.js";

/** @import { Point, Problem } from "./hit_test.js" */

/** @param {Node} node */
export function isFrame(node) {
  return node instanceof HTMLIFrameElement || node instanceof HTMLFrameElement;
}

/**
 * Carries a point from a frame's document out into the document around it.
 * @param {HTMLElement} frame
 * @param {Point} inside
 */
export function outOfFrame(frame, inside) {
  const turn = new DOMMatrix();
  for (const part of drawnLineage(frame)) {
    const { transform, rotate, scale } = getComputedStyle(part);
    const turned = /^\S+$/.test(rotate) && rotate !== "none" ? `rotate(${rotate})` : "";
    const scaled = scale === "none" ? "" : `scale(${scale.split(" ").slice(0, 2).join()})`;
    turn.preMultiplySelf(
      new DOMMatrix(`${turned} ${scaled} ${transform === "none" ? "" : transform}`.trim()),
    );
  }
  const style = getComputedStyle(frame);
  const box = frame.getBoundingClientRect();
  const [left = 0, right = 0, top = 0, bottom = 0] = [
    style.paddingLeft,
    style.paddingRight,
    style.paddingTop,
    style.paddingBottom,
  ].map(parseFloat);
  const fromCentreX =
    frame.clientLeft +
    left +
    (inside.x / inside.width) * (frame.clientWidth - left - right) -
    frame.offsetWidth / 2;
  const fromCentreY =
    frame.clientTop +
    top +
    (inside.y / inside.height) * (frame.clientHeight - top - bottom) -
    frame.offsetHeight / 2;
  // What the matrices leave unexplained of the frame's size is CSS zoom.
  const zoom =
    box.width / (Math.abs(turn.a) * frame.offsetWidth + Math.abs(turn.c) * frame.offsetHeight);
  const x = box.x + box.width / 2 + zoom * (turn.a * fromCentreX + turn.c * fromCentreY);
  const y = box.y + box.height / 2 + zoom * (turn.b * fromCentreX + turn.d * fromCentreY);
  return { x, y };
}

/**
 * @param {Node} node the frame's owner
 * @param {Point} inside
 * @param {boolean} mustHit
 * @returns {Point | Problem}
 */
export function throughFrame(node, inside, mustHit) {
  const frame = /** @type {HTMLElement} */ (node);
  const { x, y } = outOfFrame(frame, inside);
  if (!Number.isFinite(x + y)) return { problem: "hidden" };
  if (isCarried(frame)) return { problem: "moving" };
  const hit = hitAt(frame, x, y);
  return hit === frame || (hit && !mustHit)
    ? { x, y, width: innerWidth, height: innerHeight }
    : obstacle(frame, hit);
}
