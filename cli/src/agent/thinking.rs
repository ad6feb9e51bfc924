//! Strips a model's reasoning from its reply.

use std::sync::LazyLock;

use regex_lite::Regex;

/// A thought that a chat template began has no opening tag, and one that was cut off no closing one.
pub(super) fn without_thoughts(text: &str) -> String {
    static TAG: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new("(?i)</?(think|thinking|thought)>").ok());
    let mut said = String::new();
    let mut is_thinking = false;
    let mut start = 0;
    for tag in TAG.iter().flat_map(|pattern| pattern.find_iter(text)) {
        let opens = !tag.as_str().starts_with("</");
        match (is_thinking, opens) {
            (false, true) => said += &text[start..tag.start()],
            // A sentence speaks of the tag.
            (false, false)
                if text[..tag.start()].ends_with(' ') && text[tag.end()..].starts_with(' ') =>
            {
                continue;
            }
            (false, false) => said.clear(),
            (true, _) => {}
        }
        is_thinking = opens;
        start = tag.end();
    }
    if !is_thinking {
        said += &text[start..];
    }
    said.trim().to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_is_said_is_left() {
        for (text, said) in [
            ("<think>5?</think>\nIt is 4", "It is 4"),
            ("5?</think>4", "4"),
            ("<THINK>It is 5", ""),
            ("a<think>b</think>c<think>d<think>e</think>f", "acf"),
            ("End with </think> there", "End with </think> there"),
        ] {
            assert_eq!(super::without_thoughts(text), said);
        }
    }
}
