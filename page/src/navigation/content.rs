//! The HTML of a tab's whole document.

use super::location;
use super::settle::{POLL_INTERVAL, settle};
use crate::Result;
use crate::cdp::page::{GetFrameTree, SetDocumentContent};
use crate::progress::Progress;
use crate::script::PAGE_SCRIPT;
use crate::tab::Tab;

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn document_html() -> String = documentHtml;
}

pub(crate) async fn read(tab: &Tab) -> Result<String> {
    Ok(tab.document().await?.run(document_html()).await?)
}

pub(crate) async fn replace(tab: &Tab, html: &str) -> Result<()> {
    let _turn = tab.take_turn().await;
    let progress = Progress::new("the content to be parsed", tab.options().navigation_timeout);
    let since = tab.monitor().state().now();
    let work = async {
        let frame = tab.session().send(GetFrameTree::new()).await?.frame_tree.frame.id;
        tab.session().send(SetDocumentContent::new(frame, html)).await?;
        // A script or style sheet from the network holds the parser up.
        while location::document_info(tab).await?.ready_state == "loading" {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        settle(tab, &progress, since, None).await;
        Ok(())
    };
    tab.run(&progress, work).await
}
