//! Finding an element by position or by value, in arrays and typed arrays.

use super::elements::{Direction, ELEMENTS_PER_UNIT, Elements, positions};
use crate::builtins::binary::TypedArray;
use crate::heap::{Heap, ObjectRef, Value};
use crate::runtime::*;
use std::ops::Range;

/// How much a search compares between two looks at the limits.
const WORDS_PER_RUN: usize = 1 << 17;

impl Elements {
    /// <https://tc39.es/ecma262/#sec-array.prototype.at>
    pub fn at(self, cx: &mut Context, args: Args) -> Result<Local> {
        let index = args.get(cx, 0).to_relative_index(cx, self.length)?;
        index.map_or(Ok(Local::UNDEFINED), |index| self.get(cx, index))
    }

    /// <https://tc39.es/ecma262/#sec-array.prototype.includes>
    pub fn includes(self, cx: &mut Context, args: Args) -> Result<Local> {
        let (wanted, range) = (args.get(cx, 0), self.range_from(cx, args)?);
        // Only these two can be included and yet have no index.
        let found = if wanted.is_undefined() || wanted.as_number().is_some_and(f64::is_nan) {
            cx.find_map(range, |cx, index| {
                Ok(self.get(cx, index)?.same_value_zero(cx, wanted).then_some(index))
            })?
        } else {
            self.search(cx, wanted, range, Direction::Forward, |cx, index| {
                self.get(cx, index).map(Some)
            })?
        };
        Ok(found.is_some().into())
    }

    /// <https://tc39.es/ecma262/#sec-array.prototype.indexof>
    pub fn index_of(self, cx: &mut Context, args: Args) -> Result<Local> {
        let range = self.range_from(cx, args)?;
        self.index_in(cx, args, range, Direction::Forward)
    }

    /// <https://tc39.es/ecma262/#sec-array.prototype.lastindexof>
    pub fn last_index_of(self, cx: &mut Context, args: Args) -> Result<Local> {
        let mut end = self.length;
        if args.len() > 1 && self.length > 0 {
            end = match args.get(cx, 1).to_integer_or_infinity(cx)? as i64 {
                offset @ ..0 => (self.length + 1).saturating_sub(offset.unsigned_abs()),
                offset => self.length.min(offset as u64 + 1),
            };
        }
        self.index_in(cx, args, 0..end, Direction::Backward)
    }

    /// From the second argument to the end. An empty array does not convert it.
    fn range_from(self, cx: &mut Context, args: Args) -> Result<Range<u64>> {
        if self.length == 0 {
            return Ok(0..0);
        }
        Ok(args.get(cx, 1).to_relative_position(cx, self.length, 0)?..self.length)
    }

    fn index_in(
        self,
        cx: &mut Context,
        args: Args,
        range: Range<u64>,
        direction: Direction,
    ) -> Result<Local> {
        let wanted = args.get(cx, 0);
        let found = self.search(cx, wanted, range, direction, |cx, at| self.get_if_had(cx, at))?;
        Ok(found.map_or(Local::from(-1), Local::from))
    }

    /// The first index in this direction whose element is `===` to `wanted`.
    fn search(
        self,
        cx: &mut Context,
        wanted: Local,
        range: Range<u64>,
        direction: Direction,
        read: impl Fn(&mut Context, u64) -> Result<Option<Local>>,
    ) -> Result<Option<u64>> {
        if let Some(typed) = TypedArray::of(cx, self.object).filter(|_| cx.heap().fast_paths) {
            return typed.position(cx, wanted, range, direction);
        }
        if self.readable(cx).is_none() {
            return cx.find_map(direction.over(range), |cx, index| {
                Ok(read(cx, index)?.filter(|value| value.strict_equals(cx, wanted)).map(|_| index))
            });
        }
        // Each comparison may read all of a long value, and flatten a string, so the limits are
        // checked between runs. No script runs meanwhile.
        let weight = 1
            + wanted.as_string().map_or(0, |text| text.length(cx) / 8)
            + wanted.as_bigint().map_or(0, |it| it.number(cx).iter_u64_digits().len());
        let (mut rest, run) = (positions(&range), (WORDS_PER_RUN / weight).max(1));
        loop {
            let length = run.min(rest.len());
            let start =
                if direction == Direction::Forward { rest.start } else { rest.end - length };
            let part = start..start + length;
            let (array, wanted) = (self.object.inside(cx), wanted.inside(cx));
            let found = search_dense(cx.heap(), array, wanted, part.clone(), direction);
            let searched = found.map_or(length, |index| match direction {
                Direction::Forward => index - part.start,
                Direction::Backward => part.end - index,
            });
            cx.work(searched * weight / ELEMENTS_PER_UNIT)?;
            if found.is_some() || length == rest.len() {
                return Ok(found.map(|index| index as u64));
            }
            rest = if direction == Direction::Forward {
                part.end..rest.end
            } else {
                rest.start..start
            };
            cx.safepoint()?;
        }
    }
}

/// The short cut for `indexOf` and `includes`, where they agree and no comparison can be long.
#[inline]
pub(super) fn index_among_few<'gc>(
    heap: &Heap<'gc>,
    this: Value<'gc>,
    &[wanted, from, _]: &[Value<'gc>; 3],
) -> Option<Option<usize>> {
    let array = super::elements::as_short_vector(heap, this)?;
    let is_simple = wanted.is_object()
        || wanted.is_int()
        || wanted.as_string().is_some_and(|it| it.len() <= 64);
    (is_simple && from.is_undefined())
        .then(|| search_dense(heap, array, wanted, 0..array.dense_len(), Direction::Forward))
}

/// Picks the cheapest test for this sort of value once, so that each loop is tight.
fn search_dense<'gc>(
    heap: &Heap<'gc>,
    array: ObjectRef<'gc>,
    wanted: Value<'gc>,
    range: Range<usize>,
    direction: Direction,
) -> Option<usize> {
    if let Some(number) = wanted.as_number().filter(|&number| number != 0.0) {
        let forms = [Value::number(number), Value::double(number)];
        let range = if number.is_nan() { 0..0 } else { range };
        sift(array, range, direction, |value| (value == forms[0]) | (value == forms[1]))
    } else if let Some(string) = wanted.as_string() {
        let matches = |value: Value<'gc>| value.as_string().is_some_and(|s| s.equals(string, heap));
        scan(array, range, direction, matches)
    } else if wanted.is_number() || wanted.as_bigint().is_some() {
        scan(array, range, direction, |value| value.strict_equals(wanted, heap))
    } else {
        sift(array, range, direction, |value| value == wanted)
    }
}

/// `scan`, for a test that is cheap enough to make of several elements at once.
#[inline]
fn sift<'gc>(
    array: ObjectRef<'gc>,
    mut range: Range<usize>,
    direction: Direction,
    matches: impl Fn(Value<'gc>) -> bool,
) -> Option<usize> {
    if direction == Direction::Forward {
        range.start += array.count_unlike(range.clone(), &matches);
    }
    scan(array, range, direction, matches)
}

#[inline]
fn scan<'gc>(
    array: ObjectRef<'gc>,
    mut range: Range<usize>,
    direction: Direction,
    matches: impl Fn(Value<'gc>) -> bool,
) -> Option<usize> {
    let is_at = |&index: &usize| array.dense_element(index).is_some_and(&matches);
    match direction {
        Direction::Forward => range.find(is_at),
        Direction::Backward => range.rfind(is_at),
    }
}
