// Measures for screenshots, and draws refs on them. The page itself is never drawn on.

function pageGeometry() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return { scroll: [scrollX, scrollY], viewport: [innerWidth, innerHeight], page: [scrollWidth, scrollHeight], ratio: devicePixelRatio };
}

/** @param {{x: number, y: number}[]} corners */
function areaAround(corners) {
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  const [left, top] = [Math.floor(Math.min(...xs)), Math.floor(Math.min(...ys))];
  return [left, top, Math.ceil(Math.max(...xs)) - left, Math.ceil(Math.max(...ys)) - top];
}

/** @param {Node} node */
function areaOf(node) {
  return areaAround(boxesOf(node).flatMap((box) => [box, { x: box.right, y: box.bottom }]));
}

/**
 * @param {Node} frame
 * @param {[number, number, number, number]} area
 * @param {[number, number]} viewport
 */
function areaThroughFrame(frame, [left, top, across, down], [width, height]) {
  const [xs, ys] = [[Math.max(left, 0), Math.min(left + across, width)], [Math.max(top, 0), Math.min(top + down, height)]];
  return areaAround(xs.flatMap((x) => ys.map((y) => outOfFrame(/** @type {HTMLElement} */ (frame), { x, y, width, height }))));
}

/**
 * @param {Node} _document
 * @param {string} base64
 * @param {string} type
 * @param {number} cssWidth
 * @param {[string, number, number, number, number][]} marks a ref and its box
 */
async function drawRefs(_document, base64, type, cssWidth, marks) {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
  const canvas = /** @type {HTMLCanvasElement} */ (document.createElementNS("http://www.w3.org/1999/xhtml", "canvas"));
  [canvas.width, canvas.height] = [image.width, image.height];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.drawImage(image, 0, 0);
  pen.scale(image.width / cssWidth, image.width / cssWidth);
  Object.assign(pen, { font: "bold 11px sans-serif", textBaseline: "top", strokeStyle: "#d0006f" });
  for (const [name, x, y, width, height] of marks) {
    pen.strokeRect(x, y, width, height);
    const [left, top] = [Math.max(x, 0), Math.max(y - 6, 0)];
    pen.fillStyle = "#d0006f";
    pen.fillRect(left, top, pen.measureText(name).width + 4, 12);
    pen.fillStyle = "#fff";
    pen.fillText(name, left + 2, top + 1);
  }
  return canvas.toDataURL(type).split(",")[1];
}
