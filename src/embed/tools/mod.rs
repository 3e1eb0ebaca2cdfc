//! Seeing inside the machine: dumps, traces, layouts, recordings, profiles, statistics and a debugger.

mod debugger;
#[cfg(feature = "inspector")]
mod inspector;
mod pause;

use super::{Context, Program, Result, Value};
use crate::inspect::{dumps, explain, layout, lowered, profile, statistics, trace};

pub use crate::bytecode::dump::DumpFormat;
pub use crate::inspect::debugger::{Catching, Resume};
pub use crate::inspect::{
    dumps::Dumps, explain::Recording, profile::Profile, statistics::Statistics,
};
pub use crate::runtime::MemoryPressure;
pub use debugger::{Debugger, PauseHandle};
#[cfg(feature = "inspector")]
pub use inspector::Inspector;
pub use pause::{Frame, Pause, PauseReason, Variable};

/// The ways to see inside a context, from [`Context::tools`]. None of them costs anything
/// until it is used. The guide is `docs/inspecting.md`.
#[derive(Debug)]
pub struct Tools<'a>(&'a mut Context);

impl Context {
    /// Dumps, traces, profiles and the like. This needs the `host` feature.
    pub fn tools(&mut self) -> Tools<'_> {
        Tools(self)
    }
}

impl Tools<'_> {
    /// Prints each [program](Context::run_program), and each file that it loads, to standard output.
    pub fn set_dumps(&mut self, dumps: Dumps) {
        self.0.peek(|engine| dumps::set(engine, dumps));
    }

    /// The dumps of a program as text. It is compiled, but does not run.
    pub fn dump(&mut self, program: Program, dumps: Dumps) -> Result<String> {
        let text = self.0.peek(|engine| dumps::collect(engine, dumps));
        let checked = self.0.run_program::<()>(program.check_only());
        self.0.peek(dumps::resume);
        checked.map(|()| text.take())
    }

    /// The assembly of a function, or nothing for any other value.
    pub fn assembly(&mut self, value: &Value) -> Result<Option<String>> {
        self.0.enter(|engine| Ok(dumps::assembly_of(engine, value.local(engine)?)))
    }

    /// The operations that a function was lowered to, with what their caches hold now. Any other
    /// value gives nothing.
    pub fn lowered(&mut self, value: &Value) -> Result<Option<String>> {
        self.0.enter(|engine| Ok(lowered::of_value(engine, value.local(engine)?)))
    }

    /// Keeps the functions made from now on, even those that die, for
    /// [`lowered_functions`](Self::lowered_functions).
    pub fn keep_functions(&mut self) {
        self.0.peek(lowered::keep_functions);
    }

    /// [`lowered`](Self::lowered) for each kept function that has run: those with these names, or all
    /// if there are none.
    pub fn lowered_functions(&mut self, format: DumpFormat, names: &[String]) -> String {
        self.0.peek(|engine| lowered::of_kept_functions(engine, format, names))
    }

    /// An object's header, fields, shape chain, prototype chain and dispatch table.
    pub fn layout(&mut self, value: &Value) -> Result<String> {
        self.0
            .enter(|engine| Ok(layout::layout(engine.heap(), value.local(engine)?.inside(engine))))
    }

    /// Prints each instruction to standard output as it runs: of the functions with these names, or
    /// of all if there are none.
    ///
    /// A function that has run already is traced only if [`allow_tracing`](Self::allow_tracing)
    /// came before it was made.
    pub fn start_trace(&mut self, format: DumpFormat, functions: &[String]) {
        self.allow_tracing();
        self.0.peek(|engine| trace::start(engine, format, functions.to_vec()));
    }

    /// Ends a trace. Functions run at full speed again from their next call.
    pub fn stop_trace(&mut self) {
        self.0.peek(|engine| engine.set_observer(None));
    }

    /// Keeps a list of the functions made from now on, so that a later trace can cover them.
    pub fn allow_tracing(&mut self) {
        self.0.peek(|engine| engine.heap().linked_code.start_listing(0));
    }

    /// Records up to this many instructions, in place of any trace. It covers code that is compiled
    /// from now on.
    pub fn start_recording(&mut self, most_steps: usize) -> Result<()> {
        self.0.enter(|engine| Ok(explain::start(engine, most_steps)?))
    }

    /// Ends a recording, and gives a page that steps through it. `failure` is the
    /// [report](Context::report) of whatever ended the program badly.
    pub fn finish_recording(&mut self, title: &str, failure: Option<&str>) -> Option<Recording> {
        self.0.peek(|engine| explain::finish(engine, title, failure))
    }

    /// Tells standard error of each function that is compiled to machine code or discarded.
    pub fn report_native_code(&mut self, with_graphs: bool) {
        self.0.peek(|cx| crate::inspect::native::report(cx, with_graphs));
    }

    /// Starts sampling where the time goes.
    pub fn start_profile(&mut self) {
        self.0.peek(profile::start);
    }

    /// Stops sampling, and gives the profile if one was started.
    pub fn finish_profile(&mut self) -> Option<Profile> {
        self.0.peek(profile::finish)
    }

    /// What has happened since this was first called.
    pub fn statistics(&mut self) -> Statistics {
        self.0.peek(statistics::so_far)
    }
}

/// Has every context of this process keep the code of the files that it loads in `folder`, and find it
/// there in later runs. Whoever can write as this user is trusted. It does nothing but on Unix.
pub fn use_code_cache(folder: impl Into<std::path::PathBuf>) {
    crate::host::cache::open(folder.into());
}

/// Writes to the [code cache](use_code_cache), as the process is about to exit. Failures are silent.
pub fn save_code_cache() {
    crate::host::cache::save();
}

/// Lets the compiler start a thread to free the tree of a large source, while the script runs.
pub fn allow_compiler_threads() {
    crate::compiler::parse::allow_threads();
}
