//! Generated programs must print the same in every mode of the engine.
//!
//! `SEEDS=100..5000` tries more of them. `PROGRAM=file.js` tries that one instead, as when cutting
//! down one that has failed. `compare.py` checks the same programs against Node.

mod generator;

use joke::internals::bytecode::Source;
use joke::internals::compiler::Detail;
use joke::internals::runtime::*;
use joke::internals::vm::TierMode;
use std::cell::RefCell;
use std::rc::Rc;
use std::{env, fs};

const DEFAULT_SEEDS: u64 = if cfg!(debug_assertions) { 4 } else { 100 };
/// Enough to fill the caches, and to use them.
const FEW_ROUNDS: u32 = 8;

#[derive(Clone, Copy, Debug)]
enum Mode {
    Interpreted,
    NoFastPaths,
    AlwaysCollecting,
    SmallestSlices,
    Traced,
    /// Compiled for a debugger.
    Debugged,
    Native(TierMode),
    /// Moves all that is young at every call and every round of a loop.
    NativeCollecting(TierMode),
}

#[test]
fn general_paths_and_tracing_change_nothing() {
    compare(FEW_ROUNDS, |_| vec![Mode::NoFastPaths, Mode::Traced, Mode::Debugged]);
}

#[test]
fn collecting_changes_nothing() {
    compare(1, |_| vec![Mode::AlwaysCollecting, Mode::SmallestSlices]);
}

#[test]
fn compiling_hot_functions_changes_nothing() {
    // These take a hundred times as long as the others.
    let modes = |seed: u64| {
        Vec::from_iter(seed.is_multiple_of(4).then_some(Mode::Native(TierMode::Normal)))
    };
    compare(generator::HOT_ROUNDS, modes);
}

#[test]
fn compiling_at_once_and_failing_guards_change_nothing() {
    use TierMode::{Eager, FailingGuards, Unfolded};
    compare(FEW_ROUNDS, |seed| [Eager, Unfolded, FailingGuards(seed)].map(Mode::Native).into());
}

#[test]
fn collecting_under_compiled_code_changes_nothing() {
    compare(FEW_ROUNDS / 2, |_| vec![Mode::NativeCollecting(TierMode::Eager)]);
}

fn compare(rounds: u32, modes: impl Fn(u64) -> Vec<Mode>) {
    let mut failures = Vec::new();
    for seed in seeds().filter(|&seed| !modes(seed).is_empty()) {
        let program = match env::var("PROGRAM") {
            Ok(path) => fs::read_to_string(path).unwrap(),
            Err(_) => generator::program(seed, rounds),
        };
        // The harness shows this if the engine panics.
        println!("seed {seed}");
        let expected = run(&program, Mode::Interpreted);
        assert!(!expected.is_empty(), "seed {seed} printed nothing");
        for mode in modes(seed).into_iter().filter(|&mode| run(&program, mode) != expected) {
            let path = format!("{}/{seed}-{rounds}.js", env!("CARGO_TARGET_TMPDIR"));
            fs::write(&path, &program).unwrap();
            failures.push(format!("{path} differs in {mode:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn seeds() -> std::ops::Range<u64> {
    let Ok(range) = env::var("SEEDS") else {
        return 0..if env::var("PROGRAM").is_ok() { 1 } else { DEFAULT_SEEDS };
    };
    let (start, end) = range.split_once("..").expect("SEEDS is a range, such as 0..100");
    start.parse().unwrap()..end.parse().unwrap()
}

#[derive(Default)]
struct Printed(RefCell<Vec<String>>);

fn run(program: &str, mode: Mode) -> Vec<String> {
    let cx = &mut Context::new(Settings {
        recipes: joke::internals::builtins::recipe,
        fast_paths: !matches!(mode, Mode::NoFastPaths),
        collect_at_every_safepoint: matches!(mode, Mode::AlwaysCollecting),
        jit: if let Mode::Native(mode) | Mode::NativeCollecting(mode) = mode {
            Some(mode)
        } else {
            None
        },
    });
    if let Mode::SmallestSlices | Mode::NativeCollecting(_) = mode {
        cx.heap().memory.collect_at_every_safepoint(Stress::Slices);
    }
    if let Mode::Debugged = mode { Detail::Debugged } else { Detail::Plain }.choose();
    if let Mode::Traced = mode {
        cx.set_observer(Some(Rc::new(|_, _| Ok(()))));
    }
    let ending =
        define_console(cx).and_then(|()| cx.evaluate(Source::new("generated.js", program)));
    if let Err(thrown) = ending {
        let exception = cx.take_exception(thrown);
        panic!("a program threw {} in {mode:?}", cx.describe(exception));
    }
    cx.extension::<Printed>().0.take()
}

fn define_console(cx: &mut Context) -> Result<()> {
    let console = cx.new_object();
    console.set(cx, name!("log"), cx.new_function(name!("log"), 1, log, &[]))?;
    cx.global().set(cx, name!("console"), console)
}

fn log(cx: &mut Context, args: Args) -> Result<Local> {
    let line = args.get(cx, 0).to_string(cx)?.to_utf8(cx);
    cx.extension::<Printed>().0.borrow_mut().push(line);
    Ok(Local::UNDEFINED)
}
