//! Property keys: array indexes, atoms and symbols.

use super::{Heap, StringRef, SymbolKind, SymbolRef, Traced, Tracer, Value, WellKnown};
use std::hash::{Hash, Hasher};

/// Equal keys have equal bits. An index keeps its 32 bits where an int32 would.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct PropertyKey<'gc>(Value<'gc>);

/// Atoms and symbols never move.
impl Hash for PropertyKey<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.bits());
    }
}

// SAFETY: the value is the only pointer.
unsafe impl<'gc> Traced<'gc> for PropertyKey<'gc> {
    #[inline(always)]
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        if let Some(pointer) = self.0.as_old() {
            tracer.old(pointer);
        }
    }
}

impl<'gc> PropertyKey<'gc> {
    #[inline(always)]
    pub(super) fn atom(atom: StringRef<'gc>) -> Self {
        debug_assert!(atom.is_atom());
        Self(atom.into())
    }

    /// The key of a deleted entry, which no lookup asks for.
    pub(super) fn tombstone(position: u32) -> Self {
        Self(Value::marker(position))
    }

    pub(super) fn is_tombstone(self) -> bool {
        self.0.is_marker()
    }

    /// The key that a value already is, with no conversion or interning.
    #[inline(always)]
    pub fn exactly(value: Value<'gc>) -> Option<Self> {
        let is_key = match value.as_string() {
            Some(string) => string.is_atom(),
            None => value.as_symbol().is_some() || value.as_int().is_some_and(|index| index >= 0),
        };
        is_key.then_some(Self(value))
    }

    /// The key that a primitive converts to, or `None` for an object.
    #[inline]
    pub fn from_primitive(value: Value<'gc>, heap: &Heap<'gc>) -> Option<Self> {
        Self::exactly(value).or_else(|| match value.as_number() {
            Some(number) if f64::from(number as u32) == number && number < f64::from(u32::MAX) => {
                Some((number as u32).into())
            }
            _ => Some(heap.primitive_to_string(value)?.to_key(heap)),
        })
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0.bits()
    }

    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_int().map(i32::cast_unsigned)
    }

    /// The atom, unless this is an index or a symbol.
    #[inline(always)]
    pub fn as_string(self) -> Option<StringRef<'gc>> {
        self.0.as_string()
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<SymbolRef<'gc>> {
        self.0.as_symbol()
    }

    #[inline]
    pub fn is_private(self) -> bool {
        self.as_symbol().is_some_and(|symbol| symbol.kind == SymbolKind::Private)
    }

    /// The string or symbol that scripts see.
    #[inline]
    pub fn to_value(self, heap: &Heap<'gc>) -> Value<'gc> {
        match self.as_index() {
            Some(index) => heap.number_to_string(index.into()).into(),
            None => self.0,
        }
    }
}

/// `index` must not be `u32::MAX`, which is a name like any other.
impl From<u32> for PropertyKey<'_> {
    #[inline(always)]
    fn from(index: u32) -> Self {
        debug_assert!(index != u32::MAX);
        Self(Value::int(index.cast_signed()))
    }
}

impl<'gc> From<SymbolRef<'gc>> for PropertyKey<'gc> {
    #[inline(always)]
    fn from(symbol: SymbolRef<'gc>) -> Self {
        Self(symbol.into())
    }
}

impl<'gc> Heap<'gc> {
    #[inline]
    pub fn length_key(&self) -> PropertyKey<'gc> {
        self.static_key(crate::name!("length"))
    }

    #[inline]
    pub fn symbol_key(&self, symbol: WellKnown) -> PropertyKey<'gc> {
        self.well_known(symbol).into()
    }

    /// `String(value)`, or `None` for a symbol or an object.
    pub fn primitive_to_string(&self, value: Value<'gc>) -> Option<StringRef<'gc>> {
        use super::Unpacked;
        Some(match value.unpack() {
            Unpacked::String(string) => string,
            Unpacked::Number(number) => self.number_to_string(number),
            Unpacked::Undefined => self.static_string(crate::name!("undefined")),
            Unpacked::Null => self.static_string(crate::name!("null")),
            Unpacked::Boolean(true) => self.static_string(crate::name!("true")),
            Unpacked::Boolean(false) => self.static_string(crate::name!("false")),
            // The runtime holds the conversion of a large one to the limits.
            Unpacked::BigInt(bigint)
                if bigint.number().bits() > crate::base::bigint::QUICK_BITS =>
            {
                return None;
            }
            Unpacked::BigInt(bigint) => {
                self.memory.note_scan(bigint.number().bits() as usize);
                self.new_str(&bigint.number().to_string())
            }
            Unpacked::Symbol(_) | Unpacked::Object(_) => return None,
        })
    }
}
