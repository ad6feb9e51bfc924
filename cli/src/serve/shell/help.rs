//! The overview that `axref --help` prints.

use clap::Command;

/// Each of these has a line of its own.
const DESCRIBED: [(&str, &[(&str, &str)]); 2] = [
    (
        "Everyday commands",
        &[
            ("snapshot", "Read a page as a tree of roles, names and refs"),
            ("open", "Open a page, and start a session that later commands work on"),
            ("find", "Search the page, and get the matching lines with their refs"),
            ("click", "Click an element"),
            ("fill", "Put text in a field"),
            ("select", "Choose an option of a drop-down"),
            ("press", "Press a key"),
            ("wait", "Wait for an element, an address, text or a download"),
            ("screenshot", "Take a picture"),
            ("close", "End the session"),
        ],
    ),
    (
        "For models and scripts",
        &[
            ("mcp", "Serve the tools to an MCP client"),
            ("agent", "Have a model carry out a task"),
            ("run", "Play a recording, without a model"),
        ],
    ),
];

const LISTED: [(&str, &str); 12] = [
    ("Pages and tabs", "navigate back forward reload tabs resize emulate-media"),
    (
        "Actions",
        "check fill-form insert-text focus hover scroll drag drop upload dialog eval batch wait-for",
    ),
    ("Page's tools", "webmcp-list webmcp-call"),
    ("Mouse", "mouse-click-xy mouse-move-xy mouse-drag-xy mouse-down mouse-up mouse-wheel"),
    ("Logs and files", "console requests request downloads pdf"),
    ("Recording", "save-recording start-tracing stop-tracing start-video stop-video"),
    ("Network", "route route-list unroute network-state-set"),
    (
        "Cookies",
        "cookie-list cookie-get cookie-set cookie-delete cookie-clear storage-state set-storage-state",
    ),
    (
        "Web storage",
        "localstorage-list localstorage-get localstorage-set localstorage-delete localstorage-clear \
        sessionstorage-list sessionstorage-get sessionstorage-set sessionstorage-delete sessionstorage-clear",
    ),
    (
        "Checks",
        "verify-element-visible verify-text-visible verify-list-visible verify-value generate-locator",
    ),
    ("Protocol", "send events"),
    ("Set-up", "doctor get-config completions"),
];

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

pub(super) fn grouped(command: Command) -> Command {
    let mut lines = Vec::new();
    for (heading, commands) in DESCRIBED {
        lines.push(format!("{heading}:"));
        lines.extend(commands.iter().map(|(name, about)| format!("  {name:NAME_COLUMNS$}{about}")));
        lines.push(String::new());
    }
    lines.push("More commands (`axref COMMAND --help` explains each):".to_owned());
    for (heading, names) in LISTED {
        let mut line = format!("  {heading:NAME_COLUMNS$}");
        for name in names.split(' ') {
            if line.len() + name.len() > COLUMNS {
                lines.push(line.trim_end().to_owned());
                line = " ".repeat(NAME_COLUMNS + 2);
            }
            line += &format!("{name} ");
        }
        lines.push(line.trim_end().to_owned());
    }
    command.help_template(TEMPLATE).before_help(lines.join("\n")).after_help(AFTER_HELP)
}

#[cfg(test)]
pub(super) fn names() -> Vec<&'static str> {
    let described = DESCRIBED.iter().flat_map(|(_, commands)| *commands).map(|(name, _)| *name);
    described.chain(LISTED.iter().flat_map(|(_, names)| names.split(' '))).collect()
}
