//! The console's messages on their way out: to the standard streams, or to a sink of the host's.

use super::Stream;
use crate::runtime::{Context, Local, Result};
use std::cell::RefCell;
use std::rc::Rc;

/// How much a message to the console matters, by the method that logged it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LogLevel {
    /// `console.debug`
    Debug,
    /// `console.log`, `print`, and the methods that no other level names.
    Log,
    /// `console.info`
    Info,
    /// `console.warn` and `console.trace`
    Warn,
    /// `console.error` and `console.assert`
    Error,
}

/// Takes each message whole, without a final newline.
pub type LogSink = Rc<dyn Fn(&Context, LogLevel, &str) -> Result<()>>;

/// Hears of each message as its values, besides whatever prints it.
pub type LogListener = Rc<dyn Fn(&Context, LogLevel, &[Local])>;

#[derive(Default)]
struct Listening(RefCell<Option<LogListener>>);

pub fn set_log_listener(cx: &Context, listener: LogListener) {
    cx.extension::<Listening>().0.replace(Some(listener));
}

pub(super) fn listener(cx: &Context) -> Option<LogListener> {
    cx.extension::<Listening>().0.borrow().clone()
}

#[derive(Default)]
struct Installed(RefCell<Option<LogSink>>);

pub fn set_log_sink(cx: &Context, sink: LogSink) {
    cx.extension::<Installed>().0.replace(Some(sink));
}

pub(super) fn sink(cx: &Context) -> Option<LogSink> {
    cx.extension::<Installed>().0.borrow().clone()
}

/// Where a message goes if there is no sink.
pub(super) fn stream(level: LogLevel) -> Stream {
    if level >= LogLevel::Warn { Stream::Error } else { Stream::Output }
}
