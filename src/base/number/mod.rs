//! Numbers: conversions and the operators whose JavaScript meaning differs from Rust's.

mod parse;
mod print;
mod sum;

pub(super) use parse::split_radix_prefix;
pub use parse::{canonical_numeric, from_text, parse_float, parse_int};
pub use print::{Buffer, format, format_ascii, to_exponential, to_fixed, to_precision, to_radix};
pub use sum::ExactSum;

/// Splits a finite number's magnitude into `significand * 2^exponent`.
#[inline]
fn decompose(number: f64) -> (u64, i32) {
    let fraction = number.to_bits() & ((1 << 52) - 1);
    match (number.to_bits() >> 52) as i32 & 0x7FF {
        0 => (fraction, -1074),
        biased => (fraction | 1 << 52, biased - 1075),
    }
}

/// <https://tc39.es/ecma262/#sec-toint32>
#[inline]
pub fn to_int32(number: f64) -> i32 {
    if number.abs() < i64::MAX as f64 { number as i64 as i32 } else { huge_to_int32(number) }
}

#[inline]
fn huge_to_int32(number: f64) -> i32 {
    // NaN and the infinities have the largest exponent, so all their bits shift out.
    let (significand, exponent) = decompose(number);
    let low = (significand as i32).unbounded_shl(exponent.unsigned_abs());
    if number < 0.0 { low.wrapping_neg() } else { low }
}

/// <https://tc39.es/ecma262/#sec-touint32>
#[inline]
pub fn to_uint32(number: f64) -> u32 {
    to_int32(number).cast_unsigned()
}

/// <https://tc39.es/ecma262/#sec-touint8clamp>
#[inline]
pub fn to_uint8_clamp(number: f64) -> u8 {
    number.round_ties_even() as u8
}

/// <https://tc39.es/ecma262/#sec-numeric-types-number-exponentiate>
#[inline]
pub fn exponentiate(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 {
        base * base
    } else if base.abs() == 1.0 && !exponent.is_finite() {
        f64::NAN
    } else {
        base.powf(exponent)
    }
}

/// <https://tc39.es/ecma262/#sec-numeric-types-number-remainder>
#[inline]
pub fn remainder(dividend: f64, divisor: f64) -> f64 {
    const LIMIT: f64 = i64::MAX as f64;
    let (left, right) = (dividend as i64, divisor as i64);
    let whole = left as f64 == dividend && right as f64 == divisor;
    if whole && right > 0 && dividend < LIMIT && divisor < LIMIT {
        ((left % right) as f64).copysign(dividend)
    } else {
        dividend % divisor
    }
}

/// <https://tc39.es/ecma262/#sec-math.round>
#[inline]
pub fn round(number: f64) -> f64 {
    // Adding a half and flooring would round twice.
    let ceiling = number.ceil();
    if ceiling - 0.5 > number { ceiling - 1.0 } else { ceiling }
}

/// The bits of the nearest binary16, ties to even.
pub fn to_float16_bits(number: f64) -> u16 {
    // Converting through `f32` would round twice, so round here to a value that fits exactly.
    let exponent = (decompose(number).1 + 52).clamp(-14, 16);
    let spacing = 2f64.powi(exponent - 10);
    half::f16::from_f64((number / spacing).round_ties_even() * spacing).to_bits()
}

#[inline]
pub fn from_float16_bits(bits: u16) -> f64 {
    half::f16::from_bits(bits).to_f64()
}

/// As `Math.max`: a NaN wins, and 0 beats -0.
#[inline]
pub fn greater(first: f64, second: f64) -> f64 {
    let is_second =
        second > first || second.is_nan() || (second == first && second.is_sign_positive());
    if is_second { second } else { first }
}

/// `libm` is one unit in the last place off at the one power that scripts can check against a constant.
pub fn exp(power: f64) -> f64 {
    if power == 1.0 { std::f64::consts::E } else { libm::exp(power) }
}
