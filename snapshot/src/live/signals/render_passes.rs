//! How often the page has worked out its styles and layout. While that stands still, no style has
//! changed, whether by a rule, a hover or an animation.

use crate::Result;
use crate::browser::isolated_world::IsolatedWorld;
use crate::cdp::performance::{Enable, GetMetrics};

/// Chrome's count, or `None` where it is not known.
#[derive(Clone, Copy, Default)]
pub(in crate::live) struct RenderPasses(Option<f64>);

impl RenderPasses {
    /// Starts Chrome's count, which can be done once for a document.
    pub(in crate::live) fn start(world: &IsolatedWorld) -> Self {
        world.session().send(Enable::new()).forget();
        Self(Some(0.0))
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
            Ok(Self(count("RecalcStyleCount").zip(count("LayoutCount")).map(|(a, b)| a + b)))
        }
    }

    pub(in crate::live) fn is_same(self, other: Self) -> bool {
        self.0.is_some() && self.0 == other.0
    }
}
