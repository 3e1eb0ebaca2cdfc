//! The variables that a step shows, each as the program would read it there.

use crate::bytecode::{CaptureIndex, CaptureSource, Constant, Instruction, Name};
use crate::compiler::parse::COMMON_JS_PARAMETERS;
use crate::heap::{Heap, Value};
use crate::inspect::listing::Listing;
use crate::inspect::naming::is_file_body;
use crate::inspect::preview::through_cell;
use crate::vm::FrameView;
use indexmap::{IndexMap, IndexSet};

/// What is worked out once for a function.
pub struct Locals(Vec<Local>);

struct Local {
    name: String,
    source: CaptureSource,
    range: std::ops::Range<u32>,
    /// Before this offset, the local still holds what its last user left there.
    cleared_at: u32,
}

impl Locals {
    pub fn new(listing: &Listing) -> Self {
        use Instruction::*;
        let function = &listing.function;
        let rows_from = |offset| listing.rows[listing.index_of(offset)..].iter();
        let is_mentioned = |name: &str| function.source.text.contains(name);
        let given = if is_file_body(function) { &COMMON_JS_PARAMETERS[..] } else { &[] };
        let locals = function.variables.iter().map(|variable| {
            let rows = rows_from(variable.range.start).take_while(|it| it.offset < variable.range.end);
            let mut clearings = rows.filter(|row| {
                matches!(row.instruction, ClearLocal { local } | MakeCell { local } if local == variable.local)
            });
            Local {
                name: variable.name.to_string(),
                source: CaptureSource::Local(variable.local),
                range: variable.range.clone(),
                cleared_at: clearings.next().map_or(0, |row| row.offset + 1),
            }
        });
        let captures = (0..).zip(&function.captures).map(|(index, capture)| Local {
            name: capture.name.to_string(),
            source: CaptureSource::Capture(CaptureIndex(index)),
            range: 0..u32::MAX,
            cleared_at: 0,
        });
        // These are the assembler's own, or have no value until they are used.
        let is_shown = |Local { name, .. }: &Local| {
            !name.starts_with(['%', '#'])
                && name != "arguments"
                && (!given.contains(&name.as_str()) || is_mentioned(name))
        };
        Self(locals.chain(captures).filter(is_shown).collect())
    }

    /// Innermost first, without those that another of the same name hides.
    pub fn read<'gc>(&self, frame: FrameView<'gc>) -> IndexMap<&str, Value<'gc>> {
        let (offset, mut values) = (frame.offset(), IndexMap::new());
        for local in self.0.iter().filter(|local| local.range.contains(&offset)) {
            values.entry(local.name.as_str()).or_insert_with(|| match offset < local.cleared_at {
                true => Value::HOLE,
                false => through_cell(frame.capture(local.source)),
            });
        }
        values
    }
}

/// The global variables that scripts have declared or assigned, which no frame holds.
#[derive(Default)]
pub struct Globals(IndexSet<String>);

impl Globals {
    pub fn note(&mut self, frame: FrameView<'_>, instruction: Instruction) {
        let (Instruction::DeclareGlobals { declarations: index }
        | Instruction::StoreGlobal { name: index, .. }) = instruction
        else {
            return;
        };
        let names: Vec<&Name> = match &frame.code.function.constants[usize::from(index)] {
            Constant::String(name) => vec![name],
            Constant::Declarations(it) => {
                let lists =
                    [&it.functions, &it.variables, &it.block_functions, &it.mutable, &it.constant];
                lists.into_iter().flatten().collect()
            }
            _ => Vec::new(),
        };
        self.0.extend(names.into_iter().map(ToString::to_string));
    }

    pub fn read<'gc>(&self, heap: &Heap<'gc>) -> IndexMap<&str, Value<'gc>> {
        let (realm, names) = (heap.realm(), self.0.iter());
        let read = |key| match realm.lexical(key) {
            Some(variable) => Some(variable.cell.get()),
            None => Some(realm.global(heap).get_own(heap, key)?.value),
        };
        names.filter_map(|name| Some((name.as_str(), read(heap.key_for_str(name))?))).collect()
    }
}
