// What Rust calls. It lives in an isolated world, and only Rust holds a handle to it.

/** Revealed content hides again by itself, should we never come back. */
const REVEAL_MS = 120_000;

/** @param {Document} ownDocument */
function createProbe(ownDocument) {
  /** The nodes that Rust already has backend ids for. @type {Map<Node, number>} */
  let keys = new Map();
  let lastKey = 0;
  let lastMarks = "";
  /** @type {Map<number, Element>} */
  let handed = new Map();

  const methods = {
    size: () => pack(document.getElementsByTagName("*").length, []),
    alive: () => null,
    restartWatching: () => (restartWatching(), null),
    takeChanges,

    /**
     * @param {boolean} afresh
     * @param {boolean} inRegion
     */
    scan(afresh, inRegion) {
      if (afresh) [keys, lastMarks] = [new Map(), ""];
      refreshEntries();
      const { marks, roots, count } = findMarks(inRegion ? lastRegion : null);
      lastRegion = null;
      if (!inRegion) watchRoots(roots);
      /** @type {Map<Node, number>} */
      const used = new Map();
      const keyOf = (/** @type {Node} */ node) => {
        const key = used.get(node) ?? keys.get(node) ?? ++lastKey;
        used.set(node, key);
        return key;
      };
      const listed = Array.from(marks, ([element, mark]) => {
        const decorates = mark.inline || !("scrollable" in mark);
        return { node: keyOf(element), ...mark, ...(decorates ? {} : surroundingsOf(element, keyOf)) };
      });
      const json = JSON.stringify(listed);
      const unseen = [...used].filter(([node]) => !keys.has(node));
      const closed = roots.filter((root) => !root.host.shadowRoot).length;
      const summary = { count, closed, lazy: lazyElements.length > 0, newKeys: unseen.map(([, key]) => key) };
      const result = json === lastMarks ? summary : { ...summary, marks: listed };
      [keys, lastMarks] = [used, json];
      return pack(result, unseen.map(([node]) => node));
    },

    /**
     * Takes nodes that only the debugger can find, and says whether they led to a new shadow root.
     * @param {[number, number][]} kinds the backend id of every listening element, and what it hears
     * @param {number[]} ids those of `nodes`
     * @param {Node[]} nodes
     */
    receive(kinds, ids, ...nodes) {
      let learnt = false;
      nodes.forEach((node, index) => {
        // One from another frame is kept too, because it may be moved here.
        if (node.ownerDocument === document) learnt = learnRoots(node) || learnt;
        if (node instanceof Element) handed.set(ids[index] ?? 0, node);
      });
      const known = handed;
      [handed, listeners] = [new Map(), new Map()];
      for (const [id, kind] of kinds) {
        const element = known.get(id);
        if (!element) continue;
        handed.set(id, element);
        listeners.set(element, kind);
      }
      return pack(learnt, []);
    },

    /** Has Chrome lay out skipped content, within the box that it has now so that nothing moves. */
    reveal() {
      const skipped = (/** @type {Element} */ element) => {
        const box = element.getBoundingClientRect();
        const inside = element.querySelector("*:not(script, style, template)");
        const onScreen = box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;
        return !reveals.has(element) && (!onScreen || inside?.checkVisibility({ contentVisibilityAuto: true }) === false);
      };
      // All are measured before any is changed, or each would cost a layout.
      const sizes = lazyElements.filter(skipped).map((element) => {
        const isNested = !element.checkVisibility({ contentVisibilityAuto: true });
        const { width, height } = isNested ? { width: "auto", height: "auto" } : styleOf(element);
        return { element, width, height };
      });
      for (const { element, width, height } of sizes) {
        const frame = { contentVisibility: "visible", width, height, overflow: "hidden", clipPath: "inset(0)", flexShrink: 0 };
        reveals.set(element, element.animate([frame, frame], REVEAL_MS));
      }
      return null;
    },

    conceal() {
      for (const animation of reveals.values()) animation.cancel();
      reveals.clear();
      return null;
    },

    /** @param {string} selector */
    select(selector) {
      try {
        const found = queryRoots(selector);
        return pack(found.length, found.slice(0, 1));
      } catch {
        return pack(null, []);
      }
    },

    /** @type {(lens: Lens, root?: Node) => unknown} */
    measure: (lens, root = document) => measure(root, lens),

    /** @param {Node} node */
    inspect: (node) =>
      pack({ connected: node.isConnected && node.ownerDocument === document, label: node instanceof Element ? labelOf(node) : "" }, []),
  };

  /** @type {(method: keyof typeof methods, ...values: any[]) => unknown} */
  return (method, ...values) => {
    // A frame's first, blank document hands its window on to the next one.
    if (document !== ownDocument) throw new Error("the document was replaced");
    return /** @type {(...values: any[]) => unknown} */ (methods[method])(...values);
  };
}
