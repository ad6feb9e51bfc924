//! Compares our own roles, names and states with Chrome's, by putting a page under `aria-hidden`.

use std::collections::HashMap;

use axref_page::Page;
use axref_page::snapshot::Snapshot;

use crate::evaluate;

const WRAP: &str = "window.wrapper = document.createElement('div');
    wrapper.style.display = 'contents';
    wrapper.append(...document.body.childNodes);
    document.body.append(wrapper)";

/// How the lines that have a ref compare.
#[derive(Default)]
pub struct Agreement {
    /// How many are the same.
    pub equal: usize,
    /// Each is Chrome's line, and then ours.
    pub different: Vec<String>,
    /// Chrome's lines that we lack. On a real page most are out of sight, and so rightly left out.
    pub missing: Vec<String>,
}

/// The role, name and states of each line that has a ref, by its element.
fn lines_of(snapshot: &Snapshot) -> HashMap<i64, String> {
    let ids: HashMap<_, _> = snapshot
        .nodes()
        .map(|node| (node.reference().to_string(), node.backend_node_id()))
        .collect();
    let line = |line: &str| {
        let (start, rest) = line.trim_start().split_once(" [ref=")?;
        let (reference, rest) = rest.split_once(']')?;
        let shown = start.to_owned() + rest.split(':').next()?;
        Some(((*ids.get(reference)?)?, shown.replace(" [aria-hidden]", "")))
    };
    snapshot.text().lines().filter_map(line).collect()
}

/// Leaves the page under `aria-hidden`.
pub async fn check(page: &Page) -> Agreement {
    evaluate(page.session(), WRAP).await;
    let chromes = lines_of(&page.snapshot().await.unwrap());
    evaluate(page.session(), "wrapper.ariaHidden = true").await;
    let snapshot = page.snapshot().await.unwrap();
    assert!(chromes.is_empty() || snapshot.text().contains("[aria-hidden]"), "{snapshot}");
    let ours = lines_of(&snapshot);
    let mut agreement = Agreement::default();
    for (id, line) in chromes {
        match ours.get(&id) {
            Some(own) if *own == line => agreement.equal += 1,
            Some(own) => agreement.different.push(format!("{line}\n{own}")),
            None => agreement.missing.push(line),
        }
    }
    agreement
}
