//! What is saved is whole and private, and replaces nothing of the user's.

use std::os::unix::fs::PermissionsExt;

use axref_tests::{SharedChrome, Site, assert_has, assert_lacks, eventually};
use serde_json::json;

use crate::mcp_client::Client;
use crate::{Home, saved_path};

fn traces(home: &Home) -> usize {
    let files = home.work().join(".axref").read_dir().into_iter().flatten().flatten();
    files.filter(|file| file.path().extension().is_some_and(|it| it == "har")).count()
}

#[tokio::test]
async fn files_that_can_hold_a_login_are_private_and_kept_out_of_git() {
    let (home, site) = (Home::new(), Site::start().await);
    home.write("docs/notes.md", "");
    let mut client = Client::start(&home, &["--caps=storage,devtools", "--save-session"]).await;
    client.ok("start_tracing", json!({})).await;
    client.open(&site.page("/", "Hello")).await;
    client.ok("storage_state", json!({ "filename": "state.json" })).await;
    let trace = saved_path(&client.ok("stop_tracing", json!({})).await).to_owned();
    let inside =
        |folder: std::path::PathBuf| folder.read_dir().unwrap().map(|it| it.unwrap().path());
    let session = inside(home.work().join(".axref")).find(|path| path.is_dir()).unwrap();
    let named = ["state.json", &trace, &trace.replace(".html", ".har")];
    let profile = inside(home.0.path().join("axref"));
    for path in
        named.map(|name| home.work().join(name)).into_iter().chain(inside(session)).chain(profile)
    {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
    assert_eq!(home.read(".axref/.gitignore"), "*\n");

    for (folder, is_ours) in [("out", true), ("docs", false)] {
        let mut client = Client::attach(&home, &["--output-dir", folder]).await;
        client.ok("snapshot", json!({ "filename": "page.txt" })).await;
        assert_eq!(home.work().join(folder).join(".gitignore").exists(), is_ours);
    }
}

#[tokio::test]
async fn a_good_file_outlives_a_full_disk_and_an_edited_one_the_next_save() {
    let home = Home::new();
    let endpoint = SharedChrome::borrow().await.endpoint();
    let limited =
        ["-c", "trap '' XFSZ; ulimit -f 8; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_axref")];
    let words =
        [&limited[..], &["mcp", "--output-max-size=1", "--cdp-endpoint", &endpoint]].concat();
    let mut client = Client::spawn(home.program("sh", &words)).await;
    let mut save = async |name: &str, script: &str| {
        client.call("evaluate", json!({ "function": script, "filename": name })).await
    };
    for name in ["a.json", ".axref/b.json"] {
        save(name, "1").await.unwrap();
        save(name, "2").await.unwrap();
        assert_has(save(name, "'x'.repeat(1e5)").await.unwrap_err(), "cannot write");
        assert_eq!(home.read(name), "2");
        home.write(name, "3");
        assert_has(save(name, "4").await.unwrap_err(), "has been edited");
    }
    save(".axref/c.json", "5").await.unwrap();
    assert_eq!([home.read("a.json"), home.read(".axref/b.json")], ["3", "3"]);
    assert_eq!(home.work().read_dir().unwrap().count(), ["chess.html", "a.json", ".axref"].len());
}

#[tokio::test]
async fn a_running_trace_is_saved_on_sigterm_even_during_a_call() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut client = Client::attach(&home, &["--caps=devtools"]).await;
    client.ok("start_tracing", json!({})).await;
    let slow =
        json!({ "name": "browser_navigate", "arguments": { "url": site.url("/slow?delay=50") } });
    client.send(json!({ "id": 99, "method": "tools/call", "params": slow })).await;
    eventually("the request", async || site.received("/slow").pop()).await;
    client.signal("TERM").await;
    assert!(client.server.wait().await.unwrap().success());
    assert_eq!(traces(&home), 1);
}

#[tokio::test]
async fn a_state_holds_the_login_of_a_popup_that_has_closed() {
    let (home, site) = (Home::new(), Site::start().await);
    site.page(
        "/login",
        "<script>localStorage.user = 'mai'; fetch('/done').then(() => close())</script>",
    );
    let mut client = Client::attach(&home, &["--caps=storage"]).await;
    client
        .open(&site.page("/", "<button onclick='popup = window.open(`$OTHER/login`)'>Go</button>"))
        .await;
    client.ok("click", json!({ "target": "button" })).await;
    eventually("its end", async || (client.evaluate("popup.closed").await == true).then_some(()))
        .await;
    client.ok("storage_state", json!({ "filename": "state.json" })).await;
    assert_has(home.read("state.json"), "mai");
}

#[tokio::test]
async fn deleting_a_cookie_of_a_domain_leaves_those_of_its_subdomains() {
    let home = Home::new();
    let mut client = Client::attach(&home, &["--caps=storage"]).await;
    for domain in [".shop.test", "shop.test", "pay.shop.test"] {
        client.ok("cookie_set", json!({ "name": "id", "value": "1", "domain": domain })).await;
    }
    let deleted = client.ok("cookie_delete", json!({ "name": "id", "domain": "shop.test" })).await;
    assert_has(deleted, "deleted: 2");
    assert_has(client.ok("cookie_list", json!({ "domain": "shop.test" })).await, "pay.shop.test");
}

#[tokio::test]
async fn files_from_powershell_open_and_a_comment_is_no_part_of_a_value() {
    let (home, site) = (Home::new(), Site::start().await);
    let cookie = json!({ "cookies": [{ "name": "id", "value": "7", "url": site.url("/") }] });
    let config = "testIdAttribute = data-qa ; ours\r\n[browser.contextOptions]\r\nuserAgent = \"a # b;c\" # quoted\r\nextraHTTPHeaders.X-Tag = a#1;2\t# plain\r\n";
    for (name, text) in
        [("c.ini", config), ("s.env", "WORD=größe\r\n"), ("s.json", &cookie.to_string())]
    {
        let units = [0xfeff].into_iter().chain(text.encode_utf16());
        std::fs::write(home.work().join(name), Vec::from_iter(units.flat_map(u16::to_le_bytes)))
            .unwrap();
    }
    let flags = ["--config=c.ini", "--secrets=s.env", "--storage-state=s.json"];
    let mut client = Client::attach(&home, &flags).await;
    assert_lacks(client.open(&site.page("/", "<button data-qa=go>größe</button>")).await, "größe");
    client.ok("click", json!({ "target": "getByTestId('go')" })).await;
    let headers = &site.received("/")[0].headers;
    assert_eq!(
        ["cookie", "user-agent", "x-tag"].map(|name| &*headers[name]),
        ["id=7", "a # b;c", "a#1;2"]
    );
}
