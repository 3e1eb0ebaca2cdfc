//! `AbortController` and `AbortSignal`: <https://dom.spec.whatwg.org/#aborting-ongoing-activities>

use super::interface::*;
use super::target::{self, Listener};
use super::{event, exception};
use crate::host::{errors, timers};
use crate::runtime::*;
use std::cell::Cell;

pub static CONTROLLER: Intrinsic =
    Intrinsic::constructor("AbortController", 0, construct, Some(&CONTROLLER_PROTOTYPE), &[]);

static CONTROLLER_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONTROLLER),
    getter("signal", |cx, args| controlled_signal(cx, args).map(Local::from)).enumerable(),
    method("abort", 0, |cx, args| {
        abort(cx, controlled_signal(cx, args)?, args.get(cx, 0)).map(|()| Local::UNDEFINED)
    })
    .enumerable(),
    to_string_tag("AbortController"),
])
.once_filled(|heap, realm, object| add_inspector(heap, realm, object, &CONTROLLER_INSPECTOR));

static CONTROLLER_INSPECTOR: Intrinsic =
    Intrinsic::function("inspect", 2, |cx, args| show_properties(cx, args, &["signal"]));

pub static SIGNAL: Intrinsic = Intrinsic::constructor(
    "AbortSignal",
    0,
    illegal_constructor,
    Some(&SIGNAL_PROTOTYPE),
    &[method("abort", 0, already_aborted), method("timeout", 1, timeout), method("any", 1, any)],
)
.inheriting(&target::CONSTRUCTOR);

static SIGNAL_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &SIGNAL),
    getter("aborted", |cx, args| Ok(this_reason(cx, args)?.is_some().into())).enumerable(),
    getter("reason", |cx, args| Ok(this_reason(cx, args)?.unwrap_or(Local::UNDEFINED))),
    method("throwIfAborted", 0, |cx, args| {
        this_reason(cx, args)?.map_or(Ok(Local::UNDEFINED), |reason| Err(cx.throw(reason)))
    }),
    accessor("onabort", get_handler, set_handler).enumerable(),
    to_string_tag("AbortSignal"),
])
.inheriting(&target::PROTOTYPE)
.once_filled(|heap, realm, object| add_inspector(heap, realm, object, &SIGNAL_INSPECTOR));

static SIGNAL_INSPECTOR: Intrinsic =
    Intrinsic::function("inspect", 2, |cx, args| show_properties(cx, args, &["aborted"]));

struct Controller;

impl State for Controller {
    const NAME: &'static str = "AbortController";
}

#[derive(Default)]
pub struct Signal {
    /// Whether a listener has been added that calls `onabort`.
    listens_for_handler: Cell<bool>,
}

impl State for Signal {
    const NAME: &'static str = "AbortSignal";
}

impl Signal {
    /// `undefined` until it is aborted.
    const REASON: usize = 1;
    const HANDLER: usize = 2;
    /// The signals that `AbortSignal.any` has made from this one.
    const DEPENDENTS: usize = 3;
}

fn new_signal(cx: &Context) -> Object {
    let fields =
        [target::new_listener_table(cx), Local::UNDEFINED, Local::NULL, List::new(cx).into()];
    cx.new_stateful(cx.intrinsic(&SIGNAL_PROTOTYPE), Signal::default(), fields)
}

/// Why a signal was aborted, if it was.
pub fn reason(cx: &Context, signal: Object) -> Option<Local> {
    signal.field(cx, Signal::REASON).defined()
}

fn require_signal(cx: &mut Context, name: &str, value: Local) -> Result<Object> {
    let signal = value.as_stateful::<Signal>(cx);
    signal.ok_or_else(|| errors::invalid_type(cx, name, "an instance of AbortSignal", value))
}

/// The `signal` among some options.
pub fn signal_option(cx: &mut Context, options: Local) -> Result<Option<Object>> {
    let signal = option(cx, options, "signal")?.defined();
    signal.map(|signal| require_signal(cx, "options.signal", signal)).transpose()
}

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let prototype = instance_prototype(cx, args, &CONTROLLER_PROTOTYPE)?;
    Ok(cx.new_stateful(prototype, Controller, [new_signal(cx).into()]).into())
}

fn controlled_signal(cx: &Context, args: Args) -> Result<Object> {
    Ok(args.this_stateful::<Controller>(cx)?.object_field(cx, 0))
}

fn this_reason(cx: &Context, args: Args) -> Result<Option<Local>> {
    Ok(reason(cx, args.this_stateful::<Signal>(cx)?))
}

/// Every dependent signal is marked before any listener runs.
fn abort(cx: &mut Context, signal: Object, given: Local) -> Result<()> {
    let cause = match given.defined() {
        Some(cause) => cause,
        None => exception::new(cx, "AbortError", "This operation was aborted")?.into(),
    };
    let (waiting, mut aborted) = (List::new(cx), Vec::new());
    waiting.push(cx, signal)?;
    while let Some(signal) = waiting.pop_front(cx).and_then(Local::as_object) {
        if reason(cx, signal).is_none() {
            signal.set_field(cx, Signal::REASON, cause);
            let dependents = List::from_stored(signal.field(cx, Signal::DEPENDENTS));
            while let Some(dependent) = dependents.pop_front(cx) {
                waiting.push(cx, dependent)?;
            }
            aborted.push(signal);
        }
    }
    aborted.into_iter().try_for_each(|signal| {
        let event = event::new_trusted(cx, cx.static_string(name!("abort")));
        cx.scope(|cx| target::dispatch(cx, signal, event))
    })
}

fn already_aborted(cx: &mut Context, args: Args) -> Result<Local> {
    let signal = new_signal(cx);
    abort(cx, signal, args.get(cx, 0)).map(|()| signal.into())
}

fn timeout(cx: &mut Context, args: Args) -> Result<Local> {
    fn expire(cx: &mut Context, args: Args) -> Result<Local> {
        let cause = exception::new(cx, "TimeoutError", "The operation was aborted due to timeout")?;
        abort(cx, args.captured(cx, 0).to_object(cx)?, cause.into()).map(|()| Local::UNDEFINED)
    }
    let delay = errors::require_integer(cx, "delay", args.get(cx, 0), 0..=u32::MAX.into())?;
    let signal = new_signal(cx).into();
    let callback = cx.new_function(name!(""), 0, expire, &[signal]);
    let timer = timers::start(cx, timers::Kind::Timeout, delay as f64, callback, &[]);
    timer.local().invoke(cx, name!("unref"), &[])?;
    Ok(signal)
}

fn any(cx: &mut Context, args: Args) -> Result<Local> {
    let sources = IteratorRecord::open(cx, args.get(cx, 0))?.to_list(cx)?;
    let signal = new_signal(cx);
    cx.for_each_index(0..sources.len(cx) as u64, |cx, index| {
        let name = format!("signals[{index}]");
        let source = require_signal(cx, &name, sources.get(cx, index as usize))?;
        match reason(cx, source) {
            Some(cause) => abort(cx, signal, cause),
            None => List::from_stored(source.field(cx, Signal::DEPENDENTS)).push(cx, signal),
        }
    })?;
    Ok(signal.into())
}

fn get_handler(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(args.this_stateful::<Signal>(cx)?.field(cx, Signal::HANDLER))
}

fn set_handler(cx: &mut Context, args: Args) -> Result<Local> {
    fn call_handler(cx: &mut Context, args: Args) -> Result<Local> {
        match get_handler(cx, args)?.as_callable(cx) {
            Some(handler) => cx.call(handler, args.this(cx), &[args.get(cx, 0)]),
            None => Ok(Local::UNDEFINED),
        }
    }
    let signal = args.this_stateful::<Signal>(cx)?;
    signal.set_field(cx, Signal::HANDLER, args.get(cx, 0).as_object());
    if !signal.state::<Signal>(cx).listens_for_handler.replace(true) {
        let callback = cx.new_function(name!(""), 1, call_handler, &[]).into();
        let kind = cx.static_string(name!("abort"));
        target::add(cx, signal, kind, Listener::default(), [callback, Local::UNDEFINED])?;
    }
    Ok(Local::UNDEFINED)
}
