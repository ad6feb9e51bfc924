// How the first snapshot grows with the page, and with the distance to the browser.

import { once } from "node:events";
import { connect, createServer } from "node:net";

import { createStage } from "../stage.mjs";
import { Samples, interleave, printTable } from "../tables.mjs";

const DELAY_MS = 50;

/** @param {number} port */
async function startRelay(port) {
  const relay = createServer({ noDelay: true }, (client) => {
    const browser = connect({ port, host: "127.0.0.1", noDelay: true });
    client.on("error", () => {}).pipe(browser);
    browser
      .on("error", () => {})
      .on("data", (chunk) => setTimeout(() => client.write(chunk), DELAY_MS));
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (relay.address()).port}`;
}

/** @param {import("../tables.mjs").Plan} plan */
export async function scale({ pages, rounds }) {
  const stage = await createStage();
  const [near, far] = [
    await stage.withAxref(),
    await stage.withAxref(await startRelay(stage.port)),
  ];
  const samples = new Samples();
  for (const { name, url } of pages) {
    for (const worker of interleave([near, far], Math.min(rounds, 3))) {
      await worker.tab.load(url);
      samples.add([name, worker === near ? "near" : "far"], (await worker.ask("snapshot")).ms);
      await worker.ask("forget");
    }
  }
  const rows = pages.map(({ name }) => {
    const [direct, relayed] = [samples.median(name, "near"), samples.median(name, "far")];
    return [name, direct, relayed, Math.round((relayed - direct) / DELAY_MS)];
  });
  printTable(
    `First snapshot through a relay that adds ${DELAY_MS} ms, median ms`,
    ["Page", "direct", "relayed", "round trips implied"],
    rows,
  );

  const growth = [];
  const largest = pages.at(-1);
  for (const times of largest ? [1, 3, 10] : []) {
    const worker = await stage.withAxref();
    await worker.tab.load(largest?.url ?? "");
    await worker.tab.evaluate(
      `document.body.innerHTML = document.body.innerHTML.repeat(${times}); document.body.offsetHeight`,
    );
    const [{ ms }, memory] = [await worker.ask("snapshot"), worker.peakMemory()];
    growth.push([`${times} x`, ms, ms / times, memory, memory / times]);
    worker.stop();
    await worker.tab.load("about:blank");
  }
  printTable(
    `First snapshot of ${largest?.name}, repeated within one page (one run each)`,
    ["Size", "ms", "ms per copy", "peak MB", "MB per copy"],
    growth,
  );
  stage.stop();
}
