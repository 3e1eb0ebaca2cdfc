//! What scripts expect of Node: the console, timers, `process`, modules and files.
//!
//! Each piece is opt-in, and is a static table until a script first touches it.

pub mod cache;
mod compression;
mod console;
mod embedded;
mod emitter;
mod engine;
mod entry;
mod errors;
mod event_loop;
mod globals;
mod hashing;
mod inspect;
mod loader;
mod log;
mod node;
mod output;
mod performance;
mod preload;
mod process;
mod reactor;
mod realms;
mod report;
mod serial;
#[cfg(any(unix, windows))]
mod system;
mod threads;
mod timers;
mod web;

pub use entry::{Entry, EntryKind, Input, define_repl_variables, run_main};
pub use event_loop::{discard_scheduled, run_due, run_event_loop};
pub use loader::source_map;
pub use loader::{Code, CompileHook, Compiled, confine, decode, forget_files, set_hook};
pub use loader::{absolute_path, file_url, real_path};
pub use log::{LogLevel, set_log_listener, set_log_sink};
pub use node::{builtin_name, expose_modules, is_available, load_exposed};
pub use output::{Stream, flush, keep_copy, take_copy, write};
pub use process::{end_process, exit_status, finish};
pub use reactor::wake_with;
pub use report::report;

use crate::runtime::{Context, Local, Result};
use std::cell::RefCell;

/// The pieces that a context gets. The default is none of them.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `console` and `print`.
    pub console: bool,
    /// `setTimeout` and its relatives, `queueMicrotask` and `performance`.
    pub timers: bool,
    /// The web's globals, `Buffer`, and the `node:` modules that reach nothing outside.
    pub web: bool,
    /// Importing and requiring files, and `node:fs`.
    pub files: bool,
    /// `process`, with the environment and standard input, and `node:os`.
    pub process: bool,
    /// Whether the script is what the process is for, so that the host may handle its signals.
    pub owns_process: bool,
    /// All of `process.argv`: the executable, the script, then the script's arguments.
    pub arguments: Vec<String>,
    /// `process.execArgv`. The host acts on Node's flags for preloading and for warnings.
    pub flags: Vec<String>,
}

impl Options {
    /// Every piece.
    pub fn all(arguments: Vec<String>) -> Self {
        Self { files: true, process: true, arguments, ..Self::sandbox() }
    }

    /// The pieces that give a script nothing of the machine but its clock and a place to print.
    pub fn sandbox() -> Self {
        Self { console: true, timers: true, web: true, ..Self::default() }
    }
}

/// Which option a global or a module needs.
#[derive(Clone, Copy)]
enum Piece {
    Console,
    Timers,
    Web,
    Files,
    Process,
}

impl Piece {
    fn is_installed(self, cx: &Context) -> bool {
        let installed = cx.extension::<Installed>();
        let options = installed.0.borrow();
        match self {
            Self::Console => options.console,
            Self::Timers => options.timers,
            Self::Web => options.web,
            Self::Files => options.files,
            Self::Process => options.process,
        }
    }
}

#[derive(Default)]
struct Installed(RefCell<Options>);

/// Adds the chosen globals to the current realm, and sets the module loader.
pub fn install(cx: &mut Context, options: &Options) {
    let mut options = options.clone();
    if cfg!(target_family = "wasm") {
        // There is no system to reach, so scripts are refused these as in a sandbox.
        (options.files, options.process) = (false, false);
    }
    cx.extension::<Installed>().0.replace(options.clone());
    performance::start_clock(cx);
    globals::install_on(cx, cx.global());
    loader::install(cx);
    let inherited =
        std::env::var("NODE_OPTIONS").ok().filter(|_| options.owns_process && options.process);
    let mut flags = options.flags.iter().chain(&inherited).flat_map(|flags| flags.split(' '));
    if flags.any(|flag| flag == "--enable-source-maps") {
        loader::source_map::Support::ALL.apply(cx);
    }
    cx.track_rejections();
    #[cfg(any(unix, windows))]
    if options.owns_process {
        system::signals::take_charge();
    }
}

/// A value as Node's `util.inspect` shows it.
pub fn inspect(cx: &mut Context, value: Local, colours: bool) -> Result<String> {
    let options = inspect::InspectOptions { colours, ..inspect::InspectOptions::current(cx)? };
    inspect::inspect(cx, value, &options)
}
