// Where an image map's area or an SVG shape lies, which its box does not tell.

import { rootOf } from "./relations.js";

const SHARES_OF_A_STROKE = [0.5, 0.4, 0.6, 0.25, 0.75, 0.1, 0.9];
const MAX_SHAPES = 8;

/**
 * The picture that an `<area>` lies on.
 * @param {Element} area
 */
export function pictureOf(area) {
  const map = area.closest("map");
  const usesIt = (/** @type {HTMLImageElement} */ picture) =>
    [map?.name, map?.id].includes(picture.useMap.slice(1)) && picture.checkVisibility();
  return [...rootOf(area).querySelectorAll("img")].find((one) => one.useMap && usesIt(one));
}

/** @param {HTMLAreaElement} area */
function cornersOf(area) {
  const numbers = area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [];
  const [x = 0, y = 0, radius = 0] = numbers;
  if (/^circ/i.test(area.shape)) {
    return [
      { x: x - radius, y: y - radius },
      { x: x + radius, y: y + radius },
    ];
  }
  return numbers.flatMap((x, at) => (at % 2 ? [] : { x, y: numbers[at + 1] ?? 0 }));
}

/**
 * @param {HTMLAreaElement} area
 * @returns {DOMRect[]}
 */
export function boxesOfArea(area) {
  const picture = pictureOf(area);
  if (!picture) return [];
  const box = picture.getBoundingClientRect();
  const corners = cornersOf(area);
  if (/^default$/i.test(area.shape) || !corners.length) return [box];
  const scale = box.width / picture.offsetWidth;
  const xs = corners.map(({ x }) => box.left + x * scale);
  const ys = corners.map(({ y }) => box.top + y * scale);
  const left = Math.min(...xs);
  const top = Math.min(...ys);
  return [new DOMRect(left, top, Math.max(...xs) - left, Math.max(...ys) - top)];
}

/**
 * The whole pixels around some points of an element's strokes.
 * @param {Element} element
 */
export function pointsOnStrokes(element) {
  if (!(element instanceof SVGElement)) return [];
  const shapes = [element, ...element.querySelectorAll("*")]
    .filter((shape) => shape instanceof SVGGeometryElement)
    .filter((shape) => shape.checkVisibility() && shape.getTotalLength() > 0);
  return shapes.slice(0, MAX_SHAPES).flatMap((shape) =>
    SHARES_OF_A_STROKE.flatMap((share) => {
      const onPath = shape.getPointAtLength(shape.getTotalLength() * share);
      const { x, y } = onPath.matrixTransform(shape.getScreenCTM() ?? undefined);
      const xs = new Set([Math.round(x), Math.floor(x), Math.ceil(x)]);
      const ys = new Set([Math.round(y), Math.floor(y), Math.ceil(y)]);
      return [...xs].flatMap((x) => [...ys].map((y) => ({ x, y })));
    }),
  );
}
