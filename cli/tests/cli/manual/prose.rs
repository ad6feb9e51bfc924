//! The links, commands and flags that stand in running text.

use regex::Regex;

use super::{Document, checkout, paste};
use crate::repository;

/// Flags of Chrome, Cargo and the benchmark, and those of Playwright MCP that are named as refused.
const FOREIGN_FLAGS: &str = "--remote-debugging-port --enable-features --do-not-de-elevate --only --rounds --servers \
    --extension --init-page --endpoint --remote-header --bind --resume-session --codegen";

fn captures(pattern: &str, text: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    pattern.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

fn code_spans(document: &Document) -> Vec<String> {
    captures("`([^`]+)`", &document.prose.replace('\n', " "))
}

fn anchors(document: &Document) -> Vec<String> {
    let is_kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
    let anchor = |heading: &String| String::from_iter(heading.chars().filter(is_kept));
    let headings = captures("(?m)^#+ (.+)$", &document.prose);
    headings.iter().map(|heading| anchor(heading).to_lowercase().replace(' ', "-")).collect()
}

#[test]
fn each_link_leads_somewhere() {
    for document in Document::all() {
        for link in captures(r"\]\(([^):]+)\)", &document.prose) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let path = match file {
                "" => document.path.clone(),
                _ => document.path.with_file_name(file),
            };
            let is_there = repository().join(&path).exists()
                && (anchor.is_empty() || anchors(&Document::read(path)).contains(&anchor.into()));
            assert!(is_there, "{:?} links to {link}", document.path);
        }
    }
}

#[test]
fn each_flag_and_script_exists() {
    let help = include_str!("../snapshots/cli__golden__the_help_of_each_command.snap");
    let flags = captures("(--[a-z-]+)", &[help, FOREIGN_FLAGS].concat());
    for document in Document::all() {
        for span in code_spans(&document) {
            if let [flag] = &captures("^(--[a-z-]+)", &span)[..] {
                assert!(flags.contains(flag), "{:?} names {flag}", document.path);
            }
            if let [script] = &captures("^(scripts/[a-z-]+)", &span)[..] {
                assert!(repository().join(script).is_file(), "{:?} names {script}", document.path);
            }
        }
    }
}

/// Help is printed only if all that comes before it is understood.
#[tokio::test]
async fn each_command_is_understood() {
    let home = checkout();
    let mut spans = Vec::from_iter(Document::all().iter().flat_map(code_spans));
    spans.retain(|span| span.starts_with("axref "));
    spans.sort();
    spans.dedup();
    assert!(spans.len() > 10);
    for span in spans {
        paste(&home, &format!("{span} --help"), &[]).await;
    }
}
