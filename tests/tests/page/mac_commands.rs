//! Blink ignores a command that it does not know, and knows the same ones on every system.

use axref_page::Page;
use axref_page::client::json;
use axref_tests::{evaluate, open};

const EDITOR: &str = r#"<textarea rows=5 cols=40></textarea><script>
    const field = document.querySelector("textarea");
    let heard = 0;
    for (const type of ["copy", "cut", "paste"]) field.addEventListener(type, () => heard++);
    const state = () => [field.value, field.selectionStart, field.selectionEnd, heard];
    function prepare() {
        field.focus();
        field.value = "one two\nthree four five\nsix";
        for (const place of [0, 5]) {
            field.setSelectionRange(place, place);
            document.execCommand("insertText", false, "x");
        }
        document.execCommand("undo");
        field.setSelectionRange(17, 17);
        return state();
    }
</script>"#;

async fn has_an_effect(page: &Page, command: &str) -> bool {
    let before = evaluate(page.session(), "prepare()").await;
    let key = json!({ "type": "rawKeyDown", "key": "Unidentified", "commands": [command] });
    page.session().send_raw("Input.dispatchKeyEvent", &key).await.unwrap();
    evaluate(page.session(), "state()").await != before
}

#[tokio::test]
async fn the_browser_knows_each_editing_command_of_macos() {
    let (page, _site) = open(EDITOR).await;
    page.click("textarea").await.unwrap();
    assert!(!has_an_effect(&page, "noSuchCommand").await);
    let table = include_str!("../../../page/src/input/mac_commands.txt");
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        assert!(has_an_effect(&page, line.split_once(' ').unwrap().1).await, "{line}");
    }
}
