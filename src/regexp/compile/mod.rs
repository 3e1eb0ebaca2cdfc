//! Turns a tree into a program.
//!
//! Every node is compiled knowing its `follow`: what the rest of the pattern can begin with.

mod facts;
mod paths;
mod repeat;
mod start;

use std::collections::HashMap;

use self::facts::Facts;
use super::case::Folding;
use super::class::Class;
use super::error::{Result, SyntaxError};
use super::flags::Flags;
use super::guard::{END, Guard};
use super::program::{Address, Instruction, Look, Program, Register};
use super::set::CharSet;
use super::tree::{Direction, Node, NodeId, Reference, Tree};
use crate::base::stack::StackLimit;

/// Keeps every address and table index far within 32 bits.
const MAX_INSTRUCTIONS: usize = 1 << 20;
const MAX_CLASSES: usize = 1 << 16;
/// With fewer branches, a chain of forks is as quick as a switch.
const MIN_SWITCH_BRANCHES: usize = 4;
/// Holds the place of an instruction whose target is not yet known.
const PLACEHOLDER: Instruction = Instruction::Match;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Optimized,
    /// Takes no short cuts, and so checks those that `Optimized` takes.
    #[cfg(test)]
    Plain,
}

pub fn compile(tree: &Tree, flags: Flags, stack: StackLimit, mode: Mode) -> Result<Program> {
    let group_count = tree.group_count as usize;
    let mut compiler = Compiler {
        tree,
        facts: facts::analyze(tree, Guard::ALL),
        program: Program {
            group_count,
            register_count: 2 * group_count,
            unicode: flags.is_unicode(),
            ..Program::default()
        },
        class_indices: HashMap::default(),
        groups_seen: 0,
        direction: Direction::Forward,
        mode,
        stack,
    };
    compiler.node(tree.root, Guard::ALL)?;
    compiler.emit(Instruction::Match);
    let mut program = compiler.program;
    if mode == Mode::Optimized {
        program.start = start::analyze(tree, &compiler.facts, &program);
        paths::mark_certain_groups(&mut program);
    }
    program.step_cost = paths::step_cost(&program);
    program.classes.shrink_to_fit();
    program.switches.shrink_to_fit();
    Ok(program)
}

struct Compiler<'a> {
    tree: &'a Tree,
    facts: Vec<Facts>,
    program: Program,
    class_indices: HashMap<CharSet, u32, foldhash::fast::FixedState>,
    groups_seen: usize,
    direction: Direction,
    mode: Mode,
    stack: StackLimit,
}

impl Compiler<'_> {
    fn node(&mut self, node: NodeId, follow: Guard) -> Result<()> {
        if self.stack.is_reached() {
            return Err(SyntaxError::TooDeep);
        }
        if self.program.code.len() > MAX_INSTRUCTIONS || self.program.classes.len() > MAX_CLASSES {
            return Err(SyntaxError::TooLarge);
        }
        let forward = self.direction == Direction::Forward;
        match self.tree.nodes[node] {
            Node::Unit(unit) if forward => self.emit(Instruction::Unit(unit)),
            Node::Unit(unit) => self.set(&CharSet::single(unit.into())),
            Node::Set(ref set) => self.set(set),
            Node::Sequence(ref terms) if self.optimizes() => self.sequence(terms, follow)?,
            Node::Sequence(ref terms) => self.plain_sequence(terms)?,
            Node::Alternation(ref branches) => self.alternation(branches, follow)?,
            Node::Capture { group, body } => {
                self.groups_seen += 1;
                self.emit(Instruction::Save(2 * group + u32::from(!forward)));
                self.node(body, follow)?;
                self.emit(Instruction::Save(2 * group + u32::from(forward)));
            }
            Node::Repeat(ref repeat) => self.repeat(repeat, follow)?,
            Node::Assertion(assertion) => self.emit(Instruction::Assert(assertion)),
            Node::Look { direction, negated, body } => self.look(direction, negated, body)?,
            Node::Backreference { target, folding } => self.backreference(target, folding),
        }
        Ok(())
    }

    /// Facts are about reading forwards, so nothing is made of them inside a lookbehind.
    fn optimizes(&self) -> bool {
        self.mode == Mode::Optimized && self.direction == Direction::Forward
    }

    fn facts(&self, node: NodeId) -> Facts {
        if self.optimizes() { self.facts[node] } else { Facts::UNKNOWN }
    }

    fn set(&mut self, set: &CharSet) {
        let class = self.class(set);
        self.emit(match self.direction {
            Direction::Forward => Instruction::Class(class),
            Direction::Backward => Instruction::ClassBackward(class),
        });
    }

    fn plain_sequence(&mut self, terms: &[NodeId]) -> Result<()> {
        match self.direction {
            Direction::Forward => terms.iter().try_for_each(|&term| self.node(term, Guard::ALL)),
            Direction::Backward => {
                terms.iter().rev().try_for_each(|&term| self.node(term, Guard::ALL))
            }
        }
    }

    fn sequence(&mut self, terms: &[NodeId], mut follow: Guard) -> Result<()> {
        let tree = self.tree;
        let unit = |term: &NodeId| match tree.nodes[*term] {
            Node::Unit(unit) => Some(unit),
            _ => None,
        };
        let mut pieces = Vec::new();
        for piece in terms.chunk_by(|left, right| unit(left).and(unit(right)).is_some()).rev() {
            pieces.push((piece, follow));
            follow = self.facts(piece[0]).before(follow);
        }
        for (piece, follow) in pieces.into_iter().rev() {
            if let &[term] = piece {
                self.node(term, follow)?;
            } else {
                let start = next_index(&self.program.literals);
                self.program.literals.extend(piece.iter().filter_map(unit));
                self.emit(Instruction::Literal { start, end: next_index(&self.program.literals) });
            }
        }
        Ok(())
    }

    /// Every branch but the last has a fork before it, and a jump to the end after it.
    fn alternation(&mut self, branches: &[NodeId], follow: Guard) -> Result<()> {
        let mut guards = Vec::with_capacity(branches.len());
        let mut later = Guard::NONE;
        for &branch in branches.iter().rev() {
            let own = self.facts(branch).before(follow);
            guards.push([own, later]);
            later = later | own;
        }
        let wants_switch = self.optimizes() && branches.len() >= MIN_SWITCH_BRANCHES;
        let switch = wants_switch.then(|| self.reserve());
        let mut entries = Vec::with_capacity(branches.len());
        let mut exits = Vec::with_capacity(branches.len());
        for (&branch, &guards) in branches.iter().zip(guards[1..].iter().rev()) {
            let fork = self.reserve();
            self.node(branch, follow)?;
            exits.push(self.reserve());
            self.patch_fork(fork, [fork + 1, self.here()], guards);
            entries.push((fork, guards[0]));
        }
        let last = self.here();
        self.node(branches[branches.len() - 1], follow)?;
        for exit in exits {
            self.patch(exit, Instruction::Jump(self.here()));
        }
        if let Some(switch) = switch {
            let mut targets = [last; END + 1];
            for (entry, guard) in entries.into_iter().rev() {
                guard.iter().for_each(|next| targets[next] = entry);
            }
            let table = push(&mut self.program.switches, targets);
            self.patch(switch, Instruction::Switch(table));
        }
        Ok(())
    }

    fn look(&mut self, direction: Direction, negated: bool, body: NodeId) -> Result<()> {
        if let Some(class) = self.single_class(body) {
            self.emit(Instruction::Peek { class, direction, negated });
            return Ok(());
        }
        let registers = self.new_registers(2);
        self.emit(Instruction::EnterLook(registers));
        let fork = negated.then(|| self.reserve());
        let outer = std::mem::replace(&mut self.direction, direction);
        let groups_before = self.groups_seen;
        self.node(body, Guard::ALL)?;
        let look = Look { registers, has_groups: self.groups_seen > groups_before };
        if let Some(fork) = fork {
            self.emit(Instruction::RejectLook(look));
            let guards = [self.facts(body).before(Guard::ALL), Guard::ALL];
            self.patch_fork(fork, [fork + 1, self.here()], guards);
        } else {
            self.emit(Instruction::AcceptLook(look));
        }
        self.direction = outer;
        Ok(())
    }

    fn backreference(&mut self, target: Reference, folding: Option<Folding>) {
        let (tree, direction) = (self.tree, self.direction);
        let mut refer = |group| self.emit(Instruction::Backreference { group, direction, folding });
        match target {
            Reference::Group(group) => refer(group),
            // At most one of the groups is set, and references to the others consume nothing.
            Reference::Name(name) => {
                tree.names[name].groups.iter().for_each(|&group| refer(group as u32));
            }
        }
    }

    /// The class for a node that is one character, where short cuts are being taken.
    fn single_class(&mut self, node: NodeId) -> Option<u32> {
        match self.tree.nodes[node] {
            _ if !self.optimizes() => None,
            Node::Unit(unit) => Some(self.class(&CharSet::single(unit.into()))),
            Node::Set(ref set) => Some(self.class(set)),
            _ => None,
        }
    }

    fn class(&mut self, set: &CharSet) -> u32 {
        let Program { classes, unicode, .. } = &mut self.program;
        let entry = self.class_indices.entry(set.clone());
        *entry.or_insert_with(|| push(classes, Class::new(set.clone(), *unicode)))
    }

    fn new_registers(&mut self, count: usize) -> Register {
        let first = self.program.register_count as Register;
        self.program.register_count += count;
        first
    }

    fn here(&self) -> Address {
        next_index(&self.program.code)
    }

    fn emit(&mut self, instruction: Instruction) {
        self.program.code.push(instruction);
    }

    fn reserve(&mut self) -> Address {
        push(&mut self.program.code, PLACEHOLDER)
    }

    fn patch(&mut self, address: Address, instruction: Instruction) {
        self.program.code[address as usize] = instruction;
    }

    fn patch_fork(
        &mut self,
        fork: Address,
        [preferred, fallback]: [Address; 2],
        guards: [Guard; 2],
    ) {
        let guards = push(&mut self.program.fork_guards, guards);
        self.patch(fork, Instruction::Fork { preferred, fallback, guards });
    }
}

fn next_index<T>(table: &[T]) -> u32 {
    table.len() as u32
}

fn push<T>(table: &mut Vec<T>, item: T) -> u32 {
    let index = next_index(table);
    table.push(item);
    index
}
