//! Lowered operations: fixed-size records that name frame slots and carry their own caches.

use super::dispatch::{self, Opcode};
use crate::heap::Value;
use std::cell::Cell;

/// Where an operand comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Slot,
    /// A slot that the previous operation wrote, so that its value is still in a register.
    Top,
    /// The operand's field is an int32.
    Integer,
    /// The operand's field is the bits of `undefined`, `null` or a boolean.
    Special,
    /// The operation's `data` is the value.
    Constant,
}

/// The sources of an operation's two operands, and a flag. Each form has a handler of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Form(pub u8);

impl Form {
    /// On a read, that the object is kept as `this`. On a call, that `this` is `undefined`.
    pub const FLAG: u8 = 16;

    /// The first operand is always in a slot.
    pub const fn new(first: Source, second: Source) -> Self {
        Self(first as u8 | (second as u8) << 1)
    }

    #[inline(always)]
    pub const fn first(self) -> Source {
        if self.0 & 1 == 0 { Source::Slot } else { Source::Top }
    }

    #[inline(always)]
    pub const fn second(self) -> Source {
        match self.0 >> 1 & 7 {
            0 => Source::Slot,
            1 => Source::Top,
            2 => Source::Integer,
            3 => Source::Special,
            _ => Source::Constant,
        }
    }

    #[inline(always)]
    pub const fn is_flagged(self) -> bool {
        self.0 & Self::FLAG != 0
    }
}

bitflags::bitflags! {
    /// What an operation has met besides its commonest case, for the native tier.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Feedback: u8 {
        /// An operand that is a double.
        const DOUBLE = 1;
        /// Integer operands with a result that is not an int32.
        const OVERFLOW = 1 << 1;
        const STRING = 1 << 2;
        /// A hole, or an index out of bounds.
        const MISSING = 1 << 3;
        const OTHER = 1 << 4;
        /// The out-of-line routine has run at least once.
        const VISITED = 1 << 5;
        /// The operation has run a script, or had the runtime do something.
        const CALLED = 1 << 6;
        /// Native code can take over here.
        const HAS_ENTRY = 1 << 7;

        /// For `length` and for iterating: an array.
        const ARRAY = Self::MISSING.bits();
        /// For iterating: a builtin that has a short cut.
        const BUILTIN = Self::STRING.bits();
        /// For reading a property: a proxy.
        const PROXY = Self::OVERFLOW.bits();
        /// For a builtin that has a loop: anything but a closure and an array with no holes.
        const UNUSUAL_LOOP = Self::OVERFLOW.bits();
        /// More than one function, constructor or private name.
        const SEVERAL = Self::MISSING.bits();
        /// For `new`: more than one prototype.
        const SEVERAL_ROOTS = Self::OVERFLOW.bits();
    }
}

/// What each field means depends on the opcode, whose row in the dispatch table says.
#[repr(C, align(32))]
pub struct Operation {
    pub handler: Cell<*const ()>,
    /// Usually the slot for the result. For a jump, the distance in bytes.
    pub target: Cell<u32>,
    pub first: u32,
    pub second: Cell<u32>,
    pub opcode: Cell<Opcode>,
    pub form: Form,
    pub feedback: Cell<Feedback>,
    /// The kind of typed array or the leaf builtin that this has met, or a count of doubles, calls or
    /// resumptions.
    pub detail: Cell<u8>,
    /// A constant, or a cache.
    pub data: Cell<u64>,
}

impl Operation {
    pub fn new(opcode: Opcode, form: Form, first: u32, second: u32) -> Self {
        Self {
            handler: Cell::new(dispatch::handler_address(opcode, form)),
            target: Cell::new(0),
            first,
            second: Cell::new(second),
            opcode: Cell::new(opcode),
            form,
            feedback: Cell::default(),
            detail: Cell::new(0),
            data: Cell::new(0),
        }
    }

    /// Switches to the handler that suits what this operation has met.
    pub fn specialize(&self, opcode: Opcode) {
        self.opcode.set(opcode);
        self.handler.set(dispatch::handler_address(opcode, self.form));
    }

    #[inline(always)]
    pub fn note(&self, seen: Feedback) {
        self.feedback.update(|feedback| feedback | seen);
    }

    /// For arithmetic, where it matters whether doubles are common or rare.
    #[inline(always)]
    pub fn count_double(&self) {
        self.note(Feedback::DOUBLE);
        self.detail.update(|count| count.saturating_add(1));
    }

    #[inline(always)]
    pub fn has_met(&self, any: Feedback) -> bool {
        self.feedback.get().intersects(any)
    }

    /// The second operand, if it is not in a slot.
    #[inline(always)]
    pub fn second_constant<'gc>(&self, source: Source) -> Option<Value<'gc>> {
        match source {
            Source::Slot | Source::Top => None,
            Source::Integer => Some(Value::int(self.second.get().cast_signed())),
            // SAFETY: lowering stores the bits of an immediate there.
            Source::Special => {
                Some(unsafe { Value::from_bits(u64::from(self.second.get() as u8)) })
            }
            // SAFETY: lowering stores one of the function's constants there, which it keeps alive.
            Source::Constant => Some(unsafe { Value::from_bits(self.data.get()) }),
        }
    }
}

/// A way into native code. It stands in for an operation, but is in no function's table.
#[repr(C)]
pub struct NativeStart {
    operation: Operation,
    /// Where the interpreter goes on if the code cannot be run.
    pub instead: *const Operation,
}

impl NativeStart {
    pub fn new(instead: &Operation) -> Self {
        Self { operation: Operation::new(Opcode::EnterNative, Form::default(), 0, 0), instead }
    }

    /// What an operation is part of, if it is the way into native code.
    ///
    /// # Safety
    /// `operation` must be live. One with that opcode must have come from [`operation`](Self::operation).
    #[inline(always)]
    pub unsafe fn of<'a>(operation: *const Operation) -> Option<&'a Self> {
        // SAFETY: the caller's promise.
        unsafe { ((*operation).opcode.get() == Opcode::EnterNative).then(|| &*operation.cast()) }
    }

    #[inline(always)]
    pub fn operation(&self) -> *const Operation {
        std::ptr::from_ref(self).cast()
    }

    pub fn set_code(&self, address: *const u8, extent: u32) {
        self.operation.data.set(address.expose_provenance() as u64);
        self.operation.second.set(extent);
    }

    #[inline(always)]
    pub fn address(&self) -> *const u8 {
        std::ptr::with_exposed_provenance(self.operation.data.get() as usize)
    }

    /// How many slots the code's frames take.
    #[inline(always)]
    pub fn extent(&self) -> u32 {
        self.operation.second.get()
    }
}
