// Finds where two texts are drawn apart though Chrome's tree may not say so.
//
// Chrome drops a white-space node beside a comment, an inline block, a hidden or empty element, or
// other white space. It also drops a block whose role is `presentation`. A seam that it did keep
// is harmless to report, so only the plainest cases are left out.

import { styleOf } from "./dom.js";

/** @import { Entry, Leaf } from "./scan_cache.js" */

/** @typedef {"none" | "space" | "break"} Seam */

/** Chrome looks this deep into a neighbour for the text that makes a space matter. */
const MAX_PLAIN_DEPTH = 2;
/** A gap of this share of the line's height reads as a space. */
const GAP_SHARE = 0.12;
/** Our tree lets these flow with their text, whatever their box. */
const FLOWING_TAGS = /^(a|abbr|code|del|dfn|em|ins|mark|s|strong|sub|sup|time)$/;
const PART_TAGS = /^(li|dt|dd|tr|td|th|tbody|thead|tfoot|caption)$/;

/**
 * Whether a block is sure to have a node that ends a run of text.
 * @param {Entry | null} block
 */
function isPlainBlock(block) {
  if (!block) return true;
  let owner = block;
  // The parts of a list or table inherit its `presentation`.
  while (!owner.role && owner.parent && PART_TAGS.test(owner.tag)) owner = owner.parent;
  return owner.role !== "presentation" && owner.role !== "none" && !FLOWING_TAGS.test(block.tag);
}

/** @param {Leaf} leaf */
function isShown(leaf) {
  return styleOf(leaf.parent.element).visibility === "visible";
}

/**
 * What lies between two texts that have no white space between them.
 * @param {Leaf} before
 * @param {Leaf} after
 * @returns {Seam | undefined}
 */
function measureSeam(before, after) {
  if (!isShown(before) || !isShown(after)) return "space";
  const range = new Range();
  range.selectNode(before.node);
  const left = [...range.getClientRects()].at(-1);
  range.selectNode(after.node);
  const right = range.getClientRects()[0];
  if (!left || !right) return undefined;
  const sharesBox = before.parent.box === after.parent.box;
  if (right.top >= left.bottom - 1) return sharesBox ? undefined : "space";
  const gap = Math.max(right.left - left.right, left.left - right.right);
  if (gap > Math.min(left.height, right.height) * GAP_SHARE) return "space";
  return sharesBox || Math.abs(right.top - left.top) > 1 ? undefined : "none";
}

/** Is told of each node that is drawn, in order. */
export function createSeamFinder() {
  /** The latest text with something in it. @type {Leaf | null} */
  let last = null;
  /** The first white space after it. @type {Leaf | null} */
  let space = null;
  /** How many other nodes have come since `last`, and how many of them before `space`. */
  let passed = 0;
  let passedBeforeSpace = 0;
  /** What was found between the texts, or is still owed to a text that was hidden. @type {Seam | undefined} */
  let owed;
  let endsLine = false;
  let passedBlock = false;
  let passedWordBreak = false;

  /**
   * @param {Leaf} before
   * @param {Leaf} blank
   * @param {Leaf} after
   */
  function keepsSpace(before, blank, after) {
    const { box, depth } = blank.parent;
    const up = before.parent.depth - depth;
    const down = after.parent.depth - depth;
    const isAlone = passedBeforeSpace === 0 && passed === down && after.head !== "space";
    const isNear = up >= 0 && up <= MAX_PLAIN_DEPTH && down <= MAX_PLAIN_DEPTH;
    return isAlone && isNear && before.parent.box === box && after.parent.box === box;
  }

  /**
   * @param {Leaf} before
   * @param {Leaf} after
   * @param {boolean} isExposed
   * @returns {Seam | undefined}
   */
  function seamBetween(before, after, isExposed) {
    if (before.parent.block !== after.parent.block) {
      const isPlain = isPlainBlock(before.parent.block) && isPlainBlock(after.parent.block);
      return isPlain && isExposed && owed !== "break" ? undefined : "break";
    }
    if (owed === "break") return owed;
    // It had no text, and may be a floating picture in the middle of a sentence.
    if (passedBlock) return "space";
    if (endsLine || before.tail === "space") return undefined;
    if (owed) return owed;
    if (space) return isExposed && keepsSpace(before, space, after) ? undefined : "space";
    // In a name, Chrome puts a space for each `<wbr>`.
    if (passedWordBreak && after.head !== "space") return "none";
    const touchesWords = before.tail === "word" && after.head === "word";
    const isOneRun = before.parent === after.parent && passed === 0;
    return touchesWords && !isOneRun ? measureSeam(before, after) : undefined;
  }

  return {
    /** @param {Entry} entry */
    passElement(entry) {
      passed++;
      if (entry.tag === "br") endsLine = true;
      if (entry.tag === "wbr") passedWordBreak = true;
      if (entry.block === entry) passedBlock = true;
    },

    /**
     * An element whose own text is in no tree.
     * @param {boolean} isDrawn
     */
    passUnread(isDrawn) {
      passed++;
      if (isDrawn) owed ??= "space";
    },

    /**
     * Returns the seam before a text, if it must be reported.
     * @param {Leaf} leaf
     * @param {boolean} isPreformatted
     * @param {boolean} isExposed whether Chrome has it in its tree
     */
    passLeaf(leaf, isPreformatted, isExposed) {
      if (leaf.head === "none" || (leaf.isBlank && space)) {
        // Comments between two texts of one element do not part them.
        if (space || leaf.parent !== last?.parent) passed++;
        else passedBeforeSpace++;
        return undefined;
      }
      if (leaf.isBlank && isPreformatted) endsLine = true;
      if (leaf.isBlank) {
        space = leaf;
        passedBeforeSpace += passed;
        passed = 0;
        return undefined;
      }
      const seam = last ? seamBetween(last, leaf, isExposed) : undefined;
      owed = seam && !isShown(leaf) ? seam : undefined;
      last = leaf;
      space = null;
      passed = 0;
      passedBeforeSpace = 0;
      endsLine = false;
      passedBlock = false;
      passedWordBreak = false;
      return owed ? undefined : seam;
    },
  };
}
