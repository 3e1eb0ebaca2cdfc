//! `joke:realms`: compiling scripts and running them in other realms, for `node:vm`.

use super::web::interface::to_text;
use super::{cache, errors, report};
use crate::base::time::{Duration, Instant};
use crate::bytecode::{Function, Source};
use crate::compiler::{self, saved::Unit};
use crate::runtime::*;
use std::path::Path;
use std::sync::Arc;

pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("createRealm", 0, |cx, _| {
        let token = cx.new_realm();
        let global = cx.in_realm_of(token, |cx| cx.global());
        Ok(cx.new_array(&[token.into(), global.into()]).into())
    }),
    method("replaceGlobal", 2, |cx, args| {
        let (token, global) = (args.callable(cx, 0)?, args.get(cx, 1).to_object(cx)?);
        cx.in_realm_of(token, |cx| cx.heap().realm().replace_global(cx.heap(), global.inside(cx)));
        Ok(Local::UNDEFINED)
    }),
    method("compile", 5, compile),
    method("run", 4, run),
    method("sourceMapUrl", 1, |cx, args| {
        let url = script(cx, args)?.source.annotation("sourceMappingURL").map(String::from);
        url.map_or(Ok(Local::UNDEFINED), |url| cx.new_string(url).map(Local::from))
    }),
]);

/// About what compiled code takes for each byte of its source.
const BYTES_PER_BYTE: usize = 4;

struct Script(Arc<Function>);

impl State for Script {
    const NAME: &'static str = "Script";

    fn owned_bytes(&self) -> usize {
        self.0.source.text.len() * BYTES_PER_BYTE
    }
}

fn script(cx: &Context, args: Args) -> Result<Arc<Function>> {
    let script = args.get(cx, 0).as_stateful::<Script>(cx);
    Ok(script.ok_or_else(|| cx.type_error("Illegal invocation"))?.state::<Script>(cx).0.clone())
}

/// `(text, name, lineOffset, columnOffset, refusal, check)`: given a refusal, `import()` fails with that
/// code. Any `check` is called for a text that is new, and may throw.
fn compile(cx: &mut Context, args: Args) -> Result<Local> {
    let (text, name) = (args.get(cx, 0).to_string(cx)?, to_text(cx, args.get(cx, 1))?);
    cx.reserve(text.length(cx))?;
    let shift = [args.get(cx, 2).to_int32(cx)?, args.get(cx, 3).to_int32(cx)?];
    let new_source = |cx: &Context| {
        let mut source = Source::from_text(&name, text.text(cx));
        source.shift = shift;
        source.import_refusal = args.get(cx, 4).as_string().map(|code| code.to_utf8(cx));
        source
    };
    let source = new_source(cx);
    cx.reserve_for_compiling(&source.text)?;
    cx.ensure_can_compile_strings()?;
    // Test runners load their files this way. Other texts are seldom seen twice.
    let file = Some(Path::new(&source.name)).filter(|file| file.is_absolute());
    let place = file.and_then(|file| cache::place_of(file, &source.text, b"vm"));
    let found = place.map(|place| place.find(source.text.clone(), |_, _| new_source(cx)));
    let function = match found {
        Some(Ok(Unit::Function(function))) => function,
        _ => compile_afresh(cx, source.into(), args.get(cx, 5))?,
    };
    place.inspect(|place| place.record(Unit::Function(function.clone()), false));
    Ok(cx.new_stateful(None, Script(function), []).into())
}

fn compile_afresh(cx: &mut Context, source: Arc<Source>, check: Local) -> Result<Arc<Function>> {
    let function = compiler::compile_script(source.clone()).or_else(|error| {
        let thrown = cx.throw_syntax_error(&source, error);
        show_place(cx, thrown)
    })?;
    check.defined().map(|check| cx.call(check, Local::UNDEFINED, &[])).transpose()?;
    Ok(function)
}

/// `(script, realm, timeout, displayErrors)`
fn run(cx: &mut Context, args: Args) -> Result<Local> {
    let (script, realm) = (script(cx, args)?, args.get(cx, 1).as_object());
    let (outer, timeout) = (cx.deadline(), args.get(cx, 2).as_number());
    let own =
        timeout.and_then(|time| Instant::now().checked_add(Duration::from_millis(time as u64)));
    let own = own.filter(|&own| outer.is_none_or(|outer| own < outer));
    cx.set_deadline(own.or(outer));
    let result = cx.in_realm_of(realm.unwrap_or(cx.realm_token()), |cx| cx.run_script(script));
    cx.set_deadline(outer);
    match result {
        Err(thrown) if own.is_some() && cx.stopped() == Some(Stop::OutOfTime) => {
            cx.clear_stop();
            cx.take_exception(thrown);
            let message = format!("Script execution timed out after {}ms", timeout.unwrap_or(0.0));
            Err(errors::coded(cx, ErrorKind::Error, "ERR_SCRIPT_EXECUTION_TIMEOUT", message))
        }
        Err(thrown) if args.get(cx, 3).to_boolean(cx) => show_place(cx, thrown),
        result => result,
    }
}

/// Throws an error on, with the line that it came from at the head of its stack.
fn show_place<T>(cx: &mut Context, thrown: Throw) -> Result<T> {
    let exception = cx.catch(thrown)?;
    if let Some(error) = exception.as_stateful::<ErrorData>(cx)
        && let Some(place) = report::line_of(cx, exception)
        && let Some(stack) = error.get(cx, name!("stack"))?.as_string()
        && !stack.to_utf8(cx).starts_with(&place)
    {
        let stack = cx.concatenate(cx.new_string(place + "\n\n")?, stack)?;
        error.try_set(cx, name!("stack"), stack.into(), exception)?;
    }
    Err(cx.throw(exception))
}
