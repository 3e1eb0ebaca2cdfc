//! A growable list of values on the heap, for state that outlives a scope.

use super::{Context, Local, Object, Result};
use crate::heap::MAX_DENSE_LENGTH;

/// An array that no script has seen yet, so it is dense and has no holes.
#[derive(Clone, Copy, Debug)]
pub struct List(pub(super) Object);

impl List {
    pub fn new(cx: &Context) -> Self {
        Self(cx.new_array(&[]))
    }

    /// A list again, after it was kept in a field or a capture.
    pub fn from_stored(stored: Local) -> Self {
        Self(stored.as_object().expect("a list was stored"))
    }

    #[inline]
    pub fn len(self, cx: &Context) -> usize {
        self.0.inside(cx).dense_len()
    }

    pub fn is_empty(self, cx: &Context) -> bool {
        self.len(cx) == 0
    }

    /// The value at `index`, or `undefined` past the end.
    #[inline]
    pub fn get(self, cx: &Context, index: usize) -> Local {
        cx.root(self.0.inside(cx).dense_element(index)).unwrap_or(Local::UNDEFINED)
    }

    #[inline]
    pub fn set(self, cx: &Context, index: usize, value: impl Into<Local>) {
        let replaced = self.0.inside(cx).replace_element(cx.heap(), index, value.into().inside(cx));
        assert!(replaced, "the index is in the list");
    }

    #[inline]
    pub fn push(self, cx: &Context, value: impl Into<Local>) -> Result<()> {
        let array = self.0.inside(cx);
        if array.dense_len() == MAX_DENSE_LENGTH {
            return Err(cx.range_error("Invalid array length"));
        }
        array.push_dense(cx.heap(), value.into().inside(cx));
        Ok(())
    }

    pub fn pop(self, cx: &Context) -> Option<Local> {
        let last = self.len(cx).checked_sub(1)?;
        let value = self.get(cx, last);
        self.0.inside(cx).truncate_dense(cx.heap(), last);
        Some(value)
    }

    pub fn pop_front(self, cx: &Context) -> Option<Local> {
        let first = cx.root(self.0.inside(cx).dense_element(0))?;
        self.0.inside(cx).remove_front(cx.heap(), 1);
        Some(first)
    }

    /// A handle to each value, as for the arguments of a call.
    pub fn to_vec(self, cx: &Context) -> Vec<Local> {
        self.0.inside(cx).dense_values().map(|value| cx.root(value)).collect()
    }

    /// The list itself as an array. Once a script has that, it is a list no longer.
    pub fn into_array(self) -> Object {
        self.0
    }
}

impl From<List> for Local {
    fn from(list: List) -> Self {
        list.0.into()
    }
}
