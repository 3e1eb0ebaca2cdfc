//! `formatRange` and `formatRangeToParts`.

use super::zone::Moment;
use super::{DateTimeFormat, Layout, Value};
use crate::builtins::intl::options::Word;
use crate::builtins::intl::parts::{LITERAL, Parts};
use crate::builtins::intl::{data, service};
use crate::runtime::*;
use icu::datetime::provider::Baked;
use icu::datetime::provider::pattern::GenericPatternItem;
use icu::datetime::provider::range_patterns::DatetimePatternsRangeGlueV1;
use icu::datetime::range::DateRangeFormatter;

const SHARED: Word = "shared";

pub fn format(cx: &mut Context, args: Args) -> Result<Local> {
    partition(cx, args)?.to_string(cx)
}

pub fn format_to_parts(cx: &mut Context, args: Args) -> Result<Local> {
    let parts = partition(cx, args)?;
    let kinds: Vec<Word> = parts.iter().map(|(kind, _)| kind).collect();
    parts.to_labelled_array(cx, |index| Some(("source", source(&kinds, index))))
}

/// <https://tc39.es/ecma402/#sec-partitiondatetimerangepattern>
fn partition(cx: &mut Context, args: Args) -> Result<Parts> {
    let format = service::this::<DateTimeFormat>(cx, args)?;
    let (start, end) = (args.get(cx, 0), args.get(cx, 1));
    if start.is_undefined() || end.is_undefined() {
        return Err(cx.type_error("A range needs both a start and an end"));
    }
    let (start, end) = (Value::read(cx, start)?, Value::read(cx, end)?);
    if start.subject != end.subject {
        return Err(cx.type_error("The start and end of a range must be of the same type"));
    }
    let (layout, start) = format.prepare(cx, &start)?;
    let (_, end) = format.prepare(cx, &end)?;
    let sides = [format.write(&layout, &start), format.write(&layout, &end)];
    if sides[0] == sides[1] {
        return Ok(sides[0].clone());
    }
    data::present(cx, shortened(&format, &layout, &start, &end).or_else(|| joined(&format, &sides)))
}

/// With what both ends share written once.
fn shortened(
    format: &DateTimeFormat,
    layout: &Layout,
    start: &Moment,
    end: &Moment,
) -> Option<Parts> {
    let field_set = layout.pattern.is_unchanged.then_some(layout.pattern.field_set)?;
    let formatter = DateRangeFormatter::try_new(format.preferences, field_set).ok()?;
    Some(Parts::of(&formatter.format(&start.0, &end.0)))
}

fn joined(format: &DateTimeFormat, sides: &[Parts; 2]) -> Option<Parts> {
    let glue = data::load::<DatetimePatternsRangeGlueV1>(&Baked, &format.resolved.locale, "")?;
    let mut parts = Parts::new();
    for item in glue.get().pattern.items.iter() {
        match item {
            GenericPatternItem::Placeholder(side) => parts.append(sides.get(usize::from(side))?),
            GenericPatternItem::Literal(text) => parts.push(LITERAL, text.encode_utf8(&mut [0; 4])),
        }
    }
    Some(parts)
}

/// ICU4X does not say which end a part is from, but a field of one end always has its twin.
fn source(kinds: &[Word], index: usize) -> Word {
    let (before, after) = (&kinds[..index], &kinds[index + 1..]);
    match kinds[index] {
        LITERAL if before.is_empty() || after.is_empty() => SHARED,
        LITERAL => {
            let left = source(kinds, index - 1);
            if left == source(kinds, index + 1) { left } else { SHARED }
        }
        kind if after.contains(&kind) => "startRange",
        kind if before.contains(&kind) => "endRange",
        _ => SHARED,
    }
}
