//! Builds a string piece by piece, within the limits on length, memory and time.

use super::UNITS_PER_WORK;
use crate::base::text::{MAX_LENGTH, Text, TextBuffer};
use crate::runtime::*;
use std::ops::Range;

/// Text up to this length is built without a look at the memory limit.
const UNCHECKED_LENGTH: usize = 1 << 14;

pub struct Builder {
    text: TextBuffer,
    /// The length up to which the limits are known to hold.
    allowed: usize,
}

impl Default for Builder {
    fn default() -> Self {
        Self::expecting(0)
    }
}

impl Builder {
    /// A builder with room for about this many units.
    #[inline]
    pub fn expecting(length: usize) -> Self {
        let text = TextBuffer::with_capacity(length.min(UNCHECKED_LENGTH));
        Self { text, allowed: UNCHECKED_LENGTH }
    }

    #[inline]
    pub fn push(&mut self, cx: &mut Context, string: JsString) -> Result<()> {
        let length = string.length(cx);
        self.push_slice(cx, string, 0..length)
    }

    #[inline]
    pub fn push_slice(
        &mut self,
        cx: &mut Context,
        string: JsString,
        range: Range<usize>,
    ) -> Result<()> {
        if !range.is_empty() {
            self.make_room(cx, range.len())?;
            self.text.push_text(string.text(cx).slice(range));
        }
        Ok(())
    }

    /// Appends `string` from `position` to the end of the last gap, with `patch` in place of each gap.
    /// Gives that end.
    pub fn push_patched(
        &mut self,
        cx: &mut Context,
        string: JsString,
        mut position: usize,
        gaps: impl ExactSizeIterator<Item = Range<usize>> + Clone,
        patch: JsString,
    ) -> Result<usize> {
        let (end, removed) =
            gaps.clone().fold((position, 0), |(_, removed), gap| (gap.end, removed + gap.len()));
        let added = gaps.len().saturating_mul(patch.length(cx)).min(MAX_LENGTH + 1);
        self.make_room(cx, end - position - removed + added)?;
        cx.work(gaps.len())?;
        let (text, patch) = (string.text(cx), patch.text(cx));
        for gap in gaps {
            self.text.push_text(text.slice(position..gap.start));
            self.text.push_text(patch);
            position = gap.end;
        }
        Ok(end)
    }

    pub fn push_text(&mut self, cx: &mut Context, text: Text<'_>) -> Result<()> {
        self.make_room(cx, text.len())?;
        self.text.push_text(text);
        Ok(())
    }

    pub fn push_ascii(&mut self, cx: &mut Context, text: &str) -> Result<()> {
        self.push_text(cx, Text::Latin1(text.as_bytes()))
    }

    pub fn finish(self, cx: &Context) -> Result<JsString> {
        cx.new_string(self.text)
    }

    #[inline]
    fn make_room(&mut self, cx: &mut Context, more: usize) -> Result<()> {
        if self.text.len() + more > self.allowed {
            self.allow(cx, self.text.len() + more)?;
        }
        cx.work(1 + more / UNITS_PER_WORK)
    }

    #[cold]
    fn allow(&mut self, cx: &mut Context, length: usize) -> Result<()> {
        cx.check_string_length(length)?;
        self.allowed = (length + length / 4).min(MAX_LENGTH);
        cx.reserve(self.allowed * unit_size(self.text.as_text()))
    }
}

/// How many bytes each unit takes.
pub(super) fn unit_size(text: Text<'_>) -> usize {
    match text {
        Text::Latin1(_) => 1,
        Text::Utf16(_) => 2,
    }
}
