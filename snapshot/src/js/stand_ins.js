// Works out roles, names and states where Chrome gives none: under `aria-hidden`.

import {
  ARIA_HIDDEN,
  attribute,
  collapseSpace,
  is,
  isField,
  localName,
  styleOf,
  visibleText,
} from "./dom.js";

/**
 * What Rust takes in place of a node of Chrome's.
 * @typedef {object} StandIn
 * @property {Node} node
 * @property {number} parent the index of the stand-in that holds it
 * @property {string} role as Chrome spells it
 * @property {string} [name]
 * @property {string} [value]
 * @property {string} [url]
 * @property {Record<string, string>} [properties] as Chrome names them
 */

const MAX_NAME_LENGTH = 1000;
const TAG_ROLES = new Map(
  `article:article aside:complementary blockquote:blockquote br:LineBreak button:button canvas:Canvas
  code:code dd:definition dialog:dialog dt:term fieldset:group figure:figure form:form h1:heading
  h2:heading h3:heading h4:heading h5:heading h6:heading hr:separator iframe:Iframe img:image
  li:listitem main:main meter:meter nav:navigation ol:list option:option p:paragraph
  progress:progressbar summary:button table:table td:cell textarea:textbox th:columnheader tr:row
  ul:list`
    .split(/\s+/)
    .map((pair) => /** @type {[string, string]} */ (pair.split(":"))),
);
const INPUT_ROLES = new Map(
  `button:button checkbox:checkbox color:ColorWell date:Date datetime-local:DateTime file:button
  image:button month:DateTime number:spinbutton radio:radio range:slider reset:button
  search:searchbox submit:button time:InputTime week:DateTime`
    .split(/\s+/)
    .map((pair) => /** @type {[string, string]} */ (pair.split(":"))),
);
const NAMED_BY_CONTENT =
  /^(button|cell|checkbox|columnheader|gridcell|heading|link|menuitem\w*|option|radio|rowheader|switch|tab|term|tooltip|treeitem)$/;

/** @param {Element} element */
function roleOf(element) {
  const given = attribute(element, "role")?.trim().toLowerCase().split(" ")[0];
  if (given && given !== "presentation" && given !== "none") return given;
  if (element instanceof HTMLInputElement) return INPUT_ROLES.get(element.type) ?? "textbox";
  if (element instanceof HTMLSelectElement)
    return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (is(element, "a[href]")) return "link";
  if (is(element, "section[aria-label], section[aria-labelledby]")) return "region";
  return (!given && TAG_ROLES.get(localName(element))) || "generic";
}

/** @param {Element} element */
function contentOf(element) {
  const textFor = (/** @type {Element} */ part) =>
    is(part, ARIA_HIDDEN)
      ? ""
      : (attribute(part, "aria-label") ?? attribute(part, "alt") ?? undefined);
  return visibleText(element, MAX_NAME_LENGTH, textFor);
}

/**
 * @param {Element} element
 * @param {string} role
 */
function nameOf(element, role) {
  if (role === "generic" && !is(element, "[aria-labelledby], [aria-label], [placeholder]"))
    return "";
  const field = /** @type {HTMLInputElement} */ (element);
  const labels = isField(element) ? [...(field.labels ?? [])] : [];
  const sources = [
    () => element.ariaLabelledByElements?.map((one) => contentOf(one) || one.textContent).join(" "),
    () => attribute(element, "aria-label"),
    () => labels.map(contentOf).join(" "),
    () => (is(element, "img, input[type=image]") ? attribute(element, "alt") : ""),
    () => (is(element, "[type=button], [type=submit], [type=reset]") ? field.value : ""),
    () => (element instanceof HTMLOptionElement ? element.label : ""),
    () => (NAMED_BY_CONTENT.test(role) ? contentOf(element) : ""),
    () => (role === "generic" ? "" : attribute(element, "title")),
    () => attribute(element, "placeholder"),
  ];
  for (const source of sources) {
    const name = collapseSpace(source() ?? "");
    if (name) return name;
  }
  return "";
}

/**
 * @param {Element} element
 * @param {string} role
 */
function valueOf(element, role) {
  if (element instanceof HTMLSelectElement)
    return role === "combobox" ? element.selectedOptions[0]?.label : undefined;
  if (!is(element, "input, textarea")) return attribute(element, "aria-valuenow") ?? undefined;
  const field = /** @type {HTMLInputElement} */ (element);
  if (field.type === "password") return field.value && "•";
  return /^(button|checkbox|radio|switch)$/.test(role) ? undefined : field.value;
}

/**
 * @param {Element} element
 * @param {string} role
 */
function propertiesOf(element, role) {
  /** @type {Record<string, string>} */
  const properties = {};
  for (const name of "checked disabled expanded level pressed selected valuemin valuemax".split(
    " ",
  )) {
    const value = attribute(element, `aria-${name}`);
    if (value) properties[name] = value;
  }
  const checked = element instanceof HTMLOptionElement ? "selected" : "checked";
  if (is(element, ":checked")) properties[checked] = "true";
  if (is(element, "[type=checkbox]:indeterminate")) properties.checked = "mixed";
  if (is(element, ":disabled")) properties.disabled = "true";
  if (is(element, "summary")) properties.expanded = String(is(element, "[open] > summary"));
  if (role === "heading") properties.level ??= localName(element).match(/\d/)?.[0] ?? "2";
  if (role === "slider") {
    properties.valuemin ??= attribute(element, "min") ?? "0";
    properties.valuemax ??= attribute(element, "max") ?? "100";
  }
  return properties;
}

/**
 * @param {Element} element
 * @param {number} parent
 * @returns {StandIn}
 */
export function standInForElement(element, parent) {
  const role = roleOf(element);
  const name = nameOf(element, role);
  if (role === "generic" && !name) return { node: element, parent, role };
  const url = element instanceof HTMLAnchorElement ? element.href : undefined;
  const value = valueOf(element, role);
  return { node: element, parent, role, name, value, url, properties: propertiesOf(element, role) };
}

/**
 * @param {Text} text
 * @param {Element} holder
 * @param {number} parent
 * @returns {StandIn | undefined}
 */
export function standInForText(text, holder, parent) {
  const isPreserved = styleOf(holder).getPropertyValue("white-space-collapse") !== "collapse";
  const name = isPreserved ? text.data : text.data.replace(/[ \t\n\r\f]+/g, " ");
  return isPreserved || name !== " " ? { node: text, parent, role: "StaticText", name } : undefined;
}
