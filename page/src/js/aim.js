// Chooses a point at which an element really is hit.

/** @typedef {{problem: string, detail?: string}} Problem */
/** @typedef {{x: number, y: number, width: number, height: number}} Point  in a viewport of that size */
/**
 * @typedef {object} Needs
 * @property {boolean} enabled
 * @property {boolean} still
 * @property {"pointer" | "keys" | "sight"} reach
 * @property {ScrollLogicalPosition | null} scroll
 */

const OPERABLE = "a[href], button, input, select, textarea, summary, label, iframe, [onclick], [role=button], [role=link], [role=checkbox], [role=radio], [role=switch], [role=tab], [role=option], [role^=menuitem]";
const MOVES = /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|offset[A-Z]|(max|min)?([wW]idth|[hH]eight))/;
/** An animation with less than this left is waited out, since a busy machine may draw no frame to compare. */
const WORTH_WAITING_MS = 4000;
const FRACTIONS = [0.5, 0.25, 0.75, 0.04, 0.96];

/** @type {WeakMap<Node, string>} */
const lastPlaces = new WeakMap();

/**
 * @param {Node} node
 * @returns {DOMRect[]}
 */
function boxesOf(node) {
  const range = new Range();
  const isDrawn = (/** @type {DOMRect} */ box) => box.width > 0 && box.height > 0;
  const own = node instanceof Element ? [...node.getClientRects()].filter(isDrawn) : [];
  range.selectNodeContents(node);
  const boxes = own.length ? own : [...range.getClientRects()].filter(isDrawn);
  return boxes.length && getComputedStyle(elementOf(node)).visibility === "visible" ? boxes : [];
}

/** @param {Node} node */
function placeOf(node) {
  const [box] = boxesOf(node);
  return box ? `${(box.left + box.right).toFixed(1)} ${(box.top + box.bottom).toFixed(1)}` : "";
}

/**
 * Notes where a node is, and waits for the page to be drawn once more.
 * @param {Node} node
 */
function awaitFrame(node) {
  lastPlaces.set(node, placeOf(node));
  return new Promise((resolve) => requestAnimationFrame(() => resolve(null)));
}

/**
 * Whether an animation that will end is carrying the element, though too slowly to see in one frame.
 * @param {Element} element
 */
function isCarried(element) {
  const chain = lineage(element);
  return [...new Set([document, rootOf(element)])].flatMap((root) => root.getAnimations()).some((animation) => {
    const effect = animation.effect;
    if (animation.playState !== "running" || animation.timeline !== document.timeline) return false;
    if (!(effect instanceof KeyframeEffect) || effect.pseudoElement || !effect.target || !chain.includes(effect.target)) return false;
    const [end, now] = [Number(effect.getComputedTiming().endTime), Number(animation.currentTime)];
    const moves = effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => MOVES.test(name)));
    return moves && Number.isFinite(end) && (now < 100 || end - now < WORTH_WAITING_MS);
  });
}

/**
 * The deepest element at a point that can be seen from where `target` stands.
 * @param {Element} target
 * @param {number} x
 * @param {number} y
 */
function hitAt(target, x, y) {
  const root = rootOf(target);
  let hit = root.elementFromPoint(x, y);
  for (let inner; hit && (inner = hit.shadowRoot?.elementFromPoint(x, y)) && inner !== hit && holds(hit, inner); ) hit = inner;
  // Slotted text is reported as its host, which then stands first in the list as well.
  const isHost = hit && root !== document && lineage(target).includes(hit) && hit !== target;
  return isHost ? (root.elementsFromPoint(x, y).find((element) => element !== hit) ?? hit) : hit;
}

/**
 * Whether a press on `hit` is a press on `target`.
 * @param {Element} target
 * @param {Element | null} hit
 */
function reaches(target, hit) {
  if (!hit) return false;
  // An icon that ignores the pointer is pressed through its button.
  const passesThrough = () => getComputedStyle(target).pointerEvents === "none" && target.parentElement?.closest("a[href], button") === hit;
  return holds(target, hit) || controlOf(hit) === target || passesThrough();
}

/**
 * A placeholder or floating label that is drawn over a field does not keep keys from it.
 * @param {DOMRect} field
 * @param {Element} cover
 */
function merelyDecorates(field, cover) {
  const { width, height } = cover.getBoundingClientRect();
  return width * height <= 3 * field.width * field.height && getComputedStyle(cover).position !== "fixed";
}

/**
 * @param {Element} target
 * @param {Element | null} hit
 * @returns {Problem}
 */
function obstacle(target, hit) {
  const around = lineage(target);
  const cover = lineage(hit).findLast((part) => !around.includes(part));
  if (cover) return { problem: "covered", detail: describe(cover) };
  const refuses = getComputedStyle(target).pointerEvents === "none" || around.some((part) => is(part, "[inert]"));
  return { problem: refuses ? "inert" : "outside" };
}

/**
 * @param {Node} surface
 * @param {Needs["reach"]} reach
 * @returns {Point | Problem}
 */
function findPoint(surface, reach) {
  const target = elementOf(surface);
  /** @type {Problem | undefined} */
  let problem;
  /** The controls inside it that the points have fallen on. @type {Map<Element, Point>} */
  const inner = new Map();
  const view = reach === "sight" ? clipAround(target) : new DOMRect(0, 0, innerWidth, innerHeight);
  for (const box of boxesOf(surface).slice(0, 8)) {
    const [left, top] = [Math.max(box.left, view.left), Math.max(box.top, view.top)];
    const [width, height] = [Math.min(box.right, view.right) - left, Math.min(box.bottom, view.bottom) - top];
    if (width < 1 || height < 1) continue;
    for (const down of FRACTIONS) {
      for (const across of FRACTIONS) {
        // Mouse events carry whole pixels, and the hit test must agree with them.
        const [x, y] = [Math.floor(left + width * across), Math.floor(top + height * down)];
        const point = { x, y, width: innerWidth, height: innerHeight };
        const hit = hitAt(target, x, y);
        if (reach === "sight" || (reach === "keys" && hit && merelyDecorates(box, hit))) return point;
        if (!reaches(target, hit)) {
          problem ??= obstacle(target, hit);
          continue;
        }
        // The middle of a card may be its delete button, but a tab's only link is the tab.
        const chain = lineage(hit);
        const isAnother = (/** @type {Element} */ part) =>
          is(part, OPERABLE) && controlOf(part) !== controlOf(target) && !(tidy(part.textContent) && tidy(part.textContent) === tidy(target.textContent) && is(target, "[role], li"));
        const other = chain.slice(0, Math.max(chain.indexOf(target), 0)).findLast(isAnother);
        if (!other) return point;
        if (!inner.has(other)) inner.set(other, point);
      }
    }
  }
  const [only, ...more] = inner.values();
  return more.length && reach === "pointer" ? { problem: "crowded" } : (only ?? problem ?? { problem: "outside" });
}

/**
 * What the scrolling boxes around an element leave of the viewport.
 * @param {Element} element
 */
function clipAround(element) {
  let [left, top, right, bottom] = [0, 0, innerWidth, innerHeight];
  for (const part of lineage(element)) {
    const style = getComputedStyle(part);
    if (part !== element && /auto|scroll/.test(style.overflow) && !is(part, "html, body")) {
      const box = part.getBoundingClientRect();
      [left, top, right, bottom] = [Math.max(left, box.left), Math.max(top, box.top), Math.min(right, box.right), Math.min(bottom, box.bottom)];
    }
    if (style.position === "fixed") break;
  }
  return new DOMRect(left, top, Math.max(right - left, 0), Math.max(bottom - top, 0));
}

/**
 * @param {Node} node
 * @param {Needs} needs
 * @returns {Point | Problem}
 */
function aim(node, { enabled, still, reach, scroll }) {
  const element = elementOf(node);
  if (!node.isConnected) return { problem: "gone" };
  if (element instanceof HTMLOptionElement && !element.checkVisibility()) return { problem: "option" };
  const labels = element instanceof HTMLInputElement ? [...(element.labels ?? [])] : [];
  const surfaces = [node, ...labels].filter((surface) => boxesOf(surface).length);
  if (!surfaces[0]) return { problem: "hidden" };
  if (enabled && isDisabled(element)) return { problem: "disabled" };
  if (still && (lastPlaces.get(node) !== placeOf(node) || isCarried(element))) return { problem: "moving" };
  const tryAll = () => {
    const results = surfaces.map((surface) => findPoint(surface, reach));
    return results.find((result) => !("problem" in result)) ?? results[0] ?? { problem: "hidden" };
  };
  const found = scroll ? { problem: "outside" } : tryAll();
  if (!("problem" in found) || found.problem !== "outside") return found;
  const boxed = lineage(elementOf(surfaces[0])).find((part) => part.getClientRects().length);
  boxed?.scrollIntoView({ block: scroll ?? "center", inline: scroll ?? "center", behavior: "instant" });
  const scrolled = tryAll();
  if (!("problem" in scrolled) || !surfaces[1]) return scrolled;
  // An input may be parked off screen for good, with its label in its place.
  elementOf(surfaces[1]).scrollIntoView({ block: scroll ?? "center", behavior: "instant" });
  return tryAll();
}

/**
 * Carries a point from a frame's document out into the document around it.
 * @param {HTMLElement} frame
 * @param {Point} inside
 */
function outOfFrame(frame, inside) {
  const turn = new DOMMatrix();
  for (const part of lineage(frame)) {
    const { transform, rotate, scale } = getComputedStyle(part);
    const turned = /^\S+$/.test(rotate) && rotate !== "none" ? `rotate(${rotate})` : "";
    const scaled = scale === "none" ? "" : `scale(${scale.split(" ").slice(0, 2).join()})`;
    turn.preMultiplySelf(new DOMMatrix(`${turned} ${scaled} ${transform === "none" ? "" : transform}`.trim()));
  }
  const [style, box] = [getComputedStyle(frame), frame.getBoundingClientRect()];
  const [left = 0, right = 0, top = 0, bottom = 0] = [style.paddingLeft, style.paddingRight, style.paddingTop, style.paddingBottom].map(parseFloat);
  const fromCentreX = frame.clientLeft + left + (inside.x / inside.width) * (frame.clientWidth - left - right) - frame.offsetWidth / 2;
  const fromCentreY = frame.clientTop + top + (inside.y / inside.height) * (frame.clientHeight - top - bottom) - frame.offsetHeight / 2;
  // What the matrices leave unexplained of the frame's size is CSS zoom.
  const zoom = box.width / (Math.abs(turn.a) * frame.offsetWidth + Math.abs(turn.c) * frame.offsetHeight);
  const x = box.x + box.width / 2 + zoom * (turn.a * fromCentreX + turn.c * fromCentreY);
  const y = box.y + box.height / 2 + zoom * (turn.b * fromCentreX + turn.d * fromCentreY);
  return { x, y };
}

/**
 * @param {Node} node the frame's owner
 * @param {Point} inside
 * @param {boolean} mustHit
 * @returns {Point | Problem}
 */
function throughFrame(node, inside, mustHit) {
  const frame = /** @type {HTMLElement} */ (node);
  const { x, y } = outOfFrame(frame, inside);
  if (!Number.isFinite(x + y)) return { problem: "hidden" };
  if (isCarried(frame)) return { problem: "moving" };
  const hit = hitAt(frame, x, y);
  return hit === frame || (hit && !mustHit) ? { x, y, width: innerWidth, height: innerHeight } : obstacle(frame, hit);
}

/**
 * Scrolls the nearest box that can move that way, and says whether there is one.
 * @param {Node} node
 * @param {number} left
 * @param {number} top
 */
function scrollNear(node, left, top) {
  const boxes = lineage(elementOf(node)).filter((part) => /auto|scroll/.test(getComputedStyle(part).overflow));
  const box = [...boxes, document.scrollingElement].find(
    (part) => part && ((top && part.scrollHeight > part.clientHeight) || (left && part.scrollWidth > part.clientWidth)),
  );
  const before = [box?.scrollLeft, box?.scrollTop].join();
  box?.scrollBy({ left, top, behavior: "instant" });
  return before !== [box?.scrollLeft, box?.scrollTop].join();
}
