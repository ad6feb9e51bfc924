//! Tells the parts of a text that change by themselves from those that name something.

use std::hash::BuildHasher;
use std::time::{Duration, UNIX_EPOCH};

use rustc_hash::FxBuildHasher;

const UNITS: [&str; 30] = [
    "%", "ms", "s", "sec", "secs", "second", "seconds", "m", "min", "mins", "minute", "minutes",
    "h", "hr", "hrs", "hour", "hours", "d", "day", "days", "week", "weeks", "kb", "mb", "gb",
    "kib", "mib", "gib", "moment", "moments",
];
const AROUND_TIMES: [&str; 9] = ["ago", "now", "just", "a", "an", "few", "about", "less", "than"];
const QUANTITIES: [&str; 7] = ["count", "counter", "total", "quantity", "qty", "score", "value"];
/// How far a clock may move and still be ticking, by how many parts it has.
const MAX_TICK: [u32; 2] = [10, 600];

pub(super) fn hash(value: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

fn bare(word: &str) -> &str {
    word.trim_matches(|one: char| !one.is_alphanumeric() && one != '%')
}

fn is_in(list: &[&str], word: &str) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Its value in its last unit, and how many parts it has.
fn clock(word: &str) -> Option<(u32, usize)> {
    let parts = bare(word).split('.').next()?.split(':').map(|part| part.parse::<u8>().ok());
    let parts: Vec<u8> = parts.take(3).collect::<Option<_>>()?;
    let value = parts.iter().fold(0, |sum, part| sum * 60 + u32::from(*part));
    (parts.len() > 1).then_some((value, parts.len()))
}

/// Whether it is what `Date.now()` gave a moment ago.
fn is_the_present(word: &str) -> bool {
    let time = bare(word).parse().ok().filter(|_| word.len() > 12).map(Duration::from_millis);
    time.is_some_and(|time| {
        UNIX_EPOCH.elapsed().is_ok_and(|now| now.abs_diff(time).as_secs() < 600)
    })
}

/// The words of a text, but for clocks, spans of time and measures of progress.
fn steady_words(text: &str) -> impl Iterator<Item = &str> {
    let is_relative = text.contains("ago") || text.ends_with("now");
    // "30 days" is a term, unless it is counted from now.
    let measures = move |unit: &str| {
        let is_long = ["day", "days", "week", "weeks"].contains(&unit);
        is_in(&UNITS, unit)
            && (!is_long || is_relative || text.contains("left") || text.contains("in "))
    };
    let mut words = text.split_whitespace().peekable();
    std::iter::from_fn(move || {
        loop {
            let word = words.next()?;
            let unit =
                bare(word).trim_start_matches(|it: char| it.is_ascii_digit() || ".,".contains(it));
            let ticks = if unit.len() == bare(word).len() {
                is_relative && (is_in(&AROUND_TIMES, unit) || is_in(&UNITS, unit))
            } else if is_the_present(word) {
                true
            } else if unit.is_empty() {
                words.next_if(|next| measures(bare(next))).is_some()
            } else {
                is_in(&UNITS, unit) || clock(word).is_some()
            };
            if !ticks {
                return Some(word);
            }
        }
    })
}

/// Hashes of a text without what ticks, and of its letters alone. They are 0 where nothing is left.
pub(super) fn hashes(text: &str) -> (u64, u64) {
    let (mut steady, mut shape) = (0, 0);
    for word in steady_words(text) {
        steady = hash((steady, word));
        let letters = word.split(|one: char| !one.is_alphabetic()).filter(|it| !it.is_empty());
        shape = letters.fold(shape, |so_far, letters| hash((so_far, letters)));
    }
    (steady, shape)
}

pub(super) fn has_ticking_part(text: &str) -> bool {
    steady_words(text).count() < text.split_whitespace().count()
}

/// For two texts that are the same but for what ticks. 09:00 and 09:10 are two appointments.
pub(super) fn clocks_are_close(then: &str, now: &str) -> bool {
    let [then, now] = [then, now].map(|text| text.split_whitespace().filter_map(clock));
    then.zip(now).all(|((then, parts), (now, _))| {
        let are_round = then != now && parts == 2 && then % 5 == 0 && now % 5 == 0;
        then.abs_diff(now) <= MAX_TICK[parts - 2] && !are_round
    })
}

pub(super) fn numbers(text: &str) -> impl Iterator<Item = i64> {
    text.split(|one: char| !one.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}

fn names_a_quantity(label: &str) -> bool {
    let is_plural = label.ends_with('s') && !label.ends_with("ss") && !label.ends_with("us");
    is_plural || label.ends_with("ed") || is_in(&QUANTITIES, label)
}

/// Whether a number in it follows a word or a `#`, as in "Invoice 9" or "Room: 9", and unlike in "Items: 9",
/// "9 items" or "$9". `before` is the text that it follows.
pub(super) fn has_an_id(before: &str, text: &str) -> bool {
    let words = Vec::from_iter(
        before.split_whitespace().next_back().into_iter().chain(text.split_whitespace()),
    );
    let is_long = |word: &str| word.len() > 3 && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_code = |word: &str| {
        word.starts_with('#')
            || (numbers(word).count() > 2 && !word.contains([',', ':']))
            || (word.starts_with(char::is_alphabetic) && numbers(word).next().is_some())
    };
    let follows_a_word = |at: usize| {
        let is_whole = bare(words[at]).bytes().all(|byte| byte.is_ascii_digit())
            && words[at].starts_with(|it: char| it.is_ascii_digit());
        let counts_the_next = words
            .get(at + 1)
            .is_some_and(|next| next.ends_with('s') || matches!(*next, "time" | "item"));
        is_whole
            && !counts_the_next
            && match words[at - 1].strip_suffix(':') {
                Some(label) => !names_a_quantity(label),
                None => {
                    words[at - 1].ends_with(char::is_alphabetic)
                        && !matches!(words[at - 1], "is" | "of")
                }
            }
    };
    let mut own = text.split_whitespace();
    let is_an_address = own.next().is_some_and(|first| first.parse::<u32>().is_ok())
        && own.next().is_some_and(|second| second.starts_with(char::is_uppercase))
        && own.next().is_some();
    text.split_whitespace().any(|word| is_long(word) || is_code(word))
        || is_an_address
        || (1..words.len()).any(follows_a_word)
}

/// Whether its one number is a whole one with no sign of money, as a tally is.
pub(super) fn is_a_count(text: &str) -> bool {
    let is_plain = |one: char| one.is_alphanumeric() || one.is_whitespace() || ":.()".contains(one);
    let is_labelled = text.trim_start().starts_with(char::is_numeric)
        || text.contains([':', '('])
        || text.contains(" time");
    numbers(text).count() == 1 && is_labelled && text.chars().all(is_plain) && !has_an_id("", text)
}

/// Whether both are a place in the same whole, as in "Page 2 of 5".
pub(super) fn turns_a_page(then: &str, now: &str) -> bool {
    let whole = |text: &'_ str| {
        text.rsplit_once(" of ").or(text.rsplit_once('/')).map(|(_, whole)| hash(whole))
    };
    whole(then).is_some() && whole(then) == whole(now) && numbers(then).count() > 1
}

/// Whether it is written as names are, and not as a message is.
pub(super) fn looks_like_a_name(text: &str) -> bool {
    let is_plain = |word: &str| {
        word.trim_end_matches(['.', '!']).chars().all(|it| it.is_lowercase() || ":-".contains(it))
    };
    !text.split_whitespace().any(is_plain)
}

/// Whether two texts differ only in letter case, spaces and signs, as after a field's formatting.
pub(super) fn reads_the_same(a: &str, b: &str) -> bool {
    let letters = |text: &str| {
        let has_decimals = text.rsplit_once(['.', ',']).is_some_and(|(_, end)| end.len() < 3);
        let text = if has_decimals { text.trim_end_matches('0') } else { text };
        String::from_iter(text.chars().filter(|it| it.is_alphanumeric())).to_lowercase()
    };
    letters(a) == letters(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_progress_tick_and_amounts_and_ids_do_not() {
        let ticks = |then, now| hashes(then).0 == hashes(now).0 && clocks_are_close(then, now);
        assert!(ticks("Job 7, 12 s ago at 09:30, 35%", "Job 7, 2 min ago at 09:31, 40 %"));
        assert!(ticks("just now", "a few seconds ago"));
        for (then, now) in [("09:00", "09:30"), ("$4.50", "$4.75"), ("Job 7", "Job 8"), ("7", "8")]
        {
            assert!(!ticks(then, now), "{then}");
        }
    }

    #[test]
    fn an_id_is_told_from_a_quantity() {
        for text in [
            "Invoice 9",
            "Ticket: 41",
            "#12",
            "1041",
            "WEB-12",
            "2027-01-04",
            "10.0.0.1",
            "12 Baker Street",
        ] {
            assert!(has_an_id("", text), "{text}");
        }
        for text in ["Items: 9", "9 items", "Total $12.50", "Clicked 3 times", "7"] {
            assert!(!has_an_id("", text), "{text}");
        }
        assert!(has_an_id("Invoice", "9"));
    }
}
