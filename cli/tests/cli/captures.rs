//! Traces and videos.

use axref_tests::{Chrome, Response, Site, assert_has, assert_lacks};
use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::{Home, saved_path};

#[tokio::test]
async fn a_trace_shows_each_step_with_secrets_masked_and_page_text_as_text() {
    let (home, site) = (Home::new(), Site::start().await);
    site.handle("/api", |_| Response::new(200, r#"{"name":"Mai","access_token":"t0ps3cret"}"#));
    let page = "<title>&lt;/title>&lt;h1>Forged</title><input id=word type=password><input id=card><p id=out></p>
        <button onclick='console.log(`<img src=x onerror=alert(1)>`, word.value); out.innerText = `<b>Hello</b>`;
        fetch(`/api?token=t0ps3cret`, { method: `POST`, body: word.value, headers: { Authorization: `Bearer t0ps3cret` } }).then((r) => r.text())'>Go</button>";
    home.write("c.ini", "browser.contextOptions.extraHTTPHeaders.X-Bypass = header-otter");
    home.write("s.env", "CARD=4111222233334444");
    let mut client = Client::start(
        &home,
        &["--isolated", "--caps=devtools,storage", "--secrets=s.env", "--config=c.ini"],
    )
    .await;
    assert_has(client.call("stop_tracing", json!({})).await.unwrap_err(), "start one first");
    client.ok("start_tracing", json!({})).await;
    client.open(&site.page("/", page)).await;
    client.call("type", json!({ "target": "e999", "text": "mistyped-otter" })).await.unwrap_err();
    client.ok("type", json!({ "target": "#word", "text": "plum-otter" })).await;
    client.ok("click", json!({ "target": "button" })).await;
    client.ok("type", json!({ "target": "#card", "text": "CARD" })).await;
    client.ok("type", json!({ "target": "#word", "text": 91827364 })).await;
    let fields =
        json!([{ "target": "e999", "type": "textbox", "value": "nested-otter" }]).to_string();
    client.call("fill_form", json!({ "fields": fields })).await.unwrap_err();
    client.ok("cookie_set", json!({ "name": "sessionid", "value": "cookie-otter" })).await;
    client.call("stop_tracing", json!({ "filename": "chess.html" })).await.unwrap_err();
    let reply = client.ok("stop_tracing", json!({})).await;
    let path = saved_path(&reply);
    let (html, har) = (home.read(path), home.read(&path.replace(".html", ".har")));
    for secret in ["otter", "t0ps3cret", "41112222", "91827364"] {
        assert_lacks(&har, secret);
        assert_lacks(&html, secret);
    }
    let har: Value = serde_json::from_str(&har).unwrap();
    let entries = har["log"]["entries"].as_array().unwrap();
    let post = entries.iter().find(|entry| entry["request"]["method"] == "POST").unwrap();
    assert_eq!(post["response"]["status"], 200);
    assert_has(&post["response"]["content"]["text"], "Mai");

    client.open(path).await;
    let sections = "[...document.querySelectorAll('section')].map((one) => [one.innerText, one.querySelector('img')?.naturalWidth > 0])";
    let steps = client.evaluate(sections).await;
    assert_has(&steps[1][0], "stale");
    for part in ["<b>Hello</b>", "<img src=x onerror=alert(1)>", "[POST]"] {
        assert_has(&steps[3][0], part);
    }
    assert_has(&steps[4][0], "No picture: the page showed a secret");
    assert_eq!([0, 2, 3, 4].map(|at| steps[at][1] == true), [true, true, true, false]);
    assert_eq!(
        client.evaluate("document.querySelectorAll('h1, b, script, [src=x]').length").await,
        1
    );
}

#[tokio::test]
async fn a_video_follows_the_current_tab() {
    let (home, site) = (Home::new(), Site::start().await);
    home.ok(&["open", &site.page("/", "<body bgcolor=red>")]).await;
    home.ok(&[
        "start-video",
        "tour.webm",
        "--size",
        r#"{"width": 321, "height": 200}"#,
        "--fps=10",
    ])
    .await;
    home.ok(&["tabs", "new", "--url", &site.page("/blue", "<body bgcolor=blue>")]).await;
    home.ok(&["screenshot", "blue.png"]).await;
    home.ok(&["wait", "--time=2"]).await;
    assert_has(home.run(&["close"]).await.stderr, "Saved to [tour.webm]");
    let mut decode = tokio::process::Command::new("ffmpeg");
    decode.arg("-i").arg(home.work().join("tour.webm"));
    decode.args(["-vf", "crop=2:2", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]);
    let pixels = decode.output().await.expect("this test needs ffmpeg").stdout;
    let frames: Vec<&[u8]> = pixels.chunks(12).collect();
    assert!(frames.len() >= 15, "{}", frames.len());
    let (first, last) = (frames[0], frames[frames.len() - 1]);
    assert!(first[0] > 200 && first[2] < 50 && last[0] < 50 && last[2] > 200, "{first:?} {last:?}");
}

#[tokio::test]
async fn without_ffmpeg_a_video_says_so() {
    let (home, chrome) = (Home::new(), Chrome::start().await);
    let mut command = home.command(&["mcp", "--caps=devtools", "--cdp", &chrome.endpoint()]);
    command.env("PATH", home.work());
    let mut client = Client::spawn(command).await;
    assert_has(client.call("start_video", json!({})).await.unwrap_err(), "needs ffmpeg");
}

#[tokio::test]
async fn a_video_is_what_its_name_says() {
    let home = Home::new();
    let mut client = Client::attach(&home, &["--caps=devtools"]).await;
    client.open("chess.html").await;
    client.call("start_video", json!({ "filename": "game.gif" })).await.unwrap_err();
    client.ok("start_video", json!({ "filename": "game.mp4" })).await;
    client.ok("stop_video", json!({})).await;
    assert_eq!(&std::fs::read(home.work().join("game.mp4")).unwrap()[4..8], b"ftyp");
}

#[tokio::test]
async fn playwright_serves_a_page_from_the_har() {
    let (home, site) = (Home::new(), Site::start().await);
    site.handle("/bytes", |_| Response(200, Vec::new(), vec![0xff, 0, 7]));
    let script =
        "fetch('/bytes').then((it) => it.bytes()).then((it) => (document.title = it.join()))";
    site.handle("/app.js", move |_| Response::new(200, script));
    let url = site.page("/", "<script src=/app.js></script>");
    let mut client = Client::attach(&home, &["--caps=devtools"]).await;
    client.ok("start_tracing", json!({})).await;
    client.open(&url).await;
    let har = saved_path(&client.ok("stop_tracing", json!({})).await).replace(".html", ".har");
    drop(site);
    let replay = crate::repository().join("tests/har-replay.mjs");
    let browser = Chrome::write_launcher(home.0.path());
    let words = [replay.to_str().unwrap(), browser.to_str().unwrap(), &har, &url];
    let ran = crate::finish(home.program("node", &words)).await;
    assert_eq!(ran.stdout, "255,0,7\n", "{ran:?}");
}
