//! The standard library: one file or folder for each global.

pub mod array;
pub mod asynchronous;
pub mod bigint;
pub mod binary;
pub mod boolean;
pub mod collections;
pub mod date;
pub mod disposable;
pub mod error;
pub mod function;
pub mod generator;
pub mod global;
#[cfg(feature = "intl")]
pub mod intl;
pub mod iterator;
pub mod json;
pub mod math;
pub mod number;
pub mod object;
pub mod promise;
pub mod proxy;
pub mod reflect;
pub mod regexp;
pub mod sort;
pub mod string;
pub mod symbol;
#[cfg(feature = "temporal")]
pub mod temporal;
mod wrapper;

use crate::heap::{Class, Recipe};
use crate::runtime::*;

/// The table behind each intrinsic that the engine itself needs.
pub fn recipe(core: Core) -> &'static dyn Recipe {
    match core {
        Core::Global => &GLOBAL,

        Core::ObjectPrototype => &object::PROTOTYPE,
        Core::FunctionPrototype => &function::PROTOTYPE,
        Core::ThrowTypeError => &function::THROW_TYPE_ERROR,
        Core::BooleanPrototype => &boolean::PROTOTYPE,
        Core::SymbolPrototype => &symbol::PROTOTYPE,
        Core::Error => &error::CONSTRUCTOR,
        Core::ErrorPrototype => &error::PROTOTYPE,
        Core::EvalErrorPrototype => &error::EVAL_ERROR_PROTOTYPE,
        Core::RangeErrorPrototype => &error::RANGE_ERROR_PROTOTYPE,
        Core::ReferenceErrorPrototype => &error::REFERENCE_ERROR_PROTOTYPE,
        Core::SyntaxErrorPrototype => &error::SYNTAX_ERROR_PROTOTYPE,
        Core::TypeErrorPrototype => &error::TYPE_ERROR_PROTOTYPE,
        Core::UriErrorPrototype => &error::URI_ERROR_PROTOTYPE,
        Core::SuppressedErrorPrototype => &error::SUPPRESSED_ERROR_PROTOTYPE,
        Core::NumberPrototype => &number::PROTOTYPE,
        Core::BigIntPrototype => &bigint::PROTOTYPE,

        Core::ArrayPrototype => &array::PROTOTYPE,
        Core::ArrayValues => &array::VALUES,
        Core::ArrayIteratorPrototype => &array::iterator::PROTOTYPE,

        Core::StringPrototype => &string::PROTOTYPE,
        Core::RegExp => &regexp::CONSTRUCTOR,

        Core::Promise => &promise::CONSTRUCTOR,
        Core::PromisePrototype => &promise::PROTOTYPE,
        Core::GeneratorFunctionPrototype => &generator::FUNCTION_PROTOTYPE,
        Core::GeneratorPrototype => &generator::PROTOTYPE,
        Core::AsyncFunctionPrototype => &asynchronous::FUNCTION_PROTOTYPE,
        Core::AsyncGeneratorFunctionPrototype => &asynchronous::GENERATOR_FUNCTION_PROTOTYPE,
        Core::AsyncGeneratorPrototype => &asynchronous::GENERATOR_PROTOTYPE,
    }
}

pub static GLOBAL: Intrinsic = Intrinsic::custom(
    |heap, _, prototype| heap.new_intrinsic(prototype, Class::Global, ()),
    &[
        computed("globalThis", |heap, realm| realm.global(heap).into()),
        computed("undefined", |_, _| crate::heap::Value::UNDEFINED).attributes(Attributes::empty()),
        constant("NaN", f64::NAN),
        constant("Infinity", f64::INFINITY),
        intrinsic("Object", &object::CONSTRUCTOR),
        intrinsic("Function", &function::CONSTRUCTOR),
        intrinsic("Number", &number::CONSTRUCTOR),
        intrinsic("Boolean", &boolean::CONSTRUCTOR),
        intrinsic("String", &string::CONSTRUCTOR),
        intrinsic("Symbol", &symbol::CONSTRUCTOR),
        intrinsic("RegExp", &regexp::CONSTRUCTOR),
        intrinsic("BigInt", &bigint::CONSTRUCTOR),
        intrinsic("Date", &date::CONSTRUCTOR),
        intrinsic("Promise", &promise::CONSTRUCTOR),
        intrinsic("DisposableStack", &disposable::CONSTRUCTOR),
        intrinsic("AsyncDisposableStack", &disposable::ASYNC_CONSTRUCTOR),
        intrinsic("Proxy", &proxy::CONSTRUCTOR),
        intrinsic("Error", &error::CONSTRUCTOR),
        intrinsic("AggregateError", &error::AGGREGATE_ERROR),
        intrinsic("EvalError", &error::EVAL_ERROR),
        intrinsic("RangeError", &error::RANGE_ERROR),
        intrinsic("ReferenceError", &error::REFERENCE_ERROR),
        intrinsic("SuppressedError", &error::SUPPRESSED_ERROR),
        intrinsic("SyntaxError", &error::SYNTAX_ERROR),
        intrinsic("TypeError", &error::TYPE_ERROR),
        intrinsic("URIError", &error::URI_ERROR),
        intrinsic("Math", &math::MATH),
        intrinsic("Reflect", &reflect::REFLECT),
        intrinsic("Array", &array::CONSTRUCTOR),
        intrinsic("Iterator", &iterator::CONSTRUCTOR),
        intrinsic("JSON", &json::JSON),
        #[cfg(feature = "temporal")]
        intrinsic("Temporal", &temporal::NAMESPACE),
        intrinsic("ArrayBuffer", &binary::array_buffer::CONSTRUCTOR),
        intrinsic("SharedArrayBuffer", &binary::shared_buffer::CONSTRUCTOR),
        intrinsic("DataView", &binary::data_view::CONSTRUCTOR),
        intrinsic("Atomics", &binary::atomics::OBJECT),
        #[cfg(feature = "intl")]
        intrinsic("Intl", &intl::INTL),
        intrinsic("Map", &collections::map::CONSTRUCTOR),
        intrinsic("Set", &collections::set::CONSTRUCTOR),
        intrinsic("WeakMap", &collections::weak::MAP_CONSTRUCTOR),
        intrinsic("WeakSet", &collections::weak::SET_CONSTRUCTOR),
        intrinsic("WeakRef", &collections::weak_ref::CONSTRUCTOR),
        intrinsic("FinalizationRegistry", &collections::finalization::CONSTRUCTOR),
    ],
)
.with(&[binary::typed_array::GLOBALS, global::FUNCTIONS]);
