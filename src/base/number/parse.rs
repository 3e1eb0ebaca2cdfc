//! Text to number.

use num_bigint::BigUint;

use super::{Buffer, format};
use crate::base::text::Text;
use crate::base::{bigint, unicode};

/// <https://tc39.es/ecma262/#sec-stringtonumber>
pub fn from_text(text: Text<'_>) -> f64 {
    if let Some(index) = text.to_array_index() {
        return index.into();
    }
    let text = text.slice(unicode::trim(text));
    if text.is_empty() {
        return 0.0;
    }
    let (number, unread) = match split_radix_prefix(text) {
        Some((radix, digits)) => read_integer(digits, radix),
        None => read_decimal(text),
    };
    if unread == 0 { number } else { f64::NAN }
}

/// <https://tc39.es/ecma262/#sec-parsefloat-string>
pub fn parse_float(text: Text<'_>) -> f64 {
    read_decimal(text.slice(unicode::trim_start(text))).0
}

/// <https://tc39.es/ecma262/#sec-parseint-string-radix>, where a radix of 0 means none was given.
pub fn parse_int(text: Text<'_>, radix: i32) -> f64 {
    let (sign, text) = split_sign(text.slice(unicode::trim_start(text)));
    let (radix, digits) = match (radix, split_radix_prefix(text)) {
        (0 | 16, Some(hexadecimal @ (16, _))) => hexadecimal,
        (0, _) => (10, text),
        (2..=36, _) => (radix.unsigned_abs(), text),
        _ => return f64::NAN,
    };
    sign * read_integer(digits, radix).0
}

/// <https://tc39.es/ecma262/#sec-canonicalnumericindexstring>
pub fn canonical_numeric(text: Text<'_>) -> Option<f64> {
    const LONGEST: usize = "-0.0000012345678901234567".len();
    if text.len() > LONGEST || !matches!(byte_at(text, 0)?, b'0'..=b'9' | b'-' | b'I' | b'N') {
        return None;
    }
    let number = from_text(text);
    (text == "-0" || text == format(number, &mut Buffer::new())).then_some(number)
}

/// The radix that a leading `0x`, `0o` or `0b` names, and the text after it.
pub(in crate::base) fn split_radix_prefix(text: Text<'_>) -> Option<(u32, Text<'_>)> {
    let radix = match (byte_at(text, 0)?, byte_at(text, 1)?.to_ascii_lowercase()) {
        (b'0', b'x') => 16,
        (b'0', b'o') => 8,
        (b'0', b'b') => 2,
        _ => return None,
    };
    Some((radix, text.slice(2..text.len())))
}

fn byte_at(text: Text<'_>, index: usize) -> Option<u8> {
    text.get(index)?.try_into().ok()
}

fn split_sign(text: Text<'_>) -> (f64, Text<'_>) {
    match byte_at(text, 0) {
        Some(b'-') => (-1.0, text.slice(1..text.len())),
        Some(b'+') => (1.0, text.slice(1..text.len())),
        _ => (1.0, text),
    }
}

fn digits(text: Text<'_>, from: usize, radix: u32) -> impl Iterator<Item = u8> {
    (from..).map_while(move |index| Some(char::from(byte_at(text, index)?).to_digit(radix)? as u8))
}

/// The value of the leading digits, or NaN if there are none, and how many units follow them.
fn read_integer(text: Text<'_>, radix: u32) -> (f64, usize) {
    /// More digits than this overflow a double in any radix.
    const ENOUGH_DIGITS: usize = 1025;
    let mut count = 0;
    let mut small = Some(0u64);
    for digit in digits(text, 0, radix) {
        count += 1;
        small = small.and_then(|value| value.checked_mul(radix.into())?.checked_add(digit.into()));
    }
    let number = match small {
        _ if count == 0 => f64::NAN,
        Some(value) => value as f64,
        None => {
            let significant = digits(text, 0, radix).skip_while(|&digit| digit == 0);
            let significant: Vec<u8> = significant.take(ENOUGH_DIGITS).collect();
            BigUint::from_radix_be(&significant, radix)
                .map_or(f64::NAN, |value| bigint::scale_to_f64(&value, 0))
        }
    };
    (number, text.len() - count)
}

/// The value of the leading decimal literal, or NaN if there is none, and how many units follow it.
fn read_decimal(text: Text<'_>) -> (f64, usize) {
    const INFINITY: &str = "Infinity";
    let (sign, text) = split_sign(text);
    if text.slice(0..text.len().min(INFINITY.len())) == INFINITY {
        return (sign * f64::INFINITY, text.len() - INFINITY.len());
    }
    let literal = text.slice(0..decimal_length(text));
    let number = match literal.as_ascii() {
        Some(ascii) => ascii.parse(),
        None => literal.to_string().parse(),
    };
    (sign * number.unwrap_or(f64::NAN), text.len() - literal.len())
}

fn decimal_length(text: Text<'_>) -> usize {
    let skip_digits = |from| from + digits(text, from, 10).count();
    let mut end = skip_digits(0);
    if byte_at(text, end) == Some(b'.') {
        end = skip_digits(end + 1);
    }
    if matches!(byte_at(text, end), Some(b'e' | b'E')) {
        let exponent = end + 1 + usize::from(matches!(byte_at(text, end + 1), Some(b'+' | b'-')));
        if skip_digits(exponent) > exponent {
            end = skip_digits(exponent);
        }
    }
    end
}
