//! The encodings that `Buffer`, `node:fs` and streams name.

use crate::base::text::{MAX_LENGTH, Text, TextBuffer};
use crate::builtins::binary::typed_array::hex;
use crate::host::errors;
use crate::host::web::base64::FORGIVING;
use crate::host::web::interface::to_text;
use crate::runtime::*;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf16,
    Latin1,
    Ascii,
    Base64,
    Base64Url,
    Hex,
}

impl Encoding {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "utf8" | "utf-8" => Self::Utf8,
            "utf16le" | "utf-16le" | "ucs2" | "ucs-2" => Self::Utf16,
            "latin1" | "binary" => Self::Latin1,
            "ascii" => Self::Ascii,
            "base64" => Self::Base64,
            "base64url" => Self::Base64Url,
            "hex" => Self::Hex,
            _ => return None,
        })
    }

    /// The encoding that an argument names. Anything but a string means UTF-8.
    pub fn of(cx: &mut Context, name: Local) -> Result<Self> {
        if name.as_string().is_none_or(|name| name.length(cx) == 0) {
            return Ok(Self::Utf8);
        }
        let name = to_text(cx, name)?;
        Self::named(&name).ok_or_else(|| {
            let message = format!("Unknown encoding: {name}");
            errors::coded(cx, ErrorKind::TypeError, "ERR_UNKNOWN_ENCODING", message)
        })
    }

    pub fn to_bytes(self, cx: &Context, string: JsString) -> Result<Vec<u8>> {
        let text = string.text(cx);
        cx.work(text.len() / 64)?;
        Ok(match self {
            Self::Utf8 => text.as_ascii().map_or_else(|| text.to_string(), Into::into).into_bytes(),
            Self::Utf16 => text.units().flat_map(u16::to_le_bytes).collect(),
            Self::Latin1 | Self::Ascii => low_bytes(text).collect(),
            Self::Base64 | Self::Base64Url => from_base64(text),
            Self::Hex => from_hex(text),
        })
    }

    /// For hex and base64 this takes the text to be valid.
    pub fn byte_length(self, cx: &Context, string: JsString) -> Result<usize> {
        let text = string.text(cx);
        cx.work(text.len() / 64)?;
        Ok(match self {
            Self::Utf8 if text.as_ascii().is_none() => {
                char::decode_utf16(text.units()).map(|it| it.map_or(3, char::len_utf8)).sum()
            }
            Self::Utf8 | Self::Latin1 | Self::Ascii => text.len(),
            Self::Utf16 => text.len() * 2,
            Self::Hex => text.len() / 2,
            Self::Base64 | Self::Base64Url => {
                let padding = text.units().rev().take(2).take_while(|&it| it == u16::from(b'='));
                (text.len() - padding.count()) * 3 / 4
            }
        })
    }

    /// Refuses bytes whose text is sure to be too long, before any is decoded.
    pub fn check_length(self, cx: &Context, bytes: usize) -> Result<()> {
        let length = match self {
            Self::Utf16 => bytes / 2,
            Self::Hex => bytes.saturating_mul(2),
            _ => bytes,
        };
        if length > MAX_LENGTH {
            let message = format!("Cannot create a string longer than {MAX_LENGTH:#x} characters");
            return Err(errors::coded(cx, ErrorKind::Error, "ERR_STRING_TOO_LONG", message));
        }
        cx.check_string_length(length)?;
        cx.work(bytes / 64)
    }

    pub fn to_text(self, bytes: &[u8]) -> TextBuffer {
        match self {
            Self::Utf8 if !bytes.is_ascii() => TextBuffer::from(&*String::from_utf8_lossy(bytes)),
            Self::Utf8 | Self::Latin1 => TextBuffer::Latin1(bytes.to_vec()),
            Self::Ascii => TextBuffer::Latin1(bytes.iter().map(|byte| byte & 0x7F).collect()),
            Self::Base64 => TextBuffer::Latin1(STANDARD.encode(bytes).into_bytes()),
            Self::Base64Url => TextBuffer::Latin1(URL_SAFE_NO_PAD.encode(bytes).into_bytes()),
            Self::Utf16 => {
                let mut text = TextBuffer::with_capacity(bytes.len() / 2);
                bytes.as_chunks().0.iter().for_each(|&it| text.push_unit(u16::from_le_bytes(it)));
                text
            }
            Self::Hex => {
                let mut digits = Vec::new();
                hex::encode(bytes, &mut digits);
                TextBuffer::Latin1(digits)
            }
        }
    }

    pub fn to_string(self, cx: &Context, bytes: &[u8]) -> Result<Local> {
        self.check_length(cx, bytes.len())?;
        cx.new_string(self.to_text(bytes)).map(Local::from)
    }

    /// How many of some encoded bytes fit in `room`, without splitting a character.
    pub fn fitting(self, bytes: &[u8], room: usize) -> usize {
        let is_continuation = |index: usize| bytes[index] & 0xC0 == 0x80;
        match self {
            _ if bytes.len() <= room => bytes.len(),
            Self::Utf8 => (0..=room).rfind(|&index| !is_continuation(index)).unwrap_or(0),
            Self::Utf16 => room & !1,
            _ => room,
        }
    }
}

fn low_bytes(text: Text<'_>) -> impl Iterator<Item = u8> {
    text.units().map(|unit| unit.to_le_bytes()[0])
}

/// Takes either alphabet, skips anything else, and stops at padding.
fn from_base64(text: Text<'_>) -> Vec<u8> {
    let standard = |digit: u8| match digit {
        b'-' | b'+' => Some(b'+'),
        b'_' | b'/' => Some(b'/'),
        _ => digit.is_ascii_alphanumeric().then_some(digit),
    };
    let mut digits: Vec<_> =
        low_bytes(text).take_while(|&digit| digit != b'=').filter_map(standard).collect();
    if digits.len() % 4 == 1 {
        digits.pop();
    }
    FORGIVING.decode(digits).unwrap_or_default()
}

/// Stops at the first pair that is not two digits.
fn from_hex(text: Text<'_>) -> Vec<u8> {
    let mut digits = low_bytes(text).map_while(|digit| char::from(digit).to_digit(16));
    std::iter::from_fn(|| u8::try_from(digits.next()? << 4 | digits.next()?).ok()).collect()
}
