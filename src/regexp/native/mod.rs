//! Compiles a program to machine code, for text of one width.
//!
//! The code does just what the interpreter in `matcher` does: it makes the same choices, pushes an
//! entry where that does, and counts the same work. So no limit can tell the two apart. It calls
//! nothing. For whatever is rare or long it returns with a [`Request`], and is then resumed.

mod activation;
mod characters;
mod emitter;
mod instructions;
mod runs;
mod search;
mod tables;

use std::cell::{Cell, OnceCell};

pub use activation::{Activation, Stack};

use self::emitter::Emitter;
use super::case::Folding;
use super::program::Program;
use super::tree::Direction;
use crate::machine_code::{self, CodeSpace, Placed};

/// A larger pattern stays with the interpreter, which bounds the pause to compile one.
const MAX_INSTRUCTIONS: usize = 1 << 14;
const MAX_LITERALS: usize = 1 << 16;
const MAX_REGISTERS: usize = 1 << 11;
const MAX_CODE_BYTES: usize = 512 << 10;

/// Why the code has returned.
#[derive(Clone, Copy, Debug)]
pub enum Request {
    /// It is done, and the registers have the match.
    Matched,
    /// It is done, and no match starts before its position.
    Exhausted,
    /// A poll is due.
    Poll,
    /// The backtrack stack is full.
    Room,
    /// Where does this run, which is a long one, end?
    Span { class: u32, max: u32 },
    /// Where does this backreference end, if it matches?
    Backreference { group: u32, direction: Direction, folding: Option<Folding> },
}

pub struct Code {
    placed: Placed,
    /// What each number that the code can return with stands for.
    requests: Vec<Request>,
    is_wide: bool,
    register_count: usize,
    /// The most entries that can be pushed between two looks at the height of the stack.
    unmeasured_entries: usize,
}

/// A pattern's code for one width of text.
#[derive(Default)]
pub struct Slot {
    /// How much has been interpreted.
    pub heat: Cell<usize>,
    /// Holds none if the pattern turned out not to compile.
    pub code: OnceCell<Option<Box<Code>>>,
}

#[derive(Default)]
pub struct Codes([Slot; 2]);

impl Codes {
    #[inline(always)]
    pub fn for_width(&self, is_wide: bool) -> &Slot {
        &self.0[usize::from(is_wide)]
    }

    pub fn size(&self) -> usize {
        let codes = self.0.iter().filter_map(|slot| slot.code.get()?.as_ref());
        codes.map(|code| code.placed.size + size_of_val(&*code.requests)).sum()
    }
}

/// Gives none if the pattern is too large, or the system refuses executable memory.
pub fn compile(program: &Program, is_wide: bool, space: &CodeSpace) -> Option<Box<Code>> {
    let is_wanted = machine_code::is_supported()
        && program.code.len() <= MAX_INSTRUCTIONS
        && program.literals.len() <= MAX_LITERALS
        && program.register_count <= MAX_REGISTERS;
    if !is_wanted {
        return None;
    }
    let mut emitter = Emitter::new(program, is_wide);
    emitter.search()?;
    let Emitter { out, requests, pushes, .. } = emitter;
    Some(Box::new(Code {
        placed: space.place(&out.finish())?,
        requests,
        is_wide,
        register_count: program.register_count,
        unmeasured_entries: pushes,
    }))
}
