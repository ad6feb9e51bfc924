use axref_client::json;

use super::Fetch::{Children, Lineage, Node};
use super::*;
use crate::tree::ax::Nodes;

/// Each node is an id, a role and its children.
fn arena(nodes: &[(Id, &str, &[Id])]) -> Arena {
    let wire = |(id, role, children): &(Id, &str, &[Id])| json!({ "nodeId": id, "backendDOMNodeId": id, "role": { "value": role }, "childIds": children });
    let reply = json!({ "nodes": Vec::from_iter(nodes.iter().map(wire)) });
    serde_json::from_str::<Nodes>(&reply.to_string()).unwrap().nodes
}

/// Two branches below `main`: a list with an item and its link, and an ignored wrapper.
fn page() -> Mirror {
    Mirror::new(arena(&[
        (1, "RootWebArea", &[2]),
        (2, "main", &[3, 6]),
        (3, "list", &[4]),
        (4, "listitem", &[5]),
        (5, "link", &[]),
        (6, "none", &[7]),
        (7, "button", &[]),
    ]))
}

#[test]
fn a_node_is_fetched_with_its_ancestors_and_none_twice() {
    let mut dirty = DirtySet::default();
    dirty.add(5, Extent::Node);
    dirty.add(7, Extent::Node);
    dirty.probe(3);
    assert_eq!(dirty.plan(&page()), [Node(6), Node(7), Lineage(5)]);
    assert_eq!(dirty.plan(&page()), []);
}

#[test]
fn the_children_of_an_ignored_node_come_with_its_siblings() {
    let (mut mirror, mut dirty) = (page(), DirtySet::default());
    dirty.add(2, Extent::Subtree);
    assert_eq!(dirty.plan(&mirror), [Node(1), Node(2), Children(2), Children(3), Children(4)]);
    let reply = arena(&[(3, "list", &[4]), (6, "none", &[7]), (7, "button", &[])]);
    dirty.apply(&mut mirror, Children(2), Some(&reply));
    assert_eq!(dirty.plan(&mirror), []);
}

#[test]
fn a_probe_leads_further_only_if_it_differs() {
    for (role, expected) in
        [("list", &[][..]), ("menu", &[Node(1), Node(2), Children(3), Children(4)])]
    {
        let (mut mirror, mut dirty) = (page(), DirtySet::default());
        dirty.probe(3);
        assert_eq!(dirty.plan(&mirror), [Node(3)]);
        dirty.apply(&mut mirror, Node(3), Some(&arena(&[(3, role, &[4])])));
        assert_eq!(dirty.plan(&mirror), expected);
    }
}

#[test]
fn a_new_child_is_fetched_level_by_level() {
    let (mut mirror, mut dirty) = (page(), DirtySet::default());
    dirty.add(1, Extent::Node);
    assert_eq!(dirty.plan(&mirror), [Node(1)]);
    dirty.apply(&mut mirror, Node(1), Some(&arena(&[(1, "RootWebArea", &[2, 8])])));
    assert_eq!(dirty.plan(&mirror), [Children(1)]);
    dirty.apply(&mut mirror, Children(1), Some(&arena(&[(2, "main", &[3, 6]), (8, "form", &[9])])));
    assert_eq!(dirty.plan(&mirror), [Children(8)]);
}

#[test]
fn the_old_ancestors_of_a_node_that_has_moved_are_fetched_too() {
    let (mut mirror, mut dirty) = (page(), DirtySet::default());
    dirty.add(5, Extent::Node);
    assert_eq!(dirty.plan(&mirror), [Lineage(5)]);
    let moved = arena(&[(5, "link", &[]), (2, "main", &[3, 6, 5]), (1, "RootWebArea", &[2])]);
    dirty.apply(&mut mirror, Lineage(5), Some(&moved));
    assert_eq!(dirty.plan(&mirror), [Node(3), Node(4), Children(2)]);
}

#[test]
fn an_element_that_stays_without_a_node_costs_all_of_its_holder() {
    let mut dirty = DirtySet::default();
    dirty.add_absent(99, 3);
    dirty.add_absent(7, 2);
    assert_eq!(dirty.plan(&page()), [Children(3), Children(4)]);
}
