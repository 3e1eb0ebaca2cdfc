//! Stopping a script from another thread.

use super::Context;
use super::tasks::{Doorbell, Tasks};
use crate::runtime::Interrupt;
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// Stops a context's script from any thread. It may outlive the context.
///
/// ```
/// let mut cx = joke::Context::new();
/// let handle = cx.interrupt_handle();
/// std::thread::spawn(move || handle.interrupt());
/// assert_eq!(cx.eval::<()>("for (;;);").unwrap_err().kind(), joke::ErrorKind::Interrupted);
/// ```
#[derive(Clone, Debug)]
pub struct InterruptHandle {
    flag: Interrupt,
    doorbell: Arc<Doorbell>,
}

impl InterruptHandle {
    /// Stops the call that is running or waiting, or if there is none, the next.
    pub fn interrupt(&self) {
        self.flag.store(true, Ordering::Relaxed);
        self.doorbell.ring();
    }

    /// Withdraws an interrupt that has not stopped anything yet.
    pub fn cancel(&self) {
        self.flag.store(false, Ordering::Relaxed);
    }
}

impl Context {
    /// A handle that other threads can stop this context's scripts with.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        self.peek(|engine| InterruptHandle {
            flag: engine.interrupt().clone(),
            doorbell: engine.extension::<Tasks>().doorbell.clone(),
        })
    }
}
