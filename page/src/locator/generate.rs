//! Generates a locator that, unlike a ref, finds its element on a later visit too.

use std::time::Duration;

use super::resolve;
use crate::script::{self, PAGE_SCRIPT};
use crate::snapshot::internal::{TextMatcher, is_shown_with, lasting_texts};
use crate::tab::Tab;
use crate::{Element, Error, ErrorKind, Locator, Node, Ref, Result, Role, Snapshot, View};

/// A longer name is matched by its start.
const MAX_NAME_CHARS: usize = 80;
/// How many of a row's texts are tried to tell it from the others.
const MAX_MARKS: usize = 12;
/// What is known by its content, where it has no name of its own.
const ITEMS: [Role; 6] =
    [Role::Row, Role::Listitem, Role::Article, Role::Treeitem, Role::Group, Role::Generic];
/// Finding a row by its content looks at each of them.
const MAX_ITEMS: usize = 500;

/// How long an action may be held up while its element's attributes are read.
const ATTRIBUTE_TIMEOUT: Duration = Duration::from_secs(1);

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn css_path(test_id_attribute: &str) -> String = cssPath;
}

/// A locator, with what must hold for it to mean the same element again.
#[derive(Debug)]
pub struct GeneratedLocator {
    /// The locator itself.
    pub locator: Locator,
    /// For each part that picks one of several: what matches them all, and how many there are.
    pub counts: Vec<(Locator, usize)>,
    /// The texts that tell which record it belongs to.
    pub beside: Vec<String>,
    /// Whether only its index tells it from others like it.
    is_positional: bool,
}

impl From<Locator> for GeneratedLocator {
    fn from(locator: Locator) -> Self {
        Self { locator, counts: Vec::new(), beside: Vec::new(), is_positional: false }
    }
}

/// For a node of a whole snapshot: by its role and name, its row or container, an attribute, or
/// at last its index.
pub(crate) async fn for_node(tab: &Tab, node: Node<'_>, page: &Snapshot) -> GeneratedLocator {
    let mut generated = by_role(node, page);
    if generated.is_positional {
        let better =
            async { by_attribute(tab, &resolve::only(tab, &node.into()).await.ok()?).await };
        let better = tokio::time::timeout(ATTRIBUTE_TIMEOUT, better).await.ok().flatten();
        generated = better.map_or(generated, Into::into);
    }
    GeneratedLocator { beside: lasting_texts(node), ..generated }
}

/// The whole page, and the ref that an element has in it.
async fn locate(tab: &Tab, element: &Element) -> Result<(Snapshot, Option<Ref>)> {
    let page = tab.snapshotter().capture().await?;
    let own = tab.snapshotter().capture_view(&View::new().within(element)).await?;
    let reference = own.roots().next().map(Node::reference);
    Ok((page, reference))
}

/// The first of `texts` that the locator's element is not shown with.
pub(crate) async fn missing_beside(
    tab: &Tab,
    locator: &Locator,
    texts: &[String],
) -> Result<Option<String>> {
    let (page, reference) = locate(tab, &resolve::only(tab, locator).await?).await?;
    let node = reference.and_then(|reference| page.get(reference));
    Ok(texts.iter().find(|text| !node.is_some_and(|node| is_shown_with(node, text))).cloned())
}

/// Like `for_node`, and tried before it is given. An element with no node gets a CSS path.
pub(crate) async fn for_element(tab: &Tab, element: &Element) -> Result<Locator> {
    // A page may be too large to read, and the path needs no snapshot.
    let by_node = async {
        let (page, reference) = locate(tab, element).await.ok()?;
        Some(for_node(tab, page.get(reference?)?, &page).await.locator)
    };
    let mut candidates = Vec::from_iter(by_node.await);
    let path = Locator::css(element.run(css_path(&tab.options().test_id_attribute)).await?);
    candidates.extend([path.clone(), Locator::role(Role::Iframe).then(path)]);
    for locator in candidates {
        let matches = resolve::all(tab, &locator).await.unwrap_or_default();
        if let Some(index) = matches.iter().position(|found| found == element) {
            return Ok(if matches.len() == 1 { locator } else { locator.nth(index) });
        }
    }
    Err(Error::new(ErrorKind::NoEffect, "no selector reaches that element; use its ref"))
}

/// A role and a name, as a locator and as a test of nodes.
struct RoleQuery {
    role: Role,
    name: String,
    is_exact: bool,
    matcher: TextMatcher,
}

impl RoleQuery {
    fn of(node: Node<'_>) -> Self {
        let name: String = node.label().chars().take(MAX_NAME_CHARS).collect();
        let is_exact = !name.is_empty() && name == node.label();
        let matcher = if is_exact { TextMatcher::exact(&name) } else { TextMatcher::part(&name) };
        Self { role: node.role(), name, is_exact, matcher }
    }

    fn matches(&self, node: Node<'_>) -> bool {
        node.role() == self.role && self.matcher.matches(node.label())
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

/// A step that names a role matches its own scope too.
fn with_descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::once(node).chain(node.descendants())
}

fn by_role(node: Node<'_>, page: &Snapshot) -> GeneratedLocator {
    let own = RoleQuery::of(node);
    let mut matches = own.among(page.nodes());
    if matches.len() > 1
        && let Some(known) = by_content(node, node, page)
    {
        return known;
    }
    let mut scope = None;
    for ancestor in ancestors(node) {
        if matches.len() == 1 {
            break;
        }
        let inside = own.among(with_descendants(ancestor));
        if inside.len() < matches.len()
            && let Some(anchor) =
                by_name(ancestor, page).or_else(|| by_content(ancestor, node, page))
        {
            scope = Some(anchor);
            matches = inside;
        }
    }
    let mut generated = match scope {
        Some(scope) => GeneratedLocator { locator: scope.locator.then(own.locator()), ..scope },
        None => own.locator().into(),
    };
    if matches.len() > 1 {
        let index = matches.iter().take_while(|one| one.reference() != node.reference()).count();
        generated.counts.push((generated.locator.clone(), matches.len()));
        generated.locator = generated.locator.nth(index);
        generated.is_positional = true;
    }
    generated
}

fn by_name(node: Node<'_>, page: &Snapshot) -> Option<GeneratedLocator> {
    let alike = RoleQuery::of(node);
    // The only row today is one of many tomorrow.
    let is_any_item = ITEMS.contains(&alike.role) && alike.name.is_empty();
    (!is_any_item && alike.among(page.nodes()).len() == 1).then(|| alike.locator().into())
}

/// As the innermost of its role that holds something which no other holds.
fn by_content(node: Node<'_>, target: Node<'_>, page: &Snapshot) -> Option<GeneratedLocator> {
    let role = node.role();
    let items: Vec<Node<'_>> = page.nodes().filter(|one| one.role() == role).collect();
    if !ITEMS.contains(&role) || items.len() > MAX_ITEMS {
        return None;
    }
    let nested = 1 + ancestors(node).filter(|outer| outer.role() == role).count();
    let is_mark = |one: &Node<'_>| !one.label().is_empty() && one.reference() != target.reference();
    // "3" and "Passenger 3" belong to a place, and pass to the next record when one is added.
    let may_be_serial = |mark: &Node<'_>| {
        let numbers = mark.label().split(|one: char| !one.is_ascii_digit());
        numbers
            .filter_map(|digits| digits.parse::<usize>().ok())
            .any(|number| number <= items.len())
    };
    let mut marks = Vec::from_iter(node.descendants().filter(is_mark).take(MAX_MARKS));
    marks.sort_by_key(may_be_serial);
    let mark = marks.into_iter().find(|mark| {
        let mark = RoleQuery::of(*mark);
        let holders =
            items.iter().filter(|item| with_descendants(**item).any(|one| mark.matches(one)));
        mark.is_exact && holders.count() == nested
    })?;
    let all = Locator::role(role).has(RoleQuery::of(mark).locator());
    let mut generated =
        GeneratedLocator::from(if nested == 1 { all.clone() } else { all.clone().last() });
    generated.counts.extend((nested > 1).then_some((all, nested)));
    let is_told_apart = lasting_texts(target).iter().any(|text| !mark.label().contains(text));
    if may_be_serial(&mark) && !is_told_apart {
        generated.counts.push((Locator::role(role), items.len()));
    }
    Some(generated)
}

/// By an attribute that its author chose. One with a digit may have been made up as the page loaded.
async fn by_attribute(tab: &Tab, element: &Element) -> Option<Locator> {
    let names = [&tab.options().test_id_attribute, "id", "name"];
    for (name, value) in names.map(|name| (name, element.run(script::attribute(name)))) {
        let value = value.await.ok()?.unwrap_or_default();
        if value.is_empty() || !value.chars().all(|c| c.is_ascii_alphabetic() || "-_.".contains(c))
        {
            continue;
        }
        let locator = Locator::css(format!("[{name}=\"{value}\"]"));
        if resolve::all(tab, &locator).await.ok()? == std::slice::from_ref(element) {
            return Some(locator);
        }
    }
    None
}
