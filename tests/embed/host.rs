//! The pieces of the host that a builder opts in to.

use crate::futures::WAYS_TO_WAIT;
use joke::*;

#[test]
fn each_piece_is_opt_in() -> Result<()> {
    let present = "['console', 'setTimeout', 'process'].filter(it => it in globalThis).join()";
    assert_eq!(Context::builder().console(true).build().eval::<String>(present)?, "console");
    assert_eq!(Context::builder().timers(true).build().eval::<String>(present)?, "setTimeout");
    let mut cx = Context::builder().process(true).arguments(["a", "b"]).build();
    assert_eq!(cx.eval::<Vec<String>>("process.argv")?, ["a", "b"]);
    assert_eq!(cx.eval::<()>("process.exit(3)").unwrap_err().kind(), ErrorKind::Exit(3));
    assert_eq!(cx.eval::<String>(present)?, "process");
    Ok(())
}

#[test]
fn waiting_runs_timers() -> Result<()> {
    for wait in WAYS_TO_WAIT {
        let cx = &mut Context::builder().timers(true).build();
        let promise: Promise = cx.eval("new Promise(resolve => setTimeout(resolve, 5, 'rang'))")?;
        assert_eq!(wait(&promise, cx)?.to::<String>(cx)?, "rang");
    }
    Ok(())
}

#[test]
fn the_event_loop_runs_futures() -> Result<()> {
    let cx = &mut Context::builder().timers(true).build();
    cx.define_async_function("one", || async { 1 })?;
    cx.eval::<()>("var got; setTimeout(async () => got = await one())")?;
    assert_eq!((cx.run_event_loop()?, cx.global::<i32>("got")?), (0, 1));
    Ok(())
}

#[test]
fn a_stop_drops_timers_and_ticks() -> Result<()> {
    let cx = &mut Context::builder().timers(true).process(true).fuel_limit(5_000).build();
    let source = "var runs = 0, run = () => runs++;
        setInterval(run); setImmediate(run); process.nextTick(run); for (;;);";
    assert_eq!(cx.eval::<()>(source).unwrap_err().kind(), ErrorKind::OutOfFuel);
    assert_eq!((cx.run_event_loop()?, cx.global::<i32>("runs")?), (0, 0));
    Ok(())
}

#[test]
fn values_and_errors_are_shown_as_in_node() -> Result<()> {
    let cx = &mut Context::new();
    let value: Value = cx.eval("({ list: [1, 'a'] })")?;
    assert_eq!(cx.inspect(&value)?, "{ list: [ 1, 'a' ] }");
    let error = cx.eval_named::<()>("a.js", "null.x").unwrap_err();
    assert!(cx.report(&error).starts_with("a.js:1\nnull.x\n     ^\n\nTypeError: "));
    Ok(())
}

#[test]
fn a_sink_takes_each_message_with_its_level() -> Result<()> {
    use LogLevel::*;
    let (sender, messages) = std::sync::mpsc::channel();
    let sink = move |level, text: &str| sender.send((level, text.to_owned())).unwrap();
    Context::builder().console_sink(sink).build().eval::<()>(
        "console.debug('%d!', 1); console.info({ a: [true] }); console.warn(); console.error('e');
        console.group('g'); console.log('a\\nb'); console.groupEnd(); console.assert(false); print(2)",
    )?;
    let expected = [
        (Debug, "1!"),
        (Info, "{ a: [ true ] }"),
        (Warn, ""),
        (Error, "e"),
        (Log, "g"),
        (Log, "  a\n  b"),
        (Error, "Assertion failed"),
        (Log, "2"),
    ];
    assert_eq!(
        messages.iter().collect::<Vec<_>>(),
        expected.map(|(it, text)| (it, text.to_owned()))
    );
    Ok(())
}
