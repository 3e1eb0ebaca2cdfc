//! The global `console`: <https://console.spec.whatwg.org/>
//!
//! Logging is here, so that it compiles nothing. The other methods are those of `js/console.js`.

mod table;

use super::embedded::{self, lazy_export};
use super::inspect::{self, InspectOptions};
use super::web::interface::{enumerable, new_text, to_text};
use super::{LogLevel, Stream, log, performance, process};
use crate::heap::Persistent;
use crate::runtime::*;
use std::cell::{Cell, RefCell};
use std::time::Duration;

macro_rules! in_javascript {
    ($($name:literal),*) => {
        [$(method($name, 0, |cx, args| forward(cx, args, $name)).enumerable()),*]
    };
}

pub static CONSOLE: Intrinsic = Intrinsic::object(&enumerable([
    method("log", 0, log),
    method("info", 0, |cx, args| log_at(cx, args, LogLevel::Info)),
    method("debug", 0, |cx, args| log_at(cx, args, LogLevel::Debug)),
    method("warn", 0, |cx, args| log_at(cx, args, LogLevel::Warn)),
    method("error", 0, |cx, args| log_at(cx, args, LogLevel::Error)),
]))
.with(&[
    &in_javascript!(
        "dir",
        "time",
        "timeEnd",
        "timeLog",
        "trace",
        "assert",
        "clear",
        "count",
        "countReset",
        "group",
        "groupEnd",
        "table",
        "dirxml",
        "groupCollapsed"
    ),
    &enumerable([
        lazy_export!("Console", "console.js"),
        // These speak to a debugger, and do nothing without one.
        method("profile", 0, |_, _| Ok(Local::UNDEFINED)),
        method("profileEnd", 0, |_, _| Ok(Local::UNDEFINED)),
        method("timeStamp", 0, |_, _| Ok(Local::UNDEFINED)),
    ]),
    &[
        accessor(
            "_stdout",
            |cx, _| get_stream(cx, Stream::Output),
            |cx, args| set_stream(cx, args, Stream::Output),
        ),
        accessor(
            "_stderr",
            |cx, _| get_stream(cx, Stream::Error),
            |cx, args| set_stream(cx, args, Stream::Error),
        ),
        to_string_tag("console"),
    ],
]);

/// `joke:console`
pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("print", 2, |cx, args| {
        let (level, text) = (level_named(cx, args.get(cx, 0))?, to_text(cx, args.get(cx, 1))?);
        print(cx, level, &text)
    }),
    method("usesColours", 1, |cx, args| {
        let level = level_named(cx, args.get(cx, 0))?;
        Ok(uses_colours(cx, level).into())
    }),
    method("isTerminal", 0, |cx, _| {
        Ok((Stream::Output.is_terminal() && log::sink(cx).is_none()).into())
    }),
    method("setIndentation", 1, |cx, args| {
        let spaces = args.get(cx, 0).to_uint32(cx)?;
        cx.extension::<Console>().indentation.set(spaces as usize);
        Ok(Local::UNDEFINED)
    }),
    method("format", 1, inspect::format_with_options),
    method("drawTable", 3, table::draw_table),
    method("now", 0, |cx, _| Ok(performance::milliseconds(performance::uptime(cx)).into())),
    method("formatDuration", 1, |cx, args| {
        let seconds = args.get(cx, 0).to_number(cx)? / 1e3;
        new_text(cx, duration(Duration::try_from_secs_f64(seconds).unwrap_or_default()))
    }),
]);

#[derive(Default)]
struct Console {
    indentation: Cell<usize>,
    /// What a script has assigned to `_stdout` and `_stderr`, as test runners do.
    streams: RefCell<[Option<Persistent>; 2]>,
}

impl Console {
    fn chosen_stream(&self, cx: &Context, stream: Stream) -> Option<Local> {
        self.streams.borrow()[stream as usize].as_ref().map(|root| cx.persisted(root))
    }
}

fn get_stream(cx: &mut Context, stream: Stream) -> Result<Local> {
    match cx.extension::<Console>().chosen_stream(cx, stream) {
        Some(chosen) => Ok(chosen),
        None => {
            let name = if stream == Stream::Output { "stdout" } else { "stderr" };
            let name = new_text(cx, name)?;
            embedded::call(cx, "console.js", "standardStream", &[name])
        }
    }
}

fn set_stream(cx: &mut Context, args: Args, stream: Stream) -> Result<Local> {
    let chosen = args.get(cx, 0).as_object().map(|object| cx.persist(object));
    cx.extension::<Console>().streams.borrow_mut()[stream as usize] = chosen;
    Ok(Local::UNDEFINED)
}

fn forward(cx: &mut Context, args: Args, name: &str) -> Result<Local> {
    embedded::export(cx, "console.js", "methods")?.invoke(cx, name, &args.rest(cx, 0))
}

fn level_named(cx: &mut Context, name: Local) -> Result<LogLevel> {
    Ok(match to_text(cx, name)?.as_str() {
        "debug" => LogLevel::Debug,
        "info" => LogLevel::Info,
        "warn" => LogLevel::Warn,
        "error" => LogLevel::Error,
        _ => LogLevel::Log,
    })
}

fn uses_colours(cx: &Context, level: LogLevel) -> bool {
    log::stream(level).has_colours() && log::sink(cx).is_none()
}

fn print(cx: &mut Context, level: LogLevel, text: &str) -> Result<Local> {
    if let Some(listener) = log::listener(cx) {
        listener(cx, level, &[cx.new_string(text)?.into()]);
    }
    write(cx, level, text)
}

/// Writes lines, indented for the groups that are open.
fn write(cx: &mut Context, level: LogLevel, text: &str) -> Result<Local> {
    let console = cx.extension::<Console>();
    let indented = match console.indentation.get() {
        0 => None,
        spaces => Some(indent(cx, text, spaces)?),
    };
    let (text, stream) = (indented.as_deref().unwrap_or(text), log::stream(level));
    if let Some(chosen) = console.chosen_stream(cx, stream) {
        let line = new_text(cx, [text, "\n"].concat())?;
        embedded::call(cx, "console.js", "writeQuietly", &[chosen, line])?;
    } else if let Some(sink) = log::sink(cx) {
        sink(cx, level, text)?;
    } else {
        process::streams::print_line(cx, stream, text)?;
    }
    Ok(Local::UNDEFINED)
}

fn indent(cx: &mut Context, text: &str, spaces: usize) -> Result<String> {
    let length = text.split('\n').count().saturating_mul(spaces).saturating_add(text.len());
    cx.check_string_length(length)?;
    cx.reserve(length)?;
    cx.work(length / 16)?;
    let margin = " ".repeat(spaces);
    Ok(format!("{margin}{}", text.replace('\n', &format!("\n{margin}"))))
}

pub fn log(cx: &mut Context, args: Args) -> Result<Local> {
    log_at(cx, args, LogLevel::Log)
}

fn log_at(cx: &mut Context, args: Args, level: LogLevel) -> Result<Local> {
    let mut options = InspectOptions::current(cx)?;
    options.colours |= uses_colours(cx, level);
    let values = args.rest(cx, 0);
    let text = inspect::format(cx, &values, &options)?;
    log::listener(cx).inspect(|listener| listener(cx, level, &values));
    write(cx, level, &text)
}

fn duration(time: Duration) -> String {
    let (seconds, fraction) = (time.as_secs(), time.subsec_millis());
    let (hours, minutes, rest) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    match seconds {
        0 => format!("{}ms", (performance::milliseconds(time) * 1e3).round() / 1e3),
        1..60 => format!("{seconds}.{fraction:03}s"),
        60..3600 => format!("{minutes}:{rest:02}.{fraction:03} (m:ss.mmm)"),
        _ => format!("{hours}:{minutes:02}:{rest:02}.{fraction:03} (h:mm:ss.mmm)"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_take_the_largest_unit() {
        let shown = [1_500, 2_050_000, 61_002_000, 3_723_004_000].map(Duration::from_micros);
        let expected = ["1.5ms", "2.050s", "1:01.002 (m:ss.mmm)", "1:02:03.004 (h:mm:ss.mmm)"];
        assert_eq!(shown.map(duration), expected);
    }
}
