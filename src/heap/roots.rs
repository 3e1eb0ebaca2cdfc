//! The roots that code outside the heap holds its values by.

use super::{Heap, Value};
use gc_arena::collect::Trace;
use std::cell::{RefCell, UnsafeCell};
use std::rc::Rc;

/// The stack of values that handles name by position. Scopes cut it back.
#[derive(Default)]
pub struct Handles<'gc>(UnsafeCell<Vec<Value<'gc>>>);

impl<'gc> Handles<'gc> {
    #[inline(always)]
    fn with<T>(&self, action: impl FnOnce(&mut Vec<Value<'gc>>) -> T) -> T {
        // SAFETY: the heap belongs to one thread, and no action in this file comes back here.
        action(unsafe { &mut *self.0.get() })
    }

    #[inline(always)]
    pub fn height(&self) -> usize {
        self.with(|values| values.len())
    }

    #[inline(always)]
    pub fn push(&self, value: Value<'gc>) -> usize {
        self.with(|values| {
            values.push(value);
            values.len() - 1
        })
    }

    #[inline(always)]
    pub fn get(&self, position: usize) -> Value<'gc> {
        self.with(|values| *values.get(position).expect("a handle outlived its scope"))
    }

    #[inline(always)]
    pub fn set(&self, position: usize, value: Value<'gc>) {
        self.with(|values| values[position] = value);
    }

    #[inline(always)]
    pub fn truncate(&self, height: usize) {
        self.with(|values| values.truncate(height));
    }

    pub(super) fn trace(&self, tracer: &mut impl Trace<'gc>) {
        self.with(|values| tracer.trace(values));
    }
}

/// The positions whose owners have been dropped. Its address also tells one heap from another.
type Released = Rc<RefCell<Vec<usize>>>;

/// Keeps a value alive until it is dropped. It may outlive its heap, or be offered to another.
pub struct Persistent {
    position: usize,
    released: Released,
}

impl Drop for Persistent {
    fn drop(&mut self) {
        self.released.borrow_mut().push(self.position);
    }
}

#[derive(Default)]
pub(super) struct PersistentRoots<'gc> {
    values: RefCell<Vec<Value<'gc>>>,
    released: Released,
}

impl<'gc> PersistentRoots<'gc> {
    pub(super) fn trace(&self, tracer: &mut impl Trace<'gc>) {
        let mut values = self.values.borrow_mut();
        self.released.borrow().iter().for_each(|&position| values[position] = Value::UNDEFINED);
        tracer.trace(&*values);
    }
}

impl<'gc> Heap<'gc> {
    pub fn persist(&self, value: Value<'gc>) -> Persistent {
        let PersistentRoots { values, released } = &self.persistent;
        let mut values = values.borrow_mut();
        let position = released.borrow_mut().pop().unwrap_or_else(|| {
            values.push(Value::UNDEFINED);
            values.len() - 1
        });
        values[position] = value;
        Persistent { position, released: released.clone() }
    }

    /// The value, unless the root belongs to another heap.
    pub fn persisted(&self, root: &Persistent) -> Option<Value<'gc>> {
        let is_ours = Rc::ptr_eq(&root.released, &self.persistent.released);
        is_ours.then(|| self.persistent.values.borrow()[root.position])
    }
}
