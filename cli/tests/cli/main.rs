//! The `axref` program, run as its users run it.
#![expect(clippy::disallowed_methods, reason = "a test sets its browser up by raw calls")]

mod agent;
mod apps;
mod arguments;
mod batches;
mod browser;
mod captures;
mod clients;
mod elsewhere;
mod embedding;
mod examples;
mod golden;
mod http;
mod manual;
mod mcp;
mod mcp_client;
mod named_tabs;
mod omissions;
mod page_tools;
mod providers;
mod reading;
mod recordings;
mod recovery;
mod roots;
mod routes;
mod saves;
mod scenarios;
mod secrets;
mod settings;
mod shell;

use std::path::{Path, PathBuf};
use std::process::Stdio;

use axref_tests::{PATIENCE, find_ref};
use tempfile::TempDir;
use tokio::process::Command;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

/// A working folder, with the program's own folders beside it.
struct Home(TempDir);

#[derive(Debug)]
struct Ran {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Home {
    fn new() -> Self {
        let home = Self(TempDir::new().unwrap());
        std::fs::create_dir(home.work()).unwrap();
        std::fs::create_dir(home.0.path().join("tmp")).unwrap();
        std::fs::copy(repository().join("samples/chess.html"), home.work().join("chess.html"))
            .unwrap();
        home
    }

    fn work(&self) -> PathBuf {
        self.0.path().canonicalize().unwrap().join("work")
    }

    /// The profile of the browser that commands attach to when they are given no endpoint.
    fn default_profile(&self) -> PathBuf {
        self.0.path().join("default-profile")
    }

    fn write(&self, name: &str, contents: impl ToString) {
        let path = self.work().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents.to_string()).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.work().join(name)).unwrap()
    }

    fn command(&self, words: &[&str]) -> Command {
        self.program(env!("CARGO_BIN_EXE_axref"), words)
    }

    fn program(&self, program: &str, words: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(words).current_dir(self.work()).stdin(Stdio::null()).kill_on_drop(true);
        command
            .env("XDG_RUNTIME_DIR", self.0.path())
            .env("XDG_CACHE_HOME", self.0.path())
            .env("TMPDIR", self.0.path().join("tmp"));
        // So that no test can reach the browser of whoever runs it.
        command.env("AXREF_ENDPOINT", self.default_profile());
        for name in
            ["DISPLAY", "WAYLAND_DISPLAY", "AXREF_SESSION", "OPENAI_API_KEY", "OPENAI_MODEL"]
        {
            command.env_remove(name);
        }
        // A proxy that nobody runs: loopback must not go through it.
        command
            .env("http_proxy", "http://proxy.invalid")
            .env("ALL_PROXY", "http://proxy.invalid")
            .env_remove("no_proxy")
            .env_remove("NO_PROXY");
        command
    }

    async fn run(&self, words: &[&str]) -> Ran {
        finish(self.command(words)).await
    }

    /// The stdout of a command that must succeed.
    async fn ok(&self, words: &[&str]) -> String {
        let ran = self.run(words).await;
        assert_eq!(ran.code, 0, "{words:?}: {ran:?}");
        ran.stdout
    }

    fn has_temporary_profile(&self) -> bool {
        std::fs::read_dir(self.0.path().join("tmp")).unwrap().next().is_some()
    }
}

/// The path in a reply's first "Saved to".
fn saved_path(reply: &str) -> &str {
    reply.split("Saved to [").nth(1).unwrap_or_else(|| panic!("{reply}")).split(']').next().unwrap()
}

async fn finish(mut command: Command) -> Ran {
    let output =
        tokio::time::timeout(PATIENCE, command.output()).await.expect("the command hung").unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().unwrap(), stdout, stderr }
}
