//! What a `TreeBuilder` makes of replies as different clients write them.

use axref_snapshot::{AxTree, ErrorKind, Role, Snapshot, State, TreeBuilder};
use serde_json::{Value, json};

fn result(url: &str) -> Value {
    let address = json!([{ "name": "url", "value": { "value": url } }]);
    json!({ "nodes": [
        { "nodeId": "1", "role": { "value": "RootWebArea" }, "properties": address, "childIds": ["2", "3"], "backendDOMNodeId": 4 },
        { "nodeId": "2", "role": { "value": "button" }, "name": { "value": "Delete" }, "backendDOMNodeId": 9,
            "value": null, "description": null, "properties": null, "childIds": null, "frameId": null },
        { "nodeId": "3", "role": { "value": "Iframe" }, "backendDOMNodeId": 12 },
    ] })
}

#[test]
fn a_result_reads_the_same_alone_and_in_its_message() {
    let result = result("http://shop.test/");
    for json in [result.clone(), json!({ "id": 3, "result": result })] {
        let snapshot = Snapshot::from_reply(json.to_string()).unwrap();
        assert_eq!(snapshot.find(Role::Button, "Delete").unwrap().backend_node_id(), Some(9));
        assert!(snapshot.nodes().last().unwrap().is(State::Unreadable));
    }
    assert_eq!(AxTree::from_result(&result).unwrap().frame_owners(), [12]);
}

#[test]
fn half_a_surrogate_pair_is_replaced() {
    let json = result("").to_string().replace("Delete", r"\\ud83d \ud83d\ude00 \ud83d");
    let snapshot = Snapshot::from_reply(json).unwrap();
    assert_eq!(snapshot.nodes().next().unwrap().name(), "\\ud83d \u{1f600} \u{fffd}");
}

#[test]
fn what_is_no_tree_is_refused_with_the_cause() {
    let cases = [
        (r#"{"id": 1, "error": {"message": "No frame"}}"#, r#"Chrome answered "No frame""#),
        (r#"{"result": {}}"#, "no `nodes`"),
        (r#"{"nodes": "hunter2"}"#, "line 1"),
    ];
    for (json, cause) in cases {
        let error = AxTree::from_json(json).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(
            error.to_string().contains(cause) && !error.to_string().contains("hunter2"),
            "{error}"
        );
    }
}

#[test]
fn a_document_with_the_ids_of_the_last_one_gets_other_refs() {
    let mut builder = TreeBuilder::new();
    let mut reference = |url: &str, loader: Option<&str>| {
        let tree =
            loader.into_iter().fold(AxTree::from_result(&result(url)).unwrap(), AxTree::loader_id);
        builder.build(&tree).nodes().next().unwrap().reference().to_string()
    };
    assert_eq!(reference("http://shop.test/1", None), reference("http://shop.test/1#top", None));
    assert_ne!(reference("http://shop.test/1", None), reference("http://shop.test/2", None));
    assert_eq!(
        reference("http://shop.test/1", Some("A")),
        reference("http://shop.test/2", Some("A"))
    );
    assert_ne!(
        reference("http://shop.test/2", Some("A")),
        reference("http://shop.test/2", Some("B"))
    );
}
