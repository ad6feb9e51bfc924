//! Long runs that must end with flat memory, sockets and tasks. It reads `/proc`, so it needs Linux.

use axref_client::{EventOptions, json};
use axref_snapshot::Snapshotter;
use axref_tests::{Chrome, evaluate};
use futures::future::try_join_all;

const PARTS: usize = 10;
const ALLOWED_GROWTH_KB: usize = 3000;

fn usage() -> (usize, usize, usize) {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let memory =
        status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    (
        memory,
        std::fs::read_dir("/proc/self/fd").unwrap().count(),
        tokio::runtime::Handle::current().metrics().num_alive_tasks(),
    )
}

/// Compares the state after the second tenth of the work with that after the last.
async fn soak(name: &str, mut tenth: impl AsyncFnMut(usize)) {
    let mut states = Vec::new();
    for part in 0..PARTS {
        tenth(part).await;
        states.push(usage());
    }
    let (early, late) = (states[1], states[PARTS - 1]);
    println!("{name}: (kB, descriptors, tasks) {early:?} -> {late:?}");
    assert!(late.0 <= early.0 + ALLOWED_GROWTH_KB && late.1 <= early.1 && late.2 <= early.2);
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let chrome = Chrome::start().await;
    let browser = chrome.connect().await;
    let tab = browser.new_tab().await.unwrap();

    soak("1,000,000 commands", async |_| {
        for _ in 0..100 {
            try_join_all(
                (0..1000).map(|_| browser.session().send_raw("Browser.getVersion", &json!({}))),
            )
            .await
            .unwrap();
        }
    })
    .await;

    soak("1,000 attachments", async |_| {
        for _ in 0..100 {
            evaluate(&browser.attach(tab.target_id().unwrap()).await.unwrap(), "0").await;
        }
    })
    .await;

    let _unread = tab.raw_events(EventOptions::new());
    tab.send_raw("Runtime.addBinding", &json!({ "name": "chat" })).await.unwrap();
    soak("200 MB of unread events", async |_| {
        drop(evaluate(&tab, "for (let i = 0; i < 10000; i++) chat('x'.repeat(2000))").await)
    })
    .await;

    evaluate(&tab, "document.body.innerHTML = '<p><button>Start</button></p>'.repeat(50)").await;
    let snapshots = Snapshotter::new(tab.clone());
    snapshots.capture().await.unwrap();
    assert!(snapshots.warm_up().await);
    soak("10,000 live changes", async |part| {
        for step in part * 1000..(part + 1) * 1000 {
            evaluate(
                &tab,
                &format!(
                    "document.body.children[{}].innerHTML = '<button>Step {step}</button>'",
                    step % 50
                ),
            )
            .await;
            assert!(
                snapshots.capture().await.unwrap().text().contains(&format!("\"Step {step}\""))
            );
        }
    })
    .await;
}
