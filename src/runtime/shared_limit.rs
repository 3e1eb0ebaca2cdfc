//! One memory limit for several contexts, on any threads.
//!
//! Each says now and then how much it holds, and lowers its own limit by what the others do.

use super::Context;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// What even an empty context takes, with its nursery and its stacks.
const LEAST_HELD: usize = 2 << 20;

/// Smaller changes are not worth telling the other threads of.
const STEP: usize = 1 << 20;

pub struct SharedLimit {
    bytes: usize,
    held: AtomicUsize,
}

impl SharedLimit {
    pub fn has_room_for_a_context(&self) -> bool {
        self.held.load(Ordering::Relaxed).saturating_add(LEAST_HELD) <= self.bytes
    }
}

/// A context's part in a shared limit, which may be taken before the context is made.
pub struct Share {
    whole: Arc<SharedLimit>,
    /// Its own limit, however much the others leave.
    most: usize,
    held: Cell<usize>,
}

impl Share {
    pub fn new(whole: Arc<SharedLimit>, most: usize) -> Self {
        whole.held.fetch_add(LEAST_HELD, Ordering::Relaxed);
        Self { whole, most, held: LEAST_HELD.into() }
    }

    /// Says what this context holds, and gives the most that it may.
    pub(super) fn update(&self, in_use: usize) -> usize {
        let held = (in_use / STEP * STEP).max(LEAST_HELD);
        let change = held.wrapping_sub(self.held.replace(held));
        let total = match change {
            0 => self.whole.held.load(Ordering::Relaxed),
            _ => self.whole.held.fetch_add(change, Ordering::Relaxed).wrapping_add(change),
        };
        self.whole.bytes.saturating_sub(total - held).min(self.most)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.whole.held.fetch_sub(self.held.get(), Ordering::Relaxed);
    }
}

impl Context {
    /// The limit that this context is part of. At first that is its own, which from now on is shared.
    pub fn shared_limit(&self) -> Arc<SharedLimit> {
        let share = self.limits.share.get_or_init(|| {
            let bytes = self.heap().memory.limit.get();
            Share::new(Arc::new(SharedLimit { bytes, held: 0.into() }), bytes)
        });
        share.whole.clone()
    }

    /// Puts a new context under a shared limit.
    pub fn take_share(&self, share: Share) {
        self.heap().memory.limit.set(self.limits.share.get_or_init(|| share).update(0));
    }
}
