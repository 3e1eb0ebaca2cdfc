//! Compiled code as bytes, of which each function's body is decoded when it is first called.
//!
//! The bytes mean something only to the [`BUILD`] that wrote them, and only with the same source.
//! Whoever stores them checks both, and that they are intact. Decoding never panics, whatever it is
//! given, but the VM trusts what comes out.

mod field;
mod function;
mod tables;
#[cfg(test)]
mod tests;

use super::outline::Outlines;
use crate::bytecode::{Function, Module, Source};
use field::{Field, Reader, Writer};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A digest of the engine's source code.
pub const BUILD: &str = env!("JOKE_BUILD");

/// All that one source compiles to.
#[derive(Clone, Debug)]
pub enum Unit {
    Function(Arc<Function>),
    Module(Arc<Module>),
}

impl Unit {
    pub fn source(&self) -> &Arc<Source> {
        match self {
            Self::Function(function) => &function.source,
            Self::Module(module) => &module.body.source,
        }
    }
}

/// What to do with the functions that have not been assembled yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unused {
    Assemble,
    LeaveAsText,
}

/// Part of a buffer that is shared, perhaps with other sources' code.
#[derive(Clone)]
pub struct Bytes {
    pub buffer: Arc<Vec<u8>>,
    pub range: Range<usize>,
}

impl Bytes {
    pub fn as_slice(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len(), buffer: Arc::new(bytes) }
    }
}

/// What the functions that are still encoded share.
struct Image {
    buffer: Arc<Vec<u8>>,
    outline_bytes: Range<usize>,
    outlines: OnceLock<Option<Arc<Outlines>>>,
}

impl Image {
    fn outlines(self: &Arc<Self>, source: &Arc<Source>) -> Option<Arc<Outlines>> {
        let decode = || Outlines::read(&mut Reader::new(self, source, self.outline_bytes.clone()));
        self.outlines.get_or_init(|| decode().map(Arc::new)).clone()
    }
}

/// Appends a unit: whether it is a module, its code, and then the outlines if it needs them.
pub fn encode(unit: &Unit, unused: Unused, bytes: &mut Vec<u8>) {
    let mut writer = Writer::new(bytes, unused);
    matches!(unit, Unit::Module(_)).write(&mut writer);
    writer.section(|writer| match unit {
        Unit::Function(function) => function::write_all(writer, std::slice::from_ref(function)),
        Unit::Module(module) => module.write(writer),
    });
    match (writer.copied_from.take(), writer.outlines.take()) {
        (Some(image), _) if !image.outline_bytes.is_empty() => {
            writer.bytes.extend_from_slice(&image.buffer[image.outline_bytes.clone()]);
        }
        (_, Some(outlines)) => outlines.write(&mut writer),
        _ => {}
    }
}

/// Whether these bytes hold a module.
pub fn is_module(bytes: &[u8]) -> bool {
    bytes.first() == Some(&1)
}

pub fn decode(bytes: Bytes, source: &Arc<Source>) -> Option<Unit> {
    let (length, _) = bytes.as_slice().get(1..)?.split_first_chunk()?;
    let start = bytes.range.start + 1 + length.len();
    let end = start.checked_add(u32::from_le_bytes(*length) as usize)?;
    let outline_bytes = (end <= bytes.range.end).then_some(end..bytes.range.end)?;
    let is_module = is_module(bytes.as_slice());
    let image = Arc::new(Image { buffer: bytes.buffer, outline_bytes, outlines: OnceLock::new() });
    let reader = &mut Reader::new(&image, source, start..end);
    Some(match is_module {
        true => Unit::Module(Arc::new(Module::read(reader)?)),
        false => Unit::Function(function::read_all(reader)?.pop()?),
    })
}

/// Whether every body and recipe in these bytes can be read. It assembles nothing.
pub fn is_well_formed(bytes: Vec<u8>) -> bool {
    let mut pending = match decode(bytes.into(), &Arc::new(Source::new("", ""))) {
        Some(Unit::Function(function)) => vec![function],
        Some(Unit::Module(module)) => vec![module.prologue.clone(), module.body.clone()],
        None => return false,
    };
    while let Some(function) = pending.pop() {
        let Some(nested) = function::read_nested(&function) else { return false };
        pending.extend(nested);
    }
    true
}
