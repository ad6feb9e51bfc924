//! Tools that fill in forms.

use axref_page::{Locator, Outcome, Page};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Capability, Info, Tool};
use crate::reply::inline;
use crate::{Error, ErrorKind, Reply, Result, Toolbox};

/// Put text in a field, in place of what it holds.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Type {
    /// A ref such as e12, or a selector that matches one element
    #[serde(alias = "ref")]
    target: String,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    /// The text; a date is 2031-03-09 and a time 14:30
    text: String,
    /// Press Enter afterwards
    #[serde(default)]
    submit: bool,
    /// Type key by key, after what the field holds
    #[serde(default)]
    slowly: bool,
}

impl Tool for Type {
    const INFO: Info = Info::new("type", "fill e3 'a@example.com' --submit", &["target", "text"]);

    async fn run(self, tools: &mut Toolbox) -> Result<Reply> {
        let (page, text) = (tools.page().await?, tools.secrets.reveal(&self.text));
        let typed_into = if self.submit { page.locate(&self.target).await.ok() } else { None };
        let mut outcome = match self.slowly {
            true => page.type_text(&self.target, text).await?,
            false => page.fill(&self.target, text).await?,
        };
        // Enter must not go to whatever the typing has led to.
        if self.submit && (outcome.dialog.is_some() || outcome.new_document) {
            let notes = vec!["Enter was not pressed, because the page moved on".to_owned()];
            return Ok(Reply { notes, ..tools.report(outcome).await? });
        }
        if self.submit {
            // Typing may have changed the field's name, as a floating label does, and so retired its ref.
            let field = typed_into
                .map_or_else(|| Locator::from(&self.target), |element| Locator::from(&element));
            let unsent = |error| {
                Error::failed(format!("the text was entered, but Enter was not pressed: {error}"))
            };
            outcome = outcome.then(page.type_text(field, "\n").await.map_err(unsent)?);
        }
        tools.report(outcome).await
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum FieldKind {
    Textbox,
    Checkbox,
    Radio,
    Combobox,
    Slider,
}

/// One field and its value
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Field {
    /// A ref such as e12, or a selector that matches one element
    #[serde(alias = "ref")]
    target: String,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    /// What the field is called
    #[serde(default)]
    name: String,
    r#type: FieldKind,
    /// For a checkbox true or false, and for a combobox the option
    value: String,
}

pub(super) fn is_on(value: &str) -> Result<bool> {
    match &*value.trim().to_ascii_lowercase() {
        "true" | "on" | "yes" | "checked" | "1" => Ok(true),
        "false" | "off" | "no" | "unchecked" | "0" => Ok(false),
        _ => Err(Error::invalid("the value of a checkbox or radio button is true or false")),
    }
}

impl Field {
    async fn set(&self, page: &Page, value: &str) -> Result<Outcome> {
        Ok(match self.r#type {
            FieldKind::Textbox | FieldKind::Slider => page.fill(&self.target, value).await?,
            FieldKind::Checkbox | FieldKind::Radio => {
                page.check(&self.target, is_on(value)?).await?
            }
            // A combobox is a drop-down or else a text field with suggestions.
            FieldKind::Combobox => match page.select(&self.target, &[value]).await {
                Err(error) if error.kind() == axref_page::ErrorKind::Refused => {
                    page.fill(&self.target, value).await.map_err(|_| error)?
                }
                selected => selected?,
            },
        })
    }
}

/// Fill several fields, in order. It stops at the first that fails.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct FillForm {
    fields: Vec<Field>,
}

impl Tool for FillForm {
    const INFO: Info = Info::new(
        "fill_form",
        r#"fill-form '{"target": "e3", "type": "textbox", "value": "Mai"}'"#,
        &["fields"],
    );

    async fn run(self, tools: &mut Toolbox) -> Result<Reply> {
        let (page, mut outcome) = (tools.page().await?, Outcome::default());
        for (done, field) in self.fields.iter().enumerate() {
            let next = match outcome.new_document {
                true => Err(Error::failed("the field before it led to another page")),
                false => field.set(&page, tools.secrets.reveal(&field.value)).await,
            };
            match next {
                Ok(next) => outcome = outcome.then(next),
                Err(error) if error.kind() == ErrorKind::Browser => return Err(error),
                Err(error) => {
                    let message = format!(
                        "field {} ({}) failed, after {done} were filled: {error}",
                        done + 1,
                        inline(&field.name)
                    );
                    let reply =
                        if done == 0 { Reply::default() } else { tools.report(outcome).await? };
                    return Ok(Reply { error: Some(Error::new(error.kind(), message)), ..reply });
                }
            }
        }
        tools.report(outcome).await
    }
}

/// Choose options of a drop-down or list box.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct SelectOption {
    /// A ref such as e12, or a selector that matches one element
    #[serde(alias = "ref")]
    target: String,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    /// Labels or values
    values: Vec<String>,
}

impl Tool for SelectOption {
    const INFO: Info = Info::new("select_option", "select e5 Lisbon", &["target", "values"]);

    async fn run(self, tools: &mut Toolbox) -> Result<Reply> {
        let outcome = tools.page().await?.select(&self.target, &self.values).await?;
        tools.report(outcome).await
    }
}

/// Turn a checkbox, radio button or switch on.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Check {
    /// A ref such as e12, or a selector that matches one element
    #[serde(alias = "ref")]
    target: String,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    /// Turn it off instead
    #[serde(default)]
    off: bool,
}

impl Tool for Check {
    const INFO: Info = Info::new("check", "check e4", &["target"]).needs(Capability::Extra);

    async fn run(self, tools: &mut Toolbox) -> Result<Reply> {
        let outcome = tools.page().await?.check(&self.target, !self.off).await?;
        tools.report(outcome).await
    }
}

/// Give an element the keyboard focus.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Focus {
    /// A ref such as e12, or a selector that matches one element
    #[serde(alias = "ref")]
    target: String,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
}

impl Tool for Focus {
    const INFO: Info = Info::new("focus", "focus e3", &["target"]).needs(Capability::Extra);

    async fn run(self, tools: &mut Toolbox) -> Result<Reply> {
        let outcome = tools.page().await?.focus(&self.target).await?;
        tools.report(outcome).await
    }
}

/// Give files to the open file chooser, or to a target.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct FileUpload {
    /// The files; none cancels the chooser
    #[serde(default)]
    paths: Vec<String>,
    /// A file input, or the button that opens a chooser
    #[serde(alias = "ref")]
    target: Option<String>,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
}

impl Tool for FileUpload {
    const INFO: Info = Info::new("file_upload", "upload notes.txt --target e8", &["paths"]);

    async fn run(self, tools: &mut Toolbox) -> Result<Reply> {
        let paths = self
            .paths
            .iter()
            .map(|path| tools.files().to_read(path))
            .collect::<Result<Vec<_>>>()?;
        let page = tools.page().await?;
        let outcome = match &self.target {
            Some(target) => page.upload(target, &paths).await?,
            None => page.choose_files(&paths).await?,
        };
        tools.report(outcome).await
    }
}
