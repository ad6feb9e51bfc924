//! Patterns for addresses.

use regex_lite::Regex;

use crate::snapshot::quote;
use crate::{Error, Result};

const ANY_FOLDERS: &str = "(?:.*/)?";
/// A backslash makes these plain.
const SPECIAL: &str = r"\*{},?";

/// [`Route`](crate::Route) describes the syntax.
pub(crate) struct Glob(Regex);

impl Glob {
    pub(crate) fn new(pattern: &str) -> Result<Self> {
        let mut regex = String::from("^");
        let mut open_braces = 0;
        let mut characters = pattern.trim().chars().peekable();
        while let Some(character) = characters.next() {
            open_braces += i32::from(character == '{') - i32::from(character == '}');
            match character {
                '\\' if characters.peek().is_some_and(|next| SPECIAL.contains(*next)) => {
                    regex.push_str(&regex_lite::escape(&String::from_iter(characters.next())));
                }
                '*' if characters.next_if_eq(&'*').is_some() => {
                    let follows_slash = regex.ends_with('/') || regex.ends_with(ANY_FOLDERS);
                    let is_folders = follows_slash && characters.next_if_eq(&'/').is_some();
                    regex.push_str(if is_folders { ANY_FOLDERS } else { ".*" });
                }
                '*' => regex.push_str("[^/]*"),
                '{' => regex.push_str("(?:"),
                '}' => regex.push(')'),
                ',' if open_braces > 0 => regex.push('|'),
                other => regex.push_str(&regex_lite::escape(&other.to_string())),
            }
        }
        Regex::new(&(regex + "$")).map(Self).map_err(|_| {
            Error::invalid(format!("{} is not a valid pattern; check its braces", quote(pattern)))
        })
    }

    pub(crate) fn matches(&self, url: &str) -> bool {
        self.0.is_match(url)
    }
}

#[cfg(test)]
mod tests {
    use super::{Glob, SPECIAL};

    #[test]
    fn fuzz_globs() {
        let samples = ["**/api/**/*.{png,jp{e,}g}", r"https://a.test/find?q=\{1\}*", "(a|b)+[c]$"];
        axref_fuzz::text(&samples, |pattern| {
            let text = pattern.trim();
            let escape = |c| SPECIAL.contains(c).then_some('\\').into_iter().chain([c]);
            let literal = Glob::new(&String::from_iter(text.chars().flat_map(escape))).unwrap();
            assert!(literal.matches(text));
            assert!(!literal.matches(&format!("{text}x")));
            if !text.contains(['{', '}', '\\']) {
                assert!(Glob::new(text).unwrap().matches(&text.replace('*', "")));
            }
            Glob::new(pattern).is_ok()
        });
    }

    #[test]
    fn patterns_match_addresses() {
        for (pattern, url, expected) in [
            ("**/api/user", "https://a.test/v1/api/user", true),
            ("**/*.{png,jpg}", "https://a.test/x/y.jpg", true),
            ("https://a.test/*", "https://a.test/x/y", false),
            ("https://a.test/**", "https://a.test/x/y", true),
            ("**/find?q=*", "https://a.test/find?q=1", true),
            ("**/find?q=*", "https://a.test/findxq=1", false),
            ("**stock**", "https://a.test/missing/stock?x=/1", true),
            ("https://a.test/**/user", "https://a.test/user", true),
            ("https://a.test/**/user", "https://a.test/v1/x/user", true),
            ("https://a.test/**/user", "https://a.test/superuser", false),
            ("**/api/**/**/*.json", "https://a.test/api/a.json", true),
            ("**", "https://a.test/", true),
            (r"**?x=\{1\}", "https://a.test/?x={1}", true),
            (r"**/a\*", "https://a.test/ab", false),
            (r"**\?q=a\b", r"https://a.test/?q=a\b", true),
        ] {
            assert_eq!(Glob::new(pattern).unwrap().matches(url), expected, "{pattern} on {url}");
        }
    }
}
