use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use axref_tests::{Chrome, Site, assert_has, assert_lacks, evaluate, eventually};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::{Home, find_ref};

#[tokio::test]
async fn a_one_shot_snapshot_prints_only_the_tree_and_leaves_nothing() {
    let (home, site) = (Home::new(), Site::start().await);
    let ran = home.run(&["snapshot", "chess.html"]).await;
    assert!(
        ran.stdout.starts_with(
            "- heading \"Chess\" [level=1] [ref=e1]\n- button \"New game\" [ref=e2]\n"
        ),
        "{ran:?}"
    );
    assert_has(ran.stderr, "Page Title: Chess");
    assert!(!home.has_temporary_profile());

    site.page("/", "<script>alert('Hi')</script><nav><a href=/a>A</a></nav><p>Prose");
    let address = format!(" 127.0.0.1:{} ", site.port);
    let json: Value = serde_json::from_str(
        &home.ok(&["snapshot", &address, "--json", "-i", "--scope", "@E1"]).await,
    )
    .unwrap();
    assert_eq!(
        (&json["nodes"][0]["name"], json["nodes"].as_array().unwrap().len()),
        (&"A".into(), 1)
    );

    for (words, code, cause) in [
        (&["snapshot", "missing.html"][..], 2, "no such file"),
        (&["snapshot", "chess.html", "--max-chars", "9"], 2, "at least 200"),
        (&["snapshot", "chess.html", "--depth", "deep"], 2, "deep"),
        (&["snapshot", "chess.html", "--executable-path", "/no/chrome"], 3, "/no/chrome"),
        (&["snapshot", "chess.html", "-s", "button"], 4, "matches 65"),
        (&["click", "e1"], 3, "axref open"),
    ] {
        let ran = home.run(words).await;
        assert_eq!((ran.code, &*ran.stdout), (code, ""), "{ran:?}");
        assert_has(ran.stderr, cause);
    }
}

#[tokio::test]
async fn without_arguments_it_reads_the_current_tab_at_the_default_endpoint() {
    let home = Home::new();
    let options = Chrome::options().user_data_dir(home.default_profile()).port(0);
    let browser = options.launch().await.unwrap();
    for title in ["Inbox", "Invoice"] {
        let tab = browser.new_tab().await.unwrap();
        evaluate(
            &tab,
            &format!("document.title = '{title}'; document.body.innerHTML = '<h1>{title}</h1>'"),
        )
        .await;
        eventually("the title", async || {
            browser.tabs().await.unwrap().iter().any(|tab| tab.title() == title).then_some(())
        })
        .await;
    }
    assert_has(home.ok(&["snapshot"]).await, "Invoice");
    for choice in ["1", " INBOX "] {
        assert_has(home.ok(&["snapshot", "--tab", choice]).await, "Inbox");
    }
    assert_has(home.run(&["snapshot", "--tab", "in"]).await.stderr, "several tabs match");
    let endpoint = browser.endpoint().unwrap();
    assert_has(home.ok(&["snapshot", "chess.html", "--cdp", &endpoint]).await, "New game");
    assert_eq!(browser.tabs().await.unwrap().len(), 3);
    assert_has(home.ok(&["doctor"]).await, "ok attach");
    browser.close().await;
}

#[tokio::test]
async fn a_session_keeps_refs_dialogs_and_its_own_page() {
    let (home, site) = (Home::new(), Site::start().await);
    let form = site.page("/", "<input aria-label=Name><select aria-label=City><option>A<option>B</select><button onclick='answer = prompt()'>Ask</button>");
    let page = home.ok(&["open", &form, "--idle-exit=60"]).await;
    home.ok(&["open", "chess.html", "--session", "Other", "--idle-exit=60"]).await;
    let folder = std::fs::read_dir(home.0.path())
        .unwrap()
        .flatten()
        .find(|entry| entry.file_name().to_string_lossy().starts_with("axref-"))
        .unwrap();
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);

    assert_has(
        home.ok(&["fill", &format!("@{}", find_ref(&page, "Name")), "-12"]).await,
        "\"-12\"",
    );
    assert_has(
        home.ok(&["select", &find_ref(&page, "City"), "b"]).await,
        "option \"B\" [selected]",
    );
    assert_has(home.run(&["click", &find_ref(&page, "Ask")]).await.stderr, "axref dialog true");
    assert_eq!(home.run(&["snapshot"]).await.code, 1);
    home.ok(&["dialog", "true", "yes"]).await;
    assert_eq!(home.ok(&["eval", "answer"]).await, "\"yes\"\n");
    assert_has(home.ok(&["snapshot", "-i"]).await, &format!("[ref={}]", find_ref(&page, "Ask")));
    assert_eq!(home.ok(&["snapshot", "-i", "--diff"]).await, "# no change\n");
    assert_eq!(home.ok(&["snapshot", "--json", "-o", "page.json"]).await, "");
    assert_has(std::fs::read_to_string(home.work().join("page.json")).unwrap(), r#""name":"Ask""#);
    home.ok(&["screenshot", "shot.jpg"]).await;
    assert!(std::fs::read(home.work().join("shot.jpg")).unwrap().starts_with(b"\xff\xd8"));
    assert_has(home.ok(&["tabs", "--session=other"]).await, "0: (current) [Chess]");

    let stale = home.run(&["click", "e999", "--json"]).await;
    assert_eq!(
        (stale.code, &serde_json::from_str::<Value>(&stale.stdout).unwrap()["error"]["kind"]),
        (4, &"target".into())
    );
    assert_eq!(home.run(&["wait", "--text", "Never", "--time", "0.1"]).await.code, 5);
    assert_has(home.run(&["open", "chess.html", "--user-agent", "x"]).await.stderr, "other flags");
    home.ok(&["close"]).await;
    home.ok(&["close", "--session", "other"]).await;
    assert!(!home.has_temporary_profile());
    assert_eq!(home.run(&["tabs"]).await.code, 3);
}

#[tokio::test]
async fn a_session_runs_with_less_stack_than_windows_gives_a_main_thread() {
    let home = Home::new();
    let browser = Chrome::start().await;
    let script =
        r#"ulimit -s 256 && "$0" open chess.html --cdp "$1" && "$0" click e2 && "$0" close"#;
    let words = ["-c", script, env!("CARGO_BIN_EXE_axref"), &browser.endpoint()];
    let ran = crate::finish(home.program("sh", &words)).await;
    assert_eq!(ran.code, 0, "{ran:?}");
}

#[tokio::test]
async fn an_idle_session_ends_by_itself_and_a_failed_one_at_once() {
    let home = Home::new();
    assert_eq!(home.run(&["open", "chess.html", "--executable-path=/no/chrome"]).await.code, 3);
    home.ok(&["open", "chess.html", "--idle-exit=1"]).await;
    eventually("the session end", async || (!home.has_temporary_profile()).then_some(())).await;
    assert_eq!(home.run(&["tabs"]).await.code, 3);
}

#[tokio::test]
async fn raw_commands_events_and_the_doctor() {
    let (chrome, home) = (Chrome::start().await, Home::new());
    let endpoint = format!("--cdp={}", chrome.port);
    let mut watcher = home
        .command(&["events", "Runtime.consoleAPICalled", "--count=1", &endpoint])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(watcher.stderr.as_mut().unwrap()).read_line(&mut String::new()).await.unwrap();
    let sent = home
        .run(&[
            "send",
            "Runtime.evaluate",
            r#"{"expression": "console.log('hunter2'), 6 * 7"}"#,
            &endpoint,
            "--verbose",
        ])
        .await;
    assert_has(sent.stdout, "\"value\":42");
    assert_has(&sent.stderr, "method=\"Runtime.evaluate\"");
    assert_lacks(&sent.stderr, "hunter2");
    assert_has(
        String::from_utf8(watcher.wait_with_output().await.unwrap().stdout).unwrap(),
        "hunter2",
    );
    assert_has(home.run(&["send", "page.Navigate", &endpoint]).await.stderr, "case-sensitive");

    let site = Site::start().await;
    let ill = home.run(&["doctor", "--executable-path=/no/chrome", "--cdp", &site.url("")]).await;
    assert!(
        ill.code == 3 && ill.stdout.starts_with("no find:") && ill.stdout.contains("no attach:"),
        "{ill:?}"
    );
    assert_has(home.ok(&["completions", "Bash"]).await, "--max-chars");
}

#[tokio::test]
async fn a_long_temporary_folder_and_a_confined_browser_both_start() {
    let home = Home::new();
    let long = home.work().join("long-".repeat(30));
    std::fs::create_dir(&long).unwrap();
    let kept = format!("--user-data-dir={}", home.work().join("profile").display());
    for profile in ["--headless", &kept] {
        let mut command = home.command(&["snapshot", "chess.html", profile]);
        command.env("TMPDIR", &long);
        assert_has(crate::finish(command).await.stdout, "New game");
    }

    // It stands in for a Flatpak, which sees nothing of the host's temporary folder.
    let exports = home.work().join("flatpak/exports/bin");
    std::fs::create_dir_all(&exports).unwrap();
    let launcher = exports.join("com.brave.Browser");
    std::fs::rename(axref_tests::Chrome::write_launcher(&exports), &launcher).unwrap();
    let check = "case \"$*\" in *--user-data-dir=$HOME/.var/app/com.brave.Browser/*) ;; *) exit 1 ;; esac\nexec";
    std::fs::write(&launcher, std::fs::read_to_string(&launcher).unwrap().replace("exec", check))
        .unwrap();
    let mut command = home.command(&["snapshot", "chess.html"]);
    command.env("CHROME", launcher).env("HOME", home.work());
    assert_has(crate::finish(command).await.stdout, "New game");
}
