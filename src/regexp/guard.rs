//! Quick tests of the next code unit, which rule out paths that are bound to fail.

use std::ops::{BitAnd, BitOr, Sub};

use super::set::{CharSet, MAX_CODE_POINT};

/// What comes next in the text: a Latin-1 unit, [`WIDE`] or [`END`].
pub type Next = usize;
/// Any unit beyond Latin-1.
pub const WIDE: Next = 256;
/// The end of the text.
pub const END: Next = 257;

/// A set of [`Next`] values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Guard([u64; 5]);

impl Guard {
    pub const NONE: Self = Self([0; 5]);
    pub const ALL: Self = Self([!0, !0, !0, !0, 0b11]);

    pub fn only(next: Next) -> Self {
        let mut guard = Self::NONE;
        guard.0[next / 64] = 1 << (next % 64);
        guard
    }

    /// Allows whatever a character in these sorted ranges can begin with.
    pub fn of(ranges: &[(u32, u32)]) -> Self {
        let mut guard = Self::NONE;
        for &(first, last) in ranges {
            let (first, last) = (WIDE.min(first as usize), WIDE.min(last as usize));
            for word in first / 64..=last / 64 {
                let (low, high) = (first.max(word * 64) % 64, last.min(word * 64 + 63) % 64);
                guard.0[word] |= (!0 << low) & (!0 >> (63 - high));
            }
            if last == WIDE {
                break;
            }
        }
        guard
    }

    #[inline(always)]
    pub fn allows(&self, next: Next) -> bool {
        self.0[next / 64] >> (next % 64) & 1 != 0
    }

    /// The least and the greatest of the allowed values.
    #[cfg(native_tier)]
    pub fn bounds(self) -> Option<(Next, Next)> {
        let word = self.0.iter().rposition(|&bits| bits != 0)?;
        Some((self.iter().next()?, word * 64 + self.0[word].ilog2() as usize))
    }

    /// The allowed values, in order.
    pub fn iter(self) -> impl Iterator<Item = Next> {
        self.0.into_iter().enumerate().flat_map(|(word, mut bits)| {
            std::iter::from_fn(move || {
                let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
                bits &= bits - 1;
                Some(word * 64 + bit)
            })
        })
    }

    /// The characters that the guard allows.
    pub fn characters(self) -> CharSet {
        let range = |next| next as u32..=if next == WIDE { MAX_CODE_POINT } else { next as u32 };
        self.iter().filter(|&next| next != END).map(range).collect()
    }
}

/// Rules nothing out.
impl Default for Guard {
    fn default() -> Self {
        Self::ALL
    }
}

impl Sub for Guard {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}

impl BitOr for Guard {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for Guard {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}
