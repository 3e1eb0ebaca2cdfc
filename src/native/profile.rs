//! What the tier has learnt about one function: which code it has, and which bets have been lost.
//!
//! Code that keeps failing its guards is discarded, and the function warms up again. Each time it is
//! more patient, so compiling never takes more than a share of the time lost to failures.

use super::NativeTier;
use super::exit::ExitPoint;
use super::graph::Reason;
use super::unit::Unit;
use crate::heap::{Code, Heap, Traced, Tracer};
use crate::vm::Tier;
use crate::vm::frame::Frame;
use crate::vm::lowered::Lowered;
use crate::vm::operation::NativeStart;
use foldhash::HashMap;
use gc_arena::Gc;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// A poll at a loop stands for about this many calls.
const CALLS_FOR_A_POLL: i32 = 250;
/// How much heat a loop or a place to resume at needs.
const HOT: u32 = 32;
/// A poll is worth this much if the function has not been called since the last, and otherwise one.
const HEAT_OF_A_LONG_RUN: u32 = 4;
/// Calls before compiling again, in which the interpreter sees what else has changed.
const CALLS_TO_RELEARN: i32 = 200;

/// How far to bet on an operation.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Trust {
    #[default]
    Full,
    /// Its guards have failed in ways that the interpreter does not record.
    Little,
    /// Even the general code has failed, so the VM does the operation.
    None,
}

/// Code is first made quickly, with little inlined and no loop peeled, since most never repays more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Quick,
    Thorough,
}

/// A place where code may start.
#[derive(Default)]
struct Start<'gc> {
    unit: Option<Rc<Unit<'gc>>>,
    /// How often code for it has been discarded, or could not be made.
    setbacks: u32,
    heat: u32,
}

#[derive(Default)]
pub struct Profile<'gc> {
    /// By operation, or none for a call.
    starts: RefCell<HashMap<Option<usize>, Start<'gc>>>,
    /// Discarded code too, which frames may still be running.
    units: RefCell<Vec<Rc<Unit<'gc>>>>,
    trust: RefCell<HashMap<usize, Trust>>,
    /// The function's count of calls, as it was at the last poll in a loop.
    last_warm_up: Cell<i32>,
    pub was_called_again: Cell<bool>,
    has_stayed_hot: Cell<bool>,
}

// SAFETY: every pointer in machine code or in an exit has been pinned by its unit.
unsafe impl<'gc> Traced<'gc> for Profile<'gc> {
    fn trace(&mut self, tracer: &mut impl Tracer<'gc>) {
        self.units.get_mut().iter().for_each(|unit| unit.trace(tracer));
    }

    fn owned_bytes(&self) -> usize {
        self.units.borrow().iter().map(|unit| unit.owned_bytes()).sum()
    }
}

impl<'gc> Profile<'gc> {
    fn pointer(lowered: &Lowered<'gc>) -> Option<Gc<'gc, Self>> {
        // SAFETY: only `make` sets the field.
        lowered.profile.get().map(|profile| unsafe { Gc::cast(profile) })
    }

    pub fn of(lowered: &Lowered<'gc>) -> Option<&'gc Self> {
        Self::pointer(lowered).map(Gc::as_ref)
    }

    pub(super) fn make(heap: &Heap<'gc>, lowered: &Lowered<'gc>, tier: &NativeTier) -> &'gc Self {
        Self::of(lowered).unwrap_or_else(|| {
            let last_warm_up = Cell::new(tier.warm_up_calls() - 1);
            let profile = heap.allocate(Self { last_warm_up, ..Self::default() });
            heap.keep(profile);
            lowered.profile.set(Some(Gc::erase(profile)));
            Gc::as_ref(profile)
        })
    }

    pub fn trust(&self, index: usize) -> Trust {
        self.trust.borrow().get(&index).copied().unwrap_or_default()
    }

    /// Counts a poll at a loop, or a batch of resumptions. Says whether to compile from there.
    pub fn note_visit(&self, frame: Frame<'gc>, is_eager: bool) -> bool {
        let (warm_up, lowered) = (&frame.code().warm_up, frame.lowered());
        let was_called = warm_up.get() != self.last_warm_up.get();
        self.was_called_again.update(|was| was || was_called);
        warm_up.update(|calls| calls.saturating_sub(CALLS_FOR_A_POLL));
        self.last_warm_up.set(warm_up.get());

        let mut starts = self.starts.borrow_mut();
        let start = starts.entry(Some(lowered.index_of(frame.operation))).or_default();
        start.heat = start.heat.saturating_add(if was_called { 1 } else { HEAT_OF_A_LONG_RUN });
        let needed = if is_eager { 1 } else { HOT + lowered.operations.len() as u32 / 16 };
        start.unit.is_none()
            && u64::from(start.heat) >= u64::from(needed) << (start.setbacks / 2).min(30)
    }

    /// For code that is to be called.
    pub fn effort(&self, is_eager: bool) -> Effort {
        if is_eager || self.has_stayed_hot.get() { Effort::Thorough } else { Effort::Quick }
    }

    /// Counts a poll that has fallen in some code. Says whether that is to be improved on, at its next call.
    pub fn note_poll(unit: &Unit<'gc>) -> bool {
        unit.polls_to_improve.update(|left| left.and_then(|left| left.checked_sub(1)));
        let is_due = unit.polls_to_improve.get() == Some(0) && unit.withdraw();
        if is_due {
            Self::of(unit.lowered).expect("it holds the unit").has_stayed_hot.set(true);
            unit.code.warm_up.set(0);
        }
        is_due
    }

    /// How many failed guards new code should put up with.
    pub fn patience(&self, start: Option<usize>, nodes: usize, is_eager: bool) -> i64 {
        let setbacks = self.starts.borrow().get(&start).map_or(0, |start| start.setbacks).min(60);
        let base = if is_eager { 1 } else { 16 + nodes as i64 / 8 };
        base << (setbacks * 2 / 3)
    }

    pub fn entry_at(&'gc self, index: usize) -> Option<&'gc NativeStart> {
        let unit = Rc::as_ptr(self.starts.borrow().get(&Some(index))?.unit.as_ref()?);
        // SAFETY: `units` keeps it for as long as this lives.
        Some(unsafe { &(*unit).entry })
    }

    pub fn install(&self, heap: &Heap<'gc>, unit: Rc<Unit<'gc>>) {
        unit.offer();
        heap.memory.charge(unit.owned_bytes());
        heap.note_change(Self::pointer(unit.lowered).expect("this is its profile"));
        self.units.borrow_mut().push(unit.clone());
        let start = unit.start;
        self.starts.borrow_mut().entry(start).or_default().unit = Some(unit);
    }

    /// Has the interpreter run from a start for a while, and longer each time.
    pub fn put_off(&self, code: Code<'gc>, at: Option<usize>, is_eager: bool) {
        let mut starts = self.starts.borrow_mut();
        let start = starts.entry(at).or_default();
        *start = Start { unit: None, setbacks: start.setbacks + 1, heat: 0 };
        if at.is_none() {
            let calls = if is_eager { 1 } else { CALLS_TO_RELEARN };
            code.warm_up.set(calls.saturating_mul(1 << (start.setbacks * 2 / 3).min(30)));
        }
    }

    /// Counts an exit, and discards its code if that is due.
    pub(super) fn note_exit(tier: &NativeTier, unit: &Unit<'gc>, exit: &ExitPoint<'gc>) {
        if exit.reason == Reason::Handover {
            return;
        }
        tier.statistics
            .update(|it| super::Statistics { failed_guards: it.failed_guards + 1, ..it });
        exit.hits.update(|hits| hits.saturating_add(1));
        unit.patience.update(|left| left - 1);
        let profile = Self::of(unit.lowered).expect("it holds the unit");
        let is_current = || {
            let starts = profile.starts.borrow();
            starts
                .get(&unit.start)
                .and_then(|it| it.unit.as_deref())
                .is_some_and(|it| std::ptr::eq(it, unit))
        };
        if (exit.reason == Reason::Assumption || unit.patience.get() < 0) && is_current() {
            profile.discard(tier, unit, exit);
        }
    }

    fn discard(&self, tier: &NativeTier, unit: &Unit<'gc>, last: &ExitPoint<'gc>) {
        self.put_off(unit.code, unit.start, tier.is_eager());
        unit.withdraw();
        let busiest = unit.exits().iter().max_by_key(|exit| exit.hits.get());
        let culprit = busiest.filter(|_| last.reason != Reason::Assumption).unwrap_or(last);
        tier.report_discarding(unit.code, || culprit.to_string());
    }

    /// Bets less on the operations at which the discarded code for a start kept failing, if the
    /// interpreter has learnt nothing from them since.
    pub(super) fn review(&self, frame: Frame<'gc>, tier: &NativeTier, start: Option<usize>) {
        let Some(unit) = self.units.borrow().iter().rfind(|unit| unit.start == start).cloned()
        else {
            return;
        };
        let total: u64 = unit.exits().iter().map(|exit| u64::from(exit.hits.get())).sum();
        let mut blamed = Vec::new();
        for exit in unit.exits() {
            let is_frequent = u64::from(exit.hits.take()) * 16 > total;
            if is_frequent && exit.reason != Reason::Assumption && exit.has_taught_nothing() {
                blamed.push(exit.culprit);
            }
        }
        blamed.sort_unstable_by_key(|&(_, operation)| operation);
        blamed.dedup();
        for (code, operation) in blamed {
            let lowered = Lowered::of(code).expect("it has run").version_with(operation);
            let mut trust = Self::make(frame.heap(), lowered, tier).trust.borrow_mut();
            let trust = trust.entry(lowered.index_of(operation)).or_default();
            *trust = if *trust == Trust::Full { Trust::Little } else { Trust::None };
        }
    }
}
