//! A trace's requests in the HTTP Archive format, version 1.2.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Exchange, Trace};

pub(super) fn write(trace: &Trace) -> String {
    let mut exchanges: Vec<&Exchange> = trace.exchanges.values().collect();
    exchanges.sort_by_key(|exchange| exchange.request.started);
    let entries: Vec<Value> = exchanges.into_iter().map(entry).collect();
    let creator = json!({ "name": "axref", "version": env!("CARGO_PKG_VERSION") });
    format!(
        "{:#}\n",
        json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } })
    )
}

fn pairs<T: AsRef<str>>(pairs: impl IntoIterator<Item = (T, T)>) -> Value {
    let pair = |(name, value): (T, T)| json!({ "name": name.as_ref(), "value": value.as_ref() });
    pairs.into_iter().map(pair).collect()
}

fn header<'a>(headers: &'a [(String, String)], wanted: &str) -> &'a str {
    let found = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
    found.map_or("", |(_, value)| value)
}

/// The format has -1 for a size that is not known.
fn entry(Exchange { request, response_body, .. }: &Exchange) -> Value {
    let started = request.started.and_then(|time| jiff::Timestamp::try_from(time).ok());
    let millis = request.duration.unwrap_or_default().as_secs_f64() * 1000.0;
    let query = url::Url::parse(&request.url).map_or(json!([]), |url| pairs(url.query_pairs()));
    let mut entry = json!({
        "startedDateTime": format!("{:.3}", started.unwrap_or_default()),
        "time": millis,
        "request": {
            "method": request.method,
            "url": request.url,
            "httpVersion": "",
            "cookies": [],
            "headers": pairs(request.headers.clone()),
            "queryString": query,
            "headersSize": -1,
            "bodySize": -1,
        },
        "response": {
            "status": request.status.unwrap_or_default(),
            "statusText": "",
            "httpVersion": "",
            "cookies": [],
            "headers": pairs(request.response_headers.clone()),
            "content": {
                "size": response_body.as_ref().map_or(0, Vec::len),
                "mimeType": header(&request.response_headers, "content-type"),
            },
            "redirectURL": header(&request.response_headers, "location"),
            "headersSize": -1,
            "bodySize": -1,
        },
        "cache": {},
        "timings": { "send": 0, "wait": millis, "receive": 0 },
        "_resourceType": request.kind,
    });
    if let Some(body) = &request.body {
        let kind = header(&request.headers, "content-type");
        entry["request"]["postData"] = json!({ "mimeType": kind, "text": body });
    }
    if let Some(body) = response_body {
        let content = &mut entry["response"]["content"];
        match str::from_utf8(body) {
            Ok(text) => content["text"] = json!(text),
            Err(_) => {
                content["text"] = json!(BASE64_STANDARD.encode(body));
                content["encoding"] = json!("base64");
            }
        }
    }
    if let Some(failure) = &request.failure {
        entry["response"]["_error"] = json!(failure);
    }
    entry
}
