//! Functions that a page calls and Rust answers.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::layer::Plan;
use crate::Session;
use crate::cdp::runtime::{BindingCalled, CallArgument, CallFunctionOn};
use crate::client::{Value, json, serde_json};
use crate::snapshot::internal::{lone_function, named};

pub(super) const CHANNEL: &str = "__axrefBinding";
const DEFINE: &str = include_str!("../script/js/binding.js");
const SETTLE: &str = "(channel, id, value, error) => {
    const calls = globalThis[`${channel}Calls`];
    const call = calls?.get(id);
    calls?.delete(id);
    if (error === null) call?.resolve(value);
    else call?.reject(new Error(error));
}";

#[derive(Deserialize)]
struct Invocation {
    name: String,
    arguments: Vec<Value>,
}

/// A call gives up by itself after twice `patience`, in case nobody is left to answer it.
pub(super) fn script(name: &str, patience: Duration) -> String {
    let define = lone_function(DEFINE);
    let milliseconds = patience.saturating_mul(2).as_millis().min(i32::MAX as u128);
    named("binding", &format!("({define})({}, {}, {milliseconds})", json!(name), json!(CHANNEL)))
}

/// With `is_overloaded`, the call is refused.
pub(super) async fn answer(
    session: Session,
    plan: Arc<Plan>,
    called: BindingCalled,
    is_overloaded: bool,
) {
    let Some((id, message)) = called.payload.split_once(' ') else { return };
    let result = if is_overloaded {
        Err("too many calls of bindings are under way".to_owned())
    } else {
        invoke(&plan, message, session.timeout()).await
    };
    let values =
        [json!(CHANNEL), json!(id), json!(result.as_ref().ok()), json!(result.as_ref().err())];
    let arguments = values.map(|value| CallArgument::new().value(value));
    let settle = CallFunctionOn::new(named("call", SETTLE))
        .execution_context_id(called.execution_context_id);
    session.send(settle.arguments(arguments)).forget();
}

async fn invoke(plan: &Plan, message: &str, patience: Duration) -> Result<Value, String> {
    let unreadable = |_| "the binding's arguments are nested too deeply";
    let Invocation { name, arguments } = serde_json::from_str(message).map_err(unreadable)?;
    let handler = plan.settings.bindings.get(&name).ok_or("the binding has been removed")?;
    handler
        .call(arguments, patience)
        .await
        .map_err(|cause| format!("the binding's closure {cause}"))?
}
