//! Works out what the first JSON format left unsaid, by the rules of the release that wrote it.

use super::line::{Line, Seam, subtree_end};
use super::state::States;
use crate::{Role, State};

/// In a heading whose name was no longer than this, the repeated text was dropped instead.
const MAX_REPEATED_NAME_BYTES: usize = 300;

pub(super) fn add_missing_facts(lines: &mut [Line]) {
    for at in 0..lines.len() {
        let line = &lines[at];
        let inside = &lines[at + 1..subtree_end(lines, at)];
        let mut states = line.states;
        states.add_if(line.name.is_none(), States::SHOW_URL);
        states.add_if(hides_name(line, inside), States::HIDE_NAME);
        states.add_if(hides_value(line, inside), States::HIDE_VALUE);
        // No text form said `collapsed` then, as a `<select>`'s does not now.
        states.add_if(line.states.has(State::Collapsed), States::SELECT);
        lines[at].states = states;
        lines[at].seam = Seam::Space;
    }
}

fn hides_value(line: &Line, inside: &[Line]) -> bool {
    let is_chosen = |one: &Line| one.role == Role::Option && one.states.has(State::Selected);
    match line.role {
        Role::Combobox => inside.iter().any(is_chosen),
        Role::Textbox | Role::Searchbox => line.text.is_some() && !inside.is_empty(),
        _ => false,
    }
}

fn hides_name(line: &Line, inside: &[Line]) -> bool {
    let Some(name) = line.name.as_deref() else { return false };
    let keeps_name = (line.role.is_control() && !line.role.is_cell())
        || (line.role == Role::Heading && name.len() <= MAX_REPEATED_NAME_BYTES);
    // A long name's only text has become the node's own.
    let own_text = line.text.as_deref().filter(|_| name.len() > MAX_REPEATED_NAME_BYTES);
    let texts = own_text.into_iter().chain(outermost_texts(inside));
    let is_letter = |character: &char| !character.is_whitespace();
    !keeps_name && texts.flat_map(str::chars).filter(is_letter).eq(name.chars().filter(is_letter))
}

fn outermost_texts(lines: &[Line]) -> impl Iterator<Item = &str> {
    let mut spoken_for = None;
    lines.iter().filter_map(move |line| {
        if spoken_for.is_some_and(|depth| line.depth > depth) {
            return None;
        }
        let (name, text) = (line.name.as_deref(), line.text.as_deref());
        let own = if line.role.is_field() { text.or(name) } else { name.or(text) };
        spoken_for = own.map(|_| line.depth);
        own
    })
}
