//! Lends running browsers to tests, so that few must start their own.

use std::sync::{LazyLock, Mutex};

use axref_page::client::{ContextId, json};
use axref_page::{Browser, Page, Session};
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

use crate::{Chrome, Site};

/// A spare would be started for each context, and end unused.
const NO_SPARE_RENDERER: &str = "--disable-features=SpareRendererForSitePerProcess";

/// Serves the connections, which outlive each test's own runtime.
static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap());
/// The browsers that no test has. They exit with this process, when their pipes close.
static IDLE: Mutex<Vec<Browser>> = Mutex::new(Vec::new());

/// A browser that one test has to itself until it ends, with one blank tab in a new context.
///
/// A test that changes the browser beyond its tabs and cookies needs a [`Chrome`] of its own.
pub struct SharedChrome {
    /// Connected over the CBOR pipe.
    pub launched: Browser,
    /// Its debugging port.
    pub port: u16,
    /// The test's context.
    pub context: ContextId,
    /// The only tab.
    pub tab: Session,
    holder: JoinHandle<()>,
}

struct Loan(Browser, ContextId);

impl Drop for Loan {
    fn drop(&mut self) {
        if self.0.session().failure().is_none() {
            // Its pages would go on running.
            let context = json!({ "browserContextId": self.1 });
            self.0.session().send_raw("Target.disposeBrowserContext", &context).forget();
            IDLE.lock().unwrap().push(self.0.clone());
        }
    }
}

impl SharedChrome {
    /// Takes an idle browser, or starts one.
    pub async fn borrow() -> Self {
        let idle = IDLE.lock().unwrap().pop();
        let launch = async { Chrome::options().arg(NO_SPARE_RENDERER).port(0).launch().await };
        let launched = match idle {
            Some(browser) => browser,
            None => RUNTIME.spawn(launch).await.unwrap().unwrap(),
        };
        let (context, tab) = reset(&launched).await;
        // The test's runtime drops its tasks as it ends, and so gives the browser back.
        let loan = Loan(launched.clone(), context.clone());
        let holder = tokio::spawn(async move {
            let _loan = loan;
            std::future::pending::<()>().await;
        });
        let port = launched.endpoint().unwrap().rsplit(':').next().unwrap().parse().unwrap();
        Self { launched, port, context, tab, holder }
    }

    /// Gives it back before the test ends.
    pub async fn give_back(self) {
        self.holder.abort();
        self.holder.await.unwrap_err();
    }

    /// Its HTTP endpoint.
    pub fn endpoint(&self) -> String {
        self.launched.endpoint().unwrap()
    }

    /// A new connection, over the WebSocket.
    pub async fn connect(&self) -> Browser {
        Browser::connect(&self.endpoint()).await.unwrap()
    }

    /// Has the context save its downloads in a folder, as a user's own setting would.
    pub async fn download_into(&self, folder: &std::path::Path) {
        let setting = json!({ "behavior": "allow", "downloadPath": folder, "browserContextId": self.context });
        self.launched.session().send_raw("Browser.setDownloadBehavior", &setting).await.unwrap();
    }
}

/// Closes all that the last test has left, and opens the next one's tab.
async fn reset(browser: &Browser) -> (ContextId, Session) {
    let (root, none) = (browser.session(), json!({}));
    let contexts = root.send_raw("Target.getBrowserContexts", &none).await.unwrap();
    // One that a closed connection made may be going already.
    for id in contexts["browserContextIds"].as_array().unwrap() {
        let _ = browser.close_context(&id.as_str().unwrap().into()).await;
    }
    let context = browser.new_context().await.unwrap();
    let tab = browser.new_tab_in(&context).await.unwrap();
    for other in browser.tabs().await.unwrap() {
        if Some(other.id()) != tab.target_id() {
            let _ = browser.close_tab(other.id()).await;
        }
    }
    root.send_raw("Storage.clearCookies", &none).await.unwrap();
    (context, tab)
}

/// A page with this HTML, in a context of its own.
pub async fn open(html: &str) -> (Page, Site) {
    let site = Site::start().await;
    let page = Page::new(SharedChrome::borrow().await.tab).await.unwrap();
    page.goto(&site.page("/", html)).await.unwrap();
    (page, site)
}

/// Opens a tab in front of a page's, in the same context and window.
pub async fn new_tab_beside(page: &Page) -> Session {
    let own = page.session().send_raw("Target.getTargetInfo", &json!({})).await.unwrap();
    let context = own["targetInfo"]["browserContextId"].as_str().unwrap().into();
    page.session().browser().new_tab_in(&context).await.unwrap()
}
