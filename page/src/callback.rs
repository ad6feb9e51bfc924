//! A user's async closure, which may panic or never return.

use std::panic::{AssertUnwindSafe, RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;

pub(crate) struct Callback<A, R>(Arc<dyn Fn(A) -> BoxFuture<'static, R> + Send + Sync>);

impl<A, R> Callback<A, R> {
    pub(crate) fn new<F>(closure: impl Fn(A) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = R> + Send + 'static,
    {
        Self(Arc::new(move |argument| closure(argument).boxed()))
    }

    /// The error completes "the closure".
    pub(crate) async fn call(&self, argument: A, patience: Duration) -> Result<R, &'static str> {
        let guarded = AssertUnwindSafe(async { (self.0)(argument).await }).catch_unwind();
        let returned = tokio::time::timeout(patience, guarded).await;
        returned.map_err(|_| "did not return in time")?.map_err(|_| "panicked")
    }
}

impl<A, R> Clone for Callback<A, R> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<A, R> PartialEq for Callback<A, R> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

// It is reached only through `call`, which catches its panics.
impl<A, R> UnwindSafe for Callback<A, R> {}
impl<A, R> RefUnwindSafe for Callback<A, R> {}
