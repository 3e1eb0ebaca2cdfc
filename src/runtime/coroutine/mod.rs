//! Async functions, async generators and async iteration, on top of the VM's coroutines.

mod from_sync;
mod generator;

use super::promise::PromiseRef;
use super::{
    Context, Continuation, IteratorRecord, Local, Object, Outcome, Promise, Result, ResumeMode,
    Resumed, WellKnown,
};
use crate::heap::{Class, Coroutine, ObjectRef, Value};

#[inline(always)]
fn companion(cx: &Context, coroutine: Object) -> Local {
    cx.root(coroutine.coroutine(cx).companion.get())
}

/// An async function's promise, or that of the request that an async generator is serving.
pub(super) fn next_settled_by<'a>(coroutine: &Coroutine<'a>) -> Option<Value<'a>> {
    let companion = coroutine.companion.get().as_object()?;
    match companion.array_length() {
        Some(_) => companion.dense_element(generator::PROMISE),
        None => Some(companion.into()),
    }
}

/// Hands a coroutine the outcome of what it awaited.
#[inline]
fn wake(cx: &mut Context, coroutine: Object, outcome: Outcome) -> Result<Resumed> {
    match outcome {
        Ok(value) => cx.resume(coroutine, ResumeMode::Next, value),
        Err(reason) => cx.resume(coroutine, ResumeMode::Throw, reason),
    }
}

/// The function's own code settles its promise.
fn wake_function(cx: &mut Context, outcome: Outcome, [coroutine, ..]: [Local; 3]) -> Result<()> {
    let coroutine = coroutine.as_object().expect("a coroutine was kept");
    cx.towards(companion(cx, coroutine), |cx| wake(cx, coroutine, outcome)).map(drop)
}

#[inline(always)]
fn waker(coroutine: ObjectRef<'_>) -> Continuation {
    // An async generator has a queue in place of a promise.
    match coroutine.coroutine().companion.get().as_object_of(Class::Stateful) {
        Some(_) => wake_function,
        None => generator::wake,
    }
}

impl Context {
    /// Makes the promise for a call of an async function.
    #[inline(always)]
    pub(super) fn start_async<'a>(&'a self, coroutine: ObjectRef<'a>) {
        coroutine.set_companion(self.heap(), PromiseRef::create(self).into());
    }

    /// Arranges for a coroutine that is about to suspend to be resumed once `value` has settled.
    pub fn await_value(&mut self, coroutine: Object, value: Local) -> Result<()> {
        let continuation = waker(coroutine.inside(self));
        self.after(value, continuation, [coroutine.into(), Local::UNDEFINED, Local::UNDEFINED])
    }

    /// Does `await_value` and says so, if that runs no script.
    #[inline(always)]
    pub(super) fn try_await<'a>(&'a self, coroutine: ObjectRef<'a>, value: Value<'a>) -> bool {
        let kept = [coroutine.into(), Value::UNDEFINED, Value::UNDEFINED];
        self.try_after(value, waker(coroutine), kept)
    }

    /// `resolve_async`, if that runs no script.
    #[inline(always)]
    pub(super) fn try_resolve_async<'a>(
        &'a self,
        coroutine: ObjectRef<'a>,
        value: Value<'a>,
    ) -> Option<Value<'a>> {
        let promise = coroutine.coroutine().companion.get();
        PromiseRef::from_stored(promise).try_resolve(self, value).then_some(promise)
    }

    /// Resolves an async function's promise, and gives it.
    #[inline]
    pub fn resolve_async(&mut self, coroutine: Object, value: Local) -> Result<Local> {
        let promise = companion(self, coroutine);
        Promise::from_stored(promise).resolve(self, value)?;
        Ok(promise)
    }

    /// Rejects an async function's promise, and gives it.
    pub fn reject_async(&mut self, coroutine: Object, error: Local) -> Result<Local> {
        let promise = companion(self, coroutine);
        Promise::from_stored(promise).reject(self, error);
        Ok(promise)
    }

    /// <https://tc39.es/ecma262/#sec-getiterator>, for `for await` and an async `yield*`.
    pub fn async_iterator(&mut self, iterable: Local) -> Result<IteratorRecord> {
        if !iterable.is_nullish()
            && let Some(method) = self.async_iterator_method(iterable)?
        {
            return method.open(self, iterable);
        }
        Err(self.type_error(format!("{} is not async iterable", self.describe(iterable))))
    }

    pub fn async_iterator_method(&mut self, iterable: Local) -> Result<Option<IteratorMethod>> {
        Ok(match iterable.get_method(self, WellKnown::AsyncIterator)? {
            Some(method) => Some(IteratorMethod::Async(method)),
            None => iterable.get_method(self, WellKnown::Iterator)?.map(IteratorMethod::Sync),
        })
    }
}

/// The method by which something can be iterated asynchronously.
#[derive(Clone, Copy)]
pub enum IteratorMethod {
    Async(Object),
    Sync(Object),
}

impl IteratorMethod {
    /// An async iterator, whichever kind the method makes.
    pub fn open(self, cx: &mut Context, iterable: Local) -> Result<IteratorRecord> {
        match self {
            Self::Async(method) => {
                let Some(iterator) = cx.call(method, iterable, &[])?.as_object() else {
                    let message = "Result of the Symbol.asyncIterator method is not an object";
                    return Err(cx.type_error(message));
                };
                IteratorRecord::direct(cx, iterator)
            }
            Self::Sync(method) => {
                let inner = IteratorRecord::from_method(cx, iterable, method)?;
                from_sync::wrap(cx, inner)
            }
        }
    }
}
