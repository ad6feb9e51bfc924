// The first snapshot of a document, a repeat, and a repeat after a small change; tokens and memory.

import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

import { drawChart } from "../chart.mjs";
import { timed } from "../processes.mjs";
import { createStage } from "../stage.mjs";
import { Samples, interleave, printTable } from "../tables.mjs";

/** @typedef {import("../processes.mjs").Result} Result */
/** @typedef {{name: string, tab: import("../stage.mjs").Tab, snapshot: () => Promise<Result>}} Contender */

const RIVALS = ["Playwright", "Puppeteer", "agent-browser", "chromiumoxide"];
const CHANGE = `{
  const shown = [...document.links].filter((link) => link.checkVisibility() && link.innerText.trim());
  shown[shown.length >> 1].textContent = "Changed by the benchmark";
}`;

/** @param {import("../tables.mjs").Plan & {chart?: string}} plan */
export async function snapshots({ pages, rounds, chart }) {
  const stage = await createStage();
  const [floor, ours, playwright] = [
    await stage.withAxref(),
    await stage.withAxref(),
    await stage.withPlaywright(),
  ];
  const oxide = await stage.withRustRival("chromiumoxide");
  /** @type {Contender[]} */
  const contenders = [
    { name: "floor", tab: floor.tab, snapshot: () => floor.ask("floor") },
    {
      name: "axref",
      tab: ours.tab,
      snapshot: async () => ({
        ...(await ours.ask("snapshot")),
        text: (await ours.ask("text")).text,
      }),
    },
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
    for (const { name, tab, snapshot } of interleave(contenders, rounds)) {
      await tab.load(page.url);
      const first = await snapshot();
      if (name === "axref") samples.add([page.name, "tracking"], (await ours.ask("warm")).ms);
      const repeat = await snapshot();
      await tab.evaluate(CHANGE);
      const changed = await snapshot();
      if (changed.text?.includes("Changed by the benchmark") === false)
        throw new Error(`${name} missed the change on ${page.name}`);
      for (const [kind, result] of Object.entries({ first, repeat, changed }))
        samples.add([page.name, name, kind], result.ms);
      if (first.text && Number.isNaN(samples.median(page.name, name, "tokens")))
        samples.add([page.name, name, "tokens"], countTokens(first.text));
      for (const part of /** @type {const} */ (["decode", "build", "render"]))
        samples.add([page.name, part], first[part]);
      if (name === "axref") await ours.ask("forget");
      await tab.load("about:blank");
    }
  }

  const names = contenders.map(({ name }) => name);
  const best = (/** @type {string} */ page, /** @type {string} */ kind) =>
    Math.min(...RIVALS.map((name) => samples.median(page, name, kind)).filter(Boolean));
  const cells = (/** @type {string} */ page, /** @type {string} */ kind) => [
    page,
    ...names.map((name) => samples.cell(page, name, kind)),
  ];
  const all = pages.map(({ name }) => name);
  printTable(
    "First snapshot of a document, in ms: median (p95)",
    ["Page", ...names, "axref / floor"],
    all.map((page) => [
      ...cells(page, "first"),
      samples.median(page, "axref", "first") / samples.median(page, "floor", "first"),
    ]),
  );
  for (const [kind = "", title = ""] of [
    ["repeat", "Repeat with no change"],
    ["changed", "Repeat after one link's text changed"],
  ]) {
    const rows = all.map((page) => [
      ...cells(page, kind),
      best(page, kind) / samples.median(page, "axref", kind),
    ]);
    printTable(`${title}, in ms: median (p95)`, ["Page", ...names, "fastest rival / axref"], rows);
  }
  printTable(
    "Where axref's first snapshot spends its time, in ms, and what tracking then takes in the background",
    ["Page", "Chrome", "decode", "build", "render", "ours, % of floor", "tracking"],
    all.map((page) => {
      const parts = ["decode", "build", "render"].map((part) => samples.median(page, part));
      const own = parts.reduce((sum, part) => sum + part);
      return [
        page,
        samples.median(page, "axref", "first") - own,
        ...parts,
        (100 * own) / samples.median(page, "floor", "first"),
        samples.median(page, "tracking"),
      ];
    }),
  );
  printTable(
    "Tokens of the default view (o200k)",
    ["Page", "axref", "Playwright", "agent-browser", "axref / Playwright", "axref / agent-browser"],
    all.map((page) => {
      const [own = 0, ...others] = ["axref", "Playwright", "agent-browser"].map((name) =>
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
  if (chart)
    drawChart(chart, all, ["axref", ...RIVALS], (page, name) =>
      samples.median(page, name, "changed"),
    );
  stage.stop();
}
