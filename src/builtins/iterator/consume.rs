//! The methods that run an iterator at once.

use super::{open_this, open_with_callback, to_count};
use crate::runtime::*;

/// The first value for which `stops` accepts the callback's result.
fn first_where(
    cx: &mut Context,
    args: Args,
    stops: impl Fn(bool) -> bool,
) -> Result<Option<Local>> {
    let (source, callback) = open_with_callback(cx, args)?;
    let mut index = 0u64;
    source.find_map(cx, |cx, value| {
        let result = cx.call_back(callback, Local::UNDEFINED, &[value, index.into()])?;
        index += 1;
        Ok(stops(result.to_boolean(cx)).then_some(value))
    })
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.foreach>
pub(super) fn for_each(cx: &mut Context, args: Args) -> Result<Local> {
    first_where(cx, args, |_| false).map(|_| Local::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.some>
pub(super) fn some(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(first_where(cx, args, |passes| passes)?.is_some().into())
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.every>
pub(super) fn every(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(first_where(cx, args, |passes| !passes)?.is_none().into())
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.find>
pub(super) fn find(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(first_where(cx, args, |passes| passes)?.unwrap_or(Local::UNDEFINED))
}

/// <https://tc39.es/proposal-iterator-includes/>
pub(super) fn includes(cx: &mut Context, args: Args) -> Result<Local> {
    let (source, skipped) = open_this(cx, args, |cx| {
        let Some(given) = args.get(cx, 1).defined() else { return Ok(0) };
        match given.as_number() {
            Some(number) if number.trunc() == number => to_count(cx, number),
            _ => Err(cx.type_error(format!("{} is not an integer", cx.describe(given)))),
        }
    })?;
    let (wanted, mut seen) = (args.get(cx, 0), 0);
    let found = source.find_map(cx, |cx, value| {
        seen += 1;
        Ok((seen > skipped && value.same_value_zero(cx, wanted)).then_some(()))
    })?;
    Ok(found.is_some().into())
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.reduce>
pub(super) fn reduce(cx: &mut Context, args: Args) -> Result<Local> {
    let (source, reducer) = open_with_callback(cx, args)?;
    let (initial, mut index) = match args.len() {
        2.. => (Some(args.get(cx, 1)), 0u64),
        _ => (source.step(cx)?, 1),
    };
    let initial =
        initial.ok_or_else(|| cx.type_error("Reduce of a done iterator with no initial value"))?;
    let total = cx.new_variable(initial);
    source.for_each(cx, |cx, value| {
        let next = cx.call(reducer, Local::UNDEFINED, &[total.get(cx), value, index.into()])?;
        total.set(cx, next);
        index += 1;
        Ok(())
    })?;
    Ok(total.get(cx))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.toarray>
pub(super) fn to_array(cx: &mut Context, args: Args) -> Result<Local> {
    let (source, ()) = open_this(cx, args, |_| Ok(()))?;
    Ok(source.to_list(cx)?.into())
}
