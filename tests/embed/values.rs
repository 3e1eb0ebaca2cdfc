//! Conversions, handles, globals and errors.

use crate::{failure, strict_context};
use joke::*;
use std::collections::{BTreeMap, HashMap};

#[test]
fn a_default_context_reaches_nothing_outside() -> Result<()> {
    let names = "['console', 'print', 'process', 'require', 'setTimeout']";
    let mut cx = Context::new();
    assert!(cx.eval::<Vec<String>>(&format!("{names}.filter(it => it in globalThis)"))?.is_empty());
    assert!(cx.import::<()>("node:fs").unwrap_err().message().contains("no module loader"));
    Ok(())
}

#[test]
fn values_go_there_and_back() {
    fn check<T: IntoJs + FromJs + Clone + PartialEq + std::fmt::Debug>(value: T, text: &str) {
        let cx = &mut strict_context();
        cx.set_global("value", value.clone()).unwrap();
        assert_eq!(cx.global::<T>("value").unwrap(), value);
        let show = "typeof value == 'bigint' ? value + 'n' : JSON.stringify(value)";
        assert_eq!(cx.eval::<String>(show).unwrap(), text);
    }
    check(true, "true");
    check(-1.5, "-1.5");
    check(u32::MAX, "4294967295");
    check((1i64 << 53) - 1, "9007199254740991");
    check(1i64 << 53, "9007199254740992n");
    check(i128::MIN, "-170141183460469231731687303715884105728n");
    check(String::from("é😀"), "\"é😀\"");
    check(vec![Some(vec![1u8]), None], "[[1],null]");
    check(
        BTreeMap::from([("__proto__".to_owned(), 1), ("0".into(), 2)]),
        r#"{"0":2,"__proto__":1}"#,
    );
}

#[test]
fn any_nan_is_just_nan() -> Result<()> {
    let cx = &mut strict_context();
    cx.set_global("odd", [u64::MAX, 0xFFF9_0000_0000_1000].map(f64::from_bits))?;
    assert!(cx.eval::<bool>("odd.every(Number.isNaN)")?);
    Ok(())
}

#[test]
fn nothing_is_coerced() {
    let cx = &mut Context::new();
    assert_eq!(failure::<f64>(cx, "'1'").to_string(), "TypeError: expected a number, got \"1\"");
    for source in ["1.5", "256", "-1", "NaN", "Infinity", "2n ** 64n"] {
        let error = failure::<u8>(cx, source);
        assert_eq!(error.kind(), ErrorKind::Conversion);
        assert!(error.message().starts_with("expected an integer that fits u8, got "), "{error}");
    }
    let error = failure::<HashMap<String, Vec<bool>>>(cx, "({ a: [], b: [true, 0] })");
    assert_eq!(error.to_string(), "TypeError: b[1]: expected a boolean, got 0");
}

#[test]
fn collections_read_as_vectors_and_maps() -> Result<()> {
    let cx = &mut strict_context();
    for source in ["new Set([1, 2])", "Int16Array.of(1, 2)", "new Proxy([1, 2], {})"] {
        assert_eq!(cx.eval::<Vec<i32>>(source)?, [1, 2]);
    }
    for source in ["new Map([['a', 1]])", "({ get a() { return 1 }, b: undefined })"] {
        assert_eq!(cx.eval::<BTreeMap<String, i32>>(source)?, BTreeMap::from([("a".into(), 1)]));
    }
    Ok(())
}

#[test]
fn a_host_type_can_convert_itself() -> Result<()> {
    #[derive(Debug, PartialEq)]
    struct Celsius(f64);

    impl IntoJs for Celsius {
        fn into_js(self, cx: &mut Context) -> Result<Value> {
            let object = Object::new(cx)?;
            object.set(cx, "degrees", self.0)?;
            Ok(object.into())
        }
    }

    impl FromJs for Celsius {
        fn from_js(value: Value, cx: &mut Context) -> Result<Self> {
            value.to::<Object>(cx)?.get(cx, "degrees").map(Self)
        }
    }

    let cx = &mut strict_context();
    cx.set_global("readings", vec![Celsius(20.0)])?;
    assert_eq!(cx.eval::<Vec<Celsius>>("readings")?, [Celsius(20.0)]);
    assert_eq!(failure::<Vec<Celsius>>(cx, "[{}]").path().unwrap(), "[0].degrees");
    Ok(())
}

#[test]
fn globals_include_lexical_declarations() -> Result<()> {
    let cx = &mut Context::new();
    cx.eval::<()>("let count = 1; const fixed = 2; function read() { return count }")?;
    cx.set_global("count", 5)?;
    assert_eq!((cx.eval::<i32>("read()")?, cx.global::<i32>("fixed")?), (5, 2));
    assert_eq!(cx.set_global("fixed", 3).unwrap_err().name(), "TypeError");
    assert_eq!(cx.global::<Option<i32>>("missing")?, None);
    failure::<()>(cx, "throw 0; let never");
    assert_eq!(cx.global::<Value>("never").unwrap_err().name(), "ReferenceError");
    Ok(())
}

#[test]
fn objects_take_any_key() -> Result<()> {
    let cx = &mut strict_context();
    let (object, symbol): (Object, Value) = (cx.eval("({ a: 1 })")?, cx.eval("Symbol()")?);
    object.set(cx, &symbol, "hidden")?;
    object.set(cx, 7, true)?;
    object.delete(cx, "a")?;
    assert_eq!(object.keys(cx)?, ["7"]);
    assert_eq!(object.get::<String>(cx, &symbol)?, "hidden");
    assert!(object.has(cx, "toString")? && !object.has(cx, "a")?);
    assert_eq!((symbol.type_of(), object.to_text(cx)?), (Type::Symbol, "[object Object]".into()));
    Ok(())
}

#[test]
fn another_contexts_handle_is_an_error() -> Result<()> {
    let (mut first, mut second) = (Context::new(), Context::new());
    let (function, number): (Function, Value) = (first.eval("() => 1")?, first.eval("7")?);
    assert_eq!(second.set_global("f", &function).unwrap_err().kind(), ErrorKind::Misuse);
    drop(first);
    assert_eq!(function.call::<()>(&mut second, ()).unwrap_err().kind(), ErrorKind::Misuse);
    assert_eq!(number.to::<i32>(&mut second)?, 7);
    Ok(())
}

#[test]
fn bytes_are_shared_not_copied() -> Result<()> {
    let (cx, data) = (&mut strict_context(), vec![0u8; 4096]);
    let address = data.as_ptr().addr();
    let bytes = Bytes::new(cx, data)?;
    assert_eq!(bytes.read(cx, |bytes| bytes.as_ptr().addr())?, address);
    cx.set_global("bytes", &bytes)?;
    cx.eval::<Bytes>("new DataView(bytes.buffer, 2, 1)")?.modify(cx, |view| view.fill(9))?;
    assert_eq!(cx.eval::<Bytes>("bytes.subarray(1, 4)")?.to_vec(cx)?, [0, 9, 0]);
    cx.eval::<()>("bytes.buffer.transfer()")?;
    assert_eq!(bytes.to_vec(cx).unwrap_err().kind(), ErrorKind::Conversion);
    Ok(())
}

#[test]
fn errors_have_a_kind_a_position_and_a_stack() -> Result<()> {
    let cx = &mut strict_context();
    let source = "function inner() { throw new RangeError('no') }\ninner()";
    let error = cx.eval_named::<()>("a.js", source).unwrap_err();
    assert_eq!(format!("{error:#}"), "RangeError: no\n    at inner (a.js:1:26)\n    at a.js:2:1");

    for error in [failure::<()>(cx, "\nlet = = 1"), Script::compile("", "\nlet = = 1").unwrap_err()]
    {
        assert_eq!((error.kind(), error.position().unwrap().line), (ErrorKind::Syntax, 2));
        assert!(!error.is_incomplete_input());
    }
    assert!(failure::<()>(cx, "function f() {").is_incomplete_input());
    assert_eq!(failure::<()>(cx, "JSON.parse('{')").kind(), ErrorKind::Exception);
    assert_eq!(failure::<()>(cx, "throw 'plain'").to_string(), "plain");

    let error = failure::<()>(cx, "throw { code: 7, get message() { for (;;); } }");
    failure::<()>(cx, "throw 'later'");
    assert_eq!(cx.exception(&error)?.to::<Object>(cx)?.get::<i32>(cx, "code")?, 7);
    Ok(())
}

#[test]
fn one_script_runs_on_many_threads() -> Result<()> {
    fn shareable<T: Send + Sync + 'static>() {}
    shareable::<(Script, Error, InterruptHandle)>();

    let script = Script::compile("count.js", "var runs = (runs ?? 0) + step; runs")?;
    let run_twice = |step: i32| {
        let mut cx = Context::new();
        cx.set_global("step", step)?;
        cx.run::<()>(&script)?;
        cx.run::<i32>(&script)
    };
    let totals = std::thread::scope(|scope| {
        [1, 2, 3].map(|step| scope.spawn(move || run_twice(step))).map(|it| it.join().unwrap())
    });
    assert_eq!(totals.into_iter().collect::<Result<Vec<_>>>()?, [2, 4, 6]);
    Ok(())
}

#[test]
fn a_script_that_runs_again_starts_afresh() -> Result<()> {
    let cx = &mut Context::new();
    cx.eval::<()>("var seen = new Set, note = value => seen.add(value).size")?;
    for source in ["note([])", "note(/a/)", "note`a`", "note(() => 1)"] {
        let script = Script::compile("again.js", source)?;
        cx.eval::<()>("seen.clear()")?;
        for round in 0..3 {
            assert_eq!(cx.eval::<u32>(source)?, 2 * round + 1, "{source}");
            assert_eq!(cx.run::<u32>(&script)?, 2 * round + 2, "{source}");
        }
    }
    let rule = Script::compile("rule.js", "var twice = price * 2; twice + 1")?;
    for price in 0..2500 {
        cx.set_global("price", price)?;
        assert_eq!(cx.run::<u32>(&rule)?, price * 2 + 1);
    }
    let declaration = Script::compile("once.js", "let once")?;
    cx.run::<()>(&declaration)?;
    assert_eq!(cx.run::<()>(&declaration).unwrap_err().name(), "SyntaxError");
    Ok(())
}
