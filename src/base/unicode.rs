//! White space, case mapping, normalisation and well-formedness.

use std::borrow::Cow;
use std::ops::Range;

use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};

use super::text::{Text, TextBuffer};

/// Whether the unit is white space or a line terminator.
#[inline]
pub fn is_whitespace(unit: u16) -> bool {
    matches!(unit, 0x09..=0x0D | 0x20 | 0xA0 | 0x1680 | 0x2000..=0x200A)
        || matches!(unit, 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

/// What remains without the white space at both ends.
#[inline]
pub fn trim(text: Text<'_>) -> Range<usize> {
    let end = trim_end(text).end;
    trim_start(text.slice(0..end))
}

#[inline]
pub fn trim_start(text: Text<'_>) -> Range<usize> {
    let first = match text {
        Text::Latin1(units) => units.iter().position(|&unit| !is_whitespace(unit.into())),
        Text::Utf16(units) => units.iter().position(|&unit| !is_whitespace(unit)),
    };
    first.unwrap_or(text.len())..text.len()
}

#[inline]
pub fn trim_end(text: Text<'_>) -> Range<usize> {
    let last = match text {
        Text::Latin1(units) => units.iter().rposition(|&unit| !is_whitespace(unit.into())),
        Text::Utf16(units) => units.iter().rposition(|&unit| !is_whitespace(unit)),
    };
    0..last.map_or(0, |last| last + 1)
}

/// The result may be up to three times as long.
pub fn to_upper(text: Text<'_>) -> TextBuffer {
    match text {
        Text::Latin1(units) if units.is_ascii() => TextBuffer::Latin1(units.to_ascii_uppercase()),
        _ => map_characters(text, u8::to_ascii_uppercase, char::to_uppercase),
    }
}

/// The result may be up to twice as long.
pub fn to_lower(text: Text<'_>) -> TextBuffer {
    match text {
        Text::Latin1(units) if units.is_ascii() => TextBuffer::Latin1(units.to_ascii_lowercase()),
        // No other character depends on its neighbours.
        Text::Utf16(units) if units.contains(&('Σ' as u16)) => {
            map_runs(text, |run| run.to_lowercase().into())
        }
        _ => map_characters(text, u8::to_ascii_lowercase, char::to_lowercase),
    }
}

/// Maps each character by itself, and keeps lone surrogates.
fn map_characters<Mapped: Iterator<Item = char>>(
    text: Text<'_>,
    map_ascii: impl Fn(&u8) -> u8,
    map: impl Fn(char) -> Mapped,
) -> TextBuffer {
    let (mut output, mut position) = (TextBuffer::with_capacity(text.len()), 0);
    while let Some((code_point, length)) = text.code_point_at(position) {
        match char::from_u32(code_point) {
            Some(ascii @ ..='\x7F') => output.push_unit(map_ascii(&(ascii as u8)).into()),
            Some(character) => map(character).for_each(|part| output.push_code_point(part.into())),
            None => output.push_unit(code_point as u16),
        }
        position += length;
    }
    output
}

/// A Unicode normalisation form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Nfc,
    Nfd,
    Nfkc,
    Nfkd,
}

impl Form {
    pub fn from_name(name: Text<'_>) -> Option<Self> {
        [("NFC", Self::Nfc), ("NFD", Self::Nfd), ("NFKC", Self::Nfkc), ("NFKD", Self::Nfkd)]
            .into_iter()
            .find_map(|(spelling, form)| (name == spelling).then_some(form))
    }
}

/// The result may be up to eighteen times as long.
pub fn normalize(text: Text<'_>, form: Form) -> TextBuffer {
    if text.as_ascii().is_some() {
        return text.into();
    }
    map_runs(text, |run| match form {
        Form::Nfc => ComposingNormalizer::new_nfc().normalize(run),
        Form::Nfd => DecomposingNormalizer::new_nfd().normalize(run),
        Form::Nfkc => ComposingNormalizer::new_nfkc().normalize(run),
        Form::Nfkd => DecomposingNormalizer::new_nfkd().normalize(run),
    })
}

/// Maps each run of whole characters, and keeps the lone surrogates between the runs.
fn map_runs(text: Text<'_>, map: impl Fn(&str) -> Cow<'_, str>) -> TextBuffer {
    let mut output = TextBuffer::with_capacity(text.len());
    let mut run = String::with_capacity(text.len());
    for character in char::decode_utf16(text.units()) {
        match character {
            Ok(character) => run.push(character),
            Err(lone) => {
                output.push_str(&map(&run));
                output.push_unit(lone.unpaired_surrogate());
                run.clear();
            }
        }
    }
    output.push_str(&map(&run));
    output
}

/// Whether the text has no lone surrogate.
pub fn is_well_formed(text: Text<'_>) -> bool {
    matches!(text, Text::Latin1(_)) || char::decode_utf16(text.units()).all(|result| result.is_ok())
}

/// Replaces each lone surrogate with U+FFFD.
pub fn to_well_formed(text: Text<'_>) -> TextBuffer {
    if is_well_formed(text) { text.into() } else { text.to_string().as_str().into() }
}
