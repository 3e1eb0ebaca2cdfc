//! BigInt arithmetic and conversions, within a cap on size.

pub mod cost;

use std::cmp::Ordering;
use std::fmt;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{FromPrimitive, One, Signed, ToPrimitive, Zero};

use super::text::Text;
use super::{number, unicode};

/// The most bits in a magnitude, as in V8.
pub const MAX_BITS: u64 = 1 << 30;
/// Any operation on numbers of this size takes well under a millisecond.
pub const QUICK_BITS: u64 = 1 << 15;

/// Why an operation has no result. Each is a `RangeError`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    TooBig,
    DivisionByZero,
    NegativeExponent,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::TooBig => "Maximum BigInt size exceeded",
            Self::DivisionByZero => "Division by zero",
            Self::NegativeExponent => "Exponent must be non-negative",
        })
    }
}

impl std::error::Error for Error {}

fn check_bits(bits: u64) -> Result<(), Error> {
    if bits > MAX_BITS { Err(Error::TooBig) } else { Ok(()) }
}

fn checked(value: BigInt) -> Result<BigInt, Error> {
    check_bits(value.bits())?;
    Ok(value)
}

pub fn add(left: &BigInt, right: &BigInt) -> Result<BigInt, Error> {
    checked(left + right)
}

pub fn subtract(left: &BigInt, right: &BigInt) -> Result<BigInt, Error> {
    checked(left - right)
}

pub fn multiply(left: &BigInt, right: &BigInt) -> Result<BigInt, Error> {
    check_bits((left.bits() + right.bits()).saturating_sub(1))?;
    checked(left * right)
}

pub fn divide(left: &BigInt, right: &BigInt) -> Result<BigInt, Error> {
    left.checked_div(right).ok_or(Error::DivisionByZero)
}

pub fn remainder(left: &BigInt, right: &BigInt) -> Result<BigInt, Error> {
    match (left.to_i128(), right.to_i64()) {
        (_, Some(0)) => Err(Error::DivisionByZero),
        // Long division first makes shifted copies of both.
        (Some(left), Some(right)) => Ok(left.wrapping_rem(right.into()).into()),
        _ => Ok(left % right),
    }
}

pub fn exponentiate(base: &BigInt, exponent: &BigInt) -> Result<BigInt, Error> {
    if exponent.is_negative() {
        return Err(Error::NegativeExponent);
    }
    if exponent.is_zero() {
        return Ok(BigInt::one());
    }
    if base.bits() <= 1 {
        return Ok(if exponent.bit(0) { base.clone() } else { base.abs() });
    }
    check_bits(power_bits(base, exponent))?;
    let exponent = exponent.to_u32().ok_or(Error::TooBig)?;
    if is_power_of_two(base) {
        return checked(BigInt::one() << ((base.bits() - 1) * u64::from(exponent)));
    }
    checked(base.pow(exponent))
}

/// About how many bits a power has, and never more than it does.
pub fn power_bits(base: &BigInt, exponent: &BigInt) -> u64 {
    let (leading, dropped) = leading_bits(base.magnitude());
    (((leading.max(1) as f64).log2() + dropped as f64) * to_f64(exponent)) as u64
}

pub fn is_power_of_two(value: &BigInt) -> bool {
    value.is_positive() && value.magnitude().count_ones() == 1
}

pub fn shift_left(value: &BigInt, count: &BigInt) -> Result<BigInt, Error> {
    shift(value, count.magnitude(), count.is_positive())
}

pub fn shift_right(value: &BigInt, count: &BigInt) -> Result<BigInt, Error> {
    shift(value, count.magnitude(), count.is_negative())
}

fn shift(value: &BigInt, count: &BigUint, leftwards: bool) -> Result<BigInt, Error> {
    let count = count.to_u64().unwrap_or(u64::MAX);
    if leftwards && !value.is_zero() {
        check_bits(value.bits().saturating_add(count))?;
        Ok(value << count)
    } else {
        Ok(value >> count.min(value.bits()))
    }
}

/// The radix that [`from_text`] reads a text in.
pub fn radix_of(text: Text<'_>) -> u32 {
    number::split_radix_prefix(text.slice(unicode::trim(text))).map_or(10, |(radix, _)| radix)
}

/// <https://tc39.es/ecma262/#sec-stringtobigint>. A value over the cap is also `None`.
pub fn from_text(text: Text<'_>) -> Option<BigInt> {
    let text = text.slice(unicode::trim(text));
    let Some(first) = text.get(0) else { return Some(BigInt::ZERO) };
    let (sign, (radix, digits)) = match u8::try_from(first) {
        Ok(b'-') => (Sign::Minus, (10, text.slice(1..text.len()))),
        Ok(b'+') => (Sign::Plus, (10, text.slice(1..text.len()))),
        _ => (Sign::Plus, number::split_radix_prefix(text).unwrap_or((10, text))),
    };
    if digits.is_empty() {
        return None;
    }
    let zeros = digits.units().take_while(|&unit| unit == u16::from(b'0')).count();
    let count = digits.len() - zeros;
    check_bits((count.saturating_sub(1) as f64 * f64::from(radix).log2()) as u64).ok()?;
    let value_of = |unit: u16| Some(char::from_u32(unit.into())?.to_digit(radix)? as u8);
    let digits: Vec<u8> = digits.units().skip(zeros).map(value_of).collect::<Option<_>>()?;
    checked(BigInt::from_biguint(sign, from_digits(&digits, radix)?)).ok()
}

/// Halves long decimal input, on which num-bigint alone is quadratic. The cap bounds the depth.
fn from_digits(digits: &[u8], radix: u32) -> Option<BigUint> {
    if digits.len() < 8192 || radix.is_power_of_two() {
        return BigUint::from_radix_be(digits, radix);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    let scale = BigUint::from(radix).pow(low.len().try_into().ok()?);
    Some(from_digits(high, radix)? * scale + from_digits(low, radix)?)
}

/// The same value as a BigInt, if the number is an integer.
pub fn from_f64(number: f64) -> Option<BigInt> {
    if number.fract() == 0.0 { BigInt::from_f64(number) } else { None }
}

/// The nearest double, ties to even.
pub fn to_f64(value: &BigInt) -> f64 {
    let magnitude = scale_to_f64(value.magnitude(), 0);
    if value.is_negative() { -magnitude } else { magnitude }
}

/// The top 64 bits, and how many lie below them. The last is set if any of those is, so that the
/// result rounds as the whole would.
fn leading_bits(value: &BigUint) -> (u64, u64) {
    if let Some(small) = value.to_u64() {
        return (small, 0);
    }
    let dropped = value.bits() - 64;
    let inexact = value.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    ((value >> dropped).to_u64().unwrap_or(u64::MAX) | u64::from(inexact), dropped)
}

/// The double nearest to `value * 2^exponent`, for an exponent from -1074 to 0.
pub(super) fn scale_to_f64(value: &BigUint, exponent: i32) -> f64 {
    let (leading, dropped) = leading_bits(value);
    let power = match dropped as i64 + i64::from(exponent) {
        1024.. => f64::INFINITY,
        normal @ -1022.. => f64::from_bits(((normal + 1023) as u64) << 52),
        subnormal => f64::from_bits(1 << (subnormal + 1074)),
    };
    leading as f64 * power
}

/// Compares exactly. `None` means that the number is NaN.
pub fn compare_to_f64(value: &BigInt, number: f64) -> Option<Ordering> {
    // Rounding keeps order, so only a tie needs an exact look.
    Some(to_f64(value).partial_cmp(&number)?.then_with(|| match BigInt::from_f64(number) {
        Some(integer) => value.cmp(&integer),
        None if number > 0.0 => Ordering::Less,
        None => Ordering::Greater,
    }))
}

/// <https://tc39.es/ecma262/#sec-bigint.asintn>
pub fn as_int_n(bits: u64, value: &BigInt) -> BigInt {
    match bits {
        0 => BigInt::ZERO,
        1..=64 => (to_u64_wrapping(value).cast_signed() << (64 - bits) >> (64 - bits)).into(),
        _ if bits > value.bits() => value.clone(),
        _ if value.bit(bits - 1) => low_bits(bits, value) - (BigInt::one() << bits),
        _ => low_bits(bits, value),
    }
}

/// <https://tc39.es/ecma262/#sec-bigint.asuintn>
pub fn as_uint_n(bits: u64, value: &BigInt) -> Result<BigInt, Error> {
    match bits {
        1..=64 => Ok((to_u64_wrapping(value) & (u64::MAX >> (64 - bits))).into()),
        _ if bits >= value.bits() && !value.is_negative() => Ok(value.clone()),
        _ => check_bits(bits).map(|()| low_bits(bits, value)),
    }
}

fn low_bits(bits: u64, value: &BigInt) -> BigInt {
    ((BigInt::one() << bits) - 1) & value
}

/// The value modulo 2^64.
pub fn to_u64_wrapping(value: &BigInt) -> u64 {
    let low = value.iter_u64_digits().next().unwrap_or(0);
    if value.is_negative() { low.wrapping_neg() } else { low }
}
