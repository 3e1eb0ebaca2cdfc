//! Errors with Node's `code` property, and the checks of arguments that throw them.

use super::inspect::{self, InspectOptions};
use crate::runtime::*;

/// `joke:errors`. Each function gives its error, for the caller to throw or to pass on.
pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("codedError", 2, |cx, args| make(cx, args, ErrorKind::Error)),
    method("codedTypeError", 2, |cx, args| make(cx, args, ErrorKind::TypeError)),
    method("codedRangeError", 2, |cx, args| make(cx, args, ErrorKind::RangeError)),
    method("invalidType", 3, |cx, args| blame(cx, args, invalid_type)),
    method("invalidValue", 3, |cx, args| blame(cx, args, invalid_value)),
    method("outOfRange", 3, |cx, args| blame(cx, args, out_of_range)),
    method("describeReceived", 1, |cx, args| {
        let text = received(cx, args.get(cx, 0))?;
        cx.new_string(text).map(Local::from)
    }),
]);

static TO_STRING: Intrinsic = Intrinsic::function("toString", 0, |cx, args| {
    let mut part = |key| Ok(args.this(cx).get(cx, key)?.to_string(cx)?.to_utf8(cx));
    let text = format!("{} [{}]: {}", part("name")?, part("code")?, part("message")?);
    cx.new_string(text).map(Local::from)
});

fn make(cx: &mut Context, args: Args, kind: ErrorKind) -> Result<Local> {
    let code = args.get(cx, 0).to_string(cx)?.to_utf8(cx);
    let message = args.get(cx, 1).to_string(cx)?.to_utf8(cx);
    new_coded(cx, kind, &code, &message).map(Local::from)
}

fn blame(
    cx: &mut Context,
    args: Args,
    throw: fn(&mut Context, &str, &str, Local) -> Throw,
) -> Result<Local> {
    let name = args.get(cx, 0).to_string(cx)?.to_utf8(cx);
    let expected = args.get(cx, 1).to_string(cx)?.to_utf8(cx);
    let thrown = throw(cx, &name, &expected, args.get(cx, 2));
    cx.catch(thrown)
}

/// A name such as `options.flag` is a property's.
fn role_of(name: &str) -> &'static str {
    if name.contains('.') { "property" } else { "argument" }
}

/// An error with a `code`, which its stack shows too: `TypeError [ERR_INVALID_URL]: Invalid URL`.
pub fn new_coded(cx: &Context, kind: ErrorKind, code: &str, message: &str) -> Result<Object> {
    let error = cx.new_error(kind, message);
    let name = error.inside(cx).read_data(cx.heap(), name!("name").inside(cx));
    let name = cx.root(name).and_then(Local::as_string).map(|name| name.to_utf8(cx));
    let name = name.as_deref().unwrap_or("Error");
    let stack = format!("{name} [{code}]: {message}{}", error.stack_lines(cx)?);
    error.put(cx, name!("stack"), cx.new_string(stack)?, Attributes::HIDDEN);
    error.put(cx, name!("toString"), cx.intrinsic(&TO_STRING), Attributes::HIDDEN);
    put_text(cx, error, "code", code)?;
    Ok(error)
}

/// Throws [`new_coded`]'s error.
#[cold]
pub fn coded(cx: &Context, kind: ErrorKind, code: &str, message: impl AsRef<str>) -> Throw {
    match new_coded(cx, kind, code, message.as_ref()) {
        Ok(error) => cx.throw(error),
        Err(thrown) => thrown,
    }
}

/// Gives a new object a plain property that holds a string.
pub fn put_text(cx: &Context, object: Object, key: &str, text: &str) -> Result<()> {
    object.put(cx, key, cx.new_string(text)?, Attributes::PLAIN);
    Ok(())
}

/// `expected` follows "must be", as in `of type string` or `an instance of Array`.
#[cold]
pub fn invalid_type(cx: &mut Context, name: &str, expected: &str, value: Local) -> Throw {
    let subject = match name.ends_with(" argument") {
        true => name.to_owned(),
        false => format!("\"{name}\" {}", role_of(name)),
    };
    match received(cx, value) {
        Ok(received) => {
            let message = format!("The {subject} must be {expected}. Received {received}");
            coded(cx, ErrorKind::TypeError, "ERR_INVALID_ARG_TYPE", message)
        }
        Err(thrown) => thrown,
    }
}

/// `expected` follows "It must be", as in `an integer` or `>= 0`.
#[cold]
pub fn out_of_range(cx: &mut Context, name: &str, expected: &str, value: Local) -> Throw {
    match inspect::inspect(cx, value, &InspectOptions::default()) {
        Ok(value) => {
            let value = group_digits(value);
            let message = format!(
                "The value of \"{name}\" is out of range. It must be {expected}. Received {value}"
            );
            coded(cx, ErrorKind::RangeError, "ERR_OUT_OF_RANGE", message)
        }
        Err(thrown) => thrown,
    }
}

/// Puts `_` between the thousands of an integer that is past 32 bits.
fn group_digits(mut shown: String) -> String {
    let digits = shown.trim_end_matches('n');
    if digits.parse::<i128>().is_ok_and(|number| number.unsigned_abs() > 1 << 32) {
        let first = usize::from(digits.starts_with('-'));
        for position in (first + 1..=digits.len() - 3).rev().step_by(3) {
            shown.insert(position, '_');
        }
    }
    shown
}

/// What follows "Received" in a message about the type of a value.
pub fn received(cx: &mut Context, value: Local) -> Result<String> {
    const LONGEST_STRING: usize = 28;
    if value.is_nullish() {
        return Ok(cx.describe(value));
    } else if let Some(function) = value.as_callable(cx) {
        return Ok(format!("function {}", cx.name_of(function.inside(cx)).unwrap_or_default()));
    } else if let Some(object) = value.as_object() {
        let constructor = object.get(cx, name!("constructor"))?.as_object();
        return match constructor.and_then(|class| cx.name_of(class.inside(cx))) {
            Some(name) => Ok(format!("an instance of {name}")),
            None => inspect::inspect(cx, value, &InspectOptions::to_depth(-1.0)),
        };
    }
    let shown = match value.as_string().filter(|string| string.length(cx) > LONGEST_STRING) {
        Some(long) => format!("'{}...'", long.text(cx).slice(0..LONGEST_STRING - 3)),
        None => inspect::inspect(cx, value, &InspectOptions::default())?,
    };
    Ok(format!("type {} ({shown})", value.inside(cx).type_of().text))
}

pub fn require_function(cx: &mut Context, name: &str, value: Local) -> Result<Object> {
    value.as_callable(cx).ok_or_else(|| invalid_type(cx, name, "of type function", value))
}

pub fn require_string(cx: &mut Context, name: &str, value: Local) -> Result<String> {
    match value.as_string() {
        Some(string) => Ok(string.to_utf8(cx)),
        None => Err(invalid_type(cx, name, "of type string", value)),
    }
}

/// An argument that must be a whole number in a range.
pub fn require_integer(
    cx: &mut Context,
    name: &str,
    value: Local,
    range: std::ops::RangeInclusive<i64>,
) -> Result<i64> {
    let expected = match value.as_number() {
        None => return Err(invalid_type(cx, name, "of type number", value)),
        Some(number) if number.fract() != 0.0 => "an integer".into(),
        Some(number) if range.contains(&(number as i64)) => return Ok(number as i64),
        Some(_) => format!(">= {} && <= {}", range.start(), range.end()),
    };
    Err(out_of_range(cx, name, &expected, value))
}

/// `reason` follows the argument's name, as in `is invalid` or `must be a string`.
#[cold]
pub fn invalid_value(cx: &mut Context, name: &str, reason: &str, value: Local) -> Throw {
    match inspect::inspect(cx, value, &InspectOptions::default()) {
        Ok(value) => {
            let message = format!("The {} '{name}' {reason}. Received {value}", role_of(name));
            coded(cx, ErrorKind::TypeError, "ERR_INVALID_ARG_VALUE", message)
        }
        Err(thrown) => thrown,
    }
}
