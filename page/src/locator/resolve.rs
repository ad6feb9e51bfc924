//! From a locator to its elements.

use futures::FutureExt;
use futures::future::{BoxFuture, join_all, try_join_all};

use super::step::{By, Filter, Matching, Step, Text};
use super::{Locator, literal};
use crate::script::{self, PAGE_SCRIPT};
use crate::snapshot::internal::{TextMatcher, WithNodes};
use crate::snapshot::{Node, quote};
use crate::tab::Tab;
use crate::{Element, Error, ErrorKind, Ref, Result, View};

const MAX_MATCHES_LISTED: usize = 8;
const MAX_SCOPES: usize = 64;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    /// The value says whether the selector, path or regular expression was valid.
    fn locate(by: By, wanted: &str, matching: Matching, test_id_attribute: &str) -> WithNodes<bool> = locate;
    fn count_matches(by: By, wanted: &str, matching: Matching, test_id_attribute: &str) -> usize = countMatches;
    fn ancestry() -> WithNodes<()> = ancestry;
    fn describe() -> String = describe;
}

/// A snapshot's node becomes an element only when it is needed.
enum Match {
    Element(Element),
    Node(Ref, String),
}

/// The one element that `target` matches now.
pub(crate) async fn only(tab: &Tab, target: &Locator) -> Result<Element> {
    let found = matches(tab, target).await?;
    let count = found.len();
    if count > 1 {
        let lines = found.into_iter().take(MAX_MATCHES_LISTED).map(|found| async {
            match found {
                Match::Node(_, line) => line,
                Match::Element(element) => {
                    quote(&element.run(describe()).await.unwrap_or_default())
                }
            }
        });
        let list = join_all(lines).await.join("\n- ");
        let message =
            format!("{target} matches {count} elements; use a ref, or narrow it to one:\n- {list}");
        return Err(Error::new(ErrorKind::Ambiguous, message));
    }
    let none = || Error::new(ErrorKind::NotFound, format!("{target} matches no element"));
    elements(tab, found).await?.pop().ok_or_else(none)
}

pub(crate) async fn all(tab: &Tab, target: &Locator) -> Result<Vec<Element>> {
    elements(tab, matches(tab, target).await?).await
}

pub(crate) async fn count(tab: &Tab, target: &Locator) -> Result<usize> {
    if let [Step::Query(by, text)] = &target.0[..] {
        let test_id = &tab.options().test_id_attribute;
        let counting = || count_matches(*by, &text.wanted, text.matching, test_id);
        // With none, the query may not be valid.
        if let count @ 1.. = tab.snapshotter().run(counting).await? {
            return Ok(count);
        }
    }
    Ok(matches(tab, target).await?.len())
}

/// The document inside a frame, and any other element itself.
pub(crate) async fn contents(tab: &Tab, element: Element) -> Result<Element> {
    if element.run(script::is_frame()).await? {
        return Ok(tab.snapshotter().frame_document(&element).await?);
    }
    Ok(element)
}

async fn elements(tab: &Tab, matches: Vec<Match>) -> Result<Vec<Element>> {
    try_join_all(matches.into_iter().map(|found| async {
        match found {
            Match::Element(element) => Ok(element),
            Match::Node(reference, _) => Ok(tab.snapshotter().resolve(reference).await?),
        }
    }))
    .await
}

async fn matches(tab: &Tab, target: &Locator) -> Result<Vec<Match>> {
    follow(tab, target, &target.0, None).await
}

/// Takes `steps`, which are all or a part of `target`, from the matches so far.
async fn follow(
    tab: &Tab,
    target: &Locator,
    steps: &[Step],
    mut found: Option<Vec<Match>>,
) -> Result<Vec<Match>> {
    for step in steps {
        found = Some(match step {
            Step::Ref(reference) => {
                vec![Match::Element(tab.snapshotter().resolve(*reference).await?)]
            }
            Step::Element(element) => {
                refuse_if_in_another_tab(tab, element).await?;
                vec![Match::Element(element.clone())]
            }
            Step::Invalid(_, why) => return Err(Error::invalid(format!("in {target}, {why}"))),
            Step::Has(inner) => holding(tab, target, found.unwrap_or_default(), inner).await?,
            Step::Nth(index) => found.into_iter().flatten().skip(*index).take(1).collect(),
            Step::FromEnd(back) => {
                found.unwrap_or_default().into_iter().rev().skip(back - 1).take(1).collect()
            }
            Step::Role { role, name, is_named, filters } => {
                let mut views = vec![View::new()];
                if let Some(outer) = found {
                    let scopes = scopes(tab, outer, target).await?;
                    views = scopes.iter().map(|scope| View::new().within(scope)).collect();
                }
                let has_name = name_test(name)?;
                let is_wanted = |node: &Node<'_>| {
                    node.role() == *role
                        && (!is_named || has_name(node.label()))
                        && filters.iter().all(|filter| passes(*node, *filter))
                };
                by_role(tab, &views, is_wanted).await?
            }
            Step::Query(by, text) => {
                let scopes = match found {
                    Some(outer) if matches!(by, By::HasText | By::Visible) => {
                        elements(tab, outer).await?
                    }
                    Some(outer) => scopes(tab, outer, target).await?,
                    None => vec![tab.document().await?],
                };
                by_query(tab, &scopes, *by, text).await?
            }
        });
    }
    Ok(found.unwrap_or_default())
}

/// Those of `outer` that hold a match of `inner`.
fn holding<'a>(
    tab: &'a Tab,
    target: &'a Locator,
    outer: Vec<Match>,
    inner: &'a [Step],
) -> BoxFuture<'a, Result<Vec<Match>>> {
    async move {
        let outer = elements(tab, outer).await?;
        // These match the same wherever they are looked for, and a role costs a snapshot each time.
        let holds = if matches!(inner, [Step::Role { .. }] | [Step::Ref(_) | Step::Element(_), ..])
        {
            let held = elements(tab, follow(tab, target, inner, None).await?).await?;
            let holders = try_join_all(held.into_iter().map(ancestors)).await?.concat();
            outer.iter().map(|one| holders.contains(one)).collect()
        } else {
            let holds_any = |one: &Element| {
                let scope = vec![Match::Element(one.clone())];
                follow(tab, target, inner, Some(scope))
                    .map(|found| found.map(|found| !found.is_empty()))
            };
            try_join_all(outer.iter().map(holds_any)).await?
        };
        let kept = outer.into_iter().zip(holds).filter(|(_, holds)| *holds);
        Ok(kept.map(|(element, _)| Match::Element(element)).collect())
    }
    .boxed()
}

/// The elements around one, out through its frames.
async fn ancestors(element: Element) -> Result<Vec<Element>> {
    let mut all = Vec::new();
    let mut next = Some(element.clone());
    while let Some(inner) = next {
        all.extend(inner.find(ancestry()).await?.1);
        next = inner.frame_owner().await?;
    }
    all.retain(|one| *one != element);
    Ok(all)
}

/// Input goes to an element's own tab, where this page would see nothing of what follows.
async fn refuse_if_in_another_tab(tab: &Tab, element: &Element) -> Result<()> {
    let mut top = element.clone();
    while let Some(owner) = top.frame_owner().await? {
        top = owner;
    }
    if top.session().target_id() != tab.session().target_id() {
        return Err(Error::invalid("that element is in another tab"));
    }
    Ok(())
}

async fn scopes(tab: &Tab, outer: Vec<Match>, target: &Locator) -> Result<Vec<Element>> {
    let count = outer.len();
    if count > MAX_SCOPES {
        let message =
            format!("{target} looks inside {count} elements, and the limit is {MAX_SCOPES}");
        return Err(Error::new(ErrorKind::Ambiguous, message));
    }
    try_join_all(elements(tab, outer).await?.into_iter().map(|one| contents(tab, one))).await
}

async fn by_query(tab: &Tab, scopes: &[Element], by: By, text: &Text) -> Result<Vec<Match>> {
    let test_id = &tab.options().test_id_attribute;
    let queries =
        scopes.iter().map(|scope| scope.find(locate(by, &text.wanted, text.matching, test_id)));
    let (validity, found): (Vec<bool>, Vec<_>) = try_join_all(queries).await?.into_iter().unzip();
    if validity.contains(&false) {
        return Err(invalid(by, text));
    }
    Ok(distinct(found, |a, b| a == b).into_iter().map(Match::Element).collect())
}

fn invalid(by: By, text: &Text) -> Error {
    let problem = match by {
        By::Css => "is neither a ref nor a valid CSS selector",
        By::Visible => "is neither true nor false",
        By::Xpath => "is not a valid XPath to elements",
        _ => "is not a valid regular expression",
    };
    Error::invalid(format!("{} {problem}", quote(&text.wanted)))
}

fn name_test(name: &Text) -> Result<impl Fn(&str) -> bool + use<>> {
    let mut pattern = None;
    let matcher = match name.matching {
        Matching::Exact => TextMatcher::exact(&name.wanted),
        _ => TextMatcher::part(&name.wanted),
    };
    if name.matching == Matching::Regex {
        pattern = Some(literal::compile(&name.wanted).ok_or_else(|| invalid(By::Text, name))?);
    }
    Ok(move |label: &str| match &pattern {
        Some(pattern) => pattern.is_match(label),
        None => matcher.matches(label),
    })
}

fn passes(node: Node<'_>, filter: Filter) -> bool {
    match filter {
        Filter::State(_, state, is_on) => node.is(state) == is_on,
        Filter::Level(level) => node.level() == Some(level),
    }
}

async fn by_role(
    tab: &Tab,
    views: &[View],
    is_wanted: impl Fn(&Node<'_>) -> bool,
) -> Result<Vec<Match>> {
    let mut found = Vec::new();
    for view in views {
        let snapshot = tab.snapshotter().capture_view(view).await?;
        let nodes = snapshot.nodes().filter(&is_wanted);
        found.push(nodes.map(|node| (node.reference(), node.to_string())).collect());
    }
    let found = distinct(found, |a, b| a.0 == b.0).into_iter();
    Ok(found.map(|(reference, line)| Match::Node(reference, line)).collect())
}

/// Scopes may lie inside each other, and then find the same element twice.
fn distinct<T>(lists: Vec<Vec<T>>, same: impl Fn(&T, &T) -> bool) -> Vec<T> {
    let mut all: Vec<T> = Vec::new();
    for mut list in lists {
        list.retain(|item| !all.iter().any(|earlier| same(earlier, item)));
        all.append(&mut list);
    }
    all
}
