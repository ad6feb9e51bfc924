//! The result of a script's check that an element can take an action.

use serde::Deserialize;

use crate::snapshot::quote;
use crate::{Error, ErrorKind, Locator, Result};

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Checked<T> {
    #[serde(rename_all = "camelCase")]
    Refused {
        refusal: String,
        detail: Option<String>,
        may_change: Option<bool>,
    },
    Passed(T),
}

impl<T> Checked<T> {
    /// A refusal that may change has a kind that is tried again.
    pub(super) fn of(self, target: &Locator) -> Result<T> {
        match self {
            Self::Passed(value) => Ok(value),
            Self::Refused { refusal, detail, may_change } => {
                let kind =
                    if may_change == Some(true) { ErrorKind::NotFound } else { ErrorKind::Refused };
                let detail = detail
                    .filter(|detail| !detail.is_empty())
                    .map(|detail| format!(" {}", quote(&detail)));
                Err(Error::new(kind, format!("{target} {refusal}{}", detail.unwrap_or_default())))
            }
        }
    }
}
