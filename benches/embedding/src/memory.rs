//! Shows that contexts and calls leave nothing behind. It reads `/proc`, so it needs Linux.

use crate::Engine;
use crate::joke_engine::Joke;

fn resident_size() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap().trim().into()
}

fn report(job: &str, rounds: u32, mut run: impl FnMut(u32)) {
    run(rounds / 10);
    let early = resident_size();
    run(rounds - rounds / 10);
    println!("{rounds} {job}: {early} after a tenth, {} at the end", resident_size());
}

pub fn watch() {
    let mut engine = Joke::prepared();
    report("contexts", 100_000, Joke::create);
    report("calls of script", 10_000_000, |rounds| engine.call_script(rounds));
    report("calls of Rust", 10_000_000, |rounds| engine.call_rust(rounds));
}
