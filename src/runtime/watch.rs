//! The hooks that the tracer, the profiler and the statistics watch a context through.

use super::{Context, Local, Result};
use crate::base::time::{Duration, Instant};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// What is happening in the innermost frame, which is traced.
#[derive(Clone, Copy, Debug)]
pub enum Observation {
    /// An instruction is about to run, with this many values on the operand stack.
    Instruction { depth: u32 },
    /// The heap's pending exception has reached the frame, whether or not it will be caught there.
    Exception,
}

/// It reads the frames through [`Context::machine`]. If it runs a script, it observes that too.
pub type Observer = Rc<dyn Fn(&mut Context, Observation) -> Result<()>>;

/// Called at each poll, which is about every thousand calls or rounds of a loop.
pub type Sampler = Rc<dyn Fn(&Context)>;

/// What the collector has done since counting began.
#[derive(Clone, Copy, Debug, Default)]
pub struct Collections {
    /// Each empties the nursery, and some also work on the old generation.
    pub count: u64,
    /// How many cycles the old generation has been through.
    pub cycles: u64,
    pub total_pause: Duration,
    pub longest_pause: Duration,
    pub peak_bytes: usize,
}

#[derive(Default)]
pub(super) struct Watchers {
    observer: RefCell<Option<Observer>>,
    sampler: RefCell<Option<Sampler>>,
    collections: Cell<Option<Collections>>,
}

impl Context {
    /// Traces the functions that are first called from now on, or stops tracing. Those that the
    /// heap has [listed](crate::heap::LinkedCode) change over too, from their next call.
    pub fn set_observer(&self, observer: Option<Observer>) {
        if self.machine().is_tracing.replace(observer.is_some()) != observer.is_some() {
            self.heap().linked_code.all().into_iter().for_each(|code| code.forget_entry());
        }
        self.watchers.observer.replace(observer);
    }

    pub(super) fn observe(&mut self, observation: Observation) -> Result<Local> {
        let observer = self.watchers.observer.borrow().clone();
        observer.map_or(Ok(()), |observer| observer(self, observation))?;
        Ok(Local::UNDEFINED)
    }

    pub fn set_sampler(&self, sampler: Option<Sampler>) {
        self.watchers.sampler.replace(sampler);
    }

    pub(super) fn is_sampled(&self) -> bool {
        self.watchers.sampler.borrow().is_some()
    }

    pub(super) fn sample(&self) {
        if let Some(sampler) = &*self.watchers.sampler.borrow() {
            sampler(self);
        }
    }

    /// Counting begins with the first call of this.
    pub fn collections(&self) -> Collections {
        let mut collections = self.watchers.collections.get().unwrap_or_default();
        collections.peak_bytes = collections.peak_bytes.max(self.heap().memory.in_use());
        self.watchers.collections.set(Some(collections));
        collections
    }

    pub(super) fn counting_collection(&mut self, collect: impl FnOnce(&mut Self)) {
        if self.watchers.collections.get().is_none() {
            return collect(self);
        }
        let (before, start) = (self.collections(), Instant::now());
        let cycles = self.heap().memory.cycles();
        collect(self);
        let pause = start.elapsed();
        self.watchers.collections.set(Some(Collections {
            count: before.count + 1,
            cycles: before.cycles + self.heap().memory.cycles() - cycles,
            total_pause: before.total_pause + pause,
            longest_pause: before.longest_pause.max(pause),
            ..before
        }));
    }
}
