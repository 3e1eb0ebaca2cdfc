//! Reading JSON. No script runs meanwhile, so values need no handles, and open containers are kept
//! on a stack of their own, so nesting has no limit.

use super::fault;
use super::revive::Records;
use super::scan::{SHORT_ESCAPES, Unit, is_space};
use crate::base::number;
use crate::base::text::{Text, TextBuffer};
use crate::heap::{Heap, MAX_DENSE_LENGTH, PropertyKey, Shape, StringRef, Value};
use crate::runtime::*;
use smallvec::SmallVec;

const KEY_CACHE_SIZE: usize = 128;
const SHAPE_CACHE_SIZE: usize = 32;
/// An object with more keys than this is taken for a dictionary, whose shape is not worth sharing.
const MAX_RECORD_KEYS: usize = 128;
/// A double holds any integer of this many digits exactly, and the power of ten to divide it by.
const EXACT_DIGITS: usize = 15;
/// Limits are checked each time about this many units have been read.
const UNITS_PER_CHECK: usize = 4096;

/// The value that some JSON text stands for, or a SyntaxError.
pub fn parse_text(cx: &Context, source: Text<'_>) -> Result<Local> {
    parse_recording(cx, source, None)
}

pub(super) fn parse_recording(
    cx: &Context,
    source: Text<'_>,
    records: Option<&mut Records>,
) -> Result<Local> {
    Ok(cx.root(match source {
        Text::Latin1(units) => Parser::new(cx, units, records).document()?,
        Text::Utf16(units) => Parser::new(cx, units, records).document()?,
    }))
}

/// An array or object whose members are still being read.
#[derive(Clone, Copy)]
struct Open {
    is_object: bool,
    first_value: usize,
}

struct Parser<'a, 'r, U> {
    cx: &'a Context,
    heap: &'a Heap<'a>,
    units: &'r [U],
    position: usize,
    checked_position: usize,
    /// Nothing is collected meanwhile, so only the text and what is allocated beyond this are known
    /// to be live.
    initial_memory: usize,
    open: SmallVec<[Open; 8]>,
    /// The members of all the open containers, outermost first.
    values: SmallVec<[Value<'a>; 32]>,
    keys: SmallVec<[PropertyKey<'a>; 32]>,
    /// Documents repeat their keys and their objects' layouts. These spare the heap's tables.
    known_keys: [Option<StringRef<'a>>; KEY_CACHE_SIZE],
    known_shapes: [Option<Shape<'a>>; SHAPE_CACHE_SIZE],
    records: Option<&'r mut Records>,
}

impl<'a, 'r, U: Unit> Parser<'a, 'r, U> {
    fn new(cx: &'a Context, units: &'r [U], records: Option<&'r mut Records>) -> Self {
        Self {
            cx,
            heap: cx.heap(),
            units,
            position: 0,
            checked_position: 0,
            initial_memory: cx.heap().memory.in_use(),
            open: SmallVec::new(),
            values: SmallVec::new(),
            keys: SmallVec::new(),
            known_keys: [None; KEY_CACHE_SIZE],
            known_shapes: [None; SHAPE_CACHE_SIZE],
            records,
        }
    }

    fn document(&mut self) -> Result<Value<'a>> {
        let mut value = self.innermost_value()?;
        while let Some(&open) = self.open.last() {
            self.values.push(value);
            value = match (self.next_token(), open.is_object) {
                (b',', is_object) => {
                    self.position += 1;
                    if is_object {
                        self.key("Expected double-quoted property name")?;
                    }
                    self.innermost_value()?
                }
                (b'}', true) | (b']', false) => {
                    self.open.pop();
                    self.close(open)?
                }
                (_, true) => return Err(self.fault("Expected ',' or '}' after property value")),
                (_, false) => return Err(self.fault("Expected ',' or ']' after array element")),
            };
        }
        self.next_token();
        if self.position < self.units.len() {
            let what = "Unexpected non-whitespace character after JSON";
            return Err(fault::located(self.cx, U::text(self.units), self.position, what));
        }
        self.check_limits()?;
        Ok(value)
    }

    /// Opens containers until it comes to a value that is complete: a primitive, `[]` or `{}`.
    #[inline]
    fn innermost_value(&mut self) -> Result<Value<'a>> {
        loop {
            self.poll()?;
            let (is_object, closer) = match self.next_token() {
                b'{' => (true, b'}'),
                b'[' => (false, b']'),
                first => return self.primitive(first),
            };
            self.position += 1;
            let open = Open { is_object, first_value: self.values.len() };
            if self.next_token() == closer {
                return self.close(open);
            }
            self.open.push(open);
            if is_object {
                self.key("Expected property name or '}'")?;
            }
        }
    }

    #[inline]
    fn primitive(&mut self, first: u8) -> Result<Value<'a>> {
        let start = self.position;
        let value = match first {
            b'"' => self.string(|parser, text| parser.heap.new_string(text).into())?,
            b'-' | b'0'..=b'9' => self.number()?,
            b't' => self.word("true", Value::TRUE)?,
            b'f' => self.word("false", Value::FALSE)?,
            b'n' => self.word("null", Value::NULL)?,
            _ => return Err(self.unexpected()),
        };
        if let Some(records) = &mut self.records {
            records.add_primitive(self.cx.root(value), start..self.position);
        }
        Ok(value)
    }

    /// Takes the closing bracket, and makes the container.
    fn close(&mut self, open: Open) -> Result<Value<'a>> {
        self.position += 1;
        self.poll()?;
        let count = self.values.len() - open.first_value;
        let first_key = self.keys.len() - if open.is_object { count } else { 0 };
        let container = if open.is_object {
            self.object(first_key, open.first_value)
        } else if count <= MAX_DENSE_LENGTH {
            self.heap.array_of(self.values[open.first_value..].iter().copied()).into()
        } else {
            return Err(self.cx.range_error("Invalid array length"));
        };
        if let Some(records) = &mut self.records {
            records.add_container(self.cx, container, count, &self.keys[first_key..]);
        }
        self.keys.truncate(first_key);
        self.values.truncate(open.first_value);
        Ok(container)
    }

    fn object(&mut self, first_key: usize, first_value: usize) -> Value<'a> {
        let (heap, keys, values) =
            (self.heap, &self.keys[first_key..], &self.values[first_value..]);
        let hash = keys.iter().fold(0, |hash, key| mix(hash ^ key.bits()));
        let known = &mut self.known_shapes[bucket(hash, SHAPE_CACHE_SIZE)];
        let has_these_keys =
            |shape: &Shape<'a>| shape.properties().map(|(_, key, _)| key).eq(keys.iter().copied());
        if let Some(shape) = known.filter(has_these_keys) {
            return heap.new_filled_object(shape, values).into();
        }
        let object = heap.new_object(heap.realm().object_shape(heap), keys.len());
        if keys.len() > MAX_RECORD_KEYS {
            object.make_unique(heap);
        }
        for (&key, &value) in keys.iter().zip(values) {
            object.put_own(heap, key, value, Attributes::PLAIN);
        }
        if heap.fast_paths && !object.shape().is_unique() && !object.may_have_elements() {
            *known = Some(object.shape());
        }
        object.into()
    }

    /// Reads `"key":`.
    #[inline]
    fn key(&mut self, complaint: &str) -> Result<()> {
        if self.next_token() != b'"' {
            return Err(self.fault(complaint));
        }
        let key = self.string(Self::intern)?;
        self.keys.push(key);
        if self.next_token() != b':' {
            return Err(self.fault("Expected ':' after property name"));
        }
        self.position += 1;
        Ok(())
    }

    #[inline]
    fn intern(&mut self, text: Text<'_>) -> PropertyKey<'a> {
        let sample = |index: usize| u64::from(text.get(index).unwrap_or(0));
        let length = text.len();
        let samples = sample(0) | sample(length / 2) << 8 | sample(length.wrapping_sub(1)) << 16;
        let hash = mix(samples | (length as u64) << 32);
        let known = &mut self.known_keys[bucket(hash, KEY_CACHE_SIZE)];
        if let Some(atom) = known.filter(|atom| atom.text(self.heap) == text) {
            return atom.to_key(self.heap);
        }
        let key = self.heap.key_for_text(text);
        *known = key.as_string();
        key
    }

    /// Reads a string, and hands its text to `finish`: a slice of the source unless it has escapes.
    #[inline]
    fn string<T>(&mut self, finish: impl FnOnce(&mut Self, Text<'_>) -> T) -> Result<T> {
        self.position += 1;
        let literal = self.literal_run();
        if self.eat(b'"') {
            return Ok(finish(self, literal));
        }
        let text = self.rest_of_string(literal)?;
        Ok(finish(self, text.as_text()))
    }

    #[inline]
    fn literal_run(&mut self) -> Text<'r> {
        let rest = &self.units[self.position..];
        let length = U::literal_length(rest);
        self.position += length;
        U::text(&rest[..length])
    }

    #[inline(never)]
    fn rest_of_string(&mut self, start: Text<'_>) -> Result<TextBuffer> {
        let mut text = TextBuffer::with_capacity(start.len() + 64);
        text.push_text(start);
        while !self.eat(b'"') {
            if self.position == self.units.len() {
                return Err(self.fault("Unterminated string"));
            } else if !self.eat(b'\\') {
                return Err(self.fault("Bad control character in string literal"));
            }
            text.push_unit(self.escape()?);
            text.push_text(self.literal_run());
            self.poll()?;
        }
        Ok(text)
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Result<u16> {
        if self.eat(b'u') {
            return (0..4).try_fold(0, |unit, _| {
                let digit = char::from(self.peek()).to_digit(16);
                let digit = digit.ok_or_else(|| self.fault("Bad Unicode escape"))?;
                self.position += 1;
                Ok(unit << 4 | digit as u16)
            });
        }
        let letter = self.peek();
        let character = match SHORT_ESCAPES.iter().find(|escape| escape.1 == letter) {
            Some(&(character, _)) => character,
            None if letter == b'/' => letter,
            None if self.position == self.units.len() => return Err(self.unexpected()),
            None => return Err(self.fault("Bad escaped character")),
        };
        self.position += 1;
        Ok(character.into())
    }

    #[inline]
    fn number(&mut self) -> Result<Value<'a>> {
        let start = self.position;
        let is_negative = self.eat(b'-');
        let mut digits = 0;
        let whole_length = match self.eat(b'0') {
            true if self.peek().is_ascii_digit() => return Err(self.fault("Unexpected number")),
            true => 0,
            false => self.digits(&mut digits, "No number after minus sign")?,
        };
        let fraction_length = match self.eat(b'.') {
            true => self.digits(&mut digits, "Unterminated fractional number")?,
            false => 0,
        };
        let has_exponent = self.eat(b'e') || self.eat(b'E');
        if has_exponent {
            self.position += usize::from(matches!(self.peek(), b'+' | b'-'));
            self.digits(&mut 0, "Exponent part is missing a number")?;
        }
        if has_exponent || whole_length + fraction_length > EXACT_DIGITS {
            let text = U::text(&self.units[start..self.position]);
            return Ok(Value::number(number::from_text(text)));
        }
        let magnitude = match fraction_length {
            0 => digits as f64,
            _ => digits as f64 / 10i64.pow(fraction_length as u32) as f64,
        };
        Ok(Value::number(if is_negative { -magnitude } else { magnitude }))
    }

    /// Reads at least one digit onto the end of `total`, which wraps, and says how many there were.
    #[inline]
    fn digits(&mut self, total: &mut i64, complaint: &str) -> Result<usize> {
        let start = self.position;
        while let digit @ b'0'..=b'9' = self.peek() {
            *total = total.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.position += 1;
        }
        if self.position == start { Err(self.fault(complaint)) } else { Ok(self.position - start) }
    }

    #[inline]
    fn word(&mut self, word: &str, value: Value<'a>) -> Result<Value<'a>> {
        if word.bytes().all(|letter| self.eat(letter)) { Ok(value) } else { Err(self.unexpected()) }
    }

    /// The next unit. Past the end, or past Latin-1, it is one that the grammar has no use for.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.units.get(self.position).and_then(|&unit| u8::try_from(unit.into()).ok()).unwrap_or(0)
    }

    #[inline(always)]
    fn eat(&mut self, wanted: u8) -> bool {
        let is_there = self.peek() == wanted;
        self.position += usize::from(is_there);
        is_there
    }

    /// Skips white space, and peeks.
    #[inline(always)]
    fn next_token(&mut self) -> u8 {
        while is_space(self.peek().into()) {
            self.position += 1;
        }
        self.peek()
    }

    #[inline(always)]
    fn poll(&mut self) -> Result<()> {
        if self.position - self.checked_position < UNITS_PER_CHECK {
            return Ok(());
        }
        self.check_limits()
    }

    #[inline(never)]
    fn check_limits(&mut self) -> Result<()> {
        let memory = &self.heap.memory;
        let used = memory.in_use().saturating_sub(self.initial_memory)
            + size_of_val(self.units)
+ size_of_val(&*self.open)
            // Closing a container copies its values.
+ 2 * size_of_val(&*self.values)
            + size_of_val(&*self.keys)
            + self.records.as_deref().map_or(0, Records::bytes);
        if used > memory.limit.get() {
            return Err(self.cx.stop(Stop::OutOfMemory));
        }
        let read = self.position - std::mem::replace(&mut self.checked_position, self.position);
        self.cx.work(read / 4)
    }

    #[cold]
    fn fault(&self, what: &str) -> Throw {
        fault::located(self.cx, U::text(self.units), self.position, &format!("{what} in JSON"))
    }

    #[cold]
    fn unexpected(&self) -> Throw {
        fault::unexpected(self.cx, U::text(self.units), self.position)
    }
}

/// Spreads a number's bits upward. Collisions cost only a cache miss, so this needs no seed.
#[inline]
fn mix(number: u64) -> u64 {
    number.wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

#[inline]
fn bucket(hash: u64, buckets: usize) -> usize {
    (hash >> (u64::BITS - buckets.ilog2())) as usize
}
