//! What the listings of trees, code and traces share.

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
