//! Compiles repetitions. The body is emitted once, whatever the bounds.

use super::{Compiler, push};
use crate::regexp::error::Result;
use crate::regexp::guard::Guard;
use crate::regexp::program::{Address, Instruction, Register, Run};
use crate::regexp::tree::{Repeat, UNBOUNDED};

impl Compiler<'_> {
    /// <https://tc39.es/ecma262/#sec-runtime-semantics-repeatmatcher-abstract-operation>
    pub(super) fn repeat(&mut self, repeat: &Repeat, follow: Guard) -> Result<()> {
        if let Some(class) = self.single_class(repeat.body) {
            self.run(class, repeat, follow);
            return Ok(());
        }
        let body = self.facts(repeat.body);
        // Iterations that consume nothing are all alike, and the optional ones all fail.
        let (min, max) = if body.first == Guard::NONE {
            (repeat.min.min(1), repeat.min.min(1))
        } else {
            (repeat.min, repeat.max)
        };
        match (min, max) {
            (0, 0) => Ok(()),
            (1, 1) => self.node(repeat.body, follow),
            (0, 1 | UNBOUNDED) => self.simple_loop(repeat, follow),
            (1, UNBOUNDED) if body.min_length > 0 => self.simple_loop(repeat, follow),
            _ => self.counted_loop(repeat, follow),
        }
    }

    fn run(&mut self, class: u32, repeat: &Repeat, follow: Guard) {
        let &Repeat { body, min, max, greedy, .. } = repeat;
        let run = push(&mut self.program.runs, Run { class, min, max, follow });
        // If nothing in the class can begin what follows, only the longest run can succeed.
        let one_way = min == max || self.facts(body).first & follow == Guard::NONE;
        self.emit(match (one_way, greedy) {
            (true, _) => Instruction::PossessiveRun(run),
            (false, true) => Instruction::GreedyRun(run),
            (false, false) => Instruction::LazyRun(run),
        });
    }

    /// `?`, `*` and `+`, which choose before the body, after it, or both.
    fn simple_loop(&mut self, repeat: &Repeat, follow: Guard) -> Result<()> {
        let before = (repeat.min == 0).then(|| self.reserve());
        let body = self.here();
        if let Some(saved) = self.iteration(repeat, follow)? {
            self.emit(Instruction::RequireProgress(saved));
        }
        let after = (repeat.max > 1).then(|| self.reserve());
        for fork in before.into_iter().chain(after) {
            self.patch_loop_fork(fork, body, repeat, follow);
        }
        Ok(())
    }

    fn counted_loop(&mut self, repeat: &Repeat, follow: Guard) -> Result<()> {
        let &Repeat { min, max, .. } = repeat;
        let counter = self.new_registers(1);
        self.emit(Instruction::ResetCounter(counter));
        let head = self.reserve();
        let fork = self.reserve();
        if let Some(saved) = self.iteration(repeat, follow)? {
            self.emit(Instruction::RequireProgressAfter { saved, counter, min });
        }
        self.emit(Instruction::Iterate { counter, head });
        self.patch(head, Instruction::Count { counter, min, max, exit: self.here() });
        self.patch_loop_fork(fork, fork + 1, repeat, follow);
        Ok(())
    }

    /// Emits the body. If that may be empty, returns the register that holds where it began.
    fn iteration(&mut self, repeat: &Repeat, mut follow: Guard) -> Result<Option<Register>> {
        let body = self.facts(repeat.body);
        if repeat.max > 1 {
            self.emit(Instruction::Round);
        }
        let saved = (body.min_length == 0).then(|| self.new_registers(1));
        if let Some(saved) = saved {
            self.emit(Instruction::Save(saved));
        }
        if repeat.max > 1 {
            follow = follow | body.first;
            let groups = &repeat.groups;
            if !groups.is_empty() {
                self.emit(Instruction::Clear { start: 2 * groups.start, end: 2 * groups.end });
            }
        }
        self.node(repeat.body, follow)?;
        Ok(saved)
    }

    /// Makes `fork` choose between another iteration and the exit, which is here.
    fn patch_loop_fork(&mut self, fork: Address, body: Address, repeat: &Repeat, follow: Guard) {
        let mut paths = [body, self.here()];
        let mut guards = [self.facts(repeat.body).first, follow];
        if !repeat.greedy {
            paths.reverse();
            guards.reverse();
        }
        self.patch_fork(fork, paths, guards);
    }
}
