// Finds elements for a locator, through open shadow roots.

/**
 * @param {Node} scope
 * @param {string} selector
 * @returns {Element[]}
 */
function queryDeep(scope, selector) {
  const start = scope instanceof Document ? scope : elementOf(scope);
  /** @type {ParentNode[]} */
  const roots = start instanceof Element && start.shadowRoot ? [start, start.shadowRoot] : [start];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) if (element.shadowRoot) roots.push(element.shadowRoot);
  }
  return roots.flatMap((root) => [...root.querySelectorAll(selector)]);
}

/** @param {Element} element */
function labelsOf(element) {
  const labels = "labels" in element && element.labels instanceof NodeList ? [...element.labels] : [];
  const ownText = (/** @type {Node} */ label) =>
    Array.from(label.childNodes, (child) => (child.contains(element) ? "" : child.textContent)).join("");
  return [attribute(element, "aria-label"), ...[...labels, ...(element.ariaLabelledByElements ?? [])].map(ownText)];
}

/**
 * @param {Node} scope
 * @param {"css" | "text" | "label" | "placeholder" | "testId"} by
 * @param {string} wanted
 * @param {boolean} exact
 */
function locate(scope, by, wanted, exact) {
  const [whole, part] = [tidy(wanted), tidy(wanted).toLowerCase()];
  const matches = (/** @type {string | null} */ text) => (exact ? tidy(text) === whole : tidy(text).toLowerCase().includes(part));
  if (by === "css") return queryDeep(scope, wanted);
  if (by === "testId") return queryDeep(scope, "[data-testid]").filter((element) => attribute(element, "data-testid") === wanted);
  const candidates = { text: "body *, :host *", label: "input, textarea, select, [aria-label], [aria-labelledby]", placeholder: "[placeholder]" };
  const textsOf = {
    text: (/** @type {Element} */ element) => [is(element, "input[type=submit], input[type=button]") ? attribute(element, "value") : element.textContent],
    label: labelsOf,
    placeholder: (/** @type {Element} */ element) => [attribute(element, "placeholder")],
  };
  // The innermost element with the text is the one meant, and only if a reader can see it.
  const found = queryDeep(scope, candidates[by]).filter((element) => textsOf[by](element).some(matches));
  if (by !== "text") return found;
  const isRead = (/** @type {Element} */ element) => !(element instanceof HTMLElement) || is(element, "input") || !element.children.length || matches(element.innerText);
  const seen = found.filter((element) => boxesOf(element).length && isRead(element));
  return seen.filter((element, index) => !element.contains(seen[index + 1] ?? null));
}
