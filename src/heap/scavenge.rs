//! Emptying the nursery: whatever the roots and the log reach there moves to the old generation.
//!
//! Each type knows how to move itself, and leaves its new address behind.

use super::barrier::{ENTRY_BYTES, Places, Storage};
use super::collector::Roots;
use super::layout::CELL_UNLOGGED;
use super::pacing::Scavenge;
use super::{Heap, ObjectFlags, ObjectRef, Purpose, Traced, Tracer, Value};
use gc_arena::Gc;
use std::cell::RefCell;
use std::ptr::NonNull;

/// A list that has grown longer than this is not kept for next time.
const MAX_KEPT_CAPACITY: usize = 1 << 16;

pub(super) struct Scavenger<'a, 'gc> {
    pub(super) heap: &'a Heap<'gc>,
    /// What has moved, and may still point to something young.
    pub(super) pending: Vec<Value<'gc>>,
    pub(super) promoted_bytes: usize,
}

impl<'gc> Tracer<'gc> for Scavenger<'_, 'gc> {
    #[inline(always)]
    fn purpose(&self) -> Purpose {
        Purpose::Moving
    }

    #[inline(always)]
    fn value(&mut self, value: &mut Value<'gc>) {
        if value.is_young() {
            *value = match value.as_object() {
                Some(object) => object.moved().unwrap_or_else(|| object.promote(self)).into(),
                None => self.promote_primitive(*value),
            };
        }
    }

    #[inline(always)]
    fn old(&mut self, _: Gc<'gc, ()>) {}
}

/// Traces something that was logged. If marking has passed it, marking must hear what it now holds.
struct Rescan<'a, 'b, 'gc> {
    scavenger: &'a mut Scavenger<'b, 'gc>,
    /// The holder, if marking is under way.
    holder: Option<Gc<'gc, ()>>,
}

impl<'gc> Tracer<'gc> for Rescan<'_, '_, 'gc> {
    #[inline(always)]
    fn purpose(&self) -> Purpose {
        Purpose::Moving
    }

    #[inline(always)]
    fn value(&mut self, value: &mut Value<'gc>) {
        self.scavenger.value(value);
        if let Some(pointer) = self.holder.and_then(|_| value.as_old()) {
            self.old(pointer);
        }
    }

    #[inline(always)]
    fn old(&mut self, pointer: Gc<'gc, ()>) {
        if self.holder.is_some() {
            self.scavenger.heap.mutation.forward_barrier(self.holder, pointer);
        }
    }
}

/// Takes each item of a list in turn, leaving it empty.
pub(super) fn drain<T>(list: &RefCell<Vec<T>>, visit: impl FnMut(T)) {
    let mut items = list.take();
    items.drain(..).for_each(visit);
    items.shrink_to(MAX_KEPT_CAPACITY);
    list.replace(items);
}

impl<'b, 'gc> Scavenger<'b, 'gc> {
    /// Copies a thing to the old generation.
    ///
    /// # Safety
    /// It must not be dropped where it was.
    #[inline]
    pub(super) unsafe fn copy<T: Traced<'gc> + 'gc>(&mut self, young: NonNull<T>) -> NonNull<T> {
        // SAFETY: the room is filled at once.
        unsafe {
            let (place, bytes) = self.heap.allocate_room::<T, T>();
            place.copy_from_nonoverlapping(young, 1);
            self.promoted_bytes += bytes;
            place
        }
    }

    #[inline(never)]
    fn promote_primitive(&mut self, value: Value<'gc>) -> Value<'gc> {
        if let Some(string) = value.as_string() {
            string.promote(self).into()
        } else if let Some(cell) = value.as_cell() {
            cell.promote(self).into()
        } else if let Some(bigint) = value.as_bigint() {
            bigint.promote(self).into()
        } else {
            value.as_accessor().expect("nothing else is ever young").promote(self).into()
        }
    }

    /// Moves all that is reached from what has moved so far.
    #[inline(never)]
    fn finish_pending(&mut self) {
        while let Some(value) = self.pending.pop() {
            // SAFETY: each has just been copied, so nothing else refers to it.
            unsafe {
                if let Some(object) = value.as_object() {
                    (*object.as_ptr()).trace(self);
                } else if let Some(string) = value.as_string() {
                    (*string.as_ptr()).trace(self);
                } else if let Some(cell) = value.as_cell() {
                    (*cell.as_ptr()).trace(self);
                } else if let Some(accessor) = value.as_accessor() {
                    (*accessor.as_ptr()).trace(self);
                }
            }
        }
    }

    #[inline(always)]
    fn rescan(&mut self, address: usize, trace: impl FnOnce(&mut Rescan<'_, 'b, 'gc>)) {
        let pointer = std::ptr::with_exposed_provenance(address);
        // SAFETY: only old things are logged, and none is freed until the log is empty.
        let holder = self.heap.log.is_marking.get().then(|| unsafe { Gc::from_ptr(pointer) });
        trace(&mut Rescan { scavenger: self, holder });
        if !self.pending.is_empty() {
            self.finish_pending();
        }
    }

    fn rescan_log(&mut self) {
        let log = &self.heap.log;
        log.store_counts.iter().for_each(|count| count.set(0));
        drain(&log.objects, |object| {
            object.insert_flags(ObjectFlags::UNLOGGED);
            // SAFETY: nothing of the heap's is borrowed during a collection.
            self.rescan(object.address(), |tracer| unsafe { (*object.as_ptr()).trace(tracer) });
        });
        drain(&log.cells, |cell| {
            cell.flags.update(|flags| flags | CELL_UNLOGGED);
            self.rescan(cell.address(), |tracer| tracer.cell(&cell.value));
        });
        drain(&log.places, |Places { holder, storage, range }| {
            let (start, end) = (range.start as usize, range.end as usize);
            let cells = match (storage, holder.slot_cells()) {
                (Storage::Slots, slots) => &slots[start.min(slots.len())..end.min(slots.len())],
                (Storage::Elements, _) => holder.dense_cells_at(start..end),
            };
            self.rescan(holder.address(), |tracer| cells.iter().for_each(|cell| tracer.cell(cell)));
        });
        let mut others = log.others.borrow_mut();
        others.sort_unstable_by_key(|holder| holder.address);
        others.dedup_by_key(|holder| holder.address);
        drop(others);
        drain(&log.others, |holder| {
            // SAFETY: as in `rescan`.
            self.rescan(holder.address, |tracer| unsafe { holder.trace(tracer) });
        });
    }
}

/// The young things that own memory outside the nursery, which must be dropped if they die there.
#[derive(Default)]
pub(super) struct Owners<'gc>(RefCell<Vec<Value<'gc>>>);

impl<'gc> Owners<'gc> {
    /// An object may be added more than once.
    #[inline]
    pub(super) fn add(&self, owner: impl Into<Value<'gc>>) {
        self.0.borrow_mut().push(owner.into());
    }

    /// Drops those that have not moved, and gives the bytes that they owned.
    fn drop_dead(&self) -> usize {
        let mut bytes = 0;
        // The allocator hands out last what it is given first, so this keeps its blocks in order.
        self.0.borrow_mut().reverse();
        drain(&self.0, |owner| {
            // SAFETY: the nursery is about to be emptied, so what has not moved is dead.
            bytes += unsafe {
                if let Some(object) = owner.as_object() {
                    object.moved().map_or_else(|| ObjectRef::drop_young(object), |_| 0)
                } else if let Some(string) = owner.as_string() {
                    string.moved().map_or_else(|| drop_counting(string.as_ptr()), |_| 0)
                } else {
                    owner.as_bigint().map_or(0, |bigint| drop_counting(bigint.as_ptr()))
                }
            };
        });
        bytes
    }
}

impl Drop for Owners<'_> {
    fn drop(&mut self) {
        self.drop_dead();
    }
}

/// Drops a thing, and gives the bytes that it owned.
///
/// # Safety
/// It must never be used again.
#[inline]
pub(super) unsafe fn drop_counting<'gc, T: Traced<'gc>>(thing: *mut T) -> usize {
    // SAFETY: the caller's promise.
    unsafe {
        let bytes = (*thing).owned_bytes();
        thing.drop_in_place();
        bytes
    }
}

/// Leaves nothing young, and nothing in the log.
pub(super) fn empty_nursery<'gc>(roots: &dyn Roots<'gc>) {
    let heap = roots.heap();
    let mut scavenger = Scavenger { heap, pending: Vec::new(), promoted_bytes: 0 };
    roots.trace(&mut scavenger);
    heap.trace_roots(&mut scavenger);
    scavenger.finish_pending();
    let logged = heap.log.objects.borrow().len() * ENTRY_BYTES;
    scavenger.rescan_log();
    heap.buffers.follow_moves();
    heap.identities.follow_moves();
    heap.lookups.forget_young();
    let freed_bytes = heap.owners.drop_dead();
    let roots = roots.size() + heap.handles.height() + 4 * heap.job_values.borrow().len();
    heap.memory.finish_scavenging(Scavenge {
        promoted: scavenger.promoted_bytes,
        freed: freed_bytes,
        logged,
        roots: roots * size_of::<Value<'gc>>(),
    });
}
