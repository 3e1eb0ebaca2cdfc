//! From a file to bytecode: decoding its text, and telling a module from a script.

use super::file_url;
use crate::bytecode::{Function, FunctionKind, Module, Source};
use crate::compiler::parse::{self, Goal};
use crate::compiler::saved::Unit;
use crate::compiler::{self, SyntaxError};
use crate::host::cache;
use crate::runtime::{Context, ErrorKind, Result};
use std::borrow::Cow;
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
    decode_in_place(cx, name, bytes).map(Cow::into_owned)
}

fn decode_in_place<'a>(cx: &Context, name: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !is_malformed {
        return Ok(text);
    }
    let fault = match encoding == encoding_rs::UTF_8 {
        true => {
            first_fault_in_code(&text, bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes))
        }
        false => text.find(char::REPLACEMENT_CHARACTER),
    };
    let Some(fault) = fault.map(|offset| &text[..offset]) else { return Ok(text) };
    let (line, encoding) = (fault.matches('\n').count() + 1, encoding.name());
    Err(cx.syntax_error(format!("{name}:{line} is not valid {encoding}: save the file as UTF-8")))
}

/// Where `text` first stands in for bytes that are not UTF-8, apart from comments. Old files often
/// have an author's name there.
fn first_fault_in_code(text: &str, bytes: &[u8]) -> Option<usize> {
    let (mut faults, mut offset) = (Vec::new(), 0);
    for chunk in bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()) {
        faults.push(offset + chunk.valid().len());
        offset += chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8();
    }
    super::words::first_outside_comments(text, &faults)
}

pub fn read(cx: &Context, path: &Path) -> Result<String> {
    #[cfg(any(unix, windows))]
    crate::host::system::report_source(path);
    let name = path.to_string_lossy();
    let unreadable = |error| cx.error(ErrorKind::Error, format!("Cannot read '{name}': {error}"));
    let bytes = std::fs::read(path).map_err(unreadable)?;
    cx.check_string_length(bytes.len())?;
    Ok(match decode_in_place(cx, &name, &bytes)? {
        // A copy of a large file would cost more than finding its code in the cache.
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).expect("it has been decoded")
        }
        text => text.into_owned(),
    })
}

fn is_typescript(name: &Path) -> bool {
    let extension = name.extension().unwrap_or_default();
    ["ts", "mts", "cts"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Compiles text as the first of `formats` that it is valid in, unless the cache has its code.
pub fn compile(cx: &mut Context, name: &Path, text: String, formats: &[Format]) -> Result<Code> {
    let is_typescript = is_typescript(name);
    let manner: Vec<_> =
        formats.iter().map(|&it| (it as u8) << 1 | u8::from(is_typescript)).collect();
    let place = cache::place_of(name, &text, &manner);
    let found = match place {
        Some(place) => place.find(text, |text, is_module| source_of(name, text, is_module)),
        None => Err(text),
    };
    let unit = found.or_else(|text| compile_afresh(cx, name, text, formats))?;
    place.inspect(|place| place.record(unit.clone(), is_typescript));
    let source = unit.source().clone();
    let (goal, code) = match unit {
        Unit::Module(module) => (Goal::Module, Code::Module(module)),
        Unit::Function(it) if it.kind == FunctionKind::Script => (Goal::Script, Code::Script(it)),
        Unit::Function(function) => (Goal::CommonJs, Code::CommonJs(function)),
    };
    let compiled = Compiled { source, goal, code };
    let hook = cx.extension::<Hook>().0.borrow().clone();
    hook.map_or(Ok(()), |hook| hook(cx, &compiled))?;
    Ok(compiled.code)
}

/// A module's file goes by its URL.
fn source_of(name: &Path, text: String, is_module: bool) -> Source {
    match is_module && name.is_absolute() {
        true => Source::new(file_url(name), text),
        false => Source::new(name.to_string_lossy(), text),
    }
}

fn compile_afresh(cx: &mut Context, name: &Path, text: String, formats: &[Format]) -> Result<Unit> {
    let text = match is_typescript(name) {
        true => cx.without_types(Source::new(name.to_string_lossy(), text))?,
        false => text,
    };
    let mut source = Arc::new(source_of(name, text, formats[0] == Format::Module));
    let mut failure = None;
    for &format in formats {
        let is_module = format == Format::Module;
        if is_module && failure.is_some() {
            source = Arc::new(source_of(name, source.text.clone(), true));
        }
        match compile_as(source.clone(), format) {
            Ok(unit) => return Ok(unit),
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

fn compile_as(source: Arc<Source>, format: Format) -> std::result::Result<Unit, SyntaxError> {
    match format {
        Format::Script => compiler::compile_script(source).map(Unit::Function),
        Format::CommonJs => compiler::compile_commonjs(source).map(Unit::Function),
        Format::Module => compiler::compile_module(source).map(|it| Unit::Module(it.into())),
    }
}
