//! A tab or a cross-site frame, and what its documents share.

use std::sync::{Arc, Mutex};

use axref_client::{ErrorKind, Events, Session, TargetId};

use crate::browser::closed_roots::ClosedRoots;
use crate::cdp::{inspector, page};
use crate::{Result, lock};

pub(crate) struct Target {
    pub(super) session: Session,
    pub(super) closed_roots: ClosedRoots,
    /// These come only if the session's owner has turned the `Page` domain on.
    navigations: Mutex<Events<page::FrameNavigated>>,
}

impl Target {
    /// Attaching or detaching resets the media type that another session emulates, so a tab is read
    /// through the session that it was given with.
    pub(crate) async fn of_tab(given: &Session) -> Result<Arc<Self>> {
        let browser = given.browser();
        let session = match given.target_id() {
            Some(_) => given.clone(),
            None => browser.attach(browser.current_tab().await?.id()).await?,
        };
        // This has a discarded tab fail at once, where it would never answer.
        session.send(inspector::Enable::new()).forget();
        Ok(Self::new(session.with_timeout(given.timeout())))
    }

    fn new(session: Session) -> Arc<Self> {
        let navigations = session.events().into();
        Arc::new(Self { session, closed_roots: ClosedRoots::default(), navigations })
    }

    /// The target of a frame, or `None` for one that is in this target's process.
    pub(super) async fn of_frame(&self, frame: &str) -> Result<Option<Arc<Self>>> {
        let (browser, id) = (self.session.browser(), TargetId::from(frame));
        // Chrome knows a frame's target only once it has been listed.
        let (_, attached) = futures::future::join(browser.targets(), browser.attach(&id)).await;
        match attached {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            session => Ok(Some(Self::new(session?.with_timeout(self.session.timeout())))),
        }
    }

    /// The loader of the top document, if a navigation has been heard of since this was last asked.
    pub(crate) fn take_navigation(&self) -> Option<String> {
        let mut navigations = lock(&self.navigations);
        let frames =
            std::iter::from_fn(|| navigations.try_recv()).flatten().map(|event| event.frame);
        Some(frames.filter(|frame| frame.parent_id.is_none()).last()?.loader_id)
    }

    /// The loader of the document that a frame has now. The command is sent at once.
    pub(super) fn loader_of(
        &self,
        frame: Option<&str>,
    ) -> impl Future<Output = Result<Option<String>>> {
        let call = self.session.send(page::GetFrameTree::new());
        async move {
            let mut trees = vec![call.await?.frame_tree];
            while let Some(tree) = trees.pop() {
                if frame.is_none_or(|id| id == tree.frame.id) {
                    return Ok(Some(tree.frame.loader_id));
                }
                trees.extend(tree.child_frames.into_iter().flatten());
            }
            Ok(None)
        }
    }
}
