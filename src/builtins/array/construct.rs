//! Making arrays: the constructor, its static methods, and the species protocol.

use super::CONSTRUCTOR;
use super::elements::{self, Elements, define, invalid_length, set_length};
use crate::heap::{Class, Heap, ObjectRef, Premise, Read, Realm, Value};
use crate::runtime::*;

/// `new Array(length)` stores its holes up to this length, and beyond it stores nothing.
const MAX_PREALLOCATED_LENGTH: usize = 1 << 25;

/// Named apart, so that `has_default_species` can tell that it has not been replaced.
static SPECIES_GETTER: Intrinsic =
    Intrinsic::function("get [Symbol.species]", 0, |cx, args| Ok(args.this(cx)));

pub(super) fn species_accessor<'gc>(heap: &Heap<'gc>, realm: Realm<'gc>) -> Value<'gc> {
    heap.new_accessor(realm.intrinsic(heap, &SPECIES_GETTER).into(), Value::UNDEFINED).into()
}

/// <https://tc39.es/ecma262/#sec-array>
pub(super) fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let subclass = args.new_target().filter(|target| !target.is(cx, args.callee(cx)));
    let prototype =
        subclass.map(|class| class.prototype_for_instance(cx, &super::PROTOTYPE)).transpose()?;
    if let (1, Some(length)) = (args.len(), args.inside(cx, 0).as_number()) {
        if f64::from(length as u32) != length {
            return Err(invalid_length(cx));
        }
        return Ok(with_holes(cx, prototype, length as u32)?.into());
    }
    let array = with_capacity(cx, prototype, args.len());
    array.inside(cx).extend_dense(cx.heap(), (0..args.len()).map(|index| args.inside(cx, index)));
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-arraycreate>
pub fn create(cx: &mut Context, length: u64) -> Result<Object> {
    let length = u32::try_from(length).map_err(|_| invalid_length(cx))?;
    with_holes(cx, None, length)
}

fn with_holes(cx: &mut Context, prototype: Option<Object>, length: u32) -> Result<Object> {
    // Holes that may never be filled should not be what takes a script over its memory limit.
    let affordable = cx.heap().memory.limit.get() / 4 / size_of::<Value<'_>>();
    let is_dense = length as usize <= MAX_PREALLOCATED_LENGTH.min(affordable);
    let stored = if is_dense { length } else { 0 };
    elements::reserve(cx, stored.into())?;
    let array = with_capacity(cx, prototype, stored as usize);
    array.inside(cx).grow_dense(cx.heap(), stored as usize);
    array.inside(cx).truncate_dense(cx.heap(), length as usize);
    Ok(array)
}

#[inline]
pub(super) fn with_capacity(cx: &Context, prototype: Option<Object>, capacity: usize) -> Object {
    let heap = cx.heap();
    let shape = match prototype {
        Some(prototype) => heap.root_shape(Some(prototype.inside(cx)), Class::Array),
        None => heap.realm().array_shape(heap),
    };
    cx.root(heap.new_array(shape, capacity))
}

/// What makes a method's result: a constructor, or none for an ordinary array.
#[derive(Clone, Copy)]
pub(super) struct Species(Option<Object>);

impl Species {
    /// <https://tc39.es/ecma262/#sec-arrayspeciescreate>
    #[inline]
    pub(super) fn of(cx: &mut Context, original: Object) -> Result<Self> {
        if has_default_species(cx.heap(), original.inside(cx)) || !original.is_array(cx)? {
            return Ok(Self(None));
        }
        Self::look_up(cx, original)
    }

    fn look_up(cx: &mut Context, original: Object) -> Result<Self> {
        let mut species = original.get(cx, name!("constructor"))?;
        if let Some(constructor) = species.as_constructor(cx)
            && !constructor.is_of_current_realm(cx)?
            && constructor.is(cx, constructor.realm_intrinsic(cx, &CONSTRUCTOR)?)
        {
            return Ok(Self(None));
        }
        if let Some(constructor) = species.as_object() {
            species = constructor.get(cx, WellKnown::Species)?;
            if species.is_null() {
                return Ok(Self(None));
            }
        }
        species.defined().map(|species| species.require_constructor(cx)).transpose().map(Self)
    }

    /// The species that `Array.from` and `Array.of` take from their receiver.
    fn of_receiver(cx: &Context, args: Args) -> Self {
        Self(args.this(cx).as_constructor(cx).filter(|&this| !cx.is_intrinsic(this, &CONSTRUCTOR)))
    }

    pub(super) fn is_ordinary(self) -> bool {
        self.0.is_none()
    }

    /// Makes an object to take `length` elements from `source`.
    ///
    /// An ordinary array starts empty, which no script can see, so that filling it is appending.
    /// The caller sets its length in the end.
    #[inline]
    pub(super) fn create(self, cx: &mut Context, source: Object, length: u64) -> Result<Object> {
        match self.0 {
            Some(constructor) => cx.construct(constructor, &[length.into()]),
            None if length > u32::MAX.into() => Err(invalid_length(cx)),
            None => {
                let capacity = length.min(source.inside(cx).dense_len() as u64);
                elements::reserve(cx, capacity)?;
                Ok(with_capacity(cx, None, capacity as usize))
            }
        }
    }
}

#[inline]
pub(super) fn has_default_species<'gc>(heap: &Heap<'gc>, original: ObjectRef<'gc>) -> bool {
    original.upholds(heap, heap.realm(), Premise::ArraySpecies, |evidence| {
        let intrinsic = |intrinsic: &'static Intrinsic| heap.realm().intrinsic(heap, intrinsic);
        let constructor = intrinsic(&CONSTRUCTOR);
        evidence.object(original, heap.static_key(name!("constructor"))) == Some(constructor)
            && matches!(
                evidence.read(constructor, heap.symbol_key(WellKnown::Species)),
                Read::Getter(getter) if getter == intrinsic(&SPECIES_GETTER).into()
            )
    })
}

/// <https://tc39.es/ecma262/#sec-array.isarray>
pub(super) fn is_array(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(args.get(cx, 0).as_object().map_or(Ok(false), |object| object.is_array(cx))?.into())
}

/// <https://tc39.es/ecma262/#sec-array.of>
pub(super) fn of(cx: &mut Context, args: Args) -> Result<Local> {
    let array = match Species::of_receiver(cx, args).0 {
        Some(constructor) => cx.construct(constructor, &[args.len().into()])?,
        None => with_capacity(cx, None, args.len()),
    };
    cx.for_each_index(0..args.len() as u64, |cx, index| {
        let value = args.get(cx, index as usize);
        define(cx, array, index, value)
    })?;
    set_length(cx, array, args.len() as u64)?;
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-array.from>
pub(super) fn from(cx: &mut Context, args: Args) -> Result<Local> {
    let (items, species) = (args.get(cx, 0), Species::of_receiver(cx, args));
    let mapper = args.get(cx, 1).defined().map(|mapper| mapper.require_callable(cx)).transpose()?;
    if items.is_nullish() {
        return Err(cx.type_error(format!("{} is not iterable", cx.describe(items))));
    }
    if let (None, None, Some(object)) = (species.0, mapper, items.as_object())
        && object.inside(cx).iterates_plainly(cx.heap(), cx.heap().realm())
        && let source = Elements::of(cx, object)?
        && source.readable(cx).is_some()
    {
        return Ok(source.to_list(cx)?.into());
    }

    let this = args.get(cx, 2);
    let add = |cx: &mut Context, array: Object, index: u64, value: Local| {
        let mapped =
            mapper.map_or(Ok(value), |map| cx.call_back(map, this, &[value, index.into()]))?;
        define(cx, array, index, mapped)
    };
    let (array, length) = if let Some(method) = items.get_method(cx, WellKnown::Iterator)? {
        let array = match species.0 {
            Some(constructor) => cx.construct(constructor, &[])?,
            None => cx.new_array(&[]),
        };
        let mut length = 0;
        IteratorRecord::from_method(cx, items, method)?.for_each(cx, |cx, value| {
            length += 1;
            add(cx, array, length - 1, value)
        })?;
        (array, length)
    } else {
        let object = items.to_object(cx)?;
        let source = Elements::of(cx, object)?;
        if species.is_ordinary() && !elements::fits_densely(source.length) {
            return Err(invalid_length(cx));
        }
        let array = species.create(cx, object, source.length)?;
        cx.for_each_index(0..source.length, |cx, index| {
            let value = source.get(cx, index)?;
            add(cx, array, index, value)
        })?;
        (array, source.length)
    };
    set_length(cx, array, length)?;
    Ok(array.into())
}
