//! Rust futures that settle promises. They are polled wherever the context's loop is driven, so
//! they belong to no executor.

use super::alarm::Alarm;
use super::exception::{Attempt, Guarded, guard};
use super::loan::lend;
use super::{Engine, IntoJs, ledger};
use crate::base::time::Instant;
use crate::heap::{Claim, Persistent};
use crate::runtime::{self, ErrorData, Local, Progress, Promise, StackFrame};
use foldhash::HashMap;
use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{self, Poll, Wake, Waker};
use std::thread::{self, Thread};

/// As many as an error keeps by default.
const CALLERS_KEPT: usize = 10;

/// Wakes whatever is waiting on a context: its thread, or the task that awaits one of its promises.
#[derive(Debug)]
pub(super) struct Doorbell {
    thread: Thread,
    waiter: Mutex<Option<Waker>>,
    /// The futures that have asked to be polled.
    ready: Mutex<Vec<u64>>,
}

impl Default for Doorbell {
    fn default() -> Self {
        Self { thread: thread::current(), waiter: Mutex::default(), ready: Mutex::default() }
    }
}

/// No panic can leave a waker or a list of numbers half changed.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Doorbell {
    pub fn listen(&self, waker: &Waker) {
        lock(&self.waiter).replace(waker.clone());
    }

    pub fn ring(&self) {
        self.thread.unpark();
        let waiter = lock(&self.waiter).take();
        waiter.into_iter().for_each(Waker::wake);
    }
}

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        self.ring();
    }
}

struct TaskWaker {
    id: u64,
    doorbell: Arc<Doorbell>,
}

impl Wake for TaskWaker {
    fn wake(self: Arc<Self>) {
        lock(&self.doorbell.ready).push(self.id);
        self.doorbell.ring();
    }
}

/// A future whose output can be given to a script.
trait Job {
    fn advance(&self, engine: &mut Engine, waker: &Waker) -> Attempt<Option<Local>>;
}

impl<F: Future<Output: IntoJs>> Job for RefCell<Pin<Box<F>>> {
    fn advance(&self, engine: &mut Engine, waker: &Waker) -> Attempt<Option<Local>> {
        let task = &mut task::Context::from_waker(waker);
        // The loan is how an `AsyncContext` reaches the engine.
        match lend(engine, |_| self.borrow_mut().as_mut().poll(task)) {
            Poll::Ready(output) => output.into_local(engine).map(Some),
            Poll::Pending => Ok(None),
        }
    }
}

struct Task {
    job: Guarded<Box<dyn Job>>,
    waker: Waker,
    promise: Persistent,
    /// The call that started it, which is the place of any error that it ends with.
    caller: Vec<StackFrame>,
    /// The future may hold all that was copied for it.
    _claim: Rc<Claim>,
}

#[derive(Default)]
pub(super) struct Tasks {
    pub doorbell: Arc<Doorbell>,
    pub alarm: Alarm,
    pending: RefCell<HashMap<u64, Task>>,
    next_id: Cell<u64>,
    /// Whether the runtime has a pending task that polls these.
    pub is_scheduled: Cell<bool>,
}

/// Starts a future, and gives the promise of its output.
pub(super) fn spawn<F>(engine: &Engine, future: F) -> Promise
where
    F: Future<Output: IntoJs> + 'static,
{
    let (tasks, promise) = (engine.extension::<Tasks>(), Promise::new(engine));
    let id = tasks.next_id.replace(tasks.next_id.get() + 1);
    let waker = Waker::from(Arc::new(TaskWaker { id, doorbell: tasks.doorbell.clone() }));
    waker.wake_by_ref();
    let job: Box<dyn Job> = Box::new(RefCell::new(Box::pin(future)));
    let caller = engine.stack_frames(CALLERS_KEPT);
    let bytes = size_of::<F>() + size_of::<Task>() + size_of_val(&*caller);
    let task = Task {
        job: Guarded::new(job),
        waker,
        promise: engine.persist(promise),
        caller,
        _claim: ledger::claim_copies(engine, bytes),
    };
    tasks.pending.borrow_mut().insert(id, task);
    if !tasks.is_scheduled.replace(true) {
        engine.add_pending_task(move |engine| tasks.poll_ready(engine));
    }
    promise
}

/// Drops every future, after a stop has discarded the runtime's tasks.
pub(super) fn discard(engine: &Engine) {
    let tasks = engine.extension::<Tasks>();
    tasks.is_scheduled.set(false);
    tasks.pending.take();
}

impl Tasks {
    fn poll_ready(&self, engine: &mut Engine) -> runtime::Result<Progress> {
        let ready = std::mem::take(&mut *lock(&self.doorbell.ready));
        for id in ready {
            engine.scope(|engine| self.poll(engine, id))?;
        }
        let is_done = self.pending.borrow().is_empty();
        self.is_scheduled.set(!is_done);
        // A future that parks the thread itself may have used up the ring that was meant for us.
        let again = (!lock(&self.doorbell.ready).is_empty()).then(Instant::now);
        Ok(if is_done { Progress::Done } else { Progress::Waiting(again) })
    }

    /// This fails only for a stop.
    fn poll(&self, engine: &mut Engine, id: u64) -> runtime::Result<()> {
        let Some(task) = self.pending.borrow_mut().remove(&id) else { return Ok(()) };
        let polled = guard(engine, |engine| task.job.get().advance(engine, &task.waker));
        let Some(result) = polled.transpose() else {
            self.pending.borrow_mut().insert(id, task);
            return Ok(());
        };
        let outcome = engine.outcome(result)?;
        if let Some(error) = outcome.err().and_then(|it| it.as_stateful::<ErrorData>(engine)) {
            let mut frames = error.state::<ErrorData>(engine).frames.borrow_mut();
            if frames.is_empty() {
                *frames = task.caller;
            }
        }
        Promise::from_stored(engine.persisted(&task.promise)).settle(engine, outcome)
    }
}
