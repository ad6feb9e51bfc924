use std::time::Duration;

use axref_page::{Condition, ErrorKind, Page, PageOptions};
use axref_tests::{PATIENCE, Response, assert_has, open};

use crate::page::{assert_fails, js};

#[tokio::test]
async fn the_diff_includes_what_timers_and_requests_bring() {
    let (page, site) = open(
        "<p id=out></p><button id=debounced onclick='setTimeout(() => out.textContent = \"Timer\", 150)'>A</button>
        <button id=fetching onclick='out.textContent = \"Wait\"; fetch(\"/data?delay=0.8\").then((r) => r.text()).then((t) => out.textContent = t)'>B</button>
        <button id=slow onclick='fetch(\"/data?delay=600\")'>C</button><button id=idle>D</button>",
    )
    .await;
    site.handle("/data", |_| Response::new(200, "Fetched"));
    page.snapshot().await.unwrap();
    assert_has(page.click("#debounced").await.unwrap().diff.unwrap(), "Timer");
    assert_has(page.click("#fetching").await.unwrap().diff.unwrap(), "Fetched");

    let hasty = Page::with_options(
        page.session().clone(),
        PageOptions::new().settle_timeout(Duration::from_millis(20)),
    )
    .await
    .unwrap();
    assert!(hasty.click("#slow").await.unwrap().still_loading);
    // With a bound this long, only an action that waits for nothing can return.
    let patient = Page::with_options(
        page.session().clone(),
        PageOptions::new().settle_timeout(Duration::MAX),
    )
    .await
    .unwrap();
    assert!(
        !tokio::time::timeout(axref_tests::PATIENCE, patient.click("#idle"))
            .await
            .unwrap()
            .unwrap()
            .still_loading
    );
}

#[tokio::test]
async fn navigations_tabs_downloads_and_choosers_are_reported() {
    let (page, site) = open(
        "<a id=hash href=#part>a</a> <a id=tab href=/next target=_blank>b</a> <a id=file href=/file>c</a> <input type=file multiple>
        <a id=empty href=/empty>d</a> <form action=$OTHER/next><input type=hidden name=delay value=0.8><button>Send</button></form>",
    )
    .await;
    site.handle("/next", |_| Response::new(201, "<title>Next</title>"));
    site.handle("/empty", |_| Response::new(204, ""));
    site.handle("/file", |_| {
        Response::new(200, "x").with("Content-Disposition: attachment; filename=report.csv")
    });
    let browser = page.session().browser();
    browser
        .session()
        .send_raw("Browser.setDownloadBehavior", &serde_json::json!({ "behavior": "deny" }))
        .await
        .unwrap();

    let within = page.click("#hash").await.unwrap();
    assert_eq!((within.navigation.unwrap().url, within.new_document), (site.url("/#part"), false));
    assert_eq!(page.click("#file").await.unwrap().downloads[0].file_name, "report.csv");
    // These are the signs by which a download that is announced late is waited for.
    let file = page.requests().into_iter().find(|one| one.url.ends_with("/file")).unwrap();
    assert_eq!((file.status, file.failure.as_deref()), (Some(200), Some("net::ERR_ABORTED")));
    assert!(page.click("input[type=file]").await.unwrap().file_chooser.unwrap().multiple);
    assert!(page.click("#empty").await.unwrap().navigation.is_none());
    assert_eq!(page.click("#tab").await.unwrap().new_tabs[0].url(), site.url("/next"));
    let sent = page.click("button").await.unwrap();
    let location = sent.navigation.unwrap();
    assert_eq!(
        (&*location.title, location.status, sent.new_document, sent.still_loading),
        ("Next", Some(201), true, false)
    );
    assert!(page.file_chooser().is_none());
}

#[tokio::test]
async fn a_dialog_hangs_no_call() {
    let (page, site) = open("<button onmousedown='answer = prompt(\"Name?\", \"x\"); alert(\"Again\")'>Ask</button><input oninput='alert(1)'>").await;
    let dialog = page.click("button").await.unwrap().dialog.unwrap();
    assert_eq!((dialog.kind, &*dialog.default_text), (axref_page::DialogKind::Prompt, "x"));
    assert_fails(page.snapshot().await, ErrorKind::Dialog, "Name?");
    assert_fails(page.click("button").await, ErrorKind::Dialog, "Name?");
    assert_fails(page.evaluate::<()>("0", &[]).await, ErrorKind::Dialog, "Name?");
    assert_eq!(page.location().await.unwrap().url, site.url("/"));
    let next = page.accept_dialog(Some("Mai")).await.unwrap();
    assert_eq!(next.dialog.unwrap().message, "Again");
    page.dismiss_dialog().await.unwrap();
    assert_eq!(js(&page, "answer").await, "Mai");

    assert_fails(page.type_text("input", "abc").await, ErrorKind::Dialog, "after 1 of 3");
    page.dismiss_dialog().await.unwrap();
    assert_fails(
        page.goto(&site.page("/loud", "<script>alert('Hello')</script><p>Loaded")).await,
        ErrorKind::Dialog,
        "Hello",
    );
    page.accept_dialog(None).await.unwrap();
    assert_has(page.snapshot().await.unwrap(), "Loaded");
}

#[tokio::test]
async fn a_click_that_closes_its_tab_is_done() {
    let (page, site) = open("<button onclick='window.open(\"/popup\")'>Open</button>").await;
    site.page("/popup", "<button onclick='window.close()'>Close</button>");
    let opened = page.click("button").await.unwrap().new_tabs.remove(0);
    let popup =
        Page::new(page.session().browser().attach(opened.id()).await.unwrap()).await.unwrap();
    popup.click("button").await.unwrap();
    assert_eq!(popup.session().ended().await.kind(), axref_client::ErrorKind::Closed);
}

#[tokio::test]
async fn an_action_that_a_dialog_cuts_short_is_not_done() {
    let (page, _site) = open(
        "<button onclick='confirm(`Replace?`) && picker.click()'>Attach</button><div><input id=picker type=file hidden></div>
        <p id=card onmousedown='alert(`Locked`)'>Card</p><p id=pile>Pile</p>",
    )
    .await;
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_fails(page.upload("button", &[file.path()]).await, ErrorKind::Dialog, "Replace?");
    page.dismiss_dialog().await.unwrap();
    assert_fails(page.drag("#card", "#pile").await, ErrorKind::Dialog, "Locked");
}

#[tokio::test]
async fn text_is_found_across_links_but_not_made_up_from_neighbours() {
    let (page, _site) = open(
        "<p>Total: 1</p><p>0 items</p><div>Due: 2</div><div>5 days</div><p>Read <a href=#>the rule</a>s, <a href=#>now</a>.</p><a href=#>x</a>",
    )
    .await;
    for text in ["total: 1  0 items", "Read the rules, now."] {
        page.wait_for(Condition::Text(text.into()), PATIENCE).await.unwrap();
    }
    for text in ["Total: 10", "Due: 25", "now.x", "the rul es"] {
        page.wait_for(Condition::TextGone(text.into()), PATIENCE).await.unwrap();
    }
}
