//! No script makes the engine panic, in the interpreter or in native code.
#![no_main]

use joke::internals::bytecode::Source;
use joke::internals::runtime::{Context, Settings, TierMode};
use std::time::{Duration, Instant};

const FUEL: u64 = 20_000;
const MEMORY: usize = 16 << 20;
/// Waiting spends no fuel.
const TIME: Duration = Duration::from_millis(200);

// As in `compile`, only a panic that nothing catches is a finding.
libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |text: &str| {
    let tiers = [None, Some(TierMode::Eager), Some(TierMode::FailingGuards(text.len() as u64))];
    let cx = &mut Context::new(Settings {
        recipes: joke::internals::builtins::recipe,
        fast_paths: true,
        collect_at_every_safepoint: false,
        jit: tiers[text.len() % tiers.len()],
    });
    cx.heap().memory.limit.set(MEMORY);
    cx.set_fuel(Some(FUEL));
    cx.set_deadline(Some(Instant::now() + TIME));
    // Later rounds meet the caches that the first has filled.
    let source = format!("for (let round of [1, 2, 3]) try {{ {text}\n}} catch {{}}");
    let _ = cx.evaluate(Source::new("fuzz.js", source));
    cx.collect();
    let _ = cx.run_jobs();
});
