//! The text inside an element.

use std::borrow::Cow;

use super::table::DomNode;

pub(crate) fn collapse_space(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Icon fonts draw these, which mean nothing anywhere else.
pub(crate) fn is_glyph(character: char) -> bool {
    matches!(character, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}

pub(crate) fn has_words(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The first `limit` characters.
pub(crate) fn start_of(text: &str, limit: usize) -> &str {
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..end])
}

/// A text as this value of `text-transform` draws it.
pub(crate) fn transformed<'a>(text: &'a str, transform: &str) -> Cow<'a, str> {
    let capitalized = |word: &str| {
        let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
        first.to_uppercase() + rest
    };
    let ends_word = |it: char| !it.is_alphanumeric() && !matches!(it, '\'' | '’' | '_' | '.');
    match transform {
        "uppercase" => text.to_uppercase().into(),
        "lowercase" => text.to_lowercase().into(),
        "capitalize" => text.split_inclusive(ends_word).map(capitalized).collect(),
        _ => text.into(),
    }
}

enum Step<'a> {
    Node(DomNode<'a>),
    Gap,
}

impl<'a> DomNode<'a> {
    /// The pieces of all its text, drawn or not.
    pub(crate) fn texts(self) -> impl Iterator<Item = &'a str> {
        self.subtree().map(DomNode::text)
    }

    /// All its text, drawn or not, up to about `limit` bytes.
    pub(crate) fn whole_text(self, limit: usize) -> String {
        let mut whole = String::new();
        for text in self.texts() {
            whole.push_str(start_of(text, limit - whole.len()));
            if whole.len() >= limit {
                break;
            }
        }
        whole
    }

    pub(crate) fn holds_words(self) -> bool {
        self.texts().any(has_words)
    }

    pub(crate) fn holds_text(self) -> bool {
        self.texts().any(|text| text.contains(|one: char| !one.is_whitespace() && !is_glyph(one)))
    }

    /// The text that is drawn in it, or about its first `limit` bytes.
    pub(crate) fn visible_text(self, limit: usize) -> String {
        self.visible_text_with(limit, |_| None, |_| None)
    }

    /// `text_for` may give what stands for an element's contents. `around` may give what to write
    /// before a text and after it.
    pub(crate) fn visible_text_with(
        self,
        limit: usize,
        text_for: impl Fn(Self) -> Option<Cow<'a, str>>,
        around: impl Fn(Self) -> Option<[String; 2]>,
    ) -> String {
        let mut text = String::new();
        let mut add = |piece: &str| {
            for character in piece.chars().take(limit.saturating_mul(16)) {
                if !character.is_whitespace() {
                    text.push(character);
                } else if !text.is_empty() && !text.ends_with(' ') {
                    text.push(' ');
                }
            }
            text.len() < limit
        };
        let mut steps = vec![Step::Node(self)];
        while let Some(step) = steps.pop() {
            let Step::Node(node) = step else {
                add(" ");
                continue;
            };
            if node != self {
                steps.extend(node.next_sibling().map(Step::Node));
            }
            let mut has_room = true;
            if !node.is_element() {
                let [before, after] = around(node).unwrap_or_default();
                add(&before);
                let is_shown = node.parent().is_some_and(|parent| parent.style().is_visible);
                has_room = add(if is_shown { node.text() } else { "" }) && add(&after);
            } else if node.style().is_drawn {
                if !node.style().is_inline() || node.tag() == "br" {
                    add(" ");
                    steps.push(Step::Gap);
                }
                match Some(node).filter(|node| *node != self).and_then(&text_for) {
                    Some(given) => has_room = add(&given),
                    None if matches!(node.tag(), "select" | "textarea" | "title" | "desc") => {}
                    None => steps.extend(node.children().next().map(Step::Node)),
                }
            }
            if !has_room {
                break;
            }
        }
        text.truncate(text.trim_end().len());
        text
    }
}
