//! The iterators of Map and Set.

use super::{MAP, SET};
use crate::builtins::iterator;
use crate::heap::{Class, Collection, Cursor, Heap, ObjectRef, Value};
use crate::runtime::*;
use std::cell::Cell;

static MAP_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[next::<MAP>(), to_string_tag("Map Iterator")])
        .inheriting(&iterator::PROTOTYPE);

static SET_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[next::<SET>(), to_string_tag("Set Iterator")])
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

/// The method that makes an iterator of the kind with this number.
pub(super) const fn opener<const IS_SET: bool, const KIND: u8>(name: &'static str) -> Member {
    let in_full: NativeFn = |cx, args| {
        let iterator = create::<IS_SET>(cx.heap(), args.this_inside(cx), KIND);
        cx.root(iterator)
            .ok_or_else(|| args.incompatible_receiver(cx, if IS_SET { "Set" } else { "Map" }))
    };
    method(name, 0, in_full)
        .leaf(Leaf::Opener)
        .short_cut(|heap, this, _| create::<IS_SET>(heap, this, KIND))
}

/// None unless `this` is a collection of the right sort.
fn create<'gc, const IS_SET: bool>(
    heap: &Heap<'gc>,
    this: Value<'gc>,
    kind: u8,
) -> Option<Value<'gc>> {
    use IterationKind::*;
    this.as_object()?.payload::<Collection<'gc>>().filter(|it| it.is_set == IS_SET)?;
    let prototype =
        heap.realm().intrinsic(heap, if IS_SET { &SET_PROTOTYPE } else { &MAP_PROTOTYPE });
    let kind = [Keys, Values, Entries].into_iter().find(|&it| it as u8 == kind)?;
    let state = CollectionIterator::<IS_SET> { kind, cursor: Cell::default() };
    Some(
        heap.new_stateful(heap.root_shape(Some(prototype), Class::Stateful), state, [this], [])
            .into(),
    )
}

const fn next<const IS_SET: bool>() -> Member {
    iterator_next(step::<IS_SET>)
        .leaf(Leaf::Stepper)
        .short_cut(|heap, this, _| advance::<IS_SET>(heap, this))
}

/// <https://tc39.es/ecma262/#sec-createmapiterator>
fn step<const IS_SET: bool>(cx: &mut Context, this: Local) -> Result<Option<Local>> {
    let Some(value) = advance::<IS_SET>(cx.heap(), this.inside(cx)) else {
        let (class, receiver) = (CollectionIterator::<IS_SET>::NAME, cx.describe(this));
        return Err(cx.type_error(format!(
            "Method {class}.prototype.next called on incompatible receiver {receiver}"
        )));
    };
    Ok((!value.is_marker()).then(|| cx.root(value)))
}

/// The next value, or a marker once there is none. None unless `this` is such an iterator.
#[inline]
fn advance<'gc, const IS_SET: bool>(heap: &Heap<'gc>, this: Value<'gc>) -> Option<Value<'gc>> {
    let iterator = this.as_object()?;
    let state = iterator.state::<CollectionIterator<IS_SET>>()?;
    let field = &iterator.fields()[COLLECTION];
    let table = field.get().as_object().and_then(ObjectRef::payload::<Collection<'_>>);
    let mut cursor = state.cursor.get();
    let Some((key, value)) = table.and_then(|table| table.next(&mut cursor)) else {
        field.take();
        return Some(Value::marker(0));
    };
    state.cursor.set(cursor);
    Some(match state.kind {
        IterationKind::Keys => key,
        IterationKind::Values => value,
        IterationKind::Entries => heap.array_of([key, value].into_iter()).into(),
    })
}
