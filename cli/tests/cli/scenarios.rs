//! The acceptance cases of `tests/scenarios`, whose README describes their form.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use axref_tests::{Chrome, SharedChrome, Site, assert_lacks};
use regex::Regex;
use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::{Home, find_ref, repository};

const RETRY_FOR: Duration = Duration::from_secs(20);

#[derive(Default)]
struct Memory {
    variables: Vec<(&'static str, String)>,
    snapshot: String,
    saved: HashMap<String, String>,
}

impl Memory {
    fn expand(&self, value: &Value) -> Value {
        match value {
            Value::Object(_) if value["line"].is_string() => {
                find_ref(&self.snapshot, value["line"].as_str().unwrap()).into()
            }
            Value::Object(_) if value["saved"].is_string() => {
                self.saved[value["saved"].as_str().unwrap()].clone().into()
            }
            Value::Object(members) => {
                members.iter().map(|(name, member)| (name.clone(), self.expand(member))).collect()
            }
            Value::Array(items) => items.iter().map(|item| self.expand(item)).collect(),
            Value::String(text) => self
                .variables
                .iter()
                .fold(text.clone(), |text, (name, value)| text.replace(name, value))
                .into(),
            other => other.clone(),
        }
    }
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn holds(step: &Value, failed: bool, text: &str) -> bool {
    let count =
        |pattern: &str| Regex::new(&format!("(?m){pattern}")).unwrap().find_iter(text).count();
    let result = text.split("### Result\n").nth(1).and_then(|rest| rest.split("\n### ").next());
    step.get("error").map_or(!failed, |expected| expected.is_null() || *expected == failed)
        && texts(&step["match"]).all(|pattern| count(pattern) > 0)
        && texts(&step["absent"]).all(|pattern| count(pattern) == 0)
        && entries(&step["count"]).all(|(pattern, wanted)| *wanted == count(pattern))
        && step.get("equals").is_none_or(|wanted| {
            result.and_then(|json| serde_json::from_str::<Value>(json).ok()).as_ref()
                == Some(wanted)
        })
}

/// How the server comes by its browser. Each has its own transport and encoding.
enum Mode {
    Attached,
    Launched,
}

/// For `scripts/check-embedded`. Gives the port too.
async fn start_qt(home: &Home, python: &str) -> (String, tokio::process::Child) {
    let free = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let (script, port) = (repository().join("tests/embedded/browser.py"), free.port().to_string());
    let mut command = home.program(python, &[script.to_str().unwrap(), &port]);
    let view =
        command.env("HOME", home.0.path()).stderr(std::process::Stdio::null()).spawn().unwrap();
    let tab = async || axref_page::Browser::connect(&port).await.ok()?.current_tab().await.ok();
    axref_tests::eventually("the view", tab).await;
    (port, view)
}

/// Starts the server with the flags of a case. A browser of its own is returned, to keep it running.
async fn start_server(home: &Home, case: &Value, mode: Mode) -> (Client, Option<Box<dyn Send>>) {
    let mut flags: Vec<&str> = texts(&case["flags"]).collect();
    let start = |flags: &[&str]| {
        let mut command = home.command(&[&["mcp"], flags].concat());
        command.envs(entries(&case["env"]).map(|(name, value)| (name, value.as_str().unwrap())));
        Client::spawn(command)
    };
    if let Ok(python) = std::env::var("AXREF_QT_PYTHON") {
        let (port, view) = start_qt(home, &python).await;
        flags.extend(["--cdp-endpoint", &port]);
        return (start(&flags).await, Some(Box::new(view)));
    }
    match mode {
        Mode::Attached if case["browser_flags"].is_null() => {
            let chrome = SharedChrome::borrow().await;
            chrome.download_into(home.0.path()).await;
            let endpoint = chrome.endpoint();
            flags.extend(["--cdp-endpoint", &endpoint]);
            (start(&flags).await, None)
        }
        Mode::Attached => {
            let options =
                texts(&case["browser_flags"]).fold(Chrome::options(), |all, flag| all.arg(flag));
            let chrome = Chrome::start_with(options).await;
            let endpoint = chrome.endpoint();
            flags.extend(["--cdp-endpoint", &endpoint]);
            (start(&flags).await, Some(Box::new(chrome)))
        }
        Mode::Launched => {
            let program = Chrome::write_launcher(home.0.path());
            flags.extend(["--headless", "--isolated", "--executable-path"]);
            flags.push(program.to_str().unwrap());
            (start(&flags).await, None)
        }
    }
}

async fn play(name: &str, mode: Mode) {
    let (folder, name) = (repository().join("tests/scenarios"), name.replace('_', "-"));
    let case: Value =
        serde_json::from_slice(&std::fs::read(folder.join(format!("{name}.json"))).unwrap())
            .unwrap();
    let site = Site::start().await.folder(folder);
    let home = Home::new();
    for (file, contents) in entries(&case["files"]) {
        std::fs::write(home.work().join(file), contents.as_str().unwrap()).unwrap();
    }
    let page = format!("/{name}.html");
    let variables = vec![
        ("$PAGE", site.url(&page)),
        ("$OTHER_SITE_PAGE", site.other(&page)),
        ("$CWD", home.work().display().to_string()),
    ];
    let mut memory = Memory { variables, ..Memory::default() };
    let (mut client, _chrome) = start_server(&home, &case, mode).await;
    let opening = json!({ "tool": "browser_navigate", "args": { "url": "$PAGE" } });
    for step in std::iter::once(&opening).chain(case["steps"].as_array().unwrap()) {
        let start = Instant::now();
        loop {
            let reply = client
                .call(
                    step["tool"].as_str().unwrap(),
                    memory.expand(step.get("args").unwrap_or(&json!({}))),
                )
                .await;
            let (failed, Ok(text) | Err(text)) = (reply.is_err(), reply);
            texts(&case["secrets"])
                .filter(|secret| step["equals"] != *secret)
                .for_each(|secret| assert_lacks(&text, secret));
            if step["tool"] == "browser_snapshot" && !failed {
                memory.snapshot = text.clone();
            }
            if holds(step, failed, &text) {
                break;
            }
            assert!(
                step["retry"] == true && start.elapsed() < RETRY_FOR,
                "{}\n{step}\n{text}",
                case["why"]
            );
        }
        for (name, pattern) in entries(&step["save"]) {
            memory
                .saved
                .insert(name.clone(), find_ref(&memory.snapshot, pattern.as_str().unwrap()));
        }
    }
    let stderr = client.finish().await;
    texts(&case["secrets"]).for_each(|secret| assert_lacks(&stderr, secret));
}

macro_rules! cases {
    (attached: $($name:ident)*; both: $($both:ident)*;) => {
        mod attached {
            $(#[tokio::test]
            async fn $name() {
                super::play(stringify!($name), super::Mode::Attached).await;
            })*

            $(#[tokio::test]
            async fn $both() {
                super::play(stringify!($both), super::Mode::Attached).await;
            })*
        }

        mod launched {
            $(#[tokio::test]
            #[ignore = "the sweep that `.ci/run` adds"]
            async fn $name() {
                super::play(stringify!($name), super::Mode::Launched).await;
            })*

            $(#[tokio::test]
            async fn $both() {
                super::play(stringify!($both), super::Mode::Launched).await;
            })*
        }

        #[test]
        fn every_case_is_listed() {
            let files = std::fs::read_dir(repository().join("tests/scenarios")).unwrap().flatten();
            let cases = files.filter(|file| file.file_name().to_string_lossy().ends_with(".json"));
            assert_eq!(cases.count(), [$(stringify!($name),)* $(stringify!($both),)*].len());
        }
    };
}

cases! {
    attached:
    form_stops_at_another_record
    file_is_read_before_it_shows
    visible_twin_is_chosen
    password_is_sent_between_reads
    picker_without_a_role_stays_open
    text_is_dropped_at_enter
    choices_show_only_in_the_list
    exact_suggestion_beats_completion
    late_suggestion_becomes_a_chip
    controls_that_only_take_keys
    long_text_cell_gets_no_line_break
    one_paragraph_gets_line_breaks
    chosen_option_is_left_alone
    highlight_is_no_choice
    editor_lines_are_as_drawn
    names_are_as_shown
    calendar_arrow_has_a_wrapper
    wire_is_hit_on_its_stroke
    filtered_list_may_keep_choices
    date_in_the_fields_own_form
    popup_closes_itself
    drag_changes_its_destination
    sheet_in_a_plain_table
    list_has_no_box
    list_opens_on_a_key
    suggestion_is_chosen_on_leaving
    field_is_left_by_tab
    date_segment_takes_keys
    field_in_a_cell_changes_alone
    icons_have_one_line
    app_asks_to_wait
    focused_pane_keeps_ref
    pages_hold_a_select
    slider_shows_its_value_late
    list_opens_on_focus
    late_list_is_toggled_once
    chip_in_a_field_is_reused
    press_has_no_false_failure
    answer_is_still_coming
    list_is_scrolled_through
    some_words_are_edited
    typed_text_keeps_its_meaning
    form_is_read_after_leaving
    counter_goes_stale frame_part_boxes internals_among_many print_outlasts_navigation
    active_descendant ambiguous_selector aria_hidden_visible autocomplete_inline
    blank_optional_arguments busy_tab_keeps_deadline chess click_throws clickable_divs closed_branch
    combobox_under_its_value config_file console_and_network content_visibility contenteditable
    controlled_input covered_button current_item dialogs disabled_then_enabled drag_and_drop
    edit_context editor_with_tiny_textarea empty_spinbutton endless_polling evaluate_as_gesture
    evaluate_date field_guidance file_upload find_shows_the_value forged_lines
    frame_does_not_end_top_parse generated_text_is_no_change held_button hidden_radio hover_menu
    iframe_detaches iframe_nested iframe_same_origin image_map init_script key_chords keypad_keys
    live_custom_validity live_file_count live_highlight_cleared login_form long_log markdown_view
    mask_adds_digits masked_address masked_link menu_entry_without_role modal_dialog moving_element
    named_container_keeps_ref off_screen options_after_enabling otp_spread otp_typed
    overridden_builtins picture_without_alt popup_tab preformatted_lines read_only_for_a_moment
    readonly readonly_other_fields recycled_rows redrawn_checkbox_is_read_back
    refused_text_shows_the_reason route_glob_no_segment save_then_redirect
    scoped_view_keeps_frame_refs scroll_to_sliver search_does_not_hide_changes
    search_finds_text_across_a_link secret_as_written select_options selector_crosses_shadow
    service_worker settings_from_environment shadow_closed shadow_open shared_worker_is_not_loading
    slider_commits_on_release slider_range sort_order space_beside_comment spare_argument
    stable_refs stale_after_navigation stale_after_redraw stale_hint_names_the_twin sticky_header
    strict_csp svg_thin_shapes title_inside_control typed_inputs upload_file_to_folder_input
    value_text wait_for_either wrapped_link zoomed_screenshot;

    // These depend on the wire's encoding, or on whose browser it is.
    both:
    back_from_cache deep_nesting export_comes_late iframe_cross_site latin1_cookie page_tools
    route_other_origin unicode_text;
}
