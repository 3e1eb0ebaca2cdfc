//! Waking a waiting context at a given time. No executor's timers can be assumed, so all contexts
//! share one sleeping thread, which ends when none has needed it for a while.

use super::Result;
use super::tasks::{Doorbell, lock};
use crate::base::time::{Duration, Instant};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

const IDLE_TIME: Duration = Duration::from_secs(1);

/// When to ring, and a serial number to tell equal times apart.
type Setting = (Instant, u64);

struct Schedule {
    settings: BTreeMap<Setting, Arc<Doorbell>>,
    serial: u64,
    has_thread: bool,
}

static SCHEDULE: Mutex<Schedule> =
    Mutex::new(Schedule { settings: BTreeMap::new(), serial: 0, has_thread: false });
static CHANGED: Condvar = Condvar::new();

/// One context's place in the schedule.
#[derive(Default)]
pub(super) struct Alarm(Cell<Option<Setting>>);

impl Alarm {
    /// Replaces any earlier setting.
    pub fn set(&self, time: Instant, doorbell: &Arc<Doorbell>) -> Result<()> {
        if time <= Instant::now() {
            doorbell.ring();
            return Ok(());
        }
        self.cancel();
        let mut schedule = lock(&SCHEDULE);
        if !schedule.has_thread {
            std::thread::Builder::new().name("joke timers".into()).spawn(keep_time)?;
            schedule.has_thread = true;
        }
        schedule.serial += 1;
        let setting = (time, schedule.serial);
        if schedule.settings.keys().next().is_none_or(|&first| setting < first) {
            CHANGED.notify_one();
        }
        schedule.settings.insert(setting, doorbell.clone());
        self.0.set(Some(setting));
        Ok(())
    }

    fn cancel(&self) {
        if let Some(setting) = self.0.take() {
            lock(&SCHEDULE).settings.remove(&setting);
        }
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        self.cancel();
    }
}

fn keep_time() {
    let (mut schedule, mut was_idle) = (lock(&SCHEDULE), false);
    loop {
        let next = schedule.settings.keys().next();
        let wait = next.map(|(time, _)| time.saturating_duration_since(Instant::now()));
        if wait == Some(Duration::ZERO) {
            let due = schedule.settings.pop_first();
            // A waker is the executor's code, and may set an alarm itself.
            drop(schedule);
            due.into_iter().for_each(|(_, doorbell)| doorbell.ring());
            schedule = lock(&SCHEDULE);
        } else if wait.is_none() && was_idle {
            schedule.has_thread = false;
            return;
        } else {
            let woken = CHANGED.wait_timeout(schedule, wait.unwrap_or(IDLE_TIME));
            schedule = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        was_idle = wait.is_none();
    }
}
