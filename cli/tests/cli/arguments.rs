//! Arguments as models send them, and what clients are told beside a reply.

use axref_tests::{Site, assert_has, assert_lacks};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::mcp_client::Client;
use crate::{Home, find_ref};

#[tokio::test]
async fn spare_and_empty_arguments_are_forgiven_unless_a_target_is_lost() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut client = Client::attach(&home, &[]).await;
    let page = client
        .open(&site.page("/", "<input id=a aria-label=A value=old><input id=b aria-label=B>"))
        .await;
    let [a, b] = ["\"A\"", "\"B\""].map(|name| find_ref(&page, name));
    let arguments = json!({ "target": a, "ref": b, "text": "", "submit": "", "slowly": null, "why": "x\u{1b}" });
    assert_has(client.ok("type", arguments).await, "Ignored these arguments: \"ref\", \"why\"");
    assert_lacks(
        client.ok("type", json!({ "target": "", "ref": b, "Text": "new" })).await,
        "Ignored",
    );
    let field = json!({ "ref": a, "type": "textbox", "value": "one", "label": "A" });
    assert_has(client.ok("fill_form", json!({ "fields": [field] })).await, "\"label\"");
    let lost = client.call("type", json!({ "selector": "#a", "text": "stray" })).await;
    assert_has(lost.unwrap_err(), "give it as target");
    let lost =
        client.call("type", json!({ "element": "Field A", "target": "", "text": "stray" })).await;
    assert_has(lost.unwrap_err(), "as target");
    let lost = client.call("tabs", json!({ "action": "close", "tabIndex": 3 })).await;
    assert_has(lost.unwrap_err(), "more would go");
    assert_eq!(client.evaluate("[a.value, b.value]").await, json!(["one", "new"]));
    let missing = client.call("navigate", json!({ "address": "a.test" })).await.unwrap_err();
    assert_has(missing, "missing field `url`. Ignored these arguments: \"address\"");
}

#[tokio::test]
async fn a_picture_for_a_model_fits_8000_pixels_and_a_named_file_is_whole() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut client = Client::attach(&home, &["--viewport-size=300x300"]).await;
    client.open(&site.page("/", "<body style='margin: 0; height: 12345px'>")).await;
    let height = |png: &[u8]| u32::from_be_bytes(png[20..24].try_into().unwrap());
    let call = json!({ "name": "browser_take_screenshot", "arguments": { "fullPage": true } });
    let shot = client.request("tools/call", call).await;
    let sent = BASE64_STANDARD.decode(shot["content"][1]["data"].as_str().unwrap()).unwrap();
    assert!((7990..=8000).contains(&height(&sent)), "{}", height(&sent));
    client.ok("take_screenshot", json!({ "fullPage": true, "filename": "all.png" })).await;
    assert_eq!(height(&std::fs::read(home.work().join("all.png")).unwrap()), 12345);
}

#[tokio::test]
async fn a_long_call_reports_its_progress() {
    let home = Home::new();
    let mut client = Client::attach(&home, &[]).await;
    let meta = json!({ "progressToken": "p" });
    client
        .request(
            "tools/call",
            json!({ "name": "browser_wait_for", "arguments": { "time": 5 }, "_meta": meta }),
        )
        .await;
    let reports = client.notifications.iter().filter(|one| one["params"]["progressToken"] == "p");
    let progress: Vec<f64> =
        reports.map(|one| one["params"]["progress"].as_f64().unwrap()).collect();
    assert!(progress.len() >= 2 && progress.is_sorted(), "{progress:?}");
}
