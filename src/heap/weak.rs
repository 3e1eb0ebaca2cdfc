//! Weak maps and weak references.
//!
//! A weak map's value is live only if the map and the key both are. Marking reports each map that it
//! reaches, and each key that a map is waiting on, so a chain of entries takes linear time.
//!
//! Only the old generation's cycles find that something is dead: emptying the nursery keeps whatever
//! a live map or reference holds.

use super::{
    Class, Heap, ObjectFlags, ObjectRef, Payload, Purpose, SymbolKind, Traced, Tracer, Value,
};
use foldhash::HashMap;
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

// gc-arena gives tracing no other way to report. Each slice of marking empties this again.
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

/// A table keyed by address, which follows its keys as they move.
#[derive(Default)]
struct Entries<'gc> {
    by_key: HashMap<u64, Value<'gc>>,
    /// The keys of the entries that the next collection must see.
    recent: Vec<Value<'gc>>,
}

impl<'gc> Entries<'gc> {
    /// Says whether the key is new.
    fn insert(&mut self, heap: &Heap<'gc>, key: Value<'gc>, value: Value<'gc>) -> bool {
        let earlier = self.by_key.insert(key.bits(), value);
        let is_recent = key.is_young() || value.is_young() || heap.log.is_marking.get();
        if is_recent && earlier != Some(value) {
            self.recent.push(key);
            heap.memory.hasten_collection(ENTRY_BYTES);
        }
        earlier.is_none()
    }

    fn follow_moves(&mut self, tracer: &mut impl Tracer<'gc>) {
        for mut key in std::mem::take(&mut self.recent) {
            if let Some(mut value) = self.by_key.remove(&key.bits()) {
                key.trace(tracer);
                value.trace(tracer);
                self.by_key.insert(key.bits(), value);
            }
        }
    }

    fn iter(&self) -> impl Iterator<Item = (Value<'gc>, Value<'gc>)> {
        // SAFETY: a key is removed before it is freed.
        self.by_key.iter().map(|(&key, &value)| (unsafe { Value::from_bits(key) }, value))
    }
}

/// The entries of a WeakMap or a WeakSet. Keys are objects or symbols.
pub struct WeakTable<'gc> {
    pub is_set: bool,
    entries: RefCell<Entries<'gc>>,
}

const ENTRY_BYTES: usize = 20;

impl<'gc> WeakTable<'gc> {
    pub fn get(&self, key: Value<'gc>) -> Option<Value<'gc>> {
        self.entries.borrow().by_key.get(&key.bits()).copied()
    }

    pub fn insert(&self, heap: &Heap<'gc>, key: Value<'gc>, value: Value<'gc>) {
        assert!(key.is_object() || key.as_symbol().is_some());
        if self.entries.borrow_mut().insert(heap, key, value) {
            heap.memory.charge(ENTRY_BYTES);
        }
        let address = std::ptr::from_ref(self).addr() - super::layout::PAYLOAD;
        // SAFETY: only `new_weak_table` makes a table, as the payload of an object.
        unsafe { ObjectRef::from_address(address) }.note_change(heap);
    }

    pub fn remove(&self, key: Value<'gc>) -> Option<Value<'gc>> {
        self.entries.borrow_mut().by_key.remove(&key.bits())
    }
}

// SAFETY: `mark_ephemerons` traces the values of live keys, and `forget_dead` drops the rest. What
// is added after marking has reached the table is marked when the barrier's log is read.
unsafe impl<'gc> Traced<'gc> for WeakTable<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        let address = std::ptr::from_ref(self).addr();
        match tracer.purpose() {
            Purpose::Moving => self.entries.get_mut().follow_moves(tracer),
            Purpose::Marking => DISCOVERIES.with_borrow_mut(|found| found.tables.push(address)),
            Purpose::Checking => {}
        }
    }

    fn owned_bytes(&self) -> usize {
        self.entries.borrow().by_key.capacity() * ENTRY_BYTES
    }
}

// SAFETY: the table gives it for this class.
unsafe impl<'gc> Payload<'gc> for WeakTable<'gc> {
    fn belongs_to(class: Class) -> bool {
        class == Class::WeakTable
    }
}

/// A WeakRef, or one registration with a FinalizationRegistry.
pub struct WeakRefData<'gc> {
    /// Becomes `undefined` when the target dies.
    target: Cell<Value<'gc>>,
    /// Unless it is `undefined`, this joins [`Heap::take_witness`] when the target dies.
    witness: Cell<Value<'gc>>,
}

impl<'gc> WeakRefData<'gc> {
    pub fn new(target: Value<'gc>, witness: Value<'gc>) -> Self {
        Self { target: Cell::new(target), witness: Cell::new(witness) }
    }

    pub fn target(&self) -> Value<'gc> {
        self.target.get()
    }
}

// SAFETY: `forget_dead` clears a dead target.
unsafe impl<'gc> Traced<'gc> for WeakRefData<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.witness.trace(tracer);
        let address = std::ptr::from_ref(self).addr();
        match tracer.purpose() {
            Purpose::Moving => self.target.trace(tracer),
            Purpose::Marking => DISCOVERIES.with_borrow_mut(|found| found.references.push(address)),
            Purpose::Checking => {}
        }
    }
}

// SAFETY: the table gives it for this class.
unsafe impl<'gc> Payload<'gc> for WeakRefData<'gc> {
    fn belongs_to(class: Class) -> bool {
        class == Class::WeakRef
    }
}

#[derive(Default)]
pub(super) struct WeakState<'gc> {
    discoveries: RefCell<Discoveries>,
    /// During a cycle: the live tables, and the values that wait on each unmarked key.
    tables: RefCell<Vec<&'gc WeakTable<'gc>>>,
    waiting: RefCell<HashMap<usize, SmallVec<[Gc<'gc, ()>; 1]>>>,
    /// Targets that a script has seen during this job, which must last until it ends.
    kept: RefCell<Entries<'gc>>,
    witnesses: RefCell<Vec<Value<'gc>>>,
}

impl<'gc> WeakState<'gc> {
    pub(super) fn trace(&self, tracer: &mut impl Tracer<'gc>) {
        if tracer.purpose() == Purpose::Moving {
            return self.kept.borrow_mut().follow_moves(tracer);
        }
        self.kept.borrow().iter().for_each(|(mut target, _)| target.trace(tracer));
        self.witnesses.borrow_mut().trace(tracer);
    }

    /// Takes over what a slice of marking has found, before another heap of this thread marks.
    pub(super) fn gather_discoveries(&self) {
        let (found, mut all) = (DISCOVERIES.take(), self.discoveries.borrow_mut());
        all.tables.extend(found.tables);
        all.references.extend(found.references);
        all.keys.extend(found.keys);
    }

    pub(super) fn forget_dead(&self, finalization: &Finalization<'gc>) {
        self.waiting.take();
        for table in self.tables.take() {
            let entries = &mut table.entries.borrow_mut().by_key;
            let room = entries.len() * 2;
            // SAFETY: the sweep has not begun.
            entries.retain(|&key, _| !unsafe { Value::from_bits(key) }.is_dead(finalization));
            entries.shrink_to(room);
        }
        for address in self.discoveries.take().references {
            // SAFETY: marking has traced a reference at this address.
            let reference: &WeakRefData<'gc> =
                unsafe { &*std::ptr::with_exposed_provenance(address) };
            if reference.target().is_dead(finalization) {
                reference.target.set(Value::UNDEFINED);
                let witness = reference.witness.replace(Value::UNDEFINED);
                self.witnesses.borrow_mut().extend((!witness.is_undefined()).then_some(witness));
            }
        }
    }
}

impl<'gc> Heap<'gc> {
    pub fn new_weak_table(
        &self,
        prototype: Option<ObjectRef<'gc>>,
        is_set: bool,
    ) -> ObjectRef<'gc> {
        let table = WeakTable { is_set, entries: RefCell::default() };
        self.new_object_with(prototype, Class::WeakTable, table)
    }

    /// Revives the values whose maps and keys marking has reached. If it finds any, marking must
    /// go on and this must be asked again.
    pub(super) fn mark_ephemerons(&self, finalization: &Finalization<'gc>) -> bool {
        let mut found = self.weak.discoveries.borrow_mut();
        let (tables, keys) = (std::mem::take(&mut found.tables), std::mem::take(&mut found.keys));
        let mut waiting = self.weak.waiting.borrow_mut();
        let mut revived: Vec<_> =
            keys.iter().filter_map(|key| waiting.remove(key)).flatten().collect();
        for address in tables {
            // SAFETY: marking has traced a table at this address.
            let table: &WeakTable<'gc> = unsafe { &*std::ptr::with_exposed_provenance(address) };
            self.weak.tables.borrow_mut().push(table);
            for (key, value) in table.entries.borrow().iter() {
                let Some(value) = value.as_old() else { continue };
                if !key.is_dead(finalization) {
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
        self.weak.kept.borrow_mut().insert(self, target, Value::UNDEFINED);
    }

    pub fn release_kept_targets(&self) {
        self.weak.kept.take();
    }

    /// The witness of one of the targets that have died.
    pub fn take_witness(&self) -> Option<Value<'gc>> {
        self.weak.witnesses.borrow_mut().pop()
    }
}
