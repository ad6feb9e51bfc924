// Measures for screenshots, and draws refs on them. The page itself is never drawn on.

import { styleOf } from "../../../../snapshot/src/js/dom.js";
import { conceal, reveal, setLazyElements } from "../../../../snapshot/src/js/lazy_content.js";
import { queryAll } from "../../../../snapshot/src/js/selectors.js";
import { outOfFrame } from "../../../../snapshot/src/js/frames.js";
import { boxesOf } from "../../../../snapshot/src/js/motion.js";

/** @typedef {[number, number, number, number]} Area */

const MAX_TOUR_MS = 5000;
const MAX_IMAGE_WAIT_MS = 3000;

/** Scrolls through the page and back, so that what loads on coming into sight has loaded. */
export async function tourPage() {
  const page = document.scrollingElement ?? document.documentElement;
  const home = { left: scrollX, top: scrollY, behavior: /** @type {const} */ ("instant") };
  const frame = () => new Promise(requestAnimationFrame);
  // A page that grows for ever is taken as long as it is now.
  const end = page.scrollHeight;
  const deadline = performance.now() + MAX_TOUR_MS;
  for (let top = 0; end > innerHeight && top < end && performance.now() < deadline;) {
    scrollTo({ top, behavior: "instant" });
    top += innerHeight;
    // Observers are told after one frame, and act before the next.
    await frame();
    await frame();
  }
  scrollTo(home);
  const loading = [...document.images].filter(
    (image) => !image.complete && image.checkVisibility(),
  );
  await Promise.race([
    Promise.allSettled(loading.map((image) => image.decode())),
    new Promise((resolve) => (AbortSignal.timeout(MAX_IMAGE_WAIT_MS).onabort = resolve)),
  ]);
}

/** Lays out the `content-visibility: auto` content that is off screen, until `conceal`. */
export function revealAll() {
  const all = queryAll(document, "*", "known") ?? [];
  setLazyElements(all.filter((element) => styleOf(element).contentVisibility === "auto"));
  reveal();
}

export function concealAll() {
  conceal();
}

/**
 * @param {Node} _node
 * @param {number} left
 * @param {number} top
 */
export function jumpTo(_node, left, top) {
  scrollTo({ left, top, behavior: "instant" });
}

export function pageGeometry() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return {
    scroll: [scrollX, scrollY],
    viewport: [innerWidth, innerHeight],
    page: [scrollWidth, scrollHeight],
    ratio: devicePixelRatio,
  };
}

/** @param {{x: number, y: number}[]} corners */
function areaAround(corners) {
  const xs = corners.map(({ x }) => x);
  const ys = corners.map(({ y }) => y);
  const left = Math.floor(Math.min(...xs));
  const top = Math.floor(Math.min(...ys));
  return [left, top, Math.ceil(Math.max(...xs)) - left, Math.ceil(Math.max(...ys)) - top];
}

/** @param {Node} node */
export function areaOf(node) {
  return areaAround(boxesOf(node).flatMap((box) => [box, { x: box.right, y: box.bottom }]));
}

/**
 * @param {Node} node the frame's owner
 * @param {Area} area
 * @param {[number, number]} viewport
 */
export function areaThroughFrame(node, area, viewport) {
  const [left, top, across, down] = area;
  const [width, height] = viewport;
  const xs = [Math.max(left, 0), Math.min(left + across, width)];
  const ys = [Math.max(top, 0), Math.min(top + down, height)];
  return areaAround(
    xs.flatMap((x) =>
      ys.map((y) => outOfFrame(/** @type {HTMLElement} */ (node), { x, y, width, height })),
    ),
  );
}

/**
 * @param {Node} _node
 * @param {string} image in base64
 * @param {string} mimeType
 * @param {number} cssWidth
 * @param {[string, Area, Area][]} labels a ref, its box and the place of its label
 */
export async function drawRefs(_node, image, mimeType, cssWidth, labels) {
  const bitmap = await createImageBitmap(
    new Blob([Uint8Array.from(atob(image), (byte) => byte.charCodeAt(0))]),
  );
  const canvas = /** @type {HTMLCanvasElement} */ (
    document.createElementNS("http://www.w3.org/1999/xhtml", "canvas")
  );
  canvas.width = bitmap.width;
  canvas.height = bitmap.height;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.drawImage(bitmap, 0, 0);
  pen.scale(bitmap.width / cssWidth, bitmap.width / cssWidth);
  Object.assign(pen, { font: "bold 11px sans-serif", textBaseline: "top", strokeStyle: "#d0006f" });
  for (const [, [x, y, width, height], [left, top, , down]] of labels) {
    pen.strokeRect(x, y, width, height);
    // A label that had to make room points to its box.
    pen.stroke(new Path2D(`M${left} ${top + down / 2}L${x} ${y}`));
  }
  for (const [name, , [left, top, across, down]] of labels) {
    pen.fillStyle = "#d0006f";
    pen.fillRect(left, top, across - 1, down);
    pen.fillStyle = "#fff";
    pen.fillText(name, left + 2, top + 1, across - 4);
  }
  return canvas.toDataURL(mimeType).split(",")[1];
}
