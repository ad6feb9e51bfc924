// Each everyday call: through MCP and the shell against Playwright MCP, and in Rust against Playwright's library.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { FILE, METHODS, PANEL, STATE, TOOLS, WORDS } from "../call_list.mjs";
import { PLAYWRIGHT_MCP, startServer } from "../mcp.mjs";
import { atExit, axref, run, startBrowser, timed } from "../processes.mjs";
import { serveFiles } from "../site.mjs";
import { THINKING_MS, createStage } from "../stage.mjs";
import { Samples, figure, printTable } from "../tables.mjs";

/** @import { Method, Tool, Turn } from "../call_list.mjs" */

const FRAME_MS = 1000 / 60;

/**
 * Each contender makes a call several times in a row, as the page then stands.
 * @template Call
 * @param {Record<string, Call>} calls
 * @param {Record<string, (name: string, call: Call, turn: Turn) => Promise<{ms: number} | null>>} contenders null for a call that one lacks
 * @param {{name: string, url: string}[]} pages
 * @param {number} turns
 */
async function measure(calls, contenders, pages, turns) {
  const samples = new Samples();
  for (const { name: page, url } of pages) {
    for (const [name, call] of Object.entries(calls)) {
      for (const [who, make] of Object.entries(contenders)) {
        for (let turn = 0; turn < turns; turn++) {
          // A call that ends with a frame would otherwise have the next begin just after one, every time.
          await sleep(THINKING_MS / 3 + (FRAME_MS * turn) / turns);
          const word = WORDS[turn % WORDS.length] ?? "";
          samples.add([name, page, who], (await make(name, call, { url, turn, word }))?.ms);
        }
      }
    }
  }
  const [rival = "", ...ours] = Object.keys(contenders);
  const cells = (/** @type {string} */ name, /** @type {string} */ page) => {
    const [other = NaN, ...own] = [rival, ...ours].map((who) => samples.median(name, page, who));
    if (Number.isNaN(other)) return ["", ...own];
    return [other, ...own.map((ms) => `${figure(ms)} (${figure(other / ms)} x)`)];
  };
  return {
    header: ["Call", ...pages.flatMap(({ name }) => [`${name}: ${rival}`, ...ours])],
    rows: Object.keys(calls).map((name) => [name, ...pages.flatMap((it) => cells(name, it.name))]),
  };
}

/** @param {{name: string, url: string}[]} pages @param {number} turns */
async function timeTools(pages, turns) {
  const browsers = [await startBrowser(), await startBrowser(), await startBrowser()];
  const [first = "", second = "", third = ""] = browsers.map(({ endpoint }) => endpoint);
  const caps = "--caps=vision,storage,network,pdf,testing,devtools,config";
  const theirs = await startServer([...PLAYWRIGHT_MCP, "--timeout-settle=0", caps], first);
  const ours = await startServer([axref, "mcp", "--max-reply-chars=0", `${caps},extra`], second);
  const session = `--session=calls-${process.pid}`;
  atExit(() => execFileSync(axref, ["close", session], { stdio: "ignore" }));
  await run(axref, ["open", session, "--cdp", third]);
  const theirTools = (await theirs.client.listTools()).tools.map(({ name }) => name);
  /** @type {(send: (...call: ReturnType<Tool>[number]) => Promise<string>) => (name: string, calls: Tool, turn: Turn) => Promise<{ms: number}>} */
  const over = (send) => async (name, calls, turn) => {
    let ms = 0;
    for (const call of calls(turn)) {
      const took = await timed(() => send(...call));
      if (name.split(" ").includes(call[0])) ms += took.ms;
    }
    return { ms };
  };
  const contenders = {
    /** @type {(...given: Parameters<ReturnType<typeof over>>) => Promise<{ms: number} | null>} */
    async "Playwright MCP"(name, calls, turn) {
      const hasAll = calls(turn).every(([tool]) => theirTools.includes(`browser_${tool}`));
      return hasAll ? over(theirs.call)(name, calls, turn) : null;
    },
    MCP: over(ours.call),
    shell: over((_tool, _values, ...words) => run(axref, [...words, session])),
  };
  const { header, rows } = await measure(TOOLS, contenders, pages, turns);
  printTable("Each tool, median ms (how many times faster)", header, rows);
  await Promise.all([theirs.client.close(), ours.client.close(), run(axref, ["close", session])]);
  browsers.forEach((browser) => browser.stop());
}

/** @param {{name: string, url: string}[]} pages @param {number} turns */
async function timeMethods(pages, turns) {
  const stage = await createStage();
  const [ours, theirs] = [await stage.withAxref(), await stage.withPlaywright()];
  await ours.ask("follow");
  /** @type {Parameters<typeof measure<Method>>[1]} */
  const contenders = {
    async Playwright(_, call, turn) {
      await theirs.tab.show();
      return timed(async () => void (await call(theirs.page, turn)));
    },
    async axref(call, _, turn) {
      await ours.tab.show();
      return ours.ask("call", { call, file: FILE, ...turn });
    },
  };
  const { header, rows } = await measure(METHODS, contenders, pages, turns);
  printTable("Each call of the library, median ms (how many times faster)", header, rows);
  stage.stop();
}

/** @param {import("../tables.mjs").Plan} plan */
export async function calls({ pages: all, rounds }) {
  writeFileSync(FILE, "notes");
  writeFileSync(STATE, JSON.stringify({ cookies: [], origins: [] }));
  const ends = all.filter((_, at) => at === 0 || at === all.length - 1);
  const pathOf = (/** @type {string} */ path) => `${path}.panel.html`;
  const origin = await serveFiles(
    new Map(ends.map(({ path }) => [pathOf(path), readFileSync(path, "utf8") + PANEL])),
  );
  const pages = ends.map(({ name, path }) => ({ name, url: origin + pathOf(path) }));
  await timeTools(pages, rounds + 2);
  await timeMethods(pages, rounds + 2);
}
