//! The context: evaluating source, globals, and limits once it is made.

use super::entry::{self, Access};
use super::error::Details;
use super::exception::Attempt;
use super::reader::Reader;
use super::{Builder, Engine, Error, FromJs, IntoJs, Object, Result, Script, Value, repeats};
use crate::bytecode::Source;
use crate::compiler;
use crate::heap::VariableCell;
use crate::runtime::{Local, Origin, ToKey};
use std::fmt;
use std::time::Duration;

/// A JavaScript world: a heap, a global object and a queue of jobs. It stays on its thread.
///
/// ```
/// let mut cx = joke::Context::new();
/// cx.set_global("sides", vec![3.0, 4.0])?;
/// cx.define_function("hypot", |x: f64, y: f64| x.hypot(y))?;
/// assert_eq!(cx.eval::<f64>("hypot(...sides)")?, 5.0);
/// # Ok::<(), joke::Error>(())
/// ```
pub struct Context(pub(super) Access);

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Context").finish_non_exhaustive()
    }
}

impl Context {
    /// A context with the whole language, no limits, and no way to reach the world outside.
    pub fn new() -> Self {
        Self::builder().build()
    }

    /// Starts choosing a context's limits and what it may reach.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Runs a script and then the promise jobs that it queued, and converts its last value.
    pub fn eval<T: FromJs>(&mut self, source: &str) -> Result<T> {
        self.eval_named("<eval>", source)
    }

    /// [`eval`](Self::eval), with a name for errors and stack traces to call the source by.
    pub fn eval_named<T: FromJs>(&mut self, name: &str, source: &str) -> Result<T> {
        self.execute(|engine| evaluate(engine, Source::new(name, source)))
    }

    /// [`eval`](Self::eval) for a script that is already compiled.
    pub fn run<T: FromJs>(&mut self, script: &Script) -> Result<T> {
        self.execute(|engine| Ok(repeats::run(engine, &script.0)?))
    }

    /// Enters script code, and runs its jobs unless another script is waiting beneath.
    #[inline]
    pub(super) fn execute<T: FromJs>(
        &mut self,
        start: impl FnOnce(&mut Engine) -> Attempt<Local>,
    ) -> Result<T> {
        let is_outermost = self.is_outermost();
        self.enter(|engine| {
            let result = start(engine)?;
            if is_outermost {
                entry::run_jobs(engine)?;
            }
            Reader::new(engine).read(result)
        })
    }

    /// Reads a global variable, be it a property of `globalThis` or a top-level `let`, `const` or
    /// `class`. One that does not exist is `undefined`.
    pub fn global<T: FromJs>(&mut self, name: &str) -> Result<T> {
        self.enter(|engine| {
            let value = match lexical(engine, name)? {
                Some((cell, _)) => engine.root(cell.get()),
                None => engine.global().get(engine, name)?,
            };
            Reader::new(engine).read_property(value, name)
        })
    }

    /// Assigns a global variable, making it if need be.
    pub fn set_global(&mut self, name: &str, value: impl IntoJs) -> Result<()> {
        self.enter(|engine| {
            let value = value.into_local(engine)?;
            match lexical(engine, name)? {
                Some((_, true)) => Err(engine.type_error("Assignment to constant variable."))?,
                Some((cell, false)) => cell.set(engine.heap(), value.inside(engine)),
                None => engine.global().set(engine, name, value)?,
            }
            Ok(())
        })
    }

    /// `globalThis`
    pub fn global_object(&mut self) -> Result<Object> {
        self.enter(|engine| Ok(Object(Value::new(engine, engine.global().into()))))
    }

    /// The value that a script threw, or for any other error the value that a script would catch.
    pub fn exception(&mut self, error: &Error) -> Result<Value> {
        self.enter(|engine| Ok(Value::new(engine, error.to_exception(engine))))
    }

    /// The reasons of the promises that have been rejected since this was last called and still
    /// have no handler. There are none without [`Builder::track_rejections`].
    pub fn take_unhandled_rejections(&mut self) -> Result<Vec<Error>> {
        self.enter(|engine| {
            let were_held = engine.hold_rejections(false);
            let promises = engine.take_unhandled_rejections().into_iter();
            engine.hold_rejections(were_held);
            let reasons = promises.filter_map(|promise| promise.outcome(engine)?.err());
            Ok(reasons.map(|reason| Error::of_value(engine, reason)).collect())
        })
    }

    /// Changes or lifts the [time limit](Builder::time_limit). A callback cannot.
    pub fn set_time_limit(&mut self, limit: Option<Duration>) -> Result<()> {
        self.limits_mut().map(|limits| limits.time = limit)
    }

    /// Changes or lifts the [limit on running time](Builder::running_time_limit). A callback cannot.
    pub fn set_running_time_limit(&mut self, limit: Option<Duration>) -> Result<()> {
        self.limits_mut().map(|limits| limits.running_time = limit)
    }

    /// Changes or lifts the [fuel limit](Builder::fuel_limit). A callback cannot.
    pub fn set_fuel_limit(&mut self, units: Option<u64>) -> Result<()> {
        self.limits_mut().map(|limits| limits.fuel = units)
    }

    /// The fuel that the current or latest call has left, if there is a limit.
    pub fn fuel_left(&self) -> Option<u64> {
        self.peek(Engine::fuel)
    }

    /// The bytes that values take, with any garbage that has not been collected yet.
    pub fn memory_used(&self) -> usize {
        self.peek(|engine| engine.heap().memory.in_use())
    }

    /// Collects garbage now, dropping the Rust values that only it held.
    pub fn collect_garbage(&mut self) -> Result<()> {
        self.enter(|engine| {
            repeats::forget(engine);
            engine.reclaim_after(Engine::collect, 0);
            Ok(())
        })
    }
}

fn evaluate(engine: &mut Engine, source: Source) -> Attempt<Local> {
    let mut is_new = false;
    let script = engine.compile_once(source, Origin::Script, |engine, source| {
        is_new = true;
        compiler::compile_script(source.clone()).map_err(|error| {
            let details = Details::of_syntax_error(&source, &error);
            let exception = engine.take_exception(engine.throw_syntax_error(&source, error));
            details.attach(engine, exception)
        })
    })?;
    Ok(if is_new { engine.run_script(script) } else { repeats::run(engine, &script) }?)
}

/// The cell of a top-level `let`, `const` or `class`, and whether it is constant.
fn lexical<'a>(engine: &'a Engine, name: &str) -> Attempt<Option<(VariableCell<'a>, bool)>> {
    match engine.heap().realm().lexical(name.inside(engine)) {
        Some(variable) if variable.cell.get().is_hole() => {
            Err(engine.reference_error(format!("Cannot access '{name}' before initialization")))?
        }
        variable => Ok(variable.map(|variable| (variable.cell, variable.is_constant))),
    }
}
