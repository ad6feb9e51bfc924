use axref_page::{ErrorKind, Locator, Page, Role, View};
use axref_tests::{assert_has, new_tab_beside, open};

use crate::page::{assert_fails, js};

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
    assert_fails(page.click("role=heading[size=1]").await, ErrorKind::InvalidInput, "role= takes");
    assert_fails(page.click("button >> nth=last").await, ErrorKind::InvalidInput, "counts up");
    let part = Locator::role(Role::Button).name("Sav").nth(0);
    assert_fails(page.locate(part.exact()).await, ErrorKind::NotFound, "no element");
}

#[tokio::test]
async fn a_locator_waits_and_is_resolved_afresh_while_a_ref_is_not() {
    let (page, _site) = open("<div id=home><button>Delete invoice</button></div>").await;
    let old =
        page.snapshot().await.unwrap().find(Role::Button, "Delete invoice").unwrap().reference();
    js(&page, "() => { home.innerHTML = ''; setTimeout(() => home.innerHTML = '<button onclick=\"hit = 1\">Delete invoice</button>', 200) }").await;
    page.click(Locator::role(Role::Button)).await.unwrap();
    assert_eq!(js(&page, "hit").await, 1);
    assert_fails(page.click(old).await, ErrorKind::StaleRef, "now has button \"Delete invoice\"");
}

#[tokio::test]
async fn what_was_found_in_one_tab_is_refused_in_another() {
    let (one, site) = open("<button>Save</button><iframe srcdoc='<b>In</b>'></iframe>").await;
    let other = Page::new(new_tab_beside(&one).await).await.unwrap();
    other
        .goto(&site.page("/other", "<button onclick='hit = 1'>Delete all</button>"))
        .await
        .unwrap();
    let (ours, theirs) = (one.snapshot().await.unwrap(), other.snapshot().await.unwrap());
    let save = ours.find(Role::Button, "Save").unwrap().reference();
    assert_eq!(save, theirs.find(Role::Button, "Delete all").unwrap().reference());

    assert!(theirs.get(save).is_none());
    assert_fails(other.click(save).await, ErrorKind::StaleRef, "another page");
    let scoped = other.snapshot_view(&View::new().scope(save)).await;
    assert_fails(scoped, ErrorKind::StaleRef, "another page");
    for target in ["button", "iframe >> b"] {
        let element = one.locate(target).await.unwrap();
        assert_fails(other.click(&element).await, ErrorKind::InvalidInput, "another tab");
        one.locate(element).await.unwrap();
    }
    assert_eq!(js(&other, "window.hit").await, serde_json::Value::Null);
}

#[tokio::test]
async fn a_node_shown_without_its_children_keeps_what_they_say() {
    let (page, _site) = open(
        "<select><option>Red<option>Blue</select>
        <table border=1><tr><th>Fruit<th>Price<tr id=first><td><a href=/>Apple</a><td>1<tr><td><a href=/>Pear</a><td>2</table>",
    )
    .await;
    let apple = page.snapshot().await.unwrap().find(Role::Cell, "Apple").unwrap().reference();
    let diff = page.select("select", &["Blue"]).await.unwrap().diff.unwrap();
    assert_has(diff, "# was combobox: Red");
    js(&page, "first.remove()").await;
    assert_fails(page.locate(apple).await, ErrorKind::StaleRef, "It was cell \"Apple\"");
}

#[tokio::test]
async fn playwrights_selectors_find_what_they_do_there() {
    let (page, _site) = open(
        "<h1 id=top>Shop</h1><h2 id=sub title='All goods'>Goods</h2><img id=logo alt='Our logo' width=9 height=9>
        <ul><li id=one>Tea <b id=price>12</b> <button id=a>Buy</button><li id=two>Jam, (red) <button id=b aria-pressed=true>Buy</button><li hidden>Tea</ul>
        <x-till id=till><template shadowrootmode=open><p><button id=inner>Pay</button></p></template></x-till><button id='a:b'>Last</button>",
    )
    .await;
    for (selector, id) in [
        ("#till button", "inner"),
        ("x-till > p > button", "inner"),
        ("x-till:has(button)", "till"),
        ("ul + x-till :text('Pay')", "inner"),
        ("li:has-text('jam, (red)') button", "b"),
        ("li:visible:not(:has-text(\"Jam\"))", "one"),
        ("li:has(> b:text-is('12'))", "one"),
        ("li:has(+ li [aria-pressed])", "one"),
        ("ul:has(+ x-till button) b", "price"),
        ("#two >> :scope > button", "b"),
        ("//li[2]/button", "b"),
        ("#one >> xpath=//button", "a"),
        ("#price >> ..", "one"),
        (r"text=/^\d+$/", "price"),
        ("id=a:b", "a:b"),
        ("button >> nth=-1", "a:b"),
        ("role=heading[level=2]", "sub"),
        ("getByRole('button', { name: /^buy/i, pressed: true })", "b"),
        ("page.getByRole('listitem').filter({ hasText: 'Tea' }).getByRole('button')", "a"),
        ("getByAltText('logo')", "logo"),
        ("getByTitle('All goods', { exact: true })", "sub"),
        ("locator('li:visible').last()", "two"),
    ] {
        let found = page.evaluate_on::<String>(selector, "element => element.id", &[]).await;
        assert_eq!(found.as_deref().map_err(ToString::to_string), Ok(id), "{selector}");
    }
    for (selector, why) in [
        ("li:has-text(", "CSS selector"),
        ("#till > > p", "CSS selector"),
        ("//li[", "XPath"),
        ("text=/(/", "regular expression"),
        ("getByRole('button').or(x)", "understood"),
    ] {
        assert_fails(page.locate(selector).await, ErrorKind::InvalidInput, why);
    }
}

/// A role's name is matched in Rust, and a label in the page.
#[tokio::test]
async fn names_and_labels_match_by_the_same_rules() {
    let labels = [
        "Save  all",
        "save",
        "Straße 5",
        "ÉCOLE\u{a0}Nº 1",
        "İzmir",
        "a.b (c)",
        "ΟΔΟΣ",
        "x\u{2003}y",
    ];
    let fields = labels.map(|label| format!("<input aria-label='{label}'>"));
    let (page, _site) = open(&fields.concat()).await;
    let mut random = fastrand::Rng::with_seed(7);
    let mut found = 0;
    for _ in 0..60 {
        let label = Vec::from_iter(random.choice(labels).unwrap().chars());
        let part = if random.bool() { &label[..] } else { &label[random.usize(..label.len())..] };
        let part = String::from_iter(part);
        let forms = [part.to_uppercase(), format!(" {} ", part.replace(' ', "\n ")), part];
        let wanted = random.choice(forms).unwrap();
        let mut both = [Locator::role(Role::Textbox).name(&wanted), Locator::label(&wanted)];
        if random.bool() {
            both = both.map(Locator::exact);
        }
        let by_name = page.locate_all(&both[0]).await.unwrap();
        assert_eq!(by_name, page.locate_all(&both[1]).await.unwrap(), "{}", both[0]);
        found += usize::from(!by_name.is_empty());
    }
    assert!((20..60).contains(&found), "{found}");
}

#[tokio::test]
async fn a_generated_locator_finds_its_element_alone() {
    let (page, _site) = open(
        "<ul><li>Tea <button>Add</button><li>Rice <button>Add</button></ul><input name=town><input>
        <section id=box><div></div><div style='height: 9px'></div></section>",
    )
    .await;
    for (target, part) in [
        ("button >> nth=1", "Rice"),
        ("input >> nth=0", "[name=\"town\"]"),
        ("input >> nth=1", "role=textbox >> nth=1"),
        ("div >> nth=1", "#box > div:nth-child(2)"),
    ] {
        let element = page.locate(target).await.unwrap();
        let generated = page.locator_for(&element).await.unwrap().to_string();
        axref_tests::assert_has(&generated, part);
        assert_eq!(page.locate(generated).await.unwrap(), element);
    }
}
