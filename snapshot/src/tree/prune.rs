//! Drops what costs tokens and says nothing: repeated text, and wrappers without meaning.

use super::ax::Kind;
use super::pending_node::PendingNode;
use crate::model::escape::normalize;
use crate::model::state::States;
use crate::{Role, State};

/// A name may be cut short when it is shown, so text longer than this is never left to the name.
const MAX_REPEATED_NAME_BYTES: usize = 300;

/// Settles a node whose children are all known, and adds what is left of it to `siblings`.
pub(super) fn finish(
    nodes: &mut [PendingNode],
    index: usize,
    mut children: Vec<usize>,
    siblings: &mut Vec<usize>,
) {
    drop_label_text(nodes, &mut children);
    if let [only] = children[..]
        && is_plain(&nodes[only], Role::Paragraph)
    {
        children = unwrap(nodes, only);
    }
    drop_repeats(nodes, index, &mut children);
    if is_needless(nodes, index, &children) {
        let is_layout_row = nodes[index].kind == Kind::Layout(Role::Row);
        for child in children {
            if is_layout_row && is_plain(&nodes[child], Role::Cell) {
                siblings.extend(unwrap(nodes, child))
            } else {
                siblings.push(child)
            }
        }
        return;
    }
    match children[..] {
        [only] if nodes[only].role == Role::Text && nodes[index].text.is_none() => {
            nodes[index].text = nodes[only].text.clone();
        }
        [] if nodes[index].name.is_none()
            && nodes[index].text.is_none()
            && nodes[index].kind == Kind::Ignored =>
        {
            nodes[index].text = nodes[index].label();
        }
        _ => nodes[index].children = children,
    }
    siblings.push(index);
}

/// Has a `<select>`'s options say what it holds. Chrome calls no disabled option selected, and
/// only at times calls those of a disabled select disabled.
pub(super) fn settle_drop_down(select_and_contents: &mut [PendingNode]) {
    let [select, contents @ ..] = select_and_contents else { return };
    let mut options: Vec<_> = contents.iter_mut().filter(|one| one.role == Role::Option).collect();
    let is_disabled = select.states.has(State::Disabled);
    options.iter_mut().for_each(|option| option.states.add_if(is_disabled, State::Disabled));
    if !options.iter().any(|option| option.states.has(State::Selected)) {
        let value = select.text.as_deref().map(normalize);
        match options.into_iter().find(|option| option.name.as_deref() == value.as_deref()) {
            Some(chosen) if value.is_some() => chosen.states.add(State::Selected),
            _ => return,
        }
    }
    select.states.add(States::HIDE_VALUE);
}

/// A field's label is its name already.
pub(super) fn drop_label_text(nodes: &[PendingNode], children: &mut Vec<usize>) {
    if !children.iter().any(|child| nodes[*child].role.is_field()) {
        return;
    }
    let all = children.clone();
    let names = |text: &PendingNode, at: Option<usize>| {
        let field = at.and_then(|at| all.get(at)).map(|field| &nodes[*field]);
        let Some((field, text)) = field.zip(text.text.as_deref()) else { return false };
        let name = field.name.as_deref().unwrap_or_default();
        // Chrome drops the text of a box's label itself, but with generated content only at times.
        let is_box = matches!(field.role, Role::Checkbox | Role::Radio) && text.len() > 2;
        field.role.is_field()
            && (name == text || (is_box && (name.starts_with(text) || name.ends_with(text))))
    };
    let is_label = |at: usize, text: &PendingNode| {
        text.role == Role::Text && (names(text, at.checked_sub(1)) || names(text, Some(at + 1)))
    };
    *children = all
        .iter()
        .enumerate()
        .filter(|(at, c)| !is_label(*at, &nodes[**c]))
        .map(|(_, c)| *c)
        .collect();
}

fn is_plain(pending: &PendingNode, role: Role) -> bool {
    let named = pending.name.is_some() && pending.kind != Kind::Layout(Role::Cell);
    pending.role == role
        && !named
        && !pending.is_actionable()
        && pending.states.public().next().is_none()
}

/// What stands in the place of a node that is dropped.
fn unwrap(nodes: &mut [PendingNode], index: usize) -> Vec<usize> {
    let pending = &mut nodes[index];
    let shown_name = pending.name.take().filter(|_| !pending.states.has(States::HIDE_NAME));
    pending.text = pending.text.take().or(shown_name);
    if pending.text.is_none() {
        return std::mem::take(&mut pending.children);
    }
    pending.role = Role::Text;
    let mut replacement = vec![index];
    replacement.append(&mut pending.children);
    replacement
}

fn is_needless(nodes: &[PendingNode], index: usize, children: &[usize]) -> bool {
    let pending = &nodes[index];
    let role = nodes[index].role;
    let only_element = match children {
        [only] => Some(&nodes[*only]).filter(|child| child.role != Role::Text),
        _ => None,
    };
    let only_clickable = pending.states.public().eq([State::Clickable]) && pending.name.is_none();
    if role == Role::Generic
        && only_clickable
        && only_element.is_some_and(|child| child.role.is_control())
    {
        return true;
    }
    if !is_plain(pending, role) || pending.text.is_some() {
        return false;
    }
    match (pending.kind, role) {
        (Kind::Layout(_), Role::Table) => {
            children.iter().all(|child| nodes[*child].role != Role::Row)
        }
        (Kind::Layout(_), Role::Row) => children.len() < 2,
        (_, Role::Listitem | Role::Paragraph) => children.is_empty() || only_element.is_some(),
        (_, Role::Iframe | Role::Separator | Role::Progressbar | Role::Dialog) => false,
        (_, Role::Generic) => true,
        _ => children.is_empty() && !role.is_cell(),
    }
}

/// Where the name or value and the children say the same, keeps whichever says it best.
fn drop_repeats(nodes: &mut [PendingNode], index: usize, children: &mut Vec<usize>) {
    let is_prose = |child: &usize| {
        let child = &nodes[*child];
        child.children.is_empty() && (child.role == Role::Text || is_plain(child, Role::Paragraph))
    };
    if nodes[index].text.is_some() && nodes[index].role.is_field() {
        let is_rich = nodes[index].states.has(States::RICH_TEXT);
        if children.iter().all(is_prose) {
            children.clear();
        }
        return nodes[index].states.add_if(is_rich && !children.is_empty(), States::HIDE_VALUE);
    }
    let Some(name) = nodes[index].name.clone() else { return };
    let role = nodes[index].role;
    let fits = name.len() <= MAX_REPEATED_NAME_BYTES;
    if !spell_out(nodes, children, &name) {
        // A legend, caption or title that gave its container the name.
        let is_title = |child: &PendingNode| {
            matches!(child.role, Role::Text | Role::Caption) && child.text == nodes[index].name
        };
        if fits && children.first().is_some_and(|first| is_title(&nodes[*first])) {
            children.remove(0);
        }
    } else if fits && children.iter().all(is_prose) {
        children.clear();
    } else if fits && (role == Role::Heading || (role.is_control() && !role.is_cell())) {
        let is_picture =
            |child: &usize| nodes[*child].role == Role::Img && !nodes[*child].is_actionable();
        children.retain(|child| !is_prose(child) && !is_picture(child));
    } else if !role.is_control() || role.is_cell() {
        nodes[index].states.add(States::HIDE_NAME);
    }
}

/// Whether the nodes, read in order, make up `name`. White space aside.
fn spell_out(nodes: &[PendingNode], top: &[usize], name: &str) -> bool {
    let mut rest = name;
    let mut stack: Vec<usize> = top.iter().rev().copied().collect();
    while let Some(index) = stack.pop() {
        let pending = &nodes[index];
        let own = if pending.role.is_field() {
            pending.text.as_ref().or(pending.name.as_ref())
        } else {
            pending.name.as_ref().or(pending.text.as_ref())
        };
        let Some(own) = own else {
            stack.extend(pending.children.iter().rev());
            continue;
        };
        for character in own.chars().filter(|character| *character != ' ') {
            match rest.trim_start().strip_prefix(character) {
                Some(after) => rest = after,
                None => return false,
            }
        }
    }
    rest.is_empty()
}
