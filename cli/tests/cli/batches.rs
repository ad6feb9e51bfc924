//! Batches, and the waits that they need.

use axref_tests::{Response, Site, assert_has, assert_lacks};
use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::{Home, find_ref};

fn step(tool: &str, arguments: Value) -> Value {
    json!({ "tool": tool, "arguments": arguments })
}

#[tokio::test]
async fn ten_form_steps_are_one_call_with_one_diff() {
    let (home, site) = (Home::new(), Site::start().await);
    let fields: String = (0..9).map(|at| format!("<input aria-label=F{at}>")).collect();
    let page = format!(
        "{}{fields}<button onclick='out.innerText = `Sent`'>Send</button><p id=out>",
        "<p>Unchanged words</p>".repeat(60)
    );
    let mut client = Client::attach(&home, &["--caps=extra"]).await;
    let page = client.open(&site.page("/", &page)).await;
    let fill = |at| {
        step(
            "browser_type",
            json!({ "ref": find_ref(&page, &format!("F{at}")), "text": format!("v{at}") }),
        )
    };
    let mut steps: Vec<Value> = (0..9).map(fill).collect();
    steps.push(step("click", json!({ "target": find_ref(&page, "Send") })));
    steps.push(step("evaluate", json!({ "function": "out.innerText.length" })));
    let reply = client.ok("batch", json!({ "steps": steps })).await;
    assert_eq!(reply.matches("```yaml").count(), 1);
    for part in ["10. click: done", "11. evaluate: 4", "v0", "v8", "Sent", "only what changed"] {
        assert_has(&reply, part);
    }
    assert_has(client.ok("hover", json!({ "target": "#out" })).await, "# no change");
}

#[tokio::test]
async fn a_batch_stops_at_its_first_failure_and_loses_no_change() {
    let (home, site) = (Home::new(), Site::start().await);
    let page = "<input id=a><input id=b><button onclick='confirm(`Sure?`)'>Ask</button><a href=/next>Next</a>";
    site.page("/next", "<h1>Arrived</h1>");
    let mut client = Client::attach(&home, &["--caps=extra", "--timeout-action=2000"]).await;
    client.open(&site.page("/", page)).await;
    let fill = |target, text| step("type", json!({ "target": target, "text": text }));
    for (bad, told) in [
        (step("fly", json!({})), "no tool"),
        (step("click", json!({})), "missing field `target`"),
        (step("cookie_clear", json!({})), "--caps storage"),
        (step("batch", json!({ "steps": [] })), "cannot hold another"),
    ] {
        let reply =
            client.call("batch", json!({ "steps": [fill("#b", "never"), bad] })).await.unwrap_err();
        assert_has(&reply, "no step was run; in step 2");
        assert_has(&reply, told);
    }
    let steps = [fill("#a", "first"), fill("#missing", "x"), fill("#b", "never")];
    let reply = client.call("batch", json!({ "steps": steps })).await.unwrap_err();
    assert_has(&reply, "step 2 of 3 (type) failed");
    assert_has(&reply, ": first");
    assert_eq!(client.evaluate("b.value").await, "");

    let steps = [fill("#b", "second"), step("click", json!({ "target": "button" }))];
    assert_has(client.ok("batch", json!({ "steps": steps })).await, "Sure?");
    assert_has(client.ok("handle_dialog", json!({ "accept": true })).await, ": second");
    let steps = [step("click", json!({ "target": "a" })), step("wait", json!({ "url": "/next" }))];
    let reply = client.ok("batch", json!({ "steps": steps })).await;
    assert_has(&reply, "heading \"Arrived\"");
    assert_lacks(&reply, "other refs still hold");
}

#[tokio::test]
async fn the_shell_waits_for_each_kind_of_thing() {
    let (home, site) = (Home::new(), Site::start().await);
    site.handle("/file", |_| {
        Response::new(200, "rows").with("Content-Disposition: attachment; filename=a.csv")
    });
    home.ok(&["open", &site.page("/", "<p id=note>Busy</p>")]).await;
    for (change, wait) in [
        ("note.innerHTML = '<button>Pay</button>'", &["button \"Pay\""][..]),
        ("note.hidden = true", &["#note", "--gone"]),
        ("history.pushState(0, '', '/orders/7')", &["--url", "**/orders/*"]),
        ("location.hash = 'x={1}'", &["--url", "x={1}"]),
        ("window.ready = 1", &["--function", "window.ready"]),
        ("location = '/file'", &["--download"]),
    ] {
        let ran = home.run(&[&["wait", "--time=0.2"], wait].concat()).await;
        assert_eq!(ran.code, 5, "{wait:?} {ran:?}");
        home.ok(&["eval", &format!("void setTimeout(() => {{ {change} }}, 300)")]).await;
        home.ok(&[&["wait", "--time=30"], wait].concat()).await;
    }
    home.ok(&["eval", "void fetch('/slow?delay=2').then(() => window.loaded = true)"]).await;
    let idle = step("wait", json!({ "networkIdle": true, "time": 30 })).to_string();
    let read = step("evaluate", json!({ "function": "window.loaded" })).to_string();
    assert_eq!(
        home.run(&["wait", "--text=Never", "--url=orders"]).await.stdout.lines().next(),
        Some("The address matches")
    );
    assert_has(home.ok(&["batch", &idle, &read]).await, "2. evaluate: true");
    assert_eq!(home.run(&["wait", "--time=301"]).await.code, 2);
    home.ok(&["close"]).await;
}
