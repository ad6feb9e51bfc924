//! The benchmark's worker for chromiumoxide and cdpkit: `axref-bench-rivals NAME ENDPOINT TAB`.
//! It reads one task a line, and answers with JSON.

use std::error::Error;
use std::time::{Duration, Instant};

use chromiumoxide::cdp::browser_protocol::accessibility::GetFullAxTreeParams;
use chromiumoxide::cdp::js_protocol::runtime::{AddBindingParams, EvaluateParams, EventBindingCalled};
use futures::StreamExt;
use futures::future::try_join_all;
use serde_json::json;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn flood(count: usize) -> String {
    format!("for (let i = 0; i < {count}; i++) benchEvent('x')")
}

async fn with_chromiumoxide(page: &chromiumoxide::Page, task: &str, count: usize) -> Result<()> {
    let trivial = || page.execute(EvaluateParams::new("1"));
    match task {
        "snapshot" => drop(page.execute(GetFullAxTreeParams::default()).await?),
        "sequential" => {
            for _ in 0..count {
                trivial().await?;
            }
        }
        "pipelined" => drop(try_join_all((0..count).map(|_| trivial())).await?),
        _ => {
            let events = page.event_listener::<EventBindingCalled>().await?;
            page.execute(AddBindingParams::new("benchEvent")).await?;
            futures::join!(page.execute(EvaluateParams::new(flood(count))), events.take(count).count()).0?;
        }
    }
    Ok(())
}

async fn with_cdpkit(session: &cdpkit::Session, task: &str, count: usize) -> Result<()> {
    use cdpkit::runtime::{events, methods};
    let trivial = || methods::Evaluate::new("1").send(session);
    match task {
        "sequential" => {
            for _ in 0..count {
                trivial().await?;
            }
        }
        "pipelined" => drop(try_join_all((0..count).map(|_| trivial())).await?),
        _ => {
            let events = events::BindingCalled::subscribe(session).await?;
            methods::AddBinding::new("benchEvent").send(session).await?;
            futures::join!(methods::Evaluate::new(flood(count)).send(session), events.take(count).count()).0?;
        }
    }
    Ok(())
}

async fn serve(run: impl AsyncFn(&str, usize) -> Result<()>) -> Result<()> {
    for line in std::io::stdin().lines() {
        let request: serde_json::Value = serde_json::from_str(&line?)?;
        let task = request["task"].as_str().unwrap_or_default();
        let count = request["count"].as_u64().unwrap_or(0);
        let start = Instant::now();
        let error = run(task, count as usize).await.err().map(|error| error.to_string());
        println!("{}", json!({ "ms": start.elapsed().as_secs_f64() * 1e3, "error": error }));
    }
    Ok(())
}

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [name, endpoint, tab] = &arguments[..] else { return Err("give NAME ENDPOINT TAB".into()) };
    if name == "cdpkit" {
        let cdp = cdpkit::CDP::connect(endpoint.trim_start_matches("http://")).await?;
        let session = cdp.session(cdpkit::target::methods::AttachToTarget::new(tab.clone()).send(&cdp).await?.session_id);
        return serve(async |task, count| with_cdpkit(&session, task, count).await).await;
    }
    let (mut browser, mut handler) = chromiumoxide::Browser::connect(endpoint).await?;
    tokio::spawn(async move { while handler.next().await.is_some() {} });
    browser.fetch_targets().await?;
    for _ in 0..200 {
        if let Ok(page) = browser.get_page(tab.clone().into()).await {
            return serve(async |task, count| with_chromiumoxide(&page, task, count).await).await;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Err("chromiumoxide did not find the tab".into())
}
