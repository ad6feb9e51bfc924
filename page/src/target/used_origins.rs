//! The origins that each browser context has been seen to use. Chrome keeps no list that it would give.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Mutex;

use crate::lock;

const CONTEXTS_KEPT: usize = 1024;
pub(crate) const ORIGINS_KEPT: usize = 1000;

/// By the context's id, which is random, and the latest to be used last. It is one list for the
/// whole program, because a login outlasts the page that made it.
static USED: Mutex<VecDeque<(String, BTreeSet<String>)>> = Mutex::new(VecDeque::new());

/// `address` may be an origin, or any address.
pub(crate) fn note(context: &str, address: &str) {
    let url = url::Url::parse(address).ok().filter(|url| url.scheme().starts_with("http"));
    let Some(url) = url else { return };
    let used = &mut *lock(&USED);
    let known = used.iter().rposition(|(id, _)| id == context).and_then(|at| used.remove(at));
    let (id, mut origins) = known.unwrap_or_else(|| (context.to_owned(), BTreeSet::new()));
    if origins.len() < ORIGINS_KEPT {
        origins.insert(url.origin().ascii_serialization());
    }
    if used.len() == CONTEXTS_KEPT {
        used.pop_front();
    }
    used.push_back((id, origins));
}

pub(crate) fn of(context: &str) -> BTreeSet<String> {
    let used = lock(&USED);
    used.iter().rfind(|(id, _)| id == context).map(|(_, all)| all.clone()).unwrap_or_default()
}
