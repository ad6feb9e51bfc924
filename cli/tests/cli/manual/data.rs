//! The blocks of Rust, JSON and YAML.

use axref_page::Snapshot;
use axref_tests::{Site, assert_has};
use serde_json::Value;

use super::{Document, checkout};
use crate::mcp_client::Client;
use crate::repository;

#[test]
fn each_rust_block_is_a_doctest_or_an_example() {
    let source = |path| std::fs::read_to_string(repository().join(path)).unwrap();
    for document in Document::all() {
        if document.blocks_in("rust").next().is_some() {
            let inclusion = format!("include_str!(\"../../{}\")", document.path.display());
            assert_has(source("tests/src/lib.rs"), &inclusion);
        }
        // As a doctest it would go to port 9222, so the example is run with an endpoint instead.
        for block in document.blocks_in("rust,no_run") {
            let examples = ["cli/examples/attach.rs", "cli/examples/low_level.rs"];
            assert!(examples.iter().any(|path| source(path).ends_with(block)), "{block}");
        }
    }
}

#[tokio::test]
async fn each_json_block_does_its_job() {
    for document in Document::all() {
        for block in document.blocks_in("json") {
            let home = checkout();
            let json: Value = serde_json::from_str(block).unwrap();
            if json["format"] == "axref-recording" {
                home.write("game.json", block);
                home.ok(&["run", "game.json"]).await;
            } else if let Some(words) = json["mcpServers"]["axref"]["args"].as_array() {
                let browser = axref_tests::Chrome::start().await;
                let words = words.iter().map(|word| word.as_str().unwrap());
                let words =
                    Vec::from_iter(words.map(|word| word.replace("9222", &browser.endpoint())));
                let words = Vec::from_iter(words.iter().map(String::as_str));
                let mut client = Client::spawn(home.command(&words)).await;
                assert_has(client.open("samples/chess.html").await, "New game");
                client.finish().await;
            } else {
                assert_has(serde_json::from_str::<Snapshot>(block).unwrap(), "[ref=e2]");
            }
        }
    }
}

#[tokio::test]
async fn the_text_form_is_shown_as_it_is_printed() {
    let page = r#"<h1>Sign in</h1><form>
        <input aria-label=Email value=a@example.com><input aria-label=Password type=password value=sesame>
        <i class=fa-eye style="display: inline-block; width: 20px; height: 20px; cursor: pointer"></i></form>
        <p>Runs of plain, <b>bold</b> and <code>code</code> text are one line.</p>
        <iframe title=Payment srcdoc="<button>Pay</button>"></iframe>
        <script>document.querySelector("input").focus()</script>"#;
    let site = Site::start().await;
    let home = checkout();
    home.ok(&["open", &site.page("/", page)]).await;
    home.ok(&["wait", "button \"Pay\""]).await;
    let printed = home.ok(&["snapshot"]).await;
    home.ok(&["close"]).await;
    let documents = Document::all();
    let shown = Vec::from_iter(documents.iter().flat_map(|document| document.blocks_in("yaml")));
    assert_eq!(shown, [printed]);
}
