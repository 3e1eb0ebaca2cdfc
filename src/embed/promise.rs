//! Handles to promises, and settling them from Rust.

use super::convert::from_js;
use super::event_loop::{block_on, settled_value};
use super::exception::Attempt;
use super::reader::Reader;
use super::value::narrows;
use super::{Context, Engine, Error, FromJs, IntoJs, Object, Result, ledger, tasks};
use crate::runtime::{self, Local};

/// A handle to a promise. Any other value converts to one as it would for `await`.
///
/// ```
/// let mut cx = joke::Context::new();
/// let greet: joke::Function = cx.eval("async name => `hi, ${name}`")?;
/// let reply: joke::Promise = greet.call(&mut cx, ("Ada",))?;
/// assert_eq!(reply.wait::<String>(&mut cx)?, "hi, Ada");
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Promise(Object);

narrows!(Promise => Object);

from_js! {
    [] Promise => |value, reader| {
        let engine = &mut *reader.engine;
        let promise = match value.as_promise(engine) {
            Some(promise) => promise.object(),
            None => engine.promise_resolve(engine.core(runtime::Core::Promise), value)?,
        };
        Ok(Promise(Object::of(engine, promise)))
    };
}

impl Promise {
    /// The promise of a future's output. The future is polled by the event loop, and while any
    /// promise is waited for.
    pub fn from_future<F>(cx: &mut Context, future: F) -> Result<Self>
    where
        F: Future<Output: IntoJs> + 'static,
    {
        let is_outermost = cx.is_outermost();
        cx.enter(|engine| {
            let spawn = || Ok(Self::of(engine, tasks::spawn(engine, future)));
            // Only a callback's copies can be a script's doing.
            if is_outermost { ledger::counting_afresh(spawn) } else { spawn() }
        })
    }

    /// The value, if the promise is fulfilled already, or the error if it is rejected.
    pub fn result<T: FromJs>(&self, cx: &mut Context) -> Result<Option<T>> {
        cx.enter(|engine| {
            let value = settled_value(engine, self.record(engine)?)?;
            value.map(|value| Reader::new(engine).read(value)).transpose()
        })
    }

    /// Runs jobs, timers and futures until the promise settles, blocking the thread in between.
    ///
    /// The limits cover the whole wait. If nothing is left that could settle the promise, the
    /// error is [`Stalled`](crate::ErrorKind::Stalled). Another promise's rejection does not end the
    /// wait. A callback cannot wait.
    pub fn wait<T: FromJs>(&self, cx: &mut Context) -> Result<T> {
        cx.require_outermost()?;
        cx.enter(|engine| {
            let value = block_on(engine, self.record(engine)?)?;
            Reader::new(engine).read(value)
        })
    }

    /// [`wait`](Self::wait) as a future, for any executor that can run one that is not `Send`.
    pub async fn wait_async<T: FromJs>(&self, cx: &mut Context) -> Result<T> {
        cx.settle(self, cx.full_budget()).await
    }

    /// A pending promise, and the means to settle it later.
    ///
    /// ```
    /// let mut cx = joke::Context::new();
    /// let (promise, resolver) = joke::Promise::with_resolver(&mut cx)?;
    /// cx.set_global("ready", promise)?;
    /// cx.eval::<()>("var heard; ready.then(word => heard = word)")?;
    /// resolver.resolve(&mut cx, "go")?;
    /// assert_eq!(cx.global::<String>("heard")?, "go");
    /// # Ok::<(), joke::Error>(())
    /// ```
    pub fn with_resolver(cx: &mut Context) -> Result<(Self, Resolver)> {
        let promise = cx.enter(|engine| Ok(Self::of(engine, runtime::Promise::new(engine))))?;
        Ok((promise.clone(), Resolver(promise)))
    }

    pub(super) fn of(engine: &Engine, promise: runtime::Promise) -> Self {
        Self(Object::of(engine, promise.object()))
    }

    pub(super) fn record(&self, engine: &Engine) -> Attempt<runtime::Promise> {
        self.local(engine).map(runtime::Promise::from_stored)
    }
}

/// Settles the promise that it was [made with](Promise::with_resolver). The jobs that this queues
/// run at once, unless a script is running.
#[derive(Debug)]
pub struct Resolver(Promise);

impl Resolver {
    /// Fulfils the promise, or has it follow another. An `Err` rejects it.
    pub fn resolve(self, cx: &mut Context, value: impl IntoJs) -> Result<()> {
        cx.execute(|engine| {
            let promise = self.0.record(engine)?;
            let value = value.into_local(engine).map_err(|failure| failure.into_throw(engine));
            promise.settle(engine, engine.outcome(value)?)?;
            Ok(Local::UNDEFINED)
        })
    }

    /// Rejects the promise with the value that a script would catch for this error.
    pub fn reject(self, cx: &mut Context, error: Error) -> Result<()> {
        self.resolve(cx, Err::<(), _>(error))
    }
}
