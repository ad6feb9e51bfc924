//! Says which element is meant.

mod calls;
mod display;
pub(crate) mod generate;
mod literal;
mod parse;
pub(crate) mod resolve;
mod step;

use std::fmt;

use self::step::{By, Step, Text};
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
/// `text=`, `label=`, `placeholder=`, `data-testid=`, `id=`, `nth=`, an XPath, one of Playwright's
/// calls (`getByRole('button', { name: 'Pay' })`), or else a CSS selector. A text in quotes is
/// exact unless an `i` follows, one in slashes is a regular expression, and ` >> ` chains steps.
#[derive(Debug, Clone, PartialEq)]
pub struct Locator(Vec<Step>);

impl Locator {
    fn query(by: By, wanted: impl Into<String>) -> Self {
        Self(vec![Step::Query(by, Text::part(wanted))])
    }

    /// Elements that a snapshot shows with this role, in any frame or shadow root.
    pub fn role(role: Role) -> Self {
        Self(vec![Step::role(role)])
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
            Some(Step::Role { name, is_named, .. }) => {
                name.wanted = wanted.into();
                *is_named = true;
            }
            _ => self.0.push(Step::Invalid("(a name)".to_owned(), "the name follows no role")),
        }
        self
    }

    /// Makes the last name or text match only as a whole and in its letter case.
    pub fn exact(mut self) -> Self {
        for step in self.0.iter_mut().rev() {
            if let Step::Role { name: text, .. } | Step::Query(_, text) = step {
                *text = text.clone().exact_if(true);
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

    /// Keeps the matches that show this text somewhere inside.
    pub fn has_text(mut self, text: impl Into<String>) -> Self {
        self.0.push(Step::Query(By::HasText, Text::part(text)));
        self
    }

    /// Keeps the matches that hold a match of `inner`.
    ///
    /// ```
    /// use axref_page::{Locator, Role};
    ///
    /// let unpaid = Locator::role(Role::Row).has(Locator::role(Role::Button).name("Pay")).last();
    /// assert_eq!(Locator::from(&unpaid.to_string()), unpaid);
    /// ```
    pub fn has(mut self, inner: impl Into<Self>) -> Self {
        self.0.push(Step::Has(inner.into().0));
        self
    }

    /// Whether it names one element for good, and so cannot match another when it is tried again.
    pub(crate) fn has_ref(&self) -> bool {
        self.0.iter().any(Step::has_ref)
    }

    /// Picks the first of the matches.
    pub fn first(self) -> Self {
        self.nth(0)
    }

    /// Picks the last of the matches.
    pub fn last(mut self) -> Self {
        self.0.push(Step::FromEnd(1));
        self
    }

    /// Picks one of the matches, counting from 0.
    pub fn nth(mut self, index: usize) -> Self {
        self.0.push(Step::Nth(index));
        self
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&display::chain(&self.0))
    }
}

impl From<&str> for Locator {
    fn from(text: &str) -> Self {
        Self(calls::steps(text).unwrap_or_else(|| parse::steps(text)))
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
            (r#"text="5\" >> 4"i"#, Locator::text(r#"5" >> 4"#)),
            (r#"css="id=a""#, Locator::css("id=a")),
            (r#"label="Email""#, Locator::label("Email").exact()),
            (r#"a[href="x"] > b"#, Locator::css(r#"a[href="x"] > b"#)),
        ] {
            assert_eq!(Locator::from(text), expected);
            assert_eq!(Locator::from(&expected.to_string()), expected);
        }
    }

    /// A recording stores a locator as its text, so that must mean the same element again.
    #[test]
    fn fuzz_selectors() {
        let samples = [
            r#"#till >> Button "Pay \"now\"" >> nth=-1"#,
            r#"role=tab[name='a' s][level=2][selected] >> has="td >> text=\"x\"""#,
            r#"css=a[href="x"] > b >> xpath=(//a)[2] >> @f1e2"#,
            r"text=/^a\/[b/]$/i >> label=Don't >> data-testid=x >> role=row[name=/a/]",
            "page.getByRole('row', { name: `Ann` }).filter({ hasText: 'x' }).locator('a').nth(1);",
        ];
        axref_fuzz::text(&samples, |text| {
            let locator = Locator::from(text);
            let shown = locator.to_string();
            assert!(!shown.contains(char::is_control), "{shown:?}");
            let described = format!("{locator:?}");
            if described.contains("Invalid(") {
                return false;
            }
            let again = Locator::from(&shown);
            assert_eq!((again.to_string(), again.0.len()), (shown, locator.0.len()));
            // A regular expression may come back with other escapes for the same characters.
            if !described.contains("matching: Regex") {
                assert_eq!(again, locator);
            }
            true
        });
    }

    #[test]
    fn playwrights_forms_have_one_of_ours() {
        for (theirs, ours) in [
            (
                "page.getByRole('button', { name: 'It\\'s (ok)', exact: true });",
                r#"button "It's (ok)""#,
            ),
            (
                "getByRole(\"tab\", {name: /a\\/b/i, selected: true})",
                r"role=tab[name=/a\/b/i][selected=true]",
            ),
            ("locator('li', { hasText: 'Ann' }).last()", "li >> has-text=Ann >> nth=-1"),
            ("getByText(/^\\d+$/).nth(2)", r"text=/^\d+$/ >> nth=2"),
            ("frameLocator('#pay').getByLabel(`Card`)", "#pay >> label=Card"),
            ("(//a)[2]", "xpath=(//a)[2]"),
        ] {
            assert_eq!(Locator::from(theirs).to_string(), ours);
            assert_eq!(Locator::from(theirs), Locator::from(ours));
        }
        for unknown in ["getByRole('button', { foo: 1 })", "locator('a').click()", "getByText(x"] {
            assert!(matches!(Locator::from(unknown).0[..], [Step::Invalid(..)]), "{unknown}");
        }
    }
}
