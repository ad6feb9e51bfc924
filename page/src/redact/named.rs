//! Finds the values that are named like credentials. Nothing is parsed and written anew, so all
//! around them stays as it is, and a text that has been cut does as well as a whole one.

use super::names::{Naming, describes_a_credential};
use super::{MASK, Span};

const MAX_NAME_BYTES: usize = 100;
/// How far back from a parameter the start of its address is looked for.
const MAX_ADDRESS_BYTES: usize = 4096;

/// Where a `name=value` counts, and so where its value ends.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pairs {
    /// The whole text is an address or a form.
    Query,
    /// Only in an address. Elsewhere it may be code.
    InAddresses,
    Anywhere,
}

pub(super) fn in_address(url: &str) -> Vec<Span> {
    pairs(url, Pairs::Query, &Naming::of_parameter).into_iter().chain(logins(url)).collect()
}

pub(super) fn in_message(text: &str) -> Vec<Span> {
    let pairs = pairs(text, Pairs::Anywhere, &Naming::of_parameter);
    pairs.into_iter().chain(logins(text)).chain(members(text)).collect()
}

pub(super) fn in_document(text: &str) -> Vec<Span> {
    let mut spans = pairs(text, Pairs::InAddresses, &Naming::of_parameter);
    spans.extend(logins(text).chain(members(text)).chain(form_parts(text)).chain(elements(text)));
    for line in text.lines().filter(|line| is_form(line)) {
        let start = offset(text, line);
        let moved = |Span { range, .. }| Span::masked(start + range.start..start + range.end);
        spans.extend(pairs(line, Pairs::Query, &Naming::of_parameter).into_iter().map(moved));
    }
    spans
}

/// Where `part`, a slice of `text`, begins.
fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

fn span_of(text: &str, part: &str) -> Span {
    Span::masked(offset(text, part)..offset(text, part) + part.len())
}

fn until(text: &str, is_end: impl Fn(char) -> bool) -> &str {
    text.split(is_end).next().unwrap_or_default()
}

/// The longest end of `text`, up to a limit, whose bytes all pass.
fn tail(text: &str, limit: usize, passes: impl Fn(u8) -> bool) -> &str {
    let length = text.bytes().rev().take(limit).take_while(|byte| passes(*byte)).count();
    text.get(text.len() - length..).unwrap_or_default()
}

fn is_in_a_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.%[]".contains(&byte)
}

/// Whether a line is an encoded form, or one setting of a dotenv file.
fn is_form(line: &str) -> bool {
    line.split_once('=').is_some_and(|(name, _)| name.bytes().all(is_in_a_name))
        && !line.contains(|one: char| one.is_whitespace() || ",;(){}".contains(one))
}

pub(super) fn pairs(text: &str, scope: Pairs, judge: &dyn Fn(&str) -> Naming) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    let mut read_to = 0;
    for (at, _) in text.match_indices('=') {
        let mut name = tail(&text[..at], MAX_NAME_BYTES, is_in_a_name);
        if text[..at - name.len()].ends_with('\\') {
            name = name.strip_prefix("u0026").unwrap_or(name);
        }
        let naming = judge(name);
        if at < read_to || naming == Naming::Ordinary {
            continue;
        }
        let (before, rest) = (&text[..at - name.len()], &text[at + 1..]);
        let value = match scope {
            Pairs::Query if before.ends_with(';') => until(rest, |one| "&#?;".contains(one)),
            Pairs::Query => until(rest, |one| "&#".contains(one)),
            _ if ends_in_an_address(before) => value_in_an_address(rest),
            Pairs::InAddresses => continue,
            Pairs::Anywhere => until(rest, |one| one.is_whitespace() || "&'\"".contains(one)),
        };
        read_to = at + value.len();
        if naming.hides(value) {
            spans.push(span_of(text, value));
        }
    }
    spans
}

/// Whether the text ends with an address, up to the sign before one of its parameters.
fn ends_in_an_address(text: &str) -> bool {
    let has_sign = ["?", "&", "#", ";", r"\u0026"].iter().any(|sign| text.ends_with(sign));
    let is_inside = |byte: u8| !byte.is_ascii_whitespace() && !b"\"'`<>".contains(&byte);
    let run = tail(text, MAX_ADDRESS_BYTES, is_inside);
    let path = until(run, |one| "?#&".contains(one));
    let is_quoted = text[..text.len() - run.len()].ends_with(['"', '\'', '`']);
    let is_a_path = path.bytes().all(|byte| is_in_a_name(byte) || b"/\\".contains(&byte))
        && path.len() < run.len()
        && (is_quoted || path.is_empty() || path.contains('/'));
    has_sign && !text.ends_with("&&") && (is_a_path || run.contains("://") || run.contains(r":\/"))
}

/// What follows an address in a text, a table or a script is no part of it.
fn value_in_an_address(text: &str) -> &str {
    let is_end = |(at, one): &(usize, char)| match one {
        // JSON may escape a slash.
        '\\' => !text[at + 1..].starts_with('/'),
        '$' => text[at + 1..].starts_with('{'),
        _ => !one.is_ascii_graphic() || "&#'\"`<>,;|(){}[]".contains(*one),
    };
    let end = text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at);
    text[..end].trim_end_matches(['.', ':'])
}

/// The password of each `scheme://user:password@host`.
fn logins(text: &str) -> impl Iterator<Item = Span> {
    text.match_indices("://").filter_map(move |(at, sign)| {
        let is_end = |one: char| one.is_whitespace() || "/?#\"'`<>\\{".contains(one);
        let (login, _) = until(&text[at + sign.len()..], is_end).rsplit_once('@')?;
        let (_, password) = login.split_once(':')?;
        // A port, and then a mail address in the next column of a table.
        let is_a_port = until(password, |one| ",;".contains(one)).parse::<u16>().is_ok()
            && password.contains([',', ';']);
        (!password.is_empty() && !is_a_port).then(|| span_of(text, password))
    })
}

/// The members of JSON, also of JSON that is quoted in other JSON or stands in a sentence.
fn members(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut read_to = 0;
    // From the member before, as in `{"name": "password", "value": "…"}`.
    let mut label = None;
    for (colon, _) in text.match_indices(':') {
        let Some((name, quote)) = name_before(&text[..colon]).filter(|_| colon >= read_to) else {
            continue;
        };
        let value = text[colon + 1..].trim_start();
        let naming = Naming::of_member(label.filter(|_| name == "value").unwrap_or(name));
        label = matches!(name, "name" | "key").then(|| string_at(value, quote)).flatten();
        if naming != Naming::Ordinary {
            read_to = offset(text, secrets_in_value(text, value, quote, naming, &mut spans));
        }
    }
    spans
}

/// The name of a member that `text` ends with, and how its quotes are written.
fn name_before(text: &str) -> Option<(&str, &'static str)> {
    let text = text.trim_end();
    let quote = ["\\\"", "\""].into_iter().find(|quote| text.ends_with(quote))?;
    let inner = &text[..text.len() - quote.len()];
    let name = tail(inner, MAX_NAME_BYTES, |byte| byte != b'"');
    let lead = inner[..inner.len() - name.len()].strip_suffix(quote)?.trim_end();
    // In a script, `on ? "password" : "text"` is no member.
    lead.trim_end_matches(r"\n").ends_with(['{', ',']).then_some((name, quote))
}

/// The inside of the string that `text` begins with. One that has been cut runs to the end.
fn string_at<'a>(text: &'a str, quote: &str) -> Option<&'a str> {
    let inside = text.strip_prefix(quote)?;
    let closes = |at: &usize| {
        let backslashes = tail(&inside[..*at], usize::MAX, |byte| byte == b'\\').len();
        backslashes % (quote.len() * 2) == quote.len() - 1
    };
    let end = inside.match_indices('"').map(|(at, _)| at).find(closes);
    Some(&inside[..end.map_or(inside.len(), |end| end + 1 - quote.len())])
}

/// Goes through the value that `rest` begins with, at any depth, and returns what follows it.
fn secrets_in_value<'a>(
    text: &str,
    mut rest: &'a str,
    quote: &str,
    naming: Naming,
    spans: &mut Vec<Span>,
) -> &'a str {
    let mut depth = 0_usize;
    let mut name = "";
    loop {
        let inner = if depth == 0 { naming } else { Naming::of_member(name) };
        if let Some(string) = string_at(rest, quote) {
            let after = &rest[quote.len() + string.len()..];
            rest = after.strip_prefix(quote).unwrap_or(after).trim_start();
            if depth > 0 && rest.starts_with(':') {
                name = string;
            } else if inner.hides(string) || (naming.hides(string) && !describes_a_credential(name))
            {
                spans.push(span_of(text, string));
            }
        } else if let Some(after) = rest.strip_prefix(['{', '[', '}', ']', ':', ',']) {
            depth = match rest.as_bytes()[0] {
                b'{' | b'[' => depth + 1,
                b'}' | b']' => depth.saturating_sub(1),
                _ => depth,
            };
            rest = after.trim_start();
        } else {
            let word = until(rest, |one| !one.is_ascii_alphanumeric() && !"+-.".contains(one));
            let is_number = word.parse::<f64>().is_ok();
            if !is_number && !["true", "false", "null"].contains(&word) {
                return rest;
            }
            if is_number && matches!(inner, Naming::Password | Naming::Pin) && inner.hides(word) {
                spans.push(Span { stand_in: [quote, MASK, quote].concat(), ..span_of(text, word) });
            }
            rest = rest[word.len()..].trim_start();
        }
        if depth == 0 {
            return rest;
        }
    }
}

/// The fields of `multipart/form-data`, whose first line is its boundary.
fn form_parts(text: &str) -> impl Iterator<Item = Span> {
    let boundary = text.lines().next().filter(|line| line.len() > 2 && line.starts_with("--"));
    boundary.into_iter().flat_map(|boundary| text.split(boundary)).filter_map(move |part| {
        let (head, value) = part.split_once("\r\n\r\n")?;
        let name = until(head.split_once(" name=")?.1.trim_start_matches('"'), |one| {
            "\";\r".contains(one)
        });
        let value = value.strip_suffix("\r\n").unwrap_or(value);
        Naming::of_parameter(name).hides(value).then(|| span_of(text, value))
    })
}

/// The elements of XML that hold only text.
fn elements(text: &str) -> impl Iterator<Item = Span> {
    let xml = if text.trim_start().starts_with('<') { text } else { "" };
    xml.split('<').filter(|piece| !piece.starts_with('/')).filter_map(move |piece| {
        let (tag, value) = piece.split_once('>')?;
        let is_closed = text[offset(text, value) + value.len()..].starts_with("</");
        let naming = Naming::of_member(until(tag, char::is_whitespace));
        (is_closed && naming.hides(value.trim())).then(|| span_of(text, value.trim()))
    })
}
