//! Finds a tab's browser context, and the id that commands take for it.

use crate::cdp::target;
use crate::{Browser, Result, Session, client};

pub(crate) enum Context {
    /// Commands mean it when they name none. Chrome refuses its id.
    Default,
    /// One that a client has created.
    Created(String),
    /// An incognito window's or another profile's, or one in a browser that does not tell.
    Unnamed,
}

impl Context {
    pub(crate) async fn of(tab: &Session) -> Result<Self> {
        Self::with_id(&tab.browser(), id_of(tab).await?).await
    }

    /// From the id that a target reports.
    pub(crate) async fn with_id(browser: &Browser, id: Option<String>) -> Result<Self> {
        let known = match browser.session().send(target::GetBrowserContexts::new()).await {
            // Embedders, and endpoints of a single page, do not allow the question.
            Err(error)
                if matches!(
                    error.kind(),
                    client::ErrorKind::Protocol | client::ErrorKind::Unsupported
                ) =>
            {
                return Ok(Self::Unnamed);
            }
            known => known?,
        };
        Ok(match id {
            Some(id) if known.browser_context_ids.contains(&id) => Self::Created(id),
            Some(_) if id == known.default_browser_context_id => Self::Default,
            _ => Self::Unnamed,
        })
    }

    /// What to put in a command.
    pub(crate) fn into_id(self) -> Option<String> {
        match self {
            Self::Created(id) => Some(id),
            Self::Default | Self::Unnamed => None,
        }
    }
}

pub(crate) async fn id_of(tab: &Session) -> Result<Option<String>> {
    Ok(tab.send(target::GetTargetInfo::new()).await?.target_info.browser_context_id)
}
