//! Generators and async functions, with their suspended frames.

use super::{Class, Field, Heap, ObjectRef, Payload, Traced, Tracer, Value};
use crate::base::prefetch::{CACHE_LINE, prefetch};
use std::cell::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum CoroutineState {
    /// A generator that has not been resumed yet.
    Fresh,
    Yielded,
    /// Suspended in a `yield*`, so that what it gave is already a result object.
    Delegating,
    Awaiting,
    Running,
    Finished,
}

/// A generator, or the hidden object behind a call of an async function.
pub struct Coroutine<'gc> {
    pub state: Cell<CoroutineState>,
    pub is_async: bool,
    /// The operation at which the frame was suspended, which its callee keeps alive.
    pub(crate) resume_at: Cell<*const ()>,
    /// An array that holds the suspended frame, callee first, once there has been one.
    pub(super) frame: Field<'gc>,
    /// The runtime's own: an async function's promise, or an async generator's queue.
    pub companion: Field<'gc>,
}

impl<'gc> Coroutine<'gc> {
    /// Ends the coroutine without running any more of it.
    pub fn finish(&self) {
        self.state.set(CoroutineState::Finished);
        self.frame.take();
    }

    /// A slot of the suspended frame, if there is one.
    #[inline]
    pub(crate) fn slot(&self, slot: u32) -> Option<Value<'gc>> {
        self.frame.get().as_object()?.dense_cells().get(slot as usize).map(Cell::get)
    }

    /// Copies the suspended frame out. It stays, so that what never changes need not be saved again.
    ///
    /// # Safety
    /// There must be room for it at `slots`.
    #[inline]
    pub(crate) unsafe fn restore_frame(&self, slots: *mut Value<'gc>) {
        if let Some(saved) = self.frame.get().as_object() {
            for (slot, cell) in saved.dense_cells().iter().enumerate() {
                // SAFETY: the caller's promise. A volatile write keeps this short loop from becoming a call.
                unsafe { slots.add(slot).write_volatile(cell.get()) };
            }
        }
    }
}

// SAFETY: the frame and the companion are the only pointers into the heap.
unsafe impl<'gc> Traced<'gc> for Coroutine<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.frame.trace(tracer);
        self.companion.trace(tracer);
    }
}

// SAFETY: the table gives it for this class.
unsafe impl<'gc> Payload<'gc> for Coroutine<'gc> {
    #[inline(always)]
    fn belongs_to(class: Class) -> bool {
        class == Class::Coroutine
    }
}

impl<'gc> ObjectRef<'gc> {
    /// The state of an object that is known to be a coroutine.
    #[inline]
    pub fn coroutine(self) -> &'gc Coroutine<'gc> {
        self.payload().expect("the object was checked to be a coroutine")
    }

    #[inline]
    pub fn set_companion(self, heap: &Heap<'gc>, companion: Value<'gc>) {
        self.coroutine().companion.set(heap, self, companion);
    }

    /// Starts loading the suspended frame, if this is a coroutine. Its slots follow its header.
    #[inline]
    pub fn prefetch_frame(self) {
        let frame = self.payload::<Coroutine<'gc>>().and_then(|it| it.frame.get().as_object());
        let Some(frame) = frame else { return };
        (0..3).for_each(|line| prefetch(frame.address() + line * CACHE_LINE));
    }

    /// Copies a frame into this coroutine.
    #[inline(always)]
    pub(crate) fn save_frame(self, heap: &Heap<'gc>, slots: &[Value<'gc>]) {
        let frame = &self.coroutine().frame;
        let saved = frame.get().as_object().unwrap_or_else(|| {
            // The frame may be a little deeper where it next suspends.
            let saved = heap.new_array(heap.realm().array_shape(heap), slots.len() + 2);
            frame.set(heap, self, saved.into());
            saved
        });
        saved.fill_dense(heap, slots);
    }
}

impl<'gc> Heap<'gc> {
    /// A coroutine for a frame that is running now.
    pub fn new_coroutine(
        &self,
        prototype: Option<ObjectRef<'gc>>,
        is_async: bool,
    ) -> ObjectRef<'gc> {
        let coroutine = Coroutine {
            state: Cell::new(CoroutineState::Running),
            is_async,
            resume_at: Cell::new(std::ptr::null()),
            frame: Field::new(Value::UNDEFINED),
            companion: Field::new(Value::UNDEFINED),
        };
        self.new_object_with(prototype, Class::Coroutine, coroutine)
    }
}
