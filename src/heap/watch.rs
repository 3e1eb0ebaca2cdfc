//! Lets compiled code take a variable, or a prototype's slot, for a constant until it changes.

use super::{Heap, ObjectRef, Validity, Value, VariableCell};
use foldhash::HashMap;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct CellFlags: u8 {
        /// Compiled code has its value.
        const WATCHED = 1;
        /// It has been seen to go from one value to another.
        const ASSIGNED = 1 << 1;
    }
}

/// The validity cells of the variables that are watched, by address. Whatever holds one of them keeps
/// its variable alive too.
#[derive(Default)]
pub(super) struct Watches(RefCell<HashMap<usize, Weak<Validity>>>);

/// What a variable holds before its first value.
#[inline(always)]
pub(super) fn is_unset(value: Value<'_>) -> bool {
    value.is_hole() || value.is_undefined()
}

impl<'gc> VariableCell<'gc> {
    /// A cell that falls when this variable changes, if it has only ever had one value.
    pub fn watch(self, heap: &Heap<'gc>) -> Option<Rc<Validity>> {
        if self.is_young()
            || is_unset(self.get())
            || self.flags.get() & CellFlags::ASSIGNED.bits() != 0
        {
            return None;
        }
        let mut watches = heap.watches.0.borrow_mut();
        if watches.len() == watches.capacity() {
            watches.retain(|_, validity| validity.strong_count() > 0);
            // Leaves room for as many again, so that pruning stays amortised.
            let survivors = watches.len();
            watches.reserve(survivors);
        }
        let known = watches.get(&self.lasting_address()).and_then(Weak::upgrade);
        let validity = known.unwrap_or_else(Validity::new);
        watches.insert(self.lasting_address(), Rc::downgrade(&validity));
        self.flags.update(|flags| flags | CellFlags::WATCHED.bits());
        Some(validity)
    }

    /// Notes that the variable's value is being replaced, or will be.
    #[cold]
    #[inline(never)]
    pub extern "C" fn note_assignment(self, heap: &Heap<'gc>) {
        let flags = self.flags.get();
        self.flags.set(flags & !CellFlags::WATCHED.bits() | CellFlags::ASSIGNED.bits());
        if flags & CellFlags::WATCHED.bits() != 0 {
            let validity = heap.watches.0.borrow_mut().remove(&self.lasting_address());
            validity.as_ref().and_then(Weak::upgrade).into_iter().for_each(Validity::invalidate);
        }
    }
}

/// A prototype's slots share these bits in rotation.
fn slot_bit(slot: u32) -> u64 {
    1 << (slot % u64::BITS)
}

impl<'gc> ObjectRef<'gc> {
    /// A cell that falls when this slot changes, if the object is a prototype and the slot has been left alone.
    pub fn watch_slot(self, heap: &Heap<'gc>, slot: u32) -> Option<Rc<Validity>> {
        let family = self
            .shape()
            .family
            .get()
            .filter(|family| family.assigned_slots.get() & slot_bit(slot) == 0)?;
        family.watched_slots.update(|slots| slots | slot_bit(slot));
        Some(self.heirs_validity(heap))
    }

    /// Notes that a slot is being assigned, if that matters to compiled code.
    #[inline(never)]
    pub(super) fn note_slot_assignment(self, heap: &Heap<'gc>, slot: u32) {
        if self
            .shape()
            .family
            .get()
            .is_some_and(|family| family.watched_slots.get() & slot_bit(slot) != 0)
        {
            self.shape().give_up_watching(heap, slot);
        }
    }
}

impl<'gc> super::Shape<'gc> {
    /// Notes that a slot of this shape will be assigned with no further notice, as a cache does it.
    pub fn give_up_watching(self, heap: &Heap<'gc>, slot: u32) {
        let Some(family) = self.family.get() else { return };
        family.assigned_slots.update(|slots| slots | slot_bit(slot));
        if family.watched_slots.get() & slot_bit(slot) != 0 {
            family.watched_slots.set(0);
            family.invalidate(heap);
        }
    }
}
