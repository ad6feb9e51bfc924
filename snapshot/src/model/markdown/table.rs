//! A table in Markdown, which has no merged cells.

use super::escape::guard_start;
use super::inline::{one_line, push_space};
use crate::model::line::{Line, subtree_end};
use crate::{Role, State};

const MAX_COLUMN_SPAN: u32 = 50;

/// For each column, the text that reaches down from a row above, and for how many more rows.
#[derive(Default)]
struct Spans(Vec<(String, u32)>);

fn text_of(cell: &[Line]) -> String {
    match (one_line(cell), &cell[0].hint) {
        (text, _) if !text.is_empty() => text,
        _ if cell[0].states.has(State::Checked) => "[x]".to_owned(),
        (_, hint) => hint.as_ref().map(|hint| format!("({hint})")).unwrap_or_default(),
    }
}

impl Spans {
    /// A cell is repeated in each row that it spans, and a heading in each column.
    fn row<'a>(&mut self, mut cells: impl Iterator<Item = &'a [Line]>) -> Vec<String> {
        let mut row = Vec::new();
        loop {
            if let Some((text, rows @ 1..)) = self.0.get_mut(row.len()) {
                *rows -= 1;
                row.push(text.clone());
            } else if let Some(cell) = cells.next() {
                let (text, details) = (text_of(cell), cell[0].details());
                for column in 0..details.column_span.unwrap_or(1).clamp(1, MAX_COLUMN_SPAN) {
                    let repeats = column == 0 || cell[0].role == Role::Columnheader;
                    let text = if repeats { text.clone() } else { String::new() };
                    if let Some(rows) = details.row_span {
                        self.0.resize(self.0.len().max(row.len() + 1), Default::default());
                        self.0[row.len()] = (text.clone(), rows.saturating_sub(1));
                    }
                    row.push(text);
                }
            } else if self.0.iter().skip(row.len()).any(|(_, rows)| *rows > 0) {
                row.push(String::new());
            } else {
                return row;
            }
        }
    }
}

pub(super) fn table(subtree: &[Line]) -> String {
    let mut rows: Vec<Vec<String>> = Vec::new();
    let mut spans = Spans::default();
    let mut has_header = false;
    let mut caption =
        subtree[0].name.as_deref().map_or_else(String::new, |_| one_line(&subtree[..1]));
    let mut at = 1;
    while let Some(line) = subtree.get(at) {
        let end = subtree_end(subtree, at);
        if line.role == Role::Row {
            let cells = (at + 1..end).filter(|cell| subtree[*cell].depth == line.depth + 1);
            let mut row = spans.row(cells.map(|cell| &subtree[cell..subtree_end(subtree, cell)]));
            if row.is_empty() {
                row.push(one_line(&subtree[at..end]));
            }
            has_header |= rows.is_empty()
                && subtree[at..end].iter().any(|cell| cell.role == Role::Columnheader);
            rows.push(row);
        } else if subtree[at..end].iter().any(|inner| inner.role == Role::Row) {
            at += 1;
            continue;
        } else {
            push_space(&mut caption);
            caption += &one_line(&subtree[at..end]);
        }
        at = end;
    }
    // Markdown wants a header, as wide as the widest row.
    if !has_header {
        rows.insert(0, Vec::new());
    }
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    rows[0].resize(width, String::new());
    rows.insert(1, vec!["---".to_owned(); width]);
    let row_text = |row: &Vec<String>| {
        let cells: Vec<String> = row.iter().map(|cell| cell.replace('|', "\\|")).collect();
        format!("| {} |", cells.join(" | "))
    };
    let rows = rows.iter().map(row_text).collect::<Vec<_>>().join("\n");
    if caption.is_empty() { rows } else { format!("{}\n\n{rows}", guard_start(&caption)) }
}
