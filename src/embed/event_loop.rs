//! Driving jobs, timers and futures: a turn at a time, until a promise settles, or as a future.

use super::entry::{self, Budget};
use super::error::Details;
use super::exception::Attempt;
use super::reader::Reader;
use super::tasks::Tasks;
use super::{Context, Engine, Error, ErrorKind, FromJs, Promise, Result};
use crate::base::time::{Duration, Instant};
use crate::runtime::{self, Local, Progress};
use std::ops::ControlFlow::{self, Break, Continue};
use std::task::{self, Poll, Waker};
use std::thread;

/// How often a future looks at the tasks that wake only a parked thread, such as `Atomics.waitAsync`.
const RECHECK_INTERVAL: Duration = Duration::from_millis(5);
/// How many unhandled rejections a wait leaves for the event loop, which fails on the first.
const REJECTIONS_LEFT: usize = 64;

/// A result, or the time to try again by.
type Turn<T> = Attempt<ControlFlow<T, Option<Instant>>>;

impl Context {
    /// Runs the jobs, timers and futures that are due, without waiting. Says whether any remain.
    ///
    /// ```
    /// let mut cx = joke::Context::new();
    /// cx.define_async_function("load", async || 7)?;
    /// cx.eval::<()>("var level; load().then(number => level = number)")?;
    /// while cx.run_turn()? {
    ///     // Draw a frame.
    /// }
    /// assert_eq!(cx.global::<u32>("level")?, 7);
    /// # Ok::<(), joke::Error>(())
    /// ```
    pub fn run_turn(&mut self) -> Result<bool> {
        self.require_outermost()?;
        self.enter(|engine| Ok(run_due(engine)? != Progress::Done))
    }

    /// Runs jobs, timers and futures until none is left, on any executor that can run a future that
    /// is not `Send`. Each turn has the limits of a call.
    ///
    /// Dropping this future loses nothing, so the host can race it with its own events, call in, and
    /// start it again. After an exception, what had not run is still queued.
    pub async fn run_event_loop_async(&mut self) -> Result<()> {
        std::future::poll_fn(|task| self.poll_event_loop(task)).await
    }

    /// One turn of [`run_event_loop_async`](Self::run_event_loop_async), for a host that shares the
    /// context between tasks. While it is pending, any other use of the context wakes the task.
    pub fn poll_event_loop(&mut self, task: &mut task::Context<'_>) -> Poll<Result<()>> {
        self.set_listener(None);
        let poll = self.poll_turn(&mut self.full_budget(), task.waker(), |engine| {
            Ok(match run_due(engine)? {
                Progress::Done => Break(()),
                Progress::Waiting(time) => Continue(time),
            })
        });
        self.set_listener(poll.is_pending().then_some(task.waker()));
        poll
    }

    /// Awaits a promise, within what is left of a budget.
    pub(super) async fn settle<T: FromJs>(
        &mut self,
        promise: &Promise,
        mut budget: Budget,
    ) -> Result<T> {
        let deadline = budget.deadline;
        let turn = |engine: &mut Engine| match turn_toward(engine, promise.record(engine)?)? {
            Break(value) => Reader::new(engine).read(value).map(Break),
            Continue(time) => Ok(Continue(earliest(time, deadline))),
        };
        std::future::poll_fn(|task| self.poll_turn(&mut budget, task.waker(), turn)).await
    }

    /// Takes a turn, and arranges for `waker` to be woken when the next is due.
    fn poll_turn<T>(
        &mut self,
        budget: &mut Budget,
        waker: &Waker,
        turn: impl FnOnce(&mut Engine) -> Turn<T>,
    ) -> Poll<Result<T>> {
        self.require_outermost()?;
        let polled = self.enter_with(*budget, |engine| {
            let tasks = engine.extension::<Tasks>();
            tasks.doorbell.listen(waker);
            #[cfg(feature = "host")]
            crate::host::wake_with(engine, tasks.doorbell.clone().into());
            let next = match turn(engine)? {
                Break(value) => return Ok(Poll::Ready(value)),
                Continue(next) => next,
            };
            let others = engine.pending_task_count() > usize::from(tasks.is_scheduled.get());
            if let Some(time) = earliest(next, others.then(|| Instant::now() + RECHECK_INTERVAL)) {
                tasks.alarm.set(time, &tasks.doorbell)?;
            }
            budget.spend(engine);
            Ok(Poll::Pending)
        });
        polled?.map(Ok)
    }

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

pub(super) fn run_due(engine: &mut Engine) -> runtime::Result<Progress> {
    entry::run_jobs(engine)?;
    #[cfg(feature = "host")]
    if super::host::is_installed(engine) {
        return crate::host::run_due(engine);
    }
    engine.poll_tasks()
}

pub(super) fn settled_value(engine: &Engine, promise: runtime::Promise) -> Attempt<Option<Local>> {
    promise.mark_handled(engine);
    promise.outcome(engine).transpose().map_err(|reason| engine.throw(reason).into())
}

/// Does the work that is ready, unless the promise has settled.
fn turn_toward(engine: &mut Engine, promise: runtime::Promise) -> Turn<Local> {
    promise.mark_handled(engine);
    entry::run_jobs(engine)?;
    if let Some(value) = settled_value(engine, promise)? {
        return Ok(Break(value));
    }
    // Other promises' rejections are not this one's, and the host may be about to wait for them.
    let were_held = engine.hold_rejections(true);
    let progress = run_due(engine);
    engine.hold_rejections(were_held);
    if !were_held {
        engine.trim_rejections(REJECTIONS_LEFT);
    }
    match (progress?, settled_value(engine, promise)?) {
        (_, Some(value)) => Ok(Break(value)),
        (Progress::Waiting(time), None) => Ok(engine.check_limits().map(|()| Continue(time))?),
        (Progress::Done, None) => {
            let message = "the promise is pending, and nothing is left that could settle it";
            Err(Details::new(ErrorKind::Stalled, "Error", message).into_error().into())
        }
    }
}

pub(super) fn block_on(engine: &mut Engine, promise: runtime::Promise) -> Attempt<Local> {
    loop {
        match turn_toward(engine, promise)? {
            Break(value) => return Ok(value),
            Continue(time) => engine.waiting(|| match earliest(time, engine.deadline()) {
                Some(time) => thread::park_timeout(time.saturating_duration_since(Instant::now())),
                None => thread::park(),
            }),
        }
    }
}
