//! A step as text, which reads back as the same step.

use std::fmt;

use super::step::{By, Filter, Matching, PREFIXES, Step, Text};
use crate::client::Value;
use crate::snapshot::quote;

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ref(reference) => write!(f, "{reference}"),
            Self::Element(_) => f.write_str("the element"),
            Self::Invalid(text, _) => f.write_str(&printable(text)),
            Self::Has(inner) => write!(f, "has={}", Value::from(chain(inner))),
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
                    Matching::Regex => write!(f, "[name={}]", printable(&name.wanted))?,
                }
                filters.iter().try_for_each(|filter| match filter {
                    Filter::State(name, _, is_on) => write!(f, "[{name}={is_on}]"),
                    Filter::Level(level) => write!(f, "[level={level}]"),
                })
            }
            Self::Query(by, Text { wanted, matching }) => {
                let named = PREFIXES.iter().find(|(_, other)| other == by);
                let prefix = named.map_or("", |(name, _)| name);
                if *matching == Matching::Exact || wanted.contains(char::is_control) {
                    write!(f, "{prefix}={}", Value::from(&**wanted))
                } else if *by == By::Css {
                    f.write_str(wanted)
                } else {
                    write!(f, "{prefix}={wanted}")
                }
            }
        }
    }
}

pub(super) fn chain(steps: &[Step]) -> String {
    Vec::from_iter(steps.iter().map(Step::to_string)).join(" >> ")
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
