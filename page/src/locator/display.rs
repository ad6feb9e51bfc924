//! A step as text, which reads back as the same step.

use std::fmt;

use super::step::{By, Filter, Matching, PREFIXES, Step, Text};
use super::{calls, parse};
use crate::snapshot::quote;

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ref(reference) => write!(f, "{reference}"),
            Self::Element(_) => f.write_str("the element"),
            Self::Invalid(text, _) => f.write_str(&printable(text)),
            Self::Has(inner) => write!(f, "has={}", quote(&chain(inner))),
            Self::Nth(index) => write!(f, "nth={index}"),
            Self::FromEnd(back) => write!(f, "nth=-{back}"),
            Self::Role { role, name, is_named: true, filters }
                if name.matching == Matching::Exact && filters.is_empty() =>
            {
                write!(f, "{role} {}", quote(&name.wanted))
            }
            Self::Role { role, name, is_named, filters } => {
                write!(f, "role={role}")?;
                match name.matching {
                    _ if !is_named => {}
                    Matching::Part => write!(f, "[name={}]", quote(&name.wanted))?,
                    Matching::Exact => write!(f, "[name={}s]", quote(&name.wanted))?,
                    Matching::Regex => write!(f, "[name={}]", escape_regex(&name.wanted))?,
                }
                filters.iter().try_for_each(|filter| match filter {
                    Filter::State(name, _, is_on) => write!(f, "[{name}={is_on}]"),
                    Filter::Level(level) => write!(f, "[level={level}]"),
                })
            }
            Self::Query(by, Text { wanted, matching }) => {
                let named = PREFIXES.iter().find(|(_, other)| other == by);
                let prefix = named.map_or("", |(name, _)| name);
                let bare =
                    if *by == By::Css { wanted.clone() } else { format!("{prefix}={wanted}") };
                match matching {
                    _ if reads_as(&bare, self) => f.write_str(&bare),
                    Matching::Regex => write!(f, "{prefix}={}", escape_regex(wanted)),
                    Matching::Part if !by.is_selector() => write!(f, "{prefix}={}i", quote(wanted)),
                    _ => write!(f, "{prefix}={}", quote(wanted)),
                }
            }
        }
    }
}

/// Whether a text means this step, also before another one that has quotes.
fn reads_as(text: &str, step: &Step) -> bool {
    let chained = parse::steps(&format!(r#"{text} >> "next""#));
    !text.contains(char::is_control)
        && calls::steps(text).is_none()
        && matches!(&chained[..], [first, _] if first == step)
}

/// The same expression, without the characters that would start a string or end the step.
fn escape_regex(written: &str) -> String {
    let mut escaped = String::new();
    let mut follows_backslash = false;
    for (at, character) in written.char_indices() {
        if character == '"' || character.is_control() || written[at..].starts_with(" >>") {
            let backslash = if follows_backslash { "" } else { r"\" };
            escaped += &format!("{backslash}x{:02x}", u32::from(character));
        } else {
            escaped.push(character);
        }
        follows_backslash = character == '\\' && !follows_backslash;
    }
    escaped
}

pub(super) fn chain(steps: &[Step]) -> String {
    Vec::from_iter(steps.iter().map(Step::to_string)).join(" >> ")
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
