//! What the program logs, for a client that is attached now or that comes later.

use super::evaluating::exception_details;
use super::objects::Shown;
use super::scripts::{location, script_url};
use super::{CONTEXT_ID, Json, Session, attached, json};
use crate::heap::Persistent;
use crate::host::LogLevel;
use crate::inspect::naming::frame_name;
use crate::runtime::{Context, Local};

pub const CONSOLE_GROUP: &str = "console";
/// How many messages are kept for a client that has yet to attach. They keep their values alive.
const MESSAGES_KEPT: usize = 1000;

pub struct Message {
    level: LogLevel,
    values: Vec<Persistent>,
    /// In milliseconds.
    time: i64,
    caller: Option<Json>,
}

/// The innermost frame of a script, which clients link a message to.
fn caller(cx: &Context) -> Option<Json> {
    let (_, debugger) = attached(cx)?;
    let frame = cx.machine().frames().find(|frame| frame.code.function.debug.is_some())?;
    let script = debugger.script_of(&frame.code.function)?;
    let point = frame.code.function.locations.at(frame.offset()).point;
    let mut caller = location(script.id, &script.source, point);
    caller["url"] = script_url(&script).into();
    caller["functionName"] = frame_name(cx.heap(), frame).into();
    Some(caller)
}

impl Session {
    pub(super) fn log(&self, cx: &Context, level: LogLevel, values: &[Local]) {
        let values = values.iter().map(|&value| cx.persist(value)).collect();
        let message =
            Message { level, values, time: cx.now().as_millisecond(), caller: caller(cx) };
        if self.wishes.borrow().hears_runtime {
            self.send_message(cx, &message);
        }
        let mut messages = self.messages.borrow_mut();
        if messages.len() == MESSAGES_KEPT {
            messages.pop_front();
        }
        messages.push_back(message);
    }

    pub(super) fn replay_console(&self, cx: &Context) {
        self.messages.borrow().iter().for_each(|message| self.send_message(cx, message));
    }

    pub(super) fn log_uncaught(&self, cx: &Context, exception: Local) {
        if self.wishes.borrow().hears_runtime {
            let remote = self.remote(cx, exception, CONSOLE_GROUP, Shown::WithPreview);
            let time = cx.now().as_millisecond();
            let event =
                json!({ "timestamp": time, "exceptionDetails": exception_details(&remote) });
            self.notify("Runtime.exceptionThrown", event);
        }
    }

    fn send_message(&self, cx: &Context, message: &Message) {
        let kind = match message.level {
            LogLevel::Debug => "debug",
            LogLevel::Log => "log",
            LogLevel::Info => "info",
            LogLevel::Warn => "warning",
            LogLevel::Error => "error",
        };
        let remote =
            |value| self.remote(cx, cx.persisted(value), CONSOLE_GROUP, Shown::WithPreview);
        let event = json!({
            "type": kind,
            "args": message.values.iter().map(remote).collect::<Vec<_>>(),
            "executionContextId": CONTEXT_ID,
            "timestamp": message.time,
            "stackTrace": { "callFrames": message.caller.as_slice() },
        });
        self.notify("Runtime.consoleAPICalled", event);
    }
}
