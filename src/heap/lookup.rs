//! Finding a name along the prototype chain, through one shared table from (shape, name) to slot.

use super::{
    Attributes, Class, Core, Heap, Leaf, ObjectFlags, ObjectRef, Premise, PropertyKey, Realm,
    WellKnown,
};
use crate::base::number;
use crate::name;
use std::cell::{Cell, OnceCell};
use std::mem::offset_of;

const ENTRIES: usize = 4096;
/// The table is not worth its memory until this many lookups have missed.
const WARM_UP: u32 = 200;

#[derive(Clone, Copy)]
pub struct Found<'gc> {
    pub holder: ObjectRef<'gc>,
    pub slot: u32,
    pub attributes: Attributes,
}

#[derive(Clone, Copy)]
pub enum Lookup<'gc> {
    Found(Found<'gc>),
    Absent,
    /// The search reached an object that answers for this key itself.
    Exotic(ObjectRef<'gc>),
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Entry<'gc> {
    shape: usize,
    key: u64,
    /// Absent for an own property.
    holder: Option<ObjectRef<'gc>>,
    epoch: u32,
    slot: u16,
    attributes: u8,
    is_found: bool,
}

/// How the shared table is hashed and laid out, for native code to probe it.
pub struct LookupLayout;

impl LookupLayout {
    pub const MULTIPLIER: u32 = 0x9E37_79B1;
    pub const SHIFT: u32 = 32 - ENTRIES.ilog2();
    pub const ENTRY_SIZE: usize = size_of::<Entry<'_>>();
    pub const SHAPE: usize = offset_of!(Entry, shape);
    pub const KEY: usize = offset_of!(Entry, key);
    pub const HOLDER: usize = offset_of!(Entry, holder);
    pub const EPOCH: usize = offset_of!(Entry, epoch);
    pub const SLOT: usize = offset_of!(Entry, slot);
    pub const ATTRIBUTES: usize = offset_of!(Entry, attributes);
    pub const IS_FOUND: usize = offset_of!(Entry, is_found);
    /// The attributes of a slot that does not hold the value itself.
    pub const INDIRECT: u8 = Attributes::ACCESSOR.bits() | Attributes::CELL.bits();
}

/// Its pointers are not traced: a collection that could free or move any of them clears it.
#[derive(Default)]
pub(super) struct LookupCache<'gc> {
    entries: OnceCell<Box<[Cell<Entry<'gc>>; ENTRIES]>>,
    /// Entries count only while they carry this.
    epoch: Cell<u32>,
    misses: Cell<u32>,
    has_young_holder: Cell<bool>,
    /// Counts the times that a chain may have gained elements. At zero a hole reads as `undefined`.
    element_epoch: Cell<u64>,
}

impl<'gc> LookupCache<'gc> {
    pub(super) fn clear(&self) {
        self.epoch.update(|epoch| epoch.wrapping_add(1));
        if self.epoch.get() == 0 {
            self.entries.get().into_iter().flat_map(|entries| &**entries).for_each(|entry| {
                entry.take();
            });
        }
    }

    pub(super) fn forget_young(&self) {
        if self.has_young_holder.take() {
            self.clear();
        }
    }

    pub(super) fn note_inherited_elements(&self) {
        self.element_epoch.update(|epoch| epoch + 1);
    }

    /// Notes that a prototype has been given another.
    pub(super) fn note_relinking(&self) {
        self.element_epoch.update(|epoch| if epoch == 0 { 0 } else { epoch + 1 });
    }

    #[inline(always)]
    fn entry(&self, shape: usize, key: u64) -> Option<&Cell<Entry<'gc>>> {
        let mixed = (shape as u32 ^ key as u32).wrapping_mul(LookupLayout::MULTIPLIER);
        Some(&self.entries.get()?[(mixed >> LookupLayout::SHIFT) as usize])
    }

    fn table(&self) -> &[Cell<Entry<'gc>>; ENTRIES] {
        self.entries.get_or_init(|| {
            let entries = vec![Cell::default(); ENTRIES].into_boxed_slice();
            entries.try_into().ok().expect("that many were made")
        })
    }

    fn warm_up(&self) {
        self.misses.update(|misses| misses + 1);
        if self.misses.get() == WARM_UP {
            self.table();
        }
    }
}

impl<'gc> Heap<'gc> {
    /// Whether no prototype has ever had elements.
    pub fn has_no_inherited_elements(&self) -> bool {
        self.lookups.element_epoch.get() == 0
    }

    /// The shared table's address and epoch.
    pub fn lookup_table(&self) -> (usize, &Cell<u32>) {
        (self.lookups.table().as_ptr().expose_provenance(), &self.lookups.epoch)
    }
}

impl Class {
    /// Whether objects of this class answer for a name themselves, rather than from a slot.
    #[inline]
    pub(super) fn answers_for<'gc>(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> bool {
        match self {
            Self::Proxy | Self::CallableProxy => true,
            Self::Array => key == heap.length_key(),
            Self::TypedArray => key
                .as_string()
                .is_some_and(|name| number::canonical_numeric(name.text(heap)).is_some()),
            _ => false,
        }
    }
}

impl<'gc> ObjectRef<'gc> {
    /// Finds a key that is neither an index nor private.
    #[inline]
    pub fn lookup(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> Lookup<'gc> {
        self.cached_lookup(heap, key).unwrap_or_else(|| self.lookup_and_remember(heap, key))
    }

    /// `lookup`, if the shared table has the answer.
    #[inline(always)]
    pub fn cached_lookup(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> Option<Lookup<'gc>> {
        let shape = self.shape().address();
        let entry = heap.lookups.entry(shape, key.bits())?.get();
        if entry.shape != shape
            || entry.key != key.bits()
            || entry.epoch != heap.lookups.epoch.get()
        {
            return None;
        }
        let found = Found {
            holder: entry.holder.unwrap_or(self),
            slot: entry.slot.into(),
            attributes: Attributes::from_bits_retain(entry.attributes),
        };
        Some(if entry.is_found { Lookup::Found(found) } else { Lookup::Absent })
    }

    #[inline(never)]
    fn lookup_and_remember(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> Lookup<'gc> {
        if self.is_proxy() {
            return Lookup::Exotic(self);
        }
        let result = self.search_chain(heap, key);
        let shape = self.shape();
        let mut entry = Entry { shape: shape.address(), key: key.bits(), ..Entry::default() };
        match result {
            Lookup::Found(Found { holder, slot, attributes }) => {
                let Ok(slot) = u16::try_from(slot) else { return result };
                entry.holder = (holder != self).then_some(holder);
                (entry.slot, entry.attributes, entry.is_found) = (slot, attributes.bits(), true);
            }
            // A dictionary that lacks a key is about to gain it.
            Lookup::Absent if !shape.is_unique() || self.is_prototype() => {}
            _ => return result,
        }
        match heap.lookups.entry(entry.shape, entry.key) {
            Some(place) => {
                let is_own = entry.is_found && entry.holder.is_none();
                shape.note_cached(!is_own);
                if !is_own {
                    // While the chain has a validity cell, a change to it clears this table.
                    shape.chain_validity(heap);
                }
                if entry.holder.is_some_and(ObjectRef::is_young) {
                    heap.lookups.has_young_holder.set(true);
                }
                place.set(Entry { epoch: heap.lookups.epoch.get(), ..entry });
            }
            None if heap.fast_paths => heap.lookups.warm_up(),
            None => {}
        }
        result
    }

    /// `lookup` without the shared table.
    #[inline]
    pub fn search_chain(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> Lookup<'gc> {
        for holder in self.chain(heap) {
            if holder.class().answers_for(heap, key) {
                return Lookup::Exotic(holder);
            }
            if let Some((slot, attributes)) = holder.find_slot(heap, key) {
                return Lookup::Found(Found { holder, slot, attributes });
            }
        }
        Lookup::Absent
    }

    /// Whether iterating over this is just reading an array's elements in order.
    #[inline]
    pub fn iterates_plainly(self, heap: &Heap<'gc>, realm: Realm<'gc>) -> bool {
        self.class() == Class::Array
            && self.upholds(heap, realm, Premise::ArrayIteration, |evidence| {
                let iterators = realm.core(heap, Core::ArrayIteratorPrototype);
                let values = evidence.object(self, heap.symbol_key(WellKnown::Iterator));
                let next = evidence.object(iterators, heap.static_key(name!("next")));
                values == Some(realm.core(heap, Core::ArrayValues))
                    && next.is_some_and(|next| next.leaf() == Leaf::ArrayIteratorNext)
            })
    }

    /// Whether this object itself could answer for an index.
    pub fn may_have_elements(self) -> bool {
        let is_empty_string =
            |wrapper: &super::WrapperData<'gc>| wrapper.0.as_string().is_some_and(|s| s.is_empty());
        let is_exotic = (Class::String..=Class::CallableProxy).contains(&self.class())
            && !self.payload().is_some_and(is_empty_string);
        is_exotic || self.dense_len() > 0 || self.has_flag(ObjectFlags::SPARSE)
    }

    /// Whether anything up the prototype chain could answer for an index.
    #[inline(always)]
    pub fn inherits_elements(self, heap: &Heap<'gc>) -> bool {
        self.shape().elementless_at.get() != heap.lookups.element_epoch.get()
            && self.search_for_elements(heap)
    }

    #[inline(never)]
    fn search_for_elements(self, heap: &Heap<'gc>) -> bool {
        let has_elements = self.chain(heap).skip(1).any(Self::may_have_elements);
        if !has_elements {
            self.shape().elementless_at.set(heap.lookups.element_epoch.get());
        }
        has_elements
    }
}
