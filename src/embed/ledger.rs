//! Memory that the host's Rust values hold on a script's behalf, which counts toward its limit.

use super::Engine;
use crate::heap::Claim;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

thread_local! {
    /// The bytes that the running Rust function has copied out of the heap.
    static COPIED: Cell<usize> = const { Cell::new(0) };
    /// How many values wait in this thread's ledgers, which spares most calls a look at theirs.
    static UNSETTLED: Cell<usize> = const { Cell::new(0) };
}

#[inline]
pub(super) fn note_copy(bytes: usize) {
    COPIED.set(COPIED.get().saturating_add(bytes));
}

/// Runs a Rust function, whose copies are no concern of any that is running beneath it.
#[inline]
pub(super) fn counting_afresh<T>(function: impl FnOnce() -> T) -> T {
    let outer = COPIED.replace(0);
    let result = function();
    COPIED.set(outer);
    result
}

/// Counts what the running function has copied, and `bytes` more, until the claim is dropped.
pub(super) fn claim_copies(engine: &Engine, bytes: usize) -> Rc<Claim> {
    engine.heap().memory.claim(COPIED.replace(0).saturating_add(bytes))
}

/// A value whose size can change.
pub(super) trait Measured {
    /// Charges for any growth. False if the value is in use, and must be measured later.
    fn settle(&self, engine: &Engine) -> bool;
}

/// The values of one context that Rust code has borrowed since they were last measured.
#[derive(Default)]
pub(super) struct Ledger(RefCell<Vec<Weak<dyn Measured>>>);

impl Ledger {
    pub fn list(&self, value: Weak<dyn Measured>) {
        self.0.borrow_mut().push(value);
        UNSETTLED.set(UNSETTLED.get() + 1);
    }

    fn take(&self) -> Vec<Weak<dyn Measured>> {
        let values = self.0.take();
        UNSETTLED.set(UNSETTLED.get() - values.len());
        values
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        self.take();
    }
}

#[inline]
pub(super) fn settle(engine: &Engine) {
    if UNSETTLED.get() > 0 {
        settle_all(engine);
    }
}

#[cold]
fn settle_all(engine: &Engine) {
    let ledger = engine.extension::<Ledger>();
    for listed in ledger.take() {
        if listed.upgrade().is_some_and(|value| !value.settle(engine)) {
            ledger.list(listed);
        }
    }
}
