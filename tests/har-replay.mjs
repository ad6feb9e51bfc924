// Has Playwright load a page from a HAR alone, and prints the title that it comes to have.
// Usage: node tests/har-replay.mjs BROWSER HAR URL

import { chromium } from "playwright-core";

const [executablePath, har, url] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage();
await page.routeFromHAR(har, { notFound: "abort" });
await page.goto(url);
await page.waitForFunction("document.title");
console.log(await page.title());
await browser.close();
