//! How a program ends: its status, the `exit` event, and uncaught exceptions.

use super::emit;
use crate::host::{errors, output};
use crate::runtime::*;
use std::cell::Cell;

#[derive(Default)]
struct Ending {
    status: Cell<Option<i32>>,
    has_begun: Cell<bool>,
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
    if !cx.extension::<Ending>().has_begun.replace(true) {
        emit(cx, "exit", &[exit_status(cx).unwrap_or(0).into()])?;
    }
    output::try_flush(cx)?;
    Ok(exit_status(cx).unwrap_or(0))
}

/// Offers an exception to the `uncaughtException` listeners. Without any, it carries on.
pub fn handle_uncaught(cx: &mut Context, thrown: Throw) -> Result<()> {
    let exception = cx.catch(thrown)?;
    let origin = cx.static_string(name!("uncaughtException"));
    match emit(cx, "uncaughtException", &[exception, origin.into()])? {
        true => Ok(()),
        false => Err(cx.throw(exception)),
    }
}

/// Lets the `exit` listeners run before an exception ends the program.
pub fn die_of(cx: &mut Context, thrown: Throw) -> Throw {
    let thrown = match cx.catch(thrown) {
        Ok(exception) => {
            set_exit_status(cx, Some(1));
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
