//! The benchmark's worker for axref: `bench ENDPOINT TAB`, or `bench launch`. It reads one task a
//! line, and answers with JSON.

use std::error::Error;
use std::time::{Duration, Instant};

use axref_client::cdp::runtime;
use axref_page::snapshot::{Reader, SnapshotOptions, Snapshotter};
use axref_page::{Browser, Page, PageOptions, Role, Session, Snapshot, View};
use axref_tests::Chrome;
use futures::StreamExt;
use futures::future::try_join_all;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Worker {
    tab: Session,
    snapshots: Snapshotter,
    page: Option<Page>,
    last: Option<Snapshot>,
}

fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// `bench/sections/calls.mjs` has each one's twin.
async fn call(page: &Page, request: &Value) -> Result<()> {
    let [name, url, word, file] =
        ["call", "url", "word", "file"].map(|it| request[it].as_str().unwrap_or_default());
    let turn = request["turn"].as_u64().unwrap_or(0);
    match name {
        "goto" => drop(page.goto(&format!("{url}?{turn}")).await?),
        "click" => drop(page.click("#press").await?),
        "hover" => drop(page.hover(if turn % 2 == 1 { "#card" } else { "#tray" }).await?),
        "fill" => drop(page.fill("#note", word).await?),
        "type_text" => drop(page.type_text("#note", word).await?),
        "press" => drop(page.press("a").await?),
        "check" => drop(page.check("#tick", turn.is_multiple_of(2)).await?),
        "select" => drop(page.select("#pick", &[word]).await?),
        "drag" => drop(page.drag("#card", "#tray").await?),
        "upload" => drop(page.upload("#file", &[file]).await?),
        "evaluate" => drop(page.evaluate::<String>("document.title", &[]).await?),
        "inner_text" => drop(page.inner_text("#said").await?),
        "is_visible" => assert!(page.is_visible("#said").await?),
        "count" => _ = page.count("a").await?,
        "content" => drop(page.content().await?),
        "screenshot" => drop(page.screenshot(&Default::default()).await?),
        other => return Err(format!("no call {other}").into()),
    }
    Ok(())
}

impl Worker {
    async fn capture(&mut self, view: &View) -> Result<Value> {
        let snapshot = self.snapshots.capture_view(view).await?;
        let start = Instant::now();
        let (chars, render, timing) = (snapshot.text().len(), start.elapsed(), snapshot.timing());
        let source = snapshot.source().as_str();
        self.last = Some(snapshot);
        Ok(
            json!({ "source": source, "chars": chars, "decode": ms(timing.decode), "build": ms(timing.build), "render": ms(render) }),
        )
    }

    async fn run(&mut self, request: &Value) -> Result<Value> {
        let (count, text) = (
            request["count"].as_u64().unwrap_or(0) as usize,
            request["text"].as_str().unwrap_or_default(),
        );
        let trivial = || self.tab.send(runtime::Evaluate::new("1"));
        match request["task"].as_str().unwrap_or_default() {
            "snapshot" => return self.capture(&View::new()).await,
            "plain" => {
                let options = SnapshotOptions::new().reader(Reader::Plain);
                self.snapshots = Snapshotter::with_options(self.tab.clone(), options);
                return self.capture(&View::new()).await;
            }
            "viewport" => return self.capture(&View::new().viewport(true)).await,
            "scoped" => return self.capture(&View::new().selector(text)).await,
            "text" => return Ok(json!({ "text": self.last.as_ref().map(Snapshot::text) })),
            "floor" => drop(
                self.tab.send_raw("Accessibility.getFullAXTree", &json!({})).undecoded().await?,
            ),
            "forget" => {
                (self.snapshots, self.page, self.last) =
                    (Snapshotter::new(self.tab.clone()), None, None)
            }
            "load" => drop(Page::new(self.tab.clone()).await?.goto(text).await?),
            "follow" => {
                let page =
                    Page::with_options(self.tab.clone(), PageOptions::new().diffs(false)).await?;
                (self.snapshots, self.page) = (page.snapshotter().clone(), Some(page));
            }
            "click" => {
                let (page, last) = self
                    .page
                    .as_ref()
                    .zip(self.last.as_ref())
                    .ok_or("follow and snapshot first")?;
                page.click(last.find(Role::Button, text)?).await?;
            }
            "call" => call(self.page.as_ref().ok_or("follow first")?, request).await?,
            "sequential" => {
                for _ in 0..count {
                    trivial().await?;
                }
            }
            "pipelined" => drop(try_join_all((0..count).map(|_| trivial())).await?),
            "events" => {
                let events = self.tab.events::<runtime::BindingCalled>();
                self.tab.send(runtime::AddBinding::new("benchEvent")).await?;
                let flood = runtime::Evaluate::new(format!(
                    "for (let i = 0; i < {count}; i++) benchEvent('x')"
                ));
                tokio::join!(self.tab.send(flood), events.take(count).count()).0?;
            }
            other => return Err(format!("no task {other}").into()),
        }
        Ok(json!({}))
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let tab = match &arguments[..] {
        [endpoint, tab] => Browser::connect(endpoint).await?.attach(&tab.as_str().into()).await?,
        _ => Chrome::options().launch().await?.new_tab().await?,
    };
    let tab = tab.with_timeout(Duration::from_secs(300));
    let mut worker =
        Worker { snapshots: Snapshotter::new(tab.clone()), tab, page: None, last: None };
    let mut lines =
        tokio::io::AsyncBufReadExt::lines(tokio::io::BufReader::new(tokio::io::stdin()));
    while let Some(line) = lines.next_line().await? {
        let (request, start) = (serde_json::from_str(&line)?, Instant::now());
        let mut reply = worker
            .run(&request)
            .await
            .unwrap_or_else(|error| json!({ "error": error.to_string() }));
        reply["ms"] = ms(start.elapsed()).into();
        println!("{reply}");
    }
    Ok(())
}
