use axref_client::{Browser, ErrorKind, LaunchOptions, json};
use axref_tests::{Chrome, assert_has, evaluate};

/// The temporary profile of a launched browser, and the ids of its processes.
async fn traces(browser: &Browser) -> Vec<std::path::PathBuf> {
    let send = |method| browser.session().send_raw(method, &json!({}));
    let line = send("SystemInfo.getInfo").await.unwrap()["commandLine"].take();
    let profile = line
        .as_str()
        .unwrap()
        .split(' ')
        .find_map(|flag| flag.strip_prefix("--user-data-dir="))
        .unwrap();
    let processes = send("SystemInfo.getProcessInfo").await.unwrap()["processInfo"].take();
    // A process that has ended and awaits its parent has no program any more.
    let programs = processes
        .as_array()
        .unwrap()
        .iter()
        .map(|process| format!("/proc/{}/exe", process["id"]).into());
    programs.chain([profile.into()]).collect()
}

#[tokio::test]
async fn closing_or_dropping_leaves_no_process_and_no_profile() {
    for close in [true, false] {
        let browser = Chrome::options().launch().await.unwrap();
        let traces = traces(&browser).await;
        assert!(traces.last().unwrap().is_dir());
        let are_gone = || traces.iter().all(|trace| !trace.exists());
        if close {
            browser.close().await;
            assert!(are_gone(), "{traces:?}");
        }
        drop(browser);
        axref_tests::eventually("no trace", async || are_gone().then_some(())).await;
    }
}

#[test]
fn dropping_leaves_the_waiting_to_another_thread_and_the_runtime_sees_it_through() {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_all().max_blocking_threads(1).build().unwrap();
    let traces = runtime.block_on(async {
        let browser = Chrome::options().launch().await.unwrap();
        let traces = traces(&browser).await;
        // While the only other thread is taken, whatever gets done was done on this one.
        let (release, held) = std::sync::mpsc::channel::<()>();
        tokio::task::spawn_blocking(move || held.recv());
        drop(browser);
        assert!(traces.last().unwrap().is_dir());
        drop(release);
        traces
    });
    drop(runtime);
    assert!(traces.iter().all(|trace| !trace.exists()), "{traces:?}");
}

#[tokio::test]
async fn a_profile_can_be_used_again_straight_after_a_drop() {
    let profile = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        drop(Chrome::options().user_data_dir(profile.path()).launch().await.unwrap());
    }
}

#[tokio::test]
async fn a_given_profile_is_kept_and_not_shared() {
    let (profile, site) = (tempfile::tempdir().unwrap(), axref_tests::Site::start().await);
    let options = Chrome::options().user_data_dir(profile.path());
    for visits in ["", "x"] {
        let browser = options.launch().await.unwrap();
        let tab = browser.new_tab().await.unwrap();
        axref_page::Page::new(tab.clone()).await.unwrap().goto(&site.page("/", "")).await.unwrap();
        assert_eq!(
            evaluate(&tab, "[localStorage.visits ?? '', localStorage.visits = 'x'][0]").await,
            visits
        );
        assert_has(options.launch().await.unwrap_err(), "another browser may be using the profile");
        browser.close().await;
    }
}

#[tokio::test]
async fn a_chosen_port_is_listened_on_unless_taken() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    assert_has(Chrome::options().port(port).launch().await.unwrap_err(), "is not free");
    drop(taken);
    let _launched = Chrome::options().port(port).launch().await.unwrap();
    assert_eq!(
        Browser::connect(&format!("127.0.0.1:{port}")).await.unwrap().tabs().await.unwrap().len(),
        1
    );
}

#[tokio::test]
async fn a_missing_or_broken_program_is_named() {
    for program in ["/no/such/chrome", "/bin/false"] {
        let error = LaunchOptions::new().executable(program).launch().await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Launch);
        assert_has(error, program);
    }
}

#[tokio::test]
async fn a_launch_takes_an_environment_drops_a_flag_and_tells_its_process_and_endpoint() {
    let options =
        Chrome::options().env("TZ", "Asia/Tokyo").without_arg(" --Window-Size=1,1").port(0);
    let browser = options.launch().await.unwrap();
    let zone = "Intl.DateTimeFormat().resolvedOptions().timeZone";
    assert_eq!(evaluate(&browser.new_tab().await.unwrap(), zone).await, "Asia/Tokyo");

    let other = Browser::connect(&browser.endpoint().unwrap()).await.unwrap();
    let ask = async |method| other.session().send_raw(method, &json!({})).await.unwrap();
    let line = ask("SystemInfo.getInfo").await["commandLine"].to_string();
    assert!(line.contains("--disable-sync") && !line.contains("--window-size"), "{line}");
    let processes = ask("SystemInfo.getProcessInfo").await["processInfo"].take();
    let main = processes.as_array().unwrap().iter().find(|one| one["type"] == "browser").unwrap();
    assert_eq!(json!(browser.process_id()), main["id"]);
    assert_eq!((other.process_id(), other.endpoint()), (None, None));
    browser.close().await;
    assert_eq!(browser.process_id(), None);
}

#[test]
fn a_browser_whose_runtime_has_ended_fails_at_once_and_says_why() {
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let browser = runtime().block_on(Chrome::options().launch()).unwrap();
    assert_eq!(browser.session().failure().unwrap().kind(), ErrorKind::Disconnected);
    let error = runtime().block_on(browser.new_tab()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Disconnected);
    assert_has(error, "the tokio runtime that made it has shut down");
}

#[test]
fn a_browser_on_a_lasting_runtime_serves_many_others() {
    let lasting = tokio::runtime::Runtime::new().unwrap();
    let browser = lasting.block_on(Chrome::options().launch()).unwrap();
    for round in 0..2 {
        let brief = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        brief.block_on(async {
            let context = axref_page::BrowserContext::new(&browser).await.unwrap();
            context
                .route(axref_page::Route::new("**").fulfill(200, format!("{round}")))
                .await
                .unwrap();
            let page = context.new_page().await.unwrap();
            page.goto("http://a.test/").await.unwrap();
            assert_eq!(page.inner_text("body").await.unwrap(), round.to_string());
        });
    }
}
