//! A compiled pattern: the instructions of the matcher and the tables they refer to.

use std::cell::OnceCell;

use memchr::memmem::Finder;

use super::case::Folding;
use super::class::Class;
use super::guard::{END, Guard};
use super::sieve::Sieve;
use super::tree::{Assertion, Direction};

/// An index into [`Program::code`].
pub type Address = u32;
/// Group `n` keeps its start and end in registers `2n` and `2n + 1`. Working registers follow.
pub type Register = u32;

/// In the registers of a group that has not matched.
pub const UNSET: u32 = u32::MAX;

#[derive(Default)]
pub struct Program {
    pub code: Vec<Instruction>,
    pub literals: Vec<u16>,
    pub classes: Vec<Class>,
    pub runs: Vec<Run>,
    /// For each fork, what its preferred path and its fallback can begin with.
    pub fork_guards: Vec<[Guard; 2]>,
    pub switches: Vec<[Address; END + 1]>,
    pub start: Start,
    pub group_count: usize,
    pub register_count: usize,
    pub unicode: bool,
    /// The work that an attempt, a round of a loop or a backtrack counts as. It pays for the
    /// instructions up to the next of those.
    pub step_cost: usize,
}

impl Program {
    /// Where the instruction at `address` may go on, now or on backtracking, other than to the next.
    pub fn jumps(&self, address: usize) -> impl Iterator<Item = usize> {
        // A switch only takes a short cut along the forks that follow it.
        let targets = match self.code[address] {
            Instruction::Jump(target) | Instruction::Iterate { head: target, .. } => {
                [Some(target), None]
            }
            Instruction::Fork { preferred, fallback, .. } => [Some(preferred), Some(fallback)],
            Instruction::Count { exit, .. } => [Some(address as Address + 2), Some(exit)],
            _ => [None, None],
        };
        targets.into_iter().flatten().map(|target| target as usize)
    }

    pub fn memory_size(&self) -> usize {
        size_of_val(&*self.code)
            + size_of_val(&*self.literals)
            + self.classes.iter().map(Class::memory_size).sum::<usize>()
            + size_of_val(&*self.runs)
            + size_of_val(&*self.fork_guards)
            + size_of_val(&*self.switches)
            + self.start.skip.as_deref().map_or(0, Class::memory_size)
            + self.start.within_line.as_deref().map_or(0, Class::memory_size)
            + self.start.landmark.as_deref().map_or(0, size_of_val)
    }
}

/// An instruction either fails, which backtracks, or goes on: to the next, unless it says where.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Instruction {
    Unit(u16),
    /// Consumes a range of [`Program::literals`].
    Literal {
        start: u32,
        end: u32,
    },
    /// Consumes one member of a class.
    Class(u32),
    ClassBackward(u32),
    /// Looks around at a single character.
    Peek {
        class: u32,
        direction: Direction,
        negated: bool,
    },
    /// Consumes all it can of a [`Run`], and gives none back.
    PossessiveRun(u32),
    GreedyRun(u32),
    LazyRun(u32),
    Assert(Assertion),
    Backreference {
        group: u32,
        direction: Direction,
        folding: Option<Folding>,
    },
    Jump(Address),
    /// Takes one path and leaves the other for backtracking, as far as their guards allow.
    Fork {
        preferred: Address,
        fallback: Address,
        guards: u32,
    },
    /// Jumps to the first branch of an alternation that the next unit allows.
    Switch(u32),
    /// Stores the position.
    Save(Register),
    /// A `Save` that backtracking need not undo, since every other way to a match comes here again.
    Mark(Register),
    /// Unsets a range of registers.
    Clear {
        start: Register,
        end: Register,
    },
    /// Starts an iteration, which is where work is counted and the backtrack stack is measured.
    Round,
    /// Fails an iteration that is still at the saved position.
    RequireProgress(Register),
    ResetCounter(Register),
    /// Leaves the loop after `max` iterations, and skips the fork that follows until `min`.
    Count {
        counter: Register,
        min: u32,
        max: u32,
        exit: Address,
    },
    /// Like `RequireProgress`, but the first `min` iterations may be empty.
    RequireProgressAfter {
        saved: Register,
        counter: Register,
        min: u32,
    },
    /// Counts an iteration and jumps back to the `Count`.
    Iterate {
        counter: Register,
        head: Address,
    },
    /// Stores the height of the backtrack stack, and the position in the register after that.
    EnterLook(Register),
    /// Forgets the choices made since `EnterLook` and returns to its position.
    AcceptLook(Look),
    /// Undoes everything since `EnterLook`, and fails.
    RejectLook(Look),
    Match,
}

/// How a lookaround ends.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    /// Those of its `EnterLook`.
    pub registers: Register,
    /// Without groups inside it, it has assigned nothing that backtracking must undo.
    pub has_groups: bool,
}

/// A forward repetition of one class, which needs one backtrack entry however long it is.
pub struct Run {
    pub class: u32,
    pub min: u32,
    pub max: u32,
    /// What the rest of the pattern can begin with.
    pub follow: Guard,
}

/// A literal that every match contains.
pub struct Landmark {
    pub finder: Finder<'static>,
    /// The most characters of a match that can come before it.
    pub max_offset: u32,
}

/// What is known of where a match can start. The default is nothing.
#[derive(Default)]
pub struct Start {
    pub min_length: usize,
    /// What a match can begin with.
    pub first: Guard,
    /// What it can begin with anywhere but at position 0.
    pub later: Guard,
    /// Whether a match can start only at position 0.
    pub anchored: bool,
    /// Whether the pattern is only its landmark, or only one character.
    pub is_whole: bool,
    /// The units that `later` rules out, if the pattern is whole or a scan for the rest is quick.
    pub skip: Option<Box<Class>>,
    pub landmark: Option<Box<Landmark>>,
    /// All that does not end a line, if a match can start only where a line does.
    pub within_line: Option<Box<Class>>,
    /// Made for the first long scan.
    pub sieve: OnceCell<Option<Box<Sieve>>>,
    /// The class of an unbounded run that opens the pattern. When an attempt fails, so would those
    /// that start further along the run: they try the rest of the pattern at the same positions.
    pub leading_run: Option<u32>,
}
