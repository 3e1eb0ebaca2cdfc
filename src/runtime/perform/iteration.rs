//! Loops over iterators and keys.

use super::{Inputs, culprit_error, object};
use crate::bytecode::{LocalIndex, LocalPair, Protocol};
use crate::heap::KeyIterator;
use crate::heap::{KeyList, Value};
use crate::runtime::{
    ArrayIterator, Attributes, Context, IterationKind, IteratorRecord, List, Local, Result, ToKey,
    WellKnown,
};
use crate::vm::handlers::iteration::iterator_of;
use foldhash::HashSet;

fn open_record(cx: &mut Context, iterable: Local) -> Result<IteratorRecord> {
    if let Some(iterator) = iterator_of(cx.heap(), iterable.inside(cx), || None) {
        return IteratorRecord::direct(cx, object(cx.root(iterator)));
    }
    let method =
        if iterable.is_nullish() { iterable } else { iterable.get(cx, WellKnown::Iterator)? };
    match method.as_callable(cx) {
        Some(method) => IteratorRecord::from_method(cx, iterable, method),
        None => Err(culprit_error(cx, iterable, "is not iterable")),
    }
}

fn locals(state: LocalPair) -> [LocalIndex; 2] {
    [LocalIndex(state.0), LocalIndex(state.0 + 1)]
}

fn set_state(cx: &Context, state: LocalPair, values: [Local; 2]) {
    let frame = cx.machine().current_frame();
    locals(state)
        .into_iter()
        .zip(values)
        .for_each(|(local, value)| frame.set_local(local, value.inside(cx)));
}

pub(super) fn open(cx: &mut Context, state: LocalPair, iterable: Local) -> Result<()> {
    let record = open_record(cx, iterable)?;
    set_state(cx, state, [record.iterator.into(), record.next]);
    Ok(())
}

#[inline]
pub(super) fn step(cx: &mut Context, &[iterator, next, ..]: &Inputs) -> Result<Local> {
    let value = IteratorRecord { iterator: object(iterator), next }.step(cx)?;
    Ok(value.unwrap_or_else(|| cx.root(Value::marker(0))))
}

pub(super) fn read_result(cx: &mut Context, result: Local) -> Result<Local> {
    Ok(result.iterator_value(cx)?.unwrap_or_else(|| cx.root(Value::marker(0))))
}

pub(super) fn skip(cx: &mut Context, state: LocalPair) -> Result<()> {
    let [iterator, next] =
        locals(state).map(|local| cx.root(cx.machine().current_frame().local(local)));
    let Some(iterator) = iterator.as_object() else { return Ok(()) };
    set_state(cx, state, [Local::UNDEFINED; 2]);
    let following = match next.inside(cx).as_marker() {
        Some(index) if u64::from(index) >= iterator.length_of_array_like(cx)? => None,
        // An array's iterator reads the element whether or not it is wanted.
        Some(index) => Some(iterator.get(cx, index).map(|_| cx.root(Value::marker(index + 1)))?),
        None => IteratorRecord { iterator, next }.skip(cx)?.then_some(next),
    };
    following.inspect(|&next| set_state(cx, state, [iterator.into(), next]));
    Ok(())
}

pub(super) fn close(cx: &mut Context, iterator: Local, next: Local) -> Result<()> {
    let Some(index) = next.inside(cx).as_marker() else {
        return object(iterator).close_iterator(cx);
    };
    // A script has given array iterators a `return`, so the iterator has to exist after all.
    let made = ArrayIterator::create(cx, object(iterator), IterationKind::Values);
    made.state::<ArrayIterator>(cx).next_index.set(index.into());
    made.close_iterator(cx)
}

pub(super) fn spread(cx: &mut Context, array: Local, iterable: Local) -> Result<Local> {
    let list = List::from_stored(array);
    open_record(cx, iterable)?.for_each(cx, |cx, value| list.push(cx, value))?;
    Ok(array)
}

pub(super) fn get_iterator(cx: &mut Context, iterable: Local, protocol: Protocol) -> Result<Local> {
    let record = match protocol {
        Protocol::Sync => open_record(cx, iterable)?,
        Protocol::Async => cx.async_iterator(iterable)?,
    };
    cx.machine().current_frame().set_first_result(record.iterator.inside(cx).into());
    Ok(record.next)
}

/// <https://tc39.es/ecma262/#sec-enumerate-object-properties>
pub(super) fn open_keys(cx: &mut Context, value: Local) -> Result<Local> {
    let object = (!value.is_nullish()).then(|| value.to_object(cx)).transpose()?;
    let (mut keys, mut seen) = (Vec::new(), HashSet::default());
    let mut link = object;
    while let Some(holder) = link {
        for key in holder.own_keys(cx)?.into_iter().filter(|key| key.as_symbol().is_none()) {
            // The keys are rooted and never move, so their bits stay theirs.
            let bits = key.inside(cx).bits();
            if !seen.contains(&bits)
                && let Some(is_enumerable) = cx.scope(|cx| {
                    // A proxy is asked once, when the loop comes to the key.
                    if holder.inside(cx).is_proxy() {
                        return Ok(Some(true));
                    }
                    Ok(holder
                        .own_attributes(cx, key)?
                        .map(|how| how.contains(Attributes::ENUMERABLE)))
                })?
            {
                seen.insert(bits);
                keys.extend(is_enumerable.then_some(key));
            }
        }
        link = cx.scope(|cx| holder.get_prototype(cx))?;
    }
    let keys = KeyList::of(cx.heap(), keys.into_iter().map(|key| key.inside(cx)));
    Ok(cx.root(KeyIterator::over(cx.heap(), object.map(|object| object.inside(cx)), keys)).into())
}

/// The key, if it is still an enumerable property of an object that has a proxy in its chain.
pub(super) fn confirm_key(cx: &mut Context, subject: Local, key: Local) -> Result<Local> {
    let (mut link, property) = (subject.as_object(), key.to_property_key(cx)?);
    while let Some(holder) = link {
        let is_enumerable = |how: Attributes| how.contains(Attributes::ENUMERABLE);
        if let Some(is_wanted) =
            cx.scope(|cx| Ok(holder.own_attributes(cx, property)?.map(is_enumerable)))?
        {
            return Ok(if is_wanted { key } else { Local::UNDEFINED });
        }
        link = cx.scope(|cx| holder.get_prototype(cx))?;
    }
    Ok(Local::UNDEFINED)
}
