//! `performance`, and the clock that it shares with timers and `process.hrtime`.

use crate::runtime::*;
use std::time::{Duration, Instant, SystemTime};

pub static PERFORMANCE: Intrinsic = Intrinsic::object(&[]).inheriting(&PROTOTYPE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    method("now", 0, |cx, _| Ok(milliseconds(uptime(cx)).into())).enumerable(),
    getter("timeOrigin", |cx, _| Ok(cx.extension::<Origin>().date.into())).enumerable(),
    to_string_tag("Performance"),
]);

struct Origin {
    instant: Instant,
    /// Milliseconds since 1970.
    date: f64,
}

impl Default for Origin {
    fn default() -> Self {
        let date = milliseconds(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        Self { instant: Instant::now(), date }
    }
}

pub fn start_clock(cx: &Context) {
    origin(cx);
}

/// When the host was installed.
pub fn origin(cx: &Context) -> Instant {
    cx.extension::<Origin>().instant
}

pub fn uptime(cx: &Context) -> Duration {
    origin(cx).elapsed()
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}
