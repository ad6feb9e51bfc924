// The processes that the benchmark starts. All of them end with it.

import { execFile, execFileSync, spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

/** @typedef {{ms: number, text?: string, source?: string, decode?: number, build?: number, render?: number}} Result */

export const root = fileURLToPath(new URL("..", import.meta.url));
export const scratch = mkdtempSync(join(tmpdir(), "axref-bench-"));
export const axref = join(root, "target/release/axref");
export const axrefWorker = join(root, "target/release/examples/bench");
export const rivalWorker = join(root, "bench/rivals/target/release/axref-bench-rivals");

/** @type {(() => void)[]} */
const cleanups = [() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 })];
process.on("exit", () => {
  for (const cleanup of cleanups.reverse()) {
    try {
      cleanup();
    } catch {
      // It had ended already.
    }
  }
});
process.on("SIGINT", () => process.exit(130)).on("SIGTERM", () => process.exit(143));

/** @param {() => void} cleanup */
export function atExit(cleanup) {
  cleanups.push(cleanup);
}

/** @param {() => Promise<string | void>} work */
export async function timed(work) {
  const start = performance.now();
  const text = await work();
  return { ms: performance.now() - start, text: text ?? undefined };
}

/**
 * @param {string} program
 * @param {string[]} words
 */
export async function run(program, words) {
  return (
    await promisify(execFile)(program, words, {
      cwd: scratch,
      maxBuffer: 1 << 30,
      timeout: 300_000,
    })
  ).stdout;
}

/**
 * The most memory that a process has held, in MB. It needs Linux.
 * @param {number | null | undefined} pid
 */
export function peakMemory(pid) {
  return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)?.[1]) / 1024;
}

/**
 * A Rust program that times its own tasks.
 * @param {string} program
 * @param {string[]} words
 */
export function startWorker(program, words) {
  const child = spawn(program, words, { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  atExit(() => child.kill());
  /** @type {(task: string, details?: object) => Promise<Result>} */
  const ask = async (task, details) => {
    child.stdin.write(`${JSON.stringify({ task, ...details })}\n`);
    const reply = JSON.parse((await lines.next()).value);
    if (reply.error) throw new Error(`${task}: ${reply.error}`);
    return reply;
  };
  return { ask, peakMemory: () => peakMemory(child.pid), stop: () => child.stdin.end() };
}

export function browserProgram() {
  const find = 'echo "${CHROME:-$(command -v chromium || command -v google-chrome)}"';
  return execFileSync("sh", ["-c", find], { encoding: "utf8" }).trim();
}

export async function startBrowser() {
  const profile = mkdtempSync(join(scratch, "profile-"));
  const flags = [
    ...[
      "--headless",
      "--remote-debugging-port=0",
      `--user-data-dir=${profile}`,
      "--window-size=1280,800",
      "--no-first-run",
    ],
    ...[
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-renderer-backgrounding",
    ],
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
  const child = spawn(browserProgram(), [...flags, "about:blank"], {
    stdio: "ignore",
    detached: true,
  });
  const stop = () => void process.kill(-Number(child.pid), "SIGKILL");
  atExit(stop);
  const file = join(profile, "DevToolsActivePort");
  for (
    let waits = 0;
    waits < 600 && !(existsSync(file) && readFileSync(file, "utf8").includes("\n"));
    waits++
  )
    await sleep(50);
  const [port, path] = readFileSync(file, "utf8").split("\n");
  return {
    port: Number(port),
    endpoint: `http://127.0.0.1:${port}`,
    socket: `ws://127.0.0.1:${port}${path}`,
    stop,
  };
}
