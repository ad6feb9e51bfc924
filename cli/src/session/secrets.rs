//! Values that a model may type by name, and never sees.

use std::collections::BTreeMap;

use axref_page::internal::Redactor;

use crate::config::Settings;
use crate::{Result, disk};

#[derive(Clone)]
pub(crate) struct Secrets {
    by_name: BTreeMap<String, String>,
    /// It also learns the passwords that any tab holds.
    redactor: Redactor,
}

impl Secrets {
    pub(super) fn new(settings: &Settings) -> Result<Self> {
        let mut by_name = settings.file_only.secrets.clone();
        if let Some(path) = &settings.tools.secrets {
            by_name.extend(dotenv_compat::parse(disk::read_text(path)?.as_bytes()));
        }
        by_name.retain(|_, value| !value.is_empty());
        let redactor = Redactor::with_parameters(settings.masked_parameters());
        for (name, value) in &by_name {
            redactor.add_named(name, value);
        }
        Ok(Self { by_name, redactor })
    }

    pub(crate) fn by_name(&self) -> &BTreeMap<String, String> {
        &self.by_name
    }

    pub(crate) fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    /// The secret that `text` names, or else the text itself.
    pub(crate) fn reveal<'a>(&'a self, text: &'a str) -> &'a str {
        let bare = text
            .trim()
            .trim_start_matches("<secret>")
            .trim_end_matches("</secret>")
            .trim_matches(['$', '{', '}']);
        self.by_name.get(bare).map_or(text, String::as_str)
    }
}
