//! Evaluating input as a REPL does. Reading and editing it are the caller's.

use super::error::Details;
use super::exception::Attempt;
use super::{Context, Engine, Error, ErrorKind, Promise, Result, Value};
use crate::base::time::{Duration, Instant};
use crate::bytecode::{Function, Source};
use crate::compiler::imports::{self, Parted};
use crate::compiler::parse::Goal;
use crate::compiler::typescript::to_javascript_if_typed;
use crate::compiler::{self, SyntaxError};
use crate::host::{self, Code, Compiled};
use crate::inspect::dumps::{self, Dumps};
use crate::inspect::{complete, trace};
use crate::runtime::{Attributes, Descriptor, Local, ModuleRecord, Progress, ToKey};
use std::sync::Arc;

/// How soon to look again at tasks that give no time of their own.
const RECHECK_INTERVAL: Duration = Duration::from_millis(50);

/// A session of inputs to one context. This needs the `host` feature.
///
/// An input may be TypeScript, may `await` and `import` at its top level, and may declare a `let`, `const` or `class`
/// again. `{a: 1}` is an object. `_` is the last value and `_error` the last exception.
///
/// ```
/// let mut cx = joke::Context::new();
/// let mut repl = joke::Repl::new(&mut cx)?;
/// assert!(joke::Repl::is_incomplete("const answer = await ["));
/// repl.evaluate(&mut cx, "const answer = await 21; answer")?;
/// assert_eq!(repl.evaluate(&mut cx, "_ * 2")?.to::<i32>(&mut cx)?, 42);
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Debug)]
pub struct Repl {
    input_count: usize,
    /// Whether an input has been TypeScript, after which `f<string>(x)` is a call and no comparison.
    is_typed: bool,
    last_value: Remembered,
    last_error: Remembered,
}

impl Repl {
    /// Readies a context for a session, giving it `require` if it has none, and its modules as globals.
    pub fn new(cx: &mut Context) -> Result<Self> {
        cx.tools().allow_tracing();
        cx.enter(|engine| {
            engine.allow_redeclaration(true);
            let lacks_require = !engine.global().has_property(engine, "require")?;
            if lacks_require && super::host::is_installed(engine) {
                host::define_repl_variables(engine)?;
            }
            Ok(())
        })?;
        cx.enter(|engine| Ok(host::expose_modules(engine)?))?;
        let (last_value, last_error) = (Remembered::new(cx, "_")?, Remembered::new(cx, "_error")?);
        Ok(Self { input_count: 0, is_typed: false, last_value, last_error })
    }

    /// Whether more lines could complete this input.
    pub fn is_incomplete(input: &str) -> bool {
        compile(Source::new("", input)).is_err_and(|(_, error)| error.incomplete)
    }

    /// Runs an input, waiting for it if it awaits, and gives its value.
    pub fn evaluate(&mut self, cx: &mut Context, input: &str) -> Result<Value> {
        self.input_count += 1;
        let javascript = self.is_typed.then(|| to_javascript_if_typed(input)).flatten();
        let name = format!("REPL{}", self.input_count);
        let outcome = self.run(cx, Source::new(name, javascript.as_deref().unwrap_or(input)));
        match &outcome {
            Ok(value) => self.last_value.set(cx, value)?,
            Err(error) => self.note_error(cx, error)?,
        }
        outcome
    }

    /// Runs the jobs and timers that are due, and says when more may be.
    pub fn run_due(&mut self, cx: &mut Context) -> Result<Option<Instant>> {
        let progress = cx.enter(|engine| Ok(super::event_loop::run_due(engine)?));
        match progress {
            Ok(Progress::Done) => Ok(None),
            Ok(Progress::Waiting(time)) => Ok(time.or(Some(Instant::now() + RECHECK_INTERVAL))),
            Err(error) => self.note_error(cx, &error).and(Err(error)),
        }
    }

    /// Ends the session without waiting for timers, and gives the status to exit with.
    pub fn finish(self, cx: &mut Context) -> Result<i32> {
        cx.enter(|engine| Ok(host::finish(engine)?))
    }

    /// An input's tree or assembly. It is not run.
    pub fn dump(cx: &mut Context, input: &str, wanted: Dumps) -> Result<String> {
        cx.enter(|engine| {
            let input = compile(Source::new("REPL", input)).map_err(|it| refuse(engine, it))?;
            Ok(dumps::render(engine, &input.compiled(), wanted)?)
        })
    }

    /// The names that start with `prefix` and may follow `path`, such as `["console"]`. With no path
    /// they are the global variables. No script runs, so a path through a getter has none.
    pub fn complete(cx: &Context, path: &[&str], prefix: &str) -> Vec<String> {
        cx.peek(|engine| complete::complete(engine.heap(), path, prefix))
    }

    /// [`complete`](Self::complete) for a path that starts from a value.
    pub fn complete_in(
        cx: &mut Context,
        start: &Value,
        path: &[&str],
        prefix: &str,
    ) -> Result<Vec<String>> {
        cx.enter(|engine| {
            Ok(complete::members(engine.heap(), start.local(engine)?.inside(engine), path, prefix))
        })
    }

    /// Loads the module that a global stands for, if it does, so that its members can be completed.
    pub fn prepare_to_complete(cx: &mut Context, variable: &str) -> Result<()> {
        cx.enter(|engine| Ok(host::load_exposed(engine, variable)?))
    }

    fn run(&mut self, cx: &mut Context, source: Source) -> Result<Value> {
        let input = cx.enter(|engine| {
            let input = compile(source).map_err(|refusal| refuse(engine, refusal))?;
            dumps::print(engine, &input.compiled())?;
            Ok(input)
        })?;
        self.is_typed |= input.was_typed;
        if let Some(imports) = &input.imports {
            import(cx, &input.script.source.name, imports)?;
        }
        let value = cx.enter(|engine| {
            let value = engine.run_script(input.script.clone())?;
            Ok(Value::new(engine, value))
        })?;
        if input.script.can_suspend() { wait(cx, &value) } else { Ok(value) }
    }

    fn note_error(&mut self, cx: &mut Context, error: &Error) -> Result<()> {
        cx.peek(trace::forget_frames);
        if !matches!(error.kind(), ErrorKind::Exception | ErrorKind::Syntax) {
            return Ok(());
        }
        let exception = cx.exception(error)?;
        self.last_error.set(cx, &exception)
    }
}

/// A global variable that the session keeps up to date, until a script takes it for itself.
#[derive(Debug)]
struct Remembered {
    name: &'static str,
    value: Value,
}

impl Remembered {
    fn new(cx: &mut Context, name: &'static str) -> Result<Self> {
        let mut remembered = Self { name, value: Value::UNDEFINED };
        remembered.set(cx, &Value::UNDEFINED).map(|()| remembered)
    }

    fn set(&mut self, cx: &mut Context, value: &Value) -> Result<()> {
        cx.enter(|engine| {
            let (heap, ours) = (engine.heap(), self.value.local(engine)?.inside(engine));
            let current = engine.global().inside(engine).get_own(heap, self.name.inside(engine));
            if current.is_none_or(|current| current.value == ours) {
                let descriptor = Descriptor::data(value.local(engine)?, Attributes::HIDDEN);
                engine.global().try_define(engine, self.name, descriptor)?;
                self.value = value.clone();
            }
            Ok(())
        })
    }
}

struct Input {
    imports: Option<Parted>,
    script: Arc<Function>,
    was_typed: bool,
}

impl Input {
    fn compiled(&self) -> Compiled {
        Compiled {
            source: self.script.source.clone(),
            goal: Goal::Repl,
            code: Code::Script(self.script.clone()),
        }
    }
}

type Refusal = (Arc<Source>, SyntaxError);

fn refuse(engine: &Engine, (source, error): Refusal) -> Error {
    let details = Details::of_syntax_error(&source, &error);
    details.attach(engine, engine.take_exception(engine.throw_syntax_error(&source, error)))
}

fn compile_script(source: Source) -> Result<Arc<Function>, Refusal> {
    let source = Arc::new(source);
    compiler::compile_repl(source.clone()).map_err(|error| (source, error))
}

/// What is valid JavaScript keeps that meaning, as `f < a > (b)` does.
fn compile(source: Source) -> Result<Input, Refusal> {
    let (source, mut error) = match compile_javascript(source) {
        Ok(input) => return Ok(input),
        Err(refusal) => refusal,
    };
    match compiler::typescript::to_javascript(&source) {
        Ok(text) if text != source.text => {
            let input = compile_javascript(Source::new(&source.name, text))?;
            return Ok(Input { was_typed: true, ..input });
        }
        Ok(_) => {}
        // The complaint that has read further is about what was meant.
        Err(typed) if typed.location.start > error.location.start => error = typed,
        Err(typed) => error.incomplete |= typed.incomplete,
    }
    Err((source, error))
}

fn compile_javascript(source: Source) -> Result<Input, Refusal> {
    let mut could_be_object = false;
    let text = source.text.trim_end();
    if text.trim_start().starts_with('{') && !text.ends_with(';') {
        match compile_script(Source::new(&source.name, format!("({text}\n)"))) {
            Ok(script) => return Ok(Input { imports: None, script, was_typed: false }),
            Err((_, error)) => {
                could_be_object = error.incomplete || error.location.start as usize > text.len();
            }
        }
    }
    let (source, mut error) = match compile_script(source) {
        Ok(script) => return Ok(Input { imports: None, script, was_typed: false }),
        Err(refusal) => refusal,
    };
    if let Ok(Some(parted)) = imports::part(&source) {
        let script = compile_script(Source::new(&source.name, &parted.rest))?;
        return Ok(Input { imports: Some(parted), script, was_typed: false });
    }
    error.incomplete |= could_be_object;
    Err((source, error))
}

/// Runs the imports as a module, then declares a constant for each.
fn import(cx: &mut Context, name: &str, imports: &Parted) -> Result<()> {
    let (module, evaluation) = cx.enter(|engine| {
        let source = Arc::new(Source::new(name, &imports.module));
        let module = ModuleRecord::parse(engine, source)?;
        let evaluation = module.evaluate(engine)?;
        let namespace = module.namespace(engine)?;
        Ok((Value::new(engine, namespace.into()), Value::new(engine, evaluation.into())))
    })?;
    wait(cx, &evaluation)?;
    cx.enter(|engine| {
        let namespace = module.local(engine)?;
        imports.names.iter().try_for_each(|name| declare(engine, namespace, name))
    })
}

fn declare(engine: &mut Engine, namespace: Local, name: &str) -> Attempt<()> {
    let value = namespace.get(engine, name)?;
    let (heap, key) = (engine.heap(), name.inside(engine));
    heap.realm().declare_lexical(heap, key, true);
    heap.realm().lexical(key).inspect(|variable| variable.cell.set(heap, value.inside(engine)));
    Ok(())
}

/// An exception in a timer is reported, and the wait goes on.
fn wait(cx: &mut Context, promise: &Value) -> Result<Value> {
    let promise: Promise = promise.to(cx)?;
    loop {
        match promise.wait(cx) {
            Err(error) if error.kind() == ErrorKind::Exception => {
                promise.result::<Value>(cx)?;
                cx.print_error(&error);
            }
            outcome => return outcome,
        }
    }
}
