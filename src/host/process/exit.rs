//! How a program ends: its status, the `exit` event, and uncaught exceptions.

use super::{emit, existing};
use crate::host::{Stream, embedded, errors, output};
use crate::runtime::*;
use std::cell::Cell;

const FAILURE_STATUS: i32 = 1;
const HANDLER_FAILURE_STATUS: i32 = 7;

#[derive(Default)]
struct Ending {
    status: Cell<Option<i32>>,
    has_begun: Cell<bool>,
    /// Whether the listeners have already declined the exception that is on its way out.
    was_offered: Cell<bool>,
    has_handler_failed: Cell<bool>,
}

/// `process.exitCode`
pub fn exit_status(cx: &Context) -> Option<i32> {
    cx.extension::<Ending>().status.get()
}

pub fn set_exit_status(cx: &Context, status: Option<i32>) {
    cx.extension::<Ending>().status.set(status);
}

/// Emits `exit`, once, flushes the output, and gives the status.
pub fn finish(cx: &mut Context) -> Result<i32> {
    if !cx.extension::<Ending>().has_begun.replace(true)
        && let Some(process) = existing(cx)
    {
        process.try_set(cx, "_exiting", Local::TRUE, process.into())?;
        emit(cx, "exit", &[exit_status(cx).unwrap_or(0).into()])?;
    }
    output::try_flush(cx)?;
    Ok(exit_status(cx).unwrap_or(0))
}

/// Tidies up a process that is about to exit, and gives the status that it must use.
pub fn end_process(cx: &Context, status: i32) -> i32 {
    output::flush(cx);
    #[cfg(any(unix, windows))]
    crate::host::system::terminal::restore();
    let Some(error) = output::lost() else { return status };
    // Standard error may be what failed.
    let _ = output::write_line(cx, Stream::Error, &format!("joke: some output was lost: {error}"));
    if status == 0 { FAILURE_STATUS } else { status }
}

/// Offers an exception to the `uncaughtException` listeners. Without any, it carries on.
pub fn handle_uncaught(cx: &mut Context, thrown: Throw) -> Result<()> {
    let exception = cx.catch(thrown)?;
    match cx.extension::<Ending>().was_offered.take() {
        true => Err(cx.throw(exception)),
        false => offer_uncaught(cx, exception, "uncaughtException").inspect_err(|_| {
            cx.extension::<Ending>().was_offered.set(false);
        }),
    }
}

/// What this throws has had its chance, and [`handle_uncaught`] lets it pass.
pub fn offer_uncaught(cx: &mut Context, exception: Local, origin: &str) -> Result<()> {
    let ending = cx.extension::<Ending>();
    let arguments = [exception, cx.new_string(origin)?.into()];
    let offered = existing(cx).map_or(Ok(Local::FALSE), |_| {
        embedded::call(cx, "process/exceptions.js", "offer", &arguments)
    });
    let thrown = match offered {
        Ok(is_handled) if is_handled.to_boolean(cx) => return Ok(()),
        Ok(_) => cx.throw(exception),
        Err(thrown) => {
            ending.has_handler_failed.set(true);
            thrown
        }
    };
    ending.was_offered.set(cx.stopped().is_none());
    Err(thrown)
}

/// Says whether a listener or a flag has dealt with a rejection.
pub fn handle_rejection(cx: &mut Context, reason: Local, promise: Promise) -> Result<bool> {
    if existing(cx).is_none() {
        return Ok(false);
    }
    let arguments = [reason, promise.into()];
    Ok(embedded::call(cx, "process/exceptions.js", "offerRejection", &arguments)?.to_boolean(cx))
}

/// Lets the `exit` listeners run before an exception ends the program.
pub fn die_of(cx: &mut Context, thrown: Throw) -> Throw {
    let ending = cx.extension::<Ending>();
    let thrown = match cx.catch(thrown) {
        Ok(exception) if ending.has_handler_failed.take() => {
            set_exit_status(cx, Some(HANDLER_FAILURE_STATUS));
            cx.throw(exception)
        }
        Ok(exception) => {
            let chosen = exit_status(cx).filter(|&status| status != 0 && ending.has_begun.get());
            set_exit_status(cx, chosen.or(Some(FAILURE_STATUS)));
            // Whatever else goes wrong now, the first exception is the one to report.
            let _ = finish(cx);
            cx.throw(exception)
        }
        Err(stop) => stop,
    };
    output::flush(cx);
    thrown
}

pub(super) fn get_exit_code(cx: &mut Context, _: Args) -> Result<Local> {
    Ok(exit_status(cx).map_or(Local::UNDEFINED, Local::from))
}

pub(super) fn set_exit_code(cx: &mut Context, args: Args) -> Result<Local> {
    let status = read_status(cx, args.get(cx, 0))?;
    set_exit_status(cx, status);
    Ok(Local::UNDEFINED)
}

pub(super) fn exit(cx: &mut Context, args: Args) -> Result<Local> {
    if !args.get(cx, 0).is_undefined() {
        set_exit_code(cx, args)?;
    }
    let status = finish(cx)?;
    // Packages replace this, to run code of their own at the very end.
    super::object(cx)?.local().invoke(cx, name!("reallyExit"), &[status.into()])
}

pub(super) fn exit_at_once(cx: &mut Context, args: Args) -> Result<Local> {
    let status = args.get(cx, 0).to_int32(cx)?;
    Err(cx.stop(Stop::Exit(status)))
}

fn read_status(cx: &mut Context, code: Local) -> Result<Option<i32>> {
    if code.is_nullish() {
        return Ok(None);
    }
    let number = match code.as_string() {
        Some(text) => text.to_utf8(cx).trim().parse().ok(),
        None => code.as_number(),
    };
    match number {
        Some(number) if number.fract() == 0.0 => Ok(Some(crate::base::number::to_int32(number))),
        Some(_) => Err(errors::out_of_range(cx, "code", "an integer", code)),
        None => Err(errors::invalid_type(cx, "code", "of type number", code)),
    }
}
