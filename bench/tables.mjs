// Samples, their statistics, and Markdown tables.

/** @typedef {{name: string, url: string, path: string, ready?: string}} Page `ready` is true once an app has drawn itself */
/** @typedef {{pages: Page[], apps: Page[], crowded: Page[], rounds: number}} Plan */

export class Samples {
  /** @type {Map<string, number[]>} */
  #all = new Map();

  /**
   * @param {string[]} key
   * @param {number | undefined} value
   */
  add(key, value) {
    if (value !== undefined)
      this.#all.set(key.join(), [...(this.#all.get(key.join()) ?? []), value]);
  }

  /**
   * @param {string[]} key
   * @param {number} share
   */
  quantile(key, share) {
    const sorted = (this.#all.get(key.join()) ?? []).toSorted((a, b) => a - b);
    const place = (sorted.length - 1) * share;
    const [low = NaN, high = NaN] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
    return low + (high - low) * (place % 1);
  }

  /** @param {string[]} key */
  median(...key) {
    return this.quantile(key, 0.5);
  }

  /** @param {string[]} key */
  cell(...key) {
    return `${figure(this.median(...key))} (${figure(this.quantile(key, 0.95))})`;
  }
}

/** @param {number} value */
export function figure(value) {
  return Number.isNaN(value)
    ? "failed"
    : value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 2 : value < 100 ? 1 : 0 });
}

/**
 * @param {string} title
 * @param {string[]} header
 * @param {(string | number)[][]} rows
 */
export function printTable(title, header, rows) {
  const line = (/** @type {(string | number)[]} */ cells) =>
    `| ${cells.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |`;
  console.log(
    [
      `${title}\n`,
      line(header),
      line(header.map((_, column) => (column ? "--:" : "---"))),
      ...rows.map(line),
      "",
    ].join("\n"),
  );
}

/**
 * Each round starts with another contender, so that none always follows the same one.
 * @template T
 * @param {T[]} contenders
 * @param {number} rounds
 */
export function interleave(contenders, rounds) {
  const turn = (/** @type {number} */ by) => [...contenders.slice(by), ...contenders.slice(0, by)];
  return Array.from({ length: rounds }, (_, round) => turn(round % contenders.length)).flat();
}
