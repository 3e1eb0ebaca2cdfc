//! Shapes: an object's class, prototype and property layout behind one pointer.
//!
//! Objects that gain the same properties in the same order share a shape, found by following
//! transitions from their prototype's root shape. An object used as a dictionary or as a prototype
//! has a *unique* shape, changed in place and replaced whenever a cache could be misled.

use super::prototype::Family;
use super::table::Table;
use super::{
    Attributes, Class, Heap, Integrity, ObjectRef, Payload, PropertyKey, Traced, Tracer, pointer,
};
use foldhash::HashMap;
use gc_arena::{Finalization, Gc};
use std::cell::{Cell, RefCell};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct ShapeFlags: u8 {
        const UNIQUE = 1;
        const NOT_EXTENSIBLE = 1 << 1;
        /// The object's properties have not been made yet.
        const LAZY = 1 << 2;
        /// A cache relies on where this unique shape's properties are.
        const LAYOUT_CACHED = 1 << 3;
        /// A cache relies on this unique shape lacking a property.
        const ABSENCE_CACHED = 1 << 4;
        /// This unique shape has been replaced, so no object has it.
        const RETIRED = 1 << 5;
        /// A cache may hold this shape as the target of a transition: see `Shapes::reprieve`.
        const RECENT = 1 << 6;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Change<'gc> {
    Add(PropertyKey<'gc>, Attributes),
    Restrict(Integrity),
}

/// Held weakly, so that shapes die with their objects.
#[derive(Default)]
enum Transitions<'gc> {
    #[default]
    None,
    One(Change<'gc>, Shape<'gc>),
    Many(Box<HashMap<Change<'gc>, Shape<'gc>>>),
}

pub struct ShapeData<'gc> {
    pub(super) count: Cell<u32>,
    pub(super) flags: Cell<ShapeFlags>,
    pub class: Class,
    /// On a root: how many slots its objects have been seen to need.
    pub(super) expected_slots: Cell<u8>,
    pub prototype: Option<ObjectRef<'gc>>,
    pub(super) table: Table<'gc>,
    parent: Option<Shape<'gc>>,
    transitions: RefCell<Transitions<'gc>>,
    /// Present when the object is a prototype.
    pub(super) family: Cell<Option<Family<'gc>>>,
    pub(super) keys: Cell<Option<KeyList<'gc>>>,
    /// The latest epoch in which no prototype of this shape was found to have elements.
    pub(super) elementless_at: Cell<u64>,
}

pointer!(Shape => ShapeData<'gc>);

// SAFETY: everything is traced but the transitions, which `Shapes::forget_dead` prunes. A live
// transition's key is in its target's table.
unsafe impl<'gc> Traced<'gc> for ShapeData<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        *self.flags.get_mut() |= ShapeFlags::RECENT;
        self.prototype.trace(tracer);
        self.table.trace(tracer);
        self.parent.trace(tracer);
        self.family.trace(tracer);
        self.keys.trace(tracer);
    }
}

/// A shape's enumerable string keys in order, each with its slot.
pub struct KeyListData<'gc> {
    pub keys: Box<[(PropertyKey<'gc>, u32)]>,
    /// Whether each of them is a plain data slot with a name, and no enumerable symbol was left out.
    pub is_simple: bool,
    /// Whether each is also writable and configurable.
    pub is_all_plain: bool,
}

pointer!(KeyList => KeyListData<'gc>);

impl<'gc> KeyListData<'gc> {
    fn allocate(self, heap: &Heap<'gc>) -> KeyList<'gc> {
        heap.memory.charge(self.owned_bytes());
        KeyList(heap.allocate(self))
    }
}

impl<'gc> KeyList<'gc> {
    /// A list that belongs to no shape, and so has no slots.
    pub fn of(heap: &Heap<'gc>, keys: impl Iterator<Item = PropertyKey<'gc>>) -> Self {
        let keys = keys.map(|key| (key, 0)).collect();
        KeyListData { keys, is_simple: false, is_all_plain: false }.allocate(heap)
    }
}

// SAFETY: the keys are the only pointers.
unsafe impl<'gc> Traced<'gc> for KeyListData<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.keys.iter_mut().for_each(|(key, _)| key.trace(tracer));
    }

    fn owned_bytes(&self) -> usize {
        size_of_val(&*self.keys)
    }
}

/// The keys that a `for…in` loop will visit. Its second slot holds the next one's position.
pub struct KeyIterator<'gc> {
    pub(crate) object: Option<ObjectRef<'gc>>,
    pub(crate) keys: KeyList<'gc>,
    /// While the object has this shape, it still has every key.
    pub(crate) shape: Option<Shape<'gc>>,
}

// SAFETY: every field is traced.
unsafe impl<'gc> Traced<'gc> for KeyIterator<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.object.trace(tracer);
        self.keys.trace(tracer);
        self.shape.trace(tracer);
    }
}

// SAFETY: the table gives it for this class.
unsafe impl<'gc> Payload<'gc> for KeyIterator<'gc> {
    #[inline(always)]
    fn belongs_to(class: Class) -> bool {
        class == Class::KeyIterator
    }
}

#[derive(Default)]
pub(super) struct Shapes<'gc> {
    /// Every shape that has transitions, held weakly.
    parents: RefCell<Vec<Shape<'gc>>>,
    /// The roots for objects with no prototype.
    pub(super) orphans: RefCell<Vec<Shape<'gc>>>,
    /// The shapes that this cycle keeps only because they were recent.
    reprieved: RefCell<Vec<Shape<'gc>>>,
}

impl<'gc> Shapes<'gc> {
    pub(super) fn trace(&self, tracer: &mut impl Tracer<'gc>) {
        self.orphans.borrow_mut().trace(tracer);
    }

    /// Revives the targets of transitions that marking may have missed, and says whether there were any.
    ///
    /// Following a cached transition has no barrier. So an object that marking has passed may take
    /// a shape from code that then dies before marking reaches it. Such a shape is *recent*: it has
    /// been made or looked up since the last cycle, or else that cycle traced it through the cache.
    /// A recent shape lives for one more cycle, in which its objects will be seen with it.
    pub(super) fn reprieve(&self, finalization: &Finalization<'gc>) -> bool {
        let mut reprieved = self.reprieved.borrow_mut();
        let earlier = reprieved.len();
        let mut consider = |&target: &Shape<'gc>| {
            if Gc::is_dead(finalization, target.0)
                && target.flags.get().contains(ShapeFlags::RECENT)
                && target.prototype.is_none_or(|prototype| !prototype.is_dead(finalization))
            {
                Gc::resurrect(finalization, target.0);
                reprieved.push(target);
            }
        };
        for parent in &*self.parents.borrow() {
            match &*parent.transitions.borrow() {
                Transitions::None => {}
                Transitions::One(_, target) => consider(target),
                Transitions::Many(targets) => targets.values().for_each(&mut consider),
            }
        }
        reprieved.len() > earlier
    }

    pub(super) fn forget_dead(&self, finalization: &Finalization<'gc>) {
        for shape in self.reprieved.take() {
            shape.flags.update(|flags| flags - ShapeFlags::RECENT);
        }
        let is_live = |shape: &Shape<'gc>| !Gc::is_dead(finalization, shape.0);
        self.parents.borrow_mut().retain(|parent| {
            let mut transitions = parent.transitions.borrow_mut();
            match &mut *transitions {
                Transitions::One(_, target) if is_live(target) => {}
                Transitions::Many(targets) if is_live(parent) => {
                    targets.retain(|_, target| is_live(target));
                }
                _ => *transitions = Transitions::None,
            }
            !matches!(*transitions, Transitions::None)
        });
    }
}

impl<'gc> Shape<'gc> {
    pub(super) fn new(
        heap: &Heap<'gc>,
        class: Class,
        prototype: Option<ObjectRef<'gc>>,
        table: Table<'gc>,
        flags: ShapeFlags,
    ) -> Self {
        Self::with_parent(heap, class, prototype, table, flags, None)
    }

    fn with_parent(
        heap: &Heap<'gc>,
        class: Class,
        prototype: Option<ObjectRef<'gc>>,
        table: Table<'gc>,
        flags: ShapeFlags,
        parent: Option<Self>,
    ) -> Self {
        Self(heap.allocate(ShapeData {
            count: Cell::new(table.len()),
            flags: Cell::new(flags),
            class,
            expected_slots: Cell::new(0),
            prototype,
            table,
            parent,
            transitions: RefCell::default(),
            family: Cell::new(None),
            keys: Cell::new(None),
            elementless_at: Cell::new(0),
        }))
    }

    /// How many slots are in use.
    #[inline(always)]
    pub fn slot_count(self) -> u32 {
        self.count.get()
    }

    #[inline(always)]
    pub fn is_unique(self) -> bool {
        self.flags.get().contains(ShapeFlags::UNIQUE)
    }

    #[inline(always)]
    pub fn is_extensible(self) -> bool {
        !self.flags.get().contains(ShapeFlags::NOT_EXTENSIBLE)
    }

    pub fn is_retired(self) -> bool {
        self.flags.get().contains(ShapeFlags::RETIRED)
    }

    #[inline(always)]
    pub(super) fn is_lazy(self) -> bool {
        self.flags.get().contains(ShapeFlags::LAZY)
    }

    /// The shape that this one was reached from, by adding its last property or by restricting it.
    pub fn parent(self) -> Option<Self> {
        self.parent
    }

    /// How many slots a new object of this root shape should have room for.
    #[inline(always)]
    pub fn expected_slots(self) -> usize {
        self.expected_slots.get().into()
    }

    #[inline]
    pub fn find(self, key: PropertyKey<'gc>) -> Option<(u32, Attributes)> {
        self.table.find(key, self.slot_count())
    }

    /// Each property's slot, key and attributes, oldest first.
    pub fn properties(self) -> impl Iterator<Item = (u32, PropertyKey<'gc>, Attributes)> {
        (0..self.slot_count()).filter_map(move |slot| {
            let (key, attributes) = self.table.entry(slot);
            (!key.is_tombstone()).then_some((slot, key, attributes))
        })
    }

    pub(super) fn entries(self) -> impl Iterator<Item = (PropertyKey<'gc>, Attributes)> {
        (0..self.slot_count()).map(move |slot| self.table.entry(slot))
    }

    /// Records that a cache holds this shape, so that a change to its object replaces it.
    #[inline]
    pub fn note_cached(self, relies_on_absence: bool) {
        let absence =
            if relies_on_absence { ShapeFlags::ABSENCE_CACHED } else { ShapeFlags::empty() };
        self.flags.update(|flags| flags | ShapeFlags::LAYOUT_CACHED | absence);
    }

    pub fn enumerable_keys(self, heap: &Heap<'gc>) -> KeyList<'gc> {
        if let Some(list) = self.keys.get() {
            return list;
        }
        let (mut is_simple, mut is_all_plain) = (true, true);
        let mut keys = Vec::with_capacity(self.slot_count() as usize);
        for (slot, key, attributes) in self.properties() {
            if attributes.contains(Attributes::ENUMERABLE) {
                is_simple &= key.as_string().is_some()
                    && !attributes.intersects(Attributes::ACCESSOR | Attributes::CELL);
                is_all_plain &= attributes == Attributes::PLAIN;
                keys.extend(key.as_string().map(|_| (key, slot)));
            }
        }
        let list = KeyListData { keys: keys.into(), is_simple, is_all_plain }.allocate(heap);
        self.keys.set(Some(list));
        list
    }

    /// The shared shape with one more property, which must be new.
    #[inline]
    pub fn with_property(
        self,
        heap: &Heap<'gc>,
        key: PropertyKey<'gc>,
        attributes: Attributes,
    ) -> Self {
        let change = Change::Add(key, attributes);
        self.follow(change).unwrap_or_else(|| {
            let is_last_in_chain = self.table.len() == self.slot_count();
            let table =
                if is_last_in_chain { self.table } else { Table::new(heap, self.entries()) };
            table.push(heap, key, attributes);
            self.branch(heap, change, table, self.flags.get())
        })
    }

    /// The shared shape that this one becomes when it is frozen, sealed or closed to additions.
    pub(super) fn restricted(self, heap: &Heap<'gc>, level: Integrity) -> Self {
        let change = Change::Restrict(level);
        self.follow(change).unwrap_or_else(|| {
            let entries = self.entries().map(|(key, was)| (key, level.restrict(key, was)));
            let flags = self.flags.get() | ShapeFlags::NOT_EXTENSIBLE;
            self.branch(heap, change, Table::new(heap, entries), flags)
        })
    }

    #[inline]
    fn follow(self, change: Change<'gc>) -> Option<Self> {
        let target = match &*self.transitions.borrow() {
            Transitions::None => None,
            Transitions::One(known, target) => (*known == change).then_some(*target),
            Transitions::Many(targets) => targets.get(&change).copied(),
        }?;
        target.flags.update(|flags| flags | ShapeFlags::RECENT);
        Some(target)
    }

    fn branch(
        self,
        heap: &Heap<'gc>,
        change: Change<'gc>,
        table: Table<'gc>,
        flags: ShapeFlags,
    ) -> Self {
        assert!(!self.is_unique() && !self.is_lazy(), "only shared shapes have transitions");
        let target = Self::with_parent(heap, self.class, self.prototype, table, flags, Some(self));
        let mut transitions = self.transitions.borrow_mut();
        match &mut *transitions {
            Transitions::None => {
                heap.shapes.parents.borrow_mut().push(self);
                *transitions = Transitions::One(change, target);
            }
            &mut Transitions::One(known, other) => {
                let both = [(known, other), (change, target)].into_iter().collect();
                *transitions = Transitions::Many(Box::new(both));
            }
            Transitions::Many(targets) => {
                targets.insert(change, target);
            }
        }
        target
    }
}
