// Ways to walk a page that the page cannot interfere with.

/**
 * A form's fields shadow its properties, even in an isolated world, so these go to the prototype.
 * @param {object} prototype
 * @param {string} name
 * @returns {(node: Node) => any}
 */
function getter(prototype, name) {
  const get = /** @type {() => any} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get);
  return (node) => get.call(node);
}

/** @type {(node: Node) => Node | null} */
export const parentNode = getter(Node.prototype, "parentNode");
/** @type {(node: Node) => Node | null} */
const firstChild = getter(Node.prototype, "firstChild");
/** @type {(node: Node) => Node | null} */
export const lastChild = getter(Node.prototype, "lastChild");
/** @type {(node: Node) => Node | null} */
const nextSibling = getter(Node.prototype, "nextSibling");
/** @type {(node: Node) => Node | null} */
export const previousSibling = getter(Node.prototype, "previousSibling");
/** @type {(node: Element) => string} */
export const localName = getter(Element.prototype, "localName");
/** @type {(node: Element) => Element | null} */
export const lastElement = getter(Element.prototype, "lastElementChild");

/**
 * @param {Element | null} element
 * @param {string} selector
 */
export function is(element, selector) {
  return element !== null && Element.prototype.matches.call(element, selector);
}

/**
 * @param {Element} element
 * @param {string} name
 */
export function attribute(element, name) {
  return Element.prototype.getAttribute.call(element, name);
}

/** @param {Element} element */
export function attributeNames(element) {
  return Element.prototype.getAttributeNames.call(element);
}

/** Tags that nearly always flow with text, and so are spared the costlier checks. */
export const INLINE_TAGS = new Set(
  "a abbr b bdi br cite code dfn em font i kbd mark q s samp small span strong sub sup time tt u var wbr".split(
    " ",
  ),
);

export const CONTROLS = "a[href], button, input, select, textarea";

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakMap<Element, CSSStyleDeclaration>} */
const styles = new WeakMap();

/** @param {Element} element */
export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

/**
 * Lets `shadowOf` into closed roots, which only the debugger can find.
 * @param {ShadowRoot[]} nodes
 */
export function rememberClosedRoots(...nodes) {
  for (const root of nodes) closedRoots.set(root.host, root);
}

export function findFocused() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement);) element = inner;
  return element;
}

/**
 * The declaration is live, and making a new one costs more than reading it.
 * @param {Element} element
 */
export function styleOf(element) {
  let style = styles.get(element);
  if (!style) styles.set(element, (style = getComputedStyle(element)));
  return style;
}

/**
 * The parent as selectors see it, which takes no notice of slots.
 * @param {Node} node
 */
export function parentOrHost(node) {
  const parent = parentNode(node);
  return parent instanceof ShadowRoot ? parent.host : parent;
}

/**
 * The parent as the page is drawn, through slots and shadow roots.
 * @param {Node} node
 * @returns {Node | null}
 */
export function drawnParent(node) {
  const parent = parentNode(node);
  if (parent instanceof ShadowRoot) return parent.host;
  const root = parent instanceof Element ? shadowOf(parent) : undefined;
  if (!root) return parent;
  // `assignedSlot` does not tell of a closed root's slots.
  const open = /** @type {Element} */ (node).assignedSlot;
  if (open instanceof HTMLSlotElement) return open;
  for (const slot of root.querySelectorAll("slot"))
    if (slot.assignedNodes().includes(node)) return slot;
  return parent;
}

/**
 * The children as the page is drawn.
 * @param {Node} node
 * @returns {Node[]}
 */
export function drawnChildren(node) {
  const children = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  if (children.length) return children;
  const holder = (node instanceof Element && shadowOf(node)) || node;
  for (let child = firstChild(holder); child; child = nextSibling(child)) children.push(child);
  return children;
}

/**
 * Inside SVG or MathML, the same tags make elements that are no fields.
 * @param {Element} element
 */
export function isField(element) {
  return element instanceof HTMLElement && is(element, "input, select, textarea");
}

/** @param {Element} element */
export function isRendered(element) {
  return element.checkVisibility() || styleOf(element).display === "contents";
}

/**
 * Whether the element has no box of its own that would break a line.
 * @param {Element} element
 */
export function isInline(element) {
  return /^(inline|contents)$/.test(styleOf(element).display);
}

/**
 * @param {DOMRect} a
 * @param {DOMRect} b
 */
export function overlap(a, b) {
  const left = Math.max(a.left, b.left);
  const top = Math.max(a.top, b.top);
  const width = Math.min(a.right, b.right) - left;
  const height = Math.min(a.bottom, b.bottom) - top;
  return width > 0 && height > 0 ? new DOMRect(left, top, width, height) : null;
}

/**
 * A node and its ancestors as the page is drawn, nearest first.
 * @param {Node | null} node
 */
export function drawnLineage(node) {
  const elements = [];
  for (; node; node = drawnParent(node)) if (node instanceof Element) elements.push(node);
  return elements;
}

/** @param {string | null} text */
export function collapseSpace(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/** @param {string | null} text */
export function hasWords(text) {
  return /[\p{L}\p{N}]/u.test(text ?? "");
}

/** @param {Element} element */
export function isVisible(element) {
  const style = styleOf(element);
  if (style.display === "contents") return style.visibility === "visible";
  return element.checkVisibility({ visibilityProperty: true });
}

/**
 * The text that is drawn inside an element, through shadow roots, or about its first `limit`
 * characters. Unlike `innerText`, it is empty for an element that is hidden.
 * @param {Element} element
 * @param {number} limit
 * @param {(element: Element) => string | undefined} [textFor] what stands for an element's contents
 * @param {(text: Text) => boolean} [isApart] whether a gap is drawn before a text
 */
export function visibleText(element, limit, textFor, isApart) {
  let text = "";
  /** @type {(Node | string)[]} */
  const stack = [element];
  // The spaces around blocks must not use up the limit before the first word.
  for (let node; (text.length < limit || !text.trim()) && (node = stack.pop()) !== undefined;) {
    if (typeof node === "string") text += node;
    if (!(node instanceof Element) || !isRendered(node)) continue;
    const edge = isInline(node) && localName(node) !== "br" ? "" : " ";
    const given = node === element ? undefined : textFor?.(node);
    text += edge + (given ?? "");
    stack.push(edge);
    if (given !== undefined || is(node, "select, textarea, title, desc")) continue;
    const showsText = styleOf(node).visibility === "visible";
    for (const child of drawnChildren(node).reverse()) {
      if (child instanceof Text && showsText) stack.push(child.data.replace(/\s+/g, " "));
      else stack.push(child);
      if (child instanceof Text && isApart?.(child)) stack.push(" ");
    }
  }
  return collapseSpace(text);
}

/** Does nothing. That it can be called shows that the document is still there. */
export function alive() {}

export function countElements() {
  return document.getElementsByTagName("*").length;
}

/**
 * A result for Rust. Nodes travel beside the JSON, because only there do they get backend ids.
 * @param {unknown} result
 * @param {Iterable<Node>} nodes
 */
export function withNodes(result, nodes) {
  return [JSON.stringify({ result }), ...nodes];
}
