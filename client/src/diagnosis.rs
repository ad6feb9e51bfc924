//! Finds out why a call got no answer, with questions that change nothing in the tab.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::Instant;

use crate::{ErrorKind, Session, json};

const PATIENCE: Duration = Duration::from_millis(300);

pub(crate) async fn likely_cause(session: Session) -> &'static str {
    if session.channel().dialog_open.load(Ordering::Relaxed) {
        return "a dialog is open in the tab; answer it first";
    }
    let mut recent = session.channel().diagnosis.lock().await;
    if let Some((_, cause)) = recent.filter(|(when, _)| when.elapsed() < PATIENCE) {
        return cause;
    }
    let cause = examine(&session).await;
    *recent = Some((Instant::now(), cause));
    cause
}

async fn examine(session: &Session) -> &'static str {
    let answers = |session: &Session, method| {
        let call = session.send_raw(method, &json!({})).timeout(PATIENCE).without_diagnosis();
        async { !call.await.is_err_and(|error| error.kind() == ErrorKind::Timeout) }
    };
    // This replays a crash from before we attached, which the caller then reports.
    session.send_raw("Inspector.enable", &json!({})).forget();
    let (browser, main_thread, interrupt) = futures::future::join3(
        answers(&session.root(), "Browser.getVersion"),
        answers(session, "Runtime.getIsolateId"),
        // Chrome interrupts a running script to answer this one, but not a dialog.
        answers(session, "Performance.getMetrics"),
    )
    .await;
    match (browser, main_thread, interrupt) {
        (false, ..) if session.connection().belongs_to_another_runtime() => {
            "the browser itself is not answering, or the tokio runtime that made the connection \
             is not being run"
        }
        (false, ..) => "the browser itself is not answering",
        (_, true, _) => {
            "other commands are answered, so this one is slow, waits on the page, or has a reply \
             over the 256 MiB that Chrome will send"
        }
        (_, _, true) => "the tab is busy running a script; wait, or close it",
        _ => {
            "the tab is blocked: it may show a dialog, be waiting for a page to arrive, or have \
             been discarded to save memory; look at it, reload it or use another"
        }
    }
}
