//! Sets of characters, and the sets of characters and strings that the `v` flag allows.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use smallvec::SmallVec;

pub const MAX_CODE_POINT: u32 = 0x10FFFF;

pub const DIGITS: &[(u32, u32)] = &[(0x30, 0x39)];
pub const WORD: &[(u32, u32)] = &[(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)];
pub const LINE_TERMINATORS: &[(u32, u32)] = &[(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)];
pub const SPACES: &[(u32, u32)] = &[
    (0x09, 0x0D),
    (0x20, 0x20),
    (0xA0, 0xA0),
    (0x1680, 0x1680),
    (0x2000, 0x200A),
    (0x2028, 0x2029),
    (0x202F, 0x202F),
    (0x205F, 0x205F),
    (0x3000, 0x3000),
    (0xFEFF, 0xFEFF),
];

/// Inclusive ranges, in any order.
pub type Ranges = SmallVec<[(u32, u32); 4]>;

/// Inclusive ranges of code points, sorted, that neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CharSet(Ranges);

impl CharSet {
    pub fn new(mut ranges: Ranges) -> Self {
        // The stable sort merges runs that are already in order, which is the usual input.
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let joins = next.0 <= kept.1 + 1;
            if joins {
                kept.1 = kept.1.max(next.1);
            }
            joins
        });
        Self(ranges)
    }

    pub fn of(ranges: &[(u32, u32)]) -> Self {
        Self::new(ranges.into())
    }

    pub fn single(character: u32) -> Self {
        Self::of(&[(character, character)])
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    /// The only member, if there is exactly one.
    pub fn as_single(&self) -> Option<u32> {
        match self.0[..] {
            [(first, last)] if first == last => Some(first),
            _ => None,
        }
    }

    pub fn contains(&self, character: u32) -> bool {
        self.overlaps(character, character)
    }

    pub fn overlaps(&self, first: u32, last: u32) -> bool {
        let index = self.0.partition_point(|range| range.1 < first);
        self.0.get(index).is_some_and(|range| range.0 <= last)
    }

    pub fn complement(&self) -> Self {
        let mut gaps = Ranges::with_capacity(self.0.len() + 1);
        let mut next = 0;
        for &(first, last) in &self.0 {
            if next < first {
                gaps.push((next, first - 1));
            }
            next = last + 1;
        }
        if next <= MAX_CODE_POINT {
            gaps.push((next, MAX_CODE_POINT));
        }
        Self(gaps)
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::new(self.0.iter().chain(&other.0).copied().collect())
    }

    pub fn difference(&self, other: &Self) -> Self {
        self.complement().union(other).complement()
    }
}

impl FromIterator<RangeInclusive<u32>> for CharSet {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<u32>>>(ranges: I) -> Self {
        Self::new(ranges.into_iter().map(RangeInclusive::into_inner).collect())
    }
}

/// What a class or class escape stands for.
#[derive(Clone, Debug, Default)]
pub struct ClassSet {
    pub characters: CharSet,
    /// None of these is one character long.
    pub strings: BTreeSet<Vec<u32>>,
    /// Decided by how the class is written, so it may hold although `strings` is empty.
    pub may_contain_strings: bool,
}

impl ClassSet {
    pub fn from_strings(members: impl IntoIterator<Item = Vec<u32>>) -> Self {
        let (singles, strings): (BTreeSet<_>, _) =
            members.into_iter().partition(|member| member.len() == 1);
        let characters = singles.iter().map(|single| single[0]..=single[0]).collect();
        Self { characters, may_contain_strings: !strings.is_empty(), strings }
    }

    /// A measure of the memory that the set takes, and of the time that an operation on it does.
    pub fn weight(&self) -> usize {
        self.characters.ranges().len() + self.strings.iter().map(Vec::len).sum::<usize>()
    }

    pub fn intersect(&mut self, other: &Self) {
        self.characters = self.characters.difference(&other.characters.complement());
        self.strings.retain(|string| other.strings.contains(string));
        self.may_contain_strings &= other.may_contain_strings;
    }

    pub fn subtract(&mut self, other: &Self) {
        self.characters = self.characters.difference(&other.characters);
        self.strings.retain(|string| !other.strings.contains(string));
    }
}

impl From<CharSet> for ClassSet {
    fn from(characters: CharSet) -> Self {
        Self { characters, ..Self::default() }
    }
}
