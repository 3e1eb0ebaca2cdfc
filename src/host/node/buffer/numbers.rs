//! The methods of a `Buffer` that read and write one number.

use super::out_of_bounds;
use crate::base::bigint;
use crate::builtins::binary::TypedArray;
use crate::heap::Bytes;
use crate::host::errors;
use crate::runtime::*;
use num_bigint::BigInt;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Little,
    Big,
}

/// The size of a number whose method takes the size as its last argument.
const GIVEN: usize = 0;
const LARGEST_GIVEN: usize = 6;

#[derive(Clone, Copy)]
struct Format {
    kind: Kind,
    size: usize,
    order: Order,
    /// Such a method needs its offset too.
    is_size_given: bool,
}

macro_rules! methods {
    ($($name:literal $(| $alias:literal)? => $kind:ident, $size:expr, $order:ident;)*) => {
        [$(
            method(concat!("read", $name), 0, |cx, args| {
                read(cx, args, Format::new(Kind::$kind, $size, Order::$order))
            }).enumerable(),
            method(concat!("write", $name), 1, |cx, args| {
                write(cx, args, Format::new(Kind::$kind, $size, Order::$order))
            }).enumerable(),
            $(
                alias(concat!("read", $alias), concat!("read", $name)).enumerable(),
                alias(concat!("write", $alias), concat!("write", $name)).enumerable(),
            )?
        )*]
    };
}

pub(super) static METHODS: [Member; 62] = methods! {
    "UInt8" | "Uint8" => Unsigned, 1, Little;
    "UInt16LE" | "Uint16LE" => Unsigned, 2, Little;
    "UInt16BE" | "Uint16BE" => Unsigned, 2, Big;
    "UInt32LE" | "Uint32LE" => Unsigned, 4, Little;
    "UInt32BE" | "Uint32BE" => Unsigned, 4, Big;
    "BigUInt64LE" | "BigUint64LE" => Unsigned, 8, Little;
    "BigUInt64BE" | "BigUint64BE" => Unsigned, 8, Big;
    "UIntLE" | "UintLE" => Unsigned, GIVEN, Little;
    "UIntBE" | "UintBE" => Unsigned, GIVEN, Big;
    "Int8" => Signed, 1, Little;
    "Int16LE" => Signed, 2, Little;
    "Int16BE" => Signed, 2, Big;
    "Int32LE" => Signed, 4, Little;
    "Int32BE" => Signed, 4, Big;
    "BigInt64LE" => Signed, 8, Little;
    "BigInt64BE" => Signed, 8, Big;
    "IntLE" => Signed, GIVEN, Little;
    "IntBE" => Signed, GIVEN, Big;
    "FloatLE" => Float, 4, Little;
    "FloatBE" => Float, 4, Big;
    "DoubleLE" => Float, 8, Little;
    "DoubleBE" => Float, 8, Big;
};

/// An argument that must be a whole number between two others.
fn require_within(
    cx: &mut Context,
    name: &str,
    given: Local,
    least: usize,
    most: usize,
) -> Result<usize> {
    let expected = match given.as_number() {
        None => return Err(errors::invalid_type(cx, name, "of type number", given)),
        Some(number) if number.floor() != number => "an integer".into(),
        Some(number) if (least as f64..=most as f64).contains(&number) => {
            return Ok(number as usize);
        }
        Some(_) => format!(">= {least} and <= {most}"),
    };
    Err(errors::out_of_range(cx, name, &expected, given))
}

impl Format {
    fn new(kind: Kind, size: usize, order: Order) -> Self {
        Self { kind, size, order, is_size_given: size == GIVEN }
    }

    fn with_size(mut self, cx: &mut Context, given: Local) -> Result<Self> {
        if self.is_size_given {
            self.size = require_within(cx, "byteLength", given, 1, LARGEST_GIVEN)?;
        }
        Ok(self)
    }

    /// The offset that an argument gives, which leaves room for the number.
    fn offset(self, cx: &mut Context, buffer: TypedArray, given: Local) -> Result<usize> {
        let given = given.defined().unwrap_or(if self.is_size_given { given } else { 0.into() });
        match buffer.bytes(cx)?.len().checked_sub(self.size) {
            None if given.as_number().is_some() => Err(out_of_bounds(cx, None)),
            last => require_within(cx, "offset", given, 0, last.unwrap_or(0)),
        }
    }

    fn place(self, cx: &Context, buffer: TypedArray, offset: usize) -> Result<Bytes<'_>> {
        Ok(buffer.bytes(cx)?.slice(offset..offset + self.size))
    }

    /// Turns little-endian bytes into this format's, or back.
    fn reorder(self, bytes: &mut [u8; 8]) -> &[u8] {
        if self.order == Order::Big {
            bytes[..self.size].reverse();
        }
        &bytes[..self.size]
    }

    fn to_value(self, cx: &Context, bits: u64) -> Local {
        let spare = 64 - 8 * self.size;
        match (self.kind, self.size) {
            (Kind::Float, 4) => f64::from(f32::from_bits(bits as u32)).into(),
            (Kind::Float, _) => f64::from_bits(bits).into(),
            (Kind::Unsigned, 8) => cx.new_bigint(bits).into(),
            (Kind::Signed, 8) => cx.new_bigint(bits.cast_signed()).into(),
            (Kind::Unsigned, _) => bits.into(),
            (Kind::Signed, _) => ((bits << spare).cast_signed() >> spare).into(),
        }
    }

    fn to_bits(self, cx: &mut Context, value: Local) -> Result<u64> {
        let width = 8 * self.size - usize::from(self.kind == Kind::Signed);
        let least = if self.kind == Kind::Signed { -(1_i128 << width) } else { 0 };
        let most = (1_i128 << width) - 1;
        let bits = match (self.kind, self.size) {
            (Kind::Float, 4) => Some((value.to_number(cx)? as f32).to_bits().into()),
            (Kind::Float, _) => Some(value.to_number(cx)?.to_bits()),
            (_, 8) if value.as_bigint().is_none() => {
                return Err(errors::invalid_type(cx, "value", "of type bigint", value));
            }
            (_, 8) => Some(value.to_bigint(cx)?.number(cx))
                .filter(|&number| (BigInt::from(least)..=BigInt::from(most)).contains(number))
                .map(bigint::to_u64_wrapping),
            _ => Some(value.to_number(cx)?)
                .filter(|number| number.is_nan() || (least as f64..=most as f64).contains(number))
                .map(|number| (number as i64).cast_unsigned()),
        };
        bits.ok_or_else(|| {
            let n = if self.size == 8 { "n" } else { "" };
            let expected = match self.kind {
                _ if self.size <= 4 => format!(">= {least} and <= {most}"),
                Kind::Signed => format!(">= -(2{n} ** {width}{n}) and < 2{n} ** {width}{n}"),
                _ => format!(">= 0{n} and < 2{n} ** {width}{n}"),
            };
            errors::out_of_range(cx, "value", &expected, value)
        })
    }
}

fn read(cx: &mut Context, args: Args, format: Format) -> Result<Local> {
    let (buffer, format) = (TypedArray::this(cx, args)?, format.with_size(cx, args.get(cx, 1))?);
    let (offset, mut bytes) = (format.offset(cx, buffer, args.get(cx, 0))?, [0; 8]);
    format.place(cx, buffer, offset)?.copy_to_slice(&mut bytes[..format.size]);
    format.reorder(&mut bytes);
    Ok(format.to_value(cx, u64::from_le_bytes(bytes)))
}

fn write(cx: &mut Context, args: Args, format: Format) -> Result<Local> {
    let (buffer, format) = (TypedArray::this(cx, args)?, format.with_size(cx, args.get(cx, 2))?);
    // The value first: converting it may run a script that shrinks the buffer.
    let mut bytes = format.to_bits(cx, args.get(cx, 0))?.to_le_bytes();
    let offset = format.offset(cx, buffer, args.get(cx, 1))?;
    format.place(cx, buffer, offset)?.copy_from_slice(format.reorder(&mut bytes));
    Ok((offset + format.size).into())
}
