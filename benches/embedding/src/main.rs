//! Times what a host does most, in joke and in its peers. With `memory`, watches joke's RSS instead.
//! With `modules FOLDER ENTRY`, times importing a package into a fresh context.

#[cfg(feature = "boa")]
mod boa;
mod data;
mod joke_engine;
mod memory;
mod modules;
#[cfg(feature = "quickjs")]
mod quickjs;

use cpu_time::ThreadTime;
use data::Order;
use std::time::Duration;

const EXPRESSION: &str = "price * 2 + 1";
/// What every engine runs first. `add` is a Rust function.
const PRELUDE: &str = "
    var price = 20;
    function increment(number) { return number + 1; }
    function callRust(rounds) { let sum = 0; while (rounds--) sum = add(sum, 1); return sum; }
    function identity(value) { return value; }";

const SAMPLES: usize = 15;
const SAMPLE_TIME: Duration = Duration::from_millis(20);

/// Each job as that engine's own documentation would have it done. The loops are inside, so that an
/// engine that must be entered is entered only once.
trait Engine {
    const NAME: &str;

    /// A context that has run [`PRELUDE`].
    fn prepared() -> Self;
    /// Makes a context, evaluates `1 + 1` in it and drops it.
    fn create(rounds: u32);
    /// Evaluates each source, all of which come to 41.
    fn evaluate<'a>(&mut self, sources: impl Iterator<Item = &'a str>);
    fn call_script(&mut self, rounds: u32);
    fn call_rust(&mut self, rounds: u32);
    /// Passes the orders through `identity`, and gives the last copy.
    fn round_trip(&mut self, orders: &[Order], rounds: u32) -> Vec<Order>;
}

const JOBS: [&str; 7] = [
    "create a context",
    "evaluate an expression",
    "evaluate unseen text",
    "call script from Rust",
    "call Rust from script",
    "serde, 1 record",
    "serde, 10,000 records",
];

/// Nanoseconds of CPU time for one round: the best of several samples, since noise only ever adds.
fn time(mut job: impl FnMut(u32)) -> f64 {
    let mut sample = |rounds| {
        let start = ThreadTime::now();
        job(rounds);
        start.elapsed()
    };
    let mut rounds = 1;
    while sample(rounds).min(sample(rounds)) < SAMPLE_TIME {
        rounds *= 2;
    }
    let best = (0..SAMPLES).map(|_| sample(rounds)).min().expect("there are samples");
    best.as_secs_f64() * 1e9 / f64::from(rounds)
}

fn measure<E: Engine>() -> (&'static str, [f64; JOBS.len()]) {
    let (mut engine, small, large) = (E::prepared(), data::orders(1), data::orders(10_000));
    assert_eq!(engine.round_trip(&large, 1), large);
    // Far more than any engine's cache of compiled code holds.
    let variants: Vec<_> = (0..100_000).map(|number| format!("{EXPRESSION} //{number}")).collect();
    let mut unseen = variants.iter().map(String::as_str).cycle();
    let times = [
        time(E::create),
        time(|rounds| engine.evaluate(std::iter::repeat_n(EXPRESSION, rounds as usize))),
        time(|rounds| engine.evaluate(unseen.by_ref().take(rounds as usize))),
        time(|rounds| engine.call_script(rounds)),
        time(|rounds| engine.call_rust(rounds)),
        time(|rounds| drop(engine.round_trip(&small, rounds))),
        time(|rounds| drop(engine.round_trip(&large, rounds))),
    ];
    (E::NAME, times)
}

fn main() {
    if std::env::args().any(|argument| argument == "memory") {
        return memory::watch();
    }
    if let [_, job, folder, entry] = &std::env::args().collect::<Vec<_>>()[..]
        && job == "modules"
    {
        return modules::compare(folder, entry);
    }
    let results = [
        measure::<joke_engine::Joke>(),
        #[cfg(feature = "quickjs")]
        measure::<quickjs::QuickJs>(),
        #[cfg(feature = "boa")]
        measure::<boa::Boa>(),
    ];
    print!("{:24}", "nanoseconds");
    results.iter().for_each(|(name, _)| print!("{name:>14}"));
    println!("{:>14}", "joke's lead");
    let mut product = 1.0;
    for (index, job) in JOBS.iter().enumerate() {
        let times = results.map(|(_, times)| times[index]);
        let lead = times[1..].iter().copied().fold(f64::NAN, f64::min) / times[0];
        product *= lead;
        print!("{job:24}");
        times.iter().for_each(|time| print!("{time:14.1}"));
        println!("{lead:13.2}×");
    }
    println!("geometric mean over the faster peer: {:.2}×", product.powf(1.0 / JOBS.len() as f64));
}
