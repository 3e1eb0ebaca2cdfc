//! Async functions, async generators, and what all async iterators inherit.

use super::function;
use super::generator::require_generator;
use crate::runtime::*;

static FUNCTION: Intrinsic = Intrinsic::constructor(
    "AsyncFunction",
    1,
    |cx, args| cx.new_dynamic_function(args, true, false, &FUNCTION_PROTOTYPE),
    Some(&FUNCTION_PROTOTYPE),
    &[],
)
.inheriting(&function::CONSTRUCTOR);

pub static FUNCTION_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &FUNCTION).attributes(Attributes::CONFIGURABLE),
    to_string_tag("AsyncFunction"),
])
.inheriting_core(Core::FunctionPrototype);

static GENERATOR_FUNCTION: Intrinsic = Intrinsic::constructor(
    "AsyncGeneratorFunction",
    1,
    |cx, args| cx.new_dynamic_function(args, true, true, &GENERATOR_FUNCTION_PROTOTYPE),
    Some(&GENERATOR_FUNCTION_PROTOTYPE),
    &[],
)
.inheriting(&function::CONSTRUCTOR);

pub static GENERATOR_FUNCTION_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("prototype", &GENERATOR_PROTOTYPE).attributes(Attributes::CONFIGURABLE),
    intrinsic("constructor", &GENERATOR_FUNCTION).attributes(Attributes::CONFIGURABLE),
    to_string_tag("AsyncGeneratorFunction"),
])
.inheriting_core(Core::FunctionPrototype);

pub static GENERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &GENERATOR_FUNCTION_PROTOTYPE).attributes(Attributes::CONFIGURABLE),
    method("next", 1, |cx, args| request(cx, args, ResumeMode::Next)),
    method("return", 1, |cx, args| request(cx, args, ResumeMode::Return)),
    method("throw", 1, |cx, args| request(cx, args, ResumeMode::Throw)),
    to_string_tag("AsyncGenerator"),
])
.inheriting(&ITERATOR_PROTOTYPE);

pub static ITERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    symbol_method(WellKnown::AsyncIterator, 0, |cx, args| Ok(args.this(cx))),
    symbol_method(WellKnown::AsyncDispose, 0, dispose),
]);

/// <https://tc39.es/ecma262/#sec-asyncgenerator-prototype-next>
fn request(cx: &mut Context, args: Args, mode: ResumeMode) -> Result<Local> {
    let promise = match require_generator(cx, args.this(cx), mode, true) {
        Ok(generator) => cx.request_from_generator(generator, mode, args.get(cx, 0))?,
        Err(thrown) => Promise::attempt(cx, |_, _| Err(thrown))?,
    };
    Ok(promise.into())
}

/// <https://tc39.es/ecma262/#sec-%asynciteratorprototype%-%symbol.asyncdispose%>
fn dispose(cx: &mut Context, args: Args) -> Result<Local> {
    let promise = Promise::attempt(cx, |cx, promise| {
        let iterator = args.this(cx);
        let Some(close) = iterator.get_method(cx, name!("return"))? else {
            return promise.resolve(cx, Local::UNDEFINED);
        };
        let result = cx.call(close, iterator, &[])?;
        cx.after(result, closed, [promise.into(), Local::UNDEFINED, Local::UNDEFINED])
    });
    promise.map(Local::from)
}

fn closed(cx: &mut Context, outcome: Outcome, [promise, ..]: [Local; 3]) -> Result<()> {
    Promise::from_stored(promise).settle(cx, outcome.map(|_| Local::UNDEFINED))
}
