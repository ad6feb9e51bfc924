use axref_client::json;

use super::Fetch::{Node, Relatives};
use super::*;
use crate::ax::Nodes;

/// Each node is an id, a role and its children.
fn arena(nodes: &[(Id, &str, &[Id])]) -> Arena {
    let wire = |(id, role, children): &(Id, &str, &[Id])| json!({ "nodeId": id, "backendDOMNodeId": id.max(&0), "role": { "value": role }, "childIds": children });
    let reply = json!({ "nodes": Vec::from_iter(nodes.iter().map(wire)) });
    serde_json::from_str::<Nodes>(&reply.to_string()).unwrap().nodes
}

/// Two branches below `main`: a list with an item and its link, and an ignored wrapper with
/// generated text.
fn page() -> Mirror {
    Mirror::new(arena(&[
        (1, "RootWebArea", &[2]),
        (2, "main", &[3, 6]),
        (3, "list", &[4]),
        (4, "listitem", &[5]),
        (5, "link", &[]),
        (6, "none", &[-7]),
        (-7, "StaticText", &[]),
    ]))
}

fn plan(dirty: &mut DirtySet, mirror: &Mirror) -> Vec<Fetch> {
    dirty.plan(mirror, &Limits::default()).calls
}

#[test]
fn one_call_brings_a_node_with_its_ancestors() {
    let (mut mirror, mut dirty) = (page(), DirtySet::default());
    dirty.add(5, Extent::Node);
    dirty.probe(3);
    assert_eq!(plan(&mut dirty, &mirror), [Relatives(4)]);
    let reply = [
        (4, "listitem", &[5][..]),
        (5, "link", &[]),
        (3, "list", &[4]),
        (2, "main", &[3, 6]),
        (1, "RootWebArea", &[2]),
    ];
    dirty.apply(&mut mirror, vec![(Relatives(4), arena(&reply))]);
    assert_eq!(plan(&mut dirty, &mirror), []);
}

#[test]
fn generated_text_comes_with_the_nearest_node_that_is_not_ignored() {
    let mut dirty = DirtySet::default();
    dirty.probe(-7);
    assert_eq!(plan(&mut dirty, &page()), [Relatives(2)]);
}

#[test]
fn a_probe_leads_further_only_if_it_differs() {
    for (role, expected) in [("list", &[][..]), ("menu", &[Relatives(4)])] {
        let (mut mirror, mut dirty) = (page(), DirtySet::default());
        dirty.probe(3);
        assert_eq!(plan(&mut dirty, &mirror), [Node(3)]);
        dirty.apply(&mut mirror, vec![(Node(3), arena(&[(3, role, &[4])]))]);
        assert_eq!(dirty.take_surprises().len(), expected.len());
        assert_eq!(plan(&mut dirty, &mirror), expected);
    }
}

#[test]
fn new_rows_that_were_guessed_need_no_second_round() {
    let (mut mirror, mut dirty) = (page(), DirtySet::default());
    dirty.add(1, Extent::Node);
    [9, 8, 10].into_iter().for_each(|id| dirty.guess(id));
    assert_eq!(plan(&mut dirty, &mirror), [Node(1), Node(9), Node(8), Node(10)]);
    let replies = [
        (1, "RootWebArea", &[2, 8][..]),
        (9, "button", &[]),
        (8, "form", &[9]),
        (10, "none", &[9]),
    ];
    dirty.apply(&mut mirror, replies.map(|node| (Node(node.0), arena(&[node]))).into());
    assert_eq!(plan(&mut dirty, &mirror), []);
    assert_eq!(Vec::from_iter(mirror.ancestors(9)), [8, 1]);
}

#[test]
fn the_relatives_of_a_node_that_has_left_the_tree_are_not_believed() {
    let (mut mirror, mut dirty) = (page(), DirtySet::default());
    let reply = arena(&[(4, "none", &[5]), (3, "list", &[4, 4, 5])]);
    dirty.apply(&mut mirror, vec![(Relatives(4), reply)]);
    assert_eq!(mirror.children(3), [4]);
    assert_eq!(plan(&mut dirty, &mirror), [Relatives(3)]);
}
