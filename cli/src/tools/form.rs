//! Tools that fill in forms.

use axref_page::{Locator, Node, Outcome, Page, Role, State};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::config::Capability;
use crate::registry::{Info, Tool};
use crate::reply::escape::inline;
use crate::reply::report::{Note, Report};
use crate::session::{Context, page_report};
use crate::{Error, ErrorKind, Result};

/// Put text in a field, editor or cell, in place of what it holds or of some words.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Type {
    /// A ref such as e12, or a selector. Without it, the text goes in at the caret
    target: Option<String>,
    /// The element in words, for the user
    element: Option<String>,
    /// The text; a date is 2031-03-09 and a time 14:30, unless the field shows another form
    text: String,
    /// Press Enter afterwards
    #[serde(default)]
    submit: bool,
    /// Type key by key, after what the field holds
    #[serde(default)]
    slowly: bool,
    /// Replace only these words, which it holds once
    replace: Option<String>,
    /// Insert after these words instead
    after: Option<String>,
}

impl Tool for Type {
    const INFO: Info = Info::new("type", "fill e3 'a@example.com' --submit", &["target", "text"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        if self.target.is_none() && self.element.is_some() {
            return Err(Error::invalid(
                "give the element's ref as target; without both, the text goes in at the caret",
            ));
        }
        let words = self.replace.as_ref().or(self.after.as_ref());
        if words.is_some()
            && (self.target.is_none()
                || self.slowly
                || self.replace.is_some() == self.after.is_some())
        {
            return Err(Error::invalid(
                "give either replace or after, with a target and without slowly",
            ));
        }
        let words = words.map_or("", String::as_str);
        let page = context.page().await?;
        if self.slowly && self.text.ends_with('\n') && !self.submit {
            let note = "The line break at the end was not typed; give submit to press Enter";
            context.notes.push(Note::Text(note.to_owned()));
        }
        let text = context.secrets().reveal(&self.text);
        let text = if self.slowly { text.trim_end_matches(['\r', '\n']) } else { text };
        // Typing may change the field's name, as a floating label does, and so retire its ref.
        let mut field = self.target.as_ref().map(Locator::from);
        if let Some(target) = field.as_ref().filter(|_| self.submit) {
            match page.locate(target).await {
                Ok(element) => field = Some(element.into()),
                Err(error) if error.kind() == axref_page::ErrorKind::Timeout => {
                    return Err(error.into());
                }
                Err(_) => {}
            }
        }
        let mut outcome = match (&self.target, self.slowly) {
            (Some(target), _) if self.replace.is_some() => {
                page.replace_text(target, words, text).await?
            }
            (Some(target), _) if self.after.is_some() => {
                page.insert_after(target, words, text).await?
            }
            (Some(target), true) => page.type_text(target, text).await?,
            (Some(target), false) => page.fill(target, text).await?,
            (None, true) => page.type_at_focus(text).await?,
            (None, false) => page.insert_text(text).await?,
        };
        // Enter must not go to whatever the typing has led to.
        if self.submit && (outcome.dialog.is_some() || outcome.new_document) {
            let mut report = page_report::outcome(context, outcome).await;
            report
                .notes
                .push(Note::Text("Enter was not pressed, because the page moved on".to_owned()));
            return Ok(report);
        }
        if self.submit && !outcome.is_entered {
            let entered = match field {
                Some(field) => page.type_text(field, "\n").await,
                None => page.type_at_focus("\n").await,
            };
            outcome = match entered {
                Ok(submitted) => outcome.then(submitted),
                Err(error) => {
                    let message =
                        format!("the text was entered, but Enter was not pressed: {error}");
                    let so_far = error.outcome().into_iter().cloned().fold(outcome, Outcome::then);
                    return Err(Error::failed(message).after(so_far));
                }
            };
            if !self.text.is_empty() && has_only_emptied(&outcome) {
                let note = "The field is empty again, and nothing else changed. If the page has dropped the text, click the field first, or type slowly";
                context.notes.push(Note::Text(note.to_owned()));
            }
        }
        Ok(page_report::outcome(context, outcome).await)
    }
}

/// Whether all that has come of a text and Enter is an empty field with the focus.
fn has_only_emptied(outcome: &Outcome) -> bool {
    let is_it = |node: Node<'_>| {
        node.role() == Role::Textbox
            && node.is(State::Active)
            && !node.is(State::Filled)
            && node.text().is_none()
    };
    let diff = outcome.diff.as_ref().filter(|_| outcome.navigation.is_none());
    diff.is_some_and(|diff| {
        diff.later().nodes().any(is_it)
            && diff.changes().all(|change| change.after.is_some_and(is_it))
    })
}

/// Put text at the caret of whatever has the focus.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct InsertText {
    /// The text
    text: String,
    /// Press Enter afterwards
    #[serde(default)]
    submit: bool,
    /// Type key by key
    #[serde(default)]
    slowly: bool,
}

impl Tool for InsertText {
    const INFO: Info =
        Info::new("insert_text", "insert-text 'print(1)'", &["text"]).needs(Capability::Extra);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let Self { text, submit, slowly } = self;
        Type { target: None, element: None, text, submit, slowly, replace: None, after: None }
            .run(context)
            .await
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
            FieldKind::Textbox | FieldKind::Slider => {
                page.fill_and_leave(&self.target, value).await?
            }
            FieldKind::Checkbox | FieldKind::Radio => {
                page.check(&self.target, is_on(value)?).await?
            }
            FieldKind::Combobox => return self.choose_or_type(page, value).await,
        })
    }

    /// A combobox is a drop-down, or else a text field whose suggestions may be ignored.
    async fn choose_or_type(&self, page: &Page, value: &str) -> Result<Outcome> {
        use axref_page::ErrorKind::{NotFound, Refused};
        let error = match page.select(&self.target, &[value]).await {
            Err(error) if error.kind() == Refused => error,
            Err(error) if error.kind() == NotFound && error.outcome().is_some() => error,
            selected => return Ok(selected?),
        };
        match page.fill_and_leave(&self.target, value).await {
            Err(second) if second.kind() == Refused => Err(error.into()),
            filled => Ok(filled?),
        }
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

    async fn run(self, context: &mut Context) -> Result<Report> {
        let page = context.page().await?;
        let mut outcome = Outcome::default();
        let unread = page.without_diffs();
        for (done, field) in self.fields.iter().enumerate() {
            let page = if done + 1 == self.fields.len() { &page } else { &unread };
            let next = if outcome.new_document {
                Err(Error::failed("the field before it led to another page"))
            } else {
                field.set(page, context.secrets().reveal(&field.value)).await
            };
            match next {
                Ok(next) => outcome = outcome.then(next),
                Err(error) if error.kind() == ErrorKind::Browser => return Err(error),
                Err(error) => {
                    let name = inline(&field.name);
                    let name = if name.is_empty() { String::new() } else { format!(" ({name})") };
                    let message = format!(
                        "field {}{name} failed, after {done} were filled: {error}",
                        done + 1
                    );
                    let error = error.reworded(message);
                    return Err(if done == 0 { error } else { error.after(outcome) });
                }
            }
        }
        Ok(page_report::outcome(context, outcome).await)
    }
}

/// Choose options of a drop-down or list box.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct SelectOption {
    /// A ref such as e12, or a selector that matches one element
    target: String,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    /// Labels or values
    values: Vec<String>,
}

impl Tool for SelectOption {
    const INFO: Info = Info::new("select_option", "select e5 Lisbon", &["target", "values"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let outcome = context.page().await?.select(&self.target, &self.values).await?;
        Ok(page_report::outcome(context, outcome).await)
    }
}

/// Turn a checkbox, radio button or switch on.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Check {
    /// A ref such as e12, or a selector that matches one element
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

    async fn run(self, context: &mut Context) -> Result<Report> {
        let outcome = context.page().await?.check(&self.target, !self.off).await?;
        Ok(page_report::outcome(context, outcome).await)
    }
}

/// Give an element the keyboard focus.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Focus {
    /// A ref such as e12, or a selector that matches one element
    target: String,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
}

impl Tool for Focus {
    const INFO: Info = Info::new("focus", "focus e3", &["target"]).needs(Capability::Extra);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let outcome = context.page().await?.focus(&self.target).await?;
        Ok(page_report::outcome(context, outcome).await)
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
    target: Option<String>,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
}

impl Tool for FileUpload {
    const INFO: Info = Info::new("file_upload", "upload notes.txt --target e8", &["paths"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let paths = self
            .paths
            .iter()
            .map(|path| context.files().to_read(path))
            .collect::<Result<Vec<_>>>()?;
        let page = context.page().await?;
        let outcome = match &self.target {
            Some(target) => page.upload(target, &paths).await?,
            None => page.choose_files(&paths).await?,
        };
        Ok(page_report::outcome(context, outcome).await)
    }
}
