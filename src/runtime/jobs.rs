//! The job queue, rejections that nothing handles, and tasks that wait on the world outside.

use super::async_context::AsyncContext;
use super::promise::PromiseRef;
use super::{Context, List, Local, Promise, Result};
use crate::base::time::Instant;
use crate::heap::{ObjectRef, Persistent, Value};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

/// How something ended: with a value, or with the reason that it failed.
pub type Outcome = std::result::Result<Local, Local>;

/// The rest of an asynchronous operation, given an outcome and the values that were kept for it.
///
/// Every job and every promise reaction is one of these, so that neither needs a closure.
pub type Continuation = fn(&mut Context, Outcome, [Local; 3]) -> Result<()>;

/// Whether a pending task has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Done,
    /// To be polled again at this time, or as soon as the context's thread is unparked.
    Waiting(Option<Instant>),
}

type PendingTask = Box<dyn FnMut(&mut Context) -> Result<Progress>>;

type SideTask = fn(&mut Context) -> Result<()>;

/// Its four values lie in `Heap::job_values`: the outcome's, then those that were kept.
struct Job {
    continuation: Continuation,
    is_failure: bool,
}

const JOB_BYTES: usize = size_of::<Job>() + 4 * size_of::<Value<'_>>();
/// By the time that a long queue comes round, its values have left the processor's cache.
const JOBS_AHEAD: usize = 8;

#[derive(Default)]
pub(super) struct Jobs {
    queue: RefCell<VecDeque<Job>>,
    tasks: RefCell<VecDeque<PendingTask>>,
    pub(super) async_context: AsyncContext,
    /// The promise that the running job is working towards. The job's scope keeps the handle.
    pub(super) settling: Cell<Option<Local>>,
    side_task: Cell<Option<SideTask>>,
    tracks_rejections: Cell<bool>,
    holds_rejections: Cell<bool>,
    /// Promises that had no handler when they were rejected. Some may have gained one since.
    rejections: RefCell<Vec<Persistent>>,
    /// Promises that gained a handler only after they had been reported.
    late_handled: RefCell<VecDeque<Persistent>>,
}

impl Context {
    /// Catches an exception as an outcome. A stop carries on.
    #[inline]
    pub fn outcome(&self, result: Result<Local>) -> Result<Outcome> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(thrown) => self.catch(thrown).map(Err),
        }
    }

    pub fn enqueue(&self, continuation: Continuation, outcome: Outcome, kept: [Local; 3]) {
        let (Ok(value) | Err(value)) = outcome;
        let (continuation, kept) = self.carry_async_context(continuation, self.unwrap_kept(kept));
        self.enqueue_inside(continuation, outcome.is_err(), value.inside(self), kept);
    }

    /// `enqueue` for a success, without handles.
    #[inline(always)]
    pub(super) fn enqueue_value<'a>(
        &'a self,
        continuation: Continuation,
        value: Value<'a>,
        kept: [Value<'a>; 3],
    ) {
        let (continuation, kept) = self.carry_async_context(continuation, kept);
        self.enqueue_inside(continuation, false, value, kept);
    }

    /// `map` would be a call.
    #[inline(always)]
    pub(super) fn unwrap_kept(&self, [first, second, third]: [Local; 3]) -> [Value<'_>; 3] {
        [first.inside(self), second.inside(self), third.inside(self)]
    }

    #[inline(always)]
    pub(super) fn enqueue_inside<'a>(
        &'a self,
        continuation: Continuation,
        is_failure: bool,
        value: Value<'a>,
        kept: [Value<'a>; 3],
    ) {
        let mut queue = self.jobs.queue.borrow_mut();
        if queue.len() == queue.capacity() {
            self.heap().memory.charge(queue.len() * JOB_BYTES);
        }
        queue.push_back(Job { continuation, is_failure });
        self.heap().job_values.borrow_mut().push_back([value, kept[0], kept[1], kept[2]]);
    }

    /// Queues a call. What it throws comes out of [`Context::run_jobs`].
    pub fn enqueue_call(&self, function: impl Into<Local>, arguments: &[Local]) {
        let list = match arguments {
            [] => Local::UNDEFINED,
            _ => self.new_array(arguments).into(),
        };
        self.enqueue(run_call, Ok(Local::UNDEFINED), [function.into(), list, Local::UNDEFINED]);
    }

    /// Runs the part of a job that decides a promise, so that stack traces can tell who awaits it.
    #[inline]
    pub(super) fn towards<T>(&mut self, promise: Local, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.jobs.settling.replace(Some(promise));
        let result = body(self);
        self.jobs.settling.set(outer);
        result
    }

    pub fn has_jobs(&self) -> bool {
        !self.jobs.queue.borrow().is_empty()
    }

    /// Runs jobs until there are none. If one throws, the rest stay queued.
    pub fn run_jobs(&mut self) -> Result<()> {
        while self.scope(Self::run_next_job)? {}
        self.heap().release_kept_targets();
        Ok(())
    }

    #[inline]
    fn run_next_job(&mut self) -> Result<bool> {
        self.clear_async_context();
        let Some(job) = self.jobs.queue.borrow_mut().pop_front() else { return Ok(false) };
        let mut job_values = self.heap().job_values.borrow_mut();
        let values = job_values.pop_front().expect("each job has values");
        job_values.get(JOBS_AHEAD).into_iter().flatten().for_each(|value| value.prefetch());
        if let Some(nearer) = job_values.get(JOBS_AHEAD / 2).and_then(|it| it[1].as_object()) {
            nearer.prefetch_frame();
        }
        drop(job_values);
        let value = self.root(values[0]);
        let kept = [self.root(values[1]), self.root(values[2]), self.root(values[3])];
        (job.continuation)(self, if job.is_failure { Err(value) } else { Ok(value) }, kept)?;
        Ok(true)
    }

    /// Forgets all queued work, so that a script that was stopped does not carry on.
    pub fn discard_jobs(&self) {
        self.jobs.queue.take();
        self.heap().job_values.take();
        self.jobs.tasks.take();
        self.jobs.rejections.take();
        self.forget_unfinished_modules();
    }

    /// Starts keeping the rejected promises that [`Context::take_unhandled_rejections`] gives.
    pub fn track_rejections(&self) {
        self.jobs.tracks_rejections.set(true);
    }

    /// While rejections are held, none can be taken. Says whether they were held before.
    pub fn hold_rejections(&self, are_held: bool) -> bool {
        self.jobs.holds_rejections.replace(are_held)
    }

    /// Forgets all but the oldest `count` unhandled rejections, once there are twice as many.
    pub fn trim_rejections(&self, count: usize) {
        let mut rejections = self.jobs.rejections.borrow_mut();
        if rejections.len() > count * 2 {
            rejections.retain(|root| self.heap().persisted(root).is_some_and(is_unhandled));
            rejections.truncate(count);
        }
    }

    pub(super) fn note_rejection<'a>(&'a self, promise: ObjectRef<'a>) {
        if !self.jobs.tracks_rejections.get() {
            return;
        }
        let mut rejections = self.jobs.rejections.borrow_mut();
        if rejections.len() == rejections.capacity() {
            rejections.retain(|root| self.heap().persisted(root).is_some_and(is_unhandled));
            // Leaves as many rejections before the next pass as this one has kept.
            let kept = rejections.len();
            rejections.reserve(kept);
        }
        rejections.push(self.heap().persist(promise.into()));
    }

    /// The promises that have been rejected since this was last asked and still have no handler,
    /// oldest first. There are none before [`Context::track_rejections`].
    pub fn take_unhandled_rejections(&self) -> Vec<Promise> {
        if self.jobs.holds_rejections.get() {
            return Vec::new();
        }
        let roots = self.jobs.rejections.take();
        let promises = roots.iter().filter_map(|root| self.heap().persisted(root));
        let unhandled = promises.filter(|&promise| is_unhandled(promise));
        unhandled.map(|promise| Promise::from_stored(self.root(promise))).collect()
    }

    #[cold]
    pub(super) fn note_late_handling<'a>(&'a self, promise: ObjectRef<'a>) {
        self.jobs.late_handled.borrow_mut().push_back(self.heap().persist(promise.into()));
    }

    /// The next promise to have gained a handler since [`Promise::mark_reported`].
    pub fn take_late_handled_rejection(&self) -> Option<Promise> {
        let root = self.jobs.late_handled.borrow_mut().pop_front()?;
        Some(Promise::from_stored(self.persisted(&root)))
    }

    /// Adds work that waits on a clock or on another thread, which unparks this one to wake it.
    pub fn add_pending_task(&self, poll: impl FnMut(&mut Self) -> Result<Progress> + 'static) {
        self.jobs.tasks.borrow_mut().push_back(Box::new(poll));
    }

    /// Has each turn of the event loop call this, without keeping the loop going for its sake.
    pub fn set_side_task(&self, task: SideTask) {
        self.jobs.side_task.set(Some(task));
    }

    pub fn pending_task_count(&self) -> usize {
        self.jobs.tasks.borrow().len()
    }

    /// Polls each pending task once, and says when the event loop should next run the jobs and poll
    /// again. `Done` means that there are neither tasks nor jobs.
    pub fn poll_tasks(&mut self) -> Result<Progress> {
        self.jobs.side_task.get().map_or(Ok(()), |task| task(self))?;
        let mut earliest = None;
        for _ in 0..self.pending_task_count() {
            let Some(mut task) = self.jobs.tasks.borrow_mut().pop_front() else { break };
            self.scope(|cx| {
                if let Progress::Waiting(time) = task(cx)? {
                    earliest = earliest.into_iter().chain(time).min();
                    cx.jobs.tasks.borrow_mut().push_back(task);
                }
                Ok(())
            })?;
        }
        Ok(if self.has_jobs() {
            Progress::Waiting(Some(Instant::now()))
        } else if self.jobs.tasks.borrow().is_empty() {
            Progress::Done
        } else {
            Progress::Waiting(earliest)
        })
    }
}

fn is_unhandled(promise: Value<'_>) -> bool {
    PromiseRef::of(promise).is_some_and(|promise| !promise.is_handled())
}

fn run_call(cx: &mut Context, _: Outcome, [function, list, _]: [Local; 3]) -> Result<()> {
    let arguments = list.defined().map_or(Vec::new(), |list| List::from_stored(list).to_vec(cx));
    cx.call(function, Local::UNDEFINED, &arguments).map(drop)
}
