// The MCP server against Playwright MCP, and the shell against agent-browser.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

import { PLAYWRIGHT_MCP, startServer } from "../mcp.mjs";
import {
  atExit,
  axref,
  peakMemory,
  root,
  run,
  scratch,
  startBrowser,
  timed,
} from "../processes.mjs";
import { THINKING_MS, createStage } from "../stage.mjs";
import { Samples, interleave, printTable } from "../tables.mjs";

/** @typedef {[tool: string, values: Record<string, unknown>, line?: RegExp]} Step */

/** Long enough for a session to have read ahead on the largest page. */
const IDLE_MS = 3000;

/**
 * Half a game of chess, and half a search of a real page.
 * @param {string} origin
 * @returns {Step[]}
 */
function task(origin) {
  const square = (/** @type {string} */ name) =>
    /** @type {Step} */ (["click", {}, new RegExp(`button "${name}"`)]);
  const search = /(textbox|searchbox) "/;
  return [
    ["navigate", { url: `${origin}/chess` }],
    ["snapshot", {}],
    ...["New game", "e2", "e4", "e7", "e5", "g1", "f3"].map(square),
    ["evaluate", { function: "() => board.dataset.turn" }],
    ["navigate", { url: `${origin}/page` }],
    ["snapshot", {}],
    ["click", {}, search],
    ["type", { text: "first words" }, search],
    ["press_key", { key: "Control+a" }],
    ["type", { text: "other words" }, search],
    ["press_key", { key: "Tab" }],
    ["hover", {}, /heading "/],
    ["click", {}, /heading "/],
    ["evaluate", { function: "() => document.title" }],
  ];
}

/**
 * @param {string[]} command
 * @param {Step[]} steps
 * @param {number} pause
 */
async function play(command, steps, pause) {
  const [browser, cwd] = [await startBrowser(), mkdtempSync(join(scratch, "work-"))];
  // A browser is busy for its first moments.
  await sleep(1500);
  const { client, call, pid } = await startServer(command, browser.endpoint, cwd);
  let [ms, replies, files, snapshot] = [0, "", "", ""];
  for (const [tool, values, line] of steps) {
    const target =
      line &&
      snapshot
        .split("\n")
        .find((one) => line.test(one) && one.includes("[ref="))
        ?.match(/\[ref=(\w+)/)?.[1];
    if (pause) await sleep(pause);
    const start = performance.now();
    const text = await call(tool, { ...values, target });
    ms += performance.now() - start;
    const linked = Array.from(text.matchAll(/\]\(([^)]+\.yml)\)/g), ([, file = ""]) =>
      resolve(cwd, file),
    ).filter(existsSync);
    replies += text;
    files += linked.map((file) => readFileSync(file, "utf8")).join("");
    if (tool === "snapshot") snapshot = text;
  }
  const result = {
    ms,
    tokens: countTokens(replies + files),
    sparing: countTokens(replies),
    list: countTokens(JSON.stringify(await client.listTools())),
    memory: peakMemory(pid),
  };
  await client.close();
  browser.stop();
  return result;
}

/** @param {import("../tables.mjs").Plan} plan */
export async function mcp({ pages, rounds }) {
  const page = pages[1] ?? pages[0];
  const files = { "/chess": join(root, "samples/chess.html"), "/page": page?.path };
  const site = createServer(({ url }, response) => {
    const file = Object.entries(files).find(([path]) => path === url)?.[1];
    response
      .writeHead(file ? 200 : 404, { "content-type": "text/html; charset=utf-8" })
      .end(file && readFileSync(file));
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  const steps = task(
    `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (site.address()).port}`,
  );
  const servers = Object.entries({
    axref: [axref, "mcp", "--max-reply-chars=0"],
    "Playwright MCP": PLAYWRIGHT_MCP,
    "Playwright MCP, settle 0": [...PLAYWRIGHT_MCP, "--timeout-settle=0"],
  });
  const samples = new Samples();
  for (const [name, command] of interleave(servers, Math.min(rounds, 3))) {
    for (const [measure, value] of Object.entries(await play(command, steps, 0)))
      samples.add([name, measure], value);
    samples.add([name, "paused"], (await play(command, steps, THINKING_MS)).ms);
  }
  const row = (/** @type {string} */ name) =>
    ["ms", "paused", "tokens", "sparing", "memory"].flatMap((measure) => [
      samples.median(name, measure),
      samples.median(name, measure) / samples.median("axref", measure),
    ]);
  printTable(
    `A ${steps.length}-step task over MCP, on the chess board and ${page?.name}, medians`,
    [
      "Server",
      "ms, no pause",
      "x axref",
      `ms, ${THINKING_MS} ms apart`,
      "x axref",
      "tokens",
      "x axref",
      "without linked files",
      "x axref",
      "peak MB",
      "x axref",
      "tokens of the tool list",
    ],
    servers.map(([name]) => [name, ...row(name), samples.median(name, "list")]),
  );
}

/** @param {import("../tables.mjs").Plan} plan */
export async function shell({ pages, rounds }) {
  const stage = await createStage();
  const [rival, tab, session] = [
    await stage.withAgentBrowser(),
    await stage.newTab(),
    `--session=bench-${process.pid}`,
  ];
  atExit(() => execFileSync(axref, ["close", session], { stdio: "ignore" }));
  await tab.load("about:blank");
  await run(axref, ["open", session, "--cdp", stage.endpoint]);
  const contenders = Object.entries({
    axref: () => timed(() => run(axref, ["snapshot", session])),
    "agent-browser": rival.snapshot,
  });
  const samples = new Samples();
  for (const page of pages) {
    await rival.tab.load(page.url);
    await run(axref, ["open", session, page.url]);
    await sleep(IDLE_MS);
    for (const [name, snapshot] of interleave(contenders, rounds))
      samples.add([page.name, name], (await snapshot()).ms);
  }
  const row = (/** @type {string} */ page) => [
    page,
    ...contenders.map(([name]) => samples.cell(page, name)),
    samples.median(page, "agent-browser") / samples.median(page, "axref"),
  ];
  printTable(
    "A shell snapshot of an unchanged page, in ms: median (p95)",
    ["Page", "axref", "agent-browser", "times faster"],
    pages.map(({ name }) => row(name)),
  );
  await run(axref, ["close", session]);
  stage.stop();
}
