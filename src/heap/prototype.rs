//! What an object carries once it is a prototype: its heirs' root shapes, and a validity cell.

use super::shape::ShapeFlags;
use super::table::Table;
use super::{Class, Heap, ObjectFlags, ObjectRef, Realm, Recipe, Shape, Traced, Tracer, pointer};
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

/// Stays valid while a prototype, and all those above it, keep their layout and their links.
#[repr(C)]
pub struct Validity {
    is_valid: Cell<bool>,
    /// The cells of the prototypes directly below, and of compiled code.
    dependents: RefCell<Vec<Weak<Validity>>>,
}

impl Validity {
    pub fn new() -> Rc<Self> {
        Rc::new(Self { is_valid: Cell::new(true), dependents: RefCell::default() })
    }

    #[inline(always)]
    pub fn is_valid(&self) -> bool {
        self.is_valid.get()
    }

    /// Has another cell fall when this one does.
    pub fn add_dependent(&self, dependent: &Rc<Self>) {
        let mut dependents = self.dependents.borrow_mut();
        if dependents.len() == dependents.capacity() {
            dependents.retain(|dependent| dependent.strong_count() > 0);
            // Leaves room for as many again, so that pruning stays amortised.
            let survivors = dependents.len();
            dependents.reserve(survivors);
        }
        dependents.push(Rc::downgrade(dependent));
    }

    pub(super) fn invalidate(self: Rc<Self>) {
        let mut pending = vec![self];
        while let Some(cell) = pending.pop() {
            cell.is_valid.set(false);
            pending.extend(cell.dependents.take().iter().filter_map(Weak::upgrade));
        }
    }
}

#[derive(Default)]
pub struct FamilyData<'gc> {
    /// One for each class of object that inherits from this prototype.
    roots: RefCell<SmallVec<[Shape<'gc>; 2]>>,
    validity: RefCell<Option<Rc<Validity>>>,
    /// The slots that compiled code takes for constants, and those that it must not.
    pub(super) watched_slots: Cell<u64>,
    pub(super) assigned_slots: Cell<u64>,
    /// How to make the properties of a builtin that nothing has touched yet.
    pub(super) recipe: Cell<Option<(Realm<'gc>, &'static dyn Recipe)>>,
}

pointer!(Family => FamilyData<'gc>);

// SAFETY: the roots and the realm are the only pointers.
unsafe impl<'gc> Traced<'gc> for FamilyData<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.roots.get_mut().as_mut_slice().trace(tracer);
        self.recipe.get().map(|(realm, _)| realm).trace(tracer);
    }
}

impl<'gc> Family<'gc> {
    /// Tells every cache that looked through this prototype that it has changed.
    pub(super) fn invalidate(self, heap: &Heap<'gc>) {
        if let Some(validity) = self.validity.take() {
            validity.invalidate();
            heap.lookups.clear();
        }
    }

    #[inline]
    fn current_validity(self) -> Option<Rc<Validity>> {
        self.validity.borrow().clone().filter(|validity| validity.is_valid())
    }
}

impl<'gc> ObjectRef<'gc> {
    /// Makes this object a prototype, if it is not one yet.
    #[inline]
    pub(super) fn family(self, heap: &Heap<'gc>) -> Family<'gc> {
        self.shape().family.get().unwrap_or_else(|| {
            self.materialize(heap);
            // A cache may assign to the slots of a dictionary, which could not then be watched.
            self.renew_shape(heap);
            self.found_family(heap)
        })
    }

    pub(super) fn found_family(self, heap: &Heap<'gc>) -> Family<'gc> {
        let family = Family(heap.allocate(FamilyData::default()));
        self.shape().family.set(Some(family));
        self.insert_flags(ObjectFlags::GUARDED);
        if self.is_young() && self.has_room_for(0) && !self.has_flag(ObjectFlags::OWNS_SLOTS) {
            // This takes the slots out of the nursery, now that caches may point at them.
            self.resize_slots(heap, self.slot_capacity());
        }
        if self.may_have_elements() {
            heap.lookups.note_inherited_elements();
        }
        family
    }

    #[inline]
    pub fn is_prototype(self) -> bool {
        self.shape().family.get().is_some()
    }

    /// This object and its prototypes. A chain may be very long, so each link hastens the next poll.
    #[inline]
    pub fn chain(self, heap: &Heap<'gc>) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |link| {
            heap.memory.hasten_poll(1);
            link.prototype()
        })
    }
}

impl<'gc> Shape<'gc> {
    /// The cell that guards this shape's prototype chain.
    pub fn chain_validity(self, heap: &Heap<'gc>) -> Rc<Validity> {
        self.prototype.map_or_else(|| heap.lasting_validity(), |it| it.heirs_validity(heap))
    }
}

impl<'gc> ObjectRef<'gc> {
    /// The cell that guards this prototype and those above it.
    pub fn heirs_validity(self, heap: &Heap<'gc>) -> Rc<Validity> {
        let mut unguarded = SmallVec::<[Family<'gc>; 8]>::new();
        let mut chain = std::iter::successors(Some(self), |object| object.prototype());
        let mut above = chain.find_map(|prototype| {
            let family = prototype.family(heap);
            family.current_validity().or_else(|| {
                unguarded.push(family);
                None
            })
        });
        for family in unguarded.into_iter().rev() {
            let validity = Validity::new();
            above.inspect(|above| above.add_dependent(&validity));
            family.validity.replace(Some(validity.clone()));
            above = Some(validity);
        }
        above.unwrap_or_else(|| heap.lasting_validity())
    }
}

impl<'gc> Heap<'gc> {
    /// A cell that depends on nothing, and so is valid for ever.
    pub fn lasting_validity(&self) -> Rc<Validity> {
        self.lasting_validity.clone()
    }

    /// The shape of a new object with no properties.
    #[inline]
    pub fn root_shape(&self, prototype: Option<ObjectRef<'gc>>, class: Class) -> Shape<'gc> {
        self.find_root(prototype, class, ShapeFlags::empty())
    }

    #[inline(always)]
    pub(super) fn find_root(
        &self,
        prototype: Option<ObjectRef<'gc>>,
        class: Class,
        flags: ShapeFlags,
    ) -> Shape<'gc> {
        let family = prototype.map(|prototype| prototype.family(self));
        let matches = |root: &&Shape<'gc>| {
            root.class == class && root.is_lazy() == flags.contains(ShapeFlags::LAZY)
        };
        let known = match family {
            Some(family) => family.roots.borrow().iter().find(matches).copied(),
            None => self.shapes.orphans.borrow().iter().find(matches).copied(),
        };
        known.unwrap_or_else(|| self.add_root(prototype, class, flags))
    }

    #[cold]
    fn add_root(
        &self,
        prototype: Option<ObjectRef<'gc>>,
        class: Class,
        flags: ShapeFlags,
    ) -> Shape<'gc> {
        let root = Shape::new(self, class, prototype, Table::new(self, []), flags);
        match prototype.map(|prototype| prototype.family(self)) {
            Some(family) => family.roots.borrow_mut().push(root),
            None => self.shapes.orphans.borrow_mut().push(root),
        }
        root
    }
}
