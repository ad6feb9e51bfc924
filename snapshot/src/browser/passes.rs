//! Chrome's count of a page's style and layout passes. While it stands still no style has changed,
//! whether by a rule, a hover or an animation.

use axref_client::{Events, Session};

use crate::cdp::performance::{Enable, Metrics};

/// With their durations, so that a count that was begun afresh equals no earlier one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Passes([f64; 4]);

/// Hears the counts that `console.timeStamp` sends.
pub(crate) struct PassWatch(Events<Metrics>);

impl PassWatch {
    /// Whoever else uses the session may have stopped the count, so `must_start` starts it again.
    pub(crate) fn new(session: &Session, must_start: bool) -> Self {
        if must_start {
            session.send(Enable::new()).forget();
        }
        Self(session.events())
    }

    /// For after the reply of the script that made the stamp.
    pub(crate) fn take(mut self, stamp: &str) -> Option<Passes> {
        let mut events = std::iter::from_fn(|| self.0.try_recv()).flatten();
        let metrics = events.find(|event| event.title == stamp)?.metrics;
        let [a, b, c, d] = ["RecalcStyleCount", "RecalcStyleDuration", "LayoutCount", "LayoutDuration"]
            .map(|name| Some(metrics.iter().find(|metric| metric.name == name)?.value));
        Some(Passes([a?, b?, c?, d?]))
    }
}
