//! Own properties: finding, storing and removing them, with no checks that the language allows it.
//!
//! Proxies and the elements of typed arrays are left to the runtime.

use super::object::MAX_INLINE_SLOTS;
use super::shape::ShapeFlags;
use super::table::Table;
use super::{
    ArrayData, Attributes, Class, Heap, ObjectFlags, ObjectRef, PropertyKey, Shape, StringRef,
    Value, WrapperData,
};

/// An object with more properties than this gets a shape of its own.
pub(super) const MAX_SHARED_PROPERTIES: u32 = 1024;
/// The same, when a property is added under a computed key: the object is probably a dictionary.
pub(super) const MAX_SHARED_COMPUTED_PROPERTIES: u32 = 48;

#[derive(Clone, Copy)]
pub struct Property<'gc> {
    /// The value, or the accessor pair. An export that is not yet initialised is a hole.
    pub value: Value<'gc>,
    pub attributes: Attributes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Integrity {
    NotExtensible,
    Sealed,
    Frozen,
}

impl Integrity {
    pub(super) fn restrict(self, key: PropertyKey<'_>, attributes: Attributes) -> Attributes {
        match self {
            _ if key.is_private() => attributes,
            Self::NotExtensible => attributes,
            Self::Sealed => attributes - Attributes::CONFIGURABLE,
            Self::Frozen => attributes - Attributes::CONFIGURABLE - Attributes::WRITABLE,
        }
    }
}

impl<'gc> ObjectRef<'gc> {
    pub fn get_own(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> Option<Property<'gc>> {
        if let Some(index) = key.as_index() {
            if let Some(value) = self.dense_element(index as usize) {
                return Some(Property { value, attributes: self.dense_attributes() });
            }
            if let Some(unit) = self.wrapped_string().and_then(|s| s.text(heap).get(index as usize))
            {
                let value = heap.unit_string(unit).into();
                return Some(Property { value, attributes: Attributes::ENUMERABLE });
            }
            if !self.has_flag(ObjectFlags::SPARSE) {
                return None;
            }
        } else if let Some(array) = self.payload::<ArrayData>()
            && key == heap.length_key()
        {
            let writable = Attributes::from_bits_retain(array.is_length_writable().into());
            return Some(Property { value: array.length().into(), attributes: writable });
        }
        let (slot, attributes) = self.find_slot(heap, key)?;
        Some(Property { value: self.slot_value(slot), attributes: attributes - Attributes::CELL })
    }

    /// Finds a property that is stored in a slot.
    #[inline]
    pub fn find_slot(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> Option<(u32, Attributes)> {
        if self.shape().is_lazy() {
            self.materialize_for(heap, key);
        }
        self.shape().find(key)
    }

    /// What a slot holds, looking through a cell.
    #[inline]
    pub fn slot_value(self, slot: u32) -> Value<'gc> {
        let value = self.slot(slot);
        value.as_cell().map_or(value, |cell| cell.get())
    }

    /// How many elements a string object or a typed array has.
    pub fn virtual_element_count(self) -> usize {
        let typed = self.payload::<super::TypedArrayData<'gc>>().map(|typed| typed.len());
        typed.or(self.wrapped_string().map(StringRef::len)).unwrap_or(0)
    }

    fn wrapped_string(self) -> Option<StringRef<'gc>> {
        self.payload::<WrapperData<'gc>>()?.0.as_string()
    }

    pub(super) fn dense_attributes(self) -> Attributes {
        match (self.has_flag(ObjectFlags::FROZEN), self.has_flag(ObjectFlags::SEALED)) {
            (true, _) => Attributes::ENUMERABLE,
            (false, true) => Attributes::ENUMERABLE | Attributes::WRITABLE,
            (false, false) => Attributes::PLAIN,
        }
    }

    /// Creates or replaces a property, other than an array's length. An array grows to include it.
    ///
    /// A cell stays shared while its property stays a writable value, or while it is a global's.
    pub fn put_own(
        self,
        heap: &Heap<'gc>,
        key: PropertyKey<'gc>,
        value: Value<'gc>,
        attributes: Attributes,
    ) {
        self.materialize(heap);
        let is_sparse = self.has_flag(ObjectFlags::SPARSE);
        let existing =
            if key.as_index().is_none() || is_sparse { self.shape().find(key) } else { None };
        match (existing, key.as_index()) {
            (Some((slot, old)), _) => self.replace_slot(heap, slot, old, value, attributes),
            (None, Some(index)) => self.put_element(heap, index, value, attributes),
            (None, None) => self.add_property(heap, key, value, attributes),
        }
    }

    fn replace_slot(
        self,
        heap: &Heap<'gc>,
        slot: u32,
        old: Attributes,
        value: Value<'gc>,
        new: Attributes,
    ) {
        if let Some(cell) = self.slot(slot).as_cell() {
            let is_data = !new.contains(Attributes::ACCESSOR) && !new.contains(Attributes::CELL);
            if is_data {
                cell.set(heap, value);
            }
            let is_same = old - Attributes::CELL == new;
            if is_data && (is_same || new.contains(Attributes::WRITABLE)) {
                return self.change_attributes(heap, slot, old, new | Attributes::CELL);
            }
            self.release_global_cell(heap, slot);
        }
        self.change_attributes(heap, slot, old, new);
        if let (true, Some(family)) =
            (old.contains(Attributes::ACCESSOR), self.shape().family.get())
        {
            // Caches may have recognised an inherited getter.
            family.invalidate(heap);
        }
        self.set_slot(heap, slot, value);
    }

    /// Leaves a hole in a global's cell, which sends the code that cached it to look again.
    pub(super) fn release_global_cell(self, heap: &Heap<'gc>, slot: u32) {
        if let (Class::Global, Some(cell)) = (self.class(), self.slot(slot).as_cell()) {
            cell.set(heap, Value::HOLE);
        }
    }

    /// Adds a named property that the object does not have. It must not be lazy.
    #[inline]
    pub fn add_property(
        self,
        heap: &Heap<'gc>,
        key: PropertyKey<'gc>,
        value: Value<'gc>,
        attributes: Attributes,
    ) {
        if self.shape().slot_count() >= MAX_SHARED_PROPERTIES {
            self.make_unique(heap);
        }
        if self.shape().is_unique() {
            self.prepare_change(heap, ShapeFlags::ABSENCE_CACHED);
            let shape = self.shape();
            self.write_next_slot(heap, value);
            shape.table.push(heap, key, attributes);
            shape.count.set(shape.table.len());
        } else {
            self.advance(heap, self.shape().with_property(heap, key, attributes), value);
        }
    }

    /// `add_property` under a key that was computed.
    #[inline]
    pub fn add_computed_property(
        self,
        heap: &Heap<'gc>,
        key: PropertyKey<'gc>,
        value: Value<'gc>,
        attributes: Attributes,
    ) {
        if self.shape().slot_count() >= MAX_SHARED_COMPUTED_PROPERTIES {
            self.make_unique(heap);
        }
        self.add_property(heap, key, value, attributes);
    }

    /// Makes an empty object a copy of `source` in one step, if copying each of `keys`, which are
    /// the source's, would arrive at the source's shape.
    pub fn adopt_layout(self, heap: &Heap<'gc>, source: Self, keys: super::KeyList<'gc>) -> bool {
        let (own, wanted) = (self.shape(), source.shape());
        let count = wanted.slot_count() as usize;
        let is_plain = |shape: Shape<'gc>| !shape.is_unique() && shape.is_extensible();
        let is_same_root =
            own.slot_count() == 0 && own.prototype == wanted.prototype && own.class == wanted.class;
        if !(is_same_root
            && is_plain(own)
            && is_plain(wanted)
            && keys.is_all_plain
            && keys.keys.len() == count)
        {
            return false;
        }
        if self.slot_capacity() < count {
            self.resize_slots(heap, count + 2);
        }
        // SAFETY: there is now room for the source's slots, and its shape is shared and of this class.
        unsafe {
            self.slot_address(0).copy_from(source.slot_address(0), count);
            self.change_shape(heap, wanted);
        }
        self.note_change(heap);
        true
    }

    /// Follows a transition that adds one property.
    #[inline]
    pub fn advance(self, heap: &Heap<'gc>, next: Shape<'gc>, value: Value<'gc>) {
        assert!(next.parent() == Some(self.shape()));
        self.write_next_slot(heap, value);
        // SAFETY: a child has its parent's class and at most one more slot, which was just written.
        unsafe { self.set_shape(next) };
    }

    #[inline]
    fn write_next_slot(self, heap: &Heap<'gc>, value: Value<'gc>) {
        let count = self.shape().slot_count();
        self.make_room_for_slot(heap);
        // SAFETY: there is now room for one more.
        unsafe { self.store(heap, self.slot_address(count), value) };
    }

    #[inline]
    pub fn make_room_for_slot(self, heap: &Heap<'gc>) {
        let count = self.shape().slot_count() as usize;
        if count == self.slot_capacity() {
            self.grow_slots(heap, count);
        }
    }

    #[inline(never)]
    fn grow_slots(self, heap: &Heap<'gc>, count: usize) {
        if self.class() == Class::Ordinary && count < MAX_INLINE_SLOTS && !self.shape().is_unique()
        {
            // The next objects with this prototype start one size larger.
            let root = heap.root_shape(self.prototype(), Class::Ordinary);
            root.expected_slots.update(|expected| expected.max(count as u8 + 1));
        }
        self.resize_slots(heap, count * 2 + 2);
    }

    /// Deletes a property unless it is not configurable, and says whether it is gone.
    pub fn delete_own(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) -> bool {
        let stored = key.as_index().is_none().then(|| self.find_slot(heap, key)).flatten();
        let attributes = stored
            .map(|(_, attributes)| attributes)
            .or_else(|| Some(self.get_own(heap, key)?.attributes));
        let is_configurable = attributes.is_none_or(|how| how.contains(Attributes::CONFIGURABLE));
        match stored {
            _ if !is_configurable || attributes.is_none() => {}
            Some((slot, _)) => self.remove_slot(heap, slot),
            None => self.remove_own(heap, key),
        }
        is_configurable
    }

    /// Deletes a property, if the object has it.
    pub fn remove_own(self, heap: &Heap<'gc>, key: PropertyKey<'gc>) {
        if let Some(index) =
            key.as_index().filter(|&index| self.dense_element(index as usize).is_some())
        {
            return self.remove_dense(heap, index as usize);
        }
        if let Some((slot, _)) = self.find_slot(heap, key) {
            self.remove_slot(heap, slot);
        }
    }

    fn remove_slot(self, heap: &Heap<'gc>, slot: u32) {
        let shape = self.shape();
        if let Some(parent) = shape.parent().filter(|parent| parent.slot_count() == slot) {
            // SAFETY: the parent has the same class, and all these slots but the last.
            return unsafe { self.change_shape(heap, parent) };
        }
        self.release_global_cell(heap, slot);
        self.make_unique(heap);
        self.prepare_change(heap, ShapeFlags::LAYOUT_CACHED);
        self.set_slot(heap, slot, Value::UNDEFINED);
        if self.shape().table.bury(slot) {
            self.rebuild_unique(heap, |_| true);
        }
    }

    /// Indexes in order, then names and then symbols, each oldest first. No private names.
    pub fn own_keys(self, heap: &Heap<'gc>) -> Vec<PropertyKey<'gc>> {
        self.materialize(heap);
        let stored = || self.shape().properties().map(|(_, key, _)| key);
        let characters = 0..self.virtual_element_count();
        let dense = (0..self.dense_len()).filter(|&index| self.dense_element(index).is_some());
        let mut keys = Vec::with_capacity(self.shape().slot_count() as usize);
        keys.extend(characters.chain(dense).map(|index| PropertyKey::from(index as u32)));
        if self.has_flag(ObjectFlags::SPARSE) {
            keys.extend(stored().filter(|key| key.as_index().is_some()));
            keys.sort_unstable_by_key(|key| key.as_index());
        }
        keys.extend((self.class() == Class::Array).then(|| heap.length_key()));
        keys.extend(stored().filter(|key| key.as_string().is_some()));
        keys.extend(stored().filter(|key| key.as_symbol().is_some() && !key.is_private()));
        keys
    }

    /// Sets an array's length, deleting the elements past it. If one of those cannot be deleted,
    /// the length ends just after it and the result is false.
    pub fn set_array_length(self, heap: &Heap<'gc>, wanted: u32) -> bool {
        let old = self.array_length().expect("only arrays have a length to set");
        let mut length = wanted;
        if self.has_flag(ObjectFlags::SEALED) {
            let last = self.dense_values().rposition(|value| !value.is_hole());
            length = length.max(last.map_or(0, |last| last as u32 + 1));
        }
        if self.has_flag(ObjectFlags::SPARSE) && length < old {
            let shape = self.shape();
            let doomed: Vec<(u32, Attributes)> = if old - length < shape.slot_count() {
                (length..old)
                    .filter_map(|index| Some((index, shape.find(index.into())?.1)))
                    .collect()
            } else {
                let elements =
                    shape.properties().filter_map(|(_, key, how)| Some((key.as_index()?, how)));
                elements.filter(|&(index, _)| index >= length).collect()
            };
            let fixed = doomed.iter().filter(|(_, how)| !how.contains(Attributes::CONFIGURABLE));
            length = fixed.fold(length, |length, &(index, _)| length.max(index + 1));
            for &(index, _) in doomed.iter().filter(|&&(index, _)| index >= length) {
                self.remove_own(heap, index.into());
            }
        }
        self.truncate_dense(heap, length as usize);
        length == wanted
    }

    pub fn make_length_read_only(self) {
        if let Some(array) = self.payload::<ArrayData>() {
            array.is_length_writable.set(false);
            self.insert_flags(ObjectFlags::GUARDED);
        }
    }

    /// Closes the object to additions, and for the higher levels restricts all its properties.
    pub fn restrict(self, heap: &Heap<'gc>, level: Integrity) {
        self.materialize(heap);
        self.insert_flags(ObjectFlags::GUARDED);
        if level >= Integrity::Sealed {
            self.insert_flags(ObjectFlags::SEALED);
        }
        if level == Integrity::Frozen {
            self.insert_flags(ObjectFlags::FROZEN);
            self.make_length_read_only();
        }
        let shape = self.shape();
        let is_unchanged = |(key, attributes)| level.restrict(key, attributes) == attributes;
        if !shape.is_extensible() && shape.entries().all(is_unchanged) {
            return;
        }
        if !shape.is_unique() && self.class() != Class::Arguments {
            // SAFETY: restricting keeps the class and the slots.
            return unsafe { self.change_shape(heap, shape.restricted(heap, level)) };
        }
        self.make_unique(heap);
        self.prepare_change(heap, ShapeFlags::LAYOUT_CACHED);
        self.shape().flags.update(|flags| flags | ShapeFlags::NOT_EXTENSIBLE);
        for (slot, key, old) in self.shape().properties() {
            let new = level.restrict(key, old) - Attributes::CELL;
            self.replace_slot(heap, slot, old, self.slot_value(slot), new);
        }
    }

    pub fn set_prototype(self, heap: &Heap<'gc>, prototype: Option<ObjectRef<'gc>>) {
        self.materialize(heap);
        let root = heap.root_shape(prototype, self.class());
        if self.is_prototype() {
            heap.lookups.note_relinking();
        }
        if !self.shape().is_unique() && self.shape().is_extensible() {
            return self.replay(heap, root, |_, attributes| attributes);
        }
        self.make_unique(heap);
        self.prepare_change(heap, ShapeFlags::empty());
        self.replace_unique(heap, prototype, self.shape().table);
    }

    pub(super) fn change_attributes(
        self,
        heap: &Heap<'gc>,
        slot: u32,
        old: Attributes,
        new: Attributes,
    ) {
        let shape = self.shape();
        if old == new {
            return;
        }
        if !shape.is_unique()
            && shape.is_extensible()
            && shape.slot_count() <= MAX_SHARED_COMPUTED_PROPERTIES
        {
            let root = heap.root_shape(shape.prototype, shape.class);
            return self.replay(
                heap,
                root,
                |at, attributes| if at == slot { new } else { attributes },
            );
        }
        self.make_unique(heap);
        self.prepare_change(heap, ShapeFlags::LAYOUT_CACHED);
        self.shape().table.set_attributes(slot, new);
    }

    /// Finds the shared shape with the same keys under another root or with other attributes.
    fn replay(
        self,
        heap: &Heap<'gc>,
        root: Shape<'gc>,
        adjust: impl Fn(u32, Attributes) -> Attributes,
    ) {
        let shape = self.shape().properties().fold(root, |shape, (slot, key, attributes)| {
            shape.with_property(heap, key, adjust(slot, attributes))
        });
        // SAFETY: the root is of this class, and the slots are the same.
        unsafe { self.change_shape(heap, shape) };
    }

    /// Gives the object a shape and a table of its own.
    pub fn make_unique(self, heap: &Heap<'gc>) {
        let shape = self.shape();
        if !shape.is_unique() {
            self.replace_unique(heap, shape.prototype, Table::new(heap, shape.entries()));
        }
    }

    /// Gives the object a shape of its own that no cache has.
    pub(super) fn renew_shape(self, heap: &Heap<'gc>) {
        self.make_unique(heap);
        self.prepare_change(heap, ShapeFlags::LAYOUT_CACHED);
    }

    /// Called before a unique shape changes in place. `misled` names the caches that would not notice.
    #[inline]
    fn prepare_change(self, heap: &Heap<'gc>, misled: ShapeFlags) {
        let shape = self.shape();
        shape.keys.set(None);
        if let Some(family) = shape.family.get() {
            family.invalidate(heap);
        }
        if shape.flags.get().intersects(misled) {
            self.replace_unique(heap, shape.prototype, shape.table);
        }
    }

    /// Installs a new unique shape, whose table must have no more entries than there are slots.
    pub(super) fn replace_unique(
        self,
        heap: &Heap<'gc>,
        prototype: Option<ObjectRef<'gc>>,
        table: Table<'gc>,
    ) {
        let old = self.shape();
        assert!(table.len() <= old.slot_count());
        let flags = old.flags.get() & ShapeFlags::NOT_EXTENSIBLE | ShapeFlags::UNIQUE;
        let shape = Shape::new(heap, old.class, prototype, table, flags);
        shape.family.set(old.family.get());
        if old.is_unique() {
            old.flags.update(|flags| flags | ShapeFlags::RETIRED);
        }
        // SAFETY: the class is the same, and there are no more slots than before.
        unsafe { self.set_shape(shape) };
    }

    /// Closes up the slots of a unique shape, without deleted entries and those not to `keep`.
    pub(super) fn rebuild_unique(self, heap: &Heap<'gc>, keep: impl Fn(PropertyKey<'gc>) -> bool) {
        self.prepare_change(heap, ShapeFlags::empty());
        let old = self.shape();
        // A constructor's `prototype` stays in its slot, even if those before it are dead.
        let pinned =
            if self.class() == Class::Closure { super::ClosureData::PROTOTYPE_SLOT } else { 0 };
        let entries =
            || (0..).zip(old.entries()).map(|(slot, (key, attributes))| (slot, key, attributes));
        let kept = || {
            entries().filter(|&(slot, key, _)| {
                (!key.is_tombstone() && keep(key)) || (slot < pinned && key.is_tombstone())
            })
        };
        for (to, (from, _, _)) in (0..).zip(kept()) {
            self.set_slot(heap, to, self.slot(from));
        }
        let table = Table::new(heap, kept().map(|(_, key, attributes)| (key, attributes)));
        self.replace_unique(heap, old.prototype, table);
        self.resize_slots(heap, table.len() as usize * 2 + 1);
    }
}
