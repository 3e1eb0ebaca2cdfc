//! Terminal colours, and how much room text takes.

use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Special,
    Number,
    Undefined,
    Null,
    String,
    Date,
    RegExp,
    Module,
    Fault,
}

impl Style {
    /// The style that a custom inspector asks `stylize` for.
    pub fn named(name: &str) -> Self {
        match name {
            "special" => Self::Special,
            "number" | "bigint" | "boolean" => Self::Number,
            "undefined" => Self::Undefined,
            "null" => Self::Null,
            "string" | "symbol" => Self::String,
            "date" => Self::Date,
            "regexp" => Self::RegExp,
            "module" => Self::Module,
            _ => Self::Plain,
        }
    }

    pub fn paint(self, text: impl Into<String>, colours: bool) -> String {
        let (start, end) = match self {
            _ if !colours => return text.into(),
            Self::Plain => return text.into(),
            Self::Special => (36, 39),
            Self::Number => (33, 39),
            Self::Undefined => (90, 39),
            Self::Null => (1, 22),
            Self::String => (32, 39),
            Self::Date => (35, 39),
            Self::RegExp | Self::Fault => (31, 39),
            Self::Module => (4, 24),
        };
        format!("\x1b[{start}m{}\x1b[{end}m", text.into())
    }
}

/// The stretches of text between its colour codes.
fn visible(text: &str) -> impl Iterator<Item = &str> {
    let mut parts = text.split("\x1b[");
    let first = parts.next();
    first.into_iter().chain(parts.map(|part| part.split_once('m').map_or(part, |(_, rest)| rest)))
}

/// How many columns of a terminal text fills.
pub fn width(text: &str) -> usize {
    visible(text).map(UnicodeWidthStr::width).sum()
}

/// The `length` that text has without its colours, which is what decides where lines break.
pub fn length(text: &str) -> usize {
    let units = |part: &str| if part.is_ascii() { part.len() } else { part.encode_utf16().count() };
    visible(text).map(units).sum()
}
