//! Views that keep some nodes of a tree and drop the rest.

use std::ops::Range;

use regex_lite::Regex;

use super::context;
use crate::model::line::{Line, parents, subtree_end};
use crate::model::render;
use crate::model::search::{TextMatcher, find_text};
use crate::model::snapshot::Tree;
use crate::model::state::States;
use crate::{Error, ErrorKind, Ref, Result, Role, State};

pub(super) enum Matcher {
    Text(TextMatcher),
    Regex(Regex),
}

impl Matcher {
    /// The lines of each match, in reading order.
    fn find(&self, lines: &[Line]) -> Vec<Range<usize>> {
        let mut found = match self {
            Self::Text(text) => find_text(lines, text),
            Self::Regex(_) => Vec::new(),
        };
        let singles = lines.iter().enumerate().filter(|(_, line)| self.matches_alone(line));
        found.extend(singles.map(|(at, _)| at..at + 1));
        found.sort_by_key(|span| (span.start, span.end));
        found.dedup();
        found
    }

    fn matches_alone(&self, line: &Line) -> bool {
        let properties = render::properties(line).map(|(_, text)| text);
        let mut beside_text = properties.into_iter().chain([line.hint.as_deref()]).flatten();
        match self {
            Self::Text(wanted) => beside_text.any(|text| wanted.matches(text)),
            Self::Regex(regex) => {
                let name = line.name.as_deref().filter(|_| !line.states.has(States::HIDE_NAME));
                let mut texts =
                    [name, line.text.as_deref()].into_iter().flatten().chain(beside_text);
                texts.any(|text| regex.is_match(text))
                    || regex.is_match(&render::summary(line, true))
            }
        }
    }
}

/// Drops the other lines. What they held moves up to the nearest ancestor that is kept.
fn retain(tree: &mut Tree, keep: &[bool]) {
    let mut kept_depths = Vec::new();
    let mut keep = keep.iter();
    // The depth of a dropped line whose mark the kept ones inside it must bear.
    let mut hidden_from = None;
    tree.lines.retain_mut(|line| {
        hidden_from.take_if(|depth| *depth >= line.depth);
        kept_depths.truncate(kept_depths.partition_point(|depth| *depth < line.depth));
        let kept = keep.next() == Some(&true);
        if !kept && line.states.has(State::AriaHidden) {
            hidden_from.get_or_insert(line.depth);
        }
        if kept {
            let is_outermost = |depth: u32| kept_depths.last().is_none_or(|last| *last < depth);
            line.states.add_if(hidden_from.is_some_and(is_outermost), State::AriaHidden);
            kept_depths.push(line.depth);
            line.depth = kept_depths.len() as u32 - 1;
        }
        kept
    });
}

/// For each line, whether it or anything inside it is `chosen`.
fn with_ancestors(lines: &[Line], mut chosen: Vec<bool>) -> Vec<bool> {
    for (at, parent) in parents(lines).into_iter().enumerate().rev() {
        if let Some(parent) = parent {
            chosen[parent] |= chosen[at];
        }
    }
    chosen
}

fn position(tree: &Tree, reference: Ref) -> Result<usize> {
    tree.lines.iter().position(|line| reference.means(line.reference)).ok_or_else(|| {
        let message = format!("{reference} is not in this view of the page; take a new snapshot");
        Error::new(ErrorKind::StaleRef, message)
    })
}

pub(super) fn interactive(tree: &mut Tree) {
    use Role::{Alert, Alertdialog, Dialog, Heading, Iframe, Progressbar, Status};
    let lines = &tree.lines;
    let mut chosen = Vec::new();
    let mut speaks = Vec::new();
    for (line, parent) in lines.iter().zip(parents(lines)) {
        let is_message = matches!(line.role, Alert | Alertdialog | Dialog | Status);
        let inherited = parent.is_some_and(|parent| speaks[parent]);
        // The text inside these is all that tells them apart.
        let nameless = line.name.is_none() || line.states.has(States::HIDE_NAME);
        let is_box = line.states.has(State::Scrollable) || line.states.has(State::Droppable);
        speaks.push(
            inherited
                || is_message
                || (nameless && !is_box && (line.is_actionable() || line.role == Heading)),
        );
        let says_something = inherited && (line.text.is_some() || line.name.is_some());
        let orients = is_message || matches!(line.role, Heading | Iframe | Progressbar);
        chosen.push(line.is_actionable() || orients || says_something);
    }
    let holds_chosen = with_ancestors(lines, chosen.clone());
    let is_group = |line: &Line| line.name.is_some() && line.states.has(States::SHOW_REF);
    let keep: Vec<bool> = (0..lines.len())
        .map(|at| chosen[at] || (holds_chosen[at] && is_group(&lines[at])))
        .collect();
    retain(tree, &keep);
}

pub(super) fn find(tree: &mut Tree, matcher: &Matcher, max_matches: usize) {
    let matches = matcher.find(&tree.lines);
    let found = matches.len();
    let mut chosen = vec![false; tree.lines.len()];
    let parents = parents(&tree.lines);
    for at in matches.into_iter().take(max_matches).flatten() {
        for around in context::of(&tree.lines, &parents, at) {
            chosen[around].fill(true);
        }
        chosen[at] = true;
        tree.lines[at].states.add(States::SHOW_REF);
    }
    let partial = tree.lines.iter().find(|line| line.states.has(State::Partial));
    let partial = partial.map(|line| format!("{} [ref={}]", line.role, line.reference));
    retain(tree, &with_ancestors(&tree.lines, chosen));
    let outcome = if found == 0 { "nothing matches" } else { "there may be more" };
    match partial {
        Some(partial) => {
            tree.notes.push(format!("{outcome}; only the drawn part of {partial} was searched"))
        }
        None if found == 0 => tree.notes.push(outcome.to_owned()),
        None => {}
    }
    if found > max_matches {
        tree.notes.push(format!("{} more matches are not shown", found - max_matches));
    }
}

/// Keeps the `main` landmark, or else the one article that holds most of the page's text. In what
/// is left, it drops the landmarks that surround content.
pub(super) fn main_content(tree: &mut Tree) {
    use Role::{Article, Banner, Complementary, Contentinfo, Main, Navigation, Search};
    let lines = &tree.lines;
    let length =
        |line: &Line| line.text.as_ref().or(line.name.as_ref()).map_or(0, |text| text.len());
    let size = |part: &Range<usize>| lines[part.clone()].iter().map(length).sum::<usize>();
    let largest = |role: Role| {
        let starts = (0..lines.len()).filter(|at| lines[*at].role == role);
        starts.map(|at| at..subtree_end(lines, at)).max_by_key(size)
    };
    let whole = 0..lines.len();
    let article = || largest(Article).filter(|article| size(article) * 2 > size(&whole));
    let content =
        largest(Main).filter(|main| size(main) > 0).or_else(article).unwrap_or(whole.clone());
    let mut keep = vec![false; lines.len()];
    let mut at = content.start;
    while at < content.end {
        if matches!(lines[at].role, Banner | Complementary | Contentinfo | Navigation | Search) {
            at = subtree_end(lines, at);
        } else {
            keep[at] = true;
            at += 1;
        }
    }
    retain(tree, &keep);
}

pub(super) fn depth(tree: &mut Tree, levels: usize) {
    let keep: Vec<bool> = tree.lines.iter().map(|line| (line.depth as usize) < levels).collect();
    for at in (0..keep.len()).filter(|at| keep[*at] && keep.get(at + 1) == Some(&false)) {
        tree.lines[at].states = tree.lines[at].states.without(States::HIDE_NAME);
        tree.lines[at].states.add(States::SHOW_REF);
    }
    let dropped = keep.iter().filter(|kept| !**kept).count();
    retain(tree, &keep);
    if dropped > 0 {
        tree.notes
            .push(format!("{dropped} deeper nodes are not shown; scope to a ref to see them"));
    }
}

/// Returns how many ancestors now stand before the starting node.
pub(super) fn from(tree: &mut Tree, start: Ref) -> Result<usize> {
    let start = position(tree, start)?;
    let context = tree.lines[start].depth as usize;
    retain(
        tree,
        &with_ancestors(&tree.lines, (0..tree.lines.len()).map(|at| at >= start).collect()),
    );
    Ok(context)
}

pub(super) fn scope(tree: &Tree, reference: Ref) -> Result<Tree> {
    let at = position(tree, reference)?;
    let mut lines = tree.lines[at..subtree_end(&tree.lines, at)].to_vec();
    lines.iter_mut().for_each(|line| line.depth -= tree.lines[at].depth);
    Ok(Tree { notes: Vec::new(), ..tree.with_lines(lines) })
}
