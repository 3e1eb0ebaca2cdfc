//! `String`: <https://tc39.es/ecma262/#sec-string-objects>

mod builder;
mod html;
mod iterator;
mod parts;
mod patterns;
mod pieces;
mod search;
pub(super) mod substitution;
mod transform;

pub use builder::Builder;
pub(super) use pieces::Pieces;

use crate::base::text::{Text, encode_code_point};
use crate::heap::{Class, WrapperData};
use crate::runtime::*;
use smallvec::SmallVec;

/// How many units a scan or a copy gets through in one unit of work.
const UNITS_PER_WORK: usize = 32;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "String",
    1,
    construct,
    Some(&PROTOTYPE),
    &[
        method("fromCharCode", 1, from_char_code).leaf(Leaf::StringFromCharCode),
        method("fromCodePoint", 1, from_code_point),
        method("raw", 1, raw),
    ],
)
.short_cut(|heap, _, &[value, ..]| {
    // A call with no argument looks the same here, but gives the empty string.
    (!value.is_undefined()).then(|| heap.primitive_to_string(value))?.map(Into::into)
});

pub static PROTOTYPE: Intrinsic = Intrinsic::custom(
    |heap, _, parent| {
        heap.new_intrinsic(parent, Class::String, WrapperData(heap.empty_string().into()))
    },
    &[
        constant("length", 0.0),
        intrinsic("constructor", &CONSTRUCTOR),
        method("toString", 0, value_of),
        method("valueOf", 0, value_of),
        iterator::ITERATE,
    ],
)
.with(&[parts::METHODS, search::METHODS, patterns::METHODS, transform::METHODS, html::METHODS]);

/// <https://tc39.es/ecma262/#sec-string-constructor-string-value>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let value = args.get(cx, 0);
    let string = match value.as_symbol() {
        _ if args.is_empty() => cx.static_string(name!("")),
        Some(symbol) if args.new_target().is_none() => {
            super::symbol::descriptive_string(cx, symbol)?
        }
        _ => value.to_string(cx)?,
    };
    let Some(new_target) = args.new_target() else { return Ok(string.into()) };
    let prototype = new_target.prototype_for_instance(cx, &PROTOTYPE)?;
    Ok(cx.new_wrapper(prototype, string.into()).into())
}

/// <https://tc39.es/ecma262/#sec-string.fromcharcode>
fn from_char_code(cx: &mut Context, args: Args) -> Result<Local> {
    let mut units = SmallVec::<[u16; 32]>::with_capacity(args.len());
    for index in 0..args.len() {
        units.push(args.get(cx, index).to_uint32(cx)? as u16);
    }
    cx.work(args.len())?;
    Ok(cx.new_string(Text::Utf16(&units))?.into())
}

/// <https://tc39.es/ecma262/#sec-string.fromcodepoint>
fn from_code_point(cx: &mut Context, args: Args) -> Result<Local> {
    let mut units = SmallVec::<[u16; 32]>::with_capacity(args.len());
    for index in 0..args.len() {
        let argument = args.get(cx, index);
        let number = argument.to_number(cx)?;
        let code_point = number as u32;
        if f64::from(code_point) != number || code_point > u32::from(char::MAX) {
            return Err(cx.range_error(format!("Invalid code point {}", cx.describe(argument))));
        }
        encode_code_point(code_point, |unit| units.push(unit));
    }
    cx.work(args.len())?;
    Ok(cx.new_string(Text::Utf16(&units))?.into())
}

/// <https://tc39.es/ecma262/#sec-string.raw>
fn raw(cx: &mut Context, args: Args) -> Result<Local> {
    let literals = args.get(cx, 0).to_object(cx)?.get(cx, name!("raw"))?.to_object(cx)?;
    let count = literals.length_of_array_like(cx)?;
    let mut output = Builder::default();
    cx.for_each_index(0..count, |cx, index| {
        if (1..args.len() as u64).contains(&index) {
            let substitution = args.get(cx, index as usize).to_string(cx)?;
            output.push(cx, substitution)?;
        }
        let literal = literals.get(cx, index)?.to_string(cx)?;
        output.push(cx, literal)
    })?;
    Ok(output.finish(cx)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.valueof>
fn value_of(cx: &mut Context, args: Args) -> Result<Local> {
    let string = args.this(cx).unwrapped(cx).as_string();
    string.map(Local::from).ok_or_else(|| misuse(cx, args, "requires that 'this' be a String"))
}

/// `this` as a string, which is how nearly every method starts.
#[inline(always)]
fn this_string(cx: &mut Context, args: Args) -> Result<JsString> {
    match args.this_inside(cx).as_string() {
        Some(string) => Ok(cx.root(string)),
        None => this_coercible(cx, args)?.to_string(cx),
    }
}

#[inline]
fn this_coercible(cx: &Context, args: Args) -> Result<Local> {
    let this = args.this(cx);
    if this.is_nullish() { Err(misuse(cx, args, "called on null or undefined")) } else { Ok(this) }
}

#[cold]
fn misuse(cx: &Context, args: Args, complaint: &str) -> Throw {
    cx.type_error(format!("{} {complaint}", method_name(cx, args)))
}

fn method_name(cx: &Context, args: Args) -> String {
    format!("String.prototype.{}", cx.name_of(args.callee(cx).inside(cx)).unwrap_or_default())
}

/// An argument as a position in `0..=length`, where a negative number means the start.
#[inline(always)]
fn clamped_position(
    cx: &mut Context,
    argument: Local,
    length: usize,
    if_undefined: usize,
) -> Result<usize> {
    Ok(match argument.as_int() {
        Some(position) => position.max(0) as usize,
        None if argument.is_undefined() => if_undefined,
        None => argument.to_integer_or_infinity(cx)? as usize,
    }
    .min(length))
}
