// Serves the pages, with their style sheets and scripts, from one origin on the loopback.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

import { root } from "./processes.mjs";

const TYPES = new Map([
  [".html", "text/html; charset=utf-8"],
  [".css", "text/css"],
  [".js", "text/javascript"],
  [".svg", "image/svg+xml"],
  [".png", "image/png"],
]);

const ADVERT = `<!doctype html><title>Advertisement</title><h2>Winter sale</h2>
<p>Boots and coats at half the price. <a href="/sale">See the offers</a></p><button>Close</button>`;

/**
 * What a saved page lacks: a style sheet from another origin, a clock, and frames of two sites.
 * @param {string} host
 */
function liveParts(host) {
  const [near, far] = [host, host.replace("127.0.0.1", "localhost")].map((it) => `http://${it}`);
  const frames = [near, near, far, far].map((site) => `<iframe src="${site}/advert"></iframe>`);
  return `<link rel="stylesheet" href="${far}/node_modules/quill/dist/quill.snow.css">
<p id="axref-clock">0</p>${frames.join("")}
<script>{
  const clock = document.getElementById("axref-clock");
  setInterval(() => (clock.textContent = (performance.now() / 1000).toFixed(1) + " s"), 100);
}</script>`;
}

/**
 * Returns its origin. A path is that of a file, but for `/node_modules`, which is ours.
 * With `?live`, a page gets its live parts.
 * @param {Map<string, string>} pages HTML that no file holds, by path
 */
export async function serveFiles(pages = new Map()) {
  pages.set("/advert", ADVERT);
  const site = createServer(async ({ url = "", headers }, response) => {
    const path = decodeURIComponent(new URL(url, "http://site").pathname);
    const type = TYPES.get(pages.has(path) ? ".html" : extname(path));
    const file = path.startsWith("/node_modules/") ? join(root, path) : path;
    const body = pages.get(path) ?? (type && (await readFile(file).catch(() => undefined)));
    const whole = url.endsWith("?live") ? body + liveParts(headers.host ?? "") : body;
    response.writeHead(body ? 200 : 404, { "content-type": type ?? "text/plain" }).end(whole);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (site.address()).port}`;
}
