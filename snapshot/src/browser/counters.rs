//! Chrome's counts of what a page has done. Where one stands still, a dear question can be spared.

use axref_client::{Events, Session};

use crate::cdp::performance::{Enable, Metrics};

#[derive(Clone, Copy)]
pub(crate) struct Counters {
    /// The style and layout passes. While they stand still no style has changed, whether by a rule,
    /// a hover or an animation. With their durations, a count that was begun afresh equals no earlier one.
    pub(crate) passes: [f64; 4],
    /// The nodes of the process, pseudo-elements among them. A dead one counts until it is collected.
    pub(crate) nodes: f64,
    /// The same for its event listeners.
    pub(crate) listeners: f64,
}

/// Hears the counts that `console.timeStamp` sends.
pub(crate) struct CounterWatch(Events<Metrics>);

impl CounterWatch {
    /// Whoever else uses the session may have stopped the count, so `must_start` starts it again.
    pub(crate) fn new(session: &Session, must_start: bool) -> Self {
        if must_start {
            session.send(Enable::new()).forget();
        }
        Self(session.events())
    }

    /// For after the reply of the script that made the stamp.
    pub(crate) fn take(mut self, stamp: &str) -> Option<Counters> {
        let mut events = std::iter::from_fn(|| self.0.try_recv()).flatten();
        let metrics = events.find(|event| event.title == stamp)?.metrics;
        let count = |name: &str| Some(metrics.iter().find(|metric| metric.name == name)?.value);
        let [a, b, c, d] =
            ["RecalcStyleCount", "RecalcStyleDuration", "LayoutCount", "LayoutDuration"].map(count);
        Some(Counters {
            passes: [a?, b?, c?, d?],
            nodes: count("Nodes")?,
            listeners: count("JSEventListeners")?,
        })
    }
}
