//! Describes a node by what a person would know it by.

use axref_page::{Locator, Node, Page, Ref, Role, Snapshot};

/// A longer name is matched by its start.
const MAX_NAME_CHARS: usize = 80;
/// How many of a row's texts are tried as its mark.
const MAX_MARKS: usize = 12;
/// What is known by its content, where it has no name of its own.
const ITEMS: [Role; 6] =
    [Role::Row, Role::Listitem, Role::Article, Role::Treeitem, Role::Group, Role::Generic];
/// Finding a row by its content looks at each of them.
const MAX_ITEMS: usize = 500;

#[derive(Default)]
pub(super) struct Lasting {
    pub(super) locator: String,
    /// For each part that picks one of several: their selector, and their number.
    pub(super) counts: Vec<(String, usize)>,
    /// Whether only its place tells it from others like it.
    pub(super) goes_by_place: bool,
}

impl From<Locator> for Lasting {
    fn from(locator: Locator) -> Self {
        Self { locator: locator.to_string(), ..Self::default() }
    }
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

fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), |node| node.parent())
}

pub(super) fn of(node: Node<'_>, page: &Snapshot) -> Lasting {
    let own = Likeness::of(node);
    let mut rivals = own.among(page.nodes());
    if rivals.len() > 1
        && let Some(known) = by_content(node, node, page)
    {
        return known;
    }
    let mut scope = None;
    for ancestor in ancestors(node) {
        if rivals.len() == 1 {
            break;
        }
        let inside = own.among(ancestor.descendants());
        if inside.len() < rivals.len()
            && let Some(anchor) =
                by_name(ancestor, page).or_else(|| by_content(ancestor, node, page))
        {
            scope = Some(anchor);
            rivals = inside;
        }
    }
    let mut lasting = match scope {
        Some(scope) => {
            Lasting { locator: format!("{} >> {}", scope.locator, own.locator()), ..scope }
        }
        None => own.locator().into(),
    };
    if rivals.len() > 1 {
        let place = rivals.iter().take_while(|one| one.reference() != node.reference()).count();
        lasting.counts.push((lasting.locator.clone(), rivals.len()));
        lasting.locator += &format!(" >> nth={place}");
        lasting.goes_by_place = true;
    }
    lasting
}

fn by_name(node: Node<'_>, page: &Snapshot) -> Option<Lasting> {
    let alike = Likeness::of(node);
    // The only row today is one of many tomorrow.
    let is_any_item = ITEMS.contains(&alike.role) && alike.name.is_empty();
    (!is_any_item && alike.among(page.nodes()).len() == 1).then(|| alike.locator().into())
}

/// As the innermost of its role that holds something which no other holds.
fn by_content(node: Node<'_>, target: Node<'_>, page: &Snapshot) -> Option<Lasting> {
    let role = node.role();
    let items: Vec<Node<'_>> = page.nodes().filter(|one| one.role() == role).collect();
    if !ITEMS.contains(&role) || items.len() > MAX_ITEMS {
        return None;
    }
    let nested = 1 + ancestors(node).filter(|outer| outer.role() == role).count();
    let is_mark = |one: &Node<'_>| !one.label().is_empty() && one.reference() != target.reference();
    let all = node.descendants().filter(is_mark).take(MAX_MARKS).find_map(|mark| {
        let mark = Likeness::of(mark);
        let holders = items.iter().filter(|item| item.descendants().any(|one| mark.matches(one)));
        (mark.is_exact && holders.count() == nested)
            .then(|| Locator::role(role).has(mark.locator()))
    })?;
    if nested == 1 {
        return Some(all.into());
    }
    Some(Lasting { counts: vec![(all.to_string(), nested)], ..all.last().into() })
}

/// By an attribute that its author chose. One with a digit may have been made up as the page loaded.
pub(super) async fn by_attribute(reference: Ref, page: &Page, test_id: &str) -> Option<Lasting> {
    let element = page.locate(reference).await.ok()?;
    for name in [test_id, "id", "name"] {
        let value = page.attribute(&element, name).await.ok()?.unwrap_or_default();
        if value.is_empty() || !value.chars().all(|c| c.is_ascii_alphabetic() || "-_.".contains(c))
        {
            continue;
        }
        let locator = Locator::css(format!("[{name}=\"{value}\"]"));
        if page.locate_all(&locator).await.ok()? == std::slice::from_ref(&element) {
            return Some(locator.into());
        }
    }
    None
}
