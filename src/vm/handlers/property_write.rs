//! Assigning and defining properties by name. Both use the same handlers, and differ in what they cache.

use super::call::call_accessor;
use super::prelude::*;
use crate::heap::{Lookup, Shape, Write, WritePlan};
use crate::vm::cache::{Access, Entry, Site};

#[inline(always)]
pub fn set_own<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (operation, (receiver, value)) = (frame.operation(), frame.operands::<F>());
    let Some(object) = receiver
        .as_object()
        .filter(|object| object.shape().address() as u64 == operation.data.get())
    else {
        return slow!(set_miss);
    };
    // SAFETY: the cached shape has this slot.
    unsafe { object.store(frame.heap(), object.slot_address(operation.target.get()), value) };
    Step::Next
}

/// Follows an entry's transition, for an object that it fits.
#[inline(always)]
fn transition<'gc>(
    heap: &Heap<'gc>,
    object: ObjectRef<'gc>,
    entry: &Entry<'gc>,
    value: Value<'gc>,
) -> Step {
    if !object.has_room_for(entry.slot) {
        return slow!(set_indirectly);
    }
    // SAFETY: there is room for the slot, which is all that the next shape adds.
    unsafe {
        object.set_shape(Shape::from_address(entry.other));
        object.store(heap, object.slot_address(entry.slot), value);
    }
    Step::Next
}

#[inline(always)]
pub fn add<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (entry, (receiver, value)) = (frame.site().entry(0), frame.operands::<F>());
    match receiver.as_object().filter(|&object| entry.fits(object)) {
        Some(object) => transition(frame.heap(), object, entry, value),
        None => slow!(set_miss),
    }
}

#[inline(always)]
pub fn set_polymorphic<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (receiver, value) = frame.operands::<F>();
    let Some((object, entry)) =
        receiver.as_object().and_then(|object| Some((object, frame.site().find(object)?)))
    else {
        return slow!(set_miss);
    };
    match entry.access {
        Access::Data => {
            // SAFETY: only own slots are cached as data, and the shape has this one.
            unsafe { object.store(frame.heap(), object.slot_address(entry.slot), value) };
            Step::Next
        }
        Access::Transition => transition(frame.heap(), object, entry, value),
        _ => slow!(set_indirectly),
    }
}

/// Finishes a cached write that needs more room or a setter.
fn set_indirectly(frame: Frame<'_>) -> Next<'_> {
    let (receiver, value) = frame.both();
    if let Some((object, &entry)) =
        receiver.as_object().and_then(|object| Some((object, frame.site().find(object)?)))
    {
        if entry.access == Access::Transition {
            frame.operation().note(Feedback::OVERFLOW);
            // SAFETY: a transition's `other` is a shape, which the site traces.
            object.advance(frame.heap(), unsafe { Shape::from_address(entry.other) }, value);
            return frame.next();
        } else if let Some(pair) =
            entry.stored(object).as_accessor().filter(|pair| pair.setter.is_object())
        {
            return call_accessor(frame, pair.setter, receiver, Some(value));
        }
    }
    set_megamorphic(frame)
}

/// Whether the operation defines its property, which lowering notes in its `detail`.
fn defines(frame: Frame<'_>) -> bool {
    frame.operation().detail.get() != 0
}

/// Writes with no cache.
#[inline]
fn write<'gc>(frame: Frame<'gc>, key: PropertyKey<'gc>) -> Next<'gc> {
    let (heap, (receiver, value)) = (frame.heap(), frame.both());
    let general = || frame.perform(&[receiver, value]).proceed();
    let Some(object) = receiver.as_object().filter(|_| heap.fast_paths) else { return general() };
    let lookup = if !defines(frame) {
        object.lookup(heap, key)
    } else if object.is_ordinary() && object.get_own(heap, key).is_none() {
        Lookup::Absent
    } else {
        return general();
    };
    match object.write_found(heap, key, value, lookup, false) {
        Write::Done => frame.next(),
        Write::Setter(setter) => call_accessor(frame, setter, receiver, Some(value)),
        Write::General => general(),
    }
}

pub fn set_megamorphic(frame: Frame<'_>) -> Next<'_> {
    write(frame, frame.site().key.get())
}

/// Writes without the cache, and fills it.
pub fn set_miss(frame: Frame<'_>) -> Next<'_> {
    let heap = frame.heap();
    let has_site = frame.operation().opcode.get() != Opcode::SetProperty;
    let key = if has_site { frame.site().key.get() } else { frame.property_name() };
    frame.operation().note(Feedback::VISITED);
    let Some(object) = frame.only().as_object().filter(|_| heap.fast_paths) else {
        return write(frame, key);
    };
    // The cache is filled first, while nothing can have run.
    let shape = object.shape();
    let has_missed = has_site || frame.operation().has_met(Feedback::MISSING);
    let plan =
        (!shape.is_unique() || has_missed).then(|| shape.plan_write(heap, key, defines(frame)));
    match plan.flatten() {
        Some(WritePlan::Replace(slot)) => learn(frame, key, Some(Entry::own(shape, slot))),
        Some(WritePlan::Add(next)) => {
            let own = Entry::own(shape, shape.slot_count());
            learn(
                frame,
                key,
                Some(Entry { access: Access::Transition, other: next.address(), ..own }),
            );
        }
        Some(WritePlan::Setter(_)) => {
            learn(frame, key, Entry::for_lookup(object, object.search_chain(heap, key)))
        }
        None if has_missed => learn(frame, key, None),
        // Code that sets up a prototype or a function adds each name once, and has no use for a site.
        None => frame.operation().note(Feedback::MISSING),
    }
    write(frame, key)
}

fn learn<'gc>(frame: Frame<'gc>, key: PropertyKey<'gc>, entry: Option<Entry<'gc>>) {
    let (heap, operation) = (frame.heap(), frame.operation());
    if operation.opcode.get() == Opcode::SetProperty {
        let earlier = frame.cached_shape().filter(|shape| !shape.is_retired());
        if let Some(Entry { shape: Some(shape), slot, .. }) =
            entry.filter(|entry| earlier.is_none() && entry.is_own_data())
        {
            shape.note_cached(false);
            frame.cache_shape(shape);
            return operation.target.set(slot);
        }
        let site = Site::new(key);
        earlier.map(|shape| site.add(heap, Entry::own(shape, operation.target.get()), false));
        frame.lowered().attach_site(heap, operation, site);
    }
    let site = frame.site();
    let needs_chain = |entry: Entry<'gc>| {
        !entry.address.is_null() || (entry.access == Access::Transition && !defines(frame))
    };
    operation.specialize(match entry.filter(|&entry| site.add(heap, entry, needs_chain(entry))) {
        Some(entry)
            if entry.access == Access::Transition
                && site.entries().count() == 1
                && site.entry(0).shape == entry.shape =>
        {
            Opcode::AddProperty
        }
        Some(_) => Opcode::SetPolymorphic,
        None => Opcode::SetMegamorphic,
    });
}
