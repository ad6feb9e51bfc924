//! Drops what costs tokens and says nothing: repeated text, and wrappers without meaning.

use super::pending_node::{PendingNode, after_character};
use crate::ax::Kind;
use crate::model::Id;
use crate::model::escape::normalize;
use crate::model::line::Seam;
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
    // What lies before a node's first word lies before the node.
    if let Some(&first) = children.first() {
        let seam = std::mem::take(&mut nodes[first].seam);
        nodes[index].seam = nodes[index].seam.max(seam);
    }
    nodes[index].is_glued |= children.iter().any(|child| nodes[*child].is_glued);
    nodes[index].has_marks = children.iter().any(|child| nodes[*child].has_marks);
    drop_label_text(nodes, &mut children);
    if let [only] = children[..]
        && is_plain(&nodes[only], Role::Paragraph)
    {
        children = unwrap(nodes, only);
    }
    if let [only] = children[..]
        && is_inside_of_control(&nodes[index], &nodes[only])
    {
        let hint = nodes[only].hint.take().filter(|_| nodes[index].name.is_none());
        nodes[index].hint = nodes[index].hint.take().or(hint);
        nodes[only].states = nodes[only].states.without(State::Clickable);
        children = unwrap(nodes, only);
    }
    let is_button =
        matches!(nodes[index].role, Role::Button | Role::Link | Role::Menuitem | Role::Tab)
            || (nodes[index].states.has(State::Clickable) && children.len() == 1);
    for child in children.iter().filter(|_| is_button) {
        nodes[*child].is_button_face = matches!(nodes[*child].role, Role::Img | Role::Generic);
    }
    drop_repeats(nodes, index, &mut children);
    if let [only] = children[..]
        && is_one_control(&nodes[index], &nodes[only])
    {
        return siblings.push(merge(nodes, index, only));
    }
    if is_needless(nodes, index, &children) {
        let is_layout_row = nodes[index].kind == Kind::Layout(Role::Row);
        if let Some(&first) = children.first() {
            let is_block = nodes[index].role != Role::Generic;
            nodes[first].seam = if is_block { Seam::Break } else { nodes[index].seam };
        }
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
        [only]
            if nodes[only].role == Role::Text
                && nodes[index].text.is_none()
                && can_take_look(&nodes[index], &nodes[only]) =>
        {
            let look = nodes[only].states.look();
            nodes[index].states.add(look);
            nodes[index].text = nodes[only].text.clone();
            take_markup(nodes, index, only);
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

fn has_look(pending: &PendingNode) -> bool {
    pending.states.look() != States::default()
}

/// Whether what holds for a text can be said of the node around it. A control may be seen though its
/// text is not.
fn can_take_look(outer: &PendingNode, text: &PendingNode) -> bool {
    let is_all = outer.name.is_none() || outer.name == text.text;
    !has_look(text) || (is_all && !(text.states.has(State::Unseen) && outer.is_actionable()))
}

/// For a node that takes over the text of its only child.
fn take_markup(nodes: &mut [PendingNode], index: usize, child: usize) {
    let is_code = nodes[child].states.has(States::CODE_BLOCK);
    nodes[index].states.add_if(is_code, States::CODE_BLOCK);
    if nodes[index].markup.is_none() {
        nodes[index].markup = nodes[child].markup.take();
    }
}

/// Whether a node and its only child are one thing to click, or one hidden region.
fn is_one_control(outer: &PendingNode, inner: &PendingNode) -> bool {
    let adds_only = |own: State| {
        outer.states.has(own) && outer.states.public().all(|it| it == own || inner.states.has(it))
    };
    let names_agree = outer.name.is_none() || inner.name.is_none() || outer.name == inner.name;
    let is_clickable = inner.role.is_control()
        || (inner.role == Role::Generic && inner.states.has(State::Clickable));
    match outer.role {
        Role::Generic if adds_only(State::AriaHidden) => {
            outer.name.is_none() && inner.role != Role::Text
        }
        Role::Generic => {
            let only_listens =
                inner.role.is_container() && outer.name.is_none() && outer.label().is_none();
            adds_only(State::Clickable) && ((is_clickable && names_agree) || only_listens)
        }
        Role::Button | Role::Link => outer.role == inner.role && names_agree,
        _ => false,
    }
}

/// Whether a control's only child is just the part of it that listens.
fn is_inside_of_control(outer: &PendingNode, inner: &PendingNode) -> bool {
    outer.role.is_control()
        && !outer.role.is_cell()
        && inner.role == Role::Generic
        && inner.name.is_none()
        && inner.states.public().eq([State::Clickable])
}

/// Keeps one of the two, with what the other adds, and returns it.
fn merge(nodes: &mut [PendingNode], outer: usize, inner: usize) -> usize {
    let wrapper = (*nodes[outer]).clone();
    let kept = &mut nodes[inner];
    kept.seam = wrapper.seam;
    if kept.name.is_none() && kept.text.is_none() {
        kept.name = wrapper.name;
    }
    kept.hint = kept
        .hint
        .take()
        .or(wrapper.hint)
        .filter(|_| kept.name.is_none() || kept.kind == Kind::Picker);
    kept.details = kept.details.take().or(wrapper.details);
    for state in wrapper.states.public().filter(|state| *state != State::Clickable) {
        kept.states.add(state);
    }
    inner
}

/// Has a `<select>`'s options say what it holds. Chrome calls no disabled option selected, and is
/// slow to learn whether the select is disabled. `disabled` are the options that are so themselves.
pub(super) fn settle_select(select_and_contents: &mut [PendingNode], disabled: Option<&[Id]>) {
    let [select, contents @ ..] = select_and_contents else { return };
    let mut options: Vec<_> = contents.iter_mut().filter(|one| one.role == Role::Option).collect();
    for option in &mut options {
        let is_disabled = select.states.has(State::Disabled)
            || disabled.map_or(option.states.has(State::Disabled), |all| all.contains(&option.dom));
        option.states = option.states.without(State::Disabled);
        option.states.add_if(is_disabled, State::Disabled);
    }
    if select.role != Role::Combobox {
        return;
    }
    select.states.add(States::SELECT);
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
        text.role == Role::Text
            && !text.states.has(State::Struck)
            && (names(text, at.checked_sub(1)) || names(text, Some(at + 1)))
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
        && (pending.hint.is_none() || !role.is_cell())
        && !pending.is_picture
        && pending.details().row_index.is_none()
}

/// What stands in the place of a node that is dropped.
fn unwrap(nodes: &mut [PendingNode], index: usize) -> Vec<usize> {
    if let Some(&first) = nodes[index].children.first() {
        nodes[first].seam = nodes[index].seam.max(Seam::Space);
    }
    let pending = &mut nodes[index];
    pending.seam = pending.seam.max(Seam::Space);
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
    let is_empty = children.is_empty() && pending.states.public().eq([State::Unseen]);
    if is_empty && pending.name.is_none() && pending.text.is_none() && !pending.is_actionable() {
        return !role.is_cell();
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
    let is_rich = nodes[index].states.has(States::RICH_TEXT);
    if nodes[index].text.is_some() && (nodes[index].role.is_field() || is_rich) {
        if children.iter().all(|child| is_prose(nodes, *child)) {
            children.clear();
        }
        return nodes[index].states.add_if(is_rich && !children.is_empty(), States::HIDE_VALUE);
    }
    let Some(name) = nodes[index].name.clone() else { return };
    let role = nodes[index].role;
    let fits = name.len() <= MAX_REPEATED_NAME_BYTES;
    let spelt = spell_out(nodes, children, &name);
    let title = || nodes[*children.first()?].text.as_deref().map(str::to_owned);
    if let Some(drawn) = spelt.clone().or_else(title) {
        nodes[index].respace_name(&drawn);
    }
    let is_prose = |child: &usize| is_prose(nodes, *child);
    let keeps_lines = |child: &usize| {
        role.is_cell() && nodes[*child].text.as_deref().is_some_and(|text| text.contains('\n'))
    };
    let is_marked =
        |child: &usize| has_look(&nodes[*child]) || nodes[*child].role == Role::Deletion;
    if spelt.is_some() && children.iter().any(is_marked) {
        match children[..] {
            [only]
                if nodes[only].role == Role::Text && can_take_look(&nodes[index], &nodes[only]) =>
            {
                let look = nodes[only].states.look();
                nodes[index].states.add(look);
                children.clear();
            }
            _ => {
                nodes[index].states.add_if(!role.is_control() || role.is_cell(), States::HIDE_NAME)
            }
        }
    } else if spelt.is_none() {
        // A legend, caption or title that gave its container the name.
        let is_title = |child: &PendingNode| {
            // A name that comes from the DOM has had no `text-transform`.
            let title = nodes[index].name.as_deref().map(str::to_lowercase);
            matches!(child.role, Role::Text | Role::Caption)
                && child.text.as_deref().map(str::to_lowercase) == title
        };
        if fits && children.first().is_some_and(|first| is_title(&nodes[*first])) {
            children.remove(0);
        }
    } else if fits && children.iter().all(is_prose) && !children.iter().any(keeps_lines) {
        if let [only] = children[..]
            && nodes[only].text == nodes[index].name
        {
            take_markup(nodes, index, only);
        }
        children.clear();
    } else if fits && (role == Role::Heading || (role.is_control() && !role.is_cell())) {
        let is_picture =
            |child: &usize| nodes[*child].role == Role::Img && !nodes[*child].is_actionable();
        children.retain(|child| !is_prose(child) && !is_picture(child));
    } else if !role.is_control() || role.is_cell() {
        nodes[index].states.add(States::HIDE_NAME);
    }
}

fn is_prose(nodes: &[PendingNode], index: usize) -> bool {
    let pending = &nodes[index];
    pending.children.is_empty()
        && (pending.role == Role::Text || is_plain(pending, Role::Paragraph))
}

/// The text of the nodes as it is drawn, if it makes up `name`, white space aside.
fn spell_out(nodes: &[PendingNode], top: &[usize], name: &str) -> Option<String> {
    let mut rest = name;
    let mut drawn = String::with_capacity(name.len());
    let mut stack: Vec<usize> = top.iter().rev().copied().collect();
    while let Some(index) = stack.pop() {
        let pending = &nodes[index];
        let is_apart = !matches!(pending.role, Role::Text | Role::Link);
        if (pending.seam != Seam::None || (is_apart && pending.name.is_some())) && !drawn.is_empty()
        {
            drawn.push(' ');
        }
        let own = if pending.role.is_field() {
            pending.text.as_ref().or(pending.name.as_ref())
        } else {
            pending.name.as_ref().or(pending.text.as_ref())
        };
        let Some(own) = own else {
            stack.extend(pending.children.iter().rev());
            continue;
        };
        for character in own.chars().filter(|character| !character.is_whitespace()) {
            rest = after_character(rest, character, pending.has_marks)?;
        }
        drawn.push_str(own);
    }
    rest.is_empty().then_some(drawn)
}
