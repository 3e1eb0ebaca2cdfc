//! Safepoints: where garbage is collected, and where a script that is over a limit is stopped.

use super::{Context, MemoryPressure, Result, Throw};
use crate::base::stack::StackLimit;
use crate::base::time::{Duration, Instant};
use std::cell::{Cell, OnceCell};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const IDLE_AFTER: Duration = Duration::from_secs(1);

/// Why a script is being stopped. Neither `catch` nor `finally` sees a stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Interrupted,
    OutOfTime,
    OutOfFuel,
    OutOfMemory,
    /// The script asked the host to end with this status.
    Exit(i32),
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Interrupted => write!(formatter, "the script was interrupted"),
            Self::OutOfTime => write!(formatter, "the script passed its time limit"),
            Self::OutOfFuel => write!(formatter, "the script ran out of fuel"),
            Self::OutOfMemory => write!(formatter, "the script passed its memory limit"),
            Self::Exit(status) => write!(formatter, "the script exited with status {status}"),
        }
    }
}

/// Set from any thread to stop the running script.
pub type Interrupt = Arc<AtomicBool>;

/// Frees what only the host's dead values hold by their roots. It follows each collection.
pub type Reclaimer = fn(&mut Context, Aftermath);

/// How a collection has left things.
#[derive(Clone, Copy)]
pub struct Aftermath {
    /// Whether something that it dropped had a root.
    pub has_released_roots: bool,
    /// The most that may be in use, if the script is to go on.
    pub allowed: usize,
}

pub(super) struct Limits {
    interrupt: Interrupt,
    deadline: Cell<Option<Instant>>,
    /// A second deadline, which waiting puts off.
    running_deadline: Cell<Option<Instant>>,
    fuel: Cell<Option<u64>>,
    stop: Cell<Option<Stop>>,
    /// The heap's count of activity, and when it was first seen to be that.
    quiet_since: Cell<Option<(u64, Instant)>>,
    reclaimer: Cell<Reclaimer>,
    pub share: OnceCell<super::Share>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            interrupt: Interrupt::default(),
            deadline: Cell::new(None),
            running_deadline: Cell::new(None),
            fuel: Cell::new(None),
            stop: Cell::new(None),
            quiet_since: Cell::new(None),
            reclaimer: Cell::new(|_, _| {}),
            share: OnceCell::new(),
        }
    }
}

impl Context {
    pub fn interrupt(&self) -> &Interrupt {
        &self.limits.interrupt
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.limits.deadline.get().into_iter().chain(self.limits.running_deadline.get()).min()
    }

    pub fn running_time_left(&self) -> Option<Duration> {
        let deadline = self.limits.running_deadline.get()?;
        Some(deadline.saturating_duration_since(Instant::now()))
    }

    #[inline]
    pub fn set_running_time(&self, left: Option<Duration>) {
        self.limits.running_deadline.set(left.and_then(|left| Instant::now().checked_add(left)));
    }

    /// Runs `wait`, whose time does not count as running time.
    pub fn waiting<T>(&self, wait: impl FnOnce() -> T) -> T {
        let left = self.running_time_left();
        self.set_running_time(None);
        let result = wait();
        self.set_running_time(left);
        result
    }

    pub fn set_deadline(&self, deadline: Option<Instant>) {
        self.limits.deadline.set(deadline);
    }

    pub fn fuel(&self) -> Option<u64> {
        self.spend_fuel();
        self.limits.fuel.get()
    }

    /// Fuel is spent by calls, by rounds of loops, and by builtins for their work.
    pub fn set_fuel(&self, fuel: Option<u64>) {
        self.spend_fuel();
        self.limits.fuel.set(fuel);
        self.spend_fuel();
        self.machine().is_metered.update(|was| was || fuel.is_some());
    }

    pub fn stack_limit(&self) -> StackLimit {
        self.machine().native_stack_limit.get()
    }

    pub fn set_stack_limit(&self, limit: StackLimit) {
        self.machine().native_stack_limit.set(limit);
    }

    /// Guards a recursion that a script can drive.
    #[inline]
    pub fn check_stack(&self) -> Result<()> {
        if self.stack_limit().is_reached() { Err(self.stack_overflow()) } else { Ok(()) }
    }

    /// Why the script is being stopped, if it is.
    #[inline]
    pub fn stopped(&self) -> Option<Stop> {
        self.limits.stop.get()
    }

    /// Unwinds the script, past all of its handlers. The exception says where it was.
    #[cold]
    pub fn stop(&self, reason: Stop) -> Throw {
        if self.stopped().is_none() {
            let _ = self.error(super::ErrorKind::Error, reason.to_string());
            self.limits.stop.set(Some(reason));
            self.machine().is_stopping.set(true);
        }
        Throw::pending()
    }

    /// Makes the context usable again once a stop has unwound everything.
    pub fn clear_stop(&self) -> Option<Stop> {
        self.machine().is_stopping.set(false);
        self.limits.stop.take()
    }

    /// Counts work that runs no script, and stops if a limit has passed. A unit is about what one
    /// round of a short loop takes. Unlike a safepoint this never collects.
    #[inline]
    pub fn work(&self, units: usize) -> Result<()> {
        let countdown = &self.heap().memory.countdown;
        countdown.update(|left| left.saturating_sub_unsigned(units as u64).max(i64::MIN / 2));
        if countdown.get() < 0 { self.check_limits() } else { Ok(()) }
    }

    #[inline(always)]
    pub fn safepoint(&mut self) -> Result<()> {
        let memory = &self.heap().memory;
        memory.countdown.update(|left| left - 1);
        if memory.countdown.get() < 0 { self.poll() } else { Ok(()) }
    }

    /// Makes sure that `bytes` more would be within the memory limit, before they are allocated.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        let fits = |cx: &Self| {
            let memory = &cx.heap().memory;
            memory.in_use().saturating_add(bytes) <= memory.limit.get()
        };
        if bytes > self.heap().memory.limit.get() {
            return Err(self.range_error(format!(
                "Cannot allocate {bytes} bytes: that is over the memory limit"
            )));
        }
        if !fits(self) {
            self.reclaim_after(Self::collect, self.heap().memory.limit.get() - bytes);
        }
        if fits(self) { Ok(()) } else { Err(self.stop(Stop::OutOfMemory)) }
    }

    pub fn set_reclaimer(&self, reclaimer: Reclaimer) {
        self.limits.reclaimer.set(reclaimer);
    }

    pub fn reclaim_after(&mut self, collect: fn(&mut Self), allowed: usize) {
        let released = self.heap().released_root_count();
        collect(self);
        let has_released_roots = self.heap().released_root_count() > released;
        self.limits.reclaimer.get()(self, Aftermath { has_released_roots, allowed });
    }

    /// Frees all that is garbage now.
    pub fn collect(&mut self) {
        self.counting_collection(|cx| cx.arena.collect_all());
    }

    /// For an event loop that is about to wait. If the script has allocated next to nothing for a
    /// while, this does a slice toward freeing whatever its last burst of work left behind.
    pub fn collect_if_idle(&mut self) {
        // The clock must have no say in where a script runs out of fuel.
        let work = self.heap().memory.idle_work().filter(|_| self.limits.fuel.get().is_none());
        let Some(count) = work else { return };
        match self.limits.quiet_since.get() {
            Some((earlier, since)) if earlier == count => {
                if since.elapsed() >= IDLE_AFTER {
                    self.counting_collection(|cx| cx.arena.collect_while_idle());
                    let count = self.heap().memory.idle_work();
                    self.limits.quiet_since.set(count.map(|count| (count, since)));
                }
            }
            _ => self.limits.quiet_since.set(Some((count, Instant::now()))),
        }
    }

    /// Leaves nothing young. The old generation takes its next step too, if one is due.
    pub fn empty_nursery(&mut self) {
        self.counting_collection(|cx| cx.arena.collect_some());
    }

    #[inline(never)]
    pub(super) fn poll(&mut self) -> Result<()> {
        if self.heap().memory.is_collection_due() {
            self.reclaim_after(Self::empty_nursery, self.heap().memory.limit.get());
            let memory = &self.heap().memory;
            if memory.live() > memory.limit.get() {
                return Err(self.stop(Stop::OutOfMemory));
            }
        }
        if MemoryPressure::is_raised() {
            self.relieve_pressure()?;
        }
        self.check_limits()
    }

    /// Does a poll if that comes to nothing, and says whether it has.
    pub(super) fn poll_quietly(&self) -> bool {
        let (memory, limits) = (&self.heap().memory, &self.limits);
        let is_quiet = !memory.is_collection_due()
            && !self.is_sampled()
            && limits.fuel.get().is_none()
            && self.reason_to_stop().is_none();
        if is_quiet {
            memory.restart_countdown();
        }
        is_quiet
    }

    fn reason_to_stop(&self) -> Option<Stop> {
        let limits = &self.limits;
        if let Some(share) = limits.share.get() {
            let memory = &self.heap().memory;
            memory.limit.set(share.update(memory.in_use()));
        }
        self.stopped().or(if limits.interrupt.load(Ordering::Relaxed) {
            Some(Stop::Interrupted)
        } else if limits.fuel.get() == Some(0) {
            Some(Stop::OutOfFuel)
        } else if self.heap().memory.is_overdrawn() {
            Some(Stop::OutOfMemory)
        } else {
            self.deadline().filter(|&deadline| Instant::now() >= deadline).map(|_| Stop::OutOfTime)
        })
    }

    /// Stops if the script has been interrupted or has used up its time, fuel or memory.
    #[inline(never)]
    pub fn check_limits(&self) -> Result<()> {
        self.spend_fuel();
        self.sample();
        let Some(reason) = self.reason_to_stop() else { return Ok(()) };
        self.limits.interrupt.store(false, Ordering::Relaxed);
        Err(self.stop(reason))
    }

    fn spend_fuel(&self) {
        let memory = &self.heap().memory;
        let spent = memory.restart_countdown();
        self.limits.fuel.update(|fuel| fuel.map(|left| left.saturating_sub(spent)));
        // Then where a script stops does not depend on when the other polls have fallen.
        self.limits.fuel.get().inspect(|&left| memory.poll_within(left));
        if memory.is_collection_due() || MemoryPressure::is_raised() {
            memory.request_poll();
        }
    }
}
