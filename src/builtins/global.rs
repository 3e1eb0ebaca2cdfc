//! The functions of the global object: <https://tc39.es/ecma262/#sec-function-properties-of-the-global-object>

use crate::base::text::{Text, TextBuffer};
use crate::base::{number, uri};
use crate::runtime::*;

/// About how many code units are scanned in one unit of work.
const UNITS_PER_WORK: usize = 4;

pub static PARSE_FLOAT: Intrinsic = Intrinsic::function("parseFloat", 1, parse_float);
pub static PARSE_INT: Intrinsic = Intrinsic::function("parseInt", 2, parse_int);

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
    method("isFinite", 1, |cx, args| Ok(args.get(cx, 0).to_number(cx)?.is_finite().into())),
    method("isNaN", 1, |cx, args| Ok(args.get(cx, 0).to_number(cx)?.is_nan().into())),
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
    /// Positive numbers that are written with a whole part and without an exponent.
    const PLAIN: std::ops::Range<f64> = 1.0..MAX_SAFE_INTEGER as f64;
    let radix = args.get(cx, 1);
    if let Some(number) = args.inside(cx, 0).as_number().filter(|number| PLAIN.contains(number))
        && (radix.is_undefined() || radix.as_int() == Some(10))
    {
        return Ok((number as i64).into());
    }
    let (string, radix) = (text_argument(cx, args)?, radix.to_int32(cx)?);
    Ok(number::parse_int(string.text(cx), radix).into())
}

fn recode(
    cx: &mut Context,
    args: Args,
    convert: fn(Text<'_>) -> std::result::Result<TextBuffer, uri::Error>,
) -> Result<Local> {
    let string = text_argument(cx, args)?;
    cx.reserve(string.length(cx))?;
    match convert(string.text(cx)) {
        Ok(converted) => Ok(cx.new_string(converted)?.into()),
        Err(uri::Error::TooLong) => Err(cx.string_too_long()),
        Err(error) => Err(cx.error(ErrorKind::UriError, error.to_string())),
    }
}
