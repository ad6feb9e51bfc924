// Clicking and reading, against Playwright's library.

import { setTimeout as sleep } from "node:timers/promises";

import { timed } from "../processes.mjs";
import { THINKING_MS, createStage } from "../stage.mjs";
import { Samples, figure, interleave, printTable } from "../tables.mjs";

const STEPS = 20;
const ADD_BUTTON = `{
  const box = document.createElement("div");
  box.style = "position: fixed; top: 0; right: 0; z-index: 99999; background: white";
  box.innerHTML = "<button>Benchmark step</button><p>Step 0</p>";
  let step = 0;
  box.firstChild.onclick = () => (box.lastChild.textContent = "Step " + ++step);
  document.body.prepend(box);
}`;

/** @param {import("../tables.mjs").Plan} plan */
export async function actions({ pages: documents, crowded, rounds }) {
  const pages = [...documents, ...crowded];
  const stage = await createStage();
  const [ours, { tab, page: theirs }] = [await stage.withAxref(), await stage.withPlaywright()];
  let ref = "";
  const contenders = [
    {
      name: "axref",
      tab: ours.tab,
      click: () => ours.ask("click", { text: "Benchmark step" }),
      read: async () => ({ ...(await ours.ask("snapshot")), text: (await ours.ask("text")).text }),
    },
    {
      name: "Playwright",
      tab,
      click: () => timed(() => theirs.locator(`aria-ref=${ref}`).click()),
      read: () => timed(() => theirs.ariaSnapshot({ mode: "ai" })),
    },
  ];
  const samples = new Samples();
  for (const page of pages) {
    for (const { name, tab, click, read } of interleave(contenders, Math.ceil(rounds / 5))) {
      for (const pause of [THINKING_MS, 0]) {
        await tab.load(page.url);
        await tab.evaluate(ADD_BUTTON);
        if (name === "axref") await ours.ask("follow");
        let { ms: total, text } = await read();
        for (let step = 1; step <= STEPS; step++) {
          await sleep(pause);
          ref = text?.match(/"Benchmark step".*?\[ref=(\w+)/)?.[1] ?? "";
          const [clicked, seen] = [await click(), await read()];
          if (!seen.text?.includes(`Step ${step}`))
            throw new Error(`${name} missed step ${step} on ${page.name}`);
          [total, text] = [total + clicked.ms + seen.ms, seen.text];
          if (pause && step > STEPS / 2) {
            samples.add([page.name, name, "click"], clicked.ms);
            samples.add([page.name, name, "both"], clicked.ms + seen.ms);
          }
        }
        samples.add([page.name, name, `run ${pause}`], total);
        await ours.ask("forget");
      }
      await tab.load("about:blank");
    }
  }
  const compare = (/** @type {string} */ page, /** @type {string} */ kind) => {
    const [own, other] = [
      samples.median(page, "axref", kind),
      samples.median(page, "Playwright", kind),
    ];
    return `${figure(own)} / ${figure(other)} (${figure(other / own)} x)`;
  };
  printTable(
    "Acting and reading, median ms: axref / Playwright (how many times faster)",
    [
      "Page",
      "click",
      "click + snapshot",
      `${STEPS} steps, ${THINKING_MS} ms apart`,
      `${STEPS} steps, no pause`,
    ],
    pages.map(({ name }) => [
      name,
      ...["click", "both", `run ${THINKING_MS}`, "run 0"].map((kind) => compare(name, kind)),
    ]),
  );
  stage.stop();
}
