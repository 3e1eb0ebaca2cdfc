//! The old generation's things, as gc-arena holds, marks and drops them.

use super::{Heap, Purpose, Traced, Tracer, Value};
use gc_arena::collect::Trace;
use gc_arena::{Collect, Gc};
use std::cell::{Cell, RefCell, UnsafeCell};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

/// gc-arena's header before each thing.
const HEADER_BYTES: usize = 16;
/// The most that [`Heap::allocate_block`] gives.
pub(super) const MAX_BLOCK_BYTES: usize = 2032;

// gc-arena gives tracing no other way to report. Each slice of marking empties these again.
thread_local! {
    static MARKED_BYTES: Cell<usize> = const { Cell::new(0) };
    static IS_LISTING: Cell<bool> = const { Cell::new(false) };
    static LISTED: RefCell<Vec<Holder>> = const { RefCell::new(Vec::new()) };
}

/// Runs some marking. Gives the bytes that it reached, and adds each thing to `list` if there is one.
pub(super) fn observe_marking(list: Option<&mut Vec<Holder>>, mark: impl FnOnce()) -> usize {
    IS_LISTING.set(list.is_some());
    mark();
    if let Some(list) = list {
        list.append(&mut LISTED.take());
    }
    MARKED_BYTES.take()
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
    MARKED_BYTES.set(MARKED_BYTES.get() + HEADER_BYTES + size + thing.owned_bytes());
    if IS_LISTING.get() {
        std::hint::cold_path();
        LISTED.with_borrow_mut(|listed| listed.push(Holder::new(thing)));
    }
    thing.trace(&mut Marker(context));
}

impl<T, Room> Drop for Block<T, Room> {
    #[inline]
    fn drop(&mut self) {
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
        block.expose_provenance();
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
