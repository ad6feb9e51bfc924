//! The tools, and the list of them all.

mod actions;
mod batch;
mod cookies;
mod emulation;
mod form;
pub(crate) mod journal;
mod logs;
mod mouse;
mod navigation;
mod network;
pub(crate) mod pdf;
mod routes;
mod screenshot;
mod script;
pub(crate) mod snapshot;
mod verification;
mod wait;
mod web_storage;
pub(crate) mod webmcp;

use axref_page::snapshot::quote;

use crate::config::Settings;
use crate::registry::Topic::{
    Actions, Checks, Cookies, Everyday, Logs, Mouse, Network, PageTools, Pages, Recording, Setup,
    WebStorage,
};
use crate::registry::{Entry, ToolSpec, entry};
use crate::{Error, Result};

pub(crate) const ALL: &[Entry] = &[
    entry::<navigation::Navigate>(Pages),
    entry::<navigation::Back>(Pages),
    entry::<navigation::Forward>(Pages),
    entry::<navigation::Reload>(Pages),
    entry::<snapshot::TakeSnapshot>(Everyday("Read a page as a tree of roles, names and refs")),
    entry::<snapshot::Find>(Everyday(
        "Search the page, and get the matching lines with their refs",
    )),
    entry::<actions::ClickOn>(Everyday("Click an element")),
    entry::<form::Type>(Everyday("Put text in a field")),
    entry::<form::InsertText>(Actions),
    entry::<form::FillForm>(Actions),
    entry::<form::SelectOption>(Everyday("Choose an option of a drop-down")),
    entry::<form::Check>(Actions),
    entry::<form::Focus>(Actions),
    entry::<actions::Hover>(Actions),
    entry::<actions::Scroll>(Actions),
    entry::<actions::Drag>(Actions),
    entry::<actions::DropOn>(Actions),
    entry::<actions::PressKey>(Everyday("Press a key")),
    entry::<form::FileUpload>(Actions),
    entry::<actions::HandleDialog>(Actions),
    entry::<script::Evaluate>(Actions),
    entry::<wait::WaitFor>(Actions),
    entry::<wait::Wait>(Everyday("Wait for an element, an address, text or a download")),
    entry::<batch::Batch>(Actions),
    entry::<screenshot::TakeScreenshot>(Everyday("Take a picture")),
    entry::<navigation::ManageTabs>(Pages),
    entry::<emulation::Resize>(Pages),
    entry::<emulation::EmulateMedia>(Pages),
    entry::<logs::ConsoleMessages>(Logs),
    entry::<logs::NetworkRequests>(Logs),
    entry::<logs::NetworkRequest>(Logs),
    entry::<navigation::Downloads>(Logs),
    entry::<navigation::Close>(Everyday("End the session")),
    entry::<mouse::Move>(Mouse),
    entry::<mouse::ClickAt>(Mouse),
    entry::<mouse::DragAt>(Mouse),
    entry::<mouse::Press<true>>(Mouse),
    entry::<mouse::Press<false>>(Mouse),
    entry::<mouse::Wheel>(Mouse),
    entry::<screenshot::SavePdf>(Logs),
    entry::<network::SetNetworkState>(Network),
    entry::<routes::AddRoute>(Network),
    entry::<routes::ListRoutes>(Network),
    entry::<routes::Unroute>(Network),
    entry::<cookies::List>(Cookies),
    entry::<cookies::Get>(Cookies),
    entry::<cookies::Set>(Cookies),
    entry::<cookies::Delete>(Cookies),
    entry::<cookies::Clear>(Cookies),
    entry::<cookies::SaveState>(Cookies),
    entry::<cookies::LoadState>(Cookies),
    entry::<web_storage::List<true>>(WebStorage),
    entry::<web_storage::Get<true>>(WebStorage),
    entry::<web_storage::Set<true>>(WebStorage),
    entry::<web_storage::Delete<true>>(WebStorage),
    entry::<web_storage::Clear<true>>(WebStorage),
    entry::<web_storage::List<false>>(WebStorage),
    entry::<web_storage::Get<false>>(WebStorage),
    entry::<web_storage::Set<false>>(WebStorage),
    entry::<web_storage::Delete<false>>(WebStorage),
    entry::<web_storage::Clear<false>>(WebStorage),
    entry::<verification::GenerateLocator>(Checks),
    entry::<verification::VerifyElement>(Checks),
    entry::<verification::VerifyText>(Checks),
    entry::<verification::VerifyList>(Checks),
    entry::<verification::VerifyValue>(Checks),
    entry::<webmcp::List>(PageTools),
    entry::<webmcp::Call>(PageTools),
    entry::<journal::SaveRecording>(Recording),
    entry::<journal::StartTracing>(Recording),
    entry::<journal::StopTracing>(Recording),
    entry::<journal::StartVideo>(Recording),
    entry::<journal::StopVideo>(Recording),
    entry::<emulation::GetConfig>(Setup),
];

pub(crate) fn offered(settings: &Settings) -> Vec<ToolSpec> {
    ALL.iter()
        .filter(|tool| tool.is_offered(settings))
        .map(Entry::spec_with_common_arguments)
        .collect()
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
