//! `Function`: <https://tc39.es/ecma262/#sec-function-objects>

use crate::bytecode::{FunctionFlags, FunctionKind, Location};
use crate::heap::{BoundData, Heap, ObjectRef, Realm, Value};
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Function",
    1,
    |cx, args| cx.new_dynamic_function(args, false, false, &PROTOTYPE),
    Some(&PROTOTYPE),
    &[],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::function("", 0, |_, _| Ok(Local::UNDEFINED))
    .inheriting_core(Core::ObjectPrototype)
    .with(&[&[
        intrinsic("constructor", &CONSTRUCTOR),
        method("apply", 2, apply).leaf(Leaf::FunctionApply),
        method("bind", 1, bind),
        method("call", 1, call).leaf(Leaf::FunctionCall),
        method("toString", 0, to_string),
        computed("arguments", restricted_property),
        computed("caller", restricted_property),
        symbol_method(WellKnown::HasInstance, 1, has_instance)
            .leaf(Leaf::FunctionHasInstance)
            .attributes(Attributes::empty()),
    ]]);

pub static THROW_TYPE_ERROR: Intrinsic = Intrinsic::function("", 0, throw_type_error).frozen();

fn restricted_property<'gc>(heap: &Heap<'gc>, realm: Realm<'gc>) -> Value<'gc> {
    let thrower = realm.core(heap, Core::ThrowTypeError).into();
    heap.new_accessor(thrower, thrower).into()
}

/// <https://tc39.es/ecma262/#sec-%throwtypeerror%>
fn throw_type_error(cx: &mut Context, args: Args) -> Result<Local> {
    // Old code reads `caller` from sloppy functions, which every engine lets it do.
    let closure = args.this_inside(cx).as_object().and_then(ObjectRef::closure);
    let modern = FunctionFlags::STRICT | FunctionFlags::ASYNC | FunctionFlags::GENERATOR;
    if closure.map(|closure| &closure.code.function).is_some_and(|function| {
        function.kind == FunctionKind::Ordinary && !function.flags.intersects(modern)
    }) {
        // `null` says that the function is not running, and `undefined` that the engine will not tell.
        let is_running = cx.machine().frames().any(|frame| frame.callee() == args.this_inside(cx));
        return Ok(if is_running { Local::UNDEFINED } else { Local::NULL });
    }
    Err(cx.type_error(
        "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode \
         functions or the arguments objects for calls to them",
    ))
}

/// <https://tc39.es/ecma262/#sec-function.prototype.apply>
fn apply(cx: &mut Context, args: Args) -> Result<Local> {
    let (function, list) = (args.this(cx).require_callable(cx)?, args.get(cx, 1));
    let arguments = if list.is_nullish() { Vec::new() } else { argument_list(cx, list)? };
    cx.call(function, args.get(cx, 0), &arguments)
}

/// The elements of the array-like that `apply` and its kin take.
pub(super) fn argument_list(cx: &mut Context, list: Local) -> Result<Vec<Local>> {
    let complaint = "CreateListFromArrayLike called on non-object";
    list.as_object().ok_or_else(|| cx.type_error(complaint))?.to_arguments(cx)
}

/// <https://tc39.es/ecma262/#sec-function.prototype.call>
fn call(cx: &mut Context, args: Args) -> Result<Local> {
    cx.call(args.this(cx), args.get(cx, 0), &args.rest(cx, 1))
}

/// <https://tc39.es/ecma262/#sec-function.prototype.bind>
fn bind(cx: &mut Context, args: Args) -> Result<Local> {
    let Some(target) = args.this(cx).as_callable(cx) else {
        return Err(cx.type_error("Bind must be called on a function"));
    };
    let prototype = target.get_prototype(cx)?;
    let (length, name) = length_and_name(cx, target)?;
    let name = cx.concatenate(cx.static_string(name!("bound ")), name)?;
    let data = BoundData {
        target: target.inside(cx),
        this: args.inside(cx, 0),
        arguments: (1..args.len()).map(|index| args.inside(cx, index)).collect(),
        is_constructor: target.inside(cx).is_constructor(),
    };
    let length = Value::number((length - data.arguments.len() as f64).max(0.0));
    let prototype = prototype.map(|prototype| prototype.inside(cx));
    Ok(cx.root(cx.heap().new_bound(prototype, data, length, name.inside(cx).into())).into())
}

/// What a bound function derives its own `length` and `name` from.
fn length_and_name(cx: &mut Context, target: Object) -> Result<(f64, JsString)> {
    // Reading the properties of an untouched closure would make them all, `prototype` too.
    let object = target.inside(cx);
    if let Some(code) = object.closure().map(|closure| closure.code)
        && object.is_untouched()
        && cx.heap().fast_paths
    {
        return Ok((code.function.length.into(), cx.new_string(code.function.name.as_text())?));
    }
    let mut length = 0.0;
    if target.has_own_property(cx, name!("length"))? {
        let declared = target.get(cx, name!("length"))?;
        if declared.as_number().is_some() {
            length = declared.to_integer_or_infinity(cx)?;
        }
    }
    let name = target.get(cx, name!("name"))?.as_string();
    Ok((length, name.unwrap_or_else(|| cx.static_string(name!("")))))
}

/// <https://tc39.es/ecma262/#sec-function.prototype.tostring>
fn to_string(cx: &mut Context, args: Args) -> Result<Local> {
    let Some(function) = args.this(cx).as_callable(cx) else {
        return Err(cx.type_error("Function.prototype.toString requires that 'this' be a Function"));
    };
    let function = function.inside(cx);
    if let Some(closure) = function.closure() {
        let function = &closure.code.function;
        let Location { start, end, .. } = function.location;
        let text = function.source.as_written(start as usize..end as usize);
        cx.work(text.len() / 16)?;
        return Ok(cx.new_string(text)?.into());
    }
    let name = function.native().and_then(|native| native.name.as_string());
    let name = name.map(|name| name.text(cx.heap()).to_string()).unwrap_or_default();
    // The text must read as a function, which a name such as `get $&` would spoil.
    let is_readable = name.chars().all(|each| each.is_alphanumeric() || " $_[].".contains(each));
    let name = if is_readable { name.as_str() } else { "" };
    Ok(cx.new_string(format!("function {name}() {{ [native code] }}"))?.into())
}

/// <https://tc39.es/ecma262/#sec-function.prototype-%symbol.hasinstance%>
fn has_instance(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(args.this(cx).ordinary_has_instance(cx, args.get(cx, 0))?.into())
}
