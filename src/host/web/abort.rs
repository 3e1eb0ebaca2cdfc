//! `AbortController` and `AbortSignal`: <https://dom.spec.whatwg.org/#aborting-ongoing-activities>

use super::interface::*;
use super::target::{self, Listener};
use super::{event, exception};
use crate::builtins::collections::weak_ref;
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
    Intrinsic::function(INSPECTOR_NAME, 2, |cx, args| show_properties(cx, args, &["signal"]));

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
    Intrinsic::function(INSPECTOR_NAME, 2, |cx, args| show_properties(cx, args, &["aborted"]));

struct Controller;

impl State for Controller {
    const NAME: &'static str = "AbortController";
}

#[derive(Default)]
pub struct Signal {
    /// Whether a listener has been added that calls `onabort`.
    listens_for_handler: Cell<bool>,
    /// How many dependents were alive when the list was last pruned.
    live_dependents: Cell<usize>,
}

impl State for Signal {
    const NAME: &'static str = "AbortSignal";
}

impl Signal {
    /// `undefined` until it is aborted.
    const REASON: usize = 1;
    const HANDLER: usize = 2;
    /// A [`Link`] to each signal that `AbortSignal.any` has made from this one.
    const DEPENDENTS: usize = 3;
    /// For such a signal, the list of those that it follows, none of which is such a signal itself.
    const SOURCES: usize = 4;
    /// The link by which its sources or its timer hold it.
    const LINK: usize = 5;
}

/// Holds a signal weakly, except while something listens to it.
struct Link;

impl State for Link {
    const NAME: &'static str = "Link";
}

impl Link {
    const WEAK: usize = 0;
    const STRONG: usize = 1;

    fn to(cx: &Context, signal: Object) -> Object {
        let weak = weak_ref::create(cx, None, signal.into(), Local::UNDEFINED);
        let link = cx.new_stateful(None, Self, [weak.into(), Local::UNDEFINED]);
        signal.set_field(cx, Signal::LINK, link);
        link
    }

    /// The signal, if it is alive and has yet to be aborted.
    fn follow(cx: &Context, link: Local) -> Option<Object> {
        let signal = weak_ref::target(cx, link.as_object()?.object_field(cx, Self::WEAK));
        signal.as_object().filter(|&signal| reason(cx, signal).is_none())
    }
}

/// Keeps a signal alive for as long as it has listeners or dependents that its abort would reach.
pub(super) fn set_listened_to(cx: &Context, signal: Object, has_listeners: bool) {
    let has_dependents = !List::from_stored(signal.field(cx, Signal::DEPENDENTS)).is_empty(cx);
    if let Some(link) = signal.field(cx, Signal::LINK).as_object() {
        link.set_field(cx, Link::STRONG, (has_listeners || has_dependents).then_some(signal));
    }
}

fn add_dependent(cx: &mut Context, source: Object, link: Object) -> Result<()> {
    let dependents = List::from_stored(source.field(cx, Signal::DEPENDENTS));
    // Pruning only when the list has doubled keeps the whole linear.
    if dependents.len(cx) > 2 * source.state::<Signal>(cx).live_dependents.get() {
        cx.for_each_index(0..dependents.len(cx) as u64, |cx, _| {
            let live = dependents.pop_front(cx).filter(|&link| Link::follow(cx, link).is_some());
            live.map_or(Ok(()), |link| dependents.push(cx, link))
        })?;
        source.state::<Signal>(cx).live_dependents.set(dependents.len(cx));
    }
    dependents.push(cx, link)?;
    set_listened_to(cx, source, true);
    Ok(())
}

fn new_signal(cx: &Context) -> Object {
    let mut fields = [Local::UNDEFINED; 6];
    fields[0] = target::new_listener_table(cx);
    fields[Signal::HANDLER] = Local::NULL;
    fields[Signal::DEPENDENTS] = List::new(cx).into();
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
    Ok(this_instance::<Controller>(cx, args)?.object_field(cx, 0))
}

fn this_reason(cx: &Context, args: Args) -> Result<Option<Local>> {
    Ok(reason(cx, this_instance::<Signal>(cx, args)?))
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
            while let Some(link) = dependents.pop_front(cx) {
                Link::follow(cx, link).map_or(Ok(()), |dependent| waiting.push(cx, dependent))?;
            }
            set_listened_to(cx, signal, false);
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
        let Some(signal) = Link::follow(cx, args.captured(cx, 0)) else {
            return Ok(Local::UNDEFINED);
        };
        let cause = exception::new(cx, "TimeoutError", "The operation was aborted due to timeout")?;
        abort(cx, signal, cause.into()).map(|()| Local::UNDEFINED)
    }
    let delay = errors::require_integer(cx, "delay", args.get(cx, 0), 0..=u32::MAX.into())?;
    let signal = new_signal(cx);
    let callback = cx.new_function(name!(""), 0, expire, &[Link::to(cx, signal).into()]);
    let timer = timers::start(cx, timers::Kind::Timeout, delay as f64, callback, &[]);
    timer.local().invoke(cx, name!("unref"), &[])?;
    Ok(signal.into())
}

fn any(cx: &mut Context, args: Args) -> Result<Local> {
    let sources = IteratorRecord::open(cx, args.get(cx, 0))?.to_list(cx)?;
    let (signal, followed) = (new_signal(cx), List::new(cx));
    let link = Link::to(cx, signal);
    signal.set_field(cx, Signal::SOURCES, followed);
    cx.for_each_index(0..sources.len(cx) as u64, |cx, index| {
        let name = format!("signals[{index}]");
        let source = require_signal(cx, &name, sources.get(cx, index as usize))?;
        if let Some(cause) = reason(cx, source) {
            return abort(cx, signal, cause);
        }
        let roots = match source.field(cx, Signal::SOURCES).defined() {
            Some(roots) => List::from_stored(roots).to_vec(cx),
            None => vec![source.into()],
        };
        for root in roots.into_iter().filter_map(Local::as_object) {
            let dependents = List::from_stored(root.field(cx, Signal::DEPENDENTS));
            let newest = dependents.len(cx).checked_sub(1).map(|last| dependents.get(cx, last));
            if !newest.is_some_and(|newest| newest.strict_equals(cx, link)) {
                followed.push(cx, root)?;
                add_dependent(cx, root, link)?;
            }
        }
        Ok(())
    })?;
    Ok(signal.into())
}

fn get_handler(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(this_instance::<Signal>(cx, args)?.field(cx, Signal::HANDLER))
}

fn set_handler(cx: &mut Context, args: Args) -> Result<Local> {
    fn call_handler(cx: &mut Context, args: Args) -> Result<Local> {
        match get_handler(cx, args)?.as_callable(cx) {
            Some(handler) => cx.call(handler, args.this(cx), &[args.get(cx, 0)]),
            None => Ok(Local::UNDEFINED),
        }
    }
    let signal = this_instance::<Signal>(cx, args)?;
    signal.set_field(cx, Signal::HANDLER, args.get(cx, 0).as_object());
    if !signal.state::<Signal>(cx).listens_for_handler.replace(true) {
        let callback = cx.new_function(name!(""), 1, call_handler, &[]).into();
        let kind = cx.static_string(name!("abort"));
        target::add(cx, signal, kind, Listener::default(), [callback, Local::UNDEFINED])?;
    }
    Ok(Local::UNDEFINED)
}
