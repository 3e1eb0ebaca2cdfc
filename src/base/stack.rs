//! The guard that turns deep recursion into an error before the native stack runs out.

use std::cell::Cell;

#[cfg(not(target_family = "wasm"))]
use stacker as system;
pub use system::{grow, maybe_grow};

/// Room kept below the limit for the frames between two checks, and for reporting the error.
const RESERVE: usize = if cfg!(debug_assertions) { 256 << 10 } else { 96 << 10 };
/// Assumed to be left where the platform cannot tell.
const ASSUMED_REMAINING: usize = 512 << 10;

/// The lowest address that recursion on the current stack may reach.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct StackLimit(usize);

impl StackLimit {
    /// The limit for the stack that the caller is running on.
    #[inline]
    pub fn current() -> Self {
        let remaining = remaining().unwrap_or(ASSUMED_REMAINING);
        Self(position().saturating_sub(remaining) + RESERVE)
    }

    /// The limit for running scripts. In WebAssembly their calls take about four times as much of
    /// the stack that cannot be measured as of the one that can, which is more than parsing does.
    #[inline]
    pub fn for_scripts() -> Self {
        let limit = Self::current();
        if cfg!(target_family = "wasm") { limit.sparing(64 << 10) } else { limit }
    }

    /// For until the real limit is known.
    pub const fn unreachable() -> Self {
        Self(0)
    }

    /// This limit, or the one `bytes` below the caller if that comes sooner.
    pub fn at_most(self, bytes: usize) -> Self {
        Self(self.0.max(position().saturating_sub(bytes)))
    }

    /// A limit that is reached while `bytes` are still left of this one.
    pub fn sparing(self, bytes: usize) -> Self {
        Self(self.0.saturating_add(bytes))
    }

    #[inline]
    pub fn is_reached(self) -> bool {
        position() < self.0
    }
}

thread_local! {
    /// The lowest and highest addresses that the host has said are this thread's stack.
    static DECLARED: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

/// Says how much stack lies below the caller, so that the system need not be asked.
pub fn declare_remaining(bytes: usize) {
    // The frames just above count too. Were that memory another stack's, it would be its reserve.
    DECLARED.set((position().saturating_sub(bytes), position().saturating_add(RESERVE / 2)));
}

/// The bytes left on the stack that the caller is running on, if that can be told.
#[inline]
pub fn remaining() -> Option<usize> {
    let ((lowest, highest), here) = (DECLARED.get(), position());
    if (lowest..highest).contains(&here) { Some(here - lowest) } else { system::remaining_stack() }
}

/// An address in the caller's frame.
#[inline(always)]
pub fn position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(&marker).addr()
}

/// WebAssembly has two stacks. Rust's starts at the bottom of memory and grows down to address zero.
/// The engine that runs the module has the other, which can be neither measured nor replaced, so
/// only as much of the first is used as suits the 500 KiB that Chromium gives a worker.
#[cfg(target_family = "wasm")]
mod system {
    use std::cell::Cell;

    const USABLE: usize = super::RESERVE + (160 << 10);

    thread_local! {
        static HIGHEST: Cell<usize> = const { Cell::new(0) };
    }

    pub fn remaining_stack() -> Option<usize> {
        let here = super::position();
        HIGHEST.set(HIGHEST.get().max(here));
        Some(here.saturating_sub(HIGHEST.get().saturating_sub(USABLE)))
    }

    pub fn grow<T>(_bytes: usize, body: impl FnOnce() -> T) -> T {
        body()
    }

    pub fn maybe_grow<T>(_reserve: usize, _bytes: usize, body: impl FnOnce() -> T) -> T {
        body()
    }
}
