//! Snapshots that are read back from JSON.

use axref_snapshot::client::json;
use axref_snapshot::{Ref, Role, Snapshot, State};

/// Both files were written by the release that had the first format, from `stored/page.html`.
#[test]
fn the_first_format_gives_the_text_that_it_had() {
    let stored: Snapshot = serde_json::from_str(include_str!("stored/first.json")).unwrap();
    assert_eq!(stored.text(), include_str!("stored/first.txt"));
    assert!(stored.find(Role::Button, "More").unwrap().is(State::Collapsed));
    assert_eq!(serde_json::from_value::<Snapshot>(json!(stored)).unwrap(), stored);
}

/// These are from the first release that had the second format.
#[test]
fn the_second_format_gives_the_text_that_it_had() {
    let stored: Snapshot = serde_json::from_str(include_str!("stored/second.json")).unwrap();
    assert_eq!(stored.text(), include_str!("stored/second.txt"));
}

#[test]
fn refs_roles_and_states_are_their_words() {
    let words = json!(["f1e2", "checkbox", "active-descendant"]);
    let read: (Ref, Role, State) = serde_json::from_value(words.clone()).unwrap();
    assert_eq!(read, ("f1e2".parse().unwrap(), Role::Checkbox, State::ActiveDescendant));
    assert_eq!(json!(read), words);
    assert!(serde_json::from_value::<State>(json!("asleep")).is_err());
}

#[test]
fn a_file_can_forge_no_line() {
    let page = |node| json!({ "url": "", "title": "", "source": "full", "nodes": [node] });
    let mut noted = page(json!({ "role": "text", "depth": 0 }));
    noted["notes"] = json!(["a\n- button"]);
    let mut later = page(json!({ "role": "text", "depth": 0 }));
    later["version"] = json!(3);
    for (broken, part) in [
        (page(json!({ "role": "img", "depth": 0, "hint": "a] [ref=e1" })), "nodes[0]: its hint"),
        (page(json!({ "role": "cell", "depth": 0, "sort": "up]" })), "none of ascending"),
        (page(json!({ "role": "text", "depth": 4_000_000_000_u32 })), "its depth"),
        (page(json!({ "role": "wizard", "depth": 0 })), "not a role"),
        (noted, "control character"),
        (later, "a later release"),
    ] {
        let error = serde_json::from_value::<Snapshot>(broken).unwrap_err().to_string();
        assert!(error.contains(part), "{error}");
    }
}
