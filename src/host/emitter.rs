//! `EventEmitter`, which `process`, its streams and `node:events` share.
//!
//! As in Node, listeners live in the `_events` property, so any object can become an emitter.

use super::errors;
use super::inspect::{self, InspectOptions};
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("EventEmitter", 1, construct, Some(&PROTOTYPE), STATICS);

static STATICS: &[Member] = &[
    intrinsic("EventEmitter", &CONSTRUCTOR).enumerable(),
    constant("defaultMaxListeners", 10.0).attributes(Attributes::PLAIN),
];

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("setMaxListeners", 1, set_max_listeners).enumerable(),
    method("getMaxListeners", 0, get_max_listeners).enumerable(),
    method("emit", 1, emit_method).enumerable(),
    method("addListener", 2, |cx, args| add(cx, args, false)).enumerable(),
    alias("on", "addListener").enumerable(),
    method("prependListener", 2, |cx, args| add(cx, args, true)).enumerable(),
    method("once", 2, |cx, args| add_once(cx, args, "on")).enumerable(),
    method("prependOnceListener", 2, |cx, args| add_once(cx, args, "prependListener")).enumerable(),
    method("removeListener", 2, remove_listener).enumerable(),
    alias("off", "removeListener").enumerable(),
    method("removeAllListeners", 1, remove_all_listeners).enumerable(),
    method("listeners", 1, unwrapped_listeners).enumerable(),
    method("rawListeners", 1, raw_listeners).enumerable(),
    method("listenerCount", 2, listener_count).enumerable(),
    method("eventNames", 0, event_names).enumerable(),
]);

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let emitter = match args.new_target() {
        Some(new_target) => {
            let prototype = new_target.prototype_for_instance(cx, &PROTOTYPE)?;
            cx.new_object_inheriting(Some(prototype))
        }
        None => args.this(cx).to_object(cx)?,
    };
    if !emitter.has_own_property(cx, name!("_events"))? {
        reset(cx, emitter)?;
        emitter.set(cx, name!("_maxListeners"), Local::UNDEFINED)?;
    }
    Ok(args.new_target().map_or(Local::UNDEFINED, |_| emitter.into()))
}

fn reset(cx: &mut Context, emitter: Object) -> Result<Object> {
    let events = cx.new_object_inheriting(None);
    emitter.set(cx, name!("_events"), events)?;
    emitter.set(cx, name!("_eventsCount"), 0)?;
    Ok(events)
}

/// A copy of an event's listeners. Those that `once` added are wrapped.
pub fn listeners(cx: &mut Context, emitter: Object, event: impl ToKey) -> Result<Vec<Local>> {
    let Some(events) = emitter.get(cx, name!("_events"))?.as_object() else {
        return Ok(Vec::new());
    };
    match events.get(cx, event)?.as_object() {
        Some(only) if only.inside(cx).is_callable() => Ok(vec![only.into()]),
        Some(several) => several.to_arguments(cx),
        None => Ok(Vec::new()),
    }
}

fn store(cx: &mut Context, emitter: Object, event: Key, listeners: &[Local]) -> Result<()> {
    let events = match emitter.get(cx, name!("_events"))?.as_object() {
        Some(events) => events,
        None => reset(cx, emitter)?,
    };
    let had_any = events.has_own_property(cx, event)?;
    match listeners {
        [] => events.delete(cx, event)?,
        [only] => events.set(cx, event, *only)?,
        _ => events.set(cx, event, cx.new_array(listeners))?,
    }
    let count = emitter.get(cx, name!("_eventsCount"))?.as_number().unwrap_or(0.0);
    let change = f64::from(!listeners.is_empty()) - f64::from(had_any);
    emitter.set(cx, name!("_eventsCount"), count + change)
}

/// Calls an event's listeners, and says whether there were any.
pub fn emit(
    cx: &mut Context,
    emitter: Object,
    event: impl ToKey,
    arguments: &[Local],
) -> Result<bool> {
    let listeners = listeners(cx, emitter, event)?;
    for &listener in &listeners {
        cx.scope(|cx| cx.call(listener, emitter, arguments).map(drop))?;
    }
    Ok(!listeners.is_empty())
}

fn emitter_and_event(cx: &mut Context, args: Args) -> Result<(Object, Key)> {
    Ok((args.this(cx).to_object(cx)?, args.get(cx, 0).to_property_key(cx)?))
}

fn emit_method(cx: &mut Context, args: Args) -> Result<Local> {
    let (emitter, event) = emitter_and_event(cx, args)?;
    let was_heard = emit(cx, emitter, event, &args.rest(cx, 1))?;
    if was_heard || !event.is(cx, name!("error")) {
        return Ok(was_heard.into());
    }
    let reason = args.get(cx, 1);
    if reason.instance_of(cx, cx.core(Core::Error).into())? {
        return Err(cx.throw(reason));
    }
    let shown = inspect::inspect(cx, reason, &InspectOptions::default())?;
    let message = format!("Unhandled error. ({shown})");
    let error = errors::new_coded(cx, ErrorKind::Error, "ERR_UNHANDLED_ERROR", &message)?;
    error.put(cx, name!("context"), reason, Attributes::PLAIN);
    Err(cx.throw(error))
}

/// The function that the script gave, whether or not `once` has wrapped it.
fn unwrap(cx: &mut Context, listener: Local) -> Result<Local> {
    Ok(listener.get(cx, name!("listener"))?.defined().unwrap_or(listener))
}

fn is_listener(cx: &mut Context, stored: Local, wanted: Local) -> Result<bool> {
    Ok(stored.strict_equals(cx, wanted) || unwrap(cx, stored)?.strict_equals(cx, wanted))
}

pub fn add(cx: &mut Context, args: Args, is_first: bool) -> Result<Local> {
    let (emitter, event) = emitter_and_event(cx, args)?;
    let listener = errors::require_function(cx, "listener", args.get(cx, 1))?.into();
    let announced = [args.get(cx, 0), unwrap(cx, listener)?];
    emit(cx, emitter, name!("newListener"), &announced)?;
    let events = emitter.get(cx, name!("_events"))?;
    if events.is_object()
        && let Some(several) = events.get(cx, event)?.as_object()
        && several.inside(cx).array_length().is_some()
    {
        several.local().invoke(
            cx,
            if is_first { name!("unshift") } else { name!("push") },
            &[listener],
        )?;
        return Ok(emitter.into());
    }
    let mut all = listeners(cx, emitter, event)?;
    all.insert(if is_first { 0 } else { all.len() }, listener);
    store(cx, emitter, event, &all)?;
    Ok(emitter.into())
}

fn add_once(cx: &mut Context, args: Args, adder: &str) -> Result<Local> {
    let listener = errors::require_function(cx, "listener", args.get(cx, 1))?;
    let (emitter, event) = (args.this(cx), args.get(cx, 0));
    let captures = [emitter, event, listener.into()];
    let wrapper = cx.new_function(name!("onceWrapper"), 0, call_once, &captures);
    wrapper.set(cx, name!("listener"), listener)?;
    emitter.invoke(cx, adder, &[event, wrapper.into()])?;
    Ok(emitter)
}

fn call_once(cx: &mut Context, args: Args) -> Result<Local> {
    let [emitter, event, listener] = [0, 1, 2].map(|index| args.captured(cx, index));
    if listener.is_undefined() {
        return Ok(Local::UNDEFINED);
    }
    args.set_captured(cx, 2, Local::UNDEFINED);
    emitter.invoke(cx, name!("removeListener"), &[event, args.callee(cx).into()])?;
    cx.call(listener, emitter, &args.rest(cx, 0))
}

fn remove_listener(cx: &mut Context, args: Args) -> Result<Local> {
    let (emitter, event) = emitter_and_event(cx, args)?;
    let listener = errors::require_function(cx, "listener", args.get(cx, 1))?;
    remove(cx, emitter, event, listener.into())?;
    Ok(emitter.into())
}

fn remove(cx: &mut Context, emitter: Object, event: Key, listener: Local) -> Result<()> {
    let mut all = listeners(cx, emitter, event)?;
    let position = cx.find_map((0..all.len()).rev(), |cx, index| {
        Ok(is_listener(cx, all[index], listener)?.then_some(index))
    })?;
    let Some(position) = position else { return Ok(()) };
    let announced = [event.to_value(cx), unwrap(cx, all.remove(position))?];
    store(cx, emitter, event, &all)?;
    emit(cx, emitter, name!("removeListener"), &announced).map(drop)
}

fn events_of(cx: &mut Context, emitter: Object) -> Result<Vec<Key>> {
    let events = emitter.get(cx, name!("_events"))?.as_object();
    events.map_or(Ok(Vec::new()), |events| events.own_keys(cx))
}

fn remove_all_listeners(cx: &mut Context, args: Args) -> Result<Local> {
    let (emitter, event) = emitter_and_event(cx, args)?;
    let mut events = if args.is_empty() { events_of(cx, emitter)? } else { vec![event] };
    // Those who listen for removals go last, so that they hear of the others.
    events.sort_by_key(|event| event.is(cx, name!("removeListener")));
    for event in events {
        if listeners(cx, emitter, name!("removeListener"))?.is_empty() {
            store(cx, emitter, event, &[])?;
        }
        for listener in listeners(cx, emitter, event)?.into_iter().rev() {
            cx.scope(|cx| remove(cx, emitter, event, listener))?;
        }
    }
    Ok(emitter.into())
}

fn raw_listeners(cx: &mut Context, args: Args) -> Result<Local> {
    let (emitter, event) = emitter_and_event(cx, args)?;
    let all = listeners(cx, emitter, event)?;
    Ok(cx.new_array(&all).into())
}

fn unwrapped_listeners(cx: &mut Context, args: Args) -> Result<Local> {
    let (emitter, event) = emitter_and_event(cx, args)?;
    let all = listeners(cx, emitter, event)?.into_iter().map(|listener| unwrap(cx, listener));
    let all = all.collect::<Result<Vec<_>>>()?;
    Ok(cx.new_array(&all).into())
}

fn listener_count(cx: &mut Context, args: Args) -> Result<Local> {
    let (emitter, event) = emitter_and_event(cx, args)?;
    let (wanted, mut count) = (args.get(cx, 1), 0);
    for listener in listeners(cx, emitter, event)? {
        count += usize::from(wanted.is_nullish() || is_listener(cx, listener, wanted)?);
    }
    Ok(count.into())
}

fn event_names(cx: &mut Context, args: Args) -> Result<Local> {
    let events = events_of(cx, args.this(cx).to_object(cx)?)?;
    let names: Vec<_> = events.into_iter().map(|event| event.to_value(cx)).collect();
    Ok(cx.new_array(&names).into())
}

fn set_max_listeners(cx: &mut Context, args: Args) -> Result<Local> {
    let (emitter, limit) = (args.this(cx).to_object(cx)?, args.get(cx, 0));
    match limit.as_number() {
        Some(0.0..) => emitter.set(cx, name!("_maxListeners"), limit).map(|()| emitter.into()),
        Some(_) => Err(errors::out_of_range(cx, "setMaxListeners", ">= 0", limit)),
        None => Err(errors::invalid_type(cx, "setMaxListeners", "of type number", limit)),
    }
}

fn get_max_listeners(cx: &mut Context, args: Args) -> Result<Local> {
    match args.this(cx).get(cx, name!("_maxListeners"))?.defined() {
        Some(limit) => Ok(limit),
        None => cx.intrinsic(&CONSTRUCTOR).get(cx, name!("defaultMaxListeners")),
    }
}
