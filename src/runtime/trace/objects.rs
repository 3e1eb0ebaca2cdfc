//! The objects that describe a trace's lines to `Error.prepareStackTrace`.

use super::{CallSite, StackFrame};
use crate::bytecode::{FunctionFlags, LineColumn, Source};
use crate::runtime::{Args, Context, Intrinsic, Local, Object, Result, State, intrinsic, method};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

impl State for CallSite {
    const NAME: &'static str = "CallSite";
}

const FUNCTION: usize = 0;
const THIS: usize = 1;

static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "CallSite",
    0,
    |cx, _| Err(cx.type_error("Constructor CallSite is not callable from scripts")),
    Some(&PROTOTYPE),
    &[],
);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("getColumnNumber", 0, |cx, args| number(cx, args, |it| it.position().column)),
    method("getEnclosingColumnNumber", 0, |cx, args| number(cx, args, |it| start(it).column)),
    method("getEnclosingLineNumber", 0, |cx, args| number(cx, args, |it| start(it).line)),
    method("getEvalOrigin", 0, get_eval_origin),
    method("getFileName", 0, |cx, args| file(cx, args, own_name)),
    method("getFunction", 0, |cx, args| field(cx, args, FUNCTION)),
    method("getFunctionName", 0, |cx, args| text(cx, &site(cx, args)?.function_name)),
    method("getLineNumber", 0, |cx, args| number(cx, args, |it| it.position().line)),
    method("getMethodName", 0, |cx, args| text(cx, &site(cx, args)?.method_name)),
    method("getPosition", 0, get_position),
    method("getPromiseIndex", 0, |cx, args| {
        Ok(site(cx, args)?.promise_index.map_or(Local::NULL, Local::from))
    }),
    method("getScriptNameOrSourceURL", 0, |cx, args| {
        file(cx, args, |it| it.url().or(own_name(it)))
    }),
    method("getScriptHash", 0, get_script_hash),
    method("getThis", 0, |cx, args| field(cx, args, THIS)),
    method("getTypeName", 0, |cx, args| text(cx, &site(cx, args)?.type_name)),
    method("isAsync", 0, |cx, args| Ok(site(cx, args)?.is_async().into())),
    method("isConstructor", 0, |cx, args| Ok(site(cx, args)?.is_construction.into())),
    method("isEval", 0, |cx, args| {
        Ok(source(cx, args)?.is_some_and(|it| it.origin.is_some()).into())
    }),
    // V8 keeps this for code of its own that is written in JavaScript.
    method("isNative", 0, |cx, args| site(cx, args).map(|_| Local::FALSE)),
    method("isPromiseAll", 0, |cx, args| {
        let CallSite { promise_index, function_name, .. } = site(cx, args)?;
        Ok((promise_index.is_some() && function_name.as_deref() == Some("all")).into())
    }),
    method("isToplevel", 0, |cx, args| {
        let site = site(cx, args)?;
        Ok((site.type_name.is_none() && !site.is_construction).into())
    }),
    method("toString", 0, |cx, args| Ok(cx.new_string(site(cx, args)?.to_string())?.into())),
]);

fn site(cx: &Context, args: Args) -> Result<&CallSite> {
    Ok(args.this_stateful::<CallSite>(cx)?.state(cx))
}

fn source(cx: &Context, args: Args) -> Result<Option<&Source>> {
    Ok(site(cx, args)?.frame.as_ref().map(|frame| &*frame.function.source))
}

fn field(cx: &Context, args: Args, index: usize) -> Result<Local> {
    Ok(args.this_stateful::<CallSite>(cx)?.field(cx, index))
}

fn text(cx: &Context, text: &Option<String>) -> Result<Local> {
    text.as_deref().map_or(Ok(Local::NULL), |text| Ok(cx.new_string(text)?.into()))
}

fn number(cx: &Context, args: Args, read: fn(&StackFrame) -> u32) -> Result<Local> {
    Ok(site(cx, args)?.frame.as_ref().map_or(Local::NULL, |frame| read(frame).into()))
}

fn start(frame: &StackFrame) -> LineColumn {
    frame.function.source.line_column(frame.function.location.start)
}

fn own_name(source: &Source) -> Option<&str> {
    source.origin.is_none().then_some(&source.name)
}

/// `null` for a builtin, and `undefined` for code that has no such name.
fn file(cx: &Context, args: Args, name: fn(&Source) -> Option<&str>) -> Result<Local> {
    match source(cx, args)?.map(name) {
        None => Ok(Local::NULL),
        Some(None) => Ok(Local::UNDEFINED),
        Some(Some(name)) => Ok(cx.new_string(name)?.into()),
    }
}

fn get_eval_origin(cx: &mut Context, args: Args) -> Result<Local> {
    let Some(Source { origin: Some(origin), .. }) = source(cx, args)? else {
        return Ok(Local::UNDEFINED);
    };
    let url = source(cx, args)?.and_then(Source::url);
    Ok(cx.new_string(url.map_or_else(|| origin.to_string(), String::from))?.into())
}

fn get_position(cx: &mut Context, args: Args) -> Result<Local> {
    let site = site(cx, args)?;
    let within = |frame: &StackFrame| {
        let source = &frame.function.source;
        source.units_before(source.text.floor_char_boundary(frame.location().point as usize))
    };
    Ok(site.frame.as_ref().map(within).or(site.promise_index).unwrap_or(0).into())
}

/// It tells sources apart, but unlike V8's it is not SHA-256.
fn get_script_hash(cx: &mut Context, args: Args) -> Result<Local> {
    let Some(source) = source(cx, args)? else { return Ok(cx.new_string("")?.into()) };
    cx.work(source.text.len() / 16)?;
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&*source.text);
    Ok(cx.new_string(format!("{hash:016x}"))?.into())
}

impl Context {
    /// Neither strict code, nor a builtin, nor any caller of strict code shows its function or `this`.
    pub(in crate::runtime) fn new_call_sites(&self, lines: Vec<(CallSite, [Local; 2])>) -> Object {
        let (mut objects, mut is_private) = (Vec::new(), false);
        for (site, [callee, this]) in lines {
            let flags = site.frame.as_ref().map(|frame| frame.function.flags);
            is_private |= flags.is_none_or(|flags| flags.contains(FunctionFlags::STRICT));
            // A script, a module or `eval` code must not be called a second time.
            let is_function = site.frame.as_ref().is_some_and(|it| it.function.is_constructor());
            let this = if this.is_nullish() { self.global().into() } else { this };
            let fields = match is_private {
                true => [Local::UNDEFINED; 2],
                false => [if is_function { callee } else { Local::UNDEFINED }, this],
            };
            objects.push(self.new_stateful(self.intrinsic(&PROTOTYPE), site, fields).into());
        }
        self.new_array(&objects)
    }
}
