//! The methods that change an array in place, but for `sort`.

use super::elements::{
    self, Direction, ELEMENTS_PER_UNIT, Elements, checked_length, fits_densely, positions,
};
use crate::heap::{Class, ObjectRef};
use crate::runtime::*;
use std::ops::Range;

/// Replacing a range of elements with some of a call's arguments.
pub(super) struct Splice {
    pub(super) removed: Range<u64>,
    inserted: Range<usize>,
}

impl Splice {
    /// Reads `(start, count, ...items)`.
    pub(super) fn of_arguments(cx: &mut Context, args: Args, length: u64) -> Result<Self> {
        let start = args.get(cx, 0).to_relative_position(cx, length, 0)?;
        let end = match args.len() {
            1 => length,
            _ => length.min(start + args.get(cx, 1).to_length(cx)?),
        };
        Ok(Self { removed: start..end, inserted: 2..args.len().max(2) })
    }

    #[inline]
    fn new_length(&self, length: u64) -> u64 {
        length - (self.removed.end - self.removed.start) + self.inserted.len() as u64
    }

    /// Gives the new length.
    #[inline]
    fn apply(&self, cx: &mut Context, args: Args, target: Elements) -> Result<u64> {
        let length = checked_length(cx, self.new_length(target.length))?;
        match target.vector(cx).filter(|_| fits_densely(length)) {
            Some(array) => self.apply_to_vector(cx, args, array)?,
            None => self.apply_to_object(cx, args, target, length)?,
        }
        Ok(length)
    }

    /// Moves whichever side is shorter, so that changes near either end take constant time.
    #[inline]
    fn apply_to_vector<'a>(&self, cx: &'a Context, args: Args, array: ObjectRef<'a>) -> Result<()> {
        let (heap, length, removed) = (cx.heap(), array.dense_len(), positions(&self.removed));
        let (before, after) = (removed.start, length - removed.end);
        let (growth, shrinkage) = (
            self.inserted.len().saturating_sub(removed.len()),
            removed.len().saturating_sub(self.inserted.len()),
        );
        if growth > 0 && before < after {
            array.insert_front(heap, growth);
            array.copy_dense_within(cx.heap(), growth..growth + before, 0);
        } else if growth > 0 {
            array.grow_dense(heap, length + growth);
            array.copy_dense_within(cx.heap(), removed.end..length, removed.end + growth);
        } else if shrinkage > 0 && before < after {
            array.copy_dense_within(cx.heap(), 0..before, shrinkage);
            array.remove_front(heap, shrinkage);
        } else if shrinkage > 0 {
            array.copy_dense_within(cx.heap(), removed.end..length, removed.end - shrinkage);
            array.truncate_dense(heap, length - shrinkage);
        }
        for (index, argument) in (before..).zip(self.inserted.clone()) {
            array.set_dense(heap, index, args.inside(cx, argument));
        }
        cx.work((before.min(after) + growth) / ELEMENTS_PER_UNIT)
    }

    fn apply_to_object(
        &self,
        cx: &mut Context,
        args: Args,
        target: Elements,
        length: u64,
    ) -> Result<()> {
        let (object, Range { start, end }) = (target.object, self.removed.clone());
        let inserted_end = start + self.inserted.len() as u64;
        if inserted_end != end {
            target.move_range(cx, end..target.length, inserted_end, inserted_end > end)?;
        }
        for index in (length..target.length).rev() {
            cx.scope(|cx| object.delete(cx, index))?;
        }
        for (index, argument) in (start..).zip(self.inserted.clone()) {
            cx.scope(|cx| object.set(cx, index, args.get(cx, argument)))?;
        }
        object.set(cx, name!("length"), length)
    }
}

impl Elements {
    /// Reads `start` and `end` from two arguments, each of which may count from the end.
    #[inline]
    pub fn relative_range(self, cx: &mut Context, args: Args, first: usize) -> Result<Range<u64>> {
        let start = args.get(cx, first).to_relative_position(cx, self.length, 0)?;
        let end = args.get(cx, first + 1).to_relative_position(cx, self.length, self.length)?;
        Ok(start..end.max(start))
    }

    /// Copies elements and holes one by one.
    fn move_range(
        self,
        cx: &mut Context,
        from: Range<u64>,
        to: u64,
        last_first: bool,
    ) -> Result<()> {
        let direction = if last_first { Direction::Backward } else { Direction::Forward };
        direction.over(0..from.end - from.start).try_for_each(|offset| {
            cx.scope(|cx| {
                let value = self.present(cx, from.start + offset)?;
                self.set_or_delete(cx, to + offset, value)
            })
        })
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.push>
pub(super) fn push(cx: &mut Context, args: Args) -> Result<Local> {
    let target = Elements::of_this(cx, args)?;
    let splice = Splice { removed: target.length..target.length, inserted: 0..args.len() };
    Ok(splice.apply(cx, args, target)?.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.unshift>
pub(super) fn unshift(cx: &mut Context, args: Args) -> Result<Local> {
    let target = Elements::of_this(cx, args)?;
    Ok(Splice { removed: 0..0, inserted: 0..args.len() }.apply(cx, args, target)?.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.pop>
pub(super) fn pop(cx: &mut Context, args: Args) -> Result<Local> {
    let target = Elements::of_this(cx, args)?;
    remove_one(cx, args, target, target.length.saturating_sub(1))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.shift>
pub(super) fn shift(cx: &mut Context, args: Args) -> Result<Local> {
    let target = Elements::of_this(cx, args)?;
    remove_one(cx, args, target, 0)
}

#[inline]
fn remove_one(cx: &mut Context, args: Args, target: Elements, index: u64) -> Result<Local> {
    if target.length == 0 {
        return elements::set_length(cx, target.object, 0).map(|()| Local::UNDEFINED);
    }
    let value = target.get(cx, index)?;
    Splice { removed: index..index + 1, inserted: 0..0 }.apply(cx, args, target)?;
    Ok(value)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.splice>
pub(super) fn splice(cx: &mut Context, args: Args) -> Result<Local> {
    let target = Elements::of_this(cx, args)?;
    let splice = Splice::of_arguments(cx, args, target.length)?;
    checked_length(cx, splice.new_length(target.length))?;
    let removed = target.slice(cx, splice.removed.clone())?;
    splice.apply(cx, args, target)?;
    Ok(removed.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.copywithin>
pub(super) fn copy_within(cx: &mut Context, args: Args) -> Result<Local> {
    let target = Elements::of_this(cx, args)?;
    let to = args.get(cx, 0).to_relative_position(cx, target.length, 0)?;
    let mut from = target.relative_range(cx, args, 1)?;
    from.end = from.end.min(from.start + (target.length - to));
    if let Some(array) = target.vector(cx) {
        array.copy_dense_within(cx.heap(), positions(&from), to as usize);
        cx.work(positions(&from).len() / ELEMENTS_PER_UNIT)?;
    } else {
        let overlaps_ahead = from.start < to && to < from.end;
        target.move_range(cx, from, to, overlaps_ahead)?;
    }
    Ok(target.object.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.fill>
pub(super) fn fill(cx: &mut Context, args: Args) -> Result<Local> {
    let target = Elements::of_this(cx, args)?;
    let (value, range) = (args.get(cx, 0), target.relative_range(cx, args, 1)?);
    let array = target.object.inside(cx);
    let stored = array.dense_len() as u64;
    // This includes a long array that has no storage yet.
    let fills_densely = cx.heap().fast_paths
        && array.class() == Class::Array
        && array.can_add_elements(cx.heap())
        && range.start <= stored
        && !range.is_empty()
        && fits_densely(range.end);
    if fills_densely {
        elements::reserve(cx, range.end.saturating_sub(stored))?;
        let (heap, array, value) = (cx.heap(), target.object.inside(cx), value.inside(cx));
        array.reserve_dense(heap, range.end as usize);
        positions(&range).for_each(|index| array.set_dense(heap, index, value));
        cx.work(positions(&range).len() / ELEMENTS_PER_UNIT)?;
    } else {
        cx.for_each_index(range, |cx, index| target.object.set(cx, index, value))?;
    }
    Ok(target.object.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reverse>
pub(super) fn reverse(cx: &mut Context, args: Args) -> Result<Local> {
    let target = Elements::of_this(cx, args)?;
    if let Some(array) = target.vector(cx) {
        array.reverse_dense(cx.heap());
        cx.work(array.dense_len() / ELEMENTS_PER_UNIT)?;
    } else {
        cx.for_each_index(0..target.length / 2, |cx, lower| {
            let upper = target.length - 1 - lower;
            let (first, second) = (target.present(cx, lower)?, target.present(cx, upper)?);
            if first.is_none() && second.is_none() {
                return Ok(());
            }
            target.set_or_delete(cx, lower, second)?;
            target.set_or_delete(cx, upper, first)
        })?;
    }
    Ok(target.object.into())
}
