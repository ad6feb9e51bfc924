//! The tools inside another program.

use axref::page::{Page, Role};
use axref::{ToolSpec, Toolbox, ToolboxOptions};
use axref_tests::{Chrome, SharedChrome, Site, assert_has, assert_lacks, evaluate, find_ref};
use serde_json::json;
use tokio::process::Command;

use crate::examples::path_of;
use crate::mcp_client::{Client, text_of};
use crate::{Home, repository};

#[tokio::test]
async fn a_toolbox_starts_on_a_chosen_tab_and_shares_its_refs_and_its_secrets() {
    let (home, chrome) = (Home::new(), Chrome::start().await);
    home.write("secrets.env", "PIN=hunter2");
    let browser = chrome.connect().await;
    let behind = browser.new_tab().await.unwrap();
    evaluate(&behind, "document.write('<button title=hunter2>Behind</button>'); document.close()")
        .await;
    let _in_front = browser.new_tab().await.unwrap();
    let options = ToolboxOptions::new().secrets(home.work().join("secrets.env"));
    let title = async |page: Page, arguments: serde_json::Value| {
        Ok(json!(page.attribute(arguments["target"].as_str().unwrap(), "title").await?))
    };
    let mut tools = Toolbox::with_options(options)
        .unwrap()
        .with_browser(browser)
        .with_tab(behind.target_id().unwrap())
        .with_tool(ToolSpec::new("title", "Get a title.", json!({ "type": "object" })), title);
    let shown = tools.call("browser_snapshot", json!({})).await.to_string();
    let reference = find_ref(&shown, "Behind");

    let snapshot = tools.page().await.unwrap().snapshot().await.unwrap();
    assert_eq!(snapshot.find(Role::Button, "Behind").unwrap().reference().to_string(), reference);
    let reply = tools.call("title", json!({ "target": reference })).await;
    assert_has(&reply, "PIN");
    assert_lacks(&reply, "hunter2");
    assert_has(tools.call("title", json!({ "target": "e99" })).await, "e99 is stale");
    tools.close().await;
}

#[tokio::test]
async fn the_example_adds_a_tool_to_the_server() {
    let (home, site) = (Home::new(), Site::start().await);
    let endpoint = SharedChrome::borrow().await.endpoint();
    let program = path_of("own_tool");
    let mut client = Client::spawn(home.program(program.to_str().unwrap(), &[&endpoint])).await;
    assert_has(client.request("tools/list", json!({})).await, "text_color");
    let url = site.page("/", "<button style='color: red'>Stop</button>");
    let shown = client.call("navigate", json!({ "url": url })).await.unwrap();
    let call = json!({ "name": "text_color", "arguments": { "target": find_ref(&shown, "Stop") } });
    assert_has(text_of(&client.request("tools/call", call).await).unwrap(), "rgb(255, 0, 0)");
}

#[tokio::test]
#[ignore = "it builds chromiumoxide"]
async fn the_example_reads_and_clicks_over_chromiumoxide() {
    let (chrome, site) = (Chrome::start().await, Site::start().await);
    site.page("/inner", "<button onclick='this.after(`Paid`)'>Pay</button>");
    let url = site.page("/", "<h1>Shop</h1><iframe src=/inner></iframe>");
    let ran = Command::new(env!("CARGO"))
        .args([
            "run",
            "--quiet",
            "--locked",
            "--",
            &format!("http://127.0.0.1:{}", chrome.port),
            &url,
            "f1e1",
        ])
        .current_dir(repository().join("examples/chromiumoxide"))
        .output();
    let ran = ran.await.unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    let printed = String::from_utf8(ran.stdout).unwrap();
    assert_has(&printed, "  - button \"Pay\" [ref=f1e1]\n");
    assert_has(&printed, "Paid");
}
