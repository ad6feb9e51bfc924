//! The Markdown form: headings, lists, tables, code and links, without refs.

mod escape;
mod inline;
mod table;

use std::borrow::Cow;

use escape::{fence_for, guard_start, push_block_code, push_text};
pub(crate) use inline::is_indivisible;
use inline::{
    flows, heading_text, is_data_table, own_text, push_atom, push_look, push_marked, push_space,
};

use table::table;

use super::line::{Line, Seam, subtree_end};
use super::state::States;
use crate::{Role, State};

/// Lists and quotes that lie deeper are indented no further.
const MAX_NESTING: usize = 12;

/// A list, an item or a quote that is being written.
struct Container {
    /// The depth of its line.
    depth: u32,
    kind: Nest,
}

#[derive(PartialEq)]
enum Nest {
    List,
    /// Whether any of it has been written.
    Quote(bool),
    /// Its marker, and whether that has been written.
    Item(String, bool),
}

#[derive(Default)]
struct Writer {
    out: String,
    containers: Vec<Container>,
    /// The paragraph or code block that is being gathered.
    block: String,
    is_code: bool,
    /// The depths of the open nodes that end a block when they close.
    blocks: Vec<u32>,
    /// Whether the last block written lay in a list.
    was_in_list: bool,
    owes_space: bool,
}

pub(crate) fn render(lines: &[Line], notes: &[String]) -> String {
    let lines = &*with_inherited_looks(lines);
    let mut writer = Writer::default();
    let mut at = 0;
    while at < lines.len() {
        at = writer.write(lines, at);
    }
    writer.end_block();
    for note in notes {
        let gap = if writer.out.is_empty() { "" } else { "\n" };
        writer.out.extend([gap, "<!-- ", note, " -->\n"]);
    }
    writer.out
}

/// Markdown cannot mark a block as struck out or unseen, so each text in it is marked.
fn with_inherited_looks(lines: &[Line]) -> Cow<'_, [Line]> {
    let mut marked = Cow::Borrowed(lines);
    for (at, line) in lines.iter().enumerate() {
        let mut look = line.states.look();
        look.add_if(line.role == Role::Deletion, State::Struck);
        if look != States::default() {
            marked.to_mut()[at..subtree_end(lines, at)]
                .iter_mut()
                .for_each(|it| it.states.add(look));
        }
    }
    marked
}

/// Splits off the `3.` with which Chrome starts an item of an ordered list.
fn split_number(text: &str) -> Option<(&str, &str)> {
    let (number, rest) = text.split_once(' ').unwrap_or((text, ""));
    let digits = number.strip_suffix('.')?;
    let is_number = (1..10).contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_digit());
    is_number.then_some((number, rest))
}

impl Writer {
    /// Writes the node at `at`, and returns the index of the next one to write.
    fn write(&mut self, lines: &[Line], at: usize) -> usize {
        let line = &lines[at];
        self.close_down_to(line.depth);
        let is_in_list = self.containers.last().is_some_and(|last| last.kind == Nest::List);
        let is_code = line.states.has(States::CODE_BLOCK);
        if is_in_list || line.role == Role::Listitem {
            self.open(line, Nest::Item("-".to_owned(), false));
        }
        if line.seam == Seam::Break || is_code != self.is_code || !(flows(line) || is_code) {
            self.end_block();
        }
        self.is_code = is_code;
        let whole = || &lines[at..subtree_end(lines, at)];
        if is_code {
            self.block.extend(line.markup.as_ref().map(|markup| &*markup.white_space));
            push_block_code(&mut self.block, own_text(lines, at));
            return at + 1;
        }
        if line.seam == Seam::Space || std::mem::take(&mut self.owes_space) {
            push_space(&mut self.block);
        }
        match line.role {
            Role::Heading => {
                let marks = "#".repeat(line.level.clamp(1, 6).into());
                self.emit(&format!("{marks} {}", heading_text(whole())));
            }
            _ if is_data_table(lines, at) => self.emit(&table(whole())),
            role if is_indivisible(line) => {
                self.owes_space = role != Role::Link;
                if self.owes_space {
                    push_space(&mut self.block);
                }
                push_atom(&mut self.block, whole());
            }
            _ => {
                self.write_own(lines, at);
                return at + 1;
            }
        }
        at + whole().len()
    }

    /// Writes a node whose children follow by themselves.
    fn write_own(&mut self, lines: &[Line], at: usize) {
        let line = &lines[at];
        match line.role {
            Role::List | Role::Menu | Role::Tablist | Role::Tree => self.open(line, Nest::List),
            Role::Blockquote => self.open(line, Nest::Quote(false)),
            Role::Separator => return self.emit("* * *"),
            _ if !flows(line) => self.blocks.push(line.depth),
            _ => {}
        }
        // An entry's name is all that is left of its text.
        let name = line.name.as_deref().filter(|_| line.role.is_control() && !line.role.is_cell());
        let text = line.text.as_deref().or(name).unwrap_or_else(|| own_text(lines, at));
        if text.contains('\n') {
            return self.write_lines(line, text);
        }
        let start = self.block.len();
        push_marked(&mut self.block, line, text);
        if let Some(Container { kind: Nest::Item(marker, false), .. }) = self.containers.last_mut()
            && let Some((number, rest)) = split_number(&self.block).filter(|_| start == 0)
        {
            *marker = number.to_owned();
            self.block = rest.to_owned();
        }
    }

    fn write_lines(&mut self, node: &Line, text: &str) {
        for (index, line) in text.lines().map(str::trim).enumerate() {
            if line.is_empty() {
                self.end_block();
            } else if index > 0 && !self.block.is_empty() {
                self.block.push_str("  \n");
            }
            push_look(&mut self.block, node, |out| push_text(out, line));
        }
    }

    fn open(&mut self, line: &Line, kind: Nest) {
        self.end_block();
        self.containers.push(Container { depth: line.depth, kind });
    }

    /// Ends all that does not hold a node at this depth.
    fn close_down_to(&mut self, depth: u32) {
        let open_blocks = self.blocks.partition_point(|open| *open < depth);
        let open_containers = self.containers.partition_point(|open| open.depth < depth);
        if open_blocks < self.blocks.len() || open_containers < self.containers.len() {
            self.end_block();
        }
        self.blocks.truncate(open_blocks);
        self.containers.truncate(open_containers);
        self.was_in_list &= self.containers.iter().any(|open| open.kind == Nest::List);
    }

    fn end_block(&mut self) {
        let block = std::mem::take(&mut self.block);
        if block.trim().is_empty() {
            return;
        }
        if self.is_code {
            let fence = fence_for(&block, 3);
            self.emit(&format!("{fence}\n{}\n{fence}", block.trim_start_matches('\n').trim_end()));
        } else {
            self.emit(&block.trim().lines().map(guard_start).collect::<Vec<_>>().join("\n"));
        }
    }

    /// Writes a finished block, inside the open containers.
    fn emit(&mut self, block: &str) {
        let starts_item = |open: &Container| matches!(open.kind, Nest::Item(_, false));
        let is_tight = self.was_in_list && self.containers.iter().any(starts_item);
        if !self.out.is_empty() && !is_tight {
            self.push_prefix(false);
            self.out.truncate(self.out.trim_end_matches(' ').len());
            self.out.push('\n');
        }
        for line in block.lines() {
            self.push_prefix(true);
            self.out.extend([line, "\n"]);
        }
        self.was_in_list = self.containers.iter().any(|open| open.kind == Nest::List);
    }

    fn push_prefix(&mut self, with_markers: bool) {
        for container in self.containers.iter_mut().take(MAX_NESTING * 2) {
            match &mut container.kind {
                Nest::List => {}
                Nest::Quote(false) if !with_markers => {}
                Nest::Quote(is_begun) => {
                    self.out.push_str("> ");
                    *is_begun = true;
                }
                Nest::Item(marker, is_written @ false) if with_markers => {
                    self.out.extend([marker, " "]);
                    *is_written = true;
                }
                Nest::Item(marker, _) => self.out.push_str(&" ".repeat(marker.len() + 1)),
            }
        }
    }
}
