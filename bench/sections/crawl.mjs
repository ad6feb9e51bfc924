// A whole crawl, by three programs that each launch the same browser.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { atExit, browserProgram, peakMemory, root, scratch } from "../processes.mjs";
import { serveFiles } from "../site.mjs";
import { Samples, figure, interleave, printTable } from "../tables.mjs";

/** Debian's python3-doc puts it here. */
const MANUAL = "/usr/share/doc/python3/html";
const PAGES = 200;
const TABS = 4;
const POLL_MS = 20;
/** Chrome's tree for either is over 30 MB, which sets the peak of any client that asks for it. */
const GIANTS = ["contents.html", "genindex-all.html"];

/**
 * Links to pages from all over the manual, so that every crawler visits the same ones.
 * @param {string[]} leftOut
 */
function startPage(leftOut) {
  const files = readdirSync(MANUAL, { recursive: true, encoding: "utf8" });
  const all = files.filter((file) => file.endsWith(".html") && !leftOut.includes(file)).sort();
  const chosen = Array.from(
    { length: PAGES - 1 },
    (_, at) => all[Math.floor((at * all.length) / (PAGES - 1))],
  );
  return chosen.map((file) => `<p><a href="${file}">${file}</a>`).join("");
}

/**
 * @param {string[]} command
 * @param {string} folder
 */
async function measure([program = "", ...words], folder) {
  const start = performance.now();
  const child = spawn(program, words, {
    stdio: "ignore",
    env: { ...process.env, CHROME: browserProgram() },
  });
  atExit(() => child.kill());
  const ended = once(child, "exit").then(() => performance.now());
  let memory = 0;
  while (child.exitCode === null && child.signalCode === null) {
    memory = peakMemory(child.pid) || memory;
    await sleep(POLL_MS);
  }
  const saved = readdirSync(folder).map((file) => statSync(join(folder, file)).size);
  if (child.exitCode !== 0 || saved.length !== PAGES)
    throw new Error(`${program} ended with ${child.exitCode}, and saved ${saved.length} pages`);
  const megabytes = saved.reduce((sum, size) => sum + size) / 2 ** 20;
  return { speed: (PAGES * 1000) / ((await ended) - start), memory, megabytes };
}

/** @param {import("../tables.mjs").Plan} plan */
export async function crawl({ rounds }) {
  await compare("", [], rounds);
  await compare(", without its two largest indexes", GIANTS, rounds);
}

/**
 * @param {string} remark
 * @param {string[]} leftOut
 * @param {number} rounds
 */
async function compare(remark, leftOut, rounds) {
  const url = `${await serveFiles(new Map([[`${MANUAL}/`, startPage(leftOut)]]))}${MANUAL}/`;
  const limits = [`${TABS}`, `${PAGES}`];
  const ours = [
    join(root, "target/release/examples/crawl"),
    `--tabs=${TABS}`,
    `--max-pages=${PAGES}`,
  ];
  /** @type {{name: string, command: (folder: string) => string[]}[]} */
  const contenders = [
    { name: "axref", command: (folder) => [...ours, url, folder] },
    {
      name: "Playwright",
      command: (folder) => [
        process.execPath,
        join(root, "bench/crawl_playwright.mjs"),
        url,
        folder,
        ...limits,
      ],
    },
    {
      name: "chromiumoxide",
      command: (folder) => [
        join(root, "bench/rivals/target/release/crawl"),
        url,
        folder,
        ...limits,
      ],
    },
  ];
  const samples = new Samples();
  for (const { name, command } of interleave(contenders, rounds)) {
    const folder = mkdtempSync(join(scratch, "crawl-"));
    for (const [kind, value] of Object.entries(await measure(command(folder), folder)))
      samples.add([name, kind], value);
    rmSync(folder, { recursive: true });
  }
  printTable(
    `Crawling ${PAGES} pages of the Python manual${remark}; ${TABS} tabs, medians`,
    ["Crawler", "Pages a second (least to most)", "Own peak memory, MB", "Saved, MB"],
    contenders.map(({ name }) => {
      const [least, median, most] = [0, 0.5, 1].map((share) =>
        figure(samples.quantile([name, "speed"], share)),
      );
      const others = ["memory", "megabytes"].map((kind) => figure(samples.median(name, kind)));
      return [name, `${median} (${least} to ${most})`, ...others];
    }),
  );
}
