//! The client's first root is the working folder, for files and for the kept profile.

use std::path::Path;

use axref_tests::{Site, assert_has, assert_lacks};
use serde_json::json;
use tempfile::TempDir;

use crate::Home;
use crate::mcp_client::{Client, stateless_meta, text_of};

fn project() -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("own.html"), "<h1>Own</h1><input type=file>").unwrap();
    folder
}

async fn start_in(home: &Home, root: &Path, flags: &[&str]) -> Client {
    let mut client = Client::start(home, flags).await;
    client.roots.push(format!("file://{}", root.display()));
    client
}

#[tokio::test]
async fn files_come_from_the_root_and_not_from_where_the_server_started() {
    let (home, first, second) = (Home::new(), project(), project());
    let mut client = start_in(&home, first.path(), &["--isolated"]).await;
    assert_has(client.open("own.html").await, "Own");
    let upload = json!({ "target": "input", "paths": [home.work().join("chess.html")] });
    assert_has(client.call("file_upload", upload).await.unwrap_err(), "outside the working folder");
    client.ok("snapshot", json!({ "filename": "a.yml" })).await;
    assert!(first.path().join("a.yml").exists());
    client.roots = vec![format!("file://{}", second.path().display())];
    client.send(json!({ "method": "notifications/roots/list_changed" })).await;
    client.request("ping", json!({})).await;
    client.ok("snapshot", json!({ "filename": "b.yml" })).await;
    assert!(second.path().join("b.yml").exists());

    let mut client = start_in(&home, first.path(), &["--isolated", "--ignore-roots"]).await;
    assert_has(client.open("chess.html").await, "New game");
    client.call("navigate", json!({ "url": first.path().join("own.html") })).await.unwrap_err();
}

#[tokio::test]
async fn a_client_of_2026_07_28_is_asked_for_its_roots_once() {
    let (home, root) = (Home::new(), project());
    let mut client = Client::without_greeting(home.command(&["mcp", "--isolated"]));
    let meta = stateless_meta(json!({ "roots": {} }));
    let found = client.request("server/discover", json!({ "_meta": meta })).await;
    assert_has(&found["supportedVersions"], "2026-07-28");
    let call =
        json!({ "name": "browser_navigate", "arguments": { "url": "own.html" }, "_meta": meta });
    let asked = client.request("tools/call", call.clone()).await;
    assert_eq!(asked["inputRequests"]["roots"]["method"], "roots/list", "{asked}");
    let mut again = call.clone();
    again["requestState"] = asked["requestState"].clone();
    again["inputResponses"] =
        json!({ "roots": { "roots": [{ "uri": format!("file://{}", root.path().display()) }] } });
    for call in [again, call] {
        assert_has(text_of(&client.request("tools/call", call).await).unwrap(), "Own");
    }
}

/// As the release that named a profile for the server's current folder did it.
fn older_profile_name(folder: &Path) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("profile-{:016x}", folder.to_str().unwrap().bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

#[tokio::test]
async fn each_project_has_its_own_logins_and_starts_with_the_older_ones() {
    let (home, site, first, second) = (Home::new(), Site::start().await, project(), project());
    let url = site.page("/", "<p>Shop");
    let older = home.0.path().join("axref").join(older_profile_name(&home.work()));
    let mut client = Client::start(&home, &["--user-data-dir", older.to_str().unwrap()]).await;
    client.open(&url).await;
    client.evaluate("localStorage.old = document.cookie = 'old=1; max-age=9999'").await;
    client.finish().await;

    let logins = "[document.cookie.split('; ').sort().join(), 'old' in localStorage]";
    let mut client = start_in(&home, first.path(), &[]).await;
    assert_has(client.open(&url).await, "began as a copy");
    client.evaluate("document.cookie = 'first=1; max-age=9999'").await;
    client.finish().await;
    let mut client = start_in(&home, second.path(), &[]).await;
    client.open(&url).await;
    assert_eq!(client.evaluate(logins).await, json!(["old=1", true]));
    client.finish().await;
    let mut client = start_in(&home, first.path(), &[]).await;
    assert_lacks(client.open(&url).await, "began as a copy");
    assert_eq!(client.evaluate(logins).await, json!(["first=1,old=1", true]));
    client.roots = vec![format!("file://{}", second.path().display())];
    client.send(json!({ "method": "notifications/roots/list_changed" })).await;
    client.request("ping", json!({})).await;
    assert_has(client.open(&url).await, "The working folder has changed");
    assert_eq!(client.evaluate(logins).await, json!(["old=1", true]));
    client.finish().await;
}
