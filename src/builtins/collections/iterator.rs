//! The iterators of Map and Set.

use super::table::this_object;
use super::{MAP, SET};
use crate::builtins::iterator;
use crate::heap::{Collection, Cursor, ObjectRef};
use crate::runtime::*;
use std::cell::Cell;

static MAP_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[iterator_next(step::<MAP>), to_string_tag("Map Iterator")])
        .inheriting(&iterator::PROTOTYPE);

static SET_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[iterator_next(step::<SET>), to_string_tag("Set Iterator")])
        .inheriting(&iterator::PROTOTYPE);

pub struct CollectionIterator<const IS_SET: bool> {
    pub kind: IterationKind,
    pub cursor: Cell<Cursor>,
}

/// The field with the Map or Set, which is `undefined` once the iterator is done.
pub const COLLECTION: usize = 0;

impl<const IS_SET: bool> State for CollectionIterator<IS_SET> {
    const NAME: &'static str = if IS_SET { "Set Iterator" } else { "Map Iterator" };
}

pub(super) fn create<const IS_SET: bool>(
    cx: &Context,
    args: Args,
    kind: IterationKind,
) -> Result<Local> {
    let collection = this_object::<IS_SET>(cx, args)?;
    let prototype = cx.intrinsic(if IS_SET { &SET_PROTOTYPE } else { &MAP_PROTOTYPE });
    let state = CollectionIterator::<IS_SET> { kind, cursor: Cell::default() };
    Ok(cx.new_stateful(prototype, state, [collection.into()]).into())
}

/// <https://tc39.es/ecma262/#sec-createmapiterator>
fn step<const IS_SET: bool>(cx: &mut Context, this: Local) -> Result<Option<Local>> {
    let iterator = this.inside(cx).as_object();
    let state = iterator.and_then(ObjectRef::state::<CollectionIterator<IS_SET>>);
    let Some((iterator, state)) = iterator.zip(state) else {
        let (class, receiver) = (CollectionIterator::<IS_SET>::NAME, cx.describe(this));
        return Err(cx.type_error(format!(
            "Method {class}.prototype.next called on incompatible receiver {receiver}"
        )));
    };
    let field = &iterator.fields()[COLLECTION];
    let table = field.get().as_object().and_then(ObjectRef::payload::<Collection<'_>>);
    let mut cursor = state.cursor.get();
    let Some((key, value)) = table.and_then(|table| table.next(&mut cursor)) else {
        field.take();
        return Ok(None);
    };
    state.cursor.set(cursor);
    Ok(Some(cx.root(match state.kind {
        IterationKind::Keys => key,
        IterationKind::Values => value,
        IterationKind::Entries => cx.heap().array_of([key, value].into_iter()).into(),
    })))
}
