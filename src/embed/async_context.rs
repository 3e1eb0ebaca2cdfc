//! How a Rust future calls back into the script that started it.

use super::callback::{Call, Parameter, given_whole};
use super::exception::{Attempt, guard_plain};
use super::loan::{Loan, lend};
use super::tasks::Tasks;
use super::{Arguments, Context, Engine, Error, FromJs, Function, Promise, Result};
use crate::runtime::{self, Local, Outcome, State};
use std::cell::Cell;
use std::fmt;
use std::rc::{Rc, Weak};
use std::task::{Poll, Waker};

/// A future's way back into its context. Take it as a parameter of an async function or method, where
/// it uses up no argument.
///
/// ```
/// use joke::{AsyncContext, Function, Promise};
///
/// let mut cx = joke::Context::new();
/// cx.define_async_function("twice", async |cx: AsyncContext, step: Function, start: u32| {
///     let once: u32 = cx.call(&step, (start,)).await?;
///     cx.call::<u32>(&step, (once,)).await
/// })?;
/// assert_eq!(cx.eval::<Promise>("twice(async n => n * 3, 1)")?.wait::<u32>(&mut cx)?, 9);
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone)]
pub struct AsyncContext(Weak<Tasks>);

impl Parameter for AsyncContext {
    given_whole!();

    fn take(call: &mut Call<'_>) -> Attempt<Option<Self>> {
        Ok(Some(Self::of(call.engine())))
    }
}

impl Context {
    /// The way back into this context, for a future that is given to [`Promise::from_future`].
    pub fn async_context(&self) -> AsyncContext {
        self.peek(AsyncContext::of)
    }
}

/// The waker of the future that waits for a promise.
#[derive(Clone, Default)]
struct Waiter(Rc<Cell<Option<Waker>>>);

impl State for Waiter {
    const NAME: &'static str = "Waiter";
}

impl AsyncContext {
    fn of(engine: &Engine) -> Self {
        Self(Rc::downgrade(&engine.extension::<Tasks>()))
    }

    /// Lends the context, as a callback has it. This works only in a future that the context is
    /// polling: in a task of any other executor the error is [`Misuse`](crate::ErrorKind::Misuse).
    pub fn with<T>(&self, body: impl FnOnce(&mut Context) -> Result<T>) -> Result<T> {
        let loan = Loan::current();
        if !loan.is_open() || !loan.with(|engine| Self::of(engine).0.ptr_eq(&self.0)) {
            return Err(Error::misuse("an AsyncContext was used outside its context's futures"));
        }
        loan.with(|engine| lend(engine, body))
    }

    /// Calls a function and awaits what it returns.
    pub async fn call<T: FromJs>(
        &self,
        function: &Function,
        arguments: impl Arguments,
    ) -> Result<T> {
        self.wait(&self.with(|cx| function.call(cx, arguments))?).await
    }

    /// Awaits a promise.
    pub async fn wait<T: FromJs>(&self, promise: &Promise) -> Result<T> {
        let waiter = Waiter::default();
        self.with(|cx| {
            cx.enter(|engine| {
                let kept = engine.new_stateful(None, waiter.clone(), []).into();
                promise.record(engine)?.subscribe(
                    engine,
                    wake,
                    [kept, Local::UNDEFINED, Local::UNDEFINED],
                );
                Ok(())
            })
        })?;
        let poll = |task: &mut std::task::Context<'_>| {
            waiter.0.set(Some(task.waker().clone()));
            self.with(|cx| promise.result(cx)).transpose().map_or(Poll::Pending, Poll::Ready)
        };
        std::future::poll_fn(poll).await
    }
}

fn wake(engine: &mut Engine, _: Outcome, [waiter, ..]: [Local; 3]) -> runtime::Result<()> {
    let waker = waiter.as_object().and_then(|waiter| waiter.state::<Waiter>(engine).0.take());
    guard_plain(engine, || waker.into_iter().for_each(Waker::wake))
}

impl fmt::Debug for AsyncContext {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("AsyncContext").finish_non_exhaustive()
    }
}
