//! A locator as text, both ways.

use std::fmt;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::{By, Locator, Step};
use crate::client::{Value, serde_json};
use crate::snapshot::quote;

const PREFIXES: [(&str, By); 5] = [
    ("css", By::Css),
    ("text", By::Text),
    ("label", By::Label),
    ("placeholder", By::Placeholder),
    ("data-testid", By::TestId),
];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

fn unquote(text: &str) -> Option<String> {
    let single = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    single.map(str::to_owned).or_else(|| serde_json::from_str(text).ok())
}

fn parse_step(text: &str) -> Step {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?s)^(\w+) +(".*"|'.*')$"#));
    static ROLE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?s)^(\w+)(?:\[name=(".*"|'.*') *([is]?)\])?$"#));
    let role = |found: regex_lite::Captures<'_>, exact: bool| {
        let name = match found.get(2) {
            Some(name) => Some(unquote(name.as_str())?),
            None => None,
        };
        let exact = exact || found.get(3).is_some_and(|flag| flag.as_str() == "s");
        Some(Step::Role { role: found[1].parse().ok()?, name, exact })
    };
    let (prefix, value) = text.split_once('=').unwrap_or_default();
    let prefix = prefix.trim().to_ascii_lowercase();
    let value = value.trim();
    let invalid = |why| Some(Step::Invalid(text.to_owned(), why));
    let parsed = match &*prefix {
        "role" => ROLE
            .captures(value)
            .and_then(|found| role(found, false))
            .or_else(|| invalid(r#"role= takes an ARIA role, and at most [name="…"]"#)),
        "nth" => value.parse().ok().map(Step::Nth).or_else(|| invalid("nth= counts up from 0")),
        _ => PREFIXES.iter().find(|(name, _)| *name == prefix).map(|(_, by)| {
            let quoted = unquote(value);
            Step::Query {
                by: *by,
                exact: quoted.is_some(),
                wanted: quoted.unwrap_or(value.to_owned()),
            }
        }),
    };
    let reference = || text.parse().ok().map(Step::Ref);
    let css = || Step::Query { by: By::Css, wanted: text.to_owned(), exact: false };
    parsed.or_else(reference).or_else(|| role(NAMED.captures(text)?, true)).unwrap_or_else(css)
}

impl From<&str> for Locator {
    fn from(text: &str) -> Self {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(?:[^"\\]|\\.)*"| >> "#));
        let mut steps = Vec::new();
        let mut start = 0;
        for arrow in TOKEN.find_iter(text).filter(|token| token.as_str() == " >> ") {
            steps.push(parse_step(text[start..arrow.start()].trim()));
            start = arrow.end();
        }
        steps.push(parse_step(text[start..].trim()));
        Self(steps)
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |step: &Step| match step {
            Step::Ref(reference) => reference.to_string(),
            Step::Element(_) => "the element".to_owned(),
            Step::Invalid(text, _) => text.escape_debug().to_string(),
            Step::Nth(index) => format!("nth={index}"),
            Step::Role { role, name: None, .. } => format!("role={role}"),
            Step::Role { role, name: Some(name), exact: true } => format!("{role} {}", quote(name)),
            Step::Role { role, name: Some(name), .. } => {
                format!("role={role}[name={}]", quote(name))
            }
            Step::Query { by, wanted, exact } => {
                let prefix =
                    PREFIXES.iter().find(|(_, other)| other == by).map_or("", |(name, _)| name);
                match by {
                    _ if *exact || wanted.contains(char::is_control) => {
                        format!("{prefix}={}", Value::from(&**wanted))
                    }
                    By::Css => wanted.clone(),
                    _ => format!("{prefix}={wanted}"),
                }
            }
        };
        f.write_str(&self.0.iter().map(show).collect::<Vec<_>>().join(" >> "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Ref, Role};

    #[test]
    fn reads_each_form() {
        let button = Locator::role(Role::Button);
        for (text, expected) in [
            (" @E12 ", Locator::from("e12".parse::<Ref>().unwrap())),
            ("[ref=f1e2]", Locator::from("f1e2".parse::<Ref>().unwrap())),
            (r#"Button "a >> b""#, button.clone().name("a >> b").exact()),
            ("role=button[name='Pay']", button.clone().name("Pay")),
            ("role=button >> nth=1", button.nth(1)),
            ("Text=Don't go", Locator::text("Don't go")),
            (r#"label="Email""#, Locator::label("Email").exact()),
            (r#"a[href="x"] > b"#, Locator::css(r#"a[href="x"] > b"#)),
        ] {
            assert_eq!(Locator::from(text), expected);
            assert_eq!(Locator::from(&expected.to_string()), expected);
        }
    }
}
