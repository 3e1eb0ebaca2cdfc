//! Source text, and positions in it.

use crate::base::text::{Text, TextBuffer};
use std::ops::Range;
use std::sync::OnceLock;

/// The text of a script, module or `eval`, with the name that errors call it by.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    line_starts: OnceLock<Vec<u32>>,
    stand_ins: Vec<StandIn>,
}

/// An escape in the text where the script gave a lone surrogate, which UTF-8 cannot hold.
#[derive(Debug)]
struct StandIn {
    range: Range<usize>,
    surrogate: u16,
}

/// Where an instruction came from, in UTF-8 offsets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// The expression's range. For a call it is the callee's, which error messages quote.
    pub start: u32,
    pub end: u32,
    /// What a caret or a stack trace points at, such as the name in `object.name`.
    pub point: u32,
}

/// A position as people count it: from 1, with columns in UTF-16 units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: u32,
    pub column: u32,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            line_starts: OnceLock::new(),
            stand_ins: Vec::new(),
        }
    }

    /// The source that a script's string holds. A lone surrogate becomes its escape, which means the
    /// same in a literal.
    pub fn from_text(name: impl Into<String>, text: Text<'_>) -> Self {
        if let Some(ascii) = text.as_ascii() {
            return Self::new(name, ascii);
        }
        let mut source = Self::new(name, String::with_capacity(text.len()));
        for character in char::decode_utf16(text.units()) {
            match character {
                Ok(character) => source.text.push(character),
                Err(lone) => source.push_stand_in(lone.unpaired_surrogate()),
            }
        }
        source
    }

    fn push_stand_in(&mut self, surrogate: u16) {
        let start = self.text.len();
        // A backslash that escaped the surrogate starts the escape.
        let backslashes = start - self.text.trim_end_matches('\\').len();
        let introducer = if backslashes.is_multiple_of(2) { "\\u" } else { "u" };
        self.text += &format!("{introducer}{surrogate:04X}");
        self.stand_ins.push(StandIn { range: start..self.text.len(), surrogate });
    }

    /// Part of the text as the script gave it, lone surrogates included.
    pub fn as_written(&self, range: Range<usize>) -> TextBuffer {
        let (mut written, mut position) = (TextBuffer::default(), range.start);
        let first = self.stand_ins.partition_point(|it| it.range.start < range.start);
        for stand_in in self.stand_ins[first..].iter().take_while(|it| it.range.end <= range.end) {
            written.push_str(&self.text[position..stand_in.range.start]);
            written.push_unit(stand_in.surrogate);
            position = stand_in.range.end;
        }
        written.push_str(self.text.get(position..range.end).unwrap_or_default());
        written
    }

    pub fn excerpt(&self, location: Location) -> &str {
        self.text.get(location.start as usize..location.end as usize).unwrap_or_default()
    }

    pub fn line_column(&self, offset: u32) -> LineColumn {
        let offset = self.text.floor_char_boundary(offset as usize);
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start as usize <= offset);
        let before = &self.text[starts[line - 1] as usize..offset];
        let width = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        LineColumn { line: line as u32, column: width as u32 + 1 }
    }

    /// The text of a line, counted from 1, without its terminator.
    pub fn line(&self, line: u32) -> &str {
        let starts = self.line_starts();
        let offset = |index: usize| starts.get(index).map_or(self.text.len(), |&at| at as usize);
        let line = line.max(1) as usize;
        self.text[offset(line - 1)..offset(line)].trim_end_matches(is_line_terminator)
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = self.text.match_indices(is_line_terminator);
            let breaks = ends.filter(|&(at, _)| !self.text[at..].starts_with("\r\n"));
            std::iter::once(0).chain(breaks.map(|(at, end)| (at + end.len()) as u32)).collect()
        })
    }
}

pub(super) fn is_line_terminator(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}
