//! What needs no browser: saved replies, and properties of the text form, the views and the diff.

use std::collections::HashMap;

use axref_snapshot::client::{Value, json};
use axref_snapshot::{ChangeKind, Node, Role, Snapshot, State, View};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use yaml_rust2::{Yaml, YamlLoader};

#[test]
fn saved_replies_give_their_expected_text() {
    insta::assert_snapshot!(
        "form",
        Snapshot::from_reply(include_str!("replies/form.json")).unwrap()
    );
    insta::assert_snapshot!(
        "article",
        Snapshot::from_reply(include_str!("replies/article.json")).unwrap()
    );
}

#[test]
fn the_tree_can_be_walked_searched_and_serialized() {
    let snapshot = Snapshot::from_reply(include_str!("replies/form.json")).unwrap();
    let gift = snapshot.find(Role::Checkbox, " Gift  wrap ").unwrap();
    assert!(gift.is(State::Checked));
    assert!(gift.parent().unwrap().children().any(|sibling| sibling.name() == "Email"));
    let json = json!(snapshot);
    let entry =
        json["nodes"].as_array().unwrap().iter().find(|node| node["name"] == "Gift wrap").unwrap();
    assert_eq!((&entry["ref"], &entry["states"]), (&json!(gift.reference()), &json!(["checked"])));
    assert_eq!(json["title"], "Order");
}

#[test]
fn broken_replies_are_errors_and_cycles_end() {
    for broken in ["", "{}", r#"{"result": {"nodes": 1}}"#] {
        assert!(Snapshot::from_reply(broken).is_err(), "{broken}");
    }
    let cycle = reply(&[Spec::new(1, 2, "group", "a"), Spec::new(2, 1, "button", "b")])
        .replace(r#""childIds":[],"name":{"value":""}"#, r#""childIds":["1"]"#);
    assert_eq!(Snapshot::from_reply(cycle).unwrap().nodes().count(), 2);
    let deep: Vec<_> = (1..50_000).map(|id| Spec::new(id, id - 1, "group", "g")).collect();
    assert_eq!(build(&deep).nodes().last().unwrap().depth(), 49_998);
}

#[derive(Debug, Clone)]
struct Spec {
    id: usize,
    parent: usize,
    role: &'static str,
    name: String,
    checked: bool,
}

impl Spec {
    fn new(id: usize, parent: usize, role: &'static str, name: &str) -> Self {
        Self { id, parent, role, name: name.to_owned(), checked: false }
    }
}

fn reply(specs: &[Spec]) -> String {
    let mut children: HashMap<usize, Vec<String>> = HashMap::new();
    specs
        .iter()
        .for_each(|spec| children.entry(spec.parent).or_default().push(spec.id.to_string()));
    let root = Spec::new(0, 0, "RootWebArea", "");
    let node = |spec: &Spec| {
        let checked = json!({ "name": "checked", "value": { "value": spec.checked.to_string() } });
        json!({
            "nodeId": spec.id.to_string(),
            "role": { "value": spec.role },
            "name": { "value": spec.name },
            "value": { "value": if spec.role == "textbox" { &spec.name } else { "" } },
            "properties": [checked, { "name": "url", "value": { "value": spec.name } }],
            "childIds": children.get(&spec.id).cloned().unwrap_or_default(),
        })
    };
    json!({ "result": { "nodes": std::iter::once(&root).chain(specs).map(node).collect::<Vec<Value>>() } }).to_string()
}

fn build(specs: &[Spec]) -> Snapshot {
    Snapshot::from_reply(reply(specs)).unwrap()
}

fn hostile_text() -> impl Strategy<Value = String> {
    let pieces = [
        "\n",
        "\r",
        "\"",
        "'",
        "\\",
        ": ",
        ":",
        " #",
        "- ",
        "[ref=e1]",
        " [ref=",
        "\u{1b}[2J",
        "\u{85}",
        "\u{2028}",
        "null",
        "1e3",
        "&a",
        "*",
        "|",
        "{",
        "---",
        " ",
        "a",
    ];
    let piece = prop_oneof![4 => prop::sample::select(pieces.to_vec()).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)];
    (prop::collection::vec(piece, 0..6), prop_oneof![20 => Just(1), 1 => Just(400)])
        .prop_map(|(pieces, times)| pieces.concat().repeat(times))
}

fn trees(name: impl Strategy<Value = String>) -> impl Strategy<Value = Vec<Spec>> {
    let roles = vec![
        "StaticText",
        "button",
        "link",
        "textbox",
        "group",
        "paragraph",
        "heading",
        "checkbox",
        "generic",
    ];
    prop::collection::vec(
        (any::<prop::sample::Index>(), prop::sample::select(roles), name, any::<bool>()),
        0..24,
    )
    .prop_map(|nodes| {
        let numbered = nodes.into_iter().zip(1..);
        numbered
            .map(|((parent, role, name, checked), id)| Spec {
                id,
                parent: parent.index(id),
                role,
                name,
                checked,
            })
            .collect()
    })
}

/// Each node of the text form, as YAML reads it: its depth and its key.
fn keys(list: &Yaml, depth: usize, found: &mut Vec<(usize, String, Option<String>)>) {
    for item in list.as_vec().expect("a list") {
        let (key, value) = match item {
            Yaml::Hash(entry) if entry.len() == 1 => entry.front().unwrap(),
            alone => (alone, &Yaml::BadValue),
        };
        let key = key.as_str().expect("a key that is text");
        assert!(
            matches!(value, Yaml::Array(_) | Yaml::String(_) | Yaml::BadValue),
            "{value:?} is not text"
        );
        if !key.starts_with('/') {
            found.push((depth, key.to_owned(), value.as_str().map(str::to_owned)));
        }
        if value.is_array() {
            keys(value, depth + 1, found);
        }
    }
}

fn parse(text: &str) -> Vec<(usize, String, Option<String>)> {
    let mut found = Vec::new();
    YamlLoader::load_from_str(text)
        .expect("valid YAML")
        .iter()
        .for_each(|list| keys(list, 0, &mut found));
    found
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 400, ..ProptestConfig::default() })]

    #[test]
    fn no_text_forges_a_line_or_a_ref(specs in trees(hostile_text())) {
        let snapshot = build(&specs).view(&View::new().all_refs(true)).unwrap();
        let text = snapshot.text();
        prop_assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
        prop_assert_eq!(text.matches("[ref=").count(), snapshot.nodes().count());
        // A node with an address shows its own text as a child without a ref.
        let parsed: Vec<_> = parse(text).into_iter().filter(|(_, key, _)| key != "text").collect();
        prop_assert_eq!(parsed.len(), snapshot.nodes().count());
        for ((depth, key, value), node) in parsed.into_iter().zip(snapshot.nodes()) {
            let ending = format!("[ref={}]", node.reference());
            prop_assert!(depth == node.depth() && key.starts_with(node.role().as_str()) && key.ends_with(&ending));
            prop_assert!(value.is_none() || value.as_deref() == node.text());
        }
    }

    #[test]
    fn a_budget_holds_and_reading_on_shows_every_node(specs in trees(hostile_text()), budget in 200..600_usize) {
        let (whole, mut seen) = (build(&specs), Vec::new());
        let mut view = Some(View::new().max_chars(budget));
        while let Some(current) = view {
            let part = whole.view(&current).unwrap();
            prop_assert!(part.text().chars().count() <= budget, "{}", part);
            parse(part.text());
            let new: Vec<_> = part.nodes().map(Node::reference).filter(|one| !seen.contains(one)).collect();
            prop_assert!(!new.is_empty() || seen.is_empty());
            seen.extend(new);
            view = part.next().map(|next| current.start_at(next));
        }
        prop_assert_eq!(seen, whole.nodes().map(Node::reference).collect::<Vec<_>>());
    }

    #[test]
    fn markdown_keeps_its_budget_and_no_text_forges_its_notes(specs in trees(hostile_text()), budget in 200..600_usize) {
        let whole = build(&specs);
        let mut view = Some(View::new().markdown(true).max_chars(budget));
        let mut parts = 0;
        while let Some(current) = view {
            let part = whole.view(&current).unwrap();
            parts += 1;
            prop_assert!(part.text().chars().count() <= budget, "{}", part);
            prop_assert!(!part.text().contains(|c: char| c.is_control() && c != '\n'));
            prop_assert!(part.text().lines().rev().skip(1).all(|line| !line.starts_with('<')));
            prop_assert!(parts <= whole.nodes().count().max(1));
            view = part.next().map(|next| current.start_at(next));
        }
    }

    #[test]
    fn json_gives_back_the_same_snapshot(specs in trees(hostile_text()), markdown: bool, urls: bool) {
        let snapshot = build(&specs).view(&View::new().markdown(markdown).urls(urls)).unwrap();
        let stored: Snapshot = serde_json::from_value(json!(snapshot)).unwrap();
        prop_assert_eq!(stored.text(), snapshot.text());
        prop_assert_eq!(&stored, &snapshot);
        prop_assert_eq!(json!(stored), json!(snapshot));
        prop_assert!(snapshot.diff(&stored).is_empty());
    }

    #[test]
    fn a_diff_by_content_is_empty_only_for_the_same_content(earlier in trees("[ab]"), later in trees("[ab]"), kept in 0..24_usize) {
        let later: Vec<Spec> = earlier.iter().take(kept).chain(later.iter().skip(kept).take(2)).cloned().collect();
        let (earlier, later) = (build(&earlier), build(&later));
        let diff = later.diff_content(&earlier);
        parse(&diff.to_string());
        let count = |kind| diff.changes().filter(|change| change.kind == kind).count();
        prop_assert_eq!(earlier.nodes().count() + count(ChangeKind::Added), later.nodes().count() + count(ChangeKind::Removed));
        let bare = |snapshot: &Snapshot| snapshot.view(&View::new().refs(false)).unwrap();
        prop_assert_eq!(diff.is_empty(), bare(&earlier) == bare(&later));
    }

    /// Starting from the earlier snapshot, the changes alone give the later one.
    #[test]
    fn a_diff_accounts_for_every_change(specs in trees("[ab]"), others in trees("[ab]"), edits in prop::collection::vec(0..40_usize, 24), swap in 0..24_usize) {
        let edit = |(spec, roll): (&Spec, &usize)| match roll {
            0 => None,
            1..6 => Some(others.get(spec.id - 1).unwrap_or(spec).clone()),
            _ => Some(spec.clone()),
        };
        let mut edited: Vec<Spec> = specs.iter().zip(&edits).filter_map(edit).chain(others.iter().skip(specs.len()).take(2).cloned()).collect();
        if swap < edited.len() {
            edited.swap(0, swap);
        }
        let (earlier, later) = (build(&specs), build(&edited));
        let diff = later.diff(&earlier);
        parse(&diff.to_string());

        let look = |node: Node<'_>| (node.to_string(), node.name().to_owned(), node.url().map(str::to_owned));
        let partner: HashMap<_, _> = diff.changes().filter_map(|change| Some((change.before?.reference(), change.after?))).collect();
        let out_of_order = |kind| kind != ChangeKind::Changed;
        let left: Vec<_> = diff.changes().filter(|change| out_of_order(change.kind)).filter_map(|change| Some(change.before?.reference())).collect();
        let came: Vec<_> = diff.changes().filter(|change| out_of_order(change.kind)).filter_map(|change| Some(change.after?.reference())).collect();
        let stayed: Vec<_> = earlier.nodes().filter(|node| !left.contains(&node.reference())).collect();
        let remaining: Vec<_> = later.nodes().filter(|node| !came.contains(&node.reference())).collect();
        prop_assert_eq!(stayed.len(), remaining.len());
        let in_place: HashMap<_, _> = stayed.iter().map(|old| old.reference()).zip(remaining.iter().copied()).collect();
        let now = |node: Node<'_>| in_place.get(&node.reference()).or(partner.get(&node.reference())).map_or(node.reference(), |after| after.reference());
        for (old, new) in stayed.into_iter().zip(remaining) {
            prop_assert_eq!(look(partner.get(&old.reference()).copied().unwrap_or(old)), look(new));
            prop_assert_eq!(old.parent().map(now), new.parent().map(Node::reference));
        }
        prop_assert!(later.diff(&build(&edited)).is_empty());
    }
}
