//! Completes an address as a person types it.

use url::Url;

use crate::{Error, Result};

/// Schemes that have no `//` to tell them from a host with a port.
const BARE_SCHEMES: [&str; 6] = ["about", "blob", "data", "file", "javascript", "view-source"];

/// Completes an address as a person types it. Without a scheme, a local host or one with a port
/// gets `http`, and any other `https`.
///
/// ```
/// assert_eq!(axref_page::to_url(" Example.com/a b ")?, "https://example.com/a%20b");
/// assert_eq!(axref_page::to_url("localhost:3000")?, "http://localhost:3000/");
/// # Ok::<(), axref_page::Error>(())
/// ```
pub fn to_url(address: &str) -> Result<String> {
    let address = address.trim();
    let (start, rest) = address.split_once(':').unwrap_or_default();
    let is_scheme = !start.contains(['/', '?', '#']) && rest.starts_with("//");
    let parsed = if is_scheme || BARE_SCHEMES.iter().any(|bare| start.eq_ignore_ascii_case(bare)) {
        Url::parse(address)
    } else if address.starts_with(['/', '.', '~']) {
        return Err(Error::invalid("that looks like a path; give a file:// address"));
    } else {
        Url::parse(&format!("https://{address}")).and_then(|secure| {
            let public = secure
                .domain()
                .is_some_and(|name| name.contains('.') && !name.ends_with(".localhost"));
            if public && secure.port().is_none() {
                Ok(secure)
            } else {
                Url::parse(&format!("http://{address}"))
            }
        })
    };
    // The address itself is not quoted, because it may hold a token.
    let url =
        parsed.map_err(|error| Error::invalid(format!("that is not a valid address: {error}")))?;
    match url.scheme() {
        "javascript" => {
            Err(Error::invalid("a javascript: address is not a page; evaluate it instead"))
        }
        _ => Ok(url.into()),
    }
}
