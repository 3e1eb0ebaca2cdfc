//! A set of characters in the form that is quickest to test and to scan for.

use smallvec::SmallVec;

use super::set::{CharSet, MAX_CODE_POINT};
use crate::base::search;
use crate::base::text::Text;

pub struct Class {
    latin1: [bool; 256],
    /// The bytes outside the class, if they are few enough for `memchr`.
    outsiders: Option<SmallVec<[u8; 3]>>,
    /// The same for wide text. There is room for the line terminators, which `.` leaves out.
    wide_outsiders: Option<SmallVec<[u16; 4]>>,
    /// The answer for all characters beyond Latin-1, if it is the same for them all.
    pub beyond_latin1: Option<bool>,
    pub set: CharSet,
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
        let wide_outsiders = outsiders.as_ref().and_then(|_| {
            let gaps = set.complement();
            let gaps = gaps.ranges().iter().flat_map(|&(first, last)| first..=last);
            let few: SmallVec<_> = gaps.map_while(|unit| unit.try_into().ok()).take(5).collect();
            (!few.spilled()).then_some(few)
        });
        let beyond_latin1 = match set.ranges().last() {
            None | Some((_, ..=0xFF)) => Some(false),
            Some((..=0x100, MAX_CODE_POINT)) => Some(true),
            Some(_) => None,
        };
        let reads_pairs =
            unicode && (set.overlaps(0xD800, 0xDFFF) || set.overlaps(0x10000, MAX_CODE_POINT));
        Self { latin1, outsiders, wide_outsiders, beyond_latin1, set, reads_pairs }
    }

    #[inline(always)]
    pub fn contains(&self, character: u32) -> bool {
        match self.latin1.get(character as usize) {
            Some(&member) => member,
            None => self.beyond_latin1.unwrap_or_else(|| self.set.contains(character)),
        }
    }

    /// Whether `find_outsider` tests many units at once in text of this width.
    #[inline(always)]
    pub fn scans_quickly(&self, is_wide: bool) -> bool {
        if is_wide { self.wide_outsiders.is_some() } else { self.outsiders.is_some() }
    }

    /// The index of the first unit that is not in the class.
    #[inline(always)]
    pub fn find_outsider(&self, text: Text<'_>) -> Option<usize> {
        match text {
            Text::Latin1(bytes) => match self.outsiders.as_deref() {
                None => bytes.iter().position(|&byte| !self.contains(byte.into())),
                Some(&[a]) => memchr::memchr(a, bytes),
                Some(&[a, b]) => memchr::memchr2(a, b, bytes),
                Some(&[a, b, c]) => memchr::memchr3(a, b, c, bytes),
                Some(_) => None,
            },
            Text::Utf16(units) => match self.wide_outsiders.as_deref() {
                None => units.iter().position(|&unit| !self.contains(unit.into())),
                Some(&[a]) => search::find_any_of(units, [a]),
                Some(&[a, b]) => search::find_any_of(units, [a, b]),
                Some(&[a, b, c]) => search::find_any_of(units, [a, b, c]),
                Some(&[a, b, c, d]) => search::find_any_of(units, [a, b, c, d]),
                Some(_) => None,
            },
        }
    }

    pub fn memory_size(&self) -> usize {
        size_of::<Self>() + size_of_val(self.set.ranges())
    }
}
