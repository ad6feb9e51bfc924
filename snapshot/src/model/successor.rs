//! Says what has become of a node whose ref is stale.

use rustc_hash::FxHashSet;

use super::line::Line;
use super::render;

fn is_alike(a: &Line, b: &Line) -> bool {
    let label =
        |line: &Line| line.name.clone().or(line.text.clone().filter(|_| !line.role.is_field()));
    a.role == b.role && label(a) == label(b) && a.hint == b.hint
}

/// A node, and what it stands beside.
pub(crate) fn placed(line: &Line, with_ref: bool) -> String {
    let beside = line.beside().map(|text| format!(" beside {text}"));
    render::describe(line, with_ref) + &beside.unwrap_or_default()
}

/// A sentence about `then[at]`, or nothing. It gives a ref only to the one node that can be meant.
pub(crate) fn describe(then: &[Line], at: usize, now: &[Line]) -> String {
    let old = &then[at];
    if now.iter().all(|line| line.key.document != old.key.document) {
        return " That document has been replaced or removed.".to_owned();
    }
    let old_refs: FxHashSet<_> = then.iter().map(|line| line.reference).collect();
    let alike = now.iter().filter(|line| is_alike(line, old));
    // A twin that was there all along is another control.
    let new: Vec<&Line> = alike.filter(|line| !old_refs.contains(&line.reference)).collect();
    let had_twins = then.iter().filter(|line| is_alike(line, old)).count() > 1;
    match (&new[..], now.iter().find(|line| line.key == old.key)) {
        (_, Some(same)) if is_alike(same, old) => {
            format!(" In its place is {}.", placed(same, true))
        }
        ([only], _) if !had_twins => {
            format!(" The page now has {}, with the same role and name.", placed(only, true))
        }
        (_, Some(same)) => format!(" Its element is now {}.", render::describe(same, false)),
        ([], None) => " No new element has its role and name.".to_owned(),
        _ => " Several elements have had that role and name, so none is offered.".to_owned(),
    }
}
