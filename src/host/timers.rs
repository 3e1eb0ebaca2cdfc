//! `setTimeout`, `setInterval` and `setImmediate`, and the objects that they return.

use super::web::interface::illegal_constructor;
use super::{embedded, errors, event_loop, performance};
use crate::base::time::{Duration, Instant};
use crate::heap::{Heap, ObjectRef, Persistent, Realm, Value};
use crate::runtime::*;
use foldhash::HashMap;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

pub static SET_TIMEOUT: Intrinsic =
    Intrinsic::function("setTimeout", 2, |cx, args| set(cx, args, Kind::Timeout))
        .once_filled(|heap, realm, object| add_promise_form(heap, realm, object, &SLEEP));
pub static SET_INTERVAL: Intrinsic =
    Intrinsic::function("setInterval", 2, |cx, args| set(cx, args, Kind::Interval));
pub static SET_IMMEDIATE: Intrinsic =
    Intrinsic::function("setImmediate", 1, |cx, args| set(cx, args, Kind::Immediate))
        .once_filled(|heap, realm, object| add_promise_form(heap, realm, object, &NEXT_TURN));
pub static CLEAR_TIMEOUT: Intrinsic = Intrinsic::function("clearTimeout", 1, clear);
pub static CLEAR_INTERVAL: Intrinsic = Intrinsic::function("clearInterval", 1, clear);
pub static CLEAR_IMMEDIATE: Intrinsic = Intrinsic::function("clearImmediate", 1, |cx, args| {
    let timer = args.get(cx, 0).as_stateful::<Timer>(cx);
    if let Some(timer) = timer.filter(|timer| timer.state::<Timer>(cx).kind == Kind::Immediate) {
        cancel(cx, timer);
    }
    Ok(Local::UNDEFINED)
});

static SLEEP: Intrinsic =
    Intrinsic::function("", 0, |cx, _| embedded::export(cx, "timers_promises.js", "sleep"));
static NEXT_TURN: Intrinsic =
    Intrinsic::function("", 0, |cx, _| embedded::export(cx, "timers_promises.js", "nextTurn"));

/// Gives a function the getter that `util.promisify` looks for.
fn add_promise_form<'gc>(
    heap: &Heap<'gc>,
    realm: Realm<'gc>,
    function: ObjectRef<'gc>,
    getter: &'static Intrinsic,
) {
    let key = heap.registered_symbol(heap.static_string(name!("nodejs.util.promisify.custom")));
    let accessor = heap.new_accessor(realm.intrinsic(heap, getter).into(), Value::UNDEFINED);
    function.put_own(heap, key.into(), accessor.into(), Attributes::ACCESSOR);
}

static TIMEOUT: Intrinsic =
    Intrinsic::constructor("Timeout", 0, illegal_constructor, Some(&TIMEOUT_PROTOTYPE), &[]);

static TIMEOUT_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &TIMEOUT),
    method("refresh", 0, refresh),
    method("close", 0, close),
    symbol_method(WellKnown::ToPrimitive, 0, |cx, args| {
        Ok(args.this_stateful::<Timer>(cx)?.state::<Timer>(cx).id.into())
    }),
])
.with(&[COMMON_METHODS]);

static IMMEDIATE: Intrinsic =
    Intrinsic::constructor("Immediate", 0, illegal_constructor, Some(&IMMEDIATE_PROTOTYPE), &[]);

static IMMEDIATE_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[intrinsic("constructor", &IMMEDIATE)]).with(&[COMMON_METHODS]);

const COMMON_METHODS: &[Member] = &[
    method("ref", 0, |cx, args| set_referenced(cx, args, true)),
    method("unref", 0, |cx, args| set_referenced(cx, args, false)),
    method("hasRef", 0, |cx, args| {
        Ok(args.this_stateful::<Timer>(cx)?.state::<Timer>(cx).is_referenced.get().into())
    }),
    getter("_destroyed", |cx, args| {
        Ok(args.this_stateful::<Timer>(cx)?.state::<Timer>(cx).turn.get().is_none().into())
    }),
    symbol_method(WellKnown::Dispose, 0, close),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Timeout,
    Interval,
    Immediate,
}

/// A timer's place in its queue: the millisecond that it is due, then the order of scheduling.
type Turn = (u64, u64);

struct Timer {
    id: u64,
    kind: Kind,
    delay: u64,
    /// Absent unless it is scheduled.
    turn: Cell<Option<Turn>>,
    /// Whether it keeps the event loop going.
    is_referenced: Cell<bool>,
}

impl Timer {
    /// Becomes `undefined` when the timer is cleared.
    const CALLBACK: usize = 0;
    const ARGUMENTS: usize = 1;
}

impl State for Timer {
    const NAME: &'static str = "Timeout";

    /// Its entries in the schedule.
    fn owned_bytes(&self) -> usize {
        96
    }
}

#[derive(Default)]
struct Schedule {
    serial: Cell<u64>,
    scheduled: RefCell<HashMap<u64, Persistent>>,
    timeouts: RefCell<BTreeMap<Turn, u64>>,
    immediates: RefCell<BTreeMap<Turn, u64>>,
    referenced_count: Cell<usize>,
    /// The id of the referenced timeout whose callback is running, until it is cleared.
    firing: Cell<Option<u64>>,
}

impl Schedule {
    fn next_serial(&self) -> u64 {
        self.serial.update(|serial| serial + 1);
        self.serial.get()
    }

    fn queue(&self, kind: Kind) -> &RefCell<BTreeMap<Turn, u64>> {
        if kind == Kind::Immediate { &self.immediates } else { &self.timeouts }
    }

    fn find(&self, cx: &Context, id: u64) -> Option<Object> {
        cx.persisted(self.scheduled.borrow().get(&id)?).as_object()
    }

    fn add(&self, cx: &Context, object: Object, start: u64) {
        let timer = object.state::<Timer>(cx);
        self.remove(timer);
        let turn = (start + timer.delay, self.next_serial());
        timer.turn.set(Some(turn));
        self.queue(timer.kind).borrow_mut().insert(turn, timer.id);
        self.scheduled.borrow_mut().insert(timer.id, cx.persist(object));
        self.referenced_count.update(|count| count + usize::from(timer.is_referenced.get()));
    }

    fn remove(&self, timer: &Timer) {
        self.firing.update(|id| id.filter(|&id| id != timer.id));
        if let Some(turn) = timer.turn.take() {
            self.queue(timer.kind).borrow_mut().remove(&turn);
            self.scheduled.borrow_mut().remove(&timer.id);
            self.referenced_count.update(|count| count - usize::from(timer.is_referenced.get()));
        }
    }
}

fn now(cx: &Context) -> u64 {
    performance::origin(cx).elapsed().as_millis() as u64
}

/// Calls back after `delay` milliseconds, and gives the `Timeout` or `Immediate`.
pub fn start(
    cx: &Context,
    kind: Kind,
    delay: f64,
    callback: Object,
    arguments: &[Local],
) -> Object {
    let (prototype, delay) = match kind {
        Kind::Immediate => (&IMMEDIATE_PROTOTYPE, 0),
        _ if (1.0..=f64::from(i32::MAX)).contains(&delay) => (&TIMEOUT_PROTOTYPE, delay as u64),
        _ => (&TIMEOUT_PROTOTYPE, 1),
    };
    let schedule = cx.extension::<Schedule>();
    let id = schedule.next_serial();
    let timer = Timer { id, kind, delay, turn: None.into(), is_referenced: true.into() };
    let fields = [cx.bind_async_context(callback).into(), cx.new_array(arguments).into()];
    let timer = cx.new_stateful(cx.intrinsic(prototype), timer, fields);
    schedule.add(cx, timer, now(cx));
    timer
}

/// Cancels what [`start`] gave.
pub fn cancel(cx: &Context, timer: Object) {
    cx.extension::<Schedule>().remove(timer.state(cx));
    timer.set_field(cx, Timer::CALLBACK, Local::UNDEFINED);
}

pub(super) fn cancel_all(cx: &Context) {
    let scheduled = cx.extension::<Schedule>().scheduled.take();
    let timers = scheduled.values().filter_map(|root| cx.persisted(root).as_object());
    timers.for_each(|timer| cancel(cx, timer));
}

fn set(cx: &mut Context, args: Args, kind: Kind) -> Result<Local> {
    let callback = errors::require_function(cx, "callback", args.get(cx, 0))?;
    let (delay, arguments) = match kind {
        Kind::Immediate => (0.0, args.rest(cx, 1)),
        _ => (args.get(cx, 1).to_number(cx)?, args.rest(cx, 2)),
    };
    Ok(start(cx, kind, delay, callback, &arguments).into())
}

fn clear(cx: &mut Context, args: Args) -> Result<Local> {
    let value = args.get(cx, 0);
    let timer = match value.as_number().is_some() || value.as_string().is_some() {
        true => {
            let id = value.to_number(cx)?;
            cx.extension::<Schedule>().find(cx, id as u64).filter(|_| id.fract() == 0.0)
        }
        false => value.as_stateful::<Timer>(cx),
    };
    if let Some(timer) = timer {
        cancel(cx, timer);
    }
    Ok(Local::UNDEFINED)
}

fn close(cx: &mut Context, args: Args) -> Result<Local> {
    cancel(cx, args.this_stateful::<Timer>(cx)?);
    Ok(args.this(cx))
}

fn refresh(cx: &mut Context, args: Args) -> Result<Local> {
    let timer = args.this_stateful::<Timer>(cx)?;
    if timer.field(cx, Timer::CALLBACK).is_object() {
        cx.extension::<Schedule>().add(cx, timer, now(cx));
    }
    Ok(timer.into())
}

fn set_referenced(cx: &mut Context, args: Args, is_referenced: bool) -> Result<Local> {
    let timer = args.this_stateful::<Timer>(cx)?.state::<Timer>(cx);
    let was_referenced = timer.is_referenced.replace(is_referenced);
    if timer.turn.get().is_some() {
        let count = &cx.extension::<Schedule>().referenced_count;
        count.set(count.get() + usize::from(is_referenced) - usize::from(was_referenced));
    }
    Ok(args.this(cx))
}

pub fn queue_microtask(cx: &mut Context, args: Args) -> Result<Local> {
    let callback = errors::require_function(cx, "callback", args.get(cx, 0))?;
    cx.enqueue_call(callback, &[]);
    Ok(Local::UNDEFINED)
}

/// Runs the timers of one queue that are due, but none that those schedule.
pub(super) fn run_due(cx: &mut Context, kind: Kind) -> Result<()> {
    let schedule = cx.extension::<Schedule>();
    let last = (now(cx), schedule.serial.get());
    cx.repeat(|cx| {
        let first = schedule.queue(kind).borrow().first_key_value().map(|(&turn, &id)| (turn, id));
        let due = first.filter(|&(turn, _)| turn <= last).and_then(|(_, id)| schedule.find(cx, id));
        let Some(timer) = due else { return Ok(Some(())) };
        fire(cx, &schedule, timer)?;
        event_loop::run_microtasks(cx).map(|()| None)
    })
}

fn fire(cx: &mut Context, schedule: &Schedule, timer: Object) -> Result<()> {
    let started = now(cx);
    let state = timer.state::<Timer>(cx);
    schedule.remove(state);
    let is_counted = state.kind != Kind::Immediate && state.is_referenced.get();
    schedule.firing.set(is_counted.then_some(state.id));
    let arguments = List::from_stored(timer.field(cx, Timer::ARGUMENTS)).to_vec(cx);
    let called = cx.call(timer.field(cx, Timer::CALLBACK), timer, &arguments);
    schedule.firing.set(None);
    let repeats = timer.state::<Timer>(cx).kind == Kind::Interval;
    // An interval that was stopped, as by Ctrl-C, would only hang again.
    if repeats && timer.field(cx, Timer::CALLBACK).is_object() && cx.stopped().is_none() {
        schedule.add(cx, timer, started);
    }
    called.map(drop)
}

/// Whether any timer keeps the event loop going.
pub(super) fn any_referenced(cx: &Context) -> bool {
    cx.extension::<Schedule>().referenced_count.get() > 0
}

/// How many timeouts and how many immediates do.
pub(super) fn count_referenced(cx: &Context) -> [usize; 2] {
    let schedule = cx.extension::<Schedule>();
    let is_referenced = |id: &&u64| {
        schedule.find(cx, **id).is_some_and(|timer| timer.state::<Timer>(cx).is_referenced.get())
    };
    let immediates = schedule.immediates.borrow().values().filter(is_referenced).count();
    let timeouts = schedule.referenced_count.get() - immediates;
    [timeouts + usize::from(schedule.firing.get().is_some()), immediates]
}

pub(super) fn next_due(cx: &Context) -> Option<Instant> {
    let schedule = cx.extension::<Schedule>();
    let first = |kind| schedule.queue(kind).borrow().first_key_value().map(|(turn, _)| turn.0);
    let due = first(Kind::Immediate).or_else(|| first(Kind::Timeout))?;
    Some(performance::origin(cx) + Duration::from_millis(due))
}
