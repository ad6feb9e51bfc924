// Reports the changes that Chrome's accessibility events leave out.

/** Attributes that affect no descendant in a way that Chrome fails to announce. */
const LOCAL_ATTRIBUTE = /^(class|style|data-.*|href|title|alt|src|id|value|placeholder|tabindex|aria-(label|checked|pressed|current|value.*))$/;
const MAX_RECORDS = 5000;

/** @type {MutationRecord[]} */
let records = [];
let watching = false;
/** @type {WeakSet<Node>} */
let watchedRoots = new WeakSet();
/** @type {(Document | ShadowRoot)[]} */
let currentRoots = [document];
/** Hosts whose shadow roots were found late, and may have changed unseen. @type {Element[]} */
let lateHosts = [];
/** @type {Map<Element, string>} */
let fieldStates = new Map();
/** @type {Element | null} */
let focused = null;
let baseUrl = "";

const observer = new MutationObserver((batch) => {
  // Nobody may be reading any more, so the page must not pay for ever.
  if (records.length + batch.length > MAX_RECORDS) stopWatching();
  else records.push(...batch);
});

function stopWatching() {
  observer.disconnect();
  watching = false;
  watchedRoots = new WeakSet();
  records = [];
  lateHosts = [];
}

/** @param {ShadowRoot[]} shadowRoots */
function watchRoots(shadowRoots) {
  currentRoots = [document, ...shadowRoots];
  for (const root of watching ? currentRoots : []) {
    if (watchedRoots.has(root)) continue;
    watchedRoots.add(root);
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
    if (root instanceof ShadowRoot) lateHosts.push(root.host);
  }
}

/** @param {Element} element */
function stateOf(element) {
  const field = /** @type {HTMLInputElement} */ (element);
  const chosen = element instanceof HTMLSelectElement ? Array.from(element.selectedOptions, (option) => option.index) : "";
  const value = field.type === "password" ? field.value.length : field.value;
  return `${field.checked} ${field.indeterminate} ${field.validity?.valid} ${chosen} ${value}`;
}

/** @param {string} selector */
function queryRoots(selector) {
  return currentRoots.flatMap((root) => [...root.querySelectorAll(selector)]);
}

function findFocused() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement); ) element = inner;
  return element;
}

/** Starts afresh. Rust reads the whole tree after this. */
function restartWatching() {
  stopWatching();
  watching = true;
  watchRoots(currentRoots.filter((root) => root instanceof ShadowRoot));
  lateHosts = [];
  fieldStates = new Map(queryRoots("input, select, textarea").map((field) => [field, stateOf(field)]));
  focused = findFocused();
  baseUrl = document.baseURI.split("#")[0] ?? "";
}

/** What changed since the last call: nothing (null), some nodes, or too much to list. */
function takeChanges() {
  // Every relative link's address follows the base.
  if (!watching || baseUrl !== document.baseURI.split("#")[0]) return pack({ everything: true }, []);
  const batch = records.concat(observer.takeRecords());
  records = [];
  /** @type {Map<Node, "ancestor" | "node" | "subtree">} */
  const changed = new Map();
  const note = (/** @type {Node | null} */ node, /** @type {"ancestor" | "node" | "subtree"} */ extent) => {
    if (!node?.isConnected || node instanceof ShadowRoot) return;
    if (changed.get(node) !== "subtree" && (extent !== "ancestor" || !changed.has(node))) changed.set(node, extent);
    for (let parent = drawnParent(node); parent && !changed.has(parent); parent = drawnParent(parent)) {
      changed.set(parent, "ancestor");
    }
  };
  const noteBlockAround = (/** @type {Node | null} */ node) => {
    const isAbsent = (/** @type {Node} */ part) => !(part instanceof Element) || /^(inline|contents)$/.test(styleOf(part).display);
    while (node && isAbsent(node)) node = drawnParent(node);
    note(node, "subtree");
  };

  let added = 0;
  const removed = new Set(batch.flatMap((record) => [...record.removedNodes]));
  for (const { type, target, attributeName, addedNodes } of batch) {
    const inherited = type === "attributes" && !LOCAL_ATTRIBUTE.test(attributeName ?? "");
    note(target instanceof ShadowRoot ? target.host : target, inherited ? "subtree" : type === "childList" ? "ancestor" : "node");
    for (const node of addedNodes) {
      if (!node.isConnected) continue;
      if (node instanceof Element && node.checkVisibility()) added += 1 + node.getElementsByTagName("*").length;
      // While it was out of the document, nothing was watching it.
      if (removed.has(node)) noteBlockAround(node);
    }
  }
  lateHosts.splice(0).forEach(noteBlockAround);

  const fields = batch.length || changed.size ? queryRoots("input, select, textarea") : [...fieldStates.keys()];
  const states = new Map(fields.map((field) => [field, stateOf(field)]));
  for (const [field, state] of states) if (fieldStates.get(field) !== state) note(field, "subtree");
  fieldStates = states;

  const nowFocused = findFocused();
  if (nowFocused !== focused) for (const element of [focused, nowFocused]) note(element, "node");
  focused = nowFocused;
  if (!changed.size) return null;

  for (const node of [...changed.keys()]) {
    if (node instanceof HTMLLabelElement) note(node.control, "node");
    if (node instanceof HTMLSelectElement) note(node, "subtree");
  }
  for (const element of queryRoots("[aria-labelledby]")) {
    if (element.ariaLabelledByElements?.some((label) => changed.has(label))) note(element, "node");
  }
  return changed.size > MAX_RECORDS ? pack({ everything: true }, []) : pack({ added, extents: [...changed.values()] }, changed.keys());
}
