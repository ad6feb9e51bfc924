//! Finds the secrets whose values are known, however a text has escaped them.

use super::{MASK, MIN_PASSWORD_CHARS, Span};

/// Where a text has been cut, this much of a secret's start is hidden as if it were the whole.
const TELLING_CHARS: usize = 16;
/// A secret of letters alone that is shorter than this may be an ordinary word too.
const LONGEST_WORD: usize = 12;
const MAX_ENTITY_BYTES: usize = 10;
/// JSON inside JSON doubles its backslashes.
const MAX_BACKSLASHES: usize = 7;
const MAX_SPACES: usize = 64;

/// Where a password that is an ordinary word or number counts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Words {
    Anywhere,
    /// Only as the whole of a text, a parameter or a line. In code or data it is more likely chance.
    AsValues,
}

pub(super) struct Secret {
    value: String,
    /// A password from a page has none.
    name: Option<String>,
    stand_in: String,
    /// A style sheet may draw it in capitals, and those are not always as many letters.
    capitals: Option<String>,
    ignores_case: bool,
    /// The [`start_bit`] of its first letter, in either case.
    starts: u64,
}

impl Secret {
    pub(super) fn named(name: &str, value: &str) -> Self {
        let length = value.chars().count();
        let is_telling = length >= MIN_PASSWORD_CHARS;
        let is_no_word = length >= LONGEST_WORD || !value.chars().all(char::is_alphabetic);
        let first = String::from_iter(value.chars().next());
        let firsts = [first.to_lowercase(), first.to_uppercase(), first];
        let starts = firsts.iter().filter_map(|first| first.bytes().next()).map(start_bit);
        Self {
            starts: starts.fold(0, |all, bit| all | bit),
            value: value.to_owned(),
            name: Some(name.to_owned()),
            stand_in: format!("<secret>{name}</secret>"),
            capitals: Some(value.to_uppercase()).filter(|capitals| is_telling && capitals != value),
            ignores_case: is_telling && is_no_word,
        }
    }

    pub(super) fn password(value: &str) -> Self {
        let named = Self::named("", value);
        let capitals = named.capitals.clone().filter(|_| named.ignores_case);
        Self { name: None, stand_in: MASK.to_owned(), capitals, ..named }
    }

    pub(super) fn value(&self) -> &str {
        &self.value
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn spellings(&self) -> impl Iterator<Item = &str> {
        [&self.value].into_iter().chain(&self.capitals).map(String::as_str)
    }

    /// Where it ends, if it begins at `start`.
    fn end_from(&self, text: &str, start: usize, words: Words) -> Option<usize> {
        let end = self.spellings().filter_map(|one| self.spelt(one, text, start)).max()?;
        let (before, after) = (&text[..start], &text[end..]);
        let kinds: [fn(char) -> bool; 2] = [has_case, |one| one.is_ascii_digit()];
        let is_short = self.value.len() < TELLING_CHARS;
        let Some(is_alike) = kinds.into_iter().find(|it| is_short && self.value.chars().all(it))
        else {
            return Some(end);
        };
        let runs_on = ends_with(before, is_alike) || after.starts_with(is_alike);
        let is_a_value = (before.is_empty() || before.ends_with(['"', '\'', '=', '>', '\n']))
            && (after.is_empty() || after.starts_with(['"', '\'', '\\', '&', '<', '\r', '\n']))
            && !after.starts_with("\":");
        (!runs_on && (is_a_value || words == Words::Anywhere || self.name.is_some())).then_some(end)
    }

    fn spelt(&self, spelling: &str, text: &str, start: usize) -> Option<usize> {
        // A text may be read in several ways: `&amp;` is one character, or five.
        let mut ends = vec![start];
        let mut was_space = false;
        for (count, wanted) in spelling.chars().enumerate() {
            let is_space = wanted.is_whitespace();
            if std::mem::replace(&mut was_space, is_space) && is_space {
                continue;
            }
            let mut next = self.step(text, &ends, wanted);
            let mut further = if is_space { next.clone() } else { Vec::new() };
            for _ in 0..MAX_SPACES {
                further = self.step(text, &further, wanted);
                if further.is_empty() {
                    break;
                }
                next.extend(&further);
            }
            if next.is_empty() {
                let is_cut = |end: &usize| count >= TELLING_CHARS && self.is_cut_at(&text[*end..]);
                return ends.into_iter().filter(is_cut).max();
            }
            ends = next;
        }
        ends.into_iter().max().filter(|end| *end > start)
    }

    fn step(&self, text: &str, from: &[usize], wanted: char) -> Vec<usize> {
        let is_wanted = |found: char| {
            found == wanted
                || (found.is_whitespace() && wanted.is_whitespace())
                || (self.ignores_case && found.to_lowercase().eq(wanted.to_lowercase()))
                || (found == UNNAMED && !wanted.is_ascii_alphanumeric())
        };
        let mut ends = Vec::new();
        for &at in from {
            let matching = readings(&text[at..]).filter(|(found, _)| is_wanted(*found));
            ends.extend(matching.map(|(_, length)| at + length));
        }
        ends.sort_unstable();
        ends.dedup();
        ends
    }

    /// The start of a secret address is often an ordinary one.
    fn is_cut_at(&self, rest: &str) -> bool {
        let may_be_cut = rest.is_empty() || rest.starts_with('"');
        rest.starts_with('…') || (may_be_cut && !self.value.contains("://"))
    }
}

/// Scripts without letter case mostly have no spaces between words either.
fn has_case(letter: char) -> bool {
    letter.is_lowercase() || letter.is_uppercase()
}

/// The end of an escape, such as `\n`, `%3D` or `\u001b`, is no word or number.
fn ends_with(text: &str, is_alike: fn(char) -> bool) -> bool {
    let has_at = |back: usize, sign: u8| text.bytes().nth_back(back) == Some(sign);
    text.ends_with(is_alike) && !(has_at(1, b'\\') || has_at(2, b'%') || has_at(5, b'\\'))
}

/// Stands for an HTML entity such as `&eacute;`, which may be any sign or accented letter.
const UNNAMED: char = '\u{ffff}';

/// The characters that the start of `text` may stand for, each with its length there.
fn readings(text: &str) -> impl Iterator<Item = (char, usize)> {
    let first = text.chars().next();
    let escaped = match first {
        Some('%') => [percent(text, "%"), percent(text, "%25")],
        Some('\\') => [backslash(text), text.starts_with(r"\\").then_some(('\\', 2))],
        Some('&') => [entity(text), None],
        Some('+') => [Some((' ', 1)), None],
        Some('\'') => [text.starts_with("''").then_some(('\'', 2)), None],
        Some('Â'..='ô') => [misdecoded(text), None],
        _ => [None, None],
    };
    first.map(|first| (first, first.len_utf8())).into_iter().chain(escaped.into_iter().flatten())
}

fn hex(digits: Option<&str>) -> Option<u32> {
    u32::from_str_radix(digits.filter(|digits| !digits.starts_with('+'))?, 16).ok()
}

/// `lead` is `%`, or that encoded once more.
fn percent(text: &str, lead: &str) -> Option<(char, usize)> {
    let mut bytes = Vec::new();
    let mut rest = text;
    while bytes.len() < 4 {
        let digits = rest.strip_prefix(lead)?;
        bytes.push(hex(digits.get(..2))? as u8);
        rest = &digits[2..];
        if let Ok(decoded) = str::from_utf8(&bytes) {
            return Some((decoded.chars().next()?, text.len() - rest.len()));
        }
    }
    None
}

/// UTF-8 that was taken for Windows-1252, as a page that names no charset is.
fn misdecoded(text: &str) -> Option<(char, usize)> {
    const FROM_128: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
    let mut bytes = Vec::new();
    for (at, shown) in text.char_indices().take(4) {
        let special = FROM_128.chars().position(|it| it == shown).map(|at| 128 + at as u8);
        bytes.push(special.or(u8::try_from(shown).ok())?);
        if let Ok(decoded) = str::from_utf8(&bytes) {
            return Some((decoded.chars().next()?, at + shown.len_utf8()));
        }
    }
    None
}

fn backslash(text: &str) -> Option<(char, usize)> {
    let (unit, length) = code_unit(text)?;
    if let Some(whole) = char::from_u32(unit) {
        return Some((whole, length));
    }
    let (low, more) = code_unit(&text[length..])?;
    let pair = char::decode_utf16([unit as u16, low as u16]).next()?.ok()?;
    Some((pair, length + more))
}

fn code_unit(text: &str) -> Option<(u32, usize)> {
    let count = text.bytes().take(MAX_BACKSLASHES).take_while(|byte| *byte == b'\\').count();
    let rest = text.get(count..).filter(|_| count > 0)?;
    let (unit, length) = match rest.chars().next()? {
        'u' => (hex(rest.get(1..5))?, 5),
        'x' => (hex(rest.get(1..3))?, 3),
        'n' | 'r' | 't' => (' '.into(), 1),
        sign if sign.is_ascii_punctuation() => (sign.into(), 1),
        _ => return None,
    };
    Some((unit, count + length))
}

fn entity(text: &str) -> Option<(char, usize)> {
    let end = text.bytes().take(MAX_ENTITY_BYTES).position(|byte| byte == b';')?;
    let name = &text[1..end];
    let character = match name.strip_prefix('#') {
        Some(number) => match number.strip_prefix(['x', 'X']) {
            None => char::from_u32(number.parse().ok()?)?,
            digits => char::from_u32(hex(digits)?)?,
        },
        None if !name.is_empty() && name.chars().all(|one| one.is_ascii_alphanumeric()) => UNNAMED,
        None => return None,
    };
    Some((character, end + 1))
}

/// What has been masked before is found too, and so stays as it is.
pub(super) fn find(text: &str, secrets: &[&Secret], words: Words) -> Vec<Span> {
    let mut spans = Vec::new();
    if secrets.is_empty() {
        return spans;
    }
    let mut end = 0;
    for (start, first) in text.char_indices() {
        if start < end {
            continue;
        }
        let rest = &text[start..];
        let mut stand_ins = secrets.iter().map(|secret| &*secret.stand_in);
        let masked = matches!(first, '<' | '[').then(|| stand_ins.find(|it| rest.starts_with(it)));
        let mut longest = masked.flatten().map(|stand_in| (start + stand_in.len(), stand_in));
        let may_be_any = matches!(first, '%' | '\\' | '&' | '+' | 'Â'..='ô');
        let bit = if may_be_any { u64::MAX } else { start_bit(rest.as_bytes()[0]) };
        for secret in secrets.iter().filter(|secret| secret.starts & bit != 0) {
            let found = secret.end_from(text, start, words);
            if found > longest.map(|(end, _)| end) {
                longest = found.zip(Some(&*secret.stand_in));
            }
        }
        if let Some((found, stand_in)) = longest {
            end = found;
            spans.push(Span { range: start..end, stand_in: stand_in.to_owned() });
        }
    }
    spans
}

/// A quick test of where a secret may begin.
fn start_bit(byte: u8) -> u64 {
    1 << (byte % 64)
}
