//! The state of an iterator over an array. Loops do without one until a script could tell.

use super::{Context, Core, Object, State};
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
        let state = Self { kind, next_index: Cell::new(0) };
        cx.new_stateful(cx.core(Core::ArrayIteratorPrototype), state, [source.into()])
    }
}

impl State for ArrayIterator {
    const NAME: &'static str = "Array Iterator";
}
