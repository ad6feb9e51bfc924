// One browser, a tab for each contender, and the means to set those tabs up.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";

import { startServer } from "./mcp.mjs";
import {
  atExit,
  axref,
  axrefWorker,
  rivalWorker,
  root,
  run,
  startBrowser,
  startWorker,
  timed,
} from "./processes.mjs";

/** @typedef {import("./processes.mjs").Result} Result */
/** @typedef {Awaited<ReturnType<typeof createStage>>} Stage */
/** @typedef {Awaited<ReturnType<Stage["newTab"]>>} Tab */

/** After the load event, so that nobody pays for the page's first paint. */
const SETTLE_MS = 250;
const APP_SETTLE_MS = 1000;
/** A fast model's time to answer, which is not counted. */
export const THINKING_MS = 300;
export const agentBrowser = join(
  root,
  `node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`,
);

export async function createStage() {
  const browser = await startBrowser();
  // The stage hand attaches to no tab by itself, and enables nothing.
  const hand = await puppeteer.connect({
    browserWSEndpoint: browser.socket,
    targetFilter: (target) => target.type() === "browser",
  });
  const top = await hand.target().createCDPSession();

  /** @param {string} id */
  async function adopt(id) {
    const { sessionId } = await top.send("Target.attachToTarget", { targetId: id, flatten: true });
    const session = /** @type {import("puppeteer-core").CDPSession} */ (
      top.connection()?.session(sessionId)
    );
    const evaluate = async (/** @type {string} */ expression) =>
      (
        await session.send("Runtime.evaluate", {
          expression,
          returnByValue: true,
          awaitPromise: true,
        })
      ).result.value;
    const show = () => top.send("Target.activateTarget", { targetId: id });
    /**
     * @param {string} url
     * @param {string} ready
     */
    async function load(url, ready = "true") {
      await show();
      await session.send("Page.navigate", { url });
      const isLoaded = `document.readyState === "complete" && ${ready}`;
      while (!(await evaluate(isLoaded).catch(() => false))) await sleep(20);
      if (url === "about:blank") return;
      await evaluate(
        "new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))",
      );
      await sleep(ready === "true" ? SETTLE_MS : APP_SETTLE_MS);
    }
    return { id, session, evaluate, load, show };
  }

  let count = 0;
  async function newTab() {
    const url = `data:text/html,tab-${++count}`;
    return { url, ...(await adopt((await top.send("Target.createTarget", { url })).targetId)) };
  }

  async function withAxref(endpoint = browser.endpoint) {
    const tab = await newTab();
    return { tab, ...startWorker(axrefWorker, [endpoint, tab.id]) };
  }

  /** The tab that somebody else has opened at `url`. @param {string} url */
  async function tabAt(url) {
    const { targetInfos } = await top.send("Target.getTargets");
    const id = targetInfos.find((target) => target.url === url)?.targetId ?? "";
    return { url, ...(await adopt(id)) };
  }

  async function withAxrefMcp(reader = "standard") {
    const url = `data:text/html,tab-${++count}`;
    const command = [axref, "mcp", "--reader", reader, "--max-reply-chars=0"];
    const { call } = await startServer(command, browser.endpoint);
    await call("tabs", { action: "new", url });
    return { tab: await tabAt(url), snapshot: () => timed(() => call("snapshot", {})) };
  }

  /** @param {"chromiumoxide" | "cdpkit"} name */
  async function withRustRival(name) {
    const tab = await newTab();
    return { tab, ...startWorker(rivalWorker, [name, browser.endpoint, tab.id]) };
  }

  async function withPlaywright() {
    const tab = await newTab();
    const pages = (await chromium.connectOverCDP(browser.endpoint))
      .contexts()
      .flatMap((context) => context.pages());
    return {
      tab,
      page: /** @type {import("playwright-core").Page} */ (
        pages.find((page) => page.url() === tab.url)
      ),
    };
  }

  async function withPuppeteer() {
    const tab = await newTab();
    const connected = await puppeteer.connect({
      browserWSEndpoint: browser.socket,
      defaultViewport: null,
    });
    const page = await (
      await connected.waitForTarget((target) => target.url() === tab.url)
    ).asPage();
    return {
      tab,
      snapshot: () => timed(async () => JSON.stringify(await page.accessibility.snapshot())),
    };
  }

  async function withAgentBrowser() {
    const [url, session] = [
      `data:text/html,tab-${++count}`,
      ["--session", `bench-${process.pid}-${browser.port}`],
    ];
    const command = (/** @type {string[]} */ ...words) =>
      run(agentBrowser, [...session, "--cdp", String(browser.port), ...words]);
    atExit(() =>
      execFileSync(agentBrowser, [...session, "close"], { stdio: "ignore", timeout: 10_000 }),
    );
    await command("tab", "new", url);
    return { tab: await tabAt(url), snapshot: () => timed(() => command("snapshot")) };
  }

  const version = (await top.send("Browser.getVersion")).product;
  return {
    ...browser,
    version,
    newTab,
    withAxref,
    withAxrefMcp,
    withRustRival,
    withPlaywright,
    withPuppeteer,
    withAgentBrowser,
  };
}
