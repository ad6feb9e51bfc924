//! A page as a whole: its content, dialogs, streams, deadlines and end.

use std::time::Duration;

use axref_page::{
    Condition, DialogKind, DialogPolicy, DownloadState, ErrorKind, Page, PageOptions, PdfOptions,
};
use axref_tests::{PATIENCE, Response, assert_has, assert_lacks, eventually, new_tab_beside, open};

use crate::page::{assert_fails, js};

#[tokio::test]
async fn content_is_replaced_and_read_and_snapshots_follow() {
    let (page, site) = open("<button>Old</button>").await;
    site.handle("/late.js", |_| Response::new(200, "document.title = 'Late'"));
    let old = page.snapshot().await.unwrap();
    page.set_content("<!DOCTYPE html><script src='/late.js?delay=0.3'></script><input aria-label=Name><button>New</button>").await.unwrap();
    let content = page.content().await.unwrap();
    assert!(
        content.starts_with("<!DOCTYPE html><html><head><script")
            && content.contains("<title>Late"),
        "{content}"
    );
    assert_lacks(page.snapshot().await.unwrap(), "Old");
    assert_has(page.fill("input", "Ann").await.unwrap().diff.unwrap(), "[active]");
    assert_fails(page.click(old.nodes().next().unwrap()).await, ErrorKind::StaleRef, "stale");
}

#[tokio::test]
async fn a_page_comes_forward_and_closes_whatever_it_asks() {
    let (page, _site) =
        open("<button onclick='onbeforeunload = () => 1; alert()'>Go</button>").await;
    let browser = page.session().browser();
    browser.new_tab().await.unwrap();
    page.bring_to_front().await.unwrap();
    assert_eq!(Some(browser.current_tab().await.unwrap().id()), page.session().target_id());
    page.click("button").await.unwrap();
    page.close().await.unwrap();
    page.close().await.unwrap();
    assert_eq!(browser.tabs().await.unwrap().len(), 1);
    assert_has(page.snapshot().await.unwrap_err(), "closed");
}

#[tokio::test]
async fn a_policy_answers_dialogs_and_tells_of_them() {
    let (page, site) = open("<button onclick='onbeforeunload = () => 1; this.textContent = [confirm(`Sure?`), prompt(`Name`, `Ann`)]'>Go</button>").await;
    assert!(page.click("button").await.unwrap().dialog.is_some());
    page.set_dialog_policy(DialogPolicy::Accept);
    page.wait_for(Condition::Text("true,Ann".into()), PATIENCE).await.unwrap();
    page.set_dialog_policy(DialogPolicy::Dismiss);
    let outcome = page.click("button").await.unwrap();
    assert_eq!((outcome.dialog, outcome.answered_dialogs.len()), (None, 2));
    assert_eq!(page.inner_text("button").await.unwrap(), "false,");

    site.page("/frame", "<script>alert('Inner')</script>");
    let noisy = site
        .page("/noisy", "<script>alert('Hi'); alert('Again')</script><iframe src=/frame></iframe>");
    page.goto(&noisy).await.unwrap();
    assert_eq!(page.answered_dialogs()[4].kind, DialogKind::BeforeUnload);
    let options = PageOptions::new().dialog_policy(DialogPolicy::Dismiss);
    let pooled = Page::with_options(new_tab_beside(&page).await, options).await.unwrap();
    for _ in 0..3 {
        pooled.goto(&noisy).await.unwrap();
    }
}

#[tokio::test]
async fn a_pdf_has_the_paper_and_the_pages_asked_for() {
    let (page, _site) = open(&"<h1 style='break-after: page'>Part</h1>".repeat(3)).await;
    let options = PdfOptions::new()
        .paper_mm(127.0, 254.0)
        .landscape(true)
        .pages("2-3")
        .outline(true)
        .footer("<i class=pageNumber></i>");
    let pdf = page.pdf_with(&options).await.unwrap();
    let pdf = String::from_utf8_lossy(&pdf);
    assert_eq!(pdf.matches("/MediaBox [0 0 720 360]").count(), 2);
    assert_has(page.pdf_with(&PdfOptions::new().pages("9")).await.unwrap_err(), "Page range");
}

#[tokio::test]
async fn streams_tell_what_follows_and_end_with_the_tab() {
    let (plain, site) =
        open("<script>console.log('before')</script><a href='/file' download=a.txt>Get</a>").await;
    site.page("/file", "text");
    let folder = tempfile::TempDir::new().unwrap();
    let page = Page::with_options(
        plain.session().clone(),
        PageOptions::new().download_folder(folder.path()),
    )
    .await
    .unwrap();
    let mut messages = page.console_stream();
    let mut requests = page.request_stream();
    let mut downloads = page.download_stream();
    js(
        &page,
        "async () => { console.log('after'); await (await fetch('/file?token=abcdefgh')).text() }",
    )
    .await;
    assert_eq!(messages.recv().await.unwrap().unwrap().text, "after");
    let fetch =
        async || requests.recv().await.unwrap().ok().filter(|request| request.kind == "fetch");
    let request = eventually("the request", fetch).await;
    assert_eq!((request.status, request.finished), (Some(200), true));
    assert_eq!(request.url, site.url("/file?token=abcdefgh"));
    assert_lacks(format!("{request:?}"), "abcdefgh");
    page.click("a").await.unwrap();
    let download = downloads.recv().await.unwrap().unwrap();
    assert_eq!(
        (download.state, download.path),
        (DownloadState::Completed, Some(folder.path().join("a.txt")))
    );

    js(&page, "() => { for (let n = 0; n < 5000; n++) console.log(n) }").await;
    page.console();
    assert_has(messages.recv().await.unwrap().unwrap_err(), "were dropped here");
    page.close().await.unwrap();
    while messages.recv().await.is_some() {}
    while requests.recv().await.is_some() {}
    assert!(downloads.recv().await.is_none() && page.console_stream().recv().await.is_none());
}

#[tokio::test]
async fn only_a_response_after_the_call_is_waited_for() {
    let (page, site) =
        open("<button onclick='fetch(`/api?` + ++this.value).then((r) => r.text())'>Go</button>")
            .await;
    site.handle("/api", |request| Response::new(201, &request.target));
    page.click("button").await.unwrap();
    let late = page.wait_for_response("**/api*", Duration::from_millis(200)).await;
    assert_fails(late, ErrorKind::Timeout, "before the wait began");
    let next = page.wait_for_response("**/api*", PATIENCE);
    page.click("button").await.unwrap();
    let response = next.await.unwrap();
    assert_eq!(response.status, Some(201));
    assert_eq!(page.response_body(&response).await.unwrap(), b"/api?2");
}

#[tokio::test]
async fn one_check_finishes_however_short_the_wait() {
    let (page, _site) = open("<p>Here</p>").await;
    page.wait_for(Condition::NetworkIdle, PATIENCE).await.unwrap();
    let slow = "() => { for (const end = Date.now() + 1500; Date.now() < end; ); return true }";
    for condition in [
        Condition::Element("p".into()),
        Condition::Text("here".into()),
        Condition::Predicate(slow.into()),
        Condition::NetworkIdle,
    ] {
        page.wait_for(condition, Duration::ZERO).await.unwrap();
    }
    assert_fails(
        page.wait_for(Condition::Element("b".into()), Duration::ZERO).await,
        ErrorKind::Timeout,
        "0 matched",
    );
}

#[tokio::test]
async fn a_call_has_its_own_timeout_longer_or_shorter() {
    let (plain, site) = open("").await;
    let brief = Duration::from_millis(300);
    let options = PageOptions::new().action_timeout(brief);
    let page = Page::with_options(plain.session().with_timeout(Duration::from_secs(3)), options)
        .await
        .unwrap();
    let patient = page.with_timeout(PATIENCE);
    js(&page, "setTimeout(() => (document.body.innerHTML = '<button>Late</button>'), 2000)").await;
    patient.click("button").await.unwrap();
    js(&patient, "new Promise((done) => setTimeout(done, 4500))").await;
    let hasty = plain.with_timeout(brief);
    assert_fails(
        hasty.evaluate::<()>("new Promise(() => {})", &[]).await,
        ErrorKind::Timeout,
        "300.0ms",
    );
    assert_fails(hasty.click("a").await, ErrorKind::NotFound, "300.0ms");
    assert_fails(hasty.goto(&site.url("/?delay=20")).await, ErrorKind::Timeout, "300.0ms");
}
