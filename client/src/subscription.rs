//! One subscriber's queue of events, bounded in bytes.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::task::{Poll, Waker};

use crate::{Error, ErrorKind, EventOptions, RawEvent, Result, lock};

/// What holding an event costs beyond its bytes.
const OVERHEAD_BYTES: usize = 128;

pub(crate) struct Queue {
    options: EventOptions,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    items: VecDeque<Item>,
    bytes: usize,
    closed: bool,
    waker: Option<Waker>,
}

enum Item {
    Event(RawEvent),
    Gap(u64),
    Overflow,
}

fn cost(event: &RawEvent) -> usize {
    event.payload().size() + OVERHEAD_BYTES
}

impl Queue {
    pub(crate) fn new(options: EventOptions) -> Self {
        Self { options, state: Mutex::default() }
    }

    pub(crate) fn wants(&self, method: &str) -> bool {
        self.options.admits(method)
    }

    pub(crate) fn push(&self, event: RawEvent) {
        let mut state = lock(&self.state);
        if state.closed {
            return;
        }
        // An empty queue takes any event, so that a prompt reader misses none for its size.
        if state.bytes == 0 || state.bytes + cost(&event) <= self.options.budget_bytes() {
            state.bytes += cost(&event);
            state.items.push_back(Item::Event(event));
        } else if self.options.is_lossless() {
            state.items.push_back(Item::Overflow);
            state.closed = true;
        } else if let Some(Item::Gap(dropped)) = state.items.back_mut() {
            *dropped += 1;
        } else {
            state.items.push_back(Item::Gap(1));
        }
        let waker = state.waker.take();
        drop(state);
        waker.into_iter().for_each(Waker::wake);
    }

    pub(crate) fn close(&self) {
        let mut state = lock(&self.state);
        state.closed = true;
        state.waker.take().into_iter().for_each(Waker::wake);
    }

    pub(crate) fn poll(&self, waker: Option<&Waker>) -> Poll<Option<Result<RawEvent>>> {
        let mut state = lock(&self.state);
        Poll::Ready(Some(match state.items.pop_front() {
            Some(Item::Event(event)) => {
                state.bytes -= cost(&event);
                Ok(event)
            }
            Some(Item::Gap(dropped)) => Err(Error::new(
                ErrorKind::Lagged,
                format!("{dropped} events were dropped here; read faster or raise the budget"),
            )),
            Some(Item::Overflow) => Err(Error::new(
                ErrorKind::Overloaded,
                "a lossless event stream was left unread past its budget, and ends here",
            )),
            None if state.closed => return Poll::Ready(None),
            None => {
                state.waker = waker.cloned().or(state.waker.take());
                return Poll::Pending;
            }
        }))
    }
}
