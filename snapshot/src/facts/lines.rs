//! Counts an editor's line breaks as they are drawn.
//!
//! Chrome's value has two for a paragraph's end and two for an empty line, so to write it back would add lines.

use crate::dom::table::DomNode;

/// For each line with text but the first, how many breaks come before it.
pub(super) fn breaks_in(editor: DomNode<'_>) -> Vec<usize> {
    let mut breaks = Vec::new();
    // `is_open` says that the line holds anything, and `has_text` that it holds more than white space.
    let (mut pending, mut is_open, mut has_text, mut last_block) = (0, false, false, None);
    for leaf in editor.descendants().filter(|it| it.tag() == "br" || !it.is_element()) {
        let Some(holder) = leaf.parent().filter(|it| it.style().is_visible) else { continue };
        let keeps = holder.style().keeps_white_space;
        if leaf.is_blank() && !keeps {
            continue;
        }
        let block = leaf.ancestors().find(|it| it.style().is_block());
        if std::mem::replace(&mut last_block, block) != block && is_open {
            (pending, is_open, has_text) = (pending + 1, false, false);
        }
        let text = if leaf.is_element() { "\n" } else { leaf.text() };
        for (at, piece) in text.split(|it| it == '\n' && (keeps || leaf.is_element())).enumerate() {
            if at > 0 {
                (pending, is_open, has_text) = (pending + 1, false, false);
            }
            is_open |= !piece.is_empty();
            if !piece.trim().is_empty() && !std::mem::replace(&mut has_text, true) {
                breaks.push(std::mem::take(&mut pending));
            }
        }
    }
    breaks.into_iter().skip(1).collect()
}

/// `None` unless the value has as many lines with text as were counted.
pub(crate) fn with_breaks(value: &str, breaks: &[usize]) -> Option<String> {
    let mut lines = value.split('\n').filter(|line| !line.trim().is_empty());
    let mut text = lines.next()?.to_owned();
    for count in breaks {
        text.extend([&"\n".repeat(*count), lines.next()?]);
    }
    lines.next().is_none().then_some(text)
}
