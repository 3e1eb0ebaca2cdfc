//! Which characters are the same when case is ignored.

use std::sync::LazyLock;

use icu_casemap::CaseMapper;
use icu_properties::CodePointSetData;
use icu_properties::props::ChangesWhenCasemapped;

use super::set::{CharSet, Ranges};

/// The non-ASCII characters that Unicode folds to ASCII: the long s and the Kelvin sign.
pub const FOLDED_TO_ASCII: [(u32, u8); 2] = [(0x17F, b's'), (0x212A, b'k')];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folding {
    /// By upper case, as without `u` or `v`.
    Legacy,
    /// By simple case folding.
    Unicode,
}

impl Folding {
    /// <https://tc39.es/ecma262/#sec-runtime-semantics-canonicalize-ch>
    pub fn canonicalize(self, code_point: u32) -> u32 {
        let Some(character) = char::from_u32(code_point) else { return code_point };
        u32::from(match self {
            Self::Legacy if character.is_ascii() => character.to_ascii_uppercase(),
            Self::Unicode if character.is_ascii() => character.to_ascii_lowercase(),
            Self::Legacy => legacy_upper(character),
            Self::Unicode => CaseMapper::new().simple_fold(character),
        })
    }

    /// The set with every character added that is the same as one of its members.
    pub fn close(self, set: &CharSet) -> CharSet {
        let mut ranges = Ranges::from(set.ranges());
        for &(first, last) in set.ranges() {
            if last < 0x80 {
                self.add_ascii_partners(first, last, &mut ranges);
                continue;
            }
            let pairs = self.pairs();
            let from = pairs.partition_point(|pair| pair.0 < first);
            let partners = pairs[from..].iter().take_while(|pair| pair.0 <= last);
            let missing = partners.filter(|pair| !(first..=last).contains(&pair.1));
            ranges.extend(missing.map(|pair| (pair.1, pair.1)));
        }
        CharSet::new(ranges)
    }

    /// Spares most patterns the cost of building [`Self::pairs`].
    fn add_ascii_partners(self, first: u32, last: u32, ranges: &mut Ranges) {
        for (a, z) in [(b'A', b'Z'), (b'a', b'z')] {
            let (low, high) = (first.max(a.into()), last.min(z.into()));
            if low > high {
                continue;
            }
            ranges.push((low ^ 0x20, high ^ 0x20));
            for (partner, letter) in FOLDED_TO_ASCII {
                if self == Self::Unicode && (low | 0x20..=high | 0x20).contains(&letter.into()) {
                    ranges.push((partner, partner));
                }
            }
        }
    }

    /// Every ordered pair of different characters that are the same, sorted.
    fn pairs(self) -> &'static [(u32, u32)] {
        static LEGACY: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| Folding::Legacy.find_pairs());
        static UNICODE: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| Folding::Unicode.find_pairs());
        match self {
            Self::Legacy => &LEGACY,
            Self::Unicode => &UNICODE,
        }
    }

    fn find_pairs(self) -> Vec<(u32, u32)> {
        let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten();
        let mut members: Vec<_> = cased.map(|member| (self.canonicalize(member), member)).collect();
        members.sort_unstable();
        let mut pairs = Vec::new();
        for same in members.chunk_by(|left, right| left.0 == right.0) {
            for left in same {
                let others = same.iter().filter(|right| right.1 != left.1);
                pairs.extend(others.map(|right| (left.1, right.1)));
            }
        }
        pairs.sort_unstable();
        pairs
    }
}

/// The upper case of a non-ASCII character, provided that it is a single non-ASCII unit.
fn legacy_upper(character: char) -> char {
    let upper = CaseMapper::new().simple_uppercase(character);
    let expands = character.to_uppercase().len() > 1;
    if expands || upper.is_ascii() || upper.len_utf16() > 1 { character } else { upper }
}
