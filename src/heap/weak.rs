//! Weak maps and weak references.
//!
//! A weak map's value is live only if the map and the key both are. Marking reports each map that it
//! reaches, and each key that a map is waiting on, so a chain of entries takes linear time.

use super::{Class, Heap, ObjectFlags, Payload, SymbolKind, Traced, Value};
use foldhash::HashMap;
use gc_arena::collect::Trace;
use gc_arena::{Finalization, Gc};
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};

/// What marking has reached since it was last asked, by address.
#[derive(Default)]
struct Discoveries {
    tables: Vec<usize>,
    references: Vec<usize>,
    keys: Vec<usize>,
}

thread_local! {
    static DISCOVERIES: RefCell<Discoveries> = RefCell::default();
}

/// Reports that a key that a weak map was waiting on is live.
#[cold]
pub(super) fn wake(address: usize) {
    DISCOVERIES.with_borrow_mut(|found| found.keys.push(address));
}

impl Value<'_> {
    /// <https://tc39.es/ecma262/#sec-canbeheldweakly>
    #[inline]
    pub fn can_be_held_weakly(self) -> bool {
        self.is_object()
            || self.as_symbol().is_some_and(|symbol| symbol.kind != SymbolKind::Registered)
    }
}

/// The entries of a WeakMap or a WeakSet. Keys are objects or symbols.
pub struct WeakTable<'gc> {
    pub is_set: bool,
    entries: RefCell<HashMap<Value<'gc>, Value<'gc>>>,
}

const ENTRY_BYTES: usize = 20;

impl<'gc> WeakTable<'gc> {
    pub fn new(is_set: bool) -> Self {
        Self { is_set, entries: RefCell::default() }
    }

    pub fn get(&self, key: Value<'gc>) -> Option<Value<'gc>> {
        self.entries.borrow().get(&key).copied()
    }

    pub fn insert(&self, heap: &Heap<'gc>, key: Value<'gc>, value: Value<'gc>) {
        assert!(key.is_object() || key.as_symbol().is_some());
        if self.entries.borrow_mut().insert(key, value).is_none() {
            heap.memory.charge(ENTRY_BYTES);
        }
    }

    pub fn remove(&self, key: Value<'gc>) -> Option<Value<'gc>> {
        self.entries.borrow_mut().remove(&key)
    }
}

// SAFETY: `mark_ephemerons` traces the values of live keys, and `forget_dead` drops the rest.
unsafe impl<'gc> Traced<'gc> for WeakTable<'gc> {
    fn trace(&self, _: &mut impl Trace<'gc>) {
        let address = std::ptr::from_ref(self).expose_provenance();
        DISCOVERIES.with_borrow_mut(|found| found.tables.push(address));
    }

    fn owned_bytes(&self) -> usize {
        self.entries.borrow().capacity() * ENTRY_BYTES
    }
}

// SAFETY: no other payload claims this class.
unsafe impl<'gc> Payload<'gc> for WeakTable<'gc> {
    fn belongs_to(class: Class) -> bool {
        class == Class::WeakTable
    }
}

/// A WeakRef, or one registration with a FinalizationRegistry.
pub struct WeakRefData<'gc> {
    /// Becomes `undefined` when the target dies.
    pub target: Cell<Value<'gc>>,
    /// Unless it is `undefined`, this joins [`Heap::take_witness`] when the target dies.
    pub witness: Cell<Value<'gc>>,
}

// SAFETY: `forget_dead` clears a dead target.
unsafe impl<'gc> Traced<'gc> for WeakRefData<'gc> {
    fn trace(&self, tracer: &mut impl Trace<'gc>) {
        tracer.trace(&self.witness.get());
        let address = std::ptr::from_ref(self).expose_provenance();
        DISCOVERIES.with_borrow_mut(|found| found.references.push(address));
    }
}

// SAFETY: no other payload claims this class.
unsafe impl<'gc> Payload<'gc> for WeakRefData<'gc> {
    fn belongs_to(class: Class) -> bool {
        class == Class::WeakRef
    }
}

#[derive(Default)]
pub(super) struct WeakState<'gc> {
    /// During a collection: the live tables, and the values that wait on each unmarked key.
    tables: RefCell<Vec<&'gc WeakTable<'gc>>>,
    waiting: RefCell<HashMap<usize, SmallVec<[Gc<'gc, ()>; 1]>>>,
    /// Targets that a script has seen during this job, which must last until it ends.
    kept: RefCell<foldhash::HashSet<Value<'gc>>>,
    witnesses: RefCell<Vec<Value<'gc>>>,
}

fn is_dead<'gc>(finalization: &Finalization<'gc>, value: Value<'gc>) -> bool {
    value.as_pointer().is_some_and(|pointer| Gc::is_dead(finalization, pointer))
}

impl<'gc> WeakState<'gc> {
    pub(super) fn trace(&self, tracer: &mut impl Trace<'gc>) {
        self.kept.borrow().iter().for_each(|target| tracer.trace(target));
        tracer.trace(&*self.witnesses.borrow());
    }

    pub(super) fn forget_dead(&self, finalization: &Finalization<'gc>) {
        self.waiting.take();
        for table in self.tables.take() {
            let mut entries = table.entries.borrow_mut();
            let room = entries.len() * 2;
            entries.retain(|&key, _| !is_dead(finalization, key));
            entries.shrink_to(room);
        }
        for address in DISCOVERIES.take().references {
            // SAFETY: marking has just traced a reference at this address.
            let reference: &WeakRefData<'gc> =
                unsafe { &*std::ptr::with_exposed_provenance(address) };
            if is_dead(finalization, reference.target.get()) {
                reference.target.set(Value::UNDEFINED);
                let witness = reference.witness.replace(Value::UNDEFINED);
                self.witnesses.borrow_mut().extend((!witness.is_undefined()).then_some(witness));
            }
        }
    }
}

impl<'gc> Heap<'gc> {
    /// Revives the values whose maps and keys marking has reached. If it finds any, marking must
    /// go on and this must be asked again.
    pub fn mark_ephemerons(&self, finalization: &Finalization<'gc>) -> bool {
        let (tables, keys) = DISCOVERIES.with_borrow_mut(|found| {
            (std::mem::take(&mut found.tables), std::mem::take(&mut found.keys))
        });
        let mut waiting = self.weak.waiting.borrow_mut();
        let mut revived: Vec<_> =
            keys.iter().filter_map(|key| waiting.remove(key)).flatten().collect();
        for address in tables {
            // SAFETY: marking has just traced a table at this address.
            let table: &WeakTable<'gc> = unsafe { &*std::ptr::with_exposed_provenance(address) };
            self.weak.tables.borrow_mut().push(table);
            for (&key, &value) in &*table.entries.borrow() {
                let Some(value) = value.as_pointer() else { continue };
                if !is_dead(finalization, key) {
                    revived.push(value);
                } else if let Some(object) = key.as_object() {
                    object.insert_flags(ObjectFlags::AWAITED);
                    waiting.entry(object.address()).or_default().push(value);
                } else if let Some(symbol) = key.as_symbol() {
                    symbol.is_awaited.set(true);
                    waiting.entry(symbol.address()).or_default().push(value);
                }
            }
        }
        revived.iter().for_each(|&value| Gc::resurrect(finalization, value));
        !revived.is_empty()
    }

    /// Keeps a weak reference's target alive until [`Heap::release_kept_targets`].
    pub fn keep_target(&self, target: Value<'gc>) {
        self.weak.kept.borrow_mut().insert(target);
    }

    pub fn release_kept_targets(&self) {
        self.weak.kept.take();
    }

    /// The witness of one of the targets that have died.
    pub fn take_witness(&self) -> Option<Value<'gc>> {
        self.weak.witnesses.borrow_mut().pop()
    }
}
