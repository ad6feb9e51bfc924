const MAX_TEXT_BYTES: usize = 4096;

/// Cuts a text from the page to what a log keeps.
pub(crate) fn bounded(text: &str) -> String {
    match text.char_indices().find(|(at, _)| *at >= MAX_TEXT_BYTES) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

/// A message of serde's without the offending value, which it quotes and which may be a secret.
pub(crate) fn without_found_value(message: &str) -> &str {
    message.rfind(", expected ").map_or(message, |at| &message[at + 2..])
}
