//! From a ref or a selector to its element, checked against what the page says now.

use std::sync::Arc;

use serde::Deserialize;

use crate::browser::ax_calls::request_node;
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::script::{SNAPSHOT_SCRIPT, WithNodes};
use crate::model::ref_table::{Issued, Label};
use crate::tree::ax::{Kind, Mirror, StandIn};
use crate::tree::pending_node::name_without_password;
use crate::{Element, Error, ErrorKind, Result, Role, quote};

crate::entries! {
    SNAPSHOT_SCRIPT:
    fn inspect() -> Inspected = inspect;
    /// The number of matches, with the first, or `None` for a selector that is not valid.
    fn select_first(selector: &str) -> WithNodes<Option<usize>> = selectFirst;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Inspected {
    connected: bool,
    is_drawn: bool,
    /// `None` for a node that is no control, and so is bound to no row.
    row_reuses: Option<u32>,
    /// A hidden element has none.
    label: Option<Label>,
    /// For a node that is shown though it lies under `aria-hidden`.
    stand_in: Option<StandIn>,
}

fn hidden() -> Error {
    Error::new(ErrorKind::Hidden, "is hidden now, or is behind a modal dialog")
}

/// The element that a ref was issued to, if it still has the identity that it had.
pub(super) async fn check(
    world: &Arc<IsolatedWorld>,
    Issued { dom, identity, .. }: &Issued,
) -> Result<Element> {
    if *dom == 0 {
        let message = "that ref is text from a style sheet; use the node around it";
        return Err(Error::new(ErrorKind::InvalidInput, message));
    }
    // A text may be too long to ask Chrome about, and has no name to check.
    let now = (identity.role != Role::Text).then(|| request_node(world, *dom));
    let element = Element::unchecked(world, *dom).await?;
    let inspected = element.run(inspect()).await?;
    if !inspected.connected {
        return Err(Error::new(ErrorKind::StaleRef, "its element is gone"));
    }
    if inspected.row_reuses.is_some_and(|count| count != identity.row_reuses) {
        return Err(Error::new(ErrorKind::StaleRef, "its row now stands for another item"));
    }
    let Some(now) = now else {
        return if inspected.is_drawn { Ok(element) } else { Err(hidden()) };
    };
    let mirror = Mirror::new(now.await?.nodes);
    let node = mirror.get(mirror.root()).copied().unwrap_or_default();
    let had_a_node = identity.role != Role::Generic || !identity.name.is_empty();
    if node.kind == Kind::Ignored && had_a_node && inspected.stand_in.is_none() {
        return Err(hidden());
    }
    let is_called = |kind: Kind, name: &str| {
        identity.role == kind.role() && *identity.name == name_without_password(name)
    };
    let stands_in = |one: &StandIn| is_called(Kind::of(&one.role).unwrap_or_default(), &one.name);
    let labels = identity.label.as_ref().zip(inspected.label.as_ref());
    let has_its_name =
        is_called(node.kind, mirror.text(node.name)) || inspected.stand_in.iter().any(stands_in);
    if !has_its_name || labels.is_some_and(|(then, now)| !then.is_same(now)) {
        return Err(Error::new(ErrorKind::StaleRef, "its element's role or name has changed"));
    }
    Ok(element)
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
