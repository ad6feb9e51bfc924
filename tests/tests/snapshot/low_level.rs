//! What a layer of the user's is built from.

use axref_client::cdp::debugger;
use axref_client::{Value, json};
use axref_page::{Condition, Settings};
use axref_snapshot::{ErrorKind, Point, Role, Snapshotter};
use axref_tests::{PATIENCE, assert_has, open};

#[tokio::test]
async fn a_point_hits_its_element_below_the_fold_and_in_any_frame() {
    let (page, site) = open("").await;
    let button = |name| format!("<button onclick='this.after(`{name} was hit`)'>{name}</button>");
    site.page("/far", &button("Far"));
    site.page("/near", &button("Near"));
    let gap = "<div style='height: 2000px'></div>";
    let frames = format!(
        "{gap}<iframe src=/near></iframe>{gap}<iframe src={}></iframe>",
        site.other("/far")
    );
    page.goto(&site.page("/a", &format!("{frames}{gap}{}", button("Top")))).await.unwrap();
    page.wait_for(Condition::Text("Far".into()), PATIENCE).await.unwrap();
    let snapshots = Snapshotter::new(page.session().clone());
    let snapshot = snapshots.capture().await.unwrap();
    for name in ["Top", "Far", "Near"] {
        let reference = snapshot.find(Role::Button, name).unwrap().reference();
        let Point { session, x, y, .. } = snapshots.point(reference).await.unwrap();
        assert_eq!(session.target_id() == page.session().target_id(), name != "Far");
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            session.send_raw("Input.dispatchMouseEvent", &event).await.unwrap();
        }
        assert_has(snapshots.capture().await.unwrap(), &format!("{name} was hit"));
    }
}

#[tokio::test]
async fn a_covered_element_has_no_point() {
    let cover = "<div id=veil style='position: fixed; inset: 0'></div>";
    let (page, _site) = open(&format!("<button>Pay</button>{cover}")).await;
    let pay = page.snapshot().await.unwrap().find(Role::Button, "Pay").unwrap().reference();
    let error = page.snapshotter().point(pay).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotActionable);
    assert_has(error, "is covered by \"<div id='veil'>\"");
}

#[tokio::test]
async fn a_call_gives_the_data_of_built_in_objects() {
    let (page, _site) = open("<p style='width: 120px'>One</p>").await;
    let element = page.locate("p").await.unwrap();
    let call = |function| element.call::<Value>(function, &[]);
    let rect = call("function () { return this.getBoundingClientRect() }").await.unwrap();
    assert_eq!(rect["width"], 120);
    let both = call("async () => [new Date(0), new Map([['a', 1]])]; ").await.unwrap();
    assert_eq!(both, json!(["1970-01-01T00:00:00.000Z", { "a": 1 }]));
    assert_has(call("() => new WeakMap()").await.unwrap_err(), "an instance of WeakMap");
}

#[tokio::test]
async fn a_query_takes_one_element_a_list_or_a_promise_of_either() {
    let (page, _site) = open("<form><input><input></form>").await;
    let document = page.snapshotter().document().await.unwrap();
    let counts = [
        ("async function (css) { return [...this.querySelectorAll(css)] }", 2),
        ("(css) => document.querySelectorAll(css)", 2),
        ("() => document.forms[0]", 1),
        ("() => [document.body, document.body]", 1),
        ("() => document.querySelector('p')", 0),
    ];
    for (function, count) in counts {
        assert_eq!(
            document.query(function, &["input".into()]).await.unwrap().len(),
            count,
            "{function}"
        );
    }
    let form = document.query("() => document.forms[0]", &[]).await.unwrap();
    assert_eq!(form, [page.locate("form").await.unwrap()]);
    for function in ["() => 7", "() => ['form']", "() => ({})"] {
        assert_has(document.query(function, &[]).await.unwrap_err(), "not an element");
    }
}

#[tokio::test]
async fn each_script_of_ours_has_a_name() {
    let (page, site) = open("").await;
    let mut parsed = page.session().events::<debugger::ScriptParsed>();
    page.session().send(debugger::Enable::new()).await.unwrap();
    let settings =
        Settings::new().block_service_workers(true).binding("ask", async |_| Ok(json!(1)));
    page.configure(&settings).await.unwrap();
    page.goto(&site.page("/a", "<input><button>Go</button>")).await.unwrap();
    page.snapshot().await.unwrap();
    page.fill("input", "text").await.unwrap();
    page.click("button").await.unwrap();
    page.evaluate::<Value>("() => ask()", &[]).await.unwrap();
    page.evaluate_on::<Value>("input", "(field) => field.value", &[]).await.unwrap();
    let urls = Vec::from_iter(std::iter::from_fn(|| parsed.try_recv()).map(|it| it.unwrap().url));
    assert!(urls.iter().any(|url| url == "axref://collector"), "{urls:?}");
    assert!(urls.iter().all(|url| url.starts_with("axref://")), "{urls:?}");
}
