//! The iterator over arrays and typed arrays: <https://tc39.es/ecma262/#sec-array-iterator-objects>

use crate::builtins::binary::TypedArray;
use crate::heap::TypedArrayData;
use crate::runtime::*;

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    iterator_next(step).leaf(Leaf::ArrayIteratorNext),
    to_string_tag(ArrayIterator::NAME),
])
.inheriting(&crate::builtins::iterator::PROTOTYPE);

/// <https://tc39.es/ecma262/#sec-%arrayiteratorprototype%.next>
fn step(cx: &mut Context, this: Local) -> Result<Option<Local>> {
    match stored_value(cx, this) {
        Some(value) => Ok(Some(value)),
        None => step_generally(cx, this),
    }
}

/// Steps an iterator over values, if the next is stored in an array or a typed array.
#[inline(always)]
fn stored_value(cx: &Context, this: Local) -> Option<Local> {
    let iterator = this.inside(cx).as_object()?;
    let state =
        iterator.state::<ArrayIterator>().filter(|state| state.kind == IterationKind::Values)?;
    let source = iterator.fields()[ArrayIterator::SOURCE].get().as_object()?;
    let index = usize::try_from(state.next_index.get()).ok()?;
    let value = match source.array_length() {
        Some(_) => source.dense_element(index)?,
        None => source.payload::<TypedArrayData<'_>>()?.get_quickly(index)?,
    };
    state.next_index.update(|index| index + 1);
    Some(cx.root(value))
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
