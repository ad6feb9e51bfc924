use axref_page::{ErrorKind, Locator};
use axref_tests::{assert_lacks, open};
use serde_json::json;

use crate::page::{assert_fails, hasty, js};

#[tokio::test]
async fn a_value_that_does_not_fit_changes_nothing() {
    let (page, _site) = open(
        "<input id=short maxlength=3 value=ab><input id=count type=number max=9 value=1><input id=day type=date value=2030-01-01>
        <input id=step type=range step=10 value=20><input id=box type=checkbox><p id=text>Text</p><script>var events = 0; oninput = () => events++</script>",
    )
    .await;
    for (target, value, why) in [
        ("#short", "abcd", "at most 3"),
        ("#short", "a\nb", "one line"),
        ("#count", "10", "max 9"),
        ("#day", "9 March", "2031-03-09"),
        ("#step", "25", "step 10"),
        ("#box", "on", "takes no text"),
        ("#text", "x", "takes no text"),
    ] {
        assert_fails(page.fill(target, value).await, ErrorKind::Refused, why);
    }
    assert_eq!(
        js(&page, "[events, short.value, count.value, day.value, step.value]").await,
        json!([0, "ab", "1", "2030-01-01", "20"])
    );
}

#[tokio::test]
async fn fields_of_every_kind_take_their_values() {
    let (page, _site) = open(
        "<input type=time><input type=datetime-local><input type=color><input type=number><textarea>old</textarea><div contenteditable>old</div>
        <span style='position: relative'><input><span style='position: absolute; inset: 0'>A false placeholder</span></span>
        <input oninput='this.value = this.value.replace(/^(...)(...)$/, \"($1) $2\")'>",
    )
    .await;
    let values = [
        (" 14:30 ", "14:30"),
        ("2031-03-09 14:30", "2031-03-09T14:30"),
        ("#AABBCC", "#aabbcc"),
        ("-1.5", "-1.5"),
        ("a\r\nb", "a\nb"),
        ("שלום 👩‍🔬", "שלום 👩‍🔬"),
        ("x", "x"),
        ("555123", "(555) 123"),
    ];
    for (index, (typed, held)) in values.into_iter().enumerate() {
        let field = Locator::css("input, textarea, div").nth(index);
        page.fill(&field, typed).await.unwrap();
        assert_eq!(page.value(&field).await.unwrap(), held);
    }
}

#[tokio::test]
async fn a_page_that_undoes_the_input_is_no_success() {
    let (page, _site) = open(
        "<input id=digits oninput='this.value = this.value.replace(/\\D/g, \"\")'><input id=pass type=password oninput='this.value += 1'>
        <input id=box type=checkbox onclick='return false'><input id=thief onfocus='digits.focus()'>
        <select onchange='this.selectedIndex = 0'><option>A<option>B<option disabled>C</select>",
    )
    .await;
    assert_fails(page.fill("#digits", "a1").await, ErrorKind::NoEffect, "\"1\"");
    assert_lacks(page.fill("#pass", "hunter2").await.unwrap_err(), "hunter2");
    assert_fails(page.check("#box", true).await, ErrorKind::NoEffect, "did not change");
    assert_fails(page.fill("#thief", "9").await, ErrorKind::Refused, "focus");
    assert_fails(page.select("select", &["b"]).await, ErrorKind::NoEffect, "\"A\"");
    assert_fails(hasty(&page).select("select", &["C"]).await, ErrorKind::NotFound, "disabled");
    assert_eq!(js(&page, "digits.value").await, "1");
    js(&page, "() => { digits.blur(); digits.onfocus = () => alert('Hold on') }").await;
    assert_fails(page.fill("#digits", "2").await, ErrorKind::Dialog, "Hold on");
}

#[tokio::test]
async fn typing_sends_real_keys_for_any_text() {
    let (page, _site) = open("<input value=x><script>var keys = []; onkeydown = (e) => keys.push(e.isTrusted && e.key + e.keyCode + (e.shiftKey ? '^' : ''))</script>").await;
    page.type_text("input", "aB?é🎉").await.unwrap();
    assert_eq!(page.value("input").await.unwrap(), "xaB?é🎉");
    assert_eq!(js(&page, "keys").await, json!(["a65", "B66^", "?191^", "é0", "🎉0"]));
    page.press("ctrl+A").await.unwrap();
    page.press("Shift+1").await.unwrap();
    assert_eq!(page.value("input").await.unwrap(), "!");
}

#[tokio::test]
async fn checking_clicks_only_when_it_must() {
    let (page, _site) = open(
        "<label><input id=a type=checkbox style='position: absolute; left: -9999px'>Styled</label><input id=r type=radio checked>
        <div role=switch aria-checked=false onclick='this.ariaChecked = this.ariaChecked != \"true\"'>Dark</div>",
    )
    .await;
    for (target, on) in [("#a", true), ("#a", true), ("#a", false), ("div", true)] {
        page.check(target, on).await.unwrap();
        assert_eq!(page.is_checked(target).await.unwrap(), on);
    }
    assert_fails(page.check("#r", false).await, ErrorKind::Refused, "radio");
}

#[tokio::test]
async fn uploads_go_to_an_input_or_through_a_button() {
    let (page, _site) = open("<input id=one type=file hidden><button id=pick onclick='one.click()'>Attach</button><button id=idle>Idle</button>").await;
    let folder = tempfile::tempdir().unwrap();
    let [a, b] = ["a.txt", "b c.txt"].map(|name| folder.path().join(name));
    assert_fails(page.upload("#one", &[&a]).await, ErrorKind::InvalidInput, "cannot read");
    for (target, path) in [("#one", &a), ("#pick", &b)] {
        std::fs::write(path, target).unwrap();
        assert!(page.upload(target, &[path]).await.unwrap().file_chooser.is_none());
        assert_eq!(js(&page, "one.files[0].text()").await, target);
    }
    assert_fails(page.upload("#one", &[&a, &b]).await, ErrorKind::Refused, "only one");
    assert_fails(hasty(&page).upload("#idle", &[&a]).await, ErrorKind::NoEffect, "no file chooser");
}

#[tokio::test]
async fn a_field_that_is_drawn_anew_is_still_read_back() {
    let (page, _site) = open(
        "<div id=kept></div><div id=lost></div><div id=text></div><ul id=todo></ul><script>
        const redraw = (box, html) => { box.oninput = () => box.innerHTML = html(box.querySelector('input')); box.innerHTML = html() };
        redraw(kept, (old) => `<label><input type=checkbox ${old?.checked ? 'checked' : ''}>Kept</label>`);
        redraw(lost, (old) => `${old ? '<p>Sold out</p>' : ''}<label><input type=checkbox name=sea>Sea view${old ? ' (none left)' : ''}</label>`);
        redraw(text, () => '<input aria-label=Town>');
        let tasks = ['Wash', 'Cook'];
        redraw(todo, (old) => (tasks = tasks.slice(old ? 1 : 0)).map((task, at) => `<li><input type=checkbox id=t${at}>${task}`).join(''));
        </script>",
    )
    .await;
    page.snapshot().await.unwrap();
    assert!(!page.check("#kept input", true).await.unwrap().unverified);
    let refused = page.check("#lost input", true).await.unwrap_err();
    assert_eq!(refused.kind(), ErrorKind::NoEffect);
    axref_tests::assert_has(refused.outcome().unwrap().diff.as_ref().unwrap(), "Sold out");
    assert_fails(page.fill("#text input", "Porto").await, ErrorKind::NoEffect, "made it \"\"");
    // The row has gone, and the one that took its id is not mistaken for it.
    let removed = page.check("#t0", true).await.unwrap();
    assert!(removed.unverified);
    // Neither failure has taken its changes out of the diffs.
    axref_tests::assert_has(removed.diff.unwrap(), "Sold out");
}

#[tokio::test]
async fn masking_changes_only_what_is_shown() {
    let (page, site) = open("<input type=password><a href=/admin/home>Enter</a>").await;
    site.page("/admin/home", "<title>Hello admin</title>");
    page.fill("input", "admin").await.unwrap();
    let shown = page.click("a").await.unwrap().navigation.unwrap();
    assert_eq!((&shown.url, &*shown.title), (&site.url("/admin/home"), "Hello admin"));
    assert_eq!(page.location().await.unwrap().url, shown.url);
    js(&page, "fetch('/', { method: 'POST', body: 'admin' }).then(() => 1)").await;
    assert!(page.requests().iter().any(|request| request.body.as_deref() == Some("admin")));
    assert_lacks(format!("{shown:?} {:?}", page.requests()), "admin");
    let there = axref_page::Condition::Url("**/admin/**".into());
    page.wait_for(there, axref_tests::PATIENCE).await.unwrap();
    assert_lacks(page.click("text=admin >> nth=x").await.unwrap_err(), "admin");
}
