//! Scripts, screenshots and replies give what is really there.

use axref_page::{ErrorKind, ScreenshotOptions};
use axref_tests::{Response, assert_has, open};
use serde_json::{Value, json};

use crate::page::{assert_fails, js};

#[tokio::test]
async fn a_scripts_result_is_faithful_or_an_error() {
    let (page, _site) = open("<p id=note data-a=1>Hi</p>").await;
    for (script, value) in [
        ("[new Date(0), new Date(NaN)]", json!(["1970-01-01T00:00:00.000Z", "Invalid Date"])),
        (
            "({ a: NaN, b: -Infinity, c: undefined, d: -0 })",
            json!({ "a": "NaN", "b": "-Infinity", "d": 0 }),
        ),
        ("[2n, 2n ** 60n]", json!([2, "1152921504606846976"])),
        ("2n ** 63n", json!(1u64 << 63)),
        ("2n ** 70n", json!("1180591620717411303424")),
        ("[new Map([['a', new Set([1])]]), new Map([[1, 2]])]", json!([{ "a": [1] }, [[1, 2]]])),
        (
            "({ at: new DOMRect(1, 2, 0, 0) })",
            json!({ "at": { "x": 1, "y": 2, "width": 0, "height": 0, "top": 2, "right": 1, "bottom": 2, "left": 1 } }),
        ),
        (
            "[/a/g, new TypeError('No'), new Uint8Array([7])]",
            json!(["/a/g", { "name": "TypeError", "message": "No" }, [7]]),
        ),
        (
            "[note, document.querySelectorAll('p'), note.dataset]",
            json!(["<p id=\"note\">", ["<p id=\"note\">"], { "a": "1" }]),
        ),
        ("new Blob(['ab'])", json!({ "size": 2, "type": "" })),
        ("[{}, [], new WeakMap()]", json!([{}, [], "[WeakMap]"])),
    ] {
        assert_eq!(js(&page, script).await, value, "{script}");
    }
    let circle = "() => { const a = {}; return a.self = a }";
    assert_fails(page.evaluate::<Value>(circle, &[]).await, ErrorKind::ResultType, "holds itself");
    assert_fails(
        page.evaluate::<Value>("new WeakMap()", &[]).await,
        ErrorKind::ResultType,
        "WeakMap",
    );
    page.evaluate::<()>(circle, &[]).await.unwrap();
    assert_eq!(js(&page, "navigator.userActivation.isActive").await, true);
}

#[tokio::test]
async fn an_outcome_has_the_errors_of_its_own_action() {
    let (page, site) = open(
        "<button id=save onclick='console.error(`Bad`); console.error(`Bad`); fetch(`/save`).then(() => nothing())'>Save</button>
        <button id=calm onclick='console.warn(`Hm`)'>Calm</button><script>console.error('Old')</script>",
    )
    .await;
    site.handle("/save", |_| Response::new(500, ""));
    let errors = page.click("#save").await.unwrap().errors;
    assert_eq!(errors.len(), 3, "{errors:?}");
    for part in ["Bad", "500", "nothing is not defined"] {
        assert_has(format!("{errors:?}"), part);
    }
    assert!(page.click("#calm").await.unwrap().errors.is_empty());
}

#[tokio::test]
async fn a_picture_of_the_whole_page_has_what_loads_on_sight() {
    let (page, site) = open(
        "<style>body { margin: 0 } body > * { display: block; width: 50px; height: 50px; margin-bottom: 4950px }</style><p style='margin-top: 0'></p>
        <img loading=lazy src=/red.svg><div id=seen></div><div style='content-visibility: auto'><div style='height: 50px; background: red'></div></div>
        <script>new IntersectionObserver(([one]) => one.isIntersecting && (seen.style.background = 'red')).observe(seen)</script>",
    )
    .await;
    let red = "<svg xmlns='http://www.w3.org/2000/svg' style='background: red'/>";
    site.handle("/red.svg", move |_| Response::new(200, red).with("Content-Type: image/svg+xml"));
    let png = page.screenshot(&ScreenshotOptions::new().full_page(true)).await.unwrap();
    let colours = "async (bytes) => { const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
        const pen = new OffscreenCanvas(50, image.height).getContext('2d'); pen.drawImage(image, 0, 0);
        return [5020, 10020, 15020].map((y) => pen.getImageData(20, y, 1, 1).data.join()) }";
    let found: Value = page.evaluate(colours, &[png.into()]).await.unwrap();
    assert_eq!(found, json!(["255,0,0,255", "255,0,0,255", "255,0,0,255"]));
    assert_eq!(js(&page, "scrollY").await, 0);
}

#[tokio::test]
async fn going_to_an_app_waits_until_it_has_drawn_something() {
    let (page, site) = open("").await;
    site.handle("/app.js", |_| {
        Response::new(200, "setTimeout(() => document.body.append('Ready'), 1200)")
    });
    page.goto(&site.page("/app", "<body><script src=/app.js></script>")).await.unwrap();
    assert_has(page.snapshot().await.unwrap(), "Ready");
}

#[tokio::test]
async fn going_to_a_page_that_has_drawn_its_text_waits_for_no_more() {
    let (plain, site) = open("").await;
    let endless = axref_tests::PATIENCE * 2;
    let options =
        axref_page::PageOptions::new().settle_timeout(endless).navigation_timeout(endless);
    let page = axref_page::Page::with_options(plain.session().clone(), options).await.unwrap();
    site.handle("/app.js", |_| Response::new(200, ""));
    let url = site.page("/app", "<main><p>Ready</p></main><script src=/app.js></script>");
    tokio::time::timeout(axref_tests::PATIENCE, page.goto(&url)).await.unwrap().unwrap();
}
