// The client alone, against the other Rust clients.

import { createStage } from "../stage.mjs";
import { Samples, interleave, printTable } from "../tables.mjs";

const COUNTS = { sequential: 2000, pipelined: 10_000, events: 30_000 };

/** @param {import("../tables.mjs").Plan} plan */
export async function wire({ rounds }) {
  const stage = await createStage();
  const contenders = Object.entries({
    axref: await stage.withAxref(),
    chromiumoxide: await stage.withRustRival("chromiumoxide"),
    cdpkit: await stage.withRustRival("cdpkit"),
  });
  const samples = new Samples();
  for (const [name, worker] of interleave(contenders, rounds * 2)) {
    await worker.tab.load("about:blank");
    for (const [task, count] of Object.entries(COUNTS)) {
      samples.add(
        [name, task],
        await worker.ask(task, { count }).then(
          ({ ms }) => ms / count,
          () => NaN,
        ),
      );
    }
  }
  const rows = contenders.map(([name]) => [
    name,
    samples.median(name, "sequential") * 1000,
    ...["pipelined", "events"].map((task) => 1000 / samples.median(name, task)),
  ]);
  printTable(
    "The client alone, medians",
    ["Client", "round trip, µs", "pipelined commands/s", "events/s"],
    rows,
  );
  stage.stop();
}
