use axref_client::json;
use axref_snapshot::{Role, State};
use axref_tests::{assert_has, assert_lacks, open};

use crate::snapshot::{read, read_after, read_both_ways};

#[tokio::test]
async fn states_reach_the_text_the_nodes_and_the_json() {
    let (page, _site) = open(
        "<input aria-label=Born placeholder=DD.MM title='As in your passport'><input placeholder=Search>
        <button aria-haspopup=true aria-expanded=false>More</button><span aria-current=step>Pay</span>
        <input type=range aria-label=Day min=0.1 max=7 step=0.1 value=2 aria-valuetext=Tuesday>
        <div role=spinbutton aria-label=Count tabindex=0></div><input role=spinbutton aria-label=Qty value=5>
        <input type=date aria-label=Due readonly required><select aria-label=Plan required><option>A</select>
        <input aria-label=Mail value=x aria-invalid=true aria-errormessage=why><p id=why>Add an @</p>
        <table role=grid aria-rowcount=900><tr aria-rowindex=1><th aria-sort=descending>N<tr aria-rowindex=57><td>Pear</table>
        <table role=table aria-rowcount=1><tr aria-rowindex=1><th aria-sort='x] [ref=e9'>All</table>",
    )
    .await;
    let expected = r#"- textbox "Born":
  - /placeholder: DD.MM
- textbox "Search"
- button "More" [collapsed] [haspopup=menu]
- generic [current=step]: Pay
- slider "Day" [min=0.1] [max=7] [valuenow=2]: Tuesday
- spinbutton "Count"
- spinbutton "Qty": "5"
- textbox "Due" [readonly] [required] [hint=date]
- combobox "Plan" [required]:
  - option "A" [selected]
- textbox "Mail" [invalid]:
  - /error: Add an @
  - /value: x
- paragraph: Add an @
- grid [partial] [rowcount=900]:
  - row [rowindex=1]:
    - columnheader "N" [sort=descending]
  - row [rowindex=57]:
    - gridcell "Pear"
- table [rowcount=1]:
  - row:
    - columnheader "All"
"#;
    assert_eq!(read_both_ways(&page).await, expected);

    let snapshot = page.snapshot().await.unwrap();
    let node = |role, name| snapshot.find(role, name).unwrap();
    let born = node(Role::Textbox, "Born");
    assert_eq!(
        (born.placeholder(), born.description()),
        (Some("DD.MM"), Some("As in your passport"))
    );
    let day = node(Role::Slider, "Day");
    assert_eq!((day.min(), day.max(), day.value_now()), (Some(0.1), Some(7.0), Some(2.0)));
    assert_eq!(node(Role::Button, "More").popup(), Some("menu"));
    assert_eq!(node(Role::Generic, "Pay").current(), Some("step"));
    assert_eq!(node(Role::Textbox, "Mail").error_message(), Some("Add an @"));
    assert_eq!(node(Role::Columnheader, "N").sort(), Some("descending"));
    let row = node(Role::Gridcell, "Pear").parent().unwrap();
    assert_eq!((row.row_index(), row.parent().unwrap().row_count()), (Some(57), Some(900)));
    assert!(node(Role::Combobox, "Plan").is(State::Collapsed));
    let json = json!(snapshot).to_string();
    for member in [
        r#""description":"As in your passport""#,
        r#""placeholder":"DD.MM""#,
        r#""errorMessage":"Add an @""#,
        r#""current":"step""#,
        r#""sort":"descending""#,
        r#""popup":"menu""#,
        r#""min":0.1"#,
        r#""valueNow":2.0"#,
        r#""rowCount":900"#,
        r#""rowIndex":57"#,
    ] {
        assert_has(&json, member);
    }
    assert_has(read_after(&page, "why.textContent = 'Too short'").await, "/error: Too short");
    let filled = read_after(&page, "document.querySelector('input').value = '01.02'").await;
    assert_has(filled, "- textbox \"Born\": \"01.02\"\n");
}

#[tokio::test]
async fn a_form_that_the_browser_refuses_says_why_but_not_a_password_s_length() {
    let (page, _site) =
        open("<form><input aria-label=Name required><input type=password minlength=9><button>Send</button></form>").await;
    assert_lacks(read_both_ways(&page).await, "invalid");
    page.fill("[type=password]", "hunter2").await.unwrap();
    let diff = page.click("button").await.unwrap().diff.unwrap();
    assert_has(diff, "/error: Please fill");
    assert_lacks(read(&page).await, "7");
}

#[tokio::test]
async fn options_follow_their_select_and_fieldset() {
    let (page, _site) = open(
        "<fieldset id=set disabled><select><option>A<option disabled>B</select>
        <select multiple><option>C<optgroup disabled label=G><option>D</select></fieldset>",
    )
    .await;
    let disabled = |text: String| {
        text.lines().filter(|line| line.contains("option") && line.contains("[disabled]")).count()
    };
    assert_eq!(disabled(read_both_ways(&page).await), 4);
    assert_eq!(disabled(read_after(&page, "set.disabled = false").await), 2);
    assert_eq!(disabled(read_after(&page, "set.disabled = true").await), 4);
}

#[tokio::test]
async fn the_active_descendant_is_marked_only_while_its_owner_has_the_focus() {
    let (page, _site) = open(
        "<input id=box role=combobox aria-label=City aria-activedescendant=b>
        <ul role=listbox><li role=option>Oslo<li role=option id=b>Rome</ul>",
    )
    .await;
    assert_lacks(read_both_ways(&page).await, "active-descendant");
    assert_has(read_after(&page, "box.focus()").await, "[active-descendant]");
    let snapshot = page.snapshot().await.unwrap();
    assert!(snapshot.find(Role::Option, "Rome").unwrap().is(State::ActiveDescendant));
}
