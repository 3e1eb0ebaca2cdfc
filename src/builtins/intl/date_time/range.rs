//! `formatRange` and `formatRangeToParts`.
//!
//! Both ends are written in full. ICU4X's own range formatter leaves out what they share, but it
//! also drops seconds, and fails on some patterns with a weekday or an era.

use super::{DateTimeFormat, Value};
use crate::builtins::intl::options::Word;
use crate::builtins::intl::parts::{LITERAL, Parts, new_part};
use crate::builtins::intl::{data, service};
use crate::runtime::*;
use icu::datetime::provider::Baked;
use icu::datetime::provider::pattern::GenericPatternItem;
use icu::datetime::provider::range_patterns::DatetimePatternsRangeGlueV1;

const SHARED: Word = "shared";

/// Text, and which end of the range it comes from.
type Piece = (Word, Parts);

pub fn format(cx: &mut Context, args: Args) -> Result<Local> {
    let text: String = partition(cx, args)?.iter().map(|(_, parts)| parts.text.as_str()).collect();
    Ok(cx.new_string(text)?.into())
}

pub fn format_to_parts(cx: &mut Context, args: Args) -> Result<Local> {
    let mut objects = Vec::new();
    for (source, parts) in partition(cx, args)? {
        for (kind, text) in parts.iter() {
            objects.push(new_part(cx, kind, cx.new_string(text)?, Some(("source", source)))?);
        }
    }
    Ok(cx.new_array(&objects).into())
}

/// <https://tc39.es/ecma402/#sec-partitiondatetimerangepattern>
fn partition(cx: &mut Context, args: Args) -> Result<Vec<Piece>> {
    let format = service::this::<DateTimeFormat>(cx, args)?;
    let (start, end) = (args.get(cx, 0), args.get(cx, 1));
    if start.is_undefined() || end.is_undefined() {
        return Err(cx.type_error("A range needs both a start and an end"));
    }
    let (start, end) = (Value::read(cx, start)?, Value::read(cx, end)?);
    if start.subject != end.subject {
        return Err(cx.type_error("The start and end of a range must be of the same type"));
    }
    let (start, end) = (format.partition(cx, &start)?, format.partition(cx, &end)?);
    if start == end {
        return Ok(vec![(SHARED, start)]);
    }
    let glue = data::load::<DatetimePatternsRangeGlueV1>(&Baked, &format.resolved.locale, "");
    let mut pieces = vec![(SHARED, Parts::new())];
    for item in data::present(cx, glue)?.get().pattern.items.iter() {
        let side = match item {
            GenericPatternItem::Placeholder(0) => ("startRange", start.clone()),
            GenericPatternItem::Placeholder(_) => ("endRange", end.clone()),
            GenericPatternItem::Literal(character) => {
                let (_, shared) = pieces.last_mut().expect("the last piece is always shared");
                shared.push(LITERAL, character.encode_utf8(&mut [0; 4]));
                continue;
            }
        };
        pieces.extend([side, (SHARED, Parts::new())]);
    }
    Ok(pieces)
}
