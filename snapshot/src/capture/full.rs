//! Reading a whole document with `getFullAXTree`: the first capture, the reference and the fallback.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axref_client::{ErrorKind as ClientErrorKind, json};

use super::document::{Document, State};
use super::listeners::Listeners;
use super::survey::{self, Markup};
use super::world::{World, navigated};
use crate::ax::{Mirror, Nodes};
use crate::{Error, ErrorKind, Result};

/// Added to the deadline, because Chrome's time grows with the page.
const TIME_PER_ELEMENT: Duration = Duration::from_micros(300);
const LARGE_PAGE_ELEMENTS: usize = 50_000;
const SCOPE_ADVICE: &str = "read a part of it with a scoped, viewport or max-chars view";

/// Keeps off-screen `content-visibility: auto` content laid out while it lives.
pub(super) struct Revealed(Arc<World>);

impl Revealed {
    pub(super) fn new(world: &Arc<World>) -> Self {
        drop(world.tell("reveal"));
        Self(world.clone())
    }
}

impl Drop for Revealed {
    fn drop(&mut self) {
        drop(self.0.tell("conceal"));
    }
}

impl Document {
    pub(super) async fn read_full(&self, state: &mut State) -> Result<()> {
        let was_lazy = state.survey.lazy;
        self.fetch_all(state).await?;
        if state.survey.lazy && !was_lazy {
            self.fetch_all(state).await?;
        }
        state.full_reads_in_a_row = state.full_reads_in_a_row.saturating_add(1);
        Ok(())
    }

    async fn fetch_all(&self, state: &mut State) -> Result<()> {
        let (world, start) = (&self.world, Instant::now());
        self.refuse_if_too_large(state).await?;
        self.settle_domain(state, self.options.live);
        // Listeners that the probe has before its scan save another scan afterwards.
        let early = state.early_listeners.take().filter(Listeners::are_few);
        let handed = &mut state.survey.handed;
        let offer = early.and_then(|early| handed.offer(world, &early, &state.mirror, Vec::new()));
        let _revealed = state.survey.lazy.then(|| Revealed::new(world));
        if let Some(tracking) = &mut state.tracking {
            tracking.before_full_read(world, &mut state.mirror);
        }
        // The rest is worked out by the page's process while the browser's encodes the tree.
        let elements = state.survey.elements;
        let tree = world
            .session
            .call::<Nodes>("Accessibility.getFullAXTree", &json!({ "frameId": world.frame }));
        let patience = world.session.timeout().saturating_add(TIME_PER_ELEMENT * elements as u32);
        let receipt = match offer {
            Some(offer) => Some(offer.deliver(world).await?),
            None => None,
        };
        let scan = state.survey.ask_scan(world, false);
        let listeners = world.ask_listeners().timeout(patience);
        let markup = survey::ask_markup(world, self.world.document).timeout(patience);

        let reply =
            tree.timeout(patience).undecoded().await.map_err(|error| match error.kind() {
                ClientErrorKind::Timeout if elements > LARGE_PAGE_ELEMENTS => Error::new(
                    ErrorKind::TooLarge,
                    format!("{error}. The page is very large; {SCOPE_ADVICE}"),
                ),
                _ => error.into(),
            })?;
        let decoding = Instant::now();
        state.tree = None;
        state.mirror.replace(reply.decode::<Nodes>()?.nodes);
        drop(reply);
        state.decode_time += decoding.elapsed();
        if state.mirror.get(state.mirror.root()).is_none_or(|root| root.dom != self.world.document)
        {
            return Err(navigated());
        }
        if let Some(receipt) = receipt {
            (state.survey.handed, _) = receipt.await?;
        }
        state.survey.take_scan(scan.await?);
        if self.hand_over(&mut state.survey, &state.mirror, listeners.await?, markup.await?).await?
        {
            state.survey.scan(world).await?;
        }

        state.first_full_read.get_or_insert_with(Instant::now);
        (state.full_reads, state.full_read_time) =
            (state.full_reads.saturating_add(1), start.elapsed());
        state.tracking.iter_mut().for_each(|tracking| tracking.in_step = true);
        Ok(())
    }

    /// Tells the probe of listeners and closed shadow roots, and says whether a scan is due.
    async fn hand_over(
        &self,
        survey: &mut survey::Survey,
        mirror: &Mirror,
        listeners: Listeners,
        markup: Markup,
    ) -> Result<bool> {
        let tops = Vec::from_iter(survey.lacks_roots_of(&markup).then_some(self.world.document));
        let roots = survey::find_closed_roots(&self.world, tops).await?;
        survey.handed.update(&self.world, &listeners, mirror, roots).await
    }

    async fn refuse_if_too_large(&self, state: &mut State) -> Result<()> {
        let limit = self.options.max_elements;
        if state.survey.elements > limit {
            state.survey.elements = self.world.require("size", &[], &[]).await?.data;
        }
        match state.survey.elements {
            count if count > limit => {
                let message = format!(
                    "the page has {count} elements, over the limit of {limit}; {SCOPE_ADVICE}"
                );
                Err(Error::new(ErrorKind::TooLarge, message))
            }
            _ => Ok(()),
        }
    }
}
