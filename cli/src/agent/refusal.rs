//! What a provider's error means for the next try.

use std::time::{Duration, SystemTime};

use regex_lite::Regex;
use reqwest::StatusCode;

/// How a 429 says that waiting will not help: at OpenAI, and in the name of a quota at Google.
const EXHAUSTED: [&str; 3] = ["insufficient_quota", "billing_hard_limit", "PerDay"];
/// The words of Groq, Gemini, Ollama and llama.cpp for a call that they could not parse.
const MALFORMED: [&str; 5] = [
    "tool_use_failed",
    "malformed_function_call",
    "error parsing tool call",
    "failed to parse tool call",
    "failed to parse input at pos",
];

/// Whether the same request may succeed later.
pub(super) fn may_pass(status: StatusCode, body: &str) -> bool {
    match status {
        StatusCode::TOO_MANY_REQUESTS => !EXHAUSTED.iter().any(|mark| body.contains(mark)),
        _ if is_malformed_call(body) => false,
        _ => status == StatusCode::REQUEST_TIMEOUT || status.is_server_error(),
    }
}

pub(super) fn is_malformed_call(words: &str) -> bool {
    let words = words.to_lowercase();
    MALFORMED.iter().any(|mark| words.contains(mark))
}

pub(super) fn retry_after(header: &str) -> Option<Duration> {
    let date = || {
        let then = httpdate::parse_http_date(header).ok()?;
        Some(then.duration_since(SystemTime::now()).unwrap_or_default())
    };
    let seconds = header.trim().parse().ok();
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(date)
}

/// Such as "try again in 1m2.5s", "retry after 20 seconds" or `"retryDelay": "23s"`.
pub(super) fn wait_in(body: &str) -> Option<Duration> {
    let said = Regex::new(
        r#"(?i)(?:again in|retry in|retry after|retryDelay"\s*:) *"?((?:[\d.]+ ?[a-z]+ ?)+)"#,
    )
    .ok()?;
    let part = Regex::new(r"([\d.]+) ?(ms|milli|h|m|s)").ok()?;
    let seconds = |part: regex_lite::Captures<'_>| {
        let unit = match &part[2] {
            "h" => 3600.0,
            "m" => 60.0,
            "s" => 1.0,
            _ => 0.001,
        };
        Some(part[1].parse::<f64>().ok()? * unit)
    };
    let total = part.captures_iter(&said.captures(body)?[1]).map(seconds).sum::<Option<f64>>()?;
    Duration::try_from_secs_f64(total).ok().filter(|wait| !wait.is_zero())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_wait_is_found_in_each_providers_words() {
        for (body, millis) in [
            ("Please try again in 1m2.5s. Need more?", Some(62_500)),
            ("try again in 20ms.", Some(20)),
            ("Please retry after 20 seconds.", Some(20_000)),
            (r#"{"retryDelay": "23s"}"#, Some(23_000)),
            ("try again in a while", None),
        ] {
            assert_eq!(super::wait_in(body).map(|wait| wait.as_millis()), millis, "{body}");
        }
    }
}
