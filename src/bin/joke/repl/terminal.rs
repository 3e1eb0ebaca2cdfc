//! Ctrl-C, and putting the terminal back as it was found.

use joke::InterruptHandle;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Stops the code that is running. With none running it does nothing, as a stop cancels timers.
#[derive(Clone)]
pub struct Interrupter {
    handle: InterruptHandle,
    is_running: Arc<Mutex<bool>>,
}

impl Interrupter {
    pub fn new(handle: InterruptHandle) -> Self {
        Self { handle, is_running: Arc::default() }
    }

    fn is_running(&self) -> MutexGuard<'_, bool> {
        self.is_running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        *self.is_running() = true;
        let result = work();
        *self.is_running() = false;
        self.handle.cancel();
        result
    }

    /// Says whether there was anything to stop.
    pub fn interrupt(&self) -> bool {
        let is_running = self.is_running();
        if *is_running {
            self.handle.interrupt();
        }
        *is_running
    }
}

/// Has SIGINT call `action`. This must come before other threads start, so that they block it too.
#[cfg(unix)]
pub fn on_ctrl_c(action: impl Fn() + Send + 'static) -> io::Result<()> {
    let signals = nix::sys::signal::SigSet::from(nix::sys::signal::SIGINT);
    signals.thread_block()?;
    let wait = move || {
        while signals.wait().is_ok() {
            action();
        }
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

#[cfg(windows)]
pub fn on_ctrl_c(action: impl Fn() + Send + 'static) -> io::Result<()> {
    match ctrlc::set_handler(action) {
        Err(ctrlc::Error::System(error)) => Err(error),
        // A script that already listens for it keeps it.
        _ => Ok(()),
    }
}

/// The terminal's modes, which are restored when this is dropped.
pub struct Modes(#[cfg(unix)] Option<nix::sys::termios::Termios>);

impl Modes {
    pub fn save() -> Self {
        Self(
            #[cfg(unix)]
            nix::sys::termios::tcgetattr(io::stdin()).ok(),
        )
    }
}

#[cfg(unix)]
impl Drop for Modes {
    fn drop(&mut self) {
        use nix::sys::termios::{SetArg, tcgetattr, tcsetattr};
        const END_BRACKETED_PASTE: &str = "\x1b[?2004l\n";
        let Some(saved) = &self.0 else { return };
        if tcgetattr(io::stdin()).is_ok_and(|current| current.local_flags != saved.local_flags) {
            // Nothing more can be done for a terminal that refuses.
            let _ = tcsetattr(io::stdin(), SetArg::TCSADRAIN, saved);
            super::say(END_BRACKETED_PASTE);
        }
    }
}
