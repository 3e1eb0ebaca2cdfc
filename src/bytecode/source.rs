//! Source text, and positions in it.

use super::EvalOrigin;
use crate::base::text::{Text, TextBuffer};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;

/// No more of a line than this is read to find a column, since minified code is one long line.
const BYTES_PER_MARK: usize = 256;
/// How many units of a script's string are converted at a time.
const PIECE_LENGTH: usize = 256;

/// The global variable that holds the object from which the host's JavaScript reads its globals.
pub const HOST_GLOBALS: &str = "%globals";
/// The one with the function that tells it which object to read a receiver's method from.
pub const HOST_METHOD_HOLDER: &str = "%holder";

/// The text of a script, module or `eval`, with the name that errors call it by.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// Whether this is the host's own JavaScript, which sees the original builtins and has no
    /// frames in stack traces.
    pub is_host: bool,
    /// For the host's JavaScript: whether any builtin has a method of this name, for a script to replace.
    pub is_builtin_method: fn(&str) -> bool,
    /// Only for code that `eval` or `Function` made.
    pub origin: Option<EvalOrigin>,
    /// What stack traces add to each line's number, and to the columns of the first line.
    pub shift: [i32; 2],
    /// The code of the error that `import()` gives, if this source may not use it.
    pub import_refusal: Option<String>,
    pub(super) url: OnceLock<Option<String>>,
    /// How many bytes of the text have been parsed again, for the first calls of functions.
    pub assembled_later: AtomicUsize,
    line_starts: OnceLock<Vec<u32>>,
    /// How many UTF-16 units come before each multiple of [`BYTES_PER_MARK`].
    unit_marks: OnceLock<Vec<u32>>,
    stand_ins: Vec<StandIn>,
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
            && self.name == other.name
            && self.stand_ins == other.stand_ins
            && self.origin == other.origin
    }
}

/// An escape in the text where the script gave a lone surrogate, which UTF-8 cannot hold.
#[derive(Debug, PartialEq)]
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
            is_host: false,
            is_builtin_method: |_| false,
            origin: None,
            shift: [0; 2],
            import_refusal: None,
            url: OnceLock::new(),
            assembled_later: AtomicUsize::new(0),
            line_starts: OnceLock::new(),
            unit_marks: OnceLock::new(),
            stand_ins: Vec::new(),
        }
    }

    /// The source that a script's string holds. A lone surrogate becomes its escape, which means the
    /// same in a literal.
    pub fn from_text(name: impl Into<String>, text: Text<'_>) -> Self {
        if let Some(ascii) = text.as_ascii() {
            return Self::new(name, ascii);
        }
        let mut source = Self::new(name, String::with_capacity(text.len() + text.len() / 16));
        // Nearly all of a program is ASCII, which is copied a piece at a time.
        let (mut rest, mut narrow) = (text, TextBuffer::with_capacity(PIECE_LENGTH));
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_near(PIECE_LENGTH);
            if piece.fits_latin1() {
                narrow.truncate(0);
                narrow.push_text(piece);
                if let Some(ascii) = narrow.as_text().as_ascii() {
                    source.text += ascii;
                    continue;
                }
            }
            for character in char::decode_utf16(piece.units()) {
                match character {
                    Ok(character) => source.text.push(character),
                    Err(lone) => source.push_stand_in(lone.unpaired_surrogate()),
                }
            }
        }
        source.text.shrink_to_fit();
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

    /// A position as stack traces give it.
    pub fn shown_position(&self, offset: u32) -> LineColumn {
        let (LineColumn { line, column }, [lines, columns]) =
            (self.line_column(offset), self.shift);
        let column = column.saturating_add_signed(if line == 1 { columns } else { 0 });
        LineColumn { line: line.saturating_add_signed(lines), column }
    }

    pub fn line_column(&self, offset: u32) -> LineColumn {
        let offset = self.text.floor_char_boundary(offset as usize);
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start as usize <= offset);
        let start = starts[line - 1] as usize;
        let width = match offset - start {
            ..=BYTES_PER_MARK => count_units(&self.text.as_bytes()[start..offset]),
            _ => self.units_before(offset) - self.units_before(start),
        };
        LineColumn { line: line as u32, column: width + 1 }
    }

    /// The UTF-16 length of the text before an offset.
    pub fn units_before(&self, offset: usize) -> u32 {
        let bytes = self.text.as_bytes();
        let marks = self.unit_marks.get_or_init(|| {
            let totals = bytes.chunks(BYTES_PER_MARK).scan(0, |total, chunk| {
                *total += count_units(chunk);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        });
        let mark = offset / BYTES_PER_MARK;
        marks[mark] + count_units(&bytes[mark * BYTES_PER_MARK..offset])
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
            // U+2028 and U+2029 start with 0xE2.
            let bytes = self.text.as_bytes();
            let ends = memchr::memchr3_iter(b'\n', b'\r', 0xE2, bytes).filter_map(|at| match bytes
                [at..]
            {
                [b'\r', b'\n', ..] => None,
                [b'\n' | b'\r', ..] => Some(at + 1),
                [_, 0x80, 0xA8 | 0xA9, ..] => Some(at + 3),
                _ => None,
            });
            std::iter::once(0).chain(ends.map(|end| end as u32)).collect()
        })
    }
}

/// The UTF-16 length of the characters that start in these bytes of UTF-8.
fn count_units(bytes: &[u8]) -> u32 {
    let units = |byte: &u8| match byte {
        0x80..0xC0 => 0,
        0xF0.. => 2,
        _ => 1,
    };
    bytes.iter().map(units).sum()
}

pub(super) fn is_line_terminator(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_terminator_ends_a_line() {
        let source = Source::new("", "a\r\nb\rc\u{2028}€\u{2029}e\n\nf");
        assert_eq!(
            [1, 2, 3, 4, 5, 6, 7].map(|line| source.line(line)),
            ["a", "b", "c", "€", "e", "", "f"]
        );
    }

    #[test]
    fn a_long_string_becomes_the_same_text() {
        let text = format!("{}😀{}é", "a".repeat(PIECE_LENGTH - 1), "b".repeat(PIECE_LENGTH * 2));
        assert_eq!(Source::from_text("", TextBuffer::from(&*text).as_text()).text, text);
    }

    #[test]
    fn columns_count_utf16_units_on_long_lines() {
        let line = "one 😀 thrée €".repeat(70);
        let source = Source::new("", format!("é\r\n{line}"));
        for (offset, _) in line.char_indices().chain([(line.len(), ' ')]) {
            let column = line[..offset].encode_utf16().count() as u32 + 1;
            assert_eq!(source.line_column(offset as u32 + 4), LineColumn { line: 2, column });
        }
    }
}
