//! Reads refs from a snapshot's text, as a model does.

use std::sync::LazyLock;

use regex::Regex;

static NODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^( *)- '?[\w/-]*(?: "(?:[^"\\]|\\.)*")?(?:(?: \[[^]]*])*? \[ref=(\w+)])?"#)
        .unwrap()
});

/// The ref on the first line that matches, or on its nearest ancestor that has one.
pub fn look_for_ref(snapshot: &str, pattern: &str) -> Option<String> {
    let (wanted, mut ancestors) = (Regex::new(pattern).unwrap(), Vec::<(usize, String)>::new());
    for (line, found) in snapshot.lines().filter_map(|line| Some((line, NODE.captures(line)?))) {
        ancestors.retain(|(depth, _)| *depth < found[1].len());
        ancestors
            .extend(found.get(2).map(|reference| (found[1].len(), reference.as_str().to_owned())));
        if let Some((_, reference)) = ancestors.last().filter(|_| wanted.is_match(line)) {
            return Some(reference.clone());
        }
    }
    None
}

/// Like [`look_for_ref`], for a line that must be there.
pub fn find_ref(snapshot: &str, pattern: &str) -> String {
    look_for_ref(snapshot, pattern)
        .unwrap_or_else(|| panic!("no line with a ref matches {pattern} in:\n{snapshot}"))
}
