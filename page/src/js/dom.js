// Relations between nodes as the page is drawn.
//
// A form's fields shadow its properties, even in an isolated world, so these go to the prototype.

/**
 * @param {Element | null} element
 * @param {string} selector
 */
function is(element, selector) {
  return element !== null && Element.prototype.matches.call(element, selector);
}

/**
 * @param {Element} element
 * @param {string} name
 */
function attribute(element, name) {
  return Element.prototype.getAttribute.call(element, name);
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
function parentOf(node) {
  const parent = (node instanceof Element && node.assignedSlot) || Reflect.get(Node.prototype, "parentNode", node);
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/** @param {Element | null} element */
function lineage(element) {
  const chain = [];
  for (; element; element = parentOf(element)) chain.push(element);
  return chain;
}

/**
 * A ref may name a run of text, and a scope may be a document.
 * @param {Node} node
 * @returns {Element}
 */
function elementOf(node) {
  return node instanceof Element ? node : (parentOf(node) ?? document.documentElement);
}

/**
 * @param {Element} outer
 * @param {Element | null} inner
 */
function holds(outer, inner) {
  const chain = lineage(inner);
  // A closed root hides where its slots' contents go, except from the inside.
  const slotted = () => [...outer.querySelectorAll("slot")].flatMap((slot) => slot.assignedElements({ flatten: true }));
  return chain.includes(outer) || slotted().some((element) => chain.includes(element));
}

/** @param {Node} node */
function rootOf(node) {
  const root = node.getRootNode();
  return root instanceof ShadowRoot ? root : document;
}

/** @param {string | null} text */
function tidy(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/**
 * The control that a label stands for, or else the element itself.
 * @param {Node} node
 */
function controlOf(node) {
  const element = elementOf(node);
  return is(element, "input, select, textarea, button, a[href]") ? element : (element.closest("label")?.control ?? element);
}

/** @param {Element} element */
function isDisabled(element) {
  const control = controlOf(element);
  const disables = (/** @type {Element} */ part) =>
    is(part, 'button:disabled, input:disabled, select:disabled, textarea:disabled, option:disabled, [aria-disabled="true"]');
  return lineage(control).some(disables);
}

/**
 * Enough to recognise an element by, in an error.
 * @param {Element} element
 */
function describe(element) {
  const attributes = ["id", "role", "aria-label", "class"].flatMap((name) => {
    const value = tidy(attribute(element, name)).slice(0, 40);
    return value ? [` ${name}='${value}'`] : [];
  });
  const text = element instanceof HTMLElement && element !== document.documentElement ? tidy(element.innerText) : "";
  return `<${element.localName}${attributes.slice(0, 3).join("")}> ${text.slice(0, 80)}`.trim().toWellFormed();
}
