//! Reads a stream of the `IO` domain.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use crate::{Error, ErrorKind, Result, Session, json};

const CHUNK_BYTES: usize = 4 << 20;
const MAX_BYTES: usize = 1 << 30;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Chunk {
    #[serde(default)]
    base64_encoded: bool,
    data: String,
    eof: bool,
}

/// Closes the stream, also when reading fails or is cancelled.
struct Open<'a> {
    session: &'a Session,
    handle: &'a str,
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.session.send_raw("IO.close", &json!({ "handle": self.handle })).forget();
    }
}

pub(crate) async fn read_to_end(session: &Session, handle: &str) -> Result<Vec<u8>> {
    let _open = Open { session, handle };
    let mut bytes = Vec::new();
    while bytes.len() <= MAX_BYTES {
        let params = json!({ "handle": handle, "size": CHUNK_BYTES });
        let chunk: Chunk = session.call("IO.read", &params).await?;
        if chunk.base64_encoded {
            let invalid = |_| Error::new(ErrorKind::Decode, "IO.read: the data is not base64");
            BASE64_STANDARD.decode_vec(chunk.data, &mut bytes).map_err(invalid)?;
        } else {
            bytes.extend(chunk.data.as_bytes());
        }
        if chunk.eof {
            return Ok(bytes);
        }
    }
    Err(Error::new(
        ErrorKind::TooLarge,
        "the stream holds over 1 GiB; read it in parts with IO.read",
    ))
}
