//! The objects that describe frames to `Error.prepareStackTrace`: <https://v8.dev/docs/stack-trace-api>

use super::{Args, Context, Intrinsic, Local, NativeFn, Object, Result, StackFrame, State, method};
use crate::bytecode::{FunctionKind, LineColumn};

impl State for StackFrame {
    const NAME: &'static str = "CallSite";
}

// A frame keeps neither its receiver nor its closure, as in V8's strict code.
const UNDEFINED: NativeFn = |_, _| Ok(Local::UNDEFINED);
const NULL: NativeFn = |_, _| Ok(Local::NULL);
const FALSE: NativeFn = |_, _| Ok(Local::FALSE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    method("getColumnNumber", 0, |cx, args| Ok(position(cx, args)?.column.into())),
    method("getEvalOrigin", 0, UNDEFINED),
    method("getFileName", 0, get_file_name),
    method("getFunction", 0, UNDEFINED),
    method("getFunctionName", 0, get_function_name),
    method("getLineNumber", 0, |cx, args| Ok(position(cx, args)?.line.into())),
    method("getMethodName", 0, NULL),
    method("getPromiseIndex", 0, NULL),
    method("getScriptNameOrSourceURL", 0, get_file_name),
    method("getThis", 0, UNDEFINED),
    method("getTypeName", 0, NULL),
    method("isAsync", 0, |cx, args| Ok(frame(cx, args)?.is_async.into())),
    method("isConstructor", 0, |cx, args| Ok(frame(cx, args)?.is_construction.into())),
    method("isEval", 0, |cx, args| Ok((kind(cx, args)? == FunctionKind::Eval).into())),
    method("isNative", 0, FALSE),
    method("isPromiseAll", 0, FALSE),
    method("isToplevel", 0, is_toplevel),
    method("toString", 0, |cx, args| Ok(cx.new_string(frame(cx, args)?.to_string())?.into())),
]);

fn frame(cx: &Context, args: Args) -> Result<&StackFrame> {
    Ok(args.this_stateful::<StackFrame>(cx)?.state(cx))
}

fn kind(cx: &Context, args: Args) -> Result<FunctionKind> {
    Ok(frame(cx, args)?.function.kind)
}

fn position(cx: &Context, args: Args) -> Result<LineColumn> {
    let frame = frame(cx, args)?;
    Ok(frame.function.source.line_column(frame.location().point))
}

fn get_file_name(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(cx.new_string(frame(cx, args)?.function.source.name.as_str())?.into())
}

fn get_function_name(cx: &mut Context, args: Args) -> Result<Local> {
    let name = frame(cx, args)?.function.name.as_text();
    Ok(if name.is_empty() { Local::NULL } else { cx.new_string(name)?.into() })
}

fn is_toplevel(cx: &mut Context, args: Args) -> Result<Local> {
    let frame = frame(cx, args)?;
    Ok((!frame.is_construction && frame.function.kind != FunctionKind::Method).into())
}

impl Context {
    pub(super) fn new_call_site(&self, frame: &StackFrame) -> Object {
        self.new_stateful(self.intrinsic(&PROTOTYPE), frame.clone(), [])
    }
}
