//! Primitives: quoted strings, numbers and the rest.

use super::options::Compact;
use super::{Inspector, Style};
use crate::base::number;
use crate::base::text::Text;
use crate::heap::Unpacked;
use crate::runtime::*;
use std::fmt::Write;

/// A string no longer than this stays on one line, however deep it is.
const SHORT_STRING: usize = 16;

impl Inspector {
    pub(super) fn primitive(&self, cx: &mut Context, value: Local) -> Result<String> {
        if let Some(string) = value.as_string() {
            return Ok(self.string(string.text(cx)));
        } else if value.as_bigint().is_some() {
            let digits = value.to_string(cx)?.to_utf8(cx);
            return Ok(self.paint(Style::Number, self.separate(&digits) + "n"));
        }
        Ok(match value.inside(cx).unpack() {
            Unpacked::Number(number) => self.paint(Style::Number, self.number(number)),
            Unpacked::Boolean(truth) => self.paint(Style::Number, truth.to_string()),
            Unpacked::Null => self.paint(Style::Null, "null"),
            Unpacked::Symbol(symbol) => {
                let description = symbol.description.map(|text| text.text(cx.heap()).to_string());
                self.paint(Style::String, format!("Symbol({})", description.unwrap_or_default()))
            }
            _ => self.paint(Style::Undefined, "undefined"),
        })
    }

    fn number(&self, number: f64) -> String {
        match number == 0.0 && number.is_sign_negative() {
            true => "-0".into(),
            false => self.separate(number::format(number, &mut number::Buffer::new())),
        }
    }

    /// Puts `_` between groups of three digits, if the options ask for that.
    fn separate(&self, numeral: &str) -> String {
        if !self.options.numeric_separator || numeral.contains(char::is_alphabetic) {
            return numeral.into();
        }
        let point = numeral.find('.').unwrap_or(numeral.len());
        let mut separated = String::new();
        for (at, character) in numeral.char_indices() {
            let distance = if at < point { point - at } else { at.saturating_sub(point + 1) };
            if distance > 0 && distance % 3 == 0 && separated.ends_with(char::is_numeric) {
                separated.push('_');
            }
            separated.push(character);
        }
        separated
    }

    fn string(&self, whole: Text<'_>) -> String {
        let text = whole.slice(0..whole.len().min(self.options.max_string_length as usize));
        let room = self.options.break_length - self.indentation as f64 - 4.0;
        let is_split = self.options.compact != Compact::Always
            && text.len() > SHORT_STRING
            && text.len() as f64 > room;
        let (mut shown, mut start) = (String::new(), 0);
        for (end, unit) in (1..text.len()).zip(text.units()) {
            if is_split && unit == u16::from(b'\n') {
                shown += &self.paint(Style::String, quote(text.slice(start..end)));
                shown += " +\n";
                shown += &" ".repeat(self.indentation + 2);
                start = end;
            }
        }
        shown += &self.paint(Style::String, quote(text.slice(start..text.len())));
        shown + &more(whole.len() - text.len(), "character").unwrap_or_default()
    }
}

/// `1 item`, `2 items`
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `... 2 more items`, unless none are left out.
pub(super) fn more(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| format!("... {}", counted(count, &format!("more {noun}"))))
}

/// A literal for text, in whichever quotes need no escapes.
pub(super) fn quote(text: Text<'_>) -> String {
    let has = |wanted: u8| text.units().any(|unit| unit == u16::from(wanted));
    let has_placeholder =
        || text.units().zip(text.units().skip(1)).any(|pair| pair == (b'$'.into(), b'{'.into()));
    let mark = match () {
        () if !has(b'\'') => '\'',
        () if !has(b'"') => '"',
        () if !has(b'`') && !has_placeholder() => '`',
        () => '\'',
    };
    format!("{mark}{}{mark}", escape(text, mark))
}

pub(super) fn escape(text: Text<'_>, quote: char) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in char::decode_utf16(text.units()) {
        let _ = match character {
            Ok('\u{8}') => escaped.write_str("\\b"),
            Ok('\t') => escaped.write_str("\\t"),
            Ok('\n') => escaped.write_str("\\n"),
            Ok('\u{C}') => escaped.write_str("\\f"),
            Ok('\r') => escaped.write_str("\\r"),
            Ok(special) if special == quote || special == '\\' => write!(escaped, "\\{special}"),
            Ok(control) if control.is_control() => write!(escaped, "\\x{:02X}", u32::from(control)),
            Ok(plain) => escaped.write_char(plain),
            Err(lone) => write!(escaped, "\\u{:x}", lone.unpaired_surrogate()),
        };
    }
    escaped
}
