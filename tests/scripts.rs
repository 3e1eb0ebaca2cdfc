//! Runs every script under `tests/scripts`, in each of the engine's modes.
//!
//! A script prints the text of its `// prints: …` comments, in order, or else the `.out` file beside
//! it. It ends with an uncaught error only if it has a `// throws: …` comment, which gives the text.
//! `SCRIPT=part/of/path` runs fewer scripts, and `SCRIPT_SECONDS` gives each longer, as Valgrind needs.
#![cfg(feature = "host")]

use joke::internals::bytecode::Source;
use joke::internals::host;
use joke::internals::runtime::*;
use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

/// Collecting at every safepoint takes quadratic time, so in that mode a long script is checked
/// only as far as this much fuel takes it.
const FUEL_WHEN_COLLECTING: u64 = 2_000;
/// A slice is much quicker than a whole cycle.
const FUEL_WHEN_SLICING: u64 = 10_000;
/// A traced instruction spends a unit too.
const FUEL_WHEN_TRACING: u64 = 30_000;
/// Turns a hang into a failure. No script comes near it.
const TIME_LIMIT: Duration = Duration::from_secs(120);

const NORMAL: Settings = Settings {
    recipes: joke::internals::builtins::recipe,
    fast_paths: true,
    collect_at_every_safepoint: false,
    jit: Some(joke::internals::runtime::TierMode::Normal),
};

#[test]
fn scripts_do_as_they_say() {
    check_all(NORMAL);
}

#[test]
fn scripts_do_the_same_without_fast_paths() {
    check_all(Settings { fast_paths: false, ..NORMAL });
}

#[test]
fn scripts_do_the_same_when_collecting_at_every_safepoint() {
    check_all(Settings { collect_at_every_safepoint: true, ..NORMAL });
}

#[test]
fn scripts_do_the_same_when_collecting_in_the_smallest_slices() {
    let slice = |cx: &Context| {
        cx.heap().memory.collect_at_every_safepoint(joke::internals::runtime::Stress::Slices);
        cx.set_fuel(Some(FUEL_WHEN_SLICING));
    };
    for jit in [None, Some(joke::internals::runtime::TierMode::Eager)] {
        check_all_after(slice, Settings { jit, ..NORMAL });
    }
}

#[test]
fn scripts_do_the_same_in_each_mode_of_the_native_tier() {
    use joke::internals::runtime::TierMode::{Eager, FailingGuards, Unfolded};
    for jit in [None, Some(Eager), Some(Unfolded), Some(FailingGuards(1))] {
        check_all(Settings { jit, ..NORMAL });
    }
    check_all(Settings { jit: Some(Eager), collect_at_every_safepoint: true, ..NORMAL });
}

#[test]
fn scripts_do_the_same_when_every_function_is_deferred() {
    joke::internals::compiler::Deferral::Always.choose();
    check_all(NORMAL);
}

#[test]
fn scripts_do_the_same_when_traced() {
    let start_tracing = |cx: &Context| {
        joke::internals::inspect::trace::start_with(cx, Default::default(), Vec::new(), |_, _| {
            Ok(())
        });
        cx.set_fuel(Some(FUEL_WHEN_TRACING));
    };
    check_all_after(start_tracing, NORMAL);
}

#[derive(Debug, PartialEq)]
struct Behaviour {
    printed: Vec<String>,
    thrown: Option<String>,
}

fn check_all(settings: Settings) {
    check_all_after(|_| {}, settings);
}

fn check_all_after(prepare: fn(&Context), settings: Settings) {
    let filter = env::var("SCRIPT").unwrap_or_default();
    let mut scripts = find_scripts(Path::new("tests/scripts"));
    scripts.retain(|path| path.to_string_lossy().contains(&filter));
    assert!(!scripts.is_empty(), "no script matches {filter:?}");
    let failures: Vec<_> =
        scripts.iter().filter_map(|path| check(path, prepare, settings).err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn find_scripts(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return path
            .extension()
            .filter(|&it| it == "js")
            .map(|_| path.into())
            .into_iter()
            .collect();
    }
    let mut entries: Vec<_> = fs::read_dir(path).unwrap().map(|it| it.unwrap().path()).collect();
    entries.sort();
    entries.iter().flat_map(|entry| find_scripts(entry)).collect()
}

fn check(
    path: &Path,
    prepare: fn(&Context),
    settings: Settings,
) -> std::result::Result<(), String> {
    let (name, text) = (path.display().to_string(), fs::read_to_string(path).unwrap());
    let expected = expectation(path, &text);
    if expected.printed.is_empty() && expected.thrown.is_none() {
        return Err(format!("{name} expects nothing"));
    }
    match panic::catch_unwind(AssertUnwindSafe(|| run(Source::new(&name, text), prepare, settings)))
    {
        Ok((actual, _)) if actual == expected => Ok(()),
        Ok((actual, Some(Stop::OutOfFuel))) if expected.printed.starts_with(&actual.printed) => {
            Ok(())
        }
        Ok((actual, _)) => Err(format!("{name}\n  expected {expected:?}\n  but got  {actual:?}")),
        Err(_) => Err(format!("{name} panicked")),
    }
}

fn expectation(path: &Path, text: &str) -> Behaviour {
    let comments = |marker| {
        let found = text.lines().filter_map(move |line| line.split_once(marker));
        found.map(|(_, rest)| rest.strip_prefix(' ').unwrap_or(rest).to_owned())
    };
    let printed = match fs::read_to_string(path.with_extension("out")) {
        Ok(output) => output.lines().map(str::to_owned).collect(),
        Err(_) => comments("// prints:").collect(),
    };
    Behaviour { printed, thrown: comments("// throws:").next() }
}

fn run(source: Source, prepare: fn(&Context), settings: Settings) -> (Behaviour, Option<Stop>) {
    let cx = &mut Context::new(settings);
    host::install(cx, &host::Options::sandbox());
    let seconds = env::var("SCRIPT_SECONDS").map(|text| text.parse().expect("a whole number"));
    cx.set_deadline(Some(Instant::now() + seconds.map_or(TIME_LIMIT, Duration::from_secs)));
    cx.set_fuel(settings.collect_at_every_safepoint.then_some(FUEL_WHEN_COLLECTING));
    prepare(cx);
    let ending =
        capture_log(cx).and_then(|()| cx.evaluate(source)).and_then(|_| run_event_loop(cx));
    assert_eq!(cx.machine().has_tail_calls.get(), cfg!(tail_calls), "a handler grew the stack");
    let stop = cx.clear_stop();
    let thrown = ending.err().map(|thrown| {
        let exception = cx.take_exception(thrown);
        exception.to_string(cx).map_or_else(|_| cx.describe(exception), |text| text.to_utf8(cx))
    });
    (Behaviour { printed: cx.extension::<Printed>().0.take(), thrown }, stop)
}

fn run_event_loop(cx: &mut Context) -> Result<()> {
    while let Progress::Waiting(Some(time)) = host::run_due(cx)? {
        thread::park_timeout(time.saturating_duration_since(Instant::now()));
        cx.check_limits()?;
    }
    Ok(())
}

#[derive(Default)]
struct Printed(RefCell<Vec<String>>);

fn capture_log(cx: &mut Context) -> Result<()> {
    let console = cx.global().get(cx, name!("console"))?.to_object(cx)?;
    console.set(cx, name!("log"), cx.new_function(name!("log"), 0, log, &[]))
}

fn log(cx: &mut Context, args: Args) -> Result<Local> {
    let words = args.rest(cx, 0).into_iter().map(|value| match value.as_string() {
        Some(text) => Ok(text.to_utf8(cx)),
        None => host::inspect(cx, value, false),
    });
    let text = words.collect::<Result<Vec<_>>>()?.join(" ");
    cx.extension::<Printed>().0.borrow_mut().extend(text.split('\n').map(str::to_owned));
    Ok(Local::UNDEFINED)
}
