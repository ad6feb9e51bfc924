//! Intercepts file choosers during an action. At other times a chooser is the user's own.

use std::sync::Mutex;

use super::monitor::Monitor;
use crate::cdp::page::SetInterceptFileChooserDialog;
use crate::lock;

/// How many calls have choosers intercepted. A script may run beside an action.
#[derive(Default)]
pub(crate) struct Choosers(Mutex<usize>);

pub(crate) struct Intercepting<'a> {
    choosers: &'a Choosers,
    monitor: &'a Monitor,
}

impl Choosers {
    pub(crate) fn intercept<'a>(&'a self, monitor: &'a Monitor) -> Intercepting<'a> {
        let mut count = lock(&self.0);
        *count += 1;
        switch(monitor, true);
        Intercepting { choosers: self, monitor }
    }
}

impl Drop for Intercepting<'_> {
    fn drop(&mut self) {
        let mut count = lock(&self.choosers.0);
        *count -= 1;
        if *count == 0 {
            switch(self.monitor, false);
        }
    }
}

fn switch(monitor: &Monitor, is_on: bool) {
    for frame in monitor.state().sessions().frames() {
        frame.send(SetInterceptFileChooserDialog::new(is_on)).forget();
    }
}
