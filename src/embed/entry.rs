//! The one way in from the host, which arms the limits and cleans up after a stop.

use super::exception::{Attempt, Exceptions, Failure};
use super::loan::{self, Loan};
use super::{Context, Engine, Error, Result, ledger, repeats, tasks};
use crate::base::stack::StackLimit;
use crate::base::time::{Duration, Instant};
use crate::builtins::collections::run_cleanups;
use crate::runtime::{self, Stop};
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::task::Waker;

/// How a [`Context`] reaches its engine.
///
/// A callback gets a stand-in, because with the real thing it could replace or drop the engine in
/// the middle of a script. A stand-in also marks an entry as nested, so that it extends no limit.
pub(super) enum Access {
    Owned(Box<Owner>),
    Lent(Loan),
}

pub(super) struct Owner {
    engine: Engine,
    limits: Limits,
    exceptions: Rc<Exceptions>,
    /// The task that awaits the event loop, which the next entry may give more to do.
    listener: Option<Waker>,
    #[cfg(feature = "host")]
    has_host: bool,
}

/// What each entry is allowed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Limits {
    pub time: Option<Duration>,
    pub running_time: Option<Duration>,
    pub fuel: Option<u64>,
    pub stack: Option<usize>,
}

/// What is left of the limits. Awaiting a promise carries this over many entries.
#[derive(Clone, Copy, Default)]
pub(super) struct Budget {
    pub deadline: Option<Instant>,
    running_time: Option<Duration>,
    fuel: Option<u64>,
}

impl Budget {
    /// Takes off what the entry has used so far.
    pub fn spend(&mut self, engine: &Engine) {
        (self.running_time, self.fuel) = (engine.running_time_left(), engine.fuel());
    }
}

/// Runs the jobs that a script has left, as a browser does once its stack is empty.
#[inline]
pub(super) fn run_jobs(engine: &mut Engine) -> runtime::Result<()> {
    run_cleanups(engine)?;
    engine.run_jobs()
}

impl Owner {
    pub fn new(engine: Engine, limits: Limits) -> Self {
        Self {
            exceptions: engine.extension(),
            listener: None,
            #[cfg(feature = "host")]
            has_host: super::host::is_installed(&engine),
            engine,
            limits,
        }
    }

    #[inline]
    fn enter<T>(
        &mut self,
        budget: Budget,
        body: impl FnOnce(&mut Engine) -> Attempt<T>,
    ) -> Result<T> {
        let _restore = loan::suspend();
        self.arm(budget);
        let mut result = scoped(&mut self.engine, |engine| {
            if engine.interrupt().load(Ordering::Relaxed) {
                engine.check_limits()?;
            }
            body(engine)
        });
        // Fuel is only checked now and then, but whether it sufficed must not depend on when.
        if budget.fuel.is_some() && self.engine.fuel() == Some(0) {
            let failure = self.engine.stop(Stop::OutOfFuel).into();
            result = Err(fail(&mut self.engine, failure, 0));
        }
        if self.engine.stopped().is_some() {
            self.recover();
        }
        self.listener.take().into_iter().for_each(Waker::wake);
        // What the script printed comes before whatever the host prints next.
        #[cfg(feature = "host")]
        if self.has_host {
            crate::host::flush(&self.engine);
        }
        result
    }

    #[inline]
    fn arm(&self, budget: Budget) {
        let (engine, stack) = (&self.engine, StackLimit::for_scripts());
        engine.set_stack_limit(self.limits.stack.map_or(stack, |bytes| stack.at_most(bytes)));
        engine.set_deadline(budget.deadline);
        engine.set_running_time(budget.running_time);
        if budget.fuel.is_some() {
            engine.set_fuel(budget.fuel);
        }
        // A panic in one of the host's conversions leaves its handles behind.
        engine.heap().handles.truncate(0);
        self.exceptions.release_unused();
    }

    /// Makes the context usable again, without any of the stopped script's queued work.
    #[cold]
    fn recover(&mut self) {
        let engine = &mut self.engine;
        let stop = engine.clear_stop();
        engine.heap().exception.set(crate::heap::Value::UNDEFINED);
        engine.discard_jobs();
        tasks::discard(engine);
        #[cfg(feature = "host")]
        crate::host::discard_scheduled(engine);
        self.exceptions.forget_panic();
        if stop == Some(Stop::OutOfMemory) {
            repeats::forget(engine);
            engine.reclaim_after(Engine::collect, 0);
        }
    }
}

/// Runs `body` in a scope, whether it fails or not, and turns its failure into an error.
#[inline]
fn scoped<T>(engine: &mut Engine, body: impl FnOnce(&mut Engine) -> Attempt<T>) -> Result<T> {
    let height = engine.heap().handles.height();
    ledger::settle(engine);
    let attempt = check_stop(engine).and_then(|()| body(engine)).and_then(|result| {
        check_stop(engine)?;
        engine.heap().handles.truncate(height);
        engine.safepoint()?;
        Ok(result)
    });
    attempt.map_err(|failure| fail(engine, failure, height))
}

#[cold]
fn fail(engine: &mut Engine, failure: Failure, height: usize) -> Error {
    let error = failure.into_error(engine);
    engine.heap().handles.truncate(height);
    // Entries that only ever fail make garbage too.
    if engine.stopped().is_none() && engine.heap().memory.is_collection_due() {
        engine.reclaim_after(Engine::empty_nursery, engine.heap().memory.limit.get());
    }
    error
}

#[inline]
fn check_stop(engine: &Engine) -> Attempt<()> {
    engine.stopped().map_or(Ok(()), |stop| Err(engine.stop(stop).into()))
}

impl Context {
    /// Whether no script is running beneath the caller.
    #[inline]
    pub(super) fn is_outermost(&self) -> bool {
        matches!(self.0, Access::Owned(_))
    }

    #[inline]
    pub(super) fn full_budget(&self) -> Budget {
        let Access::Owned(owner) = &self.0 else { return Budget::default() };
        let deadline = owner.limits.time.and_then(|time| Instant::now().checked_add(time));
        Budget { deadline, running_time: owner.limits.running_time, fuel: owner.limits.fuel }
    }

    pub(super) fn limits_mut(&mut self) -> Result<&mut Limits> {
        match &mut self.0 {
            Access::Owned(owner) => {
                owner.engine.set_fuel(None);
                Ok(&mut owner.limits)
            }
            Access::Lent(_) => Err(Error::misuse("limits cannot change while a script is running")),
        }
    }

    /// Has the next entry wake this task, or none.
    pub(super) fn set_listener(&mut self, waker: Option<&Waker>) {
        if let Access::Owned(owner) = &mut self.0 {
            owner.listener = waker.cloned();
        }
    }

    /// Looks at the engine without running anything.
    pub(super) fn peek<T>(&self, look: impl FnOnce(&Engine) -> T) -> T {
        match &self.0 {
            Access::Owned(owner) => look(&owner.engine),
            Access::Lent(loan) if loan.is_open() => loan.with(|engine| look(engine)),
            // There is no way to fail, and nothing to see.
            Access::Lent(_) => Self::new().peek(look),
        }
    }

    /// Runs `body` under the limits. Its result must hold no handle of the runtime's.
    #[inline]
    pub(super) fn enter<T>(&mut self, body: impl FnOnce(&mut Engine) -> Attempt<T>) -> Result<T> {
        self.enter_with(self.full_budget(), body)
    }

    #[inline]
    pub(super) fn enter_with<T>(
        &mut self,
        budget: Budget,
        body: impl FnOnce(&mut Engine) -> Attempt<T>,
    ) -> Result<T> {
        match &mut self.0 {
            Access::Owned(owner) => owner.enter(budget, body),
            Access::Lent(loan) if loan.is_open() => loan.with(|engine| scoped(engine, body)),
            Access::Lent(_) => {
                Err(Error::misuse("a callback's context was used outside the callback"))
            }
        }
    }
}
