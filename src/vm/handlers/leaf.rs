//! The common cases of the hottest builtins, run without leaving the VM.

use crate::base::number;
use crate::heap::{Class, Collection, Heap, Leaf, MAX_DENSE_LENGTH, PropertyKey, Value};

/// The builtin's result, or none if it has to be called after all.
#[inline]
pub fn run<'gc>(
    heap: &Heap<'gc>,
    leaf: Leaf,
    this: Value<'gc>,
    arguments: &[Value<'gc>],
) -> Option<Value<'gc>> {
    let unit = |index: Value<'gc>| this.as_string()?.unit_at(heap, index.as_int()? as usize);
    let rounded = |value: Value<'gc>, round: fn(f64) -> f64| {
        if value.is_int() { Some(value) } else { Some(Value::number(round(value.as_number()?))) }
    };
    Some(match (leaf, arguments) {
        (Leaf::ArrayPush, &[value]) => {
            let array = this.as_object().filter(|array| {
                array.is_plain_array(heap) && array.dense_len() < MAX_DENSE_LENGTH
            })?;
            array.push_dense(heap, value);
            Value::int(array.dense_len() as i32)
        }
        (Leaf::ArrayPop, _) => {
            let array = this.as_object().filter(|array| array.is_plain_array(heap))?;
            let last = array.dense_len().checked_sub(1)?;
            let value = array.dense_element(last)?;
            array.truncate_dense(heap, last);
            value
        }
        (Leaf::ArrayIsArray, &[value]) => match value.as_object() {
            Some(object) if object.is_proxy() => return None,
            object => Value::boolean(object.is_some_and(|object| object.class() == Class::Array)),
        },
        (Leaf::HasOwnProperty, &[key]) => {
            let object = this.as_object().filter(|object| object.is_ordinary())?;
            Value::boolean(object.get_own(heap, PropertyKey::from_primitive(key, heap)?).is_some())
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
        (Leaf::StringCharCodeAt, &[index]) => Value::int(unit(index)?.into()),
        (Leaf::StringCharAt, &[index]) => heap.unit_string(unit(index)?).into(),
        (Leaf::StringFromCharCode, &[code]) => heap.unit_string(code.as_int()? as u16).into(),
        (Leaf::MathAbs, &[value]) => Value::number(value.as_number()?.abs()),
        (Leaf::MathSqrt, &[value]) => Value::double(value.as_number()?.sqrt()),
        (Leaf::MathFloor, &[value]) => rounded(value, f64::floor)?,
        (Leaf::MathCeil, &[value]) => rounded(value, f64::ceil)?,
        (Leaf::MathTrunc, &[value]) => rounded(value, f64::trunc)?,
        (Leaf::MathRound, &[value]) => rounded(value, number::round)?,
        (Leaf::MathImul, &[left, right]) => {
            left.both_ints(right).map(|(left, right)| Value::int(left.wrapping_mul(right)))?
        }
        // Equal numbers may be zeros of different signs, which are left to the builtin with NaNs.
        (Leaf::MathMax | Leaf::MathMin, &[left, right]) => {
            match left.as_number()?.partial_cmp(&right.as_number()?)? {
                order if order.is_ne() => {
                    if order.is_gt() == (leaf == Leaf::MathMax) {
                        left
                    } else {
                        right
                    }
                }
                _ => (left == right).then_some(left)?,
            }
        }
        _ => return None,
    })
}
