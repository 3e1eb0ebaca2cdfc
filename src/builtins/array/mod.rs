//! `Array`: <https://tc39.es/ecma262/#sec-array-objects>

mod construct;
mod copy;
mod elements;
mod from_async;
pub mod iterator;
mod join;
mod mutate;
mod order;
mod search;
mod visit;

pub use construct::create;
pub use elements::{Direction, Elements};
pub use order::{comparator, is_less_by};
pub use visit::Sought;

use crate::heap::{Class, Heap, Realm, Value};
use crate::runtime::*;
use Direction::{Backward, Forward};

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Array",
    1,
    construct::construct,
    Some(&PROTOTYPE),
    &[
        method("isArray", 1, construct::is_array).leaf(Leaf::ArrayIsArray),
        method("from", 1, construct::from),
        method("fromAsync", 1, from_async::from_async),
        method("of", 0, construct::of),
        computed("", construct::species_accessor).under(WellKnown::Species),
    ],
)
.leaf(Leaf::ArrayConstructor);

/// A method that is one of the algorithms of [`Elements`], run on `this`.
macro_rules! generic {
    ($algorithm:ident $(, $option:expr)*) => {
        |cx, args| Elements::of_this(cx, args)?.$algorithm(cx, args $(, $option)*)
    };
}

pub static PROTOTYPE: Intrinsic = Intrinsic::custom(
    |heap, _, prototype| heap.new_intrinsic_array(prototype),
    &[
        intrinsic("constructor", &CONSTRUCTOR),
        method("at", 1, generic!(at)).short_cut(|_, this, &[offset, ..]| {
            let (array, offset) = (this.as_object()?, offset.as_int()?);
            let origin = if offset < 0 { array.array_length()? } else { 0 };
            let index =
                origin.checked_add_signed(offset).filter(|_| array.class() == Class::Array)?;
            array.dense_element(index as usize)
        }),
        method("concat", 1, copy::concat),
        method("copyWithin", 2, mutate::copy_within),
        method("fill", 1, mutate::fill),
        method("find", 1, generic!(find, Forward, Sought::Value)).leaf(Leaf::ArrayFind),
        method("findIndex", 1, generic!(find, Forward, Sought::Index)).leaf(Leaf::ArrayFindIndex),
        method("findLast", 1, generic!(find, Backward, Sought::Value)),
        method("findLastIndex", 1, generic!(find, Backward, Sought::Index)),
        method("lastIndexOf", 1, generic!(last_index_of)),
        method("pop", 0, mutate::pop).leaf(Leaf::ArrayPop),
        method("push", 1, mutate::push).leaf(Leaf::ArrayPush),
        method("reverse", 0, mutate::reverse),
        method("shift", 0, mutate::shift).leaf(Leaf::ArrayShift),
        method("unshift", 1, mutate::unshift),
        method("slice", 2, copy::slice).short_cut(copy::slice_of_few),
        method("sort", 1, order::sort),
        method("splice", 2, mutate::splice),
        method("includes", 1, generic!(includes)).short_cut(|heap, this, arguments| {
            Some(Value::boolean(search::index_among_few(heap, this, arguments)?.is_some()))
        }),
        method("indexOf", 1, generic!(index_of)).short_cut(|heap, this, arguments| {
            Some(Value::int(
                search::index_among_few(heap, this, arguments)?.map_or(-1, |it| it as i32),
            ))
        }),
        method("join", 1, generic!(join)),
        method("keys", 0, |cx, args| iterate(cx, args, IterationKind::Keys))
            .leaf(Leaf::Opener)
            .short_cut(|heap, this, _| iterator::open(heap, this, IterationKind::Keys)),
        method("entries", 0, |cx, args| iterate(cx, args, IterationKind::Entries))
            .leaf(Leaf::Opener)
            .short_cut(|heap, this, _| iterator::open(heap, this, IterationKind::Entries)),
        intrinsic("values", &VALUES),
        method("forEach", 1, generic!(for_each)).leaf(Leaf::ArrayForEach),
        method("filter", 1, visit::filter).leaf(Leaf::ArrayFilter),
        method("flat", 0, copy::flat),
        method("flatMap", 1, copy::flat_map),
        method("map", 1, visit::map).leaf(Leaf::ArrayMap),
        method("every", 1, generic!(every)).leaf(Leaf::ArrayEvery),
        method("some", 1, generic!(some)).leaf(Leaf::ArraySome),
        method("reduce", 1, generic!(reduce, Forward)).leaf(Leaf::ArrayReduce),
        method("reduceRight", 1, generic!(reduce, Backward)),
        method("toReversed", 0, copy::to_reversed),
        method("toSorted", 1, order::to_sorted),
        method("toSpliced", 2, copy::to_spliced),
        method("with", 2, copy::with),
        method("toLocaleString", 0, generic!(join_localized)),
        intrinsic("toString", &TO_STRING),
        symbol_alias(WellKnown::Iterator, "values"),
        computed("", unscopables)
            .under(WellKnown::Unscopables)
            .attributes(Attributes::CONFIGURABLE),
    ],
);

pub static VALUES: Intrinsic =
    Intrinsic::function("values", 0, |cx, args| iterate(cx, args, IterationKind::Values))
        .leaf(Leaf::ArrayValues)
        .short_cut(|heap, this, _| iterator::open(heap, this, IterationKind::Values));

/// Typed arrays have this very function too.
pub static TO_STRING: Intrinsic = Intrinsic::function("toString", 0, join::to_string);

fn iterate(cx: &mut Context, args: Args, kind: IterationKind) -> Result<Local> {
    Ok(ArrayIterator::create(cx, elements::this_object(cx, args)?, kind).into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype-%symbol.unscopables%>
fn unscopables<'gc>(heap: &Heap<'gc>, _: Realm<'gc>) -> Value<'gc> {
    const NAMES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat \
        flatMap includes keys toReversed toSorted toSpliced values";
    let object = heap.new_object_with(None, Class::Ordinary, ());
    for name in NAMES.split(' ') {
        object.add_property(heap, heap.key_for_str(name), Value::TRUE, Attributes::PLAIN);
    }
    object.into()
}
