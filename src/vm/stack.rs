//! The stack of values that frames live on.
//!
//! A frame is `[callee, this, parameters…, locals…, temporaries…]`. It starts at the caller's
//! temporary that holds the callee, so arguments are not copied.

use crate::heap::{BoundData, Tracer, Value};
use std::cell::Cell;
use std::ptr::NonNull;

/// The size of the stack, in values. Its memory is not touched until it is used.
pub(super) const CAPACITY: usize = 1 << 20;
/// The most arguments that one call can take.
pub const MAX_ARGUMENTS: usize = 250_000;
/// How far the limit is raised beyond what is needed.
const STEP: usize = 256;

/// A callee, `this` and `count` arguments on the stack.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Window {
    pub base: u32,
    pub count: u32,
}

impl Window {
    #[inline(always)]
    fn end(self) -> usize {
        self.base as usize + 2 + self.count as usize
    }
}

#[repr(C)]
pub struct Stack<'gc> {
    /// Every slot below this holds a value that is safe to trace, though perhaps a stale one.
    pub(crate) limit: Cell<*mut Value<'gc>>,
    /// The end of what is in use, whenever the VM has called out.
    pub(crate) top: Cell<*mut Value<'gc>>,
    pub(crate) base: NonNull<Value<'gc>>,
}

impl Default for Stack<'_> {
    fn default() -> Self {
        let base = NonNull::from(Box::leak(Box::<[Value<'_>]>::new_uninit_slice(CAPACITY))).cast();
        Self { limit: Cell::new(base.as_ptr()), top: Cell::new(base.as_ptr()), base }
    }
}

impl Drop for Stack<'_> {
    fn drop(&mut self) {
        let slots = NonNull::slice_from_raw_parts(
            self.base.cast::<std::mem::MaybeUninit<Value<'_>>>(),
            CAPACITY,
        );
        // SAFETY: `default` allocated exactly this.
        drop(unsafe { Box::from_raw(slots.as_ptr()) });
    }
}

impl<'gc> Stack<'gc> {
    #[inline(always)]
    pub(crate) fn slot(&self, index: usize) -> *mut Value<'gc> {
        self.base.as_ptr().wrapping_add(index)
    }

    #[inline(always)]
    pub(crate) fn index_of(&self, slot: *mut Value<'gc>) -> usize {
        (slot.addr() - self.base.addr().get()) / size_of::<Value<'gc>>()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Value<'gc> {
        assert!(self.slot(index) < self.limit.get());
        // SAFETY: every slot below the limit holds a live value.
        unsafe { *self.slot(index) }
    }

    #[inline(always)]
    pub fn set(&self, index: usize, value: Value<'gc>) {
        assert!(self.slot(index) < self.limit.get());
        // SAFETY: the limit is within the stack.
        unsafe { *self.slot(index) = value }
    }

    /// Makes the slots below `end` usable, unless the stack would overflow.
    #[inline(always)]
    pub(crate) fn make_room(&self, end: *mut Value<'gc>) -> bool {
        end <= self.limit.get() || self.raise_limit(end)
    }

    #[cold]
    fn raise_limit(&self, end: *mut Value<'gc>) -> bool {
        let (old, new) = (self.index_of(self.limit.get()), self.index_of(end) + STEP);
        if new > CAPACITY {
            return false;
        }
        // SAFETY: the slots are within the stack.
        (old..new).for_each(|index| unsafe { self.slot(index).write(Value::UNDEFINED) });
        self.limit.set(self.slot(new));
        true
    }

    /// Undoes what a deep recursion has done to the limit. No frame may be running.
    pub(super) fn lower_limit(&self) {
        self.limit.update(|limit| limit.min(self.top.get().wrapping_add(STEP)));
    }

    /// Puts a call on top of the stack, unless it would overflow.
    #[inline(always)]
    pub fn push_call(
        &self,
        callee: Value<'gc>,
        this: Value<'gc>,
        arguments: impl ExactSizeIterator<Item = Value<'gc>>,
    ) -> Option<Window> {
        let (start, count) = (self.top.get(), arguments.len());
        let end = start.wrapping_add(2 + count);
        if count > MAX_ARGUMENTS || !self.make_room(end) {
            return None;
        }
        // SAFETY: there is room up to `end`.
        unsafe {
            (*start, *start.add(1)) = (callee, this);
            (0..count).zip(arguments).for_each(|(index, value)| *start.add(2 + index) = value);
        }
        self.top.set(end);
        Some(Window { base: self.index_of(start) as u32, count: count as u32 })
    }

    /// Takes a window off the top of the stack.
    #[inline(always)]
    pub fn release(&self, window: Window) {
        self.top.set(self.slot(window.base as usize).min(self.limit.get()));
    }

    /// Turns a call of a bound function, at the top of the stack, into a call of its target.
    pub fn unbind(&self, window: Window) -> Option<Window> {
        let base = window.base as usize;
        let bound = self.get(base).as_object()?.payload::<BoundData<'gc>>()?;
        let count = Some(window.count as usize + bound.arguments.len())
            .filter(|&count| count <= MAX_ARGUMENTS)?;
        let widened = Window { base: window.base, count: count as u32 };
        if !self.make_room(self.slot(widened.end())) {
            return None;
        }
        let first = self.slot(base + 2);
        // SAFETY: there is room for the widened window.
        unsafe {
            first.copy_to(first.add(bound.arguments.len()), window.count as usize);
            first.copy_from_nonoverlapping(bound.arguments.as_ptr(), bound.arguments.len());
        }
        self.set(base, bound.target.into());
        self.set(base + 1, bound.this);
        self.top.set(self.slot(widened.end()));
        Some(widened)
    }

    /// Traces what is in use, and clears the rest: later frames will uncover those slots.
    pub(super) fn trace(&self, tracer: &mut impl Tracer<'gc>) {
        let (top, limit) = (self.index_of(self.top.get()), self.index_of(self.limit.get()));
        assert!(top <= limit);
        // SAFETY: every slot below the limit holds a live value.
        (0..top).for_each(|index| tracer.value(unsafe { &mut *self.slot(index) }));
        // SAFETY: the limit is within the stack.
        unsafe { std::slice::from_raw_parts_mut(self.slot(top), limit - top) }
            .fill(Value::UNDEFINED);
    }
}
