//! Cuts a tree to a number of characters, between nodes.

use crate::model::line::{Line, subtree_end};
use crate::model::render;
use crate::model::snapshot::Tree;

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
fn fitting(lines: &[Line], room: usize) -> usize {
    let mut used = 0;
    let fits = |at: &usize| {
        used += width(lines, *at);
        used <= room
    };
    (0..lines.len()).take_while(fits).count()
}

/// The first `context` lines are ancestors that an earlier part has shown already.
pub(super) fn cut(tree: &mut Tree, budget: usize, mut context: usize, unread_chars: usize) {
    let room = budget.saturating_sub(tree.notes.iter().map(|note| note.len() + 3).sum());
    if fitting(&tree.lines, room) == tree.lines.len() {
        return;
    }
    let room = room.saturating_sub(NOTE_CHARS);
    // Each part must hold a new node, or reading on would never end.
    while context > 0 && fitting(&tree.lines, room) <= context {
        let end = subtree_end(&tree.lines, 0);
        tree.lines[1..end].iter_mut().for_each(|line| line.depth -= 1);
        tree.lines.remove(0);
        context -= 1;
    }
    let kept = fitting(&tree.lines, room).max(1);
    let shortened = kept == 1 && shorten(&mut tree.lines, room);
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
fn shorten(lines: &mut [Line], room: usize) -> bool {
    let mut shortened = false;
    while width(lines, 0) > room {
        let longest = lines[0].texts_mut().max_by_key(|text| text.len());
        let Some(longest) = longest.filter(|text| text.chars().count() > 4) else { break };
        let start = longest.chars().take(longest.chars().count() * 3 / 4 - 1);
        *longest = start.chain(['…']).collect::<String>().into();
        shortened = true;
    }
    shortened
}
