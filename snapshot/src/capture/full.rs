//! Reading a whole document with `getFullAXTree`: the first capture, the reference and the fallback.

use std::time::{Duration, Instant};

use axref_client::ErrorKind as ClientErrorKind;

use super::long_text;
use crate::browser::dom_scan::{Coverage, DomScan};
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::lazy_content::Revealed;
use crate::browser::listeners::Listeners;
use crate::browser::size::Size;
use crate::browser::{ax_calls, closed_roots};
use crate::live::tracker::{Preparation, Tracker};
use crate::tree::ax::{Mirror, Nodes};
use crate::{Error, ErrorKind, Result};

/// Added to the deadline, because Chrome's time grows with the page.
const TIME_PER_ELEMENT: Duration = Duration::from_micros(300);
const LARGE_PAGE_ELEMENTS: usize = 50_000;
const SCOPE_ADVICE: &str = "read a part of it with a scoped, viewport or max-chars view";

pub(super) fn refuse_if_too_large(count: usize, limit: usize) -> Result<()> {
    if count > limit {
        let message =
            format!("the page has {count} elements, over the limit of {limit}; {SCOPE_ADVICE}");
        return Err(Error::new(ErrorKind::TooLarge, message));
    }
    Ok(())
}

/// Replaces the mirror and the facts, and returns how long decoding took. `early_listeners` are
/// those that were seen when the document was opened.
pub(super) async fn read(
    world: &IsolatedWorld,
    mirror: &mut Mirror,
    scan: &mut DomScan,
    tracker: &mut Tracker,
    size: Size,
    early_listeners: Option<Listeners>,
) -> Result<Duration> {
    let revealed = scan.has_lazy_content().then(|| Revealed::start(world));
    let preparation = tracker.before_full_read(world, early_listeners.as_ref());
    let coverage = preparation.as_ref().map_or(Coverage::Document, Preparation::coverage);
    // Listeners that the script has before its scan save another scan afterwards.
    let early_listeners = early_listeners.filter(Listeners::are_few);
    let handover = early_listeners.and_then(|early| scan.begin_handover(world, &early, mirror));
    let elements = size.elements;
    let timeout = world.session().timeout().saturating_add(TIME_PER_ELEMENT * elements as u32);
    let tree = (!size.may_have_long_text)
        .then(|| ax_calls::request_tree(world).timeout(timeout).undecoded());

    // The rest is worked out by the page's process while the browser's encodes the tree.
    let receipt = match handover {
        Some(handover) => Some(handover.send(world).await?),
        None => None,
    };
    let scanning = scan.request(world, coverage);
    let listeners = world.request_listeners().timeout(timeout);
    let markup = closed_roots::request_markup(world, world.document()).timeout(timeout);

    let mut decode_time = Duration::ZERO;
    if let Some(tree) = tree {
        let reply = tree.await.map_err(|error| explain(error, elements))?;
        let decoding = Instant::now();
        *mirror = Mirror::new(reply.decode::<Nodes>()?.nodes);
        decode_time = decoding.elapsed();
    } else {
        *mirror = Mirror::new(long_text::read(world).await?);
    }
    if mirror.get(mirror.root()).is_none_or(|root| root.dom != world.document()) {
        return Err(Error::navigated());
    }

    if let Some(receipt) = receipt {
        scan.finish_handover(receipt.await?);
    }
    scan.apply(scanning.await?);
    let listeners = listeners.await?.into();
    let roots = scan.find_closed_roots(world, &markup.await?).await?;
    if scan.hand_over(world, &listeners, mirror, roots).await? {
        scan.refresh(world, coverage).await?;
    }
    if let Some(preparation) = preparation {
        tracker.after_full_read(world, preparation, scan, &listeners).await?;
    }
    if let Some(revealed) = revealed {
        revealed.finish().await?;
    }
    Ok(decode_time)
}

/// Reads the tree and the facts with no help from what is remembered, and disturbs no tracking.
pub(super) async fn read_apart(world: &IsolatedWorld, scan: &mut DomScan) -> Result<Mirror> {
    let revealed = scan.has_lazy_content().then(|| Revealed::start(world));
    let tree = ax_calls::request_tree(world);
    let scanning = scan.request(world, Coverage::Audit);
    let mirror = Mirror::new(tree.await?.nodes);
    scan.apply(scanning.await?);
    if let Some(revealed) = revealed {
        revealed.finish().await?;
    }
    Ok(mirror)
}

fn explain(error: axref_client::Error, elements: usize) -> Error {
    if error.kind() == ClientErrorKind::Timeout && elements > LARGE_PAGE_ELEMENTS {
        let message = format!("{error}. The page is very large; {SCOPE_ADVICE}");
        return Error::from(error).reworded(ErrorKind::TooLarge, message);
    }
    error.into()
}
