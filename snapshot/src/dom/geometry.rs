//! What is asked of a few rows only, because it is dear or changes with every layout.
//!
//! A rule that asks what is not known yet gets `None`, and goes on as if the answer led further. So
//! one pass finds nearly all the questions, and the next has their answers.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::Key;
use super::table::DomNode;

/// `js/measure.js` answers each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Aspect {
    Box,
    /// The box of an element that clips, whose scrolling is then watched.
    Clip,
    /// The boxes of a text's first and last line.
    Ends,
    /// How far its contents reach past it, across and down.
    Overflow,
    /// The tallest stretch of its scrolling contents in which nothing is drawn, and its own height.
    Blank,
    /// Its `opacity`, and whether its `clip` leaves a pixel at most.
    Look,
    /// The first of `font-family`, and `text-transform`.
    Font,
    /// `pointer-events`.
    Pointer,
    Direction,
    /// Where a link leads.
    Address,
    /// The `content` of its `::before` and `::after`.
    Generated,
    /// Its source, `background-image` and `content`, and the markup in an `<svg>`.
    Pictures,
    /// The key of the element that is on top at its centre.
    Top,
    /// The same for the middle of the viewport's left edge.
    Cover,
    /// The scroll position, the size, and the key of the element that scrolls the page.
    Viewport,
}

pub(crate) type Question = (Key, Aspect);

/// Empty for a node that has gone.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub(crate) enum Answer {
    Numbers(Vec<f64>),
    Words(Vec<String>),
}

#[derive(Default)]
pub(crate) struct Answers(FxHashMap<Question, Answer>);

/// Looks answers up, and notes each question.
pub(crate) struct Geometry<'a> {
    answers: &'a Answers,
    asked: RefCell<FxHashSet<Question>>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Area {
    pub(crate) left: f64,
    pub(crate) top: f64,
    pub(crate) right: f64,
    pub(crate) bottom: f64,
}

impl Answers {
    pub(crate) fn add(&mut self, questions: &[Question], answers: Vec<Answer>) {
        self.0.extend(questions.iter().copied().zip(answers));
    }

    /// Whether each of these answers was given before.
    pub(crate) fn agree_with(&self, earlier: &Self) -> bool {
        self.0.iter().all(|(question, answer)| earlier.0.get(question) == Some(answer))
    }

    pub(crate) fn has(&self, question: &Question) -> bool {
        self.0.contains_key(question)
    }
}

impl<'a> Geometry<'a> {
    pub(crate) fn new(answers: &'a Answers) -> Self {
        Self { answers, asked: RefCell::default() }
    }

    pub(crate) fn into_questions(self) -> Vec<Question> {
        let mut questions = Vec::from_iter(self.asked.into_inner());
        questions.sort_unstable();
        questions
    }

    fn ask(&self, node: DomNode<'_>, aspect: Aspect) -> Option<&'a Answer> {
        self.asked.borrow_mut().insert((node.key(), aspect));
        self.answers.0.get(&(node.key(), aspect))
    }

    pub(crate) fn numbers<const N: usize>(
        &self,
        node: DomNode<'_>,
        aspect: Aspect,
    ) -> Option<[f64; N]> {
        Some(match self.ask(node, aspect)? {
            Answer::Numbers(numbers) => numbers[..].try_into().unwrap_or([0.0; N]),
            Answer::Words(_) => [0.0; N],
        })
    }

    /// All are empty until the answer is known.
    pub(crate) fn words<const N: usize>(&self, node: DomNode<'_>, aspect: Aspect) -> [&'a str; N] {
        match self.ask(node, aspect) {
            Some(Answer::Words(words)) => std::array::from_fn(|at| words.get(at).map_or("", |w| w)),
            _ => [""; N],
        }
    }

    pub(crate) fn area(&self, node: DomNode<'_>) -> Option<Area> {
        self.numbers(node, Aspect::Box).map(Area::new)
    }

    pub(crate) fn is_right_to_left(&self, node: DomNode<'_>) -> bool {
        self.words(node, Aspect::Direction) == ["rtl"]
    }
}

impl Area {
    pub(crate) const EVERYWHERE: Self = Self { left: -1e9, top: -1e9, right: 1e9, bottom: 1e9 };

    pub(crate) fn new([left, top, width, height]: [f64; 4]) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub(crate) fn width(self) -> f64 {
        self.right - self.left
    }

    pub(crate) fn height(self) -> f64 {
        self.bottom - self.top
    }

    /// What the two share, if that is more than a pixel each way.
    pub(crate) fn seen_through(self, clip: Self) -> Option<Self> {
        let shared = Self {
            left: self.left.max(clip.left),
            top: self.top.max(clip.top),
            right: self.right.min(clip.right),
            bottom: self.bottom.min(clip.bottom),
        };
        (shared.width() > 1.0 && shared.height() > 1.0).then_some(shared)
    }
}
