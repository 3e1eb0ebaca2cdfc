//! The `process` object, which is made when a script first names it. `js/process` has the rest of it.

pub mod environment;
mod exit;
pub mod streams;

pub use exit::{die_of, end_process, exit_status, finish, handle_uncaught, set_exit_status};
pub(super) use exit::{handle_rejection, offer_uncaught};

use super::errors::{self, put_text};
use super::web::interface::{enumerable, new_record, new_text, put_all};
use super::{Installed, embedded, emitter, event_loop, performance, threads};
use crate::base::time::{Duration, Instant};
use crate::heap::Persistent;
use crate::runtime::*;
use std::cell::OnceCell;
use std::sync::LazyLock;

/// The release of Node whose behaviour this host follows. Packages test for it.
const NODE_VERSION: &str = "26.0.0";
/// And that release's engine, by which they judge what the language has.
const V8_VERSION: &str = "14.6.0.0-joke";

static PROTOTYPE: Intrinsic = Intrinsic::object(&[to_string_tag("process")]);

static PROCESS: Intrinsic = Intrinsic::object(&enumerable([
    string("title", "joke").attributes(Attributes::PLAIN),
    accessor("exitCode", exit::get_exit_code, exit::set_exit_code),
    method("exit", 1, exit::exit),
    method("reallyExit", 1, exit::exit_at_once),
    method("cwd", 0, cwd),
    method("nextTick", 1, next_tick),
    intrinsic("hrtime", &HRTIME),
    method("uptime", 0, |cx, _| Ok(performance::uptime(cx).as_secs_f64().into())),
    intrinsic("memoryUsage", &MEMORY_USAGE),
    method("getBuiltinModule", 1, get_builtin_module),
]))
.inheriting(&PROTOTYPE);

static HRTIME: Intrinsic = Intrinsic::constructor(
    "hrtime",
    1,
    hrtime,
    None,
    &[method("bigint", 0, |cx, _| Ok(cx.new_bigint(steady_time().as_nanos()).into())).enumerable()],
);

static MEMORY_USAGE: Intrinsic = Intrinsic::constructor(
    "memoryUsage",
    0,
    memory_usage,
    None,
    &[method("rss", 0, |cx, _| Ok(resident_size(cx).into())).enumerable()],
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
    // The step that can run out of stack comes while there is still nothing half made.
    let set_up = embedded::export(cx, "process/index.js", "setUp")?;
    let process = cx.intrinsic(&PROCESS);
    describe_program(cx, process)?;
    describe_invocation(cx, process)?;
    cx.extension::<Made>().0.get_or_init(|| cx.persist(process));
    cx.call(set_up, Local::UNDEFINED, &[process.into(), threads::is_worker(cx).into()])?;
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
fn platform() -> &'static str {
    match std::env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    }
}

/// Node's name for the processor.
fn architecture() -> &'static str {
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
    put_text(cx, versions, "v8", V8_VERSION)?;
    put_text(cx, versions, "joke", env!("CARGO_PKG_VERSION"))?;
    put_text(cx, release, "name", "node")?;
    put_text(cx, process, "version", &format!("v{NODE_VERSION}"))?;
    put_all(cx, process, &[("versions", versions.into()), ("release", release.into())]);
    put_text(cx, process, "arch", architecture())?;
    put_text(cx, process, "platform", platform())
}

fn new_texts(cx: &Context, texts: &[String]) -> Result<Local> {
    let texts: Result<Vec<_>> = texts.iter().map(|text| new_text(cx, text)).collect();
    Ok(cx.new_array(&texts?).into())
}

fn describe_invocation(cx: &Context, process: Object) -> Result<()> {
    let installed = cx.extension::<Installed>();
    let options = installed.0.borrow();
    let spelled = std::env::args_os().next().filter(|_| options.owns_process);
    let spelled = spelled.map(|name| name.to_string_lossy().into_owned());
    let name = spelled.as_ref().or(options.arguments.first()).map_or("joke", String::as_str);
    let executable = std::env::current_exe().unwrap_or_default();
    let properties = [
        ("env", environment::create(cx)?.into()),
        ("argv", new_texts(cx, &options.arguments)?),
        ("execArgv", new_texts(cx, &options.flags)?),
        ("pid", std::process::id().into()),
        ("argv0", new_text(cx, name)?),
        ("execPath", new_text(cx, executable.to_string_lossy())?),
        ("_exiting", false.into()),
    ];
    put_all(cx, process, &properties);
    Ok(())
}

/// What `process.cwd` says, since tests replace that to move `path.resolve` too.
pub fn current_directory(cx: &mut Context) -> Result<String> {
    let Some(process) = existing(cx) else {
        return Ok(std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned());
    };
    let directory = process.local().invoke(cx, name!("cwd"), &[])?;
    errors::require_string(cx, "cwd", directory)
}

fn cwd(cx: &mut Context, _: Args) -> Result<Local> {
    match std::env::current_dir() {
        Ok(directory) => new_text(cx, directory.to_string_lossy()),
        Err(error) => {
            let message = format!("The process has no current directory: {error}");
            Err(errors::coded(cx, ErrorKind::Error, "ENOENT", message))
        }
    }
}

fn next_tick(cx: &mut Context, args: Args) -> Result<Local> {
    let callback = errors::require_function(cx, "callback", args.get(cx, 0))?;
    event_loop::next_tick(cx, callback, &args.rest(cx, 1)).map(|()| Local::UNDEFINED)
}

/// The same on every thread.
fn steady_time() -> Duration {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    // Scripts take zero for a time that has not been set.
    ORIGIN.elapsed() + Duration::from_secs(1)
}

fn hrtime(cx: &mut Context, args: Args) -> Result<Local> {
    let now = steady_time();
    let (mut seconds, mut nanoseconds) = (now.as_secs() as f64, f64::from(now.subsec_nanos()));
    if let Some(start) = args.get(cx, 0).defined() {
        match start.inside(cx).as_object().and_then(|list| list.array_length()) {
            Some(2) => {}
            Some(length) => return Err(errors::out_of_range(cx, "time", "2", length.into())),
            None => return Err(errors::invalid_type(cx, "time", "an instance of Array", start)),
        }
        seconds -= start.get(cx, 0u32)?.to_number(cx)?;
        nanoseconds -= start.get(cx, 1u32)?.to_number(cx)?;
    }
    if nanoseconds < 0.0 {
        (seconds, nanoseconds) = (seconds - 1.0, nanoseconds + 1e9);
    }
    Ok(cx.new_array(&[seconds.into(), nanoseconds.into()]).into())
}

/// Where the system does not tell, the size of the heap.
fn resident_size(cx: &Context) -> usize {
    #[cfg(any(unix, windows))]
    if let Some(bytes) = super::system::resident_size() {
        return bytes;
    }
    cx.heap().memory.in_use()
}

/// The heap counts buffers with everything else, so one figure answers for it.
fn memory_usage(cx: &mut Context, _: Args) -> Result<Local> {
    let used = cx.heap().memory.in_use().into();
    let sizes = [
        ("rss", resident_size(cx).into()),
        ("heapTotal", used),
        ("heapUsed", used),
        ("external", 0.into()),
        ("arrayBuffers", 0.into()),
    ];
    Ok(new_record(cx, &sizes).into())
}

fn get_builtin_module(cx: &mut Context, args: Args) -> Result<Local> {
    let name = errors::require_string(cx, "id", args.get(cx, 0))?;
    match super::node::is_available(cx, &name) {
        true => super::node::exports(cx, &name).map(Local::from),
        false => Ok(Local::UNDEFINED),
    }
}
