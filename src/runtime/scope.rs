//! Scopes, which release handles, and variables, which outlive them.
//!
//! Each call of a builtin is a scope. A loop that a script can make long opens one for each round.

use super::{Context, Descriptor, JsBigInt, JsString, Key, List, Local, Object, Result, Symbol};
use std::ops::{ControlFlow, Range};

/// What a scope can give back. The handles in it move to the enclosing scope.
pub trait Escape {
    fn for_each_handle(&mut self, visit: &mut impl FnMut(&mut Local));
}

macro_rules! escapes {
    (plain: $($plain:ty),*; wrapping: $($wrapper:ty),*) => {
        $(impl Escape for $plain {
            #[inline(always)]
            fn for_each_handle(&mut self, _: &mut impl FnMut(&mut Local)) {}
        })*
        $(impl Escape for $wrapper {
            #[inline(always)]
            fn for_each_handle(&mut self, visit: &mut impl FnMut(&mut Local)) {
                self.0.for_each_handle(visit);
            }
        })*
    };
}

escapes! {
    plain: (), bool, i32, u32, i64, u64, usize, f64, String, std::cmp::Ordering;
    wrapping: Object, JsString, Symbol, JsBigInt, Key, List
}

impl Escape for Local {
    #[inline(always)]
    fn for_each_handle(&mut self, visit: &mut impl FnMut(&mut Local)) {
        visit(self);
    }
}

impl Escape for Descriptor {
    fn for_each_handle(&mut self, visit: &mut impl FnMut(&mut Local)) {
        [&mut self.value, &mut self.get, &mut self.set].into_iter().flatten().for_each(visit);
    }
}

impl<T: Escape> Escape for Option<T> {
    #[inline(always)]
    fn for_each_handle(&mut self, visit: &mut impl FnMut(&mut Local)) {
        if let Some(inner) = self {
            inner.for_each_handle(visit);
        }
    }
}

impl<T: Escape> Escape for ControlFlow<T> {
    #[inline(always)]
    fn for_each_handle(&mut self, visit: &mut impl FnMut(&mut Local)) {
        if let ControlFlow::Break(inner) = self {
            inner.for_each_handle(visit);
        }
    }
}

impl<A: Escape, B: Escape> Escape for (A, B) {
    #[inline(always)]
    fn for_each_handle(&mut self, visit: &mut impl FnMut(&mut Local)) {
        self.0.for_each_handle(visit);
        self.1.for_each_handle(visit);
    }
}

/// A root that can be reassigned from inner scopes, such as `reduce`'s accumulator.
#[derive(Clone, Copy)]
pub struct Variable(usize);

impl Variable {
    #[inline]
    pub fn get(self, cx: &Context) -> Local {
        cx.root(cx.heap().handles.get(self.0))
    }

    #[inline]
    pub fn set(self, cx: &Context, value: impl Into<Local>) {
        cx.heap().handles.set(self.0, value.into().inside(cx));
    }
}

impl Context {
    pub fn new_variable(&self, value: impl Into<Local>) -> Variable {
        Variable(self.heap().handles.push(value.into().inside(self)))
    }

    /// Runs `body`, then releases the handles that it made but does not return. Its end is a
    /// safepoint, where garbage is collected and limits are checked.
    #[inline]
    pub fn scope<T: Escape>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let height = self.heap().handles.height();
        let mut result = body(self);
        let handles = &self.heap().handles;
        // Survivors are copied to the top first, or one could overwrite another on the way down.
        let top = handles.height();
        if let Ok(escaping) = &mut result {
            escaping.for_each_handle(&mut |handle| {
                if handle.position().is_some_and(|position| position >= height) {
                    let value = handle.inside(self);
                    *handle = Local::at(handles.push(value) - top + height, value);
                }
            });
        }
        let survivors = handles.height() - top;
        (0..survivors).for_each(|index| handles.set(height + index, handles.get(top + index)));
        handles.truncate(height + survivors);
        let result = result?;
        self.safepoint()?;
        Ok(result)
    }

    /// Runs `round` for each index, each in a scope of its own.
    #[inline]
    pub fn for_each_index(
        &mut self,
        indexes: Range<u64>,
        mut round: impl FnMut(&mut Self, u64) -> Result<()>,
    ) -> Result<()> {
        indexes.into_iter().try_for_each(|index| self.scope(|cx| round(cx, index)))
    }

    /// Runs `round` for each item, each in a scope of its own, until one gives something.
    #[inline]
    pub fn find_map<I, T: Escape>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut round: impl FnMut(&mut Self, I) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        for item in items {
            if let Some(found) = self.scope(|cx| round(cx, item))? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Runs `round` again and again, each time in a scope of its own, until it gives something.
    #[inline]
    pub fn repeat<T: Escape>(
        &mut self,
        mut round: impl FnMut(&mut Self) -> Result<Option<T>>,
    ) -> Result<T> {
        loop {
            if let Some(found) = self.scope(&mut round)? {
                return Ok(found);
            }
        }
    }
}
