//! What a replay expects to see after a step.

use std::collections::HashSet;

use axref_page::{Node, Role, Snapshot};
use serde::{Deserialize, Serialize};

const MAX_TEXTS: usize = 2;
/// How many new texts are looked for in the page before, which takes a search each.
const MAX_CANDIDATES: usize = 12;
const PASSING_WORDS: [&str; 6] = ["loading", "saving", "now", "ago", "today", "yesterday"];
const TEXT_CHARS: std::ops::RangeInclusive<usize> = 3..=80;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Expectation {
    /// As `path_of` gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) texts: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) tab_closes: bool,
}

fn has_digits(text: &str) -> bool {
    text.contains(|c: char| c.is_numeric())
}

/// An address's path and any route after its `#`, with `*` for each part that may be an id.
pub(crate) fn path_of(address: &str) -> Option<String> {
    let url = url::Url::parse(address).ok().filter(|url| !url.cannot_be_a_base())?;
    let mut path = url.path().to_owned();
    if url.scheme() == "file" {
        path.drain(..path.rfind('/').unwrap_or_default());
    }
    if let Some(route) = url.fragment().filter(|fragment| fragment.starts_with(['/', '!'])) {
        path = format!("{path}#{}", route.split('?').next().unwrap_or_default());
    }
    Some(
        Vec::from_iter(path.split('/').map(|part| if has_digits(part) { "*" } else { part }))
            .join("/"),
    )
}

/// Counts, dates, ids and words of progress differ from one visit to the next.
fn lasts(node: Node<'_>, text: &str) -> bool {
    let is_passing =
        |node: Node<'_>| matches!(node.role(), Role::Progressbar | Role::Timer | Role::Tooltip);
    TEXT_CHARS.contains(&text.chars().count())
        && text.contains(char::is_alphabetic)
        && !has_digits(text)
        && !text.ends_with(['…'])
        && !text.ends_with("...")
        && !text
            .split(|c: char| !c.is_alphabetic())
            .any(|word| PASSING_WORDS.contains(&&*word.to_lowercase()))
        && !std::iter::successors(Some(node), |node| node.parent()).any(is_passing)
}

/// The lowest says most about what happened.
fn rank(node: Node<'_>) -> u8 {
    let own_and_parent = [Some(node), node.parent()].into_iter().flatten();
    let of_role = |node: Node<'_>| match node.role() {
        Role::Alert | Role::Status => 0,
        Role::Heading | Role::Dialog | Role::Alertdialog => 1,
        _ => 2,
    };
    own_and_parent.map(of_role).min().unwrap_or_default()
}

impl Expectation {
    pub(super) fn of_change(before: Option<&Snapshot>, after: &Snapshot) -> Self {
        let known: HashSet<&str> =
            before.iter().flat_map(|page| page.nodes()).map(Node::label).collect();
        let is_news = |node: &Node<'_>| !known.contains(node.label()) && lasts(*node, node.label());
        let mut news: Vec<Node<'_>> = after.nodes().filter(is_news).collect();
        news.sort_by_key(|node| rank(*node));
        news.dedup_by(|later, earlier| earlier.label().contains(later.label()));
        news.truncate(MAX_CANDIDATES);
        news.retain(|node| before.is_none_or(|page| !page.contains_text(node.label())));
        let earlier_path = before.and_then(|page| path_of(page.url()));
        Self {
            path: path_of(after.url()).filter(|path| Some(path) != earlier_path.as_ref()),
            texts: news.iter().take(MAX_TEXTS).map(|node| node.label().to_owned()).collect(),
            tab_closes: false,
        }
    }

    pub(super) fn tab_closes() -> Self {
        Self { tab_closes: true, ..Self::default() }
    }

    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn without(&self, is_secret: impl Fn(&str) -> bool) -> Self {
        Self {
            path: self.path.clone().filter(|path| !is_secret(path)),
            texts: self.texts.iter().filter(|text| !is_secret(text)).cloned().collect(),
            tab_closes: self.tab_closes,
        }
    }
}
