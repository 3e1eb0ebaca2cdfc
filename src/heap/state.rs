//! Objects with internal slots: plain Rust state, and a fixed number of traced fields.

use super::object::{Age, MAX_INLINE_SLOTS};
use super::payload::following;
use super::{Class, Field, Heap, ObjectRef, Payload, Shape, Traced, Tracer, Value};
use std::any::TypeId;
use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, offset_of};

/// The Rust part of a builtin's object, whose type also says what kind of object it is.
///
/// It cannot hold values, which go in the object's fields. What changes goes in a `Cell` or `RefCell`.
/// It moves with its object, so one of more than a few hundred bytes belongs in a `Box`.
pub trait State: 'static {
    /// What error messages call such an object.
    const NAME: &'static str;

    /// Memory that this owns beyond its own size. It counts toward collection and the limit.
    fn owned_bytes(&self) -> usize {
        0
    }
}

struct Layout {
    state_type: TypeId,
    name: &'static str,
    field_count: usize,
    state_offset: usize,
    /// Of the whole payload.
    size: usize,
    /// Whether there is nothing to the state but its type.
    is_empty: bool,
    /// These take the state's address.
    owned_bytes: unsafe fn(*const u8) -> usize,
    drop: unsafe fn(*mut u8),
}

/// The start of the payload, which knows the rest.
#[repr(align(8))]
pub(super) struct StateHeader<'gc>(&'static Layout, PhantomData<Field<'gc>>);

impl<'gc> StateHeader<'gc> {
    #[inline(always)]
    fn fields(&self) -> *mut [Field<'gc>] {
        std::ptr::slice_from_raw_parts_mut(following(self), self.0.field_count)
    }

    #[inline(always)]
    fn state(&self) -> *mut u8 {
        following::<_, u8>(self).wrapping_add(self.0.state_offset - size_of::<Self>())
    }
}

// SAFETY: the state is `'static`, so the fields are the only pointers.
unsafe impl<'gc> Traced<'gc> for StateHeader<'gc> {
    #[inline]
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        // SAFETY: the fields follow the header, whose layout counts them.
        unsafe { (*self.fields()).trace(tracer) }
    }

    fn owned_bytes(&self) -> usize {
        // SAFETY: the function is for this state's type.
        unsafe { (self.0.owned_bytes)(self.state()) }
    }
}

impl Drop for StateHeader<'_> {
    fn drop(&mut self) {
        // SAFETY: the function is for this state's type, and nothing else drops the state.
        unsafe { (self.0.drop)(self.state()) }
    }
}

// SAFETY: the table gives it for this class.
unsafe impl<'gc> Payload<'gc> for StateHeader<'gc> {
    #[inline(always)]
    fn belongs_to(class: Class) -> bool {
        class == Class::Stateful
    }

    fn size(&self) -> usize {
        self.0.size
    }
}

#[repr(C)]
struct Stateful<'gc, S, const FIELDS: usize> {
    header: StateHeader<'gc>,
    fields: [Field<'gc>; FIELDS],
    state: ManuallyDrop<S>,
}

// SAFETY: the header traces the fields.
unsafe impl<'gc, S: State, const FIELDS: usize> Traced<'gc> for Stateful<'gc, S, FIELDS> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.header.trace(tracer);
    }
}

// SAFETY: it starts with the header. The type is private, and serves only to make an object.
unsafe impl<'gc, S: State, const FIELDS: usize> Payload<'gc> for Stateful<'gc, S, FIELDS> {
    const NEEDS_DROP: bool = std::mem::needs_drop::<S>();

    fn belongs_to(class: Class) -> bool {
        class == Class::Stateful
    }
}

/// The header alone, of an object whose state needs no dropping.
#[repr(transparent)]
struct Stateless<'gc>(StateHeader<'gc>);

// SAFETY: the header traces the fields.
unsafe impl<'gc> Traced<'gc> for Stateless<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.0.trace(tracer);
    }
}

// SAFETY: it is the header. The type is private, and serves only to make an object.
unsafe impl<'gc> Payload<'gc> for Stateless<'gc> {
    const NEEDS_DROP: bool = false;

    fn belongs_to(class: Class) -> bool {
        class == Class::Stateful
    }
}

impl<'gc> ObjectRef<'gc> {
    #[inline]
    pub fn state<S: State>(self) -> Option<&'gc S> {
        let header = self.payload::<StateHeader<'gc>>()?;
        // SAFETY: the layout gives the state's type and place.
        (header.0.state_type == TypeId::of::<S>()).then(|| unsafe { &*header.state().cast() })
    }

    pub fn state_name(self) -> Option<&'static str> {
        self.payload::<StateHeader<'gc>>().map(|header| header.0.name)
    }

    /// The internal fields; none unless the object has a state.
    #[inline]
    pub fn fields(self) -> &'gc [Field<'gc>] {
        // SAFETY: the fields follow the header, whose layout counts them.
        self.payload::<StateHeader<'gc>>().map_or(&[], |header| unsafe { &*header.fields() })
    }

    #[inline(always)]
    pub fn set_field(self, heap: &Heap<'gc>, index: usize, value: Value<'gc>) {
        self.fields()[index].set(heap, self, value);
    }
}

impl<'gc> Heap<'gc> {
    /// An object of a shared shape, with a value for each of its slots.
    #[inline(always)]
    pub fn new_stateful<S: State, const FIELDS: usize, const SLOTS: usize>(
        &self,
        shape: Shape<'gc>,
        state: S,
        fields: [Value<'gc>; FIELDS],
        slots: [Value<'gc>; SLOTS],
    ) -> ObjectRef<'gc> {
        assert!(!shape.is_unique() && shape.slot_count() as usize == SLOTS);
        let layout = const {
            &Layout {
                state_type: TypeId::of::<S>(),
                name: S::NAME,
                field_count: FIELDS,
                state_offset: offset_of!(Stateful<'static, S, FIELDS>, state),
                size: size_of::<Stateful<'static, S, FIELDS>>(),
                is_empty: size_of::<S>() == 0 && !std::mem::needs_drop::<S>(),
                // SAFETY: the header passes the address of its own state.
                owned_bytes: |state| unsafe { (*state.cast::<S>()).owned_bytes() },
                // SAFETY: as above.
                drop: |state| unsafe { state.cast::<S>().drop_in_place() },
            }
        };
        if std::mem::needs_drop::<S>() {
            self.memory.charge(state.owned_bytes());
        }
        let payload = Stateful {
            header: StateHeader(layout, PhantomData),
            fields: fields.map(Field::new),
            state: ManuallyDrop::new(state),
        };
        let object = self.allocate_with_slots(shape, Class::Stateful, payload, SLOTS);
        (0..).zip(slots).for_each(|(slot, value)| {
            // SAFETY: there are `SLOTS` inline slots.
            unsafe { object.slot_address(slot).write(value) }
        });
        object
    }

    /// A copy of the fields and slots of an object that has a shared shape and an empty state.
    #[inline]
    pub fn copy_stateful(&self, original: ObjectRef<'gc>) -> ObjectRef<'gc> {
        let layout = original.payload::<StateHeader<'gc>>().expect("it has a state").0;
        let (shape, fields) = (original.shape(), original.fields());
        let slots = original.slot_cells();
        assert!(layout.is_empty && !shape.is_unique() && slots.len() <= MAX_INLINE_SLOTS);
        let header = Stateless(StateHeader(layout, PhantomData));
        let words = fields.len() + slots.len();
        let (copy, inline) =
            self.allocate_object(Age::Young, shape, Class::Stateful, header, words);
        let values = fields.iter().map(Field::get).chain(slots.iter().map(Cell::get));
        // SAFETY: the fields follow the header, and with no state between, the slots follow those.
        unsafe {
            values.enumerate().for_each(|(index, value)| inline.add(index).write(value));
            copy.place_slots(inline.add(fields.len()), slots.len() as u16);
        }
        copy
    }
}
