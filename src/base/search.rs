//! Substring search in time linear in the input.

use memchr::memmem;

use super::text::Text;

/// Below this many units, preparing a searcher costs more than trying each candidate.
const SHORT: usize = 16;
/// Wide text is tested this many units at once, in a form that compiles to vector instructions.
const BLOCK: usize = 16;

/// Whether a text starts with another. A short one is compared without a call.
#[inline(always)]
pub fn has_prefix(text: Text<'_>, prefix: Text<'_>) -> bool {
    match (text, prefix) {
        _ if text.len() < prefix.len() => false,
        (Text::Latin1(text), Text::Latin1(prefix)) if prefix.len() <= SHORT => {
            text.iter().zip(prefix).all(|(unit, wanted)| unit == wanted)
        }
        _ => text.slice(0..prefix.len()) == prefix,
    }
}

/// The first position of any of a few units.
#[inline]
pub fn find_any_of<const COUNT: usize>(units: &[u16], sought: [u16; COUNT]) -> Option<usize> {
    let is_sought = |unit: u16| sought.iter().fold(false, |any, &one| any | (one == unit));
    let lacks = |block: &&[u16; BLOCK]| !block.iter().fold(false, |any, &it| any | is_sought(it));
    let passed = BLOCK * units.as_chunks().0.iter().take_while(lacks).count();
    Some(passed + units[passed..].iter().position(|&unit| is_sought(unit))?)
}

/// The first position at or after `from` where the needle occurs.
#[inline]
pub fn find(haystack: Text<'_>, needle: Text<'_>, from: usize) -> Option<usize> {
    if needle.len() > haystack.len().checked_sub(from)? {
        return None;
    }
    let found = match (haystack.slice(from..haystack.len()), needle) {
        (Text::Latin1(rest), Text::Latin1(&[byte])) => memchr::memchr(byte, rest),
        (Text::Latin1(rest), Text::Latin1(needle)) => find_bytes(rest, needle),
        (Text::Latin1(_), Text::Utf16(_)) if !needle.fits_latin1() => None,
        (Text::Latin1(rest), Text::Utf16(needle)) => find_units(rest, needle),
        (Text::Utf16(rest), Text::Latin1(needle)) => find_in_wide(rest, needle),
        (Text::Utf16(rest), Text::Utf16(needle)) => find_in_wide(rest, needle),
    };
    Some(from + found?)
}

/// The last position at or before `from` where the needle occurs.
pub fn find_last(haystack: Text<'_>, needle: Text<'_>, from: usize) -> Option<usize> {
    let last_start = haystack.len().checked_sub(needle.len())?.min(from);
    match (haystack.slice(0..last_start + needle.len()), needle) {
        (Text::Latin1(head), Text::Latin1(needle)) => memmem::rfind(head, needle),
        (head, _) => {
            let backwards = |text: Text<'_>, index| text.get(text.len() - 1 - index);
            let found = scan(
                (head.len(), |index| backwards(head, index)),
                (needle.len(), |index| backwards(needle, index)),
            );
            Some(last_start - found?)
        }
    }
}

#[inline]
fn find_bytes(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    if needle.is_empty() {
        return Some(0);
    }
    // A match that is this near is found sooner without vector instructions.
    if needle.len() <= SHORT {
        let mut near = haystack.windows(needle.len()).take(SHORT);
        if let Some(start) =
            near.position(|window| window.iter().zip(needle).all(|(unit, wanted)| unit == wanted))
        {
            return Some(start);
        }
    }
    find_distant_bytes(haystack, needle)
}

/// Most searches end at one of the first few candidates, so try those before preparing a searcher.
#[inline(never)]
fn find_distant_bytes(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    for (tried, start) in memchr::memchr_iter(needle[0], haystack).enumerate() {
        if tried == SHORT {
            return Some(start + memmem::find(&haystack[start..], needle)?);
        }
        if haystack[start..].starts_with(needle) {
            return Some(start);
        }
    }
    None
}

/// Passes over the blocks of positions where a short needle's two ends do not both fit.
#[inline(never)]
fn find_in_wide(haystack: &[u16], needle: &[impl Copy + Into<u16>]) -> Option<usize> {
    if !(1..=SHORT).contains(&needle.len()) {
        return find_units(haystack, needle);
    }
    let reach = needle.len() - 1;
    let (first, last): (u16, u16) = (needle[0].into(), needle[reach].into());
    let starts = haystack.as_chunks::<BLOCK>().0.iter();
    let mut passed = 0;
    for (starts, ends) in starts.zip(haystack[reach..].as_chunks::<BLOCK>().0) {
        let fits = |index: usize| (starts[index] == first) & (ends[index] == last);
        if (0..BLOCK).fold(false, |any, index| any | fits(index))
            && let Some(found) = find_units(&haystack[passed..passed + BLOCK + reach], needle)
        {
            return Some(passed + found);
        }
        passed += BLOCK;
    }
    let rest = Some(&haystack[passed..]).filter(|rest| rest.len() > reach)?;
    Some(passed + find_units(rest, needle)?)
}

#[inline(never)]
fn find_units(
    haystack: &[impl Copy + Into<u16>],
    needle: &[impl Copy + Into<u16>],
) -> Option<usize> {
    scan::<u16>(
        (haystack.len(), |index| haystack[index].into()),
        (needle.len(), |index| needle[index].into()),
    )
}

/// Searches sequences given as a length and a reader. The needle must be no longer than the haystack.
fn scan<Unit: PartialEq>(
    (haystack_length, haystack): (usize, impl Fn(usize) -> Unit),
    (needle_length, needle): (usize, impl Fn(usize) -> Unit),
) -> Option<usize> {
    if needle_length == 0 {
        return Some(0);
    }
    if needle_length <= SHORT {
        let first = needle(0);
        return (0..=haystack_length - needle_length).find(|&start| {
            haystack(start) == first
                && (1..needle_length).all(|index| haystack(start + index) == needle(index))
        });
    }
    // Knuth-Morris-Pratt: `borders[i]` is how much still matches after a mismatch at `i + 1`.
    let advance = |borders: &[u32], mut matched: usize, unit: Unit| {
        while matched > 0 && needle(matched) != unit {
            matched = borders[matched - 1] as usize;
        }
        matched + usize::from(needle(matched) == unit)
    };
    let mut borders = vec![0; needle_length];
    for index in 1..needle_length {
        borders[index] = advance(&borders, borders[index - 1] as usize, needle(index)) as u32;
    }
    let mut matched = 0;
    let last = (0..haystack_length).find(|&index| {
        matched = advance(&borders, matched, haystack(index));
        matched == needle_length
    })?;
    Some(last + 1 - needle_length)
}
