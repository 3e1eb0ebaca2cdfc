//! The keyed collections, strong and weak: <https://tc39.es/ecma262/#sec-keyed-collections>

pub mod finalization;
pub mod iterator;
pub mod map;
pub mod set;
mod set_algebra;
mod table;
pub mod weak;
pub mod weak_ref;

pub use finalization::run_cleanups;
pub use table::{collection, insert};

use crate::heap::Collection;
use crate::runtime::*;

/// A constructor makes room for this many items at once. More may well be mostly repeats.
const MAX_RESERVED: usize = 256;

/// Marks a function that Map shares with Set, or WeakMap with WeakSet, as the map's or the set's.
const MAP: bool = false;
const SET: bool = true;

/// What a constructor does with its iterable: gives each item to the new object's `set` or `add`.
/// While that is still `original`, `insert` stands in for it.
///
/// <https://tc39.es/ecma262/#sec-add-entries-from-iterable>
fn fill<const IS_SET: bool>(
    cx: &mut Context,
    target: Object,
    iterable: Local,
    original: &'static Intrinsic,
    insert: impl Fn(&Context, Object, Local, Local) -> Result<()>,
) -> Result<Local> {
    if iterable.is_nullish() {
        return Ok(target.into());
    }
    let name = if IS_SET { name!("add") } else { name!("set") };
    let adder = target.get(cx, name)?.require_callable(cx)?;
    let is_original = cx.heap().fast_paths && cx.is_intrinsic(adder, original);
    if let Some((table, source)) =
        target.inside(cx).payload::<Collection<'_>>().zip(iterable.inside(cx).as_object())
    {
        let count = source.payload().map_or(source.dense_len(), Collection::len);
        table.reserve(cx.heap(), count.min(MAX_RESERVED));
    }
    IteratorRecord::open(cx, iterable)?.for_each(cx, |cx, item| {
        let [key, value] = if IS_SET { [item, Local::UNDEFINED] } else { read_entry(cx, item)? };
        if is_original {
            insert(cx, target, key, value)
        } else {
            cx.call(adder, target, &[key, value][..if IS_SET { 1 } else { 2 }]).map(drop)
        }
    })?;
    Ok(target.into())
}

fn read_entry(cx: &mut Context, item: Local) -> Result<[Local; 2]> {
    let entry = item.as_object().ok_or_else(|| {
        cx.type_error(format!("Iterator value {} is not an entry object", cx.describe(item)))
    })?;
    Ok([entry.get(cx, 0_u32)?, entry.get(cx, 1_u32)?])
}
