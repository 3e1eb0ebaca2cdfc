//! A single search in the usual case, where no script can take part, and so no handle is needed.

use super::exec::{match_result, resumes};
use super::realm::{self, Shared};
use crate::heap::{ObjectRef, StringRef, Value};
use crate::regexp::Flags;
use crate::runtime::*;

/// A string, and a RegExp of this realm that has only its own `lastIndex`, which is writable and
/// a whole number.
#[derive(Clone, Copy)]
pub struct Direct<'a> {
    cx: &'a Context,
    regexp: ObjectRef<'a>,
    pattern: &'a Pattern,
    input: StringRef<'a>,
    last_index: usize,
}

impl<'a> Direct<'a> {
    #[inline(always)]
    pub fn new(cx: &'a Context, regexp: Value<'a>, input: Value<'a>) -> Option<Self> {
        let (heap, regexp, input) = (cx.heap(), regexp.as_object()?, input.as_string()?);
        let pattern = RegExp::pattern_of(regexp)?;
        if !heap.fast_paths || regexp.shape() != RegExp::initial_shape(heap) {
            return None;
        }
        let last_index = regexp.slot(RegExp::LAST_INDEX_SLOT).as_int()?.try_into().ok()?;
        Some(Self { cx, regexp, pattern, input, last_index })
    }

    #[inline(always)]
    pub(super) fn has_original_exec(&self) -> bool {
        Shared::current(self.cx.heap()).has_original_exec(self.cx.heap(), self.regexp)
    }

    #[inline(always)]
    pub fn is_untouched(&self) -> bool {
        Shared::current(self.cx.heap()).is_untouched(self.cx.heap(), self.regexp)
    }

    #[inline(always)]
    pub fn flags(self) -> Flags {
        self.pattern.flags
    }

    #[inline(always)]
    pub fn handles(self) -> (Object, JsString) {
        (self.cx.root(self.regexp), self.cx.root(self.input))
    }

    /// Matches as the flags and `lastIndex` direct.
    #[inline(always)]
    pub(super) fn test(self) -> Result<bool> {
        let resumes = resumes(self.pattern);
        let start = if resumes { self.last_index } else { 0 };
        let end = realm::find(self.cx, self.pattern, self.input, start)?.map(|found| found.end);
        if resumes {
            let last_index = Value::int(end.unwrap_or(0) as i32);
            self.regexp.set_slot(self.cx.heap(), RegExp::LAST_INDEX_SLOT, last_index);
        }
        Ok(end.is_some())
    }

    #[inline(always)]
    pub fn exec(self) -> Result<Local> {
        if !self.test()? {
            return Ok(Local::NULL);
        }
        match_result(self.cx, self.regexp, self.pattern, self.input).map(Local::from)
    }

    pub fn search(self) -> Result<Local> {
        let found = realm::find(self.cx, self.pattern, self.input, 0)?;
        Ok(found.map_or((-1).into(), |found| found.start.into()))
    }
}
