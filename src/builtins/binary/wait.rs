//! `Atomics.wait`, `Atomics.waitAsync` and `Atomics.notify`.

use super::atomics::Place;
use super::{TypedArray, to_bits};
use crate::base::time::{Duration, Instant};
use crate::heap::{ElementKind, Waiter};
use crate::runtime::*;
use std::cell::Cell;

/// A blocked thread wakes this often to see whether a limit has passed.
const LIMIT_CHECK_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Default)]
struct BlockingForbidden(Cell<bool>);

/// Makes `Atomics.wait` throw in this context, as it does on a browser's main thread.
pub fn forbid_blocking(cx: &Context) {
    cx.extension::<BlockingForbidden>().0.set(true);
}

fn is_waitable(array: TypedArray) -> bool {
    matches!(array.kind, ElementKind::Int32 | ElementKind::BigInt64)
}

/// The arguments of a wait: <https://tc39.es/ecma262/#sec-dowait>
struct Request {
    place: Place,
    expected: u64,
    timeout: Option<Duration>,
}

impl Request {
    fn read(cx: &mut Context, args: Args) -> Result<Self> {
        let place = Place::read(cx, args, "a shared Int32Array or BigInt64Array", |cx, array| {
            is_waitable(array) && array.data(cx).buffer_data().is_shared()
        })?;
        let expected = to_bits(cx, place.array.kind, args.get(cx, 2))?;
        let seconds = args.get(cx, 3).to_number(cx)? / 1000.0;
        // NaN, like anything too long to represent, is for ever.
        let timeout = Duration::try_from_secs_f64(seconds.clamp(0.0, f64::INFINITY)).ok();
        Ok(Self { place, expected, timeout })
    }

    /// Starts to wait, unless the element is not as expected.
    fn start(&self, cx: &Context) -> Result<Option<Wait>> {
        let element = self.place.bytes(cx)?;
        let is_expected = || element.update_atomically(|_| None) == self.expected;
        let memory = self.place.array.data(cx).buffer_data().shared_memory();
        let waiter = memory.and_then(|memory| memory.wait_if(element.offset(), is_expected));
        let deadline = self.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Ok(waiter.map(|waiter| Wait { waiter, deadline }))
    }
}

struct Wait {
    waiter: Waiter,
    deadline: Option<Instant>,
}

impl Wait {
    /// How the wait ended, if it has.
    fn outcome(&self, cx: &Context) -> Option<JsString> {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late {
            // A notification that has counted this waiter wins over the clock.
            self.waiter.leave();
        }
        match self.waiter.is_notified() {
            true => Some(cx.static_string(name!("ok"))),
            false => is_late.then(|| cx.static_string(name!("timed-out"))),
        }
    }
}

/// <https://tc39.es/ecma262/#sec-atomics.wait>
pub(super) fn wait(cx: &mut Context, args: Args) -> Result<Local> {
    let request = Request::read(cx, args)?;
    if cx.extension::<BlockingForbidden>().0.get() {
        return Err(cx.type_error("Atomics.wait cannot be called in this context"));
    }
    let Some(wait) = request.start(cx)? else {
        return Ok(cx.static_string(name!("not-equal")).into());
    };
    loop {
        if let Some(outcome) = wait.outcome(cx) {
            return Ok(outcome.into());
        }
        let left = wait.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        std::thread::park_timeout(left.unwrap_or(Duration::MAX).min(LIMIT_CHECK_INTERVAL));
        // Waiting spends fuel too, or a script with a fuel limit could wait for ever.
        cx.work(LIMIT_CHECK_INTERVAL.as_micros() as usize)?;
        cx.check_limits()?;
    }
}

/// <https://tc39.es/ecma262/#sec-atomics.waitasync>
pub(super) fn wait_async(cx: &mut Context, args: Args) -> Result<Local> {
    let request = Request::read(cx, args)?;
    let value: Local = match request.start(cx)? {
        None => cx.static_string(name!("not-equal")).into(),
        Some(_) if request.timeout == Some(Duration::ZERO) => {
            cx.static_string(name!("timed-out")).into()
        }
        Some(wait) => promise_outcome(cx, wait).object().into(),
    };
    let result = cx.new_object();
    result.put(cx, name!("async"), value.is_object(), Attributes::PLAIN);
    result.put(cx, name!("value"), value, Attributes::PLAIN);
    Ok(result.into())
}

fn promise_outcome(cx: &Context, wait: Wait) -> Promise {
    let promise = Promise::new(cx);
    let root = cx.persist(promise.object());
    cx.add_pending_task(move |cx| {
        let Some(outcome) = wait.outcome(cx) else { return Ok(Progress::Waiting(wait.deadline)) };
        Promise::from_stored(cx.persisted(&root)).fulfill(cx, outcome);
        Ok(Progress::Done)
    });
    promise
}

/// <https://tc39.es/ecma262/#sec-atomics.notify>
pub(super) fn notify(cx: &mut Context, args: Args) -> Result<Local> {
    let Place { array, index } =
        Place::read(cx, args, "an Int32Array or a BigInt64Array", |_, array| is_waitable(array))?;
    let count = match args.get(cx, 2).defined() {
        Some(count) => count.to_integer_or_infinity(cx)? as usize,
        None => usize::MAX,
    };
    let data = array.data(cx);
    let offset = data.extent.offset + index * array.kind.size();
    Ok(data.buffer_data().shared_memory().map_or(0, |memory| memory.notify(offset, count)).into())
}
