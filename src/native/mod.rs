//! The native tier: an optimising compiler from lowered operations to machine code.
//!
//! [`build`] makes a graph of a function and those that it inlines, betting that each operation will
//! meet what it has met so far. [`emit`] writes the code. Where a bet fails, [`exit`] hands the frames
//! back to the interpreter, and [`profile`] decides when to compile again.

mod build;
mod emit;
mod exit;
mod flow;
mod graph;
mod helpers;
mod profile;
mod unit;

use crate::heap::Code;
use crate::machine_code::{self, CodeSpace};
use crate::vm::frame::Frame;
use crate::vm::operation::NativeStart;
use crate::vm::{Machine, Tier, TierMode, Trampoline};
use emit::Stubs;
use profile::{Effort, Profile};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use unit::{Pins, Unit};

/// How many calls a function gets before it is compiled.
const WARM_UP_CALLS: i32 = 1000;
/// Quick code that this many polls have fallen in is compiled again, thoroughly.
const POLLS_TO_IMPROVE: u32 = 40;
/// A function whose operations times slots is more than this stays with the interpreter.
const MAX_AREA: usize = 1 << 25;

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub compilations: u64,
    pub failed_guards: u64,
    pub code_bytes: u64,
}

/// Is told of each compilation and each discarding, as text.
pub type Reporter = Rc<dyn Fn(Report<'_>)>;

pub enum Report<'a> {
    Compiled {
        function: &'a crate::bytecode::Function,
        summary: &'a str,
        graph: &'a dyn std::fmt::Display,
    },
    Discarded {
        function: &'a crate::bytecode::Function,
        reason: &'a str,
    },
}

struct NativeTier {
    mode: TierMode,
    random: Cell<u64>,
    statistics: Cell<Statistics>,
    reporter: RefCell<Option<Reporter>>,
    space: CodeSpace,
    /// Made with the first function. Absent if executable memory is refused.
    stubs: OnceCell<Option<Stubs>>,
}

/// Has a machine compile its hot functions from now on, if the processor suits.
pub fn enable(machine: &Machine<'_>, mode: TierMode) {
    let seed = if let TierMode::FailingGuards(seed) = mode { seed } else { 0 };
    if machine_code::is_supported() && machine.heap.fast_paths {
        machine.set_tier(Box::new(NativeTier {
            mode,
            random: Cell::new(seed | 1),
            statistics: Cell::default(),
            reporter: RefCell::default(),
            space: CodeSpace::default(),
            stubs: OnceCell::new(),
        }));
    }
}

pub fn statistics(machine: &Machine<'_>) -> Statistics {
    NativeTier::of(machine).map(|tier| tier.statistics.get()).unwrap_or_default()
}

pub fn set_reporter(machine: &Machine<'_>, reporter: Reporter) {
    NativeTier::of(machine).map(|tier| tier.reporter.replace(Some(reporter)));
}

impl NativeTier {
    fn of<'a>(machine: &'a Machine<'_>) -> Option<&'a Self> {
        (machine.tier()? as &dyn std::any::Any).downcast_ref()
    }

    fn is_eager(&self) -> bool {
        self.mode != TierMode::Normal
    }

    fn folds(&self) -> bool {
        self.mode != TierMode::Unfolded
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
        (state >> 32).is_multiple_of(12)
    }

    fn report_discarding(&self, code: Code<'_>, reason: impl FnOnce() -> String) {
        if let Some(reporter) = self.reporter.borrow().clone() {
            reporter(Report::Discarded { function: &code.function, reason: &reason() });
        }
    }

    fn stubs(&self, machine: &Machine<'_>) -> Option<&Stubs> {
        let stubs = self.stubs.get_or_init(|| Stubs::new(&self.space)).as_ref()?;
        // SAFETY: this is the code that `write_trampoline` wrote, and the machine owns this tier.
        let trampoline =
            unsafe { std::mem::transmute::<*const u8, Trampoline>(stubs.trampoline()) };
        machine.trampoline.set(Some(trampoline));
        Some(stubs)
    }

    /// Gives none if the function is too large, or something that it would rely on has just changed.
    fn make_unit<'gc>(
        &self,
        frame: Frame<'gc>,
        start: Option<usize>,
        profile: &Profile<'gc>,
    ) -> Option<Rc<Unit<'gc>>> {
        let (stubs, mut pins) =
            (self.stubs(frame.machine)?, Pins::new(frame.code(), frame.lowered(), start));
        let effort =
            if start.is_some() { Effort::Thorough } else { profile.effort(self.is_eager()) };
        let mut graph = build::build(self, &mut pins, frame, start.unwrap_or(0), effort)?;
        graph.merge_hole_guards();
        graph.remove_unused();
        if cfg!(debug_assertions)
            && let Err(fault) = graph.verify()
        {
            panic!("{fault}:\n{graph}");
        }
        let emitted = emit::emit(
            &graph,
            frame.machine,
            stubs,
            &mut pins,
            start.is_none().then(|| frame.code()),
        )?;
        let size = emitted.code.len();
        let patience = profile.patience(start, graph.nodes.len(), self.is_eager());
        let unit = pins.finish(&self.space, emitted, graph.extent, patience)?;
        unit.polls_to_improve.set(graph.could_be_better.then_some(POLLS_TO_IMPROVE));
        self.statistics.update(|statistics| Statistics {
            compilations: statistics.compilations + 1,
            code_bytes: statistics.code_bytes + size as u64,
            ..statistics
        });
        if let Some(reporter) = self.reporter.borrow().clone() {
            let summary = unit.summary(&graph, size);
            reporter(Report::Compiled {
                function: &frame.code().function,
                summary: &summary,
                graph: &graph,
            });
        }
        Some(unit)
    }
}

impl Tier for NativeTier {
    fn warm_up_calls(&self) -> i32 {
        if self.is_eager() { -1 } else { WARM_UP_CALLS }
    }

    fn is_hot_at(&self, frame: Frame<'_>) -> bool {
        is_compilable(frame)
            && Profile::make(frame.heap(), frame.lowered(), self).note_visit(frame, self.is_eager())
    }

    fn compile(&self, frame: Frame<'_>, is_within: bool) {
        if !is_compilable(frame) {
            return;
        }
        let (profile, start) = (
            Profile::make(frame.heap(), frame.lowered(), self),
            is_within.then(|| frame.lowered().index_of(frame.operation)),
        );
        profile.review(frame, self, start);
        match self.make_unit(frame, start, profile) {
            Some(unit) => profile.install(frame.heap(), unit),
            None => {
                profile.put_off(frame.code(), start, self.is_eager());
                self.report_discarding(frame.code(), || {
                    "it is too large, or is still changing".into()
                });
            }
        }
    }

    fn entry_at<'gc>(&self, frame: Frame<'gc>) -> Option<&'gc NativeStart> {
        let lowered = frame.lowered();
        Profile::of(lowered)?.entry_at(lowered.index_of(frame.operation))
    }
}

fn is_compilable(frame: Frame<'_>) -> bool {
    let lowered = frame.lowered();
    !lowered.is_traced && lowered.operations.len() * lowered.slot_count as usize <= MAX_AREA
}
