//! What a tool is: the type of its arguments, whose doc comments describe it.

pub(crate) mod arguments;
pub(crate) mod dispatch;
pub(crate) mod schema;

use futures::FutureExt;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::arguments::Coerced;
use crate::config::{Capability, Settings};
use crate::reply::report::Report;
use crate::session::Context;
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

impl ToolSpec {
    /// For [a tool of your own](crate::Toolbox::with_tool). Its title is its name, and it counts as
    /// changing the page.
    pub fn new(name: impl Into<String>, description: impl Into<String>, parameters: Value) -> Self {
        let (name, description) = (name.into(), description.into());
        Self { title: name.clone(), name, description, parameters, read_only: false }
    }
}

/// The heading under which `axref --help` lists a command.
#[derive(Clone, Copy)]
pub(crate) enum Topic {
    /// It has a line of its own, with this summary.
    Everyday(&'static str),
    Pages,
    Actions,
    PageTools,
    Mouse,
    Logs,
    Recording,
    Network,
    Cookies,
    WebStorage,
    Checks,
    Setup,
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
    pub(crate) is_recorded: bool,
}

impl Info {
    pub(crate) const fn new(
        name: &'static str,
        example: &'static str,
        positional: &'static [&'static str],
    ) -> Self {
        Self { name, example, positional, capability: None, read_only: false, is_recorded: true }
    }

    pub(crate) const fn needs(self, capability: Capability) -> Self {
        Self { capability: Some(capability), ..self }
    }

    pub(crate) const fn read_only(self) -> Self {
        Self { read_only: true, is_recorded: false, ..self }
    }

    /// It changes nothing, but may fail, or take time that the next step needs.
    pub(crate) const fn check(self) -> Self {
        Self { read_only: true, is_recorded: true, ..self }
    }
}

pub(crate) trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const INFO: Info;

    fn run(self, context: &mut Context) -> impl Future<Output = Result<Report>> + Send;
}

pub(crate) struct Entry {
    pub(crate) info: Info,
    pub(crate) topic: Topic,
    schema: fn() -> Value,
    validate: fn(&Value) -> serde_json::Result<()>,
    run: for<'a> fn(&'a mut Context, Value) -> serde_json::Result<BoxFuture<'a, Result<Report>>>,
}

pub(crate) const fn entry<T: Tool>(topic: Topic) -> Entry {
    Entry {
        info: T::INFO,
        topic,
        schema: schema::of::<T>,
        validate: |arguments| T::deserialize(arguments).map(drop),
        run: |context, arguments| Ok(serde_json::from_value::<T>(arguments)?.run(context).boxed()),
    }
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

    /// With the arguments that the toolbox takes out before the tool sees them.
    pub(crate) fn spec_with_common_arguments(&self) -> ToolSpec {
        let mut spec = self.spec();
        let properties = &mut spec.parameters["properties"];
        if self.needs_only_its_tab() || ["batch", "tabs"].contains(&self.info.name) {
            let description = match self.info.name {
                "navigate" => {
                    "Not the current tab but this one: its index, or a name. A new name opens a tab. Calls on different tabs run side by side"
                }
                _ => "Another tab's name or index",
            };
            properties["tab"] = json!({ "type": "string", "description": description });
            if !self.info.read_only {
                properties["brief"] =
                    json!({ "type": "boolean", "description": "Reply without the page" });
            }
        }
        spec
    }

    /// Whether it reads and changes nothing that tabs have in common.
    pub(crate) fn needs_only_its_tab(&self) -> bool {
        let is_shared = ["batch", "close", "downloads", "emulate_media", "resize", "tabs"];
        !matches!(self.topic, Topic::Recording | Topic::Network | Topic::Cookies | Topic::Setup)
            && !is_shared.contains(&self.info.name)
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
    pub(crate) fn coerce(&self, arguments: Value) -> Result<Coerced> {
        arguments::refuse_unimplemented(self.info.name, &arguments)?;
        arguments::refuse_empty_words(&arguments)?;
        let schema = (self.schema)();
        let coerced = Coerced::new(arguments, &schema);
        if !self.info.read_only {
            coerced.refuse_a_lost_target(&schema)?;
            coerced.refuse_a_lost_filter(self.info.name)?;
        }
        coerced.refuse_a_lost_tab()?;
        match (self.validate)(&coerced.arguments) {
            Ok(()) => Ok(coerced),
            Err(error) => {
                let ignored = coerced.note().map(|note| format!(". {note}")).unwrap_or_default();
                Err(self.invalid(format!("{error}{ignored}")))
            }
        }
    }

    async fn run(&self, context: &mut Context, coerced: Value) -> Result<Report> {
        (self.run)(context, coerced).map_err(|error| self.invalid(error))?.await
    }

    fn invalid(&self, cause: impl std::fmt::Display) -> Error {
        Error::invalid(format!("the arguments of {} are not valid: {cause}", self.name()))
    }
}
