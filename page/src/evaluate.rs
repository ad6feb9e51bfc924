//! Runs the caller's own JavaScript among the page's variables.

use serde::de::DeserializeOwned;

use crate::client::{Value, json, serde_json};
use crate::snapshot::quote;
use crate::{Element, Error, ErrorKind, Locator, Page, Result, Session, text_of};

const MAX_EXCEPTION_CHARS: usize = 4000;

/// Releases a remote object, also when the call is cancelled.
struct Held<'a>(&'a Session, Value);

impl Drop for Held<'_> {
    fn drop(&mut self) {
        if self.1.is_string() {
            self.0.send_raw("Runtime.releaseObject", &json!({ "objectId": self.1 })).forget();
        }
    }
}

fn decode<T: DeserializeOwned>(value: Value) -> Result<T> {
    // Whoever asks for `()` wants the effect, whatever the script returns.
    let value = if size_of::<T>() == 0 { Value::Null } else { value };
    serde_json::from_value(value).map_err(|error| {
        // serde quotes the offending value, which may be a secret.
        let cause = error.to_string();
        let cause = cause.rfind("expected ").map_or(&*cause, |at| &cause[at..]);
        Error::new(ErrorKind::ResultType, format!("the script's result has another type: {cause}"))
    })
}

impl Page {
    /// Calls a JavaScript function with JSON arguments, and awaits its result. A plain expression
    /// works too, but statements need a function around them. `undefined` becomes null, and an
    /// exception an error with its stack. Ask for `()` to ignore the result.
    ///
    /// ```no_run
    /// # async fn run(page: axref_page::Page) -> axref_page::Result<()> {
    /// let sum: u32 = page.evaluate("(a, b) => a + b", &[1.into(), 2.into()]).await?;
    /// let turn: Option<String> = page.evaluate_on("#board", "board => board.dataset.turn", &[]).await?;
    /// page.evaluate::<()>("document.title = 'Done'", &[]).await?;
    /// # Ok(()) }
    /// ```
    pub async fn evaluate<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: &[Value],
    ) -> Result<T> {
        decode(self.unless_dialog(self.run_script(None, function, arguments, "")).await?)
    }

    /// Like [`evaluate`](Self::evaluate), in an element's frame, with the element as first argument.
    pub async fn evaluate_on<T: DeserializeOwned>(
        &self,
        target: impl Into<Locator>,
        function: &str,
        arguments: &[Value],
    ) -> Result<T> {
        let element = self.locate(target).await?;
        decode(self.unless_dialog(self.run_script(Some(&element), function, arguments, "")).await?)
    }

    /// `operator` is put before the result, as `!!` is for a predicate.
    pub(crate) async fn run_script(
        &self,
        element: Option<&Element>,
        function: &str,
        values: &[Value],
        operator: &str,
    ) -> Result<Value> {
        let session = element.map_or(&self.0.session, Element::session);
        let this =
            match element {
                Some(element) => {
                    let resolved = session.send_raw(
                        "DOM.resolveNode",
                        &json!({ "backendNodeId": element.backend_node_id() }),
                    );
                    let this = Held(session, resolved.await?["object"]["objectId"].take());
                    // The id names this element only if its document is still the one there.
                    element.call::<()>("function () {}", &[]).await.map(|()| this)?
                }
                None => {
                    Held(
                        session,
                        session
                            .send_raw("Runtime.evaluate", &json!({ "expression": "this" }))
                            .await?["result"]["objectId"]
                            .take(),
                    )
                }
            };
        let function = function.trim().trim_end_matches(';');
        let first = if element.is_some() {
            "this.nodeType === 3 ? this.parentElement : this, "
        } else {
            ""
        };
        let params = json!({
            "objectId": this.1,
            "functionDeclaration": format!(
                "async function () {{ const axrefGiven = ({function}\n);\n\
                 return {operator}(await (typeof axrefGiven === 'function' ? axrefGiven({first}...arguments) : axrefGiven)); }}"
            ),
            "arguments": values.iter().map(|value| json!({ "value": value })).collect::<Vec<_>>(),
            "returnByValue": true,
            "awaitPromise": true,
        });
        let mut reply = session.send_raw("Runtime.callFunctionOn", &params).await?;
        let _results = [&reply["result"], &reply["exceptionDetails"]["exception"]]
            .map(|one| Held(session, one["objectId"].clone()));
        let thrown = &reply["exceptionDetails"]["exception"];
        if thrown.is_null() {
            // JSON has no -0, NaN or big integers. Those that have a value get it.
            let special = text_of(&reply["result"]["unserializableValue"]);
            let number = special.trim_end_matches('n').parse::<i64>();
            return Ok(number.map_or_else(|_| reply["result"]["value"].take(), Value::from));
        }
        let text = thrown["description"]
            .as_str()
            .map_or_else(|| thrown["value"].to_string(), str::to_owned);
        let text: String =
            self.0.monitor.state().secrets.mask(&text).chars().take(MAX_EXCEPTION_CHARS).collect();
        Err(Error::new(ErrorKind::Script, format!("the script threw {}", quote(&text))))
    }
}
