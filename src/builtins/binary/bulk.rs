//! Work on many bytes at once, done in chunks so that a limit can stop it.

use crate::heap::{Bytes, ElementKind, load_bits, store_bits};
use crate::runtime::*;
use std::ops::Range;

/// A multiple of every element's size, and of the three bytes that base64 takes at a time.
pub(super) const CHUNK_BYTES: usize = 48 << 10;
/// About this many bytes are copied in one unit of work.
const BYTES_PER_UNIT: usize = 32;
/// Elements pass from one kind to another as doubles, this many at a time.
const STAGED_NUMBERS: usize = 128;

/// Expands `$body` once for each kind of element, with `$constant` as that kind, so that a loop in
/// it does not ask again for each element.
macro_rules! specialize {
    ($kind:expr, $constant:ident => $body:expr) => {
        specialize!($kind, $constant => $body; Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32
            Float16 Float32 Float64 BigInt64 BigUint64)
    };
    ($kind:expr, $constant:ident => $body:expr; $($variant:ident)*) => {
        match $kind {
            $(ElementKind::$variant => {
                const $constant: ElementKind = ElementKind::$variant;
                $body
            })*
        }
    };
}
pub(super) use specialize;

pub(super) fn chunks(length: usize, size: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..length.div_ceil(size)).map(move |chunk| chunk * size..length.min((chunk + 1) * size))
}

#[inline]
pub(super) fn charge(cx: &Context, chunk: &Range<usize>) -> Result<()> {
    cx.work(chunk.len() / BYTES_PER_UNIT)
}

/// Runs `body` on consecutive ranges that make up `0..length` bytes.
#[inline]
pub fn for_each_chunk(
    cx: &Context,
    length: usize,
    mut body: impl FnMut(Range<usize>),
) -> Result<()> {
    chunks(length, CHUNK_BYTES).try_for_each(|chunk| charge(cx, &chunk).map(|()| body(chunk)))
}

/// Copies as many bytes as both have. They may overlap.
pub fn copy<'a>(cx: &Context, target: Bytes<'a>, source: Bytes<'a>) -> Result<()> {
    let mut chunks = chunks(target.len().min(source.len()), CHUNK_BYTES);
    let copy_chunk = |chunk: Range<usize>| {
        target.slice(chunk.clone()).copy_from(source.slice(chunk.clone()));
        charge(cx, &chunk)
    };
    if source.precedes(target) && source.overlaps(target) {
        chunks.rev().try_for_each(copy_chunk)
    } else {
        chunks.try_for_each(copy_chunk)
    }
}

/// Sets each element to the same bits.
pub fn fill(cx: &Context, target: Bytes<'_>, kind: ElementKind, bits: u64) -> Result<()> {
    for_each_chunk(cx, target.len(), |chunk| {
        target.slice(chunk).modify(|bytes| {
            specialize!(kind, KIND => for element in bytes.chunks_exact_mut(KIND.size()) {
                store_bits(element, bits);
            })
        });
    })
}

pub(super) fn reverse(cx: &Context, target: Bytes<'_>, kind: ElementKind) -> Result<()> {
    let half = kind.span(0..kind.count(target.len()) / 2).end;
    for_each_chunk(cx, half, |chunk| {
        let back = target.slice(target.len() - chunk.end..target.len() - chunk.start);
        let front = target.slice(chunk);
        let saved = front.to_vec();
        front.copy_from(back);
        back.copy_from_slice(&saved);
        for side in [front, back] {
            side.modify(|bytes| {
                specialize!(kind, KIND => bytes.as_chunks_mut::<{ KIND.size() }>().0.reverse())
            });
        }
    })
}

/// Whether converting an element leaves its bits as they are.
pub(super) fn keeps_bits(target: ElementKind, source: ElementKind) -> bool {
    let wraps = !target.is_float()
        && !source.is_float()
        && (target, source) != (ElementKind::Uint8Clamped, ElementKind::Int8);
    target == source || (wraps && target.size() == source.size())
}

/// Copies as many elements as both have, converting each. Either both hold BigInts or neither does,
/// and they may overlap only if the conversion keeps the bits.
pub(super) fn convert<'a>(
    cx: &Context,
    (target, target_kind): (Bytes<'a>, ElementKind),
    (source, source_kind): (Bytes<'a>, ElementKind),
) -> Result<()> {
    if keeps_bits(target_kind, source_kind) {
        return copy(cx, target, source);
    }
    let count = target_kind.count(target.len()).min(source_kind.count(source.len()));
    let mut numbers = [0.0; STAGED_NUMBERS];
    chunks(count, STAGED_NUMBERS).try_for_each(|chunk| {
        source.slice(source_kind.span(chunk.clone())).read(|bytes| {
            specialize!(source_kind, KIND => {
                for (number, element) in numbers.iter_mut().zip(bytes.chunks_exact(KIND.size())) {
                    *number = KIND.decode_number(load_bits(element));
                }
            })
        });
        target.slice(target_kind.span(chunk.clone())).modify(|bytes| {
            specialize!(target_kind, KIND => {
                for (element, &number) in bytes.chunks_exact_mut(KIND.size()).zip(&numbers) {
                    store_bits(element, KIND.encode_number(number));
                }
            })
        });
        cx.work(chunk.len() / 4)
    })
}
