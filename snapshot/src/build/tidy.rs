//! Drops what costs tokens and says nothing: repeated text, and wrappers without meaning.

use super::draft::Draft;
use crate::ax::Kind;
use crate::node::States;
use crate::{Role, State, text};

/// A name may be cut short when it is shown, so text longer than this is never left to the name.
const MAX_REPEATED_NAME_BYTES: usize = 300;

/// Settles a node whose children are all known, and adds what is left of it to `siblings`.
pub(super) fn finish(
    drafts: &mut [Draft],
    index: usize,
    mut children: Vec<usize>,
    siblings: &mut Vec<usize>,
) {
    drop_label_text(drafts, &mut children);
    if let [only] = children[..]
        && is_plain(&drafts[only], Role::Paragraph)
    {
        children = unwrap(drafts, only);
    }
    drop_repeats(drafts, index, &mut children);
    if is_needless(drafts, index, &children) {
        let is_layout_row = drafts[index].kind == Kind::Layout(Role::Row);
        for child in children {
            match is_layout_row && is_plain(&drafts[child], Role::Cell) {
                true => siblings.extend(unwrap(drafts, child)),
                false => siblings.push(child),
            }
        }
        return;
    }
    match children[..] {
        [only] if drafts[only].role == Role::Text && drafts[index].text.is_none() => {
            drafts[index].text = drafts[only].text.clone();
        }
        [] if drafts[index].name.is_none()
            && drafts[index].text.is_none()
            && drafts[index].kind == Kind::Ignored =>
        {
            drafts[index].text = drafts[index].label();
        }
        _ => drafts[index].children = children,
    }
    siblings.push(index);
}

/// Has a `<select>`'s options say what it holds. Chrome calls no disabled option selected, and
/// only at times calls those of a disabled select disabled.
pub(super) fn settle_drop_down(select_and_contents: &mut [Draft]) {
    let [select, contents @ ..] = select_and_contents else { return };
    let mut options: Vec<_> = contents.iter_mut().filter(|one| one.role == Role::Option).collect();
    let is_disabled = select.states.has(State::Disabled);
    options.iter_mut().for_each(|option| option.states.add_if(is_disabled, State::Disabled));
    if !options.iter().any(|option| option.states.has(State::Selected)) {
        let value = select.text.as_deref().map(text::normalize);
        match options.into_iter().find(|option| option.name.as_deref() == value.as_deref()) {
            Some(chosen) if value.is_some() => chosen.states.add(State::Selected),
            _ => return,
        }
    }
    select.states.add(States::HIDE_VALUE);
}

/// A field's label is its name already.
pub(super) fn drop_label_text(drafts: &[Draft], children: &mut Vec<usize>) {
    if !children.iter().any(|child| drafts[*child].role.is_field()) {
        return;
    }
    let all = children.clone();
    let names = |text: &Draft, at: Option<usize>| {
        let field = at.and_then(|at| all.get(at)).map(|field| &drafts[*field]);
        let Some((field, text)) = field.zip(text.text.as_deref()) else { return false };
        let name = field.name.as_deref().unwrap_or_default();
        // Chrome drops the text of a box's label itself, but with generated content only at times.
        let is_box = matches!(field.role, Role::Checkbox | Role::Radio) && text.len() > 2;
        field.role.is_field()
            && (name == text || (is_box && (name.starts_with(text) || name.ends_with(text))))
    };
    let is_label = |at: usize, text: &Draft| {
        text.role == Role::Text && (names(text, at.checked_sub(1)) || names(text, Some(at + 1)))
    };
    *children = all
        .iter()
        .enumerate()
        .filter(|(at, c)| !is_label(*at, &drafts[**c]))
        .map(|(_, c)| *c)
        .collect();
}

fn is_plain(draft: &Draft, role: Role) -> bool {
    let named = draft.name.is_some() && draft.kind != Kind::Layout(Role::Cell);
    draft.role == role && !named && !draft.is_actionable() && draft.states.public().next().is_none()
}

/// What stands in the place of a node that is dropped.
fn unwrap(drafts: &mut [Draft], index: usize) -> Vec<usize> {
    let draft = &mut drafts[index];
    let shown_name = draft.name.take().filter(|_| !draft.states.has(States::HIDE_NAME));
    draft.text = draft.text.take().or(shown_name);
    if draft.text.is_none() {
        return std::mem::take(&mut draft.children);
    }
    draft.role = Role::Text;
    let mut replacement = vec![index];
    replacement.append(&mut draft.children);
    replacement
}

fn is_needless(drafts: &[Draft], index: usize, children: &[usize]) -> bool {
    let (draft, role) = (&drafts[index], drafts[index].role);
    let only_element = match children {
        [only] => Some(&drafts[*only]).filter(|child| child.role != Role::Text),
        _ => None,
    };
    let only_clickable = draft.states.public().eq([State::Clickable]) && draft.name.is_none();
    if role == Role::Generic
        && only_clickable
        && only_element.is_some_and(|child| child.role.is_control())
    {
        return true;
    }
    if !is_plain(draft, role) || draft.text.is_some() {
        return false;
    }
    match (draft.kind, role) {
        (Kind::Layout(_), Role::Table) => {
            children.iter().all(|child| drafts[*child].role != Role::Row)
        }
        (Kind::Layout(_), Role::Row) => children.len() < 2,
        (_, Role::Listitem | Role::Paragraph) => children.is_empty() || only_element.is_some(),
        (_, Role::Iframe | Role::Separator | Role::Progressbar | Role::Dialog) => false,
        (_, Role::Generic) => true,
        _ => children.is_empty() && !role.is_cell(),
    }
}

/// Where the name or value and the children say the same, keeps whichever says it best.
fn drop_repeats(drafts: &mut [Draft], index: usize, children: &mut Vec<usize>) {
    let is_prose = |child: &usize| {
        let child = &drafts[*child];
        child.children.is_empty() && (child.role == Role::Text || is_plain(child, Role::Paragraph))
    };
    if drafts[index].text.is_some() && drafts[index].role.is_field() {
        let is_rich = drafts[index].states.has(States::RICH_TEXT);
        if children.iter().all(is_prose) {
            children.clear();
        }
        return drafts[index].states.add_if(is_rich && !children.is_empty(), States::HIDE_VALUE);
    }
    let Some(name) = drafts[index].name.clone() else { return };
    let role = drafts[index].role;
    let fits = name.len() <= MAX_REPEATED_NAME_BYTES;
    if !spell_out(drafts, children, &name) {
        // A legend, caption or title that gave its container the name.
        let is_title = |child: &Draft| {
            matches!(child.role, Role::Text | Role::Caption) && child.text == drafts[index].name
        };
        if fits && children.first().is_some_and(|first| is_title(&drafts[*first])) {
            children.remove(0);
        }
    } else if fits && children.iter().all(is_prose) {
        children.clear();
    } else if fits && (role == Role::Heading || (role.is_control() && !role.is_cell())) {
        let is_picture =
            |child: &usize| drafts[*child].role == Role::Img && !drafts[*child].is_actionable();
        children.retain(|child| !is_prose(child) && !is_picture(child));
    } else if !role.is_control() || role.is_cell() {
        drafts[index].states.add(States::HIDE_NAME);
    }
}

/// Whether the nodes, read in order, make up `name`. White space aside.
fn spell_out(drafts: &[Draft], nodes: &[usize], name: &str) -> bool {
    let mut rest = name;
    let mut stack: Vec<usize> = nodes.iter().rev().copied().collect();
    while let Some(index) = stack.pop() {
        let draft = &drafts[index];
        let own = match draft.role.is_field() {
            true => draft.text.as_ref().or(draft.name.as_ref()),
            false => draft.name.as_ref().or(draft.text.as_ref()),
        };
        let Some(own) = own else {
            stack.extend(draft.children.iter().rev());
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
