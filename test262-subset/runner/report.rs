//! What the runner prints.

use crate::known::Surprise;
use std::collections::BTreeMap;
use std::io::{self, IsTerminal};

/// How each test that counts ended, by its path. A failure has a message.
pub type Results = BTreeMap<String, Result<(), String>>;

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

impl Tally {
    fn count(&mut self, result: &Result<(), String>) {
        *(if result.is_ok() { &mut self.passed } else { &mut self.failed }) += 1;
    }

    fn print_row(&self, name: &str) {
        let Self { passed, failed } = *self;
        // Rounded down, so that 100% means all.
        let share = (passed * 10_000 / (passed + failed)) as f64 / 100.0;
        println!("{name:<56} {passed:>6} {failed:>6} {share:>7.2}%");
    }
}

/// A line that is redrawn on a terminal, and is printed seldom elsewhere.
pub fn print_progress(done: usize, total: usize) {
    if !io::stderr().is_terminal() {
        if done.is_multiple_of(10_000) {
            eprintln!("{done} of {total} files");
        }
    } else if done == total {
        eprint!("\r\x1b[K");
    } else if done.is_multiple_of(20) {
        eprint!("\r{done} of {total} files");
    }
}

pub fn print_table(results: &Results, depth: usize) {
    let mut folders = BTreeMap::<&str, Tally>::new();
    let mut total = Tally::default();
    for (path, result) in results {
        let end = path.match_indices('/').take(depth).last().map_or(0, |(at, _)| at);
        folders.entry(&path[..end]).or_default().count(result);
        total.count(result);
    }
    println!("{:<56} {:>6} {:>6}", "folder", "passed", "failed");
    folders.iter().for_each(|(folder, tally)| tally.print_row(folder));
    total.print_row("all");
    println!();
}

/// Says whether there were none.
pub fn print_failures(results: &Results) -> bool {
    for (path, result) in results {
        if let Err(message) = result {
            println!("FAIL {path}: {message}");
        }
    }
    results.values().all(Result::is_ok)
}

/// Says whether there were none.
pub fn print_surprises(surprises: &[Surprise]) -> bool {
    for surprise in surprises {
        match surprise {
            Surprise::NewFailure { path, message } => println!("FAIL {path}: {message}"),
            Surprise::Stale { path } => println!("STALE {path}: remove it from the known failures"),
        }
    }
    surprises.is_empty()
}

pub fn print_total(results: &Results) {
    let passed = results.values().filter(|result| result.is_ok()).count();
    println!("{passed} passed, {} failed", results.len() - passed);
}
