//! The flags that follow a pattern.

use std::fmt::{self, Write};

use crate::base::text::Text;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        const HAS_INDICES = 1;
        const GLOBAL = 1 << 1;
        const IGNORE_CASE = 1 << 2;
        const MULTILINE = 1 << 3;
        const DOT_ALL = 1 << 4;
        const UNICODE = 1 << 5;
        const UNICODE_SETS = 1 << 6;
        const STICKY = 1 << 7;
    }
}

/// The letter of each flag, from the lowest bit up.
const LETTERS: &str = "dgimsuvy";

impl Flags {
    /// `None` for an unknown or repeated letter, and for `u` together with `v`.
    pub fn parse(text: Text<'_>) -> Option<Self> {
        let flags = text.units().try_fold(Self::empty(), |flags, unit| {
            let flag = Self::from_letter(char::from_u32(unit.into())?)?;
            (!flags.contains(flag)).then_some(flags | flag)
        })?;
        (!flags.contains(Self::UNICODE | Self::UNICODE_SETS)).then_some(flags)
    }

    pub(super) fn from_letter(letter: char) -> Option<Self> {
        LETTERS.find(letter).map(|bit| Self::from_bits_retain(1 << bit))
    }

    /// Whether the pattern and the text are read as code points, as they are under `u` and `v`.
    #[inline]
    pub fn is_unicode(self) -> bool {
        self.intersects(Self::UNICODE | Self::UNICODE_SETS)
    }
}

/// The letters in alphabetical order.
impl fmt::Display for Flags {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut present = LETTERS.char_indices().filter(|(bit, _)| self.bits() >> bit & 1 != 0);
        present.try_for_each(|(_, letter)| formatter.write_char(letter))
    }
}
