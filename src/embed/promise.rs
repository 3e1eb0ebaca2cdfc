//! Handles to promises, and waiting for one: by blocking, or as a future.

use super::convert::{Reader, from_js};
use super::entry::{self, Budget};
use super::error::Details;
use super::exception::Attempt;
use super::tasks::{self, Tasks};
use super::value::narrows;
use super::{Context, Engine, Error, ErrorKind, FromJs, IntoJs, Object, Result};
use crate::runtime::{self, Local, Progress};
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::task::{Poll, Waker};
use std::thread;
use std::time::{Duration, Instant};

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

/// How often a future looks at the tasks that wake only a parked thread, such as `Atomics.waitAsync`.
const RECHECK_INTERVAL: Duration = Duration::from_millis(5);

impl Promise {
    /// The promise of a future's output. The future is polled while some promise is waited for.
    pub fn from_future<F>(cx: &mut Context, future: F) -> Result<Self>
    where
        F: Future<Output: IntoJs> + 'static,
    {
        cx.enter(|engine| Ok(Self(Object::of(engine, tasks::spawn(engine, future).object()))))
    }

    /// The value, if the promise is fulfilled already, or the error if it is rejected.
    pub fn result<T: FromJs>(&self, cx: &mut Context) -> Result<Option<T>> {
        cx.enter(|engine| {
            let value = settled_value(engine, self.promise(engine)?)?;
            value.map(|value| Reader::new(engine).read(value)).transpose()
        })
    }

    /// Runs jobs, timers and futures until the promise settles, blocking the thread in between.
    ///
    /// The limits cover the whole wait. If nothing is left that could settle the promise, the
    /// error is [`ErrorKind::Stalled`]. A callback cannot wait.
    pub fn wait<T: FromJs>(&self, cx: &mut Context) -> Result<T> {
        cx.require_outermost()?;
        cx.enter(|engine| {
            let value = block_on(engine, self.promise(engine)?)?;
            Reader::new(engine).read(value)
        })
    }

    /// [`wait`](Self::wait) as a future, for any executor that can run one that is not `Send`.
    pub async fn wait_async<T: FromJs>(&self, cx: &mut Context) -> Result<T> {
        cx.require_outermost()?;
        let (mut budget, mut alarm) = (cx.full_budget(), Alarm::default());
        let poll = |task: &mut std::task::Context<'_>| {
            cx.enter_with(budget, |engine| {
                let tasks = engine.extension::<Tasks>();
                tasks.doorbell.listen(task.waker());
                let next = match turn(engine, self.promise(engine)?)? {
                    Break(value) => return Reader::new(engine).read(value).map(Poll::Ready),
                    Continue(next) => next,
                };
                let others = engine.pending_task_count() > usize::from(tasks.is_scheduled.get());
                let recheck = others.then(|| Instant::now() + RECHECK_INTERVAL);
                if let Some(time) = earliest(next, recheck) {
                    alarm.set(time, task.waker())?;
                }
                budget = Budget::left(engine);
                Ok(Poll::Pending)
            })
            .map_or_else(|error| Poll::Ready(Err(error)), |polled| polled.map(Ok))
        };
        std::future::poll_fn(poll).await
    }

    fn promise(&self, engine: &Engine) -> Attempt<runtime::Promise> {
        self.local(engine).map(runtime::Promise::from_stored)
    }
}

impl Context {
    /// Jobs must not run in the middle of a script, and waiting runs them.
    pub(super) fn require_outermost(&self) -> Result<()> {
        match self.is_outermost() {
            true => Ok(()),
            false => Err(Error::misuse("a callback cannot wait: return a promise instead")),
        }
    }
}

fn earliest(one: Option<Instant>, other: Option<Instant>) -> Option<Instant> {
    one.into_iter().chain(other).min()
}

fn settled_value(engine: &Engine, promise: runtime::Promise) -> Attempt<Option<Local>> {
    promise.mark_handled(engine);
    promise.outcome(engine).transpose().map_err(|reason| engine.throw(reason).into())
}

/// Does the work that is ready. Gives the promise's value, or the time to try again by.
fn turn(
    engine: &mut Engine,
    promise: runtime::Promise,
) -> Attempt<ControlFlow<Local, Option<Instant>>> {
    promise.mark_handled(engine);
    entry::run_jobs(engine)?;
    if let Some(value) = settled_value(engine, promise)? {
        return Ok(Break(value));
    }
    #[cfg(feature = "host")]
    let progress = super::host::poll(engine)?;
    #[cfg(not(feature = "host"))]
    let progress = engine.poll_tasks()?;
    match (settled_value(engine, promise)?, progress) {
        (Some(value), _) => Ok(Break(value)),
        (None, Progress::Waiting(time)) => {
            engine.check_limits()?;
            Ok(Continue(earliest(time, engine.deadline())))
        }
        (None, Progress::Done) => {
            let message = "the promise is pending, and nothing is left that could settle it";
            Err(Details::new(ErrorKind::Stalled, "Error", message).into_error().into())
        }
    }
}

pub(super) fn block_on(engine: &mut Engine, promise: runtime::Promise) -> Attempt<Local> {
    loop {
        match turn(engine, promise)? {
            Break(value) => return Ok(value),
            Continue(Some(time)) => {
                thread::park_timeout(time.saturating_duration_since(Instant::now()));
            }
            Continue(None) => thread::park(),
        }
    }
}

/// Wakes a task at a given time. No executor's timers can be assumed, so it has a thread of its
/// own, from when it is first needed until it is dropped.
#[derive(Default)]
struct Alarm(Option<mpsc::Sender<(Instant, Waker)>>);

impl Alarm {
    fn set(&mut self, time: Instant, waker: &Waker) -> Result<()> {
        if time <= Instant::now() {
            waker.wake_by_ref();
            return Ok(());
        }
        let sender = match &self.0 {
            Some(sender) => sender,
            None => {
                let (sender, receiver) = mpsc::channel();
                thread::Builder::new().spawn(move || Self::keep_time(&receiver))?;
                self.0.insert(sender)
            }
        };
        sender.send((time, waker.clone())).map_err(|_| Error::new("the timer thread has ended"))
    }

    fn keep_time(settings: &mpsc::Receiver<(Instant, Waker)>) {
        let mut setting = settings.recv().ok();
        while let Some((time, waker)) = setting {
            setting = match settings.recv_timeout(time.saturating_duration_since(Instant::now())) {
                Err(RecvTimeoutError::Timeout) => {
                    waker.wake();
                    settings.recv().ok()
                }
                newer => newer.ok(),
            };
        }
    }
}
