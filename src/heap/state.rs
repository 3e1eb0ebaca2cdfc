//! Objects with internal slots: plain Rust state, and a fixed number of traced fields.

use super::{Class, Heap, ObjectRef, Payload, Shape, Traced, Value};
use gc_arena::collect::Trace;
use std::any::TypeId;
use std::cell::Cell;
use std::mem::offset_of;

/// The Rust part of a builtin's object, whose type also says what kind of object it is.
///
/// It cannot hold values, which go in the object's fields. What changes goes in a `Cell` or `RefCell`.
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
}

#[repr(C)]
struct Stateful<'gc, S, const FIELDS: usize> {
    layout: &'static Layout,
    fields: [Cell<Value<'gc>>; FIELDS],
    state: S,
}

// SAFETY: the state is `'static`, so the fields are the only pointers.
unsafe impl<'gc, S: State, const FIELDS: usize> Traced<'gc> for Stateful<'gc, S, FIELDS> {
    fn trace(&self, tracer: &mut impl Trace<'gc>) {
        self.fields.iter().for_each(|field| tracer.trace(&field.get()));
    }

    fn owned_bytes(&self) -> usize {
        self.state.owned_bytes()
    }
}

// SAFETY: the type is private, and this file reads it only as its layout describes.
unsafe impl<'gc, S: State, const FIELDS: usize> Payload<'gc> for Stateful<'gc, S, FIELDS> {
    fn belongs_to(class: Class) -> bool {
        class == Class::Stateful
    }
}

impl<'gc> ObjectRef<'gc> {
    #[inline(always)]
    fn state_layout(self) -> Option<(&'static Layout, *const u8)> {
        let payload = gc_arena::Gc::as_ptr(self.0).wrapping_add(1).cast::<u8>();
        // SAFETY: the payload of this class starts with its layout.
        (self.class() == Class::Stateful).then(|| (unsafe { *payload.cast() }, payload))
    }

    #[inline]
    pub fn state<S: State>(self) -> Option<&'gc S> {
        let (layout, payload) = self.state_layout()?;
        // SAFETY: the layout gives the state's type and place.
        (layout.state_type == TypeId::of::<S>())
            .then(|| unsafe { &*payload.add(layout.state_offset).cast() })
    }

    pub fn state_name(self) -> Option<&'static str> {
        self.state_layout().map(|(layout, _)| layout.name)
    }

    /// The internal fields; none unless the object has a state.
    #[inline]
    pub fn fields(self) -> &'gc [Cell<Value<'gc>>] {
        let Some((layout, payload)) = self.state_layout() else { return &[] };
        // SAFETY: the fields follow the layout, which counts them.
        unsafe {
            std::slice::from_raw_parts(payload.add(size_of::<&Layout>()).cast(), layout.field_count)
        }
    }
}

impl<'gc> Heap<'gc> {
    /// An object of a shared shape, with a value for each of its slots.
    #[inline]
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
            }
        };
        self.memory.charge(state.owned_bytes());
        let payload = Stateful { layout, fields: fields.map(Cell::new), state };
        let object = self.allocate_with_slots::<_, SLOTS>(shape, Class::Stateful, payload);
        (0..).zip(slots).for_each(|(slot, value)| {
            // SAFETY: there are `SLOTS` inline slots.
            unsafe { object.slot_address(slot).write(value) }
        });
        object
    }
}
