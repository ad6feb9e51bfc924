//! The `sh` and `console` blocks, run in order for each page. Our own site, browser and model stand
//! in for `example.com`, port 9222 and a model's endpoint.

use axref_tests::{Chrome, Response, Site, assert_has, eventually};
use serde_json::json;
use tokio::process::Child;

use super::{Document, checkout, paste};
use crate::{Home, repository};

/// Lines that build or check the project cannot be run from inside its tests.
const RUN_BY_OTHER_CHECKS: [&str; 4] = ["cargo ", "cd ", "npm ", "scripts/"];
const CHECKS: [&str; 3] = [".ci/run", "scripts/check-release", "scripts/check-roll"];

struct Reader {
    home: Home,
    site: Site,
    browser: Child,
    port: String,
}

fn is_run_by_another_check(line: &str) -> bool {
    if !RUN_BY_OTHER_CHECKS.iter().any(|start| line.starts_with(start)) {
        return false;
    }
    // The benchmark's line is the one that made the published figures.
    let command = line.split(" #").next().unwrap().trim();
    let scripts = CHECKS.map(|path| std::fs::read_to_string(repository().join(path)).unwrap());
    let is_held = scripts.iter().any(|script| script.contains(command));
    assert!(is_held || command.starts_with("scripts/bench "), "no check runs `{command}`");
    true
}

impl Reader {
    /// Starts Chrome with the manual's own line.
    async fn start() -> Self {
        let home = checkout();
        let site = Site::start().await;
        site.page("/", "<title>Inbox</title><h1>Example Domain</h1><a href=/>Learn more</a>");
        let answer =
            json!({ "choices": [{ "message": { "role": "assistant", "content": "Done" } }] });
        site.handle("/v1/chat/completions", move |_| Response::new(200, &answer));

        let guide = Document::read("docs/getting-started.md");
        let line = guide.blocks_in("sh").find(|block| block.starts_with("google-chrome ")).unwrap();
        let launcher = Chrome::write_launcher(home.0.path());
        let line = line
            .replace(
                "google-chrome",
                &format!("exec {} --headless --no-sandbox", launcher.display()),
            )
            .replace("9222", "0")
            .replace("example.com", &site.url("/"));
        let mut command = home.program("bash", &["-c", &line]);
        command.env("HOME", home.0.path()).stderr(std::process::Stdio::null());
        let browser = command.spawn().unwrap();
        let port_file = home.0.path().join("chrome-debug/DevToolsActivePort");
        let read_port =
            async || Some(std::fs::read_to_string(&port_file).ok()?.split_once('\n')?.0.to_owned());
        let port = eventually("the port", read_port).await;
        let reader = Self { home, site, browser, port };
        let look = ["snapshot", "--cdp", &reader.port];
        let is_loaded =
            async || reader.home.run(&look).await.stdout.contains("Example").then_some(());
        eventually("the page", is_loaded).await;
        reader
    }

    async fn paste(&self, script: &str) -> String {
        let script = script
            .replace("9222", &self.port)
            .replace("wss://pool.example.com", &self.port)
            .replace("http://localhost:8080/v1", &self.site.url("/v1"))
            .replace("https://example.com", &self.site.url("/"))
            .replace("example.com", &self.site.url("/"));
        paste(&self.home, &script, &[("AXREF_ENDPOINT", &self.port), ("TOKEN", "sesame")])
            .await
            .stdout
    }

    async fn run_script(&self, block: &str) {
        let is_ours =
            |line: &&str| !line.starts_with("google-chrome ") && !is_run_by_another_check(line);
        self.paste(&Vec::from_iter(block.lines().filter(is_ours)).join("\n")).await;
    }

    /// A line with only `…` stands for any number of lines.
    async fn run_transcript(&self, block: &str) {
        for exchange in format!("\n{block}").split("\n$ ").skip(1) {
            let mut lines = exchange.lines();
            let command = lines.next().unwrap();
            let pattern = lines.map(|line| match line.trim() {
                "…" => "(.*\n)*".to_owned(),
                _ => regex::escape(line) + "\n",
            });
            let expected = regex::Regex::new(&format!("^{}$", String::from_iter(pattern))).unwrap();
            let printed = self.paste(command).await;
            assert!(expected.is_match(&printed), "{exchange}\nprinted:\n{printed}");
        }
    }

    async fn run_example(&self, name: &str) -> String {
        let ran = crate::examples::run(&self.home, name, &[&self.port]).await;
        assert_eq!(ran.code, 0, "{name}: {ran:?}");
        ran.stdout
    }
}

#[tokio::test]
async fn each_command_runs_and_prints_what_is_shown() {
    let mut reader = Reader::start().await;
    assert_has(reader.run_example("attach").await, "heading \"Example Domain\"");
    assert_has(reader.run_example("chess").await, "black is to move");
    for document in Document::all().iter().filter(|document| !document.path.ends_with("tools.md")) {
        for block in &document.blocks {
            match &*block.language {
                "sh" => reader.run_script(&block.text).await,
                "console" => reader.run_transcript(&block.text).await,
                _ => {}
            }
        }
        let is_closed = reader.home.run(&["close"]).await.code == 3;
        assert!(is_closed, "{:?} leaves its session open", document.path);
    }
    reader.paste("axref open samples/chess.html --cdp 9222 && axref close").await;
    assert_has(reader.run_example("low_level").await, "White to move");
    reader.home.run(&["send", "Browser.close", "--cdp", &reader.port]).await;
    eventually("the browser end", async || reader.browser.try_wait().unwrap()).await;
}
