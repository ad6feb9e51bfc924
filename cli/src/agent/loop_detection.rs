//! Detects a model that repeats itself.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Step;
use crate::{Error, ErrorKind, Result};

/// The same action with the same effect, this many times, is going in circles.
const MAX_REPEATS: usize = 3;

#[derive(Default)]
pub(super) struct LoopDetector(HashMap<u64, usize>);

impl LoopDetector {
    pub(super) fn count(&mut self, step: &Step) -> Result<()> {
        let repeats = self.0.entry(fingerprint(step)).or_default();
        *repeats += 1;
        if *repeats < MAX_REPEATS {
            return Ok(());
        }
        let message = format!(
            "the model is going in circles: it did the same thing {MAX_REPEATS} times, to the same effect"
        );
        Err(Error::new(ErrorKind::GaveUp, message))
    }
}

/// Refs are replaced by places, because a page that redraws itself gets new refs each time round.
fn fingerprint(step: &Step) -> u64 {
    let without_refs = |text: &str| {
        text.split("[ref=")
            .map(|part| part.trim_start_matches(char::is_alphanumeric))
            .collect::<String>()
    };
    let place = |word: &str| {
        step.before
            .lines()
            .position(|line| line.contains(&format!("[ref={word}]")))
            .map_or(word.to_owned(), |at| at.to_string())
    };
    let call = step
        .call
        .as_ref()
        .map(|call| (&call.name, call.arguments.split('"').map(place).collect::<Vec<_>>()));
    let mut hasher = DefaultHasher::new();
    (call, without_refs(&step.result), without_refs(&step.after)).hash(&mut hasher);
    hasher.finish()
}
