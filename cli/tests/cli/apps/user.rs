//! Works an app as an agent does: it sees only snapshots, and acts only on their refs.
#![allow(dead_code, reason = "two test programs share this, and each uses a part")]

use std::time::{Duration, Instant};

use axref::Toolbox;
use axref_tests::{PATIENCE, SharedChrome, evaluate, look_for_ref};
use serde_json::{Value, json};
use tempfile::TempDir;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// The machine may be busy with other tests.
const PATIENT: &str = "--timeout-action=20000";

pub(crate) struct User {
    tools: Toolbox,
    /// Where downloads go, and where uploads may come from.
    pub(crate) folder: TempDir,
    chrome: SharedChrome,
    /// The script by which the app was last judged, and its value.
    goal: Option<(String, Value)>,
}

impl User {
    /// Opens an address, and returns the first reply too.
    pub(crate) async fn visit(url: &str) -> (Self, String) {
        Self::visit_with(url, None).await
    }

    pub(crate) async fn visit_with(url: &str, flag: Option<&str>) -> (Self, String) {
        let folder = TempDir::new().unwrap();
        let chrome = start_browser(&folder).await;
        let flags = [
            format!("--cdp-endpoint={}", chrome.endpoint()),
            format!("--output-dir={}", folder.path().display()),
            "--caps=extra".to_owned(),
            PATIENT.to_owned(),
        ];
        let flags = flags.into_iter().chain(flag.map(str::to_owned));
        let mut user = Self { tools: Toolbox::new(flags).unwrap(), folder, chrome, goal: None };
        let reply = user.call("navigate", json!({ "url": url })).await;
        (user, reply)
    }

    /// No call may fail, and none is repeated.
    pub(crate) async fn call(&mut self, tool: &str, arguments: Value) -> String {
        let reply = self.tools.call(tool, arguments.clone()).await;
        assert!(reply.error().is_none(), "{tool} {arguments}\n{reply}");
        reply.to_string()
    }

    /// Looks at the page until `check` finds something in its snapshot.
    pub(crate) async fn look<T>(&mut self, what: &str, check: impl Fn(&str) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let snapshot = self.call("snapshot", json!({})).await;
            if let Some(found) = check(&snapshot) {
                return found;
            }
            assert!(start.elapsed() < PATIENCE, "never saw {what} in:\n{snapshot}");
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    /// Waits for a snapshot that matches, and returns it.
    pub(crate) async fn see(&mut self, pattern: &str) -> String {
        let wanted = regex::Regex::new(&format!("(?m){pattern}")).unwrap();
        self.look(pattern, |snapshot| wanted.is_match(snapshot).then(|| snapshot.to_owned())).await
    }

    /// The ref of the first line that matches. `A >> B` is the first B after an A.
    pub(crate) async fn find(&mut self, pattern: &str) -> String {
        let (landmark, wanted) = pattern.split_once(" >> ").unwrap_or(("", pattern));
        let landmark = regex::Regex::new(&format!("(?m)^.*?{landmark}")).unwrap();
        let in_rest =
            |snapshot: &str| look_for_ref(&snapshot[landmark.find(snapshot)?.start()..], wanted);
        self.look(pattern, in_rest).await
    }

    /// Calls a tool on the line that matches.
    pub(crate) async fn act(&mut self, tool: &str, line: &str, mut arguments: Value) -> String {
        arguments["target"] = self.find(line).await.into();
        self.call(tool, arguments).await
    }

    pub(crate) async fn click(&mut self, line: &str) -> String {
        self.act("click", line, json!({})).await
    }

    pub(crate) async fn fill(&mut self, line: &str, text: &str) -> String {
        self.act("type", line, json!({ "text": text })).await
    }

    /// Fills a field and presses Enter.
    pub(crate) async fn enter(&mut self, line: &str, text: &str) -> String {
        self.act("type", line, json!({ "text": text, "submit": true })).await
    }

    pub(crate) async fn select(&mut self, line: &str, values: &[&str]) -> String {
        self.act("select_option", line, json!({ "values": values })).await
    }

    pub(crate) async fn drag(&mut self, from: &str, to: &str) -> String {
        let ends =
            json!({ "startTarget": self.find(from).await, "endTarget": self.find(to).await });
        self.call("drag", ends).await
    }

    pub(crate) async fn press(&mut self, key: &str) -> String {
        self.call("press_key", json!({ "key": key })).await
    }

    /// A call on a tab that has closed is an error by design, which says that its opener took over.
    pub(crate) async fn wait_for_popup_to_close(&mut self) {
        let count = async || self.chrome.launched.tabs().await.unwrap().len().into();
        expect("the number of tabs", 1.into(), count).await;
        self.tools.call("tabs", json!({})).await;
    }

    /// Waits until a script in the page gives this value.
    pub(crate) async fn expect(&mut self, script: &str, wanted: Value) {
        self.goal = Some((script.to_owned(), wanted.clone()));
        expect(script, wanted, async || evaluate(&self.chrome.tab, script).await).await;
    }

    /// Plays the steps so far in a new context, which must reach the same goal.
    pub(crate) async fn replay(self) {
        self.replay_with("", |recording| recording).await;
    }

    /// With the lines of a secrets file, and after an edit to the recording.
    pub(crate) async fn replay_with(
        mut self,
        secrets: &str,
        edit: impl FnOnce(String) -> String,
    ) -> TempDir {
        self.call("save_recording", json!({ "filename": "steps.json" })).await;
        let Self { folder, goal, chrome: first, .. } = self;
        first.give_back().await;
        let file = folder.path().join("steps.json");
        let recording = edit(std::fs::read_to_string(&file).unwrap());
        std::fs::write(file, &recording).unwrap();
        std::fs::write(folder.path().join("secrets.env"), secrets).unwrap();
        let chrome = start_browser(&folder).await;
        let mut command = tokio::process::Command::new(env!("CARGO_BIN_EXE_axref"));
        command.args([
            "run",
            "steps.json",
            "--secrets=secrets.env",
            PATIENT,
            "--cdp",
            &chrome.endpoint(),
        ]);
        let ran = command.current_dir(folder.path()).output().await.unwrap();
        assert!(ran.status.success(), "{}\n{recording}", String::from_utf8_lossy(&ran.stderr));
        if let Some((script, wanted)) = goal {
            expect(&script, wanted, async || evaluate(&chrome.tab, &script).await).await;
        }
        folder
    }
}

async fn start_browser(folder: &TempDir) -> SharedChrome {
    let chrome = SharedChrome::borrow().await;
    chrome.download_into(folder.path()).await;
    chrome
}

/// Waits until an app's own state is as wanted.
pub(crate) async fn expect(what: &str, wanted: Value, mut read: impl AsyncFnMut() -> Value) {
    let start = Instant::now();
    loop {
        let state = read().await;
        if state == wanted {
            return;
        }
        assert!(start.elapsed() < PATIENCE, "{what} is {state}, not {wanted}");
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}
