//! What a host can see of the two generations.

use joke::*;
use std::cell::Cell;

const TREE: &str = "var tree = (height) => height ? [tree(height - 1), tree(height - 1)] : [];";

#[test]
fn what_dies_young_never_reaches_the_old_generation() -> Result<()> {
    let mut cx = Context::new();
    cx.tools().statistics();
    cx.eval::<()>(
        "function* steps(value) { yield () => value }
        for (let i = 0; i < 30_000; i++) {
            const grown = { i, text: `${i}`.padEnd(200), big: BigInt(i), map: new Map([[i, {}]]) };
            grown.steps = steps(grown).next();
        }",
    )?;
    let statistics = cx.tools().statistics();
    assert!(statistics.collections > 20 && statistics.full_collections == 0, "{statistics}");
    assert!(statistics.peak_heap < 2 << 20, "{statistics}");
    Ok(())
}

#[test]
fn a_script_collects_at_the_same_places_each_time() -> Result<()> {
    let run = || -> Result<_> {
        let mut cx = Context::new();
        cx.tools().statistics();
        cx.eval::<()>(&format!("{TREE} for (let i = 0; i < 8; i++) var kept = tree(13)"))?;
        let statistics = cx.tools().statistics();
        Ok((statistics.collections, statistics.full_collections, cx.memory_used()))
    };
    let first = run()?;
    assert!(first.1 > 0, "{first:?}");
    assert_eq!(run()?, first);
    Ok(())
}

#[test]
fn a_peak_is_freed_although_nothing_more_survives() -> Result<()> {
    thread_local!(static SHRINKINGS: Cell<u32> = const { Cell::new(0) });
    let mut cx =
        Context::builder().after_heap_shrinks(|| SHRINKINGS.set(SHRINKINGS.get() + 1)).build();
    cx.eval::<()>("var peak = Array.from({ length: 24 }, () => new ArrayBuffer(1 << 20))")?;
    cx.collect_garbage()?;
    assert!(cx.memory_used() > 24 << 20 && SHRINKINGS.get() == 0);
    cx.eval::<()>("peak = null; for (let i = 0; i < 20_000; i++) new ArrayBuffer(1 << 15)")?;
    assert!(cx.memory_used() < 4 << 20, "{}", cx.memory_used());
    assert_eq!(SHRINKINGS.get(), 1);
    Ok(())
}

/// Marking reports through state of the thread's, which each heap must take with it.
#[test]
fn contexts_on_one_thread_collect_in_slices_by_turns() -> Result<()> {
    let mut contexts = [Context::new(), Context::new()];
    for cx in &mut contexts {
        cx.eval::<()>(&format!(
            "{TREE} var weight = new ArrayBuffer(33 << 20), live = tree(13);
            var keys = [], values = new WeakMap(), passing = [];"
        ))?;
        cx.tools().statistics();
    }
    for round in 0..400 {
        contexts[round % 2].eval::<()>(
            "values.set(keys[keys.length] = {}, [keys.length]);
            passing[keys.length % 4] = new ArrayBuffer(600_000)",
        )?;
    }
    for cx in &mut contexts {
        assert!(cx.tools().statistics().full_collections > 1);
        assert!(cx.eval::<bool>("keys.every((key, index) => values.get(key)[0] === index + 1)")?);
    }
    Ok(())
}
