//! Finding a value among the elements by comparing bits.

use super::TypedArray;
use crate::builtins::array::Direction;
use crate::builtins::binary::bulk::{self, CHUNK_BYTES, specialize};
use crate::heap::{ElementKind, load_bits};
use crate::runtime::*;
use std::ops::Range;

impl TypedArray {
    /// The first index in this direction whose element is `===` to `wanted`.
    pub fn position(
        self,
        cx: &Context,
        wanted: Local,
        range: Range<u64>,
        direction: Direction,
    ) -> Result<Option<u64>> {
        let (heap, kind, wanted) = (cx.heap(), self.kind, wanted.inside(cx));
        let is_exact = |&bits: &u64| kind.decode(heap, bits).strict_equals(wanted, heap);
        let Some(bits) = kind.encode(wanted).filter(is_exact) else { return Ok(None) };
        let end = range.end.min(self.data(cx).len() as u64) as usize;
        if range.start >= end as u64 {
            return Ok(None);
        }
        let bytes = self.part(cx, range.start as usize..end)?;
        // The two zeros differ in their sign alone.
        let ignores_sign = kind.is_float() && wanted.as_number() == Some(0.0);
        let mask = kind.mask() >> u32::from(ignores_sign);
        for chunk in direction.over(0..bytes.len().div_ceil(CHUNK_BYTES) as u64) {
            let start = chunk as usize * CHUNK_BYTES;
            let chunk = start..bytes.len().min(start + CHUNK_BYTES);
            let search = |bytes: &[u8]| scan(bytes, kind, bits & mask, mask, direction);
            if let Some(found) = bytes.slice(chunk.clone()).read(search) {
                return Ok(Some(range.start + (kind.count(start) + found) as u64));
            }
            bulk::charge(cx, &chunk)?;
        }
        Ok(None)
    }
}

fn scan(bytes: &[u8], kind: ElementKind, bits: u64, mask: u64, way: Direction) -> Option<usize> {
    let matches = |element: &[u8]| load_bits(element) & mask == bits;
    match way {
        Direction::Forward if kind.size() == 1 => memchr::memchr(bits as u8, bytes),
        Direction::Backward if kind.size() == 1 => memchr::memrchr(bits as u8, bytes),
        Direction::Forward => {
            specialize!(kind, KIND => bytes.chunks_exact(KIND.size()).position(matches))
        }
        Direction::Backward => {
            specialize!(kind, KIND => bytes.chunks_exact(KIND.size()).rposition(matches))
        }
    }
}
