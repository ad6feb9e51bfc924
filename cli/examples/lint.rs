//! Lists the controls and pictures that a screen reader has no name for, and exits with 1 if there
//! are any: `cargo run --example lint -- URL...`.

use std::error::Error;
use std::process::ExitCode;

use axref_page::snapshot::quote;
use axref_page::{Browser, DialogPolicy, Node, Page, PageOptions, Role, State, View};

const MAX_MARKUP_CHARS: usize = 120;

#[tokio::main]
async fn main() -> ExitCode {
    match lint_all(std::env::args().skip(1).collect()).await {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Returns how many problems there are.
async fn lint_all(addresses: Vec<String>) -> Result<usize, Box<dyn Error>> {
    if addresses.is_empty() {
        return Err("give the addresses of some pages".into());
    }
    let browser = Browser::launch().await?;
    let options = PageOptions::new().dialog_policy(DialogPolicy::Dismiss);
    let page = Page::with_options(browser.new_tab().await?, options).await?;
    let mut problems = 0;
    for address in &addresses {
        let location = page.goto(address).await?;
        if let Some(status @ 400..) = location.status {
            return Err(format!("{} answered {status}", quote(&location.url)).into());
        }
        let snapshot = page.snapshot_view(&View::new().unpruned(true)).await?;
        for node in snapshot.nodes().filter(|node| lacks_a_name(*node)) {
            // The page may have drawn the element anew.
            let html = page.outer_html(node).await.unwrap_or_else(|_| node.to_string());
            let start: String = html.chars().take(MAX_MARKUP_CHARS).collect();
            println!(
                "{}: {} has no name: {}",
                location.url,
                node.role(),
                quote(&page.mask_secrets(&start))
            );
            problems += 1;
        }
        for frame in snapshot.nodes().filter(|node| node.is(State::Unreadable)) {
            println!("{}: {frame} could not be checked", location.url);
            problems += 1;
        }
    }
    eprintln!("{problems} problems on {} pages", addresses.len());
    browser.close().await;
    Ok(problems)
}

fn lacks_a_name(node: Node<'_>) -> bool {
    if !node.name().is_empty() || !(node.role() == Role::Img || is_control(node)) {
        return false;
    }
    let mut around = std::iter::successors(node.parent(), |node| node.parent());
    // A picture in a control is read as a part of that, whose name is what counts.
    let is_excused = |outer: Node<'_>| {
        outer.is(State::AriaHidden) || (node.role() == Role::Img && is_control(outer))
    };
    !node.is(State::AriaHidden) && !around.any(is_excused)
}

fn is_control(node: Node<'_>) -> bool {
    use Role::*;
    matches!(
        node.role(),
        Button
            | Checkbox
            | Combobox
            | Link
            | Listbox
            | Menuitem
            | Menuitemcheckbox
            | Menuitemradio
            | Radio
            | Searchbox
            | Slider
            | Spinbutton
            | Switch
            | Tab
            | Textbox
            | Treeitem
    )
}
