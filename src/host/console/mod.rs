//! `console`: <https://console.spec.whatwg.org/>

mod table;

use super::inspect::{self, InspectOptions};
use super::{LogLevel, Stream, log, output, performance, process};
use crate::runtime::*;
use foldhash::HashMap;
use std::cell::{Cell, RefCell};
use std::fmt::Write;
use std::time::{Duration, Instant};

pub static CONSOLE: Intrinsic = Intrinsic::object(&[
    method("log", 0, log).enumerable(),
    method("info", 0, |cx, args| log_at(cx, args, LogLevel::Info)).enumerable(),
    method("debug", 0, |cx, args| log_at(cx, args, LogLevel::Debug)).enumerable(),
    method("warn", 0, |cx, args| log_at(cx, args, LogLevel::Warn)).enumerable(),
    method("error", 0, |cx, args| log_at(cx, args, LogLevel::Error)).enumerable(),
    method("dir", 0, dir).enumerable(),
    method("time", 0, time).enumerable(),
    method("timeEnd", 0, |cx, args| show_time(cx, args, true)).enumerable(),
    method("timeLog", 0, |cx, args| show_time(cx, args, false)).enumerable(),
    method("trace", 0, trace).enumerable(),
    method("assert", 0, assert).enumerable(),
    method("clear", 0, clear).enumerable(),
    method("count", 0, count).enumerable(),
    method("countReset", 0, count_reset).enumerable(),
    method("group", 0, group).enumerable(),
    method("groupEnd", 0, group_end).enumerable(),
    method("table", 0, table::table).enumerable(),
    method("dirxml", 0, log).enumerable(),
    method("groupCollapsed", 0, group).enumerable(),
    to_string_tag("console"),
]);

#[derive(Default)]
struct Console {
    group_depth: Cell<usize>,
    counts: RefCell<HashMap<String, u64>>,
    timers: RefCell<HashMap<String, Instant>>,
}

fn options(cx: &mut Context, level: LogLevel) -> Result<InspectOptions> {
    let options = InspectOptions::current(cx)?;
    let is_painted = log::stream(level).has_colours() && log::sink(cx).is_none();
    Ok(InspectOptions { colours: options.colours || is_painted, ..options })
}

fn format(cx: &mut Context, level: LogLevel, values: &[Local]) -> Result<String> {
    let options = options(cx, level)?;
    inspect::format(cx, values, &options)
}

fn print(cx: &mut Context, level: LogLevel, text: &str) -> Result<Local> {
    if let Some(listener) = log::listener(cx) {
        listener(cx, level, &[cx.new_string(text)?.into()]);
    }
    write(cx, level, text)
}

/// Writes lines, indented for the groups that are open.
fn write(cx: &mut Context, level: LogLevel, text: &str) -> Result<Local> {
    let depth = cx.extension::<Console>().group_depth.get();
    let mut indented = String::new();
    for line in
        text.split_inclusive('\n').chain(text.is_empty().then_some("")).filter(|_| depth > 0)
    {
        cx.work(depth)?;
        cx.check_string_length(indented.len())?;
        indented.extend(std::iter::repeat_n("  ", depth).chain([line]));
    }
    if text.ends_with('\n') {
        indented.extend(std::iter::repeat_n("  ", depth));
    }
    let text = if depth == 0 { text } else { &indented };
    match log::sink(cx) {
        Some(sink) => sink(cx, level, text)?,
        None => process::streams::print_line(cx, log::stream(level), text)?,
    }
    Ok(Local::UNDEFINED)
}

fn print_values(cx: &mut Context, level: LogLevel, values: &[Local]) -> Result<Local> {
    let text = format(cx, level, values)?;
    log::listener(cx).inspect(|listener| listener(cx, level, values));
    write(cx, level, &text)
}

pub fn log(cx: &mut Context, args: Args) -> Result<Local> {
    log_at(cx, args, LogLevel::Log)
}

fn log_at(cx: &mut Context, args: Args, level: LogLevel) -> Result<Local> {
    print_values(cx, level, &args.rest(cx, 0))
}

fn dir(cx: &mut Context, args: Args) -> Result<Local> {
    let mut options = InspectOptions { custom_inspect: false, ..options(cx, LogLevel::Log)? };
    if let Some(given) = args.get(cx, 1).as_object() {
        options.read(cx, given)?;
    }
    let text = inspect::inspect(cx, args.get(cx, 0), &options)?;
    print(cx, LogLevel::Log, &text)
}

fn trace(cx: &mut Context, args: Args) -> Result<Local> {
    let message = format(cx, LogLevel::Warn, &args.rest(cx, 0))?;
    let mut text = if message.is_empty() { "Trace".into() } else { format!("Trace: {message}") };
    let error = cx.new_error(ErrorKind::Error, "");
    for frame in error.state::<ErrorData>(cx).frames.borrow().iter() {
        let _ = write!(text, "\n    at {frame}");
    }
    print(cx, LogLevel::Warn, &text)
}

fn assert(cx: &mut Context, args: Args) -> Result<Local> {
    if args.get(cx, 0).to_boolean(cx) {
        return Ok(Local::UNDEFINED);
    }
    let mut text = String::from("Assertion failed");
    if args.len() > 1 {
        text += if args.get(cx, 1).as_string().is_some() { ": " } else { " " };
        text += &format(cx, LogLevel::Error, &args.rest(cx, 1))?;
    }
    print(cx, LogLevel::Error, &text)
}

fn clear(cx: &mut Context, _: Args) -> Result<Local> {
    if Stream::Output.is_terminal() && log::sink(cx).is_none() {
        output::write(cx, Stream::Output, b"\x1b[1;1H\x1b[0J")?;
    }
    Ok(Local::UNDEFINED)
}

fn group(cx: &mut Context, args: Args) -> Result<Local> {
    if !args.is_empty() {
        log(cx, args)?;
    }
    cx.extension::<Console>().group_depth.update(|depth| depth + 1);
    Ok(Local::UNDEFINED)
}

fn group_end(cx: &mut Context, _: Args) -> Result<Local> {
    cx.extension::<Console>().group_depth.update(|depth| depth.saturating_sub(1));
    Ok(Local::UNDEFINED)
}

/// The name of a counter or a timer.
fn label(cx: &mut Context, args: Args) -> Result<String> {
    let Some(label) = args.get(cx, 0).defined() else { return Ok("default".into()) };
    let label = label.to_string(cx)?.to_utf8(cx);
    cx.reserve(label.len())?;
    Ok(label)
}

fn complain(cx: &mut Context, message: &str) -> Result<Local> {
    print(cx, LogLevel::Warn, &format!("Warning: {message}"))
}

fn count(cx: &mut Context, args: Args) -> Result<Local> {
    let (label, console) = (label(cx, args)?, cx.extension::<Console>());
    let count =
        *console.counts.borrow_mut().entry(label.clone()).and_modify(|it| *it += 1).or_insert(1);
    print(cx, LogLevel::Log, &format!("{label}: {count}"))
}

fn count_reset(cx: &mut Context, args: Args) -> Result<Local> {
    let label = label(cx, args)?;
    match cx.extension::<Console>().counts.borrow_mut().remove(&label) {
        Some(_) => Ok(Local::UNDEFINED),
        None => complain(cx, &format!("Count for '{label}' does not exist")),
    }
}

fn time(cx: &mut Context, args: Args) -> Result<Local> {
    let (label, console) = (label(cx, args)?, cx.extension::<Console>());
    if console.timers.borrow().contains_key(&label) {
        return complain(cx, &format!("Label '{label}' already exists for console.time()"));
    }
    console.timers.borrow_mut().insert(label, Instant::now());
    Ok(Local::UNDEFINED)
}

fn show_time(cx: &mut Context, args: Args, is_end: bool) -> Result<Local> {
    let (label, console) = (label(cx, args)?, cx.extension::<Console>());
    let Some(start) = console.timers.borrow().get(&label).copied() else {
        let method = if is_end { "timeEnd" } else { "timeLog" };
        return complain(cx, &format!("No such label '{label}' for console.{method}()"));
    };
    let reading = cx.new_string(format!("{label}: {}", duration(start.elapsed())))?;
    let mut values = vec![cx.static_string(name!("%s")).into(), reading.into()];
    match is_end {
        true => drop(console.timers.borrow_mut().remove(&label)),
        false => values.extend(args.rest(cx, 1)),
    }
    print_values(cx, LogLevel::Log, &values)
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
