//! Functions that a page calls and Rust answers.

use std::sync::Arc;

use serde::Deserialize;

use super::layer::Plan;
use crate::Session;
use crate::cdp::runtime::{BindingCalled, CallArgument, CallFunctionOn};
use crate::client::{Value, json, serde_json};

pub(super) const CHANNEL: &str = "__axrefBinding";
const DEFINE: &str = include_str!("../js/binding.js");
const SETTLE: &str = "(channel, id, value, error) => {
    const calls = globalThis[`${channel}Calls`];
    const call = calls?.get(id);
    calls?.delete(id);
    if (error === null) call?.resolve(value);
    else call?.reject(new Error(error));
}";

#[derive(Deserialize)]
struct Invocation {
    id: String,
    name: String,
    arguments: Vec<Value>,
}

pub(super) fn script(name: &str) -> String {
    let define = DEFINE.split_once("export ").unwrap_or_default().1;
    format!("({define})({}, {})", json!(name), json!(CHANNEL))
}

/// With `is_overloaded`, the call is refused.
pub(super) async fn answer(
    session: Session,
    plan: Arc<Plan>,
    called: BindingCalled,
    is_overloaded: bool,
) {
    let Ok(Invocation { id, name, arguments }) = serde_json::from_str(&called.payload) else {
        return;
    };
    let result = match plan.settings.bindings.get(&name) {
        None => Err("the binding has been removed".to_owned()),
        Some(_) if is_overloaded => Err("too many calls of bindings are under way".to_owned()),
        Some(handler) => {
            let returned = handler.call(arguments, session.timeout()).await;
            returned.unwrap_or_else(|cause| Err(format!("the binding's closure {cause}")))
        }
    };
    let values =
        [json!(CHANNEL), json!(id), json!(result.as_ref().ok()), json!(result.as_ref().err())];
    let arguments = values.map(|value| CallArgument::new().value(value));
    let settle = CallFunctionOn::new(SETTLE).execution_context_id(called.execution_context_id);
    session.send(settle.arguments(arguments)).forget();
}
