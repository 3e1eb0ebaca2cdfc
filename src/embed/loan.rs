//! Lending an engine that is at work to the Rust code that it has called.

use super::entry::Access;
use super::{Context, Engine};
use std::cell::Cell;

scoped_tls_hkt::scoped_thread_local!(
    /// The engine whose script has called the Rust code that is now running.
    static mut LENT: Engine
);

thread_local! {
    static CURRENT: Cell<Loan> = const { Cell::new(Loan::NONE) };
    static LATEST: Cell<u64> = const { Cell::new(0) };
}

/// Names one lending, so that a context that was carried out of its callback reaches no engine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Loan(u64);

impl Loan {
    const NONE: Self = Self(0);

    #[inline]
    pub fn current() -> Self {
        CURRENT.get()
    }

    /// Whether this is the innermost loan, with nothing entered since.
    #[inline]
    pub fn is_open(self) -> bool {
        self != Self::NONE && self == CURRENT.get() && LENT.is_set()
    }

    /// The loan must be [open](Self::is_open).
    #[inline]
    pub fn with<T>(self, body: impl FnOnce(&mut Engine) -> T) -> T {
        let _restore = suspend();
        LENT.with(body)
    }
}

/// Makes a loan the current one again when it is dropped, as by a panic.
pub(super) struct Restore(Loan);

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}

/// Closes the current loan while an engine runs.
#[inline]
pub(super) fn suspend() -> Restore {
    Restore(CURRENT.replace(Loan::NONE))
}

/// Gives the host's code a context for an engine that is at work.
#[inline]
pub(super) fn lend<T>(engine: &mut Engine, body: impl FnOnce(&mut Context) -> T) -> T {
    let loan = Loan(LATEST.get() + 1);
    LATEST.set(loan.0);
    let _restore = Restore(CURRENT.replace(loan));
    LENT.set(engine, || body(&mut Context(Access::Lent(loan))))
}
