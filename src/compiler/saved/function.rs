//! How functions are saved: each as a header, and a section that is read on its first call.

use super::field::{Field, Reader, Writer};
use super::{Image, Unused};
use crate::bytecode::{Body, Function, LazyBody, Recipe};
use crate::compiler::deferred::{MISMATCH, Unassembled, throwing_body};
use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// Functions nest as deep as the compiler's own stack allowed, so writing may need more.
const STACK_RESERVE: usize = 128 << 10;
const STACK_GROWTH: usize = 4 << 20;

/// The recipe of a function whose section has not been read.
struct Encoded {
    image: Arc<Image>,
    section: Range<usize>,
}

impl fmt::Debug for Encoded {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Encoded").field(&self.section).finish()
    }
}

enum Section {
    Assembled(Box<Body>),
    Text(Unassembled),
}

impl Encoded {
    fn read(&self, function: &Function) -> Option<Section> {
        let reader = &mut Reader::new(&self.image, &function.source, self.section.clone());
        if bool::read(reader)? {
            return Field::read(reader).map(Section::Assembled);
        }
        let recipe = Unassembled::read(reader)?;
        (recipe.captured.len() == function.captures.len()).then_some(Section::Text(recipe))
    }
}

impl Recipe for Encoded {
    fn make(&self, function: &Function) -> Box<Body> {
        match self.read(function) {
            Some(Section::Assembled(body)) => body,
            Some(Section::Text(recipe)) => recipe.make(function),
            None => Box::new(throwing_body(function, MISMATCH)),
        }
    }
}

/// The functions in the section of one that has been decoded, if it can be read.
pub(super) fn read_nested(function: &Function) -> Option<Vec<Arc<Function>>> {
    let LazyBody::Deferred(_, recipe) = &function.body else { return None };
    let recipe: &dyn Any = &**recipe;
    Some(match recipe.downcast_ref::<Encoded>()?.read(function)? {
        Section::Assembled(body) => body.functions.into(),
        Section::Text(_) => Vec::new(),
    })
}

/// Writes the sections and then the headers. This comes first in whatever holds the functions, since
/// each section numbers its names afresh.
pub(super) fn write_all(writer: &mut Writer, functions: &[Arc<Function>]) {
    functions.len().write(writer);
    if !functions.is_empty() {
        crate::base::stack::maybe_grow(STACK_RESERVE, STACK_GROWTH, || {
            functions.iter().for_each(|it| writer.section(|writer| write_section(writer, it)));
        });
    }
    writer.restart_numbering();
    functions.iter().for_each(|function| write_header(writer, function));
}

pub(super) fn read_all(reader: &mut Reader) -> Option<Vec<Arc<Function>>> {
    let sections = reader.list(Reader::section)?;
    let mut functions = Vec::with_capacity(sections.len());
    for section in sections {
        functions.push(Arc::new(read_header(reader, section)?.measured()));
    }
    Some(functions)
}

fn write_header(writer: &mut Writer, function: &Function) {
    function.name.write(writer);
    function.kind.write(writer);
    function.flags.write(writer);
    function.length.write(writer);
    function.parameter_count.write(writer);
    function.captures.write(writer);
    function.location.write(writer);
}

fn read_header(reader: &mut Reader, section: Range<usize>) -> Option<Function> {
    Some(Function {
        name: Field::read(reader)?,
        kind: Field::read(reader)?,
        flags: Field::read(reader)?,
        length: Field::read(reader)?,
        parameter_count: Field::read(reader)?,
        captures: Field::read(reader)?,
        location: Field::read(reader)?,
        source: reader.source.clone(),
        footprint: 0,
        body: LazyBody::deferred(Encoded { image: reader.image.clone(), section }),
    })
}

/// Whether the function is assembled, and then its body or its recipe.
fn write_section(writer: &mut Writer, function: &Function) {
    let body: &Body = match &function.body {
        LazyBody::Ready(body) => body,
        LazyBody::Deferred(_, recipe) => {
            let assembles = writer.unused == Unused::Assemble;
            let body = if assembles { Some(&**function) } else { function.body.get() };
            match body.filter(|body| !body.is_stand_in) {
                Some(body) => body,
                None => return write_recipe(writer, &**recipe),
            }
        }
    };
    true.write(writer);
    body.write(writer);
}

fn write_recipe(writer: &mut Writer, recipe: &dyn Any) {
    if let Some(Encoded { image, section }) = recipe.downcast_ref() {
        writer.bytes.extend_from_slice(&image.buffer[section.clone()]);
        writer.copied_from.get_or_insert_with(|| image.clone());
    } else {
        false.write(writer);
        recipe.downcast_ref::<Unassembled>().expect("there are two recipes").write(writer);
    }
}

impl Field for Body {
    fn write(&self, writer: &mut Writer) {
        write_all(writer, &self.functions);
        self.local_count.write(writer);
        self.temporary_count.write(writer);
        writer.block(&self.code);
        self.locations.write(writer);
        self.constants.write(writer);
        self.labels.write(writer);
        self.handlers.write(writer);
        self.switches.write(writer);
        self.eval_sites.write(writer);
        self.variables.write(writer);
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        Some(Self {
            functions: read_all(reader)?.into(),
            local_count: Field::read(reader)?,
            temporary_count: Field::read(reader)?,
            code: reader.block()?.into(),
            locations: Field::read(reader)?,
            constants: Field::read(reader)?,
            labels: Field::read(reader)?,
            handlers: Field::read(reader)?,
            switches: Field::read(reader)?,
            eval_sites: Field::read(reader)?,
            variables: Field::read(reader)?,
            debug: None,
            is_stand_in: false,
        })
    }
}

impl Field for Unassembled {
    fn write(&self, writer: &mut Writer) {
        self.text.write(writer);
        self.captured.write(writer);
        self.outlines.is_some().write(writer);
        self.has_parameters.write(writer);
        self.has_own_name.write(writer);
        self.is_in_module.write(writer);
        if writer.outlines.is_none() {
            writer.outlines = self.outlines.clone();
        }
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        Some(Self {
            text: Range::read(reader).filter(|text| !text.is_empty())?,
            captured: Field::read(reader)?,
            outlines: match bool::read(reader)? {
                true => Some(reader.image.outlines(reader.source)?),
                false => None,
            },
            has_parameters: Field::read(reader)?,
            has_own_name: Field::read(reader)?,
            is_in_module: Field::read(reader)?,
        })
    }
}
