//! After a crash, a cut or a pause, nothing is repeated, and nothing of the user's is touched.

use std::sync::{Arc, Mutex};

use axref::Toolbox;
use axref_tests::{Chrome, Site, assert_has, assert_lacks, evaluate, eventually};
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::Home;
use crate::mcp_client::Client;

async fn attached(home: &Home, chrome: &Chrome, flags: &[&str]) -> Client {
    Client::start(home, &[&["--cdp-endpoint", &chrome.endpoint()], flags].concat()).await
}

async fn addresses(chrome: &Chrome) -> Vec<String> {
    chrome.launched.tabs().await.unwrap().iter().map(|tab| tab.url().to_owned()).collect()
}

async fn session_at(chrome: &Chrome, url: &str) -> axref_page::Session {
    let find =
        async || chrome.launched.tabs().await.unwrap().into_iter().find(|it| it.url() == url);
    chrome.launched.attach(eventually("the tab", find).await.id()).await.unwrap()
}

/// Opens a tab in front, as the user would.
async fn users_tab(chrome: &Chrome, url: &str) -> axref_page::Session {
    chrome
        .launched
        .session()
        .send_raw("Target.createTarget", &json!({ "url": url }))
        .await
        .unwrap();
    session_at(chrome, url).await
}

#[tokio::test]
async fn a_crash_on_the_answer_to_a_form_sends_it_again_only_when_asked() {
    let (home, chrome, site) = (Home::new(), Chrome::start().await, Site::start().await);
    let form = site.page("/", "<form method=post action=/order><button>Order</button></form>");
    let done = site.page("/order", "<h1>Thank you</h1>");
    let mut client = attached(&home, &chrome, &["--caps=extra"]).await;
    let crash = async |client: &mut Client, url: &str| {
        session_at(&chrome, url).await.send_raw("Page.crash", &json!({})).await.unwrap_err();
        client.call("snapshot", json!({})).await.unwrap_err()
    };
    client.open(&form).await;
    assert_has(crash(&mut client, &form).await, "has been reloaded");
    client.ok("click", json!({ "target": "button" })).await;
    assert_has(crash(&mut client, &done).await, "was not reloaded");
    assert_has(client.call("click", json!({ "target": "h1" })).await.unwrap_err(), "not reloaded");
    assert_has(client.ok("tabs", json!({})).await, "not reloaded");
    assert_eq!(site.received("/order").len(), 1);

    assert_has(client.ok("reload", json!({})).await, "Thank you");
    assert_eq!(site.received("/order").len(), 2);
    crash(&mut client, &done).await;
    assert_has(client.open(&form).await, "button \"Order\"");
    assert_eq!(site.received("/order").len(), 2);
}

#[tokio::test]
async fn after_a_cut_the_tools_return_to_their_tab_or_to_none() {
    let (home, chrome, site) = (Home::new(), Chrome::start().await, Site::start().await);
    let [work, draft, next] = ["/work", "/draft", "/next"].map(|path| site.page(path, path));
    let line = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = line.local_addr().unwrap().to_string();
    let calls = Arc::new(Mutex::new(JoinSet::new()));
    let (port, open) = (chrome.port, calls.clone());
    tokio::spawn(async move {
        while let Ok((mut near, _)) = line.accept().await {
            let mut far = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
            open.lock()
                .unwrap()
                .spawn(async move { tokio::io::copy_bidirectional(&mut near, &mut far).await });
        }
    });
    let mut client = Client::start(&home, &["--cdp-endpoint", &endpoint]).await;
    let cut = async |client: &mut Client| {
        calls.lock().unwrap().abort_all();
        eventually("the cut", async || client.call("tabs", json!({})).await.err()).await;
    };
    client.open(&work).await;
    users_tab(&chrome, &draft).await;
    cut(&mut client).await;
    assert_has(client.ok("snapshot", json!({})).await, "/work");

    cut(&mut client).await;
    let own = session_at(&chrome, &work).await;
    chrome.launched.close_tab(own.target_id().unwrap()).await.unwrap();
    own.ended().await;
    assert_has(client.call("snapshot", json!({})).await.unwrap_err(), "the tab has closed");
    assert_lacks(client.ok("tabs", json!({})).await, "(current)");
    client.open(&next).await;

    // Nor does closing a tab, or all of them, hand the user's to the next call.
    client.ok("tabs", json!({ "action": "close" })).await;
    client.open(&work).await;
    client.ok("close", json!({})).await;
    client.open(&work).await;
    assert!(addresses(&chrome).await.contains(&draft));
}

#[tokio::test]
async fn an_idle_server_does_not_let_go_of_a_browser_whose_requests_it_stops() {
    let (home, chrome, site) = (Home::new(), Chrome::start().await, Site::start().await);
    let url = site.page("/", "Hello");
    let mut client = attached(&home, &chrome, &["--caps=network", "--idle-timeout=300"]).await;
    client.open(&url).await;
    client.ok("route", json!({ "pattern": "**/pay", "abort": "failed" })).await;
    let later = "new Promise((done) => setTimeout(done, 1000)).then(() => fetch('/pay')).then(() => 'sent', () => 'failed')";
    assert_eq!(evaluate(&session_at(&chrome, &url).await, later).await, "failed");
}

#[tokio::test]
async fn a_toolbox_on_a_given_browser_leaves_no_context_and_takes_no_proxy() {
    let chrome = Chrome::start().await;
    let contexts = async || {
        let all = chrome.launched.session().send_raw("Target.getBrowserContexts", &json!({})).await;
        all.unwrap()["browserContextIds"].as_array().unwrap().len()
    };
    let toolbox = |flag| Toolbox::new([flag]).unwrap().with_browser(chrome.launched.clone());
    for is_closed in [true, false] {
        let mut tools = toolbox("--isolated");
        let named = json!({ "action": "new", "isolatedContext": "other" });
        assert!(tools.call("browser_tabs", named).await.error().is_none());
        assert_eq!(contexts().await, 2);
        if is_closed {
            tools.close().await;
            assert_eq!(contexts().await, 0);
        }
        drop(tools);
        eventually("no context", async || (contexts().await == 0).then_some(())).await;
    }
    let reply = toolbox("--proxy-server=127.0.0.1:9").call("browser_snapshot", json!({})).await;
    assert_has(reply.error().unwrap(), "--proxy-server cannot be used");
}

#[tokio::test]
async fn a_tab_behind_another_is_hidden_again_after_a_click_and_keeps_its_focus_and_dialog() {
    let (home, chrome, site) = (Home::new(), Chrome::start().await, Site::start().await);
    let url = site.page("/", "<input onblur='left = true'><button onclick='said = confirm()'>Ask</button><script>left = false</script>");
    let mut client = attached(&home, &chrome, &[]).await;
    client.open(&url).await;
    let behind = session_at(&chrome, &url).await;
    users_tab(&chrome, &site.page("/mail", "Mail")).await;
    client.ok("click", json!({ "target": "input" })).await;
    let is_hidden = async || (evaluate(&behind, "document.hidden").await == true).then_some(());
    eventually("the tab hidden", is_hidden).await;
    assert_eq!(evaluate(&behind, "left").await, false);

    assert_has(client.ok("click", json!({ "target": "button" })).await, "confirm");
    client.call("wait_for", json!({ "time": 1.5 })).await.ok();
    client.ok("handle_dialog", json!({ "accept": true })).await;
    assert_eq!(evaluate(&behind, "said").await, true);
}

#[tokio::test]
async fn a_resize_reaches_popups_and_has_no_new_tab_wait_for_a_suspended_server() {
    let (home, chrome, site) = (Home::new(), Chrome::start().await, Site::start().await);
    let popup = site.page("/popup", "Popup");
    let mut client = attached(&home, &chrome, &[]).await;
    client.open(&site.page("/", "<a href=/popup target=_blank>Open</a>")).await;
    client.ok("resize", json!({ "width": 411, "height": 500 })).await;
    client.ok("click", json!({ "target": "a" })).await;
    let popup = session_at(&chrome, &popup).await;
    eventually("the size", async || (evaluate(&popup, "innerWidth").await == 411).then_some(()))
        .await;

    client.signal("STOP").await;
    let tab = users_tab(&chrome, &site.page("/mail", "<title>Mail</title>")).await;
    eventually("the page", async || {
        (evaluate(&tab, "document.title").await == "Mail").then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_tab_that_is_stuck_in_a_script_can_be_left() {
    let (home, chrome, site) = (Home::new(), Chrome::start().await, Site::start().await);
    let [first, second] = ["/first", "/second"].map(|path| site.page(path, "<h1>Free</h1>"));
    let stick = async |tab: axref_page::Session, name: &str| {
        let script =
            format!("setInterval(() => {{ navigator.sendBeacon('/{name}'); for (;;); }}, 1)");
        tab.send_raw("Runtime.evaluate", &json!({ "expression": script })).forget();
        eventually("the script", async || site.received(&format!("/{name}")).pop()).await;
        tab
    };
    // First before the server has ever reached it, and then while it has.
    let tab = users_tab(&chrome, &first).await;
    eventually("the page", async || {
        evaluate(&tab, "document.body?.innerText")
            .await
            .as_str()
            .filter(|it| *it == "Free")
            .map(drop)
    })
    .await;
    let tab = stick(tab, "before").await;
    let mut client = attached(&home, &chrome, &[]).await;
    assert_has(client.open(&second).await, "Free");
    let _tab = stick(tab, "after").await;
    assert_has(client.open(&first).await, "Free");
}
