//! Snapshots as data: stored, compared across loads, without refs, and unpruned.

use axref_page::ErrorKind;
use axref_snapshot::{Role, Snapshot, View};
use axref_tests::{assert_has, assert_lacks, open};
use serde_json::json;

use crate::snapshot::bare;

fn stored(snapshot: &Snapshot) -> Snapshot {
    serde_json::from_str(&json!(snapshot).to_string()).unwrap()
}

#[tokio::test]
async fn every_view_of_a_stored_page_reads_as_it_did() {
    let code = "<pre>if a:\n    <a href=/b>b</a>()</pre><p>Un<b>broken</b><a href=/l>link</a>, <code>x*y</code>";
    let html =
        [include_str!("../../pages/workbench.html"), include_str!("../../pages/form.html"), code]
            .concat();
    let (page, _site) = open(&html).await;
    let whole = page.snapshot().await.unwrap();
    for view in [
        View::new(),
        View::new().urls(true),
        View::new().markdown(true),
        View::new().interactive(true),
    ] {
        let shown = whole.view(&view).unwrap();
        assert_eq!(stored(&shown).text(), shown.text());
        assert_eq!(stored(&whole).view(&view).unwrap(), shown);
    }
    let part = page.snapshot_view(&View::new().boxes(true).max_chars(400)).await.unwrap();
    assert_eq!((stored(&part).next(), stored(&part)), (part.next(), part));

    // Nothing says that its `e5` is this page's.
    let from_file = stored(&whole);
    let button = from_file.find(Role::Button, "Add").unwrap();
    assert_eq!(page.click(button).await.unwrap_err().kind(), ErrorKind::StaleRef);
}

#[tokio::test]
async fn a_reloaded_or_stored_page_shows_only_real_changes() {
    let shop = |rows: &[(&str, u32)], help: &str| {
        let row = |(name, price): &(&str, u32)| {
            format!("<tr><td><a href=/{name}>{name}</a><td>{price}<td><button>Buy</button>")
        };
        let rows: String = rows.iter().map(row).collect();
        format!(
            "<h1>Shop</h1><table border=1><tr><th>Item<th>Price<th>Act{rows}</table><a href={help}>Help</a>"
        )
    };
    let (page, site) =
        open(&shop(&[("Nails", 4), ("Glue", 4), ("Tape", 2), ("Wire", 9)], "/help")).await;
    let first = page.snapshot().await.unwrap();
    page.goto(&site.other("/")).await.unwrap();
    assert!(page.snapshot().await.unwrap().diff_content(&first).is_empty());
    page.goto(&site.url("/")).await.unwrap();
    let again = page.snapshot().await.unwrap();
    let golden = View::new().refs(false);
    assert_ne!(again, first);
    assert_eq!(again.view(&golden).unwrap(), first.view(&golden).unwrap());
    assert_eq!(first.view(&golden).unwrap().text(), bare(&first));

    page.goto(
        &site.page("/", &shop(&[("Pins", 4), ("Nails", 4), ("Glue", 5), ("Tape", 2)], "/faq")),
    )
    .await
    .unwrap();
    let diff = page.snapshot_view(&golden).await.unwrap().diff_content(&stored(&first));
    let faq = site.url("/faq");
    let expected = format!(
        r#"- changed:
  - cell "5"
  # was cell "4"
  - link "Help":
    - /url: {faq}
- added:
  # after cell "Act""#
    );
    let text = diff.to_string().replace("columnheader", "cell");
    assert!(text.starts_with(&expected), "{text}");
    assert_has(&text, "link \"Pins\"");
    assert_has(&text, "- removed:\n  - row\n  # and 5 inside it\n");
    for unchanged in ["Nails", "Glue", "Tape", "ref=", "moved:\n  #"] {
        assert_lacks(&text, unchanged);
    }
}

#[tokio::test]
async fn an_unpruned_view_keeps_what_a_linter_looks_for_and_disturbs_no_ref() {
    let html = "<h2></h2><img src=/dot.png width=4 height=4><a href=/>Home <img src=/i.png></a>
        <div onclick=0 aria-label=Wrapper><button></button></div><iframe srcdoc='<h3></h3>'></iframe>";
    let (page, _site) = open(html).await;
    let before = page.snapshot().await.unwrap();
    let unpruned = page.snapshot_view(&View::new().unpruned(true)).await.unwrap();
    let nameless = |role| {
        unpruned.nodes().filter(|node| node.role() == role && node.name().is_empty()).count()
    };
    assert_eq!([Role::Heading, Role::Img, Role::Button].map(nameless), [2, 2, 1], "{unpruned}");
    let picture = unpruned.nodes().find(|node| node.role() == Role::Img).unwrap();
    assert_eq!(page.attribute(picture, "src").await.unwrap().as_deref(), Some("/dot.png"));
    assert_eq!(page.snapshot().await.unwrap(), before);
    assert!(before.view(&View::new().unpruned(true)).is_err());
}
