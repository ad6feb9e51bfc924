//! Tasks on widely used libraries, each judged by the library's own state, and then again after a
//! replay of its recording. The pages are in `tests/apps`, and the libraries in `node_modules`.

mod editing;
mod user;

use std::path::Path;

use axref_tests::{Response, Site, assert_has, assert_lacks};
use serde_json::json;

use self::user::User;

async fn visit(page: &str) -> (User, Site) {
    let site = Site::start().await.folder(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    (User::visit(&site.url(&format!("/tests/apps/{page}"))).await.0, site)
}

#[tokio::test]
async fn ant_design_saves_a_form_of_every_widget() {
    let (mut user, _site) = visit("antd.html").await;
    user.see(r#"spinbutton "Count :" \[ref=\w+]$"#).await;
    assert_has(user.click("combobox \"Size").await, "[expanded]");
    user.click(r"\[clickable].*: Large").await;
    user.select("combobox \"Shelf", &["shelf 70"]).await;
    user.select("combobox \"Tags", &["Blue", "Green"]).await;
    user.enter("textbox \"Date", "2031-03-09").await;
    // The calendar fades out, and the recording would expect whatever was seen last.
    user.look("no calendar", |page| (!page.contains("Last year")).then_some(())).await;
    user.click("combobox \"Place").await;
    user.click("menuitemcheckbox \"Portugal").await;
    user.click("menuitemcheckbox \"Porto").await;
    user.fill("spinbutton \"Count", "12").await;
    user.act("check", "switch \"Gift", json!({})).await;
    user.click("Rating >> radio").await;
    user.fill("slider \"Share", "65").await;
    user.click("button \"Save\"").await;
    let saved = json!({
        "size": "large", "shelf": "shelf 70", "tags": ["blue", "green"], "date": "2031-03-09",
        "place": ["pt", "porto"], "count": 12, "gift": true, "rating": 1, "share": 65,
    });
    user.expect("window.saved", saved).await;
    user.replay().await;
}

/// The items that a snapshot of the grid lists, in its order.
fn items(snapshot: &str) -> Vec<&str> {
    snapshot
        .split("gridcell \"")
        .filter_map(|cell| cell.split('"').next())
        .filter(|text| text.starts_with("Item"))
        .collect()
}

#[tokio::test]
async fn ag_grid_sorts_scrolls_filters_and_edits() {
    let (mut user, _site) = visit("ag-grid.html").await;
    user.see(r"\[rowcount=5002]").await;
    let header = user.find(r": Stock$").await;
    for order in ["ascending", "descending"] {
        user.call("click", json!({ "target": header })).await;
        user.see(&format!(r"\[sort={order}]")).await;
    }
    for (down, first_row) in [(4200, 100), (-4200, 0)] {
        user.call("scroll", json!({ "down": down })).await;
        user.expect("Math.round(api.getVerticalPixelRange().top / 42)", first_row.into()).await;
        user.see(&format!(r"\[rowindex={}]", first_row + 5)).await;
    }
    // The rows of the first order fade out.
    let snapshot = user
        .look("the sorted rows", |page| (!page.contains("\"Item 0\"")).then(|| page.to_owned()))
        .await;
    let drawn = "api.getRenderedNodes().sort((a, b) => a.rowIndex - b.rowIndex).map((row) => row.data.name)";
    user.expect(drawn, json!(items(&snapshot))).await;

    user.fill("textbox \"Name Filter", "Item 4321").await;
    user.look("one row", |page| (items(page) == ["Item 4321"]).then_some(())).await;
    user.act("click", r#""Item 4321" >> gridcell "\d+""#, json!({ "doubleClick": true })).await;
    user.enter(r"spinbutton", "7").await;
    user.expect("rows[4321].stock", json!(7)).await;
    user.replay().await;
}

async fn monaco_is_read_replaced_and_typed_into(package: &str) {
    let (mut user, _site) = visit(&format!("monaco.html?{package}")).await;
    user.see(r#"text: "  return 25;""#).await;
    let editor = "textbox \"Editor content\"";
    let code = "if (a) {\n  go(\"(\");\n}\n";
    user.fill(editor, code).await;
    user.expect("editor.getValue()", code.into()).await;
    user.call("type", json!({ "text": "b = {\n  c: [1] };" })).await;
    user.act("type", editor, json!({ "text": " 42", "slowly": true })).await;
    user.expect("editor.getValue()", format!("{code}b = {{\n  c: [1] }}; 42").into()).await;
    user.fill(editor, "").await;
    user.call("evaluate", json!({ "function": "document.activeElement.blur()" })).await;
    user.expect("editor.getValue()", "".into()).await;
    user.click(editor).await;
    user.expect("editor.hasTextFocus()", true.into()).await;
    user.replay().await;
}

#[tokio::test]
async fn monaco_through_edit_context() {
    monaco_is_read_replaced_and_typed_into("monaco-editor").await;
}

#[tokio::test]
async fn monaco_through_a_textarea() {
    monaco_is_read_replaced_and_typed_into("monaco-editor-textarea").await;
}

#[tokio::test]
async fn shoelace_sends_a_form_and_picks_a_leaf() {
    let (mut user, _site) = visit("shoelace.html").await;
    user.fill("textbox \"Name\"", "Mai").await;
    user.fill("textbox \"Note\"", "At the\nback door").await;
    user.select("combobox \"Size\"", &["Large"]).await;
    for toggle in ["radio \"Fast\"", "checkbox \"Terms\"", "switch \"Gift\""] {
        user.act("check", toggle, json!({})).await;
    }
    user.fill("slider \"Tip\"", "15").await;
    user.click("button \"Order\"").await;
    user.click("button \"Send\"").await;
    let saved = json!({
        "name": "Mai", "note": "At the\nback door", "size": "l", "post": "fast", "terms": "on", "gift": "on", "tip": "15",
    });
    user.expect("window.saved", saved).await;
    user.click("hint=expand-button").await;
    user.click("treeitem \"Pear\"").await;
    user.expect("pear.selected", true.into()).await;
    user.replay().await;
}

#[tokio::test]
async fn leaflet_shows_a_popup_a_layer_and_a_moved_marker() {
    let (mut user, _site) = visit("leaflet.html").await;
    user.click("button \"Depot\"").await;
    user.see("Opens at 7:30").await;
    assert_has(user.click("button \"Layers\"").await, "checkbox \"Zones\"");
    user.act("check", "checkbox \"Zones\"", json!({})).await;
    user.expect("map.hasLayer(zones)", true.into()).await;
    user.drag("button \"Van\"", "button \"Depot\"").await;
    user.expect("van.getLatLng().distanceTo(depot.getLatLng()) < 300", true.into()).await;
    user.replay().await;
}

#[tokio::test]
async fn masks_reshape_what_they_are_given() {
    let (mut user, _site) = visit("masks.html").await;
    assert_has(user.fill("textbox \"Amount\"", "1250").await, "now shows \"$ 1,250.00\"");
    user.fill("textbox \"Phone\"", "5551234567").await;
    user.fill("textbox \"Price\"", "1250.5").await;
    user.fill("textbox \"Mobile\"", "912345678").await;
    user.enter("textbox \"Weight\"", "75").await;
    let saved = json!({
        "amount": "$ 1,250.00", "phone": "+1 (555) 123-4567", "price": "1 250,50", "mobile": "+351 912 345 678", "weight": "75 kg",
    });
    user.expect("window.saved", saved).await;
    user.replay().await;
}

#[tokio::test]
async fn swagger_ui_sends_an_authorised_request() {
    let (mut user, site) = visit("swagger.html").await;
    site.handle("/orders", |_| Response::new(200, "Three orders"));
    user.click("button \"Authorize\"").await;
    user.fill("textbox", "north").await;
    user.click("button \"Apply credentials\"").await;
    user.click("button \"Close\"").await;
    user.click("button \"GET /orders\"").await;
    user.click("button \"Try it out\"").await;
    assert_lacks(user.see("button \"Execute\"").await, "option \"paid\" [disabled]");
    user.select("Parameters >> combobox", &["paid"]).await;
    user.click("button \"Execute\"").await;
    user.see("Three orders").await;
    assert_eq!(site.received("/orders?state=paid")[0].headers["x-shop"], "north");
    user.replay().await;
    assert_eq!(site.received("/orders?state=paid")[1].headers["x-shop"], "north");
}

#[tokio::test]
async fn quill_takes_a_heading_and_bold_text() {
    let (mut user, _site) = visit("quill.html").await;
    user.fill("textbox", "Plan").await;
    user.click("button \"Normal\"").await;
    user.click("button \"Heading 1\"").await;
    user.press("Enter").await;
    user.click("button \"bold\"").await;
    user.call("type", json!({ "text": "Today", "slowly": true })).await;
    user.expect("quill.root.innerHTML", "<h1>Plan</h1><p><strong>Today</strong></p>".into()).await;
    user.replay().await;
}
