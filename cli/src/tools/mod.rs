//! The registry. A tool is the type of its arguments, whose doc comments describe it.

mod acting;
mod cookies;
mod emulating;
mod forms;
mod logs;
mod mouse;
mod navigating;
pub(crate) mod reading;
pub(crate) mod reporting;
mod routing;
mod schema;
mod testing;
mod web_storage;

use axref_page::snapshot::quote;
use futures::FutureExt;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::schema::Count;
use crate::context::Capability;
use crate::context::Context;
use crate::report::Report;
use crate::{Error, Result};

/// A tool as a model is told of it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ToolSpec {
    /// Such as `browser_click`.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
    /// Whether it leaves the page as it was.
    pub read_only: bool,
}

pub(crate) struct Info {
    /// Without the `browser_` prefix.
    pub(crate) name: &'static str,
    /// A shell command as `--help` shows it.
    pub(crate) example: &'static str,
    /// The arguments that the shell takes by position.
    pub(crate) positional: &'static [&'static str],
    pub(crate) capability: Option<Capability>,
    read_only: bool,
}

impl Info {
    const fn new(
        name: &'static str,
        example: &'static str,
        positional: &'static [&'static str],
    ) -> Self {
        Self { name, example, positional, capability: None, read_only: false }
    }

    const fn needs(self, capability: Capability) -> Self {
        Self { capability: Some(capability), ..self }
    }

    const fn read_only(self) -> Self {
        Self { read_only: true, ..self }
    }
}

trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const INFO: Info;

    fn run(self, context: &mut Context) -> impl Future<Output = Result<Report>> + Send;
}

pub(crate) struct Entry {
    pub(crate) info: Info,
    schema: fn() -> Value,
    run: for<'a> fn(&'a mut Context, Value) -> serde_json::Result<BoxFuture<'a, Result<Report>>>,
}

const fn entry<T: Tool>() -> Entry {
    Entry {
        info: T::INFO,
        schema: schema::of::<T>,
        run: |context, arguments| Ok(serde_json::from_value::<T>(arguments)?.run(context).boxed()),
    }
}

pub(crate) const ALL: &[Entry] = &[
    entry::<navigating::Navigate>(),
    entry::<navigating::Back>(),
    entry::<navigating::Forward>(),
    entry::<navigating::Reload>(),
    entry::<reading::TakeSnapshot>(),
    entry::<reading::Find>(),
    entry::<acting::ClickOn>(),
    entry::<forms::Type>(),
    entry::<forms::InsertText>(),
    entry::<forms::FillForm>(),
    entry::<forms::SelectOption>(),
    entry::<forms::Check>(),
    entry::<forms::Focus>(),
    entry::<acting::Hover>(),
    entry::<acting::Scroll>(),
    entry::<acting::Drag>(),
    entry::<acting::DropOn>(),
    entry::<acting::PressKey>(),
    entry::<forms::FileUpload>(),
    entry::<acting::HandleDialog>(),
    entry::<reading::Evaluate>(),
    entry::<navigating::WaitFor>(),
    entry::<reading::TakeScreenshot>(),
    entry::<navigating::ManageTabs>(),
    entry::<emulating::Resize>(),
    entry::<emulating::EmulateMedia>(),
    entry::<logs::ConsoleMessages>(),
    entry::<logs::NetworkRequests>(),
    entry::<logs::NetworkRequest>(),
    entry::<navigating::Downloads>(),
    entry::<navigating::Close>(),
    entry::<mouse::Move>(),
    entry::<mouse::ClickAt>(),
    entry::<mouse::DragAt>(),
    entry::<mouse::Press<true>>(),
    entry::<mouse::Press<false>>(),
    entry::<mouse::Wheel>(),
    entry::<reading::SavePdf>(),
    entry::<routing::SetNetworkState>(),
    entry::<routing::AddRoute>(),
    entry::<routing::ListRoutes>(),
    entry::<routing::Unroute>(),
    entry::<cookies::List>(),
    entry::<cookies::Get>(),
    entry::<cookies::Set>(),
    entry::<cookies::Delete>(),
    entry::<cookies::Clear>(),
    entry::<cookies::SaveState>(),
    entry::<cookies::LoadState>(),
    entry::<web_storage::List<true>>(),
    entry::<web_storage::Get<true>>(),
    entry::<web_storage::Set<true>>(),
    entry::<web_storage::Delete<true>>(),
    entry::<web_storage::Clear<true>>(),
    entry::<web_storage::List<false>>(),
    entry::<web_storage::Get<false>>(),
    entry::<web_storage::Set<false>>(),
    entry::<web_storage::Delete<false>>(),
    entry::<web_storage::Clear<false>>(),
    entry::<testing::GenerateLocator>(),
    entry::<testing::VerifyElement>(),
    entry::<testing::VerifyText>(),
    entry::<testing::VerifyList>(),
    entry::<testing::VerifyValue>(),
];

pub(crate) fn named(name: &str) -> Result<&'static Entry> {
    let lower = name.trim().to_ascii_lowercase();
    let bare = lower.trim_start_matches("browser_");
    ALL.iter().find(|tool| tool.info.name == bare).ok_or_else(|| match bare {
        "run_code" | "run_code_unsafe" => Error::invalid(
            "that tool needs Playwright itself; use browser_evaluate and the other tools",
        ),
        _ => Error::invalid(format!("there is no tool {}; use one from the list", quote(name))),
    })
}

impl Entry {
    pub(crate) fn name(&self) -> String {
        format!("browser_{}", self.info.name)
    }

    pub(crate) fn spec(&self) -> ToolSpec {
        let mut parameters = (self.schema)();
        let description =
            parameters.as_object_mut().and_then(|schema| schema.remove("description"));
        let description =
            description.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned();
        ToolSpec { name: self.name(), description, parameters, read_only: self.info.read_only }
    }

    pub(crate) fn fit(&self, arguments: Value) -> Value {
        let mut arguments = if arguments.is_null() { json!({}) } else { arguments };
        schema::fit(&mut arguments, &(self.schema)());
        arguments
    }

    pub(crate) async fn run(&self, context: &mut Context, arguments: Value) -> Result<Report> {
        let invalid = |error| {
            Error::invalid(format!("the arguments of {} are not valid: {error}", self.name()))
        };
        (self.run)(context, self.fit(arguments)).map_err(invalid)?.await
    }
}
