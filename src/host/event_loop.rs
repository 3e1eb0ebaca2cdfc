//! The event loop: ticks and promise jobs, timers, replies from other threads, and how a program ends.

use super::timers::{self, Kind};
use super::{Stream, errors, inspect, output, process, reactor};
use crate::base::time::{Duration, Instant};
use crate::builtins::collections::finalization;
use crate::heap::Persistent;
use crate::runtime::*;
use std::cell::{Cell, OnceCell, RefCell};

const UNSETTLED_AWAIT_STATUS: i32 = 13;
/// The longest sleep between two looks at the interrupt flag, which wakes nothing when it is set.
const LONGEST_SLEEP: Duration = Duration::from_millis(50);

#[derive(Default)]
struct EventLoop {
    /// For each `process.nextTick`, the callback and then a list of its arguments.
    ticks: OnceCell<Persistent>,
    /// Unhandled rejections that have yet to be reported.
    rejections: OnceCell<Persistent>,
    /// The entry module, while it waits on a top-level `await`.
    unfinished_module: RefCell<Option<String>>,
    idle_time: Cell<Duration>,
}

/// How long the loop has slept in all.
pub(super) fn idle_time(cx: &Context) -> Duration {
    cx.extension::<EventLoop>().idle_time.get()
}

fn queue(cx: &Context, root: &OnceCell<Persistent>) -> List {
    List::from_stored(cx.persisted(root.get_or_init(|| cx.persist(List::new(cx)))))
}

/// Queues a call that runs before any promise job, once the current callback has returned.
pub fn next_tick(cx: &Context, callback: Object, arguments: &[Local]) -> Result<()> {
    let ticks = queue(cx, &cx.extension::<EventLoop>().ticks);
    ticks.push(cx, cx.bind_async_context(callback))?;
    ticks.push(cx, cx.new_array(arguments))
}

/// Forgets all ticks, timers and operations, so that a script that was stopped does not carry on.
pub fn discard_scheduled(cx: &Context) {
    let state = cx.extension::<EventLoop>();
    for root in [&state.ticks, &state.rejections] {
        queue(cx, root).into_array().inside(cx).truncate_dense(cx.heap(), 0);
    }
    state.unfinished_module.take();
    timers::cancel_all(cx);
    reactor::cancel_all(cx);
}

/// Runs ticks and promise jobs until there are none, then reports unhandled rejections.
pub fn run_microtasks(cx: &mut Context) -> Result<()> {
    let state = cx.extension::<EventLoop>();
    let finished = cx.repeat(|cx| {
        let ticks = queue(cx, &state.ticks);
        if let Some((callback, arguments)) = ticks.pop_front(cx).zip(ticks.pop_front(cx)) {
            cx.clear_async_context();
            cx.call(callback, Local::UNDEFINED, &List::from_stored(arguments).to_vec(cx))?;
            return Ok(None);
        }
        cx.run_jobs()?;
        if !ticks.is_empty(cx) {
            return Ok(None);
        }
        if let Some(promise) = cx.take_late_handled_rejection() {
            return process::emit(cx, "rejectionHandled", &[promise.into()]).map(|_| None);
        }
        let rejections = queue(cx, &state.rejections);
        cx.take_unhandled_rejections().into_iter().try_for_each(|it| rejections.push(cx, it))?;
        match rejections.pop_front(cx) {
            Some(promise) => report_rejection(cx, Promise::from_stored(promise)).map(|()| None),
            None => Ok(Some(())),
        }
    });
    // An endless chain of ticks must not carry on once it has been stopped.
    if cx.stopped().is_some() {
        queue(cx, &state.ticks).into_array().inside(cx).set_array_length(cx.heap(), 0);
    }
    finished
}

fn report_rejection(cx: &mut Context, promise: Promise) -> Result<()> {
    let Some(Err(reason)) = promise.outcome(cx) else { return Ok(()) };
    promise.mark_reported(cx);
    if process::handle_rejection(cx, reason, promise)? {
        return Ok(());
    }
    let is_error = match reason.as_object() {
        Some(object) => object.has_own_property(cx, name!("stack"))?,
        None => false,
    };
    if is_error {
        return process::offer_uncaught(cx, reason, "unhandledRejection");
    }
    let reason = inspect::format(cx, &[reason], &inspect::InspectOptions::default())?;
    let message =
        format!("A promise was rejected with the reason \"{reason}\", and has no handler");
    let error = cx.new_error(ErrorKind::Error, message);
    errors::put_text(cx, error, "code", "ERR_UNHANDLED_REJECTION")?;
    error.put(cx, name!("name"), cx.new_string("UnhandledPromiseRejection")?, Attributes::HIDDEN);
    process::offer_uncaught(cx, error.into(), "unhandledRejection")
}

/// Has the loop treat this evaluation's failure as uncaught, and its never ending as an error.
pub(super) fn await_main_module(cx: &Context, name: String, evaluation: Promise) {
    fn finish(cx: &mut Context, outcome: Outcome, _: [Local; 3]) -> Result<()> {
        cx.extension::<EventLoop>().unfinished_module.take();
        outcome.map(drop).map_err(|reason| cx.throw(reason))
    }
    cx.extension::<EventLoop>().unfinished_module.replace(Some(name));
    evaluation.subscribe(cx, finish, [Local::UNDEFINED; 3]);
}

/// Runs everything that is due, without sleeping, and says when to call again: `Done` once nothing
/// keeps the loop going. If there is cause to call sooner, this thread is unparked and any waker
/// given to [`wake_with`](super::wake_with) is woken. After an exception, whatever had not run is
/// still queued.
pub fn run_due(cx: &mut Context) -> Result<Progress> {
    let mut progress = Progress::Waiting(Some(Instant::now()));
    cx.scope(|cx| match run_turn(cx) {
        Ok(next) => {
            progress = next;
            Ok(())
        }
        Err(thrown) => process::handle_uncaught(cx, thrown),
    })?;
    if !matches!(progress, Progress::Waiting(Some(time)) if time <= Instant::now()) {
        output::try_flush(cx)?;
    }
    Ok(progress)
}

fn run_turn(cx: &mut Context) -> Result<Progress> {
    run_microtasks(cx)?;
    timers::run_due(cx, Kind::Timeout)?;
    reactor::deliver(cx)?;
    timers::run_due(cx, Kind::Immediate)?;
    finalization::run_cleanups(cx)?;
    run_microtasks(cx)?;
    // Last, so that the answer covers the tasks that this turn has added.
    let tasks = cx.poll_tasks()?;
    if !queue(cx, &cx.extension::<EventLoop>().ticks).is_empty(cx) {
        return Ok(Progress::Waiting(Some(Instant::now())));
    }
    let is_held = timers::any_referenced(cx) || reactor::count_referenced(cx) > 0;
    Ok(match tasks {
        Progress::Done if !is_held => Progress::Done,
        _ if reactor::has_replies(cx) => Progress::Waiting(Some(Instant::now())),
        Progress::Done => Progress::Waiting(timers::next_due(cx)),
        Progress::Waiting(time) => {
            Progress::Waiting(time.into_iter().chain(timers::next_due(cx)).min())
        }
    })
}

/// Runs until nothing is left to wait for, and gives the status that the program should exit with.
/// `process.exit` comes out as an error, with [`Stop::Exit`].
pub fn run_event_loop(cx: &mut Context) -> Result<i32> {
    cx.scope(|cx| run_to_end(cx).map_err(|thrown| process::die_of(cx, thrown)))
}

/// Runs until a promise has settled, or nothing is left that could settle it.
pub(super) fn run_until_settled(cx: &mut Context, promise: Promise) -> Result<Option<Outcome>> {
    cx.run_jobs()?;
    while promise.outcome(cx).is_none() {
        match run_due(cx)? {
            Progress::Waiting(time) if promise.outcome(cx).is_none() => sleep(cx, time)?,
            _ => break,
        }
    }
    Ok(promise.outcome(cx))
}

fn run_to_end(cx: &mut Context) -> Result<i32> {
    let mut has_announced_end = false;
    loop {
        match run_due(cx)? {
            Progress::Waiting(time) => {
                has_announced_end = false;
                cx.collect_if_idle();
                cx.waiting(|| sleep(cx, time))?;
            }
            Progress::Done if has_announced_end => break,
            Progress::Done => {
                has_announced_end = true;
                let status = process::exit_status(cx).unwrap_or(0).into();
                let announce = |cx: &mut Context| match process::emit(cx, "beforeExit", &[status]) {
                    Err(thrown) => process::handle_uncaught(cx, thrown).map(|()| true),
                    is_heard => is_heard,
                };
                if !cx.scope(announce)? {
                    break;
                }
            }
        }
    }
    let unfinished = cx.extension::<EventLoop>().unfinished_module.take();
    if let Some(name) = unfinished.filter(|_| process::exit_status(cx).is_none()) {
        let warning = format!("Warning: Detected unsettled top-level await at {name}");
        output::write_line(cx, Stream::Error, &warning)?;
        process::set_exit_status(cx, Some(UNSETTLED_AWAIT_STATUS));
    }
    process::finish(cx).or_else(|thrown| {
        process::handle_uncaught(cx, thrown)?;
        process::finish(cx)
    })?;
    // The jobs that the `exit` listeners have queued, which `process.exit` would not wait for.
    cx.run_jobs()?;
    process::finish(cx)
}

fn sleep(cx: &Context, until: Option<Instant>) -> Result<()> {
    let wake = until.into_iter().chain(cx.deadline()).min();
    let wait = wake.map_or(LONGEST_SLEEP, |time| time.saturating_duration_since(Instant::now()));
    if !wait.is_zero() {
        let start = Instant::now();
        std::thread::park_timeout(wait.min(LONGEST_SLEEP));
        cx.extension::<EventLoop>().idle_time.update(|time| time + start.elapsed());
    }
    cx.check_limits()
}
