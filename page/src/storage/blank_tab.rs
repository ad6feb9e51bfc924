//! A hidden tab on a blank page of some origin, whose server is not asked.

use crate::cdp::{network, page, target};
use crate::client::TargetId;
use crate::network::interceptor::Interceptor;
use crate::network::rules::Rules;
use crate::target::context::{self, Context};
use crate::{Browser, Result, Route, Session};

/// It closes when dropped.
pub(crate) struct BlankTab {
    session: Session,
    _closer: Closer,
}

struct Closer {
    browser: Browser,
    target: String,
}

impl BlankTab {
    /// `None` where no hidden tab can be opened in the context of `tab`.
    pub(crate) async fn open_beside(tab: &Session, origin: &str) -> Result<Option<Self>> {
        let browser = tab.browser();
        let mut create = target::CreateTarget::new("about:blank").background(true).hidden(true);
        create.browser_context_id = Context::of(tab).await?.into_id();
        let target = browser.session().send(create).await?.target_id;
        let closer = Closer { browser, target };
        let session = closer.browser.attach(&TargetId::from(&*closer.target)).await?;
        if context::id_of(&session).await? != context::id_of(tab).await? {
            return Ok(None);
        }

        let rules = Rules::new(None);
        rules.add(Route::new("**").fulfill(200, "<html></html>"))?;
        let _interceptor = Interceptor::enable(&session, rules).await?;
        let mut navigations = session.events::<page::FrameNavigated>();
        session.send(page::Enable::new()).await?;
        session.send(network::Enable::new()).await?;
        session.send(network::SetBypassServiceWorker::new(true)).await?;
        session.send(page::Navigate::new(origin)).await?;
        while let Some(navigated) = navigations.recv().await.transpose()? {
            if navigated.frame.security_origin.starts_with("http")
                || navigated.frame.unreachable_url.is_some()
            {
                break;
            }
        }
        Ok(Some(Self { session, _closer: closer }))
    }

    pub(crate) fn session(&self) -> &Session {
        &self.session
    }
}

impl Drop for Closer {
    fn drop(&mut self) {
        self.browser.session().send(target::CloseTarget::new(&self.target)).forget();
    }
}
