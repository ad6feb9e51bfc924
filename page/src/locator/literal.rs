//! Strings and regular expressions, as JavaScript writes them.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::step::{Matching, Text};
use crate::client::serde_json;

pub(super) const STRING: &str = r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`"#;
pub(super) const REGEX: &str = r"/(?:[^/\\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+/[gimsuy]*";

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

pub(super) fn unquote(text: &str) -> Option<String> {
    let between = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    match between('\'').or_else(|| between('`')) {
        Some(inside) => Some(inside.replace("\\'", "'")),
        None => serde_json::from_str(text).ok(),
    }
}

/// A string, which matches as a part, or a regular expression.
pub(super) fn parse(text: &str) -> Option<Text> {
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^{REGEX}$")));
    if WHOLE.is_match(text) {
        return Some(Text { wanted: text.to_owned(), matching: Matching::Regex });
    }
    unquote(text).map(Text::part)
}

pub(super) fn compile(written: &str) -> Option<Regex> {
    let (source, flags) = written.strip_prefix('/')?.rsplit_once('/')?;
    Regex::new(&format!("(?{}:{source})", flags.replace(['g', 'u', 'y'], ""))).ok()
}
