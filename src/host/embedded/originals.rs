//! What the host's JavaScript sees of the builtins: the originals, whatever a script has replaced.
//!
//! In a host source the assembler reads each global from a private copy of the global object, and
//! asks [`holder_of_method`] where to look a method up. So `new Map()` and `list.push(x)` are
//! written plainly. Copies are made from the static tables, each on first use.

use crate::builtins::binary::array_buffer;
use crate::builtins::collections::{map, set, weak};
use crate::builtins::{self, array, date, error, function, json, math, number, object};
use crate::builtins::{promise, reflect, regexp, string, symbol};
use crate::bytecode::{HOST_GLOBALS, HOST_METHOD_HOLDER};
use crate::heap::{Class, Heap, ObjectRef, PropertyKey, Value};
use crate::host::globals;
use crate::runtime::*;

/// A builtin, and the private copy of its members.
struct Original {
    builtin: &'static Intrinsic,
    copy: &'static Intrinsic,
}

macro_rules! originals {
    ($($builtin:path),* $(,)?) => {
        &[$(Original {
            builtin: &$builtin,
            copy: {
                static COPY: Intrinsic = Intrinsic::copy_of(&$builtin);
                &COPY
            },
        }),*]
    };
}

static CONSTRUCTORS: &[Original] = originals![
    array::CONSTRUCTOR,
    object::CONSTRUCTOR,
    number::CONSTRUCTOR,
    promise::CONSTRUCTOR,
    array_buffer::CONSTRUCTOR,
    string::CONSTRUCTOR,
    symbol::CONSTRUCTOR,
    date::CONSTRUCTOR,
    error::CONSTRUCTOR,
];
static ARRAYS: &[Original] = originals![array::PROTOTYPE];
pub(super) static FUNCTION_METHODS: Intrinsic = Intrinsic::copy_of(&function::PROTOTYPE);
static FUNCTIONS: &[Original] =
    &[Original { builtin: &function::PROTOTYPE, copy: &FUNCTION_METHODS }];
static COLLECTIONS: &[Original] = originals![map::PROTOTYPE, set::PROTOTYPE];
static WEAK_TABLES: &[Original] = originals![weak::MAP_PROTOTYPE, weak::SET_PROTOTYPE];
static STATEFUL: &[Original] = originals![promise::PROTOTYPE, regexp::PROTOTYPE];

static STRING_METHODS: Intrinsic = Intrinsic::copy_of(&string::PROTOTYPE);
static NUMBER_METHODS: Intrinsic = Intrinsic::copy_of(&number::PROTOTYPE);

static GLOBALS: Intrinsic = Intrinsic::copy_of(&builtins::GLOBAL).with(&[&[
    // Nothing depends on the identity of these, so the host has its own.
    intrinsic("Math", &MATH),
    intrinsic("JSON", &JSON),
    intrinsic("Reflect", &REFLECT),
]]);
static MATH: Intrinsic = Intrinsic::copy_of(&math::MATH);
static JSON: Intrinsic = Intrinsic::copy_of(&json::JSON);
static REFLECT: Intrinsic = Intrinsic::copy_of(&reflect::REFLECT);

/// Declares the two variables, whose names no script can spell, that host code is assembled to use.
pub(super) fn install(cx: &Context) {
    let own_globals = cx.intrinsic(&GLOBALS);
    globals::install_on(cx, own_globals);
    let holder = cx.intrinsic(&HOLDER_OF_METHOD);
    let (heap, realm) = (cx.heap(), cx.heap().realm());
    for (name, value) in [(HOST_GLOBALS, own_globals), (HOST_METHOD_HOLDER, holder)] {
        let key = heap.key_for_str(name);
        realm.declare_lexical(heap, key, true);
        if let Some(variable) = realm.lexical(key) {
            variable.cell.set(heap, value.inside(cx).into());
        }
    }
}

/// A call of any other name needs no holder.
pub(super) fn is_builtin_method(name: &str) -> bool {
    let originals = [CONSTRUCTORS, ARRAYS, FUNCTIONS, COLLECTIONS, WEAK_TABLES, STATEFUL];
    let builtins = originals.into_iter().flatten().map(|original| original.builtin);
    builtins.chain([&string::PROTOTYPE, &number::PROTOTYPE]).any(|it| it.has_member(name))
}

static HOLDER_OF_METHOD: Intrinsic =
    Intrinsic::function("", 2, holder_of_method).short_cut(known_holder);

/// The same where nothing lazy has to be made first.
fn known_holder<'gc>(
    heap: &Heap<'gc>,
    _: Value<'gc>,
    &[receiver, name, _]: &[Value<'gc>; 3],
) -> Option<Value<'gc>> {
    if receiver.as_object().is_some_and(|object| object.class() == Class::Closure) {
        return None;
    }
    let key = name.as_string()?.to_key(heap);
    let Some(copy) = copy_for(heap, receiver, key) else { return Some(receiver) };
    let copy = Some(heap.realm().intrinsic(heap, copy)).filter(|copy| !copy.is_untouched())?;
    Some(copy.get_own(heap, key).map_or(receiver, |_| copy.into()))
}

/// Given a receiver and a name: the copy that has the original method, or else the receiver.
fn holder_of_method(cx: &mut Context, args: Args) -> Result<Local> {
    let (heap, receiver) = (cx.heap(), args.inside(cx, 0));
    let name = args.inside(cx, 1).as_string();
    let holder = name.and_then(|name| {
        let key = name.to_key(heap);
        let copy = heap.realm().intrinsic(heap, copy_for(heap, receiver, key)?);
        copy.get_own(heap, key).map(|_| copy)
    });
    Ok(cx.root(holder.map_or(receiver, Value::from)))
}

/// Instances of subclasses have none, so that their overrides count.
fn copy_for<'gc>(
    heap: &Heap<'gc>,
    receiver: Value<'gc>,
    key: PropertyKey<'gc>,
) -> Option<&'static Intrinsic> {
    let Some(object) = receiver.as_object() else {
        let of_string = receiver.as_string().map(|_| &STRING_METHODS);
        return of_string.or(receiver.as_number().map(|_| &NUMBER_METHODS));
    };
    let find = |originals: &'static [Original], wanted: ObjectRef<'gc>| {
        let is_wanted = |it: &&Original| heap.realm().intrinsic(heap, it.builtin) == wanted;
        originals.iter().find(is_wanted).map(|original| original.copy)
    };
    let prototypes = match object.class() {
        Class::Array => ARRAYS,
        Class::Collection => COLLECTIONS,
        Class::WeakTable => WEAK_TABLES,
        Class::Stateful => STATEFUL,
        Class::Bound => FUNCTIONS,
        Class::Closure => {
            // A class may inherit from others, and any of them may have the method itself.
            let mut chain = std::iter::successors(Some(object), |link| link.prototype());
            let holder = chain
                .find(|link| link.class() != Class::Closure || link.get_own(heap, key).is_some());
            return find(FUNCTIONS, holder?);
        }
        Class::Native => {
            return find(CONSTRUCTORS, object).or_else(|| find(FUNCTIONS, object.prototype()?));
        }
        _ => return None,
    };
    find(prototypes, object.prototype()?)
}
