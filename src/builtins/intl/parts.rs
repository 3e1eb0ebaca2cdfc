//! Formatted text that knows its parts, for both `format` and `formatToParts`.

use super::options::{Record, Word};
use crate::runtime::*;
use smallvec::SmallVec;
use std::fmt;
use writeable::{Part, PartsWrite, Writeable};

pub const LITERAL: Word = "literal";

#[derive(Clone, Debug, PartialEq)]
pub struct Parts {
    pub text: String,
    /// Each part's kind, and where in the text it ends.
    ends: SmallVec<[(Word, usize); 16]>,
    /// The kind of what ICU4X is writing now.
    current: Word,
    /// ICU4X marks the digits inside a date's fields too, which ECMA-402 does not.
    is_in_date_field: bool,
}

impl Parts {
    pub fn new() -> Self {
        let text = String::with_capacity(32);
        Self { text, ends: SmallVec::new(), current: LITERAL, is_in_date_field: false }
    }

    pub fn of(formatted: &impl Writeable) -> Self {
        let mut parts = Self::new();
        parts.write(formatted);
        parts
    }

    pub fn write(&mut self, formatted: &impl Writeable) {
        formatted.write_to_parts(self).expect("writing to a string succeeds");
    }

    /// Adds text, which joins the last part if that is of the same kind.
    pub fn push(&mut self, kind: Word, text: &str) {
        if text.is_empty() {
            return;
        }
        self.text.push_str(text);
        match self.ends.last_mut() {
            Some((last, end)) if *last == kind => *end = self.text.len(),
            _ => self.ends.push((kind, self.text.len())),
        }
    }

    /// Adds text whose outer spaces and direction marks are literals.
    pub fn push_trimmed(&mut self, kind: Word, text: &str) {
        let is_padding = |character: char| {
            character.is_whitespace() || matches!(character, '\u{200e}' | '\u{200f}' | '\u{61c}')
        };
        let rest = text.trim_start_matches(is_padding);
        let core = rest.trim_end_matches(is_padding);
        self.push(LITERAL, &text[..text.len() - rest.len()]);
        self.push(kind, core);
        self.push(LITERAL, &rest[core.len()..]);
    }

    pub fn append(&mut self, other: &Self) {
        other.iter().for_each(|(kind, text)| self.push(kind, text));
    }

    pub fn iter(&self) -> impl Iterator<Item = (Word, &str)> {
        self.ends.iter().scan(0, |start, &(kind, end)| {
            Some((kind, &self.text[std::mem::replace(start, end)..end]))
        })
    }

    pub fn to_string(&self, cx: &Context) -> Result<Local> {
        Ok(cx.new_string(self.text.as_str())?.into())
    }

    pub fn to_array(&self, cx: &Context) -> Result<Local> {
        self.to_labelled_array(cx, |_| None)
    }

    /// `label` may give the part at an index one more property.
    pub fn to_labelled_array(
        &self,
        cx: &Context,
        label: impl Fn(usize) -> Option<(Word, Word)>,
    ) -> Result<Local> {
        let objects = self
            .iter()
            .enumerate()
            .map(|(index, (kind, text))| new_part(cx, kind, cx.new_string(text)?, label(index)));
        Ok(cx.new_array(&objects.collect::<Result<Vec<_>>>()?).into())
    }
}

pub fn new_part(
    cx: &Context,
    kind: Word,
    value: JsString,
    label: Option<(Word, Word)>,
) -> Result<Local> {
    let record = Record::new(cx);
    record.text("type", kind)?;
    record.value("value", value);
    if let Some((name, text)) = label {
        record.text(name, text)?;
    }
    Ok(record.finish())
}

impl fmt::Write for Parts {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(self.current, text);
        Ok(())
    }
}

impl PartsWrite for Parts {
    type SubPartsWrite = Self;

    fn with_part(
        &mut self,
        part: Part,
        mut write: impl FnMut(&mut Self) -> fmt::Result,
    ) -> fmt::Result {
        let outer = (self.current, self.is_in_date_field);
        self.current = match (self.is_in_date_field, part.value) {
            (false, kind) => kind,
            (true, "decimal") => LITERAL,
            (true, "fraction") => "fractionalSecond",
            (true, _) => self.current,
        };
        self.is_in_date_field |= part.category == "datetime";
        let result = write(self);
        (self.current, self.is_in_date_field) = outer;
        result
    }
}
