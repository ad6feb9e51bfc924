//! Saved cookies and local storage, in Playwright's storage-state format.

use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use crate::client::{EventOptions, TargetId, Value, json, serde_json};
use crate::snapshot::quote;
use crate::{Cookie, Error, ErrorKind, Page, Result, Session, text_of};

const READ: &str = "function () { return Object.keys(localStorage).sort().map((name) => ({ name, value: localStorage.getItem(name) })); }";
const WRITE: &str = "function (items) { localStorage.clear(); for (const { name, value } of items) localStorage.setItem(name, value); }";

/// Cookies and local storage. As JSON it is Playwright's storage-state file.
///
/// ```no_run
/// # async fn run(page: axref_page::Page) -> Result<(), Box<dyn std::error::Error>> {
/// use axref_page::client::serde_json;
///
/// let saved = serde_json::to_string(&page.storage_state().await?)?;
/// page.load_storage_state(&serde_json::from_str(&saved)?).await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct StorageState {
    cookies: Vec<Cookie>,
    origins: Vec<Origin>,
}

/// Either list may be absent, but some other JSON file must not pass for an empty state.
#[derive(Deserialize)]
struct Saved {
    cookies: Option<Vec<Cookie>>,
    origins: Option<Vec<Origin>>,
    #[serde(flatten)]
    others: serde_json::Map<String, Value>,
}

impl TryFrom<Saved> for StorageState {
    type Error = &'static str;

    fn try_from(Saved { cookies, origins, others }: Saved) -> Result<Self, Self::Error> {
        if cookies.is_none() && origins.is_none() && !others.is_empty() {
            return Err("a storage state has `cookies` or `origins`");
        }
        Ok(Self { cookies: cookies.unwrap_or_default(), origins: origins.unwrap_or_default() })
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Item {
    name: String,
    value: String,
}

impl fmt::Debug for StorageState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StorageState({} cookies, {} origins)", self.cookies.len(), self.origins.len())
    }
}

impl Page {
    /// The context's cookies, and the local storage of each origin that this page has shown.
    pub async fn storage_state(&self) -> Result<StorageState> {
        let visited = self.0.monitor.state().loading.origins.clone();
        let mut origins = Vec::new();
        for origin in visited {
            let local_storage: Vec<Item> =
                serde_json::from_value(self.in_origin(&origin, READ, Value::Null).await?)
                    .unwrap_or_default();
            origins.extend((!local_storage.is_empty()).then_some(Origin { origin, local_storage }));
        }
        Ok(StorageState { cookies: self.cookies().await?, origins })
    }

    /// Sets the state's cookies, and replaces the local storage of its origins. Other cookies and
    /// origins are left as they are.
    pub async fn load_storage_state(&self, state: &StorageState) -> Result<()> {
        for cookie in &state.cookies {
            self.set_cookie(cookie).await?;
        }
        for Origin { origin, local_storage } in &state.origins {
            self.in_origin(origin, WRITE, json!(local_storage)).await?;
            self.0.monitor.state().loading.origins.insert(origin.clone());
        }
        Ok(())
    }

    /// Adds the tab's context to a command's parameters. Chrome refuses the default context's id.
    pub(crate) async fn in_context(&self, mut params: Value) -> Result<Value> {
        let own = self.0.session.send_raw("Target.getTargetInfo", &json!({}));
        let contexts =
            self.0.session.browser().session().send_raw("Target.getBrowserContexts", &json!({}));
        let context = own.await?["targetInfo"]["browserContextId"].take();
        if contexts.await.unwrap_or_default()["browserContextIds"]
            .as_array()
            .is_some_and(|ids| ids.contains(&context))
        {
            params["browserContextId"] = context;
        }
        Ok(params)
    }

    /// Runs a function on a blank page of that origin, in a hidden tab. Its server is not asked.
    async fn in_origin(&self, origin: &str, function: &str, argument: Value) -> Result<Value> {
        let is_web = url::Url::parse(origin).is_ok_and(|url| url.scheme().starts_with("http"));
        if !is_web {
            return Err(Error::invalid(format!("{} is not an HTTP origin", quote(origin))));
        }
        let browser = self.0.session.browser();
        let params = self
            .in_context(json!({ "url": "about:blank", "background": true, "hidden": true }))
            .await?;
        let created = browser.session().send_raw("Target.createTarget", &params).await?;
        let helper =
            Helper(browser.attach(&TargetId::from(&*text_of(&created["targetId"]))).await?);
        let late = |_| {
            Error::new(ErrorKind::Timeout, "the storage of an origin could not be reached in time")
        };
        tokio::time::timeout(self.0.session.timeout(), helper.run(origin, function, argument))
            .await
            .map_err(late)?
    }
}

/// A tab that closes when dropped.
struct Helper(Session);

impl Helper {
    async fn run(&self, origin: &str, function: &str, argument: Value) -> Result<Value> {
        let send = |method: &str, params: Value| self.0.send_raw(method, &params);
        let mut events =
            self.0.raw_events(EventOptions::new().only(["Fetch", "Page.domContentEventFired"]));
        send("Page.enable", json!({})).await?;
        send("Network.enable", json!({})).await?;
        send("Network.setBypassServiceWorker", json!({ "bypass": true })).await?;
        send("Fetch.enable", json!({})).await?;
        let (navigation, mut answered) = (send("Page.navigate", json!({ "url": origin })), false);
        while let Some(event) = events.recv().await.transpose()? {
            if event.method() == "Fetch.requestPaused" {
                let (id, body) = (
                    event.params::<Value>()?["requestId"].take(),
                    BASE64_STANDARD.encode("<html></html>"),
                );
                send(
                    "Fetch.fulfillRequest",
                    json!({ "requestId": id, "responseCode": 200, "body": body }),
                )
                .forget();
                answered = true;
            } else if answered {
                break;
            }
        }
        navigation.await?;
        let this =
            send("Runtime.evaluate", json!({ "expression": "this" })).await?["result"]["objectId"]
                .take();
        let call = json!({ "objectId": this, "functionDeclaration": function, "arguments": [{ "value": argument }], "returnByValue": true });
        let mut reply = send("Runtime.callFunctionOn", call).await?;
        match reply["exceptionDetails"].is_null() {
            true => Ok(reply["result"]["value"].take()),
            false => Err(Error::new(
                ErrorKind::Refused,
                format!("the local storage of {} is full or blocked", quote(origin)),
            )),
        }
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.0
            .browser()
            .session()
            .send_raw("Target.closeTarget", &json!({ "targetId": self.0.target_id() }))
            .forget();
    }
}
