//! The assertions about exceptions and rejections.

use super::error::Failure;
use super::{finds, message};
use crate::host::errors;
use crate::host::node::util::equality::{Strictness, are_equal};
use crate::host::web::interface::{enumerable_keys, option, to_optional_text, to_text};
use crate::runtime::*;

#[derive(Clone, Copy)]
pub enum Check {
    Throws,
    DoesNotThrow,
    Rejects,
    DoesNotReject,
}

pub fn check_call(cx: &mut Context, args: Args, check: Check) -> Result<Local> {
    let function = errors::require_function(cx, "fn", args.get(cx, 0))?;
    let result = cx.call(function, Local::UNDEFINED, &[]);
    let outcome = cx.outcome(result)?;
    check.judge(cx, outcome, args.get(cx, 1), args.get(cx, 2)).map(|()| Local::UNDEFINED)
}

pub fn check_promise(cx: &mut Context, args: Args, should_reject: bool) -> Result<Local> {
    fn finish(cx: &mut Context, check: Check, outcome: Outcome, kept: [Local; 3]) -> Result<()> {
        let verdict = check.judge(cx, outcome, kept[1], kept[2]).map(|()| Local::UNDEFINED);
        Promise::from_stored(kept[0]).settle(cx, cx.outcome(verdict)?)
    }
    let continuation: Continuation = match should_reject {
        true => |cx, outcome, kept| finish(cx, Check::Rejects, outcome, kept),
        false => |cx, outcome, kept| finish(cx, Check::DoesNotReject, outcome, kept),
    };
    let verdict = Promise::attempt(cx, |cx, verdict| {
        let mut subject = args.get(cx, 0);
        if let Some(function) = subject.as_callable(cx) {
            subject = cx.call(function, Local::UNDEFINED, &[])?;
            if option(cx, subject, "then")?.as_callable(cx).is_none() {
                let message = format!(
                    "Expected instance of Promise to be returned from the \"promiseFn\" function \
                     but got {}.",
                    errors::received(cx, subject)?
                );
                let code = "ERR_INVALID_RETURN_VALUE";
                return Err(errors::coded(cx, ErrorKind::TypeError, code, message));
            }
        }
        if option(cx, subject, "then")?.as_callable(cx).is_none() {
            let expected = "of type function or an instance of Promise";
            return Err(errors::invalid_type(cx, "promiseFn", expected, subject));
        }
        cx.after(subject, continuation, [verdict.into(), args.get(cx, 1), args.get(cx, 2)])
    });
    verdict.map(Local::from)
}

impl Check {
    fn judge(
        self,
        cx: &mut Context,
        outcome: Outcome,
        expected: Local,
        given: Local,
    ) -> Result<()> {
        let (expected, given) = match expected.as_string() {
            Some(text) => (Local::UNDEFINED, text.into()),
            None => (expected, given),
        };
        let (operator, noun, is_wanted) = match self {
            Self::Throws => ("throws", "exception", true),
            Self::DoesNotThrow => ("doesNotThrow", "exception", false),
            Self::Rejects => ("rejects", "rejection", true),
            Self::DoesNotReject => ("doesNotReject", "rejection", false),
        };
        let failure =
            Failure { actual: outcome.err().unwrap_or(Local::UNDEFINED), expected, operator };
        let ending = to_optional_text(cx, given)?.map_or(".".into(), |text| format!(": {text}"));
        let text = match (outcome, is_wanted) {
            (Ok(_), false) => return Ok(()),
            (Err(_), true) => return require_match(cx, failure, given),
            (Ok(_), true) => {
                let name = option(cx, expected, "name")?.as_string().map(|name| name.to_utf8(cx));
                let name = name.filter(|name| !name.is_empty()).map(|name| format!(" ({name})"));
                format!("Missing expected {noun}{}{ending}", name.unwrap_or_default())
            }
            (Err(error), false) if mismatch(cx, error, expected)?.is_some() => {
                return Err(cx.throw(error));
            }
            (Err(error), false) => {
                let said = option(cx, error, "message")?;
                format!("Got unwanted {noun}{ending}\nActual message: \"{}\"", to_text(cx, said)?)
            }
        };
        Err(failure.throw(cx, Local::UNDEFINED, &text))
    }
}

fn require_match(cx: &mut Context, failure: Failure<'_>, given: Local) -> Result<()> {
    let is_template = |object: &Object| {
        !object.inside(cx).is_callable() && object.inside(cx).state::<RegExp>().is_none()
    };
    if let Some(template) = failure.expected.as_object().filter(is_template) {
        return require_properties(cx, failure, template, given);
    }
    match mismatch(cx, failure.actual, failure.expected)? {
        Some(text) => Err(failure.throw(cx, given, &text)),
        None => Ok(()),
    }
}

/// Why an error is not what a pattern, a class or a validating function asks for, if it is not.
fn mismatch(cx: &mut Context, error: Local, expected: Local) -> Result<Option<String>> {
    if expected.is_nullish() {
        return Ok(None);
    } else if expected.as_stateful::<RegExp>(cx).is_some() {
        let text = error.to_string(cx)?.into();
        let is_found = finds(cx, expected, text)?;
        return (!is_found).then(|| message::about_match(cx, text, expected, true)).transpose();
    }
    let function = errors::require_function(cx, "error", expected)?;
    if function.get(cx, name!("prototype"))?.is_object() && error.instance_of(cx, expected)? {
        return Ok(None);
    }
    let (name, base) = (cx.name_of(function.inside(cx)), cx.core(Core::Error));
    if function.is(cx, base) || function.inherits_from(cx, base)? {
        return wrong_class(cx, error, &name.unwrap_or_default()).map(Some);
    }
    let answer = cx.call(function, cx.new_object(), &[error])?;
    if answer.as_boolean() == Some(true) {
        return Ok(None);
    }
    let name = name.map(|name| format!("\"{name}\" ")).unwrap_or_default();
    let (answer, error) = (message::show_briefly(cx, answer)?, to_text(cx, error)?);
    Ok(Some(format!(
        "The {name}validation function is expected to return \"true\". Received {answer}\n\n\
         Caught error:\n\n{error}"
    )))
}

fn wrong_class(cx: &mut Context, error: Local, class: &str) -> Result<String> {
    let start = format!("The error is expected to be an instance of \"{class}\". Received");
    let Some(error) = error.as_stateful::<ErrorData>(cx) else {
        return Ok(format!("{start} \"{}\"", message::show_briefly(cx, error)?));
    };
    let (name, said) = (error.get(cx, name!("name"))?, error.get(cx, name!("message"))?);
    Ok(format!("{start} \"{}\"\n\nError message:\n\n{}", to_text(cx, name)?, to_text(cx, said)?))
}

fn require_properties(
    cx: &mut Context,
    failure: Failure<'_>,
    template: Object,
    given: Local,
) -> Result<()> {
    let Some(error) = failure.actual.as_object() else {
        return Err(failure.throw_comparing(cx, given));
    };
    let mut keys = enumerable_keys(cx, template)?;
    if template.inside(cx).state::<ErrorData>().is_some() {
        keys.extend([name!("name").to_key(cx), name!("message").to_key(cx)]);
    }
    let (actual, expected, mut all_match) = (cx.new_object(), cx.new_object(), true);
    for key in keys {
        let (found, mut wanted) = (error.get(cx, key)?, template.get(cx, key)?);
        let is_pattern = found.as_string().is_some() && wanted.as_stateful::<RegExp>(cx).is_some();
        if is_pattern && finds(cx, wanted, found)? {
            wanted = found;
        }
        let is_present = error.has_property(cx, key)?;
        all_match &= is_present && are_equal(cx, found, wanted, Strictness::Strict)?;
        if is_present {
            actual.put(cx, key, found, Attributes::PLAIN);
        }
        expected.put(cx, key, wanted, Attributes::PLAIN);
    }
    if all_match {
        return Ok(());
    }
    let compared = Failure { actual: actual.into(), expected: expected.into(), ..failure };
    let text = message::compare(cx, compared, None)?;
    Err(failure.throw(cx, given, &text))
}
