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

/**
 * Returns its origin. A path is that of a file, but for `/node_modules`, which is ours.
 * @param {Map<string, string>} pages HTML that no file holds, by path
 */
export async function serveFiles(pages = new Map()) {
  const site = createServer(async ({ url = "" }, response) => {
    const path = decodeURIComponent(new URL(url, "http://site").pathname);
    const type = TYPES.get(pages.has(path) ? ".html" : extname(path));
    const file = path.startsWith("/node_modules/") ? join(root, path) : path;
    const body = pages.get(path) ?? (type && (await readFile(file).catch(() => undefined)));
    response.writeHead(body ? 200 : 404, { "content-type": type ?? "text/plain" }).end(body);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (site.address()).port}`;
}
