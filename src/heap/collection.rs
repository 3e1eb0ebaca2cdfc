//! The ordered table behind a Map or a Set.
//!
//! Deleting leaves a tombstone, and the table is compacted once it is half dead. Entries are
//! numbered as they are added, so a cursor can find its place again after they have moved.
//!
//! An object is hashed by its address, so a young key is hashed again when it moves.

use super::{Class, Heap, ObjectRef, Payload, Purpose, Traced, Tracer, Value};
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use indexmap::map::{MutableKeys, RawEntryApiV1};
use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash, Hasher};

/// The most entries that a Map or a Set can hold.
pub const MAX_COLLECTION_SIZE: usize = 1 << 24;
/// An entry and its share of the hash index.
const ENTRY_BYTES: usize = 44;
/// A table this small is not worth compacting, shrinking or hashing a key for.
const SMALL_TABLE: usize = 8;

/// A value that is compared by SameValueZero. Each number has one form, and a string is flat and
/// knows its hash.
#[derive(Clone, Copy)]
struct Key<'gc>(Value<'gc>);

impl<'gc> Key<'gc> {
    #[inline(always)]
    fn new(heap: &Heap<'gc>, value: Value<'gc>) -> Self {
        if let Some(string) = value.as_string() {
            string.hash(heap);
        }
        Self(value.to_collection_key())
    }

    #[inline(never)]
    fn has_same_contents(self, other: Self) -> bool {
        match (self.0.as_string(), other.0.as_string()) {
            (Some(left), Some(right)) => left.flat_text() == right.flat_text(),
            _ => self.is_same_bigint(other),
        }
    }

    #[cold]
    fn is_same_bigint(self, other: Self) -> bool {
        let bigints = self.0.as_bigint().zip(other.0.as_bigint());
        bigints.is_some_and(|(left, right)| left.number() == right.number())
    }
}

impl PartialEq for Key<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
            || (!self.0.is_object() && self.0.is_pointer() && self.has_same_contents(*other))
    }
}

impl Eq for Key<'_> {}

impl Hash for Key<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(match (self.0.as_string(), self.0.as_bigint()) {
            (Some(string), _) => string.known_hash().into(),
            (_, Some(bigint)) => digest(bigint.number()),
            _ => self.0.bits(),
        });
    }
}

/// Apart from the hashing of other keys, which is then short enough to be laid out in its callers.
#[cold]
#[inline(never)]
fn digest(number: &num_bigint::BigInt) -> u64 {
    static SEED: std::sync::LazyLock<RandomState> = std::sync::LazyLock::new(RandomState::default);
    SEED.hash_one(number)
}

impl Value<'_> {
    /// <https://tc39.es/ecma262/#sec-canonicalizekeyedcollectionkey>
    #[inline(always)]
    pub fn to_collection_key(self) -> Self {
        match self.as_number() {
            // Adding zero turns -0 into 0.
            Some(number) if !self.is_int() => Self::number(number + 0.0),
            _ => self,
        }
    }
}

#[derive(Clone, Copy)]
struct Entry<'gc> {
    value: Value<'gc>,
    /// How many entries were ever added before this one.
    serial: u64,
}

type Entries<'gc> = IndexMap<Key<'gc>, Entry<'gc>, RandomState>;

/// Each sort of key has a search of its own, in which comparing takes an instruction or two.
#[inline(always)]
fn position_in<'gc>(entries: &Entries<'gc>, key: Key<'gc>) -> Option<usize> {
    #[inline(always)]
    fn search<'gc>(
        entries: &Entries<'gc>,
        key: Key<'gc>,
        is_it: impl Fn(&Key<'gc>) -> bool,
    ) -> Option<usize> {
        match entries.len() {
            ..=SMALL_TABLE => entries.keys().position(is_it),
            _ => entries.raw_entry_v1().index_from_hash(entries.hasher().hash_one(key), is_it),
        }
    }
    match key.0.as_string() {
        Some(string) => {
            let hash = string.known_hash();
            search(entries, key, move |&other| {
                other.0 == key.0
                    || other.0.as_string().is_some_and(|other| other.known_hash() == hash)
                        && other.has_same_contents(key)
            })
        }
        None if key.0.as_bigint().is_some() => entries.get_index_of(&key),
        None => search(entries, key, |other| other.0 == key.0),
    }
}

/// A place in a collection, which stays right whatever happens to the collection.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    /// Entries with a lower serial number than this have been passed.
    serial: u64,
    /// How many of those there were, unless entries have moved since.
    position: usize,
}

#[derive(Clone)]
pub struct Collection<'gc> {
    pub is_set: bool,
    entries: RefCell<Entries<'gc>>,
    next_serial: Cell<u64>,
    tombstones: Cell<u32>,
    /// How many tombstones come before the first live entry.
    dead_prefix: Cell<u32>,
    /// The object that this is the payload of, once it is one.
    holder: Option<ObjectRef<'gc>>,
    /// How many of the first entries a collection has seen, and which of those have changed since.
    seen: Cell<u32>,
    changed: RefCell<Vec<u32>>,
}

impl<'gc> Collection<'gc> {
    pub fn new(is_set: bool) -> Self {
        Self {
            is_set,
            entries: RefCell::default(),
            next_serial: Cell::new(0),
            tombstones: Cell::new(0),
            dead_prefix: Cell::new(0),
            holder: None,
            seen: Cell::new(0),
            changed: RefCell::default(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entries.borrow().len() - self.tombstones.get() as usize
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, heap: &Heap<'gc>, key: Value<'gc>) -> Option<Value<'gc>> {
        let entries = self.entries.borrow();
        position_in(&entries, Key::new(heap, key)).map(|position| entries[position].value)
    }

    #[inline]
    pub fn contains(&self, heap: &Heap<'gc>, key: Value<'gc>) -> bool {
        self.get(heap, key).is_some()
    }

    /// Adds an entry or replaces its value. False if there is no room for it.
    #[inline]
    #[must_use]
    pub fn insert(&self, heap: &Heap<'gc>, key: Value<'gc>, value: Value<'gc>) -> bool {
        let is_full = self.len() == MAX_COLLECTION_SIZE;
        let mut entries = self.entries.borrow_mut();
        let old_capacity = entries.capacity();
        match entries.entry(Key::new(heap, key)) {
            indexmap::map::Entry::Occupied(mut found) => {
                found.get_mut().value = value;
                if value.is_pointer() && found.index() < self.seen.get() as usize {
                    self.note_changed(found.index() as u32);
                }
            }
            indexmap::map::Entry::Vacant(_) if is_full => return false,
            indexmap::map::Entry::Vacant(vacancy) => {
                let serial = self.next_serial.replace(self.next_serial.get() + 1);
                vacancy.insert(Entry { value, serial });
            }
        }
        if entries.capacity() > old_capacity + 1 {
            heap.memory.charge((entries.capacity() - old_capacity) * ENTRY_BYTES);
        }
        if let Some(holder) = self.holder.filter(|_| key.is_pointer() || value.is_pointer()) {
            holder.note_change(heap);
        }
        true
    }

    pub fn reserve(&self, heap: &Heap<'gc>, more: usize) {
        self.entries.borrow_mut().reserve(more);
        heap.memory.charge(more * ENTRY_BYTES);
    }

    fn note_changed(&self, position: u32) {
        let (mut changed, seen) = (self.changed.borrow_mut(), self.seen.get() as usize);
        if seen <= SMALL_TABLE || changed.len() > seen / 4 {
            self.seen.set(0);
        } else {
            changed.push(position);
        }
    }

    /// Traces one entry, if it is still there, and updates it for whatever has moved.
    fn follow_moves(&mut self, position: usize, tracer: &mut impl Tracer<'gc>) {
        let entries = self.entries.get_mut();
        let Some((key, entry)) = entries.get_index_mut2(position) else { return };
        entry.value.trace(tracer);
        let mut moved = key.0;
        moved.trace(tracer);
        if moved != key.0 && moved.is_object() {
            let replaced = entries.replace_index(position, Key(moved));
            debug_assert!(replaced.is_ok());
        } else {
            key.0 = moved;
        }
    }

    /// Deletes an entry, and says whether there was one.
    pub fn remove(&self, heap: &Heap<'gc>, key: Value<'gc>) -> bool {
        let mut entries = self.entries.borrow_mut();
        let Some(position) = position_in(&entries, Key::new(heap, key)) else { return false };
        if position + 1 == entries.len() {
            entries.pop();
            self.seen.update(|seen| seen.min(position as u32));
        } else {
            // Tombstones differ from each other, or they would pile up in one bucket.
            let buried = entries.replace_index(position, Key(Value::marker(position as u32)));
            debug_assert!(buried.is_ok());
            entries[position].value = Value::UNDEFINED;
            self.tombstones.update(|count| count + 1);
        }
        if self.tombstones.get() as usize > SMALL_TABLE.max(entries.len() / 2) {
            // Shrinking first keeps the rebuild in proportion to the entries.
            let room = entries.len() * 2;
            if entries.capacity() > room * 2 {
                entries.shrink_to(room);
            }
            entries.retain(|key, _| !key.0.is_marker());
            self.seen.set(0);
            self.tombstones.set(0);
            self.dead_prefix.set(0);
        } else if position == self.dead_prefix.get() as usize {
            let dead = entries[position..].keys().take_while(|key| key.0.is_marker()).count();
            self.dead_prefix.set((position + dead) as u32);
        }
        true
    }

    pub fn clear(&self) {
        let mut entries = self.entries.borrow_mut();
        entries.clear();
        entries.shrink_to(SMALL_TABLE);
        self.seen.set(0);
        self.tombstones.set(0);
        self.dead_prefix.set(0);
    }

    /// The next key and value. A Set's values are its keys.
    #[inline]
    pub fn next(&self, cursor: &mut Cursor) -> Option<(Value<'gc>, Value<'gc>)> {
        let entries = self.entries.borrow();
        let previous = entries.get_index(cursor.position.wrapping_sub(1));
        let mut position = match previous {
            Some((_, entry)) if entry.serial + 1 == cursor.serial => cursor.position,
            _ if cursor.serial == 0 => 0,
            _ => entries.partition_point(|_, entry| entry.serial < cursor.serial),
        }
        .max(self.dead_prefix.get() as usize);
        loop {
            let (&Key(key), entry) = entries.get_index(position)?;
            position += 1;
            if !key.is_marker() {
                *cursor = Cursor { serial: entry.serial + 1, position };
                return Some((key, if self.is_set { key } else { entry.value }));
            }
        }
    }

    /// The keys and values in order. The collection may change meanwhile.
    pub fn entries(&self) -> impl Iterator<Item = (Value<'gc>, Value<'gc>)> {
        let mut cursor = Cursor::default();
        std::iter::from_fn(move || self.next(&mut cursor))
    }
}

// SAFETY: every key and value is traced.
unsafe impl<'gc> Traced<'gc> for Collection<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        if tracer.purpose() != Purpose::Moving {
            for (key, entry) in self.entries.get_mut().iter_mut2() {
                key.0.trace(tracer);
                entry.value.trace(tracer);
            }
            return;
        }
        self.holder.trace(tracer);
        let length = self.entries.get_mut().len() as u32;
        for position in self.changed.take().into_iter().chain(self.seen.replace(length)..length) {
            self.follow_moves(position as usize, tracer);
        }
    }

    fn owned_bytes(&self) -> usize {
        self.entries.borrow().capacity() * ENTRY_BYTES
    }
}

// SAFETY: the table gives it for this class.
unsafe impl<'gc> Payload<'gc> for Collection<'gc> {
    #[inline(always)]
    fn belongs_to(class: Class) -> bool {
        class == Class::Collection
    }
}

impl<'gc> Heap<'gc> {
    pub fn new_collection(
        &self,
        prototype: Option<ObjectRef<'gc>>,
        collection: Collection<'gc>,
    ) -> ObjectRef<'gc> {
        self.memory.charge(collection.owned_bytes());
        collection.seen.set(0);
        let object = self.new_object_with(prototype, Class::Collection, collection);
        // SAFETY: the payload follows the header, and nothing has borrowed it yet.
        unsafe { object.0.add(1).cast::<Collection<'gc>>().as_mut().holder = Some(object) };
        object
    }
}
