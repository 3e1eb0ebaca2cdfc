//! `Event` and `CustomEvent`: <https://dom.spec.whatwg.org/#interface-event>

use super::interface::*;
use crate::host::performance;
use crate::runtime::*;
use std::cell::Cell;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Event",
    1,
    |cx, args| construct(cx, args, &PROTOTYPE).map(Local::from),
    Some(&PROTOTYPE),
    &enumerable([
        constant("NONE", 0.0),
        constant("CAPTURING_PHASE", 1.0),
        constant("AT_TARGET", AT_TARGET),
        constant("BUBBLING_PHASE", 3.0),
    ]),
);

static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[intrinsic("constructor", &CONSTRUCTOR), to_string_tag("Event")])
        .with(&[&enumerable([
            method("stopImmediatePropagation", 0, |cx, args| {
                raise(cx, args, Flags::STOPPED | Flags::STOPPED_IMMEDIATELY)
            }),
            method("preventDefault", 0, prevent_default),
            getter("target", |cx, args| read(cx, args, Event::TARGET)),
            getter("currentTarget", current_target),
            getter("srcElement", |cx, args| read(cx, args, Event::TARGET)),
            getter("type", |cx, args| read(cx, args, Event::TYPE)),
            getter("cancelable", |cx, args| Ok(has(cx, args, Flags::CANCELABLE)?.into())),
            getter("defaultPrevented", |cx, args| Ok(has(cx, args, Flags::CANCELED)?.into())),
            getter("timeStamp", |cx, args| Ok(state(cx, args)?.time_stamp.into())),
            method("composedPath", 0, composed_path),
            getter("returnValue", |cx, args| Ok((!has(cx, args, Flags::CANCELED)?).into())),
            getter("bubbles", |cx, args| Ok(has(cx, args, Flags::BUBBLES)?.into())),
            getter("composed", |cx, args| Ok(has(cx, args, Flags::COMPOSED)?.into())),
            getter("eventPhase", |cx, args| {
                Ok(if has(cx, args, Flags::DISPATCHING)? { AT_TARGET } else { 0.0 }.into())
            }),
            getter("cancelBubble", |cx, args| Ok(has(cx, args, Flags::STOPPED)?.into())),
            method("stopPropagation", 0, |cx, args| raise(cx, args, Flags::STOPPED)),
            getter("isTrusted", |cx, args| Ok(has(cx, args, Flags::TRUSTED)?.into())),
        ])])
        .once_filled(|heap, realm, object| add_inspector(heap, realm, object, &INSPECTOR));

static INSPECTOR: Intrinsic = Intrinsic::function(INSPECTOR_NAME, 2, |cx, args| {
    show_properties(cx, args, &["type", "defaultPrevented", "cancelable", "timeStamp"])
});

pub static CUSTOM_CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("CustomEvent", 1, construct_custom, Some(&CUSTOM_PROTOTYPE), &[])
        .inheriting(&CONSTRUCTOR);

static CUSTOM_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CUSTOM_CONSTRUCTOR),
    getter("detail", |cx, args| read(cx, args, Event::DETAIL)).enumerable(),
    to_string_tag("CustomEvent"),
])
.inheriting(&PROTOTYPE);

const AT_TARGET: f64 = 2.0;

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Flags: u16 {
        const BUBBLES = 1;
        const CANCELABLE = 1 << 1;
        const COMPOSED = 1 << 2;
        const TRUSTED = 1 << 3;
        const CANCELED = 1 << 4;
        const STOPPED = 1 << 5;
        const STOPPED_IMMEDIATELY = 1 << 6;
        const DISPATCHING = 1 << 7;
        const IN_PASSIVE_LISTENER = 1 << 8;
    }
}

pub struct Event {
    flags: Cell<Flags>,
    time_stamp: f64,
}

impl State for Event {
    const NAME: &'static str = "Event";
}

impl Event {
    pub const TYPE: usize = 0;
    pub const TARGET: usize = 1;
    const DETAIL: usize = 2;

    pub fn has(&self, flags: Flags) -> bool {
        self.flags.get().contains(flags)
    }

    pub fn set(&self, changed: Flags, is_on: bool) {
        self.flags.update(|flags| if is_on { flags | changed } else { flags - changed });
    }
}

fn create(cx: &Context, prototype: Object, kind: JsString, flags: Flags) -> Object {
    let time_stamp = performance::milliseconds(performance::uptime(cx));
    let event = Event { flags: flags.into(), time_stamp };
    cx.new_stateful(prototype, event, [kind.into(), Local::NULL, Local::NULL])
}

/// An event that the host itself fires.
pub fn new_trusted(cx: &Context, kind: JsString) -> Object {
    create(cx, cx.intrinsic(&PROTOTYPE), kind, Flags::TRUSTED)
}

fn construct(cx: &mut Context, args: Args, fallback: &'static Intrinsic) -> Result<Object> {
    const OPTIONS: [(&str, Flags); 3] = [
        ("bubbles", Flags::BUBBLES),
        ("cancelable", Flags::CANCELABLE),
        ("composed", Flags::COMPOSED),
    ];
    let prototype = instance_prototype(cx, args, fallback)?;
    require_arguments(cx, args, &["type"])?;
    let (kind, mut flags) = (args.get(cx, 0).to_string(cx)?, Flags::empty());
    for (key, bit) in OPTIONS {
        flags.set(bit, flag(cx, args.get(cx, 1), key)?);
    }
    Ok(create(cx, prototype, kind, flags))
}

fn construct_custom(cx: &mut Context, args: Args) -> Result<Local> {
    let event = construct(cx, args, &CUSTOM_PROTOTYPE)?;
    let detail = option(cx, args.get(cx, 1), "detail")?;
    event.set_field(cx, Event::DETAIL, detail.defined().unwrap_or(Local::NULL));
    Ok(event.into())
}

fn state(cx: &Context, args: Args) -> Result<&Event> {
    Ok(this_instance::<Event>(cx, args)?.state(cx))
}

fn read(cx: &Context, args: Args, field: usize) -> Result<Local> {
    Ok(this_instance::<Event>(cx, args)?.field(cx, field))
}

fn has(cx: &Context, args: Args, flags: Flags) -> Result<bool> {
    Ok(state(cx, args)?.has(flags))
}

fn raise(cx: &Context, args: Args, flags: Flags) -> Result<Local> {
    state(cx, args)?.set(flags, true);
    Ok(Local::UNDEFINED)
}

fn prevent_default(cx: &mut Context, args: Args) -> Result<Local> {
    let event = state(cx, args)?;
    if event.has(Flags::CANCELABLE) && !event.has(Flags::IN_PASSIVE_LISTENER) {
        event.set(Flags::CANCELED, true);
    }
    Ok(Local::UNDEFINED)
}

fn current_target(cx: &mut Context, args: Args) -> Result<Local> {
    if has(cx, args, Flags::DISPATCHING)? { read(cx, args, Event::TARGET) } else { Ok(Local::NULL) }
}

fn composed_path(cx: &mut Context, args: Args) -> Result<Local> {
    let target = current_target(cx, args)?.as_object().map(Local::from);
    Ok(cx.new_array(target.as_slice()).into())
}
