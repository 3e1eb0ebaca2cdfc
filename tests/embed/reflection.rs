//! Descriptors, symbols, iterators, collections and dates.

use crate::{caught, failure, strict_context};
use joke::*;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::time::{Duration, SystemTime};

#[test]
fn properties_are_defined_and_described() -> Result<()> {
    let cx = &mut strict_context();
    let (object, key) = (Object::new(cx)?, Symbol::registered(cx, "key")?);
    let get = Function::new(cx, "get", || 7)?;
    object.define(cx, &key, &Descriptor::accessor(Some(get.clone()), None))?;
    object.set(cx, "plain", 1)?;
    object.freeze(cx)?;
    cx.set_global("object", &object)?;
    assert!(cx.eval::<bool>("object[Symbol.for('key')] == 7 && Object.isFrozen(object)")?);
    assert_eq!(object.descriptor(cx, "plain")?.unwrap().writable, Some(false));
    assert!(object.descriptor(cx, &key)?.unwrap().get.unwrap().strict_equals(cx, &get)?);
    let keys = object.own_keys(cx)?;
    assert_eq!(keys[1].to::<Symbol>(cx)?.description(cx)?.unwrap(), "key");
    assert_eq!(object.set_prototype(cx, None).unwrap_err().name(), "TypeError");
    let both = Descriptor::accessor(Some(get), None).writable(true);
    assert_eq!(Object::new(cx)?.define(cx, "x", &both).unwrap_err().name(), "TypeError");
    assert_eq!(Symbol::well_known(cx, "for").unwrap_err().kind(), ErrorKind::Misuse);
    Ok(())
}

#[test]
fn leaving_a_loop_drops_the_rust_iterator() -> Result<()> {
    let (cx, token) = (&mut Context::new(), Rc::new(()));
    let held = token.clone();
    cx.set_global("numbers", Iterable((0..).inspect(move |_| drop(held.clone()))))?;
    assert_eq!(cx.eval::<i32>("for (var n of numbers) if (n == 3) break; n")?, 3);
    assert_eq!(Rc::strong_count(&token), 1);
    cx.set_global("results", Iterable([Ok(1), Err("broken")]))?;
    assert_eq!(caught(cx, "[...results]"), "Error: broken");
    Ok(())
}

#[test]
fn closing_an_iterator_runs_its_finally() -> Result<()> {
    let cx = &mut strict_context();
    let items: Iter =
        cx.eval("var over; (function* () { try { yield 1 } finally { over = true } })()")?;
    assert_eq!(items.next::<i32>(cx)?, Some(1));
    items.close(cx)?;
    assert_eq!((cx.global("over")?, items.next::<i32>(cx)?), (true, None));
    Ok(())
}

#[test]
fn sets_tuples_maps_and_dates_go_both_ways() -> Result<()> {
    let cx = &mut strict_context();
    let time = SystemTime::UNIX_EPOCH - Duration::from_millis(1500);
    cx.set_global("all", (BTreeSet::from([1, 2]), time, "x"))?;
    assert!(cx.eval::<bool>("all[0].has(2) && all[1].getTime() == -1500")?);
    assert_eq!(
        cx.global::<(HashSet<u8>, SystemTime, String)>("all")?,
        ([1, 2].into(), time, "x".into())
    );
    assert_eq!(failure::<(u8, u8)>(cx, "[1, 2, 3]").kind(), ErrorKind::Conversion);
    assert_eq!(failure::<(u8, u8)>(cx, "[1, '2']").path().unwrap(), "[1]");
    assert_eq!(failure::<SystemTime>(cx, "new Date(NaN)").kind(), ErrorKind::Conversion);

    let map: Map = cx.eval("new Map([[all, 1], [2, undefined]])")?;
    let key: Value = cx.global("all")?;
    assert_eq!((map.lookup(cx, &key)?, map.lookup::<u8>(cx, 3)?), (Some(1), None));
    assert_eq!((map.remove(cx, key)?, map.size(cx)?), (true, 1));
    Ok(())
}

#[test]
fn parameters_can_borrow() -> Result<()> {
    let cx = &mut strict_context();
    cx.define_function("join", |a: &str, b: Option<&str>| format!("{a}{}", b.unwrap_or("?")))?;
    cx.define_function("run", |cx: &mut Context, source: &str| cx.eval::<String>(source))?;
    cx.define_class(
        Class::<String>::new("Text")
            .constructor(|start: &str| start.to_owned())
            .method("add", |this: &mut String, more: &str| this.push_str(more))
            .getter("all", |this: &String| this.clone()),
    )?;
    let source = r#"const text = new Text(join('a')); text.add(run("join('b', 'c')")); text.all"#;
    assert_eq!(cx.eval::<String>(source)?, "a?bc");
    Ok(())
}

#[test]
fn only_data_converts_to_data() -> Result<()> {
    let cx = &mut strict_context();
    cx.define_class(Class::<u8>::new("Byte").constructor(|| 0u8))?;
    let others = [
        "(async () => ({ deny: true }))()",
        "new Proxy(Promise.resolve(), {})",
        "new class { then() {} }",
        "new Error",
        "/a/",
        "new Byte",
        "new WeakMap",
        "(function* () {})()",
        "[].values()",
        "Object(1)",
        "() => {}",
    ];
    for source in others {
        assert_eq!(
            failure::<HashMap<String, bool>>(cx, source).kind(),
            ErrorKind::Conversion,
            "{source}"
        );
        #[cfg(feature = "serde")]
        {
            let error = failure::<Serde<serde_json::Value>>(cx, &format!("[{source}]"));
            assert_eq!(error.path().as_deref(), Some("[0]"), "{source}");
        }
    }
    assert!(cx.eval::<HashMap<String, bool>>("new class { deny = true }")?["deny"]);
    #[cfg(feature = "serde")]
    assert_eq!(
        cx.eval::<Serde<Vec<u8>>>("new class { #n = 1; toJSON() { return [this.#n] } }")?.0,
        [1]
    );
    Ok(())
}
