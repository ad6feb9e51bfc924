//! Each download is followed to its file.

use std::time::Duration;

use axref_page::{Download, DownloadState, ErrorKind, Page, PageOptions};
use axref_tests::{Chrome, PATIENCE, Response, Site};
use serde_json::json;
use tempfile::TempDir;

use crate::page::assert_fails;

const LINKS: &str = "<a id=plain href=/file>a</a> <a id=blank href=/file target=_blank>b</a> <a id=named href=/text download=report.csv>c</a>
    <button id=late onclick='setTimeout(() => plain.click(), 1500)'>d</button> <a id=broken href=/missing download=lost.csv>e</a>
    <iframe src=$OTHER/frame></iframe>";

async fn site() -> Site {
    let site = Site::start().await;
    site.page("/", LINKS);
    site.page("/frame", "<a href=/file>f</a>");
    site.handle("/text", |_| Response::new(200, "a,b"));
    site.handle("/file", |_| {
        Response::new(200, "a,b").with("Content-Disposition: attachment; filename=report.csv")
    });
    site
}

#[track_caller]
fn assert_is_in(download: &Download, folder: &TempDir) -> String {
    assert_eq!(download.state, DownloadState::Completed, "{download:?}");
    let path = download.path.as_ref().unwrap();
    assert_eq!(std::fs::read_to_string(path).unwrap(), "a,b");
    path.strip_prefix(folder.path()).unwrap().display().to_string()
}

#[tokio::test]
async fn however_it_begins_it_ends_in_a_file_of_its_own() {
    let (chrome, site, folder) = (Chrome::start().await, site().await, TempDir::new().unwrap());
    let context = chrome.launched.new_context().await.unwrap();
    let tab = chrome.launched.new_tab_in(&context).await.unwrap();
    let page =
        Page::with_options(tab, PageOptions::new().download_folder(folder.path())).await.unwrap();
    page.goto(&site.url("/")).await.unwrap();
    for target in ["#plain", "#blank", "#named", "iframe >> a"] {
        let outcome = page.click(target).await.unwrap();
        assert_eq!(
            (outcome.downloads.len(), outcome.new_tabs.len()),
            (1, 0),
            "{target}: {outcome:?}"
        );
        assert_is_in(&page.wait_for_download(PATIENCE).await.unwrap(), &folder);
    }
    page.click("#late").await.unwrap();
    assert_is_in(&page.wait_for_download(PATIENCE).await.unwrap(), &folder);
    let error = page.goto(&site.url("/file")).await.unwrap_err();
    assert_is_in(&error.outcome().unwrap().downloads[0], &folder);

    let names: Vec<_> = page.downloads().iter().map(|one| assert_is_in(one, &folder)).collect();
    assert_eq!(names, ["", "-1", "-2", "-3", "-4", "-5"].map(|copy| format!("report{copy}.csv")));
    page.click("#broken").await.unwrap();
    assert_eq!(page.wait_for_download(PATIENCE).await.unwrap().state, DownloadState::Failed);
    let none = page.wait_for_download(Duration::from_millis(50)).await;
    assert_fails(none, ErrorKind::Timeout, "no download had ended");
}

#[tokio::test]
async fn the_browsers_own_setting_holds_and_other_tabs_stay_private() {
    let (chrome, site, folder) = (Chrome::start().await, site().await, TempDir::new().unwrap());
    let setting = json!({ "behavior": "allow", "downloadPath": folder.path() });
    chrome.launched.session().send_raw("Browser.setDownloadBehavior", &setting).await.unwrap();
    let browser = chrome.connect().await;
    let page = Page::new(browser.new_tab().await.unwrap()).await.unwrap();
    page.goto(&site.url("/")).await.unwrap();
    page.click("#plain").await.unwrap();
    assert_eq!(
        assert_is_in(&page.wait_for_download(PATIENCE).await.unwrap(), &folder),
        "report.csv"
    );

    let other = Page::new(browser.new_tab().await.unwrap()).await.unwrap();
    other.goto(&site.url("/file")).await.unwrap_err();
    assert_eq!((page.downloads().len(), other.downloads().len()), (1, 1));
    let contexts =
        browser.session().send_raw("Target.getBrowserContexts", &json!({})).await.unwrap();
    assert_eq!(contexts["browserContextIds"], json!([]));
}
