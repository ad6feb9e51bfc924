use axref_client::cdp::{self, runtime};
use axref_client::{ErrorKind, EventOptions, Value, json};
use axref_page::Page;
use axref_tests::{Response, SharedChrome, Site, evaluate};

#[tokio::test]
async fn a_slow_subscriber_sees_its_gap_and_holds_up_nobody() {
    let chrome = SharedChrome::borrow().await;
    let tab = chrome.connect().await.new_tab().await.unwrap();
    let small = EventOptions::new().budget(10_000);
    let mut slow = tab.events_with::<runtime::BindingCalled>(small.clone());
    let mut overrun = tab.events_with::<runtime::BindingCalled>(small.lossless(true));
    let mut lossless =
        tab.events_with::<runtime::BindingCalled>(EventOptions::new().lossless(true));
    tab.send(runtime::AddBinding::new("tell")).await.unwrap();
    evaluate(&tab, "for (let i = 0; i < 2000; i++) tell(String(i))").await;

    let items: Vec<_> = std::iter::from_fn(|| slow.try_recv()).collect();
    let (gap, kept) = items.split_last().unwrap();
    assert!(
        kept.iter()
            .enumerate()
            .all(|(number, event)| event.as_ref().unwrap().payload == number.to_string())
    );
    let gap = gap.as_ref().unwrap_err();
    assert_eq!(gap.kind(), ErrorKind::Lagged);
    assert!(gap.to_string().starts_with(&format!("{} events", 2000 - kept.len())));
    assert_eq!(std::iter::from_fn(|| lossless.try_recv()).flatten().count(), 2000);
    assert_eq!(
        std::iter::from_fn(|| overrun.try_recv()).last().unwrap().unwrap_err().kind(),
        ErrorKind::Overloaded
    );

    evaluate(&tab, "tell('after')").await;
    assert_eq!(slow.recv().await.unwrap().unwrap().payload, "after");
}

#[tokio::test]
async fn events_of_several_kinds_keep_the_order_of_the_wire() {
    let chrome = SharedChrome::borrow().await;
    let tab = chrome.connect().await.new_tab().await.unwrap();
    tab.send(runtime::Enable::new()).await.unwrap();
    tab.send(runtime::AddBinding::new("tell")).await.unwrap();
    let mut events = tab.raw_events(EventOptions::new().only(["Runtime"]));
    evaluate(&tab, "for (let i = 0; i < 50; i++) { tell(''); console.log(i); }").await;
    let methods: Vec<_> = std::iter::from_fn(|| events.try_recv())
        .map(|event| event.unwrap().method().to_owned())
        .collect();
    assert_eq!(methods, ["Runtime.bindingCalled", "Runtime.consoleAPICalled"].repeat(50));
}

macro_rules! decoders {
    ($($domain:ident: $($event:ident)*;)*) => {
        [$($((
            <cdp::$domain::$event as cdp::Event>::METHOD,
            (|raw| raw.params::<cdp::$domain::$event>().map(|typed| json!(typed))) as fn(&axref_client::RawEvent) -> axref_client::Result<Value>,
        )),*),*]
    };
}

#[tokio::test]
async fn every_event_of_a_browsing_run_decodes() {
    let decoders = decoders! {
        page: DomContentEventFired LoadEventFired FrameAttached FrameDetached FrameNavigated FrameResized
            FrameStartedLoading FrameStartedNavigating FrameStoppedLoading FrameRequestedNavigation
            FrameSubtreeWillBeDetached LifecycleEvent NavigatedWithinDocument BackForwardCacheNotUsed
            JavascriptDialogOpening JavascriptDialogClosed DocumentOpened WindowOpen;
        network: RequestWillBeSent RequestWillBeSentExtraInfo ResponseReceived ResponseReceivedExtraInfo
            DataReceived LoadingFinished LoadingFailed RequestServedFromCache ResourceChangedPriority
            PolicyUpdated WebSocketCreated WebSocketClosed WebSocketFrameError WebSocketWillSendHandshakeRequest;
        runtime: ExecutionContextCreated ExecutionContextDestroyed ExecutionContextsCleared ConsoleApiCalled ExceptionThrown;
        dom: DocumentUpdated ChildNodeInserted ChildNodeRemoved ChildNodeCountUpdated AttributeModified
            SetChildNodes TopLayerElementsUpdated ScrollableFlagUpdated;
        log: EntryAdded;
        target: TargetCreated TargetDestroyed TargetInfoChanged AttachedToTarget DetachedFromTarget;
    };
    let (chrome, site) = (SharedChrome::borrow().await, Site::start().await);
    site.handle("/moved", |_| {
        Response::new(302, "").with("Location: /next").with("Set-Cookie: a=1; SameSite=None")
    });
    site.page("/next", "<p>Next");
    let url = site.page("/", "<body><iframe src=$OTHER/next></iframe><img src=/missing><script>console.log({a: [NaN]}, 1n); throw new Error('x')</script>");
    for browser in [chrome.connect().await, chrome.launched.clone()] {
        let tab = browser.new_tab().await.unwrap();
        let mut events = tab.raw_events(
            EventOptions::new()
                .only(["Page", "Network", "Runtime", "DOM", "Log", "Target"])
                .lossless(true),
        );
        for domain in ["Page", "Network", "Runtime", "DOM", "Log"] {
            tab.send_raw(&format!("{domain}.enable"), &json!({})).await.unwrap();
        }
        tab.send(cdp::page::SetLifecycleEventsEnabled::new(true)).await.unwrap();
        tab.send(cdp::target::SetDiscoverTargets::new(true)).await.unwrap();
        let page = Page::new(tab.clone()).await.unwrap();
        page.goto(&url).await.unwrap();
        tab.send(cdp::dom::GetDocument::new().depth(-1)).await.unwrap();
        evaluate(&tab, "document.body.append('x'); document.body.id = 'b'; document.querySelector('iframe').remove(); history.pushState(0, '', '#a'); fetch('/next', {method: 'POST', body: new Uint8Array([255])}).then(() => 0)").await;
        page.goto(&site.url("/moved")).await.unwrap();
        page.back().await.unwrap();

        let mut seen = std::collections::BTreeSet::new();
        while let Some(event) = events.try_recv() {
            let event = event.unwrap();
            let (method, decode) = decoders
                .iter()
                .find(|(method, _)| *method == event.method())
                .unwrap_or_else(|| panic!("add {} to the list", event.method()));
            let (typed, raw) = (decode(&event).unwrap(), event.params::<Value>().unwrap());
            // A renamed field would decode too, as absent.
            assert!(
                typed.as_object().unwrap().len() * 2 >= raw.as_object().unwrap().len(),
                "{method}: {typed} from {raw}"
            );
            seen.insert(method.split('.').next().unwrap());
        }
        assert_eq!(Vec::from_iter(seen), ["DOM", "Log", "Network", "Page", "Runtime", "Target"]);
    }
}
