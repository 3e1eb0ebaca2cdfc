//! What reading and writing JSON both need to know about code units.

use crate::base::text::Text;

/// A code unit of either width, so that each loop is compiled for both.
pub(super) trait Unit: Copy + Into<u16> {
    fn text(units: &[Self]) -> Text<'_>;

    /// How many units at the start stand for themselves between quotes.
    #[inline]
    fn literal_length(units: &[Self]) -> usize {
        units.iter().position(|&unit| needs_escape(unit.into())).unwrap_or(units.len())
    }
}

impl Unit for u16 {
    #[inline]
    fn text(units: &[Self]) -> Text<'_> {
        Text::Utf16(units)
    }
}

impl Unit for u8 {
    #[inline]
    fn text(units: &[Self]) -> Text<'_> {
        Text::Latin1(units)
    }

    /// Tests eight bytes at a time.
    #[inline]
    fn literal_length(units: &[Self]) -> usize {
        let Some(last) = units.last_chunk() else {
            return units.iter().take_while(|&&unit| IS_LITERAL[usize::from(unit)]).count();
        };
        for (index, word) in units.as_chunks().0.iter().enumerate() {
            if let Some(offset) = first_escape(word) {
                return index * word.len() + offset;
            }
        }
        // This overlaps what has been tested, to take in the bytes that are left over.
        first_escape(last).map_or(units.len(), |offset| units.len() - last.len() + offset)
    }
}

static IS_LITERAL: [bool; 256] = {
    let (mut table, mut unit) = ([false; 256], 0);
    while unit < table.len() {
        table[unit] = !needs_escape(unit as u16);
        unit += 1;
    }
    table
};

#[inline(always)]
fn first_escape(bytes: &[u8; 8]) -> Option<usize> {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    // A borrow can flag a byte wrongly, but only after one that is flagged rightly.
    let below = |word: u64, bound: u8| word.wrapping_sub(each(bound)) & !word & each(0x80);
    let word = u64::from_le_bytes(*bytes);
    let flags = below(word, b' ') | below(word ^ each(b'"'), 1) | below(word ^ each(b'\\'), 1);
    (flags != 0).then(|| flags.trailing_zeros() as usize / 8)
}

#[inline]
pub(super) const fn needs_escape(unit: u16) -> bool {
    unit < 0x20 || unit == b'"' as u16 || unit == b'\\' as u16
}

#[inline]
pub(super) fn is_space(unit: u16) -> bool {
    matches!(unit, 0x20 | 0x09 | 0x0A | 0x0D)
}

/// Each character with a short escape, and the letter that follows its backslash.
pub(super) const SHORT_ESCAPES: [(u8, u8); 7] = [
    (b'"', b'"'),
    (b'\n', b'n'),
    (b'\\', b'\\'),
    (b'\t', b't'),
    (b'\r', b'r'),
    (0x08, b'b'),
    (0x0C, b'f'),
];

#[cfg(test)]
mod tests {
    use super::Unit;

    #[test]
    fn bytes_and_wide_units_scan_alike() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let bytes: Vec<u8> = (0..random.usize(..30)).map(|_| random.u8(24..)).collect();
            let wide: Vec<u16> = bytes.iter().copied().map(u16::from).collect();
            assert_eq!(u8::literal_length(&bytes), u16::literal_length(&wide), "{bytes:?}");
        }
    }
}
