//! What replies tell of the browser around the page: its windows, tabs and downloads.

use axref_tests::{Chrome, Response, Site, assert_has, assert_lacks, evaluate, eventually};
use serde_json::json;

use crate::Home;
use crate::mcp_client::Client;

#[tokio::test]
async fn a_download_is_told_once_with_its_path_and_can_be_listed() {
    let (home, site) = (Home::new(), Site::start().await);
    let file = site.handle("/file", |request| {
        Response::new(200, &request.target)
            .with("Content-Disposition: attachment; filename=report.csv")
    });
    let mut client = Client::start(&home, &["--isolated", "--caps=extra"]).await;
    let paths = ["report.csv", "report-1.csv"].map(|name| home.work().join(".axref").join(name));
    let first = client.call("navigate", json!({ "url": format!("{file}?1") })).await.unwrap();
    assert_has(first, &format!("Downloaded \"report.csv\" to {}", paths[0].display()));
    let apart = json!({ "action": "new", "isolatedContext": "other", "url": format!("{file}?2") });
    assert_has(client.call("tabs", apart).await.unwrap(), "report-1.csv");
    assert_lacks(client.call("snapshot", json!({})).await.unwrap(), "report");
    let listed = client.call("downloads", json!({})).await.unwrap();
    for (path, contents) in paths.iter().zip(["/file?1", "/file?2"]) {
        assert_has(&listed, path.to_str().unwrap());
        assert_eq!(std::fs::read_to_string(path).unwrap(), contents);
    }
}

#[tokio::test]
async fn a_picture_of_the_whole_page_tells_what_a_scroller_hides() {
    let (home, site) = (Home::new(), Site::start().await);
    let url = site.page("/", "<div id=feed style='height: 400px; overflow: auto'><div style='height: 3400px'>News</div></div>");
    let mut client = Client::attach(&home, &[]).await;
    client.call("navigate", json!({ "url": url })).await.unwrap();
    let reply = client.call("take_screenshot", json!({ "fullPage": true })).await.unwrap();
    assert_has(reply, "3000 more pixels are hidden in \"<div id='feed'>");
}

#[tokio::test]
async fn with_several_windows_the_guess_at_the_current_tab_is_told() {
    let (home, chrome, site) = (Home::new(), Chrome::start().await, Site::start().await);
    let endpoint = chrome.endpoint();
    assert_lacks(home.run(&["snapshot", "--cdp", &endpoint]).await.stderr, "Took");
    let window = json!({ "url": site.page("/", "<title>Mail</title>"), "newWindow": true });
    chrome.launched.session().send_raw("Target.createTarget", &window).await.unwrap();
    // Each window claims the focus, which tells as little as when none has it.
    let mut focused = Vec::new();
    for tab in chrome.launched.tabs().await.unwrap() {
        let session = chrome.launched.attach(tab.id()).await.unwrap();
        session
            .send_raw("Emulation.setFocusEmulationEnabled", &json!({ "enabled": true }))
            .await
            .unwrap();
        focused.push(session);
    }
    let is_titled = async || {
        chrome.launched.tabs().await.unwrap().into_iter().find(|tab| tab.title() == "Mail")
    };
    eventually("the title", is_titled).await;

    let mut client = Client::start(&home, &["--cdp-endpoint", &endpoint]).await;
    assert_has(
        client.call("tabs", json!({ "action": "close" })).await.unwrap_err(),
        "give its index",
    );
    let from_shell = home.run(&["snapshot", "--cdp", &endpoint]).await.stderr;
    for told in [client.call("snapshot", json!({})).await.unwrap(), from_shell] {
        for part in ["Took tab", "Also in front: tab", "\"Mail\"", "\"about:blank\""] {
            assert_has(&told, part);
        }
    }
    assert_lacks(client.call("snapshot", json!({})).await.unwrap(), "Took");
}

#[tokio::test]
async fn a_discarded_tab_is_named_as_such_and_comes_back_when_selected() {
    let (home, site, profile) = (Home::new(), Site::start().await, tempfile::tempdir().unwrap());
    std::fs::write(profile.path().join("Local State"), r#"{"internal_only_uis_enabled": true}"#)
        .unwrap();
    // Without this feature, attaching loads the tab again.
    let options = Chrome::options().arg("--enable-features=WebContentsDiscard");
    let browser = options.user_data_dir(profile.path()).port(0).launch().await.unwrap();
    let open = async |url: &str| {
        browser.session().send_raw("Target.createTarget", &json!({ "url": url })).await.unwrap()
    };
    open(&site.page("/", "<title>Ledger</title><p>Sums")).await;
    let tool = open("chrome://discards").await;
    let tool = browser.attach(&tool["targetId"].as_str().unwrap().into()).await.unwrap();
    let discard = "(() => { const table = document.querySelector('discards-main')?.shadowRoot?.querySelector('discards-tab')?.shadowRoot;
        const row = [...table?.querySelectorAll('tr') ?? []].find((row) => row.textContent.includes('Ledger'));
        if (row?.textContent.includes('(urgent)')) return true;
        [...row?.querySelectorAll('[is=action-link]') ?? []].find((link) => link.textContent.includes('Urgent'))?.click() })()";
    eventually("the discard", async || evaluate(&tool, discard).await.as_bool()).await;

    let endpoint = profile.path().to_str().unwrap();
    let refused = async || {
        Some(home.run(&["snapshot", "--cdp", endpoint, "--tab", "1"]).await)
            .filter(|ran| ran.code != 0)
    };
    assert_has(eventually("its process to end", refused).await.stderr, "has been discarded");
    let mut client = Client::start(&home, &["--cdp-endpoint", endpoint]).await;
    assert_has(
        client.call("tabs", json!({ "action": "select", "index": 1 })).await.unwrap(),
        "Sums",
    );
}

#[tokio::test]
async fn a_refused_cookie_of_a_storage_state_is_named_and_the_rest_is_loaded() {
    let (home, site) = (Home::new(), Site::start().await);
    let url = site.page("/", "<script>document.write(document.cookie)</script>");
    let cookies = json!([{ "name": "__Host-bad", "value": "1", "domain": ".a.test" }, { "name": "good", "value": "2", "url": url }]);
    std::fs::write(home.work().join("state.json"), json!({ "cookies": cookies }).to_string())
        .unwrap();
    std::fs::write(home.work().join("wrong.json"), r#"{"cookies": [{"name": 1}]}"#).unwrap();
    let mut client = Client::attach(&home, &["--caps=storage", "--storage-state=state.json"]).await;
    assert_has(
        client.call("navigate", json!({ "url": url })).await.unwrap(),
        "refused the cookie \"__Host-bad\"",
    );
    assert_has(client.call("snapshot", json!({})).await.unwrap(), "good=2");
    let mut load = async |file| client.call("set_storage_state", json!({ "filename": file })).await;
    assert_has(load("state.json").await.unwrap(), "Skipped: the browser refused the cookie");
    assert_has(load("wrong.json").await.unwrap_err(), "cookies[0].name: expected a string");
}
