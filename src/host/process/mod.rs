//! The `process` object, which is made when a script first names it.

pub mod environment;
mod exit;
pub mod stdin;
mod stdout;

pub use exit::{die_of, exit_status, finish, handle_uncaught, set_exit_status};

use super::errors::{self, put_text};
use super::{Installed, Stream, emitter, event_loop, output, performance};
use crate::heap::Persistent;
use crate::runtime::*;
use std::cell::OnceCell;

/// The release of Node whose behaviour this host follows. Packages test for it.
const NODE_VERSION: &str = "26.0.0";

static PROTOTYPE: Intrinsic = Intrinsic::object(&[to_string_tag("process")]);

static PROCESS: Intrinsic = Intrinsic::object(&[
    string("title", "joke").enumerable(),
    accessor("exitCode", exit::get_exit_code, exit::set_exit_code).enumerable(),
    method("exit", 1, exit::exit).enumerable(),
    method("cwd", 0, cwd).enumerable(),
    method("chdir", 1, chdir).enumerable(),
    method("nextTick", 1, next_tick).enumerable(),
    intrinsic("hrtime", &HRTIME).enumerable(),
    method("uptime", 0, |cx, _| Ok(performance::uptime(cx).as_secs_f64().into())).enumerable(),
    method("memoryUsage", 0, memory_usage).enumerable(),
    method("emitWarning", 1, emit_warning).enumerable(),
    method("getBuiltinModule", 1, get_builtin_module).enumerable(),
    intrinsic("stdout", &stdout::STDOUT).enumerable(),
    intrinsic("stderr", &stdout::STDERR).enumerable(),
    intrinsic("stdin", &stdin::STDIN).enumerable(),
])
.inheriting(&PROTOTYPE);

static HRTIME: Intrinsic = Intrinsic::constructor(
    "hrtime",
    1,
    hrtime,
    None,
    &[method("bigint", 0, |cx, _| Ok(cx.new_bigint(performance::uptime(cx).as_nanos()).into()))
        .enumerable()],
);

/// Set once `process` has the properties that its table cannot give it.
#[derive(Default)]
struct Made(OnceCell<Persistent>);

fn existing(cx: &Context) -> Option<Object> {
    cx.persisted(cx.extension::<Made>().0.get()?).as_object()
}

pub fn object(cx: &mut Context) -> Result<Object> {
    if let Some(process) = existing(cx) {
        return Ok(process);
    }
    let process = cx.intrinsic(&PROCESS);
    let emitter = emitter::prototype(cx)?;
    for table in [&PROTOTYPE, &stdout::PROTOTYPE, &stdin::STDIN] {
        cx.intrinsic(table).try_set_prototype(cx, Some(emitter))?;
    }
    describe_program(cx, process)?;
    describe_invocation(cx, process)?;
    cx.extension::<Made>().0.get_or_init(|| cx.persist(process));
    Ok(process)
}

/// Emits an event on `process`, and says whether anything listens for it.
pub fn emit(cx: &mut Context, event: &str, arguments: &[Local]) -> Result<bool> {
    existing(cx).map_or(Ok(false), |process| emitter::emit(cx, process, event, arguments))
}

pub fn get_global(cx: &mut Context, _: Args) -> Result<Local> {
    object(cx).map(Local::from)
}

pub fn set_global(cx: &mut Context, args: Args) -> Result<Local> {
    let descriptor = Descriptor::data(args.get(cx, 0), Attributes::HIDDEN);
    cx.global().define(cx, name!("process"), descriptor).map(|()| Local::UNDEFINED)
}

/// Node's name for the operating system.
pub fn platform() -> &'static str {
    match std::env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    }
}

/// Node's name for the processor.
pub fn architecture() -> &'static str {
    match std::env::consts::ARCH {
        "x86_64" => "x64",
        "x86" => "ia32",
        "aarch64" => "arm64",
        other => other,
    }
}

fn describe_program(cx: &Context, process: Object) -> Result<()> {
    let (versions, release) = (cx.new_object(), cx.new_object());
    put_text(cx, versions, "node", NODE_VERSION)?;
    put_text(cx, versions, "joke", env!("CARGO_PKG_VERSION"))?;
    put_text(cx, release, "name", "joke")?;
    put_text(cx, process, "version", &format!("v{NODE_VERSION}"))?;
    process.put(cx, name!("versions"), versions, Attributes::PLAIN);
    process.put(cx, name!("release"), release, Attributes::PLAIN);
    put_text(cx, process, "arch", architecture())?;
    put_text(cx, process, "platform", platform())
}

fn describe_invocation(cx: &Context, process: Object) -> Result<()> {
    let arguments = cx.extension::<Installed>().0.borrow().arguments.clone();
    let argv = List::new(cx);
    for argument in &arguments {
        argv.push(cx, cx.new_string(argument.as_str())?)?;
    }
    process.put(cx, name!("env"), environment::create(cx)?, Attributes::PLAIN);
    process.put(cx, name!("argv"), argv, Attributes::PLAIN);
    process.put(cx, name!("execArgv"), cx.new_array(&[]), Attributes::PLAIN);
    process.put(cx, name!("pid"), std::process::id(), Attributes::PLAIN);
    put_text(cx, process, "argv0", arguments.first().map_or("joke", String::as_str))?;
    put_text(
        cx,
        process,
        "execPath",
        &std::env::current_exe().unwrap_or_default().to_string_lossy(),
    )
}

fn cwd(cx: &mut Context, _: Args) -> Result<Local> {
    match std::env::current_dir() {
        Ok(directory) => Ok(cx.new_string(&*directory.to_string_lossy())?.into()),
        Err(error) => Err(cx.error(ErrorKind::Error, format!("No current directory: {error}"))),
    }
}

fn chdir(cx: &mut Context, args: Args) -> Result<Local> {
    let directory = errors::require_string(cx, "directory", args.get(cx, 0))?;
    std::env::set_current_dir(&directory).map(|()| Local::UNDEFINED).map_err(|error| {
        cx.error(ErrorKind::Error, format!("Cannot change directory to '{directory}': {error}"))
    })
}

fn next_tick(cx: &mut Context, args: Args) -> Result<Local> {
    let callback = errors::require_function(cx, "callback", args.get(cx, 0))?;
    event_loop::next_tick(cx, callback, &args.rest(cx, 1)).map(|()| Local::UNDEFINED)
}

fn hrtime(cx: &mut Context, args: Args) -> Result<Local> {
    let now = performance::uptime(cx);
    let (mut seconds, mut nanoseconds) = (now.as_secs() as f64, f64::from(now.subsec_nanos()));
    if let Some(start) = args.get(cx, 0).defined() {
        if !start.is_object() {
            return Err(errors::invalid_type(cx, "time", "an instance of Array", start));
        }
        seconds -= start.get(cx, 0u32)?.to_number(cx)?;
        nanoseconds -= start.get(cx, 1u32)?.to_number(cx)?;
    }
    if nanoseconds < 0.0 {
        (seconds, nanoseconds) = (seconds - 1.0, nanoseconds + 1e9);
    }
    Ok(cx.new_array(&[seconds.into(), nanoseconds.into()]).into())
}

/// The heap counts buffers with everything else, so one figure answers for all the totals.
fn memory_usage(cx: &mut Context, _: Args) -> Result<Local> {
    let (usage, used) = (cx.new_object(), cx.heap().memory.in_use());
    let sizes = [used, used, used, 0, 0];
    for (key, size) in
        ["rss", "heapTotal", "heapUsed", "external", "arrayBuffers"].iter().zip(sizes)
    {
        usage.put(cx, *key, size, Attributes::PLAIN);
    }
    Ok(usage.into())
}

fn emit_warning(cx: &mut Context, args: Args) -> Result<Local> {
    let (warning, options) = (args.get(cx, 0), args.get(cx, 1));
    let warning = match warning.as_object() {
        Some(error) => error,
        None => {
            let message = errors::require_string(cx, "warning", warning)?;
            let kind = if options.is_object() { options.get(cx, name!("type"))? } else { options };
            let kind = kind.as_string().unwrap_or(cx.static_string(name!("Warning")));
            let error = cx.new_error(ErrorKind::Error, message);
            error.put(cx, name!("name"), kind, Attributes::PLAIN);
            error
        }
    };
    let deliver = cx.new_function(name!(""), 1, deliver_warning, &[]);
    event_loop::next_tick(cx, deliver, &[warning.into()]).map(|()| Local::UNDEFINED)
}

fn deliver_warning(cx: &mut Context, args: Args) -> Result<Local> {
    let warning = args.get(cx, 0);
    let summary = warning.to_string(cx)?.to_utf8(cx);
    output::write_line(cx, Stream::Error, &format!("(joke:{}) {summary}", std::process::id()))?;
    emit(cx, "warning", &[warning]).map(Local::from)
}

fn get_builtin_module(cx: &mut Context, args: Args) -> Result<Local> {
    let name = errors::require_string(cx, "id", args.get(cx, 0))?;
    match super::node::is_available(cx, &name) {
        true => super::node::exports(cx, &name).map(Local::from),
        false => Ok(Local::UNDEFINED),
    }
}
