//! The registry. A tool is the type of its arguments, whose doc comments describe it.

mod acting;
mod arguments;
mod batch;
pub(crate) mod calling;
pub(crate) mod capturing;
mod cookies;
mod emulating;
mod forms;
mod logs;
mod mouse;
mod navigating;
pub(crate) mod page_tools;
pub(crate) mod reading;
pub(crate) mod reporting;
mod routing;
mod schema;
mod testing;
mod waiting;
mod web_storage;

use axref_page::snapshot::quote;
use futures::FutureExt;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::arguments::Fitted;
use self::schema::Count;
use crate::config::{Capability, Settings};
use crate::context::Context;
use crate::report::Report;
use crate::{Error, Result};

/// A tool as a model is told of it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ToolSpec {
    /// Such as `browser_click`.
    pub name: String,
    /// Its name for a person, such as "Navigate back".
    pub title: String,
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
    /// Whether a replay needs it.
    is_recorded: bool,
}

impl Info {
    const fn new(
        name: &'static str,
        example: &'static str,
        positional: &'static [&'static str],
    ) -> Self {
        Self { name, example, positional, capability: None, read_only: false, is_recorded: true }
    }

    const fn needs(self, capability: Capability) -> Self {
        Self { capability: Some(capability), ..self }
    }

    const fn read_only(self) -> Self {
        Self { read_only: true, is_recorded: false, ..self }
    }

    /// It changes nothing, but may fail, or take time that the next step needs.
    const fn check(self) -> Self {
        Self { read_only: true, is_recorded: true, ..self }
    }
}

trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const INFO: Info;

    fn run(self, context: &mut Context) -> impl Future<Output = Result<Report>> + Send;
}

pub(crate) struct Entry {
    pub(crate) info: Info,
    schema: fn() -> Value,
    validate: fn(&Value) -> serde_json::Result<()>,
    run: for<'a> fn(&'a mut Context, Value) -> serde_json::Result<BoxFuture<'a, Result<Report>>>,
}

const fn entry<T: Tool>() -> Entry {
    Entry {
        info: T::INFO,
        schema: schema::of::<T>,
        validate: |arguments| T::deserialize(arguments).map(drop),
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
    entry::<waiting::WaitFor>(),
    entry::<waiting::Wait>(),
    entry::<batch::Batch>(),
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
    entry::<page_tools::List>(),
    entry::<page_tools::Call>(),
    entry::<capturing::SaveRecording>(),
    entry::<capturing::StartTracing>(),
    entry::<capturing::StopTracing>(),
    entry::<capturing::StartVideo>(),
    entry::<capturing::StopVideo>(),
    entry::<emulating::GetConfig>(),
];

pub(crate) fn offered(settings: &Settings) -> Vec<ToolSpec> {
    ALL.iter().filter(|tool| tool.is_offered(settings)).map(Entry::spec).collect()
}

pub(crate) fn named(name: &str) -> Result<&'static Entry> {
    let lower = name.trim().to_ascii_lowercase();
    let bare = lower.trim_start_matches("browser_");
    ALL.iter().find(|tool| tool.info.name == bare).ok_or_else(|| match bare {
        "run_code" | "run_code_unsafe" => Error::invalid(
            "that tool needs Playwright itself; use browser_evaluate and the other tools",
        ),
        "start_recording" | "stop_recording" => Error::invalid(
            "steps are always recorded here, and browser_save_recording writes them; it needs --caps extra",
        ),
        "resume" | "highlight" | "hide_highlight" | "annotate" | "video_chapter"
        | "video_show_actions" | "video_hide_actions" => {
            Error::invalid("that tool of Playwright MCP's is not supported; use one from the list")
        }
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
        let read_only = self.info.read_only;
        ToolSpec { name: self.name(), title: self.title(), description, parameters, read_only }
    }

    fn title(&self) -> String {
        let spell = |word| match word {
            "localstorage" => "local storage:",
            "sessionstorage" => "session storage:",
            "cookie" => "cookies:",
            "pdf" => "PDF:",
            "webmcp" => "the page's own tools:",
            "xy" => "by coordinates",
            word => word,
        };
        let mut title = Vec::from_iter(self.info.name.split('_').map(spell)).join(" ");
        title.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        title
    }

    pub(crate) fn is_offered(&self, settings: &Settings) -> bool {
        self.info.capability.is_none_or(|needed| settings.tools.caps.contains(&needed))
    }

    pub(crate) fn refuse_if_off(&self, settings: &Settings) -> Result<()> {
        let Some(group) = self.info.capability.filter(|_| !self.is_offered(settings)) else {
            return Ok(());
        };
        let group = format!("{group:?}").to_lowercase();
        Err(Error::invalid(format!("{} is off; it needs --caps {group}", self.name())))
    }

    /// The arguments as the tool takes them, or why they cannot be made so.
    pub(crate) fn fit(&self, arguments: Value) -> Result<Fitted> {
        let schema = (self.schema)();
        let fitted = Fitted::new(arguments, &schema);
        if !self.info.read_only {
            fitted.refuse_a_lost_target(&schema)?;
            fitted.refuse_a_lost_filter(self.info.name)?;
        }
        match (self.validate)(&fitted.arguments) {
            Ok(()) => Ok(fitted),
            Err(error) => {
                let ignored = fitted.note().map(|note| format!(". {note}")).unwrap_or_default();
                Err(self.invalid(format!("{error}{ignored}")))
            }
        }
    }

    async fn run(&self, context: &mut Context, fitted: Value) -> Result<Report> {
        (self.run)(context, fitted).map_err(|error| self.invalid(error))?.await
    }

    fn invalid(&self, cause: impl std::fmt::Display) -> Error {
        Error::invalid(format!("the arguments of {} are not valid: {cause}", self.name()))
    }
}
