//! Moving an object to the old generation, with the slots and elements that it has in the nursery.

use super::object::MAX_INLINE_SLOTS;
use super::scavenge::{Scavenger, drop_counting};
use super::{Class, ElementsHeader, ObjectData, ObjectFlags, ObjectRef, Value};
use crate::base::prefetch::{CACHE_LINE, prefetch};
use std::ptr::NonNull;

const WORD: usize = size_of::<Value<'_>>();
/// More elements than this get storage of their own, which is freed if they outgrow it.
const MAX_INLINE_ELEMENTS: usize = 16;
/// Set in the first word of a young object that has moved. The rest is its new address.
const MOVED: usize = 1;
/// What was made just before or after a survivor usually survives too, and has left the cache.
const NEIGHBOURHOOD: usize = 384;

/// Copies a few values, for which a call would take longer. Says whether any of them is young.
///
/// # Safety
/// Both must have room for `count`.
#[inline(always)]
unsafe fn copy_values<'gc>(
    from: NonNull<Value<'gc>>,
    to: NonNull<Value<'gc>>,
    count: usize,
) -> bool {
    (0..count).fold(false, |is_any_young, index| {
        // SAFETY: the caller's promise. A volatile read keeps the loop a simple one.
        unsafe {
            let value = from.add(index).read_volatile();
            to.add(index).write(value);
            // What it points to is moved soon. Anything else gives an address that is at hand.
            prefetch(if value.is_young() { value.bits() as usize } else { to.addr().get() });
            is_any_young | value.is_young()
        }
    })
}

impl<'gc> ObjectRef<'gc> {
    /// During a collection: where this young object has moved to, if it has.
    #[inline(always)]
    pub(super) fn moved(self) -> Option<Self> {
        // SAFETY: an object starts with its shape's address, unless `promote` has replaced that.
        unsafe {
            let word = self.as_ptr().cast::<usize>().read();
            (word & MOVED != 0).then(|| Self::from_address(word - MOVED))
        }
    }

    /// Moves a young object that has not moved yet.
    #[inline(never)]
    pub(super) fn promote(self, scavenger: &mut Scavenger<'_, 'gc>) -> Self {
        for distance in [NEIGHBOURHOOD, NEIGHBOURHOOD + CACHE_LINE] {
            prefetch(self.address() - distance);
            prefetch(self.address() + distance);
        }
        let capacity = usize::from(self.slot_capacity.get());
        if self.class() != Class::Ordinary
            || self.elements.get() != ElementsHeader::none()
            || self.has_flag(ObjectFlags::OWNS_SLOTS)
            || capacity > MAX_INLINE_SLOTS
        {
            return self.promote_any(scavenger);
        }
        // SAFETY: the copy has room for the slots after its header.
        unsafe {
            let copy = self.copy_header(scavenger, capacity * WORD);
            let inline = copy.0.add(1).cast();
            if copy_values(copy.slots.replace(inline), inline, copy.shape().slot_count() as usize) {
                scavenger.pending.push(copy.into());
            }
            copy
        }
    }

    /// Makes an old object with this header and `tail` more bytes, and points this one at it.
    ///
    /// # Safety
    /// The caller must move the payload, slots and elements.
    #[inline(always)]
    unsafe fn copy_header(self, scavenger: &mut Scavenger<'_, 'gc>, tail: usize) -> Self {
        // SAFETY: the header is written at once. The young one is never read as an object again.
        unsafe {
            let (place, bytes) = scavenger.heap.allocate_block(size_of::<ObjectData<'gc>>() + tail);
            place.copy_from_nonoverlapping(self.0, 1);
            let copy = Self::from_pointer(place);
            copy.insert_flags(ObjectFlags::UNLOGGED);
            self.as_ptr().cast::<usize>().write(copy.address() + MOVED);
            scavenger.promoted_bytes += bytes;
            copy
        }
    }

    #[inline(never)]
    fn promote_any(self, scavenger: &mut Scavenger<'_, 'gc>) -> Self {
        let has_young_slots = !self.has_flag(ObjectFlags::OWNS_SLOTS);
        let has_young_elements = !self.has_flag(ObjectFlags::OWNS_ELEMENTS)
            && self.elements.get() != ElementsHeader::none();
        let (slots, elements) = (self.slot_capacity(), self.element_capacity());
        let inline_slots = (has_young_slots && slots <= MAX_INLINE_SLOTS).then_some(slots);
        let inline_elements =
            (has_young_elements && elements <= MAX_INLINE_ELEMENTS).then_some(1 + elements);
        let payload_words = self.payload_size() / WORD;
        let words = payload_words + inline_slots.unwrap_or(0) + inline_elements.unwrap_or(0);

        // SAFETY: after its header the copy has room for the payload, then for whichever of the
        // slots and the elements are to be inline.
        unsafe {
            let copy = self.copy_header(scavenger, words * WORD);
            let mut next = copy.0.add(1).cast::<Value<'gc>>();
            next.cast::<u8>().copy_from_nonoverlapping(self.0.add(1).cast(), payload_words * WORD);
            (*copy.as_ptr()).finish_moving_payload();
            next = next.add(payload_words);
            if inline_slots.is_some() {
                copy_values(copy.slots.replace(next), next, copy.shape().slot_count() as usize);
                next = next.add(slots);
            } else if has_young_slots {
                scavenger.promoted_bytes += copy.own_slots(slots);
            }
            if inline_elements.is_some() {
                copy_values(copy.elements.get(), next.add(1), copy.dense_len());
                copy.place_elements(next.add(1), ElementsHeader::new(elements));
            } else if has_young_elements {
                scavenger.promoted_bytes += copy.own_elements(0, elements);
            }
            scavenger.pending.push(copy.into());
            copy
        }
    }

    /// Drops a young object, unless that has been done. Gives the bytes that it owned.
    ///
    /// # Safety
    /// It must be dead.
    pub(super) unsafe fn drop_young(self) -> usize {
        // SAFETY: the caller's promise. What is left has nothing to drop.
        unsafe {
            let bytes = drop_counting(self.as_ptr());
            (*self.as_ptr()).class = Class::Ordinary;
            self.remove_flags(ObjectFlags::all());
            bytes
        }
    }
}
