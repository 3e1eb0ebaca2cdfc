//! What an error still knows after passing through a script.

use crate::{failure, strict_context};
use joke::*;
use std::cell::RefCell;
use std::error::Error as _;
use std::num::ParseIntError;
use std::rc::Rc;

#[test]
fn a_rust_error_keeps_its_type() -> Result<()> {
    let cx = &mut strict_context();
    cx.define_function("parse", |text: &str| text.parse::<i32>())?;
    cx.define_async_function("later", async |text: String| text.parse::<i32>())?;
    let is_ours = |error: &dyn std::error::Error| error.source().unwrap().is::<ParseIntError>();
    assert!(is_ours(&failure::<()>(cx, "try { parse('x') } catch (error) { throw error }")));
    assert!(is_ours(&cx.eval::<Promise>("later('x')")?.wait::<()>(cx).unwrap_err()));

    let wrapped = "try { parse('x') } catch (cause) { throw new TypeError('bad', { cause }) }";
    assert!(is_ours(failure::<()>(cx, wrapped).source().unwrap()));
    let keys = "try { parse('x') } catch (error) { Reflect.ownKeys(error).join() }";
    assert_eq!(cx.eval::<String>(keys)?, "stack,message");
    Ok(())
}

#[test]
fn causes_are_followed_to_an_end() {
    let cx = &mut strict_context();
    let error = failure::<()>(cx, "throw new Error('outer', { cause: 'inner' })");
    assert_eq!(error.source().unwrap().to_string(), "inner");
    let error =
        failure::<()>(cx, "var a = Error(), b = Error('', { cause: a }); a.cause = b; throw a");
    assert_eq!(std::iter::successors(error.source(), |&it| it.source()).count(), 16);
}

#[test]
fn loading_and_futures_give_a_place() -> Result<()> {
    let loader = MemoryLoader::new()
        .with("outer.js", "import './inner.js'")
        .with("inner.js", "\n\nimport './gone.js'")
        .with("bad.json", "{\n  \"é\": nope }");
    let cx = &mut Context::builder().module_loader(loader).build();
    cx.define_async_function("fail", async || Err::<(), _>("no"))?;
    let line = |error: Error| error.position().map(|it| (it.file.clone(), it.line)).unwrap();
    assert_eq!(line(cx.import::<()>("outer.js").unwrap_err()), ("inner.js".into(), 3));
    let error = cx.import::<()>("bad.json").unwrap_err();
    assert_eq!(error.position().unwrap().to_string(), "bad.json:2:9");
    for source in ["\nimport('gone.js')", "\nfail()"] {
        let promise: Promise = cx.eval_named("a.js", source)?;
        assert_eq!(line(promise.wait::<()>(cx).unwrap_err()), ("a.js".into(), 2));
    }
    Ok(())
}

#[test]
fn a_context_taken_from_a_callback_reaches_nothing() -> Result<()> {
    let (first, second) = (&mut Context::new(), &mut Context::new());
    let loot = Rc::new(RefCell::new(Context::new()));
    let kept = loot.clone();
    first
        .define_function("steal", move |cx: &mut Context| drop(kept.replace(std::mem::take(cx))))?;
    first.eval::<()>("steal()")?;
    assert_eq!(loot.borrow().fuel_left(), None);
    for cx in [first, second] {
        let loot = loot.clone();
        cx.define_function("spend", move |_: &mut Context| {
            loot.borrow_mut().eval::<()>("var leaked").unwrap_err().kind() == ErrorKind::Misuse
        })?;
        assert!(cx.eval::<bool>("spend() && !('leaked' in globalThis)")?);
    }
    Ok(())
}
