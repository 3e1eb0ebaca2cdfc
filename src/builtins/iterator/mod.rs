//! `Iterator`: <https://tc39.es/ecma262/#sec-iterator-objects>

mod adapt;
mod consume;
mod helper;
mod wrap;
mod zip;

use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Iterator",
    0,
    construct,
    Some(&PROTOTYPE),
    &[
        method("from", 1, wrap::from),
        method("concat", 0, adapt::concat),
        method("zip", 1, zip::zip),
        method("zipKeyed", 1, zip::zip_keyed),
    ],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    accessor(
        "constructor",
        |cx, _| Ok(cx.intrinsic(&CONSTRUCTOR).into()),
        |cx, args| set_on_instance(cx, args, name!("constructor")),
    ),
    method("reduce", 1, consume::reduce),
    method("toArray", 0, consume::to_array),
    method("forEach", 1, consume::for_each),
    method("some", 1, consume::some),
    method("every", 1, consume::every),
    method("find", 1, consume::find),
    method("includes", 1, consume::includes),
    method("map", 1, adapt::map),
    method("filter", 1, adapt::filter),
    method("take", 1, adapt::take),
    method("drop", 1, adapt::drop),
    method("flatMap", 1, adapt::flat_map),
    method("chunks", 1, adapt::chunks),
    method("windows", 1, adapt::windows),
    symbol_method(WellKnown::Iterator, 0, |cx, args| Ok(args.this(cx)))
        .leaf(Leaf::Opener)
        .short_cut(|_, this, _| Some(this)),
    accessor(
        "",
        |cx, _| Ok(cx.static_string(name!("Iterator")).into()),
        |cx, args| set_on_instance(cx, args, WellKnown::ToStringTag),
    )
    .under(WellKnown::ToStringTag),
    symbol_method(WellKnown::Dispose, 0, dispose),
]);

/// <https://tc39.es/ecma262/#sec-iterator>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let class = args.require_new(cx)?;
    if class.is(cx, args.callee(cx)) {
        return Err(cx.type_error("Abstract class Iterator not directly constructable"));
    }
    let prototype = class.prototype_for_instance(cx, &PROTOTYPE)?;
    Ok(cx.new_object_inheriting(Some(prototype)).into())
}

/// <https://tc39.es/ecma262/#sec-SetterThatIgnoresPrototypeProperties>
fn set_on_instance(cx: &mut Context, args: Args, key: impl ToKey) -> Result<Local> {
    let (this, value) = (this_object(cx, args)?, args.get(cx, 0));
    if cx.is_intrinsic(this, &PROTOTYPE) {
        let name = key.to_key(cx).describe(cx);
        return Err(cx.type_error(format!(
            "Cannot assign to read only property '{name}' of Iterator.prototype"
        )));
    }
    match this.has_own_property(cx, key)? {
        true => this.set(cx, key, value)?,
        false => this.create_data_property(cx, key, value)?,
    }
    Ok(Local::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-%iteratorprototype%-%symbol.dispose%>
fn dispose(cx: &mut Context, args: Args) -> Result<Local> {
    let this = args.this(cx);
    if let Some(close) = this.get_method(cx, name!("return"))? {
        cx.call(close, this, &[])?;
    }
    Ok(Local::UNDEFINED)
}

/// The `this` of one of a builtin iterator's methods, which must have this state.
#[inline]
pub fn receiver<S: State>(cx: &Context, this: Local, method: &str) -> Result<Object> {
    this.as_stateful::<S>(cx).ok_or_else(|| {
        let (class, receiver) = (S::NAME, cx.describe(this));
        cx.type_error(format!(
            "Method {class}.prototype.{method} called on incompatible receiver {receiver}"
        ))
    })
}

fn this_object(cx: &Context, args: Args) -> Result<Object> {
    args.this(cx).as_object().ok_or_else(|| {
        let method = cx.name_of(args.callee(cx).inside(cx)).unwrap_or_default();
        cx.type_error(format!("Iterator.prototype.{method} called on non-object"))
    })
}

/// `this` as an iterator, and what `read` makes of the arguments. Bad arguments close the iterator.
fn open_this<T>(
    cx: &mut Context,
    args: Args,
    read: impl FnOnce(&mut Context) -> Result<T>,
) -> Result<(IteratorRecord, T)> {
    let this = this_object(cx, args)?;
    let arguments = read(cx).map_err(|thrown| this.abandon_iterator(cx, thrown))?;
    Ok((IteratorRecord::direct(cx, this)?, arguments))
}

fn open_with_callback(cx: &mut Context, args: Args) -> Result<(IteratorRecord, Object)> {
    open_this(cx, args, |cx| args.callable(cx, 0))
}

/// An iterable or a bare iterator. `method` is who wants it.
///
/// <https://tc39.es/ecma262/#sec-getiteratorflattenable>
fn open_flattenable(cx: &mut Context, source: Local, method: &str) -> Result<IteratorRecord> {
    match source.as_object() {
        Some(_) => open_iterable_or_iterator(cx, source),
        None => Err(cx.type_error(format!("{method} called on non-object"))),
    }
}

fn open_iterable_or_iterator(cx: &mut Context, source: Local) -> Result<IteratorRecord> {
    match source.get_method(cx, WellKnown::Iterator)? {
        Some(method) => IteratorRecord::from_method(cx, source, method),
        None => IteratorRecord::direct(cx, source.require_object(cx, "An iterator")?),
    }
}

/// A number of values, where `Infinity` is more than any iterator will give.
fn to_count(cx: &Context, number: f64) -> Result<u64> {
    if number.is_nan() || number <= -1.0 {
        Err(cx.range_error(format!("{} must be positive", cx.describe(number))))
    } else if number.is_finite() && number > MAX_SAFE_INTEGER as f64 {
        Err(cx.range_error(format!("{} is too large a count", cx.describe(number))))
    } else {
        Ok(number as u64)
    }
}

/// Which of `choices` a string is, with no conversion. `undefined` is the first.
fn choose<T: Copy>(cx: &Context, given: Local, choices: &[(&str, T)]) -> Result<T> {
    let is_chosen = |name: &str| given.as_string().is_some_and(|text| text.text(cx) == name);
    let chosen = choices.iter().find(|(name, _)| given.is_undefined() || is_chosen(name));
    chosen.map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| format!("\"{name}\"")).collect();
        cx.type_error(format!("Expected {}, got {}", names.join(" or "), cx.describe(given)))
    })
}
