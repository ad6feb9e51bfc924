//! The storage state: IndexedDB, cookies as people write them, and files that are wrong.

use axref_page::client::json;
use axref_page::{BrowserContext, ErrorKind, Page, StorageOptions, StorageState};
use axref_tests::{assert_has, assert_lacks, new_tab_beside, open};

use crate::page::{assert_fails, js};

const OPEN: &str = "<script>
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    function connect() {
        const opening = indexedDB.open('app', 3);
        opening.onupgradeneeded = () => {
            opening.result.createObjectStore('users', { keyPath: ['team', 'id'] }).createIndex('byName', 'name', { unique: true });
            opening.result.createObjectStore('loose', { autoIncrement: true });
        };
        return done(opening);
    }
    const store = async (name) => (window.db ??= await connect()).transaction(name, 'readwrite').objectStore(name);
</script>";

#[tokio::test]
async fn indexed_db_is_saved_and_comes_back_whole() {
    let (page, site) = open(OPEN).await;
    js(&page, "async () => {
        await done((await store('users')).put({ team: 'a', id: 1, name: 'Ann', share: 0.9204656762514377 }));
        const rich = { when: new Date(5), bytes: new Uint16Array([1, 2, 3]).subarray(1), big: 7n, gap: undefined, odd: NaN,
            map: new Map([['k', new Set([1])]]), file: new File(['text'], 'a.txt', { type: 'text/plain' }) };
        rich.self = rich;
        await done((await store('loose')).put(rich, new Date(9)));
    }").await;
    let without = page.storage_state_with(&StorageOptions::new().indexed_db(false)).await;
    assert_eq!(json!(without.unwrap())["origins"], json!([]));
    let with_databases = StorageOptions::new().indexed_db(true);
    let saved = json!(page.storage_state().await.unwrap());
    let users = &saved["origins"][0]["indexedDB"][0]["stores"][1];
    assert_eq!(
        users["records"],
        json!([{ "value": { "team": "a", "id": 1, "name": "Ann", "share": 0.9204656762514377 } }])
    );
    let state: StorageState = serde_json::from_value(saved).unwrap();

    let fresh =
        BrowserContext::new(&page.session().browser()).await.unwrap().new_page().await.unwrap();
    fresh.load_storage_state(&state).await.unwrap();
    fresh.goto(&site.url("/")).await.unwrap();
    let read = "async () => {
        const user = await done((await store('users')).index('byName').get('Ann'));
        const rich = await done((await store('loose')).get(new Date(9)));
        return [user.id, +rich.when, [...rich.bytes], rich.big === 7n, 'gap' in rich, isNaN(rich.odd),
            rich.map.get('k').has(1), rich.file.name, await rich.file.text(), rich.self === rich];
    }";
    assert_eq!(
        js(&fresh, read).await,
        json!([1, 5, [2, 3], true, true, true, true, "a.txt", "text", true])
    );
    assert_eq!(fresh.storage_state_with(&with_databases).await.unwrap(), state);

    // The tab holds the database open.
    js(&fresh, "async () => { await done((await store('users')).clear()) }").await;
    fresh.load_storage_state(&state).await.unwrap();
    assert_eq!(fresh.storage_state().await.unwrap(), state);

    js(&page, "async () => {
        const key = await crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, false, ['encrypt']);
        await done((await store('loose')).put(key));
    }").await;
    assert_fails(
        page.storage_state_with(&with_databases).await,
        ErrorKind::Refused,
        "holds a CryptoKey",
    );
    assert_has(&page.storage_state().await.unwrap().left_out()[0], "holds a CryptoKey");
}

#[tokio::test]
async fn a_state_holds_the_origins_of_a_page_that_is_gone_and_their_lone_surrogates() {
    let (page, site) = open("").await;
    let other = Page::new(new_tab_beside(&page).await).await.unwrap();
    let url = site.page("/app", OPEN).replace("127.0.0.1", "localhost");
    other.goto(&url).await.unwrap();
    let write = r"async () => { localStorage.packed = 'a\ud800'; await done((await store('loose')).put(['\udc00'], 1)) }";
    js(&other, write).await;
    other.close().await.unwrap();
    drop(other);
    let saved = serde_json::to_string(&page.storage_state().await.unwrap()).unwrap();

    let fresh = BrowserContext::new(&page.session().browser()).await.unwrap();
    let fresh = fresh.new_page().await.unwrap();
    fresh.load_storage_state(&serde_json::from_str(&saved).unwrap()).await.unwrap();
    fresh.goto(&url).await.unwrap();
    let read = r"async () => localStorage.packed + await done((await store('loose')).get(1)) === 'a\ud800\udc00'";
    assert_eq!(js(&fresh, read).await, true);
}

#[tokio::test]
async fn a_cookie_may_have_a_url_and_a_refused_one_is_named_and_skipped() {
    let (page, site) = open("").await;
    let state: StorageState = serde_json::from_value(json!({
        "cookies": [
            { "name": "bad", "value": "hidden", "url": site.url("/"), "sameSite": "None" },
            { "name": "good", "value": "1", "url": site.url("/index.html") },
            { "name": "deep", "value": "2", "url": site.url("/a/b") },
        ],
        "origins": [{ "origin": site.url(""), "localStorage": [{ "name": "k", "value": "v" }] }],
    }))
    .unwrap();
    let refused = page.restore_storage_state(&state).await.unwrap();
    assert_eq!(Vec::from_iter(refused.iter().map(|cookie| &cookie.name)), ["bad"]);
    assert_eq!(js(&page, "[document.cookie, localStorage.k]").await, json!(["good=1", "v"]));
    assert!(page.cookies().await.unwrap().iter().any(|cookie| cookie.path == "/a/"));
    assert_fails(page.load_storage_state(&state).await, ErrorKind::Refused, "the cookie \"bad\"");
}

#[test]
fn a_parse_error_names_the_field_and_quotes_no_value() {
    for (text, part) in [
        (
            r#"{"cookies": [{"name": "a", "value": 987654, "domain": "a.test"}]}"#,
            "cookies[0].value: expected a string",
        ),
        (
            r#"{"cookies": [{"name": "a", "value": "987654"}]}"#,
            "cookies[0]: a cookie needs a `domain` or a `url`",
        ),
        (
            r#"{"cookies": [{"name": "a", "value": "", "url": "a.test", "sameSite": "987654"}]}"#,
            "cookies[0].sameSite: expected one of",
        ),
        (r#"{"cookies": ["987654, expected 987654"]}"#, "cookies[0]: expected a cookie"),
        (r#"{"origins": [{"localStorage": []}]}"#, "origins[0]: missing field `origin`"),
        (r#""987654""#, "expected a storage state"),
    ] {
        let error = serde_json::from_str::<StorageState>(text).unwrap_err().to_string();
        assert_has(&error, part);
        assert_lacks(&error, "987654");
        assert_eq!(error.matches("at line").count(), 1, "{error}");
    }
}

#[tokio::test]
async fn what_a_cross_site_frame_has_stored_is_named_as_left_out() {
    let (page, site) = open("").await;
    site.page("/frame", "<script>localStorage.user = 'mai'</script>");
    page.goto(&site.page("/top", "<iframe src=$OTHER/frame></iframe>")).await.unwrap();
    assert_has(page.storage_state().await.unwrap().left_out().concat(), &site.other(""));
}
