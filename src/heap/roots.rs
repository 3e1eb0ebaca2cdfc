//! The roots that code outside the heap holds its values by.

use super::{Heap, Purpose, Traced, Tracer, Value};
use std::cell::{Cell, RefCell, UnsafeCell};
use std::rc::Rc;

/// The stack of values that handles name by position. Scopes cut it back.
#[derive(Default)]
pub struct Handles<'gc> {
    values: UnsafeCell<Vec<Value<'gc>>>,
    /// In debug builds: the bits that each value had when it was put here, before it moved.
    stamps: RefCell<Vec<u64>>,
}

impl<'gc> Handles<'gc> {
    #[inline(always)]
    fn with<T>(&self, action: impl FnOnce(&mut Vec<Value<'gc>>) -> T) -> T {
        // SAFETY: the heap belongs to one thread, and no action in this file comes back here.
        action(unsafe { &mut *self.values.get() })
    }

    #[inline(always)]
    pub fn height(&self) -> usize {
        self.with(|values| values.len())
    }

    #[inline(always)]
    pub fn push(&self, value: Value<'gc>) -> usize {
        if cfg!(debug_assertions) {
            let mut stamps = self.stamps.borrow_mut();
            stamps.truncate(self.height());
            stamps.push(value.bits());
        }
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
        if cfg!(debug_assertions) {
            self.stamps.borrow_mut()[position] = value.bits();
        }
    }

    /// What a handle can check, in a debug build, to tell that its position has not been reused.
    pub fn stamp(&self, position: usize) -> u64 {
        self.stamps.borrow()[position]
    }

    #[inline(always)]
    pub fn truncate(&self, height: usize) {
        self.with(|values| values.truncate(height));
    }

    pub(super) fn trace(&self, tracer: &mut impl Tracer<'gc>) {
        self.with(|values| values.trace(tracer));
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
    /// How many of the first released positions have been cleared.
    cleared: Cell<usize>,
    /// The positions that may hold something young. No more are added once they outnumber `values`.
    recent: RefCell<Vec<usize>>,
    has_dropped_recent: Cell<bool>,
}

impl<'gc> PersistentRoots<'gc> {
    pub(super) fn trace(&self, tracer: &mut impl Tracer<'gc>) {
        let (mut values, released) = (self.values.borrow_mut(), self.released.borrow());
        for &position in &released[self.cleared.replace(released.len())..] {
            values[position] = Value::UNDEFINED;
        }
        let recent = self.recent.take();
        if self.has_dropped_recent.take() || tracer.purpose() != Purpose::Moving {
            values.trace(tracer);
        } else {
            recent.into_iter().for_each(|position| values[position].trace(tracer));
        }
    }
}

impl<'gc> Heap<'gc> {
    pub fn persist(&self, value: Value<'gc>) -> Persistent {
        let roots = &self.persistent;
        let (mut values, mut released) = (roots.values.borrow_mut(), roots.released.borrow_mut());
        let position = released.pop().unwrap_or_else(|| {
            values.push(Value::UNDEFINED);
            values.len() - 1
        });
        roots.cleared.update(|cleared| cleared.min(released.len()));
        values[position] = value;
        if value.is_young() {
            let mut recent = roots.recent.borrow_mut();
            match recent.len() < values.len() {
                true => recent.push(position),
                false => roots.has_dropped_recent.set(true),
            }
        }
        Persistent { position, released: roots.released.clone() }
    }

    /// Changes what one of this heap's roots holds, to something that is not young.
    pub fn replace_persisted(&self, root: &Persistent, value: Value<'gc>) {
        assert!(self.persisted(root).is_some() && !value.is_young());
        self.persistent.values.borrow_mut()[root.position] = value;
    }

    /// This grows across a collection that drops something with a root in it.
    pub fn released_root_count(&self) -> usize {
        self.persistent.released.borrow().len()
    }

    /// The value, unless the root belongs to another heap.
    pub fn persisted(&self, root: &Persistent) -> Option<Value<'gc>> {
        let is_ours = Rc::ptr_eq(&root.released, &self.persistent.released);
        is_ours.then(|| self.persistent.values.borrow()[root.position])
    }
}
