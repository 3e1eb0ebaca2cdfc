//! `util.types`, which tells what an object really is: <https://nodejs.org/api/util.html#utiltypes>

use crate::builtins::binary::{data_view::DataView, is_view};
use crate::builtins::collections::iterator::CollectionIterator;
use crate::builtins::date::DateData;
use crate::bytecode::FunctionFlags;
use crate::heap::{
    BufferData, Class, Collection, Coroutine, ElementKind, ObjectRef, TypedArrayData, WeakTable,
};
use crate::host::embedded;
use crate::host::process::environment;
use crate::runtime::*;

macro_rules! tests {
    ($($name:literal => $test:expr;)*) => {
        [$(method($name, 1, |cx, args| Ok(test(cx, args, $test))).enumerable()),*]
    };
}

pub static MODULE: Intrinsic = Intrinsic::object(&tests! {
    "isAnyArrayBuffer" => |it| it.class() == Class::Buffer;
    "isArgumentsObject" => |it| it.class() == Class::Arguments;
    "isArrayBuffer" => |it| it.payload().is_some_and(|data: &BufferData<'_>| !data.is_shared());
    "isArrayBufferView" => is_view;
    "isAsyncFunction" => |it| has_flag(it, FunctionFlags::ASYNC);
    "isBoxedPrimitive" => |it| matches!(it.class(), Class::Wrapper | Class::String);
    "isDataView" => |it| it.state::<DataView>().is_some();
    "isDate" => |it| it.state::<DateData>().is_some();
    "isGeneratorFunction" => |it| has_flag(it, FunctionFlags::GENERATOR);
    "isGeneratorObject" => |it| it.payload::<Coroutine<'_>>().is_some();
    "isMap" => |it| it.payload().is_some_and(|table: &Collection<'_>| !table.is_set);
    "isMapIterator" => |it| it.state::<CollectionIterator<false>>().is_some();
    "isModuleNamespaceObject" => |it| it.class() == Class::Namespace;
    "isNativeError" => |it| it.state::<ErrorData>().is_some();
    "isProxy" => |it| environment::undisguised(it).is_proxy();
    "isRegExp" => |it| it.state::<RegExp>().is_some();
    "isSet" => |it| it.payload().is_some_and(|table: &Collection<'_>| table.is_set);
    "isSetIterator" => |it| it.state::<CollectionIterator<true>>().is_some();
    "isSharedArrayBuffer" => |it| it.payload().is_some_and(BufferData::is_shared);
    "isStringObject" => |it| it.class() == Class::String;
    "isTypedArray" => |it| it.class() == Class::TypedArray;
    "isWeakMap" => |it| it.payload().is_some_and(|table: &WeakTable<'_>| !table.is_set);
    "isWeakSet" => |it| it.payload().is_some_and(|table: &WeakTable<'_>| table.is_set);
    "isInt8Array" => |it| holds(it, ElementKind::Int8);
    "isUint8Array" => |it| holds(it, ElementKind::Uint8);
    "isUint8ClampedArray" => |it| holds(it, ElementKind::Uint8Clamped);
    "isInt16Array" => |it| holds(it, ElementKind::Int16);
    "isUint16Array" => |it| holds(it, ElementKind::Uint16);
    "isInt32Array" => |it| holds(it, ElementKind::Int32);
    "isUint32Array" => |it| holds(it, ElementKind::Uint32);
    "isFloat16Array" => |it| holds(it, ElementKind::Float16);
    "isFloat32Array" => |it| holds(it, ElementKind::Float32);
    "isFloat64Array" => |it| holds(it, ElementKind::Float64);
    "isBigInt64Array" => |it| holds(it, ElementKind::BigInt64);
    "isBigUint64Array" => |it| holds(it, ElementKind::BigUint64);
})
.with(&[&[
    method("isPromise", 1, |cx, args| Ok(args.get(cx, 0).as_promise(cx).is_some().into()))
        .enumerable(),
    method("isKeyObject", 1, |cx, args| {
        embedded::call(cx, "crypto/keys.js", "isKeyObject", &[args.get(cx, 0)])
    })
    .enumerable(),
    // There are no native addons to make the one, and no keys in `subtle` for the other.
    method("isExternal", 1, |_, _| Ok(Local::FALSE)).enumerable(),
    method("isCryptoKey", 1, |_, _| Ok(Local::FALSE)).enumerable(),
    method("isBigIntObject", 1, |cx, args| Ok(boxes(cx, args, "bigint"))).enumerable(),
    method("isBooleanObject", 1, |cx, args| Ok(boxes(cx, args, "boolean"))).enumerable(),
    method("isNumberObject", 1, |cx, args| Ok(boxes(cx, args, "number"))).enumerable(),
    method("isSymbolObject", 1, |cx, args| Ok(boxes(cx, args, "symbol"))).enumerable(),
]]);

fn test(cx: &Context, args: Args, test: fn(ObjectRef<'_>) -> bool) -> Local {
    args.inside(cx, 0).as_object().is_some_and(test).into()
}

fn has_flag(object: ObjectRef<'_>, flag: FunctionFlags) -> bool {
    object.closure().is_some_and(|closure| closure.code.function.flags.contains(flag))
}

fn holds(object: ObjectRef<'_>, kind: ElementKind) -> bool {
    object.payload::<TypedArrayData<'_>>().is_some_and(|array| array.kind == kind)
}

fn boxes(cx: &Context, args: Args, type_name: &str) -> Local {
    let value = args.get(cx, 0);
    (value.is_object() && value.unwrapped(cx).inside(cx).type_of().text == type_name).into()
}
