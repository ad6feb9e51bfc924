//! JSON over a WebSocket.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use bytes::Bytes;
use futures::{SinkExt, StreamExt};
use reqwest::Upgraded;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::{MAX_MESSAGE_BYTES, first};
use crate::connection::Outbox;
use crate::dispatch::Dispatcher;

const SILENT_INTERVALS_ALLOWED: u32 = 3;
/// Smaller messages are copied, so that one held event does not pin the whole read buffer.
const COPY_BELOW_BYTES: usize = 64 << 10;

pub(crate) async fn serve(
    socket: Upgraded,
    keep_alive: Duration,
    dispatcher: Arc<Dispatcher>,
    mut outbox: Outbox,
) -> String {
    let config = WebSocketConfig::default()
        .read_buffer_size(32 << 10)
        .max_frame_size(Some(MAX_MESSAGE_BYTES))
        .max_message_size(Some(MAX_MESSAGE_BYTES));
    let (mut sink, mut stream) =
        WebSocketStream::from_raw_socket(socket, Role::Client, Some(config)).await.split();
    let silent_intervals = AtomicU32::new(0);
    let (ping_due, mut pings) = tokio::sync::mpsc::channel(1);

    let read = async {
        loop {
            let message = stream.next().await;
            silent_intervals.store(0, Ordering::Relaxed);
            match message {
                Some(Ok(message @ (Message::Text(_) | Message::Binary(_)))) => {
                    let bytes = message.into_data();
                    let small = bytes.len() < COPY_BELOW_BYTES;
                    dispatcher.receive(if small { Bytes::copy_from_slice(&bytes) } else { bytes });
                }
                Some(Ok(Message::Close(_))) | None => return "the browser closed it".to_owned(),
                Some(Ok(_)) => {}
                Some(Err(error)) => return describe(error),
            }
        }
    };
    let write = async {
        let commands = futures::stream::poll_fn(|cx| outbox.poll_recv(cx)).map(|(json, _space)| {
            Message::Frame(Frame::message(json, OpCode::Data(Data::Text), true))
        });
        let pings = futures::stream::poll_fn(|cx| pings.poll_recv(cx));
        // This flushes only when the queue runs dry, so pipelined commands share a write.
        let mut messages = std::pin::pin!(futures::stream::select(commands, pings).map(Ok));
        sink.send_all(&mut messages).await.err().map(describe).unwrap_or_default()
    };
    let watch = async {
        while !keep_alive.is_zero() {
            tokio::time::sleep(keep_alive).await;
            if silent_intervals.fetch_add(1, Ordering::Relaxed) >= SILENT_INTERVALS_ALLOWED {
                return "the browser stopped answering pings".to_owned();
            }
            let _ = ping_due.try_send(Message::Ping(Bytes::new()));
        }
        std::future::pending().await
    };
    first(write, first(read, watch)).await
}

fn describe(error: Error) -> String {
    match error {
        Error::Protocol(_) | Error::ConnectionClosed => "the browser exited or cut it".to_owned(),
        other => other.to_string(),
    }
}
