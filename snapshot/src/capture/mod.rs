//! Reading a browser: whole, live or in part, one document at a time.

mod document;
mod flush;
mod frames;
mod full;
mod listeners;
mod live;
mod partial;
mod resolve;
mod survey;
mod tracker;
mod world;

use std::sync::Arc;

pub(crate) use document::Document;
pub(crate) use partial::Lens;
pub(crate) use world::{Evaluated, World, navigated};

use crate::snapshot::Tree;
use crate::{Source, Timing};

/// A document's tree, and how it was come by.
pub(crate) struct Reading {
    pub(crate) tree: Arc<Tree>,
    pub(crate) source: Source,
    pub(crate) timing: Timing,
    /// How much text follows what a budget needed.
    pub(crate) unread_chars: usize,
}
