// Each everyday call: through MCP and the shell against Playwright MCP, and in Rust against Playwright's library.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { PLAYWRIGHT_MCP, startServer } from "../mcp.mjs";
import { atExit, axref, run, scratch, startBrowser, timed } from "../processes.mjs";
import { serveFiles } from "../site.mjs";
import { THINKING_MS, createStage } from "../stage.mjs";
import { Samples, figure, printTable } from "../tables.mjs";

/** @typedef {{url: string, turn: number, word: string}} Turn */
/** @typedef {(turn: Turn) => [tool: string, values: Record<string, unknown>, ...shell: string[]]} Tool */
/** @typedef {(page: import("playwright-core").Page, turn: Turn) => Promise<unknown>} Method */

const WORDS = ["amber", "birch", "cedar"];
const PANEL = `<div style="position: fixed; top: 0; right: 0; z-index: 99999; background: white" oninput="said.textContent++">
  <button id="press" onclick="said.textContent++">Benchmark step</button> <output id="said">0</output>
  <input id="note" aria-label="Note"> <input id="tick" type="checkbox" aria-label="Tick"> <input id="file" type="file">
  <select id="pick" aria-label="Pick"><option>none${WORDS.map((word) => `<option>${word}`).join("")}</select>
  <p id="card" draggable="true">Card</p>
  <p id="tray" ondragover="event.preventDefault()" ondrop="event.preventDefault(); said.textContent++">Tray</p>
</div><script>console.log("ready")</script>`;
const FILE = join(scratch, "notes.txt");

/** @type {Record<string, Tool>} */
// prettier-ignore
const TOOLS = {
  navigate: ({ url, turn }) => ["navigate", { url: `${url}?${turn}` }, "navigate", `${url}?${turn}`],
  snapshot: () => ["snapshot", {}, "snapshot"],
  find: () => ["find", { text: "Benchmark" }, "find", "Benchmark"],
  click: () => ["click", { target: "#press" }, "click", "#press"],
  hover: ({ turn }) => ["hover", { target: turn % 2 ? "#card" : "#tray" }, "hover", turn % 2 ? "#card" : "#tray"],
  type: ({ word }) => ["type", { target: "#note", text: word }, "fill", "#note", word],
  "type slowly": ({ word }) => ["type", { target: "#note", text: word, slowly: true }, "fill", "#note", word, "--slowly"],
  press_key: () => ["press_key", { key: "a" }, "press", "a"],
  fill_form({ word, turn }) {
    const fields = [
      { target: "#note", name: "Note", type: "textbox", value: word },
      { target: "#tick", name: "Tick", type: "checkbox", value: `${turn % 2 === 0}` },
    ];
    return ["fill_form", { fields }, "fill-form", ...fields.map((field) => JSON.stringify(field))];
  },
  select_option: ({ word }) => ["select_option", { target: "#pick", values: [word] }, "select", "#pick", word],
  drag: () => ["drag", { startTarget: "#card", endTarget: "#tray" }, "drag", "#card", "#tray"],
  drop: () => ["drop", { target: "#tray", paths: [FILE] }, "drop", "#tray", FILE],
  evaluate: () => ["evaluate", { function: "() => document.title" }, "eval", "() => document.title"],
  wait_for: () => ["wait_for", { text: "Benchmark step" }, "wait-for", "--text", "Benchmark step"],
  take_screenshot: () => ["take_screenshot", {}, "screenshot", "page.png"],
  resize: ({ turn }) => ["resize", { width: 1200 + turn, height: 700 }, "resize", `${1200 + turn}`, "700"],
  tabs: () => ["tabs", { action: "list" }, "tabs"],
  console_messages: () => ["console_messages", {}, "console"],
  network_requests: () => ["network_requests", {}, "requests"],
  mouse_click_xy: () => ["mouse_click_xy", { x: 1, y: 1 }, "mouse-click-xy", "1", "1"],
  cookie_set: ({ word }) => ["cookie_set", { name: "tree", value: word }, "cookie-set", "tree", word],
  localstorage_set: ({ word }) => ["localstorage_set", { key: "tree", value: word }, "localstorage-set", "tree", word],
  storage_state: () => ["storage_state", {}, "storage-state", "state.json"],
  route: ({ turn }) => ["route", { pattern: `**/none-${turn}`, body: "{}" }, "route", `**/none-${turn}`, "--body", "{}"],
  navigate_back: () => ["navigate_back", {}, "back"],
};

/** `tests/examples/bench.rs` has each one's twin. @type {Record<string, Method>} */
const METHODS = {
  goto: (page, { url, turn }) => page.goto(`${url}?${turn}`),
  click: (page) => page.click("#press"),
  hover: (page, { turn }) => page.hover(turn % 2 ? "#card" : "#tray"),
  fill: (page, { word }) => page.fill("#note", word),
  type_text: (page, { word }) => page.locator("#note").pressSequentially(word),
  press: (page) => page.keyboard.press("a"),
  check: (page, { turn }) => page.setChecked("#tick", turn % 2 === 0),
  select: (page, { word }) => page.selectOption("#pick", word),
  drag: (page) => page.dragAndDrop("#card", "#tray"),
  upload: (page) => page.setInputFiles("#file", FILE),
  evaluate: (page) => page.evaluate("document.title"),
  inner_text: (page) => page.innerText("#said"),
  is_visible: (page) => page.isVisible("#said"),
  count: (page) => page.locator("a").count(),
  content: (page) => page.content(),
  screenshot: (page) => page.screenshot(),
};

/**
 * Each contender makes a call several times in a row, as the page then stands.
 * @template Call
 * @param {Record<string, Call>} calls
 * @param {Record<string, (name: string, call: Call, turn: Turn) => Promise<{ms: number}>>} contenders
 * @param {{name: string, url: string}[]} pages
 * @param {number} turns
 */
async function measure(calls, contenders, pages, turns) {
  const samples = new Samples();
  for (const { name: page, url } of pages) {
    for (const [name, call] of Object.entries(calls)) {
      for (const [who, make] of Object.entries(contenders)) {
        for (let turn = 0; turn < turns; turn++) {
          await sleep(THINKING_MS / 3);
          const word = WORDS[turn % WORDS.length] ?? "";
          samples.add([name, page, who], (await make(name, call, { url, turn, word })).ms);
        }
      }
    }
  }
  const [rival = "", ...ours] = Object.keys(contenders);
  const cells = (/** @type {string} */ name, /** @type {string} */ page) => {
    const [other = NaN, ...own] = [rival, ...ours].map((who) => samples.median(name, page, who));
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
  const caps = "--caps=vision,storage,network";
  const theirs = await startServer([...PLAYWRIGHT_MCP, "--timeout-settle=0", caps], first);
  const ours = await startServer([axref, "mcp", "--max-reply-chars=0", caps], second);
  const session = `--session=calls-${process.pid}`;
  atExit(() => execFileSync(axref, ["close", session], { stdio: "ignore" }));
  await run(axref, ["open", session, "--cdp", third]);
  /** @type {(server: typeof ours) => (name: string, call: Tool, turn: Turn) => Promise<{ms: number}>} */
  const over = (server) => (_, call, turn) => {
    const [tool, values] = call(turn);
    return timed(() => server.call(tool, values));
  };
  const contenders = {
    "Playwright MCP": over(theirs),
    MCP: over(ours),
    /** @type {ReturnType<typeof over>} */
    shell(_, call, turn) {
      const [, , ...words] = call(turn);
      return timed(() => run(axref, [...words, session]));
    },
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
  const ends = all.filter((_, at) => at === 0 || at === all.length - 1);
  const pathOf = (/** @type {string} */ path) => `${path}.panel.html`;
  const origin = await serveFiles(
    new Map(ends.map(({ path }) => [pathOf(path), readFileSync(path, "utf8") + PANEL])),
  );
  const pages = ends.map(({ name, path }) => ({ name, url: origin + pathOf(path) }));
  await timeTools(pages, rounds + 2);
  await timeMethods(pages, rounds + 2);
}
