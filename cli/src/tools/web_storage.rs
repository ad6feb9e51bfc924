//! Tools for the current page's local storage (`LOCAL`) and session storage.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Result;
use crate::config::Capability;
use crate::registry::{Info, Tool};
use crate::reply::report::{Answer, Report};
use crate::session::Context;

const fn info<const LOCAL: bool>(
    names: [&'static str; 2],
    examples: [&'static str; 2],
    positional: &'static [&'static str],
) -> Info {
    let which = if LOCAL { 0 } else { 1 };
    Info::new(names[which], examples[which], positional).needs(Capability::Storage)
}

async fn call<const LOCAL: bool>(
    context: &mut Context,
    method: &str,
    values: &[&str],
) -> Result<Value> {
    let function = "(local, method, values) => { const store = local ? localStorage : sessionStorage; \
        return method ? store[method](...values) : { ...store }; }";
    Ok(context
        .page()
        .await?
        .evaluate(function, &[LOCAL.into(), method.into(), json!(values)])
        .await?)
}

/// List the items of this storage.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct List<const LOCAL: bool> {}

impl<const LOCAL: bool> Tool for List<LOCAL> {
    const INFO: Info = info::<LOCAL>(
        ["localstorage_list", "sessionstorage_list"],
        ["localstorage-list", "sessionstorage-list"],
        &[],
    )
    .read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        call::<LOCAL>(context, "", &[]).await.map(|value| Answer::Value(value).into())
    }
}

/// Get an item of this storage, or null.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Get<const LOCAL: bool> {
    key: String,
}

impl<const LOCAL: bool> Tool for Get<LOCAL> {
    const INFO: Info = info::<LOCAL>(
        ["localstorage_get", "sessionstorage_get"],
        ["localstorage-get theme", "sessionstorage-get theme"],
        &["key"],
    )
    .read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        call::<LOCAL>(context, "getItem", &[&self.key])
            .await
            .map(|value| Answer::Value(value).into())
    }
}

/// Set an item of this storage.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Set<const LOCAL: bool> {
    key: String,
    value: String,
}

impl<const LOCAL: bool> Tool for Set<LOCAL> {
    const INFO: Info = info::<LOCAL>(
        ["localstorage_set", "sessionstorage_set"],
        ["localstorage-set theme dark", "sessionstorage-set theme dark"],
        &["key", "value"],
    );

    async fn run(self, context: &mut Context) -> Result<Report> {
        call::<LOCAL>(context, "setItem", &[&self.key, &self.value])
            .await
            .map(|_| Report::message("The item is set"))
    }
}

/// Delete an item of this storage.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Delete<const LOCAL: bool> {
    key: String,
}

impl<const LOCAL: bool> Tool for Delete<LOCAL> {
    const INFO: Info = info::<LOCAL>(
        ["localstorage_delete", "sessionstorage_delete"],
        ["localstorage-delete theme", "sessionstorage-delete theme"],
        &["key"],
    );

    async fn run(self, context: &mut Context) -> Result<Report> {
        call::<LOCAL>(context, "removeItem", &[&self.key])
            .await
            .map(|_| Report::message("The item is gone"))
    }
}

/// Delete every item of this storage.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Clear<const LOCAL: bool> {}

impl<const LOCAL: bool> Tool for Clear<LOCAL> {
    const INFO: Info = info::<LOCAL>(
        ["localstorage_clear", "sessionstorage_clear"],
        ["localstorage-clear", "sessionstorage-clear"],
        &[],
    );

    async fn run(self, context: &mut Context) -> Result<Report> {
        call::<LOCAL>(context, "clear", &[]).await.map(|_| Report::message("The storage is empty"))
    }
}
