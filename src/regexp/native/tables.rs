//! The tables that tell whether a character is in a set. They follow the code in memory.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use crate::regexp::guard::{Guard, WIDE};
use crate::regexp::set::{CharSet, MAX_CODE_POINT};

/// A bitmap is cut into blocks of this many characters, most of which are alike.
pub const BLOCK_SHIFT: u32 = 8;
pub const WORD_SHIFT: u32 = u32::BITS.ilog2();
pub const WORDS_PER_BLOCK: usize = 1 << (BLOCK_SHIFT - WORD_SHIFT);

/// A set of Latin-1 units: one bit of each byte of a table.
#[derive(Clone, Copy)]
pub struct Plane {
    pub offset: i32,
    pub mask: u8,
}

/// A set of any characters.
#[derive(Clone, Copy)]
pub struct Bitmap {
    /// The offset of a 16-bit number for each block: how many words into `words` it starts.
    pub index: i32,
    pub words: i32,
    /// The blocks end here. The characters that follow are all in the set, or all outside it.
    pub limit: u32,
    pub has_rest: bool,
}

#[derive(Default)]
pub struct Tables {
    bytes: Vec<u8>,
    planes: HashMap<Guard, Plane, FixedState>,
    latest_plane: Option<Plane>,
    bitmaps: HashMap<CharSet, Bitmap, FixedState>,
}

impl Tables {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn plane(&mut self, members: Guard) -> Plane {
        *self.planes.entry(members).or_insert_with(|| {
            let plane = match self.latest_plane {
                Some(Plane { offset, mask: mask @ ..0x80 }) => Plane { offset, mask: mask << 1 },
                _ => {
                    self.bytes.extend([0; WIDE]);
                    Plane { offset: (self.bytes.len() - WIDE) as i32, mask: 1 }
                }
            };
            for unit in members.iter().take_while(|&next| next < WIDE) {
                self.bytes[plane.offset as usize + unit] |= plane.mask;
            }
            *self.latest_plane.insert(plane)
        })
    }

    pub fn bitmap(&mut self, set: &CharSet) -> Bitmap {
        if let Some(&known) = self.bitmaps.get(set) {
            return known;
        }
        let (last_change, has_rest) = match set.ranges().last() {
            Some(&(first, MAX_CODE_POINT)) => (first, true),
            range => (range.map_or(0, |range| range.1), false),
        };
        let limit = (last_change + 1).next_multiple_of(1 << BLOCK_SHIFT);
        let mut bits = vec![0u32; (limit >> WORD_SHIFT) as usize];
        for &(first, last) in set.ranges() {
            let last = last.min(limit - 1);
            for word in first >> WORD_SHIFT..=last >> WORD_SHIFT {
                let start = word << WORD_SHIFT;
                let (low, high) = (first.max(start) - start, (last - start).min(u32::BITS - 1));
                bits[word as usize] |= (u32::MAX << low) & (u32::MAX >> (u32::BITS - 1 - high));
            }
        }
        let index = self.bytes.len() as i32;
        let (mut starts, mut distinct) = (HashMap::<_, _, FixedState>::default(), Vec::new());
        for block in bits.as_chunks::<WORDS_PER_BLOCK>().0 {
            let start = starts.entry(block).or_insert_with(|| {
                distinct.extend(block);
                (distinct.len() - WORDS_PER_BLOCK) as u16
            });
            self.bytes.extend(start.to_ne_bytes());
        }
        self.bytes.resize(self.bytes.len().next_multiple_of(size_of::<u32>()), 0);
        let words = self.bytes.len() as i32;
        self.bytes.extend(distinct.into_iter().flat_map(u32::to_ne_bytes));
        let bitmap = Bitmap { index, words, limit, has_rest };
        self.bitmaps.insert(set.clone(), bitmap);
        bitmap
    }
}
