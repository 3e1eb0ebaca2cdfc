//! The text of JSON: punctuation, indentation and primitives, and whole values that are plain data.

use super::scan::{SHORT_ESCAPES, Unit, needs_escape};
use crate::base::number;
use crate::base::text::{MAX_LENGTH, Text, TextBuffer};
use crate::heap::{Class, ObjectFlags, ObjectRef, Unpacked, Value};
use crate::runtime::*;
use std::fmt::Write;

/// Plain data is followed only this deep, which also gets it out of a cycle.
const MAX_PLAIN_DEPTH: usize = 48;
/// Limits are checked each time about this many units have been written.
const UNITS_PER_CHECK: usize = 4096;

pub(super) struct Writer {
    pub(super) text: TextBuffer,
    /// One level of indentation. Without any, there are no line breaks either.
    gap: TextBuffer,
    depth: usize,
    checked_length: usize,
    /// How much was written as plain data and then taken back.
    wasted: usize,
}

impl Writer {
    pub(super) fn new(gap: TextBuffer) -> Self {
        Self { text: TextBuffer::with_capacity(128), gap, depth: 0, checked_length: 0, wasted: 0 }
    }

    #[inline]
    fn punctuate(&mut self, mark: u8) {
        self.text.push_unit(mark.into());
    }

    #[inline]
    fn ascii(&mut self, text: &str) {
        self.text.push_text(Text::Latin1(text.as_bytes()));
    }

    #[inline]
    pub(super) fn open(&mut self, bracket: u8) {
        self.punctuate(bracket);
        self.depth += 1;
    }

    #[inline]
    pub(super) fn close(&mut self, bracket: u8, is_empty: bool) {
        self.depth -= 1;
        if !is_empty {
            self.break_line();
        }
        self.punctuate(bracket);
    }

    /// Writes what comes before an element.
    #[inline]
    pub(super) fn begin_member(&mut self, cx: &Context, is_first: bool) -> Result<()> {
        if !is_first {
            self.punctuate(b',');
        }
        self.break_line();
        self.poll(cx)
    }

    /// Writes what comes before a property's value.
    #[inline]
    pub(super) fn begin_property<'a>(
        &mut self,
        cx: &'a Context,
        is_first: bool,
        name: Value<'a>,
    ) -> Result<()> {
        self.begin_member(cx, is_first)?;
        match name.as_string() {
            Some(name) => self.string(cx, name.text(cx.heap()))?,
            None => self.primitive(cx, name)?,
        }
        self.punctuate(b':');
        if !self.gap.is_empty() {
            self.punctuate(b' ');
        }
        Ok(())
    }

    #[inline]
    fn break_line(&mut self) {
        if !self.gap.is_empty() {
            self.punctuate(b'\n');
            (0..self.depth).for_each(|_| self.text.push_text(self.gap.as_text()));
        }
    }

    /// Writes a string, a number or a boolean, and `null` for anything else.
    #[inline]
    pub(super) fn primitive<'a>(&mut self, cx: &'a Context, value: Value<'a>) -> Result<()> {
        match value.unpack() {
            Unpacked::String(string) => return self.string(cx, string.text(cx.heap())),
            Unpacked::Number(value) if value.is_finite() => {
                let mut buffer = number::Buffer::new();
                self.text.push_text(Text::Latin1(number::format_ascii(value, &mut buffer)));
            }
            Unpacked::Boolean(truth) => self.ascii(if truth { "true" } else { "false" }),
            _ => self.ascii("null"),
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-quotejsonstring>
    #[inline(always)]
    fn string(&mut self, cx: &Context, text: Text<'_>) -> Result<()> {
        if let (TextBuffer::Latin1(output), Text::Latin1(units)) = (&mut self.text, text)
            && units.len() <= UNITS_PER_CHECK
            && u8::literal_length(units) == units.len()
        {
            output.push(b'"');
            output.extend_from_slice(units);
            output.push(b'"');
            return Ok(());
        }
        self.escaped_string(cx, text)
    }

    #[inline(never)]
    fn escaped_string(&mut self, cx: &Context, mut rest: Text<'_>) -> Result<()> {
        self.punctuate(b'"');
        loop {
            let (piece, _) = rest.split_near(UNITS_PER_CHECK);
            let length = literal_length(piece);
            self.text.push_text(piece.slice(0..length));
            if length == rest.len() {
                break;
            }
            let escaped = piece.get(length).inspect(|&unit| self.escape(unit));
            self.poll(cx)?;
            rest = rest.slice(length + usize::from(escaped.is_some())..rest.len());
        }
        self.punctuate(b'"');
        Ok(())
    }

    fn escape(&mut self, unit: u16) {
        self.punctuate(b'\\');
        match SHORT_ESCAPES.iter().find(|escape| unit == u16::from(escape.0)) {
            Some(&(_, letter)) => self.punctuate(letter),
            None => write!(self.text, "u{unit:04x}").expect("a buffer takes any text"),
        }
    }

    /// Writes a whole object with no handles if no script would take part. Otherwise writes nothing.
    pub(super) fn try_plain<'a>(
        &mut self,
        cx: &'a Context,
        object: ObjectRef<'a>,
        is_ancestor: &impl Fn(ObjectRef<'a>) -> bool,
    ) -> Result<bool> {
        let (length, depth) = (self.text.len(), self.depth);
        // Each level of nesting could fail anew, so attempts stop when they have cost too much.
        if !cx.heap().fast_paths || self.wasted > 2 * length + UNITS_PER_CHECK {
            return Ok(false);
        }
        let is_written = self.plain_object(cx, object, MAX_PLAIN_DEPTH, is_ancestor)?;
        if !is_written {
            self.wasted += self.text.len() - length;
            self.text.truncate(length);
            (self.depth, self.checked_length) = (depth, self.checked_length.min(length));
        }
        Ok(is_written)
    }

    fn plain_object<'a>(
        &mut self,
        cx: &'a Context,
        object: ObjectRef<'a>,
        levels: usize,
        is_ancestor: &impl Fn(ObjectRef<'a>) -> bool,
    ) -> Result<bool> {
        cx.check_stack()?;
        let heap = cx.heap();
        if levels == 0
            || is_ancestor(object)
            || object.read_data(heap, name!("toJSON").inside(cx)) != Some(Value::UNDEFINED)
        {
            return Ok(false);
        }
        let member = |writer: &mut Self, value: Value<'a>| match value.as_object() {
            Some(inner) => writer.plain_object(cx, inner, levels - 1, is_ancestor),
            None if value.as_bigint().is_some() => Ok(false),
            None => writer.primitive(cx, value).map(|()| true),
        };
        let mut is_empty = true;
        if object.array_length() == Some(object.dense_len() as u32)
            && !object.has_flag(ObjectFlags::SPARSE)
            && !object.inherits_elements(heap)
        {
            self.open(b'[');
            for value in object.dense_values() {
                self.begin_member(cx, std::mem::take(&mut is_empty))?;
                if !member(self, value)? {
                    return Ok(false);
                }
            }
            self.close(b']', is_empty);
        } else if object.class() == Class::Ordinary
            && let Some(list) = object.simple_keys(heap)
        {
            cx.work(list.keys.len())?;
            self.open(b'{');
            for &(key, slot) in &list.keys {
                let value = object.slot(slot);
                if value.is_undefined() || value.as_symbol().is_some() {
                    continue;
                }
                self.begin_property(cx, std::mem::take(&mut is_empty), key.to_value(heap))?;
                if !member(self, value)? {
                    return Ok(false);
                }
            }
            self.close(b'}', is_empty);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    #[inline]
    fn poll(&mut self, cx: &Context) -> Result<()> {
        if self.text.len() - self.checked_length < UNITS_PER_CHECK {
            return Ok(());
        }
        self.check_limits(cx)
    }

    #[inline(never)]
    pub(super) fn check_limits(&mut self, cx: &Context) -> Result<()> {
        let length = self.text.len();
        if length > MAX_LENGTH.min(cx.heap().memory.limit.get()) {
            return Err(cx.string_too_long());
        }
        cx.work((length - std::mem::replace(&mut self.checked_length, length)) / 4)
    }
}

/// How many units at the start need no escape. A surrogate needs one unless it is in a pair.
#[inline]
fn literal_length(text: Text<'_>) -> usize {
    if let Text::Latin1(units) = text {
        return u8::literal_length(units);
    }
    let mut length = 0;
    while let Some((code_point, width)) = text.code_point_at(length) {
        if u16::try_from(code_point)
            .is_ok_and(|unit| needs_escape(unit) || (0xD800..0xE000).contains(&unit))
        {
            break;
        }
        length += width;
    }
    length
}
