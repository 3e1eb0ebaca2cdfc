//! The objects of a Rust class, and handles to them.

use super::convert::from_js;
use super::exception::Guarded;
use super::ledger::{Ledger, Measured};
use super::reclaim::{self, Holder, Tracer};
use super::value::narrows;
use super::{Context, Engine, Error, Object, Result};
use crate::heap::{self, Persistent};
use crate::runtime::{self, Local, State};
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::fmt;
use std::rc::{Rc, Weak};

/// What a class has told the collector about its values.
pub(super) struct Hooks<T> {
    pub heap_size: Option<fn(&T) -> usize>,
    pub trace: Option<fn(&T, &mut Tracer)>,
}

impl<T> Default for Hooks<T> {
    fn default() -> Self {
        Self { heap_size: None, trace: None }
    }
}

impl<T> Clone for Hooks<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Hooks<T> {}

/// What a context knows of the latest class for `T`.
pub(super) struct Registered<T>(pub RefCell<Option<Registration<T>>>);

pub(super) struct Registration<T> {
    pub name: String,
    pub prototype: Persistent,
    pub hooks: Hooks<T>,
}

impl<T> Default for Registered<T> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

/// A Rust value, shared by its object and the handles to that.
pub(super) struct Slot<T> {
    /// Emptied when the object dies, even if handles in other dying values still share this.
    pub value: RefCell<Option<T>>,
    hooks: Hooks<T>,
    /// What the value owned when it was last measured.
    bytes: Cell<usize>,
    /// Where to ask to be measured again. Absent if the value has no measure, or has asked.
    ledger: Cell<Option<Weak<Ledger>>>,
}

impl<T> Slot<T> {
    /// Charges for any growth. False if the value is in use.
    #[inline]
    pub fn measure(&self, engine: &Engine) -> bool {
        let Some(heap_size) = self.hooks.heap_size else { return true };
        let Ok(value) = borrow(&self.value) else { return false };
        // No allocation is larger, and sums of such sizes must not wrap round.
        let bytes = heap_size(&value).min(usize::MAX >> 16);
        engine.heap().memory.charge(bytes.saturating_sub(self.bytes.replace(bytes)));
        true
    }
}

impl<T> Measured for Slot<T> {
    fn settle(&self, engine: &Engine) -> bool {
        let is_measured = self.measure(engine);
        self.ledger.set(is_measured.then(|| Rc::downgrade(&engine.extension::<Ledger>())));
        is_measured
    }
}

impl<T> Holder for Slot<T> {
    fn trace(&self, tracer: &mut Tracer) {
        if let Some((report, value)) = self.hooks.trace.zip(borrow(&self.value).ok()) {
            report(&value, tracer);
        }
    }
}

/// The state of an instance's object.
struct Held<T>(Rc<Slot<T>>);

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        let value = self.0.value.try_borrow_mut().ok().and_then(|mut value| value.take());
        drop(Guarded::new(value));
    }
}

impl<T: 'static> State for Held<T> {
    const NAME: &'static str = "Object";

    fn owned_bytes(&self) -> usize {
        self.0.bytes.get() + size_of::<Slot<T>>()
    }
}

pub(super) fn create<T: 'static>(
    engine: &Engine,
    prototype: Option<runtime::Object>,
    value: T,
    hooks: Hooks<T>,
) -> runtime::Object {
    let (value, bytes, ledger) = (RefCell::new(Some(value)), Cell::new(0), Cell::new(None));
    let slot = Rc::new(Slot { value, hooks, bytes, ledger });
    let object = engine.new_stateful(prototype, Held(slot.clone()), [Local::UNDEFINED]);
    if hooks.trace.is_some() {
        reclaim::register(engine, Rc::<Slot<T>>::downgrade(&slot), object);
    }
    if hooks.heap_size.is_some() {
        slot.settle(engine);
    }
    object
}

#[inline]
pub(super) fn slot_of<T: 'static>(value: heap::Value<'_>) -> Option<Rc<Slot<T>>> {
    Some(value.as_object()?.state::<Held<T>>()?.0.clone())
}

/// A handle to an instance of a [`Class`](crate::Class), or of a script's subclass of one.
pub struct Instance<T>(Object, Rc<Slot<T>>);

narrows!(Instance<T> => Object);

from_js! {
    [T: 'static] Instance<T> => |value, reader| Instance::of(reader.engine, value).ok_or_else(|| {
        reader.mismatch(&format!("an instance of {}", class_name::<T>(reader.engine)), value)
    });
}

fn class_name<T: 'static>(engine: &Engine) -> String {
    let registered = engine.extension::<Registered<T>>();
    let class = registered.0.borrow();
    class.as_ref().map_or(std::any::type_name::<T>(), |class| &class.name).to_owned()
}

impl<T: 'static> Instance<T> {
    /// Gives a value to the context, which must have a class for its type.
    pub fn new(cx: &mut Context, value: T) -> Result<Self> {
        cx.enter(|engine| {
            let registered = engine.extension::<Registered<T>>();
            let class = registered.0.borrow();
            let class = class.as_ref().ok_or_else(|| {
                Error::misuse(&format!("no class is defined for {}", std::any::type_name::<T>()))
            })?;
            let prototype = engine.persisted(&class.prototype).as_object();
            let object = create(engine, prototype, value, class.hooks);
            Ok(Self::of(engine, object.into()).expect("the object was made for this type"))
        })
    }

    pub(super) fn of(engine: &Engine, value: Local) -> Option<Self> {
        let slot = slot_of(value.inside(engine))?;
        Some(Self(Object::of(engine, value.as_object()?), slot))
    }

    /// The Rust value, unless it is borrowed mutably, as by a method that has not returned.
    pub fn borrow(&self) -> Result<Ref<'_, T>> {
        self.ask_to_be_measured();
        borrow(&self.1.value)
    }

    /// The Rust value to change, unless it is borrowed.
    pub fn borrow_mut(&self) -> Result<RefMut<'_, T>> {
        self.ask_to_be_measured();
        borrow_mut(&self.1.value)
    }

    /// Even a shared borrow can grow what lies in a `RefCell`.
    fn ask_to_be_measured(&self) {
        if let Some(ledger) = self.1.ledger.take().and_then(|ledger| ledger.upgrade()) {
            ledger.list(Rc::<Slot<T>>::downgrade(&self.1));
        }
    }
}

impl<T> Clone for Instance<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1.clone())
    }
}

impl<T: fmt::Debug> fmt::Debug for Instance<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Instance").field(&borrow(&self.1.value).ok()).finish()
    }
}

#[cold]
pub(super) fn in_use<E>(_: E) -> Error {
    Error::type_error("The object is in use by a call that has not returned")
}

#[cold]
fn gone<E>(_: E) -> Error {
    Error::misuse("the instance's value has been dropped")
}

#[inline]
pub(super) fn borrow<T>(value: &RefCell<Option<T>>) -> Result<Ref<'_, T>> {
    Ref::filter_map(value.try_borrow().map_err(in_use)?, Option::as_ref).map_err(gone)
}

#[inline]
pub(super) fn borrow_mut<T>(value: &RefCell<Option<T>>) -> Result<RefMut<'_, T>> {
    RefMut::filter_map(value.try_borrow_mut().map_err(in_use)?, Option::as_mut).map_err(gone)
}
