use axref_page::{Button, Click, Condition, DropData, ErrorKind, Locator, Modifier, Role};
use axref_tests::{PATIENCE, new_tab_beside, open};
use serde_json::json;

use crate::page::{RECORD, assert_fails, hasty, js};

#[tokio::test]
async fn buttons_double_clicks_and_modifiers_arrive_as_trusted_input() {
    let (page, _site) = open(
        "<button>Go</button><script>var seen = []; for (const type of ['dblclick', 'contextmenu', 'click'])
        addEventListener(type, (e) => { seen.push([e.isTrusted && type, e.shiftKey, e.altKey].join()); e.preventDefault(); })</script>",
    )
    .await;
    for click in [
        Click::new().count(2),
        Click::new().button(Button::Right),
        Click::new().modifier(Modifier::Shift).modifier(Modifier::Alt),
    ] {
        page.click_with("button", &click).await.unwrap();
    }
    let expected = [
        "click,false,false",
        "click,false,false",
        "dblclick,false,false",
        "contextmenu,false,false",
        "click,true,true",
    ];
    assert_eq!(js(&page, "seen").await, json!(expected));
}

#[tokio::test]
async fn a_click_on_a_card_spares_the_button_in_its_middle() {
    let (page, _site) = open(&format!("<div id=card style='display: grid; place-items: center; height: 200px'><button id=delete>Delete</button></div>{RECORD}")).await;
    page.click("#card").await.unwrap();
    assert_eq!(js(&page, "clicks").await, json!(["card"]));
}

#[tokio::test]
async fn what_slides_in_at_the_last_moment_is_not_clicked() {
    let (page, _site) = open(&format!(
        "<button id=buy onpointermove='trap.hidden = false'>Buy</button><button id=trap hidden style='position: fixed; inset: 0; width: 100%'>Subscribe</button>{RECORD}"
    ))
    .await;
    assert_fails(hasty(&page).click("#buy").await, ErrorKind::Covered, "Subscribe");
    assert_eq!(js(&page, "clicks").await, json!([]));
    page.mouse_click(5.0, 5.0, &Click::new()).await.unwrap();
    assert_eq!(js(&page, "clicks").await, json!(["trap"]), "no guard is left behind");
}

#[tokio::test]
async fn a_button_that_jumps_away_under_the_press_is_reported() {
    let (page, _site) = open("<input autofocus onblur='note.hidden = false'><p id=note hidden style='height: 90px'>Required</p><br><button>Send</button>").await;
    page.focus("input").await.unwrap();
    assert_fails(page.click("button").await, ErrorKind::NoEffect, "moved away");
}

#[tokio::test]
async fn a_hover_and_a_drag_reach_a_background_tab() {
    let (page, _site) = open(
        "<p id=card draggable=true onmouseenter='this.append(` seen`)'>Card</p>
        <p id=tray ondragover='return false' ondrop='this.append(` filled`)'>Tray</p>",
    )
    .await;
    let _front = axref_tests::new_tab_beside(&page).await;
    page.hover("#card").await.unwrap();
    page.drag("#card", "#tray").await.unwrap();
    assert_eq!(page.inner_text("body").await.unwrap(), "Card seen\n\nTray filled");
}

#[tokio::test]
async fn clicks_reach_turned_zoomed_and_far_frames_in_a_background_tab() {
    let (page, site) = open("").await;
    site.page("/inner", &format!("<div style='height: 900px'></div><button id=target style='margin-left: 200px; font-size: 8px'>Go</button>{RECORD}"));
    let styles = [
        "transform: rotate(30deg) scale(.7)",
        "zoom: 1.5; padding: 20px",
        "scale: .5; border: 30px solid",
    ];
    let frames = ["$SAME", "$OTHER"].map(|origin| styles.map(|style| format!("<iframe src={origin}/inner style='display: block; margin: 700px 90px; {style}'></iframe>")));
    page.goto(&site.page("/top", &format!("{}{RECORD}", frames.concat().concat()))).await.unwrap();
    let browser = page.session().browser();
    let front = new_tab_beside(&page).await;
    for index in [0, 5, 1, 4, 2, 3] {
        page.click(Locator::css("iframe").nth(index).then("#target")).await.unwrap();
    }
    page.wait_for(Condition::Predicate("clicks.length == 6".into()), PATIENCE).await.unwrap();
    assert_eq!(js(&page, "clicks").await, json!(vec!["target"; 6]));
    page.hover(Locator::role(Role::Button).nth(0)).await.unwrap();
    assert!(page.screenshot(&Default::default()).await.unwrap().starts_with(b"\x89PNG"));
    assert_eq!(
        Some(browser.current_tab().await.unwrap().id()),
        front.target_id(),
        "the user's tab stays in front"
    );

    js(&page, "document.body.insertAdjacentHTML('beforeend', '<div id=veil style=\"position: fixed; inset: 0\"></div>')").await;
    assert_fails(
        hasty(&page).click("iframe >> nth=4 >> #target").await,
        ErrorKind::Covered,
        "veil",
    );
}

#[tokio::test]
async fn drags_of_both_kinds_and_drops_from_outside() {
    let (page, _site) = open(
        "<style>div { width: 90px; height: 60px; margin: 30px }</style>
        <div id=knob>Knob</div><div id=card draggable=true>Card</div><div id=wall>Wall</div><div id=zone style='margin-top: 1500px'>Zone</div>
        <script>var seen = []; let moves = 0;
        knob.onpointerdown = () => { onpointermove = () => moves++; onpointerup = (e) => { seen.push(moves > 3 && e.target.id); onpointerup = null; }; return false; };
        card.ondragstart = (e) => e.dataTransfer.setData('text/plain', 'card');
        zone.ondragover = () => false;
        zone.ondrop = (e) => { seen.push(e.dataTransfer.getData('text/plain') + [...e.dataTransfer.files].map((file) => file.size)); return false; };</script>",
    )
    .await;
    page.drag("#knob", "#wall").await.unwrap();
    page.drag("#card", "#zone").await.unwrap();
    assert_fails(page.drag("#card", "#wall").await, ErrorKind::NoEffect, "did not accept");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "12345").unwrap();
    page.drop_on("#zone", &DropData::new().data("text/plain", "note").file(file.path()))
        .await
        .unwrap();
    assert_eq!(js(&page, "seen").await, json!(["wall", "card", "note5"]));
}

#[tokio::test]
async fn the_mouse_draws_on_a_canvas_and_boxes_scroll() {
    let (page, _site) = open(
        "<body style='margin: 0; height: 3000px'><canvas id=pad></canvas><div id=box style='height: 50px; overflow: auto'><p style='height: 100px; margin: 0'>Long</div>
        <script>var seen = []; pad.onmousedown = pad.onmouseup = (e) => seen.push([e.offsetX, e.offsetY])</script>",
    )
    .await;
    page.mouse_drag((10.0, 20.0), (100.0, 90.0)).await.unwrap();
    page.mouse_move(5.0, 6.0).await.unwrap();
    page.mouse_down(Button::Left).await.unwrap();
    page.mouse_up(Button::Left).await.unwrap();
    assert_eq!(js(&page, "seen").await, json!([[10, 20], [100, 90], [5, 6], [5, 6]]));
    assert_fails(
        page.mouse_click(5.0, 2500.0, &Click::new()).await,
        ErrorKind::InvalidInput,
        "outside the viewport",
    );

    page.scroll("#box p", 0.0, 999.0).await.unwrap();
    assert_eq!(js(&page, "[box.scrollTop, scrollY]").await, json!([50, 0]));
    assert_fails(page.scroll("#box", 0.0, 1.0).await, ErrorKind::NoEffect, "no further");
    page.mouse_wheel(0.0, 300.0).await.unwrap();
    page.wait_for(Condition::Predicate("scrollY == 300".into()), PATIENCE).await.unwrap();
}

#[tokio::test]
async fn the_second_click_of_a_double_one_spares_the_next_row() {
    let (page, _site) =
        open(&"<p><button onclick='this.parentNode.remove()'>Delete</button></p>".repeat(3)).await;
    assert_fails(
        page.click_with("button >> nth=0", &Click::new().count(2)).await,
        ErrorKind::NoEffect,
        "first click",
    );
    assert_eq!(js(&page, "document.querySelectorAll('button').length").await, 2);
}

#[tokio::test]
async fn inner_controls_are_pressed_only_when_they_are_the_element() {
    let (page, _site) = open(&format!(
        "<div id=row style='display: flex'><button style='flex: 1'>Archive</button><button style='flex: 1'>Delete</button></div>
        <div role=tab style='display: inline-block; padding: 6px'><a id=link href=# style='display: block'>Two</a></div>{RECORD}"
    ))
    .await;
    assert_fails(page.click("#row").await, ErrorKind::Refused, "other controls");
    page.click("[role=tab]").await.unwrap();
    assert_eq!(js(&page, "clicks").await, json!(["link"]));
}

#[tokio::test]
async fn an_icon_that_reloads_its_image_on_hover_is_still_hit() {
    let (page, site) = open("").await;
    site.handle("/icon", |_| {
        axref_tests::Response::new(
            200,
            "GIF89a\x0e\0\x0e\0\0\0\0,\0\0\0\0\x0e\0\x0e\0\0\x02\x01\x44\0;",
        )
    });
    let html = "<style>span { content: url(/icon); height: 14px } span:hover { content: url(/icon?delay=0.05) }</style><div><span id=icon></span></div>";
    page.goto(&site.page("/top", &format!("{html}{RECORD}"))).await.unwrap();
    page.click("#icon").await.unwrap();
    assert_eq!(js(&page, "clicks").await, json!(["icon"]));
}

#[tokio::test]
async fn what_a_scrolling_box_hides_is_brought_into_view() {
    let (page, _site) = open("<div id=box style='height: 100px; overflow: auto'><p id=far style='margin-top: 300px'>Far</div>").await;
    page.scroll_into_view("#far").await.unwrap();
    assert_eq!(js(&page, "box.scrollTop > 200").await, true);
}

#[tokio::test]
async fn a_held_button_drags_natively_and_escape_cancels() {
    let board = "<p id=card draggable=true ondragstart=\"event.dataTransfer.setData('text/plain', 'c1')\">Card</p>
        <p id=bin style='height: 80px' ondragover='event.preventDefault()'>Bin</p>
        <script>for (const type of ['dragenter', 'drop', 'dragend']) addEventListener(type, (event) =>
            top.postMessage(`${type} ${event.target.id} ${event.dataTransfer.getData('text/plain')}`.trim(), '*'))</script>";
    let listen = "<script>var heard = []; onmessage = ({ data }) => heard.push(data)</script>";
    let (page, site) = open("").await;
    site.page("/board", board);
    for (html, scope) in
        [(board, ""), ("<iframe height=300 src=$OTHER/board></iframe>", "iframe >> ")]
    {
        for cancels in [false, true] {
            page.goto(&site.page("/top", &format!("{listen}{html}"))).await.unwrap();
            page.hover(format!("{scope}#card")).await.unwrap();
            page.mouse_down(Button::Left).await.unwrap();
            page.hover(format!("{scope}#bin")).await.unwrap();
            if cancels {
                page.press("Escape").await.unwrap();
            }
            page.mouse_up(Button::Left).await.unwrap();
            let ended = Condition::Predicate("heard.includes('dragend card')".to_owned());
            page.wait_for(ended, PATIENCE).await.unwrap();
            let seen =
                js(&page, "['dragenter bin', 'drop bin c1'].map((it) => heard.includes(it))");
            assert_eq!(seen.await, json!([true, !cancels]), "{scope} {cancels}");
        }
    }
}

#[tokio::test]
async fn any_checkable_role_can_be_checked() {
    let roles =
        ["checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio", "option", "treeitem"];
    let line = |role| {
        format!(
            "<div id={role} role={role} aria-checked=false onclick='this.ariaChecked = true'>{role}</div>"
        )
    };
    let (page, _site) = open(&String::from_iter(roles.map(line))).await;
    for role in roles {
        page.check(format!("#{role}"), true).await.unwrap();
    }
    assert_eq!(
        js(&page, "document.querySelectorAll('[aria-checked=true]').length").await,
        roles.len()
    );
}
