//! Snapshots from replies that were saved earlier.

use std::sync::Arc;
use std::time::Instant;

use axref_client::Payload;

use super::build;
use crate::ax::{Mirror, Nodes};
use crate::dom::table::Table;
use crate::model::ref_table::RefTable;
use crate::{RefSource, Result, Snapshot, Source, Timing};

impl Snapshot {
    /// Builds a snapshot from a saved reply to `Accessibility.getFullAXTree`, with no browser.
    ///
    /// It lacks what only a page can tell: frames, and clickables without a role.
    pub fn from_reply(message: impl Into<Vec<u8>>) -> Result<Self> {
        let start = Instant::now();
        let mirror = Mirror::new(Payload::from_json(message).decode::<Nodes>()?.nodes);
        let decode = start.elapsed();
        let tree = build::tree(
            &mirror,
            &Table::default(),
            &Default::default(),
            None,
            build::Pruning::On,
            0,
            &mut RefTable::new(0, &RefSource::new()),
        );
        let total = start.elapsed();
        let timing = Timing { total, decode, build: total - decode };
        Ok(Self { tree: Arc::new(tree), source: Source::Full, timing })
    }
}
