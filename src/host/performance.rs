//! `performance`, and the clock that it shares with timers and `process.hrtime`.

use crate::runtime::*;
use jiff::Timestamp;
use std::cell::OnceCell;
use std::time::{Duration, Instant};

pub static PERFORMANCE: Intrinsic = Intrinsic::object(&[]).inheriting(&PROTOTYPE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    method("now", 0, |cx, _| Ok(milliseconds(uptime(cx)).into())).enumerable(),
    getter("timeOrigin", |cx, _| Ok(milliseconds_since_1970(start(cx).date).into())).enumerable(),
    to_string_tag("Performance"),
]);

#[derive(Clone, Copy)]
struct Origin {
    instant: Instant,
    date: Timestamp,
}

fn start(cx: &Context) -> Origin {
    let origin = cx.extension::<OnceCell<Origin>>();
    *origin.get_or_init(|| Origin { instant: Instant::now(), date: cx.now() })
}

pub fn start_clock(cx: &Context) {
    start(cx);
}

/// When the host was installed.
pub fn origin(cx: &Context) -> Instant {
    start(cx).instant
}

/// The time since then, as scripts see it.
pub fn uptime(cx: &Context) -> Duration {
    match cx.chosen_time() {
        Some(now) => now.duration_since(start(cx).date).try_into().unwrap_or_default(),
        None => origin(cx).elapsed(),
    }
}

fn milliseconds_since_1970(date: Timestamp) -> f64 {
    date.as_nanosecond() as f64 / 1e6
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}
