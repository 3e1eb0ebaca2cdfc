//! The methods that make new text from a string: joined, repeated, padded, recased or normalised.

use super::builder::unit_size;
use super::{Builder, UNITS_PER_WORK, this_string};
use crate::base::text::{MAX_LENGTH, Text, TextBuffer};
use crate::base::unicode::{self, Form};
#[cfg(feature = "intl")]
use crate::builtins::intl;
use crate::heap::{Heap, StringRef, Value};
use crate::runtime::*;

pub(super) const METHODS: &[Member] = &[
    method("concat", 1, concat),
    method("isWellFormed", 0, is_well_formed),
    #[cfg(feature = "intl")]
    method("localeCompare", 1, locale_compare).short_cut(intl::collator::compare_plainly),
    #[cfg(not(feature = "intl"))]
    method("localeCompare", 1, locale_compare),
    method("normalize", 0, normalize),
    method("padEnd", 1, pad_end),
    method("padStart", 1, pad_start),
    method("repeat", 1, repeat),
    method("toLocaleLowerCase", 0, to_locale_lower_case),
    method("toLocaleUpperCase", 0, to_locale_upper_case),
    method("toLowerCase", 0, to_lower_case).short_cut(|heap, this, _| {
        recase_short(heap, this.as_string()?, u8::to_ascii_lowercase).map(Value::from)
    }),
    method("toUpperCase", 0, to_upper_case).short_cut(|heap, this, _| {
        recase_short(heap, this.as_string()?, u8::to_ascii_uppercase).map(Value::from)
    }),
    method("toWellFormed", 0, to_well_formed),
];

/// Long text is mapped in pieces of about this length, with a look at the limits between them.
const PIECE_LENGTH: usize = 1 << 14;
/// ASCII up to this length is recased or padded on the stack.
const SHORT_LENGTH: usize = 128;
/// ASCII up to this length is recased without a look at the limits on the way.
const MAX_RECASED_AT_ONCE: usize = 1 << 22;

/// <https://tc39.es/ecma262/#sec-string.prototype.concat>
fn concat(cx: &mut Context, args: Args) -> Result<Local> {
    let mut joined = this_string(cx, args)?;
    for index in 0..args.len() {
        let next = args.get(cx, index).to_string(cx)?;
        joined = cx.concatenate(joined, next)?;
    }
    Ok(joined.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.repeat>
fn repeat(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    let count = args.get(cx, 0).to_integer_or_infinity(cx)?;
    if count < 0.0 || count.is_infinite() {
        let count = cx.describe(args.get(cx, 0));
        return Err(cx.range_error(format!("Invalid count value: {count}")));
    }
    Ok(cycle(cx, string, string.length(cx).saturating_mul(count as usize))?.into())
}

/// The first `length` units of a string that is repeated without end.
fn cycle(cx: &mut Context, string: JsString, length: usize) -> Result<JsString> {
    fn fill<Unit: Copy>(cx: &Context, units: &[Unit], length: usize) -> Result<Vec<Unit>> {
        if let [unit] = *units
            && length <= PIECE_LENGTH
        {
            return Ok(vec![unit; length]);
        }
        let mut filled = Vec::with_capacity(length);
        filled.extend_from_slice(units);
        let mut step = filled.len();
        while filled.len() < length {
            // It stays a whole number of repeats.
            step = if step < PIECE_LENGTH { filled.len() } else { step };
            cx.work(step / UNITS_PER_WORK)?;
            filled.extend_from_within(..step.min(length - filled.len()));
        }
        Ok(filled)
    }
    if length <= string.length(cx) {
        return Ok(string.substring(cx, 0..length));
    }
    if let (Text::Latin1(&[unit]), ..=SHORT_LENGTH) = (string.text(cx), length) {
        return cx.new_string(Text::Latin1(&[unit; SHORT_LENGTH][..length]));
    }
    cx.check_string_length(length)?;
    cx.reserve(length * unit_size(string.text(cx)))?;
    cx.new_string(match string.text(cx) {
        Text::Latin1(units) => TextBuffer::Latin1(fill(cx, units, length)?),
        Text::Utf16(units) => TextBuffer::Utf16(fill(cx, units, length)?),
    })
}

fn pad_start(cx: &mut Context, args: Args) -> Result<Local> {
    let (string, padding) = with_padding(cx, args)?;
    Ok(cx.concatenate(padding, string)?.into())
}

fn pad_end(cx: &mut Context, args: Args) -> Result<Local> {
    let (string, padding) = with_padding(cx, args)?;
    Ok(cx.concatenate(string, padding)?.into())
}

/// `this` and its padding: <https://tc39.es/ecma262/#sec-stringpaddingbuiltinsimpl>
fn with_padding(cx: &mut Context, args: Args) -> Result<(JsString, JsString)> {
    let string = this_string(cx, args)?;
    let wanted = usize::try_from(args.get(cx, 0).to_length(cx)?).unwrap_or(usize::MAX);
    let missing = wanted.saturating_sub(string.length(cx));
    let filler = match args.get(cx, 1).defined() {
        Some(filler) if missing > 0 => filler.to_string(cx)?,
        _ => cx.static_string(name!(" ")),
    };
    let padding = if filler.length(cx) == 0 { filler } else { cycle(cx, filler, missing)? };
    Ok((string, padding))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.tolowercase>
fn to_lower_case(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    Ok(recase(cx, string, <[u8]>::make_ascii_lowercase, unicode::to_lower)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.touppercase>
fn to_upper_case(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    Ok(recase(cx, string, <[u8]>::make_ascii_uppercase, unicode::to_upper)?.into())
}

/// <https://tc39.es/ecma402/#sup-string.prototype.tolocalelowercase>
fn to_locale_lower_case(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    #[cfg(feature = "intl")]
    if let Some(mapped) = intl::transform_case(cx, string, args.get(cx, 0), intl::Case::Lower)? {
        return Ok(mapped.into());
    }
    Ok(recase(cx, string, <[u8]>::make_ascii_lowercase, unicode::to_lower)?.into())
}

/// <https://tc39.es/ecma402/#sup-string.prototype.tolocaleuppercase>
fn to_locale_upper_case(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    #[cfg(feature = "intl")]
    if let Some(mapped) = intl::transform_case(cx, string, args.get(cx, 0), intl::Case::Upper)? {
        return Ok(mapped.into());
    }
    Ok(recase(cx, string, <[u8]>::make_ascii_uppercase, unicode::to_upper)?.into())
}

/// The short cut for a little ASCII text.
#[inline(always)]
fn recase_short<'gc>(
    heap: &Heap<'gc>,
    string: StringRef<'gc>,
    map: impl Fn(&u8) -> u8,
) -> Option<StringRef<'gc>> {
    let Text::Latin1(units) = string.flat_text()? else { return None };
    if units.len() > SHORT_LENGTH || !units.is_ascii() {
        return None;
    } else if units.iter().all(|unit| map(unit) == *unit) {
        return Some(string);
    }
    let mut mapped = [0; SHORT_LENGTH];
    mapped.iter_mut().zip(units).for_each(|(place, unit)| *place = map(unit));
    Some(heap.new_string(Text::Latin1(&mapped[..units.len()])))
}

#[inline]
fn recase(
    cx: &mut Context,
    string: JsString,
    map_ascii: impl Fn(&mut [u8]),
    map: fn(Text<'_>) -> TextBuffer,
) -> Result<JsString> {
    match string.text(cx) {
        Text::Latin1(units) if units.len() <= MAX_RECASED_AT_ONCE && units.is_ascii() => {
            cx.work(units.len() / UNITS_PER_WORK)?;
            let mut mapped = units.to_vec();
            map_ascii(&mut mapped);
            cx.new_string(TextBuffer::Latin1(mapped))
        }
        _ => map_in_pieces(cx, string, 3, map),
    }
}

/// <https://tc39.es/ecma262/#sec-string.prototype.normalize>
fn normalize(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    let form = match args.get(cx, 0).defined() {
        Some(name) => Form::from_name(name.to_string(cx)?.text(cx)).ok_or_else(|| {
            cx.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD.")
        })?,
        None => Form::Nfc,
    };
    Ok(to_form(cx, string, form)?.into())
}

fn to_form(cx: &mut Context, string: JsString, form: Form) -> Result<JsString> {
    if string.length(cx) <= SHORT_LENGTH && string.text(cx).as_ascii().is_some() {
        return Ok(string);
    }
    let growth = if matches!(form, Form::Nfc | Form::Nfd) { 4 } else { 18 };
    map_in_pieces(cx, string, growth, |text| unicode::normalize(text, form))
}

/// Applies a mapping that makes text at most `growth` times as long.
fn map_in_pieces(
    cx: &mut Context,
    string: JsString,
    growth: usize,
    map: impl Fn(Text<'_>) -> TextBuffer,
) -> Result<JsString> {
    let (mut start, length) = (0, string.length(cx));
    if length <= PIECE_LENGTH {
        cx.work(length)?;
        return cx.new_string(map(string.text(cx)));
    }
    let mut output = Builder::expecting(length);
    while start < length {
        let text = string.text(cx);
        let end = (start + PIECE_LENGTH..length).find(|&at| is_seam(text, at)).unwrap_or(length);
        let longest = (end - start).saturating_mul(growth);
        // Only text with no seams makes a piece long enough to be refused here.
        if longest > 2 * MAX_LENGTH {
            return Err(cx.string_too_long());
        }
        cx.work(end - start)?;
        cx.reserve(longest * size_of::<u16>())?;
        let mapped = map(string.text(cx).slice(start..end));
        output.push_text(cx, mapped.as_text())?;
        start = end;
    }
    output.finish(cx)
}

/// Whether the text on either side of a position is cased and normalised without regard to the other.
fn is_seam(text: Text<'_>, position: usize) -> bool {
    let ascii = |index| text.get(index).and_then(|unit| u8::try_from(unit).ok());
    let is_alphanumeric = |index| ascii(index).is_some_and(|byte| byte.is_ascii_alphanumeric());
    ascii(position).is_some_and(|byte| byte.is_ascii_whitespace())
        || (is_alphanumeric(position - 1) && is_alphanumeric(position))
}

#[cfg(feature = "intl")]
fn locale_compare(cx: &mut Context, args: Args) -> Result<Local> {
    let left = this_string(cx, args)?;
    intl::collator::locale_compare(cx, args, left)
}

/// Orders decomposed text without regard to case, and then with lower case first.
///
/// <https://tc39.es/ecma262/#sec-string.prototype.localecompare>
#[cfg(not(feature = "intl"))]
fn locale_compare(cx: &mut Context, args: Args) -> Result<Local> {
    let left = this_string(cx, args)?;
    let right = args.get(cx, 0).to_string(cx)?;
    let (left, right) = (to_form(cx, left, Form::Nfd)?, to_form(cx, right, Form::Nfd)?);
    let mut lower = |string| recase(cx, string, <[u8]>::make_ascii_lowercase, unicode::to_lower);
    let (lower_left, lower_right) = (lower(left)?, lower(right)?);
    let order = lower_left.text(cx).cmp(&lower_right.text(cx));
    Ok((order.then_with(|| right.text(cx).cmp(&left.text(cx))) as i32).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.iswellformed>
fn is_well_formed(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    Ok(lacks_lone_surrogates(cx, string.text(cx))?.into())
}

fn lacks_lone_surrogates(cx: &Context, mut rest: Text<'_>) -> Result<bool> {
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_near(PIECE_LENGTH);
        cx.work(piece.len() / UNITS_PER_WORK)?;
        if !unicode::is_well_formed(piece) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.towellformed>
fn to_well_formed(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    if lacks_lone_surrogates(cx, string.text(cx))? {
        return Ok(string.into());
    }
    Ok(map_in_pieces(cx, string, 1, unicode::to_well_formed)?.into())
}
