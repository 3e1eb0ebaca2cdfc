//! The functions of the global object: <https://tc39.es/ecma262/#sec-function-properties-of-the-global-object>

use super::string::Builder;
use crate::base::text::{Text, TextBuffer};
use crate::base::{number, uri};
use crate::heap::{Heap, Value};
use crate::runtime::*;
use std::ops::Range;

/// About how many code units are scanned in one unit of work.
const UNITS_PER_WORK: usize = 4;
/// Long text is recoded in pieces of about this length, with a look at the limits between them.
const PIECE_LENGTH: usize = 1 << 14;

pub static PARSE_FLOAT: Intrinsic = Intrinsic::function("parseFloat", 1, parse_float)
    .short_cut(|_, _, &[value, ..]| Some(Value::number(number::parse_float(short_text(value)?))));
pub static PARSE_INT: Intrinsic =
    Intrinsic::function("parseInt", 2, parse_int).short_cut(parse_int_quickly);

pub const FUNCTIONS: &[Member] = &[
    intrinsic("parseFloat", &PARSE_FLOAT),
    intrinsic("parseInt", &PARSE_INT),
    method("decodeURI", 1, |cx, args| recode(cx, args, uri::decode_uri)),
    method("decodeURIComponent", 1, |cx, args| recode(cx, args, uri::decode_uri_component)),
    method("encodeURI", 1, |cx, args| recode(cx, args, uri::encode_uri)),
    method("encodeURIComponent", 1, |cx, args| recode(cx, args, uri::encode_uri_component)),
    method("escape", 1, |cx, args| recode(cx, args, uri::escape)),
    method("unescape", 1, |cx, args| recode(cx, args, |text| Ok(uri::unescape(text)))),
    method("eval", 1, eval).leaf(Leaf::Eval),
    method("isFinite", 1, |cx, args| Ok(args.get(cx, 0).to_number(cx)?.is_finite().into()))
        .short_cut(|_, _, [value, ..]| Some(Value::boolean(value.as_number()?.is_finite()))),
    method("isNaN", 1, |cx, args| Ok(args.get(cx, 0).to_number(cx)?.is_nan().into()))
        .short_cut(|_, _, [value, ..]| Some(Value::boolean(value.as_number()?.is_nan()))),
];

/// An indirect call. The VM recognises a direct one.
fn eval(cx: &mut Context, args: Args) -> Result<Local> {
    let source = args.get(cx, 0);
    source.as_string().map_or(Ok(source), |text| cx.indirect_eval(text))
}

/// The first argument as a string, with the work of scanning it counted.
fn text_argument(cx: &mut Context, args: Args) -> Result<JsString> {
    let string = args.get(cx, 0).to_string(cx)?;
    cx.work(string.length(cx) / UNITS_PER_WORK)?;
    Ok(string)
}

fn parse_float(cx: &mut Context, args: Args) -> Result<Local> {
    // A number survives the round trip through text, but for the sign of zero.
    if let Some(number) = args.inside(cx, 0).as_number() {
        return Ok((number + 0.0).into());
    }
    Ok(number::parse_float(text_argument(cx, args)?.text(cx)).into())
}

fn parse_int(cx: &mut Context, args: Args) -> Result<Local> {
    let (string, radix) = (text_argument(cx, args)?, args.get(cx, 1).to_int32(cx)?);
    Ok(number::parse_int(string.text(cx), radix).into())
}

fn recode(
    cx: &mut Context,
    args: Args,
    convert: fn(Text<'_>) -> std::result::Result<TextBuffer, uri::Error>,
) -> Result<Local> {
    let string = args.get(cx, 0).to_string(cx)?;
    let convert = |cx: &Context, range: Range<usize>| {
        cx.work(range.len() / UNITS_PER_WORK)?;
        convert(string.text(cx).slice(range)).map_err(|error| match error {
            uri::Error::TooLong => cx.string_too_long(),
            uri::Error::Malformed => cx.error(ErrorKind::UriError, error.to_string()),
        })
    };
    let (mut start, length) = (0, string.length(cx));
    if length <= PIECE_LENGTH {
        return Ok(cx.new_string(convert(cx, 0..length)?)?.into());
    }
    let mut output = Builder::expecting(length);
    while start < length {
        let end = (start + PIECE_LENGTH..length).find(|&at| uri::is_seam(string.text(cx), at));
        let end = end.unwrap_or(length);
        let converted = convert(cx, start..end)?;
        output.push_text(cx, converted.as_text())?;
        start = end;
    }
    Ok(output.finish(cx)?.into())
}

/// The text of a string that is too short for reading it to count as work.
#[inline]
pub(super) fn short_text(value: Value<'_>) -> Option<Text<'_>> {
    value.as_string()?.flat_text().filter(|text| text.len() <= 32)
}

fn parse_int_quickly<'gc>(
    _: &Heap<'gc>,
    _: Value<'gc>,
    &[value, radix, _]: &[Value<'gc>; 3],
) -> Option<Value<'gc>> {
    let Some(text) = short_text(value) else { return whole_part(value, radix) };
    let radix = if radix.is_undefined() { 0 } else { radix.as_int()? };
    Some(Value::number(number::parse_int(text, radix)))
}

/// `parseInt` of a number that is written with a whole part and without an exponent.
fn whole_part<'gc>(value: Value<'gc>, radix: Value<'gc>) -> Option<Value<'gc>> {
    let is_plain = |number: &f64| (1.0..MAX_SAFE_INTEGER as f64).contains(&number.abs());
    let is_decimal = radix.is_undefined() || radix.as_int() == Some(10);
    let whole =
        || value.as_number().filter(is_plain).map(|number| Value::number(number as i64 as f64));
    Some(value).filter(|value| value.is_int()).or_else(whole).filter(|_| is_decimal)
}
