//! Hears of the passwords that a page is about to send, whoever has filled them in.

use crate::Session;
use crate::cdp::{Ack, page, runtime};
use crate::snapshot::internal::{lone_function, named};

const BINDING: &str = "tellPassword";
/// The page's own scripts see nothing of it.
const WORLD: &str = "axref passwords";
const WATCH: &str = include_str!("../script/js/passwords.js");

/// Each password then comes as the payload of a `Runtime.bindingCalled`. In Chromium 130, a frame that
/// `is_waiting` never loads if the script is run at once.
pub(super) fn watch(session: &Session, is_waiting: bool) -> Ack {
    let function = lone_function(WATCH);
    let source = named("passwords", &format!("({function})({BINDING})"));
    let script = page::AddScriptToEvaluateOnNewDocument::new(source).world_name(WORLD);
    let bound = session.send(runtime::AddBinding::new(BINDING).execution_context_name(WORLD));
    session.send(script.run_immediately(!is_waiting)).forget();
    bound
}

pub(super) fn told(called: &runtime::BindingCalled) -> Option<&str> {
    (called.name == BINDING).then_some(&called.payload)
}
