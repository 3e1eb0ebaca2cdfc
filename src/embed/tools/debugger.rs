//! The debugger, for a front end written in Rust.

use super::pause::position;
use super::{Catching, Pause, Resume, Tools};
use crate::bytecode::LineColumn;
use crate::embed::exception::guard;
use crate::embed::loan::lend;
use crate::embed::{Context, Engine, Error, Position, Result};
use crate::inspect::debugger::{self, Breakpoint, Frontend, Script, Signals};
use crate::{host, runtime};
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// Controls where a context's scripts pause.
///
/// ```
/// use joke::tools::Resume;
///
/// let mut cx = joke::Context::new();
/// cx.tools().start_debugger(|cx, _, pause| {
///     pause.frames[0].evaluate::<()>(cx, "total *= 2")?;
///     Ok(Resume::Continue)
/// });
/// assert_eq!(cx.eval::<u32>("{ let total = 21; debugger; total }")?, 42);
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone)]
pub struct Debugger(pub(super) Rc<debugger::Debugger>);

/// Pauses a debugged program from any thread.
#[derive(Clone, Debug)]
pub struct PauseHandle(Arc<Signals>);

impl PauseHandle {
    /// Asks for a pause at the next statement. False if one has been asked for and has not come yet.
    pub fn pause(&self) -> bool {
        !self.0.wants_pause.swap(true, Ordering::Relaxed)
    }
}

struct Callback<F>(F);

impl<F: Fn(&mut Context, &Debugger, Pause) -> Result<Resume>> Frontend for Callback<F> {
    fn pause(
        &self,
        engine: &mut Engine,
        debugger: &Rc<debugger::Debugger>,
        pause: debugger::Pause,
    ) -> runtime::Result<Resume> {
        let pause = Pause::new(engine, debugger, pause);
        guard(engine, |engine| {
            Ok(lend(engine, |cx| self.0(cx, &Debugger(debugger.clone()), pause))?)
        })
    }
}

impl Tools<'_> {
    /// Debugs the code that this thread compiles from now on, in place of any trace. It runs many times
    /// more slowly. `on_pause` is called at `debugger` statements, and wherever else the debugger says.
    pub fn start_debugger(
        &mut self,
        on_pause: impl Fn(&mut Context, &Debugger, Pause) -> Result<Resume> + 'static,
    ) -> Debugger {
        let frontend = Rc::new(Callback(on_pause));
        Debugger(self.0.peek(|engine| debugger::Debugger::start(engine, frontend, Arc::default())))
    }

    /// Ends debugging.
    pub fn stop_debugger(&mut self) {
        self.0.peek(debugger::Debugger::stop);
    }
}

impl Debugger {
    /// Pauses at the first statement from a line on, in each file whose path ends with `file`, whenever
    /// the condition is true there. Gives the breakpoint's number, and its places in what has loaded.
    /// Where stack traces follow source maps, `file` may be one that code was generated from.
    pub fn set_breakpoint(
        &self,
        file: &str,
        line: u32,
        condition: Option<&str>,
    ) -> (usize, Vec<Position>) {
        let path = |name: &str| host::absolute_path(name).unwrap_or_else(|| name.into());
        let wanted = path(file.strip_prefix("./").unwrap_or(file));
        let is_wanted = move |name: &str| path(name).ends_with(&wanted);
        let locate = move |script: &Script| {
            if !script.is_evaluated && is_wanted(&script.source.name) {
                return Some(LineColumn { line, column: 1 });
            }
            let (line, column) =
                script.map.as_ref()?.first_generated(&is_wanted, line.checked_sub(1)?)?;
            Some(LineColumn { line: line.saturating_add(1), column: column.saturating_add(1) })
        };
        let breakpoint =
            Breakpoint { locate: Box::new(locate), condition: condition.map(String::from) };
        let (id, places) = self.0.set_breakpoint(breakpoint);
        (id, places.iter().map(|place| position(&place.script.source, place.position)).collect())
    }

    /// Says whether there was such a breakpoint.
    pub fn remove_breakpoint(&self, number: usize) -> bool {
        self.0.remove_breakpoint(number)
    }

    /// Chooses which exceptions pause. At first none does.
    pub fn set_catching(&self, catching: Catching) {
        self.0.catching.set(catching);
    }

    /// A handle that other threads can pause the program with.
    pub fn pause_handle(&self) -> PauseHandle {
        PauseHandle(self.0.signals.clone())
    }

    /// Says that an error has ended the program. Under [`Catching::Uncaught`] this pauses in the frames
    /// that threw it, whose variables are as any `finally` blocks left them.
    pub fn examine(&self, cx: &mut Context, error: &Error) -> Result<()> {
        cx.enter(|engine| match error.original(engine) {
            Some(exception) => Ok(self.0.examine(engine, exception)?),
            None => Ok(()),
        })
    }
}

impl fmt::Debug for Debugger {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Debugger").finish_non_exhaustive()
    }
}
