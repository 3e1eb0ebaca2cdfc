//! The kinds of element, and how each stores a number as bits.

use crate::base::{bigint, number};
use crate::heap::{Heap, Value};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ElementKind {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float32,
    Float64,
    Float16,
    BigInt64,
    BigUint64,
}

impl ElementKind {
    pub const ALL: [Self; 12] = [
        Self::Int8,
        Self::Uint8,
        Self::Uint8Clamped,
        Self::Int16,
        Self::Uint16,
        Self::Int32,
        Self::Uint32,
        Self::Float32,
        Self::Float64,
        Self::Float16,
        Self::BigInt64,
        Self::BigUint64,
    ];

    /// The name of the typed array that holds this kind.
    pub const fn array_name(self) -> &'static str {
        match self {
            Self::Int8 => "Int8Array",
            Self::Uint8 => "Uint8Array",
            Self::Uint8Clamped => "Uint8ClampedArray",
            Self::Int16 => "Int16Array",
            Self::Uint16 => "Uint16Array",
            Self::Int32 => "Int32Array",
            Self::Uint32 => "Uint32Array",
            Self::Float32 => "Float32Array",
            Self::Float64 => "Float64Array",
            Self::Float16 => "Float16Array",
            Self::BigInt64 => "BigInt64Array",
            Self::BigUint64 => "BigUint64Array",
        }
    }

    #[inline(always)]
    pub const fn is_bigint(self) -> bool {
        matches!(self, Self::BigInt64 | Self::BigUint64)
    }

    #[inline(always)]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Float32 | Self::Float64)
    }

    /// The bytes in one element.
    #[inline(always)]
    pub const fn size(self) -> usize {
        match self {
            Self::Int8 | Self::Uint8 | Self::Uint8Clamped => 1,
            Self::Int16 | Self::Uint16 | Self::Float16 => 2,
            Self::Int32 | Self::Uint32 | Self::Float32 => 4,
            Self::Float64 | Self::BigInt64 | Self::BigUint64 => 8,
        }
    }

    /// How many whole elements fit in so many bytes.
    #[inline(always)]
    pub const fn count(self, bytes: usize) -> usize {
        bytes >> self.size().trailing_zeros()
    }

    /// Where the bytes of some elements are.
    #[inline(always)]
    pub const fn span(self, elements: Range<usize>) -> Range<usize> {
        elements.start * self.size()..elements.end * self.size()
    }

    /// The bits that stand for a value, if it is the sort of number that this kind holds.
    #[inline(always)]
    pub fn encode(self, value: Value<'_>) -> Option<u64> {
        if self.is_bigint() {
            value.as_bigint().map(|value| bigint::to_u64_wrapping(value.number()))
        } else {
            value.as_number().map(|number| self.encode_number(number))
        }
    }

    /// <https://tc39.es/ecma262/#sec-numerictorawbytes>
    #[inline(always)]
    pub fn encode_number(self, number: f64) -> u64 {
        match self {
            Self::Uint8Clamped => number::to_uint8_clamp(number).into(),
            Self::Float16 => number::to_float16_bits(number).into(),
            Self::Float32 => (number as f32).to_bits().into(),
            Self::Float64 => number.to_bits(),
            _ => u64::from(number::to_uint32(number)) & self.mask(),
        }
    }

    /// All the bits of an element.
    #[inline(always)]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - 8 * self.size())
    }

    /// <https://tc39.es/ecma262/#sec-rawbytestonumeric>
    #[inline(always)]
    pub fn decode<'gc>(self, heap: &Heap<'gc>, bits: u64) -> Value<'gc> {
        match self {
            Self::BigInt64 => heap.new_bigint(bits.cast_signed().into()).into(),
            Self::BigUint64 => heap.new_bigint(bits.into()).into(),
            _ => Value::number(self.decode_number(bits)),
        }
    }

    /// The number that some bits stand for: the nearest one, if they are a BigInt's.
    #[inline(always)]
    pub fn decode_number(self, bits: u64) -> f64 {
        match self {
            Self::Int8 => (bits as i8).into(),
            Self::Uint8 | Self::Uint8Clamped => (bits as u8).into(),
            Self::Int16 => (bits as i16).into(),
            Self::Uint16 => (bits as u16).into(),
            Self::Int32 => (bits as i32).into(),
            Self::Uint32 => (bits as u32).into(),
            Self::Float16 => number::from_float16_bits(bits as u16),
            Self::Float32 => f32::from_bits(bits as u32).into(),
            Self::Float64 => f64::from_bits(bits),
            Self::BigInt64 => bits.cast_signed() as f64,
            Self::BigUint64 => bits as f64,
        }
    }
}

/// The bits of an element of up to eight bytes, in the machine's byte order.
#[inline(always)]
pub fn load_bits(element: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[low_bytes(element.len())].copy_from_slice(element);
    u64::from_ne_bytes(word)
}

#[inline(always)]
pub fn store_bits(element: &mut [u8], bits: u64) {
    element.copy_from_slice(&bits.to_ne_bytes()[low_bytes(element.len())]);
}

#[inline(always)]
fn low_bytes(count: usize) -> Range<usize> {
    if cfg!(target_endian = "little") { 0..count } else { 8 - count..8 }
}
