//! What reading or assigning a name comes to for every object of one shape, as caches and compiled
//! code need to know. An answer that looks at prototypes holds while the shape's chain is valid.

use super::properties::MAX_SHARED_PROPERTIES;
use super::{Attributes, Class, Heap, Lookup, PropertyKey, Shape, Value};
use crate::name;

pub enum ShapeLookup<'gc> {
    Own(u32, Attributes),
    /// What the search finds from the prototype on.
    Inherited(Lookup<'gc>),
    /// The object answers for this key itself, or has yet to make its properties.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WritePlan<'gc> {
    /// The object's own slot takes the value.
    Replace(u32),
    /// The object moves to this shape, whose last slot takes the value.
    Add(Shape<'gc>),
    Setter(Value<'gc>),
}

impl<'gc> Shape<'gc> {
    /// Finds a key that is neither an index nor private.
    pub fn lookup(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> ShapeLookup<'gc> {
        if self.class.answers_for(heap, key) || (self.is_lazy() && self.may_make(heap, key)) {
            return ShapeLookup::Unknown;
        }
        match (self.find(key), self.prototype) {
            (Some((slot, attributes)), _) => ShapeLookup::Own(slot, attributes),
            (None, Some(prototype)) => ShapeLookup::Inherited(prototype.search_chain(heap, key)),
            (None, None) => ShapeLookup::Inherited(Lookup::Absent),
        }
    }

    /// Whether a key could be among the properties that an untouched object of this shape will make.
    pub(super) fn may_make(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> bool {
        let names = [name!("prototype"), name!("length"), name!("name")];
        self.family.get().is_some() || names.into_iter().any(|name| heap.static_key(name) == key)
    }

    /// The shape that an object moves to on gaining a property that it lacks, if all would share that.
    pub fn next_shared(
        self,
        heap: &Heap<'gc>,
        key: PropertyKey<'gc>,
        attributes: Attributes,
    ) -> Option<Self> {
        let is_shared =
            !self.is_unique() && !self.is_lazy() && self.slot_count() < MAX_SHARED_PROPERTIES;
        (is_shared && self.is_extensible()).then(|| self.with_property(heap, key, attributes))
    }

    /// How to assign a name, or to define it. None if that fails or takes the general algorithm.
    pub fn plan_write(
        self,
        heap: &Heap<'gc>,
        key: PropertyKey<'gc>,
        defines: bool,
    ) -> Option<WritePlan<'gc>> {
        match self.lookup(heap, key) {
            _ if self.class == Class::Namespace => return None,
            ShapeLookup::Unknown => return None,
            ShapeLookup::Own(slot, attributes) => {
                let is_plain = attributes.contains(Attributes::WRITABLE)
                    && !attributes.contains(Attributes::CELL);
                let is_replaced = if defines { attributes == Attributes::PLAIN } else { is_plain };
                return is_replaced.then(|| {
                    self.give_up_watching(heap, slot);
                    WritePlan::Replace(slot)
                });
            }
            _ if defines => {}
            ShapeLookup::Inherited(Lookup::Absent) => {}
            ShapeLookup::Inherited(Lookup::Exotic(_)) => return None,
            ShapeLookup::Inherited(Lookup::Found(found))
                if found.holder.class() == Class::Namespace =>
            {
                return None;
            }
            ShapeLookup::Inherited(Lookup::Found(found))
                if found.attributes.contains(Attributes::WRITABLE) => {}
            ShapeLookup::Inherited(Lookup::Found(found)) => {
                let setter = found.holder.slot(found.slot).as_accessor()?.setter;
                return setter.is_object().then_some(WritePlan::Setter(setter));
            }
        }
        self.next_shared(heap, key, Attributes::PLAIN).map(WritePlan::Add)
    }
}
