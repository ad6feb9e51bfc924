//! Tools that check the page, and fail when it is not as stated.

use axref_page::snapshot::quote;
use axref_page::{Condition, Locator, View};
use schemars::JsonSchema;
use serde::Deserialize;

use super::form::{FieldKind, is_on};
use crate::config::Capability;
use crate::registry::{Info, Tool};
use crate::reply::report::Report;
use crate::session::Context;
use crate::{Error, Result};

async fn verified(context: &mut Context, condition: Condition) -> Result<Report> {
    context.page().await?.wait_for(condition, context.settings().expect_timeout()).await?;
    Ok(Report::message("Verified"))
}

/// Get a selector for an element that, unlike a ref, works on a later visit too.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct GenerateLocator {
    /// A ref such as e12, or a selector that matches one element
    target: String,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
}

impl Tool for GenerateLocator {
    const INFO: Info = Info::new("generate_locator", "generate-locator e12", &["target"])
        .needs(Capability::Testing)
        .read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        let page = context.page().await?;
        let element = page.locate(&self.target).await?;
        Ok(Report::message(page.locator_for(&element).await?.to_string()))
    }
}

/// Check that an element with this role and name is visible.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct VerifyElement {
    role: String,
    accessible_name: String,
}

impl Tool for VerifyElement {
    const INFO: Info = Info::new(
        "verify_element_visible",
        "verify-element-visible button Save",
        &["role", "accessibleName"],
    )
    .needs(Capability::Testing)
    .check();

    async fn run(self, context: &mut Context) -> Result<Report> {
        verified(
            context,
            Condition::Element(Locator::role(self.role.parse()?).name(self.accessible_name)),
        )
        .await
    }
}

/// Check that this text is visible.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct VerifyText {
    text: String,
}

impl Tool for VerifyText {
    const INFO: Info = Info::new("verify_text_visible", "verify-text-visible Saved", &["text"])
        .needs(Capability::Testing)
        .check();

    async fn run(self, context: &mut Context) -> Result<Report> {
        verified(context, Condition::Text(self.text)).await
    }
}

/// Check that a list shows each of these items.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct VerifyList {
    /// A ref such as e12, or a selector that matches one element
    target: String,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    items: Vec<String>,
}

impl Tool for VerifyList {
    const INFO: Info = Info::new(
        "verify_list_visible",
        "verify-list-visible e9 Apples Pears",
        &["target", "items"],
    )
    .needs(Capability::Testing)
    .check();

    async fn run(self, context: &mut Context) -> Result<Report> {
        let page = context.page().await?;
        let list =
            page.snapshot_view(&View::new().within(&page.locate(&self.target).await?)).await?;
        for item in &self.items {
            if !list.contains_text(item) {
                return Err(Error::failed(format!("the list does not show {}", quote(item))));
            }
        }
        Ok(Report::message("Verified"))
    }
}

/// Check the value of a field.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct VerifyValue {
    /// A ref such as e12, or a selector that matches one element
    target: String,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    r#type: FieldKind,
    /// For a checkbox true or false
    value: String,
}

impl Tool for VerifyValue {
    const INFO: Info =
        Info::new("verify_value", "verify-value e3 textbox Mai", &["target", "type", "value"])
            .needs(Capability::Testing)
            .check();

    async fn run(self, context: &mut Context) -> Result<Report> {
        let page = context.page().await?;
        let holds = match self.r#type {
            FieldKind::Checkbox | FieldKind::Radio => {
                page.is_checked(&self.target).await? == is_on(&self.value)?
            }
            _ => {
                let raw: Option<String> =
                    page.evaluate_on(&self.target, "field => field.value?.toString()", &[]).await?;
                [Some(page.value(&self.target).await?), raw]
                    .iter()
                    .flatten()
                    .any(|held| held == context.secrets().reveal(&self.value))
            }
        };
        // What it holds is not quoted, because it may be a password.
        holds
            .then(|| Report::message("Verified"))
            .ok_or_else(|| Error::failed("the field holds another value; a snapshot shows it"))
    }
}
