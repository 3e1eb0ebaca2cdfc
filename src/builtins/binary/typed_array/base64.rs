//! Bytes as base64.
//!
//! The `base64` crate encodes. It cannot decode for the language, which skips whitespace, stops when
//! its target is full, and says how far it got.

use super::text::Decoded;
use crate::base::text::Text;
use crate::runtime::*;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE, URL_SAFE_NO_PAD};

#[derive(Clone, Copy)]
pub(super) enum Alphabet {
    Standard,
    Url,
}

/// What to do with fewer than four digits at the end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

/// What a unit means, if it is not a digit from 0 to 63.
const WHITESPACE: u8 = 64;
const PADDING: u8 = 65;
const INVALID: u8 = 66;

static STANDARD_MEANINGS: [u8; 128] = meanings(*b"+/");
static URL_MEANINGS: [u8; 128] = meanings(*b"-_");

const fn meanings(last_digits: [u8; 2]) -> [u8; 128] {
    let mut table = [INVALID; 128];
    let mut unit = 0;
    while unit < 128 {
        table[unit as usize] = match unit {
            b'A'..=b'Z' => unit - b'A',
            b'a'..=b'z' => unit - b'a' + 26,
            b'0'..=b'9' => unit - b'0' + 52,
            b'=' => PADDING,
            _ if unit == last_digits[0] => 62,
            _ if unit == last_digits[1] => 63,
            _ if unit.is_ascii_whitespace() => WHITESPACE,
            _ => INVALID,
        };
        unit += 1;
    }
    table
}

pub(super) fn encode(bytes: &[u8], alphabet: Alphabet, is_padded: bool, text: &mut Vec<u8>) {
    let engine = match (alphabet, is_padded) {
        (Alphabet::Standard, true) => &STANDARD,
        (Alphabet::Standard, false) => &STANDARD_NO_PAD,
        (Alphabet::Url, true) => &URL_SAFE,
        (Alphabet::Url, false) => &URL_SAFE_NO_PAD,
    };
    text.extend_from_slice(engine.encode(bytes).as_bytes());
}

/// <https://tc39.es/ecma262/#sec-frombase64>
pub(super) fn decode(
    cx: &Context,
    text: Text<'_>,
    alphabet: Alphabet,
    last_chunk: LastChunk,
    output: &mut Decoded,
) -> Result<()> {
    let meanings = match alphabet {
        Alphabet::Standard => &STANDARD_MEANINGS,
        Alphabet::Url => &URL_MEANINGS,
    };
    let mut reader = Reader { cx, text, meanings, position: 0 };
    while output.bytes.len() < output.limit {
        let room = output.limit - output.bytes.len();
        let (mut bits, mut digits) = (0_u32, 0);
        while digits < 4 {
            match reader.next()? {
                // One more digit would make a byte that has no room.
                Some(..WHITESPACE) if digits > room => return Ok(()),
                Some(digit @ ..WHITESPACE) => bits |= u32::from(digit) << (18 - 6 * digits),
                Some(INVALID) => return Err(reader.invalid_character()),
                end => return reader.finish(bits, digits, end.is_some(), last_chunk, output),
            }
            digits += 1;
        }
        output.bytes.extend_from_slice(&bits.to_be_bytes()[1..]);
        output.read = reader.position;
    }
    Ok(())
}

struct Reader<'a> {
    cx: &'a Context,
    text: Text<'a>,
    meanings: &'static [u8; 128],
    position: usize,
}

impl Reader<'_> {
    /// The meaning of the next unit that is not whitespace.
    #[inline(always)]
    fn next(&mut self) -> Result<Option<u8>> {
        while let Some(unit) = self.text.get(self.position) {
            self.position += 1;
            if self.position.is_multiple_of(1024) {
                self.cx.work(256)?;
            }
            match self.meanings.get(usize::from(unit)).copied().unwrap_or(INVALID) {
                WHITESPACE => {}
                meaning => return Ok(Some(meaning)),
            }
        }
        Ok(None)
    }

    /// Deals with the last few digits, after which came either a `=` or the end.
    fn finish(
        &mut self,
        bits: u32,
        digits: usize,
        is_padded: bool,
        last_chunk: LastChunk,
        output: &mut Decoded,
    ) -> Result<()> {
        let is_complete = if is_padded { self.read_padding(digits)? } else { digits == 0 };
        if !is_complete && last_chunk == LastChunk::StopBeforePartial {
            return Ok(());
        } else if !is_complete && (is_padded || digits == 1 || last_chunk == LastChunk::Strict) {
            return Err(self.cx.syntax_error("The base64 input ends in an incomplete chunk"));
        }
        let bytes = bits.to_be_bytes();
        let (kept, extra) = bytes[1..].split_at(digits.saturating_sub(1));
        if last_chunk == LastChunk::Strict && extra[0] != 0 {
            return Err(self
                .cx
                .syntax_error("The base64 input terminates with non-zero padding bits"));
        }
        output.bytes.extend_from_slice(kept);
        output.read = self.text.len();
        Ok(())
    }

    /// Reads what follows a first `=`, and says whether the padding is all there.
    fn read_padding(&mut self, digits: usize) -> Result<bool> {
        match (digits, self.next()?) {
            (2, None) => Ok(false),
            (3, None) => Ok(true),
            (2, Some(PADDING)) if self.next()?.is_none() => Ok(true),
            _ => Err(self.invalid_character()),
        }
    }

    #[cold]
    fn invalid_character(&self) -> Throw {
        self.cx.syntax_error("Found a character that cannot be part of a valid base64 string.")
    }
}
