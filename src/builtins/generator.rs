//! Generators and generator functions.

use super::iterator;
use crate::heap::{Coroutine, CoroutineState};
use crate::runtime::*;

static FUNCTION: Intrinsic = Intrinsic::constructor(
    "GeneratorFunction",
    1,
    |cx, args| cx.new_dynamic_function(args, false, true, &FUNCTION_PROTOTYPE),
    Some(&FUNCTION_PROTOTYPE),
    &[],
)
.inheriting(&super::function::CONSTRUCTOR);

pub static FUNCTION_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("prototype", &PROTOTYPE).attributes(Attributes::CONFIGURABLE),
    intrinsic("constructor", &FUNCTION).attributes(Attributes::CONFIGURABLE),
    to_string_tag("GeneratorFunction"),
])
.inheriting_core(Core::FunctionPrototype);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &FUNCTION_PROTOTYPE).attributes(Attributes::CONFIGURABLE),
    method("next", 1, |cx, args| send(cx, args, ResumeMode::Next))
        .step(step)
        .leaf(Leaf::GeneratorNext),
    method("return", 1, |cx, args| send(cx, args, ResumeMode::Return)),
    method("throw", 1, |cx, args| send(cx, args, ResumeMode::Throw)),
    to_string_tag("Generator"),
])
.inheriting(&iterator::PROTOTYPE);

/// The receiver of the method for `mode`, which must be a generator of the right kind.
#[inline]
pub(super) fn require_generator(
    cx: &Context,
    this: Local,
    mode: ResumeMode,
    is_async: bool,
) -> Result<Object> {
    let is_right = |object: &Object| {
        object.inside(cx).payload::<Coroutine<'_>>().is_some_and(|it| it.is_async == is_async)
    };
    this.as_object().filter(is_right).ok_or_else(|| {
        let method = match mode {
            ResumeMode::Next => "next",
            ResumeMode::Throw => "throw",
            ResumeMode::Return => "return",
        };
        let receiver = cx.describe(this);
        cx.type_error(format!("{method} method called on incompatible receiver {receiver}"))
    })
}

/// <https://tc39.es/ecma262/#sec-generatorresumeabrupt>, and its counterpart for `next`.
#[inline]
fn resume(cx: &mut Context, this: Local, mode: ResumeMode, value: Local) -> Result<Resumed> {
    let generator = require_generator(cx, this, mode, false)?;
    let coroutine = generator.coroutine(cx);
    match coroutine.state.get() {
        CoroutineState::Running => return Err(cx.type_error("Generator is already running")),
        CoroutineState::Fresh if mode != ResumeMode::Next => coroutine.finish(),
        CoroutineState::Finished => {}
        _ => return cx.resume(generator, mode, value),
    }
    match mode {
        ResumeMode::Next => Ok(Resumed::Returned(Local::UNDEFINED)),
        ResumeMode::Return => Ok(Resumed::Returned(value)),
        ResumeMode::Throw => Err(cx.throw(value)),
    }
}

fn send(cx: &mut Context, args: Args, mode: ResumeMode) -> Result<Local> {
    Ok(match resume(cx, args.this(cx), mode, args.get(cx, 0))? {
        Resumed::Delegated(result) => result,
        Resumed::Returned(value) => cx.new_iterator_result(value, true).into(),
        Resumed::Yielded(value) | Resumed::Awaiting(value) => {
            cx.new_iterator_result(value, false).into()
        }
    })
}

fn step(cx: &mut Context, this: Local) -> Result<Option<Local>> {
    match resume(cx, this, ResumeMode::Next, Local::UNDEFINED)? {
        Resumed::Delegated(result) => result.iterator_value(cx),
        Resumed::Returned(_) => Ok(None),
        Resumed::Yielded(value) | Resumed::Awaiting(value) => Ok(Some(value)),
    }
}
