//! The methods that make a lazy iterator out of others, but for `zip`.

use super::helper::{Advance, Helper};
use super::{choose, open_flattenable, open_this, open_with_callback, to_count};
use crate::runtime::*;

/// The places of a helper's sources: `this`, and whatever `flatMap` is in the middle of.
const OUTER: usize = 0;
const INNER: usize = 1;

const NO_OPERANDS: [Local; 2] = [Local::UNDEFINED; 2];

fn adapt(
    cx: &Context,
    source: IteratorRecord,
    count: u64,
    operands: [Local; 2],
    advance: Advance,
) -> Result<Local> {
    let helper = Helper::new(cx, advance, count, operands);
    helper.set_source(cx, OUTER, source)?;
    Ok(helper.into())
}

fn adapt_with_callback(cx: &mut Context, args: Args, advance: Advance) -> Result<Local> {
    let (source, callback) = open_with_callback(cx, args)?;
    adapt(cx, source, 0, [callback.into(), Local::UNDEFINED], advance)
}

fn adapt_with_limit(cx: &mut Context, args: Args, advance: Advance) -> Result<Local> {
    let (source, limit) = open_this(cx, args, |cx| {
        let number = args.get(cx, 0).to_number(cx)?;
        to_count(cx, number)
    })?;
    adapt(cx, source, limit, NO_OPERANDS, advance)
}

/// The next value, and what the callback makes of it.
#[inline]
fn pull_and_call(cx: &mut Context, helper: Helper) -> Result<Option<(Local, Local)>> {
    let Some(value) = helper.pull(cx, OUTER)? else { return Ok(None) };
    let index = helper.count(cx).get();
    helper.count(cx).set(index + 1);
    let result = cx.call_back(helper.operand(cx, 0), Local::UNDEFINED, &[value, index.into()])?;
    Ok(Some((value, result)))
}

/// Takes one from the helper's count, unless that is zero.
fn count_down(cx: &Context, helper: Helper) -> bool {
    let count = helper.count(cx);
    count.replace(count.get().saturating_sub(1)) > 0
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.map>
pub(super) fn map(cx: &mut Context, args: Args) -> Result<Local> {
    adapt_with_callback(cx, args, |cx, helper| {
        Ok(pull_and_call(cx, helper)?.map(|(_, mapped)| mapped))
    })
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.filter>
pub(super) fn filter(cx: &mut Context, args: Args) -> Result<Local> {
    adapt_with_callback(cx, args, |cx, helper| {
        cx.repeat(|cx| match pull_and_call(cx, helper)? {
            Some((value, verdict)) => Ok(verdict.to_boolean(cx).then_some(Some(value))),
            None => Ok(Some(None)),
        })
    })
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.flatmap>
pub(super) fn flat_map(cx: &mut Context, args: Args) -> Result<Local> {
    adapt_with_callback(cx, args, |cx, helper| {
        pull_flattened(cx, helper, |cx| {
            let Some((_, mapped)) = pull_and_call(cx, helper)? else { return Ok(None) };
            open_flattenable(cx, mapped, "Iterator.prototype.flatMap").map(Some)
        })
    })
}

/// The next value of the inner source, for which `open_next` supplies a successor when it ends.
fn pull_flattened(
    cx: &mut Context,
    helper: Helper,
    open_next: impl Fn(&mut Context) -> Result<Option<IteratorRecord>>,
) -> Result<Option<Local>> {
    cx.repeat(|cx| {
        if let Some(value) = helper.pull(cx, INNER)? {
            return Ok(Some(Some(value)));
        }
        let Some(inner) = open_next(cx)? else { return Ok(Some(None)) };
        helper.set_source(cx, INNER, inner).map(|()| None)
    })
}

/// <https://tc39.es/ecma262/#sec-iterator.concat>
pub(super) fn concat(cx: &mut Context, args: Args) -> Result<Local> {
    let (iterables, methods) = (List::new(cx), List::new(cx));
    cx.for_each_index(0..args.len() as u64, |cx, index| {
        let iterable = args.get(cx, index as usize);
        iterable.require_object(cx, "An argument of Iterator.concat")?;
        let method = iterable.get_method(cx, WellKnown::Iterator)?;
        let not_iterable = || cx.type_error(format!("{} is not iterable", cx.describe(iterable)));
        methods.push(cx, method.ok_or_else(not_iterable)?)?;
        iterables.push(cx, iterable)
    })?;
    let advance: Advance = |cx, helper| {
        pull_flattened(cx, helper, |cx| {
            let [iterable, method] =
                [0, 1].map(|list| List::from_stored(helper.operand(cx, list)).pop_front(cx));
            let next = iterable.zip(method.and_then(Local::as_object));
            next.map(|(iterable, open)| IteratorRecord::from_method(cx, iterable, open)).transpose()
        })
    };
    Ok(Helper::new(cx, advance, 0, [iterables.into(), methods.into()]).into())
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.take>
pub(super) fn take(cx: &mut Context, args: Args) -> Result<Local> {
    adapt_with_limit(cx, args, |cx, helper| match count_down(cx, helper) {
        true => helper.pull(cx, OUTER),
        false => Ok(None),
    })
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.drop>
pub(super) fn drop(cx: &mut Context, args: Args) -> Result<Local> {
    adapt_with_limit(cx, args, |cx, helper| {
        while count_down(cx, helper) {
            if !cx.scope(|cx| helper.skip(cx, OUTER))? {
                return Ok(None);
            }
        }
        helper.pull(cx, OUTER)
    })
}

/// The size of a chunk or a window.
fn group_size(cx: &Context, given: Local) -> Result<u64> {
    match given.as_number().filter(|size| size.fract() == 0.0) {
        Some(size) if (1.0..=u32::MAX.into()).contains(&size) => Ok(size as u64),
        Some(_) => Err(cx.range_error(format!(
            "The size must be from 1 to {}, got {}",
            u32::MAX,
            cx.describe(given)
        ))),
        None => Err(cx.type_error(format!("{} is not an integer", cx.describe(given)))),
    }
}

/// Pulls values until the group has the helper's size, and says whether there were enough.
fn fill_group(cx: &mut Context, helper: Helper, group: List) -> Result<bool> {
    cx.repeat(|cx| {
        let Some(value) = helper.pull(cx, OUTER)? else { return Ok(Some(false)) };
        group.push(cx, value)?;
        Ok((group.len(cx) as u64 == helper.count(cx).get()).then_some(true))
    })
}

/// <https://tc39.es/proposal-iterator-chunking/#sec-iterator.prototype.chunks>
pub(super) fn chunks(cx: &mut Context, args: Args) -> Result<Local> {
    let (source, size) = open_this(cx, args, |cx| group_size(cx, args.get(cx, 0)))?;
    adapt(cx, source, size, NO_OPERANDS, |cx, helper| {
        let chunk = List::new(cx);
        fill_group(cx, helper, chunk)?;
        Ok((!chunk.is_empty(cx)).then_some(chunk.into()))
    })
}

/// <https://tc39.es/proposal-iterator-chunking/#sec-iterator.prototype.windows>
pub(super) fn windows(cx: &mut Context, args: Args) -> Result<Local> {
    let (source, (size, allows_partial)) = open_this(cx, args, |cx| {
        let size = group_size(cx, args.get(cx, 0))?;
        Ok((size, choose(cx, args.get(cx, 1), &[("only-full", false), ("allow-partial", true)])?))
    })?;
    adapt(cx, source, size, [List::new(cx).into(), allows_partial.into()], |cx, helper| {
        let window = List::from_stored(helper.operand(cx, 0));
        let is_first = window.pop_front(cx).is_none();
        let is_full = fill_group(cx, helper, window)?;
        let is_partial = is_first && !window.is_empty(cx) && helper.operand(cx, 1).to_boolean(cx);
        cx.work(window.len(cx))?;
        let values = window.into_array().inside(cx);
        Ok((is_full || is_partial)
            .then(|| cx.root(cx.heap().array_of(values.dense_values())).into()))
    })
}
