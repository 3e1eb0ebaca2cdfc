//! Reads characters and tests them, leaving out whatever is already known.
//!
//! Each `branch_on_…` jumps to `target` if its answer is `wanted`, and otherwise goes on.

use super::emitter::*;
use super::tables::{BLOCK_SHIFT, WORD_SHIFT, WORDS_PER_BLOCK};
use crate::machine_code::Condition::*;
use crate::machine_code::Operator::*;
use crate::machine_code::Size::*;
use crate::machine_code::{Bits, Label, Register};
use crate::regexp::class::Class;
use crate::regexp::guard::{END, Guard, WIDE};
use crate::regexp::set::{CharSet, MAX_CODE_POINT};
use crate::regexp::tree::Direction;

/// With more ranges than this beyond Latin-1, a set is looked up in a bitmap.
const MAX_COMPARED_RANGES: usize = 8;

const LEAD_SURROGATES: (u32, u32) = (0xD800, 0xDBFF);
const TRAIL_SURROGATES: (u32, u32) = (0xDC00, 0xDFFF);
/// Added to a shifted lead surrogate and its trail, this gives their code point.
const PAIR_BIAS: i64 = 0x10000 - (0xD800 << 10) - 0xDC00;

/// A set to test for, which may include the edge of the text.
#[derive(Clone, Copy)]
pub struct Test<'a> {
    guard: Guard,
    /// Decides beyond Latin-1, if the answer is not the same everywhere there.
    wide: Option<&'a CharSet>,
    reads_pairs: bool,
}

impl<'a> Test<'a> {
    pub fn of_guard(guard: Guard) -> Self {
        Self { guard, wide: None, reads_pairs: false }
    }

    pub fn of_class(class: &'a Class) -> Self {
        let wide = class.beyond_latin1.is_none().then_some(&class.set);
        Self { guard: Guard::of(class.set.ranges()), wide, reads_pairs: class.reads_pairs }
    }

    pub fn or_edge(self) -> Self {
        Self { guard: self.guard | Guard::only(END), ..self }
    }

    /// The answer, if it is the same for all of `known`.
    fn answer(self, known: Guard) -> Option<bool> {
        if self.guard & known == Guard::NONE {
            return Some(false);
        }
        let is_mixed = self.wide.is_some() && known.allows(WIDE);
        (known - self.guard == Guard::NONE && !is_mixed).then_some(true)
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn class(&self, index: u32) -> Test<'a> {
        Test::of_class(&self.program.classes[index as usize])
    }

    /// Whether a character that is tested may take two units.
    pub(super) fn reads_pairs(&self, test: Test<'_>) -> bool {
        self.is_wide && test.reads_pairs
    }

    fn branch_on_answer(&mut self, answer: bool, wanted: bool, target: Label) {
        if answer == wanted {
            self.out.jump(target);
        }
    }

    /// Tests what follows the position.
    pub(super) fn branch_on_next(
        &mut self,
        test: Test<'a>,
        known: Guard,
        wanted: bool,
        target: Label,
    ) {
        let reads_pairs = self.reads_pairs(test) && known.allows(WIDE);
        if self.reads_pairs(test) {
            self.out.operate(Add, Bits64, PAST, POSITION, 1);
        }
        if let Some(answer) = test.answer(known).filter(|_| !reads_pairs) {
            return self.branch_on_answer(answer, wanted, target);
        }
        let after = self.out.label();
        if known.allows(END) {
            let at_end = if test.guard.allows(END) == wanted { target } else { after };
            self.out.branch(Bits64, POSITION, AboveOrEqual, LENGTH, at_end);
        }
        let known = known - Guard::only(END);
        if reads_pairs || test.answer(known).is_none() {
            self.load_unit(UNIT, POSITION, 0);
        }
        if reads_pairs {
            self.join_trail();
        }
        self.branch_on_character(test, known, wanted, target);
        self.out.bind(after);
    }

    /// Tests what comes before the position.
    pub(super) fn branch_on_previous(&mut self, test: Test<'a>, wanted: bool, target: Label) {
        let after = self.out.label();
        let at_start = if test.guard.allows(END) == wanted { target } else { after };
        self.out.branch(Bits64, POSITION, Equal, 0, at_start);
        self.load_unit(UNIT, POSITION, -1);
        if self.reads_pairs(test) {
            self.join_lead();
        }
        self.branch_on_character(test, self.anything() - Guard::only(END), wanted, target);
        self.out.bind(after);
    }

    /// Moves over the character that has just been tested.
    pub(super) fn pass(&mut self, test: Test<'_>, direction: Direction) {
        match direction {
            _ if self.reads_pairs(test) => self.out.copy(Bits64, POSITION, PAST),
            Direction::Forward => self.add(POSITION, 1),
            Direction::Backward => self.subtract(POSITION, 1),
        }
    }

    /// If `UNIT` starts a pair, makes it the code point and moves `PAST` on.
    fn join_trail(&mut self) {
        let single = self.out.label();
        self.branch_on_range(UNIT, LEAD_SURROGATES, false, single);
        self.out.branch(Bits64, PAST, AboveOrEqual, LENGTH, single);
        self.load_unit(SECOND_SCRATCH, PAST, 0);
        self.branch_on_range(SECOND_SCRATCH, TRAIL_SURROGATES, false, single);
        self.join(UNIT, SECOND_SCRATCH);
        self.add(PAST, 1);
        self.out.bind(single);
    }

    /// If `UNIT` ends a pair, makes it the code point. Sets `PAST` either way.
    fn join_lead(&mut self) {
        let single = self.out.label();
        self.out.operate(Add, Bits64, PAST, POSITION, -1);
        self.branch_on_range(UNIT, TRAIL_SURROGATES, false, single);
        self.out.branch(Bits64, PAST, Equal, 0, single);
        self.load_unit(SECOND_SCRATCH, PAST, -1);
        self.branch_on_range(SECOND_SCRATCH, LEAD_SURROGATES, false, single);
        self.join(SECOND_SCRATCH, UNIT);
        self.subtract(PAST, 1);
        self.out.bind(single);
    }

    fn join(&mut self, lead: Register, trail: Register) {
        self.out.operate(ShiftLeft, Bits32, lead, lead, 10);
        self.out.operate(Add, Bits32, lead, lead, trail);
        self.out.operate(Add, Bits32, UNIT, lead, PAIR_BIAS);
    }

    /// Jumps if the text is read as code points, and `index` is in the middle of one.
    pub(super) fn branch_if_splits_pair(&mut self, index: Register, target: Label) {
        if !(self.is_wide && self.program.unicode) {
            return;
        }
        let after = self.out.label();
        self.out.branch(Bits64, index, AboveOrEqual, LENGTH, after);
        self.load_unit(UNIT, index, 0);
        self.branch_on_range(UNIT, TRAIL_SURROGATES, false, after);
        self.out.branch(Bits64, index, Equal, 0, after);
        self.load_unit(UNIT, index, -1);
        self.branch_on_range(UNIT, LEAD_SURROGATES, true, target);
        self.out.bind(after);
    }

    /// Fails unless the unit `offset` past the position, which must be in the text, passes the test.
    pub(super) fn require_unit(&mut self, test: Test<'a>, known: Guard, offset: i32) {
        let known = known - Guard::only(END);
        if test.answer(known).is_none() {
            self.load_unit(UNIT, POSITION, offset);
        }
        self.branch_on_character(test, known, false, self.fail);
    }

    /// Tests `UNIT`.
    fn branch_on_character(&mut self, test: Test<'a>, known: Guard, wanted: bool, target: Label) {
        if let Some(answer) = test.answer(known) {
            return self.branch_on_answer(answer, wanted, target);
        }
        let wide = test.wide.filter(|_| known.allows(WIDE));
        if wide.is_none() {
            let (members, others) = (known & test.guard, known - test.guard);
            if let Some(range) = separating_range(members, others) {
                return self.branch_on_range(UNIT, range, wanted, target);
            } else if let Some(range) = separating_range(others, members) {
                return self.branch_on_range(UNIT, range, !wanted, target);
            }
        }
        if !known.allows(WIDE) {
            let plane = self.tables.plane(test.guard);
            let byte = TABLES.indexed(UNIT, Bits8).plus(plane.offset);
            let mask = i64::from(plane.mask);
            return self.out.branch_on_bits(Bits8, byte, Bits::Any.being(wanted), mask, target);
        }
        let (after, narrow) = (self.out.label(), known - Guard::only(WIDE));
        let [member, other] = if wanted { [target, after] } else { [after, target] };
        match wide {
            Some(set) if test.guard & narrow == Guard::NONE => self.sort_wide(set, member, other),
            _ => {
                let beyond = match wide {
                    Some(set) => self.aside(move |this| this.sort_wide(set, member, other)),
                    None if test.guard.allows(WIDE) => member,
                    None => other,
                };
                self.out.branch(Bits32, UNIT, AboveOrEqual, WIDE as i64, beyond);
                self.branch_on_character(test, narrow, wanted, target);
            }
        }
        self.out.bind(after);
    }

    /// Jumps one way or the other. `UNIT` is beyond Latin-1, or else is known not to be a member.
    fn sort_wide(&mut self, set: &CharSet, member: Label, other: Label) {
        let ranges = &set.ranges()[set.ranges().partition_point(|range| range.1 < WIDE as u32)..];
        if ranges.len() <= MAX_COMPARED_RANGES {
            ranges.iter().for_each(|&range| self.branch_on_range(UNIT, range, true, member));
            return self.out.jump(other);
        }
        let bitmap = self.tables.bitmap(set);
        let (out, word, within) = (&mut self.out, SCRATCH, SECOND_SCRATCH);
        let rest = if bitmap.has_rest { member } else { other };
        out.branch(Bits32, UNIT, AboveOrEqual, i64::from(bitmap.limit), rest);
        out.operate(ShiftRightUnsigned, Bits32, word, UNIT, i64::from(BLOCK_SHIFT));
        out.load(Bits16, word, TABLES.indexed(word, Bits16).plus(bitmap.index));
        out.operate(ShiftRightUnsigned, Bits32, within, UNIT, i64::from(WORD_SHIFT));
        out.operate(And, Bits32, within, within, WORDS_PER_BLOCK as i64 - 1);
        out.operate(Add, Bits32, word, word, within);
        out.load(Bits32, word, TABLES.indexed(word, Bits32).plus(bitmap.words));
        out.operate(ShiftRightUnsigned, Bits32, word, word, UNIT);
        out.branch_on_bits(Bits32, word, Bits::Any, 1, member);
        out.jump(other);
    }

    fn branch_on_range(&mut self, value: Register, range: (u32, u32), wanted: bool, target: Label) {
        let (first, last) = (i64::from(range.0), i64::from(range.1));
        let (value, condition, bound) = match range {
            _ if first == last => (value, Equal, first),
            (0, _) => (value, BelowOrEqual, last),
            (_, MAX_CODE_POINT) => (value, AboveOrEqual, first),
            _ => {
                self.out.operate(Add, Bits32, SCRATCH, value, -first);
                (SCRATCH, BelowOrEqual, last - first)
            }
        };
        self.out.branch(Bits32, value, condition.being(wanted), bound, target);
    }
}

/// A range of characters with all of `inside` and none of `outside`, if there is one.
fn separating_range(inside: Guard, outside: Guard) -> Option<(u32, u32)> {
    let (first, last) = inside.bounds()?;
    let range = (first as u32, if last == WIDE { MAX_CODE_POINT } else { last as u32 });
    (Guard::of(&[range]) & outside == Guard::NONE).then_some(range)
}
