//! What a host can decide for its scripts: code from text, the time and random numbers.

use crate::{caught, failure};
use joke::*;
use std::time::{Duration, SystemTime};

#[test]
fn no_route_compiles_text_once_it_is_off() -> Result<()> {
    let cx = &mut Context::builder().dynamic_code(false).build();
    let kinds = ["function", "async function", "function*", "async function*"];
    let constructors = kinds.map(|kind| format!("({kind} () {{}}).constructor('')"));
    let others = ["eval('1')", "(0, eval)('1')", "new (class extends Function {})('')"];
    for source in constructors.iter().map(String::as_str).chain(others) {
        assert!(caught(cx, source).starts_with("EvalError: "), "{source}");
    }
    assert_eq!(cx.eval::<i32>("eval(5)")?, 5);
    #[cfg(feature = "host")]
    for call in ["runInThisContext('1')", "runInNewContext('1')", "compileFunction('')"] {
        let cx = &mut Context::builder().dynamic_code(false).web(true).build();
        let error = cx.eval_module::<()>("a.js", &format!("import vm from 'node:vm'; vm.{call}"));
        assert_eq!(error.unwrap_err().name(), "EvalError", "{call}");
    }
    Ok(())
}

#[test]
fn the_clock_is_the_hosts() -> Result<()> {
    let builder = Context::builder().clock(|| SystemTime::UNIX_EPOCH + Duration::from_secs(86_400));
    let cx = &mut builder.build();
    assert_eq!(cx.eval::<(f64, f64)>("[Date.now(), +new Date]")?, (864e5, 864e5));
    assert!(cx.eval::<String>("Date()")?.contains(" 1970 "));
    #[cfg(feature = "temporal")]
    assert_eq!(cx.eval::<f64>("Temporal.Now.instant().epochMilliseconds")?, 864e5);
    #[cfg(feature = "intl")]
    assert!(cx.eval::<String>("Intl.DateTimeFormat('en').format()")?.ends_with("1970"));
    #[cfg(feature = "host")]
    {
        let cx = &mut builder.timers(true).build();
        let source = "new Promise(done => setTimeout(() => done(performance.now()), 2))";
        assert_eq!(cx.eval::<Promise>(source)?.wait::<f64>(cx)?, 0.0);
    }
    Ok(())
}

#[test]
fn a_clock_that_panics_stops_the_script() {
    let cx = &mut Context::builder().clock(|| panic!("no time")).build();
    assert_eq!(failure::<()>(cx, "try { Date.now() } catch {}").kind(), ErrorKind::Panic);
}

#[test]
fn a_seed_repeats_the_numbers() -> Result<()> {
    let draw = |seed| {
        let mut cx = Context::builder().random_seed(seed).build();
        cx.eval::<Vec<f64>>("Array.from({ length: 3 }, Math.random)")
    };
    assert_eq!(draw(0)?, draw(0)?);
    assert_ne!(draw(0)?, draw(1)?);
    assert_ne!(draw(0)?[0], draw(0)?[1]);
    Ok(())
}
