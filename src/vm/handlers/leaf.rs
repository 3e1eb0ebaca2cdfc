//! The common cases of the hottest builtins, run without leaving the VM.

use super::control::case_of;
use crate::base::number;
use crate::heap::{Class, Collection, Heap, Leaf, MAX_DENSE_LENGTH, PropertyKey, Value};
use crate::vm::operation::Feedback;

/// More than this go to the builtin itself, which counts its work.
const MAX_ARGUMENTS: usize = 16;

/// What a leaf's short cut does to the heap.
pub enum Effect {
    Reads,
    ChangesElements,
    ChangesCollection,
}

/// None if `run` has no short cut for the leaf.
pub fn effect(leaf: Leaf) -> Option<Effect> {
    use Leaf::*;
    match leaf {
        None | FunctionCall | FunctionApply | FunctionHasInstance | Eval | ArrayConstructor
        | ArrayValues | ArrayIteratorNext | GeneratorNext | Opener | Stepper | TypedArrayLength
        | ImitatesUndefined => Option::None,
        _ if leaf.callback_loop().is_some() => Option::None,
        ArrayPush | ArrayPop | ArrayShift => Some(Effect::ChangesElements),
        MapSet | SetAdd => Some(Effect::ChangesCollection),
        _ => Some(Effect::Reads),
    }
}

/// What was unusual about a call that `run` has answered.
#[inline(always)]
pub fn feedback<'gc>(leaf: Leaf, arguments: &[Value<'gc>], result: Value<'gc>) -> Feedback {
    let is_past_end = match leaf {
        Leaf::StringCharCodeAt | Leaf::StringCodePointAt => !result.is_int(),
        Leaf::StringCharAt => result.as_string().is_some_and(|string| string.is_empty()),
        Leaf::ArrayPop => result.is_undefined(),
        _ => false,
    };
    let mut feedback = if is_past_end { Feedback::MISSING } else { Feedback::empty() };
    feedback.set(Feedback::DOUBLE, arguments.iter().any(|argument| !argument.is_int()));
    feedback.set(Feedback::OVERFLOW, !result.is_int());
    feedback
}

/// All that a builtin from one number to another does with a number.
#[inline(always)]
pub fn function_of_number(leaf: Leaf) -> Option<fn(f64) -> f64> {
    Some(match leaf {
        Leaf::MathAbs => f64::abs,
        Leaf::MathCos => libm::cos,
        Leaf::MathExp => number::exp,
        Leaf::MathFround => |exact| f64::from(exact as f32),
        Leaf::MathLog => libm::log,
        Leaf::MathSin => libm::sin,
        _ => return None,
    })
}

/// The builtin's result, or none if it has to be called after all.
#[inline(never)]
pub fn run<'gc>(
    heap: &Heap<'gc>,
    leaf: Leaf,
    this: Value<'gc>,
    arguments: &[Value<'gc>],
) -> Option<Value<'gc>> {
    run_known(heap, leaf, this, arguments)
}

/// [`run`], for a caller that knows the leaf and so has no use for the others' code.
#[inline(always)]
pub fn run_known<'gc>(
    heap: &Heap<'gc>,
    leaf: Leaf,
    this: Value<'gc>,
    arguments: &[Value<'gc>],
) -> Option<Value<'gc>> {
    // The inner option is none past the end of the string.
    let unit = |index: Value<'gc>| Some(this.as_string()?.unit_at(heap, case_of(index)? as usize));
    let integer =
        |value: Value<'gc>| value.as_int().or_else(|| value.as_number().map(number::to_int32));
    let rounded = |value: Value<'gc>, round: fn(f64) -> f64| {
        if value.is_int() { Some(value) } else { Some(Value::number(round(value.as_number()?))) }
    };
    Some(match (leaf, arguments) {
        (Leaf::ArrayPush, _) if arguments.len() <= MAX_ARGUMENTS => {
            let array = this.as_object().filter(|array| {
                array.is_plain_array(heap)
                    && array.dense_len() + arguments.len() <= MAX_DENSE_LENGTH
            })?;
            for &value in arguments {
                array.push_dense(heap, value);
            }
            Value::int(array.dense_len() as i32)
        }
        (Leaf::ArrayPop, _) => {
            let array = this.as_object().filter(|array| array.is_plain_array(heap))?;
            let Some(last) = array.dense_len().checked_sub(1) else {
                return Some(Value::UNDEFINED);
            };
            let value = array.dense_element(last)?;
            array.truncate_dense(heap, last);
            value
        }
        (Leaf::ArrayShift, _) => {
            let array = this.as_object().filter(|array| array.is_plain_array(heap))?;
            let value = array.dense_element(0)?;
            array.remove_front(heap, 1);
            value
        }
        (Leaf::ArrayIsArray, &[value]) => match value.as_object() {
            Some(object) if object.is_proxy() => return None,
            object => Value::boolean(object.is_some_and(|object| object.class() == Class::Array)),
        },
        (Leaf::HasOwnProperty, &[key]) => {
            let object = this.as_object().filter(|object| object.is_ordinary())?;
            Value::boolean(object.has_own(heap, PropertyKey::from_primitive(key, heap)?))
        }
        (Leaf::MapGet | Leaf::MapHas | Leaf::SetHas, &[key]) => {
            let collection = this.as_object()?.payload::<Collection<'gc>>();
            let found = collection
                .filter(|collection| collection.is_set == (leaf == Leaf::SetHas))?
                .get(heap, key);
            if leaf == Leaf::MapGet {
                found.unwrap_or(Value::UNDEFINED)
            } else {
                Value::boolean(found.is_some())
            }
        }
        (Leaf::MapSet, &[key, value]) => insert(heap, this, false, key, value)?,
        (Leaf::SetAdd, &[key]) => insert(heap, this, true, key, Value::UNDEFINED)?,
        (Leaf::StringCharCodeAt, &[index]) => {
            unit(index)?.map_or(Value::double(f64::NAN), |unit| Value::int(unit.into()))
        }
        (Leaf::StringCharAt, &[index]) => {
            unit(index)?.map_or_else(|| heap.empty_string(), |unit| heap.unit_string(unit)).into()
        }
        (Leaf::StringCodePointAt, &[index]) => {
            let point = this.as_string()?.text(heap).code_point_at(case_of(index)? as usize);
            point.map_or(Value::UNDEFINED, |(point, _)| point.into())
        }
        (Leaf::StringFromCharCode, &[code]) => heap.unit_string(integer(code)? as u16).into(),
        (Leaf::MathClz32, &[value]) => integer(value)?.leading_zeros().into(),
        (Leaf::MathPow, &[base, exponent]) => {
            Value::number(number::exponentiate(base.as_number()?, exponent.as_number()?))
        }
        (Leaf::MathSqrt, &[value]) => Value::double(value.as_number()?.sqrt()),
        (Leaf::MathFloor, &[value]) => rounded(value, f64::floor)?,
        (Leaf::MathCeil, &[value]) => rounded(value, f64::ceil)?,
        (Leaf::MathTrunc, &[value]) => rounded(value, f64::trunc)?,
        (Leaf::MathRound, &[value]) => rounded(value, number::round)?,
        (Leaf::MathImul, &[left, right]) => {
            Value::int(integer(left)?.wrapping_mul(integer(right)?))
        }
        (Leaf::MathMax | Leaf::MathMin, _) if arguments.len() <= MAX_ARGUMENTS => {
            // The least is the opposite of the greatest of the opposites.
            let sign = if leaf == Leaf::MathMax { 1.0 } else { -1.0 };
            let greatest = arguments.iter().try_fold(f64::NEG_INFINITY, |greatest, value| {
                Some(number::greater(greatest, sign * value.as_number()?))
            })?;
            Value::number(sign * greatest)
        }
        (_, &[value]) => Value::number(function_of_number(leaf)?(value.as_number()?)),
        _ => return None,
    })
}

fn insert<'gc>(
    heap: &Heap<'gc>,
    this: Value<'gc>,
    is_set: bool,
    key: Value<'gc>,
    value: Value<'gc>,
) -> Option<Value<'gc>> {
    let collection =
        this.as_object()?.payload::<Collection<'gc>>().filter(|it| it.is_set == is_set)?;
    collection.insert(heap, key, value).then_some(this)
}
