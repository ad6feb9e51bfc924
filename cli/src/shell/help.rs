//! The overview that `axref --help` prints.

use clap::Command;

use super::tool_commands::{name_of, tool_of};
use crate::registry::Topic;
use crate::tools;

const EVERYDAY: &str = "Everyday commands";
const FOR_MODELS: &str = "For models and scripts";

const NAME_COLUMNS: usize = 16;
const COLUMNS: usize = 80;
const TEMPLATE: &str =
    "{about}\n\n{usage-heading} {usage}\n\n{before-help}Options:\n{options}{after-help}";
const AFTER_HELP: &str = "\
Examples:
  axref snapshot example.com      read a page in a browser of its own
  axref snapshot -i               read the current tab of the Chrome on port 9222
  axref open example.com          start a session, and then:
  axref click e12
  axref fill e3 'some text'
  axref close

Exit codes: 1 the action failed, 2 bad input, 3 no browser or session, 4 no such ref, element or
other thing, or several, 5 timeout, 6 the model's endpoint failed, 7 the agent gave up.";

struct Listing<'a> {
    name: &'a str,
    /// The heading, after its place among the others.
    heading: (u8, &'static str),
    /// With one, it has a line of its own.
    summary: Option<String>,
}

fn heading_of(topic: Topic) -> (u8, &'static str) {
    match topic {
        Topic::Everyday(_) => (0, EVERYDAY),
        Topic::Pages => (2, "Pages and tabs"),
        Topic::Actions => (3, "Actions"),
        Topic::PageTools => (4, "Page's tools"),
        Topic::Mouse => (5, "Mouse"),
        Topic::Logs => (6, "Logs and files"),
        Topic::Recording => (7, "Recording"),
        Topic::Network => (8, "Network"),
        Topic::Cookies => (9, "Cookies"),
        Topic::WebStorage => (10, "Web storage"),
        Topic::Checks => (11, "Checks"),
        Topic::Setup => (13, "Set-up"),
    }
}

fn listing_of(command: &Command) -> Listing<'_> {
    let name = command.get_name();
    let about = command.get_about().map(ToString::to_string);
    let (heading, summary) = match (tool_of(name).map(|tool| tool.topic), name) {
        (Some(Topic::Everyday(summary)), _) => ((0, EVERYDAY), Some(summary.to_owned())),
        (Some(topic), _) => (heading_of(topic), None),
        (None, "open") => ((0, EVERYDAY), about),
        (None, "mcp" | "agent" | "run" | "skill") => ((1, FOR_MODELS), about),
        (None, "send" | "events") => ((12, "Protocol"), None),
        (None, _) => (heading_of(Topic::Setup), None),
    };
    Listing { name, heading, summary }
}

/// The shell's own commands have none, and so come first.
fn place_in_registry(command: &str) -> Option<usize> {
    tools::ALL.iter().position(|tool| name_of(tool) == command)
}

/// Replaces clap's flat list of the subcommands with one by topic.
pub(super) fn grouped(command: Command) -> Command {
    let shown = command.get_subcommands().filter(|one| !one.is_hide_set());
    let mut listings = Vec::from_iter(shown.map(listing_of));
    listings.sort_by_key(|listing| (listing.heading, place_in_registry(listing.name)));
    let (mut described, mut listed) = (String::new(), Vec::new());
    for group in listings.chunk_by(|a, b| a.heading == b.heading) {
        let (_, heading) = group[0].heading;
        if group[0].summary.is_some() {
            described += &format!("{heading}:\n");
            for Listing { name, summary, .. } in group {
                described +=
                    &format!("  {name:NAME_COLUMNS$}{}\n", summary.as_deref().unwrap_or(""));
            }
            described.push('\n');
            continue;
        }
        let mut line = format!("  {heading:NAME_COLUMNS$}");
        for Listing { name, .. } in group {
            if line.len() + name.len() > COLUMNS {
                listed.push(line.trim_end().to_owned());
                line = " ".repeat(NAME_COLUMNS + 2);
            }
            line += &format!("{name} ");
        }
        listed.push(line.trim_end().to_owned());
    }
    let more = "More commands (`axref COMMAND --help` explains each):";
    let overview = format!("{described}{more}\n{}", listed.join("\n"));
    command.help_template(TEMPLATE).before_help(overview).after_help(AFTER_HELP)
}
