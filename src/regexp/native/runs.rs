//! The code for repetitions of one class, and for backreferences. It mirrors `matcher/scan.rs`.

use super::Request;
use super::characters::Test;
use super::emitter::*;
use crate::machine_code::Condition::*;
use crate::machine_code::Operator::*;
use crate::machine_code::Size::*;
use crate::regexp::case::Folding;
use crate::regexp::guard::{END, Guard};
use crate::regexp::program::{Run, UNSET};
use crate::regexp::tree::Direction::{self, Forward};
use crate::regexp::tree::UNBOUNDED;

/// Past this many units a run is left to the matcher, which polls on the way.
const LONG_RUN: u32 = 1 << 14;
/// The same for a class that the matcher scans many units of at once.
const LONG_QUICK_RUN: u32 = 40;

impl Emitter<'_> {
    /// Passes over at most `max` members of a class. If they take a unit each, `FLOOR` is left at
    /// the first. Otherwise it is unchanged, and `COUNT` is left at how many fewer there were.
    pub(super) fn span(&mut self, class: u32, max: u32) {
        let (test, done) = (self.class(class), self.out.label());
        if self.reads_pairs(test) {
            self.out.constant(COUNT, max.into());
            let again = self.here();
            self.out.branch(Bits64, COUNT, Equal, 0, done);
            self.branch_on_next(test, self.anything(), false, done);
            self.pass(test, Forward);
            self.subtract(COUNT, 1);
            self.charge_and_go(1, again);
            return self.out.bind(done);
        }
        self.out.copy(Bits64, FLOOR, POSITION);
        if max == 1 {
            self.branch_on_next(test, self.anything(), false, done);
            self.add(POSITION, 1);
            self.subtract(WORK_LEFT, 1);
            return self.out.bind(done);
        }
        let is_quick = self.program.classes[class as usize].scans_quickly(self.is_wide);
        let most = max.min(if is_quick { LONG_QUICK_RUN } else { LONG_RUN });
        let [limited, ended] = [(); 2].map(|()| self.out.label());
        self.out.operate(Add, Bits64, COUNT, POSITION, i64::from(most));
        self.out.branch(Bits64, COUNT, BelowOrEqual, LENGTH, limited);
        self.out.copy(Bits64, COUNT, LENGTH);
        self.out.bind(limited);
        self.out.branch(Bits64, POSITION, AboveOrEqual, COUNT, done);
        let again = self.here();
        self.branch_on_next(test, self.anything() - Guard::only(END), false, ended);
        self.add(POSITION, 1);
        self.out.branch(Bits64, POSITION, Below, COUNT, again);
        if most < max {
            let long = self.aside(move |this| {
                this.subtract(WORK_LEFT, i64::from(most));
                this.request(Request::Span { class, max: max - most }, done);
            });
            self.out.branch(Bits64, POSITION, Below, LENGTH, long);
        }
        self.out.bind(ended);
        self.add(WORK_LEFT, FLOOR);
        self.subtract(WORK_LEFT, POSITION);
        self.out.bind(done);
    }

    /// Passes over from `min` to `max` members, or fails. Leaves `FLOOR` after the first `min`.
    pub(super) fn longest(&mut self, class: u32, min: u32, max: u32) {
        if !self.reads_pairs(self.class(class)) {
            self.span(class, max);
            if min > 0 {
                self.add(FLOOR, i64::from(min));
                self.out.branch(Bits64, POSITION, Below, FLOOR, self.fail);
            }
            return;
        }
        if min > 0 {
            self.span(class, min);
            self.out.branch(Bits64, COUNT, NotEqual, 0, self.fail);
        }
        self.out.copy(Bits64, FLOOR, POSITION);
        if max > min {
            self.span(class, max - min);
        }
    }

    pub(super) fn greedy_run(&mut self, run: &Run) {
        self.longest(run.class, run.min, run.max);
        let [check, done] = [(); 2].map(|()| self.out.label());
        let fail = self.fail;
        let shorter = self.aside(move |this| {
            this.out.branch(Bits64, POSITION, Equal, FLOOR, fail);
            this.subtract(POSITION, 1);
            this.charge_and_go(1, check);
        });
        self.out.bind(check);
        self.branch_on_next(Test::of_guard(run.follow), self.anything(), false, shorter);
        self.branch_if_splits_pair(POSITION, shorter);
        self.out.branch(Bits64, POSITION, Equal, FLOOR, done);
        let handler = self.choice_handler(Some(FLOOR), check);
        self.push(handler);
        self.out.operate(Add, Bits32, SCRATCH, POSITION, -1);
        self.out.store(Bits32, FIRST, SCRATCH);
        self.out.store(Bits32, SECOND, FLOOR);
        self.out.bind(done);
    }

    /// `COUNT` has how many more members a bounded run may take.
    pub(super) fn lazy_run(&mut self, run: &Run) {
        let (test, is_bounded) = (self.class(run.class), run.max != UNBOUNDED);
        if run.min > 0 {
            self.longest(run.class, run.min, run.min);
        }
        if is_bounded {
            self.out.constant(COUNT, (run.max - run.min).into());
        }
        let [may_follow, done] = [(); 2].map(|()| self.out.label());
        let check = self.here();
        self.branch_on_next(Test::of_guard(run.follow), self.anything(), true, may_follow);
        self.branch_on_next(test, self.anything() - run.follow, false, self.fail);
        if is_bounded {
            self.out.branch(Bits64, COUNT, Equal, 0, self.fail);
            self.subtract(COUNT, 1);
        }
        self.pass(test, Forward);
        self.charge_and_go(1, check);

        self.out.bind(may_follow);
        if is_bounded {
            self.out.branch(Bits64, COUNT, Equal, 0, done);
            self.subtract(COUNT, 1);
        }
        self.branch_on_next(test, self.anything() & run.follow, false, done);
        if !self.reads_pairs(test) {
            self.out.operate(Add, Bits64, PAST, POSITION, 1);
        }
        let handler = self.choice_handler(is_bounded.then_some(COUNT), check);
        self.push(handler);
        self.out.store(Bits32, FIRST, PAST);
        if is_bounded {
            self.out.store(Bits32, SECOND, COUNT);
        }
        self.out.bind(done);
    }

    pub(super) fn backreference(
        &mut self,
        group: u32,
        direction: Direction,
        folding: Option<Folding>,
    ) {
        let (fail, done) = (self.fail, self.out.label());
        if direction != Forward || folding.is_some() {
            self.request(Request::Backreference { group, direction, folding }, done);
            self.out.bind(done);
            return self.out.branch(Bits32, field!(has_failed), NotEqual, 0, fail);
        }
        // `FLOOR` goes through the group, which ends at `COUNT`.
        for (bound, source) in [(FLOOR, 2 * group), (COUNT, 2 * group + 1)] {
            self.out.load(Bits32, bound, register(source));
            self.out.branch(Bits32, bound, Equal, i64::from(UNSET), done);
        }
        self.out.branch(Bits64, FLOOR, AboveOrEqual, COUNT, done);
        self.out.operate(Add, Bits64, PAST, POSITION, COUNT);
        self.subtract(PAST, FLOOR);
        self.out.branch(Bits64, PAST, Above, LENGTH, fail);
        self.branch_if_splits_pair(PAST, fail);
        let again = self.here();
        self.load_unit(UNIT, FLOOR, 0);
        self.load_unit(SCRATCH, POSITION, 0);
        self.out.branch(Bits32, UNIT, NotEqual, SCRATCH, fail);
        self.add(FLOOR, 1);
        self.add(POSITION, 1);
        self.charge(1);
        self.out.branch(Bits64, FLOOR, Below, COUNT, again);
        self.out.bind(done);
    }
}
