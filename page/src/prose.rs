//! Finds text in a snapshot as a reader would. A sentence may run through several nodes.

use crate::{Node, Role, Snapshot};

/// Stands where a snapshot does not tell whether there is a space, as between text and a link.
const JOINT: char = '\0';

pub(crate) fn shows_text(snapshot: &Snapshot, wanted: &str) -> bool {
    let wanted = wanted.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let prose = prose_of(snapshot).to_lowercase();
    prose.char_indices().any(|(at, _)| begins_with(&prose[at..], &wanted))
        || snapshot.nodes().any(|node| node.name().to_lowercase().contains(&wanted))
}

fn prose_of(snapshot: &Snapshot) -> String {
    let (mut prose, mut block_depth, mut follows_text) = (String::new(), 0, false);
    for node in snapshot.nodes() {
        let is_text = node.role() == Role::Text;
        // Two runs of text would be one, were they in one block.
        let breaks = !flows(node) || node.depth() < block_depth || (is_text && follows_text);
        block_depth = if flows(node) { block_depth.min(node.depth()) } else { node.depth() + 1 };
        follows_text = is_text;
        // A name that is made of its children's text would break the flow by saying it twice.
        let first = node.children().next();
        let repeats = first
            .is_some_and(|first| node.name().starts_with(first.text().unwrap_or(first.name())));
        prose.push(if breaks { ' ' } else { JOINT });
        prose.push_str(if repeats { "" } else { node.name() });
        prose.push(JOINT);
        prose.push_str(node.text().unwrap_or_default());
    }
    prose
}

fn flows(node: Node<'_>) -> bool {
    use Role::{Button, Deletion, Generic, Img, Link, Text};
    matches!(node.role(), Button | Deletion | Generic | Img | Link | Text)
}

fn begins_with(prose: &str, wanted: &str) -> bool {
    let step = |rest, wanted| match wanted {
        ' ' => Some(str::trim_start_matches(rest, is_gap)).filter(|after| after.len() < rest.len()),
        _ => str::trim_start_matches(rest, JOINT).strip_prefix(wanted),
    };
    wanted.chars().try_fold(prose, step).is_some()
}

fn is_gap(character: char) -> bool {
    character == JOINT || character.is_whitespace()
}
