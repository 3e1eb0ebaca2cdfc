//! Memory that threads share, and the waiters that sleep on it.

use super::Block;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::Thread;

/// What is behind a SharedArrayBuffer. A clone can be sent to another thread's context to wrap.
#[derive(Clone)]
pub struct SharedMemory(Arc<Shared>);

struct Shared {
    /// As large as the memory may ever be, since it cannot move.
    block: Block,
    length: AtomicUsize,
    is_growable: bool,
    /// By byte offset, oldest first.
    waiters: Mutex<foldhash::HashMap<usize, VecDeque<Arc<Signal>>>>,
}

struct Signal {
    is_notified: AtomicBool,
    thread: Thread,
}

impl SharedMemory {
    /// Given an initial length, the memory starts with that and can grow to fill the block.
    pub fn new(block: Block, initial_length: Option<usize>) -> Self {
        let length = AtomicUsize::new(initial_length.unwrap_or(usize::MAX).min(block.size()));
        let is_growable = initial_length.is_some();
        Self(Arc::new(Shared { block, length, is_growable, waiters: Mutex::default() }))
    }

    pub fn length(&self) -> usize {
        self.0.length.load(Ordering::SeqCst)
    }

    pub fn max_length(&self) -> Option<usize> {
        self.0.is_growable.then(|| self.0.block.size())
    }

    /// False if that is past the maximum, or shorter than the memory already is.
    pub fn grow(&self, length: usize) -> bool {
        length <= self.0.block.size() && self.0.length.fetch_max(length, Ordering::SeqCst) <= length
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn block(&self) -> &Block {
        &self.0.block
    }

    fn waiters(&self) -> MutexGuard<'_, foldhash::HashMap<usize, VecDeque<Arc<Signal>>>> {
        self.0.waiters.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Joins the queue at `offset` if `should_wait`, which no notification can overtake. A
    /// notification unparks the calling thread.
    pub fn wait_if(&self, offset: usize, should_wait: impl FnOnce() -> bool) -> Option<Waiter> {
        let mut waiters = self.waiters();
        should_wait().then(|| {
            let thread = std::thread::current();
            let signal = Arc::new(Signal { is_notified: AtomicBool::new(false), thread });
            waiters.entry(offset).or_default().push_back(signal.clone());
            Waiter { memory: self.clone(), offset, signal }
        })
    }

    /// Wakes up to `count` of the waiters at `offset`, and says how many there were.
    pub fn notify(&self, offset: usize, count: usize) -> usize {
        let mut waiters = self.waiters();
        let Some(queue) = waiters.get_mut(&offset) else { return 0 };
        let count = count.min(queue.len());
        for signal in queue.drain(..count) {
            signal.is_notified.store(true, Ordering::SeqCst);
            signal.thread.unpark();
        }
        if queue.is_empty() {
            waiters.remove(&offset);
        }
        count
    }
}

/// A place in a queue of waiters, given up when this is dropped.
pub struct Waiter {
    memory: SharedMemory,
    offset: usize,
    signal: Arc<Signal>,
}

impl Waiter {
    pub fn is_notified(&self) -> bool {
        self.signal.is_notified.load(Ordering::SeqCst)
    }

    /// Leaves the queue, after which `is_notified` no longer changes.
    pub fn leave(&self) {
        let mut waiters = self.memory.waiters();
        let Some(queue) = waiters.get_mut(&self.offset).filter(|_| !self.is_notified()) else {
            return;
        };
        if let Some(place) = queue.iter().position(|signal| Arc::ptr_eq(signal, &self.signal)) {
            queue.remove(place);
        }
        if queue.is_empty() {
            waiters.remove(&self.offset);
        }
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        self.leave();
    }
}
