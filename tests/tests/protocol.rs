//! The generated types cover the protocol that the repository holds.

use axref_cdp_gen::Api;
use axref_client::cdp::{Command, network, page};
use axref_protocol::{BROWSER, CORRECTIONS, JS, LEDGER};
use serde_json::{Value, json};

#[test]
fn the_ledger_is_up_to_date_and_every_command_and_event_is_generated() {
    let mut api = Api::from_ledger(LEDGER).unwrap();
    assert_eq!(
        api.merge(&Api::from_spec(&[BROWSER, JS], &[], CORRECTIONS).unwrap()).unwrap(),
        [""; 0]
    );
    let (code, mut count) = (api.generate(|_| true).unwrap(), 0);
    let methods: std::collections::HashSet<&str> =
        code.split("const METHOD").filter_map(|rest| rest.split('"').nth(1)).collect();
    for file in [BROWSER, JS].map(|text| serde_json::from_str::<Value>(text).unwrap()) {
        for domain in file["domains"].as_array().unwrap() {
            for item in ["commands", "events"]
                .into_iter()
                .filter_map(|kind| domain[kind].as_array())
                .flatten()
            {
                let method = format!(
                    "{}.{}",
                    domain["domain"].as_str().unwrap(),
                    item["name"].as_str().unwrap()
                );
                assert!(methods.contains(&*method), "{method} is missing");
                count += 1;
            }
        }
    }
    assert!(count > 900);
}

#[test]
fn commands_send_only_what_was_set() {
    let navigate = page::Navigate::new("about:blank").referrer("a");
    assert_eq!(
        (page::Navigate::METHOD, json!(navigate)),
        ("Page.navigate", json!({ "url": "about:blank", "referrer": "a" }))
    );
    let novel: network::ResourceType = serde_json::from_value(json!("Hologram")).unwrap();
    assert_eq!(json!(novel), "Hologram");
}
