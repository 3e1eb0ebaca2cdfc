//! A set of characters in the form that is quickest to test and to scan for.

use smallvec::SmallVec;

use super::set::{CharSet, MAX_CODE_POINT};

pub struct Class {
    latin1: [bool; 256],
    /// The bytes outside the class, if they are few enough for `memchr`.
    outsiders: Option<SmallVec<[u8; 3]>>,
    /// The answer for all characters beyond Latin-1, if it is the same for them all.
    beyond_latin1: Option<bool>,
    set: CharSet,
    /// Whether surrogate pairs must be decoded. Other classes can test a unit at a time.
    pub reads_pairs: bool,
}

impl Class {
    pub fn new(set: CharSet, unicode: bool) -> Self {
        let mut latin1 = [false; 256];
        let mut members = 0;
        for &(first, last) in set.ranges().iter().take_while(|range| range.0 <= 0xFF) {
            let range = &mut latin1[first as usize..=last.min(0xFF) as usize];
            range.fill(true);
            members += range.len();
        }
        let outsiders = (latin1.len() - members <= 3)
            .then(|| (0..=u8::MAX).filter(|&byte| !latin1[usize::from(byte)]).collect());
        let beyond_latin1 = match set.ranges().last() {
            None | Some((_, ..=0xFF)) => Some(false),
            Some((..=0x100, MAX_CODE_POINT)) => Some(true),
            Some(_) => None,
        };
        let reads_pairs =
            unicode && (set.overlaps(0xD800, 0xDFFF) || set.overlaps(0x10000, MAX_CODE_POINT));
        Self { latin1, outsiders, beyond_latin1, set, reads_pairs }
    }

    #[inline(always)]
    pub fn contains(&self, character: u32) -> bool {
        match self.latin1.get(character as usize) {
            Some(&member) => member,
            None => self.beyond_latin1.unwrap_or_else(|| self.set.contains(character)),
        }
    }

    /// The index of the first byte that is not in the class.
    #[inline(always)]
    pub fn find_outsider(&self, bytes: &[u8]) -> Option<usize> {
        match self.outsiders.as_deref() {
            None => bytes.iter().position(|&byte| !self.contains(byte.into())),
            Some(&[a]) => memchr::memchr(a, bytes),
            Some(&[a, b]) => memchr::memchr2(a, b, bytes),
            Some(&[a, b, c]) => memchr::memchr3(a, b, c, bytes),
            Some(_) => None,
        }
    }

    pub fn memory_size(&self) -> usize {
        size_of::<Self>() + size_of_val(self.set.ranges())
    }
}
