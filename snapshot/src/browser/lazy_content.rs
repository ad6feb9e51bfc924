//! Has Chrome lay out the `content-visibility: auto` content that it skips while off screen.

use futures::FutureExt;
use futures::future::BoxFuture;

use super::isolated_world::IsolatedWorld;
use super::script::SNAPSHOT_SCRIPT;
use crate::Result;

crate::entries! {
    SNAPSHOT_SCRIPT:
    fn reveal() -> () = reveal;
    fn conceal() -> () = conceal;
}

/// Keeps such content laid out while it lives.
pub(crate) struct Revealed<'a> {
    world: &'a IsolatedWorld,
    revealing: BoxFuture<'static, Result<()>>,
}

impl<'a> Revealed<'a> {
    /// Commands that are sent after this see the content.
    pub(crate) fn start(world: &'a IsolatedWorld) -> Self {
        Self { world, revealing: world.run(reveal()).boxed() }
    }

    /// Fails if the content was not there to be seen.
    pub(crate) async fn finish(mut self) -> Result<()> {
        (&mut self.revealing).await
    }
}

impl Drop for Revealed<'_> {
    fn drop(&mut self) {
        drop(self.world.run(conceal()));
    }
}
