//! The Rust that compiled code calls. What is in this file neither runs a script nor collects, and is
//! the same code that the interpreter's routines try first. One that gives a hole has done nothing.

pub mod rare;
pub mod routines;

use super::graph::{Form, Regions, Types};
use crate::base::number;
use crate::heap::{Leaf, MAX_DENSE_LENGTH, PropertyKey, Read, Value, Write};
use crate::vm::Machine;
use crate::vm::handlers::{
    arithmetic, comparison, construct, control, element, iteration, leaf, membership,
};
use std::fmt;
use std::hash::{Hash, Hasher};

pub struct Helper {
    pub name: &'static str,
    function: fn() -> *const (),
    /// Of the result. If it is a float, so are the arguments. Otherwise they are the machine and values.
    pub form: Form,
    pub types: Types,
    pub reads: Regions,
    pub writes: Regions,
}

impl Helper {
    pub fn address(&self) -> *const () {
        (self.function)()
    }
}

impl PartialEq for Helper {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Helper {}

impl Hash for Helper {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self, hasher);
    }
}

impl fmt::Debug for Helper {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

const NOTHING: Regions = Regions::empty();
const ALL: Regions = Regions::HEAP;
const ELEMENTS: Regions = Regions::ELEMENTS.union(Regions::LENGTHS).union(Regions::STORAGE);

/// Each row has what the helper reads and writes, and a body that gives a value or none.
macro_rules! helpers {
    ($($(#[$doc:meta])* $name:ident [$reads:expr, $writes:expr] = |$machine:pat_param $(, $argument:ident)*| $body:expr;)*) => {$(
        $(#[$doc])*
        pub static $name: Helper = {
            extern "C-unwind" fn function<'gc>($machine: &Machine<'gc>, $($argument: Value<'gc>),*) -> Value<'gc> {
                fn body<'gc>(run: impl FnOnce() -> Option<Value<'gc>>) -> Value<'gc> {
                    run().unwrap_or(Value::HOLE)
                }
                body(|| $body)
            }
            let (name, types) = (stringify!($name), Types::VALUE.union(Types::HOLE));
            Helper { name, function: || function as _, form: Form::Boxed, types, reads: $reads, writes: $writes }
        };
    )*};
}

macro_rules! float_helpers {
    ($($name:ident = |$($argument:ident),*| $body:expr;)*) => {$(
        pub static $name: Helper = {
            extern "C" fn function($($argument: f64),*) -> f64 {
                let result: f64 = $body;
                if result.is_nan() { f64::NAN } else { result }
            }
            let (name, types) = (stringify!($name), Types::NUMBER);
            Helper { name, function: || function as _, form: Form::Float, types, reads: NOTHING, writes: NOTHING }
        };
    )*};
}

fn done<'gc>(is_done: bool) -> Option<Value<'gc>> {
    is_done.then_some(Value::UNDEFINED)
}

/// `which` has the leaf, and above that how many of the arguments were passed.
#[inline(always)]
fn run_leaf<'gc>(
    machine: &Machine<'gc>,
    this: Value<'gc>,
    arguments: [Value<'gc>; 2],
    which: Value<'gc>,
) -> Option<Value<'gc>> {
    let which = which.as_int()?;
    leaf::run(
        &machine.heap,
        Leaf::from_number(which as u8),
        this,
        arguments.get(..which as usize >> 8)?,
    )
}

helpers! {
    ADD [NOTHING, NOTHING] = |machine, left, right| arithmetic::add_primitives(&machine.heap, left, right);
    TO_STRING [NOTHING, NOTHING] = |machine, value| machine.heap.primitive_to_string(value).map(Value::from);
    LOOSE_NUMBER [NOTHING, NOTHING] = |_, value| arithmetic::loose_number(value).map(Value::number);
    TRUNCATE [NOTHING, NOTHING] = |_, value| arithmetic::loosely_truncated(value).map(Value::int);
    TYPE_OF [NOTHING, NOTHING] = |machine, value| Some(comparison::type_name(machine, value));
    SWITCH_CASE [NOTHING, NOTHING] = |_, value, otherwise| Some(control::case_of(value).map_or(otherwise, Value::int));
    LOOSELY_EQUAL [NOTHING, NOTHING] = |machine, left, right| comparison::loosely_equal(&machine.heap, left, right).map(Value::boolean);
    /// Less than, equal to or greater than zero.
    COMPARE_STRINGS [NOTHING, NOTHING] = |machine, left, right| {
        Some(Value::int(comparison::order_of(&machine.heap, left.as_string()?, right.as_string()?) as i32))
    };
    INSTANCE_OF [ALL, NOTHING] = |machine, value, constructor| {
        membership::instance_of_plainly(&machine.heap, value, constructor.as_object()?).map(Value::boolean)
    };
    HAS_PROPERTY [ALL, NOTHING] = |machine, key, object| membership::has(&machine.heap, key, object).map(Value::boolean);
    PROTOTYPE_OF [Regions::LAYOUT, NOTHING] = |_, object| Some(object.as_object()?.prototype().into());

    KEY_AT [ALL, NOTHING] = |machine, iterator, position| {
        iteration::key_at(&machine.heap, iterator.as_object()?.payload()?, position.as_int()?)
    };

    READ_KEYED [ALL, NOTHING] = |machine, receiver, key| element::read_quickly(&machine.heap, receiver, key);
    /// The callee says which realm's prototypes to use.
    READ_PRIMITIVE [ALL, NOTHING] = |machine, receiver, key, callee| {
        let (heap, key) = (&machine.heap, PropertyKey::exactly(key)?);
        let prototype = callee.as_object()?.function_realm()?.prototype_of_primitive(heap, receiver)?;
        match receiver.as_string() {
            Some(string) if key == heap.length_key() => Some(Value::int(string.len() as i32)),
            _ => prototype.read_data(heap, key),
        }
    };
    READ_PRIVATE [ALL, NOTHING] = |_, receiver, name| {
        let object = receiver.as_object()?;
        Some(object.slot(object.shape().find(PropertyKey::exactly(name)?)?.0))
    };
    WRITE_KEYED [ALL, ALL] = |machine, receiver, key, value| {
        done(matches!(element::write_quickly(&machine.heap, receiver, key, value), Write::Done))
    };
    WRITE_NAMED [ALL, ALL] = |machine, receiver, key, value| {
        let (heap, object, key) = (&machine.heap, receiver.as_object()?, PropertyKey::from_primitive(key, &machine.heap)?);
        done(matches!(object.write_found(heap, key, value, object.lookup(heap, key), false), Write::Done))
    };
    WRITE_INDEXED [ALL, ELEMENTS] = |machine, object, index, value| {
        done(element::write_dense(&machine.heap, object.as_object()?, index.as_int()?.try_into().ok()?, value))
    };
    GROW_SLOTS [ALL, Regions::STORAGE] = |machine, object| {
        object.as_object()?.make_room_for_slot(&machine.heap);
        done(true)
    };
    GROW_ELEMENTS [ALL, Regions::STORAGE] = |machine, array| {
        let array = array.as_object().filter(|array| array.dense_len() < MAX_DENSE_LENGTH)?;
        array.reserve_dense(&machine.heap, array.dense_len() + 1);
        done(true)
    };
    SHRINK_ELEMENTS [ALL, Regions::STORAGE] = |machine, array| {
        let array = array.as_object()?;
        array.truncate_dense(&machine.heap, array.dense_len());
        done(true)
    };
    /// What a closure's `this` starts as in a construction. It may make a prototype of an object.
    NEW_THIS [ALL, Regions::LAYOUT.union(Regions::STORAGE)] = |machine, callee, new_target| {
        let (heap, code) = (&machine.heap, callee.as_object()?.closure()?.code);
        construct::initial_this(heap, code, new_target, |prototype| heap.root_shape(Some(prototype), crate::heap::Class::Ordinary))
    };

    NEW_ARRAY [ALL, Regions::COLLECTIONS] = |machine, constructor, length| {
        construct::new_array(&machine.heap, constructor.as_object()?, length)
    };
    /// An empty array of a plain one's shape, with room for as many elements.
    ARRAY_WITH_ROOM_FOR [ALL, Regions::COLLECTIONS] = |machine, model| {
        let model = model.as_object()?;
        Some(machine.heap.new_array(model.shape(), model.dense_len()).into())
    };
    SHORT_CUT [ALL, Regions::BYTES.union(Regions::COLLECTIONS)] = |machine, callee, this, first, second, third| {
        callee.as_object()?.native()?.take_short_cut(&machine.heap, this, &[first, second, third])
    };
    OPEN_ITERATOR [ALL, Regions::COLLECTIONS] = |machine, iterable, string_prototype| {
        iteration::iterator_of(&machine.heap, iterable, || string_prototype.as_object())
    };
    /// Gives a marker once the iterator is done.
    STEP_ITERATOR [ALL, Regions::COLLECTIONS] = |machine, iterator, next| iteration::step_quickly(&machine.heap, iterator, next);
    COPY_STATEFUL [ALL, Regions::COLLECTIONS] = |machine, original| Some(machine.heap.copy_stateful(original.as_object()?).into());
    NOTE_CHANGE [NOTHING, Regions::STORAGE] = |machine, object| {
        object.as_object()?.note_change(&machine.heap);
        done(true)
    };
    /// The closure that reading a name would call.
    GETTER [ALL, NOTHING] = |machine, object, key| {
        let Read::Getter(getter) = object.as_object()?.read(&machine.heap, PropertyKey::exactly(key)?) else { return None };
        getter.as_object()?.closure().map(|_| getter)
    };
    MAP_GET [ALL, NOTHING] = |machine, this, key| leaf::run_known(&machine.heap, Leaf::MapGet, this, &[key]);
    MAP_HAS [ALL, NOTHING] = |machine, this, key| leaf::run_known(&machine.heap, Leaf::MapHas, this, &[key]);
    SET_HAS [ALL, NOTHING] = |machine, this, key| leaf::run_known(&machine.heap, Leaf::SetHas, this, &[key]);
    HAS_OWN [ALL, NOTHING] = |machine, this, key| leaf::run_known(&machine.heap, Leaf::HasOwnProperty, this, &[key]);
    READING_LEAF [ALL, NOTHING] = |machine, this, first, second, which| run_leaf(machine, this, [first, second], which);
    ELEMENT_LEAF [ALL, ELEMENTS] = |machine, this, first, second, which| run_leaf(machine, this, [first, second], which);
    COLLECTION_LEAF [ALL, Regions::COLLECTIONS] = |machine, this, first, second, which| run_leaf(machine, this, [first, second], which);
}

fn apply(leaf: Leaf, number: f64) -> f64 {
    leaf::function_of_number(leaf).map_or(f64::NAN, |function| function(number))
}

float_helpers! {
    REMAINDER = |dividend, divisor| number::remainder(dividend, divisor);
    POWER = |base, exponent| number::exponentiate(base, exponent);
    CLAMP = |value| number::to_uint8_clamp(value).into();
    MAXIMUM = |left, right| number::greater(left, right);
    MINIMUM = |left, right| -number::greater(-left, -right);
    SINE = |value| apply(Leaf::MathSin, value);
    COSINE = |value| apply(Leaf::MathCos, value);
    EXPONENTIAL = |value| apply(Leaf::MathExp, value);
    LOGARITHM = |value| apply(Leaf::MathLog, value);
}

/// The helper that does all of a builtin from one number to another.
pub fn function_of_number(leaf: Leaf) -> Option<&'static Helper> {
    Some(match leaf {
        Leaf::MathSin => &SINE,
        Leaf::MathCos => &COSINE,
        Leaf::MathExp => &EXPONENTIAL,
        Leaf::MathLog => &LOGARITHM,
        _ => return None,
    })
}

/// The helper for a builtin that looks one key up in `this`.
pub fn lookup_by_key(leaf: Leaf) -> Option<&'static Helper> {
    Some(match leaf {
        Leaf::MapGet => &MAP_GET,
        Leaf::MapHas => &MAP_HAS,
        Leaf::SetHas => &SET_HAS,
        Leaf::HasOwnProperty => &HAS_OWN,
        _ => return None,
    })
}
