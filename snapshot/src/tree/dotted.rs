//! Fields that a style sheet draws as dots. To their user they are password fields, but Chrome spells
//! their values out, also in the names that are made from them.

use rustc_hash::FxHashMap;

use crate::State;
use crate::ax::{AxNode, Kind, Mirror};
use crate::dom::state::Field;
use crate::dom::table::Table;
use crate::model::escape::normalize;
use crate::model::line::Line;
use crate::model::state::States;

/// What `-webkit-text-security` draws.
const DOTS: [char; 3] = ['•', '◦', '■'];
/// A field's text lies in an editor of Chrome's own, below a wrapper or two.
const MAX_DEPTH: usize = 5;
const MAX_WORD_CHARS: usize = 4;

fn shows_dots(mirror: &Mirror, field: &AxNode) -> bool {
    let first_child = |node: &&AxNode| mirror.get(*mirror.children(node.id).first()?);
    let mut inside = std::iter::successors(Some(field), first_child).take(MAX_DEPTH);
    let text = inside.find(|node| node.kind == Kind::Text).map(|text| mirror.text(text.name));
    let is_dots = |text: &str| !text.is_empty() && text.trim_matches(DOTS).trim().is_empty();
    text.is_some_and(is_dots)
}

pub(super) fn hide_values(mirror: &Mirror, table: &Table, lines: &mut [Line]) {
    let is_filled = |node: &&AxNode| node.states.has(States::PLAIN_TEXT) && !node.value.is_empty();
    let filled = Vec::from_iter(mirror.nodes().filter(is_filled));
    if filled.is_empty() {
        return;
    }
    // The inside of a field is not fetched again, so the table knows better where there is one.
    let hides = |field: &Field| field.password.as_ref().is_some_and(|it| *it != field.value);
    let known: FxHashMap<_, _> =
        table.nodes().filter_map(|row| Some((row.id(), hides(row.field()?)))).collect();
    let is_hidden = |field: &&AxNode| {
        let is_spelt_out = !mirror.text(field.value).trim_matches(DOTS).is_empty();
        is_spelt_out && known.get(&field.id).copied().unwrap_or_else(|| shows_dots(mirror, field))
    };
    for field in filled.into_iter().filter(is_hidden) {
        let value = format!(" {} ", normalize(mirror.text(field.value)));
        let holders = Vec::from_iter(mirror.ancestors(field.id));
        for line in lines.iter_mut() {
            if line.key.node == field.id {
                line.text = None;
                line.states.add(State::Filled);
            }
            // Elsewhere a short value is more likely a word of the page's own.
            if holders.contains(&line.key.node) || value.trim().chars().count() > MAX_WORD_CHARS {
                remove(line, &value);
            }
        }
    }
}

/// Chrome sets a field's value apart in a name, with spaces.
fn remove(line: &mut Line, value: &str) {
    let without = |text: &str| {
        let padded = format!(" {text} ");
        padded.contains(value).then(|| normalize(&padded.replace(value, " ")))
    };
    if let Some(name) = line.name.as_deref().and_then(without) {
        line.name = (!name.is_empty()).then(|| name.into());
        line.forget_inline_code();
    }
    if let Some(description) = line.details().description.as_deref().and_then(without) {
        line.details_mut().description = (!description.is_empty()).then(|| description.into());
    }
}
