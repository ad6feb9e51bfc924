//! Turns each tool's schema into a shell command, and that command's words into its arguments.

use clap::builder::PossibleValue;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Map, Value};

use crate::registry::Entry;
use crate::tools;

/// Flags of the shell alone: a tool's parameter, its letter and its other names.
const SHORTHANDS: [(&str, Option<char>, &[&str]); 4] = [
    ("interactive", Some('i'), &[]),
    ("depth", Some('d'), &[]),
    ("target", Some('s'), &["scope", "selector"]),
    ("filename", Some('o'), &[]),
];

/// The example's first word is the command, and the tool's own name works too.
pub(super) fn name_of(tool: &Entry) -> &'static str {
    tool.info.example.split(' ').next().unwrap_or_default()
}

pub(super) fn tool_of(command: &str) -> Option<&'static Entry> {
    tools::ALL.iter().find(|tool| name_of(tool) == command)
}

fn kebab(name: &str) -> String {
    name.chars()
        .flat_map(|c| c.is_uppercase().then_some('-').into_iter().chain(c.to_lowercase()))
        .collect()
}

/// The parameters that a person has use for. `element` only describes a target to an MCP client.
fn parameters(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let all = schema["properties"].as_object().into_iter().flatten();
    all.filter(|(name, _)| !name.to_lowercase().ends_with("element"))
}

/// Suggests a schema's values to `--help` and completions, and leaves the judging to the tool.
#[derive(Clone)]
struct Suggestions(Vec<String>);

impl clap::builder::TypedValueParser for Suggestions {
    type Value = String;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        word: &std::ffi::OsStr,
    ) -> Result<String, clap::Error> {
        clap::builder::StringValueParser::new().parse_ref(command, arg, word)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        (!self.0.is_empty()).then(|| Box::new(self.0.iter().map(PossibleValue::new)) as _)
    }
}

pub(super) fn of(tool: &Entry) -> Command {
    let spec = tool.spec();
    let long_name = tool.info.name.replace('_', "-");
    let argument = |(name, schema): (&String, &Value)| {
        let place = tool.info.positional.iter().position(|positional| positional == name);
        // A word can be left out only if all those after it can.
        let later = place.map_or(&[][..], |place| &tool.info.positional[place..]);
        let required = spec.parameters["required"].as_array().into_iter().flatten();
        let is_required =
            required.into_iter().any(|one| one == name || later.iter().any(|word| one == word));
        let arg = Arg::new(name)
            .help(schema["description"].as_str().unwrap_or_default().to_owned())
            .required(is_required);
        let shorthand = SHORTHANDS.iter().find(|(parameter, ..)| parameter == name);
        let arg =
            match (place, shorthand.filter(|_| name != "target" || tool.info.name == "snapshot")) {
                (Some(place), _) => arg.index(place + 1),
                (None, Some((_, letter, others))) => {
                    arg.long(kebab(name)).short(*letter).visible_aliases(*others)
                }
                (None, None) => arg.long(kebab(name)),
            };
        if schema["type"] == "boolean" && place.is_none() {
            return arg.action(ArgAction::SetTrue);
        }
        let values = [schema, &schema["items"], &schema["anyOf"][0]]
            .into_iter()
            .filter_map(|part| part["enum"].as_array())
            .flatten();
        arg.action(if schema["type"] == "array" { ArgAction::Append } else { ArgAction::Set })
            .value_name(kebab(name).to_uppercase())
            .value_parser(Suggestions(
                values.filter_map(Value::as_str).map(str::to_owned).collect(),
            ))
            .allow_negative_numbers(true)
    };
    Command::new(name_of(tool))
        .visible_aliases(Some(long_name).filter(|name| name != name_of(tool)))
        .about(spec.description.trim_end_matches('.').to_owned())
        .after_help(format!("Example:\n  axref {}", tool.info.example))
        .args(parameters(&spec.parameters).map(argument))
}

/// Everything stays text, which the registry then fits to the schema.
pub(super) fn arguments(tool: &Entry, given: &ArgMatches) -> Value {
    let mut arguments = Map::new();
    let spec = tool.spec();
    let is_given = |name: &str| given.value_source(name) == Some(ValueSource::CommandLine);
    for (name, schema) in parameters(&spec.parameters).filter(|(name, _)| is_given(name)) {
        let mut words = given
            .get_raw(name)
            .into_iter()
            .flatten()
            .map(|word| Value::from(word.to_string_lossy()));
        let value = if schema["type"] == "array" { Some(words.collect()) } else { words.next() };
        arguments.extend(value.map(|value| (name.clone(), value)));
    }
    arguments.into()
}
