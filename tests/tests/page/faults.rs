//! Fails or drops each command of a capture or an action in turn. The result must be right or an
//! error, it must come in time, and the next call must work.

use std::time::Duration;

use axref_page::client::{ConnectOptions, json};
use axref_page::snapshot::SnapshotOptions;
use axref_page::{Browser, ErrorKind, Page, PageOptions, Result, Route, Session, View};
use axref_tests::{Fault, PATIENCE, Relay, SharedChrome, Site, assert_has, evaluate};

use crate::page::js;

const TIMEOUT: Duration = Duration::from_secs(4);

/// `done` lists what the page has been through.
const PAGE: &str = "<button onclick='done.push(`click`)'>Send</button>
    <input id=name oninput='done = [value]'><input id=box type=checkbox onchange='done = [checked]'>
    <select onchange='done = [value]'><option>A<option>B</select><input id=file type=file onchange='done = [files.length]'>
    <p id=card draggable=true>Card</p><p id=pile ondragover='return false' ondrop='done.push(`drop`)'>Pile</p>
    <div style='cursor: pointer'>Tile</div><p id=out></p><div id=extra></div>
    <script>var done = []; onkeyup = (event) => event.key === 'Escape' && done.push('key');
    function reset() { done = []; window.isOld = true; document.querySelector('#name').value = ''; box.checked = false;
        document.querySelector('select').value = 'A'; file.value = ''; scrollTo(0, 0) }</script>";

#[derive(Debug, Clone, Copy, PartialEq)]
enum Case {
    FirstCapture,
    /// With the live tree off.
    FullCapture,
    LiveCapture,
    PartialCapture,
    Click,
    Hover,
    Fill,
    Type,
    Press,
    Check,
    Select,
    Upload,
    Drag,
    Scroll,
    Navigate,
}

/// Which of a call's commands meet a fault.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// One of each run of like commands. A page's set-up and the diff are the same for every
    /// action, and are left to the click.
    Quick,
    /// All, on a new page each time.
    Exhaustive,
}

/// A tab behind a relay, and a session to it that no fault reaches.
struct Sweep {
    case: Case,
    /// Whether each fault gets a new page, which takes diffs.
    starts_afresh: bool,
    relay: Relay,
    browser: Browser,
    observer: Session,
    site: Site,
}

impl Case {
    /// A script that is true once the page has had it exactly once.
    fn truth(self) -> &'static str {
        match self {
            Self::FirstCapture | Self::FullCapture | Self::LiveCapture | Self::PartialCapture => {
                "true"
            }
            Self::Click => "done.join() === 'click'",
            Self::Hover => "document.querySelector('button').matches(':hover')",
            Self::Fill | Self::Type => "done.join() === 'ab'",
            Self::Press => "done.join() === 'key'",
            Self::Check => "done.join() === 'true'",
            Self::Select => "done.join() === 'B'",
            Self::Upload => "done.join() === '1'",
            Self::Drag => "done.join() === 'drop'",
            Self::Scroll => "scrollY === 50",
            Self::Navigate => "location.search === '?next' && !window.isOld",
        }
    }

    /// What the page needs beyond `PAGE`.
    fn extra(self) -> &'static str {
        match self {
            Self::FirstCapture | Self::FullCapture => {
                "<iframe srcdoc='<button>Inside</button>'></iframe>"
            }
            Self::PartialCapture | Self::Scroll => {
                "<script>extra.innerHTML = '<p>Row'.repeat(400)</script>"
            }
            _ => "",
        }
    }
}

impl Sweep {
    async fn start(case: Case, extent: Extent) -> Self {
        let chrome = SharedChrome::borrow().await;
        let relay = Relay::start(chrome.port, None).await;
        let browser =
            ConnectOptions::new().call_timeout(TIMEOUT).connect(&relay.endpoint).await.unwrap();
        if extent == Extent::Quick {
            relay.skip_repeats();
        }
        let starts_afresh = extent == Extent::Exhaustive
            || matches!(
                case,
                Case::FirstCapture | Case::FullCapture | Case::PartialCapture | Case::Click
            );
        Self {
            case,
            starts_afresh,
            relay,
            browser,
            observer: chrome.tab,
            site: Site::start().await,
        }
    }

    fn url(&self) -> String {
        self.site.page(&format!("/{:?}", self.case), &format!("{PAGE}{}", self.case.extra()))
    }

    async fn fresh_page(&self) -> Page {
        let tab = self.browser.attach(self.observer.target_id().unwrap()).await.unwrap();
        let snapshots = SnapshotOptions::new().live(self.case != Case::FullCapture);
        let options = PageOptions::new()
            .snapshots(snapshots)
            .diffs(self.starts_afresh)
            .action_timeout(TIMEOUT)
            .navigation_timeout(TIMEOUT * 2);
        let page = Page::with_options(tab, options).await.unwrap();
        page.goto(&self.url()).await.unwrap();
        if !matches!(self.case, Case::FirstCapture | Case::FullCapture | Case::PartialCapture) {
            page.snapshot().await.unwrap();
        }
        page
    }

    async fn perform(&self, page: &Page, word: &str) -> Result<()> {
        let reset = match self.case {
            // One that met a fault may have been stopped before the page's script.
            Case::Navigate => "window.isOld = true".to_owned(),
            _ => format!("!!window.reset && (reset(), out.textContent = '{word}', true)"),
        };
        let is_reset = async || (evaluate(&self.observer, &reset).await == true).then_some(());
        axref_tests::eventually("the page", is_reset).await;
        if self.case == Case::Hover {
            let away = json!({ "type": "mouseMoved", "x": 0, "y": 0 });
            self.observer.send_raw("Input.dispatchMouseEvent", &away).await.unwrap();
        }
        let outcome = match self.case {
            Case::FirstCapture | Case::FullCapture | Case::LiveCapture | Case::PartialCapture => {
                return self.capture(page, word).await;
            }
            Case::Navigate => return page.goto(&(self.url() + "?next")).await.map(drop),
            Case::Click => page.click("button").await,
            Case::Hover => page.hover("button").await,
            Case::Fill => page.fill("#name", "ab").await,
            Case::Type => page.type_text("#name", "ab").await,
            Case::Press => page.press("Escape").await,
            Case::Check => page.check("#box", true).await,
            Case::Select => page.select("select", &["B"]).await,
            Case::Upload => page.upload("#file", &["Cargo.toml"]).await,
            Case::Drag => page.drag("#card", "#pile").await,
            Case::Scroll => page.scroll("html", 0.0, 50.0).await,
        };
        if let Some(diff) = outcome?.diff {
            assert_has(diff, word);
        }
        Ok(())
    }

    async fn capture(&self, page: &Page, word: &str) -> Result<()> {
        let view = View::new().viewport(self.case == Case::PartialCapture);
        let text = page.snapshot_view(&view).await?.to_string();
        for part in ["button \"Send\"", "[clickable]", "[droppable]", word] {
            assert_has(&text, part);
        }
        if self.case.extra().contains("iframe")
            && !(word == "First" && text.contains("[unreadable]"))
        {
            assert_has(&text, "button \"Inside\"");
        }
        Ok(())
    }

    /// Returns how many commands there were to meet the fault.
    async fn run(&self, fault: Fault) -> usize {
        let mut page = self.fresh_page().await;
        if !self.starts_afresh {
            self.perform(&page, "Earlier").await.unwrap();
        }
        for nth in 1.. {
            self.relay.plan_fault(nth, fault);
            let result = tokio::select! {
                result = tokio::time::timeout(PATIENCE, self.perform(&page, "First")) => result,
                () = self.relay.skip_waits_after_a_fault() => unreachable!(),
            };
            let Some(victim) = self.relay.end_fault() else {
                result.unwrap().unwrap();
                return nth - 1;
            };
            let place = format!(
                "{:?}, {fault:?} of {} {}",
                self.case, victim["method"], victim["params"]["arguments"][0]
            );
            if result.unwrap_or_else(|_| panic!("a hang at {place}")).is_ok() {
                assert_eq!(
                    evaluate(&self.observer, self.case.truth()).await,
                    true,
                    "a false success at {place}"
                );
            }
            if let Err(error) = self.perform(&page, "Second").await {
                panic!("the call after {place} failed: {error}");
            }
            assert_eq!(
                evaluate(&self.observer, self.case.truth()).await,
                true,
                "the call after {place}"
            );
            if self.starts_afresh {
                drop(page);
                page = self.fresh_page().await;
            }
        }
        unreachable!()
    }
}

async fn sweep(case: Case, extent: Extent) {
    let sweep = Sweep::start(case, extent).await;
    for fault in [Fault::Fail, Fault::Drop] {
        let commands = sweep.run(fault).await;
        assert!(commands >= 4, "{case:?} took only {commands} commands");
    }
}

macro_rules! sweeps {
    ($when:meta; $($name:ident: $case:ident,)*) => {
        $(mod $name {
            use super::{Case, Extent, sweep};

            #[tokio::test]
            #[$when]
            async fn quick() {
                sweep(Case::$case, Extent::Quick).await;
            }

            #[tokio::test]
            #[ignore = "the sweep that `.ci/run` adds"]
            async fn exhaustive() {
                sweep(Case::$case, Extent::Exhaustive).await;
            }
        })*
    };
}

sweeps! {
    cfg(test);
    live_capture: LiveCapture,
    click: Click,
    fill: Fill,
}

sweeps! {
    ignore = "the sweep that `.ci/run` adds";
    first_capture: FirstCapture,
    full_capture: FullCapture,
    partial_capture: PartialCapture,
    hover: Hover,
    type_text: Type,
    press: Press,
    check: Check,
    select: Select,
    upload: Upload,
    drag: Drag,
    scroll: Scroll,
    navigate: Navigate,
}

async fn page_behind_relay(chrome: &SharedChrome, url: &str) -> (Page, Relay) {
    let relay = Relay::start(chrome.port, None).await;
    let browser = Browser::connect(&relay.endpoint).await.unwrap();
    let page = Page::new(browser.new_tab().await.unwrap()).await.unwrap();
    page.goto(url).await.unwrap();
    (page, relay)
}

#[tokio::test]
async fn a_real_failure_is_not_taken_for_a_navigation_and_keeps_its_code() {
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    let (page, relay) = page_behind_relay(&chrome, &site.page("/", "<button>Go</button>")).await;
    let button = page.locate("button").await.unwrap();
    // Whatever was still on its way has passed the relay after this.
    page.session().browser().version().await.unwrap();
    relay.plan_fault(1, Fault::Fail);
    let error = page.value(&button).await.unwrap_err();
    let protocol = axref_client::ErrorKind::Protocol;
    assert_eq!((error.kind(), error.code()), (ErrorKind::Client(protocol), Some(-32000)));
    let source = std::error::Error::source(&error).unwrap();
    assert!(!source.downcast_ref::<axref_client::Error>().unwrap().is_gone());

    page.reload().await.unwrap();
    assert!(button.call::<()>("function () {}", &[]).await.unwrap_err().is_gone());
}

#[tokio::test]
async fn an_event_that_cannot_be_read_is_reported_and_holds_no_request_up() {
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    let (page, relay) = page_behind_relay(&chrome, &site.page("/", "")).await;
    let fetch = "fetch('/').then(() => 'passed', () => 'failed')";
    relay.damage_events("Network.requestWillBeSent", "request");
    assert_eq!(js(&page, fetch).await, "passed");
    assert_has(
        format!("{:?}", page.console()),
        "could not read an event: Network.requestWillBeSent",
    );

    page.route(Route::new("**/other").block()).await.unwrap();
    relay.damage_events("Fetch.requestPaused", "request");
    assert_eq!(js(&page, fetch).await, "failed");
}
