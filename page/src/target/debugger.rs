//! Resumes a target that waits for a debugger.

use crate::Session;
use crate::cdp::runtime::RunIfWaitingForDebugger;

/// The command is sent at once. The target would wait for ever, so awaiting gives it a second chance.
pub(crate) fn resume(waiting: Session) -> impl Future<Output = ()> {
    let first = waiting.send(RunIfWaitingForDebugger::new());
    async move {
        if first.await.is_err() {
            waiting.send(RunIfWaitingForDebugger::new()).forget();
        }
    }
}
