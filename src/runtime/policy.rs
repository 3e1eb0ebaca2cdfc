//! What a host may decide for its scripts: the time, and whether they can compile text.

use super::{Context, ErrorKind, Result};
use jiff::Timestamp;
use std::cell::{Cell, OnceCell};

type Clock = Box<dyn Fn(&Context) -> Timestamp>;

#[derive(Default)]
struct Policy {
    clock: OnceCell<Clock>,
    forbids_dynamic_code: Cell<bool>,
}

impl Context {
    /// Replaces the system's clock for scripts. Only the first call counts.
    pub fn set_clock(&self, clock: impl Fn(&Self) -> Timestamp + 'static) {
        self.extension::<Policy>().clock.get_or_init(|| Box::new(clock));
    }

    /// The time by the host's clock, if it has set one.
    pub fn chosen_time(&self) -> Option<Timestamp> {
        self.extension::<Policy>().clock.get().map(|clock| clock(self))
    }

    /// This moment, as scripts see it.
    pub fn now(&self) -> Timestamp {
        self.chosen_time().unwrap_or_else(Timestamp::now)
    }

    pub fn forbid_dynamic_code(&self) {
        self.extension::<Policy>().forbids_dynamic_code.set(true);
    }

    /// Comes before compiling any text that a script supplies.
    ///
    /// <https://tc39.es/ecma262/#sec-hostensurecancompilestrings>
    pub fn ensure_can_compile_strings(&self) -> Result<()> {
        if !self.extension::<Policy>().forbids_dynamic_code.get() {
            return Ok(());
        }
        let message = "Code generation from strings disallowed for this context";
        Err(self.error(ErrorKind::EvalError, message))
    }
}
