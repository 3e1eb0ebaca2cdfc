//! `Error` and the other error constructors: <https://tc39.es/ecma262/#sec-error-objects>

use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Error",
    1,
    |cx, args| construct(cx, args, &PROTOTYPE),
    Some(&PROTOTYPE),
    &[
        method("captureStackTrace", 2, capture_stack_trace),
        method("isError", 1, is_error),
        constant("stackTraceLimit", 10.0).attributes(Attributes::PLAIN),
    ],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    string("name", "Error"),
    string("message", ""),
    method("toString", 0, to_string),
]);

macro_rules! error_classes {
    ($($constructor:ident, $prototype:ident: $name:literal, $length:literal, $body:ident;)*) => {$(
        pub static $constructor: Intrinsic = Intrinsic::constructor(
            $name,
            $length,
            |cx, args| $body(cx, args, &$prototype),
            Some(&$prototype),
            &[],
        )
        .inheriting(&CONSTRUCTOR);

        pub static $prototype: Intrinsic = Intrinsic::object(&[
            intrinsic("constructor", &$constructor),
            string("name", $name),
            string("message", ""),
        ])
        .inheriting(&PROTOTYPE);
    )*};
}

error_classes! {
    EVAL_ERROR, EVAL_ERROR_PROTOTYPE: "EvalError", 1, construct;
    RANGE_ERROR, RANGE_ERROR_PROTOTYPE: "RangeError", 1, construct;
    REFERENCE_ERROR, REFERENCE_ERROR_PROTOTYPE: "ReferenceError", 1, construct;
    SYNTAX_ERROR, SYNTAX_ERROR_PROTOTYPE: "SyntaxError", 1, construct;
    TYPE_ERROR, TYPE_ERROR_PROTOTYPE: "TypeError", 1, construct;
    URI_ERROR, URI_ERROR_PROTOTYPE: "URIError", 1, construct;
    AGGREGATE_ERROR, AGGREGATE_ERROR_PROTOTYPE: "AggregateError", 2, construct_aggregate;
    SUPPRESSED_ERROR, SUPPRESSED_ERROR_PROTOTYPE: "SuppressedError", 3, construct_suppressed;
}

/// <https://tc39.es/ecma262/#sec-error-message>
fn construct(cx: &mut Context, args: Args, fallback: &'static Intrinsic) -> Result<Local> {
    let error = create(cx, args, fallback, args.get(cx, 0))?;
    install_cause(cx, error, args.get(cx, 1))?;
    Ok(error.into())
}

/// <https://tc39.es/ecma262/#sec-aggregate-error>
fn construct_aggregate(
    cx: &mut Context,
    args: Args,
    fallback: &'static Intrinsic,
) -> Result<Local> {
    let error = create(cx, args, fallback, args.get(cx, 1))?;
    install_cause(cx, error, args.get(cx, 2))?;
    let errors = IteratorRecord::open(cx, args.get(cx, 0))?.to_list(cx)?;
    error.put(cx, name!("errors"), errors, Attributes::HIDDEN);
    Ok(error.into())
}

/// <https://tc39.es/proposal-explicit-resource-management/#sec-suppressederror>
fn construct_suppressed(
    cx: &mut Context,
    args: Args,
    fallback: &'static Intrinsic,
) -> Result<Local> {
    let error = create(cx, args, fallback, args.get(cx, 2))?;
    error.put(cx, name!("error"), args.get(cx, 0), Attributes::HIDDEN);
    error.put(cx, name!("suppressed"), args.get(cx, 1), Attributes::HIDDEN);
    Ok(error.into())
}

/// Makes the error. Its stack starts where `new` was written, not in a subclass's constructor.
fn create(
    cx: &mut Context,
    args: Args,
    fallback: &'static Intrinsic,
    message: Local,
) -> Result<Object> {
    let prototype = match args.new_target() {
        Some(new_target) => new_target.prototype_for_instance(cx, fallback)?,
        None => cx.intrinsic(fallback),
    };
    let message = if message.is_undefined() { message } else { message.to_string(cx)?.into() };
    let maker = args.new_target().unwrap_or_else(|| args.callee(cx));
    Ok(cx.new_error_object_hiding(prototype, message, Some(maker)))
}

/// <https://tc39.es/ecma262/#sec-installerrorcause>
fn install_cause(cx: &mut Context, error: Object, options: Local) -> Result<()> {
    if let Some(options) = options.as_object()
        && options.has_property(cx, name!("cause"))?
    {
        let cause = options.get(cx, name!("cause"))?;
        error.put(cx, name!("cause"), cause, Attributes::HIDDEN);
    }
    Ok(())
}

/// <https://v8.dev/docs/stack-trace-api#stack-trace-collection-for-custom-exceptions>
fn capture_stack_trace(cx: &mut Context, args: Args) -> Result<Local> {
    let target = args.get(cx, 0);
    let Some(target) = target.as_object() else {
        return Err(cx.type_error(format!("Invalid argument {}", cx.describe(target))));
    };
    target.capture_stack(cx, args.get(cx, 1).as_object().or(Some(args.callee(cx))))?;
    Ok(Local::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-error.iserror>
fn is_error(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(args.get(cx, 0).as_stateful::<ErrorData>(cx).is_some().into())
}

fn to_string(cx: &mut Context, args: Args) -> Result<Local> {
    let error = args.this(cx).as_object().ok_or_else(|| args.incompatible_receiver(cx, "Error"))?;
    Ok(error.error_summary(cx)?.into())
}
