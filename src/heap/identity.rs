//! Numbers that tell objects apart, for tables that must outlast a collection. Addresses change.

use super::{Heap, ObjectRef};
use foldhash::HashMap;
use gc_arena::Finalization;
use std::cell::{Cell, RefCell};

/// An object's for as long as it lives, wherever it moves. Another may have it afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity(u64);

/// An old object's identity is its address, unless it was given an odd number while it was young.
#[derive(Default)]
pub(super) struct Identities {
    young: RefCell<HashMap<usize, Identity>>,
    old: RefCell<HashMap<usize, Identity>>,
    given: Cell<u64>,
}

impl Identities {
    pub(super) fn follow_moves(&self) {
        let survivors = self.young.take().into_iter().filter_map(|(address, identity)| {
            // SAFETY: the nursery has not been reused since an object was there.
            let moved = unsafe { ObjectRef::from_address(address) }.moved()?;
            Some((moved.address(), identity))
        });
        self.old.borrow_mut().extend(survivors);
    }

    pub(super) fn forget_dead(&self, finalization: &Finalization<'_>) {
        let mut old = self.old.borrow_mut();
        // SAFETY: an entry is removed here before its object is freed.
        old.retain(|&address, _| {
            !unsafe { ObjectRef::from_address(address) }.is_dead(finalization)
        });
        old.shrink_to_fit();
    }
}

impl ObjectRef<'_> {
    pub fn identity(self, heap: &Heap<'_>) -> Identity {
        self.known_identity(heap).unwrap_or_else(|| {
            let Identities { young, given, .. } = &heap.identities;
            let identity = Identity(given.replace(given.get() + 1) * 2 + 1);
            young.borrow_mut().insert(self.address(), identity);
            identity
        })
    }

    /// For searching a table: none if the object's identity cannot have been asked for.
    #[inline]
    pub fn known_identity(self, heap: &Heap<'_>) -> Option<Identity> {
        let (Identities { young, old, .. }, address) = (&heap.identities, self.address());
        match self.is_young() {
            true => young.borrow().get(&address).copied(),
            false => old.borrow().get(&address).copied().or(Some(Identity(address as u64))),
        }
    }
}
