//! Collects parts of a string in an array, as `split` and a global `match` do.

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

    /// Adds a part of the string, or `undefined` for none.
    #[inline]
    pub fn push(&mut self, cx: &mut Context, range: Option<Range<usize>>) -> Result<()> {
        cx.scope(|cx| {
            let piece = range.map(|range| self.string.substring(cx, range));
            self.push_value(cx, piece.map_or(Local::UNDEFINED, Local::from))
        })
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
