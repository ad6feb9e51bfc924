//! Endpoints as people type them.

use std::env;
use std::path::{Path, PathBuf};

use url::{Host, Url};

use crate::{Error, ErrorKind, Result};

/// Each channel's own profile: its folder on Linux, on macOS and on Windows.
const PROFILES: [(&str, [&str; 3]); 9] = [
    ("chromium", ["chromium", "Chromium", "Chromium"]),
    ("chrome", ["google-chrome", "Google/Chrome", "Google/Chrome"]),
    ("chrome-beta", ["google-chrome-beta", "Google/Chrome Beta", "Google/Chrome Beta"]),
    ("chrome-dev", ["google-chrome-unstable", "Google/Chrome Dev", "Google/Chrome Dev"]),
    ("chrome-canary", ["google-chrome-canary", "Google/Chrome Canary", "Google/Chrome SxS"]),
    ("msedge", ["microsoft-edge", "Microsoft Edge", "Microsoft/Edge"]),
    ("msedge-beta", ["microsoft-edge-beta", "Microsoft Edge Beta", "Microsoft/Edge Beta"]),
    ("msedge-dev", ["microsoft-edge-dev", "Microsoft Edge Dev", "Microsoft/Edge Dev"]),
    ("msedge-canary", ["microsoft-edge-canary", "Microsoft Edge Canary", "Microsoft/Edge SxS"]),
];

/// Where a browser may be. Every address has the scheme `http` or `https`.
#[derive(Debug, PartialEq)]
pub(crate) struct Endpoint {
    pub(crate) url: Url,
    /// The address is a socket's own, so there is nothing to discover.
    pub(crate) is_socket: bool,
}

impl Endpoint {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let path = Path::new(text);
        let folder = path.ends_with("DevToolsActivePort").then(|| path.parent()).flatten();
        let is_port = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let is_path = path.is_absolute() || text.starts_with(['.', '~']);
        if folder.is_some() || is_path || (!is_port && path.join("DevToolsActivePort").is_file()) {
            return Self::of_profile(folder.unwrap_or(path));
        }
        let has_scheme = text.split(['?', '#']).next().is_some_and(|head| head.contains("://"));
        let (scheme, rest) = match text.split_once("://").filter(|_| has_scheme) {
            Some((scheme, rest)) => (scheme.to_ascii_lowercase(), rest.to_owned()),
            None if is_port => ("http".to_owned(), format!("localhost:{text}")),
            None if text.starts_with(':') => ("http".to_owned(), format!("localhost{text}")),
            None => ("http".to_owned(), text.to_owned()),
        };
        if scheme == "remote-debugging" {
            return Self::of_profile(&profile_of_channel(&rest)?);
        }
        let plain = match &*scheme {
            "http" | "ws" => "http",
            "https" | "wss" => "https",
            _ => return Err(invalid("its scheme is not http, https, ws or wss")),
        };
        let mut url = Url::parse(&format!("{plain}://{rest}")).map_err(invalid)?;
        url.set_fragment(None);
        if !has_scheme && url.port().is_none() && !rest.contains(":80") {
            let _ = url.set_port(Some(9222));
        }
        let is_socket = scheme.starts_with("ws") || url.path().contains("/devtools/");
        if !is_socket {
            let path = url.path().trim_end_matches('/').to_owned();
            let lower = path.to_ascii_lowercase();
            let suffixes = ["/json/version", "/json/list", "/json"];
            let kept =
                suffixes.iter().find_map(|suffix| lower.strip_suffix(suffix)).unwrap_or(&lower);
            url.set_path(&path[..kept.len()]);
        }
        Ok(Self { url, is_socket })
    }

    /// Chrome writes its port and socket path into the profile when it starts listening.
    pub(crate) fn of_profile(folder: &Path) -> Result<Self> {
        let unusable = |cause: &dyn std::fmt::Display| {
            let message = format!(
                "cannot read DevToolsActivePort in {} ({cause}). Chrome writes it when started with \
                 --remote-debugging-port=0, or when chrome://inspect/#remote-debugging is on",
                folder.display()
            );
            Error::new(ErrorKind::Connect, message)
        };
        let text =
            std::fs::read_to_string(folder.join("DevToolsActivePort")).map_err(|e| unusable(&e))?;
        let mut words = text.split_whitespace();
        match (words.next().map(str::parse::<u16>), words.next()) {
            (Some(Ok(port)), Some(path)) if path.starts_with('/') => {
                Self::parse(&format!("ws://localhost:{port}{path}"))
            }
            _ => Err(unusable(&"it does not hold a port and a path")),
        }
    }

    /// The address to show. Credentials, the path and the query may all hold a token.
    pub(crate) fn label(&self) -> String {
        let port = self.url.port_or_known_default().unwrap_or_default();
        format!("{}:{port}", self.url.host_str().unwrap_or_default())
    }

    pub(crate) fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
            None => false,
        }
    }

    /// This endpoint's address with `path` appended, and its query kept.
    pub(crate) fn at(&self, path: &str) -> Url {
        let mut url = self.url.clone();
        url.set_path(&format!("{}{path}", self.url.path().trim_end_matches('/')));
        url
    }

    /// Behind a proxy the advertised host is wrong, so only its path and query are taken.
    pub(crate) fn socket_from(&self, advertised: &Url) -> Url {
        let prefix = self.url.path().trim_end_matches('/');
        let mut url = self.at(advertised.path().strip_prefix(prefix).unwrap_or(advertised.path()));
        for (key, value) in advertised.query_pairs() {
            if self.url.query_pairs().all(|(own, _)| own != key) {
                url.query_pairs_mut().append_pair(&key, &value);
            }
        }
        url
    }
}

/// For `chrome`, or `chrome?userDataDir=FOLDER`.
fn profile_of_channel(text: &str) -> Result<PathBuf> {
    let (channel, query) = text.split_once('?').unwrap_or((text, ""));
    let mut pairs = url::form_urlencoded::parse(query.as_bytes());
    if let Some((_, folder)) = pairs.find(|(name, _)| name == "userDataDir") {
        return Ok(PathBuf::from(&*folder));
    }
    let is_it = |(name, _): &&(&str, _)| name.eq_ignore_ascii_case(channel.trim_end_matches('/'));
    let unknown = || invalid("remote-debugging:// takes a channel, such as chrome or msedge");
    let (_, [linux, mac, windows]) = PROFILES.iter().find(is_it).ok_or_else(unknown)?;
    let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let home = env::home_dir().unwrap_or_default();
    Ok(match env::consts::OS {
        "macos" => home.join("Library/Application Support").join(mac),
        "windows" => variable("LOCALAPPDATA").unwrap_or(home).join(windows).join("User Data"),
        _ => variable("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join(linux),
    })
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    let message = format!(
        "the endpoint is not valid: {cause}. Give a port (9222), host:port, an http(s) or ws(s) \
         address, or a profile folder"
    );
    Error::new(ErrorKind::InvalidInput, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_forms_are_understood() {
        for (typed, url, is_socket) in [
            (" 9222\r\n", "http://localhost:9222/", false),
            (":9333", "http://localhost:9333/", false),
            ("LocalHost:9222", "http://localhost:9222/", false),
            ("chrome", "http://chrome:9222/", false),
            ("[::1]:9222", "http://[::1]:9222/", false),
            ("HTTP://Host:1/JSON/Version/", "http://host:1/", false),
            ("https://pool.test/Eu/json/version?t=A", "https://pool.test/Eu?t=A", false),
            ("pool:1?next=http://x", "http://pool:1/?next=http://x", false),
            ("WSS://pool.test?t=A", "https://pool.test/?t=A", true),
            ("127.0.0.1:1/devtools/page/AB", "http://127.0.0.1:1/devtools/page/AB", true),
        ] {
            let expected = Endpoint { url: url.parse().unwrap(), is_socket };
            assert_eq!(Endpoint::parse(typed).unwrap(), expected, "{typed:?}");
        }
    }

    #[test]
    fn bad_forms_are_refused_without_an_echo() {
        for typed in ["", "99999", "ftp://h?token=sesame", "http://:1?token=sesame", "a b"] {
            let error = Endpoint::parse(typed).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidInput, "{typed:?}");
            assert!(!error.to_string().contains("sesame"));
        }
    }

    #[test]
    fn fuzz_endpoints() {
        let samples = [
            "9222",
            "[::1]:80/JSON/version",
            "https://user:sesame@pool.test/eu/json/list?token=sesame#top",
            "WSS://pool.test:1/devtools/page/AB?next=http://x",
        ];
        axref_fuzz::text(&samples, |typed| {
            let parsed = Endpoint::parse(typed);
            let padded = Endpoint::parse(&format!(" {typed}\r\n"));
            assert_eq!(padded.as_ref().ok(), parsed.as_ref().ok());
            match &parsed {
                Ok(endpoint) => {
                    assert!(["http", "https"].contains(&endpoint.url.scheme()));
                    assert!(!endpoint.label().contains(['@', '/', '?']));
                    let advertised = "ws://elsewhere:1/devtools/browser/1".parse().unwrap();
                    assert_eq!(endpoint.socket_from(&advertised).origin(), endpoint.url.origin());
                }
                Err(error) if error.kind() == ErrorKind::InvalidInput => {
                    assert!(!error.to_string().contains("sesame"));
                }
                Err(error) => assert!(error.to_string().contains("DevToolsActivePort")),
            }
            parsed.is_ok()
        });
    }

    #[test]
    fn the_callers_host_prefix_and_query_outrank_the_advertised_ones() {
        let endpoint = Endpoint::parse("https://pool.test/eu?t=A").unwrap();
        let advertised = "ws://127.0.0.1:9222/devtools/browser/1?t=B&s=C".parse().unwrap();
        let socket = endpoint.socket_from(&advertised);
        assert_eq!(socket.as_str(), "https://pool.test/eu/devtools/browser/1?t=A&s=C");
    }
}
