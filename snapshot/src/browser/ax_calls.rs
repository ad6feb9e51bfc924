//! Asks Chrome for a document's accessibility nodes.

use axref_client::{Call, Session};

use crate::ax::Nodes;
use crate::cdp::accessibility::{GetFullAxTree, GetPartialAxTree};
use crate::model::Id;

/// `frame` is `None` for the session's top document.
pub(crate) fn request_tree(session: &Session, frame: Option<&str>) -> Call<Nodes> {
    let mut command = GetFullAxTree::new();
    command.frame_id = frame.map(str::to_owned);
    session.send(command)
}

pub(crate) fn request_node(session: &Session, node: Id) -> Call<Nodes> {
    session.send(GetPartialAxTree::new().backend_node_id(node).fetch_relatives(false))
}

pub(crate) fn request_relatives(session: &Session, node: Id) -> Call<Nodes> {
    session.send(GetPartialAxTree::new().backend_node_id(node))
}
