//! Stopping scripts, and using the context again afterwards.

use crate::{caught, failure};
use joke::*;
use std::time::Duration;

const ENDLESS: [&str; 5] = [
    "for (;;);",
    "for (;;) try { for (;;); } catch {} finally { continue }",
    "/(a*)*\\1b/.test('a'.repeat(99))",
    "Array.prototype.includes.call(new Proxy({ length: 2 ** 53 - 1 }, {}), 1)",
    "(function again() { Promise.resolve().then(again) })()",
];

#[track_caller]
fn assert_stops(cx: &mut Context, source: &str, kind: ErrorKind) {
    assert_eq!(failure::<()>(cx, source).kind(), kind, "{source}");
    cx.set_time_limit(None).unwrap();
    assert_eq!(cx.eval::<i32>("[1, 2].map(it => it * 2).length").unwrap(), 2);
}

#[test]
fn time_stops_anything() {
    for source in ENDLESS {
        let mut cx = Context::builder().time_limit(Duration::from_millis(20)).build();
        assert_stops(&mut cx, source, ErrorKind::OutOfTime);
    }
}

#[test]
fn fuel_stops_anything() {
    let mut cx = Context::builder().fuel_limit(20_000).build();
    ENDLESS.into_iter().for_each(|source| assert_stops(&mut cx, source, ErrorKind::OutOfFuel));
}

#[test]
fn another_thread_stops_anything() -> Result<()> {
    let mut cx = Context::new();
    let handle = cx.interrupt_handle();
    cx.define_function("started", move || {
        let handle = handle.clone();
        std::thread::spawn(move || handle.interrupt());
    })?;
    for source in ENDLESS {
        assert_stops(&mut cx, &format!("started(); {source}"), ErrorKind::Interrupted);
    }
    let handle = cx.interrupt_handle();
    handle.interrupt();
    handle.cancel();
    cx.eval("for (let i = 0; i < 5000; i++);")
}

#[test]
fn fuel_is_exact() -> Result<()> {
    let run = |fuel| {
        let mut cx = Context::builder().fuel_limit(fuel).build();
        cx.eval::<()>("for (let i = 0; i < 50; i++) [i].map(String)").map(|()| cx.fuel_left())
    };
    let used = 10_000 - run(10_000)?.unwrap();
    assert_eq!(run(used + 1)?, Some(1));
    assert_eq!(run(used).unwrap_err().kind(), ErrorKind::OutOfFuel);
    Ok(())
}

#[test]
fn fuel_runs_out_at_the_same_place_through_inlined_calls() -> Result<()> {
    let calls_made = |is_compiled| {
        let mut cx = Context::builder().jit(is_compiled).fuel_limit(1_234_567).build();
        let program = "var calls = 0; const inner = () => [++calls], outer = () => inner()[0]; for (;;) outer();";
        assert_eq!(cx.eval::<()>(program).unwrap_err().kind(), ErrorKind::OutOfFuel);
        cx.set_fuel_limit(None)?;
        cx.eval::<u32>("calls")
    };
    assert_eq!(calls_made(true)?, calls_made(false)?);
    Ok(())
}

#[test]
fn a_callback_gains_no_fuel_and_cannot_hide_a_stop() -> Result<()> {
    let mut cx = Context::builder().fuel_limit(5_000).build();
    cx.define_function("attempt", |cx: &mut Context, source: String| {
        assert!(cx.set_fuel_limit(None).is_err());
        cx.eval::<()>(&source).is_ok()
    })?;
    assert_stops(&mut cx, "for (;;) attempt('0')", ErrorKind::OutOfFuel);
    assert_stops(&mut cx, "attempt('for (;;);'); var reached = true", ErrorKind::OutOfFuel);
    assert_eq!(cx.global::<Option<bool>>("reached")?, None);
    Ok(())
}

#[test]
fn a_stop_says_where_and_drops_queued_jobs() -> Result<()> {
    let mut cx = Context::builder().fuel_limit(5_000).build();
    let source = "var ran = false; Promise.resolve().then(() => ran = true);
        (function spin() { for (;;); })()";
    let error = cx.eval_named::<()>("spin.js", source).unwrap_err();
    assert!(error.stack()[0].starts_with("spin (spin.js:2:"), "{error:#}");
    cx.eval::<()>("0")?;
    assert!(!cx.global::<bool>("ran")?);
    Ok(())
}

#[test]
fn memory_stops_a_bomb() -> Result<()> {
    let mut cx = Context::builder().memory_limit(4 << 20).build();
    assert_stops(&mut cx, "{ const all = []; for (;;) all.push({}) }", ErrorKind::OutOfMemory);
    let error = failure::<()>(&mut cx, "for (var list;;) list = [list]");
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    cx.eval::<()>("list = null; for (let i = 0; i < 200_000; i++) [i]")?;
    assert!(cx.memory_used() < 4 << 20);
    Ok(())
}

#[test]
fn a_small_value_cannot_become_a_vast_copy() {
    let cx = &mut Context::builder().memory_limit(4 << 20).build();
    let errors = [
        failure::<Vec<()>>(cx, "Array(2 ** 32 - 1)"),
        failure::<Vec<Vec<String>>>(cx, "Array(1000).fill(Array(1000).fill('x'.repeat(1000)))"),
    ];
    assert!(errors.iter().all(|error| error.message().contains("too large")), "{errors:?}");
}

#[test]
fn recursion_through_rust_is_a_range_error() {
    let recurse = |builder: fn() -> Builder| {
        let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(move || {
            let cx = &mut builder().build();
            cx.define_function("relay", |cx: &mut Context, next: Function| {
                next.call::<()>(cx, ())
            })?;
            let error = caught(cx, "var depth = 0; (function down() { depth++; relay(down) })()");
            assert_eq!(error, "RangeError: Maximum call stack size exceeded");
            cx.global::<u32>("depth")
        });
        thread.unwrap().join().unwrap().unwrap()
    };
    let whole = recurse(Context::builder);
    assert!(recurse(|| Context::builder().stack_limit(256 << 10)) < whole / 2);
    assert!(recurse(|| Context::builder().thread_stack_size(768 << 10)) < whole / 2);
}

#[test]
fn calls_and_failures_leave_nothing_behind() -> Result<()> {
    let mut cx = Context::builder().memory_limit(4 << 20).build();
    let large = "x".repeat(10_000);
    let echo: Function = cx.eval("text => [text]")?;
    let throw: Function = cx.eval("text => { throw [text] }")?;
    for _ in 0..2_000 {
        echo.call::<Object>(&mut cx, (&large,))?;
    }
    for _ in 0..2_000 {
        assert_eq!(throw.call::<()>(&mut cx, (&large,)).unwrap_err().kind(), ErrorKind::Exception);
    }
    assert!(cx.memory_used() < 4 << 20);
    Ok(())
}
