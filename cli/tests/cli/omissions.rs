//! A reply that shows a part says so, and what it leaves out is not lost.

use axref_tests::{Site, assert_has, assert_lacks};
use serde_json::json;

use crate::Home;
use crate::mcp_client::Client;

#[tokio::test]
async fn noise_pushes_no_error_out_of_a_log_and_the_gap_is_told() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut client = Client::attach(&home, &[]).await;
    let url = site.page("/", "Hello");
    client.open(&url).await;
    let noise = "async () => {
        console.error('No price');
        await (await fetch('/price')).text();
        const noise = URL.createObjectURL(new Blob(['1']));
        for (let tick = 0; tick < 1100; tick++) console.debug(await (await fetch(noise)).text());
        return 1;
    }";
    client.evaluate(noise).await;
    let errors = client.ok("console_messages", json!({ "level": "error" })).await;
    assert_has(&errors, "No price");
    assert_lacks(&errors, "dropped");
    assert_has(client.ok("console_messages", json!({ "level": "debug" })).await, "were dropped");
    let requests = client.ok("network_requests", json!({ "filter": "price" })).await;
    assert_has(&requests, "/price => [404]");
    assert_has(&requests, "older requests were dropped");

    client.open(&url).await;
    assert_lacks(client.ok("network_requests", json!({})).await, "dropped");
    assert_has(client.ok("network_requests", json!({ "all": true })).await, "dropped");
}

#[tokio::test]
async fn a_large_change_is_told_in_parts_and_each_line_once() {
    let (home, site) = (Home::new(), Site::start().await);
    let page = "<ul id=feed></ul><p id=old>Notice</p><h1>Feed</h1>
        <button onclick='add(`New`); old.remove(); out.innerText = `Limit reached`'>More</button><p id=out role=alert></p>
        <script>const add = (word) => { for (let at = 0; at < 600; at++) feed.insertAdjacentHTML('beforeend', `<li><a href=#>${word} post ${at}.</a>`) }; add('Old')</script>";
    let mut client = Client::attach(&home, &[]).await;
    client.open(&site.page("/", page)).await;
    let mut reply = client.ok("click", json!({ "target": "button" })).await;
    for part in ["Limit reached", "New post 0.", "more lines changed than fit"] {
        assert_has(&reply, part);
    }
    let mut told = String::new();
    while !reply.contains("# no change") {
        assert!(reply.len() < 13_000 && told.len() < 100_000, "{reply}");
        told.extend(reply.lines().filter(|line| !line.trim_start().starts_with('#')));
        reply = client.ok("press_key", json!({ "key": "Shift" })).await;
    }
    for text in (0..600).map(|at| format!("New post {at}.")).chain(["Notice".to_owned()]) {
        assert_eq!(told.matches(&text).count(), 1, "{text}");
    }
    assert_lacks(told, "Old post");
}

#[tokio::test]
async fn neither_a_title_nor_an_address_forges_a_link_in_the_list_of_tabs() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut client = Client::attach(&home, &[]).await;
    let url = site.page("/", r"<title>a\](https://b.test/) [</title>");
    client.open(&format!("{url}#)[b](c")).await;
    let line = format!(r"[a\\\](https://b.test/) \[]({url}#)[b]\(c)");
    assert_has(client.ok("tabs", json!({})).await, &line);
}

#[tokio::test]
async fn an_alert_that_came_and_went_is_in_the_next_reply_alone() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut client = Client::attach(&home, &[]).await;
    client.open(&site.page("/", "<p id=box role=alert></p><button>Pay</button>")).await;
    let flash =
        "async () => { box.append('Card declined'); await 0; box.innerText = ''; return 1 }";
    let mut replies = client.ok("evaluate", json!({ "function": flash })).await;
    replies += &client.ok("snapshot", json!({})).await;
    assert_has(replies, "A message came and went: \"Card declined\"");
    assert_lacks(client.ok("snapshot", json!({})).await, "declined");
}
