//! Collects parts of a string in an array, as `split` and a global `match` do.

use super::UNITS_PER_WORK;
use crate::heap::{MAX_DENSE_LENGTH, Value};
use crate::runtime::*;
use std::ops::Range;

pub struct Pieces {
    string: JsString,
    list: List,
    room: usize,
}

impl Pieces {
    /// Pieces past `limit`, if that is defined, are dropped.
    pub fn new(cx: &mut Context, string: JsString, limit: Local) -> Result<Self> {
        let room = if limit.is_undefined() { u32::MAX } else { limit.to_uint32(cx)? };
        Ok(Self { string, list: List::new(cx), room: room as usize })
    }

    /// How many more pieces are wanted.
    #[inline]
    pub fn room(&self) -> usize {
        self.room
    }

    /// Adds a part of the string, or `undefined` for none. This never collects.
    #[inline(always)]
    pub fn push(&mut self, cx: &Context, range: Option<Range<usize>>) -> Result<()> {
        let (heap, list) = (cx.heap(), self.list.into_array().inside(cx));
        let Some(room) = self.room.checked_sub(1) else { return Ok(()) };
        self.room = room;
        cx.work(1 + range.as_ref().map_or(0, Range::len) / UNITS_PER_WORK)?;
        if list.dense_len() == MAX_DENSE_LENGTH {
            return Err(cx.range_error("Invalid array length"));
        }
        let piece = range.map(|range| heap.substring(self.string.inside(cx), range));
        list.push_dense(heap, piece.map_or(Value::UNDEFINED, Value::from));
        Ok(())
    }

    /// Adds parts that do not overlap, to pieces that have no limit. This never collects.
    #[inline]
    pub fn extend(
        &mut self,
        cx: &Context,
        ranges: impl ExactSizeIterator<Item = Range<usize>>,
    ) -> Result<()> {
        let (heap, list) = (cx.heap(), self.list.into_array().inside(cx));
        if list.dense_len() + ranges.len() > MAX_DENSE_LENGTH {
            return Err(cx.range_error("Invalid array length"));
        }
        cx.work(ranges.len())?;
        let string = self.string.inside(cx);
        list.extend_dense(heap, ranges.map(|range| heap.substring(string, range).into()));
        Ok(())
    }

    #[inline]
    pub fn push_value(&mut self, cx: &Context, value: Local) -> Result<()> {
        let Some(room) = self.room.checked_sub(1) else { return Ok(()) };
        self.room = room;
        self.list.push(cx, value)
    }

    pub fn finish(self) -> Local {
        self.list.into()
    }

    pub fn finish_or_null(self, cx: &Context) -> Local {
        if self.list.is_empty(cx) { Local::NULL } else { self.finish() }
    }
}
