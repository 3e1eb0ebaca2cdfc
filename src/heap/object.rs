//! The layout of objects: a common header, a payload that the class decides, then inline storage.

use super::elements::ElementsHeader;
use super::layout::{self, MAX_YOUNG_SIZE};
use super::old::{MAX_BLOCK_BYTES, PIECE, defer_elements};
use super::payload::following;
use super::{Heap, Payload, Purpose, Shape, Traced, Tracer, Value, movable};
use std::cell::Cell;
use std::mem::{MaybeUninit, offset_of};
use std::ptr::NonNull;

pub(super) const MAX_INLINE_SLOTS: usize = 34;
/// Slots and elements that take more values than this are never in the nursery.
pub(super) const MAX_YOUNG_VALUES: usize = MAX_YOUNG_SIZE / size_of::<Value<'_>>() / 2;
/// The largest payload, which leaves room in an old object's block for inline slots and elements.
pub(super) const MAX_PAYLOAD_BYTES: usize = MAX_BLOCK_BYTES - 512;

/// What kind of object this is, and so which payload follows its header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Class {
    Ordinary,
    Array,
    Arguments,
    Global,
    /// A module's namespace. Its exports are cells.
    Namespace,
    /// A builtin's object, with a Rust [`State`](super::State) and internal fields.
    Stateful,
    /// A boxed number, boolean, symbol or BigInt.
    Wrapper,
    Coroutine,
    /// The state of a `for…in` loop.
    KeyIterator,
    Collection,
    WeakTable,
    WeakRef,
    Buffer,
    // These have elements that are not stored as such.
    String,
    TypedArray,
    Proxy,
    // These are callable.
    CallableProxy,
    Closure,
    Native,
    Bound,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct ObjectFlags: u8 {
        /// The slots, or the elements, are neither inline nor in the nursery.
        const OWNS_SLOTS = 1;
        const OWNS_ELEMENTS = 1 << 1;
        /// Some elements are kept with the named properties.
        const SPARSE = 1 << 2;
        /// The dense elements cannot be deleted.
        const SEALED = 1 << 3;
        /// The dense elements cannot be written.
        const FROZEN = 1 << 4;
        /// Adding an element takes more than storing it: the object is sparse, a prototype, not
        /// extensible, or an array whose length is read-only.
        const GUARDED = 1 << 5;
        /// A weak map is waiting to hear whether this key is live.
        const AWAITED = 1 << 6;
        /// The object is old and not in the barrier's log, so storing a pointer must say so.
        const UNLOGGED = 1 << 7;
    }
}

#[repr(C, align(8))]
pub struct ObjectData<'gc> {
    shape: Cell<Shape<'gc>>,
    /// The values of named properties: inline until they outgrow it. The shape says how many.
    pub(super) slots: Cell<NonNull<Value<'gc>>>,
    /// The dense elements, just after their header.
    pub(super) elements: Cell<NonNull<Value<'gc>>>,
    pub(super) dense_length: Cell<u32>,
    pub(super) class: Class,
    flags: Cell<ObjectFlags>,
    /// Saturates: slots that the object owns have their full capacity just before them.
    pub(super) slot_capacity: Cell<u16>,
}

impl ObjectData<'_> {
    pub const SHAPE_OFFSET: usize = offset_of!(Self, shape);
    pub const SLOTS_OFFSET: usize = offset_of!(Self, slots);
    pub const ELEMENTS_OFFSET: usize = offset_of!(Self, elements);
    pub const DENSE_LENGTH_OFFSET: usize = offset_of!(Self, dense_length);
    pub const CLASS_OFFSET: usize = offset_of!(Self, class);
    pub const FLAGS_OFFSET: usize = offset_of!(Self, flags);
    pub const SLOT_CAPACITY_OFFSET: usize = offset_of!(Self, slot_capacity);
    pub const PAYLOAD_OFFSET: usize = size_of::<Self>();
}

movable!(ObjectRef => ObjectData<'gc>);

// SAFETY: whatever is in use of the inline storage is reached through the header or the payload.
unsafe impl<'gc> Traced<'gc> for ObjectData<'gc> {
    #[inline(always)]
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.shape.trace(tracer);
        // SAFETY: nothing else refers to the slots and elements during a collection.
        let values = |cells: &[Cell<Value<'gc>>]| unsafe {
            NonNull::slice_from_raw_parts(NonNull::from(cells).cast::<Value<'gc>>(), cells.len())
                .as_mut()
        };
        values(self.slot_cells()).trace(tracer);
        match self.dense_len() > PIECE && tracer.purpose() == Purpose::Marking {
            true => defer_elements(self),
            false => values(self.dense_cells()).trace(tracer),
        }
        if !self.has_plain_payload() {
            self.trace_payload(tracer);
        }
        if tracer.purpose() == Purpose::Marking && self.has_flag(ObjectFlags::AWAITED) {
            self.remove_flags(ObjectFlags::AWAITED);
            super::weak::wake(std::ptr::from_ref(self).addr());
        }
    }

    #[inline(always)]
    fn owned_bytes(&self) -> usize {
        let payload = if self.has_plain_payload() { 0 } else { self.payload_owned_bytes() };
        let slots =
            if self.has_flag(ObjectFlags::OWNS_SLOTS) { self.slot_capacity() + 1 } else { 0 };
        payload + (slots + self.owned_element_words()) * size_of::<Value<'gc>>()
    }
}

/// Allocates `count` uninitialised values.
pub(super) fn allocate_values<'gc>(count: usize) -> NonNull<Value<'gc>> {
    NonNull::from(Box::leak(Box::<[Value<'gc>]>::new_uninit_slice(count))).cast()
}

/// Makes an allocation hold `wanted` values, in place if the allocator can.
///
/// # Safety
/// As for [`free_values`].
pub(super) unsafe fn reallocate_values(
    start: NonNull<Value<'_>>,
    count: usize,
    wanted: usize,
) -> NonNull<Value<'_>> {
    let values = NonNull::slice_from_raw_parts(start.cast::<MaybeUninit<Value<'_>>>(), count);
    // SAFETY: the caller's promise.
    let mut values = unsafe { Box::from_raw(values.as_ptr()) }.into_vec();
    values.reserve_exact(wanted.saturating_sub(count));
    // SAFETY: there is room for that many, and they may be uninitialised.
    unsafe { values.set_len(wanted) };
    NonNull::from(Box::leak(values.into_boxed_slice())).cast()
}

/// # Safety
/// `start` and `count` must be those of one call to `allocate_values` or `reallocate_values`.
pub(super) unsafe fn free_values(start: NonNull<Value<'_>>, count: usize) {
    let values = NonNull::slice_from_raw_parts(start.cast::<MaybeUninit<Value<'_>>>(), count);
    // SAFETY: the caller's promise.
    drop(unsafe { Box::from_raw(values.as_ptr()) });
}

impl<'gc> ObjectData<'gc> {
    #[inline(always)]
    pub fn shape(&self) -> Shape<'gc> {
        self.shape.get()
    }

    #[inline(always)]
    pub fn class(&self) -> Class {
        self.class
    }

    #[inline(always)]
    pub fn prototype(&self) -> Option<ObjectRef<'gc>> {
        self.shape().prototype
    }

    #[inline(always)]
    pub fn is_callable(&self) -> bool {
        self.class >= Class::CallableProxy
    }

    #[inline(always)]
    pub fn is_proxy(&self) -> bool {
        matches!(self.class, Class::Proxy | Class::CallableProxy)
    }

    /// Whether any of these flags is set.
    #[inline(always)]
    pub fn has_flag(&self, flags: ObjectFlags) -> bool {
        self.flags.get().intersects(flags)
    }

    #[inline(always)]
    pub(super) fn insert_flags(&self, more: ObjectFlags) {
        self.flags.update(|flags| flags | more);
    }

    #[inline(always)]
    pub(super) fn remove_flags(&self, fewer: ObjectFlags) {
        self.flags.update(|flags| flags - fewer);
    }

    /// The slots in use. Adding a property may free them, so the borrow must end before that.
    #[inline(always)]
    pub(super) fn slot_cells(&self) -> &[Cell<Value<'gc>>] {
        let count = self.shape().slot_count() as usize;
        // SAFETY: a slot is written before the shape counts it, and capacity never shrinks below it.
        unsafe { NonNull::slice_from_raw_parts(self.slots.get().cast(), count).as_ref() }
    }

    /// What a slot holds: a value, an accessor pair or a cell, as its attributes say.
    #[inline]
    pub fn slot(&self, slot: u32) -> Value<'gc> {
        self.slot_cells()[slot as usize].get()
    }

    /// Where a slot is, until the object's layout changes.
    #[inline(always)]
    pub fn slot_address(&self, slot: u32) -> *mut Value<'gc> {
        self.slots.get().as_ptr().wrapping_add(slot as usize)
    }

    /// Whether `slot`, of a shared shape, can be written without growing.
    #[inline(always)]
    pub fn has_room_for(&self, slot: u32) -> bool {
        slot < u32::from(self.slot_capacity.get())
    }

    pub fn slot_capacity(&self) -> usize {
        match self.slot_capacity.get() {
            // SAFETY: only owned slots are this many, and `own_slots` writes their capacity.
            u16::MAX => unsafe { self.slots.get().sub(1).cast::<usize>().read() },
            capacity => capacity.into(),
        }
    }

    /// # Safety
    /// There must be room for `capacity` values at `inline`, in the object or, if that is young,
    /// in the nursery. The slots in use must be there, and the object must not own any.
    #[inline(always)]
    pub(super) unsafe fn place_slots(&self, inline: NonNull<Value<'gc>>, capacity: u16) {
        self.slots.set(inline);
        self.slot_capacity.set(capacity);
    }

    /// Moves the slots in use to storage of their own, with room for `capacity`. Gives its size.
    pub(super) fn own_slots(&self, capacity: usize) -> usize {
        let count = self.shape().slot_count() as usize;
        assert!(count <= capacity);
        let storage = allocate_values(capacity + 1);
        // SAFETY: the new storage has a word for its capacity, then room for the `count` slots.
        unsafe {
            storage.cast::<usize>().write(capacity);
            storage.add(1).copy_from_nonoverlapping(self.slots.get(), count);
            self.free_slots();
            self.slots.set(storage.add(1));
        }
        self.slot_capacity.set(u16::try_from(capacity).unwrap_or(u16::MAX));
        self.insert_flags(ObjectFlags::OWNS_SLOTS);
        (capacity + 1) * size_of::<Value<'gc>>()
    }

    /// # Safety
    /// The slots must be replaced, or the object dropped, straight away.
    #[inline]
    unsafe fn free_slots(&self) {
        if self.has_flag(ObjectFlags::OWNS_SLOTS) {
            // SAFETY: `own_slots` allocated them, a word before the first.
            unsafe { free_values(self.slots.get().sub(1), self.slot_capacity() + 1) }
        }
    }

    /// # Safety
    /// `shape` must be of this object's class, and every slot that it counts must be initialised.
    /// It must be new, or a transition from the object's own: any other needs [`Heap::keep`].
    #[inline(always)]
    pub unsafe fn set_shape(&self, shape: Shape<'gc>) {
        self.shape.set(shape);
    }
}

impl Drop for ObjectData<'_> {
    #[inline]
    fn drop(&mut self) {
        #[inline(never)]
        fn release(object: &mut ObjectData<'_>) {
            // SAFETY: the object is being dropped.
            unsafe {
                object.free_slots();
                object.free_elements();
                object.drop_payload();
            }
        }
        let owns_storage = self.has_flag(ObjectFlags::OWNS_SLOTS | ObjectFlags::OWNS_ELEMENTS);
        if owns_storage || !self.has_plain_payload() {
            release(self);
        }
    }
}

impl<'gc> ObjectRef<'gc> {
    #[inline(always)]
    pub fn payload<P: Payload<'gc>>(self) -> Option<&'gc P> {
        // SAFETY: `allocate_object` checks that the class has this payload, and puts it straight
        // after the header.
        P::belongs_to(self.class).then(|| unsafe { self.0.add(1).cast::<P>().as_ref() })
    }

    /// Replaces what a slot holds with another thing of the same sort.
    #[inline]
    pub fn set_slot(self, heap: &Heap<'gc>, slot: u32, value: Value<'gc>) {
        if self.has_flag(ObjectFlags::GUARDED) {
            self.note_slot_assignment(heap, slot);
        }
        // SAFETY: it is one of the slots.
        unsafe { self.store(heap, self.slot_cells()[slot as usize].as_ptr(), value) }
    }

    /// `set_shape` for any shape.
    ///
    /// # Safety
    /// `shape` must be of this object's class, and every slot that it counts must be initialised.
    #[inline]
    pub(super) unsafe fn change_shape(self, heap: &Heap<'gc>, shape: Shape<'gc>) {
        heap.keep(shape);
        self.shape.set(shape);
    }

    /// How far a slot is from the start of the object, if it is inline.
    pub fn slot_offset(self, slot: u32) -> Option<usize> {
        let start = self.slots.get().as_ptr().cast::<u8>();
        let payload_end = following::<_, u8>(&*self).wrapping_add(self.payload_size());
        (start == payload_end).then(|| self.slot_address(slot).addr() - self.address())
    }

    /// Moves the slots in use to where there is room for `capacity`.
    pub(super) fn resize_slots(self, heap: &Heap<'gc>, capacity: usize) {
        let count = self.shape().slot_count() as usize;
        // Caches point at the slots of a prototype.
        let may_be_young = !self.has_flag(ObjectFlags::OWNS_SLOTS) && !self.is_prototype();
        match may_be_young.then(|| self.young_storage(heap, capacity)).flatten() {
            // SAFETY: the new storage has room for `capacity`, and the old needs no freeing.
            Some(storage) => unsafe {
                assert!(count <= capacity);
                storage.copy_from_nonoverlapping(self.slots.get(), count);
                self.place_slots(storage, capacity as u16);
            },
            None => {
                self.note_ownership(heap);
                heap.memory.charge(self.own_slots(capacity));
            }
        }
    }

    /// Room for `count` values in the nursery, if this object is there and they are few enough.
    #[inline]
    pub(super) fn young_storage(
        self,
        heap: &Heap<'gc>,
        count: usize,
    ) -> Option<NonNull<Value<'gc>>> {
        (self.is_young() && (1..=MAX_YOUNG_VALUES).contains(&count)).then(|| {
            heap.memory.allocate_young(layout::padded(count * size_of::<Value<'gc>>())).cast()
        })
    }

    /// Called before the object is given slots or elements of its own.
    pub(super) fn note_ownership(self, heap: &Heap<'gc>) {
        if self.is_young() && !self.has_flag(ObjectFlags::OWNS_SLOTS | ObjectFlags::OWNS_ELEMENTS) {
            heap.owners.add(self);
        }
    }

    pub(super) fn is_dead(self, finalization: &gc_arena::Finalization<'gc>) -> bool {
        Value::from(self).is_dead(finalization)
    }
}

/// Where a thing should be born.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Age {
    /// In the nursery, unless a collection is long overdue.
    Young,
    Old,
}

impl<'gc> Heap<'gc> {
    /// An object with `words` of uninitialised inline storage, and where that is. The caller must
    /// fill any slots that the shape counts, for which it needs no barrier.
    #[inline(always)]
    pub(super) fn allocate_object<P: Payload<'gc>>(
        &self,
        age: Age,
        shape: Shape<'gc>,
        class: Class,
        payload: P,
        words: usize,
    ) -> (ObjectRef<'gc>, NonNull<Value<'gc>>) {
        const { assert!(align_of::<P>() <= 8 && size_of::<P>() <= MAX_PAYLOAD_BYTES) };
        assert!(P::belongs_to(class));
        debug_assert!(class == shape.class);
        let inline = layout::PAYLOAD + size_of::<P>().next_multiple_of(8);
        let size = layout::padded(inline + words * size_of::<Value<'gc>>());
        let young = (age == Age::Young).then(|| self.memory.try_allocate_young(size)).flatten();
        // SAFETY: there is room for the header and the payload, which are written at once.
        unsafe {
            let place = young.map_or_else(|| self.allocate_old_object(size), NonNull::cast);
            place.write(ObjectData {
                shape: Cell::new(shape),
                slots: Cell::new(NonNull::dangling()),
                elements: Cell::new(ElementsHeader::none()),
                dense_length: Cell::new(0),
                class,
                flags: Cell::new(ObjectFlags::empty()),
                slot_capacity: Cell::new(0),
            });
            place.add(1).cast().write(payload);
            let object = ObjectRef::from_pointer(place);
            if P::NEEDS_DROP && young.is_some() {
                self.owners.add(object);
            }
            (object, place.byte_add(inline).cast())
        }
    }

    /// Room for an object that is logged from birth.
    ///
    /// # Safety
    /// The object must be written there straight away.
    #[cold]
    #[inline(never)]
    unsafe fn allocate_old_object(&self, size: usize) -> NonNull<ObjectData<'gc>> {
        // SAFETY: the caller's promise.
        unsafe {
            let (place, bytes) = self.allocate_block(size);
            self.memory.charge(bytes);
            self.log.objects.borrow_mut().push(ObjectRef::from_pointer(place));
            place
        }
    }

    /// An object with `capacity` inline slots. The caller must fill those that the shape counts.
    #[inline(always)]
    pub(super) fn allocate_with_slots<P: Payload<'gc>>(
        &self,
        shape: Shape<'gc>,
        class: Class,
        payload: P,
        capacity: usize,
    ) -> ObjectRef<'gc> {
        let (object, inline) = self.allocate_object(Age::Young, shape, class, payload, capacity);
        // SAFETY: the inline storage has room for that many.
        unsafe { object.place_slots(inline, capacity as u16) };
        object
    }

    /// An object with no properties and a payload.
    #[inline]
    pub fn new_object_with<P: Payload<'gc>>(
        &self,
        prototype: Option<ObjectRef<'gc>>,
        class: Class,
        payload: P,
    ) -> ObjectRef<'gc> {
        self.allocate_object(Age::Young, self.root_shape(prototype, class), class, payload, 0).0
    }

    /// An ordinary object with room for about `capacity` properties. `root` must have none.
    #[inline]
    pub fn new_object(&self, root: Shape<'gc>, capacity: usize) -> ObjectRef<'gc> {
        assert!(root.slot_count() == 0);
        self.allocate_ordinary(root, capacity)
    }

    /// An ordinary object of a shared shape, with a value for each of its slots.
    #[inline]
    pub fn new_filled_object(&self, shape: Shape<'gc>, values: &[Value<'gc>]) -> ObjectRef<'gc> {
        assert!(!shape.is_unique() && shape.slot_count() as usize == values.len());
        let object = self.allocate_ordinary(shape, values.len());
        if object.slot_capacity() < values.len() {
            // With the root shape there are no slots to move.
            object.shape.set(self.root_shape(shape.prototype, Class::Ordinary));
            object.resize_slots(self, values.len());
            object.shape.set(shape);
        }
        // SAFETY: there is room for each value.
        unsafe { object.slot_address(0).copy_from_nonoverlapping(values.as_ptr(), values.len()) };
        object
    }

    #[inline(always)]
    fn allocate_ordinary(&self, shape: Shape<'gc>, capacity: usize) -> ObjectRef<'gc> {
        let capacity = capacity.clamp(2, MAX_INLINE_SLOTS).next_multiple_of(2);
        self.allocate_with_slots(shape, Class::Ordinary, (), capacity)
    }
}
