use axref_page::Page;
use axref_page::Settings;
use axref_snapshot::{ErrorKind, Role, SnapshotOptions, Snapshotter, Source, View};
use axref_tests::{assert_has, assert_lacks, evaluate, open};

use crate::snapshot::bare;

fn long_page() -> String {
    let section = |number| {
        format!(
            "<section id=s{number} style='height: 300px'><h2>Part {number}</h2><p>Text <b>{number}</b> with a <a href=#l{number}>link <i>{number}</i></a>.<ul><li><span style='cursor: pointer'>Item</span></ul></section>"
        )
    };
    format!(
        "<body style='margin: 0'><button style='position: fixed; bottom: 0'>Help</button>{}",
        (0..200).map(section).collect::<String>()
    )
}

async fn view(page: &Page, view: View) -> String {
    bare(&page.snapshot_view(&view).await.unwrap())
}

#[tokio::test]
async fn each_view_shows_its_part() {
    let (page, site) = open(
        "<body style='margin: 0'><main><h1>Shop</h1><p>Long prose</p><div role=alert>Card declined</div>
        <nav aria-label=Pages><a href=/next style='position: absolute; left: 10px; top: 20px; width: 30px; height: 40px'>Next</a></nav>
        <label><input type=checkbox checked>Gift</label></main>",
    )
    .await;
    let interactive = "- heading \"Shop\" [level=1]\n- alert: Card declined\n- navigation \"Pages\":\n  - link \"Next\"\n- checkbox \"Gift\" [checked]\n";
    assert_eq!(view(&page, View::new().interactive(true)).await, interactive);
    assert_eq!(
        view(&page, View::new().find("DECLINED")).await,
        "- main:\n  - alert: Card declined\n"
    );
    assert_eq!(
        view(&page, View::new().find_regex("^checkbox.*checked").selector("label")).await,
        "- checkbox \"Gift\" [checked]\n"
    );
    assert_has(view(&page, View::new().depth(1)).await, "- main\n# 6 deeper nodes");
    let link = page.snapshot().await.unwrap().find(Role::Link, "Next").unwrap().reference();
    let expected = format!("- link \"Next\" [box=10,20,30,40]:\n  - /url: {}\n", site.url("/next"));
    assert_eq!(view(&page, View::new().scope(link).urls(true).boxes(true)).await, expected);

    for (bad, kind) in [
        (View::new().selector("main > *"), ErrorKind::Ambiguous),
        (View::new().selector("video"), ErrorKind::NotFound),
        (View::new().selector("<<"), ErrorKind::InvalidInput),
        (View::new().find_regex("("), ErrorKind::InvalidInput),
        (View::new().max_chars(5), ErrorKind::InvalidInput),
    ] {
        assert_eq!(page.snapshotter().capture_view(&bad).await.unwrap_err().kind(), kind);
    }
}

#[tokio::test]
async fn a_first_look_fetches_only_what_it_shows_and_shows_the_same() {
    let (page, _site) = open(&long_page()).await;
    page.configure(&Settings::new().viewport(800, 600)).await.unwrap();
    evaluate(page.session(), "scrollTo(0, s50.offsetTop)").await;
    page.snapshot().await.unwrap();
    assert!(page.snapshotter().warm_up().await);
    for wanted in [
        View::new().viewport(true),
        View::new().selector("#s7"),
        View::new().viewport(true).interactive(true).boxes(true),
    ] {
        let partial = Snapshotter::new(page.session().clone()).capture_view(&wanted).await.unwrap();
        let live = page.snapshot_view(&wanted).await.unwrap();
        assert_eq!((partial.source(), live.source()), (Source::Partial, Source::Live));
        assert_eq!(bare(&partial), bare(&live));
    }
    let screen = view(&page, View::new().viewport(true)).await;
    for shown in ["Help", "Part 50", "Part 51", "px of the page lie above"] {
        assert_has(&screen, shown);
    }
    assert_lacks(&screen, "Part 49");
    assert_lacks(&screen, "Part 53");

    let (snapshots, budget) =
        (Snapshotter::new(page.session().clone()), View::new().max_chars(400));
    let start = snapshots.capture_view(&budget).await.unwrap();
    assert_eq!(start.source(), Source::Partial);
    assert!(
        bare(&page.snapshot().await.unwrap())
            .starts_with(bare(&start).rsplit_once("\n#").unwrap().0)
    );
    assert!(
        snapshots
            .capture_view(&budget.start_at(start.next().unwrap()))
            .await
            .unwrap()
            .get(start.next().unwrap())
            .is_some()
    );
}

#[tokio::test]
async fn a_page_past_the_limit_can_still_be_read_in_parts() {
    let (page, _site) = open(&long_page()).await;
    let snapshots =
        Snapshotter::with_options(page.session().clone(), SnapshotOptions::new().max_elements(500));
    let error = snapshots.capture().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooLarge);
    assert_has(error, "scoped");
    assert_has(snapshots.capture_view(&View::new().selector("#s9")).await.unwrap(), "Part 9");
}

#[tokio::test]
async fn a_page_that_outgrows_the_limit_can_still_be_read_in_parts() {
    let (page, _site) = open("<h1>Top</h1>").await;
    let snapshots =
        Snapshotter::with_options(page.session().clone(), SnapshotOptions::new().max_elements(500));
    snapshots.capture().await.unwrap();
    evaluate(page.session(), "document.body.innerHTML += '<p>More</p>'.repeat(600)").await;
    assert_has(snapshots.capture_view(&View::new().selector("h1")).await.unwrap(), "Top");
}

#[tokio::test]
async fn a_diff_says_what_changed_and_where() {
    let (page, _site) = open(
        "<h1 id=h>Cart</h1><input id=c type=checkbox aria-label=Gift><button id=b>Pay</button>",
    )
    .await;
    let before = page.snapshot().await.unwrap();
    evaluate(
        page.session(),
        "c.checked = true; b.remove(); h.insertAdjacentHTML('afterend', '<p>Paid')",
    )
    .await;
    let expected = "\
- changed:
  - checkbox \"Gift\" [checked] [ref=e2]
- added:
  # after heading \"Cart\" [level=1]
  - paragraph: Paid
- removed:
  - button \"Pay\" [ref=e3]
";
    assert_eq!(page.snapshot().await.unwrap().diff(&before).to_string(), expected);
}

#[tokio::test]
async fn a_match_comes_with_its_row_item_or_definition() {
    let (page, _site) = open(
        "<table><tr><th>Item<th>Price<tr><td>Pears<td>3.70 <button>Buy</button><tr><td>Plums<td>5.10</table>
        <ul><li>Milk <button>Drop</button><ul><li>Oat</ul><li>Eggs <button>Keep</button></ul>
        <dl><dt>Weight<dd>2 kg<dt>Colour<dd>Red</dl>
        <div><div>Total</div><div>8.80</div><button>Pay</button></div><p>Thanks</p>",
    )
    .await;
    let snapshot = page.snapshot().await.unwrap();
    for (wanted, with, without) in [
        ("Pears", "Price 3.70 Buy", "Plums"),
        ("Milk", "Drop", "Oat Eggs"),
        ("Weight", "kg", "Colour Red"),
        ("Red", "Colour", "Weight"),
        ("Total", "8.80 Pay", "Thanks"),
    ] {
        let found = snapshot.view(&View::new().find(wanted)).unwrap();
        assert!(with.split(' ').all(|text| found.text().contains(text)), "{found}");
        assert!(!without.split(' ').any(|text| found.text().contains(text)), "{found}");
    }
}
