//! The iteration protocol: <https://tc39.es/ecma262/#sec-operations-on-iterator-objects>

use super::{Context, Escape, List, Local, Object, Result, Throw, WellKnown, driver, name};
use crate::heap::ObjectRef;

#[derive(Clone, Copy, Debug)]
pub struct IteratorRecord {
    pub iterator: Object,
    pub next: Local,
}

impl IteratorRecord {
    /// <https://tc39.es/ecma262/#sec-getiterator>
    pub fn open(cx: &mut Context, iterable: Local) -> Result<Self> {
        let method =
            if iterable.is_nullish() { iterable } else { iterable.get(cx, WellKnown::Iterator)? };
        match method.as_callable(cx) {
            Some(method) => Self::from_method(cx, iterable, method),
            None => Err(cx.type_error(format!("{} is not iterable", cx.describe(iterable)))),
        }
    }

    /// <https://tc39.es/ecma262/#sec-getiteratorfrommethod>
    pub fn from_method(cx: &mut Context, iterable: Local, method: Object) -> Result<Self> {
        match cx.call(method, iterable, &[])?.as_object() {
            Some(iterator) => Self::direct(cx, iterator),
            None => Err(cx.type_error("Result of the Symbol.iterator method is not an object")),
        }
    }

    /// <https://tc39.es/ecma262/#sec-getiteratordirect>
    pub fn direct(cx: &mut Context, iterator: Object) -> Result<Self> {
        Ok(Self { iterator, next: iterator.get(cx, name!("next"))? })
    }

    /// The next value, or none once the iterator is done.
    #[inline]
    pub fn step(self, cx: &mut Context) -> Result<Option<Local>> {
        self.advance(cx, true)
    }

    /// Steps without reading the value, and says whether there was one.
    pub fn skip(self, cx: &mut Context) -> Result<bool> {
        Ok(self.advance(cx, false)?.is_some())
    }

    fn advance(self, cx: &mut Context, wants_value: bool) -> Result<Option<Local>> {
        let native = self.next.inside(cx).as_object().and_then(ObjectRef::native);
        let in_this_realm =
            native.filter(|native| native.realm == cx.heap().realm() && cx.heap().fast_paths);
        if let Some(step) = in_this_realm.and_then(|native| native.step) {
            cx.check_stack()?;
            return driver::step_function(step)(cx, self.iterator.into());
        }
        let result = cx.call(self.next, self.iterator, &[])?.require_iterator_result(cx)?;
        if result.get(cx, name!("done"))?.to_boolean(cx) {
            return Ok(None);
        }
        if wants_value {
            result.get(cx, name!("value")).map(Some)
        } else {
            Ok(Some(Local::UNDEFINED))
        }
    }

    /// Runs `visit` on each value, each in a scope of its own, until it gives something. The
    /// iterator is closed if it does, or if it throws.
    pub fn find_map<T: Escape>(
        self,
        cx: &mut Context,
        mut visit: impl FnMut(&mut Context, Local) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        cx.repeat(|cx| {
            let Some(value) = self.step(cx)? else { return Ok(Some(None)) };
            let found =
                visit(cx, value).map_err(|thrown| self.iterator.abandon_iterator(cx, thrown))?;
            if found.is_some() {
                self.iterator.close_iterator(cx)?;
            }
            Ok(found.map(Some))
        })
    }

    /// Runs `visit` on each value, each in a scope of its own. The iterator is closed if it throws.
    pub fn for_each(
        self,
        cx: &mut Context,
        mut visit: impl FnMut(&mut Context, Local) -> Result<()>,
    ) -> Result<()> {
        self.find_map::<()>(cx, |cx, value| visit(cx, value).map(|()| None)).map(drop)
    }

    pub fn to_list(self, cx: &mut Context) -> Result<List> {
        let list = List::new(cx);
        self.for_each(cx, |cx, value| list.push(cx, value))?;
        Ok(list)
    }
}

impl Object {
    /// <https://tc39.es/ecma262/#sec-iteratorclose>, for a loop that ends without an exception.
    pub fn close_iterator(self, cx: &mut Context) -> Result<()> {
        if let Some(close) = self.local().get_method(cx, name!("return"))? {
            cx.call(close, self, &[])?.require_iterator_result(cx)?;
        }
        Ok(())
    }

    /// Closes an iterator while an exception is on its way, which then carries on.
    pub fn abandon_iterator(self, cx: &mut Context, thrown: Throw) -> Throw {
        let exception = match cx.catch(thrown) {
            Ok(exception) => exception,
            Err(stop) => return stop,
        };
        // The first exception wins.
        let _ = self.close_iterator(cx);
        cx.throw(exception)
    }
}

impl Local {
    /// The value of an iterator's result, or none if that says that it is done.
    pub fn iterator_value(self, cx: &mut Context) -> Result<Option<Local>> {
        match self.get(cx, name!("done"))?.to_boolean(cx) {
            true => Ok(None),
            false => self.get(cx, name!("value")).map(Some),
        }
    }

    pub fn require_iterator_result(self, cx: &Context) -> Result<Object> {
        self.as_object().ok_or_else(|| {
            cx.type_error(format!("Iterator result {} is not an object", cx.describe(self)))
        })
    }
}
