//! `Promise`

mod combinators;

use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Promise",
    1,
    construct,
    Some(&PROTOTYPE),
    &[
        method("all", 1, combinators::all),
        method("allSettled", 1, combinators::all_settled),
        method("any", 1, combinators::any),
        method("race", 1, combinators::race),
        intrinsic("resolve", &RESOLVE),
        method("reject", 1, reject),
        method("withResolvers", 0, with_resolvers),
        method("try", 1, attempt),
        computed("", |heap, realm| {
            let getter = realm.intrinsic(heap, &PROMISE_SPECIES).into();
            heap.new_accessor(getter, crate::heap::Value::UNDEFINED).into()
        })
        .under(WellKnown::Species),
    ],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    intrinsic("then", &PROMISE_THEN),
    method("catch", 1, catch),
    method("finally", 1, finally),
    to_string_tag("Promise"),
]);

static RESOLVE: Intrinsic = Intrinsic::function("resolve", 1, resolve);

/// <https://tc39.es/ecma262/#sec-promise-executor>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let Some(new_target) = args.new_target() else {
        return Err(cx.type_error("Promise constructor cannot be invoked without 'new'"));
    };
    let executor = args.get(cx, 0);
    if executor.as_callable(cx).is_none() {
        let executor = cx.describe(executor);
        return Err(cx.type_error(format!("Promise resolver {executor} is not a function")));
    }
    let promise = if cx.is_intrinsic(new_target, &CONSTRUCTOR) {
        Promise::new(cx)
    } else {
        let prototype = new_target.prototype_for_instance(cx, &PROTOTYPE)?;
        Promise::inheriting(cx, prototype)
    };
    promise.run_executor(cx, executor, Local::UNDEFINED)?;
    Ok(promise.into())
}

/// <https://tc39.es/ecma262/#sec-promise.resolve>
fn resolve(cx: &mut Context, args: Args) -> Result<Local> {
    let constructor = args.this(cx).require_object(cx, "The receiver of Promise.resolve")?;
    cx.promise_resolve(constructor, args.get(cx, 0)).map(Local::from)
}

/// <https://tc39.es/ecma262/#sec-promise.reject>
fn reject(cx: &mut Context, args: Args) -> Result<Local> {
    let capability = Capability::new(cx, args.this(cx))?;
    capability.settle(cx, Err(args.get(cx, 0)))?;
    Ok(capability.promise.into())
}

/// <https://tc39.es/ecma262/#sec-promise.withResolvers>
fn with_resolvers(cx: &mut Context, args: Args) -> Result<Local> {
    let mut capability = Capability::new(cx, args.this(cx))?;
    let [resolve, reject] = capability.functions(cx);
    let result = cx.new_object();
    result.create_data_property(cx, name!("promise"), capability.promise)?;
    result.create_data_property(cx, name!("resolve"), resolve)?;
    result.create_data_property(cx, name!("reject"), reject)?;
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-promise.try>
fn attempt(cx: &mut Context, args: Args) -> Result<Local> {
    let capability = Capability::new(cx, args.this(cx))?;
    let result = cx.call(args.get(cx, 0), Local::UNDEFINED, &args.rest(cx, 1));
    capability.settle(cx, cx.outcome(result)?)?;
    Ok(capability.promise.into())
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.catch>
fn catch(cx: &mut Context, args: Args) -> Result<Local> {
    args.this(cx).invoke(cx, name!("then"), &[Local::UNDEFINED, args.get(cx, 0)])
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.finally>
fn finally(cx: &mut Context, args: Args) -> Result<Local> {
    let promise = args.this(cx).require_object(cx, "The receiver of Promise.prototype.finally")?;
    let species = promise.species_constructor(cx, &CONSTRUCTOR)?;
    let callback = args.get(cx, 0);
    let handler = |function: NativeFn| match callback.as_callable(cx) {
        Some(_) => cx.new_function(name!(""), 1, function, &[callback, species.into()]).into(),
        None => callback,
    };
    let handlers = [
        handler(|cx, args| run_finally(cx, args, |cx, args| Ok(args.captured(cx, 0)))),
        handler(|cx, args| run_finally(cx, args, |cx, args| Err(cx.throw(args.captured(cx, 0))))),
    ];
    promise.local().invoke(cx, name!("then"), &handlers)
}

/// Calls `finally`'s callback and waits for it. Then `restore` passes on the original outcome.
fn run_finally(cx: &mut Context, args: Args, restore: NativeFn) -> Result<Local> {
    let result = cx.call(args.captured(cx, 0), Local::UNDEFINED, &[])?;
    let species = args.captured(cx, 1).as_object().expect("a constructor was captured");
    let promise = cx.promise_resolve(species, result)?;
    let restore = cx.new_function(name!(""), 0, restore, &[args.get(cx, 0)]);
    promise.local().invoke(cx, name!("then"), &[restore.into()])
}
