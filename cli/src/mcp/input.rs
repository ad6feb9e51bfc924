//! A client may cut a text between the halves of a character. The message is then no JSON to our
//! parser, and would get no answer.

use axref_page::client::internal::without_lone_surrogates;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

const BUFFER_BYTES: usize = 64 << 10;
/// A longer line is passed on in pieces.
const MAX_LINE_BYTES: u64 = 16 << 20;

pub(super) fn mended_stdin() -> DuplexStream {
    let (mut writer, reader) = tokio::io::duplex(BUFFER_BYTES);
    tokio::spawn(async move {
        let (mut stdin, mut line) = (BufReader::new(tokio::io::stdin()), Vec::new());
        while let Ok(1..) = (&mut stdin).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await
            && writer.write_all(&without_lone_surrogates(&line)).await.is_ok()
        {
            line.clear();
        }
    });
    reader
}
