//! Does a reader's chores in the background, each when the document has been left alone long enough.

use std::sync::{Arc, Mutex};

use tokio::task::JoinHandle;

use super::reader::Reader;
use crate::{Result, lock};

type SharedReader = Arc<tokio::sync::Mutex<Reader>>;

/// Its task ends when it is dropped.
#[derive(Default)]
pub(super) struct Caretaker {
    task: Mutex<Option<JoinHandle<()>>>,
}

impl Caretaker {
    /// Plans afresh. The caller holds the reader's lock, so no chore is cut short.
    pub(super) fn restart(&self, reader: SharedReader) {
        let task = tokio::spawn(async move {
            if let Err(error) = do_chores(&reader).await {
                tracing::debug!(%error, "stopped looking after a document");
            }
        });
        lock(&self.task).replace(task).inspect(JoinHandle::abort);
    }
}

impl Drop for Caretaker {
    fn drop(&mut self) {
        lock(&self.task).take().inspect(JoinHandle::abort);
    }
}

async fn do_chores(reader: &SharedReader) -> Result<()> {
    loop {
        let mut reader = reader.lock().await;
        let Some((chore, wait)) = reader.next_chore() else { return Ok(()) };
        if wait.is_zero() {
            reader.do_chore(chore).await?;
        } else {
            drop(reader);
            tokio::time::sleep(wait).await;
        }
    }
}
