//! Handles that do not keep their objects alive.

use super::{Context, FromJs, Object, Result, Value};
use crate::builtins::collections::weak_ref;
use crate::runtime::Local;
use std::fmt;
use std::marker::PhantomData;

/// A handle that gives its object back for as long as something else keeps that alive.
///
/// ```
/// let mut cx = joke::Context::new();
/// let listener: joke::Function = cx.eval("() => {}")?;
/// let weak = joke::WeakHandle::new(&mut cx, &listener)?;
/// assert!(weak.upgrade(&mut cx)?.is_some());
/// drop(listener);
/// cx.collect_garbage()?;
/// assert!(weak.upgrade(&mut cx)?.is_none());
/// # Ok::<(), joke::Error>(())
/// ```
pub struct WeakHandle<T = Object>(Object, PhantomData<fn() -> T>);

impl<T: FromJs + Clone + Into<Value>> WeakHandle<T> {
    /// A weak handle to an object, a function or an instance, or to a symbol that is not registered.
    pub fn new(cx: &mut Context, handle: &T) -> Result<Self> {
        cx.enter(|engine| {
            let target = handle.clone().into().local(engine)?;
            let target = weak_ref::require_weak(engine, target, "target of a weak handle")?;
            let reference = weak_ref::create(engine, None, target, Local::UNDEFINED);
            Ok(Self(Object::of(engine, reference), PhantomData))
        })
    }

    /// A strong handle, unless the object has been collected.
    pub fn upgrade(&self, cx: &mut Context) -> Result<Option<T>> {
        cx.enter(|engine| {
            let target = weak_ref::target(engine, self.0.handle(engine)?);
            super::reader::Reader::new(engine).read(target)
        })
    }
}

impl<T> Clone for WeakHandle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> fmt::Debug for WeakHandle<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("WeakHandle").finish_non_exhaustive()
    }
}
