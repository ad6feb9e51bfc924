//! The plain reader: Chrome's tree as it is, in one round trip and with no script.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::fetch;
use super::lens::Measured;
use super::reading::Reading;
use super::target::Target;
use crate::ax::Mirror;
use crate::browser::ax_calls::request_tree;
use crate::dom::table::Table;
use crate::model::ref_table::RefTable;
use crate::tree::build::{self, Pruning};
use crate::{Error, Result, Source, Timing, lock};

/// A document's tree before it is built.
pub(super) struct PlainTree {
    /// Tells this document from the frame's others.
    pub(super) loader: String,
    mirror: Mirror,
    timing: Timing,
}

impl PlainTree {
    /// `frame` is `None` for the target's top document.
    pub(super) async fn fetch(target: &Target, frame: Option<&str>) -> Result<Self> {
        let before = target.loader_of(frame);
        let tree = request_tree(&target.session, frame).undecoded();
        let after = target.loader_of(frame);
        let (nodes, decode) = fetch::decode(tree, 0).await?;
        let (before, after) = (before.await?, after.await?);
        let loader =
            after.filter(|after| before.as_ref() == Some(after)).ok_or_else(Error::navigated)?;
        Ok(Self {
            loader,
            mirror: Mirror::new(nodes),
            timing: Timing { decode, ..Timing::default() },
        })
    }

    pub(super) fn build(
        self,
        measured: Option<&Measured>,
        pruning: Pruning,
        document: u64,
        refs: &Mutex<RefTable>,
    ) -> Reading {
        let (start, refs) = (Instant::now(), &mut lock(refs));
        let region = measured.map(Measured::region);
        let mut tree = build::tree(
            &self.mirror,
            &Table::default(),
            &Default::default(),
            region,
            pruning,
            document,
            refs,
        );
        refs.finish_build(self.mirror.len());
        tree.notes.extend(measured.and_then(Measured::note));
        let timing = Timing { build: start.elapsed(), ..self.timing };
        Reading { tree: Arc::new(tree), source: Source::Full, timing, unread_chars: 0 }
    }
}
