//! The cookies of a tab's browser context.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::client::{Value, json, serde_json};
use crate::snapshot::quote;
use crate::{Error, ErrorKind, Page, Result};

/// A cookie. Its `Debug` form leaves the value out.
///
/// ```no_run
/// # async fn run(page: axref_page::Page) -> axref_page::Result<()> {
/// let mut cookie = axref_page::Cookie::new("theme", "dark", "example.com");
/// cookie.same_site = axref_page::SameSite::Strict;
/// page.set_cookie(&cookie).await?;
/// # Ok(()) }
/// ```
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cookie {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: String,
    /// Its host. A leading dot includes the subdomains.
    pub domain: String,
    /// The path under which it is sent.
    #[serde(default = "root_path")]
    pub path: String,
    /// When it ends, in seconds since 1970, or `None` if it ends with the session.
    #[serde(default, deserialize_with = "read_expiry", serialize_with = "write_expiry")]
    pub expires: Option<f64>,
    /// Whether scripts are kept from it.
    #[serde(default)]
    pub http_only: bool,
    /// Whether it is sent only over HTTPS.
    #[serde(default)]
    pub secure: bool,
    /// Which requests from other sites carry it.
    #[serde(default)]
    pub same_site: SameSite,
    /// The top-level site that a partitioned cookie belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<String>,
    #[serde(rename = "_crHasCrossSiteAncestor", default, skip_serializing_if = "Option::is_none")]
    has_cross_site_ancestor: Option<bool>,
}

/// A cookie's `SameSite` attribute.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SameSite {
    /// No request from another site carries the cookie.
    #[serde(alias = "strict")]
    Strict,
    /// Only a navigation does.
    #[default]
    #[serde(alias = "lax")]
    Lax,
    /// Every request does. The cookie must be `secure`.
    #[serde(alias = "none")]
    None,
}

fn root_path() -> String {
    "/".to_owned()
}

/// How Chrome and Playwright spell the expiry of a session cookie.
const WITH_THE_SESSION: f64 = -1.0;

fn read_expiry<'de, D: Deserializer<'de>>(source: D) -> Result<Option<f64>, D::Error> {
    Ok(Option::deserialize(source)?.filter(|seconds| *seconds != WITH_THE_SESSION))
}

fn write_expiry<S: Serializer>(expires: &Option<f64>, sink: S) -> Result<S::Ok, S::Error> {
    sink.serialize_f64(expires.unwrap_or(WITH_THE_SESSION))
}

impl Cookie {
    /// A session cookie for every path of a host.
    pub fn new(name: &str, value: &str, domain: &str) -> Self {
        Self {
            name: name.to_owned(),
            value: value.to_owned(),
            domain: domain.trim().to_ascii_lowercase(),
            path: root_path(),
            expires: None,
            http_only: false,
            secure: false,
            same_site: SameSite::Lax,
            partition_key: None,
            has_cross_site_ancestor: None,
        }
    }

    fn from_browser(mut cookie: Value) -> Option<Self> {
        let partition = cookie["partitionKey"].take();
        cookie["partitionKey"] = partition["topLevelSite"].clone();
        cookie["_crHasCrossSiteAncestor"] = partition["hasCrossSiteAncestor"].clone();
        serde_json::from_value(cookie).ok()
    }

    fn for_browser(&self) -> Value {
        let mut cookie = json!(self);
        if let Some(site) = &self.partition_key {
            cookie["partitionKey"] = json!({ "topLevelSite": site, "hasCrossSiteAncestor": self.has_cross_site_ancestor.unwrap_or(true) });
        }
        cookie
    }
}

impl fmt::Debug for Cookie {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cookie({:?} for {}{})", self.name, self.domain, self.path)
    }
}

impl Page {
    /// Every cookie of the tab's browser context.
    pub async fn cookies(&self) -> Result<Vec<Cookie>> {
        let params = self.in_context(json!({})).await?;
        let mut reply =
            self.0.session.browser().session().send_raw("Storage.getCookies", &params).await?;
        let all = reply["cookies"].as_array_mut().into_iter().flatten();
        Ok(all.filter_map(|cookie| Cookie::from_browser(cookie.take())).collect())
    }

    /// Sets a cookie, or says that the browser refused it.
    pub async fn set_cookie(&self, cookie: &Cookie) -> Result<()> {
        let set = self.0.session.send_raw("Network.setCookie", &cookie.for_browser()).await;
        self.0.session.failure().map_or(Ok(()), Err)?;
        match set {
            Ok(reply) if reply["success"] != false => Ok(()),
            _ => {
                let message = format!(
                    "the browser refused the cookie {}; check its domain, and that SameSite=None goes with secure",
                    quote(&cookie.name)
                );
                Err(Error::new(ErrorKind::Refused, message))
            }
        }
    }

    /// Deletes the cookie with this one's name, domain and path.
    pub async fn delete_cookie(&self, cookie: &Cookie) -> Result<()> {
        Ok(self
            .0
            .session
            .send_raw("Network.deleteCookies", &cookie.for_browser())
            .await
            .map(drop)?)
    }
}
