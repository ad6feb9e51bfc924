// What it costs a busy page to be tracked.

import { setTimeout as sleep } from "node:timers/promises";

import { NEVER_STOP } from "../changes.mjs";
import { createStage } from "../stage.mjs";
import { Samples, interleave, printTable } from "../tables.mjs";

const WATCHED_MS = 1500;

/** @param {import("../tables.mjs").Plan} plan */
export async function tracking({ pages, rounds }) {
  const stage = await createStage();
  const { tab, ask } = await stage.withAxref();
  await tab.session.send("Performance.enable", { timeDomain: "threadTicks" });
  const busySeconds = async () => {
    const { metrics } = await tab.session.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "TaskDuration")?.value ?? NaN;
  };
  const samples = new Samples();
  for (const page of pages) {
    for (const state of interleave(["alone", "tracked"], Math.ceil(rounds / 2))) {
      await tab.load(page.url);
      if (state === "tracked") await ask("snapshot");
      await tab.evaluate(NEVER_STOP);
      const before = await busySeconds();
      await sleep(WATCHED_MS);
      samples.add([page.name, state], (((await busySeconds()) - before) * 1e5) / WATCHED_MS);
      await ask("forget");
      await tab.load("about:blank");
    }
  }
  printTable(
    "The main thread's CPU time while a link changes every 16 ms, in % of a core",
    ["Page", "alone", "tracked", "tracked / alone"],
    pages.map(({ name }) => {
      const [alone, tracked] = [samples.median(name, "alone"), samples.median(name, "tracked")];
      return [name, alone, tracked, tracked / alone];
    }),
  );
  stage.stop();
}
