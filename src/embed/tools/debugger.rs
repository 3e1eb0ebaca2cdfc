//! The debugger, for a front end written in Rust.

use super::{Catching, Resume, Tools};
use crate::bytecode::{LineColumn, Location, Source};
use crate::compiler::ScopeRole;
use crate::embed::convert::Reader;
use crate::embed::exception::guard;
use crate::embed::loan::lend;
use crate::embed::{Context, Engine, Error, FromJs, Position, Result, Value};
use crate::inspect::debugger::{self, Breakpoint, Frontend, Reason, Script, Signals};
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

/// A program that has paused.
#[derive(Debug)]
#[non_exhaustive]
pub struct Pause {
    /// Why it has.
    pub reason: PauseReason,
    /// The calls that are under way, innermost first. There is at least one.
    pub frames: Vec<Frame>,
    /// The offset and the text of the instruction that is about to run. An exception has none.
    pub instruction: Option<String>,
    /// That instruction's operand stack, from the bottom.
    pub operands: Vec<String>,
}

/// Why a program has paused.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PauseReason {
    /// It has reached `debugger;`.
    Statement,
    /// It has reached the breakpoints with these numbers.
    Breakpoints(Vec<usize>),
    /// A step has ended.
    Step,
    /// A [`PauseHandle`] asked it to.
    Request,
    /// It is throwing this value.
    Exception(Value),
    /// This exception has ended it.
    Uncaught(Value),
}

/// A call in a [`Pause`].
#[derive(Clone)]
pub struct Frame {
    stack: Rc<[debugger::Frame]>,
    index: usize,
    /// The source as it was written, and the position in it.
    source: Arc<Source>,
    point: u32,
    /// Any handle of the frame's context, which tells that from the others.
    witness: Value,
}

/// A variable that a [`Frame`] can see.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Absent until it is initialised.
    pub value: Option<Value>,
    /// Whether it is the function's own, and not of a function or a module around that.
    pub is_local: bool,
}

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

fn position(source: &Source, point: u32) -> Position {
    Position::of(source, Location { start: point, end: point, point })
}

/// Where a frame is in the text that its author wrote.
fn written_place(
    engine: &Engine,
    debugger: &debugger::Debugger,
    frame: &debugger::Frame,
) -> (Arc<Source>, u32) {
    let (source, point) = (&frame.function.source, frame.position());
    if let Some((original, point)) = host::source_map::original(engine, source, point) {
        return (Arc::new(original), point);
    }
    let written = debugger.script_of(&frame.function).map(|script| script.written.clone());
    (written.unwrap_or_else(|| source.clone()), point)
}

impl Pause {
    fn new(engine: &Engine, debugger: &debugger::Debugger, pause: debugger::Pause) -> Self {
        let debugger::Pause { reason, frames, instruction } = pause;
        let reason = match reason {
            Reason::Statement => PauseReason::Statement,
            Reason::Breakpoints(numbers) => PauseReason::Breakpoints(numbers),
            Reason::Step => PauseReason::Step,
            Reason::Request | Reason::NewScript => PauseReason::Request,
            Reason::Exception { value, is_uncaught } => {
                let value = Value::new(engine, engine.persisted(&value));
                if is_uncaught {
                    PauseReason::Uncaught(value)
                } else {
                    PauseReason::Exception(value)
                }
            }
        };
        let witness = Value::new(engine, engine.global().into());
        let frame = |index: usize| {
            let (source, point) = written_place(engine, debugger, &frames[index]);
            Frame { stack: frames.clone(), index, source, point, witness: witness.clone() }
        };
        let (instruction, operands) = instruction.unzip();
        let frames = (0..frames.len()).map(frame).collect();
        Self { reason, frames, instruction, operands: operands.unwrap_or_default() }
    }
}

impl Frame {
    fn paused(&self) -> &debugger::Frame {
        &self.stack[self.index]
    }

    /// The function's name. A method's starts with its class.
    pub fn name(&self) -> &str {
        &self.paused().name
    }

    /// The statement that is about to run, or the call that is under way.
    pub fn position(&self) -> Position {
        position(&self.source, self.point)
    }

    /// A line of the function's source, counted from 1, unless that is past the end.
    pub fn source_line(&self, line: u32) -> Option<&str> {
        let source = &self.source;
        let last = source.line_column(source.text.trim_end().len() as u32).line;
        (1..=last).contains(&line).then(|| source.line(line))
    }

    /// The variables in scope, innermost first, without globals and those that another hides.
    pub fn variables(&self, cx: &mut Context) -> Result<Vec<Variable>> {
        cx.enter(|engine| {
            self.witness.local(engine)?;
            let mut variables = indexmap::IndexMap::new();
            for scope in self.paused().scopes().into_iter().filter(|it| it.role != ScopeRole::With)
            {
                let is_local = !matches!(scope.role, ScopeRole::Closure | ScopeRole::Module);
                for (name, source) in scope.variables {
                    let value = self.paused().read(engine, source).map(|it| Value::new(engine, it));
                    variables.entry(name.clone()).or_insert(Variable { name, value, is_local });
                }
            }
            Ok(variables.into_values().collect())
        })
    }

    /// Runs code as a direct `eval` in the frame would, so it can read and assign the variables.
    pub fn evaluate<T: FromJs>(&self, cx: &mut Context, code: &str) -> Result<T> {
        cx.enter(|engine| {
            self.witness.local(engine)?;
            let result = self.paused().evaluate(engine, code);
            host::flush(engine);
            Reader::new(engine).read(result?)
        })
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({})", self.name(), self.position())
    }
}

impl fmt::Debug for Debugger {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Debugger").finish_non_exhaustive()
    }
}
