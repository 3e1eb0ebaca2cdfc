//! Running a program's entry: a file, standard input, or text from the command line.

use super::loader::{self, Code, Format, commonjs};
use super::output::blocking::{Deadline, Until};
use super::{event_loop, preload, process};
use crate::bytecode::Module;
use crate::compiler::Deferral;
use crate::compiler::typescript::to_javascript_if_typed;
use crate::runtime::*;
use std::cell::RefCell;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub enum Input {
    File(PathBuf),
    /// Errors call it `name`, and its imports start from the current directory.
    Text {
        name: String,
        text: String,
    },
    Stdin {
        name: &'static str,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EntryKind {
    /// By its extension, its package's `"type"`, and then its syntax. As in Node, a file that is not a
    /// module is CommonJS, and other input is a classic script.
    #[default]
    Detected,
    /// The same, but a file too is a classic script where it can be.
    PreferablyScript,
    Script,
    Module,
}

pub struct Entry {
    pub input: Input,
    pub kind: EntryKind,
    /// Compiles the entry, but runs nothing.
    pub check_only: bool,
}

impl Entry {
    pub fn new(input: Input) -> Self {
        Self { input, kind: EntryKind::Detected, check_only: false }
    }
}

/// The key of the entry, if it is a module.
#[derive(Default)]
struct MainModule(RefCell<Option<String>>);

pub(super) fn is_main_module(cx: &Context, key: &str) -> bool {
    cx.extension::<MainModule>().0.borrow().as_deref() == Some(key)
}

/// Runs an entry up to its end or its first top-level `await`, and gives a script's completion
/// value. [`run_event_loop`](super::run_event_loop) runs the rest.
pub fn run_main(cx: &mut Context, entry: Entry) -> Result<Local> {
    cx.scope(|cx| {
        run(cx, entry)
            .or_else(|thrown| process::handle_uncaught(cx, thrown).map(|()| Local::UNDEFINED))
            .map_err(|thrown| process::die_of(cx, thrown))
    })
}

fn run(cx: &mut Context, entry: Entry) -> Result<Local> {
    let is_file = matches!(entry.input, Input::File(_));
    if !is_file {
        preload::expose_modules(cx)?;
    }
    if !preload::run(cx)? {
        return Ok(Local::UNDEFINED);
    }
    let kind = match entry.kind {
        EntryKind::Detected if !is_file => EntryKind::PreferablyScript,
        kind => kind,
    };
    let (name, text, declared) = match entry.input {
        Input::File(path) => {
            let file = loader::find_entry(cx, &path)?;
            let is_first = cx.extension::<MainModule>().0.borrow().is_none();
            if kind == EntryKind::Detected
                && !entry.check_only
                && is_first
                && commonjs::may_be_customised(cx)
            {
                return run_through_hooks(cx, &file.path, file.format).map(|()| Local::UNDEFINED);
            }
            let text = loader::read(cx, &file.path)?;
            // A sandbox is not told where its file lies.
            let bare = file.path.file_name().filter(|_| loader::is_sealed(cx)).map(PathBuf::from);
            (bare.unwrap_or(file.path), text, file.format)
        }
        Input::Text { name, text } => (name.into(), text, None),
        Input::Stdin { name } => (name.into(), read_stdin(cx)?, None),
    };
    // Only assembling a function shows whether it is too complex.
    let deferral = entry.check_only.then(|| Deferral::Never.choose());
    let formats = formats(kind, declared, &name);
    let code = match kind {
        EntryKind::PreferablyScript if !is_file => compile_perhaps_typed(cx, &name, &text, formats),
        _ => loader::compile(cx, &name, text, formats),
    };
    deferral.map(Deferral::choose);
    let code = code?;
    if entry.check_only {
        return Ok(Local::UNDEFINED);
    } else if let Code::Module(code) = code {
        return run_module_code(cx, code).map(|()| Local::UNDEFINED);
    }
    let path = loader::location(cx, &name.to_string_lossy());
    let module = match is_file {
        true => commonjs::new_main_module(cx, &path)?,
        false => commonjs::new_module(cx, &path)?,
    };
    commonjs::run(cx, module, &path, code)
}

/// Text that has no extension to go by is TypeScript if it is not valid JavaScript.
fn compile_perhaps_typed(
    cx: &mut Context,
    name: &Path,
    text: &str,
    formats: &[Format],
) -> Result<Code> {
    loader::compile(cx, name, text.into(), formats).or_else(|thrown| {
        let Some(javascript) = to_javascript_if_typed(text) else { return Err(thrown) };
        cx.catch(thrown)?;
        loader::compile(cx, name, javascript, formats)
    })
}

/// Loads the entry like any other file, since code that ran before it may have changed how that is done.
fn run_through_hooks(cx: &mut Context, path: &Path, format: Option<Format>) -> Result<()> {
    if format != Some(Format::Module) {
        let name = cx.new_string(&*path.to_string_lossy())?;
        return commonjs::call_static(cx, "runMain", &[name.into()]).map(drop);
    }
    let request = ImportRequest { specifier: loader::file_url(path), ..ImportRequest::default() };
    let module = cx.load_module(&request)?;
    run_module(cx, module)
}

/// Gives a REPL the `require` and `module` that a script in the current directory would have.
pub fn define_repl_variables(cx: &mut Context) -> Result<()> {
    let path = loader::location(cx, "[repl]");
    let module = commonjs::new_module(cx, &path)?;
    commonjs::define_globals(cx, module, &path)
}

/// The formats to try. A script that only a function could be, as one with a top-level `return`
/// is, runs as CommonJS.
fn formats(kind: EntryKind, declared: Option<Format>, name: &Path) -> &'static [Format] {
    let is_marked_commonjs = name
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("cjs") || it.eq_ignore_ascii_case("cts"));
    match (kind, declared) {
        (EntryKind::Script, _) => &[Format::Script],
        (EntryKind::Module, _) | (_, Some(Format::Module)) => &[Format::Module],
        _ if is_marked_commonjs => &[Format::CommonJs],
        (EntryKind::Detected, Some(_)) => &[Format::CommonJs],
        (EntryKind::Detected, None) => &[Format::CommonJs, Format::Module],
        (_, Some(_)) => &[Format::Script, Format::CommonJs],
        (_, None) => &[Format::Script, Format::CommonJs, Format::Module],
    }
}

fn read_stdin(cx: &Context) -> Result<String> {
    let mut bytes = Vec::new();
    let read = Until(Deadline::of(cx), std::io::stdin()).read_to_end(&mut bytes);
    cx.check_limits()?;
    read.map_err(|error| {
        cx.error(ErrorKind::Error, format!("Cannot read standard input: {error}"))
    })?;
    loader::decode(cx, "[stdin]", &bytes)
}

pub(super) fn run_module_code(cx: &mut Context, code: Arc<Module>) -> Result<()> {
    let module = ModuleRecord::from_code(cx, code.body.source.name.clone(), code);
    module.register(cx);
    run_module(cx, module)
}

fn run_module(cx: &mut Context, module: ModuleRecord) -> Result<()> {
    let key = module.key(cx).to_owned();
    cx.extension::<MainModule>().0.replace(Some(key.clone()));
    let evaluation = module.evaluate(cx)?;
    if let Some(Err(reason)) = evaluation.outcome(cx) {
        evaluation.mark_handled(cx);
        return Err(cx.throw(reason));
    }
    event_loop::await_main_module(cx, key, evaluation);
    // In Node a module's body is itself a job, so the jobs that it queues come before its ticks.
    cx.run_jobs()
}
