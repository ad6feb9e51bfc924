//! Writes `docs/tools.md` from the registry, and checks that the file is current.

use clap::{Command, ValueEnum};
use serde_json::Value;

use super::tool_commands::{self, name_of};
use crate::config::Capability;
use crate::registry::Entry;
use crate::tools;

const INTRODUCTION: &str = "\
# Tools

<!-- Generated from cli/src/tools. To update it, run: INSTA_UPDATE=always scripts/test reference -->

Each tool is served [over MCP](mcp.md), to [the agent](agent.md) and as [a shell command](shell.md). An
MCP client gets the default group, and the groups that `--caps` names. The shell has them all, and its
commands work on the session that `axref open` started.

A `target` is [a ref or a selector](actions.md#targets). A ref, such as `e12`, is the label that a
snapshot shows beside an element. Required parameters are in bold. Over MCP, a tool that works on a
page also takes [`tab`](mcp.md#several-tabs-at-once), and one that acts takes [`brief`](mcp.md#long-replies).
";

fn kind(schema: &Value) -> String {
    if let Some(values) = schema["enum"].as_array() {
        let names = values.iter().filter_map(Value::as_str).map(|name| format!("`{name}`"));
        return Vec::from_iter(names).join(", ");
    }
    if let Some(forms) = schema["anyOf"].as_array() {
        return Vec::from_iter(forms.iter().map(kind)).join(", or ");
    }
    match schema["type"].as_str() {
        Some("array") => format!("list of {}", kind(&schema["items"])),
        other => other.unwrap_or("any").to_owned(),
    }
}

fn in_shell(command: &Command, parameter: &str) -> String {
    let Some(argument) = command.get_arguments().find(|argument| argument.get_id() == parameter)
    else {
        return String::new();
    };
    let place = || format!("argument {}", argument.get_index().unwrap());
    argument.get_long().map_or_else(place, |flag| format!("`--{flag}`"))
}

/// The members of a list's objects follow the list, as `fields[].name`.
fn rows(schema: &Value, prefix: &str, command: &Command) -> String {
    let mut text = String::new();
    for (name, parameter) in schema["properties"].as_object().into_iter().flatten() {
        let path = format!("{prefix}{name}");
        let is_required =
            schema["required"].as_array().is_some_and(|all| all.contains(&(**name).into()));
        let bold = if is_required { "**" } else { "" };
        let meaning = parameter["description"].as_str().unwrap_or_default();
        let cells = [
            format!("{bold}`{path}`{bold}"),
            kind(parameter),
            in_shell(command, &path),
            plain(meaning),
        ];
        text += &format!("| {} |\n", cells.join(" | "));
        text += &rows(&parameter["items"], &format!("{path}[]."), command);
    }
    text
}

/// Descriptions are written for models, and are not Markdown outside their code spans.
fn plain(description: &str) -> String {
    let escape = |(at, part): (usize, &str)| match at % 2 {
        0 => part.replace('*', r"\*").replace('<', r"\<"),
        _ => part.to_owned(),
    };
    Vec::from_iter(description.split('`').enumerate().map(escape)).join("`").replace('|', r"\|")
}

fn section(tool: &Entry) -> String {
    let spec = tool.spec();
    let effect = if spec.read_only { " It is marked as read-only." } else { "" };
    let mut text = format!("\n### {}\n\n{}{effect}\n", spec.name, plain(&spec.description));
    let rows = rows(&spec.parameters, "", &tool_commands::of(tool));
    if !rows.is_empty() {
        text +=
            &format!("\n| Parameter | Type | In the shell | Meaning |\n|---|---|---|---|\n{rows}");
    }
    text + &format!("\n```sh\naxref {}\n```\n", tool.info.example)
}

fn manual_page() -> String {
    let mut index = String::from("\n| Group | Tools, by their shell commands |\n|---|---|\n");
    let mut sections = String::new();
    for group in [None].into_iter().chain(Capability::value_variants().iter().copied().map(Some)) {
        let members =
            Vec::from_iter(tools::ALL.iter().filter(|tool| tool.info.capability == group));
        if members.is_empty() {
            continue;
        }
        let flag = group.and_then(|group| group.to_possible_value());
        let title =
            flag.map_or("Default".to_owned(), |flag| format!("`--caps {}`", flag.get_name()));
        let links = members.iter().map(|tool| format!("[{}](#{})", name_of(tool), tool.name()));
        index += &format!("| {title} | {} |\n", Vec::from_iter(links).join(", "));
        sections += &format!("\n## {title}\n");
        sections.extend(members.into_iter().map(section));
    }
    [INTRODUCTION, &index, &sections].concat()
}

#[test]
fn the_manual_describes_the_registry() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/tools.md");
    if std::env::var("INSTA_UPDATE").is_ok_and(|wish| wish == "always") {
        std::fs::write(path, manual_page()).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == manual_page();
    assert!(is_current, "docs/tools.md is out of date; its first lines say how to update it");
}
