// Turns a script's result into what JSON can hold. `remote_value.rs` has this function sent along with
// the script, so it may run among the page's variables and can import nothing.

/**
 * @param {any} value
 * @param {object[]} around the objects that hold it
 * @returns {unknown}
 */
export function toJson(value, around = []) {
  const type = typeof value;
  if (type === "number") return value - value === 0 ? value : `${value}`;
  if (type === "bigint") {
    // The protocol carries one that stands alone.
    if (!around.length) return value;
    return Number.isSafeInteger(Number(value)) ? Number(value) : `${value}`;
  }
  if (type === "symbol") return value.toString();
  if (type === "function") return `[function ${value.name}]`;
  if (type !== "object" || value === null) return value;

  const refuse = (/** @type {string} */ what) => ({ axrefUnsendable: what });
  for (let at = 0; at < around.length; at++)
    if (around[at] === value) throw refuse("an object that holds itself");
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  const inner = (/** @type {unknown} */ part) => toJson(part, [...around, value]);
  const listOf = (/** @type {Iterable<unknown>} */ parts) => {
    const list = [];
    for (const part of parts) list[list.length] = inner(part);
    return list;
  };
  if (kind === "Array") return listOf(value);
  if (kind === "Window") return "[Window]";
  if (kind === "Date") return value.toJSON() ?? "Invalid Date";
  if (kind === "RegExp") return `${value}`;
  if (kind === "String" || kind === "Number" || kind === "Boolean") return inner(value.valueOf());
  if (kind === "ArrayBuffer") return listOf(new Uint8Array(value));
  if (kind !== "Object" && typeof value.nodeType === "number") {
    const id = value.getAttribute?.("id");
    return `<${value.localName ?? value.nodeName}${id ? ` id="${id}"` : ""}>`;
  }
  if (typeof value.toJSON === "function") {
    const own = value.toJSON();
    if (own !== value) return inner(own);
  }

  const members = Object.create(null);
  if (kind === "Map") {
    for (const [key] of value) if (typeof key !== "string") return listOf(value);
    for (const [key, member] of value) members[key] = inner(member);
    return members;
  }
  if (kind !== "Object" && value[Symbol.iterator]) return listOf(value);
  let isEmpty = kind !== "Error";
  if (kind === "Error") {
    members.name = inner(value.name);
    members.message = inner(value.message);
  }
  for (const key in value) {
    // The browser's own objects keep their data in inherited getters.
    const isOwn = Object.prototype.hasOwnProperty.call(value, key);
    if (!isOwn && (kind === "Object" || typeof value[key] === "function")) continue;
    members[key] = inner(value[key]);
    isEmpty = false;
  }
  const prototype = Object.getPrototypeOf(value);
  const isPlain = !prototype || !Object.getPrototypeOf(prototype);
  const isOpaque = isEmpty && !isPlain && kind !== "DOMStringMap" && kind !== "Storage";
  const name = isOpaque && (value.constructor?.name || kind);
  if (name && !around.length) throw refuse(`an instance of ${name} that shows none of its data`);
  if (name) return `[${name}]`;
  return members;
}
