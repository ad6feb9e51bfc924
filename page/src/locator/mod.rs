//! Says which element is meant.

mod parse;
pub(crate) mod resolve;

use crate::snapshot::Node;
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
pub struct Locator(Vec<Step>);

#[derive(Debug, Clone, PartialEq)]
enum Step {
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
enum By {
    Css,
    Text,
    Label,
    Placeholder,
    TestId,
}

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
