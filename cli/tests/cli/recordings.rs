//! Recording a session, and playing it again.

use axref_tests::{Site, assert_has, assert_lacks};
use serde_json::json;

use crate::mcp_client::Client;
use crate::{Home, find_ref};

const LOGIN: &str = "<form action=/shop/41><input name=user aria-label=User><input name=p type=password aria-label=Password></form>
    <script>onkeydown = (event) => event.key === 'Enter' && document.forms[0].submit()</script>";

fn shop(items: [&str; 2], stars: usize, done: &str) -> String {
    let row = |item| {
        format!(
            "<li>{item} <button onclick='fetch(`/add/{item}`); out.innerText = `{done}`'>Add</button>"
        )
    };
    let stars: String = (0..stars)
        .map(|at| format!("<button onclick='fetch(`/rate/{at}`)'>Star</button>"))
        .collect();
    format!("<h1>Shop</h1><ul>{}</ul>{stars}<p id=out role=status>", items.map(row).concat())
}

#[tokio::test]
async fn a_replay_finds_its_elements_anew_and_fails_where_the_page_differs() {
    let (home, site) = (Home::new(), Site::start().await);
    site.page("/shop/41", &shop(["Tea", "Rice"], 3, "In the basket"));
    home.write("logins.env", "USER=mai@shop.test");
    let flags = ["--isolated", "--caps=extra", "--secrets=logins.env", "--save-session"];
    let mut client = Client::start(&home, &flags).await;
    let page = client.open(&site.page("/", LOGIN)).await;
    client.ok("type", json!({ "target": find_ref(&page, "User"), "text": "USER" })).await;
    client.call("type", json!({ "target": "e999", "text": "plum-otter" })).await.unwrap_err();
    let login =
        json!({ "target": find_ref(&page, "Password"), "text": "plum-otter", "submit": true });
    let page = client.ok("type", login).await;
    client
        .ok("click", json!({ "target": find_ref(page.split("Rice").nth(1).unwrap(), "Add") }))
        .await;
    let second_star = find_ref(page.split_once("\"Star\"").unwrap().1, "Star");
    client.ok("click", json!({ "target": second_star })).await;
    assert_has(
        client.ok("save_recording", json!({ "filename": "order.json" })).await,
        "PASSWORD_1",
    );
    let recording = home.read("order.json");
    for part in
        ["\"version\": 1", "<secret>USER</secret>", "<secret>PASSWORD_1</secret>", "/shop/*"]
    {
        assert_has(&recording, part);
    }
    let session = std::fs::read_dir(home.work().join(".axref"))
        .unwrap()
        .map(|it| it.unwrap().path())
        .find(|it| it.is_dir())
        .unwrap();
    let [log, kept] = ["session.md", "recording.json"]
        .map(|name| std::fs::read_to_string(session.join(name)).unwrap());
    assert_has(&log, "## browser_click");
    assert_eq!(kept, recording);
    for secret in ["otter", "mai@"] {
        assert_lacks(format!("{log}{recording}"), secret);
    }

    let play = async || {
        home.run(&["run", "order.json", "--secrets=logins.env", "--timeout-action=3000"]).await
    };
    let ran = play().await;
    assert_eq!((ran.code, site.received("/shop").len()), (2, 1));
    assert_has(ran.stderr, "step 3 of 5 (\"type\"): it needs \"PASSWORD_1\"");
    home.write("logins.env", "USER=mai@shop.test\nPASSWORD_1=plum-otter");
    site.page("/shop/41", &shop(["Rice", "Tea"], 3, "In the basket"));
    let ran = play().await;
    assert_eq!(ran.stdout, "All 5 steps passed\n", "{ran:?}\n{recording}");
    assert_eq!(site.received("/shop")[1].target, "/shop/41?user=mai%40shop.test&p=plum-otter");
    assert_eq!(
        ["/add/Rice", "/add/Tea", "/rate/1"].map(|path| site.received(path).len()),
        [2, 0, 2]
    );

    for (page, step, difference) in [
        (shop(["Tea", "Rice"], 3, "Sold out"), "step 4 of 5", "\"In the basket\" had not appeared"),
        (shop(["Tea", "Rice cakes"], 3, "In the basket"), "step 4 of 5", "Rice"),
        (
            shop(["Tea", "Rice"], 4, "In the basket"),
            "step 5 of 5",
            "matches 4 elements, and matched 3",
        ),
    ] {
        site.page("/shop/41", &page);
        let ran = play().await;
        assert!(ran.code != 0 && ran.stdout.is_empty(), "{ran:?}");
        assert_has(&ran.stderr, step);
        assert_has(&ran.stderr, difference);
    }
    assert_eq!(site.received("/rate").len(), 2);
}

#[tokio::test]
async fn a_shell_session_replays_through_a_dialog_and_a_popup_that_closes() {
    let (home, site) = (Home::new(), Site::start().await);
    site.page(
        "/pay",
        "<button onclick='opener.out.innerText = `Paid`; setTimeout(() => window.close(), 700)'>Approve</button>",
    );
    let page = "<button onclick='confirm(`Sure?`) && window.open(`/pay`)'>Pay</button><p id=out></p><a href=/done>Done</a>";
    home.ok(&["open", &site.page("/", page)]).await;
    home.ok(&["click", "text=Pay"]).await;
    home.ok(&["dialog", "true"]).await;
    home.ok(&["tabs", "select", "1"]).await;
    home.ok(&["click", "text=Approve"]).await;
    let has_closed = async || home.run(&["snapshot"]).await.stdout.contains("Paid").then_some(());
    axref_tests::eventually("the popup close", has_closed).await;
    home.ok(&["verify-text-visible", "Paid"]).await;
    home.ok(&["cookie-set", "api_token", "t0ps3cret"]).await;
    assert_has(home.run(&["save-recording", "pay.json"]).await.stderr, "Step 7 cannot be replayed");
    home.ok(&["close"]).await;
    assert_has(home.run(&["run", "pay.json"]).await.stderr, "a credential was left out");
    home.write("pay.json", home.read("pay.json").replace("[redacted]", "x"));
    assert_eq!(home.ok(&["run", "pay.json", "--trace=run.html"]).await, "All 7 steps passed\n");
    assert_has(home.read("run.html"), "verify_text_visible");
}

/// The text of version 1 must play in every later release.
#[tokio::test]
async fn a_stored_file_plays_and_a_wrong_one_is_refused_before_any_step() {
    let home = Home::new();
    let stored = r#"{
      "format": "axref-recording",
      "version": 1,
      "steps": [
        {"tool":"navigate","arguments":{"url":"chess.html"},"expect":{"path":"/chess.html","texts":["New game"]}},
        {"tool":"click","arguments":{"target":"button \"New game\" >> nth=0"},"counts":{"button \"New game\"":1},"expect":{"texts":["White to move."]}}
      ]
    }"#;
    home.write("a.json", format!("\u{feff}{}", stored.replace('\n', "\r\n")));
    assert_eq!(home.ok(&["run", "a.json", "--json"]).await, "{\"ok\":true,\"steps\":2}\n");
    for (from, to, cause) in [
        ("\"version\": 1", "\"version\": 2", "has version 2"),
        ("axref-recording", "other", "not a recording"),
        ("\"counts\"", "\"count\"", "in step 2, unknown field"),
        ("\"click\"", "\"fly\"", "no tool"),
        (r#"button \"New game\" >> nth=0"#, "e2", "names a ref"),
    ] {
        home.write("a.json", stored.replace(from, to));
        let ran = home.run(&["run", "a.json"]).await;
        assert_eq!(ran.code, 2, "{ran:?}");
        assert_has(&ran.stderr, cause);
        assert_lacks(&ran.stderr, "1. navigate");
    }
}

#[tokio::test]
async fn what_has_no_name_goes_by_its_content_or_its_id_before_its_place() {
    let (home, site) = (Home::new(), Site::start().await);
    let page = |names: [&str; 2]| {
        let card = |name| {
            format!(
                "<div draggable=true><a href=#>{name} notes</a><p>Due soon</p><input onchange='fetch(`/{name}/note`)'></div>"
            )
        };
        let field = |name| format!("<input id={name} onchange='fetch(`/{name}/field`)'>");
        site.page(
            "/",
            &format!(
                "{}<div draggable=true>{}</div>",
                names.map(field).concat(),
                names.map(card).concat()
            ),
        )
    };
    let snapshot = home.ok(&["open", &page(["tea", "rice"])]).await;
    let fields: Vec<String> = snapshot
        .lines()
        .filter(|line| line.contains("textbox"))
        .map(|line| find_ref(line, "textbox"))
        .collect();
    for field in [&fields[0], &fields[2]] {
        home.ok(&["fill", field, "x", "--submit"]).await;
    }
    home.ok(&["save-recording", "a.json"]).await;
    home.ok(&["close"]).await;
    page(["rice", "tea"]);
    home.ok(&["run", "a.json"]).await;
    let received = ["/tea/field", "/tea/note", "/rice"].map(|path| site.received(path).len());
    assert_eq!(received, [2, 2, 0], "{}", home.read("a.json"));
}

#[tokio::test]
async fn a_replay_acts_on_the_same_record_or_stops() {
    let (home, site) = (Home::new(), Site::start().await);
    let page = |title: &str, names: &[&str]| {
        let row = |(at, name)| {
            format!(
                "<tr><td>{at}<td>{name}<td><button onclick='fetch(`/gone/{name}`)'>Delete</button>"
            )
        };
        let rows = String::from_iter((1..).zip(names).map(row));
        let close = format!("<button onclick='fetch(`/closed/{title}`)'>Close</button>");
        site.page(
            "/",
            &format!("<h1>Projects</h1><h2>People</h2><h3>{title}</h3>{close}<table><tr><th>No<th>Name<th>Act{rows}</table>"),
        )
    };
    let snapshot = home.ok(&["open", &page("Alder", &["Ann", "Bob"])]).await;
    home.ok(&["click", &find_ref(snapshot.split("Bob").last().unwrap(), "Delete")]).await;
    home.ok(&["click", &find_ref(&snapshot, "Close")]).await;
    home.ok(&["save-recording", "a.json"]).await;
    home.ok(&["close"]).await;
    page("Birch", &["Cy", "Ann", "Bob"]);
    let ran = home.run(&["run", "a.json", "--timeout-action=1000"]).await;
    assert_has(&ran.stderr, "step 3 of 3");
    assert_has(&ran.stderr, "is not shown with \"Alder\"");
    let received =
        ["/gone/Bob", "/gone/Ann", "/closed/Birch"].map(|path| site.received(path).len());
    assert_eq!(received, [2, 0, 0], "{}", home.read("a.json"));
}
