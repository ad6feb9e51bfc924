use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::time::Duration;

use crate::RefSource;

/// What a snapshot is made from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reader {
    /// Chrome's accessibility tree, with what the DOM tells besides.
    #[default]
    Standard,
    /// Chrome's tree as it is, in one round trip, with no script in the page. It has frames and
    /// refs, but lacks clickables that have no role, what lies under `aria-hidden` or is skipped
    /// off screen, hints, and some spaces and states. Its refs are not bound to their rows.
    Plain,
}

/// Settings for a [`Snapshotter`](crate::Snapshotter).
#[derive(Debug, Clone)]
pub struct SnapshotOptions {
    pub(crate) reader: Reader,
    pub(crate) live: bool,
    pub(crate) idle_timeout: Duration,
    pub(crate) frame_timeout: Duration,
    pub(crate) max_elements: usize,
    pub(crate) refs: RefSource,
    pub(crate) on_password: Option<OnText>,
    pub(crate) on_passed_alert: Option<OnText>,
}

#[derive(Clone)]
pub(crate) struct OnText(pub(crate) Arc<dyn Fn(&str) + Send + Sync>);

// A panic in it ends one read, and leaves the options as they were.
impl UnwindSafe for OnText {}
impl RefUnwindSafe for OnText {}

impl fmt::Debug for OnText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("OnText")
    }
}

impl Default for SnapshotOptions {
    fn default() -> Self {
        Self {
            reader: Reader::Standard,
            live: true,
            idle_timeout: Duration::from_secs(120),
            frame_timeout: Duration::from_secs(5),
            max_elements: 300_000,
            refs: RefSource::new(),
            on_password: None,
            on_passed_alert: None,
        }
    }
}

impl SnapshotOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// What snapshots are made from. The default is [`Reader::Standard`].
    pub fn reader(mut self, reader: Reader) -> Self {
        self.reader = reader;
        self
    }

    /// Whether to track the page after the first capture, and from then on fetch only what has
    /// changed. The default is `true`.
    pub fn live(mut self, live: bool) -> Self {
        self.live = live;
        self
    }

    /// How long a page that nobody reads or acts on is still watched, which costs it some CPU. The
    /// next capture after that is a full one. The default is 2 minutes.
    pub fn idle_timeout(mut self, timeout: Duration) -> Self {
        self.idle_timeout = timeout;
        self
    }

    /// How long a frame may take before it is marked unreadable. The default is 5 s.
    pub fn frame_timeout(mut self, timeout: Duration) -> Self {
        self.frame_timeout = timeout.min(Duration::from_secs(u32::MAX.into()));
        self
    }

    /// The most elements that a document may have to be read whole. The default is 300,000, past
    /// which Chrome's reply nears the size at which it is dropped.
    pub fn max_elements(mut self, limit: usize) -> Self {
        self.max_elements = limit;
        self
    }

    /// Where refs come from. Snapshotters made from clones of one set of options share a source.
    pub fn refs(mut self, source: RefSource) -> Self {
        self.refs = source;
        self
    }

    /// Tells `hear`, at each capture, of the alerts that have gone from the page since the last.
    #[doc(hidden)]
    pub fn on_passed_alert(mut self, hear: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.on_passed_alert = Some(OnText(Arc::new(hear)));
        self
    }

    /// Tells `hear` what each password field is found to hold, so that it can be masked elsewhere.
    #[doc(hidden)]
    pub fn on_password(mut self, hear: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.on_password = Some(OnText(Arc::new(hear)));
        self
    }
}
