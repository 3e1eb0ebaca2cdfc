//! Error objects and their `stack`, whose text is not put together until it is read.

use super::trace::Capture;
use super::{
    Args, Attributes, CallSite, Context, Core, Descriptor, Intrinsic, JsString, List, Local,
    Object, Result, StackFrame, State, name,
};
use crate::heap::{Class, StaticName, Value};
use std::cell::{Cell, RefCell};
use std::fmt::Write;

/// The state of an error object.
pub struct ErrorData {
    /// Where in scripts the error was made, innermost first.
    pub frames: RefCell<Vec<StackFrame>>,
}

/// The field with the value of `stack`, a hole until it is read or assigned.
const STACK: usize = 0;
/// The field with the values of a [`Capture`]. They are let go once `stack` has its value.
const CALLS: usize = 1;

impl State for ErrorData {
    const NAME: &'static str = "Error";

    fn owned_bytes(&self) -> usize {
        self.frames.borrow().capacity() * size_of::<StackFrame>()
    }
}

/// Set while `Error.prepareStackTrace` runs, so that the stacks it reads get the usual text.
#[derive(Default)]
struct IsPreparing(Cell<bool>);

static STACK_GETTER: Intrinsic =
    Intrinsic::function("", 0, |cx, args| match nearest_error(cx, args) {
        Some(error) => read_stack(cx, error, error),
        None => Ok(Local::UNDEFINED),
    });

static STACK_SETTER: Intrinsic = Intrinsic::function("", 1, |cx, args| {
    if let Some(error) = nearest_error(cx, args) {
        settle_stack(cx, error, args.get(cx, 0));
    }
    Ok(Local::UNDEFINED)
});

fn nearest_error(cx: &Context, args: Args) -> Option<Object> {
    let receiver = args.this_inside(cx).as_object();
    let mut chain = std::iter::successors(receiver, |object| object.prototype());
    cx.root(chain.find(|object| object.state::<ErrorData>().is_some()))
}

/// The `stack` of `subject`, whose frames `record` keeps.
fn read_stack(cx: &mut Context, record: Object, subject: Object) -> Result<Local> {
    if record.inside(cx).fields()[STACK].get().is_hole() {
        let stack = match prepare_stack(cx, record, subject)? {
            Some(prepared) => prepared,
            None => {
                let summary = subject.error_summary(cx)?;
                cx.concatenate(summary, cx.new_string(record.stack_lines(cx)?)?)?.into()
            }
        };
        settle_stack(cx, record, stack);
    }
    Ok(record.field(cx, STACK))
}

fn settle_stack(cx: &Context, record: Object, stack: Local) {
    record.set_field(cx, STACK, stack);
    record.set_field(cx, CALLS, Local::UNDEFINED);
}

/// What `Error.prepareStackTrace` makes of the frames, if a script has set it.
fn prepare_stack(cx: &mut Context, record: Object, subject: Object) -> Result<Option<Local>> {
    let (constructor, is_preparing) = (cx.core(Core::Error), cx.extension::<IsPreparing>());
    let prepare = constructor.get(cx, name!("prepareStackTrace"))?.as_callable(cx);
    let Some(prepare) = prepare.filter(|_| !is_preparing.0.get()) else { return Ok(None) };
    let sites = cx.new_call_sites(lines_with_values(cx, record));
    is_preparing.0.set(true);
    let prepared = cx.call(prepare, constructor, &[subject.into(), sites.into()]);
    is_preparing.0.set(false);
    prepared.map(Some)
}

fn lines_with_values(cx: &Context, record: Object) -> Vec<(CallSite, [Local; 2])> {
    let frames = record.state::<ErrorData>(cx).frames.borrow();
    let unnamed = |frame: &StackFrame| (CallSite::of_frame(frame.clone()), [Local::UNDEFINED; 2]);
    match record.field(cx, CALLS).defined() {
        Some(calls) => cx.read_capture(&frames, List::from_stored(calls)),
        None => frames.iter().map(unnamed).collect(),
    }
}

impl Object {
    /// The lines of an error's stack. Once a script has read that, they lack builtins and receivers.
    pub fn call_sites(self, cx: &Context) -> Vec<CallSite> {
        let mut sites: Vec<_> =
            lines_with_values(cx, self).into_iter().map(|line| line.0).collect();
        cx.map_call_sites(&mut sites);
        sites
    }

    /// What follows the message in an error's `stack`.
    pub fn stack_lines(self, cx: &Context) -> Result<String> {
        let mut lines = String::new();
        for site in self.call_sites(cx) {
            let _ = write!(lines, "\n    at {site}");
            cx.check_string_length(lines.len())?;
            cx.work(64)?;
        }
        Ok(lines)
    }

    /// `name: message`
    ///
    /// <https://tc39.es/ecma262/#sec-error.prototype.tostring>
    pub fn error_summary(self, cx: &mut Context) -> Result<JsString> {
        let mut part = |key: &'static StaticName, default| match self.get(cx, key)?.defined() {
            Some(value) => value.to_string(cx),
            None => Ok(cx.static_string(default)),
        };
        let (name, message) =
            (part(name!("name"), name!("Error"))?, part(name!("message"), name!(""))?);
        match name.length(cx) == 0 || message.length(cx) == 0 {
            true => cx.concatenate(name, message),
            false => cx.concatenate(cx.concatenate(name, cx.static_string(name!(": ")))?, message),
        }
    }

    /// Gives any object a `stack`, without the frames down to the innermost call of `hidden`.
    pub fn capture_stack(self, cx: &mut Context, hidden: Option<Object>) -> Result<()> {
        let (state, fields) = cx.record_stack(hidden);
        let (getter, setter) = if let Some(own) = self.inside(cx).state::<ErrorData>() {
            cx.heap().memory.charge(state.owned_bytes());
            own.frames.swap(&state.frames);
            self.set_field(cx, STACK, cx.root(fields[STACK]));
            self.set_field(cx, CALLS, cx.root(fields[CALLS]));
            (cx.intrinsic(&STACK_GETTER), cx.intrinsic(&STACK_SETTER))
        } else {
            let shape = cx.heap().root_shape(None, Class::Stateful);
            stack_accessors(cx, cx.root(cx.heap().new_stateful(shape, state, fields, [])), self)
        };
        let descriptor = Descriptor {
            get: Some(getter.into()),
            set: Some(setter.into()),
            ..Descriptor::generic(Attributes::CONFIGURABLE)
        };
        self.define(cx, name!("stack"), descriptor)
    }
}

/// The getter and setter of `stack` for an object that has no room for frames of its own.
fn stack_accessors(cx: &Context, record: Object, subject: Object) -> (Object, Object) {
    fn captured(cx: &Context, args: Args, index: usize) -> Object {
        args.captured(cx, index).as_object().expect("objects were captured")
    }
    fn get(cx: &mut Context, args: Args) -> Result<Local> {
        read_stack(cx, captured(cx, args, 0), captured(cx, args, 1))
    }
    fn set(cx: &mut Context, args: Args) -> Result<Local> {
        settle_stack(cx, captured(cx, args, 0), args.get(cx, 0));
        Ok(Local::UNDEFINED)
    }
    let captures = [record.into(), subject.into()];
    (cx.new_function(name!(""), 0, get, &captures), cx.new_function(name!(""), 1, set, &captures))
}

impl Context {
    /// An error object with the current stack, and with `message` unless that is `undefined`.
    pub fn new_error_object(&self, prototype: Object, message: Local) -> Object {
        self.new_error_object_hiding(prototype, message, None)
    }

    /// The same, without the frames down to the innermost call of `hidden`.
    pub fn new_error_object_hiding(
        &self,
        prototype: Object,
        message: Local,
        hidden: Option<Object>,
    ) -> Object {
        let (heap, message) = (self.heap(), message.inside(self));
        let [getter, setter] =
            [&STACK_GETTER, &STACK_SETTER].map(|half| heap.realm().intrinsic(heap, half).into());
        let accessor = heap.new_accessor(getter, setter).into();
        let attributes = Attributes::ACCESSOR | Attributes::CONFIGURABLE;
        let root = heap.root_shape(Some(prototype.inside(self)), Class::Stateful);
        let shape = root.with_property(heap, heap.static_key(name!("stack")), attributes);
        let (state, fields) = self.record_stack(hidden);
        self.root(if message.is_undefined() {
            heap.new_stateful(shape, state, fields, [accessor])
        } else {
            let shape =
                shape.with_property(heap, heap.static_key(name!("message")), Attributes::HIDDEN);
            heap.new_stateful(shape, state, fields, [accessor, message])
        })
    }

    /// The state and the fields of an error that is made now.
    fn record_stack(&self, hidden: Option<Object>) -> (ErrorData, [Value<'_>; 2]) {
        let Some(limit) = self.stack_trace_limit() else {
            return (ErrorData { frames: RefCell::default() }, [Value::UNDEFINED; 2]);
        };
        let Capture { frames, values, .. } = Capture::of(self, limit, hidden);
        let calls = self.heap().array_of(values.iter().copied());
        (ErrorData { frames: RefCell::new(frames) }, [Value::HOLE, calls.into()])
    }

    /// `Error.stackTraceLimit`, if it is a number. Otherwise errors have no stack.
    fn stack_trace_limit(&self) -> Option<usize> {
        let heap = self.heap();
        let constructor = heap.realm().core(heap, Core::Error);
        let limit = constructor.read_data(heap, heap.static_key(name!("stackTraceLimit")))?;
        // The cast saturates, and takes NaN to zero.
        limit.as_number().map(|limit| limit as usize)
    }
}
