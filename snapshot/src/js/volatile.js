// Lists the elements that are not plain: Chrome's node for them can change though they have not.

import { attribute, drawnParent, findFocused, is, lastElement, styleOf } from "./dom.js";

/** @import { Entry } from "./scan_cache.js" */

const RELATED_TAGS = new Set("input select textarea output meter progress label table".split(" "));
const MEDIA_TAGS = new Set(["video", "audio", "object", "embed"]);
const RELATIONS = new Set(
  `aria-labelledby aria-labeledby aria-describedby aria-owns aria-activedescendant aria-controls
  popovertarget commandfor interestfor`.split(/\s+/),
);

/**
 * `live/signals/volatile.rs` says when each kind is fetched again.
 * @typedef {"related" | "custom" | "media" | "counting"} Volatility
 */

/** Custom elements that are plain for as long as they have no class. @type {Element[]} */
let undefinedElements = [];

export function isAnyUpgraded() {
  return undefinedElements.some((element) => is(element, ":defined"));
}

/** @param {string[]} attributes */
function hasRelation(attributes) {
  return attributes.some((name) => RELATIONS.has(name));
}

/**
 * What an element's tag and attributes alone tell.
 * @param {string} tag
 * @param {string[]} attributes
 * @returns {Volatility | null}
 */
export function volatilityOf(tag, attributes) {
  if (MEDIA_TAGS.has(tag) || (tag === "img" && attributes.includes("usemap"))) return "media";
  if (tag.includes("-")) return "custom";
  return RELATED_TAGS.has(tag) || hasRelation(attributes) ? "related" : null;
}

/**
 * The other ends of an element's relations, where their nodes depend on it.
 * @param {Element} element
 */
function partnersOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const owned = attribute(element, "aria-owns")?.split(/\s+/) ?? [];
  const moved = owned.map((id) => root.getElementById(id));
  const control = element instanceof HTMLLabelElement ? element.control : null;
  // Chrome leaves a box's label out while the box is shown, and catches up at some later layout.
  const texts = is(control, "[type=checkbox], [type=radio]") ? [...element.childNodes] : [];
  return [
    control,
    ...texts.filter((node) => node instanceof Text && /\S/.test(node.data)),
    element.ariaActiveDescendantElement,
    ...moved.flatMap((one) => (one ? [one, drawnParent(one)] : [])),
  ];
}

/** @param {Node} box */
function hasScrollMarkers(box) {
  if (!(box instanceof Element)) return false;
  return /before|after/.test(styleOf(box).getPropertyValue("scroll-marker-group"));
}

/**
 * @param {Entry[]} entries those that may be volatile
 * @param {Node[]} scrollers whether one takes the focus depends on its layout
 */
export function listVolatile(entries, scrollers) {
  /** @type {Record<Volatility, Set<Node | null>>} */
  const lists = {
    related: new Set([findFocused(), ...scrollers]),
    custom: new Set(),
    media: new Set(),
    counting: new Set(),
  };
  undefinedElements = [];
  for (const { element, tag, attributes, volatility, counts } of entries) {
    // What stands in for a canvas is in Chrome's tree, but is never drawn and so never scanned.
    // The canvas itself may have no node.
    if (tag === "canvas" && lastElement(element))
      for (const part of [element, ...element.children]) lists.media.add(part);
    if (counts) lists.counting.add(element);
    if (!volatility) continue;
    const isUndefined = volatility === "custom" && !is(element, ":defined");
    if (isUndefined) undefinedElements.push(element);
    if (isUndefined && !hasRelation(attributes)) continue;
    lists[isUndefined ? "related" : volatility].add(element);
    for (const partner of partnersOf(element)) lists.related.add(partner);
  }
  // A carousel's markers are no elements, and stand beside it in Chrome's tree.
  for (const box of scrollers.filter(hasScrollMarkers)) lists.media.add(drawnParent(box) ?? box);
  lists.related.delete(null);
  return /** @type {Record<Volatility, Set<Node>>} */ (lists);
}
