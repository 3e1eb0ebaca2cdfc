//! The `joke` command. It uses only the library's public API.

mod allocator;
mod debug;
mod debugger;
mod footprint;
mod node_flags;
mod options;
mod repl;
mod test_flags;
mod watchdog;

use joke::{Context, Error, ErrorKind, Function, Object, Program, Value};
use options::Options;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

const FAILURE_STATUS: i32 = 1;

fn main() {
    let options = Options::from_command_line();
    footprint::set_limit(options.memory_limit());
    joke::tools::allow_compiler_threads();
    if let Some(folder) = options.cache_folder() {
        joke::tools::use_code_cache(folder);
    }
    let mut cx = new_context(&options);
    let status = run_with_tools(&mut cx, &options).unwrap_or_else(|error| {
        let _ = writeln!(std::io::stderr(), "joke: {}", error.message());
        FAILURE_STATUS
    });
    joke::tools::save_code_cache();
    // The system takes the heap back far sooner than dropping the context would.
    allocator::exit(cx.end_process(status));
}

/// Gives the status to exit with, or else why the program could not be started.
fn run_with_tools(cx: &mut Context, options: &Options) -> joke::Result<i32> {
    let (program, title) = (options.program(), options.title());
    if program.is_none() && options.debugger.in_terminal {
        return Err(Error::new("--break needs a program to run"));
    }
    options.debug.start(cx, program.is_none() || options.interactive)?;
    let debugger = options.debugger.start(cx, &title)?;
    let outcome = run(cx, program, options);
    // The program may have left no time for showing how it ended.
    cx.set_time_limit(options.timeout)?;
    let status = match &outcome {
        Ok(status) => *status,
        Err(error) if is_about_the_entry(error, options) => return outcome,
        Err(error) => status_after(cx, error, debugger.as_ref()),
    };
    let failure = outcome.err().filter(|_| status != 0);
    let is_saved = options.debug.finish(cx, &title, failure.as_ref());
    debugger.into_iter().for_each(|debugger| debugger.finish(cx));
    Ok(if !is_saved && status == 0 { FAILURE_STATUS } else { status })
}

fn is_about_the_entry(error: &Error, options: &Options) -> bool {
    let is_unreadable = |path: &Path| !path.is_file() || File::open(path).is_err();
    error.name() == "Error"
        && error.position().is_none()
        && options.file().is_some_and(is_unreadable)
}

/// Reports the error, unless it is an exit.
fn status_after(cx: &mut Context, error: &Error, debugger: Option<&debugger::Running>) -> i32 {
    if let ErrorKind::Exit(status) = error.kind() {
        return status;
    }
    debugger.inspect(|debugger| debugger.examine(cx, error));
    cx.print_error(error);
    let is_thrown = matches!(error.kind(), ErrorKind::Exception | ErrorKind::Syntax);
    cx.exit_code().filter(|_| is_thrown).unwrap_or(FAILURE_STATUS)
}

fn new_context(options: &Options) -> Context {
    let mut builder = Context::builder()
        .memory_limit(options.memory_limit())
        .after_heap_shrinks(allocator::release_free_memory)
        .console(true)
        .timers(true)
        .web(true)
        .files(!options.sandbox)
        .process(!options.sandbox)
        .owns_process(true)
        .flags(options.flags())
        .arguments(options.script_arguments());
    if let Some(is_on) = options.jit() {
        builder = builder.jit(is_on);
    }
    if let Some(limit) = options.timeout {
        builder = builder.time_limit(limit);
    }
    if let Some(bytes) = main_stack_size() {
        builder = builder.thread_stack_size(bytes);
    }
    builder.build()
}

/// What the main thread's stack is sure to have left. Linux lets the arguments and the environment
/// take a quarter of it. Other systems tell the engine cheaply enough themselves.
fn main_stack_size() -> Option<usize> {
    #[cfg(target_os = "linux")]
    if let Ok(size @ 0x10_0000..=0x1000_0000) = rlimit::Resource::STACK.get_soft() {
        const IN_USE: u64 = 64 << 10;
        return usize::try_from(size / 4 * 3 - IN_USE).ok();
    }
    None
}

fn run(cx: &mut Context, program: Option<Program>, options: &Options) -> joke::Result<i32> {
    let Some(program) = program else { return repl::run(cx) };
    if options.interactive {
        cx.tools().allow_tracing();
        cx.run_program::<()>(program)?;
        return repl::run(cx);
    }
    run_to_end(cx, program, options)
}

fn run_to_end(cx: &mut Context, program: Program, options: &Options) -> joke::Result<i32> {
    // Taken first, since the program may replace it.
    let log = match options.print {
        Some(_) => Some(cx.global::<Object>("console")?.get::<Function>(cx, "log")?),
        None => None,
    };
    let start = Instant::now();
    options.timeout.into_iter().for_each(watchdog::start);
    // Each call has the whole time limit, but the program as a whole must keep to it.
    let time_left = || options.timeout.map(|limit| limit.saturating_sub(start.elapsed()));
    let value: Value = cx.run_program(program)?;
    cx.set_time_limit(time_left())?;
    let status = cx.run_event_loop()?;
    if let Some(log) = log {
        cx.set_time_limit(time_left())?;
        log.call::<()>(cx, (value,))?;
    }
    Ok(status)
}
