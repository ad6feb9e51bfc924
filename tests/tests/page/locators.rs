use axref_page::{ErrorKind, Locator, Role};
use axref_tests::open;

use crate::{assert_fails, js};

#[tokio::test]
async fn each_kind_of_locator_finds_its_element() {
    let (page, site) = open("").await;
    site.page("/inner", "<button id=framed>Pay</button>");
    let html = "<section id=one><button id=save>Save</button><button id=all>Save all</button></section><p>Some <b id=bold>bold  words</b></p><p hidden>bold words</p>
        <label>Email <input id=email></label><input id=search placeholder='Search here'><i id=tagged data-testid=tag>x</i>
        <div><template shadowrootmode=open><u id=shadowed>Under</u></template></div><iframe title=Till src=$OTHER/inner></iframe>";
    page.goto(&site.page("/top", html)).await.unwrap();
    let button = Locator::role(Role::Button);
    for (locator, id) in [
        (button.clone().name("Save").exact(), "save"),
        (button.clone().name("E ALL"), "all"),
        (Locator::css("#one").then(button.clone()).nth(1), "all"),
        (Locator::text("Bold words"), "bold"),
        (Locator::text("Under"), "shadowed"),
        (Locator::label("email"), "email"),
        (Locator::placeholder("search"), "search"),
        (Locator::test_id("tag"), "tagged"),
        (Locator::css("u"), "shadowed"),
        (Locator::role(Role::Iframe).name("Till").then("button"), "framed"),
        (Locator::css("iframe").then(button.clone()), "framed"),
        (Locator::from("button \"Pay\""), "framed"),
    ] {
        assert_eq!(
            page.evaluate_on::<String>(&locator, "element => element.id", &[]).await.unwrap(),
            id,
            "{locator}"
        );
    }
    assert_fails(
        page.click(button.name("save")).await,
        ErrorKind::Ambiguous,
        "button \"Save all\" [ref=",
    );
    assert_fails(page.click("section button").await, ErrorKind::Ambiguous, "Save all");
    assert_fails(
        page.click(Locator::css("#save").name("Cancel")).await,
        ErrorKind::InvalidInput,
        "no role",
    );
    assert_fails(page.click("<<").await, ErrorKind::InvalidInput, "selector");
}

#[tokio::test]
async fn a_locator_waits_and_is_resolved_afresh_while_a_ref_is_not() {
    let (page, _site) = open("<div id=home><button>Delete invoice</button></div>").await;
    let old =
        page.snapshot().await.unwrap().find(Role::Button, "Delete invoice").unwrap().reference();
    js(&page, "() => { home.innerHTML = ''; setTimeout(() => home.innerHTML = '<button onclick=\"hit = 1\">Delete invoice</button>', 200) }").await;
    page.click(Locator::role(Role::Button)).await.unwrap();
    assert_eq!(js(&page, "hit").await, 1);
    assert_fails(
        page.click(old).await,
        ErrorKind::StaleRef,
        "now stands button \"Delete invoice\"",
    );
}
