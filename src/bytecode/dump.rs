//! What the listings of trees, code and traces share.

use super::{LineColumn, Source};
use std::fmt::Write;

/// How trees, assembly and traces are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DumpFormat {
    /// Aligned text, for people.
    #[default]
    Text,
    /// One JSON object on each line, for tools.
    Json,
}

/// A JSON string, which is also a JavaScript one. Lone surrogates are escaped.
pub fn quote_units(units: impl Iterator<Item = u16>) -> String {
    let mut quoted = String::from('"');
    for decoded in char::decode_utf16(units) {
        match decoded {
            Ok(plain @ ('"' | '\\')) => quoted.extend(['\\', plain]),
            Ok('\n') => quoted.push_str("\\n"),
            Ok('\t') => quoted.push_str("\\t"),
            Ok(hidden) if hidden.is_control() || matches!(hidden, '\u{2028}' | '\u{2029}') => {
                _ = write!(quoted, "\\u{:04x}", u32::from(hidden));
            }
            Ok(plain) => quoted.push(plain),
            Err(lone) => _ = write!(quoted, "\\u{:04x}", lone.unpaired_surrogate()),
        }
    }
    quoted.push('"');
    quoted
}

pub fn quote(text: &str) -> String {
    quote_units(text.encode_utf16())
}

/// A JSON array of items that are JSON already.
pub fn json_array(items: impl IntoIterator<Item: ToString>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(","))
}

pub fn json_strings(items: &[String]) -> String {
    json_array(items.iter().map(|item| quote(item)))
}

pub fn or_null(value: Option<impl ToString>) -> String {
    value.map_or("null".into(), |value| value.to_string())
}

/// Cuts `text` to about `width` characters, marking the cut.
pub fn shorten(mut text: String, width: usize) -> String {
    if let Some((cut, _)) = text.char_indices().nth(width) {
        text.truncate(cut);
        text.push('…');
    }
    text
}

/// Finds many positions in a source, each from the one before. Counting every column from the start
/// of its line would take quadratic time on minified code.
pub struct Cursor<'a> {
    source: &'a Source,
    offset: usize,
    position: LineColumn,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, offset: 0, position: LineColumn { line: 1, column: 1 } }
    }

    pub fn seek(&mut self, target: u32) -> LineColumn {
        let offset = self.source.text.floor_char_boundary(target as usize);
        let passed = &self.source.text[offset.min(self.offset)..offset.max(self.offset)];
        let width = || passed.encode_utf16().count() as u32;
        if passed.contains(super::source::is_line_terminator) {
            self.position = self.source.line_column(target);
        } else if offset < self.offset {
            self.position.column -= width();
        } else {
            self.position.column += width();
        }
        self.offset = offset;
        self.position
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cursor_agrees_with_the_source_in_any_order() {
        let source = Source::new("", "one 😀 two\r\nthrée\u{2028}\nfour");
        let mut cursor = Cursor::new(&source);
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let offset = random.u32(..=source.text.len() as u32);
            assert_eq!(cursor.seek(offset), source.line_column(offset));
        }
    }

    #[test]
    fn quoting_gives_json() {
        let text = "a\"\\\n\t\r\0\u{2028}é😀";
        assert_eq!(serde_json::from_str::<String>(&quote(text)).unwrap(), text);
        assert_eq!(quote_units([0x61, 0xD800].into_iter()), r#""a\ud800""#);
    }
}
