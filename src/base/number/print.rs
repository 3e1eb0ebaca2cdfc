//! Number to text.

use num_bigint::BigUint;
use num_integer::Integer;

use super::decompose;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
/// Every integer of smaller magnitude is a double.
const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;

/// Stack space for [`format`].
#[derive(Default)]
pub struct Buffer {
    integer: [u8; 17],
    shortest: ryu_js::Buffer,
}

impl Buffer {
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }
}

/// <https://tc39.es/ecma262/#sec-numeric-types-number-tostring> in radix 10.
pub fn format(number: f64, buffer: &mut Buffer) -> &str {
    as_str(format_ascii(number, buffer))
}

/// [`format`], for a caller that needs no `str`.
pub fn format_ascii(number: f64, buffer: &mut Buffer) -> &[u8] {
    match exact_integer(number) {
        Some(integer) => write_integer(integer, 10, &mut buffer.integer),
        None => buffer.shortest.format(number).as_bytes(),
    }
}

fn as_str(digits: &[u8]) -> &str {
    str::from_utf8(digits).expect("digits are ASCII")
}

#[inline]
fn exact_integer(number: f64) -> Option<i64> {
    let integer = number as i64;
    (integer as f64 == number && number.abs() < EXACT_INTEGERS).then_some(integer)
}

/// Inlined, so that a constant radix needs no division.
#[inline(always)]
fn write_integer(integer: i64, radix: u64, space: &mut [u8]) -> &[u8] {
    let mut rest = integer.unsigned_abs();
    let mut start = space.len();
    loop {
        start -= 1;
        space[start] = DIGITS[(rest % radix) as usize];
        rest /= radix;
        if rest == 0 {
            break;
        }
    }
    if integer < 0 {
        start -= 1;
        space[start] = b'-';
    }
    &space[start..]
}

fn to_decimal(number: f64) -> String {
    format(number, &mut Buffer::new()).to_owned()
}

fn sign(number: f64) -> &'static str {
    if number < 0.0 { "-" } else { "" }
}

/// The number in a radix from 2 to 36, with just enough fraction digits to tell it from others.
pub fn to_radix(number: f64, radix: u32) -> String {
    if radix == 10 || !number.is_finite() {
        return to_decimal(number);
    }
    if let Some(integer) = exact_integer(number) {
        return as_str(write_integer(integer, radix.into(), &mut [0; 54])).to_owned();
    }
    let (significand, exponent) = decompose(number);
    if exponent >= 0 {
        let whole = BigUint::from(significand) << exponent;
        return [sign(number), &whole.to_str_radix(radix)].concat();
    }
    let whole = to_radix(number.abs().trunc(), radix);
    [sign(number), &whole, ".", &fraction_digits(number.abs(), radix)].concat()
}

/// Emits digits until what remains is within half the gap to the next double.
fn fraction_digits(number: f64, radix: u32) -> String {
    let base = f64::from(radix);
    let mut rest = number.fract();
    let mut tolerance = ((number.next_up() - number) / 2.0).max(0f64.next_up());
    let mut digits = Vec::with_capacity(16);
    while rest >= tolerance {
        tolerance *= base;
        rest *= base;
        let digit = rest as u8;
        rest -= f64::from(digit);
        digits.push(digit);
        let nearer_above = rest > 0.5 || (rest == 0.5 && digit % 2 == 1);
        if nearer_above && rest + tolerance > 1.0 {
            // The next integer is a whole gap away, so the carry stays within the fraction.
            while digits.pop_if(|digit| u32::from(*digit) + 1 == radix).is_some() {}
            if let Some(last) = digits.last_mut() {
                *last += 1;
            }
            break;
        }
    }
    digits.into_iter().map(|digit| char::from(DIGITS[usize::from(digit)])).collect()
}

/// The digits of `|number| * 10^power`, rounded to an integer with ties going up.
fn scaled_digits(number: f64, power: i32) -> String {
    let (significand, exponent) = decompose(number);
    if (0..=22).contains(&power) && (-127..0).contains(&exponent) {
        let halves =
            (u128::from(significand) * 10u128.pow(power.unsigned_abs())) >> (-exponent - 1);
        return halves.div_ceil(2).to_string();
    }
    let scale = |twos: i32, tens: i32| {
        BigUint::from(10u8).pow(tens.max(0).unsigned_abs()) << twos.max(0).unsigned_abs()
    };
    let halves = scale(exponent + 1, power) * significand / scale(-exponent - 1, -power);
    Integer::div_ceil(&halves, &BigUint::from(2u8)).to_string()
}

/// The shortest digits that identify the number, and the power of ten of the first.
fn shortest_digits(number: f64) -> (String, i32) {
    let text = to_decimal(number.abs());
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let point = mantissa.find('.').unwrap_or(mantissa.len());
    let digits = mantissa.replace('.', "");
    let Some(first) = digits.find(|digit| digit != '0') else { return (digits, 0) };
    let shift = point as i32 - first as i32 - 1;
    (digits.trim_matches('0').to_owned(), exponent.parse().unwrap_or(0) + shift)
}

/// The number rounded to `count` digits, and the power of ten of the first.
fn significant_digits(number: f64, count: usize) -> (String, i32) {
    if number == 0.0 {
        return ("0".repeat(count), 0);
    }
    // Start below the true exponent: too many digits show that it is low, or that rounding carried.
    let mut exponent = (number.abs().log10() - 1e-9).floor() as i32;
    loop {
        let digits = scaled_digits(number, count as i32 - 1 - exponent);
        if digits.len() <= count {
            return (digits, exponent);
        }
        exponent += 1;
    }
}

fn positional(number: f64, mut digits: String, fraction_length: usize) -> String {
    if digits.len() <= fraction_length {
        digits.insert_str(0, &"0".repeat(fraction_length + 1 - digits.len()));
    }
    if fraction_length > 0 {
        digits.insert(digits.len() - fraction_length, '.');
    }
    digits.insert_str(0, sign(number));
    digits
}

fn scientific(number: f64, digits: String, exponent: i32) -> String {
    let fraction_length = digits.len() - 1;
    format!("{}e{exponent:+}", positional(number, digits, fraction_length))
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tofixed>, for at most 100 digits.
pub fn to_fixed(number: f64, fraction_length: usize) -> String {
    if number.is_nan() || number.abs() >= 1e21 {
        return to_decimal(number);
    }
    positional(number, scaled_digits(number, fraction_length as i32), fraction_length)
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toexponential>, for at most 100 digits.
pub fn to_exponential(number: f64, fraction_length: Option<usize>) -> String {
    if !number.is_finite() {
        return to_decimal(number);
    }
    let (digits, exponent) = match fraction_length {
        Some(length) => significant_digits(number, length + 1),
        None => shortest_digits(number),
    };
    scientific(number, digits, exponent)
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toprecision>, for 1 to 100 digits.
pub fn to_precision(number: f64, precision: usize) -> String {
    if !number.is_finite() {
        return to_decimal(number);
    }
    let (digits, exponent) = significant_digits(number, precision);
    match usize::try_from(precision as i32 - 1 - exponent) {
        Ok(fraction_length) if exponent >= -6 => positional(number, digits, fraction_length),
        _ => scientific(number, digits, exponent),
    }
}
