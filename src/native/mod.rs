//! The native tier: a one-pass compiler from lowered operations to machine code.
//!
//! Native code holds only guarded fast paths, chosen from what the interpreter has met. It works on
//! the VM's own frames, and has written everything back to them whenever it calls a routine. So at
//! any operation it can have the interpreter do that one and carry on, or leave for good.

mod compile;
mod compiled;
mod routines;
mod x64;

use crate::heap::Code;

use crate::machine_code::{CodeSpace, Placed};
use crate::vm::frame::Frame;
use crate::vm::lowered::Lowered;
use crate::vm::{Machine, Tier, TierMode, Trampoline};
use compiled::Compiled;
use std::cell::{Cell, OnceCell};

/// How many calls a function gets before it is compiled.
const WARM_UP_CALLS: i32 = 120;
/// A function is compiled at most this many times. The last speculates on nothing.
const MAX_GENERATIONS: u32 = 6;
/// A longer function stays with the interpreter, which bounds the pause to compile one.
const MAX_OPERATIONS: usize = 100_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub compilations: u64,
    pub failed_guards: u64,
    pub code_bytes: u64,
}

struct NativeTier {
    mode: TierMode,
    random: Cell<u64>,
    statistics: Cell<Statistics>,
    space: CodeSpace,
    /// Made with the first function. Absent if executable memory is refused.
    trampoline: OnceCell<Option<Placed>>,
}

/// Has a machine compile its hot functions from now on.
pub fn enable(machine: &Machine<'_>, mode: TierMode) {
    let seed = if let TierMode::FailingGuards(seed) = mode { seed } else { 0 };
    machine.set_tier(Box::new(NativeTier {
        mode,
        random: Cell::new(seed | 1),
        statistics: Cell::default(),
        space: CodeSpace::default(),
        trampoline: OnceCell::new(),
    }));
}

pub fn statistics(machine: &Machine<'_>) -> Statistics {
    NativeTier::of(machine).map(|tier| tier.statistics.get()).unwrap_or_default()
}

impl NativeTier {
    fn of<'a>(machine: &'a Machine<'_>) -> Option<&'a Self> {
        (machine.tier()? as &dyn std::any::Any).downcast_ref()
    }

    /// Whether to make the next guard fail, whatever it checks.
    fn sabotages_guard(&self) -> bool {
        if !matches!(self.mode, TierMode::FailingGuards(_)) {
            return false;
        }
        let mut state = self.random.get();
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        self.random.set(state);
        (state >> 32).is_multiple_of(8)
    }
}

impl Tier for NativeTier {
    fn warm_up_calls(&self) -> i32 {
        if self.mode == TierMode::Normal { WARM_UP_CALLS } else { -1 }
    }

    fn compile<'gc>(&self, machine: &'gc Machine<'gc>, code: Code<'gc>) {
        let Some(lowered) = Lowered::of(code) else { return };
        let generation = Compiled::of(lowered).map_or(0, |earlier| earlier.generation + 1);
        let trampoline = self.trampoline.get_or_init(|| self.space.place(&x64::trampoline()));
        // SAFETY: this is the code that `x64::trampoline` wrote, and the machine owns this tier.
        machine.trampoline.set(trampoline.as_ref().map(|placed| unsafe {
            std::mem::transmute::<*const u8, Trampoline>(placed.address())
        }));
        let is_wanted = machine.heap.fast_paths
            && !lowered.is_traced
            && lowered.operations.len() <= MAX_OPERATIONS;
        if !is_wanted || trampoline.is_none() || generation >= MAX_GENERATIONS {
            return;
        }
        let may_speculate = generation + 1 < MAX_GENERATIONS;
        if let Some(compiled) = compile::compile(self, machine, code, generation, may_speculate) {
            self.statistics.update(|statistics| Statistics {
                compilations: statistics.compilations + 1,
                code_bytes: statistics.code_bytes + compiled.size() as u64,
                ..statistics
            });
            compiled.install(&machine.heap, code, lowered);
        }
    }

    fn entry_at<'gc>(&self, frame: Frame<'gc>) -> Option<*const u8> {
        let lowered = frame.lowered();
        Compiled::of(lowered)?.loop_entry(lowered.index_of(frame.operation))
    }
}
