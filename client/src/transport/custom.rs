//! JSON over a stream and a sink of the user's.

use std::fmt::Display;
use std::pin::pin;
use std::sync::Arc;

use futures::{Sink, SinkExt, Stream, StreamExt};

use super::first;
use crate::connection::Outbox;
use crate::dispatch::Dispatcher;

pub(crate) async fn serve(
    (sink, stream): (
        impl Sink<String, Error: Display>,
        impl Stream<Item = Result<Vec<u8>, String>>,
    ),
    dispatcher: Arc<Dispatcher>,
    mut outbox: Outbox,
) -> String {
    let read = async {
        let mut stream = pin!(stream);
        loop {
            match stream.next().await {
                Some(Ok(message)) => dispatcher.receive(message.into()),
                Some(Err(cause)) => return cause,
                None => return "its stream ended".to_owned(),
            }
        }
    };
    let write = async {
        let mut commands = futures::stream::poll_fn(|cx| outbox.poll_recv(cx))
            .map(|(json, _space)| Ok(String::from_utf8(json).unwrap_or_default()));
        let sent = pin!(sink).send_all(&mut commands).await;
        sent.err().map(|error| error.to_string()).unwrap_or_default()
    };
    first(write, read).await
}
