// Chooses a point at which an element really is hit.

import { collapseSpace, drawnLineage, is, styleOf } from "./dom.js";
import { hearsClicks } from "./bindings.js";
import { awaitFrame, boxesOf, isMoving, placeOf } from "./motion.js";
import {
  OPERABLE,
  controlOf,
  describe,
  elementOf,
  holds,
  isDisabled,
  rootOf,
} from "./relations.js";
import { pictureOf, pointsOnStrokes } from "./shapes.js";
import { TRANSPARENT, isPartOfWidget, onlyCatchesKeys, widgetBoxes } from "./widget.js";

/** @typedef {{problem: string, detail?: string}} Problem */
/**
 * A point in a viewport of the given size.
 * @typedef {object} Point
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 * @property {boolean} [isOnWidget] whether it hits the widget around a field, and not the field
 * @property {boolean} [hasScrolled]
 */
/**
 * @typedef {object} Actionability
 * @property {boolean} enabled
 * @property {boolean} still
 * @property {"pointer" | "thumb" | "drop" | "keys" | "sight"} reach
 * @property {ScrollLogicalPosition | null} scroll
 * @property {boolean} stays
 * @property {[number, number] | null} position
 */

const MAX_CONTROL_LEVELS = 3;
const THUMB_PX = 16;
const MAX_THUMB_PX = 48;
const SWITCHED_OFF = `${OPERABLE}, a, [tabindex], [disabled], [aria-disabled], [class*=disabled]`;
const FRACTIONS = [0.5, 0.25, 0.75, 0.04, 0.96];

/**
 * The deepest element at a point that can be seen from where `target` stands.
 * @param {Element} target
 * @param {number} x
 * @param {number} y
 */
export function hitAt(target, x, y) {
  const root = rootOf(target);
  let hit = root.elementFromPoint(x, y);
  for (
    let inner;
    hit && (inner = hit.shadowRoot?.elementFromPoint(x, y)) && inner !== hit && holds(hit, inner);
  )
    hit = inner;
  // Slotted text is reported as its host, which then stands first in the list as well.
  const isHost = hit && root !== document && drawnLineage(target).includes(hit) && hit !== target;
  return isHost ? (root.elementsFromPoint(x, y).find((element) => element !== hit) ?? hit) : hit;
}

/**
 * A drawing may ignore the pointer so that only its strokes take it.
 * @param {Element} target
 */
function hasOwnTargets(target) {
  const parts = target instanceof SVGElement ? [...target.querySelectorAll("*")] : [];
  return parts.some((part) => styleOf(part).pointerEvents !== "none");
}

/**
 * Whether `target` ignores the pointer so that the control around it, `hit`, gets each press. A
 * control that ignores the pointer has been switched off.
 * @param {Element} target
 * @param {Element} hit
 */
function passesThrough(target, hit) {
  const chain = drawnLineage(target);
  const isPart = (/** @type {Element} */ part) =>
    (is(part, "label") || !is(part, SWITCHED_OFF)) && !hearsClicks(part);
  const isControl = (/** @type {Element} */ part) =>
    is(part, `${OPERABLE}, [tabindex='0']`) ||
    styleOf(part).cursor === "pointer" ||
    hearsClicks(part);
  const shared = chain.findIndex((part) => holds(part, hit));
  const skipped = chain.slice(0, Math.max(shared, 0));
  const control = chain.slice(shared, shared + MAX_CONTROL_LEVELS).find(isControl);
  // Beside the target, a press must meet no other control on its way up.
  const beside = drawnLineage(hit).filter((part) => !chain.includes(part));
  return (
    skipped.length > 0 &&
    styleOf(target).pointerEvents === "none" &&
    !hasOwnTargets(target) &&
    skipped.every(isPart) &&
    beside.every((part) => isPart(part) && is(control ?? null, OPERABLE)) &&
    control !== undefined &&
    !is(control, "html, body")
  );
}

/**
 * Whether all that lies over `target` at `hit` is see-through, as a planner's rulings are.
 * @param {Element} target
 * @param {Element} hit
 */
function isSeenThrough(target, hit) {
  const around = drawnLineage(target);
  const isClear = (/** @type {Element} */ part) => {
    const { backgroundColor, position } = styleOf(part);
    return backgroundColor === TRANSPARENT && position !== "fixed" && !is(part, OPERABLE);
  };
  const cover = drawnLineage(hit).filter((part) => !around.includes(part));
  return cover.length > 0 && cover.every(isClear);
}

/**
 * @param {Element} target
 * @param {Element} hit
 */
function reachesDirectly(target, hit) {
  return holds(target, hit) || controlOf(hit) === target || passesThrough(target, hit);
}

/**
 * Whether a press on `hit` is a press on `target`.
 * @param {Element} target
 * @param {Element | null} hit
 */
export function reaches(target, hit) {
  return hit !== null && (reachesDirectly(target, hit) || isPartOfWidget(target, hit));
}

/**
 * A placeholder or floating label that is drawn over a field does not keep keys from it.
 * @param {DOMRect} field
 * @param {Element} cover
 */
function merelyDecorates(field, cover) {
  const { width, height } = cover.getBoundingClientRect();
  return (
    width * height <= 3 * field.width * field.height && getComputedStyle(cover).position !== "fixed"
  );
}

/**
 * A form that is switched off ignores the pointer as a whole. A field that alone does so still takes keys.
 * @param {Element} field
 * @param {Element} hit
 */
function leavesPointerToWidget(field, hit) {
  const isAlone = hit === field.parentElement && !is(hit, "body");
  return isAlone && is(field, "input") && styleOf(field).pointerEvents === "none";
}

/**
 * @param {Element} target
 * @param {Element | null} hit
 * @returns {Problem}
 */
export function obstacle(target, hit) {
  const around = drawnLineage(target);
  const cover = drawnLineage(hit).findLast((part) => !around.includes(part));
  if (cover) return { problem: "covered", detail: describe(cover) };
  const refuses =
    getComputedStyle(target).pointerEvents === "none" || around.some((part) => is(part, "[inert]"));
  return { problem: refuses ? "inert" : "outside" };
}

/**
 * The middle of a slider's thumb, where that is known. An ARIA slider may be its whole track.
 * @param {Element} slider
 */
function thumbOf(slider) {
  const box = slider.getBoundingClientRect();
  if (!(slider instanceof HTMLInputElement)) {
    const middle = { x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2) };
    return Math.max(box.width, box.height) <= MAX_THUMB_PX ? [middle] : [];
  }
  const min = Number(slider.min || 0);
  const share = (slider.valueAsNumber - min) / (Number(slider.max || 100) - min);
  const along = styleOf(slider).direction === "rtl" ? 1 - share : share;
  const x = Math.floor(box.left + THUMB_PX / 2 + along * (box.width - THUMB_PX));
  const isHorizontal = box.width > Math.max(box.height, THUMB_PX * 2);
  return isHorizontal && Number.isFinite(x) ? [{ x, y: Math.floor(box.top + box.height / 2) }] : [];
}

/**
 * The points to try, best first. Mouse events carry whole pixels, and the hit test must agree.
 * @param {Node} surface
 * @param {Actionability["reach"]} reach
 */
function* candidatePoints(surface, reach) {
  const element = elementOf(surface);
  if (reach === "thumb") return yield* thumbOf(element);
  const view = reach === "sight" ? viewAround(element) : new DOMRect(0, 0, innerWidth, innerHeight);
  for (const box of boxesOf(surface).slice(0, 8)) {
    const left = Math.max(box.left, view.left);
    const top = Math.max(box.top, view.top);
    const width = Math.min(box.right, view.right) - left;
    const height = Math.min(box.bottom, view.bottom) - top;
    if (width < 1 || height < 1) continue;
    for (const down of FRACTIONS) {
      for (const across of FRACTIONS)
        yield { x: Math.floor(left + width * across), y: Math.floor(top + height * down) };
    }
  }
  if (reach === "pointer" || reach === "drop") yield* pointsOnStrokes(element);
}

/**
 * The outermost other control between `target` and `hit`. The middle of a card may be its delete
 * button, but a tab's only link is the tab.
 * @param {Element} target
 * @param {Element} hit
 */
function controlInside(target, hit) {
  const chain = drawnLineage(hit);
  const saysTheSame = (/** @type {Element} */ part) =>
    collapseSpace(part.textContent) !== "" &&
    collapseSpace(part.textContent) === collapseSpace(target.textContent);
  const isAnother = (/** @type {Element} */ part) =>
    is(part, OPERABLE) &&
    controlOf(part) !== controlOf(target) &&
    !(saysTheSame(part) && is(target, "[role], li"));
  return chain.slice(0, Math.max(chain.indexOf(target), 0)).findLast(isAnother);
}

/**
 * @param {Element} target
 * @param {Node} surface where to look for it
 * @param {Actionability["reach"]} reach
 * @returns {Point | Problem}
 */
function findPoint(target, surface, reach) {
  /** @type {Problem | undefined} */
  let problem;
  /** @type {Point | undefined} */
  let onWidget;
  /** The controls inside it that the points have fallen on. @type {Map<Element, Point>} */
  const inner = new Map();
  const [box] = boxesOf(surface);
  for (const { x, y } of candidatePoints(surface, reach)) {
    const point = { x, y, width: innerWidth, height: innerHeight };
    const hit = hitAt(target, x, y);
    if (reach === "sight" || (reach === "keys" && hit && box && merelyDecorates(box, hit)))
      return point;
    if (reach === "keys" && hit && leavesPointerToWidget(target, hit)) return point;
    if (reach === "drop" && hit && isSeenThrough(target, hit)) return point;
    if (hit && reachesDirectly(target, hit)) {
      const other = controlInside(surface instanceof HTMLLabelElement ? surface : target, hit);
      if (!other) return point;
      if (!inner.has(other)) inner.set(other, point);
    } else if (hit && reach !== "thumb" && !onWidget && isPartOfWidget(target, hit)) {
      onWidget = { ...point, isOnWidget: true };
    } else {
      problem ??= obstacle(target, hit);
    }
  }
  const [only, ...more] = inner.values();
  if (more.length && reach === "pointer") return { problem: "crowded" };
  return only ?? onWidget ?? problem ?? { problem: "outside" };
}

/**
 * Where a person would aim for a node. A label presses a checkbox, but only focuses a text field.
 * @param {Node} node
 */
function surfacesOf(node) {
  const element = elementOf(node);
  const isPressedByLabel = is(element, "input:is([type=checkbox], [type=radio], [type=file])");
  const labels = isPressedByLabel ? /** @type {HTMLInputElement} */ (element).labels : null;
  const widget = widgetBoxes(element).filter(() => onlyCatchesKeys(element));
  return [node, ...widget.slice(0, 1), ...(labels ?? [])].filter((one) => boxesOf(one).length);
}

/**
 * The element whose box scrolling brings into view.
 * @param {Node} surface
 */
export function boxedElementOf(surface) {
  if (surface instanceof HTMLAreaElement) return pictureOf(surface);
  return drawnLineage(elementOf(surface)).find((part) => part.getClientRects().length);
}

/**
 * What the scrolling boxes around an element leave of the viewport.
 * @param {Element} element
 */
export function viewAround(element) {
  let left = 0;
  let top = 0;
  let right = innerWidth;
  let bottom = innerHeight;
  for (const part of drawnLineage(element)) {
    const style = getComputedStyle(part);
    if (part !== element && /auto|scroll/.test(style.overflow) && !is(part, "html, body")) {
      const box = part.getBoundingClientRect();
      left = Math.max(left, box.left);
      top = Math.max(top, box.top);
      right = Math.min(right, box.right);
      bottom = Math.min(bottom, box.bottom);
    }
    if (style.position === "fixed") break;
  }
  return new DOMRect(left, top, Math.max(right - left, 0), Math.max(bottom - top, 0));
}

/**
 * Tries the one point that the caller has chosen. In a large element it may be far from the middle.
 * @param {Element} element
 * @param {[number, number]} position
 * @param {boolean} mustScroll
 * @param {Actionability["reach"]} reach
 * @returns {Point | Problem}
 */
function hitPosition(element, [right, down], mustScroll, reach) {
  const pointNow = () => {
    const box = element.getBoundingClientRect();
    const x = box.left + element.clientLeft + right;
    const y = box.top + element.clientTop + down;
    const isInside = x >= box.left && x < box.right && y >= box.top && y < box.bottom;
    // Rounding must not carry it off an edge that lies between two pixels.
    const whole = (/** @type {number} */ at, /** @type {number} */ edge) =>
      Math.max(Math.floor(at), Math.ceil(edge));
    return { x: whole(x, box.left), y: whole(y, box.top), isInside };
  };
  if (!pointNow().isInside) return { problem: "beside" };
  const before = placeOf(element);
  const scrollers = mustScroll ? drawnLineage(element).slice(1) : [];
  if (mustScroll)
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  for (const part of scrollers) {
    const isPage = part === document.scrollingElement;
    if (!isPage && !/auto|scroll/.test(styleOf(part).overflow)) continue;
    const view = isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : part.getBoundingClientRect();
    const { x, y } = pointNow();
    const left = x - view.left - view.width / 2;
    part.scrollBy({ left, top: y - view.top - view.height / 2, behavior: "instant" });
  }
  const { x, y } = pointNow();
  const hit = hitAt(element, x, y);
  const isPassed = hit && (reach === "sight" || (reach === "drop" && isSeenThrough(element, hit)));
  if (!isPassed && !(hit && reachesDirectly(element, hit))) return obstacle(element, hit);
  return { x, y, width: innerWidth, height: innerHeight, hasScrolled: placeOf(element) !== before };
}

/**
 * @param {Node} node
 * @param {Actionability} needs
 * @returns {Point | Problem}
 */
function testNow(node, needs) {
  const { enabled, still, reach, scroll, position } = needs;
  const element = elementOf(node);
  if (!node.isConnected) return { problem: "gone" };
  if (element instanceof HTMLOptionElement && !element.checkVisibility())
    return { problem: "option" };
  // Keys go where the focus is, whatever is drawn there.
  if (
    reach === "keys" &&
    !scroll &&
    rootOf(element).activeElement === element &&
    !isDisabled(element)
  )
    return { x: innerWidth / 2, y: innerHeight / 2, width: innerWidth, height: innerHeight };
  const surfaces = surfacesOf(node);
  if (!surfaces[0]) return { problem: "hidden" };
  if (enabled && isDisabled(element)) return { problem: "disabled" };
  if (still && isMoving(node)) return { problem: "moving" };
  if (position) return hitPosition(element, position, scroll !== null, reach);
  const tryAll = () => {
    const results = surfaces.map((surface) => findPoint(element, surface, reach));
    return results.find((result) => !("problem" in result)) ?? results[0] ?? { problem: "hidden" };
  };
  let found = scroll ? { problem: "outside" } : tryAll();
  if (!("problem" in found) || found.problem !== "outside" || needs.stays) return found;
  const alignment = scroll ?? "center";
  // An input may be parked off screen for good, with its label in its place.
  for (const surface of surfaces.slice(0, 2)) {
    const before = placeOf(surface);
    boxedElementOf(surface)?.scrollIntoView({
      block: alignment,
      inline: alignment,
      behavior: "instant",
    });
    found = tryAll();
    if (!("problem" in found)) return { ...found, hasScrolled: placeOf(surface) !== before };
  }
  return found;
}

/**
 * @param {Node} node
 * @param {Actionability} needs
 */
export async function hitTest(node, needs) {
  if (needs.still) await awaitFrame(node);
  const isFrame = node instanceof HTMLIFrameElement || node instanceof HTMLFrameElement;
  return { ...testNow(node, needs), isFrame };
}
