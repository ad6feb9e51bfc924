//! Runs a tool, and has its report rendered.

mod lanes;
pub(crate) mod session_log;

use std::fmt;

use axref_page::client::TargetId;
use axref_page::{Browser, Page};
use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::Value;

use self::lanes::Lane;
use self::session_log::SessionLog;
use crate::config::{Settings, refuse_unsupported};
use crate::registry::{Entry, dispatch};
use crate::reply::arguments::{Hidden, for_log};
use crate::reply::report::{Answer, Note, Report, Tree};
use crate::session::{Context, Hosting, Loss, page_report};
use crate::tools::{self, journal, webmcp};
use crate::{Error, ErrorKind, Reply, Result, ToolSpec, ToolboxOptions};

/// The tools, with the browser that they work on. It starts or attaches on the first call.
///
/// The crate's front page has an example.
pub struct Toolbox {
    context: Context,
    log: Option<SessionLog>,
    /// The names of the page's tools that a reply last told of.
    told_of: Vec<String>,
    own_tools: Vec<(ToolSpec, OwnTool)>,
    lanes: Vec<Lane>,
}

type OwnTool = Box<dyn Fn(Page, Value) -> BoxFuture<'static, Result<Value>> + Send + Sync>;

impl Toolbox {
    /// Takes the flags of `axref mcp`, such as `--cdp-endpoint=9222` or `--caps=vision`. Unless
    /// they say otherwise, the browser is headless and has a temporary profile. Playwright MCP's
    /// variables are not read.
    #[cfg(feature = "shell")]
    pub fn new(flags: impl IntoIterator<Item = impl Into<std::ffi::OsString>>) -> Result<Self> {
        let flags: Vec<_> = flags.into_iter().map(Into::into).collect();
        let explain = |usage| {
            let words = flags.iter().map(|flag| flag.to_string_lossy().into_owned());
            refuse_unsupported(words).err().unwrap_or_else(|| Error::invalid(usage))
        };
        Self::with_options(ToolboxOptions(Settings::parse(&flags).map_err(explain)?))
    }

    /// Takes typed settings. A mistake in them, or in a file that they name, is reported here.
    pub fn with_options(options: ToolboxOptions) -> Result<Self> {
        let (settings, warnings) = options.0.with_file()?;
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Self::with_settings(settings)
    }

    pub(crate) fn with_settings(settings: Settings) -> Result<Self> {
        Self::hosted(settings, Hosting::default())
    }

    pub(crate) fn hosted(settings: Settings, hosting: Hosting) -> Result<Self> {
        let log = settings.tools.save_session.is_on().then(SessionLog::default);
        Ok(Self { log, ..Self::of(Context::new(settings, hosting)?) })
    }

    fn of(context: Context) -> Self {
        Self { context, log: None, told_of: Vec::new(), own_tools: Vec::new(), lanes: Vec::new() }
    }

    /// Works on this browser, starting on its current tab, and leaves it open. Flags that only a
    /// launch can honour, such as `--proxy-server`, fail the first call that needs the browser.
    pub fn with_browser(mut self, browser: Browser) -> Self {
        self.context.use_browser(browser);
        self
    }

    /// Starts on this tab of the browser that is given or attached to, whichever is in front.
    pub fn with_tab(mut self, tab: &TargetId) -> Self {
        self.context.start_on(tab.clone());
        self
    }

    /// Offers a tool of your own, in place of any of that name. `run` gets the current page and the
    /// arguments as they came. What it returns is masked like any reply. It is in no recording or trace.
    pub fn with_tool<F: Future<Output = Result<Value>> + Send + 'static>(
        mut self,
        spec: ToolSpec,
        run: impl Fn(Page, Value) -> F + Send + Sync + 'static,
    ) -> Self {
        self.own_tools.retain(|(known, _)| known.name != spec.name);
        self.own_tools.push((spec, Box::new(move |page, arguments| run(page, arguments).boxed())));
        self
    }

    /// The page that the tools work on now, in which the refs of their replies hold. Ask again after
    /// each call, since one may change the tab.
    pub async fn page(&mut self) -> Result<Page> {
        match self.context.recover().await {
            Some(Loss { message, .. }) => Err(Error::new(ErrorKind::Browser, message)),
            None => Box::pin(self.context.page()).await,
        }
    }

    /// The tools on offer, with those that the current page had registered by the end of the last
    /// call.
    pub fn tools(&self) -> Vec<ToolSpec> {
        let own = Vec::from_iter(self.own_tools.iter().map(|(spec, _)| spec.clone()));
        let mut ours = tools::offered(self.context.settings());
        ours.retain(|spec| own.iter().all(|other| other.name != spec.name));
        [ours, own, self.page_tools()].concat()
    }

    /// Runs a tool. A failure is a reply too, which tells a model what to do next.
    pub async fn call(&mut self, name: &str, arguments: Value) -> Reply {
        // Boxed, because a caller's stack may hold a copy for each call that it makes.
        Box::pin(self.begin(name, arguments)).await.await
    }

    /// Begins a call. What is left of it, if it names its tab, needs this toolbox no more.
    pub(crate) async fn begin(
        &mut self,
        name: &str,
        arguments: Value,
    ) -> BoxFuture<'static, Reply> {
        // A call that was cancelled may have left one open.
        self.context.end_visit();
        self.context.is_brief = false;
        let reply = match self.own_tools.iter().position(|(spec, _)| spec.name == name.trim()) {
            Some(at) => self.run_own(at, arguments).await,
            None => match webmcp::resolve(name, arguments, &self.context) {
                Ok((tool, mut arguments)) => match lanes::take_tab(&mut arguments) {
                    Some(tab) => return self.begin_in(&tab, tool, arguments).await,
                    None => self.run(tool, arguments).await,
                },
                Err(error) => error.into(),
            },
        };
        std::future::ready(reply).boxed()
    }

    /// Ends a browser that it started, or lets go of one that it attached to and closes the contexts
    /// that it made there. A trace or a video
    /// that is still running is saved in the output folder.
    pub async fn close(&mut self) {
        self.lanes.clear();
        journal::save_unfinished(&mut self.context).await;
        self.context.close().await;
    }

    /// Like `call`, whichever groups are on.
    pub(crate) async fn call_any(&mut self, name: &str, arguments: Value) -> Reply {
        match tools::named(name) {
            Ok(tool) => Box::pin(self.run(tool, arguments)).await,
            Err(_) => self.call(name, arguments).await,
        }
    }

    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    pub(crate) fn context_mut(&mut self) -> &mut Context {
        &mut self.context
    }

    pub(crate) fn page_tools(&self) -> Vec<ToolSpec> {
        let redactor = self.context.secrets().redactor();
        self.context.page_tools().iter().map(|tool| webmcp::spec(tool, redactor)).collect()
    }

    async fn run(&mut self, tool: &Entry, mut arguments: Value) -> Reply {
        let brief = arguments.as_object_mut().and_then(|all| all.remove("brief"));
        self.context.is_brief = brief.is_some_and(|it| it == true || it == "true");
        let logged = self.log.is_some().then(|| arguments.clone());
        let secret_keys = self.context.secrets().redactor().secret_keys();
        let mut report = match self.context.recover().await {
            Some(Loss { message, is_lasting: false }) if tool.info.name != "close" => {
                Error::new(ErrorKind::Browser, message).into()
            }
            _ => dispatch::call(&mut self.context, tool, arguments).await,
        };
        self.add_news(&mut report).await;
        let redactor = self.context.secrets().redactor();
        let hidden = Hidden::after(report.error.is_some(), secret_keys, redactor);
        let mut reply = self.bounded(Reply::new(report, redactor));
        if let Some((log, arguments)) = self.log.as_mut().zip(logged)
            && let Err(error) =
                log.add(&self.context, tool, &for_log(&arguments, hidden, redactor), &reply)
        {
            reply.add_note(format!("The session was not saved: {error}"));
        }
        reply
    }

    async fn run_own(&mut self, index: usize, arguments: Value) -> Reply {
        let mut report = match self.page().await {
            Ok(page) => match (self.own_tools[index].1)(page, arguments).await {
                Ok(value) => Answer::Value(value).into(),
                Err(error) => page_report::failure(&mut self.context, error).await,
            },
            Err(error) => error.into(),
        };
        self.add_news(&mut report).await;
        self.bounded(Reply::new(report, self.context.secrets().redactor()))
    }

    /// What does not fit goes to a file, since the call may not be one to repeat.
    fn bounded(&self, mut reply: Reply) -> Reply {
        if let Some(room) = self.context.room_in_reply() {
            reply.cut(room, |whole| {
                let saved = self.context.files().save(None, "txt", whole.as_bytes()).ok()?;
                Some(Reply::new(saved.into(), self.context.secrets().redactor()).main_text())
            });
        }
        reply
    }

    /// What has happened in the browser beside the call.
    async fn add_news(&mut self, report: &mut Report) {
        self.lanes.retain(|lane| self.context.tracks(&lane.page));
        report.notes.extend(self.context.take_notes());
        let missed = self.context.tracked().map(axref_page::Page::take_missed_alerts);
        report.notes.extend(missed.into_iter().flatten().map(Note::MissedAlert));
        if let Some(Loss { message, .. }) = self.context.recover().await {
            match report.error {
                Some(_) => report.error = Some(Error::new(ErrorKind::Browser, message)),
                None => report.notes.push(Note::Text(message.to_owned())),
            }
        }
        if let Some(page) = self.context.tracked() {
            report.dialog = page.dialog();
            report.awaits_files = page.file_chooser().is_some();
        }
        if matches!(&report.tree, Some(Tree::Page(page)) if tools::pdf::may_be_read(page)) {
            let note = "A snapshot gives the text of a PDF that has the tab to itself";
            report.notes.push(Note::Text(note.to_owned()));
        }
        self.tell_of_page_tools(report).await;
    }

    /// With each whole page, and whenever they change.
    async fn tell_of_page_tools(&mut self, report: &mut Report) {
        self.context.refresh_page_tools().await;
        let tools = self.context.page_tools();
        let names: Vec<String> = tools.iter().map(|tool| tool.name.clone()).collect();
        if names != self.told_of || matches!(report.tree, Some(Tree::Page(_))) {
            report.notes.push(Note::PageTools(tools.to_vec()));
        }
        self.told_of = names;
    }
}

impl fmt::Debug for Toolbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Toolbox")
            .field("started", &self.context.has_started())
            .finish_non_exhaustive()
    }
}
