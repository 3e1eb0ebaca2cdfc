//! Reads the text being searched, at either width.

use crate::base::text::Text;
use crate::regexp::case::FOLDED_TO_ASCII;
use crate::regexp::class::Class;
use crate::regexp::guard::{END, Next, WIDE};
use crate::regexp::tree::{Assertion, Direction};

pub trait Unit: Copy + Eq + Into<u16> + Into<u32> {
    const IS_WIDE: bool;

    fn text(units: &[Self]) -> Text<'_>;

    #[inline(always)]
    fn as_next(self) -> Next {
        WIDE.min(Into::<u16>::into(self).into())
    }
}

impl Unit for u8 {
    const IS_WIDE: bool = false;

    #[inline(always)]
    fn text(units: &[Self]) -> Text<'_> {
        Text::Latin1(units)
    }
}

impl Unit for u16 {
    const IS_WIDE: bool = true;

    #[inline(always)]
    fn text(units: &[Self]) -> Text<'_> {
        Text::Utf16(units)
    }
}

#[derive(Clone, Copy)]
pub struct Input<'a, U>(pub &'a [U]);

impl<U: Unit> Input<'_, U> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn at(self, position: usize) -> Option<u32> {
        self.0.get(position).map(|&unit| unit.into())
    }

    #[inline(always)]
    fn before(self, position: usize) -> Option<u32> {
        self.at(position.wrapping_sub(1))
    }

    #[inline(always)]
    pub fn next(self, position: usize) -> Next {
        self.0.get(position).map_or(END, |unit| unit.as_next())
    }

    #[inline(always)]
    pub fn splits_pair(self, position: usize) -> bool {
        U::IS_WIDE
            && matches!(self.at(position), Some(0xDC00..0xE000))
            && matches!(self.before(position), Some(0xD800..0xDC00))
    }

    /// The character next to `position`, and the position on its far side.
    #[inline(always)]
    pub fn read(self, position: usize, direction: Direction, pairs: bool) -> Option<(u32, usize)> {
        match direction {
            Direction::Forward if U::IS_WIDE && pairs => {
                let (character, length) = U::text(self.0).code_point_at(position)?;
                Some((character, position + length))
            }
            Direction::Forward => Some((self.at(position)?, position + 1)),
            Direction::Backward if pairs && self.splits_pair(position.wrapping_sub(1)) => {
                Some((U::text(self.0).code_point_at(position - 2)?.0, position - 2))
            }
            Direction::Backward => Some((self.before(position)?, position - 1)),
        }
    }

    /// The position past the next character, if that is in the class.
    #[inline(always)]
    pub fn step(self, position: usize, direction: Direction, class: &Class) -> Option<usize> {
        let (character, past) = self.read(position, direction, class.reads_pairs)?;
        class.contains(character).then_some(past)
    }

    #[inline(always)]
    pub fn has_literal(self, position: usize, literal: &[u16]) -> bool {
        self.0.get(position..position + literal.len()).is_some_and(|units| {
            units.iter().zip(literal).all(|(&unit, &expected)| expected == Into::<u16>::into(unit))
        })
    }

    #[inline(always)]
    pub fn satisfies(self, position: usize, assertion: Assertion) -> bool {
        match assertion {
            Assertion::TextStart => position == 0,
            Assertion::TextEnd => position == self.len(),
            Assertion::LineStart => self.before(position).is_none_or(is_line_terminator),
            Assertion::LineEnd => self.at(position).is_none_or(is_line_terminator),
            Assertion::WordBoundary { negated, folded } => {
                let is_word = |unit: Option<u32>| unit.is_some_and(|unit| is_word(unit, folded));
                (is_word(self.before(position)) != is_word(self.at(position))) != negated
            }
        }
    }
}

#[inline(always)]
fn is_line_terminator(unit: u32) -> bool {
    matches!(unit, 0x0A | 0x0D | 0x2028 | 0x2029)
}

#[inline(always)]
fn is_word(unit: u32, folded: bool) -> bool {
    match u8::try_from(unit) {
        Ok(byte) => byte.is_ascii_alphanumeric() | (byte == b'_'),
        Err(_) => folded && FOLDED_TO_ASCII.iter().any(|&(partner, _)| partner == unit),
    }
}
