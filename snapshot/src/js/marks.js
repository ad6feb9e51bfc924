// Finds what can be acted on though its role does not say so.

/**
 * @typedef {object} Mark
 * @property {boolean} [clickable]
 * @property {boolean} [draggable]
 * @property {boolean} [droppable]
 * @property {boolean} [scrollable]
 * @property {boolean} [canvas]
 * @property {boolean} [inline]
 * @property {{type: string, checked: boolean, mixed: boolean, disabled: boolean}} [control]
 * @property {string} [label]
 * @property {string} [hint]
 */

const CONTROL_TAGS = new Set(["button", "input", "select", "summary", "textarea"]);
const CONTROL_ROLE = /^(button|link|checkbox|radio|switch|tab|option|menuitem\w*)$/;
const CONTROLS = "a[href], button, input, select, textarea";
const ITEM_TAGS = new Set(["li", "tr", "td", "dd"]);
const ICON_NOISE = /^(fa[srlbd]?|fa-(solid|regular|fw|lg)|icons?|btn|button|svg|img|glyphicon|material-\S+|(css|sc|jsx)-\S+)$/i;
/** With more elements than this inside, a listener is taken to serve its descendants. */
const MAX_CLICKABLE_SIZE = 150;
const MAX_LABEL_LENGTH = 200;
const MAX_INNER_NODES = 64;
const MAX_NODES_BEFORE = 8;
const CLICK_LISTENER = 1;
const DROP_LISTENER = 2;
const IN_POINTER = 1;
const IN_CONTROL = 2;
const OUT_OF_REACH = 4;

/** @type {Map<Element, number>} */
let listeners = new Map();
/** Elements whose contents Chrome skips while they are off screen. @type {Element[]} */
let lazyElements = [];
/** Those of them that are shown for the moment, and what shows them. @type {Map<Element, Animation>} */
const reveals = new Map();

/** @param {Element} element */
function labelOf(element) {
  const text = (element.textContent ?? "").replace(/\s+/g, " ").trim();
  return text.length > MAX_LABEL_LENGTH ? "" : text;
}

/** @param {Element} element */
function hintOf(element) {
  const icon = element.querySelector("img, use, svg, [class]");
  const fileName = (/** @type {string | null | undefined} */ url) =>
    url?.includes("data:") ? undefined : url?.match(/([^/#"]+?)(\.\w+)?(\?[^"]*)?("\))?$/)?.[1];
  const clues = [element, icon].flatMap((part) => {
    if (!part) return [];
    const { backgroundImage, content } = styleOf(part);
    const classes = (part.getAttribute("class") ?? "").split(/\s+/).filter((name) => !ICON_NOISE.test(name));
    return [
      part.getAttribute("title") ?? part.getAttribute("aria-label"),
      part.getAttribute("id"),
      (classes.filter((name) => /^(fa|bi|mdi|icon|glyphicon)-|-icon$/.test(name))[0] ?? classes.slice(0, 2).join(" ")),
      fileName(part.getAttribute("src") ?? part.querySelector("use")?.getAttribute("href")),
      fileName([backgroundImage, content].find((value) => value.startsWith("url("))),
    ];
  });
  return clues.find((clue) => clue?.trim()) ?? undefined;
}

/**
 * The like children of an element whose one listener or cursor serves them all.
 * @param {Element} container
 * @param {boolean} looksClickable
 */
function itemsOf(container, looksClickable) {
  const items = [];
  const queue = ITEM_TAGS.has(container.localName) || container.hasAttribute("role") ? [] : [container];
  for (const parent of queue) {
    const children = drawnChildren(parent).filter((child) => child instanceof Element);
    const first = children[0];
    if (!first) continue;
    const className = (/** @type {Element} */ child) => child.getAttribute("class")?.split(" ")[0] ?? "";
    const carriesData = (/** @type {Element} */ child) => child.getAttributeNames().some((name) => /^data-(?!v-)/.test(name));
    const alike = children.length > 1 && children.every((child) => child.localName === first.localName);
    const sameClass = alike && children.every((child) => className(child) === className(first));
    const isList =
      alike &&
      (ITEM_TAGS.has(first.localName) ||
        children.every(carriesData) ||
        (sameClass && (!looksClickable || (children.length > 2 && className(first) !== ""))));
    if (isList && first.localName !== "tr") {
      items.push(...children.filter((child) => !child.matches(CONTROLS) && !child.querySelector(CONTROLS)));
    } else if (isList && looksClickable) {
      items.push(...children);
    } else if (children.length === 1 || /^t(able|head|body)$/.test(parent.localName)) {
      queue.push(...children);
    }
  }
  return items;
}

/**
 * @param {Element} element
 * @returns {Mark["control"]}
 */
function hiddenControlOf(element) {
  const control = element instanceof HTMLLabelElement ? element.control : null;
  if (!(control instanceof HTMLInputElement) || !/^(checkbox|radio|file)$/.test(control.type)) return undefined;
  if (control.checkVisibility({ visibilityProperty: true }) && control.ariaHidden !== "true") return undefined;
  const { type, checked, indeterminate } = control;
  return { type, checked, mixed: indeterminate && type === "checkbox", disabled: control.matches(":disabled") };
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function scrolls(element, style) {
  const overflowY = style.overflowY;
  if (overflowY === "visible" || element === document.scrollingElement) return false;
  return (
    (/auto|scroll/.test(overflowY) && element.scrollHeight > element.clientHeight + 1) ||
    (/auto|scroll/.test(style.overflowX) && element.scrollWidth > element.clientWidth + 1)
  );
}

/** Walks everything that is drawn, and returns the marks in document order. */
function findMarks() {
  /** @type {Map<Element, Mark>} */
  const marks = new Map();
  /** @type {Set<Element>} */
  const items = new Set();
  /** @type {ShadowRoot[]} */
  const roots = [];
  /** @type {Element | null} */
  let modal = null;
  const elements = /** @type {Element[]} */ (document.documentElement ? [document.documentElement] : []);
  const contexts = [0];
  let count = 0;
  lazyElements = [];

  for (let element; (element = elements.pop()); count++) {
    let context = contexts.pop() ?? 0;
    const tag = element.localName;
    const flows = INLINE_TAGS.has(tag);
    if (!flows && !isRendered(element)) continue;
    const style = flows && context & IN_CONTROL ? null : styleOf(element);
    if (!flows && (style?.contentVisibility === "auto" || reveals.has(element))) lazyElements.push(element);
    if (tag === "dialog" && element.matches(":modal")) modal = element;
    const special = element.matches("[role], [inert], [aria-hidden], [tabindex], [draggable], [id], [title], a[href]");
    if (special && element.hasAttribute("inert")) context |= OUT_OF_REACH;

    const isControl =
      CONTROL_TAGS.has(tag) ||
      (special && ((tag === "a" && element.hasAttribute("href")) || CONTROL_ROLE.test(element.getAttribute("role") ?? "")));
    const pointer = !isControl && !(context & IN_CONTROL) && tag !== "html" && style?.cursor === "pointer";
    if (!(context & OUT_OF_REACH) && tag !== "html") {
      const listens = (listeners.size && listeners.get(element)) || 0;
      const looksClickable = pointer && (!(context & IN_POINTER) || /cursor:\s*pointer/.test(element.getAttribute("style") ?? ""));
      const scrollable = !flows && !isControl && !!style && scrolls(element, style);
      if (special || isControl || listens || looksClickable || scrollable || tag === "label" || tag === "canvas" || items.has(element)) {
        const mark = examine(element, { isControl, listens, looksClickable, scrollable }, items);
        if (mark) marks.set(element, mark);
      }
    }

    const labelsControl = element instanceof HTMLLabelElement && element.control;
    if (isControl || labelsControl) context |= IN_CONTROL;
    context = pointer ? context | IN_POINTER : context & ~IN_POINTER;
    // An icon is often hidden from screen readers; a whole hidden region is out of use.
    if (special && element.getAttribute("aria-hidden") === "true") context |= OUT_OF_REACH;
    if (tag === "select") continue;
    const root = shadowOf(element);
    if (root) roots.push(root);
    if (root || tag === "slot") {
      for (const child of drawnChildren(element).reverse()) {
        if (child instanceof Element) contexts[elements.push(child) - 1] = context;
      }
    } else {
      for (let child = lastElement(element); child; child = previousElement(child)) {
        contexts[elements.push(child) - 1] = context;
      }
    }
  }

  for (const element of modal ? marks.keys() : []) {
    /** @type {Node | null} */
    let ancestor = element;
    while (ancestor && ancestor !== modal) ancestor = drawnParent(ancestor);
    if (!ancestor) marks.delete(element);
  }
  return { marks, roots, count };
}

/**
 * @param {Element} element
 * @param {{isControl: boolean, listens: number, looksClickable: boolean, scrollable: boolean}} facts
 * @param {Set<Element>} items
 * @returns {Mark | undefined}
 */
function examine(element, { isControl, listens, looksClickable, scrollable }, items) {
  const tag = element.localName;
  const draggable = element.getAttribute("draggable") === "true" || undefined;
  const droppable = (listens & DROP_LISTENER && tag !== "body") ? true : undefined;
  if (isControl) {
    const first = firstChild(element);
    const speaks = tag === "input" || tag === "select" || tag === "textarea" || (first instanceof Text && first.data.trim()) || labelOf(element);
    const hint = speaks ? undefined : hintOf(element);
    return hint || draggable || droppable ? { hint, draggable, droppable } : undefined;
  }

  const control = hiddenControlOf(element);
  const labelsControl = element instanceof HTMLLabelElement && element.control;
  const reacts = (looksClickable || listens & CLICK_LISTENER) && !labelsControl && tag !== "body";
  if (reacts) for (const item of itemsOf(element, looksClickable)) items.add(item);
  const isSmall = () => element.getElementsByTagName("*").length <= MAX_CLICKABLE_SIZE;
  const focusable = parseInt(element.getAttribute("tabindex") ?? "") >= 0 && !scrollable;
  const clickable = ((reacts || focusable || items.has(element)) && isSmall()) || undefined;
  const canvas = tag === "canvas" || undefined;
  if (!(clickable || draggable || droppable || scrollable || canvas || control)) {
    const flows = INLINE_TAGS.has(tag) && firstChild(element) && styleOf(element).display === "inline";
    return flows ? { inline: true } : undefined;
  }

  const { width, height } = element.getBoundingClientRect();
  const occupies = (width > 0 && height > 0) || labelOf(element) !== "";
  const shown = element.checkVisibility({ visibilityProperty: true }) || styleOf(element).display === "contents";
  if (!occupies || !shown) return undefined;
  const label = clickable || draggable || control ? labelOf(element) : undefined;
  const hint = /[\p{L}\p{N}]/u.test(element.textContent ?? "") ? undefined : hintOf(element);
  return { clickable, draggable, droppable, scrollable, canvas, control, label, hint };
}

/**
 * The neighbours by which Rust places an element that Chrome's tree may lack.
 * @param {Element} element
 * @param {(node: Node) => number} keyOf
 */
function surroundingsOf(element, keyOf) {
  const isSureToBeThere =
    element instanceof HTMLElement &&
    !/^(inline|contents)$/.test(styleOf(element).display) &&
    !element.matches("canvas, img, [role], [aria-hidden]") &&
    firstChild(element);
  if (isSureToBeThere) return {};
  const isContent = (/** @type {Node} */ node) => node instanceof Element || node instanceof Text;

  const inner = [];
  for (const stack = drawnChildren(element).reverse(); stack.length && inner.length < MAX_INNER_NODES; ) {
    const node = /** @type {Node} */ (stack.pop());
    if (isContent(node)) inner.push(keyOf(node));
    stack.push(...drawnChildren(node).slice(0, MAX_INNER_NODES).reverse());
  }

  const before = [];
  for (let /** @type {Node | null} */ node = element, levels = 0; node && levels < MAX_NODES_BEFORE; levels++) {
    for (let sibling = previousSibling(node); sibling && before.length < MAX_NODES_BEFORE; sibling = previousSibling(sibling)) {
      for (let /** @type {Node | null} */ last = sibling; last; last = lastChild(last)) {
        if (isContent(last)) before.push([keyOf(last), false]);
        if (last instanceof Element && !INLINE_TAGS.has(last.localName)) break;
      }
    }
    node = drawnParent(node);
    if (!(node instanceof Element)) break;
    before.push([keyOf(node), true]);
    if (!/^(inline|contents)$/.test(styleOf(node).display)) break;
  }
  return { inner, before };
}
