//! What the events of a tab, its frames and its workers have told so far.

pub(crate) mod console;
mod events;
pub(crate) mod monitor;
pub(crate) mod navigation;
pub(crate) mod network;
pub(crate) mod prompts;
pub(crate) mod sessions;
pub(crate) mod settings;
mod spawned;
pub(crate) mod tab_state;

const MAX_TEXT_BYTES: usize = 4096;

/// A count of events, which orders them against an action's start.
pub(crate) type Tick = u64;

/// Cuts a text from the page to what a log keeps.
fn bounded(text: &str) -> String {
    match text.char_indices().find(|(at, _)| *at >= MAX_TEXT_BYTES) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}
