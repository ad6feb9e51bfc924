//! Finds the values that are named like credentials. Nothing is parsed and written anew, so all
//! around them stays as it is, and a text that has been cut does as well as a whole one.

use super::names::{Naming, describes_a_credential, may_be_the_credential};
use super::{MASK, Span};

const MIN_BEARER_BYTES: usize = 8;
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
    let pairs = pairs(url, Pairs::Query, &Naming::of_parameter);
    pairs.into_iter().chain(logins(url)).chain(in_encoded_values(url)).collect()
}

/// A parameter may hold JSON, or an address with parameters of its own.
fn in_encoded_values(query: &str) -> impl Iterator<Item = Span> {
    let values = query.split('&').filter_map(|pair| Some(pair.split_once('=')?.1));
    values
        .filter(|value| ["%3A", "%3D", "%3a", "%3d"].iter().any(|it| value.contains(it)))
        .flat_map(move |value| {
            // Where each byte of the decoded text begins. Only ASCII is decoded, which is all that counts.
            let (mut decoded, mut starts, mut at) = (String::new(), Vec::new(), 0);
            while let Some(next) = value[at..].chars().next() {
                let byte =
                    value.get(at + 1..at + 3).and_then(|hex| u8::from_str_radix(hex, 16).ok());
                let escaped = byte.filter(|byte| next == '%' && byte.is_ascii());
                decoded.push(escaped.map_or(next, char::from));
                starts.resize(decoded.len(), offset(query, value) + at);
                at += escaped.map_or(next.len_utf8(), |_| 3);
            }
            starts.push(offset(query, value) + at);
            let moved =
                move |Span { range, .. }| Span::masked(starts[range.start]..starts[range.end]);
            in_message(&decoded).into_iter().map(moved)
        })
}

/// The token after each `Bearer`.
fn bearers(text: &str) -> impl Iterator<Item = Span> {
    text.match_indices("Bearer ").filter_map(move |(at, word)| {
        let token = value_in_an_address(&text[at + word.len()..]);
        (token.len() >= MIN_BEARER_BYTES && !token.chars().all(char::is_alphabetic))
            .then(|| span_of(text, token))
    })
}

pub(super) fn in_message(text: &str) -> Vec<Span> {
    let pairs = pairs(text, Pairs::Anywhere, &Naming::of_parameter);
    pairs.into_iter().chain(logins(text)).chain(bearers(text)).chain(members(text)).collect()
}

pub(super) fn in_document(text: &str) -> Vec<Span> {
    let mut spans = pairs(text, Pairs::InAddresses, &Naming::of_parameter);
    spans.extend(logins(text).chain(members(text)).chain(form_parts(text)).chain(elements(text)));
    spans.extend(bearers(text).chain(attributes(text)));
    for line in text.lines().filter(|line| is_form(line)) {
        let start = offset(text, line);
        let moved = |Span { range, .. }| Span::masked(start + range.start..start + range.end);
        spans.extend(in_address(line).into_iter().map(moved));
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
        && !["window.", "this.", "exports."].iter().any(|code| line.starts_with(code))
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
    let is_a_path = path
        .bytes()
        .all(|byte| is_in_a_name(byte) || b"/\\".contains(&byte) || (byte == b'=' && is_quoted))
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
            } else if inner.hides(string)
                || (naming.hides(string) && may_be_the_credential(name, string))
            {
                spans.push(span_of(text, string));
            }
        } else if let Some(after) = rest.strip_prefix(['{', '[', '}', ']', ':', ',']) {
            depth = match rest.as_bytes()[0] {
                b'{' | b'[' => depth + 1,
                b'}' | b']' => depth.saturating_sub(1),
                _ => depth,
            };
            name = if rest.starts_with('[') && !describes_a_credential(name) { "" } else { name };
            rest = after.trim_start();
        } else {
            let word = until(rest, |one| !one.is_ascii_alphanumeric() && !"+-.".contains(one));
            let is_number = word.parse::<f64>().is_ok();
            if !is_number && !["true", "false", "null"].contains(&word) {
                return rest;
            }
            if matches!(inner, Naming::Password | Naming::Pin) && Naming::Pin.hides(word) {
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

/// Each tag of XML or HTML with the text after it.
fn tags(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let markup = if text.trim_start().starts_with('<') { text } else { "" };
    markup.split('<').filter_map(|piece| match piece.strip_prefix("![CDATA[") {
        Some(data) => Some(("!", data.split("]]>").next()?)),
        None => piece.split_once('>'),
    })
}

/// The texts inside elements that are named like credentials.
fn elements(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut open: Option<(&str, Naming)> = None;
    // They count only if the element ends, which in HTML it need not.
    let mut inside = Vec::new();
    for (tag, value) in tags(text) {
        let (name, value) = (until(tag, char::is_whitespace), value.trim());
        match open {
            Some((own, _)) if name.strip_prefix('/') == Some(own) => {
                spans.append(&mut inside);
                open = None;
            }
            None if !tag.starts_with('/') && !tag.ends_with('/') => {
                open = Some((name, Naming::of_member(name))).filter(|it| it.1 != Naming::Ordinary);
            }
            _ => {}
        }
        let is_secret = |(own, naming): (&str, Naming)| {
            naming.hides(value) && (own == name || may_be_the_credential(name, value))
        };
        inside.extend(open.is_some_and(is_secret).then(|| span_of(text, value)));
    }
    spans
}

/// Attributes that are named like credentials, and the values of fields that are.
fn attributes(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    for (mut rest, _) in tags(text).filter(|(tag, _)| tag.starts_with(char::is_alphabetic)) {
        let mut all = Vec::new();
        while let Some((before, after)) = rest.split_once('=') {
            let quote = after.chars().next().filter(|first| "\"'".contains(*first));
            let inner = &after[usize::from(quote.is_some())..];
            let value = until(inner, |one| quote.map_or(one.is_whitespace(), |quote| one == quote));
            let name = tail(before, MAX_NAME_BYTES, is_in_a_name);
            // In a script, `<` is no tag.
            all.extend(
                before[..before.len() - name.len()].ends_with(' ').then_some((name, value, quote)),
            );
            rest = &inner[value.len()..];
        }
        let labels = all.iter().filter(|(name, ..)| matches!(*name, "name" | "type"));
        for (name, value, quote) in &all {
            let is_a_value = matches!(*name, "value" | "content")
                && labels.clone().any(|(_, label, _)| Naming::of_member(label).hides(value));
            let is_named_so = quote.is_some() && Naming::of_member(name).hides(value);
            spans.extend((is_a_value || is_named_so).then(|| span_of(text, value)));
        }
    }
    spans
}
