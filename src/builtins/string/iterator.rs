//! Iterating over a string's code points: <https://tc39.es/ecma262/#sec-string-iterator-objects>

use super::this_string;
use crate::builtins::iterator;
use crate::heap::{Class, Heap, StringRef, Value};
use crate::runtime::*;
use std::cell::Cell;

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    iterator_next(step).leaf(Leaf::Stepper).short_cut(|heap, this, _| advance(heap, this)),
    to_string_tag(StringIterator::NAME),
])
.inheriting(&iterator::PROTOTYPE);

struct StringIterator {
    position: Cell<usize>,
}

impl State for StringIterator {
    const NAME: &'static str = "String Iterator";
}

const STRING: usize = 0;

pub(super) const ITERATE: Member = symbol_method(WellKnown::Iterator, 0, iterate)
    .leaf(Leaf::Opener)
    .short_cut(|heap, this, _| Some(create(heap, this.as_string()?)));

fn iterate(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    Ok(cx.root(create(cx.heap(), string.inside(cx))))
}

fn create<'gc>(heap: &Heap<'gc>, string: StringRef<'gc>) -> Value<'gc> {
    let shape = heap.root_shape(Some(heap.realm().intrinsic(heap, &PROTOTYPE)), Class::Stateful);
    heap.new_stateful(shape, StringIterator { position: Cell::new(0) }, [string.into()], []).into()
}

fn step(cx: &mut Context, this: Local) -> Result<Option<Local>> {
    let value = advance(cx.heap(), this.inside(cx)).ok_or_else(|| {
        cx.type_error(format!("next method called on incompatible receiver {}", cx.describe(this)))
    })?;
    Ok((!value.is_marker()).then(|| cx.root(value)))
}

/// The next code point, or a marker once there is none. None unless `this` is such an iterator.
#[inline]
fn advance<'gc>(heap: &Heap<'gc>, this: Value<'gc>) -> Option<Value<'gc>> {
    let iterator = this.as_object()?;
    let position = &iterator.state::<StringIterator>()?.position;
    let (text, start) = (iterator.fields()[STRING].get().as_string()?.text(heap), position.get());
    let Some((point, length)) = text.code_point_at(start) else { return Some(Value::marker(0)) };
    position.set(start + length);
    Some(match u16::try_from(point) {
        Ok(unit) => heap.unit_string(unit).into(),
        Err(_) => heap.new_string(text.slice(start..start + length)).into(),
    })
}
