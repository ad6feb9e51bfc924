//! Values that a model may type by name, and never sees.

use std::path::Path;

use axref_page::internal::Redactor;

use crate::{Error, Result};

#[derive(Clone, Default)]
pub(crate) struct Secrets {
    by_name: Vec<(String, String)>,
    /// It also learns the passwords that are typed in any tab.
    redactor: Redactor,
}

impl Secrets {
    pub(crate) fn load(path: &Path) -> Result<Self> {
        let text =
            std::fs::read_to_string(path).map_err(|error| Error::of_file("read", path, error))?;
        let entries: Result<Vec<_>, _> =
            dotenvy::from_read_iter(text.trim_start_matches('\u{feff}').as_bytes()).collect();
        // The parser's own message quotes the line.
        let advice =
            "a line is not NAME=value; put a value with spaces, quotes or $ in single quotes";
        let mut entries = entries.map_err(|_| Error::of_file("read", path, advice))?;
        entries.retain(|(_, value)| !value.is_empty());
        let redactor = Redactor::default();
        for (name, value) in &entries {
            redactor.add_named(name, value);
        }
        Ok(Self { by_name: entries, redactor })
    }

    pub(crate) fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.iter().map(|(name, _)| &**name)
    }

    /// The secret that `text` names, or else the text itself.
    pub(crate) fn reveal<'a>(&'a self, text: &'a str) -> &'a str {
        let bare = text
            .trim()
            .trim_start_matches("<secret>")
            .trim_end_matches("</secret>")
            .trim_matches(['$', '{', '}']);
        self.by_name.iter().find(|(name, _)| name == bare).map_or(text, |(_, value)| value)
    }
}
