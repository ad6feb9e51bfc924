//! Changes to the headers of a request or a response.

use crate::cdp::fetch::HeaderEntry;
use crate::{Error, Result};

/// Each is a name with its value, or with `None` to remove it.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct HeaderChanges(Vec<(String, Option<String>)>);

impl HeaderChanges {
    /// It replaces an earlier one of that name, except for `Set-Cookie`.
    pub(crate) fn set(&mut self, name: &str, value: Option<&str>) {
        let name = name.trim();
        let adds = value.is_some() && name.eq_ignore_ascii_case("set-cookie");
        self.0.retain(|(earlier, _)| adds || !earlier.eq_ignore_ascii_case(name));
        self.0.push((name.to_owned(), value.map(|value| value.trim().to_owned())));
    }

    pub(crate) fn extend(&mut self, later: &Self) {
        later.0.iter().for_each(|(name, value)| self.set(name, value.as_deref()));
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(ours, _)| ours.eq_ignore_ascii_case(name))
    }

    /// Those that have a value.
    pub(crate) fn added(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(|(name, value)| Some((&**name, value.as_deref()?)))
    }

    pub(crate) fn over<'a>(
        &'a self,
        base: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Vec<HeaderEntry> {
        let kept = base.into_iter().filter(|(name, _)| !self.has(name));
        kept.chain(self.added()).map(|(name, value)| HeaderEntry::new(name, value)).collect()
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
        let is_sound = |(name, value): &(String, Option<String>)| {
            !name.is_empty()
                && name.chars().all(is_token)
                && !value.as_ref().is_some_and(|value| value.contains(char::is_control))
        };
        if self.0.iter().all(is_sound) {
            return Ok(());
        }
        Err(Error::invalid("a header holds a character that HTTP does not allow"))
    }
}
