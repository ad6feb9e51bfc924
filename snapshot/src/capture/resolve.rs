//! From a ref or a selector to its element, checked against what the page says now.

use std::sync::Arc;

use axref_client::Call;
use futures::FutureExt;
use futures::future::BoxFuture;

use crate::ax::{Kind, Mirror, Nodes, StandIn};
use crate::browser::ax_calls::request_node;
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::script::{SNAPSHOT_SCRIPT, WithNodes};
use crate::model::ref_table::{Issued, Label};
use crate::tree::pending_node::clean_name;
use crate::{Element, Error, ErrorKind, Result, Role, quote};

crate::entries! {
    SNAPSHOT_SCRIPT:
    /// `None` for a node that is no longer in the document.
    fn is_drawn() -> Option<bool> = isDrawn;
    /// The number of matches, with the first, or `None` for a selector that is not valid.
    fn select_first(selector: &str) -> WithNodes<Option<usize>> = selectFirst;
}

/// What the table says of a node now.
#[derive(Default)]
pub(super) struct Known<'a> {
    pub(super) is_drawn: bool,
    pub(super) has_other_record: bool,
    pub(super) is_unlabelled: bool,
    /// A hidden element has none.
    pub(super) label: Option<Label>,
    /// For a node that is shown though it lies under `aria-hidden`.
    pub(super) stand_in: Option<&'a StandIn>,
}

/// The questions about a ref's element that have been sent.
pub(super) struct Asked {
    node: Option<Call<Nodes>>,
    element: BoxFuture<'static, Result<Element>>,
}

fn hidden() -> Error {
    Error::new(ErrorKind::Hidden, "is hidden now, or is behind a modal dialog")
}

pub(super) fn ask(world: &Arc<IsolatedWorld>, issued: &Issued) -> Asked {
    // A text may be too long to ask Chrome about, and has no name to check.
    let node =
        (issued.identity.role != Role::Text).then(|| request_node(world.session(), issued.dom));
    Asked { node, element: Element::of(world, issued.dom).boxed() }
}

impl Asked {
    /// The element, if it still has the identity that it had. `known` is `None` for a node that has
    /// no row, and `needs_row` says that its record cannot be told without one.
    pub(super) async fn judge(
        self,
        issued: &Issued,
        known: Option<Known<'_>>,
        needs_row: bool,
    ) -> Result<Element> {
        let (identity, element) = (&issued.identity, self.element.await?);
        let stale = |why: &str| Err(Error::new(ErrorKind::StaleRef, why));
        let known = match known {
            Some(known) => known,
            None => match element.run(is_drawn()).await? {
                None => return stale("its element is gone"),
                Some(true) if needs_row => return stale("it may stand for another item"),
                Some(is_drawn) => Known { is_drawn, ..Known::default() },
            },
        };
        if known.has_other_record {
            return stale("what is shown with it has changed, so it may stand for another item");
        }
        let Some(now) = self.node else {
            return if known.is_drawn { Ok(element) } else { Err(hidden()) };
        };
        let mirror = Mirror::new(now.await?.nodes);
        let node = mirror.get(mirror.root()).copied().unwrap_or_default();
        let had_a_node = identity.role != Role::Generic || !identity.name.is_empty();
        if node.kind == Kind::Ignored && had_a_node && known.stand_in.is_none() {
            return Err(hidden());
        }
        let is_called = |kind: Kind, name: &str| {
            identity.role == kind.role() && *identity.name == clean_name(name)
        };
        let stands_in =
            |one: &StandIn| is_called(Kind::of(&one.role).unwrap_or_default(), &one.name);
        let labels = identity.label.as_ref().zip(known.label.as_ref());
        let stays_nameless = !had_a_node && node.kind == Kind::Block && known.is_unlabelled;
        let has_its_name = stays_nameless
            || is_called(node.kind, mirror.text(node.name))
            || known.stand_in.is_some_and(stands_in);
        if !has_its_name || labels.is_some_and(|(then, now)| !then.is_same(now)) {
            return stale("its element's role or name has changed");
        }
        Ok(element)
    }
}

/// The one element that a selector matches, in the document or a shadow root that the script knows.
pub(super) async fn select(world: &Arc<IsolatedWorld>, selector: &str) -> Result<Element> {
    let found = world.query(select_first(selector)).await?;
    let (kind, problem) = match (found.value, found.nodes.first()) {
        (Some(1), Some(id)) => return Element::of(world, *id).await,
        (None, _) => {
            (ErrorKind::InvalidInput, "is neither a ref nor a valid CSS selector".to_owned())
        }
        (Some(0), _) => (ErrorKind::NotFound, "matches no element".to_owned()),
        (Some(count), _) => {
            (ErrorKind::Ambiguous, format!("matches {count} elements; narrow it to one"))
        }
    };
    Err(Error::new(kind, format!("{} {problem}", quote(selector))))
}
