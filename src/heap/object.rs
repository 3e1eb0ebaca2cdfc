//! The layout of objects: a common header, a payload that the class decides, then inline storage.

use super::elements::{ElementsHeader, NO_ELEMENTS};
use super::{Heap, Shape, Traced, Value, pointer};
use gc_arena::Gc;
use gc_arena::collect::Trace;
use std::cell::{Cell, UnsafeCell};
use std::mem::{MaybeUninit, offset_of};
use std::ptr::NonNull;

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
    }
}

#[repr(C)]
pub struct ObjectData<'gc> {
    shape: Cell<Shape<'gc>>,
    /// The values of named properties: inline until they outgrow it. The shape says how many.
    slots: Cell<NonNull<Value<'gc>>>,
    /// The dense elements, just after their header.
    pub(super) elements: Cell<NonNull<Value<'gc>>>,
    pub(super) dense_length: Cell<u32>,
    class: Class,
    flags: Cell<ObjectFlags>,
    /// Saturates: slots that the object owns have their full capacity just before them.
    slot_capacity: Cell<u16>,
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

pointer!(ObjectRef => ObjectData<'gc>);

/// The data that follows the header of some classes of object.
///
/// # Safety
/// No two payloads may claim one class, and a payload's alignment must be at most 8.
pub unsafe trait Payload<'gc>: Traced<'gc> + 'gc {
    fn belongs_to(class: Class) -> bool;
}

// SAFETY: there are no pointers.
unsafe impl<'gc> Traced<'gc> for () {
    fn trace(&self, _: &mut impl Trace<'gc>) {}
}

// SAFETY: no other payload claims these classes.
unsafe impl Payload<'_> for () {
    fn belongs_to(class: Class) -> bool {
        matches!(class, Class::Ordinary | Class::Arguments | Class::Global | Class::Namespace)
    }
}

/// The primitive inside `new Number(1)` and its like.
pub struct WrapperData<'gc>(pub Value<'gc>);

// SAFETY: the value is the only pointer.
unsafe impl<'gc> Traced<'gc> for WrapperData<'gc> {
    fn trace(&self, tracer: &mut impl Trace<'gc>) {
        tracer.trace(&self.0);
    }
}

// SAFETY: no other payload claims these classes.
unsafe impl<'gc> Payload<'gc> for WrapperData<'gc> {
    fn belongs_to(class: Class) -> bool {
        matches!(class, Class::Wrapper | Class::String)
    }
}

#[repr(C)]
struct ObjectCell<'gc, P, const WORDS: usize> {
    data: ObjectData<'gc>,
    payload: P,
    inline: UnsafeCell<MaybeUninit<[Value<'gc>; WORDS]>>,
}

// SAFETY: whatever is in use of the inline storage is reached through the header or the payload.
unsafe impl<'gc, P: Traced<'gc>, const WORDS: usize> Traced<'gc> for ObjectCell<'gc, P, WORDS> {
    #[inline]
    fn trace(&self, tracer: &mut impl Trace<'gc>) {
        self.data.trace(tracer);
        self.payload.trace(tracer);
    }

    #[inline]
    fn owned_bytes(&self) -> usize {
        self.data.owned_bytes() + self.payload.owned_bytes()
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
    #[inline]
    fn trace(&self, tracer: &mut impl Trace<'gc>) {
        tracer.trace(&self.shape.get());
        for value in self.slot_cells().iter().chain(self.dense_cells()) {
            tracer.trace(&value.get());
        }
        if self.has_flag(ObjectFlags::AWAITED) {
            self.remove_flags(ObjectFlags::AWAITED);
            super::weak::wake(std::ptr::from_ref(self).addr());
        }
    }

    #[inline]
    fn owned_bytes(&self) -> usize {
        let slots =
            if self.has_flag(ObjectFlags::OWNS_SLOTS) { self.slot_capacity() + 1 } else { 0 };
        (slots + self.owned_element_words()) * size_of::<Value<'gc>>()
    }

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
    fn slot_cells(&self) -> &[Cell<Value<'gc>>] {
        let count = self.shape().slot_count() as usize;
        // SAFETY: a slot is written before the shape counts it, and capacity never shrinks below it.
        unsafe { NonNull::slice_from_raw_parts(self.slots.get().cast(), count).as_ref() }
    }

    /// What a slot holds: a value, an accessor pair or a cell, as its attributes say.
    #[inline]
    pub fn slot(&self, slot: u32) -> Value<'gc> {
        self.slot_cells()[slot as usize].get()
    }

    /// Replaces what a slot holds with another thing of the same sort.
    #[inline]
    pub fn set_slot(&self, slot: u32, value: Value<'gc>) {
        self.slot_cells()[slot as usize].set(value);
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
            // SAFETY: only owned slots are this many, and `resize_slots` writes their capacity.
            u16::MAX => unsafe { self.slots.get().sub(1).cast::<usize>().read() },
            capacity => capacity.into(),
        }
    }

    /// # Safety
    /// The object must be new, with room for `capacity` values at `inline`.
    #[inline(always)]
    pub(super) unsafe fn place_slots(&self, inline: NonNull<Value<'gc>>, capacity: u16) {
        self.slots.set(inline);
        self.slot_capacity.set(capacity);
    }

    /// Moves the slots in use to storage of their own, with room for `capacity`.
    pub(super) fn resize_slots(&self, heap: &Heap<'gc>, capacity: usize) {
        let count = self.shape().slot_count() as usize;
        assert!(count <= capacity);
        heap.memory.charge((capacity + 1) * size_of::<Value<'gc>>());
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
    }

    /// # Safety
    /// The slots must be replaced, or the object dropped, straight away.
    #[inline]
    unsafe fn free_slots(&self) {
        if self.has_flag(ObjectFlags::OWNS_SLOTS) {
            // SAFETY: `resize_slots` allocated them, a word before the first.
            unsafe { free_values(self.slots.get().sub(1), self.slot_capacity() + 1) }
        }
    }

    /// # Safety
    /// `shape` must be of this object's class, and every slot that it counts must be initialised.
    #[inline(always)]
    pub unsafe fn set_shape(&self, shape: Shape<'gc>) {
        self.shape.set(shape);
    }
}

impl Drop for ObjectData<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.has_flag(ObjectFlags::OWNS_SLOTS | ObjectFlags::OWNS_ELEMENTS) {
            // SAFETY: the object is being dropped.
            unsafe {
                self.free_slots();
                self.free_elements();
            }
        }
    }
}

impl<'gc> ObjectRef<'gc> {
    #[inline(always)]
    pub fn payload<P: Payload<'gc>>(self) -> Option<&'gc P> {
        // SAFETY: `allocate_object` checks that the class has this payload, and puts it straight
        // after the header.
        P::belongs_to(self.class).then(|| unsafe { &*Gc::as_ptr(self.0).add(1).cast::<P>() })
    }
}

impl<'gc> Heap<'gc> {
    /// An object with uninitialised inline storage, and where that is. The caller must fill any
    /// slots that the shape counts.
    #[inline(always)]
    pub(super) fn allocate_object<P: Payload<'gc>, const WORDS: usize>(
        &self,
        shape: Shape<'gc>,
        class: Class,
        payload: P,
    ) -> (ObjectRef<'gc>, NonNull<Value<'gc>>) {
        const { assert!(align_of::<P>() <= 8) };
        assert!(P::belongs_to(class));
        debug_assert!(class == shape.class);
        let data = ObjectData {
            shape: Cell::new(shape),
            slots: Cell::new(NonNull::dangling()),
            elements: Cell::new(ElementsHeader::elements(NonNull::from(&NO_ELEMENTS))),
            dense_length: Cell::new(0),
            class,
            flags: Cell::new(ObjectFlags::empty()),
            slot_capacity: Cell::new(0),
        };
        let inline = UnsafeCell::new(MaybeUninit::uninit());
        let cell = self.allocate(ObjectCell::<P, WORDS> { data, payload, inline });
        // SAFETY: the cell is `repr(C)` and starts with its data.
        (ObjectRef(unsafe { Gc::cast(cell) }), NonNull::from(&cell.inline).cast())
    }

    /// An object with `WORDS` inline slots. The caller must fill those that the shape counts.
    #[inline(always)]
    pub(super) fn allocate_with_slots<P: Payload<'gc>, const WORDS: usize>(
        &self,
        shape: Shape<'gc>,
        class: Class,
        payload: P,
    ) -> ObjectRef<'gc> {
        let (object, inline) = self.allocate_object::<P, WORDS>(shape, class, payload);
        // SAFETY: the inline storage has room for that many.
        unsafe { object.place_slots(inline, WORDS as u16) };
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
        self.allocate_object::<P, 0>(self.root_shape(prototype, class), class, payload).0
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
        let class = Class::Ordinary;
        match capacity {
            0..=2 => self.allocate_with_slots::<(), 2>(shape, class, ()),
            3..=4 => self.allocate_with_slots::<(), 4>(shape, class, ()),
            5..=6 => self.allocate_with_slots::<(), 6>(shape, class, ()),
            7..=10 => self.allocate_with_slots::<(), 10>(shape, class, ()),
            11..=14 => self.allocate_with_slots::<(), 14>(shape, class, ()),
            15..=22 => self.allocate_with_slots::<(), 22>(shape, class, ()),
            _ => self.allocate_with_slots::<(), MAX_INLINE_SLOTS>(shape, class, ()),
        }
    }
}

pub(super) const MAX_INLINE_SLOTS: usize = 34;
