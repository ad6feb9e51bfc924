//! A locator from Playwright's calls, such as `getByRole('row').filter({ hasText: 'Ann' }).first()`.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::literal::{self, REGEX, STRING, pattern};
use super::parse;
use super::step::{By, Filter, Step, Text};

const KNOWN_CALLS: &str = "only getBy…(), locator(), frameLocator(), contentFrame(), first(), last(), nth() and filter({ hasText }) are understood, with literal arguments";

/// A call's first argument, and the members of its options, as they are written.
#[derive(Default)]
struct Arguments<'a> {
    first: Option<&'a str>,
    options: Vec<(&'a str, &'a str)>,
}

/// `None` for a text that is not written as calls.
pub(super) fn steps(text: &str) -> Option<Vec<Step>> {
    static START: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:(?:await +)?page\.)?(getBy\w+\(|locator\(|frameLocator\()"));
    let text = text.trim().trim_end_matches(';');
    let calls = &text[START.captures(text)?.get(1)?.start()..];
    Some(chain(calls).unwrap_or_else(|| vec![Step::Invalid(text.to_owned(), KNOWN_CALLS)]))
}

fn chain(text: &str) -> Option<Vec<Step>> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"(?s){STRING}|{REGEX}|-?\w+|[^\s.,]")));
    let mut tokens = TOKEN.find_iter(text).map(|token| token.as_str());
    let mut steps = Vec::new();
    while let Some(method) = tokens.next() {
        tokens.next().filter(|token| *token == "(")?;
        steps.extend(call(method, arguments(&mut tokens)?)?);
    }
    Some(steps)
}

/// Reads up to the closing parenthesis.
fn arguments<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Option<Arguments<'a>> {
    let mut given = Arguments::default();
    let mut is_in_options = false;
    loop {
        match tokens.next()? {
            ")" => return Some(given),
            "{" | "}" => is_in_options = !is_in_options,
            name if is_in_options => {
                tokens.next().filter(|token| *token == ":")?;
                given.options.push((name.trim_matches(['"', '\'']), tokens.next()?));
            }
            first if given.first.is_none() => given.first = Some(first),
            _ => return None,
        }
    }
}

fn call(method: &str, mut given: Arguments<'_>) -> Option<Vec<Step>> {
    let is_exact = given.take("exact") == Some("true");
    let text = |written: &str| Some(literal::parse(written)?.exact_if(is_exact));
    let first = given.first;
    let query = |by| Some(vec![Step::Query(by, text(first?)?)]);
    let mut steps = match method {
        "getByRole" => {
            let role = literal::unquote(first?)?.parse().ok()?;
            let name = given.take("name");
            let is_named = name.is_some();
            let name = name.map_or(Some(Text::part("")), text)?;
            let filters = given.options.drain(..).map(|(name, value)| Filter::parse(name, value));
            vec![Step::Role { role, name, is_named, filters: filters.collect::<Option<_>>()? }]
        }
        "getByText" => query(By::Text)?,
        "getByLabel" => query(By::Label)?,
        "getByPlaceholder" => query(By::Placeholder)?,
        "getByAltText" => query(By::Alt)?,
        "getByTitle" => query(By::Title)?,
        "getByTestId" => query(By::TestId)?,
        "locator" | "frameLocator" => parse::steps(&literal::unquote(first?)?),
        "first" => vec![Step::Nth(0)],
        "last" => vec![Step::FromEnd(1)],
        "nth" => vec![parse::nth(first?)?],
        "filter" | "contentFrame" => Vec::new(),
        _ => return None,
    };
    if let Some(wanted) = given.take("hasText") {
        steps.push(Step::Query(By::HasText, text(wanted)?));
    }
    steps.extend(given.take("visible").map(|on| Step::Query(By::Visible, Text::part(on))));
    // An option that was ignored could make it match another element.
    given.options.is_empty().then_some(steps)
}

impl<'a> Arguments<'a> {
    fn take(&mut self, wanted: &str) -> Option<&'a str> {
        let at = self.options.iter().position(|(name, _)| *name == wanted)?;
        Some(self.options.remove(at).1)
    }
}
