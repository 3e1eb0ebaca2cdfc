//! `Iterator.from`, and the wrapper that gives a bare iterator the methods of `Iterator.prototype`.

use super::{open_flattenable, open_iterable_or_iterator, receiver};
use crate::runtime::*;

struct Wrapper;

impl Wrapper {
    const ITERATOR: usize = 0;
    const NEXT: usize = 1;
}

impl State for Wrapper {
    const NAME: &'static str = "%WrapForValidIterator%";
}

static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[method("next", 0, next), method("return", 0, finish)])
        .inheriting(&super::PROTOTYPE);

/// <https://tc39.es/ecma262/#sec-iterator.from>
pub(super) fn from(cx: &mut Context, args: Args) -> Result<Local> {
    let given = args.get(cx, 0);
    let IteratorRecord { iterator, next } = match given.as_string() {
        Some(_) => open_iterable_or_iterator(cx, given)?,
        None => open_flattenable(cx, given, "Iterator.from")?,
    };
    if iterator.inherits_from(cx, cx.intrinsic(&super::PROTOTYPE))? {
        return Ok(iterator.into());
    }
    Ok(cx.new_stateful(cx.intrinsic(&PROTOTYPE), Wrapper, [iterator.into(), next]).into())
}

/// <https://tc39.es/ecma262/#sec-%wrapforvaliditeratorprototype%.next>
fn next(cx: &mut Context, args: Args) -> Result<Local> {
    let wrapper = receiver::<Wrapper>(cx, args.this(cx), "next")?;
    cx.call(wrapper.field(cx, Wrapper::NEXT), wrapper.field(cx, Wrapper::ITERATOR), &[])
}

/// <https://tc39.es/ecma262/#sec-%wrapforvaliditeratorprototype%.return>
fn finish(cx: &mut Context, args: Args) -> Result<Local> {
    let iterator = receiver::<Wrapper>(cx, args.this(cx), "return")?.field(cx, Wrapper::ITERATOR);
    match iterator.get_method(cx, name!("return"))? {
        Some(close) => cx.call(close, iterator, &[]),
        None => Ok(cx.new_iterator_result(Local::UNDEFINED, true).into()),
    }
}
