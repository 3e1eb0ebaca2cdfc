//! What a debugger's front end sees of a paused program.

use crate::bytecode::{Location, Source};
use crate::compiler::ScopeRole;
use crate::embed::reader::Reader;
use crate::embed::{Context, Engine, FromJs, Position, Result, Value};
use crate::host;
use crate::inspect::debugger::{self, Reason};
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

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
    /// A [`PauseHandle`](super::PauseHandle) asked it to.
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

pub(super) fn position(source: &Source, point: u32) -> Position {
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
    pub(super) fn new(
        engine: &Engine,
        debugger: &debugger::Debugger,
        pause: debugger::Pause,
    ) -> Self {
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
