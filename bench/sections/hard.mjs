// The live tree's worst cases, partial views and the CBOR pipe, each against the bare tree.

import { NEVER_STOP } from "../changes.mjs";
import { axrefWorker, startWorker } from "../processes.mjs";
import { createStage } from "../stage.mjs";
import { Samples, figure, interleave, printTable } from "../tables.mjs";

const REPLACE_HALF = `{
  let budget = document.body.querySelectorAll("*").length / 2;
  for (const queue = [...document.body.children]; queue.length && budget > 10; ) {
    const element = queue.shift();
    const size = element.querySelectorAll("*").length + 1;
    if (size > budget) queue.unshift(...element.children);
    else if (!element.matches("script")) (element.replaceWith(element.cloneNode(true)), (budget -= size));
  }
  document.body.offsetHeight;
}`;
const MARK_SCOPE = `{
  const size = (element) => element.querySelectorAll("*").length;
  const parts = [...document.querySelectorAll("form, table, section, dl, ul")].filter((part) => part.checkVisibility() && size(part) < 300);
  parts.sort((a, b) => size(b) - size(a))[0].setAttribute("data-scope", "");
}`;
const CASES = ["half replaced", "never stops", "first viewport", "first scoped", "first, launched"];

/** @param {import("../tables.mjs").Plan} plan */
export async function hard({ pages, rounds }) {
  const stage = await createStage();
  const [floor, ours, launched] = [
    await stage.withAxref(),
    await stage.withAxref(),
    startWorker(axrefWorker, ["launch"]),
  ];
  const samples = new Samples();
  for (const { name: page, url } of pages) {
    for (const worker of interleave([floor, ours], Math.ceil(rounds / 2))) {
      const [name, task] = worker === floor ? ["floor", "floor"] : ["axref", "snapshot"];
      const measure = async (/** @type {string} */ kind, what = task) =>
        samples.add([page, name, kind], (await worker.ask(what, { text: "[data-scope]" })).ms);
      const afresh = async () => (await worker.ask("forget"), await worker.tab.load(url));
      await afresh();
      await measure("first");
      for (const [kind = "", script = ""] of [
        ["half replaced", REPLACE_HALF],
        ["never stops", NEVER_STOP],
      ]) {
        await worker.tab.evaluate(script);
        await measure(kind);
      }
      if (worker === ours) {
        for (const kind of ["viewport", "scoped"]) {
          await afresh();
          await worker.tab.evaluate(MARK_SCOPE);
          await measure(`first ${kind}`, kind);
        }
      }
      await worker.ask("forget");
      await worker.tab.load("about:blank");
      if (worker === ours) {
        await launched.ask("load", { text: url });
        await new Promise((settled) => setTimeout(settled, 400));
        samples.add([page, name, "first, launched"], (await launched.ask("snapshot")).ms);
        await launched.ask("forget");
      }
    }
  }
  const cell = (/** @type {string} */ page, /** @type {string} */ kind) => {
    const own = samples.median(page, "axref", kind);
    return `${figure(own / samples.median(page, "floor", kind.startsWith("first") ? "first" : kind))} (${figure(own)})`;
  };
  const rows = pages.map(({ name }) => [name, ...CASES.map((kind) => cell(name, kind))]);
  printTable(
    "axref as a multiple of the bare tree in the same situation (median ms)",
    ["Page", ...CASES],
    rows,
  );
  launched.stop();
  stage.stop();
}
