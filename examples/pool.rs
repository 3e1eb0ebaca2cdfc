//! One compiled script, shared by a pool of threads: `cargo run --example pool`.

use joke::{Context, Function, Script};
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

const WORKERS: usize = 4;
const LAST: u32 = 10_000;

const COLLATZ: &str = "
    (function steps(number) {
        let count = 0;
        for (; number > 1; count++) number = number % 2 ? 3 * number + 1 : number / 2;
        return count;
    })";

/// Takes numbers until there are none, and gives the most steps that any needed, with the number.
fn work(script: &Script, next: &AtomicU32) -> joke::Result<(u32, u32)> {
    // A context stays on the thread that made it.
    let mut cx = Context::new();
    let steps: Function = cx.run(script)?;
    let mut best = (0, 0);
    while let number @ ..=LAST = next.fetch_add(1, Ordering::Relaxed) {
        best = best.max((steps.call(&mut cx, (number,))?, number));
    }
    Ok(best)
}

fn main() -> joke::Result<()> {
    let (script, next) = (Script::compile("collatz.js", COLLATZ)?, AtomicU32::new(1));
    let results = thread::scope(|scope| {
        let workers = [(); WORKERS].map(|()| scope.spawn(|| work(&script, &next)));
        workers.map(|worker| worker.join().expect("a worker does not panic"))
    });
    let mut best = (0, 0);
    for result in results {
        best = best.max(result?);
    }
    println!("{} takes {} steps", best.1, best.0);
    Ok(())
}
