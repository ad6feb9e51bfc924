//! The cookies of a tab's browser context.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use crate::cdp::network::{self, CookiePartitionKey, CookieSameSite};
use crate::cdp::storage;
use crate::snapshot::quote;
use crate::target::context::Context;
use crate::{Error, ErrorKind, Result, Session, client, to_url};

const MAX_NAMED: usize = 20;

/// A cookie. Its `Debug` form leaves the value out. In JSON, a `url` may stand for its domain and path.
///
/// ```no_run
/// # async fn run(page: axref_page::Page) -> axref_page::Result<()> {
/// let mut cookie = axref_page::Cookie::new("theme", "dark", "example.com");
/// cookie.same_site = axref_page::SameSite::Strict;
/// page.set_cookie(&cookie).await?;
/// # Ok(()) }
/// ```
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", try_from = "CookieJson")]
#[non_exhaustive]
pub struct Cookie {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: String,
    /// Its host. A leading dot includes the subdomains.
    pub domain: String,
    /// The path under which it is sent.
    pub path: String,
    /// When it ends, in seconds since 1970, or `None` if it ends with the session.
    #[serde(serialize_with = "write_expiry")]
    pub expires: Option<f64>,
    /// Whether scripts are kept from it.
    pub http_only: bool,
    /// Whether it is sent only over HTTPS.
    pub secure: bool,
    /// Which requests from other sites carry it.
    pub same_site: SameSite,
    /// The top-level site that a partitioned cookie belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<String>,
    #[serde(rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    has_cross_site_ancestor: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a cookie")]
struct CookieJson {
    name: String,
    value: String,
    url: Option<String>,
    domain: Option<String>,
    path: Option<String>,
    expires: Option<f64>,
    #[serde(default)]
    http_only: bool,
    secure: Option<bool>,
    #[serde(default)]
    same_site: SameSite,
    partition_key: Option<String>,
    #[serde(rename = "_crHasCrossSiteAncestor")]
    has_cross_site_ancestor: Option<bool>,
}

impl TryFrom<CookieJson> for Cookie {
    type Error = Error;

    fn try_from(written: CookieJson) -> Result<Self> {
        let name = &written.name;
        let value = &written.value;
        let base = match (written.domain, written.url) {
            (Some(domain), _) => Self { domain, ..Self::new(name, value, "") },
            (None, Some(url)) => Self::for_url(name, value, &url)?,
            (None, None) => return Err(Error::invalid("a cookie needs a `domain` or a `url`")),
        };
        Ok(Self {
            path: written.path.unwrap_or(base.path),
            expires: written.expires.filter(|seconds| *seconds != WITH_THE_SESSION),
            http_only: written.http_only,
            secure: written.secure.unwrap_or(base.secure),
            same_site: written.same_site,
            partition_key: written.partition_key,
            has_cross_site_ancestor: written.has_cross_site_ancestor,
            ..base
        })
    }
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

/// How Chrome and Playwright spell the expiry of a session cookie.
const WITH_THE_SESSION: f64 = -1.0;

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
            path: "/".to_owned(),
            expires: None,
            http_only: false,
            secure: false,
            same_site: SameSite::Lax,
            partition_key: None,
            has_cross_site_ancestor: None,
        }
    }

    /// A session cookie as the page at `url` would set it: for its host and its folder, and secure
    /// if that is HTTPS.
    pub fn for_url(name: &str, value: &str, url: &str) -> Result<Self> {
        let parsed = to_url(url).ok().and_then(|url| url::Url::parse(&url).ok());
        let parsed = parsed.filter(|url| url.scheme().starts_with("http"));
        let url =
            parsed.ok_or_else(|| Error::invalid("a cookie's `url` must be an HTTP address"))?;
        let folder = url.path().rfind('/').map_or("/", |at| &url.path()[..=at]);
        Ok(Self {
            path: folder.to_owned(),
            secure: url.scheme() == "https",
            ..Self::new(name, value, url.host_str().unwrap_or_default())
        })
    }

    fn from_browser(cookie: network::Cookie) -> Self {
        let partition = cookie.partition_key;
        Self {
            name: cookie.name,
            value: cookie.value,
            domain: cookie.domain,
            path: cookie.path,
            expires: cookie.expires.filter(|seconds| *seconds != WITH_THE_SESSION),
            http_only: cookie.http_only,
            secure: cookie.secure,
            same_site: match cookie.same_site {
                Some(CookieSameSite::Strict) => SameSite::Strict,
                Some(CookieSameSite::None) => SameSite::None,
                _ => SameSite::Lax,
            },
            has_cross_site_ancestor: partition.as_ref().map(|key| key.has_cross_site_ancestor),
            partition_key: partition.map(|key| key.top_level_site),
        }
    }

    fn partition(&self) -> Option<CookiePartitionKey> {
        let site = self.partition_key.as_ref()?;
        Some(CookiePartitionKey::new(site, self.has_cross_site_ancestor.unwrap_or(true)))
    }
}

impl fmt::Debug for Cookie {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cookie({:?} for {}{})", self.name, self.domain, self.path)
    }
}

pub(crate) async fn all(tab: &Session) -> Result<Vec<Cookie>> {
    let mut command = storage::GetCookies::new();
    let cookies = match Context::of(tab).await? {
        Context::Unnamed => {
            #[expect(
                deprecated,
                reason = "its successor reaches no incognito window or second profile"
            )]
            let cookies = tab.send(network::GetAllCookies::new()).await?.cookies;
            cookies
        }
        context => {
            command.browser_context_id = context.into_id();
            tab.browser().session().send(command).await?.cookies
        }
    };
    Ok(cookies.into_iter().map(Cookie::from_browser).collect())
}

pub(crate) async fn set(tab: &Session, cookie: &Cookie) -> Result<()> {
    let same_site = match cookie.same_site {
        SameSite::Strict => CookieSameSite::Strict,
        SameSite::Lax => CookieSameSite::Lax,
        SameSite::None => CookieSameSite::None,
    };
    let mut command = network::SetCookie::new(&cookie.name, &cookie.value)
        .domain(&cookie.domain)
        .path(&cookie.path)
        .secure(cookie.secure)
        .http_only(cookie.http_only)
        .same_site(same_site);
    command.expires = cookie.expires;
    command.partition_key = cookie.partition();
    let refusal = describe_refusal(std::slice::from_ref(cookie));
    #[expect(deprecated, reason = "Chrome still reports some refusals only by `success`")]
    match tab.send(command).await.map(|reply| reply.success) {
        Ok(true) => Ok(()),
        Ok(false) => Err(Error::new(ErrorKind::Refused, refusal)),
        Err(error) if error.kind() == client::ErrorKind::Protocol => {
            Err(Error::from(error).with_kind(ErrorKind::Refused).reworded(refusal))
        }
        Err(error) => Err(error.into()),
    }
}

/// Names the cookies, and the usual causes.
pub fn describe_refusal(cookies: &[Cookie]) -> String {
    let names =
        Vec::from_iter(cookies.iter().take(MAX_NAMED).map(|cookie| quote(&cookie.name))).join(", ");
    let (noun, whose) =
        if cookies.len() == 1 { ("cookie", "its") } else { ("cookies", "each one's") };
    let more = if cookies.len() > MAX_NAMED { " and more" } else { "" };
    format!(
        "the browser refused the {noun} {names}{more}; check {whose} domain, and that SameSite=None goes with secure"
    )
}

pub(crate) async fn delete(tab: &Session, cookie: &Cookie) -> Result<()> {
    let mut command =
        network::DeleteCookies::new(&cookie.name).domain(&cookie.domain).path(&cookie.path);
    command.partition_key = cookie.partition();
    tab.send(command).await?;
    Ok(())
}
