// Runs the benchmark, and prints Markdown tables. `scripts/bench` builds what it needs first.

import { cpus, totalmem } from "node:os";
import { basename, extname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";

import { root } from "./processes.mjs";
import { actions } from "./sections/actions.mjs";
import { build } from "./sections/build.mjs";
import { calls } from "./sections/calls.mjs";
import { crawl } from "./sections/crawl.mjs";
import { hard } from "./sections/hard.mjs";
import { scale } from "./sections/scale.mjs";
import { mcp, shell } from "./sections/servers.mjs";
import { snapshots } from "./sections/snapshots.mjs";
import { tracking } from "./sections/tracking.mjs";
import { wire } from "./sections/wire.mjs";
import { serverPages } from "./servers.mjs";
import { serveFiles } from "./site.mjs";
import { createStage } from "./stage.mjs";

const SECTIONS = {
  snapshots,
  hard,
  tracking,
  scale,
  actions,
  calls,
  wire,
  mcp,
  shell,
  crawl,
  build,
};
const DEFAULT_SECTIONS = "snapshots,hard,tracking";
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "3" },
    only: { type: "string", default: DEFAULT_SECTIONS },
    chart: { type: "string" },
    live: { type: "string", multiple: true, default: [] },
  },
});
const chosen = (values.only === "all" ? Object.keys(SECTIONS).join() : values.only)
  .split(",")
  .map((name) => Object.entries(SECTIONS).find(([known]) => known === name.trim())?.[1]);
if (!positionals.length || chosen.includes(undefined) || !(Number(values.rounds) >= 1)) {
  console.error(
    `usage: scripts/bench [--servers] [--rounds N] [--only all|${Object.keys(SECTIONS).join()}] [--chart FILE] [--live PAGE.html]... PAGE.html... (smallest first)`,
  );
  process.exit(2);
}
const origin = await serveFiles();
const pageOf = (/** @type {string} */ file) => ({
  name: basename(file, extname(file)),
  path: resolve(file),
  url: origin + pathToFileURL(file).pathname,
});
const pages = positionals.map(pageOf);
const live = values.live
  .map(pageOf)
  .map((page) => ({ ...page, name: `${page.name}, live`, url: `${page.url}?live` }));
const own = (/** @type {string} */ name) => pageOf(join(root, `bench/pages/${name}.html`));
const apps = [...live, own("admin"), ...(await serverPages())];
const crowded = ["big-table", "long-form", "components"].map(own);

const stage = await createStage();
console.log(
  `${stage.version}, Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${values.rounds} rounds\n`,
);
stage.stop();
for (const section of chosen)
  await section?.({ pages, apps, crowded, rounds: Number(values.rounds), chart: values.chart });
process.exit(0);
