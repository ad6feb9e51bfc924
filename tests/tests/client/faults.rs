//! What a real browser will not do on demand.

use std::time::Duration;

use axref_client::cdp::{page, runtime};
use axref_client::{Browser, ConnectOptions, ErrorKind, EventOptions, json};
use axref_page::{Locator, Page, Role};
use axref_tests::{Fake, PATIENCE, Relay, SharedChrome, Site, assert_has};
use futures::SinkExt;
use tokio::io::AsyncWriteExt;
use tokio_tungstenite::tungstenite::Message;

#[tokio::test]
async fn reordered_replies_reach_their_own_calls() {
    let (browser, mut peer) = Fake::pair().await;
    let calls: Vec<_> = (0..50)
        .map(|number| browser.session().send_raw("Echo.echo", &json!({ "number": number })))
        .collect();
    let mut commands = Vec::new();
    for _ in 0..50 {
        commands.push(peer.command().await.unwrap());
    }
    fastrand::Rng::with_seed(1).shuffle(&mut commands);
    for command in &commands {
        peer.reply(command, command["params"].clone()).await;
    }
    for (number, call) in calls.into_iter().enumerate() {
        assert_eq!(call.await.unwrap()["number"], number);
    }
}

#[tokio::test]
async fn malformed_messages_fail_only_what_they_belong_to() {
    let (browser, mut peer) = Fake::pair().await;
    let session = browser.session();
    let mut loads = session.events::<page::LoadEventFired>();
    let calls = [(); 3].map(|()| session.send(page::Navigate::new("about:blank")));
    let commands = [
        peer.command().await.unwrap(),
        peer.command().await.unwrap(),
        peer.command().await.unwrap(),
    ];
    for junk in [
        "",
        "not json",
        "[]",
        "{}",
        r#"{"id": 99999, "result": {}}"#,
        r#"{"id": "x"}"#,
        r#"{"method": 5}"#,
    ] {
        peer.send(junk).await;
    }
    peer.0.send(Message::binary(vec![0xff, 0])).await.unwrap();
    peer.send(json!({ "method": "Page.loadEventFired", "params": { "timestamp": "soon" } })).await;
    peer.send(
        json!({ "method": "Page.loadEventFired", "params": { "timestamp": 1.5, "novel": true } }),
    )
    .await;
    peer.reply(&commands[0], json!({ "frameId": 7 })).await;
    peer.send(format!(r#"{{"id":{},"result":{{"frameId":"cut"#, commands[1]["id"])).await;
    peer.reply(&commands[2], json!({ "frameId": "F", "novel": [1] })).await;

    let [retyped, truncated, sound] = calls;
    let error = retyped.await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Decode);
    assert_has(&error, "Page.navigate");
    assert_has(&error, "frameId");
    assert_eq!(truncated.await.unwrap_err().kind(), ErrorKind::Decode);
    assert_eq!(sound.await.unwrap().frame_id.as_str(), "F");
    assert_has(loads.recv().await.unwrap().unwrap_err(), "timestamp");
    assert!(loads.recv().await.unwrap().is_ok());
}

#[tokio::test]
async fn another_chromes_results_stay_usable() {
    let (browser, mut peer) = Fake::pair().await;
    let call = browser.session().send(runtime::Evaluate::new("x"));
    let command = peer.command().await.unwrap();
    peer.reply(&command, json!({ "result": { "type": "hologram" }, "exceptionDetails": { "text": "no id, no line" } })).await;
    let result = call.await.unwrap();
    assert_eq!(result.result.r#type.as_str(), "hologram");
    assert_eq!(result.exception_details.unwrap().text, "no id, no line");
}

#[tokio::test]
async fn a_missing_reply_times_out_and_a_late_one_is_ignored() {
    let (browser, mut peer) = Fake::pair().await;
    let call = browser.session().send_raw("A.b", &json!({})).timeout(Duration::from_millis(50));
    let lost = peer.command().await.unwrap();
    let error = call.await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
    assert_has(error, "the browser itself is not answering");

    let next = browser.session().send_raw("A.c", &json!({}));
    peer.reply(&lost, json!({ "late": true })).await;
    while let Some(command) = peer.command().await {
        if command["method"] == "A.c" {
            peer.reply(&command, json!({ "late": false })).await;
            break;
        }
    }
    assert_eq!(next.await.unwrap()["late"], false);
}

#[tokio::test]
async fn cancelled_calls_free_their_slots_and_waiting_ones_are_bounded() {
    let (browser, _peer) = Fake::pair().await;
    let send = || browser.session().send_raw("A.b", &json!({}));
    let waiting: Vec<_> = (0..100_000).map(|_| send()).collect();
    assert_eq!(send().await.unwrap_err().kind(), ErrorKind::Overloaded);
    drop(waiting);
    assert!(
        futures::FutureExt::now_or_never(send()).is_none(),
        "the call should be waiting, not refused"
    );
}

#[tokio::test]
async fn a_dead_line_is_found_by_pings() {
    let fake = Fake::start().await;
    let (options, endpoint) =
        (ConnectOptions::new().keep_alive(Duration::from_millis(20)), fake.endpoint());
    let (browser, _deaf) = tokio::join!(options.connect(&endpoint), fake.accept());
    let error = browser.unwrap().version().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Disconnected);
    assert_has(error, "pings");
}

#[tokio::test]
async fn a_cut_in_the_handshake_or_inside_a_frame_is_an_error() {
    let fake = Fake::start().await;
    let endpoint = fake.endpoint();
    let (connected, ()) =
        tokio::join!(Browser::connect(&endpoint), async { drop(fake.accept_raw().await) });
    assert_eq!(connected.unwrap_err().kind(), ErrorKind::Connect);

    let frame = b"\x81\x14{\"id\":1,\"result\":{}}";
    for length in 0..frame.len() {
        let (browser, mut peer) = Fake::pair().await;
        let (call, mut events) = (
            browser.session().send_raw("A.b", &json!({})),
            browser.session().raw_events(EventOptions::new()),
        );
        peer.command().await.unwrap();
        peer.0.get_mut().write_all(&frame[..length]).await.unwrap();
        drop(peer);
        assert_eq!(call.await.unwrap_err().kind(), ErrorKind::Disconnected);
        assert!(events.recv().await.is_none());
    }
}

#[tokio::test]
async fn a_cut_at_every_step_of_a_real_run_ends_it_with_an_error() {
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    let url =
        site.page("/", "<button onclick='this.textContent = 1'>Go</button><input aria-label=Name>");
    for cut_at in 1.. {
        let relay = Relay::start(chrome.port, Some(cut_at)).await;
        let run = async {
            let browser = Browser::connect(&relay.endpoint).await?;
            let page = Page::new(browser.attach(browser.current_tab().await?.id()).await?).await?;
            page.goto(&url).await?;
            page.snapshot().await?;
            page.click(Locator::role(Role::Button)).await?;
            Ok::<_, axref_page::Error>(browser.version().await?)
        };
        match tokio::time::timeout(PATIENCE / 3, run)
            .await
            .unwrap_or_else(|_| panic!("hung when cut at {:?}", relay.methods().last()))
        {
            Ok(_) => return assert!(cut_at > 40, "the run ended after {cut_at} commands"),
            Err(error) => assert_eq!(
                error.kind(),
                axref_page::ErrorKind::Client(ErrorKind::Disconnected),
                "{error} at {:?}",
                relay.methods().last()
            ),
        }
    }
}
