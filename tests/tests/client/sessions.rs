use std::time::Duration;

use axref_client::{Call, ErrorKind, Session, Value, json};
use axref_page::Page;
use axref_tests::{Chrome, SharedChrome, Site, assert_has, evaluate, eventually};
use futures::future::join_all;

fn never(session: &Session) -> Call<Value> {
    session.send_raw(
        "Runtime.evaluate",
        &json!({ "expression": "new Promise((keep) => window.keep = keep)", "awaitPromise": true }),
    )
}

#[tokio::test]
async fn each_ending_fails_pending_calls_with_its_own_kind() {
    let chrome = SharedChrome::borrow().await;
    let browser = chrome.connect().await;
    let waiting = async || {
        let tab = browser.new_tab().await.unwrap();
        let call = never(&tab);
        evaluate(&tab, "0").await;
        (call, tab)
    };

    let (call, tab) = waiting().await;
    browser.close_tab(tab.target_id().unwrap()).await.unwrap();
    assert_eq!(call.await.unwrap_err().kind(), ErrorKind::Closed);
    assert_eq!(
        browser.attach(tab.target_id().unwrap()).await.unwrap_err().kind(),
        ErrorKind::NotFound
    );

    let (call, tab) = waiting().await;
    tab.detach().await.unwrap();
    assert_eq!(call.await.unwrap_err().kind(), ErrorKind::Detached);
    assert_eq!(never(&tab).await.unwrap_err().kind(), ErrorKind::Detached);

    let (call, tab) = waiting().await;
    tab.send_raw("Page.crash", &json!({})).forget();
    assert_eq!(call.await.unwrap_err().kind(), ErrorKind::Crashed);
    let late = browser.attach(tab.target_id().unwrap()).await.unwrap();
    assert_eq!(
        never(&late).timeout(Duration::from_millis(200)).await.unwrap_err().kind(),
        ErrorKind::Crashed
    );
    tab.send_raw("Page.reload", &json!({})).await.unwrap();
    eventually("the tab revive", async || tab.failure().is_none().then_some(())).await;
    assert_eq!(evaluate(&tab, "1").await, 1);

    let (call, _tab) = waiting().await;
    chrome.launched.close().await;
    assert!(matches!(call.await.unwrap_err().kind(), ErrorKind::Disconnected | ErrorKind::Closed));
    assert_eq!(browser.session().ended().await.kind(), ErrorKind::Disconnected);
}

#[tokio::test]
async fn a_stuck_tab_names_its_cause_and_spares_the_others() {
    let chrome = SharedChrome::borrow().await;
    let browser = chrome.connect().await;
    for (script, cause) in [("while (true);", "busy running a script"), ("alert(1)", "dialog")] {
        let (other, tab) = (
            browser.new_tab().await.unwrap(),
            browser.new_tab_in(&browser.new_context().await.unwrap()).await.unwrap(),
        );
        evaluate(&tab, "0").await;
        tab.send_raw("Runtime.evaluate", &json!({ "expression": script })).forget();
        let error = eventually(cause, async || {
            let error = tab
                .send_raw("DOM.getDocument", &json!({}))
                .timeout(Duration::from_millis(200))
                .await
                .err();
            error.filter(|error| error.to_string().contains(cause))
        });
        assert_eq!(error.await.kind(), ErrorKind::Timeout);
        assert_eq!(evaluate(&other, "2").await, 2);
        browser.close_tab(tab.target_id().unwrap()).await.unwrap();
    }
}

#[tokio::test]
async fn unknown_methods_and_oversized_commands_leave_the_line_open() {
    let chrome = SharedChrome::borrow().await;
    let tab = chrome.connect().await.new_tab().await.unwrap();
    assert_eq!(
        tab.send_raw("No.such", &json!({})).await.unwrap_err().kind(),
        ErrorKind::Unsupported
    );
    let error = tab.send_raw("Page.navigate", &json!({})).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Protocol);
    assert_has(error, "url");
    let huge = json!({ "expression": "1".repeat(101 << 20) });
    assert_eq!(
        tab.send_raw("Runtime.evaluate", &huge).await.unwrap_err().kind(),
        ErrorKind::TooLarge
    );
    assert_eq!(evaluate(&tab, "3").await, 3);
}

#[tokio::test]
async fn contexts_are_isolated_and_workers_can_be_attached_to() {
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    let (browser, url) = (chrome.connect().await, site.page("/", ""));
    let context = browser.new_context().await.unwrap();
    let (inside, outside) =
        (browser.new_tab_in(&context).await.unwrap(), browser.new_tab().await.unwrap());
    for tab in [&inside, &outside] {
        Page::new(tab.clone()).await.unwrap().goto(&url).await.unwrap();
    }
    evaluate(&inside, "document.cookie = 'a=1'").await;
    assert_eq!(evaluate(&outside, "document.cookie").await, "");
    browser.close_context(&context).await.unwrap();
    assert_eq!(inside.ended().await.kind(), ErrorKind::Closed);

    for (constructor, kind) in [("Worker", "worker"), ("SharedWorker", "shared_worker")] {
        // A worker is listed before it runs.
        let started = format!(
            "new Promise((done) => {{
                const source = 'self.postMessage?.(0); onconnect = (event) => event.ports[0].postMessage(0)';
                const worker = window.{kind} = new {constructor}(URL.createObjectURL(new Blob([source])));
                (worker.port ?? worker).onmessage = () => done(0);
            }})"
        );
        evaluate(&outside, &started).await;
        let worker = eventually(kind, async || {
            browser.targets().await.unwrap().into_iter().find(|target| target.kind() == kind)
        })
        .await;
        assert_has(
            evaluate(&browser.attach(worker.id()).await.unwrap(), "self.constructor.name").await,
            "WorkerGlobalScope",
        );
    }
}

#[tokio::test]
async fn thirty_tabs_share_one_connection() {
    let chrome = SharedChrome::borrow().await;
    let browser = chrome.connect().await;
    let work = async |number: usize| {
        let tab = browser.new_tab().await.unwrap().with_timeout(axref_tests::PATIENCE);
        evaluate(&tab, &format!("document.body.innerHTML = '<button>Tab {number}</button>'")).await;
        let snapshot = axref_snapshot::Snapshotter::new(tab).capture().await.unwrap();
        assert_eq!(snapshot.text(), format!("- button \"Tab {number}\" [ref=e1]\n"));
    };
    join_all((0..30).map(work)).await;
    assert_eq!(browser.tabs().await.unwrap().len(), 31);
}

#[tokio::test]
async fn ids_convert_and_a_stream_is_read_to_its_end() {
    use axref_client::cdp::{page, target};
    let browser = Chrome::options().launch().await.unwrap();
    let context = browser.new_context().await.unwrap();
    let create = target::CreateTarget::new("data:text/html,Hi").browser_context_id(&context);
    let created = browser.session().send(create).await.unwrap().target_id;
    let tab = browser.attach(&created.into()).await.unwrap();
    let ask = target::GetTargetInfo::new().target_id(tab.target_id().unwrap());
    let info = browser.session().send(ask).await.unwrap().target_info;
    assert_eq!(info.browser_context_id.map(Into::into), Some(context));

    let print = page::PrintToPdf::new().transfer_mode("ReturnAsStream".into());
    let stream = tab.send(print).await.unwrap().stream.unwrap();
    let pdf = tab.read_stream(stream.as_str()).await.unwrap();
    assert!(pdf.starts_with(b"%PDF") && pdf.trim_ascii_end().ends_with(b"%%EOF"));
    assert_has(tab.read_stream(stream.as_str()).await.unwrap_err(), "Invalid stream handle");
}
