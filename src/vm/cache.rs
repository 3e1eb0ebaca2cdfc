//! Inline caches beyond the simplest: a site remembers a few shapes and what was found for each.

use super::frame::Frame;
use crate::heap::{
    Attributes, Code, Found, Heap, Lookup, ObjectRef, PropertyKey, Shape, Traced, Tracer, Validity,
    Value,
};
use std::cell::Cell;
use std::rc::Rc;

pub const SITE_ENTRIES: usize = 4;
/// A site that has missed this often, for whatever reason, stops caching.
const MAX_MISSES: u32 = 40;

/// What a read of a missing property points at.
static UNDEFINED: u64 = crate::heap::encoding::UNDEFINED;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Access {
    /// The slot holds the value.
    Data,
    /// The property is added by moving to the next shape.
    Transition,
    /// The slot holds a cell.
    Cell,
    /// The slot holds a getter and a setter.
    Accessor,
    /// The object is a typed array, and the getter is the one for its length.
    TypedLength,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Entry<'gc> {
    pub shape: Option<Shape<'gc>>,
    /// Guards the prototype chain. The site holds a reference to it.
    pub validity: *const Validity,
    /// A prototype's slot, or null for the object's own.
    pub address: *const Value<'gc>,
    /// The shape after a transition, or the prototype that `instanceof` was asked about. It is old.
    pub other: usize,
    pub slot: u32,
    pub access: Access,
}

impl<'gc> Entry<'gc> {
    const EMPTY: Self = Self {
        shape: None,
        validity: std::ptr::null(),
        address: std::ptr::null(),
        other: 0,
        slot: 0,
        access: Access::Data,
    };

    pub fn own(shape: Shape<'gc>, slot: u32) -> Self {
        Self { shape: Some(shape), slot, ..Self::EMPTY }
    }

    /// What a lookup on `object` found, if that can be cached.
    pub fn for_lookup(object: ObjectRef<'gc>, lookup: Lookup<'gc>) -> Option<Self> {
        let entry = Self::own(object.shape(), 0);
        match lookup {
            Lookup::Exotic(_) => None,
            Lookup::Absent => {
                Some(Self { address: std::ptr::from_ref(&UNDEFINED).cast(), ..entry })
            }
            Lookup::Found(Found { holder, slot, attributes }) => {
                let address = if holder == object {
                    std::ptr::null()
                } else {
                    holder.slot_address(slot).cast_const()
                };
                let access = match (
                    attributes.contains(Attributes::ACCESSOR),
                    attributes.contains(Attributes::CELL),
                ) {
                    (true, _) => Access::Accessor,
                    (false, true) => Access::Cell,
                    (false, false) => Access::Data,
                };
                Some(Self { address, slot, access, ..entry })
            }
        }
    }

    fn other(&self) -> Option<gc_arena::Gc<'gc, ()>> {
        let pointer = std::ptr::with_exposed_provenance(self.other);
        // SAFETY: it is the address of a shape or an old object, which the site keeps alive.
        (self.other != 0).then(|| unsafe { gc_arena::Gc::from_ptr(pointer) })
    }

    pub fn is_own_data(&self) -> bool {
        self.access == Access::Data && self.address.is_null()
    }

    #[inline(always)]
    fn is_valid(&self) -> bool {
        // SAFETY: an entry with a shape has a validity cell, which its site keeps alive.
        unsafe { (*self.validity).is_valid() }
    }

    #[inline(always)]
    pub fn fits(&self, object: ObjectRef<'gc>) -> bool {
        self.shape == Some(object.shape()) && self.is_valid()
    }

    /// What the slot holds, for an object that this entry fits.
    #[inline(always)]
    pub fn stored(&self, object: ObjectRef<'gc>) -> Value<'gc> {
        let address = if self.address.is_null() {
            object.slot_address(self.slot).cast_const()
        } else {
            self.address
        };
        // SAFETY: the shape has the slot; or it keeps the prototype alive, whose slots cannot move
        // while the validity cell holds.
        unsafe { *address }
    }
}

#[repr(C)]
pub struct Site<'gc> {
    entries: [Cell<Entry<'gc>>; SITE_ENTRIES],
    pub key: Cell<PropertyKey<'gc>>,
    /// The function that a `new` has constructed with.
    callee: Cell<Option<Code<'gc>>>,
    misses: Cell<u32>,
    has_overflowed: Cell<bool>,
}

impl<'gc> Site<'gc> {
    pub fn new(key: PropertyKey<'gc>) -> Self {
        Self {
            entries: [const { Cell::new(Entry::EMPTY) }; SITE_ENTRIES],
            key: Cell::new(key),
            callee: Cell::new(None),
            misses: Cell::new(0),
            has_overflowed: Cell::new(false),
        }
    }

    /// Changing the site invalidates this, so the borrow must end before that.
    #[inline(always)]
    pub fn entry(&self, position: usize) -> &Entry<'gc> {
        // SAFETY: entries change only through `replace`, which no caller runs during the borrow.
        unsafe { &*self.entries[position].as_ptr() }
    }

    /// The shapes that have been met, and that objects may still have.
    pub fn shapes(&self) -> impl Iterator<Item = Shape<'gc>> {
        self.entries
            .iter()
            .filter_map(|entry| entry.get().shape)
            .filter(|shape| !shape.is_retired())
    }

    /// Whether it has met more shapes than it holds.
    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed.get()
    }

    /// Goes up as the site learns, until it stops caching.
    pub fn changes(&self) -> u32 {
        self.misses.get().min(MAX_MISSES)
    }

    #[inline(always)]
    pub fn callee(&self) -> Option<Code<'gc>> {
        self.callee.get()
    }

    pub fn set_callee(&self, heap: &Heap<'gc>, code: Code<'gc>) {
        heap.keep(code);
        self.callee.set(Some(code));
    }

    /// The entries that still hold.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'gc>> {
        let is_current = |entry: &Entry<'gc>| {
            entry.shape.is_some_and(|shape| !shape.is_retired()) && entry.is_valid()
        };
        self.entries.iter().map(Cell::get).filter(is_current)
    }

    #[inline(always)]
    pub fn find(&self, object: ObjectRef<'gc>) -> Option<&Entry<'gc>> {
        let shape = Some(object.shape());
        (0..SITE_ENTRIES)
            .map(|position| self.entry(position))
            .find(|entry| entry.shape == shape)
            .filter(|entry| entry.is_valid())
    }

    /// Adds an entry, unless the site is full or has missed too often. An entry that `needs_chain`
    /// holds only while the shape's prototypes stay as they are.
    pub fn add(&self, heap: &Heap<'gc>, entry: Entry<'gc>, needs_chain: bool) -> bool {
        self.misses.update(|misses| misses.saturating_add(1));
        let is_stale =
            |old: &Entry<'gc>| old.shape.is_none_or(Shape::is_retired) || !old.is_valid();
        let position_where = |test: &dyn Fn(&Entry<'gc>) -> bool| {
            (0..SITE_ENTRIES).find(|&position| test(self.entry(position)))
        };
        let position =
            position_where(&|old| old.shape == entry.shape).or_else(|| position_where(&is_stale));
        let Some(position) = position.filter(|_| self.misses.get() <= MAX_MISSES) else {
            self.has_overflowed.set(true);
            return false;
        };
        self.put(heap, position, entry, needs_chain);
        true
    }

    /// Sets one entry, which must have a shape.
    pub fn put(&self, heap: &Heap<'gc>, position: usize, entry: Entry<'gc>, needs_chain: bool) {
        let shape = entry.shape.expect("an entry is for a shape");
        shape.note_cached(needs_chain);
        let validity =
            if needs_chain { shape.chain_validity(heap) } else { heap.lasting_validity() };
        heap.keep((shape, entry.other()));
        self.replace(position, Entry { validity: Rc::into_raw(validity), ..entry });
    }

    pub fn clear(&self) {
        (0..SITE_ENTRIES).for_each(|position| self.replace(position, Entry::EMPTY));
    }

    fn replace(&self, position: usize, entry: Entry<'gc>) {
        let old = self.entries[position].replace(entry);
        if !old.validity.is_null() {
            // SAFETY: `put` made the pointer from a reference that it kept.
            drop(unsafe { Rc::from_raw(old.validity) });
        }
    }

    pub(super) fn trace(&self, tracer: &mut impl Tracer<'gc>) {
        tracer.cell(&self.key);
        tracer.cell(&self.callee);
        for entry in self.entries.iter().map(Cell::get) {
            (entry.shape, entry.other()).trace(tracer);
        }
    }
}

impl Drop for Site<'_> {
    fn drop(&mut self) {
        self.clear();
    }
}

impl<'gc> Frame<'gc> {
    /// The site of an operation whose opcode has one.
    #[inline(always)]
    pub fn site(&self) -> &'gc Site<'gc> {
        // SAFETY: an operation is given such an opcode only together with a site, which its code owns.
        unsafe { &*std::ptr::with_exposed_provenance(self.operation().data.get() as usize) }
    }

    /// The shape of an operation whose opcode keeps one in its `data`.
    #[inline(always)]
    pub fn cached_shape(&self) -> Option<Shape<'gc>> {
        let address = self.operation().data.get() as usize;
        // SAFETY: such an opcode has a shape there or nothing, and its code traces it.
        (address != 0).then(|| unsafe { Shape::from_address(address) })
    }

    #[inline]
    pub fn cache_shape(&self, shape: Shape<'gc>) {
        self.heap().keep(shape);
        self.operation().data.set(shape.address() as u64);
    }

    /// The name that a property instruction is about.
    pub fn property_name(&self) -> PropertyKey<'gc> {
        self.lowered().property_name(self.heap(), self.code(), self.operation())
    }
}
