//! Settings that reach the tab and its frames. Each ends with the page's sessions.

use futures::future::join_all;

use crate::cdp::emulation;
use crate::state::settings::{Applying, Setting};
use crate::tab::Tab;
use crate::{Error, Result};

const MAX_VIEWPORT_PX: u32 = 16_384;

pub(crate) async fn set_viewport(tab: &Tab, width: u32, height: u32) -> Result<()> {
    if ![width, height].iter().all(|side| (1..=MAX_VIEWPORT_PX).contains(side)) {
        let message = format!("each side of a viewport must be from 1 to {MAX_VIEWPORT_PX} pixels");
        return Err(Error::invalid(message));
    }
    let command = emulation::SetDeviceMetricsOverride::new(width, height, 0.0, false);
    let resize = async { Ok(tab.session().send(command).await.map(drop)?) };
    tab.run(&tab.call_progress("the viewport to change"), resize).await
}

pub(crate) async fn change(tab: &Tab, setting: Setting) -> Result<()> {
    let calls = tab.monitor().state().sessions_mut().change(setting);
    confirm(tab, calls).await
}

pub(crate) async fn sync_routes(tab: &Tab) -> Result<()> {
    let calls = tab.monitor().state().sessions_mut().sync_interception();
    confirm(tab, calls).await
}

/// Awaits a command that went to every frame. Only the tab's answer counts: a frame may vanish or hang.
async fn confirm(tab: &Tab, calls: Vec<Applying>) -> Result<()> {
    let progress = tab.action_progress("the tab to take the setting");
    let confirmed = async {
        let mut calls = calls.into_iter();
        if let Some(top) = calls.next() {
            top.await?;
        }
        progress.within_deadline(join_all(calls)).await;
        tab.session().failure().map_or(Ok(()), |error| Err(error.into()))
    };
    tab.run(&progress, confirmed).await
}
