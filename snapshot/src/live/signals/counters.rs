//! Chrome's counts of a page's style and layout passes, and of its nodes. While the passes stand
//! still, no style has changed, whether by a rule, a hover or an animation.

use crate::Result;
use crate::browser::ax_calls::request_node;
use crate::browser::isolated_world::IsolatedWorld;
use crate::cdp::performance::{Enable, GetMetrics};

/// Each is `None` where it is not known.
#[derive(Clone, Copy, Default)]
pub(in crate::live) struct Counters {
    passes: Option<f64>,
    nodes: Option<f64>,
}

impl Counters {
    /// Starts Chrome's count, which can be done once for a document.
    pub(in crate::live) fn start(world: &IsolatedWorld) -> Self {
        // The first question about accessibility causes a layout, which must not be counted.
        request_node(world, world.document()).forget();
        world.session().send(Enable::new()).forget();
        Self { passes: Some(0.0), nodes: None }
    }

    /// Chrome answers this out of turn. So it counts no pass of a later command, and is sure to
    /// count those of an earlier one only if that has been answered.
    pub(in crate::live) fn request(
        world: &IsolatedWorld,
    ) -> impl Future<Output = Result<Self>> + Send + use<> {
        let call = world.session().send(GetMetrics::new());
        async move {
            let metrics = call.await?.metrics;
            let count = |name: &str| Some(metrics.iter().find(|one| one.name == name)?.value);
            let passes = count("RecalcStyleCount").zip(count("LayoutCount")).map(|(a, b)| a + b);
            Ok(Self { passes, nodes: count("Nodes") })
        }
    }

    pub(in crate::live) fn is_redrawn_since(self, earlier: Self) -> bool {
        self.passes.is_none() || self.passes != earlier.passes
    }

    /// Whether the script has seen as many nodes added as have been made. One that it has not seen
    /// may be a closed shadow root.
    pub(in crate::live) fn has_grown_by(self, earlier: Self, seen: u32) -> bool {
        self.nodes.is_some() && self.nodes == earlier.nodes.map(|nodes| nodes + f64::from(seen))
    }

    /// Has the next comparison find that the page was redrawn.
    pub(in crate::live) fn forget_passes(&mut self) {
        self.passes = None;
    }
}
