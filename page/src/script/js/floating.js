// Finds the list, clock or calendar that floats beside a field, though no role says so.

import { drawnLineage, styleOf } from "../../../../snapshot/src/js/dom.js";
import { holds } from "../../../../snapshot/src/js/relations.js";

/** Past the field's border, and the gap that a popup keeps from it. */
const REACH_PX = 30;
/** A message or a tooltip is lower. */
const MIN_HEIGHT_PX = 100;
const MAX_FADE_MS = 500;

/**
 * The positioned boxes that are on top just above and just below a field.
 * @param {Element} field
 */
export function floatingBeside(field) {
  const { left, width, top, bottom } = field.getBoundingClientRect();
  const root = /** @type {Document | ShadowRoot} */ (field.getRootNode());
  const x = left + Math.min(width / 2, REACH_PX);
  return [top - REACH_PX, bottom + REACH_PX].flatMap((y) => {
    const apart = drawnLineage(root.elementFromPoint(x, y)).filter((part) => !holds(part, field));
    if (apart.every((part) => styleOf(part).zIndex === "auto")) return [];
    return apart.filter(
      (part) => /absolute|fixed/.test(styleOf(part).position) && part.clientHeight >= MIN_HEIGHT_PX,
    );
  });
}

/**
 * Whether a box that was not there before stays beside a field.
 * @param {Element} field
 * @param {Element[]} before
 */
export async function hasOpened(field, before) {
  const opened = () => floatingBeside(field).filter((box) => !before.includes(box));
  if (!opened().length) return false;
  const fade = async () => {
    // A framework begins a transition two frames after it has shown the box.
    for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
    const fades = opened().flatMap((box) => box.getAnimations({ subtree: true }));
    await Promise.allSettled(fades.map(({ finished }) => finished));
  };
  await Promise.race([fade(), new Promise((resolve) => setTimeout(resolve, MAX_FADE_MS))]);
  return opened().some((box) => box.checkVisibility({ opacityProperty: true }));
}
