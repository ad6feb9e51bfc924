//! Finds closed shadow roots, which only the debugger can see.

use axref_client::Call;
use rustc_hash::FxHashSet;

use super::isolated_world::IsolatedWorld;
use crate::Result;
use crate::cdp::dom::{self, GetOuterHtmlResult, ShadowRootType};
use crate::error::unless_node_gone;
use crate::model::Id;

/// Chrome cannot send much more than this in one reply.
const DESCRIBE_DEPTH: u32 = 48;

/// Markup is the cheapest place where closed shadow roots show.
pub(crate) fn request_markup(world: &IsolatedWorld, node: Id) -> Call<GetOuterHtmlResult> {
    world.session().send(dom::GetOuterHtml::new().backend_node_id(node).include_shadow_dom(true))
}

pub(crate) fn count_in(markup: &GetOuterHtmlResult) -> usize {
    markup.outer_html.matches(r#"<template shadowrootmode="closed""#).count()
}

/// The closed shadow roots at and below these nodes.
pub(crate) async fn find(world: &IsolatedWorld, mut tops: Vec<Id>) -> Result<Vec<Id>> {
    let describe = |id: Id| {
        let command = dom::DescribeNode::new().backend_node_id(id);
        world.session().send(command.depth(DESCRIBE_DEPTH).pierce(true))
    };
    let mut found = Vec::new();
    let mut asked = FxHashSet::default();
    while !tops.is_empty() {
        let calls: Vec<_> = tops.drain(..).filter(|id| asked.insert(*id)).map(describe).collect();
        for call in calls {
            let mut stack = Vec::from_iter(unless_node_gone(call.await)?.map(|reply| reply.node));
            while let Some(node) = stack.pop() {
                let id = node.backend_node_id as Id;
                let children = node.children.unwrap_or_default();
                if node.shadow_root_type == Some(ShadowRootType::Closed) {
                    found.push(id);
                }
                if children.is_empty() && node.child_node_count > Some(0) {
                    tops.push(id);
                }
                stack.extend(children);
                let roots = node.shadow_roots.into_iter().flatten();
                stack.extend(
                    roots.filter(|root| root.shadow_root_type != Some(ShadowRootType::UserAgent)),
                );
            }
        }
    }
    Ok(found)
}
