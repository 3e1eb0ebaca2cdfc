//! From a file to bytecode: decoding its text, and telling a module from a script.

use super::file_url;
use crate::bytecode::{Function, Module, Source};
use crate::compiler::parse::{self, Goal};
use crate::compiler::{self, SyntaxError};
use crate::runtime::{Context, ErrorKind, Result};
use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

/// What a file's extension or package, or an option, says that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Script,
    CommonJs,
    Module,
}

#[derive(Clone, Debug)]
pub enum Code {
    Script(Arc<Function>),
    /// A function of `exports`, `require`, `module`, `__filename` and `__dirname`.
    CommonJs(Arc<Function>),
    Module(Arc<Module>),
}

/// A source that has just been compiled, and has not run yet.
pub struct Compiled {
    pub source: Arc<Source>,
    /// How it was parsed.
    pub goal: Goal,
    pub code: Code,
}

/// Sees the entry, and each file that it imports or requires.
pub type CompileHook = Rc<dyn Fn(&mut Context, &Compiled) -> Result<()>>;

#[derive(Default)]
struct Hook(RefCell<Option<CompileHook>>);

pub fn set_hook(cx: &Context, hook: Option<CompileHook>) {
    cx.extension::<Hook>().0.replace(hook);
}

/// Text from UTF-8, or from UTF-16 that has a byte order mark. `name` is for the error.
pub fn decode(cx: &Context, name: &str, bytes: &[u8]) -> Result<String> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !is_malformed {
        return Ok(text.into_owned());
    }
    // A replacement character in the file itself is not where the fault lies.
    let fault = match bytes.utf8_chunks().next().filter(|_| encoding == encoding_rs::UTF_8) {
        Some(chunk) => chunk.valid(),
        None => text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default(),
    };
    let (line, encoding) = (fault.matches('\n').count() + 1, encoding.name());
    Err(cx.syntax_error(format!("{name}:{line} is not valid {encoding}: save the file as UTF-8")))
}

pub fn read(cx: &Context, path: &Path) -> Result<String> {
    let name = path.to_string_lossy();
    let unreadable = |error| cx.error(ErrorKind::Error, format!("Cannot read '{name}': {error}"));
    let bytes = std::fs::read(path).map_err(unreadable)?;
    cx.check_string_length(bytes.len())?;
    decode(cx, &name, &bytes)
}

fn is_typescript(name: &Path) -> bool {
    let extension = name.extension().unwrap_or_default();
    ["ts", "mts", "cts"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Compiles text as the first of `formats` that it is valid in.
pub fn compile(cx: &mut Context, name: &Path, text: String, formats: &[Format]) -> Result<Code> {
    let text = match is_typescript(name) {
        true => cx.without_types(Source::new(name.to_string_lossy(), text))?,
        false => text,
    };
    let mut source = Arc::new(Source::new(name.to_string_lossy(), text));
    let mut failure = None;
    for &format in formats {
        let is_module = format == Format::Module;
        if is_module && name.is_absolute() {
            source = Arc::new(Source::new(file_url(name), source.text.clone()));
        }
        match compile_as(source.clone(), format) {
            Ok(compiled) => {
                let hook = cx.extension::<Hook>().0.borrow().clone();
                hook.map_or(Ok(()), |hook| hook(cx, &compiled))?;
                return Ok(compiled.code);
            }
            // The first format's complaint stands, unless the text was meant to be a module.
            Err(error) => {
                if failure.is_none() || is_module && parse::has_module_syntax(&source) {
                    failure = Some((source.clone(), error));
                }
            }
        }
    }
    let (source, error) = failure.expect("there is at least one format");
    Err(cx.throw_syntax_error(&source, error))
}

fn compile_as(source: Arc<Source>, format: Format) -> std::result::Result<Compiled, SyntaxError> {
    let text = source.clone();
    let (goal, code) = match format {
        Format::Script => (Goal::Script, Code::Script(compiler::compile_script(text)?)),
        Format::CommonJs => (Goal::CommonJs, Code::CommonJs(compiler::compile_commonjs(text)?)),
        Format::Module => (Goal::Module, Code::Module(compiler::compile_module(text)?.into())),
    };
    Ok(Compiled { source, goal, code })
}
