//! The standard library: one file or folder for each global.

pub mod array;
pub mod collections;
pub mod iterator;
pub mod sort;

use crate::heap::{Class, Recipe};
use crate::runtime::*;

/// The table behind each intrinsic that the engine itself needs.
pub fn recipe(core: Core) -> &'static dyn Recipe {
    match core {
        Core::Global => &GLOBAL,

        Core::ObjectPrototype => &PENDING_ROOT,
        Core::FunctionPrototype => &PENDING,
        Core::ThrowTypeError => &PENDING,
        Core::BooleanPrototype => &PENDING,
        Core::SymbolPrototype => &PENDING,
        Core::ErrorPrototype => &PENDING,
        Core::EvalErrorPrototype => &PENDING,
        Core::RangeErrorPrototype => &PENDING,
        Core::ReferenceErrorPrototype => &PENDING,
        Core::SyntaxErrorPrototype => &PENDING,
        Core::TypeErrorPrototype => &PENDING,
        Core::UriErrorPrototype => &PENDING,
        Core::SuppressedErrorPrototype => &PENDING,
        Core::NumberPrototype => &PENDING,
        Core::BigIntPrototype => &PENDING,

        Core::ArrayPrototype => &array::PROTOTYPE,
        Core::ArrayValues => &array::VALUES,
        Core::ArrayIteratorPrototype => &array::iterator::PROTOTYPE,

        Core::StringPrototype => &PENDING,
        Core::RegExp => &PENDING,

        Core::Promise => &PENDING,
        Core::PromisePrototype => &PENDING,
        Core::GeneratorFunctionPrototype => &PENDING,
        Core::GeneratorPrototype => &PENDING,
        Core::AsyncFunctionPrototype => &PENDING,
        Core::AsyncGeneratorFunctionPrototype => &PENDING,
        Core::AsyncGeneratorPrototype => &PENDING,
    }
}

static PENDING_ROOT: Intrinsic = Intrinsic::object(&[]).without_prototype();
static PENDING: Intrinsic = Intrinsic::object(&[]);

static GLOBAL: Intrinsic = Intrinsic::custom(
    |heap, _, prototype| heap.new_intrinsic(prototype, Class::Global, ()),
    &[
        computed("globalThis", |heap, realm| realm.global(heap).into()),
        computed("undefined", |_, _| crate::heap::Value::UNDEFINED).attributes(Attributes::empty()),
        constant("NaN", f64::NAN),
        constant("Infinity", f64::INFINITY),
        intrinsic("Array", &array::CONSTRUCTOR),
        intrinsic("Map", &collections::map::CONSTRUCTOR),
        intrinsic("Set", &collections::set::CONSTRUCTOR),
        intrinsic("WeakMap", &collections::weak::MAP_CONSTRUCTOR),
        intrinsic("WeakSet", &collections::weak::SET_CONSTRUCTOR),
        intrinsic("WeakRef", &collections::weak_ref::CONSTRUCTOR),
        intrinsic("FinalizationRegistry", &collections::finalization::CONSTRUCTOR),
    ],
);
