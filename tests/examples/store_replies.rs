//! Stores what Chrome answers for a page, for the tests that need no browser:
//! `store_replies snapshot/tests/replies/facts.html`.

use std::path::PathBuf;

use axref_page::client::json;
use axref_page::snapshot::Snapshotter;
use axref_page::{Browser, Page};
use axref_tests::{Chrome, Relay, Site};
use serde_json::Value;

/// Leaves out the bulk that the decoder passes over.
fn trim(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|name, _| {
                !["sources", "chromeRole", "ignoredReasons", "relatedNodes", "parentId", "frameId"]
                    .contains(&&**name)
            });
            members.values_mut().for_each(trim);
        }
        Value::Array(items) => {
            items.retain(|item| item["role"]["value"] != "InlineTextBox");
            items.iter_mut().for_each(trim);
        }
        _ => {}
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let file = PathBuf::from(std::env::args().nth(1).expect("usage: store_replies PAGE.html"));
    let (chrome, site) = (Chrome::start().await, Site::start().await);
    let page = Page::new(chrome.launched.new_tab().await.unwrap()).await.unwrap();
    let url = site.page("/", &std::fs::read_to_string(&file).unwrap());
    page.goto(&url).await.unwrap();
    let relay = Relay::start(chrome.port, None).await;
    relay.keep_results();
    let browser = Browser::connect(&relay.endpoint).await.unwrap();
    let tab = browser.attach(page.session().target_id().unwrap()).await.unwrap();
    Snapshotter::new(tab).capture().await.unwrap();

    let mut stored = json!({ "answers": [] });
    let parsed = |text: &Value| serde_json::from_str::<Value>(text.as_str().unwrap()).unwrap();
    for command in relay.commands() {
        let Some(mut result) = relay.result_of(&command) else { continue };
        let [function, argument] = [0, 1].map(|at| &command["params"]["arguments"][at]["value"]);
        let returned = || parsed(&result["result"]["value"])["result"].take();
        match function.as_str().or(command["method"].as_str()).unwrap() {
            "collect" => {
                (stored["stamp"], stored["collected"]) = (argument["stamp"].clone(), returned())
            }
            "answerAll" => stored["answers"]
                .as_array_mut()
                .unwrap()
                .push(json!([parsed(argument), returned()])),
            "DOMDebugger.getEventListeners" => {
                let all = result["listeners"].as_array().unwrap().iter();
                stored["listeners"] =
                    all.map(|one| json!([one["backendNodeId"], one["type"]])).collect();
            }
            "Accessibility.getFullAXTree" => {
                trim(&mut result);
                stored["tree"] = result;
            }
            _ => {}
        }
    }
    let text = stored.to_string().replace(&url, "https://example.com/");
    std::fs::write(file.with_extension("json"), text + "\n").unwrap();
}
