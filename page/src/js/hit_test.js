// Chooses a point at which an element really is hit.

import { collapseSpace, is } from "../../../snapshot/src/js/dom.js";
import { boxesOf, isMoving } from "./motion.js";
import { controlOf, describe, elementOf, holds, isDisabled, lineage, rootOf } from "./relations.js";

/** @typedef {{problem: string, detail?: string}} Problem */
/** @typedef {{x: number, y: number, width: number, height: number}} Point  in a viewport of that size */
/**
 * @typedef {object} Actionability
 * @property {boolean} enabled
 * @property {boolean} still
 * @property {"pointer" | "keys" | "sight"} reach
 * @property {ScrollLogicalPosition | null} scroll
 */

const OPERABLE = [
  "a[href], button, input, select, textarea, summary, label, iframe, [onclick]",
  "[role=button], [role=link], [role=checkbox], [role=radio], [role=switch]",
  "[role=tab], [role=option], [role^=menuitem]",
].join();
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
  const isHost = hit && root !== document && lineage(target).includes(hit) && hit !== target;
  return isHost ? (root.elementsFromPoint(x, y).find((element) => element !== hit) ?? hit) : hit;
}

/**
 * Whether a press on `hit` is a press on `target`.
 * @param {Element} target
 * @param {Element | null} hit
 */
export function reaches(target, hit) {
  if (!hit) return false;
  // An icon that ignores the pointer is pressed through its button.
  const passesThrough = () =>
    getComputedStyle(target).pointerEvents === "none" &&
    target.parentElement?.closest("a[href], button") === hit;
  return holds(target, hit) || controlOf(hit) === target || passesThrough();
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
 * @param {Element} target
 * @param {Element | null} hit
 * @returns {Problem}
 */
export function obstacle(target, hit) {
  const around = lineage(target);
  const cover = lineage(hit).findLast((part) => !around.includes(part));
  if (cover) return { problem: "covered", detail: describe(cover) };
  const refuses =
    getComputedStyle(target).pointerEvents === "none" || around.some((part) => is(part, "[inert]"));
  return { problem: refuses ? "inert" : "outside" };
}

/**
 * @param {Node} surface
 * @param {Actionability["reach"]} reach
 * @returns {Point | Problem}
 */
function findPoint(surface, reach) {
  const target = elementOf(surface);
  /** @type {Problem | undefined} */
  let problem;
  /** The controls inside it that the points have fallen on. @type {Map<Element, Point>} */
  const inner = new Map();
  const view = reach === "sight" ? clipAround(target) : new DOMRect(0, 0, innerWidth, innerHeight);
  for (const box of boxesOf(surface).slice(0, 8)) {
    const left = Math.max(box.left, view.left);
    const top = Math.max(box.top, view.top);
    const width = Math.min(box.right, view.right) - left;
    const height = Math.min(box.bottom, view.bottom) - top;
    if (width < 1 || height < 1) continue;
    for (const down of FRACTIONS) {
      for (const across of FRACTIONS) {
        // Mouse events carry whole pixels, and the hit test must agree with them.
        const x = Math.floor(left + width * across);
        const y = Math.floor(top + height * down);
        const point = { x, y, width: innerWidth, height: innerHeight };
        const hit = hitAt(target, x, y);
        if (reach === "sight" || (reach === "keys" && hit && merelyDecorates(box, hit)))
          return point;
        if (!reaches(target, hit)) {
          problem ??= obstacle(target, hit);
          continue;
        }
        // The middle of a card may be its delete button, but a tab's only link is the tab.
        const chain = lineage(hit);
        const isAnother = (/** @type {Element} */ part) =>
          is(part, OPERABLE) &&
          controlOf(part) !== controlOf(target) &&
          !(
            collapseSpace(part.textContent) &&
            collapseSpace(part.textContent) === collapseSpace(target.textContent) &&
            is(target, "[role], li")
          );
        const other = chain.slice(0, Math.max(chain.indexOf(target), 0)).findLast(isAnother);
        if (!other) return point;
        if (!inner.has(other)) inner.set(other, point);
      }
    }
  }
  const [only, ...more] = inner.values();
  return more.length && reach === "pointer"
    ? { problem: "crowded" }
    : (only ?? problem ?? { problem: "outside" });
}

/**
 * What the scrolling boxes around an element leave of the viewport.
 * @param {Element} element
 */
function clipAround(element) {
  let left = 0;
  let top = 0;
  let right = innerWidth;
  let bottom = innerHeight;
  for (const part of lineage(element)) {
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
 * @param {Node} node
 * @param {Actionability} needs
 * @returns {Point | Problem}
 */
export function hitTest(node, needs) {
  const { enabled, still, reach, scroll } = needs;
  const element = elementOf(node);
  if (!node.isConnected) return { problem: "gone" };
  if (element instanceof HTMLOptionElement && !element.checkVisibility())
    return { problem: "option" };
  const labels = element instanceof HTMLInputElement ? [...(element.labels ?? [])] : [];
  const surfaces = [node, ...labels].filter((surface) => boxesOf(surface).length);
  if (!surfaces[0]) return { problem: "hidden" };
  if (enabled && isDisabled(element)) return { problem: "disabled" };
  if (still && isMoving(node)) return { problem: "moving" };
  const tryAll = () => {
    const results = surfaces.map((surface) => findPoint(surface, reach));
    return results.find((result) => !("problem" in result)) ?? results[0] ?? { problem: "hidden" };
  };
  const found = scroll ? { problem: "outside" } : tryAll();
  if (!("problem" in found) || found.problem !== "outside") return found;
  const boxed = lineage(elementOf(surfaces[0])).find((part) => part.getClientRects().length);
  boxed?.scrollIntoView({
    block: scroll ?? "center",
    inline: scroll ?? "center",
    behavior: "instant",
  });
  const scrolled = tryAll();
  if (!("problem" in scrolled) || !surfaces[1]) return scrolled;
  // An input may be parked off screen for good, with its label in its place.
  elementOf(surfaces[1]).scrollIntoView({ block: scroll ?? "center", behavior: "instant" });
  return tryAll();
}
