//! The bytes that scripts and modules are saved as. Users store these, so the layout never changes.
//!
//! | Part | Bytes |
//! |---|---|
//! | [`MAGIC`] | 8 |
//! | [`VERSION`], and then the [`Kind`] | 1 each |
//! | The name, the JavaScript, the build and the code | Each a little-endian `u64` length, and that many |
//! | SipHash-1-3-128 of all the above, with a key of zeros | 16 |
//!
//! The code is in whatever form its build chose. Any other build compiles the JavaScript again.

use super::error::Details;
use super::{Error, Result};
use crate::bytecode::{FunctionKind, Source};
use crate::compiler::saved::{self, BUILD, Unit, Unused};
use crate::compiler::{self, typescript};
use siphasher::sip128::SipHasher13;
use std::sync::Arc;

const MAGIC: &[u8] = b"\x89joke\r\n\0";
const VERSION: u8 = 1;
const CHECKSUM_BYTES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Script = 0,
    Module = 1,
}

/// Whether the code in saved bytes may be run as it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trust {
    Code,
    OnlySource,
}

/// The name says whether the text is TypeScript.
pub(super) fn compile(kind: Kind, name: &str, text: &str) -> Result<Unit> {
    let mut source = Source::new(name, text);
    if super::modules::is_typescript(name) {
        let text = typescript::to_javascript(&source);
        let text = text.map_err(|error| Details::of_syntax_error(&source, &error).into_error())?;
        source = Source::new(name, text);
    }
    compile_javascript(kind, Arc::new(source))
}

pub(super) fn compile_javascript(kind: Kind, source: Arc<Source>) -> Result<Unit> {
    let unit = match kind {
        Kind::Script => compiler::compile_script(source.clone()).map(Unit::Function),
        Kind::Module => compiler::compile_module(source.clone()).map(|it| Unit::Module(it.into())),
    };
    unit.map_err(|error| Details::of_syntax_error(&source, &error).into_error())
}

fn checksum(bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    SipHasher13::new().hash(bytes).as_u128().to_le_bytes()
}

pub(super) fn to_bytes(kind: Kind, unit: &Unit) -> Vec<u8> {
    let (source, mut code) = (unit.source(), Vec::new());
    saved::encode(unit, Unused::Assemble, &mut code);
    let mut bytes = [MAGIC, &[VERSION, kind as u8]].concat();
    for part in [source.name.as_bytes(), source.text.as_bytes(), BUILD.as_bytes(), &code] {
        bytes.extend((part.len() as u64).to_le_bytes());
        bytes.extend(part);
    }
    bytes.extend(checksum(&bytes));
    bytes
}

pub(super) fn from_bytes(kind: Kind, bytes: &[u8], trust: Trust) -> Result<Unit> {
    let damaged = || Error::new("The saved code is damaged");
    if !bytes.starts_with(MAGIC) {
        return Err(Error::new("These bytes are not code that joke has saved"));
    }
    let (contents, expected) = bytes.split_last_chunk().ok_or_else(damaged)?;
    let intact = contents.strip_prefix(MAGIC).filter(|_| checksum(contents) == *expected);
    let (&[version, found], mut rest) =
        intact.and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
    if version != VERSION {
        return Err(Error::new("The saved code is from a later release of joke"));
    } else if found != kind as u8 {
        return Err(Error::new(match kind {
            Kind::Script => "The saved code is a module, not a script",
            Kind::Module => "The saved code is a script, not a module",
        }));
    }
    let mut part = || take_part(&mut rest).ok_or_else(damaged);
    let (name, text, build, code) = (part()?, part()?, part()?, part()?);
    let utf8 = |bytes| str::from_utf8(bytes).map_err(|_| damaged());
    let source = Arc::new(Source::new(utf8(name)?, utf8(text)?));
    if trust == Trust::OnlySource || build != BUILD.as_bytes() {
        return compile_javascript(kind, source);
    }
    let is_of_kind = |unit: &Unit| match unit {
        Unit::Function(it) => kind == Kind::Script && it.kind == FunctionKind::Script,
        Unit::Module(_) => kind == Kind::Module,
    };
    saved::decode(code.to_vec().into(), &source).filter(is_of_kind).ok_or_else(damaged)
}

fn take_part<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    bytes.split_off(..usize::try_from(u64::from_le_bytes(*length)).ok()?)
}
