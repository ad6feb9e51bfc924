//! The client against real Chromium, and against a scripted one for faults.

mod attach;
mod events;
mod faults;
mod launch;
mod sessions;
mod wire;
