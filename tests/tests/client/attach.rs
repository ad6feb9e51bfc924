use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axref_client::{Browser, ConnectOptions, ErrorKind, json};
use axref_tests::{
    Chrome, Fake, Peer, Relay, Response, Site, assert_has, assert_lacks, evaluate, eventually,
};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

#[tokio::test]
async fn every_way_of_writing_an_endpoint_connects() {
    let chrome = Chrome::start().await;
    let (port, profile) = (chrome.port, chrome.profile.path());
    let socket = std::fs::read_to_string(profile.join("DevToolsActivePort")).unwrap();
    for endpoint in [
        format!("{port}"),
        format!(" :{port}\r\n"),
        format!("LocalHost:{port}"),
        format!("HTTP://127.0.0.1:{port}/"),
        format!("http://localhost:{port}/json/version"),
        format!("http://localhost:{port}/json/version/"),
        format!("ws://127.0.0.1:{port}"),
        format!("WS://127.0.0.1:{port}{}", socket.lines().nth(1).unwrap()),
        profile.display().to_string(),
    ] {
        let browser =
            Browser::connect(&endpoint).await.unwrap_or_else(|error| panic!("{endpoint}: {error}"));
        assert_eq!(browser.tabs().await.unwrap().len(), 1, "{endpoint}");
    }
}

#[tokio::test]
async fn a_page_endpoint_reaches_that_page_alone() {
    let chrome = Chrome::start().await;
    let tab = chrome.launched.new_tab().await.unwrap();
    evaluate(&tab, "document.title = 'mine'").await;
    let id = tab.target_id().unwrap();
    let browser = Browser::connect(&format!("ws://127.0.0.1:{}/devtools/page/{id}", chrome.port))
        .await
        .unwrap();
    assert_eq!(evaluate(browser.session(), "document.title").await, "mine");
    assert_eq!(browser.current_tab().await.unwrap().id(), id);
    let snapshot =
        axref_snapshot::Snapshotter::new(browser.session().clone()).capture().await.unwrap();
    assert_eq!(snapshot.title(), "mine");
}

/// Passes connections on to a port, as a container's published port does.
fn forward(listener: TcpListener, port: u16) {
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let mut browser = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
            tokio::spawn(
                async move { tokio::io::copy_bidirectional(&mut client, &mut browser).await },
            );
        }
    });
}

#[tokio::test]
async fn a_browser_on_ipv6_alone_is_found() {
    let chrome = Chrome::start().await;
    let listener = TcpListener::bind("[::1]:0").await.expect("this test needs IPv6 on loopback");
    let port = listener.local_addr().unwrap().port();
    forward(listener, chrome.port);
    for endpoint in [format!("[::1]:{port}"), format!("localhost:{port}"), port.to_string()] {
        assert_has(Browser::connect(&endpoint).await.unwrap().version().await.unwrap(), "Chrome/");
    }
}

#[tokio::test]
async fn a_host_name_that_chrome_would_reject_works() {
    let chrome = Chrome::start().await;
    let name =
        String::from_utf8(std::process::Command::new("uname").arg("-n").output().unwrap().stdout)
            .unwrap();
    let listener = TcpListener::bind((name.trim(), 0))
        .await
        .expect("this test needs the machine's name to resolve");
    let endpoint = format!("{}:{}", name.trim(), listener.local_addr().unwrap().port());
    forward(listener, chrome.port);
    assert_eq!(Browser::connect(&endpoint).await.unwrap().tabs().await.unwrap().len(), 1);
}

#[tokio::test]
async fn failures_name_the_remedy_and_no_token() {
    // Bound but not listening, so the port is ours and refuses.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let error = Browser::connect(&format!("ws://{}/x?token=hunter2", closed.local_addr().unwrap()))
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Connect);
    assert_has(&error, "--user-data-dir");
    assert_lacks(format!("{error:?}"), "hunter2");

    let site = Site::start().await;
    site.handle("/json/version", |_| Response::new(200, "<h1>A shop</h1>"));
    assert_has(Browser::connect(&site.url("")).await.unwrap_err(), "not as a DevTools endpoint");
    for nonsense in ["", "99999", "ftp://127.0.0.1:1"] {
        assert_eq!(
            Browser::connect(nonsense).await.unwrap_err().kind(),
            ErrorKind::InvalidInput,
            "{nonsense}"
        );
    }
}

async fn refuse(mut stream: TcpStream, status: &str) {
    assert!(stream.read(&mut [0; 4096]).await.unwrap() > 0);
    stream
        .write_all(
            format!("HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
                .as_bytes(),
        )
        .await
        .unwrap();
}

#[tokio::test]
async fn approval_mode_opens_one_socket_and_waits() {
    for allow in [true, false] {
        let (fake, notices) = (Fake::start().await, Arc::new(AtomicUsize::new(0)));
        let counter = notices.clone();
        let options = ConnectOptions::new()
            .connect_timeout(Duration::from_secs(20))
            .on_approval_wait(move || {
                counter.fetch_add(1, Ordering::Relaxed);
            });
        let host = fake.endpoint().split('/').nth(2).unwrap().to_owned();
        let user = async {
            refuse(fake.accept_raw().await, "404 Not Found").await;
            let socket = fake.accept_raw().await;
            eventually("the notice", async || (notices.load(Ordering::Relaxed) == 1).then_some(()))
                .await;
            if allow {
                Some(Peer(tokio_tungstenite::accept_async(socket).await.unwrap()))
            } else {
                (refuse(socket, "403 Forbidden").await, None).1
            }
        };
        let (connected, _peer) = tokio::join!(options.connect(&host), user);
        assert_eq!(
            connected.err().map(|error| error.kind()),
            (!allow).then_some(ErrorKind::Denied)
        );
        assert!(
            futures::FutureExt::now_or_never(fake.accept_raw()).is_none(),
            "a second socket would prompt again"
        );
    }
}

#[tokio::test]
async fn attaching_changes_nothing_and_dropping_leaves_nothing() {
    let chrome = Chrome::start().await;
    let front = chrome.launched.new_tab().await.unwrap();
    evaluate(&front, "document.title = 'front'").await;
    eventually("the title", async || {
        chrome.launched.tabs().await.unwrap().iter().any(|tab| tab.title() == "front").then_some(())
    })
    .await;
    let relay = Relay::start(chrome.port, None).await;
    let tasks = || tokio::runtime::Handle::current().metrics().num_alive_tasks();
    let before = tasks();

    let browser = Browser::connect(&relay.endpoint).await.unwrap();
    assert!(relay.commands().is_empty());
    assert_eq!(browser.tabs().await.unwrap().len(), 2);
    assert_eq!(relay.methods(), ["Target.getTargets"]);
    let current = browser.current_tab().await.unwrap();
    assert_eq!(Some(current.id()), front.target_id());
    let tab = browser.attach(current.id()).await.unwrap();
    assert_eq!(
        relay.methods(),
        ["Target.getTargets", "Target.getTargets", "Target.attachToTarget"]
    );

    chrome.launched.new_tab().await.unwrap();
    assert_eq!(evaluate(&tab, "document.title").await, "front", "a handle stays with its tab");
    drop((browser, tab));
    eventually("the socket close", async || (relay.is_closed() && tasks() < before).then_some(()))
        .await;
    assert_eq!(
        chrome
            .launched
            .session()
            .send_raw("Target.getTargets", &json!({ "filter": [{ "type": "page" }] }))
            .await
            .unwrap()["targetInfos"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
}

#[tokio::test]
async fn a_pool_may_serve_on_another_port_and_a_channel_stands_for_its_profile() {
    let (chrome, pool) = (Chrome::start().await, axref_tests::Site::start().await);
    let active = std::fs::read_to_string(chrome.profile.path().join("DevToolsActivePort")).unwrap();
    let socket = format!("ws://pool.internal:{}", active.trim().replace('\n', ""));
    let listed = serde_json::json!({ "webSocketDebuggerUrl": socket });
    pool.handle("/json/version", move |_| axref_tests::Response::new(200, &listed));
    let channel =
        format!("remote-debugging://chrome?userDataDir={}", chrome.profile.path().display());
    for endpoint in [pool.url(""), channel] {
        assert_eq!(Browser::connect(&endpoint).await.unwrap().tabs().await.unwrap().len(), 1);
    }
}
