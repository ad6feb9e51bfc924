//! How large a document is, which decides how it can be read.

use std::time::Instant;

use serde::Deserialize;

use super::script::SNAPSHOT_SCRIPT;

/// The first read needs this before any script is installed. It errs towards a long text, which
/// `js/long_text.js` defines.
pub(super) const FIRST_MEASURE: &str = r#"{
elements: document.getElementsByTagName("*").length,
mayHaveLongText: [...document.getElementsByTagName("textarea")].some((area) => area.textLength > 50000) ||
  document.documentElement?.textContent.length > 50000 && new XPathEvaluator().evaluate(
    "/descendant::text()[string-length() > 50000][not(parent::script or parent::style)]", document, null, 3).booleanValue }"#;

crate::entries! {
    SNAPSHOT_SCRIPT:
    pub(crate) fn measure_size() -> Size = measureSize;
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Size {
    pub(crate) elements: usize,
    pub(crate) may_have_long_text: bool,
    #[serde(skip, default = "Instant::now")]
    pub(crate) measured_at: Instant,
}
