//! A browser that does not see our files, as one in a container.
#![cfg(target_os = "linux")]

use axref_tests::{Chrome, Response, Site, assert_has};
use serde_json::json;

use crate::Home;
use crate::mcp_client::Client;

const PAGE: &str = "<input type=file multiple onchange='take(this.files)'>
    <button onclick='Object.assign(document.createElement(`input`), { type: `file`, onchange() { take(this.files) } }).click()'>Pick</button>
    <p id=zone ondragover='event.preventDefault()' ondrop='event.preventDefault(); take(event.dataTransfer.files)'>Drop</p>
    <a href=/file>Get</a><script>
    const got = [];
    const take = (files) => got.push(...[...files].map(async (file) => `${file.name} ${file.type} ${await file.text()}`));
    </script>";

#[tokio::test]
async fn files_go_as_bytes_and_a_download_says_where_it_is() {
    let (home, site) = (Home::new(), Site::start().await);
    home.write("list.txt", "thé");
    home.write("folder/inner.txt", "");
    let launcher = Chrome::write_launcher(home.0.path());
    let hide = format!("mount -t tmpfs none {} && exec \"$@\"", home.work().display());
    let script = std::fs::read_to_string(&launcher).unwrap();
    std::fs::write(
        &launcher,
        script.replace("exec ", &format!("exec unshare -rm sh -c '{hide}' - ")),
    )
    .unwrap();
    let chrome =
        Chrome::start_with(Chrome::options().executable(launcher).arg("--no-sandbox")).await;
    let saving = json!({ "behavior": "allow", "downloadPath": home.work() });
    chrome.launched.session().send_raw("Browser.setDownloadBehavior", &saving).await.unwrap();
    site.handle("/file", |_| {
        Response::new(200, "rows").with("Content-Disposition: attachment; filename=a.csv")
    });

    let mut client = Client::start(&home, &["--cdp", &chrome.endpoint()]).await;
    client.open(&site.page("/", PAGE)).await;
    for (tool, target) in [("file_upload", "input"), ("file_upload", "button"), ("drop", "#zone")] {
        client.ok(tool, json!({ "target": target, "paths": ["list.txt"] })).await;
    }
    assert_eq!(
        client.evaluate("Promise.all(got)").await,
        json!(vec!["list.txt text/plain thé"; 3])
    );
    let refused = client.call("drop", json!({ "target": "#zone", "paths": ["folder"] })).await;
    assert_has(refused.unwrap_err(), "cannot read this machine's files");
    assert_has(client.ok("click", json!({ "target": "a" })).await, "on the browser's machine");
}
