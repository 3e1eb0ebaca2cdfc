//! The write barrier: a log of the old things that have gained pointers since the last collection.
//!
//! One log serves both generations. Emptying the nursery takes what is logged as roots, and while
//! the old generation is being marked it also hands gc-arena each pointer that it finds there.

use super::old::Holder;
use super::{Heap, ObjectFlags, ObjectRef, Purpose, Traced, Tracer, Value, VariableCell};
use gc_arena::Gc;
use std::cell::{Cell, RefCell};
use std::ops::Range;

/// An object with more slots or elements than this logs the places that change, not itself.
const MAX_RESCANNED: usize = 64;
/// One with this many does so however many stores it takes, or it would make a pause long.
const MAX_EVER_RESCANNED: usize = u16::MAX as usize;
/// What an entry counts as toward the next collection, which bounds the time to go through the log.
pub(super) const ENTRY_BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    Slots,
    /// Counted from the start of their storage, so that taking from the front changes nothing.
    Elements,
}

/// Part of a large object. The object may have fewer places by the time that this is read.
pub(super) struct Places<'gc> {
    pub(super) holder: ObjectRef<'gc>,
    pub(super) storage: Storage,
    pub(super) range: Range<u32>,
}

#[derive(Default)]
pub(super) struct Log<'gc> {
    pub(super) objects: RefCell<Vec<ObjectRef<'gc>>>,
    pub(super) cells: RefCell<Vec<VariableCell<'gc>>>,
    pub(super) places: RefCell<Vec<Places<'gc>>>,
    /// These have no flag, so one may be here many times.
    pub(super) others: RefCell<Vec<Holder>>,
    /// Stores into large objects, counted by a hash of their addresses.
    pub(super) store_counts: [Cell<u32>; 16],
    pub(super) is_marking: Cell<bool>,
}

/// A value inside an object, which only that object's methods can set, since that takes the barrier.
#[repr(transparent)]
pub struct Field<'gc>(Cell<Value<'gc>>);

impl<'gc> Field<'gc> {
    pub(super) fn new(value: Value<'gc>) -> Self {
        Self(Cell::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> Value<'gc> {
        self.0.get()
    }

    /// Leaves `undefined` in its place.
    #[inline(always)]
    pub fn take(&self) -> Value<'gc> {
        self.0.replace(Value::UNDEFINED)
    }

    /// `holder` must be the object whose payload this is in.
    #[inline(always)]
    pub(super) fn set(&self, heap: &Heap<'gc>, holder: ObjectRef<'gc>, value: Value<'gc>) {
        self.0.set(value);
        if value.is_pointer() {
            holder.note_change(heap);
        }
    }
}

// SAFETY: the value is visited in place.
unsafe impl<'gc> Traced<'gc> for Field<'gc> {
    #[inline(always)]
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.0.trace(tracer);
    }
}

impl<'gc> ObjectRef<'gc> {
    /// Writes one of this object's slots or elements.
    ///
    /// # Safety
    /// `place` must be within the capacity of one or the other.
    #[inline(always)]
    pub unsafe fn store(self, heap: &Heap<'gc>, place: *mut Value<'gc>, value: Value<'gc>) {
        // SAFETY: the caller's promise.
        unsafe {
            place.write(value);
            if self.has_flag(ObjectFlags::UNLOGGED) && value.is_pointer() {
                heap.log_store(self, place);
            }
        }
    }

    /// The barrier for a change to any part of this object.
    #[inline(always)]
    pub fn note_change(self, heap: &Heap<'gc>) {
        if self.has_flag(ObjectFlags::UNLOGGED) {
            heap.log_object(self);
        }
    }

    /// The barrier for a change to many dense elements.
    #[inline]
    pub(super) fn note_elements(self, heap: &Heap<'gc>, changed: Range<usize>) {
        if !self.has_flag(ObjectFlags::UNLOGGED) || changed.is_empty() {
        } else if !self.is_large() || changed.len() > self.dense_len() / 4 {
            heap.log_object(self);
        } else {
            let head = self.element_head();
            heap.log_places(self, Storage::Elements, head + changed.start..head + changed.end);
        }
    }

    #[inline]
    fn is_large(self) -> bool {
        self.dense_len() > MAX_RESCANNED || self.has_room_for(MAX_RESCANNED as u32)
    }
}

impl<'gc> Heap<'gc> {
    /// The barrier for an old thing that is not an object or a cell, such as lowered code, which
    /// has gained a pointer or will before the next collection.
    #[inline]
    pub fn note_change<T: Traced<'gc>>(&self, holder: Gc<'gc, T>) {
        let (holder, mut others) = (Holder::new(Gc::as_ptr(holder)), self.log.others.borrow_mut());
        if others.last().is_none_or(|last| last.address != holder.address) {
            others.push(holder);
            self.memory.hasten_collection(ENTRY_BYTES);
        }
    }

    /// The barrier for any old thing that has gained these pointers, which must all be old.
    #[inline]
    pub fn keep(&self, mut gained: impl Traced<'gc>) {
        if self.log.is_marking.get() {
            std::hint::cold_path();
            gained.trace(&mut Shader(self));
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn log_object(&self, object: ObjectRef<'gc>) {
        object.remove_flags(ObjectFlags::UNLOGGED);
        self.log.objects.borrow_mut().push(object);
        self.memory.hasten_collection(ENTRY_BYTES);
    }

    #[cold]
    #[inline(never)]
    pub(super) extern "C" fn log_cell(&self, cell: VariableCell<'gc>) {
        cell.flags.update(|flags| flags & !super::layout::CELL_UNLOGGED);
        self.log.cells.borrow_mut().push(cell);
        self.memory.hasten_collection(ENTRY_BYTES);
    }

    /// # Safety
    /// `place` must be a slot or an element of `holder` that has just been written.
    #[cold]
    #[inline(never)]
    pub(super) unsafe extern "C" fn log_store(
        &self,
        holder: ObjectRef<'gc>,
        place: *const Value<'gc>,
    ) {
        let counts = &self.log.store_counts;
        let count = &counts[(holder.address() >> 4 ^ holder.address() >> 8) % counts.len()];
        let size = holder.dense_len() + usize::from(holder.slot_capacity.get());
        // After enough stores it is cheaper to look at all of it than to hear of any more.
        if !holder.is_large() || (size < MAX_EVER_RESCANNED && count.get() as usize > size / 16) {
            count.update(|count| count.saturating_sub(size as u32 / 16));
            return self.log_object(holder);
        }
        count.update(|count| count.saturating_add(1));
        // SAFETY: the caller's promise.
        let value = unsafe { place.read() };
        if !value.is_young() {
            return self.keep(value);
        }
        let index_from = |first: *mut Value<'gc>| {
            place.addr().wrapping_sub(first.addr()) / size_of::<Value<'gc>>()
        };
        let (storage, position) = match index_from(holder.elements.get().as_ptr()) {
            index if index < holder.element_capacity() => {
                (Storage::Elements, holder.element_head() + index)
            }
            _ => (Storage::Slots, index_from(holder.slot_address(0))),
        };
        self.log_places(holder, storage, position..position + 1);
    }

    #[inline]
    fn log_places(&self, holder: ObjectRef<'gc>, storage: Storage, range: Range<usize>) {
        let range = range.start as u32..range.end as u32;
        let mut places = self.log.places.borrow_mut();
        // A loop usually fills a few arrays in step, each in order.
        let adjoining = places.iter_mut().rev().take(4).find(|earlier| {
            (earlier.holder == holder && earlier.storage == storage)
                && (range.start <= earlier.range.end && earlier.range.start <= range.end)
        });
        match adjoining {
            Some(Places { range: earlier, .. }) => {
                *earlier = earlier.start.min(range.start)..earlier.end.max(range.end);
            }
            None => {
                self.memory.hasten_collection(ENTRY_BYTES + range.len());
                places.push(Places { holder, storage, range });
            }
        }
    }
}

/// Has the marking that is under way reach whatever it visits.
struct Shader<'a, 'gc>(&'a Heap<'gc>);

impl<'gc> Tracer<'gc> for Shader<'_, 'gc> {
    fn purpose(&self) -> Purpose {
        Purpose::Marking
    }

    fn value(&mut self, value: &mut Value<'gc>) {
        if let Some(pointer) = value.as_old() {
            self.old(pointer);
        }
    }

    fn old(&mut self, pointer: Gc<'gc, ()>) {
        self.0.mutation.forward_barrier(None, pointer);
    }
}
