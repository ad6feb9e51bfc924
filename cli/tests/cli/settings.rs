//! Settings from flags, from Playwright MCP's variables and from its configuration file.

use axref_tests::{Chrome, Response, Site, assert_has, assert_lacks, evaluate, eventually};
use serde_json::json;

use crate::mcp_client::Client;
use crate::{Home, finish, saved_path};

#[tokio::test]
async fn flags_override_variables_and_those_the_file() {
    let home = Home::new();
    let options = json!({ "userAgent": "File", "locale": "pt-PT", "viewport": { "width": 610, "height": 400 } });
    let browser =
        json!({ "isolated": true, "contextOptions": options, "initScript": ["early.js"] });
    let config =
        json!({ "browser": browser, "capabilities": ["config"], "secrets": { "PIN": "otter42" } });
    home.write("conf/mcp.json", format!("\u{feff}{config}"));
    home.write("conf/early.js", "window.planted = 7");
    let mut command = home.command(&["mcp", "--user-agent=Flag", "--codegen", "none"]);
    command
        .env("PLAYWRIGHT_MCP_CONFIG", "conf/mcp.json")
        .env("PLAYWRIGHT_MCP_USER_AGENT", "Variable");
    command.env("PLAYWRIGHT_MCP_VIEWPORT_SIZE", "620x400").env("PLAYWRIGHT_MCP_SPARKLE", "1");
    let mut client = Client::spawn(command).await;
    client.open("chess.html").await;
    let seen =
        client.evaluate("[navigator.userAgent, innerWidth, navigator.language, planted]").await;
    assert_eq!(seen, json!(["Flag", 620, "pt-PT", 7]));
    let shown = client.ok("get_config", json!({})).await;
    assert_has(&shown, "pt-PT");
    assert_lacks(&shown, "otter42");
    let stderr = client.finish().await;
    assert_has(&stderr, "--codegen has no effect");
    assert_has(&stderr, "PLAYWRIGHT_MCP_SPARKLE has no effect");
}

#[tokio::test]
async fn what_we_lack_is_refused_by_name_wherever_it_was_given() {
    let home = Home::new();
    home.write("page.json", json!({ "browser": { "initPage": ["a.ts"] } }));
    home.write(
        "script.json",
        json!({ "browser": { "contextOptions": { "javaScriptEnabled": false } } }),
    );
    home.write("later.ini", "[network]\r\nallowedPorts = 80\r\n");
    for (flag, variable, named) in [
        ("--extension", None, "--extension is not supported"),
        ("--browser=firefox", None, "Chromium alone"),
        ("--device=Toaster", None, "iPhone 15"),
        ("--config=page.json", None, "browser.initPage in"),
        ("--config=script.json", None, "javaScriptEnabled in"),
        ("--config=later.ini", None, "network.allowedPorts in"),
        ("--headless", Some(("INIT_PAGE", "a.ts")), "PLAYWRIGHT_MCP_INIT_PAGE is not supported"),
        ("--headless", Some(("BROWSER", "webkit")), "PLAYWRIGHT_MCP_BROWSER: "),
        ("--user-data-dir=p", Some(("ISOLATED", "true")), "cannot be used together"),
    ] {
        let mut command = home.command(&["mcp", flag]);
        command.envs(variable.map(|(name, value)| (format!("PLAYWRIGHT_MCP_{name}"), value)));
        let ran = finish(command).await;
        assert_eq!((ran.code, &*ran.stdout), (2, ""), "{ran:?}");
        assert_has(ran.stderr, named);
    }
}

#[tokio::test]
async fn secrets_are_typed_as_they_are_written() {
    let (home, site) = (Home::new(), Site::start().await);
    let lines = [
        "A=Pa$sword99",
        "my-key = two words ",
        r"B=back\slash",
        "C=first",
        "C=second",
        "export D='a#b'",
    ];
    home.write("s.env", lines.join("\r\n"));
    let mut command = home.command(&["mcp", "--isolated"]);
    command.env("PLAYWRIGHT_MCP_SECRETS_FILE", "s.env");
    let mut client = Client::spawn(command).await;
    client.open(&site.page("/", "<input id=field>")).await;
    for (name, value) in [
        ("A", "Pa$sword99"),
        ("my-key", "two words"),
        ("B", r"back\slash"),
        ("C", "second"),
        ("D", "a#b"),
    ] {
        assert_lacks(client.ok("type", json!({ "target": "input", "text": name })).await, value);
        assert_eq!(
            client.evaluate("[...field.value].join(' ')").await,
            Vec::from_iter(value.chars().map(String::from)).join(" ")
        );
    }
}

#[tokio::test]
async fn a_device_and_page_settings_hold_in_every_tab() {
    let (home, site) = (Home::new(), Site::start().await);
    let page = "<meta name=viewport content='width=device-width'><a data-qa=out href=/ target=_blank>Out</a>";
    let url = site.page("/", page);
    site.handle("/worker.js", |_| Response::new(200, "").with("Content-Type: text/javascript"));
    let flags = [
        "--isolated",
        "--browser=Chromium",
        "--device",
        "iphone 15",
        "--grant-permissions",
        "geolocation",
        "notifications",
        "--block-service-workers",
        "--test-id-attribute=data-qa",
        "--caps=testing",
    ];
    let mut client = Client::start(&home, &flags).await;
    client.open(&url).await;
    client.ok("click", json!({ "target": "getByTestId('out')" })).await;
    client.ok("tabs", json!({ "action": "select", "index": 1 })).await;
    let probe = "async () => {
        await navigator.serviceWorker.register('/worker.js').catch(() => {});
        const { state } = await navigator.permissions.query({ name: 'geolocation' });
        const workers = await navigator.serviceWorker.getRegistrations();
        return [innerWidth, devicePixelRatio, /iPhone/.test(navigator.userAgent), navigator.maxTouchPoints > 0, state, workers.length];
    }";
    assert_eq!(client.evaluate(probe).await, json!([393, 3, true, true, "granted", 0]));

    let mut client = Client::start(&home, &["--isolated", "--mobile"]).await;
    assert_has(client.evaluate("navigator.userAgent").await, "Android");
}

#[tokio::test]
async fn routes_and_emulation_hold_for_all_tabs_but_not_for_the_users_others() {
    let (home, site, chrome) = (Home::new(), Site::start().await, Chrome::start().await);
    let url = site.page("/", "<script>first = fetch('/api').then((r) => r.text())</script><a href=/ target=_blank>Out</a>");
    let untouched =
        chrome.launched.attach(chrome.launched.current_tab().await.unwrap().id()).await.unwrap();
    chrome.launched.new_tab().await.unwrap();
    let probe =
        "async () => [await first, innerWidth, matchMedia('(prefers-color-scheme: dark)').matches]";
    for (flag, popup) in [("--isolated".to_owned(), 1), (format!("--cdp={}", chrome.port), 2)] {
        let mut client = Client::start(&home, &[&flag, "--caps=network"]).await;
        client.ok("route", json!({ "pattern": "**/api", "body": "mocked" })).await;
        client.ok("resize", json!({ "width": 555, "height": 400 })).await;
        client.ok("emulate_media", json!({ "colorScheme": "dark" })).await;
        client.open(&url).await;
        client.ok("click", json!({ "target": "a" })).await;
        for tab in [
            json!({ "action": "select", "index": popup }),
            json!({ "action": "new", "url": url }),
            json!({ "action": "new", "url": url, "isolatedContext": "other" }),
        ] {
            client.ok("tabs", tab.clone()).await;
            assert_eq!(client.evaluate(probe).await, json!(["mocked", 555, true]), "{flag} {tab}");
        }
        assert_ne!(evaluate(&untouched, "innerWidth").await, 555);
        assert_has(client.ok("route_list", json!({})).await, "**/api");
        assert_has(client.ok("unroute", json!({ "pattern": "**/api" })).await, "removed: 1");
        client.ok("network_state_set", json!({ "state": "offline" })).await;
        client.ok("tabs", json!({ "action": "select", "index": popup })).await;
        assert_eq!(
            client.evaluate("fetch('/api').then(() => 'online', () => 'offline')").await,
            "offline"
        );
    }
    assert!(site.received("/api").is_empty());
}

#[tokio::test]
async fn a_proxy_gets_its_password() {
    let (home, proxy) = (Home::new(), Site::start().await);
    proxy.handle("http://shop.test/", |request| match request.headers.get("proxy-authorization") {
        // ann:p@ss
        Some(login) if login == "Basic YW5uOnBAc3M=" => Response::new(200, "<p>Inside"),
        _ => Response::new(407, "").with("Proxy-Authenticate: Basic realm=x"),
    });
    let flag = format!("--proxy-server=http://ann:p%40ss@127.0.0.1:{}", proxy.port);
    let mut client = Client::start(&home, &["--isolated", "--caps=config", &flag]).await;
    assert_has(client.open("http://shop.test/").await, "Inside");
    assert_lacks(client.ok("get_config", json!({})).await, "ann");
    let site = Site::start().await;
    let local = site.page("/", "<p>Direct");
    proxy.page(&local, "<p>Through the proxy");
    assert_has(client.open(&local).await, "Through the proxy");
    assert_has(home.ok(&["snapshot", &local, &flag, "--proxy-bypass=127.0.0.1"]).await, "Direct");
    assert_has(home.ok(&["snapshot", "http://shop.test/", &flag]).await, "Inside");
}

#[tokio::test]
async fn replies_take_the_shape_that_is_asked_for() {
    let (home, site) = (Home::new(), Site::start().await);
    let url = site.page("/", "<button onclick='console.warn(`Low`); console.log(`Fine`); this.innerText = 1'>Go</button>");
    let click = json!({ "target": "button" });
    let picture = json!({ "name": "browser_take_screenshot" });
    let flags = [
        "--isolated",
        "--snapshot-mode=none",
        "--console-level=warning",
        "--image-responses=omit",
        "--file-paths=absolute",
    ];
    let mut client = Client::start(&home, &flags).await;
    assert_lacks(client.open(&url).await, "### Snapshot");
    let clicked = client.ok("click", click.clone()).await;
    assert_has(&clicked, "Console: [WARNING] Low");
    assert_lacks(&clicked, "Fine");
    assert_lacks(&clicked, "### Snapshot");
    assert_has(client.ok("snapshot", json!({})).await, "button \"1\"");
    let content = client.request("tools/call", picture.clone()).await["content"].take();
    assert_eq!(content.as_array().unwrap().len(), 1);
    assert_has(&content, &format!("[{}/.axref/page-", home.work().display()));

    let flags =
        ["--isolated", "--snapshot-boxes", "--image-responses=only", "--redact-url-params=who"];
    let mut client = Client::start(&home, &flags).await;
    assert_has(client.open(&format!("{url}?who=mai&n=1")).await, "?who=[redacted]&n=1");
    assert_has(client.ok("click", click).await, "[box=");
    assert_has(client.ok("snapshot", json!({})).await, "[box=");
    assert_eq!(client.request("tools/call", picture).await["content"][0]["type"], "image");
}

#[tokio::test]
async fn only_our_own_oldest_files_make_room() {
    let home = Home::new();
    home.write("out/thesis.txt", "x".repeat(5000));
    let mut client = Client::attach(&home, &["--output-dir=out", "--output-max-size=1000"]).await;
    let mut pictures = Vec::new();
    for _ in 0..2 {
        pictures.push(saved_path(&client.ok("take_screenshot", json!({})).await).to_owned());
    }
    let kept =
        [&*pictures[0], &pictures[1], "out/thesis.txt"].map(|name| home.work().join(name).exists());
    assert_eq!(kept, [false, true, true]);
}

#[tokio::test]
async fn an_idle_browser_closes_and_the_next_call_says_so() {
    let home = Home::new();
    let mut client = Client::start(
        &home,
        &[
            "--isolated",
            "--idle-timeout=300",
            "--caps=network,",
            "--timeout-navigation=0",
            "--isolated",
        ],
    )
    .await;
    client.ok("route", json!({ "pattern": "**/pay", "block": true })).await;
    assert_lacks(client.ok("wait_for", json!({ "time": 1 })).await, "without a call");
    eventually("the browser close", async || (!home.has_temporary_profile()).then_some(())).await;
    let reply = client.open("chess.html").await;
    assert_has(&reply, "after 300ms without a call");
    assert_has(&reply, "New game");
    assert_has(client.ok("route_list", json!({})).await, "**/pay");
}
