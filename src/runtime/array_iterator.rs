//! The state of an iterator over an array. Loops do without one until a script could tell.

use super::{Context, Core, Object, State};
use crate::heap::{Class, Heap, ObjectRef};
use std::cell::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IterationKind {
    Keys,
    Values,
    Entries,
}

pub struct ArrayIterator {
    pub kind: IterationKind,
    pub next_index: Cell<u64>,
}

impl ArrayIterator {
    /// The field with the array, `undefined` once the iterator is done.
    pub const SOURCE: usize = 0;

    /// <https://tc39.es/ecma262/#sec-createarrayiterator>
    pub fn create(cx: &Context, source: Object, kind: IterationKind) -> Object {
        cx.root(Self::over(cx.heap(), source.inside(cx), kind))
    }

    pub fn over<'gc>(
        heap: &Heap<'gc>,
        source: ObjectRef<'gc>,
        kind: IterationKind,
    ) -> ObjectRef<'gc> {
        let prototype = heap.realm().core(heap, Core::ArrayIteratorPrototype);
        let state = Self { kind, next_index: Cell::new(0) };
        heap.new_stateful(
            heap.root_shape(Some(prototype), Class::Stateful),
            state,
            [source.into()],
            [],
        )
    }
}

impl State for ArrayIterator {
    const NAME: &'static str = "Array Iterator";
}
