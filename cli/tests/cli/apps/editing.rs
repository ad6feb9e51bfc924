//! Tasks on terminals, editors, sheets and pickers, which show only a part of what they hold.

use axref_tests::{Response, Site, assert_has, assert_lacks};
use serde_json::json;

use super::user::User;
use super::visit;
use crate::repository;

/// For a library that comes only as modules.
async fn visit_bundled(name: &str) -> (User, Site) {
    let mut esbuild = tokio::process::Command::new(repository().join("node_modules/.bin/esbuild"));
    let entry = repository().join(format!("tests/apps/{name}.js"));
    let bundle = esbuild.arg("--bundle").arg(entry).output().await.unwrap();
    assert!(bundle.status.success(), "{}", String::from_utf8_lossy(&bundle.stderr));
    let site = Site::start().await.folder(repository());
    site.handle(&format!("/tests/apps/{name}.bundle.js"), move |_| {
        Response(200, vec!["Content-Type: text/javascript".to_owned()], bundle.stdout.clone())
    });
    (User::visit(&site.url(&format!("/tests/apps/{name}.html"))).await.0, site)
}

#[tokio::test]
async fn xterm_gets_a_command_once_and_gives_its_scrollback() {
    let (mut user, _site) = visit("xterm.html").await;
    user.see("job 199").await;
    assert_has(user.enter("textbox", "df").await, "3 GB free");
    assert_has(user.call("find", json!({ "text": "a fault" })).await, "only the drawn part");
    let all = user.act("snapshot", "textbox", json!({ "all": true })).await;
    assert_has(&all, "job 16 ended with success\njob 17 ended with a fault\njob 18");
    assert_eq!(all.matches("ended with").count(), 200);
    let noise = "new Promise((done) => terminal.write('again\\r\\n'.repeat(30), done))";
    user.call("evaluate", json!({ "function": noise })).await;
    user.see("again").await;
    let all = user.act("snapshot", "textbox", json!({ "all": true })).await;
    assert_eq!(all.matches("ended with").count(), 200, "{all}");
    user.expect("sent", "df\r".into()).await;
    user.replay().await;
}

#[tokio::test]
async fn codemirror_changes_one_setting_of_403() {
    let (mut user, _site) = visit_bundled("codemirror").await;
    let editor = r"textbox .*\[partial]";
    assert_has(user.act("snapshot", editor, json!({ "all": true })).await, "setting402 = [2814];");
    user.act("type", editor, json!({ "replace": "[2100]", "text": "[1]" })).await;
    user.expect("view.state.doc.toString() === original.replace('[2100]', '[1]')", true.into())
        .await;
    user.replay().await;
}

#[tokio::test]
async fn tiptap_changes_one_word_and_makes_another_bold() {
    let (mut user, _site) = visit_bundled("tiptap").await;
    user.act("type", "textbox", json!({ "replace": "Monday", "text": "Friday" })).await;
    user.act("type", "textbox", json!({ "after": "Bring a", "text": " big" })).await;
    user.act("click", "textbox", json!({ "select": "free" })).await;
    assert_lacks(user.click("button \"Bold\"").await, "no change");
    let html =
        "The shop opens on Friday, as the <a>hours</a> say. Parking is <strong>free</strong>.";
    let html = format!("<p>{html}</p><p>Bring a big bag.</p>");
    user.expect("editor.getHTML().replace(/<a .*?>/, '<a>')", html.into()).await;
    user.replay().await;
}

#[tokio::test]
async fn handsontable_sets_two_cells_of_row_300() {
    let (mut user, _site) = visit("handsontable.html").await;
    user.see(r#"(?s)columnheader "Stock".*"Part 1""#).await;
    user.call("find", json!({ "text": "Part 300", "scroll": true })).await;
    user.fill(r#""Part 300" >> gridcell \[ref"#, "42").await;
    user.fill(r#""Part 300" >> gridcell "Open""#, "Ordered").await;
    let changed = "rows.filter(([, stock, state]) => stock !== null || state !== 'Open')";
    user.expect(changed, json!([["Part 300", 42, "Ordered"]])).await;
}

#[tokio::test]
async fn select2_and_flatpickr_take_one_call_each() {
    let (mut user, _site) = visit("pickers.html").await;
    user.select("Port >> combobox", &["Vigo"]).await;
    assert_has(user.select("Crew >> combobox", &["Bob", "Mai"]).await, "removed: \"Ann\"");
    user.fill("textbox \"Leaves", "2031-05-04").await;
    user.fill("textbox \"Returns", "2030-12-24").await;
    user.expect("saved()", json!(["Vigo", ["Bob", "Mai"], "2031-05-04", "2030-12-24"])).await;
    user.replay().await;
}

#[tokio::test]
async fn tabulator_gives_every_row_filters_and_edits() {
    let (mut user, _site) = visit("tabulator.html").await;
    user.see("Guest 3").await;
    let all = user.act("snapshot", "grid ", json!({ "all": true })).await;
    assert_has(&all, "| Name | Paid |\n|---|---|\n| Guest 0 | [x] |\n");
    let guests = all.split("| Guest ").skip(1).map(|row| row.split(' ').next().unwrap().to_owned());
    assert!(guests.eq((0..1000).map(|at| at.to_string())), "{all}");
    user.expect("document.querySelector('.tabulator-tableholder').scrollTop", 0.into()).await;
    user.fill("searchbox", "Guest 77").await;
    user.fill("gridcell \"Guest 770", "Mai").await;
    user.expect("table.getRow(770).getData().name", "Mai".into()).await;
}

#[tokio::test]
async fn fullcalendar_moves_an_event_to_a_position() {
    let (mut user, _site) = visit("fullcalendar.html").await;
    let drag = json!({
        "startTarget": user.find("Rehearsal").await,
        "startPosition": { "x": 20, "y": 10 },
        "endTarget": ".fc-timegrid-col.fc-day-fri",
        "endPosition": { "x": 20, "y": 110 },
    });
    user.call("drag", drag).await;
    user.expect("calendar.getEvents()[0].startStr.slice(0, 16)", "2031-03-14T10:00".into()).await;
    user.replay().await;
}

#[tokio::test]
async fn editing_keys_follow_the_system_that_the_page_is_told_of() {
    let site = Site::start().await.folder(repository());
    let url = site.url("/tests/apps/monaco.html?monaco-editor");
    let (mut user, _) = User::visit_with(&url, Some("--device=Desktop Safari")).await;
    user.see("return 25").await;
    user.fill("textbox \"Editor content", "one\ntwo").await;
    user.expect("editor.getValue()", "one\ntwo".into()).await;
    user.call("navigate", json!({ "url": site.page("/", "<input value=old>") })).await;
    for key in ["Control+a", "ControlOrMeta+a"] {
        user.click("textbox").await;
        user.press(key).await;
        user.expect("String(getSelection())", "old".into()).await;
    }
}
