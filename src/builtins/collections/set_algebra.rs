//! The methods that combine or compare a Set with anything that has `size`, `has` and `keys`.

use super::table::{self, collection, insert, this_object};
use super::{SET, set};
use crate::heap::{Collection, Traced};
use crate::runtime::*;

pub(super) const METHODS: &[Member] = &[
    method("union", 1, union),
    method("intersection", 1, intersection),
    method("difference", 1, difference),
    method("symmetricDifference", 1, symmetric_difference),
    method("isSubsetOf", 1, is_subset_of),
    method("isSupersetOf", 1, is_superset_of),
    method("isDisjointFrom", 1, is_disjoint_from),
];

#[derive(Clone, Copy)]
struct SetLike {
    object: Object,
    size: f64,
    has: Object,
    keys: Object,
}

impl SetLike {
    /// <https://tc39.es/ecma262/#sec-getsetrecord>
    fn read(cx: &mut Context, value: Local) -> Result<Self> {
        let object = value.require_object(cx, "The other set")?;
        let size = object.get(cx, name!("size"))?.to_number(cx)?.trunc();
        if size.is_nan() {
            return Err(cx.type_error("The .size property must not be NaN"));
        } else if size < 0.0 {
            return Err(cx.range_error(format!("'{}' is an invalid size", cx.describe(size))));
        }
        let has = object.get(cx, name!("has"))?.require_callable(cx)?;
        let keys = object.get(cx, name!("keys"))?.require_callable(cx)?;
        Ok(Self { object, size, has, keys })
    }

    fn has(self, cx: &mut Context, key: Local) -> Result<bool> {
        if cx.heap().fast_paths
            && self.has.inside(cx).leaf() == Leaf::SetHas
            && let Some(table) = self.object.inside(cx).payload::<Collection<'_>>()
            && table.is_set
        {
            return Ok(table.contains(cx.heap(), key.inside(cx)));
        }
        Ok(cx.call(self.has, self.object, &[key])?.to_boolean(cx))
    }

    fn keys(self, cx: &mut Context) -> Result<IteratorRecord> {
        IteratorRecord::from_method(cx, self.object.into(), self.keys)
    }

    /// Whether it is quicker to go through `set` than through this.
    fn is_no_smaller_than(self, cx: &Context, set: Object) -> bool {
        size(cx, set) <= self.size
    }

    /// Whether, for some key of `set`, this answers `has` with `answer`.
    fn answers_for_some_key(self, cx: &mut Context, set: Object, answer: bool) -> Result<bool> {
        let found =
            table::find_map(cx, set, |cx, key, _| Ok((self.has(cx, key)? == answer).then_some(())));
        Ok(found?.is_some())
    }

    /// Whether, for some key of this, `set` answers `has` with `answer`.
    fn has_key_answered(self, cx: &mut Context, set: Object, answer: bool) -> Result<bool> {
        let keys = self.keys(cx)?;
        let found =
            keys.find_map(cx, |cx, key| Ok((contains(cx, set, key) == answer).then_some(())));
        Ok(found?.is_some())
    }
}

fn operands(cx: &mut Context, args: Args) -> Result<(Object, SetLike)> {
    Ok((this_object::<SET>(cx, args)?, SetLike::read(cx, args.get(cx, 0))?))
}

fn size(cx: &Context, set: Object) -> f64 {
    collection(cx, set).len() as f64
}

fn contains(cx: &Context, set: Object, key: Local) -> bool {
    collection(cx, set).contains(cx.heap(), key.inside(cx))
}

fn add(cx: &Context, set: Object, key: Local) -> Result<()> {
    insert(cx, set, key, Local::UNDEFINED)
}

fn remove(cx: &Context, set: Object, key: Local) -> Result<()> {
    collection(cx, set).remove(cx.heap(), key.inside(cx));
    Ok(())
}

fn copy(cx: &mut Context, set: Object) -> Result<Object> {
    cx.reserve(collection(cx, set).owned_bytes())?;
    let (table, prototype) = (collection(cx, set), cx.intrinsic(&set::PROTOTYPE));
    cx.work(table.len())?;
    Ok(cx.root(cx.heap().new_collection(Some(prototype.inside(cx)), table.clone())))
}

/// <https://tc39.es/ecma262/#sec-set.prototype.union>
fn union(cx: &mut Context, args: Args) -> Result<Local> {
    let (this, other) = operands(cx, args)?;
    // Getting the iterator may change `this`, so it comes before the copy.
    let keys = other.keys(cx)?;
    let result = copy(cx, this)?;
    keys.for_each(cx, |cx, key| add(cx, result, key))?;
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.intersection>
fn intersection(cx: &mut Context, args: Args) -> Result<Local> {
    let (this, other) = operands(cx, args)?;
    let result = set::create(cx);
    if other.is_no_smaller_than(cx, this) {
        table::for_each_entry(cx, this, |cx, key, _| {
            if other.has(cx, key)? { add(cx, result, key) } else { Ok(()) }
        })?;
    } else {
        other.keys(cx)?.for_each(cx, |cx, key| {
            if contains(cx, this, key) { add(cx, result, key) } else { Ok(()) }
        })?;
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.difference>
fn difference(cx: &mut Context, args: Args) -> Result<Local> {
    let (this, other) = operands(cx, args)?;
    let result = copy(cx, this)?;
    if other.is_no_smaller_than(cx, this) {
        table::for_each_entry(cx, result, |cx, key, _| {
            if other.has(cx, key)? { remove(cx, result, key) } else { Ok(()) }
        })?;
    } else {
        other.keys(cx)?.for_each(cx, |cx, key| remove(cx, result, key))?;
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.symmetricdifference>
fn symmetric_difference(cx: &mut Context, args: Args) -> Result<Local> {
    let (this, other) = operands(cx, args)?;
    let keys = other.keys(cx)?;
    let result = copy(cx, this)?;
    keys.for_each(cx, |cx, key| {
        if contains(cx, this, key) { remove(cx, result, key) } else { add(cx, result, key) }
    })?;
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.issubsetof>
fn is_subset_of(cx: &mut Context, args: Args) -> Result<Local> {
    let (this, other) = operands(cx, args)?;
    let fits = other.is_no_smaller_than(cx, this);
    Ok((fits && !other.answers_for_some_key(cx, this, false)?).into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.issupersetof>
fn is_superset_of(cx: &mut Context, args: Args) -> Result<Local> {
    let (this, other) = operands(cx, args)?;
    Ok((size(cx, this) >= other.size && !other.has_key_answered(cx, this, false)?).into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.isdisjointfrom>
fn is_disjoint_from(cx: &mut Context, args: Args) -> Result<Local> {
    let (this, other) = operands(cx, args)?;
    let overlaps = match other.is_no_smaller_than(cx, this) {
        true => other.answers_for_some_key(cx, this, true)?,
        false => other.has_key_answered(cx, this, true)?,
    };
    Ok((!overlaps).into())
}
