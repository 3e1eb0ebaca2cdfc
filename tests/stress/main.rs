//! Runs the stress cases on a small thread. Each must print `ok` last.
//!
//! `run.py` runs the same cases as processes, and so can also hold them to time and memory caps.

use joke::Context;
use joke::internals::runtime::TierMode;
use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::{fs, thread};

const STACK_SIZE: usize = 2 << 20;
const MEMORY_LIMIT: usize = 1 << 30;

#[test]
fn deep_recursion_ends_in_a_value_or_an_error() {
    check_folder("depth");
}

#[test]
fn huge_requests_are_refused() {
    check_folder("size");
}

#[test]
#[cfg_attr(debug_assertions, ignore = "takes minutes without optimisation")]
fn nothing_ordinary_is_quadratic() {
    check_folder("growth");
}

#[test]
#[cfg_attr(debug_assertions, ignore = "takes minutes without optimisation")]
fn garbage_is_collected() {
    check_folder("memory");
}

#[test]
#[cfg_attr(debug_assertions, ignore = "takes minutes without optimisation")]
fn the_native_tiers_test_modes_change_nothing() {
    for mode in [TierMode::Eager, TierMode::FailingGuards(1)] {
        for folder in ["depth", "size", "growth", "memory"] {
            check_folder_in(folder, mode);
        }
    }
}

fn check_folder(name: &str) {
    check_folder_in(name, TierMode::Normal);
}

fn check_folder_in(name: &str, mode: TierMode) {
    for entry in fs::read_dir(Path::new("tests/stress/cases").join(name)).unwrap() {
        let path = entry.unwrap().path();
        let source = fs::read_to_string(&path).unwrap();
        // The name is what a stack overflow reports.
        let thread = thread::Builder::new().name(path.display().to_string()).stack_size(STACK_SIZE);
        let last_line = thread.spawn(move || run(&source, mode).map_err(|error| error.to_string()));
        assert_eq!(last_line.unwrap().join().unwrap().as_deref(), Ok("ok"), "{}", path.display());
    }
}

fn run(source: &str, mode: TierMode) -> joke::Result<String> {
    let cap = source.lines().find_map(|line| line.strip_prefix("// max-rss-mib: ")?.parse().ok());
    let limit = cap.map_or(MEMORY_LIMIT, |mebibytes: usize| mebibytes << 20);
    let mut cx = Context::builder().memory_limit(limit).tier_mode(mode).build();
    let last_line = Rc::new(RefCell::new(String::new()));
    let written = last_line.clone();
    cx.define_function("print", move |line: String| *written.borrow_mut() = line)?;
    cx.eval::<()>("globalThis.console = { log: (...words) => print(words.join(' ')) }")?;
    cx.eval::<()>(source)?;
    Ok(last_line.take())
}
