//! How a collection finds the pointers in a thing, and updates those to what has moved.

use super::Value;
use gc_arena::Gc;
use std::cell::{Cell, RefCell};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Emptying the nursery. Whatever has not changed since that was last done may be left out,
    /// and a weak pointer counts as any other.
    Moving,
    /// Finding what is live in the old generation. Nothing is young.
    Marking,
    /// For testing: checking that marking has missed nothing.
    Checking,
}

pub trait Tracer<'gc> {
    fn purpose(&self) -> Purpose;

    /// Visits a value, and changes it if what it points to has moved.
    fn value(&mut self, value: &mut Value<'gc>);

    /// Visits something that is old.
    fn old(&mut self, pointer: Gc<'gc, ()>);

    /// Visits what a shared cell holds.
    #[inline(always)]
    fn cell<T: Traced<'gc> + Copy>(&mut self, cell: &Cell<T>)
    where
        Self: Sized,
    {
        let mut held = cell.get();
        held.trace(self);
        cell.set(held);
    }
}

impl<'gc> Tracer<'gc> for &mut dyn Tracer<'gc> {
    fn purpose(&self) -> Purpose {
        (**self).purpose()
    }

    #[inline]
    fn value(&mut self, value: &mut Value<'gc>) {
        if value.is_pointer() {
            (**self).value(value);
        }
    }

    fn old(&mut self, pointer: Gc<'gc, ()>) {
        (**self).old(pointer);
    }
}

/// A type that holds pointers into the heap, or lives there.
///
/// # Safety
/// `trace` must visit every pointer that will be read again, unless the heap's `forget_dead` clears
/// it, and must visit in place each one that may be young. `Drop` must not follow any of them.
pub unsafe trait Traced<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>);

    /// Memory that this owns beyond its own size.
    #[inline(always)]
    fn owned_bytes(&self) -> usize {
        0
    }
}

// SAFETY: it is visited in place.
unsafe impl<'gc> Traced<'gc> for Value<'gc> {
    #[inline(always)]
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        tracer.value(self);
    }
}

// SAFETY: what gc-arena holds is old.
unsafe impl<'gc, T> Traced<'gc> for Gc<'gc, T> {
    #[inline(always)]
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        tracer.old(Gc::erase(*self));
    }
}

// SAFETY: there are no pointers.
unsafe impl<'gc> Traced<'gc> for () {
    fn trace(&mut self, _: &mut impl Tracer<'gc>) {}
}

// SAFETY: both parts are traced.
unsafe impl<'gc, A: Traced<'gc>, B: Traced<'gc>> Traced<'gc> for (A, B) {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.0.trace(tracer);
        self.1.trace(tracer);
    }
}

macro_rules! containers {
    ($($container:ty => |$this:ident| $contents:expr;)*) => {$(
        // SAFETY: all of the contents are traced in place.
        unsafe impl<'gc, T: Traced<'gc>> Traced<'gc> for $container {
            #[inline(always)]
            fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
                let $this = self;
                $contents.into_iter().for_each(|item: &mut T| item.trace(tracer));
            }
        }
    )*};
}

containers! {
    [T] => |slice| slice;
    Vec<T> => |vector| vector;
    Option<T> => |option| option;
    Cell<T> => |cell| Some(cell.get_mut());
    RefCell<T> => |cell| Some(cell.get_mut());
}
