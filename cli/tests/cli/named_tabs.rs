//! Calls that name their tab.

use axref_tests::{Response, Site, assert_has, assert_lacks, find_ref};
use serde_json::json;

use crate::Home;
use crate::mcp_client::Client;

#[tokio::test]
async fn each_tab_has_its_own_refs_and_changes_and_the_current_one_stays() {
    let (home, site) = (Home::new(), Site::start().await);
    let url = site.page("/", "<h1></h1><button onclick='this.after(` done`)'>Go</button><script>document.querySelector('h1').append(location.search)</script>");
    let mut client = Client::start(&home, &["--isolated", "--caps=extra"]).await;
    client.open(&format!("{url}?main")).await;
    let mut buttons = Vec::new();
    for tab in ["a", "b"] {
        let page =
            client.ok("navigate", json!({ "url": format!("{url}?{tab}"), "tab": tab })).await;
        buttons.push(find_ref(&page, "button"));
    }
    let crossed = client.call("click", json!({ "target": buttons[0], "tab": "b" })).await;
    assert_has(crossed.unwrap_err(), "stale");
    assert_has(client.ok("click", json!({ "target": buttons[0], "tab": "a" })).await, "text: done");
    assert_lacks(client.ok("snapshot", json!({ "tab": "b" })).await, "done");
    assert_has(client.ok("snapshot", json!({ "tab": "" })).await, "?main");
    assert_has(client.ok("tabs", json!({})).await, "?b), named \"b\"");

    let step = json!({ "tool": "click", "arguments": { "target": "button", "tab": "b" } });
    assert_has(
        client.call("batch", json!({ "steps": [step] })).await.unwrap_err(),
        "no step was run",
    );
    assert_has(client.ok("save_recording", json!({})).await, "calls that named their tab");

    client.call("click", json!({ "target": "button", "tabId": "b" })).await.unwrap_err();
    client.call("close", json!({ "tab": "b" })).await.unwrap_err();
    client.ok("tabs", json!({ "action": "close", "tab": "a" })).await;
    assert_has(client.call("snapshot", json!({ "tab": "a" })).await.unwrap_err(), "no open tab");
    assert_has(client.call("snapshot", json!({ "tab": 1 })).await.unwrap_err(), "another one now");
    assert_has(client.ok("snapshot", json!({ "tab": 1 })).await, "?b");
    assert_has(client.ok("snapshot", json!({})).await, "?main");
}

#[tokio::test]
async fn a_call_in_one_tab_does_not_wait_for_one_in_another() {
    let (home, site) = (Home::new(), Site::start().await);
    site.handle("/begun", |_| Response::new(200, ""));
    let url = site.page("/", "<script>const channel = new BroadcastChannel('tabs')</script>");
    let mut client = Client::start(&home, &["--isolated"]).await;
    for tab in ["a", "b"] {
        client.ok("navigate", json!({ "url": url, "tab": tab })).await;
    }
    // It ends only when the second call has run.
    let function =
        "new Promise((done) => { channel.onmessage = () => done('heard'); fetch('/begun') })";
    let params =
        json!({ "name": "browser_evaluate", "arguments": { "function": function, "tab": "a" } });
    client.send(json!({ "id": "waits", "method": "tools/call", "params": params })).await;
    axref_tests::eventually("the first call", async || site.received("/begun").pop()).await;
    client.ok("evaluate", json!({ "function": "channel.postMessage(1)", "tab": "b" })).await;
    client.ok("snapshot", json!({ "tab": "a" })).await;
    assert_has(json!(client.notifications), "heard");
}
