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
