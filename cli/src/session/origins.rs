//! Which origins pages may request.

use axref_page::snapshot::quote;
use url::Url;

use crate::{Error, Result};

#[derive(Debug, Clone, Default)]
pub(crate) struct Origins {
    allowed: Vec<Pattern>,
    blocked: Vec<Pattern>,
}

#[derive(Debug, Clone)]
struct Pattern {
    scheme: Option<String>,
    host: String,
    subdomains: bool,
    /// `None` is any port.
    port: Option<u16>,
}

impl Pattern {
    fn parse(text: &str) -> Result<Self> {
        let lower = text.trim_end_matches('/').to_ascii_lowercase();
        let (scheme, rest) =
            lower.split_once("://").map_or((None, &*lower), |(scheme, rest)| (Some(scheme), rest));
        let subdomains = rest.starts_with("*.");
        let any_port = rest.ends_with(":*");
        let address = rest.trim_start_matches("*.").trim_end_matches(":*");
        let url = Url::parse(&format!("{}://{address}", scheme.unwrap_or("http"))).ok();
        let url = url
            .filter(|url| url.path() == "/" && (address == "*" || !address.contains('*')))
            .ok_or_else(|| {
                Error::invalid(format!(
                    "{} is not an origin; write https://example.com, *.example.com or localhost:*",
                    quote(text)
                ))
            })?;
        let has_port =
            address.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        Ok(Self {
            scheme: scheme.map(str::to_owned),
            host: url.host_str().unwrap_or_default().trim_end_matches('.').to_owned(),
            subdomains,
            port: url
                .port_or_known_default()
                .filter(|_| has_port || (scheme.is_some() && !any_port)),
        })
    }

    fn matches(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        let below = host.strip_suffix(&self.host).is_some_and(|start| start.ends_with('.'));
        (self.host == "*" || if self.subdomains { below } else { host == self.host })
            && self.scheme.as_ref().is_none_or(|scheme| scheme == url.scheme())
            && self.port.is_none_or(|port| Some(port) == url.port_or_known_default())
    }
}

impl Origins {
    pub(crate) fn parse(allowed: &[String], blocked: &[String]) -> Result<Self> {
        let parse = |lists: &[String]| -> Result<Vec<Pattern>> {
            let each = lists.iter().flat_map(|list| list.split([';', ','])).map(str::trim);
            each.filter(|origin| !origin.is_empty()).map(Pattern::parse).collect()
        };
        let origins = Self { allowed: parse(allowed)?, blocked: parse(blocked)? };
        if origins.allowed.is_empty() && !allowed.is_empty() {
            Err(Error::invalid(
                "--allowed-origins names no origin; give one, or leave the flag out",
            ))
        } else {
            Ok(origins)
        }
    }

    pub(crate) fn is_limited(&self) -> bool {
        !self.allowed.is_empty() || !self.blocked.is_empty()
    }

    pub(crate) fn permits(&self, url: &Url) -> bool {
        let listed = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(url));
        !url.scheme().starts_with("http")
            || (!listed(&self.blocked) && (self.allowed.is_empty() || listed(&self.allowed)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_whole_hosts() {
        for (pattern, url, expected) in [
            (" Example.com ", "https://example.com:8443/a", true),
            ("example.com", "https://example.com.evil.test/", false),
            ("example.com", "https://example.com@evil.test/", false),
            ("https://example.com/", "https://example.com./", true),
            ("https://example.com", "http://example.com/", false),
            ("https://example.com", "https://example.com:8443/", false),
            ("*.example.com", "https://a.b.example.com/", true),
            ("*.example.com", "https://badexample.com/", false),
            ("http://localhost:*", "http://localhost:3000/", true),
            ("a.test; localhost:80", "http://localhost:81/", false),
            ("*", "http://a.test/", true),
        ] {
            let origins = Origins::parse(&[pattern.to_owned()], &[]).unwrap();
            assert_eq!(origins.permits(&url.parse().unwrap()), expected, "{pattern} on {url}");
        }
        assert!(Origins::parse(&["https://a.test/path".to_owned()], &[]).is_err());
    }
}
