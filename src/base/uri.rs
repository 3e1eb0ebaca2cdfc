//! Percent-encoding: the URI functions, `escape` and `unescape`.

use std::fmt;

use super::text::{MAX_LENGTH, Text, TextBuffer};

const MARKS: &[u8] = b"-_.!~*'()";
const RESERVED: &[u8] = b";/?:@&=+$,#";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// A `URIError`.
    Malformed,
    /// A `RangeError`: the result would be longer than a string may be.
    TooLong,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Malformed => "URI malformed",
            Self::TooLong => "Invalid string length",
        })
    }
}

impl std::error::Error for Error {}

pub fn encode_uri(text: Text<'_>) -> Result<TextBuffer, Error> {
    encode(text, RESERVED)
}

pub fn encode_uri_component(text: Text<'_>) -> Result<TextBuffer, Error> {
    encode(text, &[])
}

pub fn decode_uri(text: Text<'_>) -> Result<TextBuffer, Error> {
    decode(text, RESERVED).ok_or(Error::Malformed)
}

pub fn decode_uri_component(text: Text<'_>) -> Result<TextBuffer, Error> {
    decode(text, &[]).ok_or(Error::Malformed)
}

/// <https://tc39.es/ecma262/#sec-encode>
fn encode(text: Text<'_>, kept: &[u8]) -> Result<TextBuffer, Error> {
    let is_kept = |byte: u8| {
        byte.is_ascii_alphanumeric() || MARKS.iter().chain(kept).any(|&mark| mark == byte)
    };
    let mut output = Vec::with_capacity(text.len() + text.len() / 2);
    let mut index = 0;
    while let Some((code_point, width)) = text.code_point_at(index) {
        index += width;
        match u8::try_from(code_point) {
            Ok(byte) if is_kept(byte) => append(&mut output, &[byte])?,
            _ => {
                let character = char::from_u32(code_point).ok_or(Error::Malformed)?;
                for byte in character.encode_utf8(&mut [0; 4]).bytes() {
                    append(&mut output, &percent(byte))?;
                }
            }
        }
    }
    Ok(TextBuffer::Latin1(output))
}

/// <https://tc39.es/ecma262/#sec-decode>
fn decode(text: Text<'_>, kept: &[u8]) -> Option<TextBuffer> {
    let mut output = TextBuffer::with_capacity(text.len());
    let mut index = 0;
    while let Some(unit) = text.get(index) {
        let escaped = if unit == u16::from(b'%') { Some(escaped_byte(text, index)?) } else { None };
        let Some(first) = escaped.filter(|byte| !kept.contains(byte)) else {
            output.push_unit(unit);
            index += 1;
            continue;
        };
        if first.is_ascii() {
            output.push_unit(first.into());
            index += 3;
            continue;
        }
        let mut space = [0; 4];
        let length = first.leading_ones() as usize;
        let bytes = space.get_mut(..length)?;
        for byte in &mut *bytes {
            *byte = escaped_byte(text, index)?;
            index += 3;
        }
        output.push_str(str::from_utf8(bytes).ok()?);
    }
    Some(output)
}

/// <https://tc39.es/ecma262/#sec-escape-string>
pub fn escape(text: Text<'_>) -> Result<TextBuffer, Error> {
    let mut output = Vec::with_capacity(text.len());
    for unit in text.units() {
        match unit.to_be_bytes() {
            [0, byte] if byte.is_ascii_alphanumeric() || b"@*_+-./".contains(&byte) => {
                append(&mut output, &[byte])?;
            }
            [0, byte] => append(&mut output, &percent(byte))?,
            bytes => {
                append(&mut output, b"%u")?;
                append(&mut output, bytes.map(hexadecimal).as_flattened())?;
            }
        }
    }
    Ok(TextBuffer::Latin1(output))
}

/// <https://tc39.es/ecma262/#sec-unescape-string>
pub fn unescape(text: Text<'_>) -> TextBuffer {
    let mut output = TextBuffer::with_capacity(text.len());
    let mut index = 0;
    while let Some(unit) = text.get(index) {
        let (unit, length) = match escaped_byte(text, index) {
            Some(byte) => (byte.into(), 3),
            None => read_escape(text, index, "%u", 4).map_or((unit, 1), |wide| (wide, 6)),
        };
        output.push_unit(unit);
        index += length;
    }
    output
}

/// Whether each function here gives the same if the text is cut at a position and the parts are
/// converted apart. There is such a place every few units.
pub fn is_seam(text: Text<'_>, position: usize) -> bool {
    const LONGEST_ESCAPE: usize = "%u0000".len();
    let is_percent = |index| text.get(index) == Some(b'%'.into());
    if !is_percent(position) {
        let mut before = position.saturating_sub(LONGEST_ESCAPE - 1)..position;
        return !text.splits_pair(position) && !before.any(is_percent);
    }
    let continues_character = |back: usize| {
        let byte = position.checked_sub(3 * back).and_then(|index| escaped_byte(text, index));
        byte.is_some_and(|byte| byte.leading_ones() == 1)
    };
    // No character has four bytes after its first.
    !continues_character(0) || (1..4).all(continues_character)
}

#[inline]
fn append(output: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Error> {
    if output.len() + bytes.len() > MAX_LENGTH {
        return Err(Error::TooLong);
    }
    output.extend_from_slice(bytes);
    Ok(())
}

fn hexadecimal(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 0xF].map(|digit| b"0123456789ABCDEF"[usize::from(digit)])
}

fn percent(byte: u8) -> [u8; 3] {
    let [high, low] = hexadecimal(byte);
    [b'%', high, low]
}

#[inline]
fn escaped_byte(text: Text<'_>, index: usize) -> Option<u8> {
    let digit = |offset| char::from(u8::try_from(text.get(index + offset)?).ok()?).to_digit(16);
    (text.get(index)? == u16::from(b'%')).then_some((digit(1)? << 4 | digit(2)?) as u8)
}

/// The value of the hexadecimal digits after `prefix`, if both are at `index`.
#[inline]
fn read_escape(text: Text<'_>, index: usize, prefix: &str, digits: usize) -> Option<u16> {
    let mut units = (index..).map_while(|index| text.get(index));
    if !prefix.bytes().all(|byte| units.next() == Some(byte.into())) {
        return None;
    }
    (0..digits).try_fold(0, |value, _| {
        Some(value << 4 | char::from_u32(units.next()?.into())?.to_digit(16)? as u16)
    })
}
