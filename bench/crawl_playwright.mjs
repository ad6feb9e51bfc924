// The job of the `crawl` example, in Playwright: `node crawl_playwright.mjs URL FOLDER TABS MAX_PAGES`.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";

const [start = "", folder = "", tabs, maxPages] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: process.env.CHROME });
const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
const seen = new Set([start]);
const queue = [start];
/** @type {import("playwright-core").Page[]} */
const idle = [];
/** @type {Set<Promise<void>>} */
const visits = new Set();
let count = 0;

/** @param {string} url */
async function visit(url) {
  const page = idle.pop() ?? (await context.newPage());
  await page.goto(url);
  const tree = await page.ariaSnapshot();
  writeFileSync(join(folder, `${++count}.yaml`), tree);
  idle.push(page);
  for (const [, address = ""] of tree.matchAll(/\/url: "?([^\s"#]*)/g)) {
    const link = URL.parse(address, url)?.href ?? "";
    if (!link.startsWith(start) || !link.endsWith(".html") || seen.has(link)) continue;
    if (seen.size >= Number(maxPages)) break;
    seen.add(link);
    queue.push(link);
  }
}

while (queue.length || visits.size) {
  for (const url of queue.splice(0, Number(tabs) - visits.size)) {
    const visiting = visit(url).then(() => void visits.delete(visiting));
    visits.add(visiting);
  }
  await Promise.race(visits);
}
await browser.close();
