// The main table: seven reads of a freshly loaded page, with no warm-up. Also tokens and memory.

import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

import { smallChange } from "../changes.mjs";
import { drawChart } from "../chart.mjs";
import { timed } from "../processes.mjs";
import { createStage } from "../stage.mjs";
import { Samples, figure, interleave, printTable } from "../tables.mjs";

/** @typedef {import("../processes.mjs").Result} Result */
/** @typedef {{name: string, tab: import("../stage.mjs").Tab, snapshot: () => Promise<Result>}} Contender */

const RIVALS = ["Playwright", "Puppeteer", "agent-browser", "chromiumoxide"];
/** These always read in full, so one read tells all. */
const PLAIN = ["axref, plain", "axref as a crate, plain"];
const PAUSE_MS = 1000;
const HEADINGS = ["first", "unchanged", "changed", "later, unchanged", "later, changed"];
const READS = {
  first: "First snapshot",
  second: "Second, unchanged, no pause",
  next: "The next three, each after a small change, no pause (mean)",
  unchanged: "After a pause, unchanged",
  changed: "After a pause and a small change",
};

/**
 * @param {Contender} contender
 * @param {import("../tables.mjs").Page} page
 */
async function readSevenTimes({ name, tab, snapshot }, { url, ready }) {
  const afterChange = async (/** @type {number} */ number) => {
    await tab.evaluate(smallChange(number));
    const { ms, text } = await snapshot();
    // A rival may leave the element out by design.
    if (name.startsWith("axref") && !text?.includes(`Changed ${number}`))
      throw new Error(`${name} missed a change on ${url}`);
    return ms;
  };
  await tab.load(url, ready);
  const first = await snapshot();
  if (PLAIN.includes(name)) {
    await tab.load("about:blank");
    return { first, times: { first: first.ms } };
  }
  const second = (await snapshot()).ms;
  const next = ((await afterChange(1)) + (await afterChange(2)) + (await afterChange(3))) / 3;
  await sleep(PAUSE_MS);
  const unchanged = (await snapshot()).ms;
  const changed = await afterChange(4);
  await tab.load("about:blank");
  return { first, times: { first: first.ms, second, next, unchanged, changed } };
}

/** @param {import("../tables.mjs").Plan & {chart?: string}} plan */
export async function snapshots({ pages: documents, apps, rounds, chart }) {
  const pages = [...documents, ...apps];
  const stage = await createStage();
  const [floor, ours, playwright] = [
    await stage.withAxref(),
    await stage.withAxref(),
    await stage.withPlaywright(),
  ];
  const oxide = await stage.withRustRival("chromiumoxide");
  /** @type {Contender[]} */
  const contenders = [
    { name: "bare tree", tab: floor.tab, snapshot: () => floor.ask("floor") },
    { name: "axref", ...(await stage.withAxrefMcp()) },
    {
      name: "axref as a crate",
      tab: ours.tab,
      snapshot: async () => ({
        ...(await ours.ask("snapshot")),
        text: (await ours.ask("text")).text,
      }),
    },
    { name: "axref, plain", ...(await stage.withAxrefMcp("plain")) },
    { name: "axref as a crate, plain", tab: ours.tab, snapshot: () => ours.ask("plain") },
    {
      name: "Playwright",
      tab: playwright.tab,
      snapshot: () => timed(() => playwright.page.ariaSnapshot({ mode: "ai" })),
    },
    { name: "Puppeteer", ...(await stage.withPuppeteer()) },
    { name: "agent-browser", ...(await stage.withAgentBrowser()) },
    {
      name: "chromiumoxide",
      tab: oxide.tab,
      snapshot: () => oxide.ask("snapshot").catch(() => ({ ms: NaN })),
    },
  ];
  const samples = new Samples();
  for (const page of pages) {
    for (const contender of interleave(contenders, rounds)) {
      const { name } = contender;
      const { first, times } = await readSevenTimes(contender, page);
      await ours.ask("forget");
      for (const [kind, ms] of Object.entries(times)) samples.add([page.name, name, kind], ms);
      if (first.text && Number.isNaN(samples.median(page.name, name, "tokens")))
        samples.add([page.name, name, "tokens"], countTokens(first.text));
      for (const part of /** @type {const} */ (["decode", "build", "render"]))
        if (name === "axref as a crate") samples.add([page.name, part], first[part]);
    }
  }

  const names = contenders.map(({ name }) => name).filter((name) => !PLAIN.includes(name));
  const best = (/** @type {string} */ page, /** @type {string} */ kind) =>
    Math.min(...RIVALS.map((name) => samples.median(page, name, kind)).filter(Boolean));
  const all = pages.map(({ name }) => name);
  const reads = Object.entries(READS);
  const speedOf = (/** @type {string} */ name) =>
    reads.map(([kind, title]) => ({
      title,
      ratios: all.map((page) => best(page, kind) / samples.median(page, name, kind)),
    }));
  for (const [name = "", how] of [
    ["axref", "Through `axref mcp`"],
    ["axref as a crate", "As a crate"],
  ]) {
    const rows = all.map((page, at) => {
      const floor = samples.median(page, "bare tree", "first");
      const firsts = [name, `${name}, plain`].map((who) => samples.median(page, who, "first"));
      const overFloor = firsts.map((ms) => `${figure(ms / floor)} (${figure(ms)})`);
      return [page, floor, ...overFloor, ...speedOf(name).map(({ ratios }) => ratios[at] ?? NaN)];
    });
    const header = ["Page", "bare tree, ms", "first / bare (ms)", "plain / bare (ms)", ...HEADINGS];
    printTable(
      `${how}: first reads against the bare tree, and speed against the fastest rival's`,
      header,
      rows,
    );
  }
  for (const [kind, title] of reads) {
    const rows = all.map((page) => [page, ...names.map((name) => samples.cell(page, name, kind))]);
    printTable(`${title}, in ms: median (p95)`, ["Page", ...names], rows);
  }
  printTable(
    "Where the crate's first snapshot spends its time, in ms",
    ["Page", "Chrome and our script", "decode", "build", "render"],
    all.map((page) => {
      const parts = ["decode", "build", "render"].map((part) => samples.median(page, part));
      const own = parts.reduce((sum, part) => sum + part);
      return [page, samples.median(page, "axref as a crate", "first") - own, ...parts];
    }),
  );
  printTable(
    "Tokens of the default view (o200k)",
    ["Page", "axref", "Playwright", "agent-browser", "axref / Playwright", "axref / agent-browser"],
    all.map((page) => {
      const [own = 0, ...others] = ["axref as a crate", "Playwright", "agent-browser"].map((name) =>
        samples.median(page, name, "tokens"),
      );
      return [page, own, ...others, ...others.map((other) => own / other)];
    }),
  );
  printTable(
    "Peak memory over all pages, in MB",
    ["axref", "chromiumoxide"],
    [[ours.peakMemory(), oxide.peakMemory()]],
  );
  if (chart) drawChart(chart, all, speedOf("axref"));
  stage.stop();
}
