//! Tells a value that an input mask has reformatted from one that the page refused or cut.

use std::sync::LazyLock;

use regex_lite::Regex;

/// How many letters or digits a mask may put at each end, as for a country code or a unit.
const MAX_AFFIX: usize = 4;
/// More digits than an `f64` holds are no amount.
const MAX_AMOUNT_DIGITS: usize = 15;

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
            let whole = format!(r"[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|\d+");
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

/// A point in a plain number is a decimal one, and a leading zero makes it a code.
fn amounts_meant(text: &str) -> Vec<f64> {
    let is_all_digits = text.chars().all(|c| c.is_ascii_digit());
    let is_code = text.len() > MAX_AMOUNT_DIGITS || (text.len() > 1 && text.starts_with('0'));
    match text.parse() {
        _ if is_all_digits && is_code => Vec::new(),
        Ok(amount) if !text.starts_with('+') => vec![amount],
        _ => amounts(text),
    }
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
    let wanted = wanted.trim();
    let has_letters = wanted.contains(char::is_alphabetic);
    let is_negative = |text: &str| {
        text.trim_start_matches(|c: char| !c.is_alphanumeric() && !"-−".contains(c))
            .starts_with(['-', '−'])
    };
    if is_negative(wanted) && !held.contains(['-', '−']) {
        return false;
    }
    // Punctuation is no decoration where it makes another number, as a sign or a cents mask does.
    let meant = if has_letters { Vec::new() } else { amounts_meant(wanted) };
    let shown = amounts(held);
    if !meant.is_empty() && !shown.is_empty() {
        return meant.iter().any(|amount| shown.contains(amount));
    }
    let groups = digit_groups(wanted);
    if !has_letters && groups.len() > 1 && groups == digit_groups(held) {
        return true;
    }
    // Other groups make another date.
    if !has_letters && wanted.contains('/') && digit_groups(held).len() > 1 {
        return false;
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
    // A field that has not changed may have refused the text. Only a country code is known to be added.
    let may_add = held != before || held.starts_with('+');
    let before = alphanumerics(before);
    let is_added = |affix: &str| {
        let is_leftover = affix == before && !held.contains(['+', '_']);
        affix.is_empty() || (may_add && affix.chars().count() <= MAX_AFFIX && !is_leftover)
    };
    let fits = |(at, _): (usize, &str)| is_added(&all[..at]) && is_added(&all[at + core.len()..]);
    rest.next().is_none() && all.match_indices(&core).any(fits)
}

/// Whether a field that showed `before` has taken `text` among its other text. An editor draws only
/// the lines around its caret, so the last line is looked for.
pub(super) fn shows_inserted(text: &str, shown: &str, before: &str) -> bool {
    let last_line = text.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
    let is_there = essence(shown).contains(&essence(last_line))
        || (last_line.contains(char::is_alphanumeric)
            && alphanumerics(shown).contains(&alphanumerics(last_line)));
    is_there && (shown != before || text.is_empty())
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
            ("ol", "old"),
            ("0.125", "0125"),
            ("1.500", "1500"),
            ("01234", "1234"),
            ("-12 EUR", "12 EUR"),
            ("1/5/2031", "15/20/31"),
            ("12345678901234567", "12345678901234568"),
            ("Lis", "Lisbon Airport"),
        ] {
            assert!(!is_rendering_of(wanted, held, "old"), "{wanted} as {held}");
        }
    }
}
