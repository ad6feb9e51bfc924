//! The library over a stream and a sink of the user's.

use axref_client::{Browser, ConnectOptions, ErrorKind};
use axref_page::{Page, Role};
use axref_snapshot::Snapshotter;
use axref_tests::{Chrome, assert_has, evaluate};
use futures::{SinkExt, StreamExt, TryStreamExt};
use tokio_tungstenite::tungstenite::{Error, Message};

async fn connect_over_socket(chrome: &Chrome, path: &str) -> Browser {
    let tcp = tokio::net::TcpStream::connect(("127.0.0.1", chrome.port)).await.unwrap();
    let url = format!("ws://127.0.0.1:{}{path}", chrome.port);
    let (sink, stream) = tokio_tungstenite::client_async(url, tcp).await.unwrap().0.split();
    let sink = sink.with(async |json: String| Ok::<_, Error>(Message::text(json)));
    ConnectOptions::new().connect_over(sink, stream.map_ok(Message::into_data)).await.unwrap()
}

#[tokio::test]
async fn a_page_is_read_and_clicked_and_the_end_of_the_stream_fails_calls() {
    let chrome = Chrome::start().await;
    let ports = std::fs::read_to_string(chrome.profile.path().join("DevToolsActivePort")).unwrap();
    let browser = connect_over_socket(&chrome, ports.lines().nth(1).unwrap()).await;
    let page = Page::new(browser.new_tab().await.unwrap()).await.unwrap();
    page.set_content("<button onclick='this.after(`Saved`)'>Save</button>").await.unwrap();
    let snapshot = page.snapshot().await.unwrap();
    let outcome = page.click(snapshot.find(Role::Button, "Save").unwrap()).await.unwrap();
    assert_has(outcome.diff.unwrap(), "Saved");

    chrome.launched.close().await;
    assert_eq!(browser.version().await.unwrap_err().kind(), ErrorKind::Disconnected);
}

#[tokio::test]
async fn a_transport_to_one_page_reads_that_page_and_attaches_to_nothing() {
    let chrome = Chrome::start().await;
    let tab = chrome.launched.new_tab().await.unwrap();
    evaluate(&tab, "document.write('<h1>Behind</h1>'); document.close()").await;
    let _in_front = chrome.launched.new_tab().await.unwrap();
    let path = format!("/devtools/page/{}", tab.target_id().unwrap());
    let session = connect_over_socket(&chrome, &path).await.session().clone();
    assert_eq!(session.target_id(), tab.target_id());
    let snapshots = Snapshotter::new(session);
    assert_has(snapshots.capture().await.unwrap(), "heading \"Behind\"");
    assert_eq!(snapshots.document().await.unwrap().session().id(), None);
}
