// Reads and writes an origin's local storage and IndexedDB, in Playwright's format. `storage/mod.rs`
// sends this function by itself, so it can import nothing.

/**
 * @typedef {object} Store
 * @property {string} name
 * @property {boolean} autoIncrement
 * @property {string} [keyPath]
 * @property {string[]} [keyPathArray]
 * @property {Record<string, any>[]} records
 * @property {(IDBIndexParameters & {name: string, keyPath?: string, keyPathArray?: string[]})[]} indexes
 */
/** @typedef {{name: string, version: number, stores: Store[]}} Database */
/** @typedef {{localStorage: {name: string, value: string, escaped?: string}[], indexedDB?: Database[]}} Stored */

/**
 * Gives what it read, and each database that failed with why. Null on a page of another origin.
 * @param {string} origin
 * @param {Stored | {readsDatabases: boolean | null}} task what to write, or what to read
 */
export async function accessStorage(origin, task) {
  class Refusal extends Error {}
  /** More is a cache and no login, and would fill a reply of the protocol. */
  const MAX_USUAL_BYTES = 32 << 20;
  /** A JSON parser refuses much more. */
  const MAX_DEPTH = 100;
  const CONSTANTS = { undefined, null: null, NaN, Infinity, "-Infinity": -Infinity, "-0": -0 };
  const ARRAYS = {
    i8: Int8Array,
    ui8: Uint8Array,
    ui8c: Uint8ClampedArray,
    i16: Int16Array,
    ui16: Uint16Array,
    i32: Int32Array,
    ui32: Uint32Array,
    f32: Float32Array,
    f64: Float64Array,
    bi64: BigInt64Array,
    bui64: BigUint64Array,
  };

  const toBase64 = (/** @type {Uint8Array} */ bytes) =>
    btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const toBuffer = (/** @type {string} */ text) =>
    Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer;

  /**
   * Whether JSON holds it as it is.
   * @param {any} value
   * @param {Set<object>} seen
   * @returns {boolean}
   */
  function isPlain(value, seen = new Set()) {
    if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
    if (typeof value === "string") return value.isWellFormed();
    if (value === null || typeof value === "boolean") return true;
    if (!(Array.isArray(value) || isRecord(value)) || seen.has(value)) return false;
    seen.add(value);
    const members = Array.isArray(value) ? [...value] : Object.values(value);
    return members.every((member) => isPlain(member, seen));
  }

  /** @param {any} value */
  function isRecord(value) {
    return typeof value === "object" && Object.getPrototypeOf(value) === Object.prototype;
  }

  /**
   * Playwright's forms, and `map`, `set`, `blob` and `escaped` for what it would drop.
   * @param {any} value
   * @param {Map<object, number>} ids
   * @returns {Promise<unknown>}
   */
  async function encode(value, ids) {
    const constant = Object.entries(CONSTANTS).find(([, known]) => Object.is(known, value));
    if (constant) return { v: constant[0] };
    if (typeof value === "bigint") return { bi: `${value}` };
    if (typeof value === "string" && !value.isWellFormed())
      return { escaped: JSON.stringify(value) };
    if (typeof value !== "object") return value;
    if (value instanceof Date) return { d: value.toJSON() };
    if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
    if (value instanceof Error) return { e: { n: value.name, m: value.message, s: value.stack } };
    if (value instanceof ArrayBuffer) return { ab: { b: toBase64(new Uint8Array(value)) } };
    const kind = Object.entries(ARRAYS).find(([, type]) => value instanceof type)?.[0];
    if (kind) {
      const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
      return { ta: { b: toBase64(bytes), k: kind } };
    }
    if (value instanceof Blob) {
      const { type, name, lastModified } = /** @type {File} */ (value);
      const b = toBase64(new Uint8Array(await value.arrayBuffer()));
      return { blob: { b, type, name, lastModified } };
    }
    if (ids.has(value)) return { ref: ids.get(value) };
    const id = ids.size + 1;
    ids.set(value, id);
    const each = async (/** @type {Iterable<unknown>} */ members) => {
      const encoded = [];
      for (const member of members) encoded.push(await encode(member, ids));
      return encoded;
    };
    if (Array.isArray(value)) return { a: await each(value), id };
    if (value instanceof Set) return { set: await each(value), id };
    if (value instanceof Map) return { map: await each(value), id };
    if (!isRecord(value))
      throw new Refusal(`holds a ${value.constructor.name}, which cannot be saved`);
    const members = await each(Object.values(value));
    return { o: Object.keys(value).map((k, at) => ({ k, v: members[at] })), id };
  }

  /**
   * @param {any} form
   * @param {Map<number, unknown>} known
   * @returns {any}
   */
  function decode(form, known) {
    if (typeof form !== "object" || form === null) return form;
    if ("v" in form) return CONSTANTS[/** @type {keyof CONSTANTS} */ (form.v)];
    if ("ref" in form) return known.get(form.ref);
    if ("escaped" in form) return JSON.parse(form.escaped);
    if ("bi" in form) return BigInt(form.bi);
    if ("d" in form) return new Date(form.d ?? NaN);
    if ("r" in form) return new RegExp(form.r.p, form.r.f);
    if ("e" in form) return Object.assign(new Error(form.e.m), { name: form.e.n, stack: form.e.s });
    if ("ab" in form) return toBuffer(form.ab.b);
    if ("ta" in form)
      return new ARRAYS[/** @type {keyof ARRAYS} */ (form.ta.k)](toBuffer(form.ta.b));
    if ("blob" in form) {
      const { b, name, ...options } = form.blob;
      return name === undefined
        ? new Blob([toBuffer(b)], options)
        : new File([toBuffer(b)], name, options);
    }
    /** @type {any} */
    const value = form.a ? [] : form.set ? new Set() : form.map ? new Map() : {};
    known.set(form.id, value);
    for (const member of form.a ?? []) value.push(decode(member, known));
    for (const member of form.set ?? []) value.add(decode(member, known));
    for (const pair of form.map ?? []) value.set(...decode(pair, known));
    for (const { k, v } of form.o ?? [])
      Object.defineProperty(value, k, {
        value: decode(v, known),
        enumerable: true,
        configurable: true,
      });
    return value;
  }

  /**
   * @param {IDBRequest} request
   * @returns {Promise<any>}
   */
  function resultOf(request) {
    return new Promise((resolve, reject) => {
      request.addEventListener("success", () => resolve(request.result));
      request.addEventListener("error", () => reject(request.error));
      request.addEventListener("blocked", () =>
        reject(new Refusal("is open in a tab; leave the site, and load the state again")),
      );
    });
  }

  /** @param {string | string[] | null} path */
  function describePath(path) {
    return Array.isArray(path) ? { keyPathArray: path } : { keyPath: path ?? undefined };
  }

  /**
   * @param {string} field
   * @param {unknown} value
   */
  async function describeValue(field, value) {
    return isPlain(value)
      ? { [field]: value }
      : { [`${field}Encoded`]: await encode(value, new Map()) };
  }

  /** @param {IDBObjectStore} store */
  async function readStore(store) {
    const indexes = Array.from(store.indexNames, (name) => {
      const { keyPath, multiEntry, unique } = store.index(name);
      return { name, ...describePath(keyPath), multiEntry, unique };
    });
    const [keys, values] = await Promise.all([
      resultOf(store.getAllKeys()),
      resultOf(store.getAll()),
    ]);
    const records = [];
    for (const [at, value] of values.entries()) {
      const key = store.keyPath === null ? await describeValue("key", keys[at]) : {};
      records.push({ ...key, ...(await describeValue("value", value)) });
    }
    const { name, autoIncrement, keyPath } = store;
    return { name, autoIncrement, ...describePath(keyPath), records, indexes };
  }

  /** @param {string} name */
  async function readDatabase(name) {
    /** @type {IDBDatabase} */
    const database = await resultOf(indexedDB.open(name));
    try {
      const stores = [];
      for (const store of database.objectStoreNames)
        stores.push(await readStore(database.transaction(store).objectStore(store)));
      return { name, version: database.version, stores };
    } finally {
      database.close();
    }
  }

  /** @param {Database} saved */
  async function writeDatabase({ name, version, stores }) {
    await resultOf(indexedDB.deleteDatabase(name));
    const opening = indexedDB.open(name, version);
    const valueOf = (/** @type {Record<string, any>} */ record, /** @type {string} */ field) =>
      field in record ? record[field] : decode(record[`${field}Encoded`], new Map());
    opening.addEventListener("upgradeneeded", () => {
      for (const { name, autoIncrement, keyPath, keyPathArray, indexes, records } of stores) {
        const store = opening.result.createObjectStore(name, {
          autoIncrement,
          keyPath: keyPathArray ?? keyPath,
        });
        for (const index of indexes)
          store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
        for (const record of records) store.add(valueOf(record, "value"), valueOf(record, "key"));
      }
    });
    (await resultOf(opening)).close();
  }

  /**
   * @param {unknown} value
   * @returns {boolean}
   */
  function isDeeperThan(value, levels = MAX_DEPTH) {
    if (typeof value !== "object" || value === null) return false;
    return levels === 0 || Object.values(value).some((member) => isDeeperThan(member, levels - 1));
  }

  /** @type {{database: string, cause: string}[]} */
  const failures = [];
  /**
   * @param {string} database
   * @param {() => Promise<void>} work
   */
  async function attempt(database, work) {
    try {
      await work();
    } catch (error) {
      const cause = error instanceof Refusal ? error.message : "is damaged, too large or blocked";
      failures.push({ database, cause });
    }
  }

  if (origin !== location.origin) return null;
  if ("localStorage" in task) {
    localStorage.clear();
    for (const item of task.localStorage) {
      const [name, value] = item.escaped ? JSON.parse(item.escaped) : [item.name, item.value];
      localStorage.setItem(name, value);
    }
    for (const saved of task.indexedDB ?? []) await attempt(saved.name, () => writeDatabase(saved));
    return { stored: "", failures };
  }

  const names = Object.keys(localStorage).sort();
  const items = names.map((name) => {
    const value = localStorage.getItem(name) ?? "";
    const isExact = name.isWellFormed() && value.isWellFormed();
    return { name, value, escaped: isExact ? undefined : JSON.stringify([name, value]) };
  });
  const listed = task.readsDatabases === false ? [] : await indexedDB.databases();
  /** @type {any} */
  const usage = listed.length && !task.readsDatabases && (await navigator.storage?.estimate());
  /** @type {unknown[]} */
  const databases = [];
  for (const { name = "" } of listed) {
    await attempt(name, async () => {
      if (usage?.usageDetails?.indexedDB > MAX_USUAL_BYTES)
        throw new Refusal("is among databases of over 32 MiB");
      const database = await readDatabase(name);
      if (isDeeperThan(database)) throw new Refusal("is nested too deeply");
      databases.push(database);
    });
  }
  // As text, because the protocol carries no deep value.
  const stored = JSON.stringify({ localStorage: items, indexedDB: databases }, (_, value) =>
    typeof value === "string" ? value.toWellFormed() : value,
  );
  return { stored, failures };
}
