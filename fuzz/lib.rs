//! Feeds a parser damaged copies of good inputs. The copies that it accepts are damaged further.
//!
//! A test tries the same few thousand inputs each time. `scripts/fuzz` sets `AXREF_FUZZ_SECONDS` and
//! `AXREF_FUZZ_SEED` for a longer run.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use fastrand::Rng;

const QUICK_CASES: u64 = 3000;
const MAX_INPUT_BYTES: usize = 600;
const MAX_KEPT_INPUTS: usize = 500;
/// What ends, nests, escapes or overflows something in one of our formats.
const AWKWARD: &str =
    "\"|'|`|\\|/|{|}|[|]|(|)|=|:|,|*| |\n|\0|\u{1b}|\u{85}|İ|é|😀|\\ud800|-1|99999999999999999999";

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect("a whole number"))
}

fn mutate(input: &mut Vec<u8>, samples: &[Vec<u8>], random: &mut Rng) {
    let start = random.usize(..=input.len());
    let end = input.len().min(start + random.usize(..8));
    let (replaced, new) = match random.u8(..6) {
        0 => (start..end, Vec::new()),
        1 => (start..input.len().min(start + 1), vec![random.u8(..)]),
        2 => (start..start, input[start..end].repeat(random.usize(1..20))),
        3 => (start..input.len(), Vec::new()),
        4 => (start..start, random.choice(Vec::from_iter(AWKWARD.split('|'))).unwrap().into()),
        _ => {
            let other = random.choice(samples).unwrap();
            let from = random.usize(..=other.len());
            (start..end, other[from..random.usize(from..=other.len())].to_vec())
        }
    };
    input.splice(replaced, new);
    input.truncate(MAX_INPUT_BYTES);
}

/// `check` panics on a fault, and otherwise says whether the parser accepted the input.
pub fn bytes(samples: &[Vec<u8>], check: impl Fn(&[u8]) -> bool) {
    let seed = setting("AXREF_FUZZ_SEED").unwrap_or(1);
    let end = Instant::now() + Duration::from_secs(setting("AXREF_FUZZ_SECONDS").unwrap_or(0));
    let accepts = |input: &[u8]| {
        catch_unwind(AssertUnwindSafe(|| check(input)))
            .unwrap_or_else(|_| panic!("seed {seed} found b\"{}\"", input.escape_ascii()))
    };
    assert!(samples.iter().all(|sample| accepts(sample)), "a sample was refused");

    let mut random = Rng::with_seed(seed);
    let mut kept = samples.to_vec();
    let mut tried = 0;
    let mut accepted = 0;
    while tried < QUICK_CASES || Instant::now() < end {
        let source = if random.bool() { samples } else { &kept };
        let mut input = random.choice(source).unwrap().clone();
        for _ in 0..random.u8(1..=3) {
            mutate(&mut input, samples, &mut random);
        }
        tried += 1;
        if accepts(&input) {
            accepted += 1;
            kept.push(input);
        }
        if kept.len() > MAX_KEPT_INPUTS {
            kept.swap_remove(random.usize(..kept.len()));
        }
    }
    println!("seed {seed}: {tried} inputs, of which {accepted} were accepted");
    assert!(0 < accepted && accepted < tried, "the inputs took only one way through the parser");
}

/// Like [`bytes`], for a parser of text.
pub fn text(samples: &[&str], check: impl Fn(&str) -> bool) {
    let samples = Vec::from_iter(samples.iter().map(|sample| sample.as_bytes().to_vec()));
    bytes(&samples, |input| check(&String::from_utf8_lossy(input)));
}
