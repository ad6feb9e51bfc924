//! Small protocols with their expected output, and the rules of a roll.

use axref_cdp_gen::Api;
use serde_json::{Value, json};

const NO_CORRECTIONS: &str = r#"{ "rename": {}, "retype": {}, "optional": [] }"#;

fn first() -> Value {
    serde_json::from_str(include_str!("fixtures/first.json")).unwrap()
}

fn spec(json: &Value) -> Api {
    Api::from_spec(&[&json.to_string()], &[include_str!("fixtures/first.pdl")], NO_CORRECTIONS)
        .unwrap()
}

/// Publishes `first`, reads the ledger back, and merges the changed spec into it.
fn roll(change: impl FnOnce(&mut Value)) -> Result<(Vec<String>, String), axref_cdp_gen::Error> {
    let mut json = first();
    let mut api = Api::from_ledger(&Api::default().merge(&spec(&json))?.join("\n"))?;
    change(&mut json["domains"][0]);
    Ok((api.merge(&spec(&json))?, api.generate(|feature| feature == "shelf")?))
}

#[test]
fn a_feature_brings_its_domain_and_only_the_types_that_it_reaches() {
    let (added, code) = roll(|_| {}).unwrap();
    assert!(added.is_empty());
    assert!(code.contains("Reader") && !code.contains("Lamp") && !code.contains("Ring"));
    insta::assert_snapshot!(code);
}

#[test]
fn what_upstream_removes_stays_as_deprecated() {
    let (added, code) = roll(|shelf| {
        shelf["events"] = json!([]);
        shelf["types"][1]["enum"] = json!(["paperback", "e-book"]);
        shelf["commands"][0]["parameters"].as_array_mut().unwrap().remove(1);
    })
    .unwrap();
    assert_eq!(added.len(), 1);
    assert!(code.contains("HardCover") && code.contains("EBook") && code.contains("to: "));
    let before_event = code.split("pub struct Returned").next().unwrap();
    assert!(before_event.rsplit("\n    }").next().unwrap().contains("#[deprecated"));
}

#[test]
fn newly_required_fields_are_optional_and_constructors_keep_their_arguments() {
    let constructors = |code: &str| {
        code.split("pub fn new")
            .skip(1)
            .map(|rest| rest.split("->").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let (_, code) = roll(|shelf| {
        let lend = &mut shelf["commands"][0];
        lend["parameters"]
            .as_array_mut()
            .unwrap()
            .insert(0, json!({ "name": "card", "type": "string" }));
        lend["parameters"][1]["optional"] = true.into();
        lend["parameters"][3]["optional"] = false.into();
        lend["returns"].as_array_mut().unwrap().push(json!({ "name": "due", "type": "string" }));
    })
    .unwrap();
    assert!(code.contains("pub due: Option<String>") && code.contains("pub card: Option<String>"));
    assert_eq!(constructors(&code), constructors(&roll(|_| {}).unwrap().1));
}

#[test]
fn a_change_without_a_rule_stops_the_roll() {
    let error = roll(|shelf| shelf["commands"][0]["returns"][0]["type"] = "object".into())
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("no rule") && error.contains("fee") && error.contains("corrections.json"),
        "{error}"
    );
}

#[test]
fn a_subset_holds_only_what_its_list_names() {
    let list = "# Lending\nShelf.lend bookId to -> fee\nShelf.dust\nShelf.returned book\nShelf.Book type sequel";
    insta::assert_snapshot!(spec(&first()).generate_subset(list).unwrap());
}

#[test]
fn a_subset_that_the_protocol_does_not_bear_out_is_an_error() {
    for (list, cause) in [
        ("Shelf.borrow", "the protocol has no Shelf.borrow"),
        ("Shelf.lend bookId to weeks", "Shelf.Lend has no field weeks"),
        ("Shelf.lend bookId to -> fine", "Shelf.LendResult has no field fine"),
        ("Shelf.lend bookId", "Shelf.Lend cannot be sent without to"),
        ("Shelf.returned book", "a listed field is a Shelf.Book; list the fields of that too"),
    ] {
        assert_eq!(spec(&first()).generate_subset(list).unwrap_err().to_string(), cause);
    }
}
