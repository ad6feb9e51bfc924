//! Passwords reach no reply and no saved file, however they came into their field.

use axref_tests::{Response, Site, assert_has, assert_lacks};
use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::{Home, saved_path};

const FLAGS: [&str; 2] = ["--caps=devtools,extra", "--save-session"];

/// Every file of the output folder, as one text.
fn all_saved(home: &Home) -> String {
    let mut folders = vec![home.work().join(".axref")];
    let mut text = String::new();
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            match std::fs::read_to_string(&path) {
                Ok(contents) => text += &contents,
                Err(_) => folders.push(path),
            }
        }
    }
    text
}

#[tokio::test]
async fn a_password_that_was_already_there_is_masked_whatever_it_is_sent_as() {
    let (home, site) = (Home::new(), Site::start().await);
    site.handle("/api", |request| Response::new(200, &request.body));
    // The second gets its value at the click, as from autofill.
    let page = "<form><input name=user value=abel><input type=password name=a value='heron & otter'>
        <input type=password name=b id=late><input type=hidden name=password_confirmation value=moss-otter>
        <button type=button onclick=\"late.value = 'late-otter'; console.log('with', late.value);
            fetch('/api', { method: 'POST', body: new FormData(form) }).then((r) => r.text());
            fetch('/api?' + new URLSearchParams(new FormData(form))).then((r) => r.text())\">Go</button></form>";
    let mut client = Client::attach(&home, &FLAGS).await;
    client.ok("start_tracing", json!({})).await;
    let mut replies = client.open(&site.page("/", page)).await;
    replies += &client.ok("click", json!({ "target": "button" })).await;
    let listed = client.ok("network_requests", json!({})).await;
    let post = listed.lines().find(|line| line.contains("[POST]")).unwrap().split('.').next();
    for part in [Value::Null, "response-body".into()] {
        replies += &client.ok("network_request", json!({ "index": post, "part": part })).await;
    }
    replies += &client.ok("console_messages", json!({})).await;
    assert_eq!(client.evaluate("late.value").await, "late-otter");
    let trace = client.ok("stop_tracing", json!({})).await;
    assert_has(home.read(&saved_path(&trace).replace(".html", ".har")), r#"\"user\"\r\n\r\nabel"#);
    assert_lacks(replies + &listed + &all_saved(&home), "otter");
}

#[tokio::test]
async fn a_password_is_one_when_it_is_shown_dotted_or_typed_a_key_at_a_time() {
    let (home, site) = (Home::new(), Site::start().await);
    site.page("/frame", "<input type=password>");
    let page = "<input id=shown type=password><button onclick='shown.type = `text`'>Show</button>
        <input id=dots style='-webkit-text-security: disc'><iframe src=$OTHER/frame></iframe>
        <input id=later><a href=# onclick='later.type = `password`'>Hide</a><input id=town><b onclick='prompt(`Your password:`)'>Ask</b>";
    let mut client = Client::attach(&home, &FLAGS).await;
    client.ok("start_tracing", json!({})).await;
    let mut replies = client.open(&site.page("/", page)).await;
    client.ok("click", json!({ "target": "button" })).await;
    for (target, text) in [("#shown", "shown-otter"), ("#dots", "dotted-otter")] {
        replies += &client.ok("type", json!({ "target": target, "text": text })).await;
    }
    client.ok("click", json!({ "target": "iframe >> input" })).await;
    for key in ["ж", "ш", "Shift+q"] {
        client.ok("press_key", json!({ "key": key })).await;
    }
    let press = json!({ "tool": "press_key", "arguments": { "key": "ф" } });
    client.ok("batch", json!({ "steps": [press] })).await;
    client.ok("type", json!({ "target": "#later", "text": "later-otter" })).await;
    client.ok("click", json!({ "target": "a" })).await;
    client.ok("click", json!({ "target": "#town" })).await;
    client.ok("press_key", json!({ "key": "я" })).await;
    client.ok("click", json!({ "target": "b" })).await;
    client.ok("handle_dialog", json!({ "accept": true, "promptText": "asked-otter" })).await;
    replies += &client.ok("snapshot", json!({})).await;
    client.ok("stop_tracing", json!({})).await;
    client.ok("save_recording", json!({ "filename": "steps.json" })).await;
    let saved = replies + &all_saved(&home) + &home.read("steps.json");
    ["otter", "ж", "ш", "Shift+q", "ф"].iter().for_each(|secret| assert_lacks(&saved, secret));
    assert_has(home.read("steps.json"), "я");

    home.write("s.env", "PASSWORD_1=a\nPASSWORD_2=b\nPASSWORD_3=cdef\nPASSWORD_4=g\nPASSWORD_5=h");
    assert_has(home.ok(&["run", "steps.json", "--secrets=s.env"]).await, "steps passed");
}

#[tokio::test]
async fn a_named_secret_is_masked_when_drawn_in_capitals_and_a_saved_body_keeps_all_else() {
    let (home, site) = (Home::new(), Site::start().await);
    let body = "{ \"id\": 12345678901234567890123, \"db\": \"$\",\n \"price\": 1.10 }";
    site.handle("/api", move |_| Response::new(200, body.replace('$', r"fern\u0026otter")));
    home.write("s.env", "DB=fern&otter");
    let mut client = Client::attach(&home, &["--secrets=s.env"]).await;
    let page = "<link rel=icon href=data:,><p style='text-transform: uppercase'>fern&amp;otter</p>";
    assert_has(client.open(&site.page("/", page)).await, "<secret>DB</secret>");
    client.evaluate("fetch('/api').then((r) => r.text()).then(() => 1)").await;
    let saving = json!({ "index": 2, "part": "response-body", "filename": "body.json" });
    client.ok("network_request", saving).await;
    assert_eq!(home.read("body.json"), body.replace('$', "<secret>DB</secret>"));
}
