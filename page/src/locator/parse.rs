//! A locator from its text.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::literal::{self, REGEX, STRING, pattern};
use super::step::{By, Filter, PREFIXES, Step, Text};
use crate::client::serde_json;

const ROLE_FORM: &str =
    r#"role= takes an ARIA role, with [name="…"], [level=2] or a state such as [checked]"#;

/// Steps that ` >> ` chains.
pub(super) fn steps(text: &str) -> Vec<Step> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(?:[^"\\]|\\.)*"| >> "#));
    let mut steps = Vec::new();
    let mut start = 0;
    for arrow in TOKEN.find_iter(text).filter(|token| token.as_str() == " >> ") {
        steps.push(step(text[start..arrow.start()].trim()));
        start = arrow.end();
    }
    steps.push(step(text[start..].trim()));
    steps
}

fn step(text: &str) -> Step {
    let is_xpath = text.trim_start_matches('(').starts_with('/')
        || text.starts_with("..")
        || text.starts_with("./");
    let selector = || Step::Query(if is_xpath { By::Xpath } else { By::Css }, Text::part(text));
    let reference = || text.parse().ok().map(Step::Ref);
    prefixed(text).or_else(reference).or_else(|| snapshot_line(text)).unwrap_or_else(selector)
}

fn prefixed(text: &str) -> Option<Step> {
    let (prefix, value) = text.split_once('=')?;
    let prefix = prefix.trim().to_ascii_lowercase();
    let value = value.trim();
    let invalid = |why| Step::Invalid(text.to_owned(), why);
    if prefix == "role" {
        return Some(role(value).unwrap_or_else(|| invalid(ROLE_FORM)));
    }
    if prefix == "has" {
        let inner =
            serde_json::from_str::<String>(value).ok().map(|inner| Step::Has(steps(&inner)));
        return Some(inner.unwrap_or_else(|| invalid("has= takes a locator in double quotes")));
    }
    if prefix == "nth" {
        return Some(
            nth(value).unwrap_or_else(|| invalid("nth= counts up from 0, or down from -1")),
        );
    }
    let (_, by) = PREFIXES.into_iter().find(|(name, _)| *name == prefix)?;
    let text = if by.is_selector() {
        literal::unquote(value).map(Text::part)
    } else {
        let quoted_part = value.strip_suffix('i').and_then(literal::unquote).map(Text::part);
        quoted_part.or_else(|| Some(literal::parse(value)?.exact_if(true)))
    };
    Some(Step::Query(by, text.unwrap_or(Text::part(value))))
}

pub(super) fn nth(index: &str) -> Option<Step> {
    match index.strip_prefix('-') {
        Some(back) => back.parse().ok().filter(|back| *back > 0).map(Step::FromEnd),
        None => index.parse().ok().map(Step::Nth),
    }
}

/// `button "Pay"`.
fn snapshot_line(text: &str) -> Option<Step> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?s)^(\w+) +(".*"|'.*')$"#));
    let found = LINE.captures(text)?;
    let name = Text::part(literal::unquote(&found[2])?).exact_if(true);
    Some(Step::Role { role: found[1].parse().ok()?, name, is_named: true, filters: Vec::new() })
}

/// `button[name="Pay"][pressed]`.
fn role(text: &str) -> Option<Step> {
    static BRACKET: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(r"(?s)^\[ *(\w+) *(?:= *({STRING}|{REGEX}|'.*?'|\w+) *([is]?))? *\]"))
    });
    let (role, mut rest) = text.split_at(text.find('[').unwrap_or(text.len()));
    let mut name = None;
    let mut filters = Vec::new();
    while !rest.is_empty() {
        let found = BRACKET.captures(rest)?;
        let value = found.get(2).map_or("true", |value| value.as_str());
        if &found[1] == "name" {
            let is_exact = found.get(3).is_some_and(|flag| flag.as_str() == "s");
            name = Some(literal::parse(value)?.exact_if(is_exact));
        } else {
            filters.push(Filter::parse(&found[1], value)?);
        }
        rest = &rest[found[0].len()..];
    }
    let is_named = name.is_some();
    Some(Step::Role {
        role: role.parse().ok()?,
        name: name.unwrap_or(Text::part("")),
        is_named,
        filters,
    })
}
