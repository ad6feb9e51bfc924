//! Runs the caller's JavaScript in the page's main world.

use serde::de::DeserializeOwned;

use crate::cdp::dom;
use crate::cdp::runtime::{self, CallArgument, ExceptionDetails, RemoteObject};
use crate::client::{Value, serde_json};
use crate::snapshot::internal::{json_value, named, to_json};
use crate::snapshot::quote;
use crate::text::without_found_value;
use crate::{Element, Error, ErrorKind, Result, Session};

const MAX_EXCEPTION_CHARS: usize = 4000;

/// What to make of a script's result.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Value,
    /// Whether it is truthy. This is only a look at the page, and so no user gesture.
    Truth,
    Nothing,
}

impl Wanted {
    /// Whoever asks for `()` wants the effect, whatever the script returns.
    pub(crate) fn as_type<T>() -> Self {
        if size_of::<T>() == 0 { Self::Nothing } else { Self::Value }
    }
}

/// Releases a remote object, also when the call is cancelled.
pub(crate) struct RemoteHandle<'a>(&'a Session, Option<String>);

impl RemoteHandle<'_> {
    pub(crate) fn id(&self) -> &str {
        self.1.as_deref().unwrap_or_default()
    }
}

impl Drop for RemoteHandle<'_> {
    fn drop(&mut self) {
        if let Some(id) = self.1.take() {
            self.0.send(runtime::ReleaseObject::new(id)).forget();
        }
    }
}

pub(crate) fn decode<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(|error| {
        let message = error.to_string();
        let cause = without_found_value(&message);
        Error::new(ErrorKind::ResultType, format!("the script's result has another type: {cause}"))
    })
}

/// Calls a function, or evaluates an expression, in the top document of `tab` or on an element.
pub(crate) async fn call(
    tab: &Session,
    element: Option<&Element>,
    function: &str,
    values: &[Value],
    wanted: Wanted,
) -> Result<Value> {
    let session = &element.map_or(tab, Element::session).with_timeout(tab.timeout());
    let this = receiver(session, element).await?;
    let arguments = values.iter().map(|value| CallArgument::new().value(value.clone()));
    let mut command =
        runtime::CallFunctionOn::new(named("evaluate", &wrap(function, element.is_some(), wanted)))
            .arguments(Vec::from_iter(arguments))
            .return_by_value(true)
            .user_gesture(wanted != Wanted::Truth)
            .await_promise(true);
    command.object_id.clone_from(&this.1);
    let reply = session.send(command).await?;
    let _result = RemoteHandle(session, reply.result.object_id);
    if let Some(details) = reply.exception_details {
        return Err(thrown(session, details));
    }
    json_value(reply.result.value, reply.result.unserializable_value.as_deref())
        .map_err(|why| Error::new(ErrorKind::ResultType, why))
}

/// The page's own handle to the element, or to its window.
pub(crate) async fn receiver<'a>(
    session: &'a Session,
    element: Option<&Element>,
) -> Result<RemoteHandle<'a>> {
    let Some(element) = element else {
        return Ok(RemoteHandle(
            session,
            session.send(runtime::Evaluate::new(named("call", "this"))).await?.result.object_id,
        ));
    };
    let resolved = session.send(dom::ResolveNode::new().backend_node_id(element.backend_node_id()));
    let this = RemoteHandle(session, resolved.await?.object.object_id);
    // The id names this element only if its document is still the one there.
    element.call::<()>("function () {}", &[]).await?;
    Ok(this)
}

fn wrap(function: &str, takes_element: bool, wanted: Wanted) -> String {
    let function = function.trim().trim_end_matches(';');
    let first =
        if takes_element { "this.nodeType === 3 ? this.parentElement : this, " } else { "" };
    let convert = match wanted {
        Wanted::Truth => "(result) => !!result".to_owned(),
        Wanted::Nothing => "() => {}".to_owned(),
        Wanted::Value => to_json(),
    };
    let result =
        format!("typeof axrefGiven === 'function' ? axrefGiven({first}...arguments) : axrefGiven");
    format!(
        "async function () {{ const axrefGiven = ({function}\n);\nreturn ({convert})(await ({result})); }}"
    )
}

fn thrown(session: &Session, mut details: ExceptionDetails) -> Error {
    let _exception =
        RemoteHandle(session, details.exception.as_mut().and_then(|one| one.object_id.take()));
    let text = match details.exception {
        Some(RemoteObject { description: Some(text), .. }) => text,
        Some(RemoteObject { value, .. }) => value.unwrap_or_default().to_string(),
        None => details.text,
    };
    let text: String = text.chars().take(MAX_EXCEPTION_CHARS).collect();
    Error::new(ErrorKind::Script, format!("the script threw {}", quote(&text)))
}
