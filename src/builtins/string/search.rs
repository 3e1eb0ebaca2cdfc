//! The methods that look for one string in another.

use super::{UNITS_PER_WORK, clamped_position, method_name, this_string};
use crate::base::search;
use crate::base::text::Text;
use crate::heap::Value;
use crate::runtime::*;

/// A search looks at the limits after trying this many positions.
const STARTS_PER_CHECK: usize = 1 << 18;

/// A short cut does not count its work, so it takes on no more than these.
const MAX_SHORT_NEEDLE: usize = 64;
const MAX_SHORT_SEARCH: usize = 1024;

pub(super) const METHODS: &[Member] = &[
    method("endsWith", 1, ends_with).short_cut(|_, this, arguments| {
        let (text, needle, None) = short_search(this, arguments)? else { return None };
        let start = text.len().checked_sub(needle.len());
        Some(Value::boolean(start.is_some_and(|start| is_at(text, needle, start))))
    }),
    method("includes", 1, includes).short_cut(|_, this, arguments| {
        Some(Value::boolean(find_nearby(this, arguments)?.is_some()))
    }),
    method("indexOf", 1, index_of).short_cut(|_, this, arguments| {
        Some(Value::int(find_nearby(this, arguments)?.map_or(-1, |start| start as i32)))
    }),
    method("lastIndexOf", 1, last_index_of),
    method("startsWith", 1, starts_with).short_cut(|_, this, arguments| {
        let (text, needle, start) = short_search(this, arguments)?;
        Some(Value::boolean(is_at(text, needle, start.unwrap_or(0))))
    }),
];

/// The text, a short needle and any position within the text, if they need no converting or flattening.
#[inline(always)]
fn short_search<'gc>(
    this: Value<'gc>,
    &[needle, position, _]: &[Value<'gc>; 3],
) -> Option<(Text<'gc>, Text<'gc>, Option<usize>)> {
    let (text, needle) = (this.as_string()?.flat_text()?, needle.as_string()?.flat_text()?);
    let position = match position.is_undefined() {
        true => None,
        false => Some(usize::try_from(position.as_int()?).ok().filter(|&it| it <= text.len())?),
    };
    (needle.len() <= MAX_SHORT_NEEDLE).then_some((text, needle, position))
}

/// The outcome of a search, if that is plain from the first stretch of the text.
#[inline(always)]
fn find_nearby<'gc>(this: Value<'gc>, arguments: &[Value<'gc>; 3]) -> Option<Option<usize>> {
    let (text, needle, from) = short_search(this, arguments)?;
    let from = from.unwrap_or(0);
    let end = text.len().min(from + MAX_SHORT_SEARCH);
    let found = search::find(text.slice(0..end), needle, from);
    (found.is_some() || end == text.len()).then_some(found)
}

#[inline(always)]
fn is_at(text: Text<'_>, needle: Text<'_>, start: usize) -> bool {
    let end = start + needle.len();
    end <= text.len() && search::has_prefix(text.slice(start..end), needle)
}

/// <https://tc39.es/ecma262/#sec-stringindexof>
#[inline]
fn find(cx: &Context, string: JsString, needle: JsString, from: usize) -> Result<Option<usize>> {
    find_until(cx, string, needle, from, |_| Ok(true))
}

/// Visits the occurrences that do not overlap, and gives the first for which `is_last` says so.
#[inline]
pub(super) fn find_until(
    cx: &Context,
    string: JsString,
    needle: JsString,
    mut from: usize,
    mut is_last: impl FnMut(usize) -> Result<bool>,
) -> Result<Option<usize>> {
    let (text, needle) = (string.text(cx), needle.text(cx));
    let stride = STARTS_PER_CHECK.max(needle.len());
    loop {
        let (floor, mut count) = (from, 1);
        let window = text.slice(0..text.len().min(floor.saturating_add(stride + needle.len())));
        while let Some(start) = search::find(window, needle, from) {
            from = start + needle.len().max(1);
            if is_last(start)? {
                return cx.work(count + (from - floor) / UNITS_PER_WORK).map(|()| Some(start));
            }
            count += 1;
        }
        cx.work(count + window.len().saturating_sub(floor) / UNITS_PER_WORK)?;
        if window.len() == text.len() {
            return Ok(None);
        }
        from = from.max(floor + stride);
    }
}

/// The last position at or before `from` where the needle occurs.
fn find_last(
    cx: &Context,
    text: Text<'_>,
    needle: Text<'_>,
    mut from: usize,
) -> Result<Option<usize>> {
    loop {
        let floor = from.saturating_sub(STARTS_PER_CHECK.max(needle.len()));
        let found = search::find_last(text.slice(floor..text.len()), needle, from - floor);
        cx.work((from - floor - found.unwrap_or(0) + needle.len()) / UNITS_PER_WORK)?;
        if found.is_some() || floor == 0 {
            return Ok(found.map(|start| floor + start));
        }
        from = floor;
    }
}

/// <https://tc39.es/ecma262/#sec-string.prototype.indexof>
fn index_of(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    let needle = args.get(cx, 0).to_string(cx)?;
    let from = clamped_position(cx, args.get(cx, 1), string.length(cx), 0)?;
    Ok(find(cx, string, needle, from)?.map_or((-1).into(), Local::from))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.lastindexof>
fn last_index_of(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    let needle = args.get(cx, 0).to_string(cx)?;
    let position = args.get(cx, 1).to_number(cx)?;
    let from =
        string.length(cx).min(if position.is_nan() { usize::MAX } else { position as usize });
    let found = find_last(cx, string.text(cx), needle.text(cx), from)?;
    Ok(found.map_or((-1).into(), Local::from))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.includes>
fn includes(cx: &mut Context, args: Args) -> Result<Local> {
    let (string, needle, from) = plain_search(cx, args, 0)?;
    Ok(find(cx, string, needle, from)?.is_some().into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.startswith>
fn starts_with(cx: &mut Context, args: Args) -> Result<Local> {
    let (string, needle, start) = plain_search(cx, args, 0)?;
    occurs_at(cx, string, needle, start)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.endswith>
fn ends_with(cx: &mut Context, args: Args) -> Result<Local> {
    let (string, needle, end) = plain_search(cx, args, usize::MAX)?;
    let start = end.checked_sub(needle.length(cx));
    start.map_or(Ok(Local::FALSE), |start| occurs_at(cx, string, needle, start))
}

/// `this`, the needle and the position, for a method that refuses regexps.
#[inline(always)]
fn plain_search(
    cx: &mut Context,
    args: Args,
    default_position: usize,
) -> Result<(JsString, JsString, usize)> {
    let string = this_string(cx, args)?;
    let needle = args.get(cx, 0);
    if needle.is_object() && needle.is_regexp(cx)? {
        let method = method_name(cx, args);
        return Err(
            cx.type_error(format!("First argument to {method} must not be a regular expression"))
        );
    }
    let needle = needle.to_string(cx)?;
    let position = clamped_position(cx, args.get(cx, 1), string.length(cx), default_position)?;
    Ok((string, needle, position))
}

#[inline(always)]
fn occurs_at(cx: &Context, string: JsString, needle: JsString, start: usize) -> Result<Local> {
    let (text, needle) = (string.text(cx), needle.text(cx));
    cx.work(needle.len() / UNITS_PER_WORK)?;
    Ok(is_at(text, needle, start).into())
}
