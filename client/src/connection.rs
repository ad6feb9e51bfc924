//! One link to a browser: the queue of outgoing commands, and the task that serves the link.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, ThreadId};

use serde::Serialize;
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};
use tokio::task::AbortHandle;

use crate::dispatch::{Channel, Dispatcher};
use crate::process::Process;
use crate::wire::{Format, Payload, Request};
use crate::{Error, ErrorKind, Result, TargetId, lock};

/// Chrome closes the socket at 100 MiB, framing included.
const MAX_COMMAND_BYTES: usize = (100 << 20) - 1024;
const MAX_QUEUED_BYTES: usize = 256 << 20;

/// A command on its way out. The permit is its share of the queue's bound.
pub(crate) type Outgoing = (Vec<u8>, OwnedSemaphorePermit);
pub(crate) type Outbox = mpsc::UnboundedReceiver<Outgoing>;
pub(crate) type Reply = oneshot::Receiver<Result<Payload>>;

pub(crate) struct Connection {
    pub(crate) dispatcher: Arc<Dispatcher>,
    pub(crate) process: Mutex<Option<Process>>,
    /// The page that the endpoint named, when it did not name the browser.
    pub(crate) single_page: OnceLock<TargetId>,
    outgoing: mpsc::UnboundedSender<Outgoing>,
    queue_space: Arc<Semaphore>,
    last_id: AtomicU32,
    task: AbortHandle,
    /// The thread that made it, if its runtime runs only while some thread blocks on that.
    driving_thread: Option<ThreadId>,
}

/// A runtime that shuts down drops the task that serves the link, and this with it.
struct Serving(Arc<Dispatcher>);

impl Serving {
    fn end(self, cause: &str) {
        self.0.disconnect(cause);
    }
}

impl Drop for Serving {
    /// Only the first cause counts.
    fn drop(&mut self) {
        self.0.disconnect(
            "the tokio runtime that made it has shut down, as that of a #[tokio::test] does at its end",
        );
    }
}

impl Connection {
    /// `serve` moves messages until the link ends, and returns why it did.
    pub(crate) fn start<F>(format: Format, serve: impl FnOnce(Arc<Dispatcher>, Outbox) -> F) -> Self
    where
        F: Future<Output = String> + Send + 'static,
    {
        let dispatcher = Arc::new(Dispatcher::new(format));
        let (outgoing, outbox) = mpsc::unbounded_channel();
        let link = serve(dispatcher.clone(), outbox);
        let serving = Serving(dispatcher.clone());
        let task = tokio::spawn(async move { serving.end(&link.await) }).abort_handle();
        let queue_space = Arc::new(Semaphore::new(MAX_QUEUED_BYTES));
        let is_single_threaded = Handle::current().runtime_flavor() == RuntimeFlavor::CurrentThread;
        Self {
            dispatcher,
            process: Mutex::default(),
            single_page: OnceLock::new(),
            outgoing,
            queue_space,
            last_id: 0.into(),
            task,
            driving_thread: is_single_threaded.then(|| thread::current().id()),
        }
    }

    pub(crate) fn submit<P: Serialize + ?Sized>(
        &self,
        channel: &Arc<Channel>,
        method: &str,
        params: &P,
    ) -> Result<(i32, Reply)> {
        // Ids are 32-bit and positive. Every call's deadline passes long before they come round.
        let id = (self.last_id.fetch_add(1, Ordering::Relaxed) % i32::MAX as u32) as i32 + 1;
        let session = Some(&*channel.id).filter(|id| !id.is_empty());
        let bytes = Request { id, method, params, session }.encode(self.dispatcher.format);
        Ok((id, self.enqueue(id, channel, bytes)?))
    }

    fn enqueue(
        &self,
        id: i32,
        channel: &Arc<Channel>,
        bytes: serde_json::Result<Vec<u8>>,
    ) -> Result<Reply> {
        let bytes = bytes.map_err(|error| {
            Error::new(ErrorKind::InvalidInput, format!("cannot encode the parameters: {error}"))
        })?;
        if bytes.len() > MAX_COMMAND_BYTES {
            let message = format!("the command is {} bytes, and Chrome takes 100 MiB", bytes.len());
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        let space = self.queue_space.clone().try_acquire_many_owned(bytes.len() as u32);
        let space = space.map_err(|_| {
            Error::new(ErrorKind::Overloaded, "256 MiB of commands are still waiting to be sent")
        })?;
        let reply = self.dispatcher.expect_reply(id, channel)?;
        // When the link has ended, the dispatcher fails the call.
        let _ = self.outgoing.send((bytes, space));
        Ok(reply)
    }

    /// Whether it is served by a runtime that may stand still while this thread waits.
    pub(crate) fn belongs_to_another_runtime(&self) -> bool {
        self.driving_thread.is_some_and(|id| id != thread::current().id())
    }

    pub(crate) fn close(&self) {
        self.dispatcher.disconnect("it was closed from this side");
        self.task.abort();
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.close();
        if let Some(process) = lock(&self.process).take() {
            process.end_in_background();
        }
    }
}
