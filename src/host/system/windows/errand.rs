//! A call that blocks, made on a thread of its own, since it may never return.

use crate::host::reactor::{Ticket, lock};
use std::io;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

const STACK_SIZE: usize = 128 << 10;

pub fn in_background(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let thread = std::thread::Builder::new().name("joke-pipe".into()).stack_size(STACK_SIZE);
    thread.spawn(work).map(drop)
}

struct Progress<T> {
    outcome: Option<io::Result<T>>,
    waiter: Option<Ticket>,
}

pub struct Errand<T>(Arc<(Mutex<Progress<T>>, Condvar)>);

impl<T: Send + 'static> Errand<T> {
    pub fn start(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> io::Result<Self> {
        let own = Arc::new((Mutex::new(Progress { outcome: None, waiter: None }), Condvar::new()));
        let shared = own.clone();
        in_background(move || {
            let outcome = work();
            let mut progress = lock(&shared.0);
            progress.outcome = Some(outcome);
            progress.waiter.take().into_iter().for_each(|ticket| ticket.finish(()));
            shared.1.notify_one();
        })?;
        Ok(Self(own))
    }

    /// Finishes an operation once there is an outcome, in place of any that was waiting before.
    pub fn tell(&self, ticket: Ticket) {
        let mut progress = lock(&self.0.0);
        match progress.outcome {
            Some(_) => ticket.finish(()),
            None => progress.waiter = Some(ticket),
        }
    }

    /// Takes the outcome, if it comes soon enough.
    pub fn take(&self, patience: Duration) -> Option<io::Result<T>> {
        let waited =
            self.0.1.wait_timeout_while(lock(&self.0.0), patience, |it| it.outcome.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.outcome.take()
    }
}
