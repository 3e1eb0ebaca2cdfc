//! The old generation's things, as gc-arena holds, marks and drops them.

use super::{Heap, ObjectData, ObjectRef, Purpose, Traced, Tracer, Value};
use gc_arena::collect::Trace;
use gc_arena::{Collect, Gc};
use std::cell::{Cell, RefCell, UnsafeCell};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::NonNull;

/// gc-arena's header before each thing.
pub(super) const HEADER_BYTES: usize = 16;
/// The most that [`Heap::allocate_block`] gives.
pub(super) const MAX_BLOCK_BYTES: usize = 2032;

// gc-arena gives tracing no other way to report. Each slice of marking empties these again.
thread_local! {
    static MARKED_BYTES: Cell<usize> = const { Cell::new(0) };
    static BUDGET: Cell<usize> = const { Cell::new(0) };
    static IS_LISTING: Cell<bool> = const { Cell::new(false) };
    static BACKLOG: RefCell<Backlog> = RefCell::default();
}

/// Dense elements are marked this many at a time, if there are more.
pub(super) const PIECE: usize = 256;

/// What gc-arena takes to be marked, but is yet to be traced.
///
/// gc-arena can bound a slice of marking itself, but its sums for that take longer than the marking
/// does. So it is always told to finish, and whatever it offers once the budget is spent waits here.
#[derive(Default)]
pub(super) struct Backlog {
    things: Vec<usize>,
    /// Objects, each with some of its elements, counted from the start of their storage.
    elements: Vec<(usize, Range<usize>)>,
    /// Under `Stress::Slices`: all that this cycle has traced.
    pub(super) traced: Vec<Holder>,
}

impl Backlog {
    /// Runs some marking, which traces at most `budget` things. Gives the bytes of those.
    pub(super) fn mark(
        &mut self,
        budget: &mut usize,
        is_listing: bool,
        mark: impl FnOnce(),
    ) -> usize {
        BUDGET.set(*budget);
        IS_LISTING.set(is_listing);
        BACKLOG.with_borrow_mut(|shared| std::mem::swap(shared, self));
        mark();
        BACKLOG.with_borrow_mut(|shared| std::mem::swap(shared, self));
        *budget = BUDGET.get();
        MARKED_BYTES.take()
    }

    /// Hands a little back to gc-arena, and says whether there was any.
    pub(super) fn resume(&mut self, heap: &Heap<'_>, budget: &mut usize) -> bool {
        if !self.things.is_empty() {
            for address in self.things.drain(self.things.len().saturating_sub(PIECE / 4)..) {
                // SAFETY: gc-arena has reached it in this cycle.
                let thing = unsafe { Gc::from_ptr(std::ptr::with_exposed_provenance(address)) };
                heap.mutation.backward_barrier(thing, None);
            }
        } else if let Some((address, Range { start, end })) = self.elements.pop() {
            // SAFETY: as above. Whatever has changed in it since then has been through the barrier.
            let object = unsafe { ObjectRef::from_address(address) };
            let middle = end.min(start + PIECE);
            object.dense_cells_at(start..middle).iter().for_each(|cell| heap.keep(cell.get()));
            self.elements.extend((middle < end).then_some((address, middle..end)));
            *budget = budget.saturating_sub(PIECE / 16);
        } else {
            return false;
        }
        true
    }
}

/// Leaves an object's dense elements to be marked in pieces.
#[cold]
pub(super) fn defer_elements(object: &ObjectData<'_>) {
    let (address, head) = (std::ptr::from_ref(object).addr(), object.element_head());
    BACKLOG.with_borrow_mut(|it| it.elements.push((address, head..head + object.dense_len())));
}

/// An old thing of any type.
#[derive(Clone, Copy)]
pub(super) struct Holder {
    pub(super) address: usize,
    trace: unsafe fn(usize, *mut ()),
}

impl Holder {
    pub(super) fn new<'gc, T: Traced<'gc>>(thing: *const T) -> Self {
        let trace = |address, tracer: *mut ()| {
            let thing = std::ptr::with_exposed_provenance_mut::<T>(address);
            // SAFETY: only `trace` calls this, with the thing's address and such a tracer.
            unsafe { (*thing).trace(&mut *tracer.cast::<&mut dyn Tracer<'gc>>()) }
        };
        Self { address: thing.expose_provenance(), trace }
    }

    /// # Safety
    /// The thing must not have been freed, and its heap must be collecting.
    pub(super) unsafe fn trace(self, mut tracer: &mut dyn Tracer<'_>) {
        // SAFETY: the caller's promise. Nothing of the heap's is borrowed during a collection.
        unsafe { (self.trace)(self.address, (&raw mut tracer).cast()) }
    }
}

struct Marker<'a, C>(&'a mut C);

impl<'gc, C: Trace<'gc>> Tracer<'gc> for Marker<'_, C> {
    #[inline(always)]
    fn purpose(&self) -> Purpose {
        Purpose::Marking
    }

    #[inline(always)]
    fn value(&mut self, value: &mut Value<'gc>) {
        if let Some(pointer) = value.as_old() {
            self.0.trace_gc(pointer);
        }
    }

    #[inline(always)]
    fn old(&mut self, pointer: Gc<'gc, ()>) {
        self.0.trace_gc(pointer);
    }
}

pub(super) fn marker<'gc>(context: &mut impl Trace<'gc>) -> impl Tracer<'gc> {
    Marker(context)
}

/// Room that starts with a `T`, which knows what follows it. Its alignment makes its address old.
#[repr(C, align(16))]
struct Block<T, Room>(UnsafeCell<MaybeUninit<Room>>, PhantomData<T>);

// SAFETY: `Traced` makes the same promises.
unsafe impl<'gc, T: Traced<'gc>, Room> Collect<'gc> for Block<T, Room> {
    #[inline]
    fn trace<C: Trace<'gc>>(&self, context: &mut C) {
        // SAFETY: a block is filled as it is allocated, and is not borrowed during a collection.
        mark(unsafe { &mut *self.0.get().cast::<T>() }, context, size_of::<Self>());
    }
}

#[inline(never)]
fn mark<'gc, T: Traced<'gc>>(thing: &mut T, context: &mut impl Trace<'gc>, size: usize) {
    let Some(budget) = BUDGET.get().checked_sub(1) else {
        std::hint::cold_path();
        return BACKLOG.with_borrow_mut(|it| it.things.push(std::ptr::from_ref(thing).addr()));
    };
    BUDGET.set(budget);
    MARKED_BYTES.set(MARKED_BYTES.get() + HEADER_BYTES + size + thing.owned_bytes());
    if IS_LISTING.get() {
        std::hint::cold_path();
        BACKLOG.with_borrow_mut(|it| it.traced.push(Holder::new(thing)));
    }
    thing.trace(&mut Marker(context));
}

impl<T, Room> Drop for Block<T, Room> {
    #[inline]
    fn drop(&mut self) {
        super::lookahead::note_drop(self.0.get().addr());
        // SAFETY: a block is filled as it is allocated.
        unsafe { self.0.get().cast::<T>().drop_in_place() }
    }
}

impl<'gc> Heap<'gc> {
    /// Room for a `T` that is the size of `Room`, and how many bytes that takes in all.
    ///
    /// # Safety
    /// A `T` must be written there straight away.
    #[inline(always)]
    pub(super) unsafe fn allocate_room<T: Traced<'gc> + 'gc, Room: 'gc>(
        &self,
    ) -> (NonNull<T>, usize) {
        let block = Block::<T, Room>(UnsafeCell::new(MaybeUninit::uninit()), PhantomData);
        let block = Gc::as_ptr(Gc::new(self.mutation, block));
        self.lookahead.note_birth(block.expose_provenance(), size_of::<Room>());
        // SAFETY: gc-arena's pointers are not null.
        let start = unsafe { NonNull::new_unchecked(block.cast_mut().cast()) };
        (start, HEADER_BYTES + size_of::<Block<T, Room>>())
    }

    /// Room for a `T` and what follows it, `size` bytes together, and how many that takes in all.
    ///
    /// # Safety
    /// A `T` must be written there straight away.
    #[inline(always)]
    pub(super) unsafe fn allocate_block<T: Traced<'gc> + 'gc>(
        &self,
        size: usize,
    ) -> (NonNull<T>, usize) {
        macro_rules! smallest_of {
            ($($room:literal)*) => {
                match size {
                    // SAFETY: the caller's promise.
                    $(..=$room => unsafe { self.allocate_room::<T, [u8; $room]>() },)*
                    // SAFETY: the caller's promise.
                    ..=MAX_BLOCK_BYTES => unsafe { self.allocate_room::<T, [u8; MAX_BLOCK_BYTES]>() },
                    _ => unreachable!("what is larger is stored apart"),
                }
            };
        }
        // With the header, these are the sizes that allocators round up to.
        smallest_of!(32 48 64 80 96 112 144 176 208 240 304 368 496 752 1008)
    }

    /// Moves a value to the old generation. The caller charges for whatever the value owns.
    ///
    /// Until the next collection it may gain pointers freely, and whatever gains a pointer to it
    /// needs no barrier.
    #[inline]
    pub fn allocate<T: Traced<'gc> + 'gc>(&self, value: T) -> Gc<'gc, T> {
        // SAFETY: the value is written at once, and the block is gc-arena's.
        let pointer = unsafe {
            let (place, bytes) = self.allocate_room::<T, T>();
            place.write(value);
            self.memory.charge(bytes);
            Gc::from_ptr(place.as_ptr())
        };
        self.note_change(pointer);
        self.keep(pointer);
        pointer
    }
}
