//! The ordered table of names behind a shape. A property's position is its slot.

use super::{Heap, PropertyKey, Traced, Tracer, pointer};
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use std::cell::{Cell, RefCell};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Attributes: u8 {
        const WRITABLE = 1;
        const ENUMERABLE = 1 << 1;
        const CONFIGURABLE = 1 << 2;
        /// The slot holds a getter and a setter.
        const ACCESSOR = 1 << 3;
        /// The slot holds a cell that a variable shares: a global, a parameter or an export.
        const CELL = 1 << 4;

        /// What assignment gives a new property.
        const PLAIN = Self::WRITABLE.bits() | Self::ENUMERABLE.bits() | Self::CONFIGURABLE.bits();
        /// What methods have.
        const HIDDEN = Self::WRITABLE.bits() | Self::CONFIGURABLE.bits();
    }
}

/// An entry and its share of the hash index.
const ENTRY_BYTES: usize = 36;
/// Up to this many entries, comparing each is quicker than hashing.
const MAX_SCANNED: usize = 8;

/// Shapes along one chain of transitions share a table, each seeing only its first so many entries.
#[derive(Default)]
pub struct TableData<'gc> {
    entries: RefCell<IndexMap<PropertyKey<'gc>, Attributes, RandomState>>,
    tombstones: Cell<u32>,
}

pointer!(Table => TableData<'gc>);

// SAFETY: the keys are the only pointers.
unsafe impl<'gc> Traced<'gc> for TableData<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.entries.get_mut().keys().copied().for_each(|mut key| key.trace(tracer));
    }

    fn owned_bytes(&self) -> usize {
        self.entries.borrow().capacity() * ENTRY_BYTES
    }
}

impl<'gc> Table<'gc> {
    pub(super) fn new(
        heap: &Heap<'gc>,
        entries: impl IntoIterator<Item = (PropertyKey<'gc>, Attributes)>,
    ) -> Self {
        let entries = entries.into_iter();
        // What a filter leaves out is room to grow into.
        let mut map = IndexMap::with_capacity_and_hasher(
            entries.size_hint().1.unwrap_or(0),
            RandomState::default(),
        );
        map.extend(entries);
        let entries = RefCell::new(map);
        let data = TableData { entries, tombstones: Cell::new(0) };
        heap.memory.charge(data.owned_bytes());
        Self(heap.allocate(data))
    }

    pub(super) fn len(self) -> u32 {
        self.entries.borrow().len() as u32
    }

    /// Looks among the first `count` entries.
    #[inline]
    pub(super) fn find(self, key: PropertyKey<'gc>, count: u32) -> Option<(u32, Attributes)> {
        let (entries, count) = (self.entries.borrow(), count as usize);
        let (slot, _, &attributes) = if count <= MAX_SCANNED {
            let mut visible = entries.as_slice()[..count].iter().enumerate();
            visible
                .find(|(_, entry)| *entry.0 == key)
                .map(|(slot, entry)| (slot, entry.0, entry.1))?
        } else {
            entries.get_full(&key)?
        };
        (slot < count).then_some((slot as u32, attributes))
    }

    #[inline]
    pub(super) fn entry(self, slot: u32) -> (PropertyKey<'gc>, Attributes) {
        let entries = self.entries.borrow();
        let (&key, &attributes) = entries.get_index(slot as usize).expect("slots are in the table");
        (key, attributes)
    }

    pub(super) fn push(self, heap: &Heap<'gc>, key: PropertyKey<'gc>, attributes: Attributes) {
        heap.memory.charge(ENTRY_BYTES);
        heap.keep(key);
        self.entries.borrow_mut().insert(key, attributes);
    }

    pub(super) fn set_attributes(self, slot: u32, attributes: Attributes) {
        self.entries.borrow_mut()[slot as usize] = attributes;
    }

    /// Deletes an entry without moving the others, and says whether half the table is now dead.
    pub(super) fn bury(self, slot: u32) -> bool {
        let mut entries = self.entries.borrow_mut();
        let replaced = entries.replace_index(slot as usize, PropertyKey::tombstone(slot));
        debug_assert!(replaced.is_ok());
        self.tombstones.update(|count| count + 1);
        entries.len() > MAX_SCANNED && self.tombstones.get() as usize > entries.len() / 2
    }
}
