//! Changes the settings of one tab.

use crate::cdp::emulation::{ClearDeviceMetricsOverride, SetDeviceMetricsOverride};
use crate::context::Context;
use crate::tab::Tab;
use crate::{Error, ErrorKind, Result, Settings, client};

/// For the tab and its frames.
pub(crate) async fn tab_alone(tab: &Tab, settings: &Settings) -> Result<()> {
    settings.validate()?;
    let mut settings = settings.clone();
    if settings.sets_the_screen() {
        // One session emulates all of a screen, so the size moves over to that.
        let earlier = tab.own_viewport().take();
        settings.viewport = settings.viewport.or(earlier);
    }
    let progress = tab.setting_progress();
    tab.run(&progress, tab.overrides().merge(&settings, &progress)).await
}

pub(crate) async fn clear(tab: &Tab) -> Result<()> {
    let progress = tab.setting_progress();
    let clear = async {
        tab.own_viewport().take();
        tab.overrides().clear(&progress).await?;
        // The context's screen would go with it.
        if tab.overrides().screen_session().is_none() {
            tab.session().send(ClearDeviceMetricsOverride::new()).await?;
        }
        Ok(())
    };
    tab.run(&progress, clear).await
}

pub(crate) async fn with_popups(tab: &Tab, settings: &Settings) -> Result<()> {
    settings.validate()?;
    let grants = !settings.permissions.is_empty();
    let reach = async {
        let context = Context::of(tab.session()).await?;
        if grants && matches!(context, Context::Unnamed) {
            let message = "no permission can be granted in an incognito window or a second profile";
            return Err(Error::new(ErrorKind::Refused, message));
        }
        match tab.overrides().reach_new_tabs(context.into_id()).await {
            // Embedders, and endpoints of a single page, do not allow it.
            Err(error)
                if !grants && error.kind() == ErrorKind::Client(client::ErrorKind::Protocol) =>
            {
                tracing::warn!(%error, "settings will not reach this tab's popups");
                Ok(())
            }
            result => result,
        }
    };
    tab.run(&tab.call_progress("the browser to take the setting"), reach).await?;
    tab_alone(tab, settings).await
}

/// On the page's own session where it can be, so that a screenshot through that keeps the size.
pub(crate) async fn viewport(tab: &Tab, width: u32, height: u32) -> Result<()> {
    let settings = Settings::new().viewport(width, height);
    if tab.overrides().screen_session().is_some() {
        return tab_alone(tab, &settings).await;
    }
    settings.validate()?;
    *tab.own_viewport() = settings.viewport;
    let command = SetDeviceMetricsOverride::new(width, height, 0.0, false);
    let resize = async { Ok(tab.session().send(command).await.map(drop)?) };
    tab.run(&tab.call_progress("the viewport to change"), resize).await
}
