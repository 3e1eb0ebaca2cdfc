//! The lines of source that a listing shows between its rows.

use crate::bytecode::Source;
use crate::bytecode::source::is_line_terminator;
use std::ops::Range;

/// The most bytes of a source line that are shown at once.
const WINDOW: usize = 100;
/// How far before an instruction's position a window on a longer line starts.
const WINDOW_LEAD: usize = 30;

pub struct Excerpts<'a> {
    source: &'a Source,
    /// The line of the latest excerpt, and the bytes that it showed.
    shown: Option<(u32, Range<usize>)>,
}

impl<'a> Excerpts<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, shown: None }
    }

    /// A comment with the source around a position, unless the latest one has shown that.
    pub fn comment_for(&mut self, position: u32) -> Option<String> {
        let line = self.source.line_column(position).line;
        let point = self.source.text.floor_char_boundary(position as usize);
        let is_in_view = self.shown.as_ref().is_some_and(|(shown_line, range)| {
            *shown_line == line && (range.start..=range.end).contains(&point)
        });
        if is_in_view {
            return None;
        }
        let (range, excerpt) = window(&self.source.text, point);
        self.shown = Some((line, range));
        Some(format!("; {line}: {excerpt}").trim_end().into())
    }
}

/// The line around `point`, or a part of it if it is long: its range and how to show it.
pub(super) fn window(text: &str, point: usize) -> (Range<usize>, String) {
    // The bytes of the same line within `reach` on each side.
    let before = |reach: usize| {
        let nearby = &text[text.ceil_char_boundary(point.saturating_sub(reach))..point];
        nearby.rsplit(is_line_terminator).next().map_or(0, str::len)
    };
    let after = |reach: usize| {
        let nearby = &text[point..text.floor_char_boundary(point + reach)];
        nearby.split(is_line_terminator).next().map_or(0, str::len)
    };
    let line = point - before(2 * WINDOW)..point + after(2 * WINDOW);
    if line.len() <= WINDOW {
        return (line.clone(), text[line].trim().into());
    }
    let part = point - before(WINDOW_LEAD)..point + after(WINDOW - WINDOW_LEAD);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    let (opening, closing) = (mark(line.start < part.start), mark(part.end < line.end));
    (part.clone(), format!("{opening}{}{closing}", text[part].trim()))
}
