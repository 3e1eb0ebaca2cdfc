//! `EventTarget`: <https://dom.spec.whatwg.org/#interface-eventtarget>

use super::abort::{self, Signal};
use super::event::{Event, Flags};
use super::interface::*;
use crate::host::{errors, event_loop};
use crate::runtime::*;
use std::cell::Cell;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("EventTarget", 0, construct, Some(&PROTOTYPE), &[]);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("addEventListener", 2, add_event_listener).enumerable(),
    method("removeEventListener", 2, remove_event_listener).enumerable(),
    method("dispatchEvent", 1, dispatch_event).enumerable(),
    to_string_tag("EventTarget"),
]);

struct Target;

impl State for Target {
    const NAME: &'static str = "EventTarget";
}

/// The first field of a target, and of a signal: an object with a list for each type of event.
const LISTENERS: usize = 0;

#[derive(Default)]
pub struct Listener {
    captures: bool,
    is_once: bool,
    is_passive: bool,
    is_removed: Cell<bool>,
    /// The host's own listeners run even after `stopImmediatePropagation`.
    is_unstoppable: Cell<bool>,
}

impl State for Listener {
    const NAME: &'static str = "EventListener";
}

impl Listener {
    const CALLBACK: usize = 0;
    const SIGNAL: usize = 1;

    fn is_live(cx: &Context, listener: Object) -> bool {
        let signal = listener.field(cx, Self::SIGNAL).as_object();
        !listener.state::<Self>(cx).is_removed.get()
            && signal.is_none_or(|signal| abort::reason(cx, signal).is_none())
    }
}

pub fn new_listener_table(cx: &Context) -> Local {
    cx.new_object_inheriting(None).into()
}

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let prototype = instance_prototype(cx, args, &PROTOTYPE)?;
    Ok(cx.new_stateful(prototype, Target, [new_listener_table(cx)]).into())
}

fn this_target(cx: &Context, args: Args) -> Result<Object> {
    args.this(cx).as_stateful::<Signal>(cx).map_or_else(|| this_instance::<Target>(cx, args), Ok)
}

/// The listeners for a type of event. Those that have been removed are forgotten here.
fn listeners(cx: &mut Context, target: Object, kind: JsString) -> Result<Vec<Object>> {
    let table = target.object_field(cx, LISTENERS);
    let Some(stored) = table.get(cx, kind)?.defined() else { return Ok(Vec::new()) };
    let stored = List::from_stored(stored).to_vec(cx);
    cx.work(stored.len())?;
    let all = stored.iter().filter_map(|listener| listener.as_object());
    let live: Vec<_> = all.filter(|&listener| Listener::is_live(cx, listener)).collect();
    if live.len() < stored.len() {
        store(cx, target, kind, &live);
    }
    Ok(live)
}

fn store(cx: &Context, target: Object, kind: JsString, listeners: &[Object]) {
    let list = cx.new_array(&listeners.iter().map(|it| it.local()).collect::<Vec<_>>());
    target.object_field(cx, LISTENERS).put(cx, kind, list, Attributes::PLAIN);
    if target.inside(cx).state::<Signal>().is_some() && kind.text(cx) == "abort" {
        abort::set_listened_to(
            cx,
            target,
            !listeners.is_empty() && abort::reason(cx, target).is_none(),
        );
    }
}

fn find(cx: &Context, listeners: &[Object], callback: Local, captures: bool) -> Option<Object> {
    listeners.iter().copied().find(|listener| {
        listener.state::<Listener>(cx).captures == captures
            && listener.field(cx, Listener::CALLBACK).strict_equals(cx, callback)
    })
}

/// `signal` is an `AbortSignal` that removes the listener, or `undefined`.
pub fn add(
    cx: &mut Context,
    target: Object,
    kind: JsString,
    listener: Listener,
    [callback, signal]: [Local; 2],
) -> Result<()> {
    let mut all = listeners(cx, target, kind)?;
    if find(cx, &all, callback, listener.captures).is_none() {
        all.push(cx.new_stateful(None, listener, [callback, signal]));
        store(cx, target, kind, &all);
    }
    Ok(())
}

fn read_capture(cx: &mut Context, options: Local) -> Result<bool> {
    if options.is_object() { flag(cx, options, "capture") } else { Ok(options.to_boolean(cx)) }
}

fn add_event_listener(cx: &mut Context, args: Args) -> Result<Local> {
    let target = this_target(cx, args)?;
    require_arguments(cx, args, &["type", "listener"])?;
    let kind = args.get(cx, 0).to_string(cx)?;
    let (callback, options) = (args.get(cx, 1), args.get(cx, 2));
    let listener = Listener {
        captures: read_capture(cx, options)?,
        is_once: flag(cx, options, "once")?,
        is_passive: flag(cx, options, "passive")?,
        ..Listener::default()
    };
    let signal = abort::signal_option(cx, options)?.map_or(Local::UNDEFINED, Local::from);
    if callback.is_object() {
        add(cx, target, kind, listener, [callback, signal])?;
    } else if !callback.is_nullish() {
        return Err(errors::invalid_type(cx, "listener", "an instance of EventListener", callback));
    }
    Ok(Local::UNDEFINED)
}

fn remove_event_listener(cx: &mut Context, args: Args) -> Result<Local> {
    let target = this_target(cx, args)?;
    require_arguments(cx, args, &["type", "listener"])?;
    let (kind, captures) = (args.get(cx, 0).to_string(cx)?, read_capture(cx, args.get(cx, 2))?);
    let all = listeners(cx, target, kind)?;
    if let Some(listener) = find(cx, &all, args.get(cx, 1), captures) {
        listener.state::<Listener>(cx).is_removed.set(true);
        listener.set_field(cx, Listener::CALLBACK, Local::UNDEFINED);
        // This forgets it, and may let go of a signal.
        listeners(cx, target, kind)?;
    }
    Ok(Local::UNDEFINED)
}

/// The listeners of the target and the type that are the first two arguments.
fn listeners_of_argument(cx: &mut Context, args: Args) -> Result<Vec<Object>> {
    let (given, kind) = (args.get(cx, 0), args.get(cx, 1).to_string(cx)?);
    match given.as_stateful::<Signal>(cx).or(given.as_stateful::<Target>(cx)) {
        Some(target) => listeners(cx, target, kind),
        None => Ok(Vec::new()),
    }
}

pub(super) fn list_callbacks(cx: &mut Context, args: Args) -> Result<Local> {
    let all = listeners_of_argument(cx, args)?;
    let callbacks: Vec<_> = all.iter().map(|it| it.field(cx, Listener::CALLBACK)).collect();
    Ok(cx.new_array(&callbacks).into())
}

pub(super) fn resist_stop_propagation(cx: &mut Context, args: Args) -> Result<Local> {
    let all = listeners_of_argument(cx, args)?;
    if let Some(listener) = find(cx, &all, args.get(cx, 2), false) {
        listener.state::<Listener>(cx).is_unstoppable.set(true);
    }
    Ok(Local::UNDEFINED)
}

fn dispatch_event(cx: &mut Context, args: Args) -> Result<Local> {
    let target = this_target(cx, args)?;
    require_arguments(cx, args, &["event"])?;
    let Some(event) = args.get(cx, 0).as_stateful::<Event>(cx) else {
        return Err(errors::invalid_type(cx, "event", "an instance of Event", args.get(cx, 0)));
    };
    if event.state::<Event>(cx).has(Flags::DISPATCHING) {
        let kind = cx.describe(event.field(cx, Event::TYPE));
        let message = format!("The event {kind} is already being dispatched");
        return Err(errors::coded(cx, ErrorKind::Error, "ERR_EVENT_RECURSION", message));
    }
    dispatch(cx, target, event)?;
    Ok((!event.state::<Event>(cx).has(Flags::CANCELED)).into())
}

pub fn dispatch(cx: &mut Context, target: Object, event: Object) -> Result<()> {
    let kind = event.field(cx, Event::TYPE).to_string(cx)?;
    event.set_field(cx, Event::TARGET, target);
    event.state::<Event>(cx).set(Flags::DISPATCHING, true);
    for listener in listeners(cx, target, kind)? {
        let is_stopped = event.state::<Event>(cx).has(Flags::STOPPED_IMMEDIATELY)
            && !listener.state::<Listener>(cx).is_unstoppable.get();
        if !is_stopped && Listener::is_live(cx, listener) {
            cx.scope(|cx| notify(cx, listener, target, event).or_else(|it| report(cx, it)))?;
        }
    }
    event.state::<Event>(cx).set(Flags::DISPATCHING | Flags::IN_PASSIVE_LISTENER, false);
    Ok(())
}

fn notify(cx: &mut Context, listener: Object, target: Object, event: Object) -> Result<()> {
    let state = listener.state::<Listener>(cx);
    state.is_removed.set(state.is_once);
    event.state::<Event>(cx).set(Flags::IN_PASSIVE_LISTENER, state.is_passive);
    let callback = listener.field(cx, Listener::CALLBACK);
    if callback.as_callable(cx).is_some() {
        cx.call(callback, target, &[event.into()])?;
    } else if let Some(handle) = callback.get_method(cx, name!("handleEvent"))? {
        cx.call(handle, callback, &[event.into()])?;
    }
    Ok(())
}

/// A listener's exception spares the other listeners, and is uncaught on the next tick.
fn report(cx: &Context, thrown: Throw) -> Result<()> {
    let rethrow = cx.new_function(name!(""), 1, |cx, args| Err(cx.throw(args.get(cx, 0))), &[]);
    event_loop::next_tick(cx, rethrow, &[cx.catch(thrown)?])
}
