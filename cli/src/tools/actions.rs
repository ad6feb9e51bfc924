//! Tools that click, hover, scroll, drag, press keys and answer dialogs.

use std::collections::BTreeMap;

use axref_page::{Button, Click, DropData, Modifier};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::registry::{Info, Tool};
use crate::reply::report::Report;
use crate::session::{Context, page_report};

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema, Default)]
#[serde(rename_all = "lowercase")]
pub(super) enum MouseButton {
    #[default]
    Left,
    Right,
    Middle,
}

impl From<MouseButton> for Button {
    fn from(button: MouseButton) -> Self {
        match button {
            MouseButton::Left => Self::Left,
            MouseButton::Right => Self::Right,
            MouseButton::Middle => Self::Middle,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
pub(super) enum HeldKey {
    Alt,
    #[serde(alias = "ctrl")]
    Control,
    ControlOrMeta,
    Meta,
    Shift,
}

/// Pixels from the element's top left corner
#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub(super) struct Position {
    x: f64,
    y: f64,
}

/// Click an element. The reply shows what changed.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ClickOn {
    /// A ref such as e12, or a selector that matches one element
    target: String,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    #[serde(default)]
    double_click: bool,
    #[serde(default)]
    button: MouseButton,
    /// Keys to hold
    #[serde(default)]
    modifiers: Vec<HeldKey>,
    position: Option<Position>,
    /// Select these words of its text instead
    select: Option<String>,
}

impl Tool for ClickOn {
    const INFO: Info = Info::new("click", "click e12", &["target"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let keys = self.modifiers.iter().map(|key| match key {
            HeldKey::Alt => Modifier::Alt,
            HeldKey::Control => Modifier::Control,
            HeldKey::ControlOrMeta => Modifier::ControlOrMeta,
            HeldKey::Meta => Modifier::Meta,
            HeldKey::Shift => Modifier::Shift,
        });
        let click = keys
            .fold(Click::new(), Click::modifier)
            .button(self.button.into())
            .count(1 + u32::from(self.double_click));
        let click = self.position.into_iter().fold(click, |click, at| click.position(at.x, at.y));
        let page = context.page().await?;
        let outcome = match &self.select {
            Some(words) => page.select_text(&self.target, words).await?,
            None => page.click_with(&self.target, &click).await?,
        };
        Ok(page_report::outcome(context, outcome).await)
    }
}

/// Move the mouse onto an element.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Hover {
    /// A ref such as e12, or a selector that matches one element
    target: String,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
}

impl Tool for Hover {
    const INFO: Info = Info::new("hover", "hover e12", &["target"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let outcome = context.page().await?.hover(&self.target).await?;
        Ok(page_report::outcome(context, outcome).await)
    }
}

/// Scroll the page or a box by so many pixels. With only a target, bring that into view.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Scroll {
    /// A ref or selector; without it, the page's main scroller
    target: Option<String>,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    /// Pixels; negative is up
    #[serde(default)]
    down: f64,
    /// Pixels; negative is left
    #[serde(default)]
    right: f64,
}

impl Tool for Scroll {
    const INFO: Info = Info::new("scroll", "scroll --down 600", &["target"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let page = context.page().await?;
        let outcome = match (self.target.as_deref(), self.down == 0.0 && self.right == 0.0) {
            (Some(target), true) => page.scroll_into_view(target).await?,
            (None, true) => {
                return Err(crate::Error::invalid("give a target, or a distance down or right"));
            }
            (Some(target), false) => page.scroll(target, self.right, self.down).await?,
            (None, false) => page.scroll_page(self.right, self.down).await?,
        };
        Ok(page_report::outcome(context, outcome).await)
    }
}

/// Drag one element onto another.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Drag {
    /// A ref or selector: what to drag
    start_target: String,
    /// A ref or selector: where to drop it
    end_target: String,
    #[serde(rename = "startElement")]
    _start_element: Option<String>,
    #[serde(rename = "endElement")]
    _end_element: Option<String>,
    start_position: Option<Position>,
    end_position: Option<Position>,
}

impl Tool for Drag {
    const INFO: Info = Info::new("drag", "drag e4 e9", &["startTarget", "endTarget"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let how = axref_page::Drag::new();
        let how =
            self.start_position.into_iter().fold(how, |how, at| how.start_position(at.x, at.y));
        let how = self.end_position.into_iter().fold(how, |how, at| how.end_position(at.x, at.y));
        let outcome =
            context.page().await?.drag_with(&self.start_target, &self.end_target, &how).await?;
        Ok(page_report::outcome(context, outcome).await)
    }
}

/// Drop files or data on an element, as if from outside the browser.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct DropOn {
    /// A ref such as e12, or a selector that matches one element
    target: String,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    /// Files
    #[serde(default)]
    paths: Vec<String>,
    /// Text by MIME type
    #[serde(default)]
    data: BTreeMap<String, String>,
}

impl Tool for DropOn {
    const INFO: Info = Info::new("drop", "drop e7 photo.png", &["target", "paths"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let mut dropped = self
            .data
            .iter()
            .fold(DropData::new(), |dropped, (kind, text)| dropped.data(kind, text));
        for path in &self.paths {
            dropped = dropped.file(context.files().to_read(path)?);
        }
        let outcome = context.page().await?.drop_on(&self.target, &dropped).await?;
        Ok(page_report::outcome(context, outcome).await)
    }
}

/// Press a key or a chord where the focus is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct PressKey {
    /// Such as a, Enter, ArrowDown or ControlOrMeta+a
    key: String,
}

impl Tool for PressKey {
    const INFO: Info = Info::new("press_key", "press ControlOrMeta+a", &["key"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let outcome = context.page().await?.press(&self.key).await?;
        Ok(page_report::outcome(context, outcome).await)
    }
}

/// Answer the open dialog.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct HandleDialog {
    /// true for OK, false for Cancel
    accept: bool,
    /// The answer to a prompt
    prompt_text: Option<String>,
}

impl Tool for HandleDialog {
    const INFO: Info =
        Info::new("handle_dialog", "dialog true 'plan B'", &["accept", "promptText"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let page = context.page().await?;
        let answer = self.prompt_text.as_deref().map(|text| context.secrets().reveal(text));
        if let Some((dialog, answer)) = page.dialog().zip(answer) {
            context.secrets().redactor().add_answer(&dialog.message, answer);
        }
        let outcome = if self.accept {
            page.accept_dialog(answer).await?
        } else {
            page.dismiss_dialog().await?
        };
        Ok(page_report::outcome(context, outcome).await)
    }
}
