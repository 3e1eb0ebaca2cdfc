//! `performance`, and the clock that it shares with timers and `process.hrtime`.

use super::embedded::lazy_export;
use super::web::interface::{enumerable, new_record};
use crate::base::time::{Duration, Instant};
use crate::runtime::*;
use jiff::Timestamp;
use std::cell::OnceCell;

pub static PERFORMANCE: Intrinsic = Intrinsic::object(&[]).inheriting(&PROTOTYPE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    method("now", 0, |cx, _| Ok(milliseconds(uptime(cx)).into())).enumerable(),
    getter("timeOrigin", |cx, _| Ok(milliseconds_since_1970(start(cx).date).into())).enumerable(),
    to_string_tag("Performance"),
])
.with(&[&enumerable([
    lazy_export!("mark", "perf_hooks/timeline.js"),
    lazy_export!("measure", "perf_hooks/timeline.js"),
    lazy_export!("clearMarks", "perf_hooks/timeline.js"),
    lazy_export!("clearMeasures", "perf_hooks/timeline.js"),
    lazy_export!("getEntries", "perf_hooks/timeline.js"),
    lazy_export!("getEntriesByName", "perf_hooks/timeline.js"),
    lazy_export!("getEntriesByType", "perf_hooks/timeline.js"),
    lazy_export!("timerify", "perf_hooks/timeline.js"),
    lazy_export!("eventLoopUtilization", "perf_hooks/utilization.js"),
    method("toJSON", 0, |cx, _| {
        let origin = milliseconds_since_1970(start(cx).date);
        Ok(new_record(cx, &[("timeOrigin", origin.into())]).into())
    }),
])]);

/// Globals, as well as exports of `node:perf_hooks`.
pub const CLASSES: [Member; 5] = [
    lazy_export!("PerformanceEntry", "perf_hooks/timeline.js"),
    lazy_export!("PerformanceMark", "perf_hooks/timeline.js"),
    lazy_export!("PerformanceMeasure", "perf_hooks/timeline.js"),
    lazy_export!("PerformanceObserver", "perf_hooks/timeline.js"),
    lazy_export!("PerformanceObserverEntryList", "perf_hooks/timeline.js"),
];

pub static MODULE: Intrinsic = Intrinsic::object(&enumerable([
    intrinsic("performance", &PERFORMANCE),
    lazy_export!("timerify", "perf_hooks/timeline.js"),
    lazy_export!("eventLoopUtilization", "perf_hooks/utilization.js"),
    lazy_export!("createHistogram", "perf_hooks/histogram.js"),
    lazy_export!("monitorEventLoopDelay", "perf_hooks/histogram.js"),
]))
.with(&[&enumerable(CLASSES)]);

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
