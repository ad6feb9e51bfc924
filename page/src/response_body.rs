//! Fetches the body of a response from the browser.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::cdp::network;
use crate::tab::Tab;
use crate::{Error, ErrorKind, Result, client};

pub(crate) async fn fetch(tab: &Tab, number: u64) -> Result<Vec<u8>> {
    let missing =
        |why: &str| Error::new(ErrorKind::NotFound, format!("request {number} has no body: {why}"));
    let (session, id) = tab.monitor().state().network().body_source(number).map_err(missing)?;
    let reply = match session.send(network::GetResponseBody::new(id)).await {
        Err(error) if error.kind() == client::ErrorKind::Protocol || error.is_gone() => {
            return Err(missing("it failed, is unfinished, or the browser has let go of it"));
        }
        reply => reply?,
    };
    if reply.base64_encoded {
        return BASE64_STANDARD.decode(reply.body).map_err(|_| missing("it is not base64"));
    }
    Ok(reply.body.into_bytes())
}
