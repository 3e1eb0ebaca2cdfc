//! A short cut for collating text that first differs in an ASCII letter or digit.

use icu::collator::CollatorBorrowed;
use std::cell::{Cell, OnceCell};
use std::cmp::Ordering;

/// Finding out whether the short cut holds costs about this many comparisons.
const WARM_UP: u32 = 1500;

/// The small form of each ASCII letter or digit. A table spares branches that cannot be predicted.
const RANKS: [Option<u8>; 256] = {
    let (mut ranks, mut byte) = ([None; 256], 0u8);
    while byte.is_ascii() {
        if byte.is_ascii_alphanumeric() {
            ranks[byte as usize] = Some(byte.to_ascii_lowercase());
        }
        byte += 1;
    }
    ranks
};

#[derive(Default)]
pub(super) struct PlainOrder {
    comparisons: Cell<u32>,
    holds: OnceCell<bool>,
}

impl PlainOrder {
    /// The order of two Latin-1 texts, if it is settled before anything unusual.
    #[inline]
    pub(super) fn compare(
        &self,
        collator: &CollatorBorrowed<'_>,
        left: &[u8],
        right: &[u8],
    ) -> Option<Ordering> {
        if self.comparisons.get() < WARM_UP {
            self.comparisons.update(|count| count + 1);
            return None;
        }
        self.holds.get_or_init(|| follows_the_alphabet(collator)).then(|| compare(left, right))?
    }

    pub(super) fn is_known_to_hold(&self) -> bool {
        self.holds.get() == Some(&true)
    }
}

/// [`PlainOrder::compare`], for a collator of which that holds.
#[inline]
pub(super) fn compare(left: &[u8], right: &[u8]) -> Option<Ordering> {
    let rank = |byte: &u8| RANKS[usize::from(*byte)];
    // Names that are sorted often start alike.
    let words = left.as_chunks::<4>().0.iter().zip(right.as_chunks::<4>().0);
    let mut position =
        4 * words.take_while(|(left, right)| left == right && left.is_ascii()).count();
    loop {
        match (left.get(position), right.get(position)) {
            (Some(left), Some(right)) if left == right && left.is_ascii() => {}
            (Some(left), Some(right)) if rank(left)? == rank(right)? => {}
            (Some(left), Some(right)) => return Some(rank(left).cmp(&rank(right))),
            (Some(more), None) => return rank(more).map(|_| Ordering::Greater),
            (None, Some(more)) => return rank(more).map(|_| Ordering::Less),
            (None, None) => return (left == right).then_some(Ordering::Equal),
        }
        position += 1;
    }
}

/// Asks the collator itself. It does not if a pair of letters sorts as one, as `ch` does in Czech; if
/// a capital is another letter, as `I` is in Turkish; or if digits sort as numbers.
#[cold]
fn follows_the_alphabet(collator: &CollatorBorrowed<'_>) -> bool {
    let is_before = |left: [u8; 2], right: [u8; 2]| collator.compare_utf8(&left, &right).is_lt();
    let alphabet = || (b'0'..=b'9').chain(b'a'..=b'z');
    let pairs = || alphabet().flat_map(|first| alphabet().map(move |second| [first, second]));
    let is_same_letter = |small: u8| {
        let capital = small.to_ascii_uppercase();
        is_before([small, b'0'], [capital, b'1']) && is_before([capital, b'0'], [small, b'1'])
    };
    pairs().zip(pairs().skip(1)).all(|(left, right)| is_before(left, right))
        && (b'a'..=b'z').all(is_same_letter)
}
