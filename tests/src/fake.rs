use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;

/// A WebSocket server that a test scripts message by message.
pub struct Fake(TcpListener);

/// The browser's end of one connection.
pub struct Peer(pub WebSocketStream<TcpStream>);

impl Fake {
    /// Listens on a free port.
    pub async fn start() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").await.unwrap())
    }

    /// Its socket's address.
    pub fn endpoint(&self) -> String {
        format!("ws://{}/devtools/browser/fake", self.0.local_addr().unwrap())
    }

    /// The next TCP connection, before any handshake.
    pub async fn accept_raw(&self) -> TcpStream {
        self.0.accept().await.unwrap().0
    }

    /// The next client.
    pub async fn accept(&self) -> Peer {
        Peer(tokio_tungstenite::accept_async(self.accept_raw().await).await.unwrap())
    }

    /// A client connected to a new fake, and the fake's end.
    pub async fn pair() -> (axref_page::Browser, Peer) {
        let fake = Self::start().await;
        let endpoint = fake.endpoint();
        let (browser, peer) = tokio::join!(axref_page::Browser::connect(&endpoint), fake.accept());
        (browser.unwrap(), peer)
    }
}

impl Peer {
    /// The next command, or `None` when the client has closed the socket.
    pub async fn command(&mut self) -> Option<Value> {
        loop {
            if let Message::Text(text) = self.0.next().await?.ok()? {
                return Some(serde_json::from_str(&text).unwrap());
            }
        }
    }

    /// Sends any text.
    pub async fn send(&mut self, message: impl ToString) {
        self.0.send(Message::text(message.to_string())).await.unwrap();
    }

    /// Answers a command.
    pub async fn reply(&mut self, command: &Value, result: Value) {
        self.send(json!({ "id": command["id"], "result": result })).await;
    }
}
