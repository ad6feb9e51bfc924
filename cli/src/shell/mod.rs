//! The command line: its own commands, and one for each tool.

mod agent;
mod daemon;
mod doctor;
mod help;
mod one_shot;
mod output;
mod raw;
#[cfg(test)]
mod reference;
pub(crate) mod replay;
mod run;
mod tool_commands;

use std::process::ExitCode;

use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use serde_json::{Value, json};

use self::daemon::Session;
use self::output::Output;
use crate::config::{self, Settings};
use crate::disk::{self, Readers};
use crate::registry::Entry;
use crate::{Error, ErrorKind, Result, mcp, tools};

/// What Linux gives a main thread. Windows gives an eighth of it, which a session all but fills.
const STACK_BYTES: usize = 8 << 20;

/// Reads web pages as trees of roles, names and refs, and acts on them.
#[derive(Parser)]
#[command(name = "axref", version, subcommand_required = true, arg_required_else_help = true)]
struct GlobalFlags {
    /// Print JSON
    #[arg(long, global = true, display_order = 900)]
    json: bool,
    /// Which session, where several are open
    #[arg(
        long,
        global = true,
        env = "AXREF_SESSION",
        default_value = "default",
        value_name = "NAME",
        display_order = 901
    )]
    session: String,
    /// Log each protocol command to stderr, without its parameters
    #[arg(long, global = true, display_order = 902)]
    verbose: bool,
}

#[derive(Subcommand)]
enum BuiltinCommand {
    /// Open a page, and start a session that later commands work on
    #[command(after_help = "Examples:\n  axref open example.com\n  axref open --cdp 9222")]
    Open(Open),
    /// Serve the tools to an MCP client, on stdin and stdout or over HTTP
    #[command(
        after_help = "Examples:\n  axref mcp --headless --caps vision\n  axref mcp --port 8931"
    )]
    Mcp {
        #[command(flatten)]
        settings: Settings,
        /// Playwright MCP's older way to say --caps vision
        #[arg(long, hide = true)]
        vision: bool,
    },
    /// Have a model carry out a task
    #[command(after_help = "Example:\n  axref agent 'Play e2-e4' --url board.html --model NAME")]
    Agent(agent::Flags),
    /// Play a recording, and fail at the step where the page differs
    #[command(after_help = "Example:\n  axref run order.json --secrets logins.env")]
    Run(run::Flags),
    /// Send one protocol command, and print its result
    #[command(after_help = "Example:\n  axref send Runtime.evaluate '{\"expression\": \"1 + 1\"}'")]
    Send(raw::Send),
    /// Print protocol events as JSON Lines
    #[command(after_help = "Example:\n  axref events Network Page.loadEventFired")]
    Events(raw::Events),
    /// Find out why no browser can be found or reached
    Doctor(doctor::Flags),
    /// Print completions for a shell
    #[command(after_help = "Example:\n  source <(axref completions bash)")]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print a skill that teaches an agent these commands
    #[command(after_help = "Example:\n  axref skill > SKILL.md")]
    Skill,
    #[command(hide = true)]
    HoldSession,
    #[command(hide = true)]
    PdfText,
}

#[derive(Args)]
struct Open {
    /// An address or a file
    url: Option<String>,
    /// End the session after this long without a command
    #[arg(long, value_name = "SECONDS", default_value_t = 1800)]
    idle_exit: u32,
    #[command(flatten)]
    settings: Settings,
}

fn command_of(tool: &Entry) -> clap::Command {
    let command = tool_commands::of(tool);
    if tool.info.name == "snapshot" { one_shot::Flags::augment_args(command) } else { command }
}

/// To describe every command takes longer than most calls do.
fn command_for(first_word: Option<String>) -> clap::Command {
    match first_word.as_deref().and_then(tool_commands::tool_of) {
        Some(tool) => GlobalFlags::command().subcommand(command_of(tool)),
        None => command(),
    }
}

fn command() -> clap::Command {
    let mut line = BuiltinCommand::augment_subcommands(GlobalFlags::command())
        .subcommands(tools::ALL.iter().map(command_of))
        .mut_subcommand("mcp", Settings::parse_as_playwright_does);
    for name in ["open", "agent", "run"] {
        line = line.mut_subcommand(name, Settings::hide_server_flags);
    }
    help::grouped(line)
}

/// Prints the warnings that came with the settings.
fn warned((settings, warnings): config::Resolved) -> Settings {
    warnings.iter().for_each(|warning| eprintln!("axref: warning: {warning}"));
    settings
}

/// Runs the `axref` command.
pub fn run_command_line() -> ExitCode {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(parse_and_run);
    match thread.map(std::thread::JoinHandle::join) {
        Ok(ran) => ran.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Output::failure(&Error::failed(error), false).print(),
    }
}

fn parse_and_run() -> ExitCode {
    tools::pdf::read_with_this_program();
    let words = || std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let matches = match command_for(words().next()).try_get_matches() {
        Ok(matches) => matches,
        Err(usage) => match config::refuse_unsupported(words()) {
            Err(refusal) if usage.kind() == clap::error::ErrorKind::UnknownArgument => {
                return Output::failure(&refusal, false).print();
            }
            _ => usage.exit(),
        },
    };
    let global = GlobalFlags::from_arg_matches(&matches).unwrap_or_else(|usage| usage.exit());
    if global.verbose {
        use tracing_subscriber::{filter::Targets, prelude::*};
        // Other crates' logs may hold an endpoint's token.
        let ours = Targets::new().with_target("axref", tracing::Level::DEBUG);
        tracing_subscriber::registry()
            .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr))
            .with(ours)
            .init();
    }
    let ran = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(Error::failed)
        .and_then(|runtime| {
            let ran = runtime.block_on(run(&global, &matches));
            // Reading stdin cannot be interrupted, so its thread is not waited for.
            runtime.shutdown_background();
            ran
        });
    ran.unwrap_or_else(|error| Output::failure(&error, global.json)).print()
}

async fn run(global: &GlobalFlags, matches: &ArgMatches) -> Result<Output> {
    let session = || Session::named(&global.session);
    let tool =
        matches.subcommand().and_then(|(name, given)| Some((tool_commands::tool_of(name)?, given)));
    match tool {
        Some((tool, given)) if tool.info.name == "snapshot" => {
            return snapshot(global, tool, given).await;
        }
        Some((tool, given)) => {
            let arguments = tool_commands::arguments(tool, given);
            return session()?
                .call(tool.info.name, &arguments, global.json)
                .await?
                .ok_or_else(no_session);
        }
        None => {}
    }
    match BuiltinCommand::from_arg_matches(matches).map_err(Error::invalid)? {
        BuiltinCommand::Open(Open { url, idle_exit, settings }) => {
            let (tool, arguments) =
                url.map_or(("tabs", json!({})), |url| ("navigate", json!({ "url": url })));
            let settings = warned(settings.with_file()?);
            session()?.open(settings, idle_exit, tool, &arguments, global.json).await
        }
        BuiltinCommand::Mcp { settings, vision } => {
            let mut settings = warned(settings.with_environment_and_file()?);
            settings.tools.caps.extend(vision.then_some(config::Capability::Vision));
            mcp::serve(settings).await?;
            Ok(Output::default())
        }
        BuiltinCommand::Run(flags) => flags.run(global.json).await,
        BuiltinCommand::Agent(flags) => flags.run(global.json).await,
        BuiltinCommand::Send(flags) => flags.run().await,
        BuiltinCommand::Events(flags) => flags.run().await,
        BuiltinCommand::Doctor(flags) => Ok(flags.run(global.json).await),
        BuiltinCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "axref", &mut script);
            Ok(Output::of(String::from_utf8_lossy(&script).into_owned()))
        }
        BuiltinCommand::Skill => Ok(Output::of(include_str!("../../SKILL.md").to_owned())),
        BuiltinCommand::PdfText => tools::pdf::pages_of_stdin().map(Output::of),
        BuiltinCommand::HoldSession => session()?.hold().await,
    }
}

fn no_session() -> Error {
    Error::new(
        ErrorKind::Browser,
        "no session of that name is open; start one with `axref open URL`",
    )
}

/// The one tool that also works without a session. Either way, a file gets what stdout would.
async fn snapshot(global: &GlobalFlags, tool: &Entry, given: &ArgMatches) -> Result<Output> {
    let flags = one_shot::Flags::from_arg_matches(given).map_err(Error::invalid)?;
    let mut arguments = tool_commands::arguments(tool, given);
    let file = arguments.as_object_mut().and_then(|arguments| arguments.remove("filename"));
    let answer = if flags.names_a_page() {
        None
    } else if flags.reader.is_some() {
        // This only asks whether a session is open, and leaves its baseline where it is.
        Session::named(&global.session)?.call("tabs", &json!({}), global.json).await?
    } else {
        Session::named(&global.session)?.call(tool.info.name, &arguments, global.json).await?
    };
    let mut output = match answer {
        Some(_) if flags.reader.is_some() => {
            return Err(Error::invalid(
                "a session keeps its reader; give --reader to `axref open`",
            ));
        }
        Some(output) => output,
        None if global.session == "default" || flags.names_a_page() => {
            flags.run(tool.coerce(arguments)?.arguments, global.json).await?
        }
        None => return Err(no_session()),
    };
    if let Some(path) = file.as_ref().and_then(Value::as_str).filter(|_| output.code == 0) {
        disk::write(path.as_ref(), std::mem::take(&mut output.stdout).as_bytes(), Readers::Owner)?;
    }
    Ok(output)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_command_line_is_consistent() {
        super::command().debug_assert();
    }
}
