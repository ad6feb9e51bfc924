//! Emulation settings for a tab or context.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use crate::callback::Callback;
use crate::client::Value;
use crate::network::headers::HeaderChanges;
use crate::snapshot::quote;
use crate::{Error, Result};

const MAX_VIEWPORT_PX: u32 = 16_384;
const MAX_SCALE_FACTOR: f64 = 10.0;
const MAX_CPU_SLOWDOWN: f64 = 100.0;
/// Stands for every origin.
pub(crate) const ANY_ORIGIN: &str = "*";

pub(crate) type Binding = Callback<Vec<Value>, Result<Value, String>>;

/// Settings for a [tab](crate::Page::configure) or a whole
/// [context](crate::BrowserContext::configure). They reach cross-site frames and popups before their
/// first script or request, but for a screen and media, which in a browser that you attached to come
/// a moment later. Whatever is not set here stays as it was.
///
/// ```no_run
/// # async fn run(page: axref_page::Page) -> axref_page::Result<()> {
/// let in_tokyo = axref_page::Settings::new()
///     .locale("ja-JP")
///     .timezone("Asia/Tokyo")
///     .geolocation(35.68, 139.69)
///     .permission("*", "geolocation");
/// page.configure(&in_tokyo).await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    pub(crate) init_scripts: Vec<String>,
    pub(crate) bindings: BTreeMap<String, Binding>,
    pub(crate) headers: HeaderChanges,
    /// By origin, as it was given.
    http_credentials: Vec<(String, Credentials)>,
    pub(crate) proxy_credentials: Option<Credentials>,
    /// Each is an origin and a name.
    pub(crate) permissions: BTreeSet<(String, String)>,
    pub(crate) user_agent: Option<String>,
    pub(crate) locale: Option<String>,
    pub(crate) timezone: Option<String>,
    pub(crate) geolocation: Option<(f64, f64)>,
    pub(crate) viewport: Option<(u32, u32)>,
    pub(crate) scale_factor: Option<f64>,
    pub(crate) is_mobile: Option<bool>,
    pub(crate) has_touch: Option<bool>,
    pub(crate) media_type: Option<String>,
    /// An empty value resets its feature.
    pub(crate) media_features: BTreeMap<String, String>,
    pub(crate) is_offline: Option<bool>,
    pub(crate) throttling: Option<Throttling>,
    pub(crate) cpu_slowdown: Option<f64>,
    pub(crate) blocks_service_workers: Option<bool>,
    pub(crate) ignores_https_errors: Option<bool>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Credentials {
    pub(crate) user: String,
    pub(crate) password: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Throttling {
    pub(crate) latency: Duration,
    pub(crate) download: u64,
    pub(crate) upload: u64,
}

fn keyword(text: &str) -> String {
    text.trim().to_ascii_lowercase()
}

/// An origin as Chrome spells it. What is none is left for `validate` to name.
fn origin_of(text: &str) -> String {
    let url = crate::to_url(text).ok().and_then(|url| url::Url::parse(&url).ok());
    let origin =
        url.map(|url| url.origin()).filter(|origin| origin.is_tuple() && !text.contains('*'));
    origin.map_or_else(|| text.trim().to_owned(), |origin| origin.ascii_serialization())
}

impl Settings {
    /// No settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a script that runs in each new document, before the document's own.
    pub fn init_script(mut self, source: impl Into<String>) -> Self {
        self.init_scripts.push(source.into());
        self
    }

    /// Gives every document a global function, which calls `handler` with its arguments as JSON and
    /// returns a promise. An `Err` rejects that. Any page can call it, so distrust its arguments.
    ///
    /// ```
    /// use axref_page::{Settings, client::json};
    ///
    /// let settings = Settings::new().binding("count", |arguments| async move { Ok(json!(arguments.len())) });
    /// ```
    pub fn binding<F>(
        mut self,
        name: &str,
        handler: impl Fn(Vec<Value>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Value, String>> + Send + 'static,
    {
        self.bindings.insert(name.trim().to_owned(), Callback::new(handler));
        self
    }

    /// Adds a header to every request, whatever its origin. For one origin, use a [`Route`](crate::Route).
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.set(name, Some(value));
        self
    }

    /// Answers when `origin` asks for a password with a 401. `"*"` gives it to any site that asks.
    pub fn http_credentials(mut self, origin: &str, user: &str, password: &str) -> Self {
        let credentials = Credentials { user: user.to_owned(), password: password.to_owned() };
        self.http_credentials.push((origin_of(origin), credentials));
        self
    }

    /// Answers when the proxy asks for a password.
    pub fn proxy_credentials(mut self, user: &str, password: &str) -> Self {
        self.proxy_credentials =
            Some(Credentials { user: user.to_owned(), password: password.to_owned() });
        self
    }

    /// Grants `origin`, or with `"*"` every one, a permission by its name in the Permissions API, such
    /// as `geolocation`, `notifications`, `camera` or `clipboard-read`. Chrome keeps permissions for
    /// a context, so one that is granted through a tab holds for that tab's whole context.
    pub fn permission(mut self, origin: &str, name: &str) -> Self {
        self.permissions.insert((origin_of(origin), keyword(name)));
        self
    }

    /// The user agent that scripts and servers see.
    pub fn user_agent(mut self, user_agent: &str) -> Self {
        self.user_agent = Some(user_agent.trim().to_owned());
        self
    }

    /// The language of `navigator.language`, `Accept-Language` and `Intl`, such as `de-DE`.
    pub fn locale(mut self, locale: &str) -> Self {
        self.locale = Some(locale.trim().replace('_', "-"));
        self
    }

    /// The time zone, such as `Europe/Berlin`.
    pub fn timezone(mut self, name: &str) -> Self {
        self.timezone = Some(name.trim().to_owned());
        self
    }

    /// The position, in degrees. A page needs the [permission](Self::permission) to read it.
    pub fn geolocation(mut self, latitude: f64, longitude: f64) -> Self {
        self.geolocation = Some((latitude, longitude));
        self
    }

    /// The size of the viewport and the screen, in CSS pixels.
    pub fn viewport(mut self, width: u32, height: u32) -> Self {
        self.viewport = Some((width, height));
        self
    }

    /// How many device pixels a CSS pixel has.
    pub fn device_scale_factor(mut self, factor: f64) -> Self {
        self.scale_factor = Some(factor);
        self
    }

    /// Whether pages are laid out as on a phone, by their `<meta name="viewport">`.
    pub fn mobile(mut self, on: bool) -> Self {
        self.is_mobile = Some(on);
        self
    }

    /// Whether pages see a touch screen. Actions still use the mouse.
    pub fn touch(mut self, on: bool) -> Self {
        self.has_touch = Some(on);
        self
    }

    /// The CSS media type, `screen` or `print`.
    pub fn media_type(mut self, media_type: &str) -> Self {
        self.media_type = Some(keyword(media_type));
        self
    }

    /// A CSS media feature, such as `prefers-color-scheme` as `dark`.
    pub fn media_feature(mut self, name: &str, value: &str) -> Self {
        self.media_features.insert(keyword(name), keyword(value));
        self
    }

    /// Whether the network is cut off.
    pub fn offline(mut self, on: bool) -> Self {
        self.is_offline = Some(on);
        self
    }

    /// Delays each response, and limits the speeds, in bytes a second. 0 is no limit.
    pub fn throttle_network(mut self, latency: Duration, download: u64, upload: u64) -> Self {
        self.throttling = Some(Throttling { latency, download, upload });
        self
    }

    /// Has scripts run so many times slower, from 1 to 100.
    pub fn throttle_cpu(mut self, slowdown: f64) -> Self {
        self.cpu_slowdown = Some(slowdown);
        self
    }

    /// Whether pages are kept from registering service workers, and requests go past those that
    /// there are. Routes then see every request.
    pub fn block_service_workers(mut self, on: bool) -> Self {
        self.blocks_service_workers = Some(on);
        self
    }

    /// Whether sites load whose certificate is not valid.
    pub fn ignore_https_errors(mut self, on: bool) -> Self {
        self.ignores_https_errors = Some(on);
        self
    }

    pub(crate) fn sets_the_screen(&self) -> bool {
        self.viewport.is_some() || self.scale_factor.is_some() || self.is_mobile == Some(true)
    }

    pub(crate) fn has_credentials(&self) -> bool {
        !self.http_credentials.is_empty() || self.proxy_credentials.is_some()
    }

    /// Those for this very origin come before those for any.
    pub(crate) fn credentials_for(&self, origin: &str) -> Option<&Credentials> {
        let latest =
            |wanted: &str| self.http_credentials.iter().rfind(|(given, _)| given == wanted);
        latest(&origin_of(origin))
            .or_else(|| latest(ANY_ORIGIN))
            .map(|(_, credentials)| credentials)
    }

    /// Takes over whatever `later` sets.
    pub(crate) fn merge(&mut self, later: &Self) {
        fn take<T: Clone>(ours: &mut Option<T>, theirs: &Option<T>) {
            *ours = theirs.clone().or(ours.take());
        }
        self.init_scripts.retain(|script| !later.init_scripts.contains(script));
        self.init_scripts.extend(later.init_scripts.clone());
        self.bindings.extend(later.bindings.clone());
        self.headers.extend(&later.headers);
        self.http_credentials
            .retain(|(ours, _)| later.http_credentials.iter().all(|(theirs, _)| ours != theirs));
        self.http_credentials.extend(later.http_credentials.clone());
        self.permissions.extend(later.permissions.clone());
        self.media_features.extend(later.media_features.clone());
        take(&mut self.proxy_credentials, &later.proxy_credentials);
        take(&mut self.user_agent, &later.user_agent);
        take(&mut self.locale, &later.locale);
        take(&mut self.timezone, &later.timezone);
        take(&mut self.geolocation, &later.geolocation);
        take(&mut self.viewport, &later.viewport);
        take(&mut self.scale_factor, &later.scale_factor);
        take(&mut self.is_mobile, &later.is_mobile);
        take(&mut self.has_touch, &later.has_touch);
        take(&mut self.media_type, &later.media_type);
        take(&mut self.is_offline, &later.is_offline);
        take(&mut self.throttling, &later.throttling);
        take(&mut self.cpu_slowdown, &later.cpu_slowdown);
        take(&mut self.blocks_service_workers, &later.blocks_service_workers);
        take(&mut self.ignores_https_errors, &later.ignores_https_errors);
    }

    pub(crate) fn without_screen_and_media(&self) -> Self {
        Self {
            viewport: None,
            scale_factor: None,
            media_type: None,
            media_features: BTreeMap::new(),
            is_offline: self.is_offline.filter(|is_offline| *is_offline),
            ..self.clone()
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let require =
            |holds: bool, rule: String| holds.then_some(()).ok_or_else(|| Error::invalid(rule));
        let mut sides = self.viewport.iter().flat_map(|(width, height)| [width, height]);
        require(
            sides.all(|side| (1..=MAX_VIEWPORT_PX).contains(side)),
            format!("each side of a viewport must be from 1 to {MAX_VIEWPORT_PX} pixels"),
        )?;
        require(
            self.scale_factor.is_none_or(|factor| factor > 0.0 && factor <= MAX_SCALE_FACTOR),
            format!("a device scale factor must be above 0 and at most {MAX_SCALE_FACTOR}"),
        )?;
        require(
            self.cpu_slowdown.is_none_or(|rate| (1.0..=MAX_CPU_SLOWDOWN).contains(&rate)),
            format!("a CPU slowdown must be from 1 to {MAX_CPU_SLOWDOWN}"),
        )?;
        require(
            self.geolocation.is_none_or(|(north, east)| north.abs() <= 90.0 && east.abs() <= 180.0),
            "a latitude must be from -90 to 90, and a longitude from -180 to 180".to_owned(),
        )?;
        let is_tag =
            |locale: &String| locale.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        require(self.locale.iter().all(is_tag), "a locale is one tag, such as de-DE".to_owned())?;
        require(!self.bindings.contains_key(""), "a binding needs a name".to_owned())?;
        let with_password = self.http_credentials.iter().map(|(origin, _)| origin);
        for origin in with_password.chain(self.permissions.iter().map(|(origin, _)| origin)) {
            require(
                origin == ANY_ORIGIN
                    || (origin.starts_with("http") && !origin.contains(['*', ' '])),
                format!(
                    "{} is neither an origin, such as https://example.com, nor *",
                    quote(origin)
                ),
            )?;
        }
        self.headers.validate()
    }
}

/// Scripts, headers and credentials may hold secrets.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").finish_non_exhaustive()
    }
}
