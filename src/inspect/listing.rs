//! A function's instructions as text, made once for all the steps that show them.

use crate::bytecode::disassembler::{InstructionFormatter, function_name};
use crate::bytecode::{Function, FunctionKind, Instruction, Location};
use foldhash::HashMap;
use std::rc::Rc;
use std::sync::Arc;

/// A script can make functions without end, so the cache starts again at this size.
const MAX_CACHED: usize = 10_000;

/// How far before a function the target of its assignment is looked for.
const LONGEST_TARGET: usize = 120;

/// A function's name. One that is assigned to a property has none in the language, so that goes by
/// the target as it is written, such as `Point.prototype.move`.
pub fn display_name(function: &Function) -> String {
    let (text, start) = (&function.source.text, function.location.start as usize);
    let is_part = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$' | '.' | '#');
    let before = text.get(text.ceil_char_boundary(start.saturating_sub(LONGEST_TARGET))..start);
    let target = before
        .filter(|_| matches!(function.kind, FunctionKind::Ordinary | FunctionKind::Arrow))
        .and_then(|before| before.trim_end().strip_suffix('='))
        .and_then(|before| before.trim_end().rsplit(|it| !is_part(it)).next())
        .filter(|target| function.name.is_empty() && target.contains('.'));
    target.map_or_else(|| function_name(function), String::from)
}

pub struct Listing {
    pub function: Arc<Function>,
    pub name: String,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub offset: u32,
    pub instruction: Instruction,
    /// The mnemonic and the operands, cut to a width.
    pub text: String,
    pub operands: Vec<String>,
    pub location: Location,
}

impl Listing {
    fn new(function: &Arc<Function>) -> Self {
        let formatter = InstructionFormatter::new(function);
        let mut changes = function.locations.entries().peekable();
        let mut location = function.location;
        let rows = function.instructions().map(|(offset, instruction)| {
            while let Some((_, next)) = changes.next_if(|&(from, _)| from <= offset) {
                location = next;
            }
            let text = formatter.format(offset, instruction);
            let operands = formatter.operands(offset, instruction);
            Row { offset, instruction, text, operands, location }
        });
        Self { rows: rows.collect(), name: display_name(function), function: function.clone() }
    }

    /// The position of the row for the instruction at `offset`.
    pub fn index_of(&self, offset: u32) -> usize {
        self.rows.partition_point(|row| row.offset <= offset).saturating_sub(1)
    }
}

/// Each listing keeps its function alive, so an address names only one.
#[derive(Default)]
pub struct Listings(HashMap<*const Function, Rc<Listing>>);

impl Listings {
    pub fn of(&mut self, function: &Arc<Function>) -> Rc<Listing> {
        if self.0.len() > MAX_CACHED {
            self.0.clear();
        }
        let listing = self.0.entry(Arc::as_ptr(function));
        listing.or_insert_with(|| Rc::new(Listing::new(function))).clone()
    }
}
