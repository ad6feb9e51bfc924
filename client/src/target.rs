use std::fmt;

use serde::{Deserialize, Serialize};

use crate::cdp;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident = $generated:path) => {
        $(#[$doc])*
        ///
        #[doc = concat!("It converts to and from [`", stringify!($generated), "`].")]
        #[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            /// The text on the wire.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(id: &str) -> Self {
                Self(id.to_owned())
            }
        }

        impl From<$generated> for $name {
            fn from(id: $generated) -> Self {
                Self(id.0)
            }
        }

        impl From<&$generated> for $name {
            fn from(id: &$generated) -> Self {
                id.as_str().into()
            }
        }

        impl From<$name> for $generated {
            fn from(id: $name) -> Self {
                id.0.into()
            }
        }

        impl From<&$name> for $generated {
            fn from(id: &$name) -> Self {
                id.as_str().into()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

id! {
    /// Names a tab, frame or worker for as long as it exists.
    TargetId = cdp::target::TargetId
}

id! {
    /// Names a browser context: a set of tabs with its own cookies and storage.
    ContextId = cdp::browser::BrowserContextId
}

/// Something that can be attached to, as it was when it was listed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Target {
    #[serde(rename = "id", alias = "targetId")]
    target_id: TargetId,
    #[serde(rename = "kind", alias = "type")]
    r#type: String,
    title: String,
    url: String,
    #[serde(rename = "opener", alias = "openerId")]
    opener_id: Option<TargetId>,
    #[serde(rename = "context", alias = "browserContextId")]
    browser_context_id: Option<ContextId>,
    #[serde(skip_serializing)]
    parent_id: Option<TargetId>,
    #[serde(skip_serializing)]
    subtype: Option<String>,
    #[serde(skip_serializing)]
    embedder_data: Option<StripPlace>,
}

/// Chrome reports this on a `tab` target, which stands beside each page's own.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StripPlace {
    tab_active: bool,
    tab_strip_index: u32,
}

impl Target {
    /// The id to attach with.
    pub fn id(&self) -> &TargetId {
        &self.target_id
    }

    /// The protocol's type: `page`, `iframe`, `worker`, `service_worker`, `webview` and so on.
    pub fn kind(&self) -> &str {
        &self.r#type
    }

    /// The title. A page chooses it, so treat it as untrusted text.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The address.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The tab that opened this one.
    pub fn opener(&self) -> Option<&TargetId> {
        self.opener_id.as_ref()
    }

    /// The browser context that it lives in.
    pub fn context(&self) -> Option<&ContextId> {
        self.browser_context_id.as_ref()
    }

    pub(crate) fn worker_of(&self) -> Option<TargetId> {
        self.parent_id.clone().filter(|_| self.r#type == "worker")
    }

    /// Prerendered pages and DevTools windows are pages too, but not tabs to a user.
    fn is_tab(&self) -> bool {
        self.r#type == "page" && self.subtype.is_none() && !self.url.starts_with("devtools://")
    }

    /// Nothing links a page to its `tab` target but what they show.
    fn shows_the_same_as(&self, other: &Self) -> bool {
        (&self.url, &self.title, self.context()) == (&other.url, &other.title, other.context())
    }

    fn places<'a>(&'a self, all: &'a [Self]) -> impl Iterator<Item = StripPlace> + 'a {
        all.iter().filter(|tab| tab.shows_the_same_as(self)).filter_map(|tab| tab.embedder_data)
    }

    pub(crate) fn may_be_active(&self, all: &[Self]) -> bool {
        self.places(all).any(|place| place.tab_active)
    }

    /// The tabs among `all`, from left to right where the browser tells.
    pub(crate) fn tabs_of(all: &[Self]) -> Vec<Self> {
        let mut tabs: Vec<Self> = all.iter().filter(|target| target.is_tab()).cloned().collect();
        tabs.sort_by_cached_key(|tab| {
            tab.places(all).map(|p| p.tab_strip_index).min().unwrap_or(u32::MAX)
        });
        tabs
    }
}
