//! The libraries' integration tests. They are one program, so that they share browsers and threads.

mod client;
mod layers;
mod page;
mod pool;
mod protocol;
mod snapshot;
