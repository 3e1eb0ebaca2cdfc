//! Which payload each class of object has, so that any object can be traced, moved and dropped.

use super::state::StateHeader;
use super::{
    ArrayData, BoundData, BufferData, Class, ClosureData, Collection, Coroutine, KeyIterator,
    NativeData, ObjectData, ProxyData, Traced, Tracer, TypedArrayData, Value, WeakRefData,
    WeakTable,
};

/// The data that follows the header of some classes of object.
///
/// # Safety
/// It must be the type that this file's table gives for those classes, or start with that type,
/// and its alignment must be at most 8.
pub unsafe trait Payload<'gc>: Traced<'gc> + Sized + 'gc {
    /// Whether it must be dropped even if its object dies young.
    const NEEDS_DROP: bool = std::mem::needs_drop::<Self>();

    fn belongs_to(class: Class) -> bool;

    /// The bytes that move with it: its own, and any that follow it.
    #[inline(always)]
    fn size(&self) -> usize {
        size_of::<Self>()
    }

    /// Repairs what points into those bytes.
    #[inline(always)]
    fn finish_moving(&mut self) {}
}

// SAFETY: the table gives it for these classes.
unsafe impl Payload<'_> for () {
    fn belongs_to(class: Class) -> bool {
        matches!(class, Class::Ordinary | Class::Arguments | Class::Global | Class::Namespace)
    }
}

/// The primitive inside `new Number(1)` and its like.
pub struct WrapperData<'gc>(pub Value<'gc>);

// SAFETY: the value is the only pointer.
unsafe impl<'gc> Traced<'gc> for WrapperData<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.0.trace(tracer);
    }
}

// SAFETY: the table gives it for these classes.
unsafe impl<'gc> Payload<'gc> for WrapperData<'gc> {
    fn belongs_to(class: Class) -> bool {
        matches!(class, Class::Wrapper | Class::String)
    }
}

/// Evaluates `$body` with a pointer to an object's payload, of whatever type that is.
macro_rules! with_payload {
    ($object:expr, |$payload:ident| $body:expr) => {
        with_payload!($object, $payload, $body, {
            Class::Ordinary | Class::Arguments | Class::Global | Class::Namespace => (),
            Class::Array => ArrayData,
            Class::Stateful => StateHeader<'gc>,
            Class::Wrapper | Class::String => WrapperData<'gc>,
            Class::Coroutine => Coroutine<'gc>,
            Class::KeyIterator => KeyIterator<'gc>,
            Class::Collection => Collection<'gc>,
            Class::WeakTable => WeakTable<'gc>,
            Class::WeakRef => WeakRefData<'gc>,
            Class::Buffer => BufferData<'gc>,
            Class::TypedArray => TypedArrayData<'gc>,
            Class::Proxy | Class::CallableProxy => ProxyData<'gc>,
            Class::Closure => ClosureData<'gc>,
            Class::Native => NativeData<'gc>,
            Class::Bound => BoundData<'gc>,
        })
    };
    ($object:expr, $payload:ident, $body:expr, { $($classes:pat => $type:ty,)* }) => {
        match $object.class() {
            $($classes => {
                debug_assert!(<$type>::belongs_to($object.class()));
                let $payload = following::<_, $type>($object);
                $body
            })*
        }
    };
}

/// Where the thing is that comes straight after `before`, in the same allocation.
#[inline(always)]
pub(super) fn following<A, B>(before: &A) -> *mut B {
    std::ptr::with_exposed_provenance_mut(std::ptr::from_ref(before).addr() + size_of::<A>())
}

impl<'gc> ObjectData<'gc> {
    /// Whether the payload has neither pointers nor anything to drop.
    #[inline(always)]
    pub(super) fn has_plain_payload(&self) -> bool {
        self.class() <= Class::Namespace
    }

    #[inline(never)]
    pub(super) fn trace_payload(&mut self, tracer: &mut impl Tracer<'gc>) {
        // SAFETY: an object is allocated with the payload of its class.
        with_payload!(&*self, |payload| unsafe { Traced::trace(&mut *payload, tracer) })
    }

    #[inline(never)]
    pub(super) fn payload_owned_bytes(&self) -> usize {
        // SAFETY: as above.
        with_payload!(self, |payload| unsafe { Traced::owned_bytes(&*payload) })
    }

    #[inline]
    pub(super) fn payload_size(&self) -> usize {
        // SAFETY: as above.
        with_payload!(self, |payload| unsafe { Payload::size(&*payload) }).next_multiple_of(8)
    }

    #[inline]
    pub(super) fn finish_moving_payload(&mut self) {
        // SAFETY: as above.
        with_payload!(&*self, |payload| unsafe { Payload::finish_moving(&mut *payload) })
    }

    /// # Safety
    /// The object must be being dropped.
    #[inline(never)]
    pub(super) unsafe fn drop_payload(&mut self) {
        // SAFETY: as above, and the caller's promise.
        with_payload!(&*self, |payload| unsafe { payload.drop_in_place() })
    }
}
