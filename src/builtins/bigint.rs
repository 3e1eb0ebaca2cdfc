//! `BigInt`: <https://tc39.es/ecma262/#sec-bigint-objects>

use super::number::to_radix;
use super::wrapper::this_primitive;
use crate::base::bigint;
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "BigInt",
    1,
    construct,
    Some(&PROTOTYPE),
    &[method("asUintN", 2, as_uint_n), method("asIntN", 2, as_int_n)],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("toLocaleString", 0, to_locale_string),
    method("toString", 0, to_string),
    method("valueOf", 0, |cx, args| Ok(this_bigint(cx, args)?.into())),
    to_string_tag("BigInt"),
]);

/// <https://tc39.es/ecma262/#sec-bigint-constructor-number-value>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    if args.new_target().is_some() {
        return Err(cx.type_error("BigInt is not a constructor"));
    }
    let primitive = args.get(cx, 0).to_primitive(cx, Hint::Number)?;
    match primitive.as_number().map(bigint::from_f64) {
        Some(Some(integer)) => Ok(cx.new_bigint(integer).into()),
        Some(None) => Err(cx.range_error(format!(
            "The number {} cannot be converted to a BigInt because it is not an integer",
            cx.describe(primitive)
        ))),
        None => Ok(primitive.to_bigint(cx)?.into()),
    }
}

fn width_and_value(cx: &mut Context, args: Args) -> Result<(u64, JsBigInt)> {
    Ok((args.get(cx, 0).to_index(cx, "number of bits")?, args.get(cx, 1).to_bigint(cx)?))
}

fn as_int_n(cx: &mut Context, args: Args) -> Result<Local> {
    let (width, value) = width_and_value(cx, args)?;
    Ok(cx.new_bigint(bigint::as_int_n(width, value.number(cx))).into())
}

fn as_uint_n(cx: &mut Context, args: Args) -> Result<Local> {
    let (width, value) = width_and_value(cx, args)?;
    if value.number(cx).sign() == num_bigint::Sign::Minus && width <= bigint::MAX_BITS {
        cx.reserve((width / 4) as usize)?;
    }
    match bigint::as_uint_n(width, value.number(cx)) {
        Ok(wrapped) => Ok(cx.new_bigint(wrapped).into()),
        Err(error) => Err(cx.range_error(error.to_string())),
    }
}

fn this_bigint(cx: &Context, args: Args) -> Result<JsBigInt> {
    this_primitive(cx, args, "BigInt", Local::as_bigint)
}

/// <https://tc39.es/ecma262/#sec-bigint.prototype.tostring>
fn to_string(cx: &mut Context, args: Args) -> Result<Local> {
    let value = this_bigint(cx, args)?;
    let radix = to_radix(cx, args.get(cx, 0))?;
    let digits = value.to_digits(cx, radix)?;
    Ok(cx.new_string(digits)?.into())
}

#[cfg(feature = "intl")]
fn to_locale_string(cx: &mut Context, args: Args) -> Result<Local> {
    super::intl::number::to_locale_string(cx, args, this_bigint(cx, args)?.into())
}

/// The number as American English writes it.
#[cfg(not(feature = "intl"))]
fn to_locale_string(cx: &mut Context, args: Args) -> Result<Local> {
    let signed = this_bigint(cx, args)?.to_digits(cx, 10)?;
    let (sign, magnitude) = signed.split_at(signed.starts_with('-').into());
    let mut text = String::from(sign);
    super::number::push_grouped(&mut text, magnitude);
    Ok(cx.new_string(text)?.into())
}
