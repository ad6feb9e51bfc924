//! Compares a snapshot's words with those that the browser says it draws.

use std::collections::HashSet;

use axref_page::{Page, View};

/// The most words that one fault is taken to have joined.
const MAX_JOINED: usize = 4;

/// `innerText` itself runs what is raised, lowered or stacked into the text before it.
const DRAWN_TEXT: &str = "() => {
    const parts = 'sup, sub, mfrac, :is(mfrac, msup, msub, msubsup, mroot, munderover) > :not(:first-child)';
    const scripts = [...document.querySelectorAll(parts)].filter((it) => !/^(st|nd|rd|th|TM)$/.test(it.textContent));
    const firstText = (it) => document.createTreeWalker(it, NodeFilter.SHOW_TEXT, (text) => text.data.trim() ? 1 : 3).nextNode();
    const texts = scripts.map(firstText).filter(Boolean);
    texts.forEach((text) => text.insertData(0, '|'));
    const drawn = document.body.innerText;
    texts.forEach((text) => text.deleteData(0, 1));
    return drawn;
}";

fn words_of(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// The words of `drawn` that `shown` lacks, and those of `shown` that are drawn as several.
fn compare(drawn: &str, shown: &str) -> Vec<String> {
    let (drawn, shown) = (words_of(drawn), words_of(shown));
    // A word that runs through the edge of a link is shown in pieces.
    let in_a_row = |words: &[String]| -> HashSet<String> {
        (2..=MAX_JOINED).flat_map(|count| words.windows(count).map(<[_]>::concat)).collect()
    };
    let (drawn_in_a_row, shown_in_a_row) = (in_a_row(&drawn), in_a_row(&shown));
    let is_drawn: HashSet<&String> = drawn.iter().collect();
    let is_shown: HashSet<&String> = shown.iter().collect();
    let missing =
        is_drawn.difference(&is_shown).filter(|word| !shown_in_a_row.contains(word.as_str()));
    let is_piece = |at: usize| {
        let starts = at.saturating_sub(MAX_JOINED - 1)..=at;
        let mut spans =
            starts.flat_map(|start| (at..start + MAX_JOINED).map(move |end| start..=end));
        spans.any(|span| shown.get(span).is_some_and(|pieces| is_drawn.contains(&pieces.concat())))
    };
    let is_joined = |at: &usize| drawn_in_a_row.contains(&shown[*at]) && !is_piece(*at);
    let joined: HashSet<&String> =
        (0..shown.len()).filter(is_joined).map(|at| &shown[at]).collect();
    let missing = missing.map(|word| format!("missing: {word}"));
    missing.chain(joined.iter().map(|word| format!("joined: {word}"))).collect()
}

/// Returns how many words the page draws, and what is wrong with them in its snapshot.
pub async fn check(page: &Page) -> (usize, Vec<String>) {
    let snapshot = page.snapshot_view(&View::new()).await.unwrap();
    let drawn: String = page.evaluate(DRAWN_TEXT, &[]).await.unwrap();
    let texts = snapshot.nodes().flat_map(|node| [node.name(), node.text().unwrap_or_default()]);
    let shown = texts.collect::<Vec<_>>().join(" ");
    (words_of(&drawn).len(), compare(&drawn, &shown))
}

#[test]
fn a_lost_word_and_a_lost_space_are_both_found() {
    assert!(compare("Two lists here", "two list s here").is_empty());
    assert!(compare("HashMapNew, a hash map", "HashMap New, a hash map").is_empty());
    assert_eq!(compare("Qty 2 boxes", "Qty 2"), ["missing: boxes"]);
    assert_eq!(compare("2 50 g, 2 or 50", "250 g, 2 or 50"), ["joined: 250"]);
}
