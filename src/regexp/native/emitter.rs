//! The state of a compilation, the roles of the registers, and the steps that all the code shares.

use std::mem::offset_of;

use super::Request;
use super::activation::Entry;
use super::tables::Tables;
use crate::machine_code::Condition::*;
use crate::machine_code::Size::{self, *};
use crate::machine_code::{
    Address, Assembler, CALLEE_SAVED, CALLER_SAVED, Input, Label, Operator, Register, TEMPORARY,
};
use crate::regexp::guard::{Guard, WIDE};
use crate::regexp::program::{self, Instruction, Program};

pub const FRAME: Register = CALLER_SAVED[0];
pub const TEXT: Register = CALLER_SAVED[1];
pub const LENGTH: Register = CALLER_SAVED[2];
/// An index into the text, which is never past its end within an attempt.
pub const POSITION: Register = CALLER_SAVED[3];
/// The address of the top entry of the backtrack stack.
pub const TOP: Register = CALLER_SAVED[4];
pub const WORK_LEFT: Register = CALLER_SAVED[5];
pub const REGISTERS: Register = CALLEE_SAVED[0];
pub const TABLES: Register = CALLEE_SAVED[1];
/// These two belong to the run or backreference at hand, and are kept across requests.
pub const FLOOR: Register = CALLEE_SAVED[2];
pub const COUNT: Register = CALLEE_SAVED[3];
/// The far side of a character that may be a surrogate pair. This and the rest are not kept.
pub const PAST: Register = CALLEE_SAVED[4];
pub const UNIT: Register = TEMPORARY;
pub const SCRATCH: Register = CALLER_SAVED[6];
pub const SECOND_SCRATCH: Register = CALLEE_SAVED[5];
/// Those of the above that the caller must find unchanged.
pub const SAVED: [Register; 6] = [REGISTERS, TABLES, FLOOR, COUNT, PAST, SECOND_SCRATCH];

pub const ENTRY_BYTES: i64 = size_of::<Entry>() as i64;
pub const HANDLER_OFFSET: i32 = offset_of!(Entry, handler) as i32;
pub const HANDLER: Address = TOP.at(HANDLER_OFFSET);
pub const FIRST: Address = TOP.at(offset_of!(Entry, first) as i32);
pub const SECOND: Address = TOP.at(offset_of!(Entry, second) as i32);

/// Short cuts along a chain of forks stop after this many, which keeps compiling linear.
const MAX_SKIPPED_FORKS: usize = 128;

/// The address of a field of the frame.
macro_rules! field {
    ($name:ident) => {
        FRAME.at(std::mem::offset_of!(super::activation::Frame, $name) as i32)
    };
}
pub(super) use field;

/// The address of one of the program's registers.
pub fn register(register: program::Register) -> Address {
    REGISTERS.at(register as i32 * size_of::<u32>() as i32)
}

type Deferred<'a> = Box<dyn FnOnce(&mut Emitter<'a>) + 'a>;

pub struct Emitter<'a> {
    pub out: Assembler,
    pub program: &'a Program,
    pub is_wide: bool,
    pub tables: Tables,
    pub requests: Vec<Request>,
    /// How many places push an entry.
    pub pushes: usize,
    /// The instruction at hand.
    pub address: usize,
    pub labels: Vec<Label>,
    /// For each instruction, what can come next in the text on any path to it.
    pub arriving: Vec<Guard>,
    /// Where to go on failing. Until anything has been pushed, that is straight to the next attempt.
    pub fail: Label,
    /// Jumps to the handler of the top entry.
    pub backtrack: Label,
    /// The handler that puts back a register.
    pub restore: Label,
    /// Returns with the request in `UNIT`, to be resumed at the address in `SCRATCH`.
    pub suspend: Label,
    pub deferred: Vec<(Label, Deferred<'a>)>,
}

impl<'a> Emitter<'a> {
    pub fn new(program: &'a Program, is_wide: bool) -> Self {
        let mut out = Assembler::default();
        Self {
            labels: program.code.iter().map(|_| out.label()).collect(),
            fail: out.label(),
            backtrack: out.label(),
            restore: out.label(),
            suspend: out.label(),
            out,
            program,
            is_wide,
            tables: Tables::default(),
            requests: Vec::new(),
            pushes: 0,
            address: 0,
            arriving: vec![Guard::NONE; program.code.len()],
            deferred: Vec::new(),
        }
    }

    /// All that can come next in text of this width.
    pub fn anything(&self) -> Guard {
        if self.is_wide { Guard::ALL } else { Guard::ALL - Guard::only(WIDE) }
    }

    pub fn unit_size(&self) -> Size {
        if self.is_wide { Bits16 } else { Bits8 }
    }

    /// The address of the unit that is `offset` units past an index.
    pub fn unit_at(&self, index: Register, offset: i32) -> Address {
        TEXT.indexed(index, self.unit_size()).plus(offset << u8::from(self.is_wide))
    }

    pub fn load_unit(&mut self, target: Register, index: Register, offset: i32) {
        self.out.load(self.unit_size(), target, self.unit_at(index, offset));
    }

    pub fn add(&mut self, target: Register, amount: impl Into<Input>) {
        self.out.operate(Operator::Add, Bits64, target, target, amount);
    }

    pub fn subtract(&mut self, target: Register, amount: impl Into<Input>) {
        self.out.operate(Operator::Subtract, Bits64, target, target, amount);
    }

    /// A label that is bound here.
    pub fn here(&mut self) -> Label {
        let label = self.out.label();
        self.out.bind(label);
        label
    }

    /// The label of code that is written after all the rest, out of the way.
    pub fn aside(&mut self, write: impl FnOnce(&mut Self) + 'a) -> Label {
        let label = self.out.label();
        self.deferred.push((label, Box::new(write)));
        label
    }

    /// Where to jump to go on at `target`, when what comes next is known to be among `known`.
    pub fn edge(&mut self, mut target: usize, known: Guard) -> Label {
        if target <= self.address {
            assert!(known - self.arriving[target] == Guard::NONE, "a loop's edges are foreseen");
            return self.labels[target];
        }
        for _ in 0..MAX_SKIPPED_FORKS {
            match self.program.code[target] {
                Instruction::Fork { fallback, guards, .. }
                    if fallback as usize > target
                        && self.program.fork_guards[guards as usize][0] & known == Guard::NONE =>
                {
                    target = fallback as usize;
                }
                _ => break,
            }
        }
        self.arriving[target] = self.arriving[target] | known;
        self.labels[target]
    }

    /// Ends an instruction by going on at `target`.
    pub fn go(&mut self, target: usize, known: Guard) {
        let label = self.edge(target, known);
        if self.labels.get(self.address + 1) != Some(&label) {
            self.out.jump(label);
        }
    }

    /// Pushes an entry, whose other fields are for the caller to fill.
    pub fn push(&mut self, handler: Label) {
        self.add(TOP, ENTRY_BYTES);
        self.out.address_of_label(SCRATCH, handler);
        self.out.store(Bits64, HANDLER, SCRATCH);
        self.pushes += 1;
        self.fail = self.backtrack;
    }

    /// A handler that takes its entry's position and `second` field, and goes on at `target`.
    pub fn choice_handler(&mut self, second: Option<Register>, target: Label) -> Label {
        self.aside(move |this| {
            this.out.load(Bits32, POSITION, FIRST);
            if let Some(second) = second {
                this.out.load(Bits32, second, SECOND);
            }
            this.subtract(TOP, ENTRY_BYTES);
            this.charge_and_go(this.program.step_cost, target);
        })
    }

    /// Sets a register in a way that backtracking undoes. The value may not be in `SCRATCH`.
    pub fn assign(&mut self, target: program::Register, value: impl Into<Input>) {
        self.push(self.restore);
        self.out.store(Bits32, FIRST, register(target));
        self.out.store(Bits32, SECOND, i64::from(target));
        self.out.store(Bits32, register(target), value);
    }

    /// Returns with a request, and goes on at `resume` afterwards.
    pub fn request(&mut self, request: Request, resume: Label) {
        self.out.address_of_label(SCRATCH, resume);
        self.number_request(request);
        self.out.jump(self.suspend);
    }

    pub fn number_request(&mut self, request: Request) {
        self.out.constant(UNIT, self.requests.len() as i64);
        self.requests.push(request);
    }

    /// Counts work, and polls if that is due.
    pub fn charge(&mut self, work: usize) {
        let resume = self.out.label();
        let poll = self.aside(move |this| this.request(Request::Poll, resume));
        self.subtract(WORK_LEFT, work as i64);
        self.out.branch(Bits64, WORK_LEFT, Less, 0, poll);
        self.out.bind(resume);
    }

    /// The same, and then jumps.
    pub fn charge_and_go(&mut self, work: usize, target: Label) {
        self.subtract(WORK_LEFT, work as i64);
        self.out.branch(Bits64, WORK_LEFT, GreaterOrEqual, 0, target);
        self.request(Request::Poll, target);
    }
}
