//! What reading a page costs the line and the page.

use std::time::Duration;

use axref_tests::{Chrome, Relay, Site, assert_has, assert_lacks, evaluate, eventually};
use serde_json::json;

use crate::mcp_client::Client;
use crate::{Home, find_ref};

const PAGE: &str =
    "<title>Count</title><p id=count>0</p><button onclick='count.textContent++'>Add</button>
    <label>Name <input></label><div class=close style='cursor: pointer; height: 9px'></div>";

/// A busy machine can split commands that were sent together, but never join two trips. So each
/// call's least count is its true one.
#[tokio::test]
async fn each_call_keeps_to_its_round_trips() {
    let most = [7, 4, 1, 2, 7, 8];
    let mut least = [usize::MAX; 6];
    for _ in 0..4 {
        let counts = count_round_trips().await;
        least = std::array::from_fn(|at| least[at].min(counts[at]));
        if least.iter().zip(most).all(|(count, most)| (1..=most).contains(count)) {
            return;
        }
    }
    panic!("navigate, first, unchanged, changed, click and type took {least:?}, over {most:?}");
}

async fn count_round_trips() -> Vec<usize> {
    let (home, chrome, site) = (Home::new(), Chrome::start().await, Site::start().await);
    let tab =
        chrome.launched.attach(chrome.launched.current_tab().await.unwrap().id()).await.unwrap();
    let relay = Relay::start(chrome.port, None).await;
    let mut client = Client::start(&home, &["--cdp-endpoint", &relay.endpoint]).await;
    let url = site.page("/", PAGE);
    client.open(&url).await;
    relay.delay(Duration::from_millis(20));
    let mut counts = Vec::new();
    let mut call = async |tool: &str, arguments| {
        relay.take_serial_round_trips();
        let reply = client.ok(tool, arguments).await;
        counts.push(relay.take_serial_round_trips());
        reply
    };
    call("navigate", json!({ "url": format!("{url}?2") })).await;

    let heard = relay.commands().len();
    tab.send_raw("Page.navigate", &json!({ "url": format!("{url}?3") })).await.unwrap();
    let drawn = "new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn, 200)))";
    evaluate(&tab, drawn).await;
    assert_lacks(relay.methods()[heard..].join(" "), "Accessibility");
    let snapshot = call("snapshot", json!({})).await;
    call("snapshot", json!({})).await;
    evaluate(&tab, "count.textContent = 7").await;
    assert_has(call("snapshot", json!({})).await, "paragraph: \"7\"");
    assert_has(call("click", json!({ "target": find_ref(&snapshot, "Add") })).await, "\"8\"");
    let fill = json!({ "target": find_ref(&snapshot, "Name"), "text": "Mai" });
    assert_has(call("type", fill).await, "Mai");
    counts
}

#[tokio::test]
async fn a_server_that_has_closed_leaves_no_watcher_and_the_plain_reader_sets_none() {
    let (home, chrome, site) = (Home::new(), Chrome::start().await, Site::start().await);
    let tab =
        chrome.launched.attach(chrome.launched.current_tab().await.unwrap().id()).await.unwrap();
    tab.send_raw("Page.navigate", &json!({ "url": site.page("/", PAGE) })).await.unwrap();
    eventually("the page", async || {
        (evaluate(&tab, "!!document.querySelector('.close')").await == true).then_some(())
    })
    .await;
    let document =
        tab.send_raw("Runtime.evaluate", &json!({ "expression": "document" })).await.unwrap();
    let own = json!({ "objectId": document["result"]["objectId"], "depth": 0, "pierce": true });
    let watchers = async || {
        let listed = tab.send_raw("DOMDebugger.getEventListeners", &own).await.unwrap();
        listed["listeners"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|one| one["type"] == "focusin")
            .count()
    };
    for (reader, expected) in [("standard", 1), ("plain", 0)] {
        let mut client =
            Client::start(&home, &["--cdp-endpoint", &chrome.endpoint(), "--reader", reader]).await;
        let snapshot = client.ok("snapshot", json!({})).await;
        assert_has(&snapshot, "button \"Add\"");
        assert_eq!(
            (watchers().await, snapshot.matches("[clickable]").count()),
            (expected, expected)
        );
        client.finish().await;
        eventually("the watcher to go", async || (watchers().await == 0).then_some(())).await;
    }
    let once = home.run(&["snapshot", "--cdp", &chrome.endpoint(), "--reader", "plain"]).await;
    assert_has(&once.stdout, "button \"Add\"");
    assert_lacks(once.stdout, "[clickable]");
}
