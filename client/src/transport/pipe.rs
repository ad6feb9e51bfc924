//! CBOR over a pair of pipes to a browser that we launched.

use std::io;
use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader, BufWriter};
use tokio::net::unix::pipe::{Receiver, Sender};

use super::{MAX_MESSAGE_BYTES, first};
use crate::connection::Outbox;
use crate::dispatch::Dispatcher;
use crate::wire::CBOR_ENVELOPE;

pub(crate) async fn serve(
    (to_browser, from_browser): (Sender, Receiver),
    dispatcher: Arc<Dispatcher>,
    outbox: Outbox,
) -> String {
    // The browser stalls each time that the pipe is full. A refusal costs only that speed.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&from_browser, 1 << 20);
    let describe = |ended: io::Result<()>| match ended {
        Err(error) if error.kind() == io::ErrorKind::InvalidData => error.to_string(),
        _ => "the browser exited".to_owned(),
    };
    let writing = async { describe(write(to_browser, outbox).await) };
    first(writing, async { describe(read(from_browser, &dispatcher).await) }).await
}

async fn write(pipe: Sender, mut outbox: Outbox) -> io::Result<()> {
    let mut pipe = BufWriter::with_capacity(64 << 10, pipe);
    while let Some((message, _space)) = outbox.recv().await {
        pipe.write_all(&message).await?;
        if outbox.is_empty() {
            pipe.flush().await?;
        }
    }
    Ok(())
}

async fn read(pipe: Receiver, dispatcher: &Dispatcher) -> io::Result<()> {
    let mut pipe = BufReader::with_capacity(64 << 10, pipe);
    loop {
        let mut header = [0; 7];
        pipe.read_exact(&mut header).await?;
        let [a, b, c, length @ ..] = header;
        let length = u32::from_be_bytes(length) as usize;
        if [a, b, c] != CBOR_ENVELOPE || length > MAX_MESSAGE_BYTES {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "the browser sent a bad frame"));
        }
        let mut message = vec![0; header.len() + length];
        message[..header.len()].copy_from_slice(&header);
        pipe.read_exact(&mut message[header.len()..]).await?;
        dispatcher.receive(message.into());
    }
}
