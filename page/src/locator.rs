use std::fmt;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::client::{Value, serde_json};
use crate::snapshot::{Node, quote};
use crate::{Element, Ref, Role};

/// Says which element is meant. It is resolved afresh each time, and must match exactly one.
///
/// Text matches in any letter case and as a part, unless [`exact`](Self::exact). A [`Ref`], a
/// snapshot's node, an [`Element`] and a string all convert into a locator.
///
/// ```
/// use axref_page::{Locator, Role};
///
/// let pay = Locator::css("#checkout").then(Locator::role(Role::Button).name("Pay").exact());
/// assert_eq!(pay.to_string(), r#"#checkout >> button "Pay""#);
/// assert_eq!(Locator::from(pay.to_string().as_str()), pay);
/// ```
///
/// A string is a ref (`e12`), a role with its exact name (`button "Pay"`), `role=button[name="pay"]`,
/// `text=`, `label=`, `placeholder=`, `data-testid=`, `nth=`, or else a CSS selector. A text, label
/// or placeholder in quotes is exact, and ` >> ` chains steps.
#[derive(Debug, Clone, PartialEq)]
pub struct Locator(pub(crate) Vec<Step>);

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Step {
    Ref(Ref),
    Element(Element),
    Role {
        role: Role,
        name: Option<String>,
        exact: bool,
    },
    Query {
        by: By,
        wanted: String,
        exact: bool,
    },
    Nth(usize),
    /// As it was written, and why it cannot be used.
    Invalid(String, &'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum By {
    Css,
    Text,
    Label,
    Placeholder,
    TestId,
}

const PREFIXES: [(&str, By); 5] = [
    ("css", By::Css),
    ("text", By::Text),
    ("label", By::Label),
    ("placeholder", By::Placeholder),
    ("data-testid", By::TestId),
];

impl Locator {
    fn query(by: By, wanted: impl Into<String>) -> Self {
        Self(vec![Step::Query { by, wanted: wanted.into(), exact: false }])
    }

    /// Elements that a snapshot shows with this role, in any frame or shadow root.
    pub fn role(role: Role) -> Self {
        Self(vec![Step::Role { role, name: None, exact: false }])
    }

    /// Elements that match a CSS selector, also in open shadow roots.
    pub fn css(selector: impl Into<String>) -> Self {
        Self::query(By::Css, selector)
    }

    /// The innermost visible elements that hold this text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::query(By::Text, text)
    }

    /// Fields with this `<label>` or ARIA label.
    pub fn label(text: impl Into<String>) -> Self {
        Self::query(By::Label, text)
    }

    /// Fields with this placeholder.
    pub fn placeholder(text: impl Into<String>) -> Self {
        Self::query(By::Placeholder, text)
    }

    /// Elements with exactly this `data-testid`.
    pub fn test_id(id: impl Into<String>) -> Self {
        Self::query(By::TestId, id)
    }

    /// Narrows a [`role`](Self::role) to those with this name. After any other step, the locator
    /// fails when it is used.
    pub fn name(mut self, wanted: impl Into<String>) -> Self {
        match self.0.last_mut() {
            Some(Step::Role { name, .. }) => *name = Some(wanted.into()),
            _ => self.0.push(Step::Invalid("(a name)".to_owned(), "the name follows no role")),
        }
        self
    }

    /// Makes the last name or text match only as a whole and in its letter case.
    pub fn exact(mut self) -> Self {
        for step in self.0.iter_mut().rev() {
            if let Step::Role { exact, .. } | Step::Query { exact, .. } = step {
                *exact = true;
                break;
            }
        }
        self
    }

    /// Looks for `inner` inside the matches. Inside an `<iframe>` lies its document.
    pub fn then(mut self, inner: impl Into<Self>) -> Self {
        self.0.extend(inner.into().0);
        self
    }

    /// Picks one of the matches, counting from 0.
    pub fn nth(mut self, index: usize) -> Self {
        self.0.push(Step::Nth(index));
        self
    }
}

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
    let (prefix, value) = (prefix.trim().to_ascii_lowercase(), value.trim());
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
        let (mut steps, mut start) = (Vec::new(), 0);
        for arrow in TOKEN.find_iter(text).filter(|token| token.as_str() == " >> ") {
            steps.push(parse_step(text[start..arrow.start()].trim()));
            start = arrow.end();
        }
        steps.push(parse_step(text[start..].trim()));
        Self(steps)
    }
}

impl From<&String> for Locator {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<String> for Locator {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<Ref> for Locator {
    fn from(reference: Ref) -> Self {
        Self(vec![Step::Ref(reference)])
    }
}

impl From<&Ref> for Locator {
    fn from(reference: &Ref) -> Self {
        (*reference).into()
    }
}

impl From<Node<'_>> for Locator {
    fn from(node: Node<'_>) -> Self {
        node.reference().into()
    }
}

impl From<Element> for Locator {
    fn from(element: Element) -> Self {
        Self(vec![Step::Element(element)])
    }
}

impl From<&Element> for Locator {
    fn from(element: &Element) -> Self {
        element.clone().into()
    }
}

impl From<&Self> for Locator {
    fn from(locator: &Self) -> Self {
        locator.clone()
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
