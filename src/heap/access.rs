//! Reading and assigning properties, as far as that can go without running a script.

use super::{
    Attributes, Class, Heap, Lookup, ObjectFlags, ObjectRef, PropertyKey, TypedArrayData, Value,
};

pub enum Read<'gc> {
    Value(Value<'gc>),
    Getter(Value<'gc>),
    /// The read carries on at this proxy, or at this namespace, whose export is uninitialised.
    Exotic(ObjectRef<'gc>),
}

pub enum Write<'gc> {
    Done,
    Setter(Value<'gc>),
    /// Nothing has changed: the assignment fails, or needs the general algorithm.
    General,
}

impl<'gc> Read<'gc> {
    /// What reading a slot of `holder` comes to.
    #[inline]
    fn of(holder: ObjectRef<'gc>, stored: Value<'gc>) -> Self {
        match stored.as_accessor() {
            Some(accessor) if accessor.getter.is_undefined() => Self::Value(Value::UNDEFINED),
            Some(accessor) => Self::Getter(accessor.getter),
            None => stored.present().map_or(Self::Exotic(holder), Self::Value),
        }
    }
}

impl<'gc> ObjectRef<'gc> {
    #[inline(always)]
    pub fn read(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> Read<'gc> {
        let is_indirect = |it: Attributes| it.intersects(Attributes::ACCESSOR | Attributes::CELL);
        // The table never has an index.
        match self.cached_lookup(heap, key) {
            Some(Lookup::Found(found)) if !is_indirect(found.attributes) => {
                Read::Value(found.holder.slot(found.slot))
            }
            Some(Lookup::Absent) => Read::Value(Value::UNDEFINED),
            _ => self.read_in_full(heap, key),
        }
    }

    #[inline(never)]
    fn read_in_full(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> Read<'gc> {
        if let Some(index) = key.as_index() {
            return match self.dense_element(index as usize) {
                Some(value) => Read::Value(value),
                None => self.read_missing_element(heap, index),
            };
        }
        match self.lookup(heap, key) {
            Lookup::Found(found) => Read::of(found.holder, found.holder.slot_value(found.slot)),
            Lookup::Absent => Read::Value(Value::UNDEFINED),
            Lookup::Exotic(holder) if holder.is_proxy() => Read::Exotic(holder),
            // Otherwise it is an array's length, or a number that no typed array has as an index.
            Lookup::Exotic(holder) => {
                Read::Value(holder.array_length().map_or(Value::UNDEFINED, Value::from))
            }
        }
    }

    fn read_missing_element(self, heap: &Heap<'gc>, index: u32) -> Read<'gc> {
        let mut holder = self;
        loop {
            if holder.is_proxy() {
                return Read::Exotic(holder);
            } else if let Some(typed) = holder.payload::<TypedArrayData<'gc>>() {
                return Read::Value(typed.get(heap, index as usize).unwrap_or(Value::UNDEFINED));
            } else if let Some(property) = holder.get_own(heap, index.into()) {
                return Read::of(holder, property.value);
            }
            match holder.prototype() {
                Some(next) if holder != self || self.inherits_elements(heap) => holder = next,
                _ => return Read::Value(Value::UNDEFINED),
            }
        }
    }

    /// The value of a data property, own or inherited; `undefined` if there is none.
    #[inline(always)]
    pub fn read_data(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> Option<Value<'gc>> {
        match self.read(heap, key) {
            Read::Value(value) => Some(value),
            _ => None,
        }
    }

    /// Whether `get_own`, `own_keys` and `restrict` tell the whole truth about this object.
    #[inline]
    pub fn is_ordinary(self) -> bool {
        !matches!(
            self.class(),
            Class::Proxy | Class::CallableProxy | Class::TypedArray | Class::Namespace
        )
    }

    /// Whether `get_own` would find anything. The shared table often knows.
    #[inline]
    pub fn has_own(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> bool {
        match key.as_index().is_none().then(|| self.cached_lookup(heap, key)).flatten() {
            Some(Lookup::Found(found)) => found.holder == self,
            Some(Lookup::Absent) => false,
            _ => self.get_own(heap, key).is_some(),
        }
    }

    /// Whether it is known, without running a script, that the own property is configurable or absent.
    #[inline]
    pub fn is_surely_configurable(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> bool {
        if !self.is_ordinary() {
            return false;
        }
        let attributes = match key.as_index().is_none().then(|| self.lookup(heap, key)) {
            Some(Lookup::Found(found)) => (found.holder == self).then_some(found.attributes),
            Some(Lookup::Absent) => None,
            _ => self.get_own(heap, key).map(|own| own.attributes),
        };
        attributes.is_none_or(|attributes| attributes.contains(Attributes::CONFIGURABLE))
    }

    /// The enumerable keys, if they are all names of plain data slots: no elements, symbols or getters.
    #[inline]
    pub fn simple_keys(self, heap: &Heap<'gc>) -> Option<super::KeyList<'gc>> {
        self.materialize(heap);
        let is_simple = heap.fast_paths && self.is_ordinary() && !self.may_have_elements();
        is_simple.then(|| self.shape().enumerable_keys(heap)).filter(|list| list.is_simple)
    }

    /// Whether the object has or inherits a property, unless a proxy must be asked.
    pub fn try_has(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> Result<bool, ObjectRef<'gc>> {
        let Some(index) = key.as_index() else {
            return match self.lookup(heap, key) {
                Lookup::Found(_) => Ok(true),
                Lookup::Absent => Ok(false),
                Lookup::Exotic(holder) if holder.is_proxy() => Err(holder),
                Lookup::Exotic(holder) => Ok(holder.class() == Class::Array),
            };
        };
        for holder in self.chain(heap) {
            if holder.is_proxy() {
                return Err(holder);
            } else if let Some(typed) = holder.payload::<TypedArrayData<'gc>>() {
                return Ok((index as usize) < typed.len());
            } else if holder.get_own(heap, key).is_some() {
                return Ok(true);
            } else if holder == self && !self.inherits_elements(heap) {
                break;
            }
        }
        Ok(false)
    }

    /// Assigns with the object itself as the receiver.
    #[inline]
    pub fn write(self, heap: &Heap<'gc>, key: PropertyKey<'gc>, value: Value<'gc>) -> Write<'gc> {
        match key.as_index() {
            Some(index) if self.replace_element(heap, index as usize, value) => Write::Done,
            Some(index) => self.write_missing_element(heap, index, value),
            None => self.write_found(heap, key, value, self.lookup(heap, key), true),
        }
    }

    /// Finishes assigning a name that has been looked up.
    #[inline]
    pub fn write_found(
        self,
        heap: &Heap<'gc>,
        key: PropertyKey<'gc>,
        value: Value<'gc>,
        lookup: Lookup<'gc>,
        is_computed: bool,
    ) -> Write<'gc> {
        match lookup {
            Lookup::Found(found) if found.holder.class() == Class::Namespace => {
                return Write::General;
            }
            Lookup::Found(found) if !found.attributes.contains(Attributes::WRITABLE) => {
                let setter = found.holder.slot(found.slot).as_accessor().map(|pair| pair.setter);
                return setter
                    .filter(|setter| setter.is_object())
                    .map_or(Write::General, Write::Setter);
            }
            Lookup::Found(found) if found.holder == self => {
                match self.slot(found.slot).as_cell() {
                    Some(cell) => cell.set(heap, value),
                    None => self.set_slot(heap, found.slot, value),
                }
                return Write::Done;
            }
            Lookup::Exotic(holder) if holder == self => return self.write_length(heap, value),
            Lookup::Exotic(_) => return Write::General,
            Lookup::Found(_) | Lookup::Absent => {}
        }
        if !self.shape().is_extensible() {
            return Write::General;
        }
        self.materialize(heap);
        match is_computed {
            true => self.add_computed_property(heap, key, value, Attributes::PLAIN),
            false => self.add_property(heap, key, value, Attributes::PLAIN),
        }
        Write::Done
    }

    fn write_length(self, heap: &Heap<'gc>, value: Value<'gc>) -> Write<'gc> {
        match value.as_int().map(u32::try_from) {
            Some(Ok(length))
                if self.class() == Class::Array && !self.has_flag(ObjectFlags::GUARDED) =>
            {
                self.set_array_length(heap, length);
                Write::Done
            }
            _ => Write::General,
        }
    }

    fn write_missing_element(self, heap: &Heap<'gc>, index: u32, value: Value<'gc>) -> Write<'gc> {
        if let Some(typed) = self.payload::<TypedArrayData<'gc>>() {
            return if typed.try_set(index as usize, value) { Write::Done } else { Write::General };
        }
        let is_exotic = (Class::String..=Class::CallableProxy).contains(&self.class());
        let is_length_fixed =
            self.payload::<super::ArrayData>().is_some_and(|a| !a.is_length_writable());
        let is_plain = |property: super::Property<'gc>| property.attributes == Attributes::PLAIN;
        if is_exotic
            || is_length_fixed
            || !self.shape().is_extensible()
            || self.inherits_elements(heap)
            || !self.get_own(heap, index.into()).is_none_or(is_plain)
        {
            return Write::General;
        }
        self.put_own(heap, index.into(), value, Attributes::PLAIN);
        Write::Done
    }
}
