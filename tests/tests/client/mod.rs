//! The client against real Chromium, and against a scripted one for faults.

mod all_targets;
mod attach;
mod events;
mod faults;
mod launch;
mod own_transport;
mod sessions;
mod wire;
