//! Sorting and reversing.

use super::{TypedArray, copy};
use crate::builtins::array::{comparator, is_less_by};
use crate::builtins::binary::bulk::{self, specialize};
use crate::builtins::sort::merge_sort;
use crate::heap::{ElementKind, load_bits, store_bits};
use crate::runtime::*;

/// The standard library sorts this many keys in a few milliseconds, during which no limit is checked.
const MAX_UNCHECKED_SORT: usize = 1 << 18;

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.reverse>
pub(super) fn reverse(cx: &Context, array: TypedArray) -> Result<Local> {
    bulk::reverse(cx, array.bytes(cx)?, array.kind)?;
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.toreversed>
pub(super) fn to_reversed(cx: &mut Context, args: Args) -> Result<Local> {
    let copy = copy::duplicate(cx, TypedArray::this(cx, args)?)?;
    reverse(cx, copy)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.sort>
pub(super) fn sort(cx: &mut Context, args: Args) -> Result<Local> {
    let compare = comparator(cx, args)?;
    sort_elements(cx, TypedArray::this(cx, args)?, compare)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.tosorted>
pub(super) fn to_sorted(cx: &mut Context, args: Args) -> Result<Local> {
    let compare = comparator(cx, args)?;
    let copy = copy::duplicate(cx, TypedArray::this(cx, args)?)?;
    sort_elements(cx, copy, compare)
}

fn sort_elements(cx: &mut Context, array: TypedArray, compare: Option<Object>) -> Result<Local> {
    let kind = array.kind;
    let mut keys = read_keys(cx, array)?;
    match compare {
        Some(compare) => merge_sort(&mut keys, |left, right| {
            cx.scope(|cx| {
                let value = |key| cx.root(kind.decode(cx.heap(), from_key(kind, key)));
                let (left, right) = (value(left), value(right));
                is_less_by(cx, compare, left, right)
            })
        })?,
        None => sort_keys(cx, &mut keys)?,
    }
    write_keys(cx, array, &keys)?;
    Ok(array.into())
}

fn read_keys(cx: &mut Context, array: TypedArray) -> Result<Vec<u64>> {
    let (kind, length) = (array.kind, array.checked_length(cx)?);
    cx.reserve(length * size_of::<u64>())?;
    let mut keys = Vec::new();
    keys.try_reserve_exact(length).map_err(|_| cx.range_error("Too many elements to sort"))?;
    let bytes = array.part(cx, 0..length)?;
    bulk::for_each_chunk(cx, bytes.len(), |chunk| {
        bytes.slice(chunk).read(|bytes| {
            specialize!(kind, KIND => keys.extend(
                bytes.chunks_exact(KIND.size()).map(|element| to_key(KIND, load_bits(element)))
            ))
        });
    })?;
    Ok(keys)
}

/// Writes as many as the array still has room for: a comparison may have shrunk or detached it.
fn write_keys(cx: &Context, array: TypedArray, keys: &[u64]) -> Result<()> {
    let kind = array.kind;
    let Some(bytes) = array.data(cx).bytes() else { return Ok(()) };
    bulk::for_each_chunk(cx, bytes.len().min(keys.len() * kind.size()), |chunk| {
        let keys = &keys[kind.count(chunk.start)..];
        bytes.slice(chunk).modify(|bytes| {
            specialize!(kind, KIND => {
                for (element, &key) in bytes.chunks_exact_mut(KIND.size()).zip(keys) {
                    store_bits(element, from_key(KIND, key));
                }
            })
        });
    })
}

/// The bit to flip so that negative numbers come first, if the kind has any.
#[inline(always)]
fn sign_bit(kind: ElementKind) -> u64 {
    use ElementKind::{BigUint64, Uint8, Uint8Clamped, Uint16, Uint32};
    match kind {
        Uint8 | Uint8Clamped | Uint16 | Uint32 | BigUint64 => 0,
        _ => kind.mask() ^ (kind.mask() >> 1),
    }
}

/// An integer that sorts as the element should: -0 before 0, and NaN last.
#[inline(always)]
fn to_key(kind: ElementKind, bits: u64) -> u64 {
    let sign = sign_bit(kind);
    match kind.is_float() && bits & sign != 0 {
        true if kind.decode_number(bits).is_nan() => bits,
        true => bits ^ kind.mask(),
        false => bits ^ sign,
    }
}

#[inline(always)]
fn from_key(kind: ElementKind, key: u64) -> u64 {
    let sign = sign_bit(kind);
    key ^ if kind.is_float() && key & sign == 0 { kind.mask() } else { sign }
}

/// Splits the keys at the middle of their range until each part is quick to sort. The range halves
/// each time, so this recurses at most 64 deep.
fn sort_keys(cx: &Context, keys: &mut [u64]) -> Result<()> {
    if keys.len() <= MAX_UNCHECKED_SORT {
        keys.sort_unstable();
        return cx.work(keys.len());
    }
    let (mut least, mut greatest) = (u64::MAX, 0);
    for chunk in keys.chunks(MAX_UNCHECKED_SORT) {
        chunk.iter().for_each(|&key| (least, greatest) = (least.min(key), greatest.max(key)));
        cx.work(chunk.len() / 8)?;
    }
    if least == greatest {
        return Ok(());
    }
    let (middle, mut boundary) = (least.midpoint(greatest), 0);
    for chunk in bulk::chunks(keys.len(), MAX_UNCHECKED_SORT) {
        cx.work(chunk.len() / 4)?;
        for index in chunk {
            let is_low = keys[index] <= middle;
            keys.swap(boundary, index);
            boundary += usize::from(is_low);
        }
    }
    let (low, high) = keys.split_at_mut(boundary);
    sort_keys(cx, low)?;
    sort_keys(cx, high)
}
