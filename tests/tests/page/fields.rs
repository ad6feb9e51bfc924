//! Fields that reshape their text, keep it elsewhere, or take no typing.

use axref_page::{ErrorKind, Locator};
use axref_tests::{assert_lacks, open};
use serde_json::json;

use crate::page::{assert_fails, js};

#[tokio::test]
async fn drop_downs_dates_and_sliders_get_one_trusted_change() {
    let (page, _site) = open(
        "<select id=s><option>A<option disabled>B<option>C<option>D</select><input id=d type=date><input id=t type=time>
        <input id=r type=range step=0.1 max=1 value=0.5><div id=host><template shadowrootmode=open><select><option>X<option>Y</select></template></div>
        <script>var seen = []; const note = (e) => seen.push(`${e.isTrusted && e.type} ${e.composedPath()[0].value}`);
        for (const type of ['input', 'change']) document.addEventListener(type, note);
        host.shadowRoot.addEventListener('change', note)</script>",
    )
    .await;
    let expect = async |value: &str| {
        let events = json!([format!("input {value}"), format!("change {value}")]);
        assert_eq!(js(&page, "seen.splice(0)").await, events);
    };
    for (target, value) in [("#s", "C"), ("#s", "D"), ("#s", "A"), ("#host select", "Y")] {
        page.select(target, &[value]).await.unwrap();
        expect(value).await;
    }
    for (target, value) in [
        ("#d", "2031-01-31"),
        ("#d", "2031-12-09"),
        ("#t", "12:30"),
        ("#r", "0.3"),
        ("#r", "0"),
        ("#r", "1"),
    ] {
        page.fill(target, value).await.unwrap();
        expect(value).await;
    }
}

#[tokio::test]
async fn a_slider_reaches_an_app_that_commits_on_release() {
    let (page, _site) = open(
        "<input id=mouse type=range onmouseup='got.mouse = +value'><input id=keys type=range onkeyup='got.keys = +value'>
        <input id=own type=range max=500 value=20><div id=aria role=slider tabindex=0 aria-valuenow=10 aria-valuemax=9000>Knob</div>
        <script>var got = {}, now = 20;
        own.onkeydown = (e) => { own.value = now += { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1 }[e.key] ?? 0; return false };
        own.onkeyup = () => got.own = now;
        aria.onkeydown = (e) => aria.ariaValueNow -= { ArrowUp: -5, ArrowDown: 5, PageUp: -500, PageDown: 500 }[e.key] ?? 0;
        aria.onkeyup = () => got.aria = +aria.ariaValueNow</script>",
    )
    .await;
    for (target, value) in [("#mouse", "65"), ("#keys", "3"), ("#own", "160"), ("#aria", "4235")] {
        page.fill(target, value).await.unwrap();
    }
    assert_eq!(js(&page, "got").await, json!({ "mouse": 65, "keys": 3, "own": 160, "aria": 4235 }));
    assert_fails(page.fill("#aria", "9001").await, ErrorKind::Refused, "max 9000");
    assert_fails(page.fill("#aria", "4237").await, ErrorKind::NoEffect, "made it");
}

#[tokio::test]
async fn a_fill_says_what_the_field_made_of_it_and_fails_when_that_is_less() {
    let (page, _site) = open(
        "<p><input id=unit oninput='value += \" kg\"'></p><p><input id=cut oninput='value = value.slice(0, 3)'></p>
        <p><input id=plain></p><p><input id=shy readonly onfocus='readOnly = false'></p>
        <p id=code oninput='event.target.nextElementSibling?.focus()'><input maxlength=1><input maxlength=1><input maxlength=1></p>
        <p><input id=pin type=password><input id=spaced oninput='value = [...value].join(\"-\")'></p>",
    )
    .await;
    assert_eq!(page.fill("#unit", "75").await.unwrap().reshaped[0].shows, "75 kg");
    assert_fails(page.fill("#cut", "abcdef").await, ErrorKind::NoEffect, "\"abc\"");
    assert!(page.fill("#plain", "75").await.unwrap().reshaped.is_empty());
    page.fill("#shy", "x").await.unwrap();
    let first = Locator::css("#code input").nth(0);
    assert_eq!(page.fill(&first, "481").await.unwrap().reshaped[0].shows, "4 8 1");
    assert_fails(page.fill(&first, "4815").await, ErrorKind::Refused, "at most 1");
    page.fill("#pin", "hunter2").await.unwrap();
    assert_lacks(&page.fill("#spaced", "hunter2").await.unwrap().reshaped[0].shows, "h-u-n");
}

#[tokio::test]
async fn text_goes_in_at_the_focus_in_any_frame() {
    let (page, site) = open("").await;
    site.page("/inner", "<input value=ad><div contenteditable><p>old</p></div><input id=deaf onbeforeinput='return false'>");
    page.goto(&site.page("/top", "<button>Go</button><iframe src=$OTHER/inner></iframe>"))
        .await
        .unwrap();
    assert_fails(page.insert_text("x").await, ErrorKind::Refused, "nothing has the focus");
    page.focus("button").await.unwrap();
    assert_fails(page.insert_text("x").await, ErrorKind::Refused, "takes no text");

    let input = "iframe >> input >> nth=0";
    page.focus(input).await.unwrap();
    page.evaluate_on::<()>(input, "input => input.setSelectionRange(1, 1)", &[]).await.unwrap();
    page.insert_text("b").await.unwrap();
    page.type_at_focus("c").await.unwrap();
    assert_eq!(page.value(input).await.unwrap(), "abcd");

    page.fill("iframe >> div", "one\ntwo").await.unwrap();
    page.insert_text("!").await.unwrap();
    assert!(page.value("iframe >> div").await.unwrap().ends_with("two!"));
    page.focus("iframe >> #deaf").await.unwrap();
    page.evaluate_on::<()>(
        "iframe >> #deaf",
        "deaf => deaf.addEventListener('beforeinput', (e) => e.preventDefault())",
        &[],
    )
    .await
    .unwrap();
    assert_fails(page.insert_text("x").await, ErrorKind::NoEffect, "does not show it");
}

#[tokio::test]
async fn an_edit_context_is_replaced_whole() {
    let (page, _site) = open(
        "<div id=box role=textbox style='height: 40px'>old</div>
        <script>box.editContext = new EditContext({ text: 'old' }); box.editContext.ontextupdate = () => box.textContent = box.editContext.text</script>",
    )
    .await;
    page.fill("#box", "new").await.unwrap();
    assert_eq!(page.value("#box").await.unwrap(), "new");
}

#[tokio::test]
async fn keys_on_the_keypad_and_the_right_tell_where_they_are() {
    let (page, _site) = open("<input autofocus><script>var keys = []; onkeydown = (e) => keys.push([e.key, e.code, e.location].join())</script>").await;
    page.focus("input").await.unwrap();
    for key in ["Numpad7", "NumpadDecimal", "ControlRight", "AltGraph", "MediaPlayPause"] {
        page.press(key).await.unwrap();
    }
    let keys = [
        "7,Numpad7,3",
        ".,NumpadDecimal,3",
        "Control,ControlRight,2",
        "AltGraph,AltRight,0",
        "MediaPlayPause,MediaPlayPause,0",
    ];
    assert_eq!(js(&page, "keys").await, json!(keys));
    assert_eq!(page.value("input").await.unwrap(), "7.");
}

#[tokio::test]
async fn a_folder_goes_only_to_an_input_for_folders() {
    let (page, _site) =
        open("<input id=files type=file><input id=folder type=file webkitdirectory>").await;
    let folder = tempfile::tempdir().unwrap();
    assert_fails(page.upload("#folder", &[folder.path()]).await, ErrorKind::Refused, "no files");
    let file = folder.path().join("a.txt");
    std::fs::write(&file, "x").unwrap();
    assert_fails(page.upload("#folder", &[&file]).await, ErrorKind::Refused, "one folder");
    assert_fails(page.upload("#files", &[folder.path()]).await, ErrorKind::Refused, "no folder");
    page.upload("#folder", &[folder.path()]).await.unwrap();
    let arrived = axref_page::Condition::Predicate("folder.files[0]?.name === 'a.txt'".into());
    page.wait_for(arrived, axref_tests::PATIENCE).await.unwrap();
}

#[tokio::test]
async fn no_listener_hears_of_a_value_that_was_not_asked_for() {
    let (page, _site) = open(
        "<select><option>Keep<option>Archive<option>Delete</select><input type=range style='padding: 0 60px; width: 200px'>
        <div role=slider tabindex=0 aria-valuenow=3 style='width: 20px; height: 20px' onkeydown='ariaValueNow++' onpointerup='got.push(ariaValueNow)'></div>
        <script>var got = []; addEventListener('change', (event) => got.push(event.target.value), true)</script>",
    )
    .await;
    page.select("select", &["Archive"]).await.unwrap();
    page.fill("input", "90").await.unwrap();
    page.fill("div", "5").await.unwrap();
    assert_eq!(js(&page, "got").await, json!(["Archive", "90", "5"]));
}

#[tokio::test]
async fn text_that_an_editor_or_a_field_did_not_take_is_no_success() {
    let (page, _site) = open(
        "<textarea id=deaf style='color: transparent'>old text</textarea><input id=short maxlength=5>
        <script>deaf.addEventListener('beforeinput', (event) => event.preventDefault())</script>",
    )
    .await;
    for text in ["", "text"] {
        assert_fails(page.fill("#deaf", text).await, ErrorKind::NoEffect, "\"old text\"");
    }
    assert_fails(page.insert_text("t").await, ErrorKind::NoEffect, "does not show it");
    page.focus("#short").await.unwrap();
    assert_fails(page.insert_text("abcdefghij").await, ErrorKind::NoEffect, "does not show it");
}
