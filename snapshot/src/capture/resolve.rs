//! From a ref or a selector to its element, checked against what the page says now.

use std::sync::Arc;

use serde::Deserialize;

use crate::browser::ax_calls::request_node;
use crate::browser::isolated_world::IsolatedWorld;
use crate::browser::script::{SNAPSHOT_SCRIPT, WithNodes};
use crate::model::ref_table::Issued;
use crate::tree::ax::{Kind, Mirror};
use crate::tree::pending_node::name_without_password;
use crate::{Element, Error, ErrorKind, Result, Role, quote};

crate::entries! {
    SNAPSHOT_SCRIPT:
    fn inspect() -> Inspected = inspect;
    /// The number of matches, with the first, or `None` for a selector that is not valid.
    fn select_first(selector: &str) -> WithNodes<Option<usize>> = selectFirst;
}

#[derive(Deserialize)]
struct Inspected {
    connected: bool,
    label: String,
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
    let now = request_node(world, *dom);
    let element = Element::unchecked(world, *dom).await?;
    let inspected = element.run(inspect()).await?;
    if !inspected.connected {
        return Err(Error::new(ErrorKind::StaleRef, "its element is gone"));
    }
    let mirror = Mirror::new(now.await?.nodes);
    let node = mirror.get(mirror.root()).copied().unwrap_or_default();
    let had_a_node = identity.role != Role::Generic || !identity.name.is_empty();
    if node.kind == Kind::Ignored && had_a_node {
        return Err(Error::new(ErrorKind::Hidden, "is hidden now, or is behind a modal dialog"));
    }
    let is_the_same = identity.role == Role::Text
        || (identity.role == node.kind.role()
            && *identity.name == name_without_password(mirror.text(node.name))
            && identity.label.as_deref().is_none_or(|label| label == inspected.label));
    if !is_the_same {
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
