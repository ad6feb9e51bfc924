use axref_snapshot::{Role, Source, View};
use axref_tests::{Response, assert_has, assert_lacks, evaluate, open, words};

use crate::snapshot::{read, read_after, read_both_ways};

#[tokio::test]
async fn words_that_are_drawn_apart_stay_apart_in_text_and_in_names() {
    let (page, _site) = open("").await;
    let apart = [
        "2<!-- --> <!-- -->50",
        "2<span hidden>x</span> <span></span>50",
        "<span>\n <b>2</b>\n </span>\n <span>\n <b>50</b>\n </span>",
        "<b><i><u><span><b>2</b></span></u></i></b> <b><i><u><span><b>50</b></span></u></i></b>",
        "<span style='display: inline-block'>2</span> <span style='display: inline-block'>50</span>",
        "2<span style='visibility: hidden'>x</span>50",
        "2<span aria-hidden=true> · </span>50",
        "<span style='margin-right: 9px'>2</span><span>50</span>",
        "2<img alt='' width=9 height=9>50",
        "2<strong style='display: block'>50</strong>",
        "<span role=none style='display: block'>2</span><span role=none style='display: block'>50</span>",
    ];
    for inside in apart {
        let html = format!(
            "<p>{inside}</p><button>{inside}</button><h2>{inside}</h2><label><input type=checkbox>{inside}</label>
            <fieldset><legend>{inside}</legend>Inside</fieldset><input aria-labelledby=l><span id=l>{inside}</span>"
        );
        page.evaluate::<()>("(html) => document.body.innerHTML = html", &[html.into()])
            .await
            .unwrap();
        let text = read(&page).await;
        assert!(!text.contains("250"), "{inside}\n{text}");
        for role in ["button", "heading", "checkbox", "group", "textbox"] {
            assert!(text.contains(&format!("{role} \"2 50\"")), "{inside}\n{text}");
        }
    }
}

#[tokio::test]
async fn a_word_that_is_drawn_whole_stays_whole() {
    let (page, _site) = open(
        "<p>un<b>believ</b>able 2<!-- -->50 a<span hidden> </span>b</p><a href=#>Hash<wbr>Map</a>
        <p><span style='display: inline-block'>H</span><span style='display: inline-block'>i</span></p>",
    )
    .await;
    let expected = "- paragraph: unbelievable 250 ab\n- link \"HashMap\"\n- paragraph: Hi\n";
    assert_eq!(read_both_ways(&page).await, expected);
    page.click(page.snapshot().await.unwrap().find(Role::Link, "HashMap").unwrap()).await.unwrap();
    let changed = read_after(&page, "document.querySelector('b').firstChild.data = ' '").await;
    assert_has(changed, "un able");
}

#[tokio::test]
async fn the_pages_of_these_tests_lose_and_join_no_word() {
    let (page, _site) = open(include_str!("../../pages/article.html")).await;
    let (count, faults) = words::check(&page).await;
    assert!(count > 20 && faults.is_empty(), "{faults:?}");
}

#[tokio::test]
async fn preformatted_text_keeps_its_lines_and_indentation() {
    let (page, _site) = open(
        "<pre>if x:\n    <b>go</b>()<br>end</pre><div style='white-space: pre-line'>Hi,\nall</div>
        <div>&nbsp;&nbsp;indented</div><p>one\n   line</p>",
    )
    .await;
    let expected = r#"- text: "if x:\n    go()\nend"
- text: "Hi,\nall"
- text: "  indented"
- paragraph: one line
"#;
    assert_eq!(read_both_ways(&page).await, expected);
    let snapshot = page.snapshot().await.unwrap();
    assert!(snapshot.contains_text("x: go()") && snapshot.find(Role::Text, "Hi, all").is_ok());
}

#[tokio::test]
async fn a_sizeable_picture_without_alt_text_has_a_ref() {
    let (page, site) = open("").await;
    let svg = "<svg xmlns='http://www.w3.org/2000/svg'/>";
    site.handle("/puzzle.svg", move |_| {
        Response::new(200, svg).with("Content-Type: image/svg+xml")
    });
    let html = "<img src=/puzzle.svg width=120 height=40><img src=/puzzle.svg width=16 height=16>
        <img src=/puzzle.svg alt='' width=200 height=200><svg id=chart width=200 height=90><rect width=9 height=9 /></svg>";
    page.goto(&site.page("/pictures", html)).await.unwrap();
    let expected = "- img [hint=puzzle] [ref=e1]\n- img [hint=chart] [ref=e2]\n";
    assert_eq!(page.snapshot().await.unwrap().text(), expected);
}

#[tokio::test]
async fn a_pdf_says_that_its_text_is_not_there() {
    let (page, _site) = open("<p>Invoice</p>").await;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.pdf"), page.pdf().await.unwrap()).unwrap();
    std::fs::write(folder.path().join("a.html"), "<h1>Bill</h1><iframe src=a.pdf></iframe>")
        .unwrap();
    for file in ["a.pdf", "a.html"] {
        page.goto(&format!("file://{}/{file}", folder.path().display())).await.unwrap();
        assert_eq!(read(&page).await.matches("# a PDF is shown here").count(), 1, "{file}");
    }
}

#[tokio::test]
async fn rows_of_a_virtual_list_come_as_they_are_drawn() {
    let row = |top| {
        format!("<div role=listitem style='position: absolute; top: {top}0px'>Row {top}</div>")
    };
    let rows = [4, 6, 0, 2].map(row).concat();
    let (page, _site) = open(&format!("<div role=list><div role=none>{rows}</div></div>")).await;
    let order = |text: String| text.matches(char::is_numeric).collect::<String>();
    assert_eq!(order(read_both_ways(&page).await), "0246");
    let moved = read_after(&page, "document.querySelector('[role=listitem]').style.top = '80px'");
    assert_eq!(order(moved.await), "0264");
}

const LOG: &str =
    "Array.from({ length: 30000 }, (_, line) => `step ${line}: all is well`).join('\\n')";

#[tokio::test]
async fn a_long_text_is_read_whole_and_chrome_is_never_asked_about_it() {
    let (chrome, site) =
        (axref_tests::SharedChrome::borrow().await, axref_tests::Site::start().await);
    let relay = axref_tests::Relay::start(chrome.port, None).await;
    let browser = axref_page::Browser::connect(&relay.endpoint).await.unwrap();
    let page = axref_page::Page::new(browser.new_tab().await.unwrap()).await.unwrap();
    let html = "<h1>Log</h1><main><a href=#>Raw</a><div><pre id=log></pre></div></main><button>Retry</button>";
    page.goto(&site.page("/", html)).await.unwrap();
    let before = page.snapshot().await.unwrap();
    evaluate(page.session(), &format!("void (log.textContent = {LOG})")).await;

    let sent = relay.commands().len();
    let snapshot = page.snapshot().await.unwrap();
    assert_eq!(snapshot.source(), Source::Live);
    assert_eq!(snapshot.text().matches("all is well").count(), 30000);
    assert_lacks(relay.methods()[sent..].join(" "), "getFullAXTree");
    for (role, name) in [(Role::Link, "Raw"), (Role::Button, "Retry")] {
        let reference = before.find(role, name).unwrap().reference();
        assert_eq!(snapshot.find(role, name).unwrap().reference(), reference);
    }

    let found = snapshot.view(&View::new().find("step 29998:")).unwrap();
    assert!(found.contains_text("step 29998:") && found.text().len() < 2000, "{found}");
    let first = page.snapshot_view(&View::new().max_chars(3000)).await.unwrap();
    let view = View::new().max_chars(3000).start_at(first.next().unwrap());
    let second = page.snapshot_view(&view).await.unwrap();
    let last_step = first.text().matches("all is well").count();
    assert_has(second, &format!("text: \"step {last_step}: all is well"));
}

#[tokio::test]
async fn a_long_text_may_be_there_from_the_start_or_in_a_text_area() {
    let (page, _site) = open(&format!(
        "<textarea id=area aria-label=Notes></textarea><p id=out></p><div hidden id=unseen></div><button>End</button>
        <script>area.value = out.textContent = unseen.textContent = {LOG}</script>"
    ))
    .await;
    let snapshot = page.snapshot().await.unwrap();
    let notes = snapshot.find(Role::Textbox, "Notes").unwrap().text().unwrap();
    assert_eq!(notes.lines().count(), 30000);
    assert_eq!(snapshot.text().matches("step 29999:").count(), 2);
    assert!(snapshot.find(Role::Button, "End").is_ok());
}
