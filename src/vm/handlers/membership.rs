//! `instanceof` and `in`.
//!
//! The site of an `instanceof` has the constructor in its first entry, which proves that it has the
//! default `Symbol.hasInstance`. The other entries are answers for shapes with long chains.

use super::prelude::*;
use crate::heap::{Attributes, Leaf, Lookup, Shape, ShapeLookup, WellKnown};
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
    frame.operation().note(Feedback::VISITED);
    match constructor.as_object().and_then(|constructor| answer(frame, value, constructor)) {
        Some(answer) => frame.finish(Value::boolean(answer)),
        None => frame.perform(&[value, constructor]).conclude(),
    }
}

/// The slot of the `prototype` that `instanceof` looks for, if constructors of this shape have the
/// default test. That holds while the shape's chain is valid.
pub fn prototype_slot<'gc>(heap: &Heap<'gc>, shape: Shape<'gc>) -> Option<u32> {
    matches!(shape.class, Class::Closure | Class::Native).then_some(())?;
    let (slot, attributes) = shape.find(heap.static_key(name!("prototype")))?;
    let ShapeLookup::Inherited(Lookup::Found(test)) =
        shape.lookup(heap, heap.symbol_key(WellKnown::HasInstance))
    else {
        return None;
    };
    let is_default = test.holder.slot(test.slot).as_object()?.leaf() == Leaf::FunctionHasInstance;
    // Only the layout is guarded, so the test must be one that cannot be assigned.
    (is_default && test.attributes.is_empty() && !attributes.contains(Attributes::ACCESSOR))
        .then_some(slot)
}

/// Whether objects of a shape have a prototype in their chain, and after how many links that is
/// clear. None if a proxy must be asked.
pub fn inherits<'gc>(
    heap: &Heap<'gc>,
    mut shape: Shape<'gc>,
    prototype: ObjectRef<'gc>,
) -> Option<(bool, usize)> {
    let mut links = 0;
    loop {
        links += 1;
        heap.memory.hasten_poll(1);
        match shape.prototype {
            Some(next) if next == prototype => return Some((true, links)),
            Some(next) => shape = next.shape(),
            None if matches!(shape.class, Class::Proxy | Class::CallableProxy) => return None,
            None => return Some((false, links)),
        }
    }
}

/// `instanceof` with no cache, unless a script could take part.
pub fn instance_of_plainly<'gc>(
    heap: &Heap<'gc>,
    value: Value<'gc>,
    constructor: ObjectRef<'gc>,
) -> Option<bool> {
    let prototype = constructor.slot(prototype_slot(heap, constructor.shape())?).as_object()?;
    value
        .as_object()
        .map_or(Some(false), |object| Some(inherits(heap, object.shape(), prototype)?.0))
}

/// Answers and fills the site, unless a script could take part.
fn answer<'gc>(frame: Frame<'gc>, value: Value<'gc>, constructor: ObjectRef<'gc>) -> Option<bool> {
    let (heap, site) = (frame.heap(), frame.site());
    if !site.entry(0).fits(constructor) {
        constructor.materialize(heap);
        let slot = prototype_slot(heap, constructor.shape())?;
        if site
            .entry(0)
            .shape
            .is_some_and(|shape| !shape.is_retired() && shape != constructor.shape())
        {
            frame.operation().note(Feedback::SEVERAL);
        }
        site.put(heap, 0, Entry::own(constructor.shape(), slot), true);
    }
    let prototype = site.entry(0).stored(constructor).as_object()?;
    let Some(object) = value.as_object() else { return Some(false) };
    let (is_instance, links) = inherits(heap, object.shape(), prototype)?;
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

/// `key in object`, unless that runs a script or throws.
#[inline]
pub fn has<'gc>(heap: &Heap<'gc>, key: Value<'gc>, object: Value<'gc>) -> Option<bool> {
    object.as_object()?.try_has(heap, PropertyKey::from_primitive(key, heap)?).ok()
}

pub fn has_property(frame: Frame<'_>) -> Next<'_> {
    let (key, object) = operands(&frame);
    frame.perform(&[key, object]).unless(has(frame.heap(), key, object).map(Value::boolean))
}
