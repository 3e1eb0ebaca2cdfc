//! The opt-in pieces of a Node-like host, and running a whole program as the `joke` command does.

use super::exception::guard_plain;
use super::reader::Reader;
use super::{Builder, Context, Engine, Error, FromJs, Result, Value};
use crate::host::{self, Entry, EntryKind, Input, LogLevel, Options, Stream};
use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

/// Whether a context has any piece of the host, and so the host's event loop.
#[derive(Default)]
struct IsInstalled(Cell<bool>);

/// A builder's choices that are not pieces.
#[derive(Clone, Default)]
pub(super) struct Extras {
    sink: Option<Sink>,
    module_folder: Option<PathBuf>,
}

type Sink = Rc<dyn Fn(LogLevel, &str)>;

/// Says whether scripts can load any files.
pub(super) fn install(engine: &mut Engine, options: &Options, extras: &Extras) -> bool {
    let has_files = options.files || extras.module_folder.is_some();
    if options.console || options.timers || options.web || has_files || options.process {
        host::install(engine, options);
        engine.extension::<IsInstalled>().0.set(true);
    }
    if let Some(folder) = &extras.module_folder {
        host::confine(engine, folder);
    }
    if let Some(sink) = extras.sink.clone() {
        let guarded =
            move |engine: &Engine, level, text: &str| guard_plain(engine, || sink(level, text));
        host::set_log_sink(engine, Rc::new(guarded));
    }
    has_files
}

pub(super) fn is_installed(engine: &Engine) -> bool {
    engine.extension::<IsInstalled>().0.get()
}

/// These need the `host` feature. With any of them on, a rejection that nothing handles is an error
/// of the event loop, as in Node, unless [`track_rejections`](Self::track_rejections) keeps it.
impl Builder {
    /// `console` and `print`, which write to the process's standard output and standard error.
    pub fn console(mut self, is_on: bool) -> Self {
        self.host.console = is_on;
        self
    }

    /// `console` and `print`, which give each message to `sink`: formatted, without colours or a final
    /// newline.
    pub fn console_sink(mut self, sink: impl Fn(LogLevel, &str) + 'static) -> Self {
        self.extras.sink = Some(Rc::new(sink));
        self.console(true)
    }

    /// `import` and `require` as in Node, for the files under one folder and no others: npm packages,
    /// CommonJS, JSON and TypeScript. Code that is no file imports as if it lay in the folder.
    ///
    /// Neither `..` nor a symbolic link leads out of it. Scripts can learn its path.
    pub fn module_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.extras.module_folder = Some(folder.into());
        self
    }

    /// `setTimeout` and its relatives, `queueMicrotask` and `performance`.
    pub fn timers(mut self, is_on: bool) -> Self {
        self.host.timers = is_on;
        self
    }

    /// `URL`, `TextEncoder` and the web's other globals, and the `node:` modules that reach nothing
    /// outside the context.
    pub fn web(mut self, is_on: bool) -> Self {
        self.host.web = is_on;
        self
    }

    /// Every file that the process can reach: `node:fs`, and `import` and `require` as in Node.
    pub fn files(mut self, is_on: bool) -> Self {
        self.host.files = is_on;
        self
    }

    /// `process`, with the environment and standard input, and `node:os`.
    pub fn process(mut self, is_on: bool) -> Self {
        self.host.process = is_on;
        self
    }

    /// Says that the script is what this process is for, as it is for the `joke` command. The host then
    /// reads `NODE_OPTIONS`, and handles signals so that no output is lost to them. Such a program
    /// calls [`Context::end_process`] before it exits.
    pub fn owns_process(mut self, is_on: bool) -> Self {
        self.host.owns_process = is_on;
        self
    }

    /// `process.execArgv`. The host acts on Node's flags for preloading and for warnings.
    pub fn flags(mut self, flags: impl IntoIterator<Item: Into<String>>) -> Self {
        self.host.flags = flags.into_iter().map(Into::into).collect();
        self
    }

    /// All of `process.argv`: the executable, the script, and then the script's arguments.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item: Into<String>>) -> Self {
        self.host.arguments = arguments.into_iter().map(Into::into).collect();
        self
    }
}

/// The entry of a program, for [`Context::run_program`]. Its extension, its package and its syntax
/// say whether it is a script, CommonJS or a module, and whether it is TypeScript.
#[must_use]
pub struct Program(Entry);

impl Program {
    /// The program in a file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self(Entry::new(Input::File(path.into())))
    }

    /// The program in `source`. Errors call it by `name`, and its imports start from the current
    /// folder.
    pub fn text(name: &str, source: impl Into<String>) -> Self {
        Self(Entry::new(Input::Text { name: name.into(), text: source.into() }))
    }

    /// The program on standard input.
    pub fn stdin() -> Self {
        Self(Entry::new(Input::Stdin { name: "[stdin]" }))
    }

    /// The program on standard input, which is TypeScript.
    pub fn typed_stdin() -> Self {
        Self(Entry::new(Input::Stdin { name: "[stdin].ts" }))
    }

    /// Runs a file that would be CommonJS as a classic script, if it is valid as one and not named
    /// `.cjs` or `.cts`. Its top-level declarations are then globals.
    pub fn prefer_script(self) -> Self {
        Self(Entry { kind: EntryKind::PreferablyScript, ..self.0 })
    }

    /// Runs it as a classic script, whatever it looks like.
    pub fn force_script(self) -> Self {
        Self(Entry { kind: EntryKind::Script, ..self.0 })
    }

    /// Runs it as a module, whatever it looks like.
    pub fn force_module(self) -> Self {
        Self(Entry { kind: EntryKind::Module, ..self.0 })
    }

    /// Compiles it, but runs nothing.
    pub fn check_only(self) -> Self {
        Self(Entry { check_only: true, ..self.0 })
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Program").finish_non_exhaustive()
    }
}

/// These need the `host` feature.
impl Context {
    /// Runs a program to its end or its first top-level `await`, and converts a script's last value.
    /// [`run_event_loop`](Self::run_event_loop) runs the rest.
    pub fn run_program<T: FromJs>(&mut self, program: Program) -> Result<T> {
        self.require_outermost()?;
        self.enter(|engine| {
            let value = host::run_main(engine, program.0)?;
            Reader::new(engine).read(value)
        })
    }

    /// Runs jobs, timers and futures until none is left, and gives the status that a process should
    /// exit with. `process.exit` comes out as [`ErrorKind::Exit`](crate::ErrorKind::Exit).
    pub fn run_event_loop(&mut self) -> Result<i32> {
        self.require_outermost()?;
        self.enter(|engine| Ok(host::run_event_loop(engine)?))
    }

    /// `process.exitCode`, which after an uncaught exception is the status to exit with.
    pub fn exit_code(&self) -> Option<i32> {
        self.peek(host::exit_status)
    }

    /// Flushes the output and puts the terminal back as it was. Gives the status to exit with, which is
    /// not zero if some output could not be written.
    pub fn end_process(&mut self, status: i32) -> i32 {
        self.peek(|engine| host::end_process(engine, status))
    }

    /// The text of a source file: UTF-8, or UTF-16 with a byte order mark. `name` is for the error.
    pub fn decode_source(&mut self, name: &str, bytes: &[u8]) -> Result<String> {
        self.enter(|engine| Ok(host::decode(engine, name, bytes)?))
    }

    /// A value as Node's `util.inspect` shows it, without colours.
    pub fn inspect(&mut self, value: &Value) -> Result<String> {
        self.enter(|engine| Ok(host::inspect(engine, value.local(engine)?, false)?))
    }

    /// Writes a line with the [inspected](Self::inspect) value to standard output, in colour on a
    /// terminal.
    pub fn print(&mut self, value: &Value) -> Result<()> {
        self.enter(|engine| {
            let text = host::inspect(engine, value.local(engine)?, Stream::Output.has_colours())?;
            Ok(host::write(engine, Stream::Output, (text + "\n").as_bytes())?)
        })
    }

    /// An error as an uncaught one is shown, without colours: the source line, the stack and any
    /// cause.
    pub fn report(&mut self, error: &Error) -> String {
        self.report_in(error, false)
    }

    /// Writes the [report](Self::report) of an error to standard error, in colour on a terminal.
    pub fn print_error(&mut self, error: &Error) {
        let text = self.report_in(error, Stream::Error.has_colours()) + "\n";
        // There is nowhere to report a failure to write to standard error.
        let _ = self.enter(|engine| Ok(host::write(engine, Stream::Error, text.as_bytes())?));
    }

    fn report_in(&mut self, error: &Error, colours: bool) -> String {
        let report = self.enter(|engine| {
            Ok(error.original(engine).map(|exception| host::report(engine, exception, colours)))
        });
        report.ok().flatten().unwrap_or_else(|| format!("{error:#}"))
    }
}
