//! Whole reads from stored replies, with no browser. `tests/examples/store_replies.rs` stores them.

use serde::Deserialize;

use super::build::{self, Pruning};
use crate::RefSource;
use crate::ax::{Mirror, Nodes};
use crate::dom::decode::Collected;
use crate::dom::geometry::{Answer, Answers, Question};
use crate::dom::listeners::Listeners;
use crate::dom::table::Table;
use crate::facts::walk;
use crate::model::ref_table::RefTable;
use crate::model::{Id, render};

const FACTS: &str = include_str!("../../tests/replies/facts.json");

#[derive(Deserialize)]
struct Stored {
    stamp: String,
    collected: Collected,
    listeners: Vec<(Id, String)>,
    answers: Vec<(Vec<Question>, Vec<Answer>)>,
    tree: Nodes,
}

/// The text form, and the questions that the stored answers leave open.
fn read(stored: &str) -> (String, Vec<Question>) {
    let stored: Stored = serde_json::from_str(stored).unwrap();
    let (listeners, ids) = Listeners::decode(stored.listeners, &stored.stamp);
    let (mut table, mut answers) = (Table::default(), Answers::default());
    table.apply(stored.collected.rows.unwrap().decode(&ids));
    for (questions, given) in stored.answers {
        answers.add(&questions, given);
    }
    let mirror = Mirror::new(stored.tree.nodes);
    let mut found = walk::find(&table, &listeners.telling(&mirror), &answers);
    let mut refs = RefTable::new(0, &RefSource::new());
    let mut text = String::new();
    render::push_lines(
        &mut text,
        &build::tree(&mirror, &table, &found, None, Pruning::On, 0, &mut refs).lines,
        0,
    );
    found.questions.retain(|question| !answers.has(question));
    (text, found.questions)
}

#[test]
fn each_rule_gives_its_lines() {
    let (text, open) = read(FACTS);
    assert_eq!(open, []);
    assert_eq!(text, include_str!("../../tests/replies/facts.txt"), "\n{text}");
}

#[test]
fn one_round_of_questions_is_enough_and_no_password_is_in_a_line() {
    assert_eq!(serde_json::from_str::<Stored>(FACTS).unwrap().answers.len(), 1);
    assert!(!read(FACTS).0.contains("hunter2"));
}

#[test]
fn no_table_that_a_page_sends_can_panic_or_hang() {
    let whole: serde_json::Value = serde_json::from_str(FACTS).unwrap();
    let count = whole["collected"]["rows"]["elements"].as_array().unwrap().len();
    for at in (0..count).step_by(3) {
        // A key, a tag, a style, attributes and children that lead nowhere, or in a circle.
        let damage = [
            (0, 1.into()),
            (1, 99_999.into()),
            (2, 0.into()),
            (3, [7].into()),
            (4, [1, 99_999, at].into()),
        ];
        for (field, value) in damage {
            let mut stored = whole.clone();
            stored["collected"]["rows"]["elements"][at][field] = value;
            assert!(read(&stored.to_string()).0.contains("region \"states\""));
        }
    }
}
