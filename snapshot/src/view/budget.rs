//! Cuts a tree to a number of characters, between nodes.

use crate::Role;
use crate::model::line::{Line, subtree_end};
use crate::model::snapshot::Tree;
use crate::model::{markdown, render};

pub(super) const MIN_CHARS: usize = 200;
/// Room for the note that ends a cut snapshot.
const NOTE_CHARS: usize = 100;

fn width(lines: &[Line], at: usize) -> usize {
    let mut rendered = String::new();
    render::push_line(&mut rendered, &lines[at], lines[at].depth, render::has_children(lines, at));
    // A node whose children are cut off shows its value in their place.
    let mut alone = String::new();
    render::push_line(&mut alone, &lines[at], lines[at].depth, false);
    rendered.chars().count().max(alone.chars().count())
}

/// How many lines fit in `room`.
fn fitting(tree: &Tree, room: usize) -> usize {
    let lines = &tree.lines;
    if tree.is_markdown {
        return fitting_as_markdown(lines, room);
    }
    let mut used = 0;
    let fits = |at: &usize| {
        used += width(lines, *at);
        used <= room
    };
    (0..lines.len()).take_while(fits).count()
}

fn fitting_as_markdown(lines: &[Line], room: usize) -> usize {
    let fits = |count: usize| markdown::render(&lines[..count], &[]).chars().count() <= room;
    // Doubling first keeps the work in line with the budget, and not with the page.
    let mut enough = 1;
    while enough < lines.len() && fits(enough) {
        enough *= 2;
    }
    let counts: Vec<usize> = (1..=enough.min(lines.len())).collect();
    counts.partition_point(|count| fits(*count))
}

/// Moves a cut back to the start of the link, heading or row that it would go through.
fn before_indivisible(lines: &[Line], cut: usize) -> usize {
    let mut start = cut;
    let mut depth = lines.get(cut).map_or(0, |line| line.depth);
    for (at, line) in lines[..cut].iter().enumerate().rev() {
        if line.depth < depth {
            depth = line.depth;
            if markdown::is_indivisible(line) || line.role == Role::Row {
                start = at;
            }
        }
    }
    start
}

/// The first `context` lines are ancestors that an earlier part has shown already.
pub(super) fn cut(tree: &mut Tree, budget: usize, mut context: usize, unread_chars: usize) {
    let around_note = if tree.is_markdown { 11 } else { 3 };
    let room = budget.saturating_sub(tree.notes.iter().map(|note| note.len() + around_note).sum());
    if fitting(tree, room) == tree.lines.len() {
        return;
    }
    let room = room.saturating_sub(NOTE_CHARS + around_note - 3);
    // Each part must hold a new node, or reading on would never end.
    while context > 0 && fitting(tree, room) <= context {
        let end = subtree_end(&tree.lines, 0);
        tree.lines[1..end].iter_mut().for_each(|line| line.depth -= 1);
        tree.lines.remove(0);
        context -= 1;
    }
    let mut kept = fitting(tree, room).max(1);
    if tree.is_markdown {
        kept = Some(before_indivisible(&tree.lines, kept))
            .filter(|start| *start > context)
            .unwrap_or(kept);
    }
    let shortened = kept == 1 && shorten(tree, room);
    let left = tree.lines.split_off(kept);
    tree.next = left.first().map(|line| line.reference);
    let cut = if shortened { "text cut short; " } else { "" };
    tree.notes.push(match (tree.next, unread_chars) {
        (None, _) => "text cut short; raise the budget to read it all".to_owned(),
        (Some(next), 0) => {
            format!("{cut}{} more nodes are not shown; read on from {next}", left.len())
        }
        (Some(next), _) => {
            format!("{cut}about {unread_chars} more characters are not shown; read on from {next}")
        }
    });
}

/// Trims the first node's texts until it fits, and says whether it had to.
fn shorten(tree: &mut Tree, room: usize) -> bool {
    let mut shortened = false;
    while fitting(tree, room) == 0 {
        tree.lines[0].forget_inline_code();
        let longest = tree.lines[0].texts_mut().max_by_key(|text| text.len());
        let Some(longest) = longest.filter(|text| text.chars().count() > 4) else { break };
        let start = longest.chars().take(longest.chars().count() * 3 / 4 - 1);
        *longest = start.chain(['…']).collect::<String>().into();
        shortened = true;
    }
    shortened
}
