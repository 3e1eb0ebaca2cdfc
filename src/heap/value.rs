//! The 8-byte NaN-boxed value.

use super::layout::YOUNG;
use super::{Accessor, BigIntRef, Class, Heap, ObjectRef, StringRef, SymbolRef, VariableCell};
use crate::base::prefetch::prefetch;
use gc_arena::Gc;
use num_traits::Zero;
use std::cell::Cell;
use std::marker::PhantomData;

/// How values are laid out in 64 bits.
///
/// An int32 has the top 15 bits set. A double is its own bits plus 2⁴⁹, so some but not all of them
/// are set. Anything else has none set, and a [`Tag`] in its low three bits. An object's tag is zero,
/// so its value is its address.
pub mod encoding {
    pub const NUMBER: u64 = 0xFFFE << 48;
    pub const TAG: u64 = 7;
    pub const UNDEFINED: u64 = 0x02;
    pub const NULL: u64 = 0x0A;
    pub const FALSE: u64 = 0x12;
    pub const TRUE: u64 = 0x1A;
    pub const HOLE: u64 = 0x22;
    /// All that tells `null` from `undefined`, and `true` from `false`.
    pub const SIBLING: u64 = 0x08;
    /// The low byte of a marker, which has a number above it.
    pub const MARKER: u64 = 0x2A;
}
use encoding::{NUMBER, SIBLING, TAG};

// A pointer must leave the top 15 bits clear. These systems give a process no higher address unless
// it asks. Android tags the top byte, and Solaris, RISC-V and others use higher addresses.
#[cfg(not(any(
    target_pointer_width = "32",
    target_family = "wasm",
    all(
        target_pointer_width = "64",
        any(
            target_arch = "x86_64",
            target_arch = "aarch64",
            target_arch = "loongarch64",
            target_arch = "powerpc64"
        ),
        any(
            target_os = "linux",
            target_os = "windows",
            target_vendor = "apple",
            target_os = "freebsd",
            target_os = "netbsd",
            target_os = "openbsd",
            all(target_os = "android", target_arch = "x86_64")
        )
    )
)))]
compile_error!("joke keeps a pointer in 49 bits, and this target's pointers may not fit in those");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    Object = 0,
    String = 1,
    Immediate = 2,
    Symbol = 3,
    BigInt = 4,
    Cell = 5,
    Accessor = 6,
}

/// Equality compares bits: see [`Value::strict_equals`] for the language's. There is no hash,
/// since the bits change when what they point to moves: see [`ObjectRef::identity`].
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Value<'gc>(u64, PhantomData<Cell<&'gc ()>>);

/// A script's value, for matching on.
#[derive(Clone, Copy)]
pub enum Unpacked<'gc> {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(StringRef<'gc>),
    Symbol(SymbolRef<'gc>),
    BigInt(BigIntRef<'gc>),
    Object(ObjectRef<'gc>),
}

impl<'gc> Value<'gc> {
    pub const UNDEFINED: Self = Self::new(encoding::UNDEFINED);
    pub const NULL: Self = Self::new(encoding::NULL);
    pub const FALSE: Self = Self::new(encoding::FALSE);
    pub const TRUE: Self = Self::new(encoding::TRUE);
    /// A missing element or an uninitialised variable. Scripts never see it.
    pub const HOLE: Self = Self::new(encoding::HOLE);

    #[inline(always)]
    const fn new(bits: u64) -> Self {
        Self(bits, PhantomData)
    }

    /// # Safety
    /// `bits` must come from a value that is still live in this heap.
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Self {
        Self::new(bits)
    }

    /// The value with these bits, if they are those of a value that points at nothing.
    #[inline(always)]
    pub const fn immediate(bits: u64) -> Option<Self> {
        let value = Self::new(bits);
        if value.is_pointer() { None } else { Some(value) }
    }

    /// A value unlike any that a script can make, such as the key of a deleted entry.
    pub const fn marker(number: u32) -> Self {
        Self::new((number as u64) << 8 | encoding::MARKER)
    }

    #[inline(always)]
    pub const fn as_marker(self) -> Option<u32> {
        if self.is_marker() { Some((self.0 >> 8) as u32) } else { None }
    }

    #[inline(always)]
    pub const fn is_marker(self) -> bool {
        self.0 & (NUMBER | 0xFF) == encoding::MARKER
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub const fn int(number: i32) -> Self {
        Self::new(NUMBER | number as u32 as u64)
    }

    /// Stores a double as it is. Any NaN that arithmetic on values can produce is safe here.
    #[inline(always)]
    pub(crate) const fn computed_double(number: f64) -> Self {
        Self::new(number.to_bits().wrapping_sub(NUMBER))
    }

    /// Stores any double: a NaN with a chosen payload could otherwise pass for a pointer.
    #[inline(always)]
    pub const fn double(number: f64) -> Self {
        Self::computed_double(if number.is_nan() { f64::NAN } else { number })
    }

    /// Stores a number as an int32 where it is one.
    #[inline(always)]
    pub const fn number(number: f64) -> Self {
        let integer = number as i32;
        if (integer as f64).to_bits() == number.to_bits() {
            Self::int(integer)
        } else {
            Self::double(number)
        }
    }

    #[inline(always)]
    pub const fn boolean(truth: bool) -> Self {
        Self::new(encoding::FALSE | (truth as u64 * SIBLING))
    }

    #[inline(always)]
    pub const fn is_int(self) -> bool {
        self.0 >= NUMBER
    }

    #[inline(always)]
    pub const fn is_number(self) -> bool {
        self.0 & NUMBER != 0
    }

    #[inline(always)]
    pub const fn is_pointer(self) -> bool {
        !self.is_number() && self.0 & TAG != Tag::Immediate as u64
    }

    /// Whether this points to something that will move if it survives the next collection.
    #[inline(always)]
    pub const fn is_young(self) -> bool {
        self.0 & (NUMBER | YOUNG as u64) == YOUNG as u64 && self.0 & TAG != Tag::Immediate as u64
    }

    /// Starts loading what the value points to, without waiting for it.
    #[inline(always)]
    pub fn prefetch(self) {
        if self.is_pointer() {
            prefetch(self.0 as usize);
            // Inline text and the first slots may lie in the next line of the cache.
            prefetch(self.0 as usize + 40);
        }
    }

    #[inline(always)]
    pub const fn has_tag(self, tag: Tag) -> bool {
        self.0 & (NUMBER | TAG) == tag as u64
    }

    #[inline(always)]
    pub const fn is_undefined(self) -> bool {
        self.0 == encoding::UNDEFINED
    }

    #[inline(always)]
    pub const fn is_nullish(self) -> bool {
        self.0 & !SIBLING == encoding::UNDEFINED
    }

    #[inline(always)]
    pub const fn is_hole(self) -> bool {
        self.0 == encoding::HOLE
    }

    #[inline(always)]
    pub const fn is_object(self) -> bool {
        self.has_tag(Tag::Object)
    }

    /// The value, unless it is a hole.
    #[inline(always)]
    pub const fn present(self) -> Option<Self> {
        if self.is_hole() { None } else { Some(self) }
    }

    #[inline(always)]
    pub const fn as_int(self) -> Option<i32> {
        if self.is_int() { Some(self.0 as i32) } else { None }
    }

    #[inline(always)]
    pub const fn both_ints(self, other: Self) -> Option<(i32, i32)> {
        if self.0 & other.0 >= NUMBER { Some((self.0 as i32, other.0 as i32)) } else { None }
    }

    #[inline(always)]
    pub const fn as_number(self) -> Option<f64> {
        if self.is_int() {
            Some(self.0 as i32 as f64)
        } else if self.is_number() {
            Some(f64::from_bits(self.0.wrapping_add(NUMBER)))
        } else {
            None
        }
    }

    #[inline(always)]
    pub const fn as_boolean(self) -> Option<bool> {
        if self.0 | SIBLING == encoding::TRUE { Some(self.0 == encoding::TRUE) } else { None }
    }

    #[inline]
    pub fn unpack(self) -> Unpacked<'gc> {
        if let Some(object) = self.as_object() {
            Unpacked::Object(object)
        } else if let Some(number) = self.as_number() {
            Unpacked::Number(number)
        } else if let Some(string) = self.as_string() {
            Unpacked::String(string)
        } else if let Some(truth) = self.as_boolean() {
            Unpacked::Boolean(truth)
        } else if let Some(symbol) = self.as_symbol() {
            Unpacked::Symbol(symbol)
        } else if let Some(bigint) = self.as_bigint() {
            Unpacked::BigInt(bigint)
        } else if self == Self::NULL {
            Unpacked::Null
        } else {
            Unpacked::Undefined
        }
    }

    /// <https://tc39.es/ecma262/#sec-toboolean>
    #[inline]
    pub fn to_boolean(self) -> bool {
        match self.unpack() {
            Unpacked::Undefined | Unpacked::Null => false,
            Unpacked::Boolean(truth) => truth,
            Unpacked::Number(number) => number != 0.0 && !number.is_nan(),
            Unpacked::String(string) => !string.is_empty(),
            Unpacked::Symbol(_) => true,
            Unpacked::BigInt(bigint) => !bigint.number().is_zero(),
            Unpacked::Object(object) => !object.imitates_undefined(),
        }
    }

    /// `===`
    #[inline]
    pub fn strict_equals(self, other: Self, heap: &Heap<'gc>) -> bool {
        if let (Some(left), Some(right)) = (self.as_number(), other.as_number()) {
            left == right
        } else if self == other {
            true
        } else if let (Some(left), Some(right)) = (self.as_string(), other.as_string()) {
            left.equals(right, heap)
        } else if let (Some(left), Some(right)) = (self.as_bigint(), other.as_bigint()) {
            left.number() == right.number()
        } else {
            false
        }
    }

    /// <https://tc39.es/ecma262/#sec-samevaluezero>
    #[inline]
    pub fn same_value_zero(self, other: Self, heap: &Heap<'gc>) -> bool {
        let is_nan = |value: Self| value.as_number().is_some_and(f64::is_nan);
        self.strict_equals(other, heap) || (is_nan(self) && is_nan(other))
    }

    /// <https://tc39.es/ecma262/#sec-samevalue>
    pub fn same_value(self, other: Self, heap: &Heap<'gc>) -> bool {
        match (self.as_number(), other.as_number()) {
            (Some(left), Some(right)) => Self::double(left) == Self::double(right),
            _ => self.strict_equals(other, heap),
        }
    }

    /// What `typeof` gives.
    pub fn type_of(self) -> &'static super::StaticName {
        match self.unpack() {
            Unpacked::Undefined => crate::name!("undefined"),
            Unpacked::Boolean(_) => crate::name!("boolean"),
            Unpacked::Number(_) => crate::name!("number"),
            Unpacked::String(_) => crate::name!("string"),
            Unpacked::Symbol(_) => crate::name!("symbol"),
            Unpacked::BigInt(_) => crate::name!("bigint"),
            Unpacked::Object(object) if object.imitates_undefined() => crate::name!("undefined"),
            Unpacked::Object(object) if object.is_callable() => crate::name!("function"),
            Unpacked::Object(_) | Unpacked::Null => crate::name!("object"),
        }
    }

    #[inline(always)]
    pub fn as_object_of(self, class: Class) -> Option<ObjectRef<'gc>> {
        self.as_object().filter(|object| object.class() == class)
    }

    #[inline(always)]
    pub(super) fn address(self) -> usize {
        (self.0 & !TAG) as usize
    }

    /// gc-arena's pointer, for a value that cannot be young.
    #[inline(always)]
    pub(super) fn as_old(self) -> Option<Gc<'gc, ()>> {
        debug_assert!(!self.is_young(), "a young pointer has escaped the barrier");
        let pointer = std::ptr::with_exposed_provenance(self.address());
        // SAFETY: only the `From` conversions below write a pointer's tag, each from a live thing,
        // and what is not young is gc-arena's.
        self.is_pointer().then(|| unsafe { Gc::from_ptr(pointer) })
    }

    pub(super) fn is_dead(self, finalization: &gc_arena::Finalization<'gc>) -> bool {
        self.as_old().is_some_and(|pointer| Gc::is_dead(finalization, pointer))
    }
}

macro_rules! pointer_values {
    ($($tag:ident: $pointer:ident, $accessor:ident;)*) => {$(
        impl<'gc> From<$pointer<'gc>> for Value<'gc> {
            #[inline(always)]
            fn from(pointer: $pointer<'gc>) -> Self {
                Self::new(pointer.address() as u64 + Tag::$tag as u64)
            }
        }

        impl<'gc> Value<'gc> {
            #[inline(always)]
            pub fn $accessor(self) -> Option<$pointer<'gc>> {
                let address = self.0.wrapping_sub(Tag::$tag as u64);
                // SAFETY: only the conversion above writes this tag. Tracing a value traces its
                // pointer, so it is still live.
                (address & (NUMBER | TAG) == 0).then(|| unsafe {
                    // Otherwise each use tests for null too, since that stands for `None`.
                    std::hint::assert_unchecked(address != 0);
                    $pointer::from_address(address as usize)
                })
            }
        }
    )*};
}

pointer_values! {
    Object: ObjectRef, as_object;
    String: StringRef, as_string;
    Symbol: SymbolRef, as_symbol;
    BigInt: BigIntRef, as_bigint;
    Cell: VariableCell, as_cell;
    Accessor: Accessor, as_accessor;
}

impl From<u32> for Value<'_> {
    #[inline(always)]
    fn from(number: u32) -> Self {
        i32::try_from(number).map_or(Self::computed_double(number.into()), Self::int)
    }
}

impl<'gc> From<Option<ObjectRef<'gc>>> for Value<'gc> {
    fn from(object: Option<ObjectRef<'gc>>) -> Self {
        object.map_or(Self::NULL, Self::from)
    }
}
