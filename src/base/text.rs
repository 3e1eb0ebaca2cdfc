//! JavaScript text: sequences of UTF-16 code units, stored as Latin-1 where they fit.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

/// The most code units that a string may hold.
pub const MAX_LENGTH: usize = (1 << 29) - 24;

const SHORT: usize = 16;
const BLOCK: usize = 128;
/// In UTF-8, only characters past Latin-1 have a byte this high.
const FIRST_WIDE_LEAD_BYTE: u8 = 0xC4;

/// Borrowed text. `Utf16` may hold lone surrogates, or only units that would fit in Latin-1.
#[derive(Clone, Copy, Debug)]
pub enum Text<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl<'a> Text<'a> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Latin1(units) => units.len(),
            Self::Utf16(units) => units.len(),
        }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            Self::Latin1(units) => units.get(index).copied().map(u16::from),
            Self::Utf16(units) => units.get(index).copied(),
        }
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::Latin1(units) => Self::Latin1(&units[range]),
            Self::Utf16(units) => Self::Utf16(&units[range]),
        }
    }

    pub fn units(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| match self {
            Self::Latin1(units) => u16::from(units[index]),
            Self::Utf16(units) => units[index],
        })
    }

    /// The code point at `index` and how many units it takes. A lone surrogate stands for itself.
    #[inline]
    pub fn code_point_at(self, index: usize) -> Option<(u32, usize)> {
        let first = u32::from(self.get(index)?);
        if (0xD800..0xDC00).contains(&first)
            && let Some(second @ 0xDC00..0xE000) = self.get(index + 1).map(u32::from)
        {
            return Some((0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00), 2));
        }
        Some((first, 1))
    }

    /// Whether a position lies between the halves of a surrogate pair.
    #[inline]
    pub fn splits_pair(self, position: usize) -> bool {
        position > 0 && matches!(self.code_point_at(position - 1), Some((_, 2)))
    }

    /// About the first `length` units and the rest, with no surrogate pair cut in two.
    #[inline]
    pub fn split_near(self, length: usize) -> (Self, Self) {
        let middle = self.len().min(length + usize::from(self.splits_pair(length)));
        (self.slice(0..middle), self.slice(middle..self.len()))
    }

    /// The text as a `str` without copying, if it is stored as Latin-1 and is all ASCII.
    pub fn as_ascii(self) -> Option<&'a str> {
        match self {
            Self::Latin1(units) if units.is_ascii() => str::from_utf8(units).ok(),
            _ => None,
        }
    }

    pub fn fits_latin1(self) -> bool {
        match self {
            Self::Latin1(_) => true,
            // A whole block is tested at once, with vector instructions.
            Self::Utf16(units) => units
                .chunks(BLOCK)
                .all(|block| block.iter().fold(0, |bits, unit| bits | unit) <= 0xFF),
        }
    }

    /// The array index that this text spells canonically, if any.
    #[inline]
    pub fn to_array_index(self) -> Option<u32> {
        let first = self.get(0)?.wrapping_sub(u16::from(b'0'));
        if first > 9 || self.len() > 10 || (first == 0 && self.len() > 1) {
            return None;
        }
        let index = self.units().try_fold(0u32, |index, unit| {
            let digit = char::from_u32(unit.into())?.to_digit(10)?;
            index.checked_mul(10)?.checked_add(digit)
        })?;
        (index != u32::MAX).then_some(index)
    }
}

/// Most text that is compared is a short name, for which calling `memcmp` takes longer than this.
#[inline(always)]
fn are_equal(left: &[u8], right: &[u8]) -> bool {
    #[inline(always)]
    fn by_ends<const SIZE: usize>(left: &[u8], right: &[u8]) -> bool {
        (left.first_chunk::<SIZE>() == right.first_chunk())
            & (left.last_chunk::<SIZE>() == right.last_chunk())
    }
    left.len() == right.len()
        && match left.len() {
            0 => true,
            length @ ..4 => by_ends::<1>(left, right) & (left[length / 2] == right[length / 2]),
            4..8 => by_ends::<4>(left, right),
            8..=16 => by_ends::<8>(left, right),
            _ => left == right,
        }
}

impl PartialEq for Text<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Text::Latin1(left), Text::Latin1(right)) => are_equal(left, right),
            (Text::Utf16(left), Text::Utf16(right)) => left == right,
            (Text::Latin1(narrow), Text::Utf16(wide))
            | (Text::Utf16(wide), Text::Latin1(narrow)) => {
                narrow.len() == wide.len()
                    && narrow.iter().zip(wide).all(|(&byte, &unit)| u16::from(byte) == unit)
            }
        }
    }
}

impl Eq for Text<'_> {}

impl PartialEq<&str> for Text<'_> {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        match *self {
            Text::Latin1(units) if other.is_ascii() => units == other.as_bytes(),
            _ => self.units().eq(other.encode_utf16()),
        }
    }
}

impl Ord for Text<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (*self, *other) {
            // Calling `memcmp` costs more than comparing a few units.
            (Text::Latin1(left), Text::Latin1(right)) if left.len().min(right.len()) <= SHORT => {
                let difference = left.iter().zip(right).find(|(left, right)| left != right);
                difference.map_or(left.len().cmp(&right.len()), |(left, right)| left.cmp(right))
            }
            (Text::Latin1(left), Text::Latin1(right)) => left.cmp(right),
            (Text::Utf16(left), Text::Utf16(right)) => left.cmp(right),
            (left, right) => left.units().cmp(right.units()),
        }
    }
}

impl PartialOrd for Text<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Lone surrogates are shown as U+FFFD.
impl fmt::Display for Text<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(ascii) = self.as_ascii() {
            return formatter.write_str(ascii);
        }
        let characters = char::decode_utf16(self.units());
        let text: String = characters.map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
        formatter.write_str(&text)
    }
}

/// Gives `push` the one or two units of a code point. A lone surrogate stands for itself.
#[inline]
pub fn encode_code_point(code_point: u32, mut push: impl FnMut(u16)) {
    match code_point.checked_sub(0x10000) {
        None => push(code_point as u16),
        Some(rest) => {
            push(0xD800 + (rest >> 10) as u16);
            push(0xDC00 + (rest & 0x3FF) as u16);
        }
    }
}

/// Owned, growable text. It stays Latin-1 until a unit needs more, so equal texts are stored alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TextBuffer {
    Latin1(Vec<u8>),
    Utf16(Vec<u16>),
}

impl Default for TextBuffer {
    fn default() -> Self {
        Self::Latin1(Vec::new())
    }
}

impl TextBuffer {
    pub fn with_capacity(capacity: usize) -> Self {
        Self::Latin1(Vec::with_capacity(capacity))
    }

    #[inline]
    pub fn as_text(&self) -> Text<'_> {
        match self {
            Self::Latin1(units) => Text::Latin1(units),
            Self::Utf16(units) => Text::Utf16(units),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.as_text().len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        match (&mut *self, u8::try_from(unit)) {
            (Self::Latin1(units), Ok(byte)) => units.push(byte),
            _ => self.widen().push(unit),
        }
    }

    /// Appends a code point, or a lone surrogate as it is.
    pub fn push_code_point(&mut self, code_point: u32) {
        encode_code_point(code_point, |unit| self.push_unit(unit));
    }

    #[inline]
    pub fn push_text(&mut self, text: Text<'_>) {
        match (&mut *self, text) {
            (Self::Latin1(units), Text::Latin1(&[unit])) => units.push(unit),
            (Self::Latin1(units), Text::Latin1(more)) => units.extend_from_slice(more),
            _ => self.push_wide_text(text),
        }
    }

    /// `push_text`, where this or the text is wide.
    fn push_wide_text(&mut self, text: Text<'_>) {
        match (&mut *self, text) {
            (Self::Latin1(units), Text::Utf16(more)) if text.fits_latin1() => {
                units.extend(more.iter().map(|&unit| unit as u8));
            }
            (_, Text::Latin1(more)) => self.widen().extend(more.iter().copied().map(u16::from)),
            (_, Text::Utf16(more)) => self.widen().extend_from_slice(more),
        }
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        if text.is_ascii() {
            self.push_text(Text::Latin1(text.as_bytes()));
        } else if text.bytes().all(|byte| byte < FIRST_WIDE_LEAD_BYTE) {
            text.encode_utf16().for_each(|unit| self.push_unit(unit));
        } else {
            self.widen().extend(text.encode_utf16());
        }
    }

    pub fn truncate(&mut self, length: usize) {
        match self {
            Self::Latin1(units) => units.truncate(length),
            Self::Utf16(units) => units.truncate(length),
        }
    }

    fn widen(&mut self) -> &mut Vec<u16> {
        if let Self::Latin1(narrow) = self {
            let mut wide = Vec::with_capacity(narrow.capacity());
            wide.extend(narrow.iter().copied().map(u16::from));
            *self = Self::Utf16(wide);
        }
        match self {
            Self::Utf16(units) => units,
            Self::Latin1(_) => unreachable!("just widened"),
        }
    }
}

impl From<&str> for TextBuffer {
    fn from(text: &str) -> Self {
        let mut buffer = Self::with_capacity(text.len());
        buffer.push_str(text);
        buffer
    }
}

impl From<Text<'_>> for TextBuffer {
    fn from(text: Text<'_>) -> Self {
        let mut buffer = Self::with_capacity(text.len());
        buffer.push_text(text);
        buffer
    }
}

impl fmt::Write for TextBuffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}

impl fmt::Display for TextBuffer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_text().fmt(formatter)
    }
}
