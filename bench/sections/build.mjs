// The CPU time of a clean release build of a small program.

import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { root, scratch } from "../processes.mjs";
import { printTable } from "../tables.mjs";

const PROGRAMS = {
  axref: [
    `axref-snapshot = { path = ${JSON.stringify(join(root, "snapshot"))} }`,
    `let browser = axref_snapshot::Browser::connect("9222").await?;
     let tab = browser.attach(browser.current_tab().await?.id()).await?;
     print!("{}", axref_snapshot::Snapshotter::new(tab).capture().await?);`,
  ],
  chromiumoxide: [
    'chromiumoxide = "=0.9.1"\nfutures = "0.3"',
    `let (browser, mut handler) = chromiumoxide::Browser::connect("http://127.0.0.1:9222").await?;
     tokio::spawn(async move { while futures::StreamExt::next(&mut handler).await.is_some() {} });
     let tree = chromiumoxide::cdp::browser_protocol::accessibility::GetFullAxTreeParams::default();
     print!("{}", browser.pages().await?[0].execute(tree).await?.nodes.len());`,
  ],
};

export async function build() {
  const results = Object.entries(PROGRAMS).map(([name, [dependencies, body]]) => {
    const cwd = join(scratch, `build-${name}`);
    mkdirSync(join(cwd, "src"), { recursive: true });
    const tokio = 'tokio = { version = "1", features = ["macros", "rt-multi-thread"] }';
    writeFileSync(
      join(cwd, "Cargo.toml"),
      `[package]\nname = "sample"\nedition = "2024"\n[dependencies]\n${dependencies}\n${tokio}\n`,
    );
    writeFileSync(
      join(cwd, "src/main.rs"),
      `#[tokio::main]\nasync fn main() -> Result<(), Box<dyn std::error::Error>> {\n${body}\nOk(())\n}\n`,
    );
    const script =
      "cargo fetch --quiet; TIMEFORMAT='cpu %U %S'; time cargo build --release --target-dir target";
    const { stderr, status } = spawnSync("bash", ["-c", script], { cwd, encoding: "utf8" });
    if (status !== 0) throw new Error(stderr);
    const [, user, system] = stderr.match(/cpu (\S+) (\S+)/) ?? [];
    return {
      name,
      seconds: Number(user) + Number(system),
      crates: stderr.match(/Compiling/g)?.length ?? 0,
    };
  });
  const slowest = results.at(-1)?.seconds ?? NaN;
  const rows = results.map(({ name, seconds, crates }) => [
    name,
    seconds,
    crates,
    seconds / slowest,
  ]);
  printTable(
    "A clean release build of a program that prints a snapshot",
    ["Library", "CPU seconds", "crates", "share"],
    rows,
  );
}
