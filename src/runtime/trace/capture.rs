//! Copying the running calls for an error, and reading the copy.

use super::{CallSite, StackFrame, naming};
use crate::heap::{Leaf, ObjectRef, Value};
use crate::runtime::{Context, List, Local, Object};

/// A builtin that is running. Its callee and `this` are on the VM's stack, from `base`.
#[derive(Clone, Copy)]
pub(in crate::runtime) struct BuiltinCall {
    pub base: u32,
    pub is_construction: bool,
}

/// What a line of a trace is. One that waits for a promise among several has that one's index instead.
pub(super) mod kind {
    pub const SCRIPT: i32 = -1;
    pub const BUILTIN: i32 = -2;
    pub const BUILTIN_CONSTRUCTOR: i32 = -3;
}

/// Its kind, its callee and its `this`.
const VALUES_PER_LINE: usize = 3;
/// `Error.stackTraceLimit` as it starts.
const USUAL_LINES: usize = 10;
/// That may be infinite, and async functions can await each other in a ring.
const MAX_LINES: usize = 1 << 16;

pub(in crate::runtime) struct Capture<'a> {
    /// One for each line of the kind `SCRIPT`.
    pub frames: Vec<StackFrame>,
    pub values: smallvec::SmallVec<[Value<'a>; USUAL_LINES * VALUES_PER_LINE]>,
    limit: usize,
}

impl<'a> Capture<'a> {
    pub(super) fn is_full(&self) -> bool {
        self.values.len() / VALUES_PER_LINE >= self.limit
    }

    pub(super) fn add(&mut self, kind: i32, callee: Value<'a>, this: Value<'a>) {
        if !self.is_full() {
            // A frame that has not made its `this` yet holds one of the VM's own values there.
            let is_internal = this.is_hole() || this.is_marker() || this.as_cell().is_some();
            let this = if is_internal { Value::UNDEFINED } else { this };
            self.values.extend([Value::int(kind), callee, this]);
        }
    }

    pub(super) fn add_frame(&mut self, frame: StackFrame, callee: Value<'a>, this: Value<'a>) {
        if !self.is_full() && !frame.function.source.is_host {
            self.frames.push(frame);
            self.add(kind::SCRIPT, callee, this);
        }
    }

    /// The innermost calls and then those that await them, at most `limit`. It leaves out those down to
    /// the innermost call of `hidden`: all of them if that is a script's function and is not running,
    /// and the innermost builtin if it is another that is not.
    pub fn of(cx: &'a Context, limit: usize, hidden: Option<Object>) -> Self {
        let limit = limit.min(MAX_LINES);
        let mut capture = Self { frames: Vec::new(), values: Default::default(), limit };
        let hidden = hidden.map(|function| function.inside(cx));
        let mut awaited = hidden.and_then(ObjectRef::closure).map(|closure| closure.code);
        let mut builtins = cx.builtin_calls.as_slice();
        let mut hidden_from = usize::MAX;
        if hidden.is_some() && awaited.is_none() {
            let callee =
                |call: &BuiltinCall| cx.machine().stack.get(call.base as usize).as_object();
            let called = builtins.iter().rfind(|call| callee(call) == hidden);
            let inlined = cx.machine().frames().find(|frame| frame.builtin() == hidden);
            let found =
                called.map(|call| call.base as usize).max(inlined.map(|it| it.stack_position()));
            hidden_from = found.unwrap_or(hidden_from);
            let shown = builtins.partition_point(|call| (call.base as usize) < hidden_from);
            builtins = &builtins[..if found.is_some() { shown } else { shown.saturating_sub(1) }];
        }
        // The loop that compiled code has in place of a builtin, if the last frame was one.
        let mut inlined = None;
        let frames = cx.machine().frames();
        for frame in frames.skip_while(|frame| frame.stack_position() >= hidden_from) {
            if capture.is_full() {
                break;
            }
            let base = frame.stack_position();
            let count = builtins.iter().rev().take_while(|call| call.base as usize > base).count();
            let called;
            (builtins, called) = builtins.split_at(builtins.len() - count);
            let own_loop = frame.builtin().map(|builtin| (builtin, frame.this()));
            let called_loop = std::mem::replace(&mut inlined, own_loop);
            if awaited.is_some() {
                awaited.take_if(|code| *code == frame.code);
                continue;
            } else if frame.code.function.source.is_host {
                continue;
            }
            match called_loop {
                Some((builtin, this)) => capture.add(kind::BUILTIN, builtin.into(), this),
                None => capture.add_builtin(cx, called),
            }
            let place = StackFrame::new(frame.code, frame.offset(), frame.is_construction, false);
            capture.add_frame(place, frame.callee(), frame.this());
        }
        if awaited.is_none() {
            capture.add_awaiting(cx);
        }
        capture
    }

    /// Adds the builtin that a script called, but not the ones that it calls in turn.
    fn add_builtin(&mut self, cx: &'a Context, calls: &[BuiltinCall]) {
        let slot = |call: &BuiltinCall, index| cx.machine().stack.get(call.base as usize + index);
        if let Some(call) = calls.iter().find(|call| is_worth_a_line(cx, slot(call, 0))) {
            let kind = if call.is_construction { kind::BUILTIN_CONSTRUCTOR } else { kind::BUILTIN };
            self.add(kind, slot(call, 0), slot(call, 1));
        }
    }
}

/// Not so for a builtin that has no name, or that only passes a call on.
fn is_worth_a_line<'a>(cx: &'a Context, callee: Value<'a>) -> bool {
    let native = callee.as_object().and_then(ObjectRef::native).filter(|it| it.leaf != Leaf::Eval);
    let name = native.and_then(|native| native.name.as_string()).map(|name| name.text(cx.heap()));
    name.is_some_and(|name| ["", "call", "apply", "construct"].iter().all(|&other| name != other))
}

impl Context {
    /// Each line of a capture whose values were kept in a list, with its callee and its `this`.
    pub(in crate::runtime) fn read_capture(
        &self,
        frames: &[StackFrame],
        values: List,
    ) -> Vec<(CallSite, [Local; 2])> {
        let (mut frames, mut lines) = (frames.iter().cloned(), Vec::new());
        for start in (0..values.len(self)).step_by(VALUES_PER_LINE) {
            let [kind, callee, this] = [0, 1, 2].map(|index| values.get(self, start + index));
            let mut site = match kind.as_int() {
                Some(kind::SCRIPT) => frames.next().map(CallSite::of_frame).unwrap_or_default(),
                kind => CallSite {
                    is_construction: kind == Some(kind::BUILTIN_CONSTRUCTOR),
                    promise_index: kind.and_then(|index| u32::try_from(index).ok()),
                    ..CallSite::default()
                },
            };
            naming::name_call(self, &mut site, callee.inside(self), this.inside(self));
            lines.push((site, [callee, this]));
        }
        lines
    }
}
