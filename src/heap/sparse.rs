//! Choosing between dense elements and sparse ones, which are kept with the named properties.

use super::properties::MAX_SHARED_COMPUTED_PROPERTIES;
use super::{ArrayData, Attributes, Class, Heap, MAX_DENSE_LENGTH, ObjectFlags, ObjectRef, Value};

/// Elements below these indexes are dense however few they are.
const SMALL_OBJECT: usize = 128;
const SMALL_ARRAY: usize = 1024;
/// Storing an element may leave this many holes before it. Were that to grow with the length, a few
/// dozen stores at powers of two would take gigabytes.
const MAX_DENSE_GAP: usize = 2048;
/// Elements stop being dense once they fill fewer than one in this many places.
const MAX_SPARSENESS: usize = 64;
/// Sparse elements become dense again once they would fill one in this many places.
const MIN_DENSITY: usize = 16;

impl Heap<'_> {
    /// Whether to count what a deletion has left of `length` elements. That is so about once in a
    /// sixteenth as many deletions, whichever objects they are from and in whatever order.
    fn is_time_to_count(&self, length: usize) -> bool {
        self.deletions.update(|count| count.wrapping_add(1));
        let scattered = self.deletions.get().wrapping_mul(0x9E37_79B9);
        (u64::from(scattered) * length as u64) >> 32 < 16
    }
}

impl<'gc> ObjectRef<'gc> {
    /// Stores an element that is not among the named properties.
    pub(super) fn put_element(
        self,
        heap: &Heap<'gc>,
        index: u32,
        value: Value<'gc>,
        attributes: Attributes,
    ) {
        if let Some(family) = self.shape().family.get().filter(|_| !self.may_have_elements()) {
            heap.lookups.note_inherited_elements();
            family.invalidate(heap);
        }
        let position = index as usize;
        if attributes == self.dense_attributes() && self.is_within_reach(position) {
            return self.set_dense(heap, position, value);
        }
        if position < self.dense_len() {
            self.set_dense(heap, position, Value::HOLE);
        }
        self.insert_flags(ObjectFlags::SPARSE | ObjectFlags::GUARDED);
        self.add_computed_property(heap, index.into(), value, attributes);
        if let Some(array) = self.payload::<ArrayData>() {
            array.length.update(|length| length.max(index + 1));
        }
        let count = self.shape().slot_count();
        if count > MAX_SHARED_COMPUTED_PROPERTIES && count.is_power_of_two() {
            self.try_to_densify(heap);
        }
    }

    /// Whether an element is near enough to the dense ones to be stored with them.
    fn is_within_reach(self, position: usize) -> bool {
        // `new Array(n)` says how far the elements will go.
        let announced = (self.array_length().unwrap_or(0) as usize).min(1 << 20);
        let free = if self.class() == Class::Array { SMALL_ARRAY } else { SMALL_OBJECT };
        let is_well_filled = |gap: usize| {
            let latest = self.dense_values().rev().take(2 * MAX_DENSE_GAP);
            let wanted = (latest.len() + gap) / MAX_SPARSENESS;
            latest.filter(|value| !value.is_hole()).nth(wanted).is_some()
        };
        position < announced.max(free)
            || position < MAX_DENSE_LENGTH
                && match position.saturating_sub(self.dense_len()) {
                    ..MAX_SPARSENESS => true,
                    gap @ MAX_SPARSENESS..MAX_DENSE_GAP => is_well_filled(gap),
                    _ => false,
                }
    }

    /// Deletes a dense element. If that has left hardly any, as it does in a table whose keys keep
    /// rising, the rest become sparse.
    pub(super) fn remove_dense(self, heap: &Heap<'gc>, index: usize) {
        self.set_dense(heap, index, Value::HOLE);
        let length = self.dense_len();
        let smallest = if self.class() == Class::Array { SMALL_ARRAY } else { SMALL_OBJECT };
        if length <= 2 * smallest || self.class() > Class::Array || !heap.is_time_to_count(length) {
            return;
        }
        let elements = || (0..).zip(self.dense_values()).filter(|(_, value)| !value.is_hole());
        if elements().nth(length / MAX_SPARSENESS).is_some() {
            return;
        }
        self.insert_flags(ObjectFlags::SPARSE | ObjectFlags::GUARDED);
        self.make_unique(heap);
        for (index, value) in elements() {
            self.add_property(heap, u32::into(index), value, self.dense_attributes());
        }
        self.release_dense(heap);
    }

    /// Moves the sparse elements to dense storage if they are all plain and close together.
    fn try_to_densify(self, heap: &Heap<'gc>) {
        let elements = || self.shape().properties().filter(|(_, key, _)| key.as_index().is_some());
        let end =
            elements().filter_map(|(_, key, _)| key.as_index()).max().unwrap_or(0) as usize + 1;
        let count =
            elements().count() + self.dense_values().filter(|value| !value.is_hole()).count();
        let is_close = end <= (count * MIN_DENSITY).min(MAX_DENSE_LENGTH);
        if !is_close || elements().any(|(_, _, attributes)| attributes != self.dense_attributes()) {
            return;
        }
        self.grow_dense(heap, end);
        for (slot, key, _) in elements() {
            self.set_dense(heap, key.as_index().unwrap_or(0) as usize, self.slot(slot));
        }
        self.rebuild_unique(heap, |key| key.as_index().is_none());
        self.remove_flags(ObjectFlags::SPARSE);
        let is_length_fixed = self.payload::<ArrayData>().is_some_and(|a| !a.is_length_writable());
        if !self.is_prototype() && self.shape().is_extensible() && !is_length_fixed {
            self.remove_flags(ObjectFlags::GUARDED);
        }
    }
}
