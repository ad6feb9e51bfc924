//! Describes a node by what a person would know it by.

use axref_page::snapshot::quote;
use axref_page::{Locator, Node, Role, Snapshot};

/// A longer name is matched by its start.
const MAX_NAME_CHARS: usize = 80;
/// How many of a row's texts are tried as its mark.
const MAX_MARKS: usize = 12;
/// What a list repeats.
const ITEMS: [Role; 5] = [Role::Row, Role::Listitem, Role::Article, Role::Treeitem, Role::Group];
/// Finding a row by its content looks at each of them.
const MAX_ITEMS: usize = 500;

pub(super) struct Lasting {
    pub(super) locator: String,
    /// For a node that goes by its place: the selector of all that are like it, and their number.
    pub(super) rivals: Option<(String, usize)>,
}

/// A role and a name, as a locator and as a test of nodes.
struct Likeness {
    role: Role,
    name: String,
    is_exact: bool,
}

impl Likeness {
    fn of(node: Node<'_>) -> Self {
        let name: String = node.label().chars().take(MAX_NAME_CHARS).collect();
        Self { role: node.role(), is_exact: !name.is_empty() && name == node.label(), name }
    }

    fn matches(&self, node: Node<'_>) -> bool {
        node.role() == self.role
            && if self.is_exact {
                node.label().split_whitespace().eq(self.name.split_whitespace())
            } else {
                node.label().to_lowercase().contains(&self.name.to_lowercase())
            }
    }

    fn locator(&self) -> Locator {
        match Locator::role(self.role) {
            any if self.name.is_empty() => any,
            any if self.is_exact => any.name(&self.name).exact(),
            any => any.name(&self.name),
        }
    }

    fn among<'a>(&self, nodes: impl Iterator<Item = Node<'a>>) -> Vec<Node<'a>> {
        nodes.filter(|node| self.matches(*node)).collect()
    }
}

pub(super) fn of(node: Node<'_>, page: &Snapshot) -> Lasting {
    let own = Likeness::of(node);
    let mut scope = String::new();
    let mut rivals = own.among(page.nodes());
    for ancestor in std::iter::successors(node.parent(), |node| node.parent()) {
        if rivals.len() == 1 {
            break;
        }
        let inside = own.among(ancestor.descendants());
        if inside.len() < rivals.len()
            && let Some(anchor) = anchor(ancestor, node, page)
        {
            scope = format!("{anchor} >> ");
            rivals = inside;
        }
    }
    let all = format!("{scope}{}", own.locator());
    match rivals.iter().position(|one| one.reference() == node.reference()) {
        Some(place) if rivals.len() > 1 => {
            Lasting { locator: format!("{all} >> nth={place}"), rivals: Some((all, rivals.len())) }
        }
        _ => Lasting { locator: all, rivals: None },
    }
}

/// A selector that matches `ancestor` alone.
fn anchor(ancestor: Node<'_>, target: Node<'_>, page: &Snapshot) -> Option<String> {
    let role = ancestor.role();
    let alike = Likeness::of(ancestor);
    // Whether a nameless box is in the tree depends on the view.
    if role == Role::Generic {
        return None;
    }
    let is_item = ITEMS.contains(&role);
    let is_unique = alike.among(page.nodes()).len() == 1;
    if is_unique && !(is_item && alike.name.is_empty()) {
        return Some(alike.locator().to_string());
    }
    let items: Vec<Node<'_>> = page.nodes().filter(|node| node.role() == role).collect();
    if !is_item || items.len() > MAX_ITEMS {
        return None;
    }
    let is_only = |holds: &dyn Fn(Node<'_>) -> bool| {
        items.iter().filter(|item| item.descendants().any(holds)).count() == 1
    };
    let is_mark =
        |node: &Node<'_>| !node.label().is_empty() && node.reference() != target.reference();
    ancestor.descendants().filter(is_mark).take(MAX_MARKS).find_map(|mark| {
        let mark = Likeness::of(mark);
        let all = Locator::role(role);
        if mark.role != Role::Text {
            return is_only(&|node| mark.matches(node))
                .then(|| all.has(mark.locator()).to_string());
        }
        let text = mark.name.to_lowercase();
        let is_plain = !quote(&mark.name).contains(['\\', '>', '/']);
        let shows_it = |node: Node<'_>| node.label().to_lowercase().contains(&text);
        (is_plain && is_only(&shows_it)).then(|| all.has_text(&mark.name).to_string())
    })
}
