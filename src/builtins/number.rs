//! `Number`: <https://tc39.es/ecma262/#sec-number-objects>

use super::global::{PARSE_FLOAT, PARSE_INT, short_text};
use super::wrapper::{box_if_new, boxed_prototype, this_primitive};
use crate::base::{bigint, number};
use crate::heap::Value;
use crate::runtime::*;

const MAX_SAFE: f64 = MAX_SAFE_INTEGER as f64;
const MAX_DIGITS: f64 = 100.0;
/// How many digits `toLocaleString` keeps after the point.
#[cfg(not(feature = "intl"))]
const LOCALE_FRACTION_LENGTH: usize = 3;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Number",
    1,
    construct,
    Some(&PROTOTYPE),
    &[
        method("isFinite", 1, |cx, args| is_number_that(cx, args, f64::is_finite)).short_cut(
            |_, _, [value, ..]| Some(Value::boolean(value.as_number().is_some_and(f64::is_finite))),
        ),
        method("isInteger", 1, |cx, args| is_number_that(cx, args, is_integer)).short_cut(
            |_, _, [value, ..]| Some(Value::boolean(value.as_number().is_some_and(is_integer))),
        ),
        method("isNaN", 1, |cx, args| is_number_that(cx, args, f64::is_nan)).short_cut(
            |_, _, [value, ..]| Some(Value::boolean(value.as_number().is_some_and(f64::is_nan))),
        ),
        method("isSafeInteger", 1, |cx, args| is_number_that(cx, args, is_safe_integer)).short_cut(
            |_, _, [value, ..]| {
                Some(Value::boolean(value.as_number().is_some_and(is_safe_integer)))
            },
        ),
        intrinsic("parseFloat", &PARSE_FLOAT),
        intrinsic("parseInt", &PARSE_INT),
        constant("MAX_VALUE", f64::MAX),
        constant("MIN_VALUE", f64::from_bits(1)),
        constant("NaN", f64::NAN),
        constant("NEGATIVE_INFINITY", f64::NEG_INFINITY),
        constant("POSITIVE_INFINITY", f64::INFINITY),
        constant("MAX_SAFE_INTEGER", MAX_SAFE),
        constant("MIN_SAFE_INTEGER", -MAX_SAFE),
        constant("EPSILON", f64::EPSILON),
    ],
)
.short_cut(|_, _, &[value, ..]| match short_text(value) {
    Some(text) => Some(Value::number(number::from_text(text))),
    None => value.is_number().then_some(value),
});

pub static PROTOTYPE: Intrinsic = Intrinsic::custom(
    |heap, _, parent| boxed_prototype(heap, parent, Value::int(0)),
    &[
        intrinsic("constructor", &CONSTRUCTOR),
        method("toExponential", 1, to_exponential),
        method("toFixed", 1, to_fixed),
        method("toPrecision", 1, to_precision),
        method("toString", 1, to_string),
        method("valueOf", 0, |cx, args| Ok(this_number(cx, args)?.into())),
        method("toLocaleString", 0, to_locale_string),
    ],
);

/// <https://tc39.es/ecma262/#sec-number-constructor-number-value>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let value = if args.is_empty() { 0.into() } else { args.get(cx, 0) };
    let number = match value.to_numeric(cx)? {
        Numeric::Number(number) => number,
        Numeric::BigInt(big) => bigint::to_f64(big.number(cx)),
    };
    box_if_new(cx, args, &PROTOTYPE, number.into())
}

#[inline]
fn is_number_that(cx: &Context, args: Args, test: impl Fn(f64) -> bool) -> Result<Local> {
    Ok(args.inside(cx, 0).as_number().is_some_and(test).into())
}

fn is_safe_integer(number: f64) -> bool {
    number.abs() <= MAX_SAFE && number as i64 as f64 == number
}

fn is_integer(number: f64) -> bool {
    // A double this large has no bits left for a fraction.
    is_safe_integer(number) || (number.abs() > MAX_SAFE && number.is_finite())
}

fn this_number(cx: &Context, args: Args) -> Result<f64> {
    this_primitive(cx, args, "Number", Local::as_number)
}

fn decimal(cx: &Context, number: f64) -> Result<Local> {
    Ok(cx.root(cx.heap().number_to_string(number)).into())
}

/// `what` starts the RangeError's message.
fn check_digit_count(cx: &Context, count: f64, least: f64, what: &str) -> Result<usize> {
    match (least..=MAX_DIGITS).contains(&count) {
        true => Ok(count as usize),
        false => Err(cx.range_error(format!("{what} must be between {least} and {MAX_DIGITS}"))),
    }
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toexponential>
fn to_exponential(cx: &mut Context, args: Args) -> Result<Local> {
    let (number, wanted) = (this_number(cx, args)?, args.get(cx, 0));
    let count = wanted.to_integer_or_infinity(cx)?;
    if !number.is_finite() {
        return decimal(cx, number);
    }
    let count = check_digit_count(cx, count, 0.0, "toExponential() argument")?;
    Ok(cx.new_string(number::to_exponential(number, wanted.defined().map(|_| count)))?.into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tofixed>
fn to_fixed(cx: &mut Context, args: Args) -> Result<Local> {
    let number = this_number(cx, args)?;
    let count = args.get(cx, 0).to_integer_or_infinity(cx)?;
    let count = check_digit_count(cx, count, 0.0, "toFixed() digits argument")?;
    Ok(cx.new_string(number::to_fixed(number, count))?.into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toprecision>
fn to_precision(cx: &mut Context, args: Args) -> Result<Local> {
    let (number, wanted) = (this_number(cx, args)?, args.get(cx, 0));
    let count = wanted.to_integer_or_infinity(cx)?;
    if wanted.is_undefined() || !number.is_finite() {
        return decimal(cx, number);
    }
    let count = check_digit_count(cx, count, 1.0, "toPrecision() argument")?;
    Ok(cx.new_string(number::to_precision(number, count))?.into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tostring>
fn to_string(cx: &mut Context, args: Args) -> Result<Local> {
    let number = this_number(cx, args)?;
    match to_radix(cx, args.get(cx, 0))? {
        10 => decimal(cx, number),
        radix => Ok(cx.new_string(number::to_radix(number, radix))?.into()),
    }
}

/// The argument of `toString`.
pub(super) fn to_radix(cx: &mut Context, value: Local) -> Result<u32> {
    let radix = value.defined().map_or(Ok(10.0), |radix| radix.to_integer_or_infinity(cx))?;
    match (2.0..=36.0).contains(&radix) {
        true => Ok(radix as u32),
        false => Err(cx.range_error("toString() radix argument must be between 2 and 36")),
    }
}

#[cfg(feature = "intl")]
fn to_locale_string(cx: &mut Context, args: Args) -> Result<Local> {
    super::intl::number::to_locale_string(cx, args, this_number(cx, args)?.into())
}

/// The number as American English writes it.
#[cfg(not(feature = "intl"))]
fn to_locale_string(cx: &mut Context, args: Args) -> Result<Local> {
    let number = this_number(cx, args)?;
    if number.is_nan() {
        return decimal(cx, number);
    }
    let mut text = String::from(if number.is_sign_negative() { "-" } else { "" });
    if number.is_infinite() {
        text.push('∞');
    } else {
        let digits = round_for_locale(number.abs());
        let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
        push_grouped(&mut text, whole);
        text.push_str(fraction.trim_end_matches('0').trim_end_matches('.'));
    }
    Ok(cx.new_string(text)?.into())
}

/// Rounds the shortest digits that name the number, not its exact value: 1.0005 goes up.
#[cfg(not(feature = "intl"))]
fn round_for_locale(magnitude: f64) -> String {
    let shortest = magnitude.to_string();
    match shortest.split_once('.') {
        Some((_, fraction)) if fraction.len() > LOCALE_FRACTION_LENGTH => {
            let is_tie = &fraction[LOCALE_FRACTION_LENGTH..] == "5";
            let nudged = if is_tie { magnitude.next_up() } else { magnitude };
            number::to_fixed(nudged, LOCALE_FRACTION_LENGTH)
        }
        _ => shortest,
    }
}

/// Appends digits with a comma between each three.
#[cfg(not(feature = "intl"))]
pub(super) fn push_grouped(text: &mut String, digits: &str) {
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
}
