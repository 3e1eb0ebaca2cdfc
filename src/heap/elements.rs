//! Dense elements, which any object can have, and arrays, which add a length.
//!
//! The elements follow a header that moves with them, so that taking from the front or adding to it
//! moves nothing else.

use super::object::{Age, allocate_values, free_values, reallocate_values};
use super::{
    Class, Heap, ObjectData, ObjectFlags, ObjectRef, Payload, Shape, Traced, Tracer, Value,
};
use std::cell::Cell;
use std::ops::Range;
use std::ptr::NonNull;

/// No object keeps more dense elements than this. Further ones are sparse.
pub const MAX_DENSE_LENGTH: usize = 1 << 28;
/// An allocator can often resize storage this large without holding two copies of it.
const MIN_REALLOCATED_WORDS: usize = 1 << 16;

/// An array that is made with room for more than this keeps its elements apart.
const MAX_INLINE_CAPACITY: usize = 32;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct ElementsHeader {
    /// Room from the first element on.
    pub capacity: u32,
    /// Unused words before this header.
    head: u32,
}

static NO_ELEMENTS: ElementsHeader = ElementsHeader::new(0);

impl ElementsHeader {
    pub(super) const fn new(capacity: usize) -> Self {
        Self { capacity: capacity as u32, head: 0 }
    }

    /// The elements of an object that has none.
    #[inline(always)]
    pub(super) fn none<'gc>() -> NonNull<Value<'gc>> {
        // SAFETY: one past the header is just at the end of it.
        unsafe { NonNull::from(&NO_ELEMENTS).add(1).cast() }
    }
}

#[repr(C)]
pub struct ArrayData {
    /// At least the dense length. Indexes between the two are holes or sparse.
    pub(super) length: Cell<u32>,
    pub(super) is_length_writable: Cell<bool>,
}

impl ArrayData {
    pub(super) fn new(length: u32) -> Self {
        Self { length: Cell::new(length), is_length_writable: Cell::new(true) }
    }

    #[inline(always)]
    pub fn length(&self) -> u32 {
        self.length.get()
    }

    pub fn is_length_writable(&self) -> bool {
        self.is_length_writable.get()
    }
}

// SAFETY: there are no pointers.
unsafe impl<'gc> Traced<'gc> for ArrayData {
    fn trace(&mut self, _: &mut impl Tracer<'gc>) {}
}

// SAFETY: the table gives it for this class.
unsafe impl Payload<'_> for ArrayData {
    #[inline(always)]
    fn belongs_to(class: Class) -> bool {
        class == Class::Array
    }
}

impl<'gc> ObjectData<'gc> {
    #[inline(always)]
    fn header(&self) -> ElementsHeader {
        // SAFETY: `elements` always follows a header.
        unsafe { self.elements.get().cast::<ElementsHeader>().sub(1).read() }
    }

    #[inline(always)]
    pub(super) fn element_capacity(&self) -> usize {
        self.header().capacity as usize
    }

    /// How far the first element is from the start of its storage.
    #[inline(always)]
    pub(super) fn element_head(&self) -> usize {
        self.header().head as usize
    }

    /// # Safety
    /// `first` must lie in this object's element storage, as `header` describes.
    #[inline(always)]
    pub(super) unsafe fn place_elements(&self, first: NonNull<Value<'gc>>, header: ElementsHeader) {
        // SAFETY: the caller's promise.
        unsafe { first.cast::<ElementsHeader>().sub(1).write(header) };
        self.elements.set(first);
    }

    /// Growing or shifting the elements invalidates these, so the borrow must end before that.
    #[inline(always)]
    pub(super) fn dense_cells(&self) -> &[Cell<Value<'gc>>] {
        let length = self.dense_length.get() as usize;
        // SAFETY: an element is written before `dense_length` counts it.
        unsafe { NonNull::slice_from_raw_parts(self.elements.get().cast(), length).as_ref() }
    }

    /// Those of the dense elements that are at these positions from the start of their storage.
    pub(super) fn dense_cells_at(&self, positions: Range<usize>) -> &[Cell<Value<'gc>>] {
        let index =
            |position: usize| position.saturating_sub(self.element_head()).min(self.dense_len());
        &self.dense_cells()[index(positions.start)..index(positions.end)]
    }

    #[inline]
    pub(super) fn owned_element_words(&self) -> usize {
        if !self.has_flag(ObjectFlags::OWNS_ELEMENTS) {
            return 0;
        }
        let ElementsHeader { capacity, head } = self.header();
        head as usize + 1 + capacity as usize
    }

    /// # Safety
    /// The elements must be replaced, or the object dropped, straight away.
    #[inline]
    pub(super) unsafe fn free_elements(&self) {
        if self.has_flag(ObjectFlags::OWNS_ELEMENTS) {
            let before = self.header().head as usize + 1;
            // SAFETY: `own_elements` allocated them, and the header tracks where that was.
            unsafe { free_values(self.elements.get().sub(before), self.owned_element_words()) }
        }
    }

    /// Moves the elements to storage of their own, with `head` unused words in front. Gives the
    /// bytes that this adds.
    pub(super) fn own_elements(&self, head: usize, capacity: usize) -> usize {
        assert!(self.dense_len() <= capacity && head + capacity <= 4 * MAX_DENSE_LENGTH);
        let (old_words, words) = (self.owned_element_words(), head + 1 + capacity);
        let header = ElementsHeader { capacity: capacity as u32, head: head as u32 };
        let added = words.saturating_sub(old_words) * size_of::<Value<'gc>>();
        if old_words >= MIN_REALLOCATED_WORDS && self.header().head == header.head {
            // SAFETY: the storage is this object's, and keeps its head, header and elements.
            unsafe {
                let storage = self.elements.get().sub(head + 1);
                let storage = reallocate_values(storage, old_words, words);
                self.place_elements(storage.add(head + 1), header);
            }
            return added;
        }
        let storage = allocate_values(words);
        // SAFETY: the new storage has the head, a header, and room for the elements.
        unsafe {
            let first = storage.add(head + 1);
            first.copy_from_nonoverlapping(self.elements.get(), self.dense_len());
            self.free_elements();
            self.place_elements(first, header);
        }
        self.insert_flags(ObjectFlags::OWNS_ELEMENTS);
        added
    }

    #[inline(always)]
    pub fn dense_len(&self) -> usize {
        self.dense_length.get() as usize
    }

    /// A dense element, unless it is a hole.
    #[inline(always)]
    pub fn dense_element(&self, index: usize) -> Option<Value<'gc>> {
        self.dense_cells().get(index)?.get().present()
    }

    /// The dense elements, with `Value::HOLE` for holes.
    pub fn dense_values(&self) -> impl DoubleEndedIterator<Item = Value<'gc>> + ExactSizeIterator {
        let element = |index| self.dense_cells().get(index).map_or(Value::HOLE, Cell::get);
        (0..self.dense_len()).map(element)
    }

    /// How many of a range's first dense elements surely fail a test, which is made a group at a time.
    #[inline(always)]
    pub fn count_unlike(&self, range: Range<usize>, test: impl Fn(Value<'gc>) -> bool) -> usize {
        const GROUP: usize = 8;
        let (groups, _) = self.dense_cells()[range].as_chunks::<GROUP>();
        let has_none = |group: &&[Cell<_>; GROUP]| {
            !group.iter().fold(false, |any, cell| any | test(cell.get()))
        };
        groups.iter().take_while(has_none).count() * GROUP
    }

    #[inline(always)]
    pub fn has_spare_element(&self) -> bool {
        self.dense_length.get() < self.header().capacity
    }
}

/// These change storage without asking whether the language allows it: see `is_plain_array`.
impl<'gc> ObjectRef<'gc> {
    /// Moves the elements to where there is room for `capacity`, with `head` unused words in front.
    #[inline(never)]
    fn resize_elements(self, heap: &Heap<'gc>, head: usize, capacity: usize) {
        let may_be_young = !self.has_flag(ObjectFlags::OWNS_ELEMENTS);
        match may_be_young.then(|| self.young_storage(heap, head + 1 + capacity)).flatten() {
            // SAFETY: the new storage has the head, a header, and room for the elements.
            Some(storage) => unsafe {
                assert!(self.dense_len() <= capacity);
                let first = storage.add(head + 1);
                first.copy_from_nonoverlapping(self.elements.get(), self.dense_len());
                let header = ElementsHeader { head: head as u32, ..ElementsHeader::new(capacity) };
                self.place_elements(first, header);
            },
            None => {
                if head != self.element_head() {
                    // The places that have been logged are about to be others.
                    self.note_change(heap);
                }
                self.note_ownership(heap);
                heap.memory.charge(self.own_elements(head, capacity));
            }
        }
    }

    /// Makes room for `length` elements in all, which must be at most `MAX_DENSE_LENGTH`.
    #[inline(always)]
    pub fn reserve_dense(self, heap: &Heap<'gc>, length: usize) {
        if length > self.element_capacity() {
            let used = self.dense_len();
            let roomy = if used < 4096 { used * 2 + 3 } else { used + used / 2 };
            self.resize_elements(heap, 0, length.max(roomy.min(MAX_DENSE_LENGTH)));
        }
    }

    /// Overwrites a dense element if there is one and it is writable.
    #[inline(always)]
    pub fn replace_element(self, heap: &Heap<'gc>, index: usize, value: Value<'gc>) -> bool {
        match self.dense_cells().get(index) {
            Some(cell) if !cell.get().is_hole() && !self.has_flag(ObjectFlags::FROZEN) => {
                // SAFETY: it is one of the elements.
                unsafe { self.store(heap, cell.as_ptr(), value) };
                true
            }
            _ => false,
        }
    }

    #[inline(always)]
    pub fn array_length(self) -> Option<u32> {
        self.payload::<ArrayData>().map(ArrayData::length)
    }

    /// Whether this is an array that can be treated as a vector: all of its length is dense, it can
    /// be changed freely, and a hole in it reads as `undefined`.
    #[inline]
    pub fn is_plain_array(self, heap: &Heap<'gc>) -> bool {
        self.array_length() == Some(self.dense_length.get()) && self.can_add_elements(heap)
    }

    /// Whether assigning to a missing element just adds it, and reading one gives `undefined`.
    #[inline(always)]
    pub fn can_add_elements(self, heap: &Heap<'gc>) -> bool {
        !self.has_flag(ObjectFlags::GUARDED) && !self.inherits_elements(heap)
    }

    #[inline(always)]
    fn set_dense_length(self, length: usize) {
        self.dense_length.set(length as u32);
        if let Some(array) = self.payload::<ArrayData>() {
            array.length.update(|old| old.max(length as u32));
        }
    }

    /// Appends after the last dense element, if there is room already.
    #[inline(always)]
    pub fn try_push_dense(self, heap: &Heap<'gc>, value: Value<'gc>) -> bool {
        let (length, has_room) = (self.dense_len(), self.has_spare_element());
        if has_room {
            self.set_dense_length(length + 1);
            // SAFETY: there was room for one more.
            unsafe { self.store(heap, self.elements.get().add(length).as_ptr(), value) };
        }
        has_room
    }

    /// Whether the dense elements are all that reading this as an array-like would find.
    #[inline]
    pub fn is_plain_list(self, heap: &Heap<'gc>) -> bool {
        let length = || match self.class() {
            Class::Arguments => {
                self.get_own(heap, heap.length_key())?.value.as_int().map(i32::cast_unsigned)
            }
            _ => self.array_length(),
        };
        length() == Some(self.dense_length.get())
            && !self.has_flag(ObjectFlags::SPARSE)
            && !self.inherits_elements(heap)
    }

    /// Appends after the last dense element.
    #[inline(always)]
    pub fn push_dense(self, heap: &Heap<'gc>, value: Value<'gc>) {
        self.reserve_dense(heap, self.dense_len() + 1);
        self.try_push_dense(heap, value);
    }

    /// Appends after the last dense element. The total must be at most `MAX_DENSE_LENGTH`.
    #[inline]
    pub fn extend_dense(self, heap: &Heap<'gc>, values: impl ExactSizeIterator<Item = Value<'gc>>) {
        self.reserve_dense(heap, self.dense_len() + values.len());
        values.for_each(|value| self.push_dense(heap, value));
    }

    /// Appends a range of another object's dense elements, or of this one's.
    pub fn extend_dense_from(self, heap: &Heap<'gc>, source: Self, range: Range<usize>) {
        let length = self.dense_len();
        self.reserve_dense(heap, length + range.len());
        let values = &source.dense_cells()[range];
        // SAFETY: there is room after the last element, which the source's elements do not overlap.
        unsafe {
            let end = self.elements.get().add(length).as_ptr();
            end.copy_from_nonoverlapping(values.as_ptr().cast(), values.len());
        }
        self.set_dense_length(length + values.len());
        self.note_elements(heap, length..length + values.len());
    }

    /// Replaces all of the dense elements.
    #[inline]
    pub(super) fn fill_dense(self, heap: &Heap<'gc>, values: &[Value<'gc>]) {
        self.reserve_dense(heap, values.len());
        for (index, &value) in values.iter().enumerate() {
            // SAFETY: there is room for them. A volatile write keeps this short loop from becoming a call.
            unsafe { self.elements.get().add(index).write_volatile(value) };
        }
        self.set_dense_length(values.len());
        self.note_change(heap);
    }

    /// Stores a value or a hole, padding with holes up to it.
    #[inline]
    pub fn set_dense(self, heap: &Heap<'gc>, index: usize, value: Value<'gc>) {
        if index >= self.dense_len() {
            self.grow_dense(heap, index + 1);
        }
        // SAFETY: it is one of the elements.
        unsafe { self.store(heap, self.dense_cells()[index].as_ptr(), value) }
    }

    /// Pads with holes up to `length`.
    pub fn grow_dense(self, heap: &Heap<'gc>, length: usize) {
        self.reserve_dense(heap, length);
        for index in self.dense_len()..length {
            // SAFETY: there is now room for `length`.
            unsafe { self.elements.get().add(index).write(Value::HOLE) };
        }
        self.set_dense_length(length.max(self.dense_len()));
    }

    /// Drops the dense elements from `length` on, and makes that an array's length.
    #[inline]
    pub fn truncate_dense(self, heap: &Heap<'gc>, length: usize) {
        self.dense_length.set(length.min(self.dense_len()) as u32);
        if let Some(array) = self.payload::<ArrayData>() {
            array.length.set(length as u32);
        }
        if self.owned_element_words() > 1024 + self.dense_len() * 4 {
            self.resize_elements(heap, 0, self.dense_len() * 2);
        }
    }

    /// Drops all of the dense elements and their storage, leaving an array's length as it is.
    pub(super) fn release_dense(self, heap: &Heap<'gc>) {
        self.dense_length.set(0);
        self.resize_elements(heap, 0, 0);
    }

    /// Copies dense elements, holes too, to `destination`, which may overlap them.
    pub fn copy_dense_within(self, heap: &Heap<'gc>, source: Range<usize>, destination: usize) {
        let cells = self.dense_cells();
        let (from, to) = (&cells[source.clone()], &cells[destination..][..source.len()]);
        // SAFETY: both ranges were just bounds-checked, and cells may be written.
        unsafe { std::ptr::copy(from.as_ptr(), to.as_ptr().cast_mut(), from.len()) };
        self.note_elements(heap, destination..destination + source.len());
    }

    pub fn reverse_dense(self, heap: &Heap<'gc>) {
        self.note_change(heap);
        // SAFETY: these are the elements, and nothing else refers to them meanwhile.
        unsafe { NonNull::slice_from_raw_parts(self.elements.get(), self.dense_len()).as_mut() }
            .reverse();
    }

    /// Removes the first `count` elements of a plain array.
    pub fn remove_front(self, heap: &Heap<'gc>, count: usize) {
        let remaining = self.dense_len().checked_sub(count).expect("there are that many");
        if count > 0 {
            let (old, count) = (self.header(), count as u32);
            let header = ElementsHeader { capacity: old.capacity - count, head: old.head + count };
            // SAFETY: the header takes the place of the last element removed.
            unsafe { self.place_elements(self.elements.get().add(count as usize), header) };
            self.dense_length.set(remaining as u32);
        }
        self.truncate_dense(heap, remaining);
    }

    /// Inserts `count` holes at the front of a plain array.
    pub fn insert_front(self, heap: &Heap<'gc>, count: usize) {
        let length = self.dense_len();
        if count == 0 {
            return;
        } else if count > self.header().head as usize {
            self.resize_elements(heap, count + length / 2, length + length / 2);
        }
        let (old, added) = (self.header(), count as u32);
        let header = ElementsHeader { capacity: old.capacity + added, head: old.head - added };
        // SAFETY: the head has room for `count` more.
        unsafe {
            let first = self.elements.get().sub(count);
            (0..count).for_each(|index| first.add(index).write(Value::HOLE));
            self.place_elements(first, header);
        }
        self.set_dense_length(length + count);
    }
}

impl<'gc> Heap<'gc> {
    /// An empty array of a root shape, with room for `capacity` elements.
    #[inline]
    pub fn new_array(&self, root: Shape<'gc>, capacity: usize) -> ObjectRef<'gc> {
        assert!(root.slot_count() == 0);
        let capacity = if capacity == 0 { 4 } else { capacity.min(MAX_DENSE_LENGTH) };
        self.allocate_with_elements(root, Class::Array, ArrayData::new(0), [], capacity)
    }

    /// An object with all of its slots, and with room for `capacity` elements.
    #[inline(always)]
    fn allocate_with_elements<P: Payload<'gc>, const SLOTS: usize>(
        &self,
        shape: Shape<'gc>,
        class: Class,
        payload: P,
        slots: [Value<'gc>; SLOTS],
        capacity: usize,
    ) -> ObjectRef<'gc> {
        let room = if capacity <= MAX_INLINE_CAPACITY { capacity.next_multiple_of(2) } else { 0 };
        let (object, inline) =
            self.allocate_object(Age::Young, shape, class, payload, SLOTS + 1 + room);
        // SAFETY: the inline words are the slots, then a header and `room` elements.
        unsafe {
            inline.cast().write(slots);
            object.place_slots(inline, SLOTS as u16);
            object.place_elements(inline.add(SLOTS + 1), ElementsHeader::new(room));
        }
        if room < capacity {
            object.resize_elements(self, 0, capacity);
        }
        object
    }

    /// An `arguments` object of a shared shape with three slots.
    pub fn new_arguments(
        &self,
        shape: Shape<'gc>,
        slots: [Value<'gc>; 3],
        values: impl ExactSizeIterator<Item = Value<'gc>>,
    ) -> ObjectRef<'gc> {
        assert!(!shape.is_unique() && shape.slot_count() == 3);
        let object = self.allocate_with_elements(shape, Class::Arguments, (), slots, values.len());
        object.extend_dense(self, values);
        object
    }

    /// An empty array of a shared shape with three named properties, as a regexp's match has, and
    /// with room for `capacity` elements.
    #[inline]
    pub fn new_array_with_slots(
        &self,
        shape: Shape<'gc>,
        slots: [Value<'gc>; 3],
        capacity: usize,
    ) -> ObjectRef<'gc> {
        assert!(!shape.is_unique() && shape.slot_count() == 3 && shape.class == Class::Array);
        self.allocate_with_elements(shape, Class::Array, ArrayData::new(0), slots, capacity)
    }

    /// An array of these values in the current realm.
    #[inline]
    pub fn array_of(&self, values: impl ExactSizeIterator<Item = Value<'gc>>) -> ObjectRef<'gc> {
        let array = self.new_array(self.realm().array_shape(self), values.len());
        array.extend_dense(self, values);
        array
    }
}
