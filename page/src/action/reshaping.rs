//! Tells a page that took a text and reshaped it, as a mask does, from one that refused or cut it.

use std::sync::LazyLock;

use regex_lite::Regex;

/// How many letters or digits a mask may put at each end, as for a country code or a unit.
const MAX_AFFIX: usize = 4;

/// The text without white space, in lower case.
pub(super) fn essence(text: &str) -> String {
    text.to_lowercase().replace(|c: char| c.is_whitespace() || "\u{200b}\u{feff}".contains(c), "")
}

fn alphanumerics(text: &str) -> String {
    essence(text).replace(|c: char| !c.is_alphanumeric(), "")
}

/// What a text may mean as one amount. `1,250` may be a thousand and more, or one and a quarter.
fn amounts(text: &str) -> Vec<f64> {
    static FORMS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [(",", r"\."), (r"\.", ",")].map(|(group, point)| {
            let whole = format!(r"\d{{1,3}}(?:[{group} ']\d{{3}})+|\d+");
            let form = format!(r"^([^\d+(]*?)({whole})(?:{point}(\d*))?[^\d]*$");
            Regex::new(&form).expect("the pattern is a constant")
        })
    });
    let text = text.replace('−', "-").replace(char::is_whitespace, " ");
    let read = |form: &Regex| {
        let found = form.captures(&text)?;
        let sign = if found[1].contains('-') && !found[1].contains(char::is_alphabetic) {
            "-"
        } else {
            ""
        };
        let whole = found[2].replace(|c: char| !c.is_ascii_digit(), "");
        format!("{sign}{whole}.{}", found.get(3).map_or("", |part| part.as_str())).parse().ok()
    };
    FORMS.iter().filter_map(read).collect()
}

/// Steps such as 0.1 do not add up exactly.
pub(super) fn is_same_number(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(b.abs()).max(1.0)
}

/// The runs of digits, without the zeros that pad them.
fn digit_groups(text: &str) -> Vec<&str> {
    let groups = text.split(|c: char| !c.is_ascii_digit()).filter(|group| !group.is_empty());
    groups.map(|group| group.trim_start_matches('0')).collect()
}

/// `before` is what the field held, which must not have stayed beside the text.
pub(super) fn is_rendering_of(wanted: &str, held: &str, before: &str) -> bool {
    let has_letters = wanted.contains(char::is_alphabetic);
    if !has_letters {
        // Punctuation is no decoration where it makes another number, as a sign or a cents mask does.
        let meant = amounts(wanted);
        let shown = amounts(held);
        if !meant.is_empty() && !shown.is_empty() {
            return meant.iter().any(|amount| shown.contains(amount));
        }
        if digit_groups(wanted).len() > 1 && digit_groups(wanted) == digit_groups(held) {
            return true;
        }
    }
    let core = alphanumerics(wanted);
    if core.is_empty() {
        return alphanumerics(held).is_empty() && essence(held).contains(&essence(wanted));
    }
    // A mask has its own separators, but any other sign that is missing was refused.
    let is_separator = |c: char| c == '-' || (!has_letters && "./():+".contains(c));
    let kept = essence(wanted).replace(is_separator, "");
    let mut rest = kept.chars().peekable();
    for character in essence(held).chars() {
        rest.next_if_eq(&character);
    }
    let all = alphanumerics(held);
    let before = alphanumerics(before);
    let is_added = |affix: &str| {
        let is_leftover = !affix.is_empty() && affix == before && !held.contains(['+', '_']);
        affix.chars().count() <= MAX_AFFIX && !is_leftover
    };
    let fits = |(at, _): (usize, &str)| is_added(&all[..at]) && is_added(&all[at + core.len()..]);
    rest.next().is_none() && all.match_indices(&core).any(fits)
}

/// How many of the boxes hold the text between them, if several do.
pub(super) fn spread_over(wanted: &str, boxes: &[String]) -> Option<usize> {
    let holds_it =
        |count: &usize| alphanumerics(&boxes[..*count].concat()) == alphanumerics(wanted);
    (2..=boxes.len()).find(holds_it).filter(|count| !boxes[count - 1].is_empty())
}

#[cfg(test)]
mod tests {
    use super::is_rendering_of;

    #[test]
    fn a_mask_may_add_and_arrange() {
        for (wanted, held) in [
            ("5551234567", "(555) 123-4567"),
            ("5551234567", "+1 555 123 4567"),
            ("555-123-4567", "(555) 123 4567"),
            ("ab 12", "AB12"),
            ("1000", "$1,000"),
            ("1250", "$1,250.00"),
            ("1250.5", "1.250,50 €"),
            ("1,250", "1 250"),
            ("75", "75 kg"),
            ("42", "INV-42"),
            ("1/5/2031", "01.05.2031"),
            ("1231", "12/31"),
            ("", "(___) ___-____"),
        ] {
            assert!(is_rendering_of(wanted, held, ""), "{wanted} as {held}");
        }
    }

    #[test]
    fn but_not_lose_or_alter() {
        for (wanted, held) in [
            ("1.5", "15"),
            ("-5", "5"),
            ("5", "−5"),
            ("12", "120"),
            ("", "0"),
            ("1000", "$10.00"),
            ("1000", "10,00 €"),
            ("1.999", "2.00"),
            ("a1", "1"),
            ("a@b.org", "aborg"),
            ("5551234567", "(555) 123-45"),
            ("new", "oldnew"),
            ("Lis", "Lisbon Airport"),
        ] {
            assert!(!is_rendering_of(wanted, held, "old"), "{wanted} as {held}");
        }
    }
}
