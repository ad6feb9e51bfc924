//! The deadline of one operation, and what it has been waiting for.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use crate::{Error, ErrorKind, Result, lock};

/// How long a check that is under way at the deadline may still take.
pub(crate) const GRACE: Duration = Duration::from_secs(1);
const PAUSES_MS: [u64; 6] = [0, 10, 20, 50, 50, 100];
/// Timeouts are added to clocks, which must not overflow.
pub(crate) const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

pub(crate) struct Progress {
    timeout: Duration,
    /// Nothing is tried again after this.
    deadline: Mutex<Instant>,
    step: Mutex<Phase>,
}

struct Phase {
    waiting_for: String,
    allowance: Duration,
    /// When the operation is cut off, whatever it is waiting on.
    cutoff: Instant,
    last_seen: Option<Error>,
}

impl Phase {
    fn new(waiting_for: String, allowance: Duration) -> Self {
        let cutoff = Instant::now() + allowance.min(LONGEST_TIMEOUT) + GRACE;
        Self { waiting_for, allowance, cutoff, last_seen: None }
    }
}

impl Progress {
    /// `waiting_for` completes "timed out waiting for".
    pub(crate) fn new(waiting_for: impl Into<String>, timeout: Duration) -> Self {
        let deadline = Instant::now() + timeout.min(LONGEST_TIMEOUT);
        Self {
            timeout,
            deadline: deadline.into(),
            step: Phase::new(waiting_for.into(), timeout).into(),
        }
    }

    /// For one command, which has no last check to wait for.
    pub(crate) fn without_grace(self) -> Self {
        lock(&self.step).cutoff = self.deadline();
        self
    }

    /// Goes on to a step with a time of its own. Input that has begun is not cut short because its
    /// element was ready only at the last moment.
    pub(crate) fn begin_step(&self, waiting_for: impl Into<String>, allowance: Duration) {
        *lock(&self.step) = Phase::new(waiting_for.into(), allowance);
    }

    /// Goes on to a step that gets what is left of the deadline.
    pub(crate) fn wait_for(&self, what: impl Into<String>) {
        let left = self.deadline().saturating_duration_since(Instant::now());
        *lock(&self.step) = Phase { allowance: self.timeout, ..Phase::new(what.into(), left) };
    }

    /// Starts the timeout again, for the next element of an action that works several.
    pub(crate) fn renew(&self) {
        *lock(&self.deadline) = Instant::now() + self.timeout.min(LONGEST_TIMEOUT);
    }

    fn deadline(&self) -> Instant {
        *lock(&self.deadline)
    }

    pub(crate) fn timeout(&self) -> Duration {
        self.timeout
    }

    pub(crate) fn is_overdue(&self) -> bool {
        Instant::now() >= self.deadline()
    }

    /// The result of `work`, unless the deadline comes first.
    pub(crate) async fn within_deadline<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        timeout_at(self.deadline(), work).await.ok()
    }

    /// Repeats `attempt` until the deadline, for as long as it fails in a way that `may_pass`.
    pub(crate) async fn retry<T, F: Future<Output = Result<T>>>(
        &self,
        what: &str,
        may_pass: impl Fn(&Error) -> bool,
        mut attempt: impl FnMut(usize) -> F,
    ) -> Result<T> {
        self.wait_for(what);
        let mut count = 0;
        loop {
            let error = match attempt(count).await {
                Err(error) if may_pass(&error) => error,
                done => return done,
            };
            if self.is_overdue() {
                let message = format!("{error} (waited {:.1?})", self.timeout);
                return Err(error.reworded(message));
            }
            self.wait_for(what);
            lock(&self.step).last_seen = Some(error);
            let pause = PAUSES_MS[count.min(PAUSES_MS.len() - 1)];
            if pause > 0 {
                sleep(Duration::from_millis(pause)).await;
            }
            count += 1;
        }
    }

    /// Ends when the operation must be cut off.
    pub(crate) async fn cutoff(&self) {
        loop {
            let cutoff = lock(&self.step).cutoff;
            if Instant::now() >= cutoff {
                return;
            }
            // A later step may have less time than this one.
            sleep_until(cutoff.min(Instant::now() + GRACE)).await;
        }
    }

    /// The error of an operation that was cut off. `cause` says why the tab may be silent.
    pub(crate) fn timed_out(&self, cause: &str) -> Error {
        let Phase { waiting_for, allowance, last_seen, .. } = &*lock(&self.step);
        match last_seen.clone() {
            Some(seen) => {
                let message = format!("{seen} (waited {allowance:.1?}; at the end {cause})");
                seen.reworded(message)
            }
            None => {
                let message =
                    format!("timed out after {allowance:.1?} waiting for {waiting_for}: {cause}");
                Error::new(ErrorKind::Timeout, message)
            }
        }
    }
}
