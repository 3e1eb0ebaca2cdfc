//! The iterator over arrays and typed arrays: <https://tc39.es/ecma262/#sec-array-iterator-objects>

use crate::builtins::binary::TypedArray;
use crate::heap::{Heap, TypedArrayData, Value};
use crate::runtime::*;

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    iterator_next(step)
        .leaf(Leaf::ArrayIteratorNext)
        .short_cut(|heap, this, _| advance(heap, this)),
    to_string_tag(ArrayIterator::NAME),
])
.inheriting(&crate::builtins::iterator::PROTOTYPE);

/// <https://tc39.es/ecma262/#sec-%arrayiteratorprototype%.next>
fn step(cx: &mut Context, this: Local) -> Result<Option<Local>> {
    match advance(cx.heap(), this.inside(cx)) {
        Some(value) => Ok((!value.is_marker()).then(|| cx.root(value))),
        None => step_generally(cx, this),
    }
}

/// The short cut of a method that iterates over any object.
pub fn open<'gc>(heap: &Heap<'gc>, this: Value<'gc>, kind: IterationKind) -> Option<Value<'gc>> {
    Some(ArrayIterator::over(heap, this.as_object()?, kind).into())
}

/// The same for typed arrays. An empty one may be out of bounds, which is an error.
pub fn open_typed<'gc>(
    heap: &Heap<'gc>,
    this: Value<'gc>,
    kind: IterationKind,
) -> Option<Value<'gc>> {
    this.as_object()?.payload::<TypedArrayData<'gc>>().filter(|typed| !typed.is_empty())?;
    open(heap, this, kind)
}

/// The next value, or a marker once there is none, if an array or a typed array stores it.
#[inline(always)]
fn advance<'gc>(heap: &Heap<'gc>, this: Value<'gc>) -> Option<Value<'gc>> {
    let iterator = this.as_object()?;
    let state = iterator.state::<ArrayIterator>()?;
    let field = &iterator.fields()[ArrayIterator::SOURCE];
    let source = field.get().as_object()?;
    let index = u32::try_from(state.next_index.get()).ok()?;
    let (length, element) = match source.array_length() {
        Some(length) => (length as usize, source.dense_element(index as usize)),
        None => {
            let typed =
                source.payload::<TypedArrayData<'gc>>().filter(|typed| !typed.is_empty())?;
            (typed.len(), typed.get_quickly(index as usize))
        }
    };
    if index as usize >= length {
        field.take();
        return Some(Value::marker(0));
    }
    let value = match state.kind {
        IterationKind::Keys => index.into(),
        IterationKind::Values => element?,
        IterationKind::Entries => heap.array_of([index.into(), element?].into_iter()).into(),
    };
    state.next_index.update(|index| index + 1);
    Some(value)
}

#[inline(never)]
fn step_generally(cx: &mut Context, this: Local) -> Result<Option<Local>> {
    let iterator = crate::builtins::iterator::receiver::<ArrayIterator>(cx, this, "next")?;
    let Some(source) = iterator.field(cx, ArrayIterator::SOURCE).as_object() else {
        return Ok(None);
    };
    let state = iterator.state::<ArrayIterator>(cx);
    let (kind, index) = (state.kind, state.next_index.get());
    if index >= current_length(cx, source)? {
        iterator.set_field(cx, ArrayIterator::SOURCE, Local::UNDEFINED);
        return Ok(None);
    }
    iterator.state::<ArrayIterator>(cx).next_index.set(index + 1);
    Ok(Some(match kind {
        IterationKind::Keys => index.into(),
        IterationKind::Values => source.get(cx, index)?,
        IterationKind::Entries => {
            let value = source.get(cx, index)?;
            cx.new_array(&[index.into(), value]).into()
        }
    }))
}

#[inline]
fn current_length(cx: &mut Context, source: Object) -> Result<u64> {
    match TypedArray::of(cx, source) {
        Some(typed) => Ok(typed.checked_length(cx)? as u64),
        None => source.length_of_array_like(cx),
    }
}
