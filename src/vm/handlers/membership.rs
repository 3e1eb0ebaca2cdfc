//! `instanceof` and `in`.
//!
//! The site of an `instanceof` has the constructor in its first entry, which proves that it has the
//! default `Symbol.hasInstance`. The other entries are answers for shapes with long chains.

use super::prelude::*;
use crate::heap::{Attributes, Leaf, Lookup, WellKnown};
use crate::name;
use crate::vm::cache::{Entry, SITE_ENTRIES};

/// A chain this short is quicker to walk than to look up.
pub const MAX_WALKED_LINKS: usize = 3;

#[inline(always)]
fn operands<'gc>(frame: &Frame<'gc>) -> (Value<'gc>, Value<'gc>) {
    (frame.only(), frame.get(frame.operation().second.get()))
}

#[inline(always)]
pub fn instance_of<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (site, (value, constructor)) = (frame.site(), operands(frame));
    let guard = site.entry(0);
    let prototype = constructor.as_object().filter(|&constructor| guard.fits(constructor));
    let Some(prototype) = prototype.and_then(|constructor| guard.stored(constructor).as_object())
    else {
        return slow!(instance_of_miss);
    };
    let Some(object) = value.as_object() else { return frame.write(Value::FALSE) };
    let mut answers = (1..SITE_ENTRIES).map(|position| site.entry(position));
    if let Some(known) = answers
        .find(|entry| entry.other as u64 == Value::from(prototype).bits() && entry.fits(object))
    {
        return frame.write(Value::boolean(known.slot != 0));
    }
    let mut link = object;
    for _ in 0..MAX_WALKED_LINKS {
        match link.prototype() {
            Some(next) if next == prototype => return frame.write(Value::TRUE),
            Some(next) => link = next,
            // A proxy's shape has no prototype.
            None if link.is_proxy() => return slow!(instance_of_miss),
            None => return frame.write(Value::FALSE),
        }
    }
    slow!(instance_of_miss)
}

fn instance_of_miss(frame: Frame<'_>) -> Next<'_> {
    let (value, constructor) = operands(&frame);
    let was_visited = frame.operation().has_met(Feedback::VISITED);
    frame.operation().note(if was_visited { Feedback::OTHER } else { Feedback::VISITED });
    match constructor.as_object().and_then(|constructor| answer(frame, value, constructor)) {
        Some(answer) => frame.finish(Value::boolean(answer)),
        None => frame.conclude(frame.perform(&[value, constructor])),
    }
}

/// Answers and fills the site, unless a script could take part.
fn answer<'gc>(frame: Frame<'gc>, value: Value<'gc>, constructor: ObjectRef<'gc>) -> Option<bool> {
    let (heap, site) = (frame.heap(), frame.site());
    if !site.entry(0).fits(constructor) {
        matches!(constructor.class(), Class::Closure | Class::Native).then_some(())?;
        let (slot, attributes) =
            constructor.find_slot(heap, heap.static_key(name!("prototype")))?;
        let Lookup::Found(test) = constructor.lookup(heap, heap.symbol_key(WellKnown::HasInstance))
        else {
            return None;
        };
        let is_default =
            test.holder.slot(test.slot).as_object()?.leaf() == Leaf::FunctionHasInstance;
        // Only the layout is guarded, so the test must be one that cannot be assigned.
        if !is_default || !test.attributes.is_empty() || attributes.contains(Attributes::ACCESSOR) {
            return None;
        }
        site.put(heap, 0, Entry::own(constructor.shape(), slot), true);
    }
    let prototype = site.entry(0).stored(constructor).as_object()?;
    let Some(object) = value.as_object() else { return Some(false) };
    let mut link = object;
    let mut links = 0;
    let is_instance = loop {
        links += 1;
        heap.memory.hasten_poll(1);
        match link.prototype() {
            Some(next) if next == prototype => break true,
            Some(next) => link = next,
            None if link.is_proxy() => return None,
            None => break false,
        }
    };
    if links > MAX_WALKED_LINKS && !prototype.is_young() {
        // The answers take turns to be replaced.
        let turn = &frame.operation().detail;
        turn.update(|turn| (turn + 1) % (SITE_ENTRIES as u8 - 1));
        let entry = Entry {
            other: prototype.lasting_address(),
            ..Entry::own(object.shape(), is_instance.into())
        };
        site.put(heap, 1 + usize::from(turn.get()), entry, true);
    }
    Some(is_instance)
}

pub fn has_property(frame: Frame<'_>) -> Next<'_> {
    let (heap, (key, object)) = (frame.heap(), operands(&frame));
    let found = object
        .as_object()
        .and_then(|object| object.try_has(heap, PropertyKey::from_primitive(key, heap)?).ok());
    match found {
        Some(found) => frame.finish(Value::boolean(found)),
        None => frame.conclude(frame.perform(&[key, object])),
    }
}
