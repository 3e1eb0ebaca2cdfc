//! The typed arrays: <https://tc39.es/ecma262/#sec-typedarray-objects>

mod base64;
mod construct;
mod copy;
mod handle;
pub mod hex;
mod order;
mod search;
mod text;
mod visit;

pub use handle::TypedArray;

use crate::builtins::array::Direction::{Backward, Forward};
use crate::builtins::array::iterator::open_typed;
use crate::builtins::array::{self, Sought};
use crate::heap::{Bytes, ElementKind, TypedArrayData, Value};
use crate::runtime::*;

pub const fn constructor(kind: ElementKind) -> &'static Intrinsic {
    &CONSTRUCTORS[kind as usize]
}

pub const fn prototype(kind: ElementKind) -> &'static Intrinsic {
    &PROTOTYPES[kind as usize]
}

const fn global(kind: ElementKind) -> Member {
    intrinsic(kind.array_name(), constructor(kind))
}

const fn element_size(kind: ElementKind) -> Member {
    constant("BYTES_PER_ELEMENT", kind.size() as f64)
}

/// Declares the tables for each kind, which must be listed in the order of `ElementKind`.
macro_rules! typed_arrays {
    ($($kind:ident $(with $functions:path, $methods:path)?;)*) => {
        /// The constructors, as properties of the global object.
        pub const GLOBALS: &[Member] = &[$(global(ElementKind::$kind)),*];

        static CONSTRUCTORS: [Intrinsic; ElementKind::ALL.len()] = [$(Intrinsic::constructor(
            ElementKind::$kind.array_name(),
            3,
            |cx, args| construct::construct(cx, args, ElementKind::$kind),
            Some(prototype(ElementKind::$kind)),
            &[element_size(ElementKind::$kind)],
        ).inheriting(&ABSTRACT_CONSTRUCTOR)$(.with(&[$functions]))?),*];

        static PROTOTYPES: [Intrinsic; ElementKind::ALL.len()] = [$(Intrinsic::object(&[
            intrinsic("constructor", constructor(ElementKind::$kind)),
            element_size(ElementKind::$kind),
        ]).inheriting(&ABSTRACT_PROTOTYPE)$(.with(&[$methods]))?),*];
    };
}

typed_arrays! {
    Int8;
    Uint8 with text::FUNCTIONS, text::METHODS;
    Uint8Clamped;
    Int16;
    Uint16;
    Int32;
    Uint32;
    Float32;
    Float64;
    Float16;
    BigInt64;
    BigUint64;
}

static ABSTRACT_CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "TypedArray",
    0,
    |cx, _| Err(cx.type_error("Abstract class TypedArray not directly constructable")),
    Some(&ABSTRACT_PROTOTYPE),
    &[method("of", 0, construct::of), method("from", 1, construct::from), species()],
);

/// A method that is one of the algorithms that arrays have too.
macro_rules! generic {
    ($algorithm:ident $(, $option:expr)*) => {
        |cx, args| TypedArray::this(cx, args)?.elements(cx)?.$algorithm(cx, args $(, $option)*)
    };
}

static ABSTRACT_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &ABSTRACT_CONSTRUCTOR),
    getter("buffer", |cx, args| Ok(TypedArray::this(cx, args)?.buffer(cx).into())),
    getter("byteLength", |cx, args| measure(cx, args, |bytes| bytes.len()))
        .short_cut(|_, this, _| measurement(this, |bytes| bytes.len())),
    getter("byteOffset", |cx, args| measure(cx, args, |bytes| bytes.offset()))
        .short_cut(|_, this, _| measurement(this, |bytes| bytes.offset())),
    getter("length", |cx, args| Ok(TypedArray::this(cx, args)?.data(cx).len().into()))
        .leaf(Leaf::TypedArrayLength),
    method("entries", 0, |cx, args| iterate(cx, args, IterationKind::Entries))
        .leaf(Leaf::Opener)
        .short_cut(|heap, this, _| open_typed(heap, this, IterationKind::Entries)),
    method("keys", 0, |cx, args| iterate(cx, args, IterationKind::Keys))
        .leaf(Leaf::Opener)
        .short_cut(|heap, this, _| open_typed(heap, this, IterationKind::Keys)),
    method("values", 0, |cx, args| iterate(cx, args, IterationKind::Values))
        .leaf(Leaf::Opener)
        .short_cut(|heap, this, _| open_typed(heap, this, IterationKind::Values)),
    method("at", 1, generic!(at)),
    method("copyWithin", 2, copy::copy_within),
    method("every", 1, generic!(every)),
    method("fill", 1, copy::fill),
    method("filter", 1, visit::filter),
    method("find", 1, generic!(find, Forward, Sought::Value)),
    method("findIndex", 1, generic!(find, Forward, Sought::Index)),
    method("findLast", 1, generic!(find, Backward, Sought::Value)),
    method("findLastIndex", 1, generic!(find, Backward, Sought::Index)),
    method("forEach", 1, generic!(for_each)),
    method("includes", 1, generic!(includes)),
    method("indexOf", 1, generic!(index_of)),
    method("join", 1, generic!(join)),
    method("lastIndexOf", 1, generic!(last_index_of)),
    method("map", 1, visit::map),
    method("reverse", 0, |cx, args| order::reverse(cx, TypedArray::this(cx, args)?)),
    method("reduce", 1, generic!(reduce, Forward)),
    method("reduceRight", 1, generic!(reduce, Backward)),
    method("set", 1, copy::set),
    method("slice", 2, copy::slice),
    method("some", 1, generic!(some)),
    method("sort", 1, order::sort),
    method("subarray", 2, copy::subarray),
    method("toReversed", 0, order::to_reversed),
    method("toSorted", 1, order::to_sorted),
    method("with", 2, copy::with),
    method("toLocaleString", 0, generic!(join_localized)),
    intrinsic("toString", &array::TO_STRING),
    getter("", kind_name).under(WellKnown::ToStringTag),
    symbol_alias(WellKnown::Iterator, "values"),
]);

/// A figure that is zero for an array that is detached or out of bounds.
fn measure(cx: &Context, args: Args, figure: fn(Bytes<'_>) -> usize) -> Result<Local> {
    TypedArray::this(cx, args)?;
    Ok(cx.root(measurement(args.this_inside(cx), figure).expect("it is a typed array")))
}

#[inline(always)]
fn measurement<'gc>(this: Value<'gc>, figure: fn(Bytes<'_>) -> usize) -> Option<Value<'gc>> {
    let array = this.as_object()?.payload::<TypedArrayData<'gc>>()?;
    Some(Value::number(array.bytes().map_or(0, figure) as f64))
}

fn iterate(cx: &Context, args: Args, kind: IterationKind) -> Result<Local> {
    let array = TypedArray::this(cx, args)?;
    array.bytes(cx)?;
    Ok(ArrayIterator::create(cx, array.object, kind).into())
}

/// <https://tc39.es/ecma262/#sec-get-%typedarray%.prototype-%symbol.tostringtag%>
fn kind_name(cx: &mut Context, args: Args) -> Result<Local> {
    match TypedArray::of(cx, args.this(cx)) {
        Some(array) => Ok(cx.new_string(array.kind.array_name())?.into()),
        None => Ok(Local::UNDEFINED),
    }
}
