//! Bytes as pairs of hexadecimal digits.

use super::text::Decoded;
use crate::base::text::Text;
use crate::runtime::*;

const DIGITS: &[u8; 16] = b"0123456789abcdef";

pub fn encode(bytes: &[u8], text: &mut Vec<u8>) {
    let digit = |nibble: u8| DIGITS[usize::from(nibble)];
    text.extend(bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]));
}

/// <https://tc39.es/ecma262/#sec-fromhex>
pub(super) fn decode(cx: &Context, text: Text<'_>, output: &mut Decoded) -> Result<()> {
    let malformed = || cx.syntax_error("Input string must contain hex characters in even length");
    if !text.len().is_multiple_of(2) {
        return Err(malformed());
    }
    let nibble = |index| char::from_u32(text.get(index)?.into())?.to_digit(16);
    while output.read < text.len() && output.bytes.len() < output.limit {
        let (high, low) = nibble(output.read).zip(nibble(output.read + 1)).ok_or_else(malformed)?;
        output.bytes.push((high << 4 | low) as u8);
        output.read += 2;
        if output.read.is_multiple_of(1024) {
            cx.work(256)?;
        }
    }
    Ok(())
}
