//! One thread, started on first use, that waits for descriptors to become readable or writable.

use super::{Ticket, attach, begin, cancel, lock};
use crate::runtime::{Context, Local};
use mio::unix::SourceFd;
use mio::{Events, Poll, Registry, Token};
use std::collections::BTreeMap;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

pub use mio::Interest;

static REGISTRY: Mutex<Option<Arc<Registry>>> = Mutex::new(None);
static WAITING: Mutex<BTreeMap<Token, Ticket>> = Mutex::new(BTreeMap::new());
static NEXT_TOKEN: AtomicUsize = AtomicUsize::new(0);

const EVENTS_AT_ONCE: usize = 64;

/// A place in the system's set. It has a copy of the descriptor, since the set takes each number
/// only once, and a script may close the original meanwhile.
struct Registration {
    registry: Arc<Registry>,
    descriptor: OwnedFd,
    token: Token,
}

impl Drop for Registration {
    fn drop(&mut self) {
        lock(&WAITING).remove(&self.token);
        // This fails only for a file that the set refused.
        let _ = self.registry.deregister(&mut SourceFd(&self.descriptor.as_raw_fd()));
    }
}

fn registry() -> io::Result<Arc<Registry>> {
    let mut known = lock(&REGISTRY);
    if let Some(registry) = &*known {
        return Ok(registry.clone());
    }
    let poll = Poll::new()?;
    let registry = Arc::new(poll.registry().try_clone()?);
    std::thread::Builder::new().name("joke-reactor".into()).spawn(move || watch(poll))?;
    Ok(known.insert(registry).clone())
}

fn watch(mut poll: Poll) {
    let mut events = Events::with_capacity(EVENTS_AT_ONCE);
    loop {
        // Only a signal makes this fail, which leaves no events.
        let _ = poll.poll(&mut events, None);
        events.iter().for_each(|event| announce(event.token()));
    }
}

fn announce(token: Token) {
    let ticket = lock(&WAITING).remove(&token);
    ticket.into_iter().for_each(|ticket| ticket.finish(()));
}

/// Calls back, once, when a descriptor is ready. Gives the number of that operation.
pub fn when_ready(
    cx: &Context,
    descriptor: BorrowedFd<'_>,
    interest: Interest,
    callback: Local,
) -> io::Result<u64> {
    let token = Token(NEXT_TOKEN.fetch_add(1, Ordering::Relaxed));
    let (registry, descriptor) = (registry()?, descriptor.try_clone_to_owned()?);
    let ticket = begin(cx, callback, 0);
    let id = ticket.id();
    lock(&WAITING).insert(token, ticket);
    let registered = registry.register(&mut SourceFd(&descriptor.as_raw_fd()), token, interest);
    attach(cx, id, Registration { registry, descriptor, token });
    match registered {
        Ok(()) => {}
        // Linux refuses plain files, which are always ready.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => announce(token),
        Err(error) => {
            cancel(cx, id);
            return Err(error);
        }
    }
    Ok(id)
}
