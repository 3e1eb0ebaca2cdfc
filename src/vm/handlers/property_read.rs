//! Reading properties by name.

use super::call::call_accessor;
use super::prelude::*;
use crate::heap::{Attributes, Core, Leaf, Lookup, Read, TypedArrayData};
use crate::vm::cache::{Access, Entry, Site};
use crate::vm::dispatch::AnyForm;

/// Gives a read's result, after which comes the object itself if a method is being called.
#[inline(always)]
fn deliver<'gc, F: KnownForm>(
    frame: &mut Frame<'gc>,
    receiver: Value<'gc>,
    value: Value<'gc>,
) -> Step {
    if F::of(frame.operation()).is_flagged() {
        frame.set(frame.operation().target.get() + 1, receiver);
    }
    frame.write(value)
}

#[inline(always)]
pub fn get_own<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (operation, receiver) = (frame.operation(), frame.first::<F>());
    match receiver
        .as_object()
        .filter(|object| object.shape().address() as u64 == operation.data.get())
    {
        // SAFETY: the cached shape has this slot.
        Some(object) => {
            deliver::<F>(frame, receiver, unsafe { *object.slot_address(operation.second.get()) })
        }
        None => slow!(get_miss),
    }
}

#[inline(always)]
pub fn get_inherited<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (entry, receiver) = (frame.site().entry(0), frame.first::<F>());
    match receiver.as_object().filter(|&object| entry.fits(object)) {
        // SAFETY: the entry is for a prototype's slot, which cannot move while the entry fits.
        Some(_) => deliver::<F>(frame, receiver, unsafe { *entry.address }),
        None => slow!(get_miss),
    }
}

#[inline(always)]
fn get_through_site<'gc, F: KnownForm>(
    frame: &mut Frame<'gc>,
    receiver: Value<'gc>,
    object: Option<ObjectRef<'gc>>,
) -> Step {
    match object.and_then(|object| Some((object, frame.site().find(object)?))) {
        Some((object, entry)) if entry.access == Access::Data => {
            deliver::<F>(frame, receiver, entry.stored(object))
        }
        Some((object, entry)) if entry.access == Access::TypedLength => {
            match object.payload::<TypedArrayData<'gc>>().map(TypedArrayData::settled_length) {
                Some(Some(length)) => deliver::<F>(frame, receiver, Value::int(length)),
                _ => slow!(get_uncached),
            }
        }
        Some(_) => slow!(get_indirectly),
        None => slow!(get_miss),
    }
}

#[inline(always)]
pub fn get_polymorphic<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let receiver = frame.first::<F>();
    get_through_site::<F>(frame, receiver, receiver.as_object())
}

/// The site's one entry is for `String.prototype`, which `other` points at.
#[inline(always)]
pub fn get_from_string<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let (entry, receiver) = (frame.site().entry(0), frame.first::<F>());
    // SAFETY: the site traces the prototype.
    let prototype = unsafe { ObjectRef::from_address(entry.other) };
    if receiver.as_string().is_some() && entry.fits(prototype) {
        return deliver::<F>(frame, receiver, entry.stored(prototype));
    }
    slow!(get_miss)
}

#[inline(always)]
pub fn get_megamorphic<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let receiver = frame.first::<F>();
    match receiver
        .as_object()
        .and_then(|object| object.cached_lookup(frame.heap(), frame.site().key.get()))
    {
        Some(Lookup::Found(found))
            if !found.attributes.intersects(Attributes::ACCESSOR | Attributes::CELL) =>
        {
            // SAFETY: the table has just said that the holder has this slot.
            deliver::<F>(frame, receiver, unsafe { *found.holder.slot_address(found.slot) })
        }
        Some(Lookup::Absent) => deliver::<F>(frame, receiver, Value::UNDEFINED),
        _ => slow!(get_uncached),
    }
}

#[inline(always)]
pub fn get_length<F: KnownForm>(frame: &mut Frame<'_>) -> Step {
    let receiver = frame.first::<F>();
    if let Some(length) = receiver.as_object().and_then(ObjectRef::array_length) {
        frame.operation().note(Feedback::ARRAY);
        return deliver::<F>(frame, receiver, length.into());
    }
    if let Some(string) = receiver.as_string() {
        frame.operation().note(Feedback::STRING);
        return deliver::<F>(frame, receiver, Value::int(string.len() as i32));
    }
    slow!(get_other_length)
}

fn get_other_length(frame: Frame<'_>) -> Next<'_> {
    frame.operation().note(Feedback::OTHER);
    read_key(frame, frame.only(), frame.heap().length_key())
}

pub fn get_uncached(frame: Frame<'_>) -> Next<'_> {
    read_key(frame, frame.only(), frame.site().key.get())
}

/// Finishes a cached read of a cell or an accessor.
fn get_indirectly(frame: Frame<'_>) -> Next<'_> {
    let receiver = frame.only();
    let stored =
        receiver.as_object().and_then(|object| Some(frame.site().find(object)?.stored(object)));
    let getter = stored
        .and_then(Value::as_accessor)
        .map(|pair| pair.getter)
        .filter(|getter| getter.is_object());
    match (getter, stored.and_then(|stored| stored.as_cell()?.get().present())) {
        (Some(getter), _) => call_getter(frame, receiver, getter),
        (_, Some(value)) => frame.follow(|frame| deliver::<AnyForm>(frame, receiver, value)),
        _ => get_uncached(frame),
    }
}

/// What a getter gives, if it is the one for a typed array's length.
#[inline]
pub(super) fn typed_length<'gc>(receiver: Value<'gc>, getter: Value<'gc>) -> Option<Value<'gc>> {
    getter.as_object().filter(|getter| getter.leaf() == Leaf::TypedArrayLength)?;
    Some(Value::number(receiver.as_object()?.payload::<TypedArrayData<'gc>>()?.len() as f64))
}

#[inline]
pub(super) fn call_getter<'gc>(
    frame: Frame<'gc>,
    receiver: Value<'gc>,
    getter: Value<'gc>,
) -> Next<'gc> {
    if let Some(length) = typed_length(receiver, getter) {
        return frame.follow(|frame| deliver::<AnyForm>(frame, receiver, length));
    }
    keep_receiver(frame, receiver);
    call_accessor(frame, getter, receiver, None)
}

/// Stores a method's `this` ahead of a read that may leave the VM.
fn keep_receiver<'gc>(frame: Frame<'gc>, receiver: Value<'gc>) {
    if frame.operation().form.is_flagged() {
        frame.set(frame.operation().target.get() + 1, receiver);
    }
}

/// Reads any key of any value, with no cache but the shared table.
#[inline]
pub(super) fn read_key<'gc>(
    frame: Frame<'gc>,
    receiver: Value<'gc>,
    key: PropertyKey<'gc>,
) -> Next<'gc> {
    let heap = frame.heap();
    let holder = receiver.as_object().or_else(|| {
        frame.operation().note(Feedback::OTHER);
        let is_strings_own = receiver.as_string().is_some_and(|string| {
            key.as_index().map_or(key == heap.length_key(), |index| (index as usize) < string.len())
        });
        frame.realm().prototype_of_primitive(heap, receiver).filter(|_| !is_strings_own)
    });
    match holder.filter(|_| heap.fast_paths).map(|holder| holder.read(heap, key)) {
        Some(Read::Value(value)) => {
            frame.follow(|frame| deliver::<AnyForm>(frame, receiver, value))
        }
        Some(Read::Getter(getter)) => call_getter(frame, receiver, getter),
        Some(Read::Exotic(holder)) => {
            frame.operation().note(Feedback::PROXY);
            keep_receiver(frame, receiver);
            let key = key.as_index().map_or_else(|| key.to_value(heap), Value::from);
            frame.ask(Task::ReadExotic, &[holder.into(), key, receiver]).conclude()
        }
        None => {
            keep_receiver(frame, receiver);
            frame
                .ask(Task::Instruction(Instruction::GetElement), &[receiver, key.to_value(heap)])
                .conclude()
        }
    }
}

/// Fills the cache, and then reads without it.
pub fn get_miss(frame: Frame<'_>) -> Next<'_> {
    let has_site = frame.operation().opcode.get() != Opcode::GetProperty;
    let key = if has_site { frame.site().key.get() } else { frame.property_name() };
    if frame.heap().fast_paths {
        frame.operation().note(Feedback::VISITED);
        learn(frame, frame.only(), key);
        if frame.operation().opcode.get() == Opcode::GetLength {
            return frame.follow(get_length::<AnyForm>);
        }
    }
    read_key(frame, frame.only(), key)
}

fn learn<'gc>(frame: Frame<'gc>, receiver: Value<'gc>, key: PropertyKey<'gc>) {
    let (heap, operation) = (frame.heap(), frame.operation());
    let opcode = operation.opcode.get();
    if key == heap.length_key()
        && (receiver.as_string().is_some() || receiver.as_object_of(Class::Array).is_some())
    {
        let has_met_others = operation.shapes().next().is_some();
        operation.note(if has_met_others { Feedback::OTHER } else { Feedback::empty() });
        operation.note(if receiver.is_object() { Feedback::ARRAY } else { Feedback::STRING });
        return operation.specialize(Opcode::GetLength);
    }
    let object = receiver
        .as_object()
        .or(receiver.as_string().map(|_| frame.realm().core(heap, Core::StringPrototype)));
    let entry = object.and_then(|object| Entry::for_lookup(object, object.search_chain(heap, key)));
    let entry = entry.zip(object).map(|(entry, object)| recognize_typed_length(entry, object));
    let earlier = (opcode == Opcode::GetProperty)
        .then(|| frame.cached_shape())
        .flatten()
        .filter(|shape| !shape.is_retired());
    let is_fresh = opcode == Opcode::GetProperty && earlier.is_none();
    if let Some(Entry { shape: Some(shape), slot, .. }) =
        entry.filter(|entry| is_fresh && entry.is_own_data() && receiver.is_object())
    {
        shape.note_cached(false);
        frame.cache_shape(shape);
        return operation.second.set(slot);
    }

    if opcode == Opcode::GetProperty {
        let site = Site::new(key);
        earlier.map(|shape| site.add(heap, Entry::own(shape, operation.second.get()), false));
        frame.lowered().attach_site(heap, operation, site);
    }
    let site = frame.site();
    operation.specialize(match (entry, object) {
        (Some(entry), Some(prototype)) if !receiver.is_object() => {
            let is_only_strings =
                (is_fresh || opcode == Opcode::GetFromString) && entry.access == Access::Data;
            site.clear();
            let entry = Entry { other: prototype.lasting_address(), ..entry };
            if is_only_strings && site.add(heap, entry, !entry.address.is_null()) {
                Opcode::GetFromString
            } else {
                Opcode::GetMegamorphic
            }
        }
        (Some(entry), _)
            if opcode != Opcode::GetFromString
                && site.add(heap, entry, !entry.address.is_null()) =>
        {
            let is_alone = site.entries().count() == 1 && site.entry(0).shape == entry.shape;
            if is_alone && entry.access == Access::Data && !entry.is_own_data() {
                Opcode::GetInherited
            } else {
                Opcode::GetPolymorphic
            }
        }
        // Reading from `undefined` throws, and says nothing about the site.
        _ if receiver.is_nullish() && opcode != Opcode::GetProperty => opcode,
        _ => Opcode::GetMegamorphic,
    });
}

pub fn get_super(frame: Frame<'_>) -> Next<'_> {
    let first = frame.operation().first;
    let [this, base, key] = [0, 1, 2].map(|offset| frame.get(first + offset));
    match base
        .as_object()
        .zip(PropertyKey::exactly(key))
        .map(|(base, key)| base.read(frame.heap(), key))
    {
        Some(Read::Value(value)) => frame.finish(value),
        Some(Read::Getter(getter)) => call_getter(frame, this, getter),
        _ => frame.perform(&[this, base, key]).conclude(),
    }
}

pub fn super_base(frame: Frame<'_>) -> Next<'_> {
    // A home object is always one that a literal or a class made, never a proxy.
    frame.finish(frame.only().as_object().and_then(|home| home.prototype()).into())
}

/// The builtin getter is in a slot that can only change along with its holder's layout.
fn recognize_typed_length<'gc>(entry: Entry<'gc>, object: ObjectRef<'gc>) -> Entry<'gc> {
    let getter = entry.stored(object).as_accessor().and_then(|pair| pair.getter.as_object());
    match object.class() == Class::TypedArray
        && !entry.address.is_null()
        && getter.is_some_and(|getter| getter.leaf() == Leaf::TypedArrayLength)
    {
        true => Entry { access: Access::TypedLength, ..entry },
        false => entry,
    }
}
