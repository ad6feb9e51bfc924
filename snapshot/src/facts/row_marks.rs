//! What a row of a list might be known by.

use rustc_hash::FxHashSet;

use crate::dom::text::words;

const CURRENCIES: &str = "$¢£¤¥₩₪₫€₭₮₱₴₹₺₽₿฿";
const UNITS: &str = "% ms s sec secs second seconds m min mins minute minutes h hour hours \
    kb mb gb kib mib gib";

/// The length of the amount or time that `text` starts with, if it does. Those tick.
fn measure_length(text: &str) -> Option<usize> {
    let skip_space =
        |text: &'_ str| text.len() - text.strip_prefix(char::is_whitespace).unwrap_or(text).len();
    let sign = text.chars().next().filter(|it| CURRENCIES.contains(*it)).map_or(0, char::len_utf8);
    let start = if sign > 0 { sign + skip_space(&text[sign..]) } else { 0 };
    let mut end = start;
    let mut groups = 0;
    loop {
        let from = end + usize::from(groups > 0);
        let is_joined = groups == 0 || text[end..].starts_with(['.', ',', ':']);
        let digits =
            if is_joined { text[from..].bytes().take_while(u8::is_ascii_digit).count() } else { 0 };
        if digits == 0 {
            break;
        }
        (end, groups) = (from + digits, groups + 1);
    }
    let rest = &text[end + skip_space(&text[end..])..];
    let word = if rest.starts_with('%') {
        1
    } else {
        rest.bytes().take_while(u8::is_ascii_alphanumeric).count()
    };
    let has_unit = UNITS.split(' ').any(|unit| unit.eq_ignore_ascii_case(&rest[..word]));
    match groups {
        0 => None,
        _ if has_unit && sign == 0 => Some(text.len() - rest.len() + word),
        _ => (sign > 0 || groups > 1).then_some(end),
    }
}

/// A text with a space in the place of each amount and time, and those.
pub(super) fn split_measures(mut text: &str) -> (String, Vec<&str>) {
    let (mut rest, mut measures) = (String::new(), Vec::new());
    while let Some(first) = text.chars().next() {
        let measure = measure_length(text);
        let (piece, after) = text.split_at(measure.unwrap_or(first.len_utf8()));
        rest.push(if measure.is_some() { ' ' } else { first });
        measures.extend(measure.map(|_| piece));
        text = after;
    }
    (rest, measures)
}

/// The most lasting first, and each once.
pub(super) fn marks_of(texts: &[String]) -> Vec<String> {
    let [mut names, mut phrases, mut numbers, mut measures] = [const { Vec::new() }; 4];
    for text in texts {
        let (rest, found) = split_measures(text);
        measures.extend(found.into_iter().map(str::to_owned));
        let all = Vec::from_iter(words(&rest));
        for (at, word) in all.iter().enumerate() {
            match at.checked_sub(1) {
                _ if word.contains(char::is_alphabetic) => names.push((*word).to_owned()),
                Some(before) => names.push(format!("{} {word}", all[before])),
                None => numbers.push((*word).to_owned()),
            }
        }
        phrases.extend((all.len() > 1).then(|| all.join(" ")));
    }
    let mut marks = [names, phrases, numbers, measures, vec![texts.join(" ")]].concat();
    let mut seen = FxHashSet::default();
    marks.retain(|mark| seen.insert(mark.clone()));
    marks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_and_times_come_last_among_a_rows_marks() {
        let (rest, measures) =
            split_measures("Job 7, 12 s ago at 09:30 for € 4.50, 35%, 3 seats é");
        assert_eq!(measures, ["12 s", "09:30", "€ 4.50", "35%"]);
        assert_eq!(
            Vec::from_iter(words(&rest)),
            ["Job", "7", "ago", "at", "for", "3", "seats", "é"]
        );
        assert_eq!(
            marks_of(&["Invoice 9".into(), "2 min".into()]),
            ["Invoice", "Invoice 9", "2 min", "Invoice 9 2 min"]
        );
    }
}
