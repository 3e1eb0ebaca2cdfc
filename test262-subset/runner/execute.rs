//! Runs one test as test262's `INTERPRETING.md` prescribes.

use crate::metadata::{Metadata, Phase};
use crate::options::Options;
use crate::{agents, host};
use joke::internals::builtins::binary;
use joke::internals::bytecode::{Function, Source};
use joke::internals::compiler::{self, saved::Unit};
use joke::internals::runtime::{Context, Local, ModuleRecord, Throw};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

/// `None` for a test that is outside the suite. A failure has a message.
pub type Verdict = Option<Result<(), String>>;

pub struct Runner<'a> {
    options: &'a Options,
    root: PathBuf,
    /// Bytecode belongs to no context, so each harness file is compiled once.
    harness: HashMap<String, Arc<Function>>,
}

/// An exception that ended a test.
struct Uncaught {
    phase: Phase,
    exception: Local,
}

impl<'a> Runner<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, root: options.root(), harness: HashMap::new() }
    }

    /// Runs the test at a path below `test/`, in each of its modes.
    pub fn run(&mut self, path: &str) -> Verdict {
        match read(&self.root.join("test").join(path)) {
            Ok(text) => self.run_text(path, &text),
            Err(message) => Some(Err(message)),
        }
    }

    pub fn run_text(&mut self, path: &str, text: &str) -> Verdict {
        let metadata = match Metadata::parse(text) {
            Ok(metadata) => metadata,
            Err(message) => return Some(Err(message)),
        };
        self.options.suite.covers(path, &metadata).then(|| {
            let name = self.root.join("test").join(path).display().to_string();
            if !metadata.has_flag("onlyStrict") {
                self.run_once(Source::new(&name, text), &metadata)?;
            }
            if !["noStrict", "module", "raw"].iter().any(|flag| metadata.has_flag(flag)) {
                let source = Source::new(&name, format!("\"use strict\";\n{text}"));
                self.run_once(source, &metadata).map_err(|error| format!("(strict) {error}"))?;
            }
            Ok(())
        })
    }

    fn run_once(&mut self, source: Source, metadata: &Metadata) -> Result<(), String> {
        self.options.deferral().choose();
        let mut settings = self.options.settings();
        // Fast paths take every object to be truthy.
        settings.fast_paths &= !metadata.features.contains(&"IsHTMLDDA");
        let cx = &mut host::new_context(settings, Instant::now() + self.options.time_limit());
        if self.options.collects_in_slices() {
            cx.heap().memory.collect_at_every_safepoint(joke::internals::runtime::Stress::Slices);
        }
        if metadata.has_flag("CanBlockIsFalse") {
            binary::forbid_blocking(cx);
        }
        self.run_harness(cx, metadata)?;
        let ending = run_to_end(cx, Arc::new(source), metadata, self.options);
        agents::finish(cx)?;
        judge(cx, ending, metadata)
    }

    fn run_harness(&mut self, cx: &mut Context, metadata: &Metadata) -> Result<(), String> {
        if metadata.has_flag("raw") {
            return Ok(());
        }
        let for_async = metadata.has_flag("async").then_some("doneprintHandle.js");
        let standard = ["assert.js", "sta.js"].into_iter().chain(for_async);
        for name in standard.chain(metadata.includes.iter().copied()) {
            if let Err(thrown) = cx.run_script(self.harness_file(name)?) {
                let exception = cx.take_exception(thrown);
                return Err(format!("in {name}: {}", host::describe(cx, exception)));
            }
        }
        Ok(())
    }

    fn harness_file(&mut self, name: &str) -> Result<Arc<Function>, String> {
        if !self.harness.contains_key(name) {
            let source = Source::new(name, read(&self.root.join("harness").join(name))?);
            let script = compiler::compile_script(source.into());
            let script = script.map_err(|error| format!("in {name}: {}", error.message))?;
            self.harness.insert(name.to_owned(), script);
        }
        Ok(self.harness[name].clone())
    }
}

fn read(file: &Path) -> Result<String, String> {
    fs::read_to_string(file).map_err(|error| format!("{}: {error}", file.display()))
}

fn uncaught(cx: &Context, phase: Phase, thrown: Throw) -> Uncaught {
    Uncaught { phase, exception: cx.take_exception(thrown) }
}

fn run_to_end(
    cx: &mut Context,
    source: Arc<Source>,
    metadata: &Metadata,
    options: &Options,
) -> Result<(), Uncaught> {
    let unit = match metadata.has_flag("module") {
        true => compiler::compile_module(source.clone()).map(|code| Unit::Module(code.into())),
        false => compiler::compile_script(source.clone()).map(Unit::Function),
    };
    let unit =
        unit.map_err(|error| uncaught(cx, Phase::Parse, cx.throw_syntax_error(&source, error)))?;
    match options.prepare(unit) {
        Unit::Function(script) => run_script(cx, script),
        Unit::Module(code) => {
            run_module(cx, ModuleRecord::from_code(cx, source.name.clone(), code))
        }
    }
}

fn run_script(cx: &mut Context, script: Arc<Function>) -> Result<(), Uncaught> {
    let result = cx.run_script(script).and_then(|_| host::run_event_loop(cx));
    result.map_err(|thrown| uncaught(cx, Phase::Runtime, thrown))
}

fn run_module(cx: &mut Context, module: ModuleRecord) -> Result<(), Uncaught> {
    module.register(cx);
    module.link(cx).map_err(|thrown| uncaught(cx, Phase::Resolution, thrown))?;
    let result = module.evaluate(cx).and_then(|promise| {
        host::run_event_loop(cx)?;
        match promise.outcome(cx) {
            Some(outcome) => outcome.map(drop).map_err(|reason| cx.throw(reason)),
            None => Err(cx.throw(cx.new_string("the module never finished")?)),
        }
    });
    result.map_err(|thrown| uncaught(cx, Phase::Runtime, thrown))
}

fn judge(
    cx: &mut Context,
    ending: Result<(), Uncaught>,
    metadata: &Metadata,
) -> Result<(), String> {
    if let Some(stop) = cx.stopped() {
        return Err(stop.to_string());
    }
    let Some(negative) = metadata.negative else {
        ending.map_err(|uncaught| host::describe(cx, uncaught.exception))?;
        return if metadata.has_flag("async") { judge_async(&host::printed(cx)) } else { Ok(()) };
    };
    let expected = format!("expected {} in phase {:?}", negative.error_name, negative.phase);
    let Err(Uncaught { phase, exception }) = ending else {
        return Err(format!("{expected}, but nothing was thrown"));
    };
    if phase == negative.phase
        && constructor_name(cx, exception).as_deref() == Some(negative.error_name)
    {
        return Ok(());
    }
    Err(format!("{expected}, got in phase {phase:?} {}", host::describe(cx, exception)))
}

fn judge_async(printed: &[String]) -> Result<(), String> {
    if let Some(failure) =
        printed.iter().find_map(|it| it.strip_prefix("Test262:AsyncTestFailure:"))
    {
        return Err(failure.to_owned());
    }
    let is_complete = printed.iter().any(|line| line == "Test262:AsyncTestComplete");
    if is_complete { Ok(()) } else { Err("$DONE was never called".to_owned()) }
}

fn constructor_name(cx: &mut Context, exception: Local) -> Option<String> {
    let constructor = exception.get(cx, joke::name!("constructor")).ok()?;
    Some(constructor.get(cx, joke::name!("name")).ok()?.as_string()?.to_utf8(cx))
}
