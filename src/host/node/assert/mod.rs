//! `node:assert` and `node:assert/strict`: <https://nodejs.org/api/assert.html>

mod error;
mod message;
mod throwing;

use super::util::equality::{self, Strictness};
use crate::host::errors;
use crate::host::web::interface::{class_name, enumerable, option, require_arguments, to_text};
use crate::runtime::*;
use Strictness::{Loose, Strict};
use error::Failure;

pub static MODULE: Intrinsic = Intrinsic::function("assert", 0, ok).with(&[
    &SHARED,
    &enumerable([
        method("equal", 2, |cx, args| compare(cx, args, "==", Loose)),
        method("notEqual", 2, |cx, args| compare(cx, args, "!=", Loose)),
        method("deepEqual", 2, |cx, args| compare(cx, args, "deepEqual", Loose)),
        method("notDeepEqual", 2, |cx, args| compare(cx, args, "notDeepEqual", Loose)),
    ]),
]);

pub static STRICT: Intrinsic = Intrinsic::function("strict", 0, ok).with(&[
    &SHARED,
    &enumerable([
        alias("equal", "strictEqual"),
        alias("notEqual", "notStrictEqual"),
        alias("deepEqual", "deepStrictEqual"),
        alias("notDeepEqual", "notDeepStrictEqual"),
    ]),
]);

static SHARED: [Member; 17] = enumerable([
    intrinsic("AssertionError", &error::CONSTRUCTOR),
    method("ok", 0, ok),
    method("fail", 1, |cx, args| Err(Failure::new("fail").throw(cx, args.get(cx, 0), "Failed"))),
    method("strictEqual", 2, |cx, args| compare(cx, args, "strictEqual", Strict)),
    method("notStrictEqual", 2, |cx, args| compare(cx, args, "notStrictEqual", Strict)),
    method("deepStrictEqual", 2, |cx, args| compare(cx, args, "deepStrictEqual", Strict)),
    method("notDeepStrictEqual", 2, |cx, args| compare(cx, args, "notDeepStrictEqual", Strict)),
    method("partialDeepStrictEqual", 2, |cx, args| {
        compare(cx, args, "partialDeepStrictEqual", Strictness::Partial)
    }),
    crate::host::embedded::lazy_export!("Assert", "assert_class.js"),
    method("throws", 1, |cx, args| throwing::check_call(cx, args, throwing::Check::Throws)),
    method("rejects", 1, |cx, args| throwing::check_promise(cx, args, true)),
    method("doesNotThrow", 1, |cx, args| {
        throwing::check_call(cx, args, throwing::Check::DoesNotThrow)
    }),
    method("doesNotReject", 1, |cx, args| throwing::check_promise(cx, args, false)),
    method("ifError", 1, if_error),
    method("match", 2, |cx, args| check_match(cx, args, true)),
    method("doesNotMatch", 2, |cx, args| check_match(cx, args, false)),
    intrinsic("strict", &STRICT),
]);

fn ok(cx: &mut Context, args: Args) -> Result<Local> {
    let actual = args.get(cx, 0);
    if actual.to_boolean(cx) {
        return Ok(Local::UNDEFINED);
    }
    let generated = match message::calling_line(cx) {
        _ if args.is_empty() => "No value argument passed to `assert.ok()`".into(),
        Some(line) => format!("The expression evaluated to a falsy value:\n\n  {line}\n"),
        None => format!("{} == true", message::show(cx, actual)?),
    };
    let failure = Failure { actual, expected: Local::TRUE, operator: "==" };
    Err(failure.throw(cx, args.get(cx, 1), &generated))
}

fn compare(cx: &mut Context, args: Args, operator: &str, strictness: Strictness) -> Result<Local> {
    require_arguments(cx, args, &["actual", "expected"])?;
    let (actual, expected) = (args.get(cx, 0), args.get(cx, 1));
    let is_equal = match operator.starts_with("deep") || operator.contains("Deep") {
        true => equality::are_equal(cx, actual, expected, strictness)?,
        false => strictness.equates(cx, actual, expected)?,
    };
    if is_equal != (operator.starts_with("not") || operator == "!=") {
        return Ok(Local::UNDEFINED);
    }
    let failure = Failure { actual, expected, operator };
    Err(failure.throw_comparing(cx, args.get(cx, 2)))
}

fn if_error(cx: &mut Context, args: Args) -> Result<Local> {
    let actual = args.get(cx, 0);
    if actual.is_nullish() {
        return Ok(Local::UNDEFINED);
    }
    let shown = match option(cx, actual, "message")?.as_string() {
        Some(text) if text.length(cx) == 0 && option(cx, actual, "constructor")?.is_object() => {
            class_name(cx, actual)?
        }
        Some(text) => to_text(cx, text.into())?,
        None => message::show_briefly(cx, actual)?,
    };
    let failure = Failure { actual, expected: Local::NULL, operator: "ifError" };
    Err(failure.throw(cx, Local::UNDEFINED, &format!("ifError got unwanted exception: {shown}")))
}

/// Whether a regular expression finds something in a value's text.
fn finds(cx: &mut Context, pattern: Local, value: Local) -> Result<bool> {
    Ok(!pattern.invoke(cx, name!("exec"), &[value])?.is_null())
}

fn check_match(cx: &mut Context, args: Args, should_match: bool) -> Result<Local> {
    let (actual, expected) = (args.get(cx, 0), args.get(cx, 1));
    if expected.as_stateful::<RegExp>(cx).is_none() {
        return Err(errors::invalid_type(cx, "regexp", "an instance of RegExp", expected));
    }
    let generated = if actual.as_string().is_none() {
        let received = errors::received(cx, actual)?;
        format!("The \"string\" argument must be of type string. Received {received}")
    } else if finds(cx, expected, actual)? == should_match {
        return Ok(Local::UNDEFINED);
    } else {
        message::about_match(cx, actual, expected, should_match)?
    };
    let operator = if should_match { "match" } else { "doesNotMatch" };
    Err(Failure { actual, expected, operator }.throw(cx, args.get(cx, 2), &generated))
}
