//! Calls in both directions.

use crate::{caught, failure, strict_context};
use joke::*;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

#[test]
fn closures_take_typed_arguments() -> Result<()> {
    let cx = &mut strict_context();
    let describe = |This(this): This<Vec<i32>>, first: Option<String>, Rest(rest): Rest<f64>| {
        format!("{this:?} {first:?} {rest:?}")
    };
    cx.define_function("describe", describe)?;
    assert_eq!(cx.eval::<String>("describe.call([1], 'a', 2, 3)")?, "[1] Some(\"a\") [2.0, 3.0]");
    assert_eq!(cx.eval::<String>("describe.call([])")?, "[] None []");
    assert_eq!(cx.eval::<String>("describe.name + describe.length")?, "describe1");
    assert_eq!(
        caught(cx, "describe.call([], 'a', 2, null)"),
        "TypeError: arguments[2]: expected a number, got null"
    );
    Ok(())
}

#[test]
fn functions_are_called_and_constructed() -> Result<()> {
    let cx = &mut strict_context();
    let function: Function = cx.eval("(function (...all) { this.all = all; return this })")?;
    let made: Object = function.construct(cx, Rest(vec!["a", "b"]))?;
    assert_eq!(made.get::<Vec<String>>(cx, "all")?, ["a", "b"]);
    assert!(function.call_with_this::<Value>(cx, &made, ())?.strict_equals(cx, &made)?);
    let error = made.call_method::<()>(cx, "all", ()).unwrap_err();
    assert_eq!(error.to_string(), "TypeError: all is not a function");
    Ok(())
}

#[test]
fn errors_become_exceptions() -> Result<()> {
    let cx = &mut strict_context();
    cx.define_function("parse", |text: String| text.parse::<i32>())?;
    cx.define_function("refuse", || Err::<(), _>(Error::range_error("too far")))?;
    assert_eq!(caught(cx, "parse('x')"), "Error: invalid digit found in string");
    assert_eq!(caught(cx, "refuse()"), "RangeError: too far");
    Ok(())
}

#[test]
fn an_exception_passes_through_rust_unchanged() -> Result<()> {
    let cx = &mut strict_context();
    cx.define_function("relay", |cx: &mut Context, first: Function, second: Function| {
        let result = first.call::<()>(cx, ());
        second.call::<()>(cx, ()).unwrap_err();
        result
    })?;
    let source = "const token = {};
        try { relay(() => { throw token }, () => { throw 2 }) } catch (it) { it === token }";
    assert!(cx.eval::<bool>(source)?);
    Ok(())
}

#[test]
fn jobs_wait_for_the_outermost_call() -> Result<()> {
    let cx = &mut Context::new();
    cx.define_function("nested", |cx: &mut Context| cx.eval::<()>("order.push('nested')"))?;
    let source = "var order = []; Promise.resolve().then(() => order.push('job'));
        nested(); order.push('end'); order";
    assert_eq!(cx.eval::<Vec<String>>(source)?, ["nested", "end", "job"]);
    Ok(())
}

#[test]
fn a_panic_stops_the_script_and_spares_the_context() -> Result<()> {
    let cx = &mut strict_context();
    cx.define_function("explode", |code: i32| assert_eq!(code, 0, "boom"))?;
    cx.define_function("swallow", |cx: &mut Context, body: Function| {
        body.call::<()>(cx, ()).is_ok()
    })?;
    let source = "var seen = [];
        try { swallow(() => [1].map(explode)); seen.push('after') } finally { seen.push('finally') }";
    let error = failure::<()>(cx, source);
    assert_eq!(error.kind(), ErrorKind::Panic);
    assert!(error.message().contains("boom"), "{error}");
    assert_eq!(cx.eval::<i32>("explode(0); seen.length")?, 0);
    cx.interrupt_handle().interrupt();
    assert_eq!(failure::<()>(cx, "0").kind(), ErrorKind::Interrupted);
    Ok(())
}

#[test]
fn a_callback_cannot_take_the_engine_from_under_its_script() -> Result<()> {
    let (cx, stolen) = (&mut strict_context(), Rc::new(RefCell::new(None)));
    let hiding_place = stolen.clone();
    cx.define_function("steal", move |cx: &mut Context| {
        hiding_place.replace(Some(std::mem::take(cx)));
    })?;
    assert_eq!(cx.eval::<String>("const kept = ['a']; steal(); kept + 'b'")?, "ab");
    assert_eq!(stolen.take().unwrap().eval::<()>("0").unwrap_err().kind(), ErrorKind::Misuse);
    Ok(())
}

#[test]
fn a_callback_can_use_another_context() -> Result<()> {
    let cx = &mut Context::new();
    cx.define_function("isolated", |outer: &mut Context, source: String| -> Result<i32> {
        let mut inner = Context::new();
        inner.define_function("one", |inner: &mut Context| inner.eval::<i32>("1"))?;
        Ok(inner.eval::<i32>(&source)? + outer.global::<i32>("base")?)
    })?;
    assert_eq!(cx.eval::<i32>("var base = 10; isolated('var base = 5; base + one()')")?, 16);
    Ok(())
}

#[test]
fn a_closure_is_dropped_with_its_function() -> Result<()> {
    let (cx, calls) = (&mut Context::new(), Rc::new(Cell::new(0)));
    let counter = calls.clone();
    let function = Function::new(cx, "count", move || counter.update(|count| count + 1))?;
    function.call::<()>(cx, ())?;
    drop(function);
    cx.collect_garbage()?;
    assert_eq!((calls.get(), Rc::strong_count(&calls)), (1, 1));
    Ok(())
}

#[test]
fn hot_code_calls_rust_and_is_stopped_as_cold_code_is() -> Result<()> {
    for jit in [false, true] {
        let cx = &mut Context::builder().jit(jit).build();
        cx.define_function("next", |count: u32| {
            count.checked_add(1).filter(|&it| it < 5_000).unwrap()
        })?;
        let source = "var count = 0; function step() { count = next(count) } for (;;) try { step() } catch {}";
        assert_eq!(failure::<()>(cx, source).kind(), ErrorKind::Panic);
        assert_eq!(
            cx.eval::<u32>("const reached = count; count = 0; step(); reached + count")?,
            5_000
        );
    }
    Ok(())
}
