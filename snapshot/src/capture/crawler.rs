//! Sets up tracking in the background. Chrome reports changes only to nodes that were fetched
//! through their parent, so this asks for every node's children, a few at a time, in idle moments.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::reader::Reader;
use crate::browser::isolated_world::IsolatedWorld;
use crate::live::flush_trial;
use crate::model::Id;
use crate::{Result, lock};

/// A few milliseconds of the page's time, which is the longest that anything waits behind us.
const BATCH: usize = 24;
const QUIET_BEFORE_A_BATCH: Duration = Duration::from_millis(25);
/// A page that changes faster than it can be crawled is left to the next capture.
const MAX_PASSES: usize = 8;

/// Its task ends when it is dropped.
pub(super) struct Crawler {
    crawl: Arc<Crawl>,
    task: Mutex<Option<JoinHandle<()>>>,
}

struct Crawl {
    world: Arc<IsolatedWorld>,
    reader: Arc<tokio::sync::Mutex<Reader>>,
    is_running: watch::Sender<bool>,
    is_hurried: AtomicBool,
}

impl Crawler {
    pub(super) fn new(world: Arc<IsolatedWorld>, reader: Arc<tokio::sync::Mutex<Reader>>) -> Self {
        let crawl =
            Crawl { world, reader, is_running: Default::default(), is_hurried: false.into() };
        Self { crawl: Arc::new(crawl), task: Mutex::default() }
    }

    pub(super) fn start(&self) {
        let mut task = lock(&self.task);
        if self.crawl.is_running.send_replace(true) {
            return;
        }
        let crawl = self.crawl.clone();
        *task = Some(tokio::spawn(async move {
            if let Err(error) = crawl.run().await {
                tracing::debug!(%error, "stopped setting up tracking");
            }
            crawl.is_running.send_replace(false);
        }));
    }

    /// Lets it work without pauses, and waits for it.
    pub(super) async fn finish(&self) {
        self.crawl.is_hurried.store(true, Ordering::Relaxed);
        let _ = self.crawl.is_running.subscribe().wait_for(|is_running| !is_running).await;
        self.crawl.is_hurried.store(false, Ordering::Relaxed);
    }
}

impl Drop for Crawler {
    fn drop(&mut self) {
        lock(&self.task).take().inspect(JoinHandle::abort);
    }
}

impl Crawl {
    async fn run(&self) -> Result<()> {
        tokio::time::sleep(QUIET_BEFORE_A_BATCH).await;
        if !flush_trial::holds(self.world.session().browser()).await {
            return Ok(());
        }
        let Some(first_read) = self.reader.lock().await.first_full_read() else { return Ok(()) };
        tokio::time::sleep(flush_trial::THROTTLE.saturating_sub(first_read.elapsed())).await;
        self.reader.lock().await.start_tracking().await?;

        let mut parents = Vec::new().into_iter();
        let mut passes = 0;
        let mut full_reads = 0;
        loop {
            self.wait_until_idle().await;
            let mut reader = self.reader.lock().await;
            if reader.full_reads() != full_reads {
                full_reads = reader.full_reads();
                parents = Vec::new().into_iter();
                passes = 0;
            }
            if parents.len() == 0 {
                parents = reader.unwatched().into_iter();
                passes += 1;
            }
            if passes > MAX_PASSES {
                return Ok(());
            }
            let batch: Vec<Id> = parents.by_ref().take(BATCH).collect();
            if batch.is_empty() {
                // What the first live read has to catch up on is done here, where nobody waits for it.
                return reader.read_live().await.map(drop);
            }
            reader.watch(&batch).await?;
        }
    }

    async fn wait_until_idle(&self) {
        loop {
            let wait = QUIET_BEFORE_A_BATCH.saturating_sub(self.world.idle_for());
            if wait.is_zero() || self.is_hurried.load(Ordering::Relaxed) {
                return;
            }
            tokio::time::sleep(wait).await;
        }
    }
}
